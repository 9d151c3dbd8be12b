// The licences of what the site is made from.

import { crates, modules, notices } from "../../notices/notices.mjs";
import { WEB } from "./paths.js";

/** `inputs` are the paths of the files that were bundled. */
export function licences(inputs) {
  const flags = ["--no-default-features", "--features=web", "--filter-platform=wasm32-unknown-unknown"];
  return notices([...modules(inputs, WEB), ...crates(flags)]);
}
