// Builds the playground: its scripts, its menu of examples, and the engine that book/engine/build has made.

import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { buildSync } from "esbuild";
import { CLAIMS, STATUSES, standing, withoutEntry } from "./catalogue.js";
import { EXAMPLE_FILES } from "./lemmas.js";
import { BOOK, GENERATED } from "./pomcheck.js";

/** @import { Example, Input } from "../playground/messages.js" */

const SOURCE = join(BOOK, "playground");
const ENGINE = join(BOOK, "..", "target", "wasm", "wasm32-unknown-unknown", "release", "engine.wasm");
/** Files of book/examples. The page opens with the first. */
const LEMMAS = {
  "potential.lemma": "A lemma with a counterexample",
  "contraction.lemma": "A lemma that holds",
  "norms.lemma": "The best constant",
  "guessing.lemma": "All POMDPs and policies",
};
const BUILT_IN = { tiger: "Tiger", "lock horizon=3 p=1/4": "The combination lock" };
const MODELS = {
  "lamp.json": "A JSON file",
  "machine.pomdp": "A Cassandra file",
  "sensor.lemma": "A family in the lemma language",
};

/** @type {(text: string) => string} */
const comment = (text) => text.replace(/(.{1,72})(?:\s+|$)/g, "# $1\n");

/**
 * A claim's text, under what a reader must know before trusting a verdict on it.
 * @param {import("./catalogue.js").Claim} claim
 * @returns {string}
 */
function claimText(claim) {
  const [status, isLemma] = [standing(claim), /^lemma /m.test(claim.lemma ?? "")];
  const notes = [
    `${claim.id}: ${claim.title}.`,
    `Its status is ${status}. ${STATUSES[status].means}`,
    claim.literal && "This text reads the paper literally.",
    claim.kind.startsWith("asymptotic") && isLemma && "This text is only one step of the claim, and not its rate.",
    claim.variants.length > 0 && "The first lemma is the statement. The others are false variants, made to be refuted.",
  ];
  return `${notes.map((note) => (note ? comment(note) : "")).join("")}\n${withoutEntry(claim.lemma ?? "")}\n`;
}

/** @returns {Example[]} */
export function examples() {
  /** @type {(lemma: string) => Input} */
  const ofLemma = (lemma) => ({ job: "check", lemma });
  /** @type {(model: string) => Input} */
  const ofModel = (model) => ({ job: "analyze", model, horizon: "" });
  const own = (/** @type {string} */ name) => readFileSync(join(BOOK, "examples", name), "utf8");
  const ofField = readdirSync(EXAMPLE_FILES).filter((name) => name.endsWith(".lemma"));
  return [
    ...Object.entries(LEMMAS).map(([id, title]) => ({ id, title, group: "First lemmas", fields: ofLemma(own(id)) })),
    ...Object.entries(BUILT_IN).map(([id, title]) => ({ id, title, group: "Models", fields: ofModel(id) })),
    ...Object.entries(MODELS).map(([id, title]) => ({ id, title, group: "Models", fields: ofModel(own(id)) })),
    ...ofField.sort().map((id) => ({
      id,
      title: basename(id, ".lemma").replaceAll("_", " "),
      group: "Statements of the field",
      fields: ofLemma(readFileSync(join(EXAMPLE_FILES, id), "utf8")),
    })),
    ...CLAIMS.filter(({ lemma }) => lemma).map((claim) => ({
      id: claim.id,
      title: claim.id,
      group: claim.paper_name,
      fields: ofLemma(claimText(claim)),
    })),
  ];
}

/** @returns {string} The HTML that loads what was built. */
export function playground() {
  const outdir = join(GENERATED, "playground");
  /** @type {(format: "esm" | "iife", names: string[]) => unknown} */
  const bundle = (format, names) =>
    buildSync({ entryPoints: names.map((name) => join(SOURCE, name)), outdir, format, bundle: true, minify: true });
  bundle("esm", ["main.js", "style.css"]);
  bundle("iife", ["worker.js"]);
  cpSync(ENGINE, join(outdir, "engine.wasm"));
  writeFileSync(join(outdir, "examples.json"), JSON.stringify(examples()));
  return readFileSync(join(SOURCE, "page.html"), "utf8").replace(/^ +/gm, "");
}
