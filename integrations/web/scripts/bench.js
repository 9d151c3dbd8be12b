// Measures the built site: its download, the time to its first verdict, and its speed beside the
// command's. Arguments are further documents to time.

import { readFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { gzipSync } from "node:zlib";

import { PATIENCE_MS, checkInWorkers, command, launch, settled, start } from "./browser.js";
import { DIST, ROOT, WEB } from "./paths.js";

const OPENINGS = 5;
const CHECKS = 9;

async function median(runs, measure) {
  const values = [];
  while (values.length < runs) values.push(await measure());
  return values.sort((a, b) => a - b)[runs >> 1];
}

/** In a new browser, so that nothing is cached or compiled. */
async function firstVerdict(address, fetched) {
  const browser = await launch();
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  page.context().on("request", (it) => it.url().startsWith(address) && fetched.add(it.url().slice(address.length) || "index.html"));
  await page.addInitScript(() => {
    const look = () => (document.querySelector(".link .mark") ? (window.shownAt = performance.now()) : requestAnimationFrame(look));
    look();
  });
  await page.goto(address);
  await settled(page);
  const time = await (await page.waitForFunction(() => window.shownAt)).jsonValue();
  await browser.close();
  return time;
}

const site = await start();
const fetched = new Set();
const opening = await median(OPENINGS, () => firstVerdict(site.address, fetched));
const download = [...fetched].reduce((sum, name) => sum + gzipSync(readFileSync(join(DIST, name))).length, 0);
console.log(`download: ${(download / 1e6).toFixed(2)} MB with gzip, in ${fetched.size} files`);
console.log(`first verdict: ${(opening / 1000).toFixed(2)} s\n`);

console.log("| document | links | the command | the page | ratio |\n| --- | ---: | ---: | ---: | ---: |");
const page = await site.browser.newPage();
await page.goto(`${site.address}licences.txt`);
const own = [join(ROOT, "examples/post.md"), join(WEB, "examples/completing-the-square.md"), join(WEB, "examples/evidence.tex")];
for (const path of [...own, ...process.argv.slice(2).map((it) => resolve(process.env.INIT_CWD ?? "", it))]) {
  const draft = { name: basename(path), text: readFileSync(path, "utf8") };
  let links;
  const native = await median(CHECKS, () => {
    const started = performance.now();
    links = command([path], ROOT, { RAYON_NUM_THREADS: "1" }).results.length;
    return performance.now() - started;
  });
  const web = await median(CHECKS, async () => (await checkInWorkers(page, [draft]))[0].time);
  console.log(`| \`${draft.name}\` | ${links} | ${native.toFixed(0)} ms | ${web.toFixed(0)} ms | ${(web / native).toFixed(1)} |`);
}
await site.stop();
