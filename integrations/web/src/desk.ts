// The work that is open, kept in step with the editor, the store and the results.

import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import type { ViewUpdate } from "@codemirror/view";

import { replacesAll } from "./cells";
import { Checker } from "./checker";
import { Checking } from "./checking";
import { find } from "./dom";
import { Editor } from "./editor";
import { Keeper } from "./keeper";
import { Kinds } from "./kinds";
import type { Fix, Format, Input, Row, Spot, View } from "./protocol";
import { Results } from "./results";
import { type Offer, dismiss, tell } from "./toast";
import { type Sheet, type Work, inputOf, isNotebook, isProject, newId, shownSheet, untitled, withText } from "./work";

const TYPING_PAUSE_MS = 250;
const KEPT = "What you had open is kept under Recent.";

/** Where a work comes from: the user's files, the list of recent texts, or the page itself or a link. */
export type Origin = "files" | "recent" | "page" | "link";

export interface Listener {
  /** The work or its results have changed. */
  changed(): void;
  /** Another text has taken the place of all that was shown. */
  pasted(): void;
  supply(name: string): void;
}

export class Desk {
  /** A worker of its own, so that these never wait for a long check. */
  readonly errands = new Checker();
  readonly keeper = new Keeper();
  work = untitled("");
  /** The latest results of this work. */
  view: View | undefined;
  readonly #editor = new Editor(find("#editor", HTMLElement), (update) => this.#onUpdate(update));
  readonly #kinds = new Kinds((row, kind) => this.#declare(row, kind));
  readonly #results: Results;
  readonly #checking: Checking;
  readonly #listener: Listener;
  #origin: Origin = "page";
  /** What was replaced, the latest last. The editor's own history leads back to a text that was pasted over. */
  #replaced: { work: Work; origin: Origin; isInHistory?: true }[] = [];
  /** What Undo went back from, until something else is edited or shown. */
  #undone: { work: Work; origin: Origin } | undefined;
  /** The names of the files that were edited, the latest first. */
  #edited: string[] = [];
  /** Whether the results describe the text as it is. */
  #isChecked = false;
  /** Counts the texts that were shown. */
  #turn = 0;
  #lastMended: Fix | undefined;
  #declaring: Promise<unknown> = Promise.resolve();

  constructor(listener: Listener) {
    this.#listener = listener;
    this.#results = new Results({
      mend: (fix) => this.#mend(fix),
      visit: (spot) => this.#visit(spot),
      retry: () => this.#recheck(0),
      chooseFormat: (format) => this.chooseFormat(format),
      supply: (name) => listener.supply(name),
    });
    this.#checking = new Checking(() => this.input(), {
      progress: (done, total) => this.#results.progress(done, total),
      show: (view) => {
        [this.view, this.#isChecked] = [view, true];
        void this.#results.show(view, this.work);
        this.#showFindings();
      },
      fail: (cause) => {
        this.view = undefined;
        this.#results.fail(cause);
        this.#showFindings();
      },
    });
  }

  input(): Input {
    return { ...inputOf(this.work), root: this.view?.roots[0] };
  }

  /** The format in which the shown text was last read. */
  get format(): Format | undefined {
    return this.view?.files.find((it) => it.name === this.work.shown)?.format ?? undefined;
  }

  get canUndo(): boolean {
    return undoDepth(this.#editor.state) > 0 || this.#edited.length > 0 || this.#replaced.length > 0;
  }

  get canRedo(): boolean {
    return redoDepth(this.#editor.state) > 0 || this.#undone !== undefined;
  }

  /** Whether the shown text is the user's own, and so in the list of recent texts. */
  get isOwn(): boolean {
    return this.#origin === "files" || this.#origin === "recent";
  }

  /** Shows the first work. */
  start(work: Work, origin: Origin): void {
    [this.#undone, this.#edited] = [undefined, []];
    this.#adopt(work, origin);
    this.#editor.open(shownSheet(work));
    this.#kinds.fold(isProject(work));
    this.#restart();
  }

  /** Shows another work, and says where the user's own has gone. */
  load(work: Work, origin: Origin): void {
    const wasOwn = this.isOwn;
    // An older state of this work, once shown again, would be stored over its later edits.
    this.#replaced = [...this.#replaced, { work: this.work, origin: this.#origin }].filter((it) => it.work.id !== work.id);
    this.start(work, origin);
    if (wasOwn) tell(KEPT, this.#goingBack());
  }

  focus(): void {
    this.#editor.view.focus();
  }

  /** Past the shown file's first edit it turns to the other files, and past theirs to what this work replaced. */
  undo(): void {
    if (undo(this.#editor.view)) return;
    const others = this.work.sheets.filter((it) => it.name !== this.work.shown && this.#editor.canUndoIn(it));
    const edited = this.#edited.find((name) => others.some((it) => it.name === name));
    if (edited !== undefined) {
      this.showFile(edited);
      return this.undo();
    }
    const [earlier, left, wasOwn] = [this.#replaced.pop(), { work: this.work, origin: this.#origin }, this.isOwn];
    if (!earlier) return;
    this.start(earlier.work, earlier.origin);
    this.#undone = left;
    this.#listener.changed();
    if (wasOwn) tell(KEPT, ["Redo", () => this.redo()]);
  }

  redo(): void {
    if (!redo(this.#editor.view) && this.#undone) this.load(this.#undone.work, this.#undone.origin);
  }

  showFile(name: string): void {
    this.#turnTo(name);
    this.#results.turnTo(name);
  }

  chooseFormat(format: Format | null): void {
    this.#change({ ...this.work, format });
    this.#recheck(0);
  }

  markSaved(saved: Sheet[]): void {
    const texts = new Map(saved.map(({ name, text }) => [name, text]));
    this.work = { ...this.work, sheets: this.work.sheets.map((it) => ({ ...it, savedText: texts.get(it.name) ?? it.savedText })) };
    if (this.isOwn && this.work.shown) this.#change(this.work);
    this.#listener.changed();
  }

  #goingBack(): Offer {
    return ["Undo", () => this.undo()];
  }

  #adopt(work: Work, origin: Origin): void {
    [this.work, this.#origin] = [work, origin];
    if (origin === "files") return this.#change(work);
    if (origin === "page") this.keeper.showUnlisted(work);
    if (origin === "recent") this.keeper.show(work);
    if (origin !== "link") leaveLink();
  }

  #change(work: Work): void {
    [this.work, this.#origin] = [this.keeper.keep(work), "recent"];
    leaveLink();
  }

  /** Nothing that was found in the last text bears on this one. */
  #restart(): void {
    this.#turn++;
    this.view = undefined;
    dismiss();
    this.#kinds.show([]);
    this.#results.restart(isProject(this.work));
    this.#checking.startAfresh();
    this.#recheck(0);
  }

  #recheck(delay: number): void {
    this.#isChecked = false;
    this.#results.outdate();
    this.#checking.schedule(delay);
    this.#listener.changed();
  }

  #showFindings(): void {
    const { view, work } = this;
    if (view && this.#isChecked) this.#editor.show(view, work.shown, (fix) => this.#mend(fix));
    else this.#editor.clearMarks();
    this.#kinds.show(view?.files.find((it) => it.name === work.shown)?.kinds ?? []);
    this.#listener.changed();
  }

  #turnTo(name: string): void {
    const left = this.work.shown;
    if (name === left) return;
    this.#turn++;
    this.work = { ...this.work, shown: name };
    if (this.keeper.owns(this.work)) this.#change(this.work);
    this.#editor.open(shownSheet(this.work), left);
    this.#kinds.show([]);
    if (!this.view?.files.some((it) => it.name === name)) return this.#restart();
    this.#showFindings();
  }

  #visit(spot: Spot): void {
    if (!this.#isChecked) return;
    this.#turnTo(spot.file);
    this.#editor.pointAt(spot);
  }

  #onUpdate({ state, docChanged, selectionSet, transactions }: ViewUpdate): void {
    if (!docChanged) {
      if (selectionSet && this.#isChecked) this.#results.follow(this.work.shown, state.selection.main.head);
      return;
    }
    const text = state.doc.toString();
    const is = (...events: string[]): boolean => transactions.some((it) => events.some((event) => it.isUserEvent(event)));
    const { shown } = this.work;
    [this.#undone, this.#edited] = [undefined, [...new Set([shown, ...this.#edited])]];
    const earlier = this.#replaced.at(-1);
    if (is("undo") && earlier?.isInHistory && shownSheet(earlier.work).text === text) {
      this.#replaced.pop();
      // A file of a project is taken back as by any edit, since the others may have changed meanwhile.
      if (!isProject(this.work)) {
        this.#adopt(earlier.work, earlier.origin);
        return this.#restart();
      }
    }
    if (is("input", "delete", "redo") && transactions.some(replacesAll)) return this.#replaceShown(text);
    dismiss();
    this.#change(withText(this.work, shown, text));
    this.#recheck(is("input.type", "delete") ? TYPING_PAUSE_MS : 0);
  }

  /** It is a new text, which has neither the name nor the format of the old, unless a paper needs those. */
  #replaceShown(text: string): void {
    const { work } = this;
    const isPart = isProject(work) && !isNotebook(shownSheet(work).text);
    this.#replaced.push({ work, origin: this.#origin, isInHistory: true });
    if (isPart) this.#adopt({ ...withText(work, work.shown, text), id: newId() }, "files");
    else this.#adopt(untitled(text), text.trim() ? "files" : "page");
    this.#restart();
    const alone = (): void => this.load(untitled(text), "files");
    if (isPart) tell(`This is now the text of ${work.shown}. The project as it was is under Recent.`, ["Check it alone", alone]);
    else if (work.shown) tell(`This is a new text. ${work.shown} is kept under Recent.`, this.#goingBack());
    this.#listener.pasted();
  }

  #mend(fix: Fix): void {
    if (!fix.edits || (!this.#isChecked && fix === this.#lastMended)) return;
    if (!this.#isChecked) return tell("The text has changed. Wait for it to be checked again.");
    this.#lastMended = fix;
    const files = [...new Set(fix.edits.map((it) => it.file))];
    for (const file of files) {
      const edits = fix.edits.filter((it) => it.file === file);
      this.#turnTo(file);
      this.#editor.apply(edits);
      if (edits[0]) this.#editor.pointAt({ ...edits[0], to: edits[0].from + edits[0].insert.length });
    }
    const takeBack = (): void => {
      for (const file of files) {
        this.#turnTo(file);
        undo(this.#editor.view);
      }
    };
    tell(`The repair is applied${isProject(this.work) ? ` in ${files.join(" and ")}` : ""}.`, ["Undo", takeBack]);
  }

  /** One after another, since each edit is worked out on the text that the last one left. */
  #declare(row: Row, kind: string): Promise<void> {
    const turn = this.#turn;
    const write = async (): Promise<void> => {
      if (turn !== this.#turn) return;
      const before = this.#editor.state;
      const edit = await this.errands.ask({ ask: "declare", draft: this.input(), row, kind });
      if (before.doc !== this.#editor.state.doc) return write();
      if (before.sliceDoc(edit.from, edit.to) !== edit.insert) this.#editor.apply([edit]);
    };
    const written = this.#declaring.then(write);
    this.#declaring = written.catch(() => undefined);
    return written;
  }
}

/** The address no longer stands for what is shown. */
function leaveLink(): void {
  if (location.hash) history.replaceState(null, "", location.pathname + location.search);
}
