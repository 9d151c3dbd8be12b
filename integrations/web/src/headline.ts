// What a check comes to, in one sentence that leaves nothing out.

import { count, listed } from "./dom";
import type { Card, Claim, View } from "./protocol";

const MOST_NAMED = 3;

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

/** What the counts leave out. */
export function gaps({ problems, missing }: View): string {
  const names = missing.map((it) => it.name);
  const lost = names.length > MOST_NAMED ? count(names.length, "input file") : listed(names);
  return [
    names.length ? `${lost} ${names.length === 1 ? "was" : "were"} not found.` : "",
    problems.length ? `${count(problems.length, "problem")} in reading the text may hide more.` : "",
  ].join(" ").trim();
}
