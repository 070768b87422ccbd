// The report on one lemma.

import { box, button, element, sentence, table } from "./dom.js";
import { save } from "./files.js";

/** @import { Child } from "./dom.js" */
/** @import { Card, Instance, Value } from "./messages.js" */

/** @type {(count: number) => string} */
const instances = (count) => `${count.toLocaleString("en")} instance${count === 1 ? "" : "s"}`;

/** @type {(value: Value) => Child} */
function content({ words, lines, cells }) {
  const row = (/** @type {string[]} */ entries) => element("tr", {}, ...entries.map((x) => element("td", {}, x)));
  if (cells) return element("table", { className: "matrix" }, element("tbody", {}, ...cells.map(row)));
  return lines ? box("lines", lines.join("\n")) : words;
}

/** @type {(title: string, values: Value[]) => Child[]} */
function valueTable(title, values) {
  const rows = values.map((value) => [[value.name], [content(value)]]);
  return values.length > 0 ? [box("label", title), table("values", rows)] : [];
}

/** @type {(instance: Instance) => HTMLElement} */
function instance({ comparison, alternative, denied, at, sides, order, difference, givens, lets }) {
  const lead = alternative ? "Every alternative fails. In " : "In ";
  const end = denied ? ", which is true where the claim needs it false:" : ":";
  const [left, right] = sides.map((values, place) =>
    box("side", box("label", place ? "right side" : "left side"), box("scroll", ...values.map(content))),
  );
  return box(
    "instance",
    comparison && element("p", {}, lead, element("code", {}, comparison), at && `, at ${at}`, end),
    left && box("sides", left, box("order", order), right),
    difference && element("p", {}, `The left side less the right is ${difference}.`),
    ...valueTable("given", givens),
    ...valueTable("computed", lets),
  );
}

/** @type {(title: string, open: boolean, content: Child) => HTMLElement} */
const folded = (title, open, content) => element("details", { open }, element("summary", {}, title), content);

/**
 * The verdict in a few words. A plain "holds" would read as a proof.
 * @type {(card: Card) => string}
 */
export const verdictOf = ({ words }) => (words === "holds" ? "holds on the tested instances" : words);

/** @type {(card: Card) => string} */
function meaning({ verdict, has_constants, tested, nontrivial, instances: all }) {
  if (verdict === "violated" && has_constants) return "This counterexample is shown with one value of each constant.";
  if (verdict === "violated") return "This counterexample meets every hypothesis, and was confirmed exactly.";
  const count = `${tested.toLocaleString("en")} of ${instances(all)} tested, ${nontrivial.toLocaleString("en")} nontrivial.`;
  return verdict === "holds" && !has_constants ? `No counterexample was found. That is not a proof. ${count}` : count;
}

/** @type {(card: Card) => HTMLElement} */
export function lemmaCard(card) {
  const { name, verdict, detail, witness, tightest, constants, plot, search, files } = card;
  const isPlain = card.words === "holds" || (verdict === "holds" && card.has_constants);
  const tone = verdict === "violated" ? "violated" : isPlain ? "held" : "open";
  const src = `data:image/svg+xml,${encodeURIComponent(plot ?? "")}`;
  const searched = search.map((row) => row.map(sentence));
  return element(
    "article",
    { className: `card ${tone}` },
    element("header", {}, element("h2", {}, name), box("verdict", verdictOf(card))),
    element("p", {}, meaning(card)),
    detail && element("p", {}, "Reason: ", ...sentence(detail), "."),
    witness && instance(witness),
    ...constants.map(({ says, estimate }) =>
      element("p", {}, ...sentence(says), estimate && ` An estimate: ${estimate}.`),
    ),
    plot && element("img", { className: "plot", src, alt: "The proved lower bound on each constant, by size" }),
    ...constants.map(
      (own) => own.witness && folded(`The instance that needs this ${own.name}`, false, instance(own.witness)),
    ),
    search.length > 0 && folded("Where the search went", !witness && !plot, table("report search", searched)),
    tightest && folded("The tightest instance", false, instance(tightest)),
    box(
      "actions",
      ...files.map((file) =>
        button(files.length > 1 ? `Save ${file.name}` : "Save witness", () => save(file.name, file.text)),
      ),
      plot && button("Save plot", () => save(`${name}.svg`, plot)),
    ),
  );
}
