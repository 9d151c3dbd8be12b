// What is open: one text, or the files of a project. A change makes a new value.

import { count } from "./dom";
import { type Bytes, CELL_MARK, type Format, type Input, asFormat } from "./protocol";

export interface Sheet {
  /** Its path in the project. Empty for a text that came from no file. */
  name: string;
  /** With `\n` for every line end. */
  text: string;
  /** The text when it was last opened or saved. */
  savedText: string;
}

/** The files as they were opened, into which edits are written on saving. */
export interface Originals {
  id: string;
  archive: Bytes | null;
  /** Every file by its path. One that is no text stays in the archive, and has no bytes here. */
  files: Map<string, { bytes: Bytes | null; isInArchive: boolean }>;
}

export interface Work {
  /** Under which it is kept. */
  id: string;
  /** The name of its zip or folder, if it had one. */
  title: string;
  sheets: Sheet[];
  shown: string;
  /** As the user chose it for a single text. */
  format: Format | null;
  originals: Originals | null;
  /** The browser kept the texts, but had no room for the files that they came from. */
  hasLostOriginals?: true;
}

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}

export function untitled(text: string): Work {
  return { id: newId(), title: "", sheets: [{ name: "", text, savedText: text }], shown: "", format: null, originals: null };
}

export function shownSheet({ sheets, shown }: Work): Sheet {
  const sheet = sheets.find((it) => it.name === shown);
  if (!sheet) throw new Error(`${shown} is not open`);
  return sheet;
}

export function withText(work: Work, name: string, text: string): Work {
  return { ...work, sheets: work.sheets.map((it) => (it.name === name ? { ...it, text } : it)) };
}

export function isProject({ sheets, originals }: Work): boolean {
  return sheets.length > 1 || Boolean(originals?.archive) || (originals?.files.size ?? 0) > 1;
}

export function isUnsaved({ text, savedText }: Sheet): boolean {
  return text !== savedText;
}

export function isNotebook(text: string): boolean {
  return text.startsWith(CELL_MARK);
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** What a list calls it. */
export function caption(work: Work): string {
  const { name, text } = shownSheet(work);
  const named = work.title || (work.sheets.length > 1 ? `${name} and ${count(work.sheets.length - 1, "more file")}` : name);
  return named || (/[^\s#].{0,70}/u.exec(text)?.[0] ?? "An empty text");
}

export function inputOf(work: Work): Input {
  const { name, text } = shownSheet(work);
  const companions = work.sheets.filter((it) => it.name !== name).map(({ name, text }) => ({ name, text }));
  return { text, name: name || null, format: work.format, companions };
}

/** With `/` between its parts, and none that leads out of the project. */
export function cleanPath(path: string): string {
  return path.split(/[/\\]/).filter((part) => !/^(\.{0,2}|[a-z]:)$/i.test(part)).join("/");
}

/** The JSON of an `Input`, from anywhere. Whatever is not as expected is left out. */
export function parseWork(json: string): Work {
  const sheet = (value: unknown): Sheet => {
    const { text, name } = (value ?? {}) as Record<string, unknown>;
    if (typeof text !== "string") throw new Error("there is no text");
    const plain = text.replace(/\r\n?/g, "\n");
    return { name: typeof name === "string" ? cleanPath(name) : "", text: plain, savedText: plain };
  };
  const value = JSON.parse(json) as { companions?: unknown; format?: unknown };
  const shown = sheet(value);
  const companions = Array.isArray(value.companions) ? value.companions.map(sheet) : [];
  const sheets = [...new Map([...companions, shown].map((it) => [it.name, it])).values()];
  return { ...untitled(""), sheets, shown: shown.name, format: asFormat(value.format) };
}
