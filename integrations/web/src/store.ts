// The browser's database of every work that was typed or opened. Only the user takes one out.

import { type DBSchema, type IDBPDatabase, openDB } from "idb";

import { type Originals, type Work, caption, isUnsaved, shownSheet } from "./work";

export interface Summary {
  id: string;
  caption: string;
  /** Of the last change. */
  time: number;
  files: number;
  characters: number;
  hasUnsavedFile: boolean;
  originals: string | undefined;
}

interface Schema extends DBSchema {
  summaries: { key: string; value: Summary };
  works: { key: string; value: Work };
  /** Apart, since they are large and no keystroke changes them. Works may share them. */
  originals: { key: string; value: Originals };
}

let opened: Promise<IDBPDatabase<Schema>> | undefined;

async function database(): Promise<IDBPDatabase<Schema>> {
  return (opened ??= openDB<Schema>("derivcheck", 1, {
    upgrade(fresh) {
      for (const name of ["summaries", "works", "originals"] as const) fresh.createObjectStore(name, { keyPath: "id" });
    },
  }));
}

export function summaryOf(work: Work): Summary {
  return {
    id: work.id,
    caption: caption(work),
    time: Date.now(),
    files: work.sheets.length,
    characters: shownSheet(work).text.length,
    hasUnsavedFile: work.sheets.some((it) => it.name && isUnsaved(it)),
    originals: work.originals?.id,
  };
}

export async function put(work: Work): Promise<void> {
  const store = await database();
  const texts = store.transaction(["summaries", "works"], "readwrite");
  const writes = [texts.objectStore("summaries").put(summaryOf(work)), texts.objectStore("works").put({ ...work, originals: null })];
  // At once, so that it is done even if the page is closed next.
  texts.commit();
  await Promise.all([...writes, texts.done]);
  if (work.originals && !(await store.getKey("originals", work.originals.id))) await store.put("originals", work.originals);
}

export async function get(id: string): Promise<Work | undefined> {
  const store = await database();
  const [summary, work] = await Promise.all([store.get("summaries", id), store.get("works", id)]);
  const originals = summary?.originals ? await store.get("originals", summary.originals) : undefined;
  if (work && summary?.originals && !originals) return { ...work, hasLostOriginals: true };
  return work && { ...work, originals: originals ?? null };
}

/** The newest first. */
export async function summaries(): Promise<Summary[]> {
  return (await (await database()).getAll("summaries")).sort((a, b) => b.time - a.time);
}

export async function remove(id: string): Promise<void> {
  const store = await database();
  const originals = (await store.get("summaries", id))?.originals;
  await Promise.all([store.delete("summaries", id), store.delete("works", id)]);
  if (originals && !(await summaries()).some((it) => it.originals === originals)) await store.delete("originals", originals);
}
