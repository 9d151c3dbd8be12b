// The licences of the code that a package bundles, which ask to be passed on with it.
// Run by itself, it writes those of the program: node notices.mjs FILE

import { execFileSync } from "node:child_process";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const STANDARD_LIBRARY = "== Rust's standard library (MIT OR Apache-2.0)\n\nCopyright The Rust Project Developers. See https://www.rust-lang.org/policies/licenses\n";

const run = (program, args) => execFileSync(program, args, { cwd: ROOT, encoding: "utf8", maxBuffer: 1 << 26 });

/** The crates that cargo builds with these flags, each as its name and its folder. By default, the program's. */
export function crates(flags = [`--filter-platform=${/^host: (\S+)/m.exec(run("rustc", ["-vV"]))[1]}`]) {
  const { packages } = JSON.parse(run("cargo", ["metadata", "--format-version=1", "--locked", ...flags]));
  return packages.filter((it) => it.source).map((it) => [`${it.name} (${it.license})`, dirname(it.manifest_path)]);
}

/** The same for the npm packages that these files of the project in `folder` belong to. */
export function modules(files, folder) {
  const found = files.map((path) => /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(path)).filter(Boolean);
  return [...new Map(found.map(([path, name]) => [path, [name, join(folder, path)]])).values()];
}

/** A crate may carry the code of others in folders of its own, as mimalloc's does. */
function textsIn(folder) {
  const isNotice = (it) => it.isFile() && /^(licen[cs]e|copying|copyright|notice)/i.test(it.name) && !/\.(rs|[cm]?[jt]s|map)$/.test(it.name);
  const files = readdirSync(folder, { withFileTypes: true, recursive: true }).filter(isNotice);
  return new Set(files.map((it) => readFileSync(join(it.parentPath, it.name), "utf8")));
}

export function notices(packages) {
  const holders = new Map();
  for (const [name, folder] of packages) {
    const texts = textsIn(folder);
    for (const text of texts.size ? texts : [""]) holders.set(text, [...(holders.get(text) ?? []), name]);
  }
  return [...[...holders].map(([text, names]) => `== ${names.join(", ")}\n\n${text}`), STANDARD_LIBRARY].join("\n\n");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(process.argv[2], notices(crates()));
