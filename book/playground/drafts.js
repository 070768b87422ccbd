// What the browser keeps: this tab's form for a reload, and each text that was edited, for a way back.

/** @import { Fields, Input, Mode } from "./messages.js" */

/** @typedef {{ id: string, time: number, fields: Input }} Draft */
/** @typedef {Partial<Record<Mode, string>>} DraftIds The draft of each text, once it is edited. */

const [TAB, DRAFTS] = ["pomcheck-playground", "pomcheck-playground-drafts"];
const MOST_DRAFTS = 50;
/** In characters. A browser keeps about five million. */
const [LONGEST_DRAFT, ALL_DRAFTS] = [400_000, 2_000_000];

/**
 * A browser may refuse storage, and then nothing was kept.
 * @param {"sessionStorage" | "localStorage"} storage
 * @param {string} key
 */
function stored(storage, key) {
  try {
    return JSON.parse(window[storage].getItem(key) ?? "null");
  } catch {
    return null;
  }
}

/** @type {() => Draft[]} The latest first. */
export const drafts = () => stored("localStorage", DRAFTS) ?? [];

/** @type {() => { ids: DraftIds, fields: Fields } | null} */
export const ofThisTab = () => stored("sessionStorage", TAB);

/**
 * Throws if the browser has no room.
 * @type {(fields: Fields, ids: DraftIds) => void}
 */
export function keepForReload(fields, ids) {
  // A reload must not bring back an older text in place of one that did not fit.
  sessionStorage.removeItem(TAB);
  sessionStorage.setItem(TAB, JSON.stringify({ ids, fields }));
}

/**
 * Throws if the browser has no room.
 * @type {(fields: Input, id: string) => void}
 */
export function keepDraft(fields, id) {
  if (JSON.stringify(fields).length > LONGEST_DRAFT) return;
  const all = [{ id, time: Date.now(), fields }, ...drafts().filter((other) => other.id !== id)].slice(0, MOST_DRAFTS);
  while (JSON.stringify(all).length > ALL_DRAFTS) all.pop();
  localStorage.setItem(DRAFTS, JSON.stringify(all));
}

/** @type {(draft: Draft) => string} */
export function draftTitle({ time, fields: { job, lemma = "", model = "" } }) {
  const name = job === "check" ? (lemma.match(/^\s*lemma\s+([^\s:]+)/m)?.[1] ?? lemma) : model;
  const when = new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return `${name.trim().split("\n")[0].slice(0, 30)} (${when})`;
}
