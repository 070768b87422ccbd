// Reading and rewriting Markdown, with maths between dollar signs.

import { fromMarkdown } from "mdast-util-from-markdown";
import { mathFromMarkdown } from "mdast-util-math";
import { math } from "micromark-extension-math";
import { visit } from "unist-util-visit";

/** @typedef {import("mdast").Nodes} Node */

/**
 * Replaces the source of each node for which `change` returns a string, in the order of the page.
 * @param {string} page
 * @param {(node: Node, parent: Node | undefined) => string | undefined} change
 * @returns {string}
 */
export function rewrite(page, change) {
  let [result, done] = ["", 0];
  visit(fromMarkdown(page, { extensions: [math()], mdastExtensions: [mathFromMarkdown()] }), (node, _, parent) => {
    const text = change(node, parent);
    if (text === undefined) return;
    result += page.slice(done, node.position?.start.offset) + text;
    done = node.position?.end.offset ?? done;
    return "skip";
  });
  return result + page.slice(done);
}

/**
 * Writes each character of a class as an entity, which Markdown and HTML leave alone.
 * @param {string} text
 * @param {RegExp} characters
 * @returns {string}
 */
export function entities(text, characters) {
  return text.replace(characters, (character) => `&#${character.charCodeAt(0)};`);
}

/**
 * The plain text of an entry as Markdown, with K_h and A^{m-1} as subscript and superscript. Code stays code.
 * @param {string} text
 * @returns {string}
 */
export function plain(text) {
  const parts = text.split(/(`[^`]*`)/);
  if (parts.length > 1) return parts.map((part, i) => (i % 2 ? part : plain(part))).join("");
  const script = /([_^])(?:\{([^}]*)\}|(\([^)]*\)|trans|lin|min|\d+|\p{L}))/gu;
  const lifted = entities(text, /[&<>\\`*[\]|~$]/g).replace(script, (_, mark, group, single) => {
    const tag = mark === "_" ? "sub" : "sup";
    return `<${tag}>${plain(group ?? single)}</${tag}>`;
  });
  return entities(lifted, /_/g);
}

/**
 * @param {string[]} header
 * @param {string[][]} rows
 * @returns {string}
 */
export function table(header, rows) {
  return [header, header.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
