// Keeps the draft over a reload. Each tab has its own, and a new tab opens on the last one edited.

import { type Draft, parseDraft } from "./draft";

const KEY = "derivcheck.draft";
const STORES = ["sessionStorage", "localStorage"] as const;

export function storedDraft(): Draft | undefined {
  for (const store of STORES) {
    try {
      const json = window[store].getItem(KEY);
      if (json !== null) return parseDraft(json);
    } catch {
      // The store is forbidden, or holds something else.
    }
  }
  return undefined;
}

/** Says whether the browser took it. */
export function storeDraft(draft: Draft): boolean {
  try {
    const json = JSON.stringify(draft);
    for (const store of STORES) window[store].setItem(KEY, json);
    return true;
  } catch {
    return false;
  }
}
