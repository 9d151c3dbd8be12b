import assert from "node:assert/strict";
import { after, before, test } from "node:test";

import { until, Workbench } from "./workbench.mjs";

const KINDS = "[symbols]\n'a, b' = \"real\"\n";
const chain = (sign) => `(a + b)^2 = a^2 + 2ab ${sign} b^2 = (b + a)(a + b)`;
const NOTEBOOK = {
  nbformat: 4,
  nbformat_minor: 5,
  metadata: {},
  cells: [
    { id: "a", cell_type: "code", metadata: {}, outputs: [], execution_count: null, source: ["1 + 1"] },
    { id: "b", cell_type: "markdown", metadata: {}, source: ["A square:\n", "\n", `$$${chain("-")}$$`] },
  ],
};
const workbench = new Workbench();

before(() =>
  workbench.start({
    "derivcheck.toml": KINDS,
    "post.md": "# 𝑥 squared\n\n$$a + b = b + a$$\n\n",
    "other.md": "$$a b = b a$$\n",
    "notes.ipynb": JSON.stringify(NOTEBOOK),
  }),
);
after(() => workbench.stop());

const count = (page, summary) => page.locator(`.statusbar-item[aria-label*="derivcheck: ${summary}"]`);

test("a typo is underlined as it is typed, and its quick fix clears it", () =>
  workbench.withFile("post.md", async (page) => {
    const underline = page.locator(".squiggly-error");
    const lines = page.locator(".editor-instance .view-lines");
    await count(page, "1 link: 1 proved").waitFor();
    await lines.getByText("✓").waitFor();
    assert.equal(await underline.count(), 0);

    await lines.click();
    await page.keyboard.press("Control+End");
    await page.keyboard.insertText(`$$${chain("-")}$$`);
    await count(page, "3 links: 2 refuted").waitFor();
    await underline.waitFor();

    await until(page.locator(".marker-widget", { hasText: "the sides differ" }), () => page.keyboard.press("F8"));
    await page.keyboard.press("Escape");
    await until(page.locator(".monaco-hover", { hasText: "left side" }), async () => {
      await page.keyboard.press("Control+k");
      await page.keyboard.press("Control+i");
    });
    const repair = page.locator(".action-widget .monaco-list-row.focused", { hasText: /Change .*- b\^2/ });
    await until(repair, async () => {
      await page.keyboard.press("Escape");
      await page.keyboard.press("Control+.");
    });
    await page.keyboard.press("Enter");
    await count(page, "3 links: 3 proved").waitFor();
    await underline.waitFor({ state: "detached" });
    assert.match(await lines.innerText(), /2ab\s\+\sb\^2/);

    await count(page, "3 links").click();
    const report = page.frameLocator("iframe.webview").frameLocator("#active-frame");
    await report.locator("math").first().waitFor();
    assert.match(await report.locator("body").innerText(), /3\s+proved/);
  }));

test("a notebook's Markdown cells are checked", () =>
  // A notebook that is opened before the extensions are known is shown as plain JSON.
  workbench.withFile("other.md", async (page) => {
    await page.locator('.statusbar-item[aria-label*="derivcheck"]').waitFor();
    await page.getByRole("treeitem", { name: "notes.ipynb" }).dblclick();
    await count(page, "2 links: 2 refuted").waitFor();
  }));
