// Joins the editor, the checker and the results, and wires up the buttons.

import { redo, redoDepth, undo, undoDepth } from "@codemirror/commands";
import type { EditorState } from "@codemirror/state";
import { EditorView, type ViewUpdate } from "@codemirror/view";

import { Checker, messageOf } from "./checker";
import { Checking } from "./checking";
import { find, make } from "./dom";
import { type Draft, choosing, differ, draftOf, inputOf, replacing, untitled } from "./draft";
import { Editor } from "./editor";
import { EXAMPLES, OPENING } from "./examples";
import { open, save } from "./files";
import { Kinds } from "./kinds";
import { FORMATS, type Fix, type Format, type Row } from "./protocol";
import { Results } from "./results";
import { fragmentOf, isShared, sharedDraft } from "./share";
import { storeDraft, storedDraft } from "./store";
import { complain, dismiss, tell } from "./toast";

const TYPING_PAUSE_MS = 250;
const FORMAT_NAMES: Record<Format, string> = {
  markdown: "Markdown",
  latex: "LaTeX",
  formula: "Bare formula",
  steps: "Step file",
  notebook: "Notebook",
  rst: "reStructuredText",
};

const button = (id: string): HTMLButtonElement => find(id, HTMLButtonElement);
const exampleMenu = find("#examples", HTMLSelectElement);
const fileMenu = find("#files", HTMLSelectElement);
const formatMenu = find("#format", HTMLSelectElement);
const picker = find("#picker", HTMLInputElement);

/** A worker of its own, so that these never wait for a long check. */
const errands = new Checker();
/** The state that the results describe, and the format in which it was read. */
let checked: { state: EditorState; format: Format } | undefined;
/** A link's text is stored only once it is edited, so that looking costs the reader nothing. */
let isOpeningLink = false;
let declaring: Promise<unknown> = Promise.resolve();

const stored = storedDraft();
const editor = new Editor(find("#editor", HTMLElement), stored ?? untitled(OPENING), onUpdate);
const kinds = new Kinds(declare);
const results = new Results({
  mend,
  choose: ({ range }) => range && isChecked() && editor.pointAt(range),
  retry: () => recheck(0),
});
const checking = new Checking(() => inputOf(draftOf(editor.state)), {
  progress: (done, total) => results.progress(done, total),
  show(view) {
    checked = { state: editor.state, format: view.format };
    editor.show(view, mend);
    kinds.show(view.kinds);
    void results.show(view);
    showDetails();
  },
  fail(cause) {
    checked = undefined;
    editor.clearMarks();
    kinds.show([]);
    results.fail(cause);
  },
});

function isChecked(): boolean {
  return checked !== undefined && !differ(checked.state, editor.state);
}

function recheck(delay: number): void {
  results.outdate();
  checking.schedule(delay);
}

function onUpdate({ state, startState, selectionSet, transactions }: ViewUpdate): void {
  if (!differ(startState, state)) {
    if (selectionSet && isChecked()) results.follow(state.selection.main.head);
    return;
  }
  dismiss();
  if (!isOpeningLink) {
    if (location.hash) history.replaceState(null, "", location.pathname + location.search);
    if (!storeDraft(draftOf(state))) complain("This browser will not keep the text over a reload, so save it.");
  }
  showDetails();
  recheck(transactions.some((it) => it.isUserEvent("input.type") || it.isUserEvent("delete")) ? TYPING_PAUSE_MS : 0);
}

function showDetails(): void {
  const { name, format, companions } = draftOf(editor.state);
  const names = [name, ...companions.map((it) => it.name)];
  fileMenu.replaceChildren(...names.map((it) => make("option", {}, it ?? "")));
  fileMenu.hidden = name === null;
  formatMenu.value = format ?? "";
  const detected = checked && format === null ? `${FORMAT_NAMES[checked.format]} (detected)` : "Detect the format";
  find("option", HTMLOptionElement, formatMenu).text = detected;
  button("#undo").ariaDisabled = String(undoDepth(editor.state) === 0);
  button("#redo").ariaDisabled = String(redoDepth(editor.state) === 0);
}

function takeBack(): void {
  undo(editor.view);
}

function mend({ edits }: Fix): void {
  if (!edits) return;
  if (!isChecked()) return tell("The text has changed. Wait for it to be checked again.");
  editor.apply(edits);
  tell("The repair is applied.", takeBack);
}

/** One after another, since each edit is worked out on the text that the last one left. */
function declare(row: Row, kind: string): Promise<void> {
  const write = async (): Promise<void> => {
    const before = editor.state;
    const edit = await errands.ask({ ask: "declare", draft: inputOf(draftOf(before)), row, kind });
    if (differ(before, editor.state)) return write();
    if (before.sliceDoc(edit.from, edit.to) !== edit.insert) editor.apply([edit]);
  };
  const written = declaring.then(write);
  declaring = written.catch(() => undefined);
  return written;
}

function load(draft: Draft): void {
  editor.view.dispatch(replacing(editor.state, draft));
  editor.clearMarks();
  editor.view.dispatch({ effects: EditorView.scrollIntoView(0) });
  results.rewind();
}

async function openFiles(files: File[]): Promise<void> {
  const { draft, complaints } = await open(files, errands);
  if (draft) load(draft);
  if (complaints.length) complain(complaints.join(" "));
}

async function openLink(hasOwnText: boolean): Promise<void> {
  if (!isShared(location.hash)) return;
  try {
    const draft = await sharedDraft(location.hash);
    if (JSON.stringify(inputOf(draft)) === JSON.stringify(inputOf(draftOf(editor.state)))) return;
    isOpeningLink = true;
    load(draft);
    if (hasOwnText) tell("This text came with the link. Undo brings back your own.", takeBack);
  } catch {
    complain("The text in this link cannot be read. The link may have been cut short.");
  } finally {
    isOpeningLink = false;
  }
}

async function copyLink(): Promise<void> {
  history.replaceState(null, "", await fragmentOf(draftOf(editor.state)));
  try {
    await navigator.clipboard.writeText(location.href);
    tell("The link is copied. It holds the text itself.");
  } catch (error) {
    complain(`The link is in the address bar, but could not be copied: ${messageOf(error)}`);
  }
}

for (const [label, examples] of Object.entries(EXAMPLES)) {
  const options = Object.keys(examples).map((title) => make("option", {}, title));
  exampleMenu.append(make("optgroup", { label }, ...options));
}
exampleMenu.onchange = () => {
  const text = Object.values(EXAMPLES).find((it) => exampleMenu.value in it)?.[exampleMenu.value];
  if (text !== undefined) load(untitled(text));
  // While it has the focus it keeps its choice, so that the arrow keys can move on from there.
};
exampleMenu.onblur = () => (exampleMenu.value = "");
fileMenu.onchange = () => {
  const { companions, ...shown } = draftOf(editor.state);
  const chosen = companions[fileMenu.selectedIndex - 1];
  if (chosen) load({ ...chosen, companions: [...companions.filter((it) => it !== chosen), shown] });
};
formatMenu.onchange = () => editor.view.dispatch(choosing(editor.state, FORMATS.find((it) => it === formatMenu.value) ?? null));
button("#undo").onclick = takeBack;
button("#redo").onclick = () => redo(editor.view);
button("#share").onclick = copyLink;
button("#open").onclick = () => picker.click();
button("#new").onclick = () => {
  load(untitled(""));
  editor.view.focus();
};
button("#save").onclick = async () => {
  const complaint = await save(draftOf(editor.state), checked?.format ?? "markdown", errands);
  if (complaint) complain(complaint);
};
picker.onchange = async () => {
  await openFiles([...(picker.files ?? [])]);
  picker.value = "";
};
addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  void openFiles([...event.dataTransfer.files]);
});
// After a click on a repair the focus is among the results, and undo should work from there.
addEventListener("keydown", (event) => {
  const isUndo = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  if (!isUndo || event.defaultPrevented || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  (event.shiftKey ? redo : undo)(editor.view);
});
addEventListener("hashchange", () => void openLink(true));

showDetails();
results.outdate();
await openLink(stored !== undefined);
recheck(0);
