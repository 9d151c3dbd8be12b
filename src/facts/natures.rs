//! The names that the text calls operators or random variables. Neither may be taken for a plain
//! number to make a link hold.

use super::fact::Fact;
use super::vocabulary::{COPULAS, STOPS};
use super::voices::Voice;
use crate::alphabet::Delimiter;
use crate::infer::Nature;
use crate::outline::{Formula, Outline, Position, Reach};
use crate::term::{Name, Stem, Term, written};

/// Formulas after a link in which a "where" may still say so.
const FOLLOWING_FORMULAS: usize = 3;

const OPERATOR: Nature = Nature::Operator(None);

#[rustfmt::skip]
const NOUNS: &[(&str, Nature)] = &[
    ("operator", OPERATOR), ("observable", OPERATOR), ("quaternion", OPERATOR),
    ("permutation", OPERATOR), ("group element", OPERATOR), ("pauli matrices", OPERATOR),
    ("演算子", OPERATOR), ("算符", OPERATOR),
    ("random variable", Nature::Random), ("random vector", Nature::Random),
    ("random matrix", Nature::Random), ("random matrices", Nature::Random),
    ("確率変数", Nature::Random), ("随机变量", Nature::Random),
];

/// What else may follow names that need not commute.
const NOT_COMMUTING: &[&str] = &[
    "not commute",
    "noncommut",
    "non-commut",
    "nonabelian",
    "non-abelian",
    "anticommut",
    "anti-commut",
    "elements of a ring",
    "elements of a group",
    "elements of a lie",
];

pub(super) fn gather(outline: &Outline, voices: &[Voice]) -> Vec<Fact<(Stem, Nature)>> {
    let (formulas, mut found) = (&outline.formulas, Vec::new());
    let is_joined = |a: &Formula, b: &Formula| !a.math.display && b.is_joined();
    for group in formulas.chunk_by(is_joined) {
        let (first, last) = (&group[0], &group[group.len() - 1]);
        let (before, after) = (first.prose.trim(), outline.prose_after(last.at.formula).trim());
        let clause = after.split(['.', ';', '。']).next().unwrap_or_default();
        let commuting = Nature::Operator(Some(first.at.formula));
        let nature = match noun_at_end(before).or_else(|| said_of(clause)) {
            _ if NOT_COMMUTING.iter().any(|words| clause.contains(words)) => Some(OPERATOR),
            _ if before.contains("non-commuting") || before.contains("noncommuting") => {
                Some(OPERATOR)
            }
            _ if clause.contains("commute") || clause.contains("commuting") => Some(commuting),
            Some(OPERATOR) if before.contains("commuting") => Some(commuting),
            nature => nature,
        };
        let speaks_of_operators =
            ["commut", "operator", "quantum"].iter().any(|it| before.contains(it))
                || first.math.latex.text.contains("hbar");
        // "In a noncommutative ring, …" and "For quaternions, …" name no letter, and so are about all of them.
        let lead = before.rsplit('.').next().unwrap_or_default().replace('-', "");
        let noun = lead.trim_start().strip_prefix("for ").and_then(|it| it.strip_suffix(','));
        let is_for_all =
            noun.is_some_and(|it| it.ends_with('s') && noun_at_end(it) == Some(OPERATOR));
        if lead.contains("in a noncommutative") || is_for_all {
            found.extend(first.letters.iter().map(|(stem, ..)| (first.at, *stem, OPERATOR)));
        }
        for formula in group.iter().filter(|it| voices[it.at.formula] != Voice::Denied) {
            let mut said: Vec<_> =
                listed(formula).into_iter().zip(nature.into_iter().cycle()).collect();
            for (letters, is_zero) in commutators(formula) {
                if !speaks_of_operators
                    && !found.iter().any(|(at, stem, _): &(Position, Stem, _)| {
                        at.section == formula.at.section && letters.contains(stem)
                    })
                {
                    continue;
                }
                let nature = Nature::Operator(is_zero.then_some(formula.at.formula));
                said.extend(letters.into_iter().map(|stem| (stem, nature)));
            }
            found.extend(said.into_iter().map(|(stem, nature)| (formula.at, stem, nature)));
        }
    }
    let fact = |(at, stem, nature): (Position, Stem, Nature)| {
        let section = outline.section(at.formula);
        let start = section.start.max(at.formula.saturating_sub(FOLLOWING_FORMULAS));
        Fact::new((stem, nature), at).within(start..section.end, Reach::Closed)
    };
    found.into_iter().map(fact).collect()
}

fn noun_at_end(phrase: &str) -> Option<Nature> {
    let phrase = phrase.trim_end();
    let ends = |noun: &str| phrase.ends_with(noun) || phrase.trim_end_matches('s').ends_with(noun);
    NOUNS.iter().find(|(noun, _)| ends(noun)).map(|it| it.1)
}

/// "… are Hermitian operators".
fn said_of(clause: &str) -> Option<Nature> {
    let said = COPULAS.iter().find_map(|copula| clause.strip_prefix(copula))?;
    let said = format!(" {} ", said.replace(", ", " "));
    let end = STOPS.iter().filter_map(|stop| said.find(stop)).min().unwrap_or(said.len());
    NOUNS.iter().find(|(noun, _)| said[..end].contains(noun)).map(|it| it.1)
}

/// The letters of `x`, `a, b` or `X_1, \dots, X_n`.
pub(super) fn listed(formula: &Formula) -> Vec<Stem> {
    let sides = formula.chains.iter().filter(|_| !formula.math.display).map(|it| &it.sides[0]);
    let items = sides.flat_map(|side| side.term.list());
    items.filter_map(written::lone_name).map(|name| name.stem).collect()
}

/// The letters of each commutator `[x, p]` whose value is given, and whether that is zero.
fn commutators(formula: &Formula) -> impl Iterator<Item = (Vec<Stem>, bool)> {
    let letters = |term: &Term| {
        let names =
            term.inside(Delimiter::Square)?.list().iter().map(|it| Some(Name::of(it)?.stem));
        names.collect::<Option<Vec<_>>>().filter(|names| names.len() == 2)
    };
    let pairs = formula.chains.iter().flat_map(|chain| chain.pairs());
    pairs.filter_map(move |(left, _, right)| {
        Some((letters(&left.term)?, written::is_zero(&right.term)))
    })
}
