// Compiles the crate for the browser. With `--lint`, it runs clippy on the same build.

import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { ROOT, TARGET } from "./paths.js";

const TRIPLE = "wasm32-unknown-unknown";
const CONDA_RUST = "1.96";
// Every draw is seeded, so nothing asks the host for randomness.
const RUSTFLAGS = '--cfg=getrandom_backend="unsupported"';
const LINKER_FLAGS = [
  // As the command's threads have: formulas are walked by recursion.
  `-zstack-size=${32 << 20}`,
  // Better that a check fails, which the page can tell of, than that the browser ends the tab.
  `--max-memory=${1 << 30}`,
  "--compress-relocations",
  "--strip-all",
];

function run(program, args, env = process.env) {
  const { status, error } = spawnSync(program, args, { cwd: ROOT, env, stdio: "inherit" });
  if (error) console.error(`cannot run ${program}: ${error.message}`);
  if (status !== 0) process.exit(status ?? 1);
}

function output(program, ...args) {
  return spawnSync(program, args, { cwd: ROOT, encoding: "utf8" }).stdout?.trim();
}

/** The PATH of a Rust that has the target: the one at hand, or else conda-forge's, or else rustup adds it. */
function toolchain() {
  const { PATH } = process.env;
  if (existsSync(output("rustc", "--print", "target-libdir", "--target", TRIPLE) ?? "")) return PATH;
  const prefix = join(TARGET, `rust-${CONDA_RUST}`);
  if (!existsSync(join(prefix, "lib/rustlib", TRIPLE))) {
    if (!output("micromamba", "--version")) {
      run("rustup", ["target", "add", TRIPLE]);
      return PATH;
    }
    const packages = [`rust=${CONDA_RUST}`, `rust-std-${TRIPLE}=${CONDA_RUST}`];
    run("micromamba", ["create", "--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", ...packages]);
  }
  return join(prefix, "bin") + delimiter + PATH;
}

const library = ["--lib", "--locked", "--no-default-features", "--features=web", `--target=${TRIPLE}`, "--profile=web"];
const command = process.argv.includes("--lint")
  ? ["clippy", ...library, "--", "-Dwarnings"]
  : ["rustc", ...library, "--crate-type=cdylib", "--", ...LINKER_FLAGS.map((flag) => `-Clink-arg=${flag}`)];
run("cargo", command, {
  ...process.env,
  PATH: toolchain(),
  CARGO_TARGET_DIR: TARGET,
  CARGO_ENCODED_RUSTFLAGS: RUSTFLAGS,
});
