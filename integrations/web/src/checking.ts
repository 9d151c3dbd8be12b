// Decides when to check: soon after typing stops, and never two checks at once.

import { Checker, Interrupted, messageOf } from "./checker";
import type { Input, View } from "./protocol";

/** A quick check shows no progress, which would only flicker. */
const QUIET_MS = 300;
/** The check of an older text gets this long to end. */
const PATIENCE_MS = 1000;
/** And this long, where its worker remembers much that it has judged of the same work. */
const LONG_PATIENCE_MS = 15_000;

export interface Listener {
  progress(done?: number, total?: number): void;
  show(view: View): void;
  fail(cause: string): void;
}

export class Checking {
  readonly #checker = new Checker();
  readonly #input: () => Input;
  readonly #listener: Listener;
  #timers: number[] = [];
  #version = 0;
  #isRemembered = false;
  #running: Promise<void> = Promise.resolve();

  constructor(input: () => Input, listener: Listener) {
    this.#input = input;
    this.#listener = listener;
  }

  /** What was judged so far is of no use for the next text. */
  startAfresh(): void {
    this.#isRemembered = false;
  }

  /** The text has changed: check it after `delay` milliseconds, unless it changes again. */
  schedule(delay: number): void {
    const version = ++this.#version;
    this.#clearTimers();
    const start = (): void => {
      const impatience = setTimeout(() => this.#checker.interrupt(), this.#isRemembered ? LONG_PATIENCE_MS : PATIENCE_MS);
      this.#running = this.#running.then(() => {
        clearTimeout(impatience);
        return this.#run(version);
      });
    };
    this.#timers = [setTimeout(start, delay), setTimeout(() => this.#listener.progress(), delay + QUIET_MS)];
  }

  async #run(version: number): Promise<void> {
    const isCurrent = (): boolean => version === this.#version;
    if (!isCurrent()) return;
    const started = performance.now();
    const progress = (done: number, total: number): void => {
      if (isCurrent() && performance.now() - started > QUIET_MS) this.#listener.progress(done, total);
    };
    try {
      const view = await this.#checker.ask({ ask: "check", draft: this.#input() }, progress);
      this.#isRemembered ||= isCurrent();
      if (isCurrent()) this.#listener.show(view);
    } catch (error) {
      this.startAfresh();
      if (isCurrent() && !(error instanceof Interrupted)) this.#listener.fail(messageOf(error));
    }
    if (isCurrent()) this.#clearTimers();
  }

  #clearTimers(): void {
    for (const timer of this.#timers) clearTimeout(timer);
  }
}
