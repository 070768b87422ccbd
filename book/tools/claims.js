// The generated pages: one for each paper, and one for each of its claims.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  badge,
  CLAIMS,
  counterexamples,
  hasCounterexample,
  proofOf,
  STATUSES,
  standing,
  withoutEntry,
} from "./catalogue.js";
import { foundations, graph } from "./graph.js";
import { plain, table } from "./markdown.js";
import { BOOK } from "./pomcheck.js";
import { PROOF_BADGES, proofNote } from "./proofs.js";

/** @typedef {import("./catalogue.js").Claim} Claim */
/** @typedef {import("./catalogue.js").Standing} Standing */
/** @typedef {{ name: string, path: string, content: string, pages: Page[] }} Page */

const PAPERS = Object.fromEntries(CLAIMS.map(({ id, paper_name }) => [id.split(".")[0], paper_name]));
const STATUS_NAMES = /** @type {Standing[]} */ (Object.keys(STATUSES));
/**
 * The part of the errata in which a counterexample belongs.
 * @type {Partial<Record<Standing, string>>}
 */
const PARTS = {
  "false-as-printed": "False as printed",
  misprint: "Misprints",
  "text-extraction": "Perhaps from text extraction",
};

/** @type {(ids: string[]) => string} */
const list = (ids) => ids.map((id) => `\`${id}\``).join(", ");
/** @type {(prefix: string) => Claim[]} */
const claimsOf = (prefix) => CLAIMS.filter(({ id }) => id.startsWith(`${prefix}.`));
/** @type {(parts: (string | false | null)[]) => string} */
const paragraphs = (parts) => parts.filter(Boolean).join("\n\n");

/** @type {(claim: Claim) => string[]} */
const defence = ({ reply, consequence }) => [
  `**The reply that we anticipate** (not the authors' words). ${plain(reply ?? "")}`,
  `**Consequence.** ${plain(consequence ?? "")}`,
];

/**
 * The anchor of the section of the errata that replays a claim. Every claim with a counterexample must
 * have one, in the part that its status calls for.
 * @param {Claim} claim
 * @returns {string}
 */
function erratumHeading(claim) {
  const heading = PARTS[standing(claim)];
  const parts = readFileSync(join(BOOK, "src", "errata.md"), "utf8").split(/^## /m);
  const sections = parts.find((text) => text.startsWith(`${heading}\n`))?.split(/^### /m);
  const section = sections?.find((text) =>
    text
      .match(/<!-- generate replay (.*) -->/)?.[1]
      .split(" ")
      .includes(claim.id),
  );
  if (!section) throw new Error(`errata.md needs a section under "${heading}" that replays ${claim.id}`);
  return section
    .split("\n")[0]
    .toLowerCase()
    .replace(/[^\p{L}\p{N} -]/gu, "")
    .replaceAll(" ", "-");
}

/**
 * @param {Claim} claim
 * @returns {Page}
 */
function claimPage(claim) {
  const { id, derived, erratum, hypotheses, variants } = claim;
  const printed = CLAIMS.filter(({ repairs }) => repairs.includes(id));
  const users = CLAIMS.filter(({ uses }) => uses.includes(id));
  const origin = `${plain(claim.source)} of *${plain(claim.paper).replace(" (", "* (")}.`;
  const content = paragraphs([
    `# ${plain(claim.title)}`,
    `<code>${id}</code> ${badge(claim.status)}`,
    claim.extraction && `${badge("text-extraction")} ${STATUSES["text-extraction"].means}`,
    proofNote(claim),
    derived ? `Derived in this project${claim.proof ? "" : " and unrefereed"}. It concerns ${origin}` : origin,
    printed.length > 0 && `As printed: ${list(printed.map((other) => other.id))}.`,
    hypotheses.length > 0 && `## Hypotheses\n\n${hypotheses.map((line) => `- ${plain(line)}`).join("\n")}`,
    `## Statement\n\n${plain(claim.statement)}\n\n$$\n${claim.formula}\n$$`,
    claim.lemma &&
      `That is typeset from the text that pomcheck reads:\n\n\`\`\`text\n${withoutEntry(claim.lemma)}\n\`\`\``,
    claim.lemma && `[Open it in the playground](../playground.md#example=${id}).`,
    erratum && `## Erratum\n\n${plain(erratum)}`,
    ...counterexamples(claim).map(
      ({ path, comment, sides, at }) =>
        `**Counterexample${claim.literal ? " to the literal text" : ""}.** ${plain(comment)} The check compares ${plain(at)}: ${sides}.\n\n` +
        `\`\`\`sh\npomcheck check --replay ${path}\n\`\`\``,
    ),
    hasCounterexample(claim) && `The [errata](../errata.md#${erratumHeading(claim)}) work it out step by step.`,
    ...(erratum ? defence(claim) : []),
    claim.repairs.length > 0 && `Derived forms: ${list(claim.repairs)}.`,
    `## ${claim.checked && !claim.checked_as ? "How it is checked" : "Why it has no check"}\n\n${plain(claim.method)}`,
    claim.checked_as && `This command tests \`${claim.checked_as}\`, with our constant, and not the printed statement:`,
    claim.checked && `\`\`\`sh\npomcheck check ${id}\n\`\`\``,
    variants.length > 0 &&
      table(
        ["false variant", "says that"],
        variants.map(({ name, says }) => [`\`${name}\``, plain(says)]),
      ),
    claim.uses.length + users.length > 0 && "## Dependencies",
    claim.uses.length > 0 && `It uses ${list(claim.uses)}.\n\n${graph(foundations(claim))}`,
    users.length > 0 && `It is used by ${list(users.map((other) => other.id))}.`,
  ]);
  return { name: id.replace(/^[\w-]+\./, ""), path: `claims/${id}.md`, content, pages: [] };
}

/** @type {(claims: Claim[]) => string} */
const catalogue = (claims) =>
  table(
    ["claim", "status", "Coq", "subject"],
    claims.map((claim) => {
      const proof = proofOf(claim);
      return [`\`${claim.id}\``, badge(standing(claim)), proof ? badge(proof) : "", plain(claim.title)];
    }),
  );

/** @type {() => string} */
export const legend = () => [...STATUS_NAMES.map(badge), ...PROOF_BADGES].join(" ");

/** @returns {Page[]} */
export function paperPages() {
  return Object.entries(PAPERS).map(([prefix, name]) => {
    const claims = claimsOf(prefix);
    const printed = claims.filter(({ derived }) => !derived);
    const doubtful = claims.filter(({ extraction }) => extraction);
    const content = paragraphs([
      `# ${name}`,
      `*${plain(claims[0].paper).replace(" (", "* (")}.`,
      "## The paper as printed",
      "An arrow leads from a statement to one that rests on it, unless a longer path does. Each box is a link.",
      legend(),
      graph(printed),
      "The page of each claim has its own part of the graph. There, a derived statement has a dashed border.",
      "## The claims",
      catalogue(claims.filter(({ extraction }) => !extraction)),
      doubtful.length > 0 &&
        `## ${PARTS["text-extraction"]}\n\nText extraction may be the cause of these faults, so they may not be the paper's.`,
      doubtful.length > 0 && catalogue(doubtful),
    ]);
    return { name, path: `claims/${prefix}.md`, content, pages: claims.map(claimPage) };
  });
}

/** @returns {string} */
export function statusTable() {
  const tallies = (/** @type {string} */ status) =>
    Object.keys(PAPERS).map((prefix) => {
      const claims = claimsOf(prefix).filter((claim) => standing(claim) === status);
      const derived = claims.filter((claim) => claim.derived).length;
      return `${claims.length - derived}${derived ? `&nbsp;+&nbsp;${derived}` : ""}`;
    });
  return table(
    ["status", "meaning", ...Object.values(PAPERS)],
    STATUS_NAMES.map((status) => [badge(status), STATUSES[status].means, ...tallies(status)]),
  );
}

/**
 * The errata of the claims with a standing, as a list, except those that have a section of their own.
 * @param {string} status
 * @returns {string}
 */
export function errataList(status) {
  const claims = CLAIMS.filter((claim) => standing(claim) === status && !hasCounterexample(claim));
  const item = (/** @type {Claim} */ claim) =>
    [`- \`${claim.id}\`. ${plain(claim.erratum ?? "")}`, ...defence(claim)].join("\n  - ");
  return claims.map(item).join("\n");
}

/**
 * The claims that have an erratum although their status records no fault.
 * @returns {string}
 */
export function slips() {
  const faults = ["false-as-printed", "misprint", "proof-gap"];
  return `${list(CLAIMS.filter(({ erratum, status }) => erratum && !faults.includes(status)).map(({ id }) => id))}.`;
}

/**
 * The two sides of the stored counterexamples of these claims, with their repairs, replies and consequences.
 * @param {string[]} ids
 * @returns {string}
 */
export function replayed(...ids) {
  const quotes = ids.map((id) => {
    const claim = CLAIMS.find((claim) => claim.id === id && hasCounterexample(claim));
    if (!claim) throw new Error(`${id} has no counterexample`);
    const found = counterexamples(claim).map(({ sides }) => sides);
    const reading = claim.literal ? ", read literally," : "";
    const sides = `On \`${id}\`${reading} pomcheck finds ${found.join(", and ")}.`;
    return `> ${[`${sides} Corrected form: ${list(claim.repairs.slice(0, 1))}.`, ...defence(claim)].join("\n>\n> ")}`;
  });
  return paragraphs(quotes);
}
