// Reads a zip, and writes it back with some entries changed and the others copied as they are.

import { ERR_UNSAFE_FILENAME, type Entry, Uint8ArrayReader, Uint8ArrayWriter, ZipReader, ZipWriter, type ZipWriterAddDataOptions } from "@zip.js/zip.js/lib/zip-core-custom.js";

import { messageOf } from "./checker";
import { checkLimits } from "./limits";
import type { Bytes } from "./protocol";
import { cleanPath } from "./work";

const OPTIONS = { useWebWorkers: false };

export interface Member {
  name: string;
  /** Null for a symbolic link, which is not followed. */
  read: (() => Promise<Bytes>) | null;
}

/** Nothing is unpacked before the whole is known to be within the limits. */
async function entriesOf(reader: ZipReader<unknown>): Promise<Entry[]> {
  const entries: Entry[] = [];
  let size = 0;
  for await (const entry of reader.getEntriesGenerator()) {
    checkLimits(entries.push(entry), (size += entry.uncompressedSize));
    if (entry.encrypted) throw new Error("it needs a password");
  }
  return entries;
}

function readerOf(archive: Bytes): ZipReader<unknown> {
  return new ZipReader(new Uint8ArrayReader(archive), { ...OPTIONS, checkSignature: true });
}

export async function unzip(archive: Bytes): Promise<Member[]> {
  const entries = await entriesOf(readerOf(archive)).catch((cause: unknown) => {
    if (messageOf(cause) !== ERR_UNSAFE_FILENAME) throw cause;
    throw new Error(`the path of ${(cause as { filename: string }).filename} leads outside the project`, { cause });
  });
  const members = new Map<string, Member>();
  for (const entry of entries) {
    if (entry.directory) continue;
    const name = cleanPath(entry.filename);
    if (members.has(name)) throw new Error(`it has two entries named ${name}`);
    members.set(name, { name, read: entry.symlink ? null : () => entry.getData(new Uint8ArrayWriter()) });
  }
  return [...members.values()];
}

/** `archive`, or an empty one, with these files in it. */
export async function zip(archive: Bytes | null, files: Map<string, Bytes>): Promise<Bytes> {
  if (archive && files.size === 0) return archive;
  const writer = new ZipWriter(new Uint8ArrayWriter(), OPTIONS);
  const reader = archive && readerOf(archive);
  const entries = new Map((reader ? await entriesOf(reader) : []).filter((it) => !it.directory).map((it) => [cleanPath(it.filename), it]));
  if (archive) await writer.appendZip(new Uint8ArrayReader(archive), { filter: (it) => it.directory || !files.has(cleanPath(it.filename)) });
  for (const [name, bytes] of files) {
    const entry = entries.get(name);
    await writer.add(entry?.filename ?? name, new Uint8ArrayReader(bytes), entry && likeness(entry));
  }
  return writer.close(reader?.comment);
}

/** An entry that is written anew keeps its permissions, and the bytes of a name in an old code page. */
function likeness({ filename, rawFilename, bitFlag, comment, externalFileAttributes, versionMadeBy }: Entry): ZipWriterAddDataOptions {
  const encodeText = (text: string): Uint8Array | undefined => (text === filename ? rawFilename : undefined);
  return { comment, externalFileAttributes, versionMadeBy, encodeText, useUnicodeFileNames: bitFlag?.languageEncodingFlag };
}
