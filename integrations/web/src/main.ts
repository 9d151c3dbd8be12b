// Wires the buttons, the menus and the keys to the desk, and shows the first text.

import { copyLink, linkedWork, open, save, unfoldNotebook } from "./commands";
import { Desk } from "./desk";
import { find, isSplit, make } from "./dom";
import { EXAMPLES, OPENING } from "./examples";
import { showFiles } from "./file-list";
import { dropped, picked } from "./picking";
import { FORMATS, asFormat } from "./protocol";
import { showRecent } from "./recent";
import { isNotebook, isProject, isUnsaved, shownSheet, untitled } from "./work";

const button = (id: string): HTMLButtonElement => find(id, HTMLButtonElement);
const exampleMenu = find("#examples", HTMLSelectElement);
const formatMenu = find("#format", HTMLSelectElement);
const picker = find("#picker", HTMLInputElement);
const folderPicker = find("#folder-picker", HTMLInputElement);
const inputPicker = find("#input-picker", HTMLInputElement);

const desk: Desk = new Desk({
  changed: showDetails,
  // The editor takes no other text while it tells of a change.
  pasted: () => queueMicrotask(() => void unfoldNotebook(desk)),
  supply(name) {
    onPick(inputPicker, (files) => open(desk, { folder: "", files: files.map((file) => ({ name, file })) }));
    inputPicker.click();
  },
});

function showDetails(): void {
  const { work, view, format } = desk;
  const sheet = shownSheet(work);
  showFiles(work, view, { show: (name) => desk.showFile(name), save: (name) => void save(desk, name) });
  find("#name bdi", HTMLElement).textContent = sheet.name;
  find("#name", HTMLElement).hidden = !sheet.name;
  find("#unsaved", HTMLElement).hidden = !sheet.name || !isUnsaved(sheet);
  formatMenu.hidden = isProject(work) || isNotebook(sheet.text);
  formatMenu.value = work.format ?? "";
  find("option", HTMLOptionElement, formatMenu).text = format && !work.format ? `${FORMATS[format]} (detected)` : "Detect the format";
  button("#save").textContent = isProject(work) ? "Save zip" : "Save";
  button("#undo").ariaDisabled = String(!desk.canUndo);
  button("#redo").ariaDisabled = String(!desk.canRedo);
}

function onPick(input: HTMLInputElement, take: (files: File[]) => Promise<void>): void {
  input.onchange = async () => {
    if (input.files?.length) await take([...input.files]);
    input.value = "";
  };
}

async function openLink(): Promise<void> {
  const work = await linkedWork();
  if (!work) return;
  desk.load(work, "link");
  await unfoldNotebook(desk);
}

for (const [label, examples] of Object.entries(EXAMPLES)) {
  const options = Object.keys(examples).map((title) => make("option", {}, title));
  exampleMenu.append(make("optgroup", { label }, ...options));
}
exampleMenu.onchange = () => {
  const text = Object.values(EXAMPLES).find((it) => exampleMenu.value in it)?.[exampleMenu.value];
  if (text !== undefined) desk.load(untitled(text), "page");
  // While it has the focus it keeps its choice, so that the arrow keys can move on from there.
};
exampleMenu.onblur = () => (exampleMenu.value = "");
for (const [value, name] of Object.entries(FORMATS)) formatMenu.append(make("option", { value, hidden: value === "notebook" }, name));
formatMenu.onchange = () => desk.chooseFormat(asFormat(formatMenu.value));
button("#undo").onclick = () => desk.undo();
button("#redo").onclick = () => desk.redo();
button("#save").onclick = () => save(desk);
button("#share").onclick = () => copyLink(desk);
button("#open").onclick = button("#add").onclick = () => picker.click();
button("#open-folder").onclick = () => folderPicker.click();
button("#show-recent").onclick = () => showRecent(desk.keeper, desk.work, (work) => desk.load(work, "recent"));
button("#new").onclick = () => {
  desk.load(untitled(""), "page");
  desk.focus();
};
for (const input of [picker, folderPicker]) onPick(input, (files) => open(desk, picked(files)));
addEventListener("dragover", (event) => {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
});
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  void open(desk, dropped(event.dataTransfer));
});
// After a click on a repair the focus is among the results, and these should work from there.
addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey) && !event.altKey && !event.defaultPrevented ? event.key.toLowerCase() : "";
  if (key === "s") void save(desk);
  else if (key !== "z" || event.target instanceof HTMLInputElement) return;
  else if (event.shiftKey) desk.redo();
  else desk.undo();
  event.preventDefault();
});
find("#files", HTMLDetailsElement).open = isSplit();

const [restored, linked] = [await desk.keeper.restore(), await linkedWork()];
// The address is the link's for as long as its text is shown.
const address = location.href;
const [first, origin] = restored ?? [untitled(OPENING), "page"];
desk.start(first, origin);
if (linked) {
  desk.load(linked, "link");
  history.replaceState(null, "", address);
}
addEventListener("hashchange", () => void openLink());
await unfoldNotebook(desk);
