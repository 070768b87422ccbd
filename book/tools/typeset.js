// A lemma as `check --tex` sets it.

import { join } from "node:path";
import { BOOK, pomcheck } from "./pomcheck.js";

/**
 * @param {string} id `FILE.lemma:NAME`, from the root of the repository.
 * @returns {string}
 */
export function typeset(id) {
  return `$$\n${pomcheck("check", join(BOOK, "..", id), "--tex")}$$`;
}
