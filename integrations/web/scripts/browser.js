// The built site in a browser, beside the command. CHROMIUM, FIREFOX and DERIVCHECK name the programs.

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";

import { chromium, firefox } from "playwright-core";

import { DIST, ROOT } from "./paths.js";
import { serve } from "./serve.js";

/** Only a hang should reach it, however busy the machine is. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 180_000);

export const IN_FIREFOX = process.env.TEST_IN === "firefox";

export function launch(more = {}) {
  const name = IN_FIREFOX ? (process.env.FIREFOX ?? "firefox-esr") : (process.env.CHROMIUM ?? "chromium");
  const executablePath = process.env.PATH.split(delimiter).map((it) => resolve(it, name)).find(existsSync);
  if (!executablePath) throw new Error(`${name} is not on the PATH`);
  const options = { executablePath, timeout: PATIENCE_MS, ...more };
  if (!IN_FIREFOX) return chromium.launch(options);
  // This channel drives an ordinary Firefox, over WebDriver BiDi.
  return firefox.launch({ ...options, channel: "moz-firefox", firefoxUserPrefs: { "dom.events.testing.asyncClipboard": true } });
}

/** The site stands below a folder, as on GitHub Pages. */
export async function start(options) {
  const browser = await launch(options);
  const { server, address } = await serve(0, "/derivcheck/");
  const stop = async () => {
    await browser.close();
    server.close();
  };
  return { browser, address, stop };
}

/** Waits until the results describe the text. */
export function settled(page) {
  return page.waitForSelector('body:has(#opening[hidden]) #results[aria-busy="false"]');
}

/** The JSON report of `derivcheck check`. */
export function command(paths, cwd, env = {}) {
  const program = process.env.DERIVCHECK ?? join(ROOT, "target/release/derivcheck");
  const options = { cwd, env: { ...process.env, ...env }, encoding: "utf8", maxBuffer: 1 << 28 };
  const run = spawnSync(program, ["check", "--no-cache", "--format", "json", ...paths], options);
  if (!run.stdout) throw new Error(`${program} gave no report: ${run.error ?? run.stderr}`);
  return JSON.parse(run.stdout);
}

/** Checks each draft in a new worker of the page's, and gives its view and the milliseconds that it took. */
export function checkInWorkers(page, drafts) {
  const [script, module] = [/^worker-/, /\.wasm$/].map((name) => readdirSync(DIST).find((it) => name.test(it)));
  const inPage = async ({ script, address, drafts }) => {
    window.compiled ??= await WebAssembly.compileStreaming(fetch(address));
    const results = [];
    for (const draft of drafts) {
      const worker = new Worker(script);
      const ask = (request) =>
        new Promise((resolve, reject) => {
          worker.onerror = reject;
          worker.onmessage = ({ data }) => {
            if ("answer" in data) resolve(data.answer);
            else if (!data.progress) reject(new Error(`${draft.name}: ${JSON.stringify(data)}`));
          };
          worker.postMessage({ module: window.compiled, request });
        });
      await ask({ ask: "decode", name: "start", bytes: new Uint8Array() });
      const started = performance.now();
      const view = await ask({ ask: "check", draft: { format: null, companions: [], ...draft } });
      results.push({ view, time: performance.now() - started });
      worker.terminate();
    }
    return results;
  };
  return page.evaluate(inPage, { script, address: module, drafts });
}
