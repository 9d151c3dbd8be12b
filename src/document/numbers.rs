//! Equations between numbers that are false as written, and yet no mistake.

use super::trial::Trial;
use super::written;
use crate::judge;
use crate::meaning::{Side, rows};
use crate::syntax::{Kind, Node, Sign};

/// The share of a value that rounding along the way may cost.
const ROUNDING_SHARE: f64 = 0.02;

/// Why a link that fails may be right all the same: `1/3 = 0.33` is rounded, and `0 = 1` ends a proof.
pub fn excuse(trial: &Trial, seed: u64) -> Option<&'static str> {
    let (link, reading) = (&trial.link, trial.best().reading()?);
    let sides = [&link.left, &link.right];
    if sides.iter().all(|side| matches!(side.row(), [Node { kind: Kind::Number(_), .. }])) {
        return Some("it sets two numbers side by side, as a contradiction or a conversion does");
    }
    let places = sides.into_iter().filter_map(fewest_decimals).min()?;
    let values = judge::sample(&reading.arena, &[reading.claim.left, reading.claim.right], seed);
    let [Some(left), Some(right)] = &values[..] else { return None };
    let last_digit = 10f64.powi(-i32::from(places));
    let is_near = |(a, b): (&f64, &f64)| {
        approx::relative_eq!(a, b, epsilon = last_digit, max_relative = ROUNDING_SHARE)
    };
    (link.sign == Sign::Equal && left.iter().zip(right).all(is_near))
        .then_some("the sides agree only after rounding; `\\approx` would say so")
}

/// The places of the coarsest decimal in the side, if it has any.
fn fewest_decimals(side: &Side) -> Option<u8> {
    let mut places = Vec::new();
    rows::any(side.row(), &mut |node| {
        if let Kind::Number(digits) = &node.kind {
            places.extend(digits.split_once('.').map(|(_, decimals)| decimals.len()));
        }
        false
    });
    places.into_iter().min().map(|fewest| u8::try_from(fewest).unwrap_or(u8::MAX))
}

/// Whether a link between numbers may follow a convention: logarithms to another base, angles in
/// degrees, a mixed fraction, entrywise products or a finite field.
pub fn may_be_conventional(trial: &Trial) -> bool {
    let sides = [trial.link.left.row(), trial.link.right.row()];
    let is_unusual = |node: &Node| matches!(node.kind, Kind::Word(_) | Kind::Matrix(_));
    let is_mixed = |pair: &[Node]| {
        matches!((&pair[0].kind, &pair[1].kind), (Kind::Number(_), Kind::Fraction(..)))
    };
    sides.iter().all(|side| written::is_value(side))
        && sides.iter().any(|side| {
            written::is_zero(side)
                || side.windows(2).any(is_mixed)
                || rows::any(side, &mut |node| is_unusual(node))
        })
}
