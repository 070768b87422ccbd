// Prints the time from opening the playground, with an empty cache, to its first counterexample. Build the book first.

import { openBook } from "./browser.js";

const RUNS = 7;

const { browser, origin, close } = await openBook();
const seconds = [];
for (let run = 0; run < RUNS; run++) {
  const page = await browser.newPage();
  const started = performance.now();
  await page.goto(`${origin}/playground.html`, { waitUntil: "commit" });
  await page.waitForFunction("document.querySelector('.card.violated')");
  seconds.push((performance.now() - started) / 1000);
  await page.close();
}
const sorted = seconds.sort((x, y) => x - y).map((time) => time.toFixed(2));
console.log(
  `first counterexample: median ${sorted[RUNS >> 1]} s of ${RUNS} runs, from ${sorted[0]} to ${sorted.at(-1)}`,
);
await close();
