// The built page, in Chromium.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { strFromU8, unzipSync } from "fflate";
import { openBook } from "../../tools/browser.js";
import { BOOK } from "../../tools/pomcheck.js";
import { writeLink } from "../link.js";

const { browser, origin, close } = await openBook();
after(close);
const PAGE = `${origin}/playground.html`;
const FALSE = "lemma mine:\n  given x: real\n  claim x * x >= x";
const example = (name) => readFileSync(join(BOOK, "examples", name), "utf8");

/** Runs a test on a fresh profile. No request may leave the book's server, and no script may fail. */
function inBrowser(name, body, { path = PAGE, ...options } = {}) {
  test(name, async () => {
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    const faults = [];
    context.setDefaultTimeout(120_000);
    context.on("weberror", (fault) => faults.push(fault.error().message));
    await context.route(
      (url) => url.origin !== origin,
      (route) => faults.push(route.request().url()) && route.abort(),
    );
    const page = await context.newPage();
    try {
      if (path) await page.goto(path);
      await body(page);
      assert.deepEqual(faults, []);
    } finally {
      await context.close();
    }
  });
}

const output = (page) => page.locator(".output:visible");
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
const says = (page, hasText) => output(page).getByRole("status").filter({ hasText }).waitFor();
const editor = (page, name = "Lemma text") => page.getByRole("textbox", { name, exact: true });
const textOf = async (page) => (await editor(page).locator(".cm-line").allTextContents()).join("\n");
const choose = (page, value) => page.getByLabel("Examples").selectOption(value);

async function type(page, text, name) {
  await editor(page, name).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

async function saved(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return download.path();
}

inBrowser(
  "the page opens on a typeset lemma and its counterexample, in under 3 MB compressed",
  async (page) => {
    const urls = new Set();
    page.context().on("request", (request) => urls.add(request.url()));
    await page.goto(PAGE);
    await says(page, "potential: violated");
    assert.match(await page.locator(".sides").innerText(), /left side\s+3\s+>\s+right side\s+\[2\.772588, 2\.772589\]/);
    assert.equal(await page.locator(".values .matrix").innerText(), "1");
    await page.locator(".statement .katex").first().waitFor();
    await page.evaluate(() => document.fonts.ready);
    let bytes = 0;
    for (const url of urls) bytes += gzipSync(await (await fetch(url)).arrayBuffer()).length;
    console.log(`${urls.size} files, ${bytes} bytes with gzip`);
    assert([...urls].some((url) => url.endsWith("engine.wasm")));
    assert(bytes < 3_000_000);
  },
  { path: null },
);

inBrowser("the witness, the LaTeX and the Coq project are saved", async (page) => {
  await says(page, "violated");
  const replayed = spawnSync(process.env.POMCHECK, ["check", "--replay", await saved(page, "Save witness")]);
  assert.equal(replayed.status, 1);
  assert.match(`${replayed.stdout}`, /Counterexample to potential/);
  assert.match(readFileSync(await saved(page, "Save LaTeX"), "utf8"), /potential.*\\end\{/s);
  const project = unzipSync(readFileSync(await saved(page, "Save Coq project")));
  assert.match(strFromU8(project["coq/_CoqProject"]), /\.v/);
});

inBrowser("with a seed and a count the report is the command's, and holding is no proof", async (page) => {
  await page.getByLabel("Seed").fill("7");
  await page.getByLabel("Instances").fill("100");
  await choose(page, "guessing.lemma");
  await says(page, "2 lemmas");
  const words = ["check", "-", "--json", "--seed", "7", "--random", "100"];
  const printed = spawnSync(process.env.POMCHECK, words, { input: example("guessing.lemma") });
  const unnamed = (text) => JSON.parse(text, (key, value) => (key === "file" ? undefined : value));
  assert.deepEqual(unnamed(readFileSync(await saved(page, "Save JSON"), "utf8")), unnamed(`${printed.stdout}`));
  assert.deepEqual(await page.locator(".verdict").allInnerTexts(), ["violated", "holds on the tested instances"]);
  assert.match(await page.locator(".card.held").innerText(), /That is not a proof/);
  assert.match(await page.locator(".card.violated").innerText(), /M\.emission/);
});

inBrowser("a constant comes with a plot", async (page) => {
  await page.getByLabel("Instances").fill("300");
  await choose(page, "norms.lemma");
  await says(page, /norms: C ≥/);
  assert(await page.locator(".plot").evaluate((image) => image.decode().then(() => image.naturalWidth > 0)));
  assert.match(readFileSync(await saved(page, "Save plot"), "utf8"), /^<svg/);
});

inBrowser("text is highlighted, and an error is underlined in place", async (page) => {
  await says(page, "violated");
  await type(page, "# 𝕆 ≤ é\r\nlemma a:\r\n\tgiven λ: real\r\n  claim λ ≤ sqr(λ)");
  assert.equal(await page.locator(".cm-lintRange-error").innerText(), "sqr");
  assert.match(await page.locator(".problem").innerText(), /Line 4\s+error: unknown name sqr; did you mean sqrt/);
  const colour = (word) =>
    editor(page)
      .getByText(word, { exact: true })
      .evaluate((own) => getComputedStyle(own).color);
  assert.equal(new Set(await Promise.all(["given", "real", "a"].map(colour))).size, 3);
  await output(page).getByText("The input has changed").waitFor();
  await press(page, "Check");
  assert.match(await page.getByRole("alert").innerText(), /playground\.lemma:4/);
  assert.equal(await page.locator(".card:visible").count(), 0);
});

inBrowser("a search shows progress, and Stop keeps the lemmas that are finished", async (page) => {
  await type(page, `${FALSE}\n${example("contraction.lemma")}`);
  await page.getByLabel("Instances").fill("50000000");
  await press(page, "Check");
  await says(page, "contraction, 2 of 2");
  await page.waitForFunction(() => document.querySelector("progress").value > 0.5);
  await press(page, "Stop");
  await says(page, "Stopped");
  assert.deepEqual(await page.locator(".card h2").allInnerTexts(), ["mine"]);
  await page.getByLabel("Instances").fill("10");
  await page.keyboard.press("Enter");
  await says(page, "2 lemmas");
});

inBrowser(
  "a trap of the engine is an error and no verdict, and the next run works",
  async (page) => {
    // The clock is the host's, so a worker whose clock throws makes the real engine trap in a search.
    let isBroken = true;
    await page.context().route("**/worker.js", async (route) => {
      const fault = "performance.now = () => { throw new RangeError('no room'); };";
      await route.fulfill({
        contentType: "text/javascript",
        body: (isBroken ? fault : "") + (await (await route.fetch()).text()),
      });
    });
    await page.goto(PAGE);
    assert.match(await page.getByRole("alert").innerText(), /The engine failed, so there is no answer.*no room/);
    assert.equal(await page.locator(".card").count(), 0);
    isBroken = false;
    await press(page, "Check");
    await says(page, "potential: violated");
  },
  { path: null },
);

inBrowser("a link holds the text, the seed and the count, and a reload keeps later edits", async (page) => {
  await type(page, FALSE);
  await page.getByLabel("Seed").fill("12");
  await page.getByLabel("Instances").fill("34");
  await press(page, "Copy link");
  await page.getByText("The link is copied").waitFor();
  const other = await browser.newPage();
  await other.goto(await page.evaluate(() => navigator.clipboard.readText()));
  await says(other, "mine: violated");
  const settings = () => Promise.all(["Seed", "Instances"].map((name) => other.getByLabel(name).inputValue()));
  assert.deepEqual([await textOf(other), ...(await settings())], [FALSE, "12", "34"]);
  await type(other, FALSE.replace("mine", "edited"));
  await other.reload();
  await says(other, "edited: violated");
  assert.deepEqual(await settings(), ["12", "34"]);
  await other.close();
});

inBrowser("a link leaves a way back to the text that it replaces", async (page) => {
  await type(page, FALSE);
  await page.goto("about:blank");
  await page.goto(`${PAGE}#example=potential.lemma`);
  await says(page, "potential: violated");
  await press(page, "Go back to it");
  await says(page, "mine: violated");
  await page.goto(`${PAGE}#example=potential.lemma`);
  await says(page, "potential: violated");
  await page.reload();
  await page.getByLabel("Examples").selectOption({ index: 1 });
  assert.equal(await textOf(page), FALSE);
});

inBrowser("a damaged or overlong link is refused, and the text stays", async (page) => {
  await type(page, FALSE);
  const link = await writeLink({ job: "check", lemma: example("potential.lemma") });
  for (const [fragment, why] of [
    [link.slice(0, -8), "damaged or was cut short"],
    [link + "A".repeat(64_000), "it is too long"],
    [await writeLink({ job: "check", lemma: " ".repeat(17 << 20) }), "its text is too long"],
    ["example=none", "no such example"],
  ]) {
    await page.goto(`${PAGE}#${fragment}`);
    await page.getByText(why).waitFor();
    assert.equal(await textOf(page), FALSE);
  }
});

inBrowser("text from a link or a file stays text", async (page) => {
  const markup = "<img src=x id=injected>";
  await page.goto(
    `${PAGE}#${await writeLink({ job: "check", lemma: `lemma a: claim ${markup}`, budget: "unlimited" })}`,
  );
  assert((await page.getByRole("alert").innerText()).includes(markup));
  await page.locator(".problem").first().waitFor();
  assert.equal(await page.locator("#injected").count(), 0);
  const buffer = Buffer.from(example("lamp.json").replace('"on"', JSON.stringify(markup)));
  await page.locator("[type=file]").setInputFiles({ name: `${markup}.json`, mimeType: "application/json", buffer });
  await says(page, "The analysis is done");
  await page.getByLabel("Show everything").check();
  assert((await output(page).innerText()).includes(markup));
  assert.equal(await page.locator("#injected").count(), 0);
});

inBrowser("a model is named, pasted, dropped or chosen", async (page) => {
  await page.getByLabel("Model", { exact: true }).and(page.getByRole("radio")).check();
  await page.getByLabel("Seconds").fill("unlimited");
  await press(page, "Analyze");
  await says(page, "The analysis is done");
  assert.match(await output(page).innerText(), /tiger: 2 states.*4420953909\/1600000000/s);
  await type(page, example("lamp.json"), "Model");
  await press(page, "Bounds");
  await says(page, "The bounds are done");
  assert.match(await output(page).innerText(), /2 states, 2 actions.*horizon 3.*crane\./s);
  await page.getByLabel("Seconds").fill("1");
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    transfer.items.add(new File([text], "machine.pomdp"));
    return transfer;
  }, example("machine.pomdp"));
  await editor(page, "Model").dispatchEvent("drop", { dataTransfer });
  await output(page).getByText("discount 0.9").waitFor();
  const open = async (name, buffer) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Open file")]);
    await chooser.setFiles({ name, mimeType: "text/plain", buffer });
  };
  await open("wide.lemma", Buffer.from(`\ufeff${FALSE.replaceAll("\n", "\r\n")}`, "utf16le"));
  await says(page, "mine: violated");
  await open("large.json", Buffer.alloc((16 << 20) + 1));
  await page.getByText("large.json was not opened: it is past the playground's limit").waitFor();
});

inBrowser(
  "a claim's page opens in it, be the claim a lemma or a bound",
  async (page) => {
    await page.getByRole("link", { name: "Open it in the playground" }).click();
    await page.locator(".card.violated").first().waitFor();
    assert.match(await textOf(page), /^# porl2\.lemma-17b:.*reads the paper literally.*setting two_mdps/s);
    await page.getByLabel("Instances").fill("-1");
    await page.goto(`${origin}/claims/omle.corollary-5.html`);
    await page.getByRole("link", { name: "Open it in the playground" }).click();
    await page.getByRole("button", { name: "Evaluate it on the model" }).waitFor();
    assert.equal(await page.getByLabel("Instances").inputValue(), "");
    await press(page, "Evaluate it on the model");
    await says(page, "The bounds are done");
    assert.match(await output(page).innerText(), /corollary_5/);
  },
  { path: `${origin}/claims/porl2.lemma-17b.html` },
);

inBrowser("the keyboard alone is enough, and the book's keys leave the editor alone", async (page) => {
  await says(page, "violated");
  const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
  await page.getByLabel("Examples").focus();
  for (const next of ["Open file", "Copy link", "Lemma text"]) {
    await page.keyboard.press("Tab");
    assert.equal(await focused(), next);
  }
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type("lemma s: claim 1/2 > 1 # ?");
  for (const key of ["ArrowLeft", "ArrowRight", "Control+Enter"]) await page.keyboard.press(key);
  await says(page, "s: violated");
  assert.deepEqual([await textOf(page), page.url()], ["lemma s: claim 1/2 > 1 # ?", PAGE]);
  await page.keyboard.press("Tab");
  assert.equal(await focused(), "Check");
  assert.equal(await page.evaluate(() => getComputedStyle(document.activeElement).outlineStyle), "solid");
});

for (const colorScheme of ["light", "dark"]) {
  inBrowser(
    `it fits 360 pixels in the ${colorScheme} theme`,
    async (page) => {
      const overflow = () => page.locator(".content").evaluate((all) => all.scrollWidth - all.clientWidth);
      await says(page, "violated");
      await page.locator(".katex").first().waitFor();
      assert.equal(await overflow(), 0);
      const ink = await editor(page).evaluate((own) => Number(getComputedStyle(own).color.match(/\d+/)[0]));
      assert.equal(ink > 128, colorScheme === "dark");
      await choose(page, "lamp.json");
      await says(page, "The analysis is done");
      assert.equal(await overflow(), 0);
    },
    { colorScheme, viewport: { width: 360, height: 740 } },
  );
}
