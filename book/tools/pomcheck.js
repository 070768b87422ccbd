// The command that the book describes, and the places of the book's files.

import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const BOOK = fileURLToPath(new URL("..", import.meta.url));
/** What a build makes for mdbook to copy: fonts, and the figures of examples. */
export const GENERATED = join(BOOK, "src", "generated");

/**
 * The standard output of the command. A violated claim, which exits with 1, is an answer.
 * @param {string[]} words
 * @returns {string}
 */
export function pomcheck(...words) {
  if (!process.env.POMCHECK) throw new Error("POMCHECK is not set: build the book with book/run");
  const { error, status, stdout, stderr } = spawnSync(process.env.POMCHECK, words, { encoding: "utf8" });
  if (status !== 0 && status !== 1) throw new Error(`pomcheck ${words.join(" ")}: ${error ?? stderr}`);
  return stdout;
}
