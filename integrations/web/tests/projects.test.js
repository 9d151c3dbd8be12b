// Files, folders, zips and notebooks, from opening to saving.

import assert from "node:assert/strict";
import { test } from "node:test";

import { IN_FIREFOX, command, settled } from "../scripts/browser.js";
import { ALARMS, RIGHT, WRONG, button, copyLink, count, onDisk, open, paste, pick, python, reload, saved, shows, text, typeAtEnd, visitor, words } from "./visitor.js";

const PAPER = {
  "main.tex": "\\documentclass{article}\n\\input{tex/macros}\n\\begin{document}\n\\input{sections/one}\n\\input{sections/two}\n\\bibliography{refs}\n\\end{document}\n",
  "sections/one.tex": "\\section{One}\r\nFirst,\n\\[ \\twice{(x + y)} = 2x + 2y \\]\r\nand \\[ (c + 1)^2 = c^2 - 2c + 1 \\]\n",
  "sections/two.tex": `\\section{Two}\n\\[ ${WRONG} \\]\n`,
  "tex/macros.tex": "\\newcommand{\\twice}[1]{2 #1}\n",
  "figures/größe.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 1, 0xff]),
  "refs.bib": "@misc{private}\n",
  "notes.tex": "A private remark.\n",
};
const MENDED = PAPER["sections/one.tex"].replace("- 2c", "+ 2c");

function zipped(files, more = "") {
  const program = `
import io, json, sys, zipfile
out = io.BytesIO()
with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as z:
    for name, data in json.load(sys.stdin):
        z.writestr(zipfile.ZipInfo(name, (2020, 2, 3, 4, 5, 6)), bytes(data), None if name.endswith("png") else 8)
    ${more}
sys.stdout.buffer.write(out.getvalue())`;
  return python(program, JSON.stringify(Object.entries(files).map(([name, it]) => [name, [...Buffer.from(it)]])));
}

/** The entries in order, each with its contents and how it is stored. */
function unzipped(bytes) {
  const program = `
import io, json, sys, zipfile
z = zipfile.ZipFile(io.BytesIO(sys.stdin.buffer.read()))
stored = lambda i: [i.date_time, i.compress_type, i.compress_size, i.external_attr, z.comment.decode()]
json.dump([dict(name=i.filename, hex=z.read(i).hex(), stored=stored(i)) for i in z.infolist()], sys.stdout)`;
  return JSON.parse(python(program, bytes));
}

const hex = (contents) => Buffer.from(contents).toString("hex");
const contentsOf = (bytes) => Object.fromEntries(unzipped(bytes).map((it) => [it.name, it.hex]));
const inHex = (files) => Object.fromEntries(Object.entries(files).map(([name, it]) => [name, hex(it)]));
const fileList = (page) => page.$$eval("#files .choice", (all) => all.map((it) => it.ariaLabel));

test("Overleaf's zip is checked as the command does, mended across files, and saved with the rest as it was", async (t) => {
  const original = zipped({ "sections/": "", ...PAPER }, 'z.comment = b"a comment"');
  const page = await open(await visitor(t));
  await pick(page, { "paper.zip": original });
  assert.equal(await words(page, "#name"), "main.tex");
  assert.equal(await words(page, "#headline"), "2 claims look wrong, 1 holds");
  const verdicts = await page.$$eval(".link .verdict", (all) => all.map((it) => it.textContent));
  assert.deepEqual(verdicts, command(["main.tex"], onDisk(PAPER)).results.map((it) => it.verdict));
  assert.deepEqual((await saved(page)).bytes, original);

  for (const name of ["sections/one.tex", "sections/two.tex", "sections/one.tex"]) {
    await button(page, "Next mistake").click();
    assert.equal(await words(page, "#name"), name);
    assert.equal(await words(page, "article:has(.current) .origin"), name);
  }
  await button(page, /^main\.tex:/).click();
  await button(page, /^Apply/).click();
  await settled(page);
  await button(page, /^main\.tex:/).click();
  await reload(page);
  assert.deepEqual(await fileList(page), [
    "main.tex: no claims",
    "notes.tex: not part of this check",
    "sections/one.tex: 2 claims hold, none looks wrong; not saved",
    "sections/two.tex: 1 claim looks wrong",
    "tex/macros.tex: no claims",
  ]);

  const { name, bytes } = await saved(page);
  assert.equal(name, "paper.zip");
  const [before, after] = [original, bytes].map(unzipped);
  const isOther = (entry) => entry.name !== "sections/one.tex";
  assert.deepEqual(after.filter(isOther), before.filter(isOther));
  assert.equal(contentsOf(bytes)["sections/one.tex"], hex(MENDED));
  assert.equal(await count(page, ".unsaved"), 0);
});

test("an archive that is too large, leads outside or is damaged is refused, and the text stays", async (t) => {
  const understated = zipped({ "main.tex": "a".repeat(5000) });
  for (const [signature, offset] of [["PK\x03\x04", 22], ["PK\x01\x02", 24]]) understated.writeUInt32LE(10, understated.indexOf(signature) + offset);
  const archives = [
    [zipped({ "main.tex": "", "../outside.tex": "" }), /\.\.\/outside\.tex leads outside the project/],
    [zipped({ "/top.tex": "" }), /leads outside the project/],
    [zipped({ "a.tex": "", "./a.tex": "" }), /two entries named a\.tex/],
    [zipped({}, 'for n in range(5001): z.writestr(f"{n}.tex", "")'), /limit of 5,000 files/],
    [zipped({}, 'z.writestr("zeros.tex", bytes(201 << 20), compresslevel=1)'), /limit of 200 MiB/],
    [zipped({ "plot.png": "" }), /no text in it/],
    [understated, /not opened/],
    [zipped(PAPER).subarray(0, 300), /not opened/],
  ];
  const page = await open(await visitor(t));
  await paste(page, WRONG);
  for (const [archive, cause] of archives) {
    await pick(page, { "paper.zip": archive });
    assert.match(await words(page, "#toast"), cause);
    assert.equal(await text(page), WRONG);
    await button(page, "Close").click();
  }
});

test("a folder keeps its paths, be it picked or dropped", { skip: IN_FIREFOX && "no folder can be handed to it" }, async (t) => {
  const folder = onDisk({ ...PAPER, ".git/config": "[core]" });
  const drop = async (page) => {
    const session = await page.context().newCDPSession(page);
    const data = { items: [], files: [folder], dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"]) await session.send("Input.dispatchDragEvent", { type, x: 300, y: 300, data });
  };
  for (const give of [drop, (page) => page.setInputFiles("#folder-picker", folder)]) {
    const page = await open(await visitor(t));
    await give(page);
    await shows(page, "documentclass");
    await settled(page);
    assert.equal(await words(page, "#headline"), "2 claims look wrong, 1 holds");
    const { name, bytes } = await saved(page);
    assert.deepEqual([name, contentsOf(bytes)], ["paper.zip", inHex(PAPER)]);
  }
});

test("files are added one by one, and go where the paper asks for them", async (t) => {
  const page = await open(await visitor(t));
  await pick(page, { "main.tex": PAPER["main.tex"] });
  assert.equal(await words(page, "#gaps"), "sections/one.tex, sections/two.tex and tex/macros.tex were not found.");
  await pick(page, { "one.tex": PAPER["sections/one.tex"], "macros.tex": PAPER["tex/macros.tex"] });
  assert.equal(await words(page, "#gaps"), "sections/two.tex was not found.");
  // The test hands over the file, so no dialog is to open.
  await page.$eval("#input-picker", (it) => it.addEventListener("click", (event) => event.preventDefault()));
  await button(page, "Add sections/two.tex").click();
  await pick(page, { "index.tex": PAPER["sections/two.tex"] }, "#input-picker");
  assert.deepEqual([await words(page, "#headline"), await words(page, "#gaps")], ["2 claims look wrong, 1 holds", ""]);

  await button(page, /^Apply/).click();
  const alone = await saved(page, () => button(page, "Save sections/one.tex alone").click());
  assert.deepEqual(alone, { name: "one.tex", bytes: Buffer.from(MENDED) });
  assert.deepEqual(Object.keys(contentsOf((await saved(page)).bytes)).sort(), ["main.tex", "sections/one.tex", "sections/two.tex", "tex/macros.tex"]);
});

test("a link takes only the files that the check needs, and names them", async (t) => {
  const author = await open(await visitor(t));
  await pick(author, { "paper.zip": zipped(PAPER) });
  const { message, link } = await copyLink(author);
  assert.match(message, /main\.tex, sections\/one\.tex, sections\/two\.tex and tex\/macros\.tex, and no other file/);
  const reader = await open(await visitor(t), link);
  assert.equal(await words(reader, "#headline"), "2 claims look wrong, 1 holds");
  assert.deepEqual(Object.keys(contentsOf((await saved(reader)).bytes)).sort(), ["main.tex", "sections/one.tex", "sections/two.tex", "tex/macros.tex"]);

  await paste(author, `$$${RIGHT}$$`);
  assert.match((await copyLink(author)).message, /of main\.tex, and no other file/);
});

test("Undo takes back a repair in another file before it leaves the paper, and Redo returns", async (t) => {
  const page = await open(await visitor(t));
  await pick(page, { "paper.zip": zipped(PAPER) });
  for (const name of ["Next mistake", /^Apply/, "Next mistake"]) await button(page, name).click().then(() => settled(page));
  assert.equal(await words(page, "#name"), "sections/two.tex");
  await page.click("#undo");
  await settled(page);
  assert.deepEqual([await words(page, "#name"), await words(page, "#headline")], ["sections/one.tex", "2 claims look wrong, 1 holds"]);
  await page.click("#undo");
  assert.match(await words(page, "#toast"), /kept under Recent/);
  await page.click("#redo");
  assert.equal(await words(page, "#name"), "sections/one.tex");
});

test("taking back a paste over one file leaves the later edits of another", async (t) => {
  const page = await open(await visitor(t));
  await pick(page, { "paper.zip": zipped(PAPER) });
  await button(page, /^sections\/one\.tex:/).click();
  await paste(page, "Something else.");
  await button(page, /^sections\/two\.tex:/).click();
  await typeAtEnd(page, "Later.");
  await button(page, /^sections\/one\.tex:/).click();
  await page.click("#undo");
  assert.deepEqual(contentsOf((await saved(page)).bytes), inHex({ ...PAPER, "sections/two.tex": `${PAPER["sections/two.tex"]}Later.` }));
});

test("whatever the paper inputs is checked, and a document that it leaves aside is named", async (t) => {
  const paper = (body) => `\\documentclass{article}\n\\begin{document}\n${body}\n\\end{document}\n`;
  const files = { "main.tex": paper("\\input{made/result.out}"), "made/result.out": `\\[ ${WRONG} \\]`, "main.log": "$x = 1$", "supplement.tex": paper("$1 + 1 = 3$") };
  const page = await open(await visitor(t));
  await pick(page, { "paper.zip": zipped(files) });
  assert.deepEqual(await fileList(page), ["main.tex: no claims", "supplement.tex: not part of this check", "made/result.out: 1 claim looks wrong"]);
  assert.equal(await words(page, "#gaps"), "The equations in supplement.tex are not part of this check.");
});

test("Typst, a PDF and a Word file are refused, with what to give instead", async (t) => {
  const page = await open(await visitor(t));
  for (const name of ["paper.typ", "paper.pdf", "paper.docx"]) {
    await pick(page, { [name]: "$ y^12 = 2 y $" });
    assert.match(await words(page, "#toast"), new RegExp(`^${name} was not opened.*reads LaTeX`));
  }
});

test("a zip that the browser had no room for is not saved as if it were whole", async (t) => {
  const page = await open(await visitor(t));
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value) {
      if (this.name === "originals") throw new DOMException("It is full.", "QuotaExceededError");
      return put.call(this, value);
    };
  });
  await pick(page, { "paper.zip": zipped(PAPER) });
  await page.locator("#unkept").waitFor();
  const later = await open(page.context());
  assert.equal((await saved(later)).name, "paper-text-only.zip");
  assert.match(await words(later, "#toast"), /holds only the texts/);
});

test("a file is mended and saved as it was stored, even after a reload", async (t) => {
  const stored = (formula) => Buffer.from(`\ufeff# Carré\r\n\n$$${formula}$$\r\nThe end.\r`, "utf16le");
  const page = await open(await visitor(t));
  await pick(page, { "post.md": stored(WRONG) });
  await button(page, /^Apply/).click();
  await settled(page);
  await reload(page);
  assert.ok(await page.isVisible("#unsaved"));
  assert.deepEqual(await saved(page, () => page.keyboard.press("ControlOrMeta+s")), { name: "post.md", bytes: stored(RIGHT) });
  await page.locator("#unsaved").waitFor({ state: "hidden" });
});

function notebook(formula) {
  const program = `
import sys, nbformat
from nbformat import v4
plot = v4.new_output("display_data", {"image/png": "iVBORw0K" * 5000})
cells = [v4.new_code_cell("plot(x)", outputs=[plot], id="a"), v4.new_markdown_cell("Déjà vu:\\n\\n" + sys.stdin.read(), id="b")]
nbformat.write(v4.new_notebook(cells=cells), sys.stdout)`;
  return python(program, formula);
}

test("a notebook is edited by hand as its cells, and stays one that nbformat accepts", async (t) => {
  const [start, typed] = ["$$x", "^\\top x \\lambda = \\lambda \\|x\\|^2$$ \"so\""];
  const page = await open(await visitor(t));
  await pick(page, { "notes.ipynb": notebook(start) });
  await typeAtEnd(page, typed);
  const shown = `Cell 1 · code\nplot(x)\nCell 2 · Markdown\nDéjà vu:\n\n${start}${typed}`;
  assert.equal(await text(page), shown);
  assert.equal(await words(page, "#headline"), "1 claim holds, none looks wrong");

  // The border between two cells cannot be rubbed out.
  await page.locator(".cm-line", { hasText: "Déjà" }).click();
  for (const key of ["Home", "Backspace", "Backspace"]) await page.keyboard.press(key);
  assert.equal(await text(page), shown);

  const { bytes } = await saved(page);
  python("import json, sys, nbformat; nbformat.validate(json.load(sys.stdin))", bytes);
  assert.equal(bytes.toString(), notebook(start + typed).toString());
});

test("a notebook that is pasted or linked is shown as cells too, and its link holds no output", async (t) => {
  const page = await open(await visitor(t));
  await paste(page, notebook(`$$${WRONG}$$`).toString(), "Cell 2");
  const reader = await open(await visitor(t), (await copyLink(page)).link);
  assert.equal(await count(reader, ALARMS), 1);
  await button(reader, /^Apply/).click();
  const { bytes } = await saved(reader);
  python("import json, sys, nbformat; nbformat.validate(json.load(sys.stdin))", bytes);
  assert.deepEqual(JSON.parse(bytes).cells.map((it) => it.outputs ?? it.source.at(-1)), [[], `$$${RIGHT}$$`]);
});
