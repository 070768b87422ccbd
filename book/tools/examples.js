// Runs the `console` blocks of a page, and compares what they print with what the page shows.

import { spawnSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { EXAMPLE_FILES } from "./lemmas.js";
import { rewrite } from "./markdown.js";
import { BOOK } from "./pomcheck.js";

/** A busy machine must not turn an exact answer into an interval, so the default budget is lifted. */
const PRELUDE = `exec 2>&1; set -o pipefail
pomcheck() { case "$*" in *--budget*) "$POMCHECK" "$@" ;; *) "$POMCHECK" --budget unlimited "$@" ;; esac; }
`;

/**
 * Whether the output is the one shown. A line `...` stands for any lines, and `…` for any part of one.
 * @param {string} shown
 * @param {string} printed
 * @returns {boolean}
 */
export function matches(shown, printed) {
  const pattern = (/** @type {string} */ line) =>
    line.trim() === "..." ? "(?:.*\n)*?" : `${line.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll("…", ".*")}\n`;
  return new RegExp(`^${shown.split("\n").slice(0, -1).map(pattern).join("")}$`).test(printed);
}

/**
 * What a command prints on both streams, and its exit status unless that is 0.
 * @param {string} command
 * @param {string} folder
 * @returns {string}
 */
function run(command, folder) {
  const options = { cwd: folder, input: "", timeout: 1_800_000 };
  const { error, status, stdout } = spawnSync("bash", ["-c", PRELUDE + command], options);
  if (error) throw new Error(`${command}: ${error.message}`);
  // A report ends with a command that repeats the options, and the reader did not type this one.
  const printed = `${stdout}`.replaceAll("  pomcheck --budget unlimited ", "  pomcheck ");
  return printed.replace(/(?<=[^\n])$/, "\n") + (status === 0 ? "" : `[exit ${status}]\n`);
}

/**
 * Runs the examples of a page in order, in a fresh copy of book/examples that also has the repository's examples/.
 * @param {string} page
 * @param {object} handlers
 * @param {(command: string, shown: string, printed: string) => string} handlers.differs What to show instead.
 * @param {(name: string, folder: string) => string} [handlers.made] The address for a file that an example wrote.
 * @returns {string}
 */
export function runExamples(page, { differs, made }) {
  const folder = mkdtempSync(join(tmpdir(), "pomcheck-book-"));
  try {
    cpSync(join(BOOK, "examples"), folder, { recursive: true });
    cpSync(EXAMPLE_FILES, join(folder, "examples"), { recursive: true });
    const checked = rewrite(page, (node) => {
      if (node.type !== "code" || node.lang !== "console") return;
      const [stray, ...steps] = `${node.value}\n`.split(/^\$ /m);
      if (stray) throw new Error("a console block must begin with `$ `");
      const session = steps.map((step) => {
        const [, command, shown] = step.match(/^(.*?(?<!\\))\n(.*)$/s) ?? [];
        const printed = run(command, folder);
        return `$ ${command}\n${matches(shown, printed) ? shown : differs(command, shown, printed)}`;
      });
      const indent = " ".repeat((node.position?.start.column ?? 1) - 1);
      return `\`\`\`console\n${session.join("")}\`\`\``.replace(/\n(?!\n)/g, `\n${indent}`);
    });
    return made ? checked.replace(/(?<=\]\()made:([\w.-]+)(?=\))/g, (_, name) => made(name, folder)) : checked;
  } finally {
    rmSync(folder, { recursive: true });
  }
}
