// A short message at the foot of the page.

import { find, make } from "./dom";

const SHOWN_MS = 6000;
const toast = find("#toast", HTMLElement);
let timer: number | undefined;

export function dismiss(): void {
  clearTimeout(timer);
  toast.replaceChildren();
}

function show(message: string, label: string, act: () => void): void {
  dismiss();
  toast.append(make("span", {}, message), make("button", { onclick: act }, label));
}

export function tell(message: string, undo?: () => void): void {
  show(message, undo ? "Undo" : "Close", undo ?? dismiss);
  timer = setTimeout(dismiss, SHOWN_MS);
}

/** It stays until it is closed. */
export function complain(message: string): void {
  show(message, "Close", dismiss);
}
