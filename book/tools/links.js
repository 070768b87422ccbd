// Checks that the built book and the README link only to pages and headings that exist, and load nothing remote.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { BOOK } from "./pomcheck.js";

const SITE = join(BOOK, "book");
/** @type {{ id: string }[]} */
const menu = JSON.parse(readFileSync(join(SITE, "generated", "playground", "examples.json"), "utf8"));
const EXAMPLES = new Set(menu.map(({ id }) => id));

/**
 * @param {string} page
 * @param {string} address
 * @returns {boolean}
 */
function exists(page, address) {
  const [path, heading] = decodeURI(address).split("#");
  const file = path ? join(dirname(page), path) : page;
  if (heading?.startsWith("example=")) return existsSync(file) && EXAMPLES.has(heading.slice("example=".length));
  return existsSync(file) && (!heading || readFileSync(file, "utf8").includes(` id="${heading}"`));
}

/** @type {(page: string, address: string) => void} */
const check = (page, address) => {
  if (exists(page, address)) return;
  console.error(`${relative(SITE, page)}: there is no ${address}`);
  process.exitCode = 1;
};

for (const name of readdirSync(SITE, { recursive: true, encoding: "utf8" }).filter((name) => name.endsWith(".html"))) {
  const page = join(SITE, name);
  for (const [, tag, address] of readFileSync(page, "utf8").matchAll(/<(\w+) [^>]*?\b(?:href|src)="([^"]*)"/g)) {
    if (tag !== "base" && !(tag === "a" && address.startsWith("https://"))) check(page, address);
  }
}
const readme = readFileSync(join(BOOK, "..", "README.md"), "utf8");
for (const [, path, heading] of readme.matchAll(/\]\(book\/src\/(.*?)\.md(.*?)\)/g)) {
  check(join(SITE, "README"), `${path}.html${heading}`);
}
