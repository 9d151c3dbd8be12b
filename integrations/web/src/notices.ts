// Above the results: a question about the format, the inputs that were not found, and other problems.

import { find, make, prose } from "./dom";
import { FORMATS, type Format, type Spot, type View } from "./protocol";

/** More would push the results out of sight, so they are folded. */
const MOST_SHOWN = 3;

export interface NoticeActions {
  chooseFormat(format: Format): void;
  /** Asks for the file that is to have this path. */
  supply(name: string): void;
  visit(spot: Spot): void;
}

function question(read: Format, other: Format, actions: NoticeActions): HTMLElement {
  const choice = (format: Format, label: string = FORMATS[format]): HTMLElement => make("button", { onclick: () => actions.chooseFormat(format) }, label);
  if (read === "markdown" && other === "chat") {
    const text = "Some formulas stand in code blocks, or between bare brackets. Markdown does not typeset those, so they are not checked.";
    return make("li", { className: "question" }, make("p", {}, text), choice(other, "Check them too"));
  }
  const text = `Is this ${FORMATS[read]} or ${FORMATS[other]}? The two find different equations here. For now it is read as ${FORMATS[read]}.`;
  return make("li", { className: "question" }, make("p", {}, text), choice(read), choice(other));
}

export function showNotices({ files, doubt, missing, problems }: View, actions: NoticeActions): void {
  const item = (label: string, spot: Spot | null, message: string, ...buttons: HTMLElement[]): HTMLElement => {
    const place = spot ? make("button", { className: "place", onclick: () => actions.visit(spot) }, label) : make("b", {}, label);
    return make("li", {}, make("p", {}, place, " ", prose(message)), ...buttons);
  };
  const read = files[0]?.format;
  const items = [
    ...(read && doubt ? [question(read, doubt, actions)] : []),
    ...missing.map(({ name, spot }) => {
      const add = make("button", { ariaLabel: `Add ${name}`, onclick: () => actions.supply(name) }, "Add it");
      return item(name, spot, "was not found, so its formulas and macros are not read.", add);
    }),
    ...problems.map(({ file, line, spot, message }) => item(`${[file, line && `line ${line}`].filter(Boolean).join(", ")}:`, spot, message)),
  ];
  const [list, more] = [find("#notices > ul", HTMLElement), find("#notices details", HTMLDetailsElement)];
  const shown = items.length > MOST_SHOWN + 1 ? MOST_SHOWN : items.length;
  list.replaceChildren(...items.slice(0, shown));
  find("ul", HTMLElement, more).replaceChildren(...items.slice(shown));
  find("summary", HTMLElement, more).textContent = `${items.length - shown} more`;
  more.hidden = items.length === shown;
  find("#notices", HTMLElement).hidden = items.length === 0;
}
