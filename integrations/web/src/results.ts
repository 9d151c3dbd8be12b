// The typeset derivation: the report's own cards, with buttons added.

import { find, isSplit, make } from "./dom";
import type { Card, Fix, Link, View } from "./protocol";

/** Cards are laid down for this long at a stretch, so that typing goes on. */
const SLICE_MS = 12;

export interface Actions {
  mend(fix: Fix): void;
  choose(link: Link): void;
  retry(): void;
}

export class Results {
  readonly #pane = find("#results", HTMLElement);
  readonly #headline = find("#headline", HTMLElement);
  readonly #totals = find("#totals", HTMLElement);
  readonly #working = find("#working", HTMLElement);
  readonly #failure = find("#failure", HTMLElement);
  readonly #problems = find("#input-problems", HTMLElement);
  readonly #empty = find("#empty", HTMLElement);
  readonly #list = find("#cards", HTMLElement);
  readonly #next = find("#next", HTMLElement);
  readonly #actions: Actions;
  /** One for each child of the list. */
  readonly #cards: Card[] = [];
  #drawing = 0;

  constructor(actions: Actions) {
    this.#actions = actions;
    find("button", HTMLElement, this.#failure).onclick = () => actions.retry();
    this.#next.onclick = () => this.#visitNextMistake();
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
    this.#headline.textContent = "The text was not checked";
    find("p", HTMLElement, this.#failure).textContent = `The checker stopped: ${cause}. Your text is kept.`;
    for (const part of [this.#totals, this.#problems, this.#list]) part.replaceChildren();
    this.#cards.length = 0;
    this.#failure.hidden = false;
    this.#working.hidden = this.#empty.hidden = this.#next.hidden = true;
    this.#pane.ariaBusy = "false";
  }

  async show(view: View): Promise<void> {
    const drawing = ++this.#drawing;
    const isEmpty = view.cards.length === 0 && view.problems.length === 0;
    this.#headline.textContent = isEmpty ? "No equation yet" : view.headline;
    this.#totals.innerHTML = view.cards.length ? view.totalsHtml : "";
    this.#problems.innerHTML = view.problemsHtml;
    this.#empty.hidden = !isEmpty;
    this.#next.hidden = !view.cards.some((card) => card.links.some((link) => link.severity));
    this.#working.hidden = this.#failure.hidden = true;
    while (this.#cards.length > view.cards.length) {
      this.#cards.pop();
      this.#list.lastElementChild?.remove();
    }
    let deadline = performance.now() + SLICE_MS;
    for (const [nth, card] of view.cards.entries()) {
      this.#draw(nth, card);
      if (performance.now() < deadline) continue;
      await new Promise((resume) => setTimeout(resume));
      if (drawing !== this.#drawing) return;
      deadline = performance.now() + SLICE_MS;
    }
    this.#pane.ariaBusy = "false";
  }

  rewind(): void {
    find("#findings", HTMLElement).scrollTop = 0;
  }

  /** Marks the link in which the cursor stands. */
  follow(offset: number): void {
    const holds = ({ range }: Link): boolean => range !== null && range.from <= offset && offset <= range.to;
    const nth = this.#cards.findIndex((card) => card.links.some(holds));
    const link = this.#list.children[nth]?.querySelectorAll(".link")[this.#cards[nth]?.links.findIndex(holds) ?? -1];
    this.#mark(link);
    if (isSplit()) link?.firstElementChild?.scrollIntoView({ block: "nearest" });
  }

  #visitNextMistake(): void {
    const links = this.#cards.flatMap((card) => card.links);
    const elements = [...this.#list.querySelectorAll<HTMLDetailsElement>(".link")];
    const current = elements.findIndex((it) => it.classList.contains("current"));
    const mistakes = links.flatMap((link, nth) => (link.severity ? [nth] : []));
    const nth = mistakes.find((it) => it > current) ?? mistakes[0] ?? -1;
    const [link, element] = [links[nth], elements[nth]];
    if (!link || !element) return;
    element.open = true;
    this.#mark(element);
    this.#actions.choose(link);
    const summary = find("summary", HTMLElement, element);
    summary.focus({ preventScroll: true });
    summary.scrollIntoView({ block: "start" });
  }

  #mark(link: Element | undefined): void {
    this.#list.querySelector(".current")?.classList.remove("current");
    link?.classList.add("current");
  }

  /** A card that looks the same is kept, with whatever the reader has opened in it. */
  #draw(nth: number, card: Card): void {
    const old = this.#list.children[nth];
    const isSame = this.#cards[nth]?.html === card.html;
    this.#cards[nth] = card;
    if (isSame) return;
    const fresh = find("article", HTMLElement, make("template", { innerHTML: card.html }).content);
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
      if (link) this.#actions.choose(link);
    };
    element.querySelectorAll(".fix").forEach((sentence, index) => {
      if (!current()?.fixes[index]?.edits) return;
      const onclick = (): void => {
        const fix = current()?.fixes[index];
        if (fix) this.#actions.mend(fix);
      };
      const ariaLabel = `Apply: ${sentence.textContent}`;
      const button = make("button", { className: current()?.fixes[index]?.isCertain ? "primary" : "", ariaLabel, onclick }, "Apply");
      sentence.replaceChildren(button, make("span", {}, ...sentence.childNodes));
    });
  }
}
