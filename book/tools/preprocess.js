// The mdbook preprocessor: adds the generated pages, runs the examples, links the claims and renders the maths.

import { cpSync, readFileSync, rmSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { CLAIMS } from "./catalogue.js";
import { errataList, legend, paperPages, replayed, slips, statusTable } from "./claims.js";
import { commandHelp } from "./commands.js";
import { runExamples } from "./examples.js";
import { checkLemmas, exampleFiles, standardLibrary } from "./lemmas.js";
import { rewrite } from "./markdown.js";
import { copyFonts, renderMaths } from "./maths.js";
import { playground } from "./playground.js";
import { GENERATED } from "./pomcheck.js";
import { partsUnproved, proofTable, takenOnTrust } from "./proofs.js";
import { typeset } from "./typeset.js";

/**
 * @typedef {object} Chapter
 * @property {string} name
 * @property {string} content
 * @property {string} path
 * @property {number[] | null} number
 * @property {string[]} parent_names
 * @property {Item[]} sub_items
 * @typedef {{ Chapter?: Chapter }} Item
 */

/** @type {Record<string, (...words: string[]) => string>} */
const GENERATORS = {
  commands: commandHelp,
  errata: errataList,
  examples: exampleFiles,
  legend,
  parts: partsUnproved,
  playground,
  proofs: proofTable,
  replay: replayed,
  slips,
  standard: standardLibrary,
  statuses: statusTable,
  trust: takenOnTrust,
  typeset,
};

/** @type {(items: Item[]) => Chapter[]} */
const chaptersOf = (items) => items.flatMap(({ Chapter: it }) => (it ? [it, ...chaptersOf(it.sub_items)] : []));

/**
 * @param {Chapter} parent
 * @param {import("./claims.js").Page[]} pages
 */
function attach(parent, pages) {
  for (const { pages: below, ...page } of pages) {
    const number = [...(parent.number ?? []), parent.sub_items.length + 1];
    const chapter = { ...page, number, parent_names: [...parent.parent_names, parent.name], sub_items: [] };
    parent.sub_items.push({ Chapter: chapter });
    attach(chapter, below);
  }
}

/**
 * @param {Chapter} chapter
 * @returns {string}
 */
function finish({ content, path }) {
  const address = (/** @type {string} */ target) => relative(dirname(path), target);
  const generated = rewrite(content, (node) => {
    const [name, ...words] =
      (node.type === "html" && node.value.match(/^<!-- generate (.*) -->$/)?.[1].split(" ")) || [];
    if (name && !GENERATORS[name]) throw new Error(`there is no generator \`${name}\``);
    return GENERATORS[name]?.(...words);
  });
  checkLemmas(generated);
  const checked = runExamples(generated, {
    differs: (command, shown, printed) => {
      throw new Error(`\`${command}\` is shown with\n${shown}but prints\n${printed}`);
    },
    made: (name, folder) => {
      cpSync(join(folder, name), join(GENERATED, path.replace(/\.md$/, ""), name));
      return address(join("generated", path.replace(/\.md$/, ""), name));
    },
  });
  const linked = rewrite(checked, (node, parent) => {
    const isClaim = node.type === "inlineCode" && parent?.type !== "link" && CLAIMS.some(({ id }) => id === node.value);
    return isClaim ? `[\`${node.value}\`](${address(`claims/${node.value}.md`)})` : undefined;
  });
  return renderMaths(linked);
}

// mdbook first asks whether a renderer is supported, and exit status 0 says yes.
if (process.argv[2] !== "supports") {
  /** @type {[unknown, { items: Item[] }]} */
  const [, book] = JSON.parse(readFileSync(0, "utf8"));
  rmSync(GENERATED, { recursive: true, force: true });
  copyFonts();
  for (const chapter of chaptersOf(book.items)) if (chapter.path === "claims.md") attach(chapter, paperPages());
  for (const chapter of chaptersOf(book.items)) {
    try {
      chapter.content = finish(chapter);
    } catch (error) {
      console.error(`${chapter.path}: ${error instanceof Error ? error.message : error}`);
      process.exitCode = 1;
    }
  }
  process.stdout.write(JSON.stringify(book));
}
