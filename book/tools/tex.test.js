// What `check --tex` prints must compile in KaTeX and in pdflatex, and stay on the page.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import katex from "katex";
import { BOOK, pomcheck } from "./pomcheck.js";

const ROOT = join(BOOK, "..");
const scratch = mkdtempSync(join(tmpdir(), "pomcheck-tex-"));
after(() => rmSync(scratch, { recursive: true }));

/**
 * The TeX of each statement, with its notation defined.
 * @param {string[]} ids
 * @returns {string[]}
 */
function typeset(...ids) {
  /** @type {{statements: {tex: string}[]}} */
  const { statements } = JSON.parse(pomcheck("check", ...ids, "--tex", "--verbose", "--json"));
  assert(statements.length > 0);
  return statements.map(({ tex }) => tex);
}

/**
 * Compiles it in both, and gives pdflatex's complaints of what leaves the page.
 * @param {string[]} statements
 * @returns {string[]}
 */
function overflows(statements) {
  for (const tex of statements) katex.renderToString(tex, { displayMode: true, strict: "error" });
  const preamble = "\\documentclass{article}\\usepackage{amsmath,amssymb}\\begin{document}\n";
  writeFileSync(join(scratch, "all.tex"), `${preamble}${statements.join("\n")}\\end{document}\n`);
  const words = ["-interaction=batchmode", "-halt-on-error", "-draftmode", "all.tex"];
  const { error, status } = spawnSync("pdflatex", words, { cwd: scratch });
  assert.ifError(error);
  const log = readFileSync(join(scratch, "all.log"), "latin1");
  assert.equal(status, 0, log.slice(-2000));
  return log.match(/^(Overfull|Missing character).*/gm) ?? [];
}

test("a line that is too wide, and bad TeX, are noticed", () => {
  assert.notDeepEqual(overflows([`\\begin{align*}&${"x + ".repeat(40)}x\\end{align*}`]), []);
  assert.throws(() => overflows(["\\begin{align*}x^2^3\\end{align*}"]));
});

for (const folder of ["examples", "tests/suite/tex"]) {
  test(`the lemmas of ${folder} compile and stay on the page`, () => {
    const files = readdirSync(join(ROOT, folder)).map((name) => join(ROOT, folder, name));
    const lemmas = files.filter((file) => file.endsWith(".lemma") && /^lemma /m.test(readFileSync(file, "utf8")));
    assert.deepEqual(overflows(typeset(...lemmas)), []);
  });
}

test("every letter compiles in a name", () => {
  const letters = Array.from({ length: 0x400 - 0xa0 }, (_, at) => String.fromCodePoint(0xa0 + at)).filter((letter) =>
    /\p{L}/u.test(letter),
  );
  const lemma = (/** @type {string} */ c) =>
    `lemma n${c}: given ${c}, x_${c}', ${c}${c}: real claim ${c}^x_${c}' < ${c}${c}\n`;
  writeFileSync(join(scratch, "letters.lemma"), letters.map(lemma).join(""));
  assert.deepEqual(overflows(typeset(join(scratch, "letters.lemma"))), []);
});

test("the formulas of the catalogue compile", () => {
  /** @type {{claims: {id: string}[]}} */
  const { claims } = JSON.parse(pomcheck("claims", "--json"));
  overflows(typeset(...claims.map(({ id }) => id)));
});
