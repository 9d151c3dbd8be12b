//! Definitions that follow from a written one: `x_t = …` says what `x_{t-1}` is, and
//! `\Lambda = \Sigma^{-1}` what `\Sigma` is.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::definitions::{self, Definition, Strength};
use super::fact::Fact;
use crate::infer::{self, Undo};
use crate::outline::Outline;
use crate::term::{Call, Head, Name, Offset, Pieces, Side, Term, written};

/// Every name that the document's formulas use.
pub fn names_in(outline: &Outline) -> FxHashSet<Name> {
    let chains = outline.formulas.iter().flat_map(|formula| &formula.chains);
    chains.flat_map(|chain| &chain.sides).flat_map(|side| written::names(&side.term)).collect()
}

/// What follows from a definition about the `used` names.
pub fn from(found: &Fact<Definition>, used: &FxHashSet<Name>) -> Vec<Fact<Definition>> {
    let Some(definition) = found.entry.definition().filter(|_| found.strength == Strength::Full)
    else {
        return Vec::new();
    };
    let mut derived = Vec::from_iter(inverted(found, definition));
    // A definition with an index for a parameter serves every value of it already.
    if found.entry.indices().next().is_none() {
        let steps = [-1, 1].into_iter().filter_map(|by| shifted(found, definition, by));
        derived.extend(steps.filter(|step| used.contains(&step.entry.name)));
    }
    derived
}

fn inverted(found: &Fact<Definition>, definition: &infer::Definition) -> Option<Fact<Definition>> {
    let (key, solved) = definitions::definable(&definition.body)?;
    let is_plain = definition.solved.is_empty() && found.entry.arguments.is_none();
    (is_plain && matches!(solved[..], [Undo::Inverse]))
        .then(|| like(found, key, &solved, &found.key))?
}

fn shifted(
    found: &Fact<Definition>,
    definition: &infer::Definition,
    by: i64,
) -> Option<Fact<Definition>> {
    let head = Head::of(found.key.term.factors().first()?)?;
    let index = first_letter(head.sub).or_else(|| first_letter(&head.sup.joined()))?;
    let stem = index.stem()?;
    let step = Offset { from: Some(index), by };
    let shift = |side: &Side| side.with(step.put_for(&stem, &side.term));
    let is_plain = definition.solved.iter().all(|undo| !matches!(undo, Undo::LeftFactor(_)));
    is_plain
        .then(|| like(found, shift(&found.key), &definition.solved, &shift(&definition.body)))?
}

/// The letter that a script starts with, as in `t+1` or `(N)`.
fn first_letter(script: &Term) -> Option<Term> {
    let first = script.pieces().into_iter().next()?;
    match first.light_letter() {
        Some(_) => Some(first),
        None => first_letter(Call::of(&first)?.inside),
    }
}

fn like(
    found: &Fact<Definition>,
    key: Side,
    solved: &[Undo],
    body: &Side,
) -> Option<Fact<Definition>> {
    let mut entry = definitions::entry(&key, solved, body, &|_| true)?;
    entry.spelling = key.term.to_string();
    Some(Fact::new(
        Definition {
            key,
            entry: Arc::new(entry),
            concluded: None,
            used: definitions::names_used(&body.term),

            strength: Strength::Derived { from: found.site },
            is_usable: true,
            is_of_defined: false,
        },
        found.at,
    ))
}
