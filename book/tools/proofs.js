// What Coq has proved, for the claims' pages and for proofs.md.

import { badge, CLAIMS, PROOFS, proofOf } from "./catalogue.js";
import { foundations, graph } from "./graph.js";
import { plain, table } from "./markdown.js";

/** @typedef {import("./catalogue.js").Claim} Claim */

const NAMES = /** @type {(keyof typeof PROOFS)[]} */ (Object.keys(PROOFS));
export const PROOF_BADGES = NAMES.map(badge);

/** @type {(claims: Claim[]) => string} */
const list = (claims) => claims.map(({ id }) => `\`${id}\``).join(", ");

/**
 * The paragraph of a claim's page that says what Coq has done, if anything.
 * @param {Claim} claim
 * @returns {string | null}
 */
export function proofNote(claim) {
  const proof = proofOf(claim);
  if (!proof) return null;
  const reading = claim.literal ? "That text is the literal reading." : "That is of the evident reading.";
  return [
    badge(proof),
    PROOFS[proof].means.replace("Coq", "[Coq](../proofs.md)"),
    claim.status === "misprint" && reading,
    claim.unproved_part && `Not proved: ${plain(claim.unproved_part)}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @returns {string} */
export function proofTable() {
  const row = (/** @type {keyof typeof PROOFS} */ name) => {
    const claims = CLAIMS.filter((claim) => proofOf(claim) === name);
    return [`${badge(name)} ${PROOFS[name].means}`, `${claims.length}`, list(claims)];
  };
  return table(["in Coq", "count", "entries"], NAMES.map(row));
}

/** @returns {string} */
export function partsUnproved() {
  const parts = new Set(CLAIMS.flatMap(({ unproved_part }) => unproved_part ?? []));
  return table(
    ["entries", "not proved"],
    [...parts].map((part) => [list(CLAIMS.filter(({ unproved_part }) => unproved_part === part)), plain(part)]),
  );
}

/**
 * The graph under a claim, and the statements in it that Coq has not proved.
 * @param {string} id
 * @returns {string}
 */
export function takenOnTrust(id) {
  const claim = CLAIMS.find((claim) => claim.id === id);
  if (!claim) throw new Error(`there is no claim ${id}`);
  const under = foundations(claim);
  const open = under.filter(({ status, proof }) => status !== "predicate" && proof !== "proved");
  return `${graph(under, "claims/")}\n\nIt takes on trust, wholly or in part: ${list(open)}.`;
}
