// A worker that answers requests in turn, and is replaced when it fails or is interrupted.

import moduleAddress from "derivcheck.wasm";

import type { Answers, FromWorker, Request, ToWorker } from "./protocol";

export class Interrupted extends Error {}

export type Progress = (done: number, total: number) => void;

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(): Promise<WebAssembly.Module> {
  try {
    const response = await fetch(new URL(moduleAddress, import.meta.url));
    if (!response.ok) throw new Error(`status ${response.status}`);
    // Not every file host knows the type.
    const headers = { "Content-Type": "application/wasm" };
    return await WebAssembly.compileStreaming(new Response(response.body, { headers }));
  } catch (cause) {
    compiled = undefined;
    throw new Error(`it could not be loaded (${messageOf(cause)})`, { cause });
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export class Checker {
  #worker: Worker | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #abandon: ((error: Error) => void) | undefined;

  ask<R extends Request>(request: R, progress?: Progress): Promise<Answers[R["ask"]]> {
    const answer = this.#queue.then(() => this.#send(request, progress));
    this.#queue = answer.catch(() => undefined);
    return answer as Promise<Answers[R["ask"]]>;
  }

  /** Gives up the request that is being worked on, if there is one. */
  interrupt(): void {
    this.#abandon?.(new Interrupted());
  }

  async #send(request: Request, progress?: Progress): Promise<unknown> {
    const module = await (compiled ??= compile());
    const worker = (this.#worker ??= new Worker(new URL(WORKER_ADDRESS, import.meta.url)));
    return new Promise((resolve, reject) => {
      const abandon = (error: Error): void => {
        worker.terminate();
        this.#worker = undefined;
        reject(error);
      };
      this.#abandon = abandon;
      worker.onerror = (event) => abandon(new Error(event.message || "its worker could not be started"));
      worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
        if ("progress" in data) progress?.(...data.progress);
        else if ("answer" in data) resolve(data.answer);
        else if ("refusal" in data) reject(new Error(data.refusal));
        else abandon(new Error(data.failure));
      };
      worker.postMessage({ module, request } satisfies ToWorker);
    }).finally(() => (this.#abandon = undefined));
  }
}
