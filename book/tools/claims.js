// The generated pages: one for each paper, and one for each of its claims.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { badge, CLAIMS, counterexamples, STATUSES } from "./catalogue.js";
import { foundations, graph } from "./graph.js";
import { plain, table } from "./markdown.js";
import { BOOK } from "./pomcheck.js";

/** @typedef {import("./catalogue.js").Claim} Claim */
/** @typedef {{ name: string, path: string, content: string, pages: Page[] }} Page */

const PAPERS = { porl2: "PORL²", crane: "CRANE" };
const STATUS_NAMES = /** @type {Claim["status"][]} */ (Object.keys(STATUSES));

/** @type {(ids: string[]) => string} */
const list = (ids) => ids.map((id) => `\`${id}\``).join(", ");
/** @type {(prefix: string) => Claim[]} */
const claimsOf = (prefix) => CLAIMS.filter(({ id }) => id.startsWith(`${prefix}.`));
/** @type {(parts: (string | false | null)[]) => string} */
const paragraphs = (parts) => parts.filter(Boolean).join("\n\n");

/**
 * The anchor of the section of the errata that replays a claim. Every false claim must have one.
 * @param {string} id
 * @returns {string}
 */
function erratumHeading(id) {
  const sections = readFileSync(join(BOOK, "src", "errata.md"), "utf8").split(/^### /m);
  const section = sections.find((text) =>
    text
      .match(/<!-- generate replay (.*) -->/)?.[1]
      .split(" ")
      .includes(id),
  );
  if (!section) throw new Error(`${id} is false as printed, so errata.md needs a section that replays it`);
  return section
    .split("\n")[0]
    .toLowerCase()
    .replace(/[^\p{L}\d -]/gu, "")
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
    derived ? `Derived in this project and unrefereed. It concerns ${origin}` : origin,
    printed.length > 0 && `As printed: ${list(printed.map((other) => other.id))}.`,
    hypotheses.length > 0 && `## Hypotheses\n\n${hypotheses.map((line) => `- ${plain(line)}`).join("\n")}`,
    `## Statement\n\n${plain(claim.statement)}\n\n$$\n${claim.formula}\n$$`,
    erratum && `## Erratum\n\n${plain(erratum)}`,
    ...counterexamples(claim).map(
      ({ path, comment, sides, at }) =>
        `**Counterexample.** ${plain(comment)} The check compares ${plain(at)}: ${sides}.\n\n` +
        `\`\`\`sh\npomcheck check --replay ${path}\n\`\`\``,
    ),
    claim.status === "false-as-printed" && `The [errata](../errata.md#${erratumHeading(id)}) work it out by hand.`,
    claim.repairs.length > 0 && `Derived forms: ${list(claim.repairs)}.`,
    `## ${claim.checked ? "How it is checked" : "Why it has no check"}\n\n${plain(claim.method)}`,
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
  return { name: id.replace(/^\w+\./, ""), path: `claims/${id}.md`, content, pages: [] };
}

/** @returns {Page[]} */
export function paperPages() {
  return Object.entries(PAPERS).map(([prefix, name]) => {
    const claims = claimsOf(prefix);
    const printed = claims.filter(({ derived }) => !derived);
    const content = paragraphs([
      `# ${name}`,
      `*${plain(claims[0].paper).replace(" (", "* (")}.`,
      "## The paper as printed",
      "An arrow leads from a statement to one that rests on it, unless a longer path does. Each box is a link.",
      STATUS_NAMES.map(badge).join(" "),
      graph(printed),
      "The page of each claim has its own part of the graph. There, a derived statement has a dashed border.",
      "## Every claim",
      table(
        ["claim", "status", "subject"],
        claims.map(({ id, title, status }) => [`\`${id}\``, badge(status), plain(title)]),
      ),
    ]);
    return { name, path: `claims/${prefix}.md`, content, pages: claims.map(claimPage) };
  });
}

/** @returns {string} */
export function statusTable() {
  const tallies = (/** @type {string} */ status) =>
    Object.keys(PAPERS).map((prefix) => {
      const claims = claimsOf(prefix).filter((claim) => claim.status === status);
      const derived = claims.filter((claim) => claim.derived).length;
      return `${claims.length - derived}${derived ? `&nbsp;+&nbsp;${derived}` : ""}`;
    });
  return table(
    ["status", "meaning", ...Object.values(PAPERS)],
    STATUS_NAMES.map((status) => [badge(status), STATUSES[status].means, ...tallies(status)]),
  );
}

/**
 * The errata of the claims with a status, as a list.
 * @param {string} status
 * @returns {string}
 */
export function errataList(status) {
  const claims = CLAIMS.filter((claim) => claim.status === status);
  return claims.map(({ id, erratum }) => `- \`${id}\`. ${plain(erratum ?? "")}`).join("\n");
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
 * The two sides of the stored counterexamples of these claims, and their repairs.
 * @param {string[]} ids
 * @returns {string}
 */
export function replayed(...ids) {
  const lines = ids.map((id) => {
    const claim = CLAIMS.find((claim) => claim.id === id && claim.status === "false-as-printed");
    if (!claim) throw new Error(`${id} is not false as printed`);
    const found = counterexamples(claim).map(({ sides }) => sides);
    return `> On \`${id}\` pomcheck finds ${found.join(", and ")}. Repair: ${list(claim.repairs.slice(0, 1))}.`;
  });
  return lines.join("\\\n");
}
