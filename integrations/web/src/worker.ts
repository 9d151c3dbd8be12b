// Runs the WebAssembly module, one request at a time. `src/web/exports.rs` is the other side.

import type { FromWorker, ToWorker } from "./protocol";

interface Exports {
  memory: WebAssembly.Memory;
  request_buffer(length: number): number;
  respond(): void;
}

const PROGRESS_INTERVAL_MS = 50;
const LINE_END = 10;
const OUT_OF_MEMORY = "it ran out of memory";

let checker: Exports | undefined;
let panic: string | undefined;
let lastProgress = 0;

const tell = (message: FromWorker): void => postMessage(message);

/** An address past 2 GiB arrives as a negative number. */
function bytes(start: number, length: number): Uint8Array {
  if (!checker) throw new Error("the module has not started");
  return new Uint8Array(checker.memory.buffer, start >>> 0, length);
}

const host = {
  responded(start: number, length: number): void {
    const response = bytes(start, length);
    const end = response.indexOf(LINE_END);
    const json = JSON.parse(new TextDecoder().decode(response.subarray(0, end))) as FromWorker;
    // A file's bytes stand in for the answer.
    tell("answer" in json ? { answer: json.answer ?? response.slice(end + 1) } : json);
  },
  progressed(done: number, total: number): void {
    if (performance.now() - lastProgress < PROGRESS_INTERVAL_MS) return;
    lastProgress = performance.now();
    tell({ progress: [done, total] });
  },
  panicked(start: number, length: number): void {
    panic = new TextDecoder().decode(bytes(start, length));
  },
};

function cause(error: unknown): string {
  if (panic !== undefined) return `this is a bug in derivcheck, which ${panic}`;
  const message = error instanceof Error ? error.message : String(error);
  if (/call stack|recursion/i.test(message)) return "a formula is nested too deeply for this browser";
  // Rust aborts without a panic only when an allocation fails.
  return /unreachable|out of memory/i.test(message) ? OUT_OF_MEMORY : message;
}

onmessage = async ({ data: { module, request } }: MessageEvent<ToWorker>): Promise<void> => {
  try {
    checker ??= (await WebAssembly.instantiate(module, { host })).exports as unknown as Exports;
    // Half of a surrogate pair is not Unicode; its stand-in is as long, so offsets hold.
    const wellFormed = (_: string, it: unknown): unknown => (typeof it === "string" ? it.toWellFormed() : it);
    const json = new TextEncoder().encode(`${JSON.stringify({ ...request, bytes: undefined }, wellFormed)}\n`);
    const file = "bytes" in request ? request.bytes : [];
    const length = json.length + file.length;
    const buffer = bytes(checker.request_buffer(length), length);
    buffer.set(json);
    buffer.set(file, json.length);
    checker.respond();
  } catch (error) {
    tell({ failure: cause(error) });
  }
};
