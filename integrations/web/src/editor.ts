// The shown text, with the wrong terms underlined. Each file has its own history.

import { defaultKeymap, history, historyKeymap, isolateHistory, undoDepth } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { Compartment, EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, type ViewUpdate, keymap, lineNumbers, placeholder } from "@codemirror/view";

import { cells } from "./cells";
import { isSplit, prose } from "./dom";
import { highlighting } from "./highlight";
import type { Edit, Fix, Format, Severity, Spot, View } from "./protocol";
import { type Sheet, isNotebook } from "./work";

const language = new Compartment();
const point = StateEffect.define<Spot>();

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
  readonly #extensions: Extension;
  /** Those of the files that were shown before. */
  readonly #states = new Map<string, EditorState>();
  #format: Format | undefined;

  constructor(parent: Element, onUpdate: (update: ViewUpdate) => void) {
    this.#extensions = [
      history(),
      lintGutter(),
      lineNumbers(),
      bracketMatching(),
      cells,
      pointed,
      language.of([]),
      placeholder("Type or paste Markdown, LaTeX, a chat answer or a bare formula."),
      keymap.of([...defaultKeymap, ...historyKeymap, ...lintKeymap]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "The derivation" }),
      EditorView.updateListener.of(onUpdate),
      // A dropped file is opened by the page, and not pasted in.
      EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
    ];
    this.view = new EditorView({ parent });
  }

  get state(): EditorState {
    return this.view.state;
  }

  /** `left` names the file that was shown, if it belongs to the same work. */
  open({ name, text }: Sheet, left?: string): void {
    if (left === undefined) this.#states.clear();
    else this.#states.set(left, this.state);
    const earlier = this.#states.get(name);
    const selection = { anchor: isNotebook(text) ? text.indexOf("\n") + 1 : 0 };
    const isCurrent = earlier?.doc.toString() === text;
    this.view.setState(isCurrent ? earlier : EditorState.create({ doc: text, selection, extensions: this.#extensions }));
    this.#format = undefined;
    this.clearMarks();
    this.view.scrollDOM.scrollTop = 0;
    if (isCurrent) this.#reveal(this.state.selection.main.head);
  }

  /** Of a file that is not shown. */
  canUndoIn({ name, text }: Sheet): boolean {
    const state = this.#states.get(name);
    return state !== undefined && undoDepth(state) > 0 && state.doc.toString() === text;
  }

  /** As one step of the history. */
  apply(edits: Edit[]): void {
    this.view.dispatch({ changes: edits, annotations: isolateHistory.of("full") });
  }

  pointAt(spot: Spot): void {
    if (spot.from < spot.to) this.view.dispatch({ effects: point.of(spot) });
    this.#reveal(spot.from);
  }

  /** On a phone that would also scroll the page, away from the results. */
  #reveal(offset: number): void {
    if (isSplit()) this.view.dispatch({ effects: EditorView.scrollIntoView(offset, { y: "nearest", yMargin: 160 }) });
    else this.view.scrollDOM.scrollTop = this.view.lineBlockAt(offset).top - 40;
  }

  /** `file` is the one that is shown. */
  show({ files, cards, problems, missing }: View, file: string, mend: (fix: Fix) => void): void {
    const diagnostic = (spot: Spot | null, severity: Severity | null, message: string, fix?: Fix): Diagnostic[] => {
      if (spot?.file !== file || !severity) return [];
      const full = fix ? `${message}: ${fix.message}` : message;
      const actions = fix?.edits ? [{ name: "Apply", apply: () => mend(fix) }] : [];
      return [{ from: spot.from, to: spot.to, severity, message: full, renderMessage: () => prose(full), actions }];
    };
    const diagnostics = [
      ...cards.flatMap((card) => card.links).flatMap((it) => diagnostic(it.focus, it.severity, it.message, it.fixes[0])),
      ...problems.flatMap((it) => diagnostic(it.spot, it.severity, it.message)),
      ...missing.flatMap((it) => diagnostic(it.spot, "warning", `\`${it.name}\` was not found`)),
    ];
    const format = files.find((it) => it.name === file)?.format ?? "latex";
    const effects = format === this.#format ? [] : [language.reconfigure(highlighting(format))];
    this.#format = format;
    this.view.dispatch(setDiagnostics(this.state, diagnostics), { effects });
  }

  clearMarks(): void {
    this.view.dispatch(setDiagnostics(this.state, []));
  }
}
