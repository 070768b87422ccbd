// An instance of the module that book/engine builds.

/** @import { Message, Request } from "./messages.js" */

/**
 * Returns a function that answers a request, and posts its messages as they come.
 * @param {WebAssembly.Module} module
 * @param {(message: Message) => void} post
 * @returns {(request: Request) => void}
 */
export function startEngine(module, post) {
  let [request, panic] = [new Uint8Array(), ""];
  /** @type {(start: number, length: number) => Uint8Array} */
  const bytes = (start, length) =>
    new Uint8Array(/** @type {WebAssembly.Memory} */ (exports.memory).buffer, start, length);
  /** @type {(start: number, length: number) => string} */
  const text = (start, length) => new TextDecoder().decode(bytes(start, length));
  /** @type {Record<string, (start: number, length: number) => unknown>} */
  const host = {
    now: () => performance.now(),
    read: (start) => bytes(start, request.length).set(request),
    post: (start, length) => post(JSON.parse(text(start, length))),
    panicked: (start, length) => (panic = text(start, length)),
  };
  const { exports } = new WebAssembly.Instance(module, { host });
  return (asked) => {
    // Half of a surrogate pair is no text that the engine can read.
    const whole = (/** @type {string} */ _, /** @type {unknown} */ value) =>
      typeof value === "string" ? value.toWellFormed() : value;
    request = new TextEncoder().encode(JSON.stringify(asked, whole));
    try {
      /** @type {(length: number) => void} */ (exports.answer)(request.length);
    } catch (trap) {
      post({ kind: "crash", body: panic || `it ran out of memory or of stack (${trap})` });
    }
  };
}
