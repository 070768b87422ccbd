// The engine that the book ships, against the command.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { SITE } from "../../tools/browser.js";
import { BOOK } from "../../tools/pomcheck.js";
import { startEngine } from "../engine.js";

const built = (name) => readFileSync(join(SITE, "generated", "playground", name));
const module = new WebAssembly.Module(built("engine.wasm"));
const examples = JSON.parse(built("examples.json"));
const folder = mkdtempSync(join(tmpdir(), "pomcheck-engine-"));
after(() => rmSync(folder, { recursive: true }));

/** An engine, as a function from a request to its last message. */
function engine() {
  let last;
  const answer = startEngine(module, (message) => (last = message));
  return (request) => {
    answer(request);
    return last;
  };
}

function result(request, ask = engine()) {
  const { kind, body } = ask(request);
  assert.equal(kind, "result", body);
  return body;
}

function command(files, ...words) {
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  const options = { cwd: folder, encoding: "utf8", maxBuffer: 1 << 30 };
  const { status, stdout, stderr } = spawnSync(process.env.POMCHECK, [...words, "--budget", "unlimited"], options);
  assert.notEqual(status, 2, stderr);
  return stdout;
}

function assertSameCheck(lemma, seed, count) {
  const { json } = result({ job: "check", lemma, seed, count });
  const flags = ["--json", "--seed", seed, ...(count ? ["--random", count] : [])];
  assert.deepEqual(json, JSON.parse(command({ "playground.lemma": lemma }, "check", "playground.lemma", ...flags)));
  return json;
}

for (const [place, { id, group, fields }] of examples.entries()) {
  if (!id.endsWith(".lemma") || fields.job !== "check") continue;
  test(`the report on ${id} is the command's`, () => {
    assertSameCheck(fields.lemma, `${place}`, group === "First lemmas" ? "1500" : "60");
  });
}

test("so it is with the default count, and with a seed of 64 bits", () => {
  assertSameCheck(examples[0].fields.lemma, "0", "");
  assertSameCheck(examples[0].fields.lemma, "18446744073709551615", "500");
});

test("numbers past 32 bits mean what they mean to the command", () => {
  const lemma = `
    lemma far_singular_value: given K: kernel(2, 2) claim sigma(K, 2^40) == 0
    lemma long_window: given M: decodable(2^40) pomdp claim M.S == 1
    lemma late_switch: given M: pomdp given pi: policy(M) claim value(M, then_uniform(pi, 2^31)) == value(M, pi)
    lemma huge_vector: given x: vector(2^40) claim x[0] == 0
    lemma far_index: given x: vector(2) claim x[2^32] == x[0]`;
  assert.equal(assertSameCheck(lemma, "1", "20").checks[0].verdict, "holds");
});

test("each claim's text compiles as the menu has it", () => {
  const ask = engine();
  for (const { id, fields } of examples.filter(({ fields }) => fields.job === "check")) {
    const { lemmas, bounds } = result({ job: "compile", lemma: fields.lemma }, ask);
    assert(lemmas?.length + bounds?.length > 0, id);
  }
});

test("the Coq project is the command's", () => {
  const [ask, { lemma }] = [engine(), examples[0].fields];
  assert.equal(ask({ job: "coq" }).kind, "error");
  result({ job: "check", lemma }, ask);
  command({ "playground.lemma": lemma }, "check", "playground.lemma", "--coq", "coq");
  const written = readdirSync(join(folder, "coq")).map((name) => [
    name,
    readFileSync(join(folder, "coq", name), "utf8"),
  ]);
  const files = result({ job: "coq" }, ask).map(({ name, text }) => [name, text]);
  assert.deepEqual(Object.fromEntries(files), Object.fromEntries(written));
});

const own = (name) => readFileSync(join(BOOK, "examples", name), "utf8");
const pomdpx = join(BOOK, "..", "tests", "seeds", "pomdpx");
const MODELS = {
  tiger: "tiger",
  JSON: own("lamp.json"),
  Cassandra: own("machine.pomdp"),
  POMDPX: readFileSync(
    join(
      pomdpx,
      readdirSync(pomdpx).find((name) => !name.startsWith("bad")),
    ),
    "utf8",
  ),
};
for (const [name, model] of Object.entries(MODELS)) {
  for (const job of ["analyze", "bounds"]) {
    test(`${job} of ${name} is the command's`, () => {
      const { json } = result({ job, model, horizon: "2", budget: "unlimited" });
      const printed = command({ model }, job, model === name ? name : "model", "--horizon", "2", "--json");
      assert.deepEqual(json, JSON.parse(printed));
    });
  }
}

test("a family and a bound in the lemma language are read as the command reads them", () => {
  const [model, lemma] = [own("sensor.lemma"), own("theorem.lemma")];
  const { json } = result({ job: "bounds", model, lemma, keys: "eps=1/4", budget: "unlimited" });
  const words = ["bounds", "a.lemma", "eps=1/4", "--bound", "playground.lemma", "--json"];
  assert.deepEqual(json.bounds, JSON.parse(command({ "a.lemma": model, "playground.lemma": lemma }, ...words)).bounds);
});

test("a bad field is an error that names it", () => {
  const lemma = "lemma a: claim 0 < 1";
  for (const [request, cause] of [
    [{ job: "check", lemma, seed: "-1" }, /the seed must be a whole number/],
    [{ job: "check", lemma, count: "many" }, /the number of instances/],
    [{ job: "check", lemma: "def f = 1" }, /no lemma/],
    [{ job: "analyze", model: "tigre" }, /did you mean `tiger`/],
    [{ job: "analyze", model: "tiger", budget: "-1" }, /the budget/],
    [{ job: "analyze", model: "tiger", horizon: "0" }, /horizon/],
    [{ job: "bounds", model: '{"format": "pomdp/1",\n"horizon": x}' }, /line 2/],
  ]) {
    const { kind, body } = engine()(request);
    assert.equal(kind, "error");
    assert.match(body, cause);
  }
});
