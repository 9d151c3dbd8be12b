//! What a link that fails may be taking for granted: a symmetric matrix, a positive scalar.

use super::evidence::Belief;
use super::fitting::{Fitted, Fitter};
use super::guesses::Guesses;
use crate::expr::{Domain, Symbol, SymbolId};
use crate::meaning::{Class, Link, Name, Reading};
use crate::source::Values;

/// The customary names of rotations and of matrices of eigenvectors.
const ORTHOGONAL_LETTERS: &str = "UVQOPREΓ";

impl Fitter {
    /// The link under the mildest assumption about its guessed symbols that makes it hold.
    pub fn assumed(&mut self, link: &Link, failing: &Fitted) -> Option<Fitted> {
        let reading = failing.reading()?;
        for (names, values, property) in assumptions(reading, &failing.guesses) {
            let assume = |names: &[Name]| {
                names.iter().fold(failing.guesses.clone(), |guesses, name| {
                    guesses.with_values(name, values.clone())
                })
            };
            // An assumption together with an unusual reading would excuse almost anything.
            let is_read_alike = |held: &Fitted| {
                held.reading().is_some_and(|other| other.choices == reading.choices)
            };
            let Some(mut held) = self.holding(link, failing, assume(&names)).filter(is_read_alike)
            else {
                continue;
            };
            let mut needed = names.clone();
            for name in names.iter().filter(|_| names.len() > 1) {
                let fewer: Vec<_> = needed.iter().filter(|other| *other != name).cloned().collect();
                if let Some(still) = self.holding(link, failing, assume(&fewer)) {
                    (held, needed) = (still, fewer);
                }
            }
            held.assumptions = needed.iter().map(|name| format!("`{name}` {property}")).collect();
            return Some(held);
        }
        None
    }

    /// The guessed matrices that must be scalars for the link to hold, if that is enough.
    pub fn needed_scalars(&mut self, link: &Link, failing: &Fitted) -> Option<Vec<Name>> {
        failing.reading()?;
        let scalars = self.all_scalars(link, failing)?;
        let held = Some(self.screened(scalars)).filter(Fitted::holds)?;
        let changed = held.guesses.overruled.into_iter().map(|(name, _)| name);
        Some(changed.filter(|name| !failing.guesses.is_overruled(name)).collect())
    }
}

/// Groups of guessed symbols, each with values that they might have and the words for that.
fn assumptions(reading: &Reading, guesses: &Guesses) -> Vec<(Vec<Name>, Values, &'static str)> {
    let groups = [
        (Values::Symmetric, "is symmetric"),
        (Values::Positive, "is positive"),
        (Values::Spd, "is symmetric and positive definite"),
        (Values::Orthogonal, "is orthogonal"),
        (Values::Simplex, "has entries that sum to one"),
    ];
    let group = |(values, words): (Values, &'static str)| {
        let fitting = reading.guessed.iter().filter(|(name, symbol)| {
            may_have(&values, name, reading.arena.symbol(*symbol), &guesses.belief(name))
        });
        let names: Vec<_> = fitting.map(|(name, _)| name.clone()).collect();
        (!names.is_empty()).then_some((names, values, words))
    };
    groups.into_iter().filter_map(group).collect()
}

/// Whether an author could take these values for granted. Too ready a yes would excuse typos.
fn may_have(values: &Values, name: &Name, symbol: &Symbol, belief: &Belief) -> bool {
    let (shape, is_free) = (symbol.shape, symbol.domain == Domain::Real);
    let is_matrix = !shape.is_column() && !shape.is_row() && belief.class() == Class::Matrix;
    // A matrix that is often transposed and never inverted is square only because a transpose is missing.
    let is_square = is_matrix && shape.is_square() && (belief.square || !belief.transposed);
    match values {
        Values::Symmetric => is_square && is_free,
        Values::Spd => is_square && (is_free || symbol.domain == Domain::Symmetric),
        Values::Positive => shape.is_scalar() && is_free,
        Values::Orthogonal => {
            let is_usual =
                name.stem.letter().is_some_and(|it| ORTHOGONAL_LETTERS.contains(it.symbol));
            is_matrix && is_free && belief.transposed && is_usual
        }
        _ => shape.is_column() && !shape.is_scalar() && symbol.domain == Domain::Positive,
    }
}

/// What a reading takes a name to be although the text says otherwise.
pub fn against_the_text(held: &Fitted) -> Vec<String> {
    let Some(reading) = held.reading() else { return Vec::new() };
    let assumed = |(name, symbol): &(Name, SymbolId)| {
        let belief = held.guesses.belief(name);
        let is_positive = reading.arena.symbol(*symbol).domain == Domain::Positive;
        let property = if belief.complex { "real" } else { "positive" };
        (belief.complex || (belief.negative && is_positive))
            .then(|| format!("`{name}` is {property}"))
    };
    reading.guessed.iter().filter_map(assumed).collect()
}
