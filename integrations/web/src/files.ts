// Opens and saves files, with the command's own reading of encodings.

import { type Checker, messageOf } from "./checker";
import { type Draft, MAX_BYTES, type Sheet } from "./draft";
import type { Format } from "./protocol";

const CHECKABLE = /\.(md|markdown|qmd|rmd|mdx|tex|ltx|ipynb|rst|toml|txt)$/i;
const SETTINGS = /(^|\.)derivcheck\.toml$/;
const HARMLESS = /\.(sty|cls)$/i;
const EXTENSIONS: Record<Format, string> = {
  markdown: "md",
  latex: "tex",
  formula: "txt",
  steps: "toml",
  notebook: "ipynb",
  rst: "rst",
};

async function read(file: File, checker: Checker): Promise<Sheet> {
  if (file.size > MAX_BYTES) throw new Error(`it is past the limit on file size, ${MAX_BYTES >> 20} MiB`);
  const bytes = Array.from(new Uint8Array(await file.arrayBuffer()));
  const text = await checker.ask({ ask: "decode", name: file.name, bytes });
  const plain = new TextEncoder().encode(text);
  const isPlain = plain.length === bytes.length && plain.every((byte, at) => byte === bytes[at]);
  return {
    text: text.replace(/\r\n?/g, "\n"),
    name: file.name,
    format: null,
    lineEnd: /\r\n?|\n/.exec(text)?.[0] ?? "\n",
    original: isPlain ? null : bytes,
  };
}

/** The file with the most equations is shown. The others lend it their macros and settings. */
export async function open(files: File[], checker: Checker): Promise<{ draft?: Draft; complaints: string[] }> {
  const sheets: Sheet[] = [];
  const complaints: string[] = [];
  for (const file of files) {
    try {
      sheets.push(await read(file, checker));
    } catch (error) {
      complaints.push(`${file.name} was not opened: ${messageOf(error)}.`);
    }
  }
  const weight = ({ name, text }: Sheet): number =>
    CHECKABLE.test(name ?? "") && !SETTINGS.test(name ?? "") ? text.split("=").length : 0;
  const [first, ...companions] = sheets.sort((a, b) => weight(b) - weight(a));
  return { draft: first && { ...first, companions }, complaints };
}

/** Gives a complaint if the file could not keep its encoding. */
export async function save(sheet: Sheet, format: Format, checker: Checker): Promise<string | undefined> {
  // A name may come from a shared link, and must not make the text a program or a page.
  const given = sheet.name ?? "derivation";
  const name = CHECKABLE.test(given) || HARMLESS.test(given) ? given : `${given}.${EXTENSIONS[format]}`;
  const text = sheet.text.replaceAll("\n", sheet.lineEnd);
  let contents: BlobPart = text;
  let complaint: string | undefined;
  try {
    if (sheet.original) contents = new Uint8Array(await checker.ask({ ask: "encode", name, original: sheet.original, text }));
  } catch (error) {
    complaint = `${name} was saved as UTF-8: ${messageOf(error)}.`;
  }
  const href = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return complaint;
}
