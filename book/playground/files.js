// Reading a user's file, and saving results.

import { strToU8, zipSync } from "fflate";

/** @import { TextFile } from "./messages.js" */

export const MOST_FILE_BYTES = 16 << 20;

/**
 * As for the command, a byte order mark or an XML declaration picks the encoding.
 * @param {File} file
 * @returns {Promise<string>}
 */
export async function readText(file) {
  if (file.size > MOST_FILE_BYTES) throw new Error(`it is past the playground's limit of ${MOST_FILE_BYTES >> 20} MiB`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const start = String.fromCharCode(...bytes.subarray(0, 200));
  const marked = { "\xff\xfe": "utf-16le", "\xfe\xff": "utf-16be" }[start.slice(0, 2)];
  // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
  const declared = start.match(/^<\?xml[^>]*encoding\s*=\s*["'](?!utf-16)([\w-]+)/i)?.[1];
  return new TextDecoder(marked ?? declared).decode(bytes);
}

/** @type {(name: string, content: BlobPart) => void} */
export function save(name, content) {
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @type {(folder: string, files: TextFile[]) => void} */
export function saveZip(folder, files) {
  const entries = Object.fromEntries(files.map(({ name, text }) => [`${folder}/${name}`, strToU8(text)]));
  save(`${folder}.zip`, zipSync(entries).slice());
}
