// Rewrites the pages named, so that each example shows what it prints now.

import { readFileSync, writeFileSync } from "node:fs";
import { runExamples } from "./examples.js";

for (const path of process.argv.slice(2)) {
  const page = runExamples(readFileSync(path, "utf8"), {
    differs: (_, shown, printed) => (shown.includes("{{#include") ? shown : printed),
  });
  writeFileSync(path, page);
}
