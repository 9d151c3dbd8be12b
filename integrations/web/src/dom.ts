export function find<T extends Element>(selector: string, type: new () => T, within: ParentNode = document): T {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`the page has no ${selector}`);
  return found;
}

export function make<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[K] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** A message of the checker's, in which backquotes enclose code. */
export function prose(message: string): HTMLElement {
  const parts = message.split(/`([^`]*)`/).map((part, nth) => (nth % 2 ? make("code", {}, part) : part));
  return make("span", {}, ...parts);
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

export function listed(items: string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

/** Whether the text and the results stand side by side, as `page.css` decides. */
export function isSplit(): boolean {
  return getComputedStyle(find("main", HTMLElement)).display === "grid";
}
