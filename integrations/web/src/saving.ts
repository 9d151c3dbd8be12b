// Gives back a file or a zip, in which only what was edited differs.

import { zip } from "./archive";
import type { Checker } from "./checker";
import { make } from "./dom";
import { CHECKABLE } from "./opening";
import type { Bytes, Format } from "./protocol";
import { type Sheet, type Work, baseName } from "./work";

const EXTENSIONS: Record<Format, string> = {
  markdown: "md",
  chat: "md",
  latex: "tex",
  formula: "txt",
  steps: "toml",
  notebook: "ipynb",
  rst: "rst",
};

export interface Saved {
  name: string;
  /** The files whose own encoding could not hold what was typed, and that are now in UTF-8. */
  recoded: string[];
}

function isUtf8(bytes: Bytes): boolean {
  return areEqual(new TextEncoder().encode(new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes)), bytes);
}

function areEqual(a: Bytes, b: Bytes): boolean {
  return a.length === b.length && a.every((byte, at) => byte === b[at]);
}

async function encode(work: Work, { name, text }: Sheet, checker: Checker): Promise<{ bytes: Bytes; isChanged: boolean; isRecoded: boolean }> {
  const original = work.originals?.files.get(name)?.bytes ?? new Uint8Array();
  const bytes = await checker.ask({ ask: "encode", name, bytes: original, text });
  const isChanged = !areEqual(bytes, original);
  return { bytes, isChanged, isRecoded: isChanged && !isUtf8(original) && isUtf8(bytes) && bytes.some((it) => it > 127) };
}

/** Gives the name of the download. What lacks a part of the original does not take its name. */
function download(work: Work, wanted: string, contents: BlobPart): string {
  const name = work.hasLostOriginals ? wanted.replace(/(\.[^.]*)?$/, "-text-only$1") : wanted;
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return name;
}

export async function saveFile(work: Work, sheet: Sheet, format: Format, checker: Checker): Promise<Saved> {
  const given = baseName(sheet.name) || "derivation";
  const isOpened = work.originals?.files.has(sheet.name) === true;
  // A name may come from a shared link, and must not make the text a program or a page.
  const name = isOpened || CHECKABLE.test(given) ? given : `${given}.${EXTENSIONS[format]}`;
  // A typed text can be saved even when the checker cannot run.
  const encoded = sheet.name ? await encode(work, sheet, checker) : undefined;
  return { name: download(work, name, encoded?.bytes ?? sheet.text), recoded: encoded?.isRecoded ? [name] : [] };
}

export async function saveProject(work: Work, checker: Checker): Promise<Saved> {
  const files = new Map<string, Bytes>();
  const recoded: string[] = [];
  for (const [name, { bytes, isInArchive }] of work.originals?.files ?? []) if (bytes && !isInArchive) files.set(name, bytes);
  for (const sheet of work.sheets) {
    const { bytes, isChanged, isRecoded } = await encode(work, sheet, checker);
    if (isChanged || !work.originals?.files.has(sheet.name)) files.set(sheet.name, bytes);
    if (isRecoded) recoded.push(sheet.name);
  }
  const name = /\.zip$/i.test(work.title) ? work.title : `${work.title || "project"}.zip`;
  return { name: download(work, name, await zip(work.originals?.archive ?? null, files)), recoded };
}
