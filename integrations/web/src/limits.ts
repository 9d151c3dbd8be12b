// How much can be opened at once, be it a zip, a folder or several files.

const MAX_FILES = 5000;
const MAX_MIB = 200;

/** `size` is in bytes, unpacked. */
export function checkLimits(files: number, size: number): void {
  if (files > MAX_FILES) throw new Error(`it is past the limit of ${MAX_FILES.toLocaleString("en")} files`);
  if (size > MAX_MIB << 20) throw new Error(`it is past the limit of ${MAX_MIB} MiB`);
}
