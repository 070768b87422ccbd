// The playground: connects the form, the menu, links and files to the jobs.

import { button, element } from "./dom.js";
import { drafts, draftTitle, keepDraft, keepForReload, ofThisTab } from "./drafts.js";
import { readText } from "./files.js";
import { Form, part } from "./form.js";
import { requestOf, run } from "./jobs.js";
import { readLink, SETTINGS, writeLink } from "./link.js";
import { Output } from "./output.js";
import { load } from "./runner.js";

/** @import { Example, Fields, Mode } from "./messages.js" */

const MODES = /** @type {const} */ (["lemma", "model"]);
const form = new Form(edited);
const outputs = {
  lemma: new Output(part("lemma-output"), part("check")),
  model: new Output(part("model-output"), part("analyze")),
};
/** @type {Partial<Record<Mode, Fields>>} What each output was computed from. */
const ran = {};
/** @type {import("./drafts.js").DraftIds} */
let draftIds = {};
/** @type {Example[]} */
let examples = [];

/** @type {(...content: (string | Node)[]) => void} */
const notify = (...content) => part("notice").replaceChildren(...content);

/** @type {(mode: Mode, text: string) => boolean} Whether a text is the user's, and no example. */
const isOwn = (mode, text) => text.trim() !== "" && examples.every(({ fields }) => fields[mode] !== text);

/** @param {() => void} store */
function keep(store) {
  try {
    store();
  } catch {
    notify("This browser cannot keep the text, so a reload may lose it.");
  }
}

function changed() {
  const { fields } = form;
  const asked = (/** @type {Fields} */ given) => JSON.stringify(requestOf(given));
  for (const mode of MODES) {
    const then = ran[mode];
    if (then) outputs[mode].stale = asked(then) !== asked({ ...fields, job: then.job });
  }
  keep(() => keepForReload(fields, draftIds));
}

function edited() {
  const { mode, fields } = form;
  if (isOwn(mode, fields[mode])) {
    const id = draftIds[mode] ?? `${Date.now()}-${Math.random()}`;
    draftIds[mode] = id;
    keep(() => keepDraft(requestOf({ ...fields, job: mode === "lemma" ? "check" : "analyze" }), id));
  }
  part("examples").value = "";
  part("address").hidden = true;
  changed();
}

/** @param {Fields["job"]} job */
function start(job = form.fields.job) {
  form.fill({ job });
  ran[form.mode] = form.fields;
  changed();
  run(form.fields, outputs[form.mode], () => {
    start("bounds");
    part("bounds").focus();
  });
}

function fillMenu() {
  const own = drafts().map((kept) => ({ id: kept.id, group: "Your earlier texts", title: draftTitle(kept) }));
  const all = [...own, ...examples];
  const group = (/** @type {string} */ label) =>
    element(
      "optgroup",
      { label },
      ...all.filter(({ group }) => group === label).map(({ id, title }) => new Option(title, id)),
    );
  part("examples").replaceChildren(
    new Option("Examples…", ""),
    ...[...new Set(all.map(({ group }) => group))].map(group),
  );
}

/**
 * Replaces the form and runs it. If that displaces the user's own work, a notice offers it back.
 * @param {Partial<Fields>} fields
 * @param {string} id Its entry in the menu, if it has one.
 */
function open(fields, id = "") {
  const [before, idsBefore] = [form.fields, { ...draftIds }];
  const goBack = () => {
    open(before);
    draftIds = idsBefore;
    changed();
    notify();
    part("examples").focus();
  };
  form.fill(fields);
  const replaced = MODES.filter((mode) => before[mode] !== form.fields[mode]);
  for (const mode of replaced) delete draftIds[mode];
  const isLoss = replaced.some((mode) => isOwn(mode, before[mode]));
  notify(...(isLoss ? ["This replaced your text. ", button("Go back to it", goBack)] : []));
  part("address").hidden = true;
  fillMenu();
  part("examples").value = id;
  start();
}

/** @type {(id: string) => Partial<Fields> | undefined} */
const entry = (id) => [...examples, ...drafts()].find((known) => known.id === id)?.fields;

/**
 * The address then loses its fragment, so that a reload keeps the edits that follow.
 * @returns {Promise<boolean>} Whether the address had a link that could be opened.
 */
async function openLink() {
  const pairs = new URLSearchParams(location.hash.slice(1));
  if (!pairs.has("job") && !pairs.has("example")) return false;
  history.replaceState(null, "", location.pathname);
  try {
    const id = pairs.get("example") ?? "";
    const fields = id ? entry(id) : await readLink(pairs);
    if (!fields) throw new Error("this book has no such example");
    // What a link shows must not depend on the settings of an earlier visit.
    open({ ...Object.fromEntries(SETTINGS.map((name) => [name, ""])), ...fields }, id);
    return true;
  } catch (error) {
    notify(`The link was not opened: ${/** @type {Error} */ (error).message}.`);
    return false;
  }
}

/** @param {File | undefined} file */
async function openFile(file) {
  if (!file) return;
  try {
    const text = await readText(file);
    const isLemma = /^\s*(lemma|bound)[ \t]+[\p{L}\d_']+\s*(:|in\s)/imu.test(text);
    const isLemmaFile = /\.lemma$/i.test(file.name) && !/^\s*family\s/im.test(text);
    open(isLemma || isLemmaFile ? { job: "check", lemma: text } : { job: "analyze", model: text, horizon: "" });
  } catch (error) {
    notify(`${file.name} was not opened: ${/** @type {Error} */ (error).message}.`);
  }
}

async function copyLink() {
  try {
    const address = part("address");
    address.value = `${location.origin}${location.pathname}#${await writeLink(requestOf(form.fields))}`;
    address.hidden = false;
    address.select();
    await navigator.clipboard.writeText(address.value);
    notify("The link is copied. It holds the text and the settings.");
  } catch (error) {
    notify(`The link was not copied: ${/** @type {Error} */ (error).message}.`);
  }
}

for (const job of /** @type {const} */ (["check", "analyze", "bounds"])) part(job).onclick = () => start(job);
for (const mode of MODES) {
  part(`mode-${mode}`).onchange = () => {
    form.fill({ job: mode === "lemma" ? "check" : (ran.model?.job ?? "analyze") });
    part("examples").value = "";
    if (ran[mode]) changed();
    else start();
  };
}
part("examples").onchange = () => {
  const id = part("examples").value;
  const fields = entry(id);
  if (fields) open(fields, id);
};
part("open").onclick = () => part("file").click();
part("file").onchange = async () => {
  await openFile(part("file").files?.[0]);
  part("file").value = "";
};
part("copy").onclick = copyLink;
part("root").addEventListener("keydown", (event) => {
  // The book would turn the page at an arrow key, and search at an `s`.
  event.stopPropagation();
  const isInSetting = event.target instanceof HTMLInputElement && event.target.name === "setting";
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || isInSetting)) return;
  event.preventDefault();
  start();
});
// A file is taken wherever it is dropped, before an editor can insert it.
for (const type of /** @type {const} */ (["dragover", "drop"])) {
  const take = (/** @type {DragEvent} */ event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    event.stopPropagation();
    if (type === "drop") openFile(event.dataTransfer.files[0]);
  };
  addEventListener(type, take, true);
}
addEventListener("hashchange", openLink);

examples = await (await load("examples.json")).json();
// A new tab starts from the latest drafts, or else from the first examples.
const latest = (/** @type {string} */ job) =>
  [...drafts(), ...examples].find(({ fields }) => fields.job === job)?.fields;
const kept = ofThisTab();
form.fill(kept?.fields ?? { ...latest("analyze"), ...latest("check") });
draftIds = kept?.ids ?? {};
fillMenu();
part("root").classList.add("ready");
if (!(await openLink())) start();
