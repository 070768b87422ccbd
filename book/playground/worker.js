// Runs the engine away from the page, which stays responsive and can end it at any time.

import { startEngine } from "./engine.js";

/** @type {ReturnType<typeof startEngine> | undefined} */
let answer;

addEventListener("message", ({ data: { module, request } }) => {
  answer ??= startEngine(module, (message) => postMessage(message));
  answer(request);
});
