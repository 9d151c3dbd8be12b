// Files become a work, or join one, with the command's own reading of encodings.

import { type Member, unzip } from "./archive";
import { type Checker, messageOf } from "./checker";
import { checkLimits } from "./limits";
import type { Picked } from "./picking";
import type { Bytes } from "./protocol";
import { type Originals, type Sheet, type Work, baseName, inputOf, isNotebook, newId, shownSheet, untitled } from "./work";

export const CHECKABLE = /\.(md|markdown|qmd|rmd|mdx|tex|ltx|ipynb|rst|toml|txt|sty|cls)$/i;
/** Pictures, other formats and the bibliography. Any other file may be input, if it is text. */
const NEVER_READ = /\.(png|jpe?g|gif|webp|svg|pdf|e?ps|docx?|odt|typ|bib|bst|blg|fls|fdb_latexmk|gz|zip)$|(^|\/)(__MACOSX\/|\.[^/]*$)/i;
/** Data and what a compiler leaves behind, which are read only if a text inputs them. */
const SELDOM_READ = /\.(bbl|aux|log|out|toc|csv|tsv|dat)$/i;
const INPUT = /\\(input|include|(sub)?import)[^\n]*/gi;

export interface Opened {
  /** Undefined if no file is text. */
  work?: Work;
  /** The files that came without a folder. */
  loose: string[];
  complaints: string[];
}

async function bytesOf(file: File): Promise<Bytes> {
  return new Uint8Array(await file.arrayBuffer());
}

/** A browser gives files from different folders by their names alone. */
function numbered(name: string, taken: Map<string, unknown>): string {
  let free = name;
  for (let nth = 2; taken.has(free); nth++) free = name.replace(/(\.[^./]*)?$/, ` (${nth})$1`);
  return free;
}

/** `present` are the texts that the files may join. */
export async function read({ folder, files }: Picked, present: Sheet[], checker: Checker): Promise<Opened> {
  checkLimits(files.length, files.reduce((sum, it) => sum + it.file.size, 0));
  const zipped = folder ? undefined : files.find(({ name }) => /^[^/]*\.zip$/i.test(name));
  const archive = zipped ? await bytesOf(zipped.file) : null;
  const originals: Originals = { id: newId(), archive, files: new Map() };
  const [sheets, loose, complaints]: [Sheet[], string[], string[]] = [[], [], []];
  const take = async (member: Member, isInArchive: boolean, isWanted: boolean): Promise<void> => {
    const name = numbered(member.name, originals.files);
    const isRead = isWanted && !NEVER_READ.test(name);
    const bytes = isRead || !isInArchive ? ((await member.read?.()) ?? null) : null;
    originals.files.set(name, { bytes, isInArchive });
    if (!isRead || !bytes) return;
    try {
      const text = await checker.ask({ ask: "decode", name, bytes });
      sheets.push({ name, text, savedText: text });
      if (!isInArchive && !folder && !name.includes("/")) loose.push(name);
    } catch (error) {
      if (CHECKABLE.test(name) || files.length === 1 && !archive) complaints.push(`${name} cannot be checked: ${messageOf(error)}.`);
    }
  };
  const packed = archive ? await unzip(archive) : [];
  const members = [...packed, ...files.filter((it) => it !== zipped).map(({ name, file }) => ({ name, read: () => bytesOf(file) }))];
  for (const it of members) if (!SELDOM_READ.test(it.name)) await take(it, packed.includes(it), true);
  const inputs = [...present, ...sheets].flatMap(({ text }) => text.match(INPUT) ?? []).join("\n");
  for (const it of members) if (SELDOM_READ.test(it.name)) await take(it, packed.includes(it), inputs.includes(baseName(it.name)));
  const work = { ...untitled(""), title: zipped?.name ?? folder, sheets, shown: sheets[0]?.name ?? "", originals };
  return { work: sheets.length ? work : undefined, loose, complaints };
}

/** `work` with the files of `more`, each in place of any that has its path. */
export function joined(work: Work, more: Work): Work {
  const files = new Map([...(work.originals?.files ?? []), ...(more.originals?.files ?? [])]);
  const sheets = [...new Map([...work.sheets, ...more.sheets].map((it) => [it.name, it])).values()];
  const originals = { id: newId(), archive: work.originals?.archive ?? null, files };
  return { ...work, id: newId(), sheets, format: null, originals };
}

/** With each loose file where the paper asks for it, and the main file shown. */
export async function arranged(work: Work, loose: string[], checker: Checker): Promise<{ work: Work; moves: Map<string, string> }> {
  if (work.sheets.length === 1) return { work, moves: new Map() };
  const answer = await checker.ask({ ask: "arrange", draft: inputOf(work), loose });
  const moves = new Map(answer.moves);
  const moved = (name: string): string => moves.get(name) ?? name;
  const sheets = work.sheets.map((it) => ({ ...it, name: moved(it.name) }));
  const files = new Map([...(work.originals?.files ?? [])].map(([name, file]) => [moved(name), file]));
  return { work: { ...work, sheets, shown: answer.root, originals: work.originals && { ...work.originals, files } }, moves };
}

/** The notebook as a file, if its JSON was pasted or came with a link. */
export function rawNotebook(work: Work): Picked | undefined {
  const { name, text } = shownSheet(work);
  if (work.originals || work.sheets.length > 1 || isNotebook(text) || !/^\s*\{[^]*"cell_type"/.test(text)) return undefined;
  const path = name.endsWith(".ipynb") ? name : "notebook.ipynb";
  return { folder: "", files: [{ name: path, file: new File([text], path) }] };
}
