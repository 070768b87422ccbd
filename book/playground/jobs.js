// What each button asks of the engine, and how the answer is shown.

import { lemmaCard, verdictOf } from "./card.js";
import { box, button, element } from "./dom.js";
import { save, saveZip } from "./files.js";
import { modelReport } from "./tables.js";

/** @import { Card, Fields, Input } from "./messages.js" */
/** @import { Output } from "./output.js" */

/**
 * The fields that the answer depends on. Bounds in the lemma text are set beside the papers'.
 * @param {Fields} fields
 * @returns {Input}
 */
export function requestOf({ job, lemma, model, seed, count, horizon, keys, budget }) {
  if (job === "check") return { job, lemma, seed, count };
  return { job, model, seed, horizon, keys, budget, ...(job === "bounds" && hasItem("bound", lemma) && { lemma }) };
}

/** @type {(kind: "lemma" | "bound", text: string) => boolean} */
const hasItem = (kind, text) => new RegExp(`^[ \\t]*${kind}[ \\t]+\\p{L}`, "imu").test(text);

/**
 * The engine that ran the check writes the project, so the button goes when that engine does.
 * @param {Output} output
 * @returns {HTMLElement}
 */
function coqButton(output) {
  let isWriting = false;
  const write = async () => {
    try {
      saveZip("coq", await output.runner.ask({ job: "coq" }, output.listen));
      return "The Coq project is saved. Nothing is proved until Coq accepts it.";
    } catch (error) {
      made.remove();
      throw error;
    } finally {
      isWriting = false;
    }
  };
  const made = button("Save Coq project", () => {
    if (isWriting) return;
    isWriting = true;
    output.perform("Writing the Coq project…", write);
  });
  return made;
}

/** @type {(cards: Card[]) => string} */
function tally(cards) {
  if (cards.length === 1) return `${cards[0].name}: ${verdictOf(cards[0])}.`;
  const kinds = cards.map((card) =>
    card.has_constants && card.verdict === "holds" ? "with a constant" : verdictOf(card),
  );
  const counted = (/** @type {string} */ kind) => `${kind}: ${kinds.filter((own) => own === kind).length}`;
  return `${cards.length} lemmas; ${[...new Set(kinds)].map(counted).join("; ")}.`;
}

/** @type {(fields: Fields, output: Output) => Promise<string>} */
async function check(fields, output) {
  const cards = /** @type {Card[]} */ ([]);
  let [place, of] = [0, 1];
  const { json, latex } = await output.runner.ask({ ...requestOf(fields), job: "check" }, (message) => {
    output.listen(message);
    if (message.kind === "start") {
      ({ place, of } = message.body);
      output.say(`Searching ${message.body.name}${of > 1 ? `, ${place + 1} of ${of}` : ""}…`);
    } else if (message.kind === "progress") {
      output.advance((place + message.body) / of);
    } else if (message.kind === "lemma") {
      output.results.append(lemmaCard(message.body));
      cards.push(message.body);
    }
  });
  const saves = box(
    "actions",
    button("Save LaTeX", () => save("check.tex", latex)),
    coqButton(output),
    button("Save JSON", () => save("check.json", `${JSON.stringify(json, null, 2)}\n`)),
  );
  output.results.append(saves);
  return tally(cards);
}

/**
 * @param {Fields} fields
 * @param {Output} output
 * @param {() => void} evaluateBounds Goes to the model, and runs `bounds`.
 */
export function run(fields, output, evaluateBounds) {
  const { job, lemma } = fields;
  output.clear();
  if (job === "check" && hasItem("bound", lemma) && !hasItem("lemma", lemma)) {
    const why = element(
      "p",
      {},
      "No search can check a bound on episodes, but it can be set beside the papers' bounds.",
    );
    output.results.append(box("card", why, button("Evaluate it on the model", evaluateBounds)));
    return output.perform("", async () => "The text has a bound, and no lemma.");
  }
  if (job === "check") return output.perform("Starting…", () => check(fields, output));
  return output.perform(job === "analyze" ? "Analysing…" : "Evaluating the bounds…", async () => {
    output.results.append(...modelReport(job, await output.runner.ask({ ...requestOf(fields), job }, output.listen)));
    return job === "analyze" ? "The analysis is done." : "The bounds are done.";
  });
}
