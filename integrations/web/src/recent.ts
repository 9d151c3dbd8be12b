// The list of recent texts.

import { count, find, make } from "./dom";
import type { Keeper } from "./keeper";
import type { Summary } from "./store";
import type { Work } from "./work";

const TIME = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export async function showRecent(keeper: Keeper, shown: Work, open: (work: Work) => void): Promise<void> {
  const dialog = find("#recent", HTMLDialogElement);
  const item = ({ id, caption, time, files, characters, hasUnsavedFile }: Summary): HTMLElement => {
    const size = files > 1 ? count(files, "file") : count(characters, "character");
    const facts = [id === shown.id && "open now", TIME.format(time), size, hasUnsavedFile && "not saved"].filter(Boolean);
    const choice = make("button", { className: "choice" }, make("b", {}, caption), make("small", {}, facts.join(" · ")));
    choice.onclick = async () => {
      const work = id === shown.id ? undefined : await keeper.get(id);
      if (work) open(work);
      dialog.close();
    };
    const forget = make("button", { ariaLabel: `Delete ${caption}`, hidden: id === shown.id }, "Delete");
    const element = make("li", {}, choice, forget);
    forget.onclick = async () => {
      if (!confirm(`Delete “${caption}” from this browser for good?`)) return;
      await keeper.forget(id);
      element.remove();
    };
    return element;
  };
  find("ul", HTMLElement, dialog).replaceChildren(...(await keeper.list()).map(item));
  find("header button", HTMLElement, dialog).onclick = () => dialog.close();
  dialog.onclick = ({ target }) => target === dialog && dialog.close();
  dialog.showModal();
}
