// The files of a project: what was found in each, and whether it is saved.

import { count, find, make } from "./dom";
import { inWords, tally } from "./headline";
import type { View } from "./protocol";
import { type Sheet, type Work, baseName, caption, isProject, isUnsaved } from "./work";

export interface FileActions {
  show(name: string): void;
  save(name: string): void;
}

const pane = find("#files", HTMLDetailsElement);
const folderOf = (name: string): string => name.slice(0, name.lastIndexOf("/") + 1);
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** A sign with a number, and the same in words. */
function findings(name: string, view: View | undefined): { tone: string; sign: string; words: string } {
  if (!view) return { tone: "", sign: "", words: "being checked" };
  if (!view.files.some((it) => it.name === name)) return { tone: "unread", sign: "", words: "not part of this check" };
  const counts = tally(view.cards.filter((card) => card.file === name));
  const problems = view.problems.filter((it) => it.file === name).length + view.missing.filter((it) => it.spot?.file === name).length;
  const words = [inWords(counts) || "no claims", problems && count(problems, "problem")].filter(Boolean).join(", ");
  if (counts.wrong || problems) return { tone: "wrong", sign: `${counts.wrong || "!"}`, words };
  if (counts.assumed) return { tone: "assumed", sign: `if ${counts.assumed}`, words };
  if (counts.holds) return { tone: "holds", sign: `✓ ${counts.holds}`, words };
  return { tone: "", sign: counts.unjudged ? `– ${counts.unjudged}` : "", words };
}

function row(sheet: Sheet, isShown: boolean, view: View | undefined, actions: FileActions): HTMLElement {
  const { name } = sheet;
  const { tone, sign, words } = findings(name, view);
  const label = `${name}: ${words}${isUnsaved(sheet) ? "; not saved" : ""}`;
  const properties = { name, className: `choice ${tone}`, title: label, ariaLabel: label, ariaCurrent: String(isShown), onclick: () => actions.show(name) };
  const choice = make("button", properties, make("span", {}, baseName(name)), make("small", {}, sign));
  const save = make("button", { className: "unsaved", ariaLabel: `Save ${name} alone`, onclick: () => actions.save(name) }, "not saved · save this file");
  return make("li", { className: name.includes("/") ? "nested" : "" }, choice, ...(isUnsaved(sheet) ? [save] : []));
}

export function showFiles(work: Work, view: View | undefined, actions: FileActions): void {
  pane.hidden = !isProject(work);
  if (pane.hidden) return;
  const sheets = work.sheets.toSorted((a, b) => byName(folderOf(a.name), folderOf(b.name)) || byName(a.name, b.name));
  const rows = sheets.flatMap((sheet, nth) => {
    const folder = folderOf(sheet.name);
    const heading = folder === folderOf(sheets[nth - 1]?.name ?? "") ? [] : [make("li", { className: "folder", title: folder }, folder)];
    return [...heading, row(sheet, sheet.name === work.shown, view, actions)];
  });
  const list = find("ul", HTMLElement, pane);
  const focused = list.contains(document.activeElement) ? (document.activeElement as HTMLButtonElement).name : undefined;
  list.replaceChildren(...rows);
  [...list.querySelectorAll("button")].find((it) => it.name === focused)?.focus({ preventScroll: true });

  const [unsaved, others] = [sheets.filter(isUnsaved).length, (work.originals?.files.size ?? 0) - sheets.length];
  find("h2", HTMLElement, pane).textContent = work.title ? caption(work) : "Files";
  find("summary span", HTMLElement, pane).textContent = count(sheets.length, "text file") + (unsaved ? `, ${unsaved} not saved` : "");
  find("#others", HTMLElement).textContent = others > 0 ? `${count(others, "other file")} will be saved unchanged.` : "";
}
