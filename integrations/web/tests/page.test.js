// One text on the page, as a user meets it.

import assert from "node:assert/strict";
import { test } from "node:test";

import { launch, settled } from "../scripts/browser.js";
import { ALARMS, RIGHT, WRONG, button, count, open, paste, pick, saved, shows, startPasting, text, visitor, words } from "./visitor.js";

const PHONE = { viewport: { width: 320, height: 640 }, hasTouch: true };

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
    "Chat answer": `Here it is:\n\n[\n${WRONG}\n]`,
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

test("the table of symbols forgets a half-made correction with its text", async (t) => {
  const page = await open(await visitor(t));
  await paste(page, "$$a b = b a$$");
  await declare(page, "a", "matirx(n, n)");
  await page.locator('#kinds [aria-invalid="true"]').waitFor();
  await paste(page, "$$a + b = b + a$$");
  assert.equal(await count(page, '#kinds [aria-invalid="true"]'), 0);
  assert.equal(await page.getByLabel("Kind of a", { exact: true }).inputValue(), "real");

  await page.getByLabel("Kind of b", { exact: true }).fill("positive");
  await pick(page, { "new.md": "$$b + 1 = 1 + b$$" });
  assert.equal(await text(page), "$$b + 1 = 1 + b$$");
});

test("the headline counts every claim, and never says that all is well when nothing was checked", async (t) => {
  const page = await open(await visitor(t));
  const unjudged = "$$x + 1 = \\unheardof{x}$$";
  const headlines = [
    [`$$${RIGHT}$$`, "1 claim holds, none looks wrong", ""],
    [`$$${RIGHT}$$\n\n$$(c + 1)^2 = c^2 - 2c + 1$$\n\n${unjudged}`, "1 claim looks wrong, 1 holds, 1 was not judged", ""],
    [unjudged, "Nothing was checked: 1 claim was not judged", ""],
    [`$$${RIGHT}`, "Nothing was checked", "1 problem in reading the text may hide more."],
    ["\\section{A}\n\\input{one}", "Nothing was checked", "one.tex was not found."],
    [`$$${RIGHT}$$\n\nSolve $$x^2 + 3x = 7$$`, "1 claim holds, none looks wrong", "1 equation was taken to make no claim."],
    ["2x + 3 = 11", "1 claim looks wrong", ""],
  ];
  for (const [pasted, ...wanted] of headlines) {
    await paste(page, pasted);
    assert.deepEqual([await words(page, "#headline"), await words(page, "#gaps")], wanted);
  }
});

test("where the format is in doubt and matters, the page asks", async (t) => {
  const page = await open(await visitor(t));
  await paste(page, `**Squares**\n\n$$${RIGHT}$$\n\n% $2 + 2 = 5$`);
  assert.match(await words(page, ".question"), /Is this Markdown or LaTeX\?/);
  assert.equal(await count(page, ".link"), 2);
  await button(page, "LaTeX").click();
  await settled(page);
  assert.deepEqual([await count(page, ".link"), await count(page, ".question")], [1, 0]);
});

test("below a picture that is written into the text, the mark stands beside its line", async (t) => {
  const page = await open(await visitor(t));
  await pick(page, { "plot.md": `![plot](data:image/png;base64,${"iVBORw0K".repeat(9000)})\n\n$$${WRONG}$$` });
  const [mark, line] = await Promise.all([".cm-lint-marker", ".cm-line:has(.cm-lintRange)"].map((it) => page.locator(it).boundingBox()));
  assert.ok(line.y <= mark.y && mark.y < line.y + line.height && mark.y < 300, `it is at ${mark.y}, and its line at ${line.y}`);
});

test("a double click applies one repair, and leaves the way back", async (t) => {
  const page = await open(await visitor(t));
  const before = await text(page);
  await button(page, /^Apply/).dblclick();
  await settled(page);
  await page.locator("#toast").getByRole("button", { name: "Undo" }).click();
  assert.equal(await text(page), before);
});

test("every example holds, but for the one with a typo, and fits a phone", async (t) => {
  const page = await open(await visitor(t, PHONE));
  const titles = await page.locator("#examples optgroup option").allTextContents();
  assert.ok(titles.length > 6);
  assert.deepEqual(await page.$$eval("#top nav > *", (all) => all.filter((it) => it.scrollWidth > it.clientWidth).map((it) => it.id)), []);
  for (const title of titles) {
    await page.selectOption("#examples", title);
    await settled(page);
    assert.ok((await count(page, ".link:is(.proved, .verified)")) > 0, title);
    const others = await count(page, ".link:not(.proved, .verified, .defined), #notices li");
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
  assert.equal(await words(page, "#headline"), "Checking…");
  await page.keyboard.press("ControlOrMeta+a");
  await page.keyboard.type(RIGHT);
  await settled(page);
  assert.equal(await text(page), RIGHT);
  assert.equal(await count(page, ".link"), 1);
  assert.ok(await page.locator("#working").isHidden());
});

test("when memory runs out the page says so, keeps the text, and goes on", async (t) => {
  // 44 MiB, of which the stack takes 32.
  const small = await launch({ args: ["--js-flags=--wasm-max-mem-pages=704"] });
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
