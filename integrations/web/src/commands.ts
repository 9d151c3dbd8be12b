// Open, Save and Copy link, and what each tells the user.

import { messageOf } from "./checker";
import type { Desk } from "./desk";
import { count, find, listed } from "./dom";
import { arranged, joined, rawNotebook, read } from "./opening";
import type { Picked } from "./picking";
import { saveFile, saveProject } from "./saving";
import { isShared, linkTo, sharedWork } from "./share";
import { announce, tell } from "./toast";
import { type Work, caption, isNotebook, isProject, shownSheet } from "./work";

/** Mail and chat programs may cut a longer link. */
const LONG_LINK = 8000;
const NO_TEXT = "there is no text in it to check. The page reads LaTeX, Markdown, reStructuredText and notebooks, but not PDF, Word or Typst";

async function place(desk: Desk, picked: Picked, mayJoin: boolean): Promise<void> {
  const { work: opened, loose, complaints } = await read(picked, desk.work.sheets, desk.errands);
  if (!opened) throw new Error(complaints.length ? complaints.join(" ").replace(/^.*?: |\.$/g, "") : NO_TEXT);
  const alone = async (): Promise<void> => desk.load((await arranged(opened, loose, desk.errands)).work, "files");
  const before = desk.work;
  // A text that came from no file is no project to add to, and a zip or a folder is one of its own.
  if (!mayJoin || !before.shown || opened.title || (!isProject(before) && opened.sheets.some((it) => it.name === before.shown))) {
    await alone();
  } else {
    const wereLoose = before.title ? [] : before.sheets.map((it) => it.name).filter((it) => !it.includes("/"));
    const { work, moves } = await arranged(joined(before, opened), [...new Set([...wereLoose, ...loose])], desk.errands);
    const added = opened.sheets.map(({ name }) => moves.get(name) ?? name);
    const replaced = added.filter((name) => before.sheets.some((it) => it.name === name));
    desk.load({ ...work, shown: added.includes(work.shown) ? work.shown : (added[0] ?? work.shown) }, "files");
    const news = `Added ${added.length > 3 ? count(added.length, "file") : listed(added)} ${before.title ? "to" : "beside"} ${caption(before)}.`;
    announce(replaced.length ? `${news} The earlier ${listed(replaced)} can be found under Recent.` : news, ["Open alone", () => void alone()]);
  }
  if (complaints.length) announce(complaints.join(" "));
}

export async function open(desk: Desk, picking: Picked | Promise<Picked>, mayJoin = true): Promise<void> {
  const status = find("#opening", HTMLElement);
  let name = "The folder";
  status.hidden = false;
  try {
    const picked = await picking;
    name = picked.folder || (picked.files.length > 1 ? "The selection" : (picked.files[0]?.name ?? name));
    await place(desk, picked, mayJoin);
  } catch (error) {
    announce(`${name} was not opened: ${messageOf(error)}.`);
  } finally {
    status.hidden = true;
  }
}

/** A notebook that was pasted as JSON is opened as its cells. */
export async function unfoldNotebook(desk: Desk): Promise<void> {
  const notebook = rawNotebook(desk.work);
  if (notebook) await open(desk, notebook, false);
}

/** Everything that is open or, given a name, that file alone. */
export async function save(desk: Desk, only?: string): Promise<void> {
  const { work, errands } = desk;
  const sheet = only === undefined && isProject(work) ? undefined : shownSheet({ ...work, shown: only ?? work.shown });
  try {
    const { name, recoded } = await (sheet ? saveFile(work, sheet, desk.format ?? "markdown", errands) : saveProject(work, errands));
    if (desk.work.originals === work.originals) desk.markSaved(sheet ? [sheet] : work.sheets);
    if (work.hasLostOriginals) announce(`${name} holds only the texts. This browser could not keep the pictures, outputs and other files that came with them.`);
    else if (recoded.length) announce(`Saved ${listed(recoded)} in UTF-8, since the encoding that it had cannot hold what you typed.`);
    else tell(`${name} is in your downloads.`);
  } catch (error) {
    announce(`Nothing was saved: ${messageOf(error)}.`);
  }
}

export async function linkedWork(): Promise<Work | undefined> {
  try {
    return isShared(location.hash) ? await sharedWork(location.hash) : undefined;
  } catch {
    // After whatever is shown instead.
    setTimeout(() => announce("The text in this link cannot be read. The link may have been cut short."));
    return undefined;
  }
}

async function share(desk: Desk): Promise<string> {
  const draft = desk.input();
  const needed = draft.companions.length ? await desk.errands.ask({ ask: "needs", draft }) : [draft.name ?? ""];
  const companions = draft.companions.filter(({ name }) => needed.includes(name));
  const link = await linkTo({ ...draft, companions, root: undefined });
  if (!link) return "No link was made: it would be too long for a browser to open. Save your work, and send the file.";
  const whole = isNotebook(draft.text) ? "every cell, but no output, of" : "the whole text, comments too, of";
  const contents = draft.name ? `${whole} ${listed(needed)}${isProject(desk.work) ? ", and no other file" : ""}` : "this text and nothing else";
  const length = link.length > LONG_LINK ? ` At ${count(link.length, "character")}, it may be too long for a chat or an email.` : "";
  const description = `It holds ${contents}. Whoever has the link can read that.${length}`;
  try {
    await navigator.clipboard.writeText(link);
    return `The link is copied. ${description}`;
  } catch {
    history.replaceState(null, "", link);
    return `The link could not be copied, so take it from the address bar. ${description}`;
  }
}

export async function copyLink(desk: Desk): Promise<void> {
  announce(await share(desk).catch((error: unknown) => `No link was made: ${messageOf(error)}.`));
}
