// The WebAssembly build must judge as the command does.

import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";

import { parse } from "smol-toml";

import { PATIENCE_MS, checkInWorkers, command, start } from "../scripts/browser.js";
import { ROOT } from "../scripts/paths.js";

const scratch = mkdtempSync(join(tmpdir(), "derivcheck-"));
let site, page;

before(async () => {
  site = await start();
  page = await site.browser.newPage();
  await page.goto(`${site.address}licences.txt`, { timeout: PATIENCE_MS });
});

after(async () => {
  await site?.stop();
  rmSync(scratch, { recursive: true });
});

function filesBelow(folder) {
  const names = readdirSync(join(ROOT, folder), { recursive: true }).map((name) => `${folder}/${name}`);
  return names.filter((name) => statSync(join(ROOT, name)).isFile()).map((name) => ({ name, text: readFileSync(join(ROOT, name), "utf8") }));
}

/** `asked` is what the page is given to check the same files. */
async function compare(context, drafts, cwd, asked = drafts) {
  const { results } = command(drafts.map((it) => it.name), cwd);
  assert.ok(results.length >= drafts.length && drafts.length > 0, "there is too little to compare");
  const describe = (name, links) => links.map((it, nth) => `${name} ${nth + 1}: ${it.verdict}${it.assumptions.length ? ", assuming" : ""}`);
  const cards = (await checkInWorkers(page, asked)).flatMap(({ view }) => view.cards);
  assert.deepEqual(
    drafts.flatMap(({ name }) => describe(name, cards.filter((card) => card.file === name).flatMap((card) => card.links))),
    drafts.flatMap(({ name }) => describe(name, results.filter((it) => it.file === name))),
  );
  context.diagnostic(`${results.length} links in ${drafts.length} files`);
}

test("derivations/", async (context) => {
  const companions = filesBelow("derivations").filter(({ name }) => name.endsWith(".toml"));
  const steps = companions.filter(({ name, text }) => name.endsWith(".toml") && text.includes("[[step]]"));
  await compare(context, steps, ROOT, [{ ...steps[0], companions: companions.filter((it) => it !== steps[0]) }]);
});

test("tests/documents/", async (context) => {
  const topics = filesBelow("tests/documents").filter(({ name }) => name.endsWith(".toml"));
  // A document with marked slips is a bare string, and is compared as it is meant and with all its slips.
  const versions = (marked) => ["$1", "$2"].map((side) => marked.replace(/«([^¦»]*)¦([^¦»]*)[^»]*»/g, side));
  const documentsOf = ([title, post]) => {
    if (typeof post === "string") return versions(post).map((text) => [title, text]);
    // A lint has lists of marked documents.
    const texts = post.text ? [post.text] : Object.values(post).flat().flatMap(versions);
    return texts.map((text) => [`${title}.md`, text]);
  };
  const posts = topics.flatMap(({ text }) => (parse(text).step ? [["steps.toml", text]] : Object.entries(parse(text)).flatMap(documentsOf)));
  const drafts = posts.map(([title, text], nth) => ({ name: `${nth}-${title.replace(/[^\w.-]/g, "")}`, text }));
  for (const { name, text } of drafts) writeFileSync(join(scratch, name), text);
  await compare(context, drafts, scratch);
});
