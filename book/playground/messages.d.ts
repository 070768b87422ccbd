// What the page and the engine say to each other. The engine's side is src/playground.

/** The form, as it was typed. */
export interface Fields {
  job: "check" | "analyze" | "bounds";
  lemma: string;
  model: string;
  seed: string;
  count: string;
  horizon: string;
  keys: string;
  budget: string;
}

/** The part of the form that a job reads. */
export type Input = Partial<Fields> & Pick<Fields, "job">;

export type Mode = "lemma" | "model";

export type Request = Partial<Omit<Fields, "job">> & { job: keyof Results };

export interface Results {
  compile: Compiled;
  check: { json: object; latex: string };
  coq: TextFile[];
  analyze: ModelReport;
  bounds: ModelReport;
}

/** A request ends with a `result` or an `error`, or with a `crash` after which the engine is of no use. */
export type Message =
  | { kind: "result"; body: Results[keyof Results] }
  | { kind: "error" | "crash" | "note"; body: string }
  | { kind: "start"; body: { name: string; place: number; of: number } }
  /** The share of a search that is done, or the seconds that a job may take. */
  | { kind: "progress" | "budget"; body: number }
  | { kind: "lemma"; body: Card };

export interface TextFile {
  name: string;
  text: string;
}

export interface Statement {
  name: string;
  tex: string;
}

export interface Compiled {
  diagnostics: { from: number; to: number; severity: "error" | "warning"; message: string }[];
  /** Both are null if the text has an error. */
  lemmas: Statement[] | null;
  bounds: Statement[] | null;
}

export interface Value {
  name: string;
  words?: string;
  lines?: string[];
  cells?: string[][];
}

export interface Instance {
  comparison: string | null;
  /** The comparison stands for several alternatives, which all fail. */
  alternative: boolean;
  /** The comparison is true, and the claim needs it false. */
  denied: boolean;
  at: string;
  sides: Value[][];
  /** The proved order of the sides, as a sign. */
  order: string | null;
  difference: string | null;
  givens: Value[];
  lets: Value[];
}

export interface Card {
  name: string;
  verdict: "holds" | "violated" | "hypothesis-not-met" | "undecided";
  has_constants: boolean;
  words: string;
  detail: string | null;
  tested: number;
  nontrivial: number;
  instances: number;
  search: string[][];
  witness: Instance | null;
  tightest: Instance | null;
  constants: { name: string; says: string; estimate: string | null; witness: Instance | null }[];
  plot: string | null;
  files: TextFile[];
}

export interface Tables {
  lead: string[];
  tables: { title: string; header: string[] | null; rows: string[][]; notes: string[] }[];
}

export interface ModelReport {
  json: object;
  short: Tables;
  full: Tables;
  latex: string;
}

/** An entry of the menu. */
export interface Example {
  id: string;
  group: string;
  title: string;
  fields: Input;
}
