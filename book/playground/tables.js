// The report on a model.

import { box, button, element, sentence, table } from "./dom.js";
import { save } from "./files.js";

/** @import { ModelReport, Tables } from "./messages.js" */

/** @type {(report: Tables) => HTMLElement[]} */
function parts({ lead, tables }) {
  const paragraph = (/** @type {string} */ text) => element("p", {}, ...sentence(text));
  const titled = tables.map(({ title, header, rows, notes }) => {
    const cells = rows.map((row) => row.map(sentence));
    return box(
      "part",
      element("h2", {}, title),
      rows.length > 0 && table("report", cells, header),
      ...notes.map(paragraph),
    );
  });
  return [...lead.map(paragraph), ...titled];
}

/**
 * @param {string} name What the saved files are called.
 * @param {ModelReport} report
 * @returns {HTMLElement[]}
 */
export function modelReport(name, { json, short, full, latex }) {
  const shown = element("article", { className: "card" }, ...parts(short));
  const onchange = () => shown.replaceChildren(...parts(everything.checked ? full : short));
  /** @type {HTMLInputElement} */
  const everything = element("input", { type: "checkbox", onchange });
  const actions = box(
    "actions",
    button("Save LaTeX", () => save(`${name}.tex`, latex)),
    button("Save JSON", () => save(`${name}.json`, `${JSON.stringify(json, null, 2)}\n`)),
    element("label", {}, everything, "Show everything"),
  );
  return [actions, shown];
}
