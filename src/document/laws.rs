//! The distributions and moments that a document states, in formulas or in words.

use super::outline::{Chain, Outline};
use super::passages::Reach;
use super::prose;
use crate::meaning::{self, Head, Side, rows};
use crate::syntax::{self, Sign};

/// Laws that one link is given.
const NEAREST_LAWS: usize = 24;
/// Formulas after a link in which a "where" may still give one.
const FOLLOWING_FORMULAS: usize = 3;

/// Each with the number of its formula: names and their distribution, or a moment and its value.
pub struct Laws(Vec<(usize, Side, Side)>);

impl Laws {
    pub fn of(outline: &Outline) -> Self {
        let mut laws = Vec::new();
        for (at, formula) in outline.formulas.iter().enumerate() {
            let pairs = formula.chains.iter().flat_map(Chain::pairs);
            let stated = pairs.filter(|(left, sign, _)| match sign {
                Sign::Equal => meaning::is_moment_of_a_name(left.row()),
                sign => *sign == Sign::Distributed,
            });
            laws.extend(stated.map(|(names, _, law)| (at, names.clone(), law.clone())));
            laws.extend(in_words(outline, at).map(|(moment, value)| (at, moment, value)));
        }
        Self(laws)
    }

    /// Those that reach a formula. A moment is a fact, so it only flows forward.
    pub fn at(&self, outline: &Outline, formula: usize) -> Vec<(Side, Side)> {
        let end = self.0.partition_point(|(at, ..)| *at <= formula + FOLLOWING_FORMULAS);
        let reaches = |(at, names, _): &&(usize, Side, Side)| {
            let reach = outline.reach(outline.formulas[*at].at, outline.formulas[formula].at);
            reach < Reach::Closed
                && outline.denials.stands(*at, formula)
                && (*at <= formula || !meaning::is_moment_of_a_name(names.row()))
        };
        let near = self.0[end.saturating_sub(NEAREST_LAWS)..end].iter().filter(reaches);
        near.map(|(_, names, law)| (names.clone(), law.clone())).collect()
    }
}

/// The "mean $\mu$" or "variance $\sigma^2$" of "let $X_1, \dots, X_n$ be i.i.d. with …".
fn in_words(outline: &Outline, at: usize) -> Option<(Side, Side)> {
    let formula = Some(&outline.formulas[at]).filter(|it| !it.math.display)?;
    let [chain] = &formula.chains[..] else { return None };
    let words = formula.before.trim_end();
    let operator = match words.rsplit(' ').next()? {
        "mean" | "expectation" => r"\mathrm{E}",
        "variance" | "covariance" => r"\mathrm{Var}",
        _ => return None,
    };
    let is_value = |at: usize| {
        let words = outline.formulas[at].before.trim_end();
        ["mean", "expectation", "variance"].iter().any(|it| words.ends_with(it))
    };
    let subject = (at.saturating_sub(2)..at).rev().find(|&at| !is_value(at))?;
    let has = [" with ", " has ", " have ", " having "]
        .iter()
        .any(|it| format!(" {}", outline.after(subject)).contains(it));
    let subject =
        Some(&outline.formulas[subject]).filter(|it| has && it.sentence == formula.sentence)?;
    let first = subject.chains.first()?.sides.first()?;
    let head = Head::of(first.row().first()?)?;
    let is_list = subject.chains.len() > 1 || rows::has_separator(first.row());
    let name = match is_list && !head.sub.is_empty() {
        true => format!("{}_i", syntax::print(&[head.stem.node(head.span)])),
        false => prose::names(subject).first()?.to_string(),
    };
    chain
        .relations
        .is_empty()
        .then(|| (first.variant(format!("{operator}[{name}]")), chain.sides[0].clone()))
}
