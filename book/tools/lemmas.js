// Lemma files in the book: the standard library and the example files from their source, and the check of `lemma` blocks.

import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { entities, rewrite } from "./markdown.js";
import { BOOK } from "./pomcheck.js";

export const EXAMPLE_FILES = join(BOOK, "..", "examples");

/** @type {(text: string) => string} */
const block = (text) => `\`\`\`text\n${text.trim()}\n\`\`\``;

/**
 * A line `## Title` is a heading, and the comment above a definition describes it.
 * @param {string} source
 * @returns {string}
 */
export function listLibrary(source) {
  const part = (/** @type {string} */ paragraph) => {
    if (paragraph.startsWith("## ")) return [paragraph];
    const [, comment, code] = `${paragraph}\n`.match(/^((?:#.*\n)*)([\s\S]*)$/) ?? [];
    if (!code) return [];
    if (!comment) throw new Error(`no comment describes ${code}`);
    const pieces = comment.replace(/^# ?/gm, "").split(/(`[^`]*`)/);
    return [pieces.map((piece, i) => (i % 2 ? piece : entities(piece, /[&<>\\*_[\]|~$]/g))).join(""), block(code)];
  };
  return source
    .trim()
    .split(/\n{2,}/)
    .flatMap(part)
    .join("\n\n");
}

/** @returns {string} */
export function standardLibrary() {
  return listLibrary(readFileSync(join(BOOK, "..", "theorems", "standard.lemma"), "utf8"));
}

/** @returns {string} */
export function exampleFiles() {
  const names = readdirSync(EXAMPLE_FILES, { recursive: true, encoding: "utf8" });
  const section = (/** @type {string} */ name) =>
    `## \`${name}\`\n\n${block(readFileSync(join(EXAMPLE_FILES, name), "utf8"))}`;
  return names
    .filter((name) => name.endsWith(".lemma"))
    .sort()
    .map(section)
    .join("\n\n");
}

/**
 * Each lemma of a `lemma` block must hold, and not only trivially, or be violated if its first line ends in `# false`.
 * @param {string} page
 */
export function checkLemmas(page) {
  rewrite(page, (node) => {
    if (node.type !== "code" || node.lang !== "lemma") return;
    const words = ["check", "-", "--json", "--random", "200", "--budget", "unlimited"];
    const { error, stdout, stderr } = spawnSync(`${process.env.POMCHECK}`, words, {
      input: node.value,
      encoding: "utf8",
    });
    if (error || stderr) throw new Error(`${error ?? stderr}`);
    /** @type {{ checks: { id: string, verdict: string, nontrivial: number }[] }} */
    const { checks } = JSON.parse(stdout);
    for (const { id, verdict, nontrivial } of checks) {
      const wanted = new RegExp(`lemma ${id}: *# false$`, "m").test(node.value) ? "violated" : "holds";
      const found = verdict === "holds" && nontrivial === 0 ? "holds only trivially" : verdict;
      if (found !== wanted) throw new Error(`the verdict on \`${id}\` is "${found}", not "${wanted}"`);
    }
    return undefined;
  });
}
