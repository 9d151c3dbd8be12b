// The text, with the wrong terms underlined.

import { defaultKeymap, history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, type ViewUpdate, keymap, lineNumbers, placeholder } from "@codemirror/view";

import { isSplit, prose } from "./dom";
import { type Draft, tracking } from "./draft";
import { highlighting } from "./highlight";
import type { Edit, Fix, Format, Range, Severity, View } from "./protocol";

const language = new Compartment();
const point = StateEffect.define<Range>();

/** The link that was chosen among the results, until the cursor moves. */
const pointed = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(old, { effects, docChanged, selection }) {
    const range = effects.find((it) => it.is(point))?.value;
    if (range) return Decoration.set(Decoration.mark({ class: "chosen" }).range(range.from, range.to));
    return docChanged || selection ? Decoration.none : old;
  },
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  readonly view: EditorView;
  #format: Format | undefined;

  constructor(parent: Element, draft: Draft, onUpdate: (update: ViewUpdate) => void) {
    const extensions = [
      tracking(draft),
      history(),
      lintGutter(),
      lineNumbers(),
      bracketMatching(),
      pointed,
      language.of([]),
      placeholder("Type or paste Markdown, LaTeX, a bare formula or a step file."),
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The derivation" }),
      EditorView.updateListener.of(onUpdate),
      // A dropped file is opened by the page, and not pasted in.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    ];
    this.view = new EditorView({ parent, state: EditorState.create({ doc: draft.text, extensions }) });
  }

  get state(): EditorState {
    return this.view.state;
  }

  /** As one step of the history. */
  apply(edits: Edit[]): void {
    this.view.dispatch({ changes: edits, annotations: isolateHistory.of("full") });
  }

  pointAt(range: Range): void {
    if (range.from === range.to) return;
    const scroll = isSplit() ? [EditorView.scrollIntoView(range.from, { y: "nearest", yMargin: 60 })] : [];
    this.view.dispatch({ effects: [point.of(range), ...scroll] });
  }

  show({ format, cards, problems }: View, mend: (fix: Fix) => void): void {
    const diagnostic = (range: Range | null, severity: Severity | null, message: string, fix?: Fix): Diagnostic[] => {
      if (!range || !severity) return [];
      const full = fix ? `${message}: ${fix.message}` : message;
      const actions = fix?.edits ? [{ name: "Apply", apply: () => mend(fix) }] : [];
      return [{ ...range, severity, message: full, renderMessage: () => prose(full), actions }];
    };
    const diagnostics = [
      ...cards.flatMap((card) => card.links).flatMap((it) => diagnostic(it.focus, it.severity, it.message, it.fixes[0])),
      ...problems.flatMap((it) => diagnostic(it.range, it.severity, it.message)),
    ];
    const effects = format === this.#format ? [] : [language.reconfigure(highlighting(format))];
    this.#format = format;
    this.view.dispatch(setDiagnostics(this.state, diagnostics), { effects });
  }

  clearMarks(): void {
    this.view.dispatch(setDiagnostics(this.state, []));
  }
}
