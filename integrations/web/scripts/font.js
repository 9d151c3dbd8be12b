// Phones have no font for mathematics, so the page brings one, cut down to what a formula can hold.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import subsetFont from "subset-font";

import { ROOT } from "./paths.js";

const RANGES = [
  [0x20, 0xff], // Latin
  [0x2c6, 0x36f], // accents
  [0x391, 0x3f5], // Greek
  [0x2010, 0x2064], // punctuation
  [0x2100, 0x214f], // letter-like symbols
  [0x2200, 0x222e], // the common operators
  [0x1d400, 0x1d7ff], // bold, italic, script and the other alphabets
];

/** An esbuild plugin. */
export const subsetting = {
  name: "subset-font",
  setup(build) {
    const inRanges = RANGES.flatMap(([first, last]) => Array.from({ length: last - first + 1 }, (_, nth) => first + nth));
    const characters = String.fromCodePoint(...inRanges) + readFileSync(join(ROOT, "src/alphabet/glyphs.rs"), "utf8");
    build.onLoad({ filter: /\.woff2$/ }, async ({ path }) => ({
      contents: await subsetFont(readFileSync(path), characters, { targetFormat: "woff2" }),
      loader: "file",
    }));
  },
};
