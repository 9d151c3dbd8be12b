// A draft in an address's fragment, which a browser never sends.

import { type Draft, MAX_BYTES, inputOf, parseDraft } from "./draft";

const PREFIX = "#v1=";

export function isShared(fragment: string): boolean {
  return fragment.startsWith(PREFIX);
}

export async function fragmentOf(draft: Draft): Promise<string> {
  const json = new Blob([JSON.stringify(inputOf(draft))]).stream();
  const packed = await new Response(json.pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function sharedDraft(fragment: string): Promise<Draft> {
  const base64 = fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
  const packed = new Blob([Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))]).stream();
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MAX_BYTES) throw new Error("it is too long");
      output.enqueue(chunk);
    },
  });
  return parseDraft(await new Response(packed.pipeThrough(new DecompressionStream("deflate")).pipeThrough(bounded)).text());
}
