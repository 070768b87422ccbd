// A form as the fragment of an address, which no server sees. The texts are deflated, in base64url.

import { MOST_FILE_BYTES } from "./files.js";

/** @import { Input } from "./messages.js" */

const LONGEST_LINK = 64_000;
const TEXTS = ["lemma", "model"];
const JOBS = /** @type {const} */ (["check", "analyze", "bounds"]);
export const SETTINGS = /** @type {const} */ (["seed", "count", "horizon", "keys", "budget"]);

/** @type {(content: BlobPart, through: CompressionStream) => Promise<Blob>} */
const piped = (content, through) => new Response(new Blob([content]).stream().pipeThrough(through)).blob();

/** @type {(text: string) => Promise<string>} */
async function pack(text) {
  const bytes = new Uint8Array(await (await piped(text, new CompressionStream("deflate"))).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** @type {(packed: string) => Promise<Blob>} */
async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
  return piped(bytes, new DecompressionStream("deflate"));
}

/**
 * The texts come last and have a checksum, so a link that was cut short is noticed.
 * @param {Input} fields
 * @returns {Promise<string>}
 */
export async function writeLink(fields) {
  const pairs = new URLSearchParams({ job: fields.job });
  for (const name of SETTINGS) if (fields[name]) pairs.set(name, fields[name]);
  for (const [name, text] of Object.entries(fields)) if (TEXTS.includes(name)) pairs.set(name, await pack(text));
  if (`${pairs}`.length > LONGEST_LINK) throw new Error("the text is too long for a link; send it as a file");
  return `${pairs}`;
}

/**
 * A setting that the link leaves out is empty.
 * @param {URLSearchParams} pairs
 * @returns {Promise<Input>}
 */
export async function readLink(pairs) {
  if (`${pairs}`.length > LONGEST_LINK) throw new Error("it is too long");
  const damaged = new Error("it is damaged or was cut short");
  const job = JOBS.find((name) => name === pairs.get("job"));
  if (!job || !pairs.has(job === "check" ? "lemma" : "model")) throw damaged;
  const fields = Object.fromEntries(SETTINGS.map((name) => [name, pairs.get(name) ?? ""]));
  for (const name of TEXTS.filter((name) => pairs.has(name))) {
    const text = await unpack(pairs.get(name) ?? "").catch(() => Promise.reject(damaged));
    if (text.size > MOST_FILE_BYTES) throw new Error("its text is too long");
    fields[name] = await text.text();
  }
  return { ...fields, job };
}
