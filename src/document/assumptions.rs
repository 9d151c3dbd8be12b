//! What a link that fails may be taking for granted: a symmetric matrix, a positive scalar.

use super::evidence::Belief;
use super::fitting::{Fitted, Fitter};
use super::guesses::Guesses;
use crate::expr::{Domain, Symbol};
use crate::meaning::{Link, Name, Reading};
use crate::source::Values;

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
        let scalars = self.all_scalars(link, failing)?;
        let mut held = Some(self.screened(scalars)).filter(Fitted::holds)?;
        let changed =
            held.guesses.overruled.iter().filter(|(name, _)| !failing.guesses.is_overruled(name));
        held.assumptions = changed.map(|(name, _)| format!("`{name}` is a scalar")).collect();
        Some(held)
    }
}

/// Groups of guessed symbols, each with values that they might have and the words for that.
fn assumptions(reading: &Reading, guesses: &Guesses) -> Vec<(Vec<Name>, Values, &'static str)> {
    let symbols: Vec<_> = reading
        .guessed
        .iter()
        .map(|(name, symbol)| (name, reading.arena.symbol(*symbol), guesses.belief(name)))
        .collect();
    let chosen = |test: &dyn Fn(&Symbol, &Belief) -> bool| {
        symbols
            .iter()
            .filter(|(_, symbol, belief)| test(symbol, belief))
            .map(|(name, ..)| (*name).clone())
            .collect::<Vec<_>>()
    };
    let is_square = |symbol: &Symbol| symbol.shape.is_square() && !symbol.shape.is_scalar();
    // A matrix that is often transposed and never inverted is square only because a transpose is missing.
    let symmetric = chosen(&|symbol, belief| {
        is_square(symbol) && symbol.domain == Domain::Real && (belief.square || !belief.transposed)
    });
    let definite = chosen(&|symbol, belief| {
        is_square(symbol)
            && matches!(symbol.domain, Domain::Real | Domain::Symmetric)
            && (belief.square || !belief.transposed)
    });
    let positive = chosen(&|symbol, _| symbol.shape.is_scalar() && symbol.domain == Domain::Real);
    let orthogonal = chosen(&|symbol, belief| {
        !symbol.shape.is_column()
            && !symbol.shape.is_row()
            && symbol.domain == Domain::Real
            && belief.transposed
    });
    let shares = chosen(&|symbol, _| {
        symbol.shape.is_column() && !symbol.shape.is_scalar() && symbol.domain == Domain::Positive
    });
    let groups = [
        (symmetric, Values::Symmetric, "is symmetric"),
        (positive, Values::Positive, "is positive"),
        (definite, Values::Spd, "is symmetric and positive definite"),
        (orthogonal, Values::Orthogonal, "is orthogonal"),
        (shares, Values::Simplex, "has entries that sum to one"),
    ];
    groups.into_iter().filter(|(names, ..)| !names.is_empty()).collect()
}
