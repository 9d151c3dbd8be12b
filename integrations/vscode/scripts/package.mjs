// Makes a .vsix that carries a derivcheck: npm run package -- BINARY [FOLDER [PLATFORM]]

import { execFileSync } from "node:child_process";
import { chmodSync, copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

import { createVSIX } from "@vscode/vsce";
import { build } from "esbuild";

import { crates, modules, notices } from "../../notices/notices.mjs";

const [binary, folder = ".", target = `${process.platform}-${process.arch}`] = process.argv.slice(2);
if (!binary) {
  console.error("usage: npm run package -- BINARY [FOLDER [PLATFORM]]");
  process.exit(2);
}
const given = (path) => resolve(process.env.INIT_CWD ?? ".", path);
const root = fileURLToPath(new URL("..", import.meta.url));

const { version } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
const reported = execFileSync(given(binary), ["--version"], { encoding: "utf8" }).trim();
if (reported !== `derivcheck ${version}`) {
  console.error(`the extension is version ${version}, but the binary is ${reported}`);
  process.exit(1);
}

const carried = join(root, "bin", target.startsWith("win32") ? "derivcheck.exe" : "derivcheck");
rmSync(join(root, "bin"), { recursive: true, force: true });
mkdirSync(join(root, "bin"));
copyFileSync(given(binary), carried);
chmodSync(carried, 0o755);

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: ["src/extension.ts"],
  outfile: "dist/extension.js",
  bundle: true,
  minify: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
  metafile: true,
});
writeFileSync(join(root, "NOTICES.txt"), notices([...modules(Object.keys(metafile.inputs), root), ...crates()]));

mkdirSync(given(folder), { recursive: true });
await createVSIX({
  cwd: root,
  packagePath: join(given(folder), `derivcheck-${target}.vsix`),
  target,
  dependencies: false,
  skipLicense: true,
  allowMissingRepository: true,
});
