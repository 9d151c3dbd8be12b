// The text with all that belongs to it. It lives in the editor's state, so undo restores it whole.

import { invertedEffects, isolateHistory } from "@codemirror/commands";
import { type EditorState, type Extension, StateEffect, StateField, type TransactionSpec } from "@codemirror/state";

import { FORMATS, type Format, type Input } from "./protocol";

/** As the command's limit on a file. */
export const MAX_BYTES = 8 << 20;

export interface Sheet {
  /** With `\n` for every line end. */
  text: string;
  /** Null for a text that came from no file. */
  name: string | null;
  format: Format | null;
  lineEnd: string;
  /** The file's bytes, unless they were plain UTF-8. */
  original: number[] | null;
}

export interface Draft extends Sheet {
  companions: Sheet[];
}

type Details = Omit<Draft, "text">;

export function untitled(text: string): Draft {
  return { text, name: null, format: null, lineEnd: "\n", original: null, companions: [] };
}

const setDetails = StateEffect.define<Details>();

const details = StateField.define<Details>({
  create: () => untitled(""),
  update: (old, { effects }) => effects.findLast((it) => it.is(setDetails))?.value ?? old,
});

export function tracking(draft: Draft): Extension {
  return [
    details.init(() => draft),
    invertedEffects.of(({ effects, startState }) =>
      effects.some((it) => it.is(setDetails)) ? [setDetails.of(startState.field(details))] : [],
    ),
  ];
}

export function draftOf(state: EditorState): Draft {
  return { ...state.field(details), text: state.doc.toString() };
}

export function differ(a: EditorState, b: EditorState): boolean {
  return a.doc !== b.doc || a.field(details) !== b.field(details);
}

export function replacing(state: EditorState, draft: Draft): TransactionSpec {
  return {
    changes: { from: 0, to: state.doc.length, insert: draft.text },
    selection: { anchor: 0 },
    effects: setDetails.of(draft),
    annotations: isolateHistory.of("full"),
  };
}

export function choosing(state: EditorState, format: Format | null): TransactionSpec {
  return { effects: setDetails.of({ ...state.field(details), format }) };
}

export function inputOf({ text, name, format, companions }: Draft): Input {
  return { text, name, format, companions: companions.map((it) => ({ name: it.name ?? "", text: it.text })) };
}

/** A draft out of a link or the browser's store. Whatever is not as expected is left out. */
export function parseDraft(json: string): Draft {
  const sheet = (value: unknown): Sheet => {
    const { text, name, format, lineEnd, original } = (value ?? {}) as Record<string, unknown>;
    if (typeof text !== "string") throw new Error("there is no text");
    const isBytes = Array.isArray(original) && original.every((it) => it === (it & 0xff));
    return {
      text: text.replace(/\r\n?/g, "\n"),
      name: typeof name === "string" ? name : null,
      format: FORMATS.find((it) => it === format) ?? null,
      lineEnd: lineEnd === "\r\n" || lineEnd === "\r" ? lineEnd : "\n",
      original: isBytes ? (original as number[]) : null,
    };
  };
  const value = JSON.parse(json) as { companions?: unknown };
  return { ...sheet(value), companions: Array.isArray(value.companions) ? value.companions.map(sheet) : [] };
}
