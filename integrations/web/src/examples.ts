import bare from "../examples/bare.tex";
import completingTheSquare from "../examples/completing-the-square.md";
import divergence from "../examples/divergence.md";
import evidence from "../examples/evidence.tex";
import gradients from "../examples/gradients.md";
import kalman from "../examples/kalman.md";
import opening from "../examples/opening.md";
import shermanMorrison from "../examples/sherman-morrison.toml";
import woodbury from "../examples/woodbury.md";

export const OPENING = opening;

/** The menu: texts by title, under headings. */
export const EXAMPLES: Record<string, Record<string, string>> = {
  "To start with": {
    "Ridge regression, with a typo": opening,
    "Bare formulas": bare,
  },
  "Bayesian regression": {
    "Completing the square": completingTheSquare,
    "The Woodbury identity": woodbury,
    "Sherman–Morrison, as a step file": shermanMorrison,
    "The evidence, in LaTeX": evidence,
  },
  "Other fields": {
    "Control: the Kalman filter": kalman,
    "Information theory: a divergence": divergence,
    "Machine learning: a gradient": gradients,
  },
};
