// The HTML report in a real browser. DERIVCHECK and CHROMIUM name the two programs.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const root = fileURLToPath(new URL("../..", import.meta.url));
const derivcheck = process.env.DERIVCHECK ?? join(root, "target/debug/derivcheck");
const scratch = mkdtempSync(join(tmpdir(), "derivcheck-"));
const POST = "tests/browser/post.md";
let browser;

before(async () => {
  const name = process.env.CHROMIUM ?? "chromium";
  const executablePath = process.env.PATH.split(delimiter).map((it) => resolve(it, name)).find(existsSync);
  assert.ok(executablePath, `${name} is not on the PATH`);
  browser = await chromium.launch({ executablePath });
});

after(async () => {
  await browser?.close();
  rmSync(scratch, { recursive: true });
});

function check(path, ...flags) {
  const run = spawnSync(derivcheck, ["check", path, ...flags], { cwd: root, encoding: "utf8", maxBuffer: 1 << 26 });
  assert.ok(run.status === 0 || run.status === 1, run.error ?? run.stderr);
  return run.stdout;
}

async function open(path, options = {}) {
  const file = join(scratch, `${encodeURIComponent(path).replaceAll("%", "")}.html`);
  if (!existsSync(file)) check(path, "--format", "html", "--output", file);
  const page = await browser.newPage({ offline: true, ...options });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  assert.equal(requests.length, 1, "the page fetches nothing");
  return page;
}

for (const path of ["derivations", POST]) {
  test(`${path}: every link has a mark and its verdict in words`, async () => {
    const { results } = JSON.parse(check(path, "--format", "json"));
    const page = await open(path);
    assert.equal(await page.locator(".link .sign .mark").count(), results.length);
    const proved = results.filter((it) => it.verdict === "proved" && it.assumptions.length === 0);
    assert.ok(proved.length > 0);
    assert.equal(await page.locator(".verdict", { hasText: /^proved$/ }).count(), proved.length);
  });

  test(`${path}: a phone scrolls only downward`, async () => {
    const page = await open(path, { viewport: { width: 360, height: 740 } });
    await page.$$eval("details", (all) => all.forEach((it) => (it.open = true)));
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  });
}

test("fractions are typeset", async () => {
  const page = await open("derivations");
  const parts = page.locator("summary mfrac").first().locator("> *");
  const [top, bottom] = [await parts.nth(0).boundingBox(), await parts.nth(1).boundingBox()];
  assert.ok(top.y + top.height <= bottom.y);
});

test("the failure comes first, with its blame, repair and matrices", async () => {
  const card = (await open(POST)).locator("article").first();
  assert.match(await card.locator("h3").innerText(), /転置/);
  assert.equal(await card.locator(".verdict").innerText(), "refuted");
  for (const part of ["summary .blamed", ".before math", ".after .blamed", ".values mtable"]) {
    assert.ok(await card.locator(part).first().isVisible(), part);
  }
});

test("a proof is shown on demand", async () => {
  const link = (await open(POST)).locator(".link.proved").first();
  assert.ok(!(await link.locator(".evidence").isVisible()));
  await link.locator("summary").press("Enter");
  assert.ok(await link.locator("dt", { hasText: "Proof" }).isVisible());
});

test("the author's markup stays text", async () => {
  const page = await open(POST);
  assert.equal(await page.locator("img, script").count(), 0);
  assert.match(await page.locator("main").textContent(), /<\/script><img src=x/);
});

test("text has the contrast of WCAG AA, in light and in dark", async () => {
  const luminance = (colour) => {
    const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = colour.match(/\d+/g).map((part) => linear(part / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  };
  for (const colorScheme of ["light", "dark"]) {
    const page = await open(POST, { colorScheme });
    const paper = luminance(await page.$eval("article", (it) => getComputedStyle(it).backgroundColor));
    assert.equal(paper > 0.5, colorScheme === "light");
    const inks = await page.$$eval("h3, .where, .verdict", (all) => all.map((it) => getComputedStyle(it).color));
    for (const ink of inks.map(luminance)) {
      assert.ok((Math.max(ink, paper) + 0.05) / (Math.min(ink, paper) + 0.05) >= 4.5);
    }
  }
});
