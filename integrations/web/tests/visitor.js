// What a user does on the page. No test may leave a console error, or ask another host for anything.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before } from "node:test";
import { setTimeout } from "node:timers/promises";

import { IN_FIREFOX, PATIENCE_MS, settled, start } from "../scripts/browser.js";

export const RIGHT = "(a + b)^2 = a^2 + 2ab + b^2";
export const WRONG = "(a + b)^2 = a^2 - 2ab + b^2";
export const ALARMS = ".link:is(.suspect, .refuted, .invalid)";

const scratch = mkdtempSync(join(tmpdir(), "derivcheck-"));
const downloads = mkdtempSync(join(scratch, "downloads-"));
let site;

before(async () => (site = await start({ downloadsPath: downloads })));
after(async () => {
  await site?.stop();
  rmSync(scratch, { recursive: true });
});

/** A browser that has never seen the page. */
export async function visitor(t, options = {}, browser = site.browser) {
  const own = IN_FIREFOX ? {} : { permissions: ["clipboard-read", "clipboard-write"] };
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...own, ...options });
  context.setDefaultTimeout(PATIENCE_MS);
  const faults = [];
  context.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  context.on("weberror", (error) => faults.push(error.error().stack));
  context.on("request", (request) => {
    const isOwn = request.url().startsWith(site.address) && request.method() === "GET" && !request.url().includes("?");
    if (!isOwn && !/^(data|blob):/.test(request.url())) faults.push(`${request.method()} ${request.url()}`);
  });
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  return context;
}

export async function open(context, address = site.address) {
  const page = await context.newPage();
  await page.goto(address);
  await settled(page);
  return page;
}

export async function reload(page) {
  await page.reload();
  await settled(page);
}

export const button = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" }).first();
export const count = (page, selector) => page.locator(selector).count();
export const words = (page, selector) => page.locator(selector).textContent();

/** The editor draws only the lines in view, so this is for short texts. */
export function text(page) {
  return page.$$eval(".cm-line", (lines) => lines.map((line) => line.textContent).join("\n"));
}

export function shows(page, part) {
  return page.locator(".cm-content", { hasText: part }).waitFor();
}

export async function startPasting(page, pasted, shown = pasted.trim().split("\n").at(-1)) {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.evaluate((it) => navigator.clipboard.writeText(it), pasted);
  await page.keyboard.press("ControlOrMeta+v");
  await shows(page, shown);
}

export async function paste(page, pasted, shown) {
  await startPasting(page, pasted, shown);
  await settled(page);
}

export async function typeAtEnd(page, typed) {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+End");
  await page.keyboard.type(typed);
  await settled(page);
}

/** Writes the files into a new folder named `paper`. */
export function onDisk(files) {
  const folder = join(mkdtempSync(join(scratch, "files-")), "paper");
  for (const [name, contents] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), contents);
  }
  return folder;
}

/** Picks files as the Open button does, which tells none of their folders. */
export async function pick(page, files, picker = "#picker") {
  const folder = onDisk(files);
  await page.setInputFiles(picker, Object.keys(files).map((name) => join(folder, name)));
  await page.waitForFunction((it) => document.querySelector(it).value === "", picker);
  await settled(page);
}

/** Firefox tells its driver of no download that a script starts, so the folder is watched. */
async function arrived() {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await setTimeout(50)) {
    const [name, ...others] = readdirSync(downloads);
    const path = join(downloads, name ?? "");
    if (!name || others.length || name.endsWith(".part") || !statSync(path, { throwIfNoEntry: false })?.size) continue;
    const bytes = readFileSync(path);
    rmSync(path);
    return { name, bytes };
  }
  throw new Error("no file was downloaded");
}

export async function saved(page, save = () => page.click("#save")) {
  if (IN_FIREFOX) return save().then(arrived);
  const [download] = await Promise.all([page.waitForEvent("download"), save()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** What the page says, and what is then on the clipboard. */
export async function copyLink(page) {
  await page.evaluate(() => navigator.clipboard.writeText("nothing"));
  await button(page, "Copy link").click();
  const message = await page.locator("#toast span", { hasText: "link" }).textContent();
  return { message, link: await page.evaluate(() => navigator.clipboard.readText()) };
}

/** Zips and notebooks are made and judged by other code than the page's. */
export function python(program, input) {
  return execFileSync(process.env.PYTHON ?? "python3", ["-c", program], { input, maxBuffer: 1 << 28 });
}
