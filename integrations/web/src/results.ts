// The typeset derivation: the report's own cards, with buttons added.

import { count, find, isSplit, make } from "./dom";
import { gaps, headline, tally } from "./headline";
import { type NoticeActions, showNotices } from "./notices";
import type { Card, Fix, Link, View } from "./protocol";
import { type Work, isProject } from "./work";

/** Cards are laid down for this long at a stretch, so that typing goes on. */
const SLICE_MS = 12;
/** From so many on, those without a mistake can be hidden. */
const MANY_CARDS = 8;

export interface Actions extends NoticeActions {
  mend(fix: Fix): void;
  retry(): void;
}

function scope({ roots, files }: View): string {
  if (roots.length !== 1) return count(roots.length, "document");
  return `${roots[0]}${files.length > 1 ? ` and ${count(files.length - 1, "file")} that it reads` : ""}`;
}

export class Results {
  readonly #pane = find("#results", HTMLElement);
  readonly #headline = find("#headline", HTMLElement);
  readonly #gaps = find("#gaps", HTMLElement);
  readonly #scope = find("#scope", HTMLElement);
  readonly #filter = find("#filter", HTMLElement);
  readonly #onlyAlerts = find("input", HTMLInputElement, this.#filter);
  readonly #totals = find("#totals", HTMLElement);
  readonly #legend = find("#legend", HTMLElement);
  readonly #working = find("#working", HTMLElement);
  readonly #failure = find("#failure", HTMLElement);
  readonly #notices = find("#notices", HTMLElement);
  readonly #empty = find("#empty", HTMLElement);
  readonly #list = find("#cards", HTMLElement);
  readonly #next = find("#next", HTMLElement);
  readonly #actions: Actions;
  /** One for each child of the list. */
  readonly #cards: Card[] = [];
  #drawing = 0;
  #hasWrong = false;

  constructor(actions: Actions) {
    this.#actions = actions;
    find("button", HTMLElement, this.#failure).onclick = () => actions.retry();
    this.#next.onclick = () => this.#visitNextMistake();
  }

  /** Another work is about to be checked. Of a project, the mistakes are shown first. */
  restart(isOfProject: boolean): void {
    this.#clear("Checking…");
    this.#onlyAlerts.checked = isOfProject;
    this.outdate();
  }

  #clear(headline: string): void {
    this.#headline.textContent = headline;
    for (const part of [this.#gaps, this.#scope, this.#totals, this.#legend, this.#list]) part.replaceChildren();
    for (const part of [this.#working, this.#failure, this.#notices, this.#empty, this.#next, this.#filter]) part.hidden = true;
    this.#cards.length = 0;
  }

  /** What is shown no longer describes the text. */
  outdate(): void {
    this.#drawing++;
    this.#pane.ariaBusy = "true";
  }

  /** Without figures, the bar only shows that work goes on. */
  progress(done?: number, total?: number): void {
    const bar = find("progress", HTMLProgressElement, this.#working);
    const share = done !== undefined && total ? done / total : undefined;
    if (share === undefined) bar.removeAttribute("value");
    else bar.value = share;
    const percent = share === undefined ? "" : ` ${Math.floor(100 * share)}%`;
    find("span", HTMLElement, this.#working).textContent = `Checking…${percent}`;
    this.#working.hidden = false;
  }

  fail(cause: string): void {
    this.#clear("The text was not checked");
    find("p", HTMLElement, this.#failure).textContent = `The checker stopped: ${cause}. Your text is kept.`;
    this.#failure.hidden = false;
    this.#pane.ariaBusy = "false";
  }

  async show(view: View, work: Work): Promise<void> {
    const drawing = ++this.#drawing;
    const [lead = "", ...clauses] = headline(view).split(/(?<=[,:]) /);
    this.#headline.replaceChildren(lead, ...clauses.flatMap((clause) => [" ", make("span", {}, clause)]));
    this.#gaps.textContent = gaps(view, work.sheets);
    this.#scope.textContent = isProject(work) ? scope(view) : "";
    this.#totals.innerHTML = view.cards.length ? view.totalsHtml : "";
    this.#legend.replaceChildren(...this.#totals.querySelectorAll(".legend"));
    this.#hasWrong = tally(view.cards).wrong > 0;
    this.#next.textContent = this.#hasWrong ? "Next mistake" : "Next warning";
    showNotices(view, this.#actions);
    this.#empty.hidden = view.cards.length > 0 || !this.#notices.hidden;
    this.#next.hidden = !view.cards.some((card) => this.#hasMistake(card));
    this.#filter.hidden = this.#next.hidden || (view.cards.length < MANY_CARDS && !this.#onlyAlerts.checked);
    this.#working.hidden = this.#failure.hidden = true;
    while (this.#cards.length > view.cards.length) {
      this.#cards.pop();
      this.#list.lastElementChild?.remove();
    }
    let deadline = performance.now() + SLICE_MS;
    for (const [nth, card] of view.cards.entries()) {
      this.#draw(nth, card, isProject(work));
      this.#list.children[nth]?.classList.toggle("alert", this.#hasMistake(card));
      if (performance.now() < deadline) continue;
      await new Promise((resume) => setTimeout(resume));
      if (drawing !== this.#drawing) return;
      deadline = performance.now() + SLICE_MS;
    }
    this.#pane.ariaBusy = "false";
  }

  /** Brings a file's first card into view. */
  turnTo(file: string): void {
    const cards = [...this.#list.children].filter((_, nth) => this.#cards[nth]?.file === file);
    if (isSplit()) cards.find((it) => it.clientHeight > 0)?.scrollIntoView({ block: "start" });
  }

  /** Marks the link in which the cursor stands. */
  follow(file: string, offset: number): void {
    const holds = ({ spot }: Link): boolean => spot?.file === file && spot.from <= offset && offset <= spot.to;
    const nth = this.#cards.findIndex((card) => card.links.some(holds));
    const link = this.#list.children[nth]?.querySelectorAll(".link")[this.#cards[nth]?.links.findIndex(holds) ?? -1];
    this.#mark(link);
    if (isSplit()) link?.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  /** What only needs an assumption waits until nothing looks wrong. */
  #isMistake({ severity, claim }: Link): boolean {
    return severity !== null && (claim === "wrong" || !this.#hasWrong);
  }

  #hasMistake({ links }: Card): boolean {
    return links.some((link) => this.#isMistake(link));
  }

  #visitNextMistake(): void {
    const links = this.#cards.flatMap((card) => card.links);
    const elements = [...this.#list.querySelectorAll<HTMLDetailsElement>(".link")];
    const current = elements.findIndex((it) => it.classList.contains("current"));
    const mistakes = links.flatMap((link, nth) => (this.#isMistake(link) ? [nth] : []));
    const nth = mistakes.find((it) => it > current) ?? mistakes[0] ?? -1;
    const [link, element] = [links[nth], elements[nth]];
    if (!link || !element) return;
    element.open = true;
    this.#mark(element);
    const spot = link.focus ?? link.spot;
    if (spot) this.#actions.visit(spot);
    const summary = find("summary", HTMLElement, element);
    summary.focus({ preventScroll: true });
    summary.scrollIntoView({ block: "start" });
  }

  #mark(link: Element | undefined): void {
    this.#list.querySelector(".current")?.classList.remove("current");
    link?.classList.add("current");
  }

  /** A card that looks the same is kept, with whatever the reader has opened in it. */
  #draw(nth: number, card: Card, namesFile: boolean): void {
    const old = this.#list.children[nth];
    const isSame = this.#cards[nth]?.html === card.html;
    this.#cards[nth] = card;
    if (isSame) return;
    const fresh = find("article", HTMLElement, make("template", { innerHTML: card.html }).content);
    if (namesFile) fresh.prepend(make("span", { className: "origin" }, card.file));
    const links = [...fresh.querySelectorAll(".link")];
    links.forEach((element, index) => this.#equip(element, () => this.#cards[nth]?.links[index]));
    const focused = [...(old?.querySelectorAll(".link") ?? [])].findIndex((it) => it.contains(document.activeElement));
    if (old) old.replaceWith(fresh);
    else this.#list.append(fresh);
    links[focused]?.querySelector("summary")?.focus({ preventScroll: true });
  }

  /** The link is looked up at each use, since its offsets move while its card stays. */
  #equip(element: Element, current: () => Link | undefined): void {
    find("summary", HTMLElement, element).onclick = () => {
      const link = current();
      this.#mark(element);
      if (link?.spot) this.#actions.visit(link.spot);
    };
    element.querySelectorAll(".fix").forEach((sentence, index) => {
      if (!current()?.fixes[index]?.edits) return;
      const onclick = ({ detail }: MouseEvent): void => {
        const fix = current()?.fixes[index];
        // The second of a double click may land on the next repair.
        if (fix && detail < 2) this.#actions.mend(fix);
      };
      const ariaLabel = `Apply: ${sentence.textContent}`;
      const button = make("button", { className: current()?.fixes[index]?.isCertain ? "primary" : "", ariaLabel, onclick }, "Apply");
      sentence.replaceChildren(button, make("span", {}, ...sentence.childNodes));
    });
  }
}
