// Writes the static site to `dist`. Names hold a hash, so no cache can mix two versions.

import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

import { build } from "esbuild";

import { subsetting } from "./font.js";
import { licences } from "./licences.js";
import { DIST, MODULE, WEB } from "./paths.js";

const inputs = new Set();
/** The built file's name, by its source's. */
const built = new Map();

async function bundle(options) {
  const { metafile } = await build({
    absWorkingDir: WEB,
    outdir: DIST,
    bundle: true,
    minify: true,
    metafile: true,
    target: ["chrome111", "firefox119", "safari16.4"],
    entryNames: "[name]-[hash]",
    alias: { "derivcheck.wasm": MODULE },
    loader: { ".md": "text", ".tex": "text", ".toml": "text", ".wasm": "file", ".svg": "copy" },
    plugins: [subsetting],
    ...options,
  });
  for (const [path, output] of Object.entries(metafile.outputs)) {
    built.set(basename(output.entryPoint ?? Object.keys(output.inputs)[0]), basename(path));
  }
  for (const path of Object.keys(metafile.inputs)) inputs.add(path);
}

rmSync(DIST, { recursive: true, force: true });
await bundle({ entryPoints: ["src/worker.ts"], format: "iife" });
await bundle({
  entryPoints: ["src/main.ts", "src/page.css", "src/icon.svg"],
  format: "esm",
  define: { WORKER_ADDRESS: JSON.stringify(built.get("worker.ts")) },
});
const page = readFileSync(join(WEB, "src/index.html"), "utf8").replace(/\{\{(.+?)\}\}/g, (_, source) => {
  if (!built.has(source)) throw new Error(`index.html names ${source}, which was not built`);
  return built.get(source);
});
writeFileSync(join(DIST, "index.html"), page);
writeFileSync(join(DIST, "licences.txt"), licences([...inputs]));
