import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const WEB = fileURLToPath(new URL("..", import.meta.url));
export const ROOT = join(WEB, "../..");
export const DIST = join(WEB, "dist");
/** Apart from the native build, since the toolchain may be another. */
export const TARGET = join(ROOT, "target/wasm");
export const MODULE = join(TARGET, "wasm32-unknown-unknown/web/derivcheck.wasm");
