// The licences of what the site is made from, which ask to be passed on with it.

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";

import { ROOT, WEB } from "./paths.js";

function crates() {
  const args = ["metadata", "--format-version=1", "--locked", "--no-default-features", "--features=web", "--filter-platform=wasm32-unknown-unknown"];
  const { packages } = JSON.parse(execFileSync("cargo", args, { cwd: ROOT, maxBuffer: 1 << 26 }));
  return packages.filter((it) => it.source).map((it) => [`${it.name} (${it.license})`, dirname(it.manifest_path)]);
}

/** `inputs` are the paths of the files that were bundled. */
export function licences(inputs) {
  const names = new Set(inputs.flatMap((path) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1] ?? []));
  const holders = new Map();
  for (const [name, folder] of [...[...names].map((it) => [it, join(WEB, "node_modules", it)]), ...crates()]) {
    const files = readdirSync(folder, { withFileTypes: true }).filter((it) => it.isFile() && /^licen[cs]e/i.test(it.name));
    const texts = files.map((it) => readFileSync(join(folder, it.name), "utf8"));
    for (const text of texts.length ? texts : [""]) holders.set(text, [...(holders.get(text) ?? []), name]);
  }
  return [...holders].map(([text, names]) => `== ${names.join(", ")}\n\n${text}`).join("\n\n");
}
