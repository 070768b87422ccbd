// The graph of what rests on what, as SVG whose nodes link to the claims' pages.

import { instance } from "@viz-js/viz";
import { CLAIMS, STATUSES } from "./catalogue.js";

/** @typedef {import("./catalogue.js").Claim} Claim */

const graphviz = await instance();

/**
 * Draws these claims for a page in claims/. An arrow that a longer path implies is left out.
 * @param {Claim[]} claims
 * @returns {string}
 */
export function graph(claims) {
  const edges = claims.flatMap((head) => {
    const used = claims.filter(({ id }) => head.uses.includes(id));
    const direct = used.filter((tail) => !used.some(({ id }) => tail.supports.includes(id)));
    return direct.map((tail) => ({ tail: tail.id, head: head.id }));
  });
  const nodes = claims.map(({ id, status, title, derived }) => ({
    name: id,
    attributes: {
      label: `${STATUSES[status].mark} ${id.replace(/^\w+\./, "").replace(".", "\\n.")}`,
      fillcolor: STATUSES[status].colour,
      style: `filled,rounded${derived ? ",dashed" : ""}`,
      href: `${id}.html`,
      tooltip: `${title}: ${status}`,
    },
  }));
  const svg = graphviz.renderString(
    {
      graphAttributes: { rankdir: "TB", nodesep: 0.1, ranksep: 0.35, pad: 0.1 },
      nodeAttributes: { shape: "box", fontname: "Helvetica", fontsize: 9, height: 0.25, margin: "0.06,0.03" },
      edgeAttributes: { color: "#666666", arrowsize: 0.5 },
      nodes,
      edges,
    },
    { format: "svg_inline" },
  );
  return `<div class="graph">${svg.replace(/<!--.*?-->|<title>.*?<\/title>|\n/gs, "")}</div>`;
}

/**
 * A claim with everything that it rests on.
 * @param {Claim} claim
 * @returns {Claim[]}
 */
export function foundations(claim) {
  return CLAIMS.filter((other) => other === claim || other.supports.includes(claim.id));
}
