// What a check comes to, in one sentence that leaves nothing out.

import { count, listed } from "./dom";
import type { Card, Claim, View } from "./protocol";
import type { Sheet } from "./work";

const MOST_NAMED = 3;
const DOCUMENT = /\.(tex|ltx|md|markdown|qmd|rmd|mdx|rst|ipynb)$/i;
/** An `=` soon after a formula has opened. */
const EQUATION = /(\$|\\[[(]|\\begin\{(equation|align|gather|multline|eqnarray)|math(::|[:}]))[^$]{0,300}=/;

/** For one claim, and for several. */
const WORDS: Record<Claim, [string, string]> = {
  wrong: ["looks wrong", "look wrong"],
  holds: ["holds", "hold"],
  assumed: ["needs an assumption", "need an assumption"],
  expected: ["is wrong as expected", "are wrong as expected"],
  unjudged: ["was not judged", "were not judged"],
};

export type Tally = Record<Claim, number>;

export function tally(cards: Card[]): Tally {
  const counts = { wrong: 0, holds: 0, assumed: 0, expected: 0, unjudged: 0 };
  for (const { claim } of cards.flatMap((card) => card.links)) if (claim) counts[claim]++;
  return counts;
}

/** Such as "1 claim looks wrong, 5 hold, 2 were not judged". Empty if there is no claim. */
export function inWords(counts: Tally): string {
  const found = (Object.keys(WORDS) as Claim[]).filter((claim) => counts[claim] > 0);
  const clause = (claim: Claim, nth: number): string => {
    const number = counts[claim];
    return `${nth ? number.toLocaleString("en") : count(number, "claim")} ${WORDS[claim][number === 1 ? 0 : 1]}`;
  };
  const clauses = found.map(clause);
  if (found[0] === "holds" && !counts.expected) clauses.splice(1, 0, "none looks wrong");
  return clauses.join(", ");
}

export function headline({ cards, problems, missing }: View): string {
  const counts = tally(cards);
  const words = inWords(counts);
  if (counts.wrong + counts.holds + counts.assumed + counts.expected > 0) return words;
  if (words) return `Nothing was checked: ${words}`;
  if (problems.length + missing.length > 0) return "Nothing was checked";
  return cards.length ? "Nothing was checked: no equation here makes a claim" : "No equation yet";
}

function named(names: string[], noun: string): string {
  return names.length > MOST_NAMED ? count(names.length, noun) : listed(names);
}

const was = (number: number): string => (number === 1 ? "was" : "were");

/** What the counts leave out. */
export function gaps({ cards, files, problems, missing }: View, sheets: Sheet[]): string {
  const lost = missing.map((it) => it.name);
  const isAside = ({ name, text }: Sheet): boolean => DOCUMENT.test(name) && !files.some((it) => it.name === name) && EQUATION.test(text);
  const aside = sheets.filter(isAside).map((it) => it.name);
  const stated = cards.flatMap((card) => card.links).filter((it) => it.verdict === "unchecked" && !it.claim).length;
  return [
    lost.length && `${named(lost, "input file")} ${was(lost.length)} not found.`,
    aside.length && `The equations in ${named(aside, "other file")} are not part of this check.`,
    stated && `${count(stated, "equation")} ${was(stated)} taken to make no claim.`,
    problems.length && `${count(problems.length, "problem")} in reading the text may hide more.`,
  ].filter(Boolean).join(" ");
}
