//! What the prose denies or takes back: "we no longer assume $b = 0$", "$AB = BA$ does not hold",
//! and a supposition that has led to a contradiction. No link may rest on those.

use super::cues::is_form_of;
use super::outline::{Formula, Outline};
use super::passages::Reach;
use super::vocabulary::{
    ABSURDITIES, AIMS, ASSERTIONS, FILLERS, JOINERS, NEGATIONS, SUPPOSITIONS, UNTRUTHS, WITHDRAWALS,
};
use crate::syntax;

/// Formulas before a denial that are looked through for what it takes back.
const NEAREST_FORMULAS: usize = 60;
/// Characters of prose that are read on each side of a formula.
const WINDOW: usize = 120;

/// For each formula, the number of the first one for which it no longer holds.
#[derive(Clone, Debug, Default)]
pub struct Denials(Vec<usize>);

impl Denials {
    pub fn of(outline: &Outline) -> Self {
        let formulas = &outline.formulas;
        let mut ends = vec![usize::MAX; formulas.len()];
        let is_joined = |at: usize| {
            let words = formulas[at].before.trim();
            !formulas[at].math.display
                && (JOINERS.contains(&words) || ["or", "nor"].contains(&words))
        };
        let mut is_under_denial = false;
        for (at, formula) in formulas.iter().enumerate() {
            let near = at.saturating_sub(NEAREST_FORMULAS)..at;
            if let Some(first) = refuted_supposition(outline, at, near.clone()) {
                ends[first..at].iter_mut().for_each(|end| *end = at.min(*end));
            }
            is_under_denial = leads_in_denying(&formula.before) || is_under_denial && is_joined(at);
            if is_under_denial || goes_on_denying(outline.after(at)) {
                ends[at] = 0;
                let denied = statements(formula);
                for earlier in near.filter(|_| !denied.is_empty()) {
                    if statements(&formulas[earlier]).iter().any(|it| denied.contains(it)) {
                        ends[earlier] = at.min(ends[earlier]);
                    }
                }
            }
        }
        Self(ends)
    }

    pub fn is_denied(&self, formula: usize) -> bool {
        self.0.get(formula) == Some(&0)
    }

    /// Whether what one formula states may be used in the other.
    pub fn stands(&self, stated: usize, at: usize) -> bool {
        stated == at || self.0.get(stated).is_none_or(|end| at < *end)
    }
}

fn statements(formula: &Formula) -> Vec<(String, syntax::Sign, String)> {
    let pairs = formula.chains.iter().flat_map(|chain| chain.pairs());
    pairs
        .map(|(left, sign, right)| (syntax::print(left.row()), sign, syntax::print(right.row())))
        .collect()
}

/// In lower case, with "don't" and "cannot" as "not", and "no longer" as one word.
fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace("n't", " not").replace("n’t", " not");
    let all = text.split(|c: char| !c.is_alphabetic()).filter(|it| !it.is_empty());
    all.filter(|it| *it != "longer").map(|it| it.replace("cannot", "not")).collect()
}

fn is_among(word: &str, known: &[&str]) -> bool {
    known.iter().any(|it| is_form_of(word, it))
}

const CLAUSE_ENDS: [char; 6] = ['.', ',', ';', '?', '!', '('];

/// "We need not have", "it is not true that", "drop the assumption that".
fn leads_in_denying(before: &str) -> bool {
    let before = &before[before.floor_char_boundary(before.len().saturating_sub(WINDOW))..];
    let clause = words(before.rsplit(CLAUSE_ENDS).next().unwrap_or_default());
    let mut telling = clause.iter().rev().filter(|it| !is_among(it, FILLERS)).peekable();
    let mut asserts = false;
    while telling.next_if(|it| is_among(it, ASSERTIONS)).is_some() {
        asserts = true;
    }
    asserts && telling.next().is_some_and(|it| is_among(it, NEGATIONS) || is_among(it, WITHDRAWALS))
}

/// "… does not hold", "… is impossible".
fn goes_on_denying(after: &str) -> bool {
    let after = after[..after.floor_char_boundary(WINDOW)].trim_start();
    if after.starts_with(char::is_uppercase) {
        return false;
    }
    let clause = words(after.split(CLAUSE_ENDS).next().unwrap_or_default());
    let mut telling = clause.iter().filter(|it| !is_among(it, FILLERS));
    match telling.next() {
        Some(word) if is_among(word, NEGATIONS) => {
            telling.next().is_some_and(|it| is_among(it, ASSERTIONS))
        }
        word => word.is_some_and(|it| is_among(it, UNTRUTHS)),
    }
}

/// The first formula of the supposition that the prose before this one finds absurd.
fn refuted_supposition(
    outline: &Outline,
    at: usize,
    near: std::ops::Range<usize>,
) -> Option<usize> {
    let prose = words(&outline.formulas[at].before);
    // "For a contradiction" only announces one.
    let is_reached = |place: usize| {
        let lead = prose[..place].iter().rev().find(|it| *it != "a");
        is_among(&prose[place], ABSURDITIES) && !lead.is_some_and(|it| is_among(it, AIMS))
    };
    (0..prose.len()).find(|&place| is_reached(place))?;
    let last = outline.formulas[at.checked_sub(1)?].at;
    let is_inside = |it: &usize| {
        let here = outline.formulas[*it].at;
        here.section == last.section && outline.reach(here, last) == Reach::Inside
    };
    let supposes = |it: &usize| {
        words(&outline.formulas[*it].before).iter().any(|word| is_among(word, SUPPOSITIONS))
    };
    near.rev().take_while(is_inside).find(supposes)
}
