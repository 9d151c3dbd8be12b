// A short message at the foot of the page.

import { find, make } from "./dom";

const SHOWN_MS = 8000;
const toast = find("#toast", HTMLElement);
let timer: number | undefined;

export type Offer = [label: string, act: () => void];

export function dismiss(): void {
  clearTimeout(timer);
  toast.replaceChildren();
}

/** It stays until it is closed, or the text changes. */
export function announce(message: string, [label, act]: Offer = ["Close", dismiss]): void {
  dismiss();
  toast.append(make("span", {}, message), make("button", { onclick: act }, label));
}

export function tell(message: string, offer?: Offer): void {
  announce(message, offer);
  timer = setTimeout(dismiss, SHOWN_MS);
}
