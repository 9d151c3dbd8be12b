// Sees that no text is lost: every change is stored, and no tab writes over what another shows.

import { find, listed } from "./dom";
import * as store from "./store";
import { type Work, caption, newId, parseWork, shownSheet, untitled } from "./work";

/** In the tab's own storage: what it shows. */
const SHOWN = "derivcheck.shown";
/** There only while the page is away, so that a copy of the tab does not get it. */
const OWNED = "derivcheck.owned";
/** Where the page kept a single text, before it had a list. */
const SINGLE_TEXT = "derivcheck.draft";

/** A browser may forbid each of its stores. */
async function attempt<T>(act: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await act();
  } catch {
    return undefined;
  }
}

export class Keeper {
  readonly #warning = find("#unkept", HTMLElement);
  /** The works that this tab made. It changes a copy of any other. */
  #owned = new Set<string>();
  /** The latest version of each work that is not in the store yet. */
  readonly #unstored = new Map<string, Work>();
  readonly #refused = new Set<string>();
  readonly #writing = new Set<string>();

  constructor() {
    addEventListener("beforeunload", (event) => this.#unstored.size > 0 && event.preventDefault());
    addEventListener("pagehide", () => {
      for (const work of this.#unstored.values()) void attempt(() => store.put(work));
      void attempt(() => sessionStorage.setItem(OWNED, [...this.#owned].join(" ")));
    });
    addEventListener("pageshow", ({ persisted }) => persisted && void attempt(() => sessionStorage.removeItem(OWNED)));
  }

  /** What this tab showed before a reload, or else what was changed last. */
  async restore(): Promise<[Work, "page" | "recent"] | undefined> {
    await attempt(() => {
      this.#owned = new Set(sessionStorage.getItem(OWNED)?.split(" "));
      sessionStorage.removeItem(OWNED);
    });
    for (const storage of ["localStorage", "sessionStorage"] as const) {
      await attempt(async () => {
        await store.put(parseWork(window[storage].getItem(SINGLE_TEXT) ?? ""));
        window[storage].removeItem(SINGLE_TEXT);
      });
    }
    const shown = await attempt(() => JSON.parse(sessionStorage.getItem(SHOWN) ?? "") as { id?: string; text?: string });
    if (shown?.text !== undefined) return [untitled(shown.text), "page"];
    const work = (await this.get(shown?.id ?? "")) ?? (await this.get((await this.list())[0]?.id ?? ""));
    return work && [work, "recent"];
  }

  /** It is shown and needs no keeping, since it is in the list already. */
  show({ id }: Work): void {
    void attempt(() => sessionStorage.setItem(SHOWN, JSON.stringify({ id })));
  }

  /** An example or an empty text, which is not worth a place in the list. */
  showUnlisted(work: Work): void {
    void attempt(() => sessionStorage.setItem(SHOWN, JSON.stringify({ text: shownSheet(work).text })));
  }

  owns({ id }: Work): boolean {
    return this.#owned.has(id);
  }

  /** Gives the work under the id that it is kept by. */
  keep(changed: Work): Work {
    const work = this.owns(changed) ? changed : { ...changed, id: newId() };
    this.#owned.add(work.id);
    this.#unstored.set(work.id, work);
    this.show(work);
    void this.#write(work.id);
    return work;
  }

  async #write(id: string): Promise<void> {
    const work = this.#unstored.get(id);
    if (!work || this.#writing.has(id)) return;
    this.#writing.add(id);
    const isStored = await attempt(() => store.put(work).then(() => true));
    this.#writing.delete(id);
    if (this.#unstored.get(id) !== work) return this.#write(id);
    if (isStored) this.#settle(id);
    else this.#refused.add(id);
    this.#warn();
  }

  #settle(id: string): void {
    this.#unstored.delete(id);
    this.#refused.delete(id);
  }

  #warn(): void {
    const refused = [...this.#unstored.values()].filter(({ id }) => this.#refused.has(id));
    const names = listed(refused.map((it) => `“${caption(it)}”`));
    const message = `This browser cannot keep ${names}. It is under Recent only until the page is closed or reloaded, so save it.`;
    if (this.#warning.textContent !== message) this.#warning.textContent = message;
    this.#warning.hidden = refused.length === 0;
  }

  /** The newest first. */
  async list(): Promise<store.Summary[]> {
    const stored = (await attempt(store.summaries)) ?? [];
    const unstored = [...this.#unstored.values()].reverse().map(store.summaryOf);
    return [...unstored, ...stored.filter(({ id }) => !this.#unstored.has(id))];
  }

  async get(id: string): Promise<Work | undefined> {
    return this.#unstored.get(id) ?? attempt(() => store.get(id));
  }

  async forget(id: string): Promise<void> {
    this.#settle(id);
    this.#warn();
    await attempt(() => store.remove(id));
  }
}
