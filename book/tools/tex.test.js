// What `check --tex` prints must compile in KaTeX and in pdflatex, what `--format latex` prints in pdflatex,
// and both must stay on the page.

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
 * Compiles it in pdflatex, and gives the complaints of what leaves the page.
 * @param {string} packages
 * @param {string[]} parts
 * @returns {string[]}
 */
function complaints(packages, parts) {
  const preamble = `\\documentclass{article}${packages}\\begin{document}\n`;
  writeFileSync(join(scratch, "all.tex"), `${preamble}${parts.join("\n")}\\end{document}\n`);
  const words = ["-interaction=batchmode", "-halt-on-error", "-draftmode", "all.tex"];
  rmSync(join(scratch, "all.aux"), { force: true });
  const { error, status } = spawnSync("pdflatex", words, { cwd: scratch });
  assert.ifError(error);
  const log = readFileSync(join(scratch, "all.log"), "latin1");
  assert.equal(status, 0, log.slice(-2000));
  return log.match(/^(Overfull|Missing character|LaTeX Warning: Float too large).*/gm) ?? [];
}

/**
 * Compiles statements in both.
 * @param {string[]} statements
 * @returns {string[]}
 */
function overflows(statements) {
  for (const tex of statements) katex.renderToString(tex, { displayMode: true, strict: "error" });
  return complaints("\\usepackage{amsmath,amssymb}", statements);
}

/**
 * Asserts that the LaTeX of these commands compiles with the packages that it names, and stays on the page.
 * @param {string[][]} commands
 * @returns {string}
 */
function fitsPaper(...commands) {
  const reports = commands.map((words) => pomcheck(...words, "--format", "latex"));
  const packages = reports[0]?.match(/^% Needs (.*)/)?.[1];
  assert(packages);
  assert.deepEqual(complaints(packages, [reports.join("\\clearpage\n")]), []);
  return reports.join("");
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

test("the tables of every command fit a paper", () => {
  const wide =
    "alpha,gamma,revealing,belief_error(1),gamma^2/H,baseline,porl2.theorem-5.explicit,porl2.theorem-5,crane.theorem-1";
  const tables = fitsPaper(
    ["analyze", "tiger", "--horizon", "3"],
    ["analyze", "tiger", "--horizon", "3", "--verbose"],
    ["analyze", "tiger", "--horizon", "80", "--only", "value", "--fractions"],
    ["bounds", "lock", "--episodes", "1e9", "--verbose"],
    ["claims"],
    ["lower-bound"],
    ["sweep", "lock", "--over", "p=1/30..29/30:1/30", "--over", "H=2,3", "--show", wide],
    ["learn", "porl2", "lock", "--episodes", "500", "--seeds", "2"],
  );
  assert(tables.includes("\\begin{longtable}") && tables.includes("(part 2 of"));
});

test("the stored counterexamples of the catalogue fit a paper", () => {
  const folder = join(ROOT, "theorems", "witnesses");
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".json"));
  const all = fitsPaper(...files.map((name) => ["check", "--replay", join(folder, name)]));
  assert.equal(all.match(/textbf\{(Counterexample|Not satisfied)/g)?.length, files.length);
});

test("large and awkward instances fit a paper", () => {
  const all = fitsPaper(
    ["check", join(ROOT, "tests", "suite", "latex.lemma"), "--random", "40"],
    ["check", join(ROOT, "tests", "suite", "latex.lemma"), "--random", "40", "--fractions", "--verbose"],
    ["refute", "abs(policy_value - other.value) <= distance / 9", "--random", "200"],
    ["refute", "for every h: belief_error(1)[h] < 1/9", "--model", "tiger"],
  );
  assert(all.includes("\\mathbin{..}") && all.includes("be the POMDP"));
});

test("any name of the user's compiles, and stays on the page", () => {
  const every = Array.from({ length: 0x400 - 0x21 }, (_, at) => String.fromCodePoint(0x21 + at)).join("");
  const names = [
    ...["_%&#$\\{}^~", "\\end{tabular}", "[1]", "*", "x^2^3", "!`?`--", "雪😀", "W".repeat(90), "1e5"],
    ...(every.replace(/\p{C}|\s/gu, "").match(/.{1,40}/gu) ?? []),
  ];
  const model = {
    format: "pomdp/1",
    horizon: 2,
    states: names.slice(0, 2),
    actions: names,
    observations: names.slice(2, 4),
    initial: ["1/2", "1/2"],
    silent_start: true,
    action_emission: names.map(() => [
      ["1/2", "1/2"],
      ["1/3", "2/3"],
    ]),
    transition: names.map(() => [
      [1, 0],
      [0, 1],
    ]),
  };
  const file = join(scratch, `a_%&#$\\{}^~é雪 ${"long".repeat(30)}.json`);
  writeFileSync(file, JSON.stringify(model));
  fitsPaper(
    ["analyze", file, "--only", "alpha,gamma,psr_rank,decodable_length", "--verbose"],
    ["sweep", file, "--over", "L=1", "--show", "gamma"],
    ["refute", "S < 1", "--model", file],
  );
});
