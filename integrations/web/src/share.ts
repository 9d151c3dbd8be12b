// Texts in an address's fragment, which a browser never sends.

import type { Input } from "./protocol";
import { type Work, parseWork } from "./work";

const PREFIX = "#v1=";
/** What Chromium and Firefox both open. */
const MAX_LENGTH = 1_000_000;
/** Unpacked, as the command's limit on a file. */
const MAX_BYTES = 8 << 20;

export function isShared(fragment: string): boolean {
  return fragment.startsWith(PREFIX);
}

/** Undefined if it would be too long to open. */
export async function linkTo(input: Input): Promise<string | undefined> {
  const json = new Blob([JSON.stringify(input)]);
  if (json.size > MAX_BYTES) return undefined;
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const link = location.origin + location.pathname + PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  return link.length > MAX_LENGTH ? undefined : link;
}

export async function sharedWork(fragment: string): Promise<Work> {
  const base64 = fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
  const packed = new Blob([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))]).stream();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const write = (chunk: Uint8Array<ArrayBuffer>): void => {
    size += chunk.length;
    if (size > MAX_BYTES) throw new Error("it is too long");
    chunks.push(chunk);
  };
  await packed.pipeThrough(new DecompressionStream("deflate")).pipeTo(new WritableStream({ write }));
  return parseWork(await new Blob(chunks).text());
}
