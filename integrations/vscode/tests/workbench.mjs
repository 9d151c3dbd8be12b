// A real VS Code with the packaged extension: code-server, in Chromium.
// VSIX names the package; CODE_SERVER and CHROMIUM name the two programs.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";

import { chromium } from "playwright-core";

/** Only a hang takes this long. */
const PATIENCE_MS = 120_000;
const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.tips.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.quickSuggestions": { other: "off", comments: "off", strings: "off" },
  "extensions.autoCheckUpdates": false,
  "extensions.autoUpdate": false,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "files.hotExit": "off",
  "git.enabled": false,
  "telemetry.telemetryLevel": "off",
};

function onPath(name) {
  const found = process.env.PATH.split(delimiter).map((it) => resolve(it, name)).find(existsSync);
  assert.ok(found, `${name} is not on the PATH`);
  return found;
}

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

export class Workbench {
  home = mkdtempSync(join(tmpdir(), "derivcheck-"));
  folder = join(this.home, "blog");

  async start(files) {
    assert.ok(process.env.VSIX, "VSIX must name the packaged extension");
    for (const [name, text] of Object.entries(files)) write(join(this.folder, name), text);
    write(join(this.home, "data/User/settings.json"), JSON.stringify(SETTINGS));
    const program = onPath(process.env.CODE_SERVER ?? "code-server");
    const env = {
      HOME: this.home,
      // It runs on the Node.js that was installed with it.
      PATH: [dirname(program), "/usr/bin", "/bin"].join(delimiter),
      // No marketplace.
      EXTENSIONS_GALLERY: "{}",
    };
    const folders = ["--user-data-dir", join(this.home, "data"), "--extensions-dir", join(this.home, "extensions")];
    execFileSync(program, [...folders, "--install-extension", resolve(process.env.VSIX)], { env });
    const flags = ["--auth=none", "--bind-addr=127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
    this.server = spawn(program, [...folders, ...flags, "--disable-workspace-trust", "--disable-proxy"], {
      env,
      detached: true,
      stdio: ["ignore", "pipe", "ignore"],
    });
    for await (const line of createInterface({ input: this.server.stdout })) {
      this.address = /HTTP server listening on (\S+)/.exec(line)?.[1];
      if (this.address) break;
    }
    assert.ok(this.address, "code-server did not start");
    this.server.stdout.resume();
    this.browser = await chromium.launch({ executablePath: onPath(process.env.CHROMIUM ?? "chromium") });
  }

  /** Runs `use` in a new window that shows one file. */
  async withFile(name, use, options = {}) {
    const page = await this.browser.newPage({ viewport: { width: 1200, height: 760 }, ...options });
    page.setDefaultTimeout(PATIENCE_MS);
    const payload = JSON.stringify([["openFile", `vscode-remote://${new URL(this.address).host}${join(this.folder, name)}`]]);
    try {
      await page.goto(`${this.address}?${new URLSearchParams({ folder: this.folder, payload })}`);
      await use(page);
    } catch (error) {
      const picture = join(tmpdir(), `derivcheck-vscode-${name}.png`);
      await page.screenshot({ path: picture });
      throw new Error(`the window is in ${picture}`, { cause: error });
    } finally {
      await page.close();
    }
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.exitCode === null) {
      // Its whole group, which holds the extension hosts and their language servers.
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
    rmSync(this.home, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** Repeats `act` until `outcome` appears: a busy window drops a menu or a hover that it has just opened. */
export async function until(outcome, act) {
  const deadline = Date.now() + PATIENCE_MS;
  for (let timeout = 2000; ; timeout *= 1.5) {
    try {
      await act(timeout);
      return await outcome.first().waitFor({ timeout });
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}
