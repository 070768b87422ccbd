// Elements are built from nodes and strings, so no text is ever read as HTML.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.flatMap((child) => child || []));
  return made;
}

/** @type {(className: string, ...children: Child[]) => HTMLElement} */
export const box = (className, ...children) => element("div", { className }, ...children);

/** @type {(label: string, onclick: () => unknown) => HTMLButtonElement} */
export const button = (label, onclick) => element("button", { type: "button", onclick }, label);

/**
 * A sentence of the engine, whose code stands between backticks.
 * @param {string} text
 * @returns {Child[]}
 */
export function sentence(text) {
  return text.split(/`([^`]*)`/).map((part, place) => (place % 2 ? element("code", {}, part) : part));
}

/**
 * The first cell of a row is its heading.
 * @param {string} className
 * @param {Child[][][]} rows
 * @param {string[] | null} header
 * @returns {HTMLElement}
 */
export function table(className, rows, header = null) {
  const cell = (/** @type {Child[]} */ content, /** @type {number} */ column) =>
    column ? element("td", {}, ...content) : element("th", { scope: "row" }, ...content);
  const head = header && element("tr", {}, ...header.map((name) => element("th", { scope: "col" }, name)));
  const body = element("tbody", {}, ...rows.map((row) => element("tr", {}, ...row.map(cell))));
  return box("scroll table-wrapper", element("table", { className }, head && element("thead", {}, head), body));
}
