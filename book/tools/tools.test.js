import assert from "node:assert/strict";
import { test } from "node:test";
import { matches, runExamples } from "./examples.js";
import { checkLemmas, listLibrary } from "./lemmas.js";
import { plain } from "./markdown.js";
import { renderMaths } from "./maths.js";

test("bad TeX is an error, and dollars in code are not maths", () => {
  assert.throws(() => renderMaths("$\\nonsense$"), /Undefined control sequence/);
  assert.throws(() => renderMaths("$$\n\\frac{1}{\n$$"), /KaTeX parse error/);
  assert.match(renderMaths("$a_1 * b_1$"), /^<span class="katex">[^_*]*$/);
  const code = "`$a$`\n\n```sh\n$a$\n```\n";
  assert.equal(renderMaths(code), code);
});

test("output matches only where it is equal or elided", () => {
  assert(matches("a\n...\nd … s\n", "a\nb\nc\nd 0.1 s\n"));
  assert(!matches("1.5\n", "125\n"));
  assert(!matches("a\n", "a\nb\n"));
  assert(!matches("...\nb\n", "ab\n"));
  assert(!matches("a…\n", "a\nb\n"));
  assert(!matches("", "a\n"));
});

test("an example's output, errors and exit status are compared, and its files are kept", () => {
  const block = (/** @type {string} */ text) => `\`\`\`console\n${text}\`\`\`\n`;
  const page = block("$ echo 1 \\\n  > x\n") + block("$ cat x\n2\n$ echo no >&2; exit 3\nno\n");
  const updated = block("$ echo 1 \\\n  > x\n") + block("$ cat x\n1\n$ echo no >&2; exit 3\nno\n[exit 3]\n");
  assert.equal(runExamples(page, { differs: (_, __, printed) => printed }), updated);
  assert.equal(runExamples(updated, { differs: (command) => assert.fail(command) }), updated);
});

test("the text of an entry stays text", () => {
  assert.equal(plain("V* < |K_h| A^{o_H}"), "V&#42; &#60; &#124;K<sub>h</sub>&#124; A<sup>o<sub>H</sub></sup>");
  assert.equal(plain("`a_b` *"), "`a_b` &#42;");
});

test("a lemma block must have the verdict that it shows", () => {
  const check = (/** @type {string} */ text) => checkLemmas(`\`\`\`lemma\nlemma a:${text}\n\`\`\`\n`);
  check(" claim 1 < 2");
  check(" # false\n claim 2 < 1");
  assert.throws(() => check(" claim 2 < 1"), /"violated", not "holds"/);
  assert.throws(() => check(" # false\n claim 1 < 2"), /"holds", not "violated"/);
  assert.throws(() => check(" given x: real claim x - x <= x - x"), /only trivially/);
  assert.throws(() => check(" claim 1 <"), /expected/);
});

test("the standard library is listed with its comments", () => {
  const listed = listLibrary("# Head.\n\n## Part\n\n# A * `b * c`.\ndef f = 1\n");
  assert.equal(listed, "## Part\n\nA &#42; `b * c`.\n\n\n```text\ndef f = 1\n```");
  assert.throws(() => listLibrary("def f = 1"), /no comment/);
});
