// The page as a user meets it. No test may leave a console error, or ask another host for anything.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";

import { PATIENCE_MS, launch, settled, start } from "../scripts/browser.js";

const RIGHT = "(a + b)^2 = a^2 + 2ab + b^2";
const WRONG = "(a + b)^2 = a^2 - 2ab + b^2";
const ALARMS = ".link:is(.suspect, .refuted, .invalid)";
const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true };
let site;

before(async () => (site = await start()));
after(() => site?.stop());

/** A browser that has never seen the page. */
async function visitor(t, options = {}, browser = site.browser) {
  const permissions = ["clipboard-read", "clipboard-write"];
  const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, permissions, ...options });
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

async function open(context, address = site.address) {
  const page = await context.newPage();
  await page.goto(address);
  await settled(page);
  return page;
}

const button = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" }).first();
const count = (page, selector) => page.locator(selector).count();

/** The editor draws only the lines in view, so this is for short texts. */
function text(page) {
  return page.$$eval(".cm-line", (lines) => lines.map((line) => line.textContent).join("\n"));
}

function shows(page, part) {
  return page.locator(".cm-content", { hasText: part }).waitFor();
}

async function startPasting(page, pasted) {
  await page.locator(".cm-content").focus();
  await page.keyboard.press("ControlOrMeta+a");
  await page.evaluate((it) => navigator.clipboard.writeText(it), pasted);
  await page.keyboard.press("ControlOrMeta+v");
  await shows(page, pasted.trim().split("\n").at(-1));
}

async function paste(page, pasted) {
  await startPasting(page, pasted);
  await settled(page);
}

async function saved(page) {
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Save").click()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

async function declare(page, name, kind) {
  const input = page.getByLabel(`Kind of ${name}`, { exact: true });
  await input.fill(kind);
  await input.press("Enter");
}

/** Steps that take seconds together, and no two of them alike. */
function longText(steps) {
  const step = (k) => `[[step]]\nid = "s${k}"\nmath = '(A + ${k} B)^{-1} = A^{-1} - ${k} A^{-1} B (A + ${k} B)^{-1}'\n`;
  return `[symbols]\n'A, B' = "spd(M)"\n${Array.from({ length: steps }, (_, k) => step(k + 1)).join("")}# the end`;
}

test("it opens on a typo, which one click mends and undo brings back", async (t) => {
  const page = await open(await visitor(t));
  const before = await text(page);
  assert.equal(await count(page, ALARMS), 1);
  assert.equal(await count(page, ".link .sign .mark"), await count(page, ".link"));
  assert.ok((await count(page, ".link > summary .blamed")) > 0);
  assert.match((await page.locator(".cm-lintRange").allTextContents()).join(""), /m\^\\top A m/);

  await button(page, /^Apply/).click();
  await settled(page);
  assert.equal(await text(page), before.replace("+ m^\\top A m", "- m^\\top A m"));
  assert.equal(await count(page, `${ALARMS}, .cm-lintRange`), 0);

  await page.keyboard.press("ControlOrMeta+z");
  await settled(page);
  assert.equal(await text(page), before);
  assert.equal(await count(page, ALARMS), 1);
});

test("each format is pasted, told apart and mended in place", async (t) => {
  const page = await open(await visitor(t));
  const texts = {
    Markdown: `# 平方 𝔸\n\n$$${WRONG}$$`,
    LaTeX: `\\begin{equation} % 𝔸\n${WRONG}\n\\end{equation}`,
    "Bare formula": WRONG,
    "Step file": `[symbols]\n'a, b' = "real"\n[[step]]\nid = "square"\nmath = '${WRONG}'`,
  };
  for (const [format, pasted] of Object.entries(texts)) {
    await paste(page, pasted);
    assert.equal(await page.locator("#format :checked").textContent(), `${format} (detected)`);
    await button(page, /^Apply/).click();
    await settled(page);
    assert.equal(await text(page), pasted.replace(WRONG, RIGHT));
    assert.equal(await count(page, ".link.proved"), 1);
  }
});

test("choosing a link shows what stands behind it, and where it is written", async (t) => {
  const page = await open(await visitor(t));
  await paste(page, `$$${RIGHT}$$\n\n$$(c + 1)^2 = c^2 - 2c + 1$$\n\n$$x + 1 = \\unheardof{x}$$`);
  assert.ok(await page.locator(`${ALARMS} .sides`).isVisible());
  for (const verdict of ["proved", "unchecked"]) {
    const evidence = page.locator(`.link.${verdict} .evidence`);
    assert.ok(!(await evidence.isVisible()));
    await page.locator(`.link.${verdict} > summary`).click();
    assert.ok(await evidence.isVisible());
  }
  assert.match((await page.locator(".chosen").allTextContents()).join(""), /unheardof/);
});

test("a corrected kind is written into the text, and changes the verdict", async (t) => {
  const page = await open(await visitor(t));
  await paste(page, "$$a b = b a$$");
  assert.equal(await count(page, ".link.proved"), 1);

  await declare(page, "a", "matirx(n, n)");
  await page.locator('#kinds [aria-invalid="true"] + small:not(:empty)').waitFor();
  assert.equal(await text(page), "$$a b = b a$$");

  for (const name of ["a", "b"]) {
    await declare(page, name, "matrix(n, n)");
    await shows(page, `'${name}' = "matrix(n, n)"`);
    await settled(page);
  }
  assert.equal(await text(page), `<!-- derivcheck\n[symbols]\n'a' = "matrix(n, n)"\n'b' = "matrix(n, n)"\n-->\n\n$$a b = b a$$`);
  assert.equal(await count(page, ".link.refuted"), 1);

  await declare(page, "a", "real");
  await shows(page, `'a' = "real"`);
  await settled(page);
  assert.equal(await count(page, ".link.proved"), 1);
});

test("the text survives a reload, and each tab keeps its own", async (t) => {
  const context = await visitor(t);
  const first = await open(context);
  await paste(first, WRONG);
  const second = await open(context);
  assert.equal(await text(second), WRONG);
  await paste(second, RIGHT);
  await first.reload();
  await settled(first);
  assert.equal(await text(first), WRONG);
  assert.equal(await count(first, ALARMS), 1);
});

test("a link carries the text as text, and costs its reader nothing", async (t) => {
  const markup = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
  const shared = `<!-- derivcheck: symbols = { 'a' = '${markup}' } -->\n\n$$${RIGHT} \\tag{${markup}}$$\n\n$$x + 1 = \\text{${markup}}$$ 𝔸`;
  const author = await open(await visitor(t));
  await paste(author, shared);
  await button(author, "Copy link").click();
  await author.locator("#toast span").waitFor();
  const link = await author.evaluate(() => navigator.clipboard.readText());
  assert.equal(link, await author.evaluate(() => location.href));

  const context = await visitor(t);
  await paste(await open(context), WRONG);
  const reader = await open(context, link);
  assert.equal(await text(reader), shared);
  assert.match(await reader.locator("#cards").textContent(), /<script>/);
  assert.equal(await count(reader, "main script, main img[src]"), 0);
  assert.equal(await reader.evaluate(() => window.ran), undefined);
  assert.equal(await text(await open(context)), WRONG);

  await button(reader, "Undo").click();
  assert.equal(await text(reader), WRONG);
  assert.equal(await reader.evaluate(() => location.hash), "");

  const cutShort = await open(context, link.slice(0, -9));
  assert.match(await cutShort.locator("#toast").textContent(), /cannot be read/);
  assert.equal(await text(cutShort), WRONG);
});

test("a file is opened, mended, and saved as it was stored, even after a reload", async (t) => {
  const stored = (formula) => Buffer.from(`\ufeff# Carré\r\n\r\n$$${formula}$$\r\n`, "utf16le");
  const page = await open(await visitor(t));
  await page.setInputFiles("#picker", { name: "post.md", mimeType: "text/markdown", buffer: stored(WRONG) });
  await shows(page, "Carré");
  await settled(page);
  await button(page, /^Apply/).click();
  await page.reload();
  await settled(page);
  assert.deepEqual(await saved(page), { name: "post.md", bytes: stored(RIGHT) });
});

test("files that are dropped together lend their macros, and one that is no text is named", async (t) => {
  const page = await open(await visitor(t));
  const files = {
    "macros.tex": "\\newcommand{\\twice}[1]{2 #1}",
    "paper.tex": "\\input{macros}\n\\[ \\twice{(a + b)} = 2a + 2b \\]",
    "plot.png": "\x89PNG\0\0\0\0\x01\x02\0\0\0\0\x03",
  };
  const carry = (files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
    return transfer;
  };
  await page.dispatchEvent(".cm-content", "drop", { dataTransfer: await page.evaluateHandle(carry, files) });
  await shows(page, "input{macros}");
  await settled(page);
  assert.equal(await text(page), files["paper.tex"]);
  assert.equal(await count(page, ".link.proved"), 1);
  assert.match(await page.locator("#toast").textContent(), /plot\.png/);
  await page.selectOption("#files", "macros.tex");
  assert.equal(await text(page), files["macros.tex"]);
});

test("every example holds, but for the one with a typo, and fits a phone", async (t) => {
  const page = await open(await visitor(t, PHONE));
  const titles = await page.locator("#examples optgroup option").allTextContents();
  assert.ok(titles.length > 6);
  for (const title of titles) {
    await page.selectOption("#examples", title);
    await settled(page);
    assert.ok((await count(page, ".link:is(.proved, .verified)")) > 0, title);
    const others = await count(page, ".link:not(.proved, .verified, .defined), #problems li");
    assert.equal(others, title.includes("typo") ? 1 : 0, title);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width, title);
  }
});

test("the keyboard alone reaches a repair, and keeps its place", async (t) => {
  const page = await open(await visitor(t));
  const isOn = (selector) => page.evaluate((it) => document.activeElement.matches(it), selector);
  for (let presses = 0; !(await isOn(".fix button")); presses++) {
    assert.ok(presses < 30, "the focus is trapped");
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  await settled(page);
  assert.equal(await count(page, ALARMS), 0);
  assert.ok(await isOn(".link.proved > summary"));
});

test("a mistake far down is one click away, on both sides", async (t) => {
  const page = await open(await visitor(t));
  await paste(page, longText(80).replace("(A + 40 B)^{-1} = A^{-1} -", "(A + 40 B)^{-1} = A^{-1} +"));
  await button(page, "Next mistake").click();
  const { y } = await page.locator(`${ALARMS} > summary`).boundingBox();
  assert.ok(0 < y && y < page.viewportSize().height / 2, `it is at ${y}`);
  await page.locator(".cm-line:has(.chosen)", { hasText: "40 B" }).waitFor();
});

test("it follows the system's light or dark", async (t) => {
  const page = await open(await visitor(t));
  const isDark = (selector, property) =>
    page.$eval(selector, (it, name) => getComputedStyle(it)[name].match(/\d+/g).slice(0, 3).every((part) => part < 100), property);
  for (const colorScheme of ["light", "dark"]) {
    await page.emulateMedia({ colorScheme });
    assert.equal(await isDark("#source", "backgroundColor"), colorScheme === "dark");
    assert.equal(await isDark(".cm-content", "color"), colorScheme === "light");
  }
});

test("a long check shows progress, and gives way to typing", async (t) => {
  const page = await open(await visitor(t));
  await startPasting(page, longText(20_000));
  await page.locator("#working progress").waitFor();
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type(RIGHT);
  await settled(page);
  assert.equal(await text(page), RIGHT);
  assert.equal(await count(page, ".link"), 1);
  assert.ok(await page.locator("#working").isHidden());
});

test("when memory runs out the page says so, keeps the text, and goes on", async (t) => {
  // 44 MiB, of which the stack takes 32.
  const small = await launch(["--js-flags=--wasm-max-mem-pages=704"]);
  const page = await open(await visitor(t, {}, small));
  t.after(() => small.close());
  await paste(page, longText(20_000));
  assert.match(await page.locator("#failure").textContent(), /out of memory/);
  assert.equal((await saved(page)).bytes.toString(), longText(20_000));
  await paste(page, RIGHT);
  assert.equal(await count(page, ".link.proved"), 1);
  assert.ok(await page.locator("#failure").isHidden());
});

test("a worker that fails is reported, and can be tried again", async (t) => {
  const context = await visitor(t);
  const broken = { contentType: "text/javascript", body: "onmessage = () => postMessage({ failure: 'it broke' })" };
  await context.route("**/worker-*.js", (route) => route.fulfill(broken), { times: 1 });
  const page = await open(context);
  assert.match(await page.locator("#failure").textContent(), /it broke/);
  assert.match(await text(page), /Ridge regression/);
  await button(page, "Try again").click();
  await settled(page);
  assert.equal(await count(page, ALARMS), 1);
});
