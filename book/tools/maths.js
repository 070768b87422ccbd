// TeX is rendered when the book is built, so a page needs no script and no network for it.

import { cpSync } from "node:fs";
import { join } from "node:path";
import katex from "katex";
import { entities, rewrite } from "./markdown.js";
import { BOOK, GENERATED } from "./pomcheck.js";

/**
 * Renders the maths of a page. Bad TeX is an error.
 * @param {string} page
 * @returns {string}
 */
export function renderMaths(page) {
  return rewrite(page, (node) => {
    if (node.type !== "math" && node.type !== "inlineMath") return;
    const html = katex.renderToString(node.value, { displayMode: node.type === "math", strict: "error" });
    return entities(html.replaceAll("\n", " "), /[\\`*_[\]|~$]/g);
  });
}

/** Copies KaTeX's style sheet and fonts to where theme/head.hbs looks for them. */
export function copyFonts() {
  const filter = (/** @type {string} */ path) => /(dist|fonts|katex\.min\.css|\.woff2)$/.test(path);
  cpSync(join(BOOK, "node_modules/katex/dist"), join(GENERATED, "katex"), { recursive: true, filter });
}
