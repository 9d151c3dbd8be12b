// A notebook in the editor: the line above each cell is drawn as a label, and cannot be edited.

import { EditorState, type Extension, type Range, StateField, type Text, type Transaction } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";

import { make } from "./dom";
import { CELL_MARK } from "./protocol";

class Label extends WidgetType {
  constructor(readonly text: string) {
    super();
  }

  override eq({ text }: Label): boolean {
    return text === this.text;
  }

  toDOM(): HTMLElement {
    return make("span", { className: "label" }, this.text);
  }
}

/** A picture that is written into a line would fill many screens. */
const PICTURE = /(?<=;base64,)[\w+/=]{200,}/g;

function hasCells(text: Text): boolean {
  return text.sliceString(0, 1) === CELL_MARK;
}

function decorated(text: Text): DecorationSet {
  const ranges: Range<Decoration>[] = [];
  let [from, cell, isCode] = [0, 0, false];
  for (const line of text.iterLines()) {
    if (line.startsWith(CELL_MARK) && hasCells(text)) {
      const type = line.slice(1);
      const widget = new Label(`Cell ${++cell} · ${type === "markdown" ? "Markdown" : type}`);
      ranges.push(Decoration.line({ class: "cell" }).range(from), Decoration.replace({ widget }).range(from, from + line.length));
      isCode = type === "code";
    } else {
      if (isCode) ranges.push(Decoration.line({ class: "code" }).range(from));
      for (const { index, 0: data } of line.length > 200 ? line.matchAll(PICTURE) : []) {
        ranges.push(Decoration.replace({ widget: new Label("picture") }).range(from + index, from + index + data.length));
      }
    }
    from += line.length + 1;
  }
  return Decoration.set(ranges, true);
}

const labels = StateField.define<DecorationSet>({
  create: ({ doc }) => decorated(doc),
  update: (old, { docChanged, newDoc }) => (docChanged ? decorated(newDoc) : old),
  provide: (field) => [EditorView.decorations.from(field), EditorView.atomicRanges.of(({ state }) => state.field(field))],
});

/** The labels, with one empty line for whatever stands between them. */
function outline(text: Text): string {
  return [...text.iterLines()].map((line) => (line.includes(CELL_MARK) ? line : "")).join("\n").replace(/\n{2,}(?=.)/g, "\n\n").replace(/\n+$/, "\n");
}

/** Whether nothing but blanks is left of the text before. */
export function replacesAll({ changes, startState }: Transaction): boolean {
  let isAll = startState.doc.length > 1;
  changes.iterGaps((from, _, length) => (isAll &&= length < 100 && !startState.sliceDoc(from, from + length).trim()));
  return isAll && !changes.empty;
}

export const cells: Extension = [
  labels,
  EditorState.changeFilter.of((it) => !it.docChanged || !hasCells(it.startState.doc) || replacesAll(it) || outline(it.startState.doc) === outline(it.newDoc)),
  EditorView.clipboardOutputFilter.of((text) => text.replace(new RegExp(`${CELL_MARK}.*`, "g"), "")),
];
