// Each way in which a text could be lost, or shared unawares.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { test } from "node:test";

import { settled } from "../scripts/browser.js";
import { ALARMS, RIGHT, WRONG, button, copyLink, count, open, paste, pick, reload, saved, shows, text, typeAtEnd, visitor, words } from "./visitor.js";

const MINE = `My own: $$${WRONG}$$`;

async function bringBack(page, caption) {
  await button(page, "Recent").click();
  await page.locator("#recent .choice", { hasText: caption }).first().click();
  await page.locator("#recent").waitFor({ state: "hidden" });
  await settled(page);
}

async function strangersLink(t) {
  const stranger = await open(await visitor(t));
  await paste(stranger, `Theirs: $$${RIGHT}$$`);
  return (await copyLink(stranger)).link;
}

const REPLACEMENTS = {
  "an example": (page) => page.selectOption("#examples", "Bare formulas"),
  "New": (page) => button(page, "New").click(),
  "a file": (page) => pick(page, { "post.md": `$$${RIGHT}$$` }),
  "a text that is pasted over it": (page) => paste(page, RIGHT),
  "deleting it all": async (page) => {
    for (const key of ["ControlOrMeta+a", "Delete"]) await page.keyboard.press(key);
  },
  "a link": async (page, t) => {
    await page.evaluate((link) => (location.href = link), await strangersLink(t));
    await shows(page, "Theirs");
  },
};

for (const [way, replace] of Object.entries(REPLACEMENTS)) {
  test(`a text outlives ${way}, an edit and a reload`, async (t) => {
    const page = await open(await visitor(t));
    await paste(page, MINE);
    await replace(page, t);
    await typeAtEnd(page, "x");
    const replacement = await text(page);
    assert.doesNotMatch(replacement, /My own/);
    await reload(page);
    assert.equal(await text(page), replacement);
    await bringBack(page, "My own");
    assert.equal(await text(page), MINE);
  });
}

test("going back with Undo never puts an older state of a text over a newer", async (t) => {
  const page = await open(await visitor(t));
  await paste(page, MINE);
  await button(page, "New").click();
  await bringBack(page, "My own");
  await typeAtEnd(page, " Later.");
  await button(page, "New").click();
  for (let step = 0; step < 3; step++) await page.click("#undo");
  await typeAtEnd(page, "x");
  await bringBack(page, "My own");
  assert.equal(await text(page), `${MINE} Later.`);
});

test("no tab writes over the text of another", async (t) => {
  const context = await visitor(t);
  const first = await open(context);
  await paste(first, MINE);
  const second = await open(context);
  await typeAtEnd(second, " Second.");
  await typeAtEnd(await open(context, await strangersLink(t)), "x");
  await first.bringToFront();
  await typeAtEnd(first, " First.");
  for (const [page, ending] of [[first, " First."], [second, " Second."]]) {
    await reload(page);
    assert.equal(await text(page), MINE + ending);
    await page.close();
  }
  const later = await open(context);
  await bringBack(later, "Second.");
  assert.equal(await text(later), `${MINE} Second.`);
});

test("a text that is pasted over a file has neither its name nor its format, and undo brings both back", async (t) => {
  const page = await open(await visitor(t));
  await pick(page, { "paper.tex": `\\[ ${RIGHT} \\]\r\n` });
  await paste(page, `# At 5% a year\n\nAt 5% it is $$${WRONG}$$`);
  assert.deepEqual([await words(page, "#name"), await count(page, ALARMS)], ["", 1]);
  await page.keyboard.press("ControlOrMeta+z");
  assert.deepEqual(await saved(page), { name: "paper.tex", bytes: Buffer.from(`\\[ ${RIGHT} \\]\r\n`) });
});

test("a text of megabytes is kept too", async (t) => {
  const long = "Some words.\n".repeat(480_000);
  const page = await open(await visitor(t));
  await pick(page, { "long.md": long });
  await typeAtEnd(page, "x");
  await page.waitForFunction(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await reload(page);
  assert.ok((await saved(page)).bytes.equals(Buffer.from(`${long}x`)));
});

test("if the browser keeps nothing, that stays on the screen and leaving is questioned", async (t) => {
  const page = await open(await visitor(t));
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {
      throw new DOMException("It is full.", "QuotaExceededError");
    };
  });
  await paste(page, MINE);
  await copyLink(page);
  await page.selectOption("#examples", "Bare formulas");
  assert.match(await page.locator("#unkept:visible").textContent(), /cannot keep “My own/);
  assert.equal(await page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true }))), false);
  await bringBack(page, "My own");
  assert.equal(await text(page), MINE);
});

test("the one text that the page used to keep joins the list, and the user can delete it", async (t) => {
  const page = await open(await visitor(t));
  await page.evaluate((text) => localStorage.setItem("derivcheck.draft", JSON.stringify({ text, name: null, companions: [] })), MINE);
  await reload(page);
  await bringBack(page, "My own");
  assert.equal(await text(page), MINE);
  await button(page, "New").click();
  await button(page, "Recent").click();
  page.once("dialog", (dialog) => dialog.accept());
  await button(page, /^Delete My own/).click();
  await page.locator("#recent li").waitFor({ state: "detached" });
  await reload(page);
  await button(page, "Recent").click();
  await page.locator("#recent").waitFor();
  assert.equal(await count(page, "#recent li"), 0);
});

test("a link carries the text as text, and costs its reader nothing", async (t) => {
  const markup = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>';
  const shared = `<!-- derivcheck: symbols = { 'a' = '${markup}' } -->\n\n$$${RIGHT} \\tag{${markup}}$$\n\n$$x + 1 = \\text{${markup}}$$ 𝔸`;
  const author = await open(await visitor(t));
  await paste(author, shared);
  const { message, link } = await copyLink(author);
  assert.match(message, /It holds this text and nothing else/);

  const context = await visitor(t);
  await paste(await open(context), WRONG);
  const reader = await open(context, link);
  assert.equal(await text(reader), shared);
  assert.match(await words(reader, "#cards"), /<script>/);
  assert.equal(await count(reader, "main script, main img[src]"), 0);
  assert.equal(await reader.evaluate(() => window.ran), undefined);

  await button(reader, "Undo").click();
  assert.equal(await text(reader), WRONG);
  assert.equal(await reader.evaluate(() => location.hash), "");

  const cutShort = await open(context, link.slice(0, -9));
  await cutShort.locator("#toast", { hasText: "cannot be read" }).waitFor();
  assert.equal(await text(cutShort), WRONG);
});

test("the longest link that is made can be opened, and a longer one is refused", async (t) => {
  const noise = (lines) => Array.from({ length: lines }, (_, nth) => createHash("sha256").update(`${nth}`).digest("base64url")).join("\n");
  const page = await open(await visitor(t));
  await pick(page, { "noise.md": `Noise\n${noise(21_500)}` });
  const { link } = await copyLink(page);
  assert.ok(link.length > 950_000, `it has ${link.length} characters`);
  await shows(await open(await visitor(t), link), "Noise");

  await pick(page, { "noise.md": noise(24_000) });
  assert.deepEqual(await copyLink(page), { message: "No link was made: it would be too long for a browser to open. Save your work, and send the file.", link: "nothing" });
});
