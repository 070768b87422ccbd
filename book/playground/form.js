// The editors and settings of page.html, read and written as one record.

import { Editor, lemmaSupport } from "./editor.js";
import { SETTINGS } from "./link.js";
import { Preview } from "./preview.js";

/** @import { Fields, Mode } from "./messages.js" */

/** @type {(name: string) => HTMLInputElement} */
export const part = (name) => /** @type {HTMLInputElement} */ (document.getElementById(`playground-${name}`));

export class Form {
  /** @type {Fields["job"]} */
  #job = "check";
  #lemma;
  #model;

  /** @param {() => void} onEdit */
  constructor(onEdit) {
    const preview = new Preview(part("preview"), (offset) => this.#lemma.focusAt(offset));
    const support = lemmaSupport((text) => preview.update(text));
    this.#lemma = new Editor(part("lemma"), { label: "Lemma text", empty: "lemma NAME: …", onEdit, support });
    const empty = "Paste or drop a JSON, Cassandra or POMDPX file, or name a built-in model such as tiger";
    this.#model = new Editor(part("model"), { label: "Model", empty, onEdit });
    for (const name of SETTINGS) part(name).addEventListener("input", onEdit);
  }

  /** @returns {Mode} */
  get mode() {
    return this.#job === "check" ? "lemma" : "model";
  }

  /** @returns {Fields} */
  get fields() {
    const [seed, count, horizon, keys, budget] = SETTINGS.map((name) => part(name).value);
    return { job: this.#job, lemma: this.#lemma.text, model: this.#model.text, seed, count, horizon, keys, budget };
  }

  /** @param {Partial<Fields>} fields The others stay as they are. */
  fill(fields) {
    this.#job = fields.job ?? this.#job;
    part("root").dataset.mode = this.mode;
    part(`mode-${this.mode}`).checked = true;
    if (fields.lemma !== undefined) this.#lemma.text = fields.lemma;
    if (fields.model !== undefined) this.#model.text = fields.model;
    for (const name of SETTINGS) part(name).value = fields[name] ?? part(name).value;
  }
}
