// Highlighting for the lemma language. It only colours: the engine finds the errors.

import { StreamLanguage } from "@codemirror/language";

/** @type {(list: string) => Set<string>} */
const words = (list) => new Set(list.split(" "));
const ITEMS = words("lemma def family bound setting");
const CLAUSES = words("given let assume constant claim");
const KEYWORDS = words("and or not implies for every some forall in if then else like");
/** These are keywords only at the start of a line. */
const PARTS = words("horizon states actions observations initial emission transition reward latent_reward episodes");

export const lemmaLanguage = StreamLanguage.define({
  name: "lemma",
  languageData: { commentTokens: { line: "#" } },
  startState: () => ({ clause: "", depth: 0, isType: false, isName: false }),
  token(stream, state) {
    const startsLine = stream.column() === stream.indentation();
    if (stream.eatSpace()) return null;
    if (stream.match(/^#.*/)) return "comment";
    if (stream.match(/^(\d+(\.(?!\.)\d*)?|\.\d+)(e[+-]?\d+)?/i)) return "number";
    if (stream.match("..")) return "operator";
    if (!stream.match(/^\p{L}[\p{L}\d_'′₀-₉]*/u)) {
      const sign = stream.next() ?? "";
      state.depth = Math.max(0, state.depth + Number("([".includes(sign)) - Number(")]".includes(sign)));
      if (sign === ":" && state.depth === 0) state.isType = state.clause === "given";
      return "()[],:.".includes(sign) ? null : "operator";
    }
    const word = stream.current().toLowerCase();
    const isPart = startsLine && PARTS.has(word) && state.clause !== "claim";
    if (CLAUSES.has(word) || (startsLine && ITEMS.has(word)) || isPart) {
      Object.assign(state, { clause: word, depth: 0, isType: false, isName: ITEMS.has(word) });
      return "keyword";
    }
    if (state.isName) {
      state.isName = false;
      return "variableName.definition";
    }
    if (KEYWORDS.has(word)) {
      state.isType &&= state.depth > 0;
      return "keyword";
    }
    if (state.isType && state.depth === 0) return "typeName";
    return stream.peek() === "(" ? "variableName.function" : null;
  },
});
