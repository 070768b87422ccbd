// The entries of theorems/, as the command reports them.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { BOOK, pomcheck } from "./pomcheck.js";

/** @typedef {keyof typeof STATUSES} Standing */

/**
 * @typedef {object} Claim
 * @property {string} id
 * @property {Exclude<Standing, "text-extraction">} status
 * @property {"proved" | "refuted" | null} proof What Coq accepts.
 * @property {string | null} unproved_part What it says beyond its text, if Coq has proved that text alone.
 * @property {string} title
 * @property {string} paper
 * @property {string} paper_name
 * @property {string} source
 * @property {string} kind
 * @property {boolean} derived
 * @property {string[]} hypotheses
 * @property {string} statement
 * @property {string} formula
 * @property {string | null} lemma The lemma file that states it.
 * @property {string[]} uses
 * @property {string} method
 * @property {string | null} erratum
 * @property {string | null} reply
 * @property {string | null} consequence
 * @property {boolean} extraction
 * @property {boolean} literal
 * @property {boolean} checked
 * @property {string | null} checked_as The explicit form that is tested in its place.
 * @property {string[]} supports Everything that rests on it, directly or not.
 * @property {string[]} repairs
 * @property {{ name: string, says: string }[]} variants
 */

/** The colours are light forms of Okabe and Ito's. The marks tell statuses apart without them. */
export const STATUSES = {
  confirmed: { colour: "#9fdcc8", mark: "✓", means: "It held on every instance tried. That is not a proof." },
  "false-as-printed": {
    colour: "#f2a273",
    mark: "✗",
    means: "A stored counterexample refutes it on every reading that the paper supplies.",
  },
  misprint: { colour: "#b5dcf5", mark: "~", means: "It has a slip, and holds on the paper's one evident reading." },
  "text-extraction": {
    colour: "#ecd0e1",
    mark: "¶",
    means: "A misprint in the text that we read. Text extraction may be the cause, so it may not be the paper's.",
  },
  "proof-gap": { colour: "#f7ee8a", mark: "?", means: "Its proof has a gap, and the statement is not refuted." },
  "not-checkable": {
    colour: "#d9d9d9",
    mark: "–",
    means: "No computation decides it: most often a constant is hidden.",
  },
  predicate: { colour: "#ffffff", mark: "", means: "A definition or assumption, which a model may or may not meet." },
};

/** What Coq has done. In a graph, the first two take the place of the status's colour. */
export const PROOFS = {
  proved: { colour: "#3cb58f", mark: "∎", means: "Coq accepts a proof of it, for all sizes." },
  "proved-in-part": { colour: "#6dc9ab", mark: "◧", means: "Coq accepts a proof of its text, and its words say more." },
  refuted: { colour: "#f2a273", mark: "∎", means: "Coq accepts a proof that its text is false." },
};

export const LABELS = { ...STATUSES, ...PROOFS };

/** @type {Claim[]} */
export const CLAIMS = JSON.parse(pomcheck("claims", "--json")).claims;

/**
 * Its status, except that a fault which may come from text extraction is set apart from the paper's.
 * @type {(claim: Claim) => Standing}
 */
export const standing = ({ extraction, status }) => (extraction ? "text-extraction" : status);

/** @type {(claim: Claim) => keyof typeof PROOFS | null} */
export const proofOf = ({ proof, unproved_part }) => (unproved_part ? "proved-in-part" : proof);

/** @type {(claim: Claim) => boolean} */
export const hasCounterexample = ({ literal, status }) => literal || status === "false-as-printed";

/**
 * @param {keyof typeof LABELS} status
 * @returns {string}
 */
export function badge(status) {
  const { colour, mark } = LABELS[status];
  return `<span class="status" style="background: ${colour}">${[mark, status].join(" ").trim()}</span>`;
}

/**
 * Replays the stored counterexamples of a claim.
 * @param {Claim} claim
 * @returns {{ path: string, comment: string, sides: string, at: string }[]}
 */
export function counterexamples(claim) {
  if (!hasCounterexample(claim) || claim.lemma) return [];
  const folder = `theorems/witnesses/${claim.id}`;
  return readdirSync(join(BOOK, "..", folder)).flatMap((name) => {
    const file = join(BOOK, "..", folder, name);
    const { comment, variant } = JSON.parse(readFileSync(file, "utf8"));
    if (variant) return [];
    const [{ verdict, witness }] = JSON.parse(pomcheck("check", "--replay", file, "--json")).checks;
    if (verdict !== "violated") throw new Error(`${folder}/${name} does not refute its claim`);
    const sides = `${number(witness.left)} against ${number(witness.right)}`;
    return [{ path: `${folder}/${name}`, comment, sides, at: witness.at }];
  });
}

/**
 * @param {{ lower: string, upper: string, approx: number }} enclosure
 * @returns {string}
 */
function number({ lower, upper, approx }) {
  return lower === upper && lower.length < 12 ? lower : `≈${approx.toPrecision(4)}`;
}

/**
 * A lemma file without the comments that hold its entry.
 * @type {(text: string) => string}
 */
export const withoutEntry = (text) => text.replace(/^#:.*\n/gm, "").trim();
