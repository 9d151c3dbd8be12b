// The table of symbols, in which a kind can be corrected.

import { messageOf } from "./checker";
import { find, make, prose } from "./dom";
import type { KindRow, Row } from "./protocol";

type Declare = (row: Row, kind: string) => Promise<void>;

/** It outlives each check, so that the focus and a half-typed kind stay. */
class Line {
  readonly #name = make("th", { scope: "row" });
  readonly #input = make("input", { spellcheck: false, autocapitalize: "off", autocomplete: "off" });
  readonly #remark = make("small", { role: "status" });
  readonly #button = make("button");
  readonly element = make("tr", {}, this.#name, make("td", {}, this.#input, this.#remark), make("td", {}, this.#button));
  isGone = false;
  #shown: KindRow | undefined;

  constructor(declare: Declare) {
    const submit = (): void => {
      // A field that loses the focus as its text is replaced must not write into the next.
      if (!this.#shown || this.isGone) return;
      declare(this.#shown.row, this.#input.value).then(
        () => this.#complain(null),
        (error: unknown) => this.#complain(messageOf(error)),
      );
    };
    this.#input.setAttribute("list", "kind-forms");
    this.#input.onchange = this.#button.onclick = submit;
  }

  show(shown: KindRow): void {
    const { row, html } = shown;
    const [kind = "", ...others] = shown.kinds;
    const isGuess = row.entry === null;
    this.#name.innerHTML = html;
    this.#input.ariaLabel = `Kind of ${row.key}`;
    this.#button.textContent = isGuess ? "Confirm guess" : "✓ declared";
    this.#button.ariaLabel = isGuess ? `Confirm the guess for ${row.key}` : `${row.key} is declared`;
    this.#button.disabled = !isGuess;
    if (kind !== this.#shown?.kinds[0]) {
      this.#input.value = kind;
      this.#complain(null);
    }
    this.#shown = shown;
    if (!this.#input.ariaInvalid) this.#remark.textContent = others.length ? `elsewhere ${others.join(", ")}` : "";
  }

  #complain(message: string | null): void {
    this.#input.ariaInvalid = message && "true";
    this.#remark.replaceChildren(prose(message ?? ""));
  }
}

export class Kinds {
  readonly #pane = find("#kinds", HTMLDetailsElement);
  readonly #body = find("tbody", HTMLElement, this.#pane);
  readonly #declare: Declare;
  #lines = new Map<string, Line>();

  constructor(declare: Declare) {
    this.#declare = declare;
  }

  fold(isFolded: boolean): void {
    this.#pane.open = !isFolded;
  }

  show(rows: KindRow[]): void {
    // By name, so that a row stays where it is when its guess becomes a declaration.
    const sorted = rows.toSorted((a, b) => a.row.key.localeCompare(b.row.key, "en"));
    const lines = new Map<string, Line>();
    for (const it of sorted) {
      const place = `${it.row.entry ?? 0} ${it.row.key}`;
      const id = lines.has(place) ? `guessed ${it.row.key}` : place;
      const line = this.#lines.get(id) ?? new Line(this.#declare);
      line.show(it);
      lines.set(id, line);
    }
    for (const [id, line] of this.#lines) {
      line.isGone = !lines.has(id);
      if (line.isGone) line.element.remove();
    }
    [...lines.values()].forEach(({ element }, nth) => {
      const present = this.#body.children[nth] ?? null;
      if (present !== element) this.#body.insertBefore(element, present);
    });
    this.#lines = lines;
    this.#pane.hidden = rows.length === 0;
  }
}
