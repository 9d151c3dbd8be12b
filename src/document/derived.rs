//! Definitions that follow from a written one: `x_t = …` says what `x_{t-1}` is, and
//! `\Lambda = \Sigma^{-1}` what `\Sigma` is.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::definitions::{self, Found, Strength};
use super::outline::Outline;
use super::written;
use crate::meaning::rows::{self, Offset};
use crate::meaning::{Definition, Head, Name, Side, Undo};
use crate::syntax::{self, Node};

/// Every name that the document's formulas use.
pub fn names_in(outline: &Outline) -> FxHashSet<Name> {
    let chains = outline.formulas.iter().flat_map(|formula| &formula.chains);
    chains.flat_map(|chain| &chain.sides).flat_map(|side| written::names(side.row())).collect()
}

/// What follows from a definition about the `used` names.
pub fn from(found: &Found, used: &FxHashSet<Name>) -> Vec<Found> {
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

fn inverted(found: &Found, definition: &Definition) -> Option<Found> {
    let (key, solved) = definitions::definable(&definition.body)?;
    let is_plain = definition.solved.is_empty() && found.entry.arguments.is_none();
    (is_plain && matches!(solved[..], [Undo::Inverse]))
        .then(|| like(found, key, &solved, &found.key))?
}

fn shifted(found: &Found, definition: &Definition, by: i64) -> Option<Found> {
    let head = Head::of(found.key.row().first()?)?;
    let index = first_letter(head.sub).or_else(|| first_letter(head.sup))?;
    let stem = Head::of(index)?.stem;
    let step = Offset { from: Some(index.clone()), by }.row(index.span);
    let shift = |side: &Side| side.part(&rows::substitute(side.row(), &stem, &step));
    let is_plain = definition.solved.iter().all(|undo| !matches!(undo, Undo::LeftFactor(_)));
    is_plain
        .then(|| like(found, shift(&found.key), &definition.solved, &shift(&definition.body)))?
}

/// The letter that a script starts with, as in `t+1` or `(N)`.
fn first_letter(script: &[Node]) -> Option<&Node> {
    let first = script.first()?;
    match rows::light_letter(first) {
        Some(_) => Some(first),
        None => first_letter(rows::Call::at(script)?.inside),
    }
}

fn like(found: &Found, key: Side, solved: &[Undo], body: &Side) -> Option<Found> {
    let mut entry = definitions::entry(&key, solved, body, &|_| true)?;
    entry.spelling = syntax::print(key.row());
    Some(Found {
        key,
        entry: Arc::new(entry),
        concluded: None,
        used: definitions::names_used(body.row()),
        site: (found.site.0, usize::MAX, 0),
        strength: Strength::Derived { from: found.site },
        ..*found
    })
}
