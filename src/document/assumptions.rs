//! What a link that fails may be taking for granted: a symmetric matrix, a positive scalar.

use super::evidence::Belief;
use super::fitting::Fitted;
use crate::alphabet::Sign;
use crate::assumption::{Assumption, Property};
use crate::expr::{Domain, Symbol, SymbolId};
use crate::infer::{Class, Scope};
use crate::lower::Reading;
use crate::source::Values;
use crate::term::statistics::{Family, Written};
use crate::term::{Name, Stated, Term, written};

/// The customary names of rotations and of matrices of eigenvectors.
const ORTHOGONAL_LETTERS: &str = "UVQOPREΓ";

/// Groups of guessed symbols, each with values that they might have.
pub fn possible(reading: &Reading, failing: &Fitted) -> Vec<(Vec<Name>, Values, Property)> {
    let groups = [
        (Values::Symmetric, Property::Symmetric),
        (Values::Positive, Property::Positive),
        (Values::Spd, Property::SymmetricAndDefinite),
        (Values::Orthogonal, Property::Orthogonal),
        (Values::Simplex, Property::SumsToOne),
    ];
    let group = |(values, property): (Values, Property)| {
        let fitting = reading.guessed.iter().filter(|(name, symbol)| {
            may_have(&values, name, reading.arena.symbol(*symbol), &failing.guesses.belief(name))
                && !(values == Values::Positive
                    && is_negative_at_times(name, &failing.probed.scope))
        });
        let names: Vec<_> = fitting.map(|(name, _)| *name).collect();
        (!names.is_empty()).then_some((names, values, property))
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

/// Whether a range or a law that is in force gives the name negative values.
fn is_negative_at_times(name: &Name, scope: &Scope) -> bool {
    let is_own = |term: &Term| Name::of(term).as_ref() == Some(name);
    let is_negative = |it: &Stated| match it.sign {
        Sign::Less | Sign::AtMost => is_own(&it.left.term) && written::is_zero(&it.right.term),
        Sign::Greater | Sign::AtLeast => is_own(&it.right.term) && written::is_zero(&it.left.term),
        _ => false,
    };
    let law = scope.random.iter().rfind(|it| is_own(&it.0.term));
    let family = law.and_then(|it| Written::spanning(&it.1.term)).map(|it| it.family);
    scope.conditions.iter().any(is_negative)
        || matches!(
            family,
            Some(Family::Normal | Family::Student | Family::ScaledStudent | Family::Laplace)
        )
}

/// Whether the range keeps the name above a bound that has no minus in it.
fn bounds_below(range: &Stated, name: &Name) -> bool {
    let (larger, smaller) = match range.sign {
        Sign::Greater | Sign::AtLeast => (&range.left, &range.right),
        Sign::Less | Sign::AtMost => (&range.right, &range.left),
        _ => return false,
    };
    Name::of(&larger.term).as_ref() == Some(name)
        && !smaller.term.pieces().iter().any(Term::is_sign)
}

/// What a reading takes a name to be although the text says otherwise.
pub fn against_the_text(held: &Fitted) -> Vec<Assumption> {
    let Some(reading) = held.probed.reading() else { return Vec::new() };
    // A symbol that was moved into a stated range has left the claim.
    let drawn = reading.arena.symbols_in(&[reading.claim.left, reading.claim.right]);
    let assumed = |(name, symbol): &(Name, SymbolId)| {
        let belief = held.guesses.belief(name);
        let is_positive =
            reading.arena.symbol(*symbol).domain == Domain::Positive && drawn.contains(symbol);
        let is_real = belief.complex && !reading.arena.symbol(*symbol).domain.is_complex();
        let property = if is_real { Property::Real } else { Property::Positive };
        let is_negative = belief.negative
            && !held.probed.scope.conditions.iter().any(|it| bounds_below(it, name));
        (is_real || (is_negative && is_positive)).then(|| Assumption::has(name, property))
    };
    reading.guessed.iter().filter_map(assumed).collect()
}
