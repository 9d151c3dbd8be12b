//! The number that a calculation comes to, where another stands at its end.

use super::edit::Edit;
use super::phrase::Phrase;
use super::{Candidate, Change, Failure, Slip, Typo};
use crate::alphabet::Operator;
use crate::expr::Relation;
use crate::judge;
use crate::numeric::Ball;
use crate::term::{Form, Term};

const FEWEST_DIGITS: usize = 3;
/// Beyond these an `f64` estimate is no longer right.
const MOST_DIGITS: usize = 9;

/// The edit that puts the left side's value for the right side's number, to as many digits. A unit
/// or a percent sign after the number stays.
pub fn worked_result(failure: &Failure, seed: u64) -> Option<Candidate> {
    let (side, reading) = (&failure.link().right, failure.current.reading()?);
    let number = side.term.factors().first()?;
    let Form::Number(digits) = number.form() else { return None };
    let sides = [reading.claim.left, reading.claim.right];
    let is_plain = reading.claim.relation == Relation::Equal
        && reading.arena.symbols_in(&sides).is_empty()
        && sides.iter().all(|&it| reading.arena.is_scalar(it))
        && side.snippet.is_in_file();
    is_plain.then_some(())?;
    let [Some(left), Some(right)] = &judge::estimate(&reading.arena, &sides, seed, true)[..] else {
        return None;
    };
    let value = digits.parse::<f64>().ok()? * left[0].approximate() / right[0].approximate();
    let shown = digits.trim_start_matches(['0', '.']).replace('.', "").len();
    let text = rounded(value, shown.clamp(FEWEST_DIGITS, MOST_DIGITS))?;
    let size = Term::leaf(Form::Number(text.trim_start_matches('-').into()), number.span());
    let sign = (value < 0.0).then(|| Term::sign(Operator::Minus, number.span()));
    let new = Phrase::fixed(sign.into_iter().chain([size]).collect(), text);
    let typo = Typo {
        slip: Slip::Number,
        oddness: 0,
        part: [number.clone()].into(),
        site: number.span(),
        term: side.term.factors().into(),
        edits: [Edit::Replace(number.clone(), new)].into(),
        needs_own_reading: true,
    };
    Some(Candidate::solved(vec![Change { side: side.clone(), in_definition: false, typo }]))
}

/// With so many significant digits, and all those before the point.
fn rounded(value: f64, digits: usize) -> Option<String> {
    let size = value.abs().log10().floor();
    (size.abs() < MOST_DIGITS as f64).then(|| {
        let places = (digits as f64 - 1.0 - size).max(0.0) as usize;
        let text = format!("{value:.places$}");
        if places == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').into() }
    })
}
