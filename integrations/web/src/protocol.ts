// What the page asks of `src/web` in the crate, and what it answers.

export const FORMATS = ["markdown", "latex", "formula", "steps", "notebook", "rst"] as const;
export type Format = (typeof FORMATS)[number];

export interface Input {
  text: string;
  name: string | null;
  /** Null leaves it to the name, or else the content. */
  format: Format | null;
  companions: { name: string; text: string }[];
}

export interface Range {
  from: number;
  to: number;
}

export interface Edit extends Range {
  insert: string;
}

export type Severity = "error" | "warning";

export interface Fix {
  message: string;
  /** The command's `--fix` would apply it. */
  isCertain: boolean;
  /** Null if it would edit another file. */
  edits: Edit[] | null;
}

export interface Link {
  verdict: string;
  assumptions: string[];
  message: string;
  severity: Severity | null;
  range: Range | null;
  /** Where the mistake seems to be. */
  focus: Range | null;
  fixes: Fix[];
}

export interface Card {
  html: string;
  links: Link[];
}

export interface Row {
  key: string;
  /** Which of the text's declarations of this key it is. Null for a guess. */
  entry: number | null;
}

export interface KindRow {
  row: Row;
  html: string;
  /** A symbol may be guessed differently in different places. */
  kinds: string[];
}

/** Its HTML is the report's, in which all of the user's text is escaped. */
export interface View {
  format: Format;
  headline: string;
  totalsHtml: string;
  problemsHtml: string;
  problems: { range: Range | null; severity: Severity; message: string }[];
  cards: Card[];
  kinds: KindRow[];
}

export type Request =
  | { ask: "check"; draft: Input }
  | { ask: "declare"; draft: Input; row: Row; kind: string }
  | { ask: "decode"; name: string; bytes: number[] }
  | { ask: "encode"; name: string; original: number[]; text: string };

export interface Answers {
  check: View;
  declare: Edit;
  decode: string;
  encode: number[];
}

export interface ToWorker {
  module: WebAssembly.Module;
  request: Request;
}

export type FromWorker =
  | { progress: [done: number, total: number] }
  | { answer: unknown }
  | { refusal: string }
  | { failure: string };
