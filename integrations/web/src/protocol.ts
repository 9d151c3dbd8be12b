// What the page asks of `src/web` in the crate, and what it answers.

export const FORMATS = {
  markdown: "Markdown",
  chat: "Chat answer",
  latex: "LaTeX",
  formula: "Bare formula",
  steps: "Step file",
  notebook: "Notebook",
  rst: "reStructuredText",
} as const;
export type Format = keyof typeof FORMATS;

export function asFormat(value: unknown): Format | null {
  return typeof value === "string" && Object.hasOwn(FORMATS, value) ? (value as Format) : null;
}

/** Starts the line above each cell in the text of a notebook. The cell's type follows. */
export const CELL_MARK = "\ufdd0";

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Input {
  /** Of the file that is shown. */
  text: string;
  name: string | null;
  /** Null leaves it to the name, or else the content. */
  format: Format | null;
  companions: { name: string; text: string }[];
  /** The paper to go on checking, if the shown file belongs to several. */
  root?: string;
}

export interface Spot {
  file: string;
  from: number;
  to: number;
}

export interface Edit extends Spot {
  insert: string;
}

export type Severity = "error" | "warning";

export interface Fix {
  message: string;
  /** The command's `--fix` would apply it. */
  isCertain: boolean;
  /** Null if it would edit no file that is open. */
  edits: Edit[] | null;
}

export type Claim = "wrong" | "holds" | "assumed" | "expected" | "unjudged";

export interface Link {
  verdict: string;
  /** Null if it claims nothing, as a definition. */
  claim: Claim | null;
  assumptions: string[];
  message: string;
  severity: Severity | null;
  spot: Spot | null;
  /** Where the mistake seems to be. */
  focus: Spot | null;
  fixes: Fix[];
}

export interface Card {
  file: string;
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

export interface Problem {
  file: string;
  line: number | null;
  spot: Spot | null;
  severity: Severity;
  message: string;
}

/** Its HTML is the report's, in which all of the user's text is escaped. */
export interface View {
  /** The documents that were checked. */
  roots: string[];
  /** Those, and all that they read. */
  files: { name: string; format: Format | null; kinds: KindRow[] }[];
  /** A format that the text may have instead, and in which it has other equations. */
  doubt: Format | null;
  totalsHtml: string;
  problems: Problem[];
  /** The inputs that were not found, and where each is asked for. */
  missing: { name: string; spot: Spot | null }[];
  cards: Card[];
}

export type Request =
  | { ask: "check"; draft: Input }
  | { ask: "declare"; draft: Input; row: Row; kind: string }
  | { ask: "needs"; draft: Input }
  | { ask: "arrange"; draft: Input; loose: string[] }
  | { ask: "decode"; name: string; bytes: Bytes }
  | { ask: "encode"; name: string; bytes: Bytes; text: string };

export interface Answers {
  check: View;
  declare: Edit;
  needs: string[];
  arrange: { root: string; moves: [from: string, to: string][] };
  decode: string;
  encode: Bytes;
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
