// The graph of what rests on what, as SVG whose nodes link to the claims' pages.

import { instance } from "@viz-js/viz";
import { CLAIMS, PROOFS, proofOf, STATUSES, standing } from "./catalogue.js";

/** @typedef {import("./catalogue.js").Claim} Claim */

const graphviz = await instance();

/**
 * An id without its paper, on short lines, which keep the graph narrow.
 * @type {(id: string) => string}
 */
const lines = (id) => id.replace(/^\w+\./, "").replace(/(?<=\w{4})-|\./g, "\\n");

/**
 * A proved misprint keeps its mark, since only its evident reading is proved.
 * @param {Claim} claim
 * @returns {{ colour: string, mark: string }}
 */
function look(claim) {
  const [status, proof] = [STATUSES[standing(claim)], proofOf(claim)];
  if (!proof) return status;
  const mark = `${claim.status === "confirmed" ? "" : status.mark}${PROOFS[proof].mark}`;
  return { colour: proof === "refuted" ? status.colour : PROOFS[proof].colour, mark };
}

/**
 * Draws these claims, with links to their pages in `folder`. An arrow that a longer path implies is left out.
 * @param {Claim[]} claims
 * @param {string} folder
 * @returns {string}
 */
export function graph(claims, folder = "") {
  const edges = claims.flatMap((head) => {
    const used = claims.filter(({ id }) => head.uses.includes(id));
    const direct = used.filter((tail) => !used.some(({ id }) => tail.supports.includes(id)));
    return direct.map((tail) => ({ tail: tail.id, head: head.id }));
  });
  const nodes = claims.map((claim) => ({
    name: claim.id,
    attributes: {
      label: `${lines(claim.id)} ${look(claim).mark}`.trim(),
      fillcolor: look(claim).colour,
      style: `filled,rounded${claim.derived ? ",dashed" : ""}`,
      href: `${folder}${claim.id}.html`,
      tooltip: [`${claim.title}: ${claim.status}`, claim.extraction && "perhaps from text extraction", proofOf(claim)]
        .filter(Boolean)
        .join(", "),
    },
  }));
  const svg = graphviz.renderString(
    {
      graphAttributes: { nodesep: 0.08, ranksep: 0.35, pad: 0.1 },
      nodeAttributes: { shape: "box", fontname: "Helvetica", fontsize: 9, width: 0, height: 0, margin: "0.09,0.04" },
      edgeAttributes: { color: "#666666", arrowsize: 0.5 },
      nodes,
      edges,
    },
    { format: "svg_inline" },
  );
  // A graph may shrink by a quarter to fit the page. Past that it scrolls.
  const least = svg.match(/width="(\d+)pt"/)?.[1];
  return `<div class="graph" style="--least: ${least}px">${svg.replace(/<!--.*?-->|<title>.*?<\/title>|\n/gs, "")}</div>`;
}

/**
 * A claim with everything that it rests on.
 * @param {Claim} claim
 * @returns {Claim[]}
 */
export function foundations(claim) {
  return CLAIMS.filter((other) => other === claim || other.supports.includes(claim.id));
}
