// What stands under the lemma's editor as one types: its errors, or else its statements in KaTeX.

import katex from "katex";
import { box, button, element, sentence } from "./dom.js";
import { Runner, Stopped } from "./runner.js";

/** @import { Compiled } from "./messages.js" */

const MOST_LISTED = 10;

/** @type {(tex: string) => HTMLElement} */
function typeset(tex) {
  const display = (/** @type {string} */ block) => {
    const made = box("scroll");
    katex.render(block, made, { displayMode: true, trust: false, throwOnError: false });
    return made;
  };
  return box("statement", ...(tex.match(/\\begin\{align\*\}.*?\\end\{align\*\}/gs) ?? []).map(display));
}

export class Preview {
  #runner = new Runner();
  /** @type {Map<string, HTMLElement>} The statements that are shown, by their TeX. */
  #shown = new Map();
  #parent;
  #goTo;

  /**
   * @param {HTMLElement} parent
   * @param {(offset: number) => void} goTo Moves the editor's cursor.
   */
  constructor(parent, goTo) {
    this.#parent = parent;
    this.#goTo = goTo;
  }

  /**
   * Compiles the text and shows the result.
   * @param {string} lemma
   * @returns {Promise<Compiled["diagnostics"]>}
   */
  async update(lemma) {
    try {
      const { diagnostics, lemmas, bounds } = await this.#runner.ask({ job: "compile", lemma });
      const all = [...(lemmas ?? []), ...(bounds ?? [])];
      this.#shown = new Map(all.map(({ tex }) => [tex, this.#shown.get(tex) ?? typeset(tex)]));
      this.#parent.replaceChildren(...this.#listed(lemma, diagnostics), ...this.#shown.values());
      return diagnostics;
    } catch (error) {
      if (!(error instanceof Stopped)) this.#parent.replaceChildren(box("error", /** @type {Error} */ (error).message));
      return [];
    }
  }

  /** @type {(text: string, diagnostics: Compiled["diagnostics"]) => HTMLElement[]} */
  #listed(text, diagnostics) {
    return diagnostics.slice(0, MOST_LISTED).map(({ from, severity, message }) => {
      const place = button(`Line ${text.slice(0, from).split("\n").length}`, () => this.#goTo(from));
      return box(`problem ${severity}`, place, element("span", {}, `${severity}: `, ...sentence(message)));
    });
  }
}
