// The files that were picked or dropped, with their paths.

import { checkLimits } from "./limits";

export interface Picked {
  /** The folder's name, if they are the files of one. */
  folder: string;
  files: { name: string; file: File }[];
}

/** What a version control system or a package manager keeps in a folder. */
const NOT_THE_AUTHORS = /(^|\/)(\.git|\.hg|\.svn|\.venv|\.ipynb_checkpoints|node_modules)(\/|$)/;

/** Paths start below the folder that holds them all, if one does. */
function gathered(all: Picked["files"]): Picked {
  const files = all.filter(({ name }) => !NOT_THE_AUTHORS.test(name));
  const folder = files[0]?.name.split("/")[0] ?? "";
  if (!files.every(({ name }) => name.startsWith(`${folder}/`))) return { folder: "", files };
  return { folder, files: files.map(({ name, file }) => ({ name: name.slice(folder.length + 1), file })) };
}

export function picked(files: File[]): Picked {
  return gathered(files.map((file) => ({ name: file.webkitRelativePath || file.name, file })));
}

/** It must be called during the event, after which a browser tells no more. */
export async function dropped({ items, files }: DataTransfer): Promise<Picked> {
  const entries = [...items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (!entries.some((it) => it.isDirectory)) return picked([...files]);
  const found: Picked["files"] = [];
  for (const entry of entries) await walk(entry, found);
  return gathered(found);
}

async function walk(entry: FileSystemEntry, found: Picked["files"]): Promise<void> {
  if (NOT_THE_AUTHORS.test(entry.fullPath)) return;
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    return checkLimits(found.push({ name: entry.fullPath.slice(1), file }), 0);
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return;
    for (const it of batch) await walk(it, found);
  }
}
