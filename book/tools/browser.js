// The built book on localhost, and Chromium to read it. CHROMIUM names a browser that is not `chromium` on the path.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";
import sirv from "sirv";
import { BOOK } from "./pomcheck.js";

export const SITE = join(BOOK, "book");

/** @returns {Promise<{ browser: import("playwright-core").Browser, origin: string, close: () => Promise<void> }>} */
export async function openBook() {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath });
  const server = createServer(sirv(SITE, { dev: true })).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const close = async () => {
    await browser.close();
    server.close();
  };
  return { browser, origin: `http://127.0.0.1:${port}`, close };
}
