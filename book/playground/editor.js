// The editors. Tab is left to the browser, so the keyboard is never trapped.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { linter, lintKeymap } from "@codemirror/lint";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { lemmaLanguage } from "./language.js";

/** @import { Extension } from "@codemirror/state" */
/** @import { Compiled } from "./messages.js" */

const colours = HighlightStyle.define([
  { tag: tags.comment, color: "var(--comment)" },
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: tags.number, color: "var(--number)" },
  { tag: tags.typeName, color: "var(--type)" },
  { tag: tags.function(tags.variableName), color: "var(--accent)" },
  { tag: tags.definition(tags.variableName), fontWeight: "bold" },
]);

/**
 * Highlighting, and errors that are underlined as one types.
 * @param {(text: string) => Promise<Compiled["diagnostics"]>} diagnose
 * @returns {Extension}
 */
export function lemmaSupport(diagnose) {
  const errors = linter((view) => diagnose(view.state.doc.toString()), { delay: 250 });
  return [lemmaLanguage, syntaxHighlighting(colours), errors, keymap.of(lintKeymap)];
}

export class Editor {
  #view;

  /**
   * @param {HTMLElement} parent
   * @param {{ label: string, empty: string, onEdit: () => void, support?: Extension }} options
   */
  constructor(parent, { label, empty, onEdit, support = [] }) {
    const isEdit = (/** @type {import("@codemirror/state").Transaction} */ change) =>
      change.docChanged && !change.isUserEvent("load");
    const extensions = [
      lineNumbers(),
      history(),
      bracketMatching(),
      highlightSpecialChars(),
      placeholder(empty),
      // Mod-Enter runs the job.
      keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter"), ...historyKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": label }),
      EditorView.updateListener.of(({ transactions }) => transactions.some(isEdit) && onEdit()),
      support,
    ];
    this.#view = new EditorView({ parent, extensions });
  }

  get text() {
    return this.#view.state.doc.toString();
  }

  /** It is one step for undo, and no edit of the user's. */
  set text(insert) {
    if (insert === this.text) return;
    const changes = { from: 0, to: this.#view.state.doc.length, insert };
    const annotations = isolateHistory.of("full");
    this.#view.dispatch({ changes, selection: { anchor: 0 }, annotations, userEvent: "load" });
    this.#view.scrollDOM.scrollTop = 0;
  }

  /** @param {number} anchor */
  focusAt(anchor) {
    this.#view.dispatch({ selection: { anchor: Math.min(anchor, this.#view.state.doc.length) }, scrollIntoView: true });
    this.#view.focus();
  }
}
