//! Numbers as school books write them: `2\frac{1}{2}` and `5\%`.

use crate::alphabet::Operator;
use crate::assumption::Assumption;
use crate::calculus::{Provided, Proviso};
use crate::expr::Id;
use crate::infer::{Env, Inference, dialect};
use crate::term::{Form, Term, Unread, words};

/// Whether a whole number and a proper fraction stand side by side.
pub fn is_mixed(whole: &Term, fraction: &Term) -> bool {
    let (Form::Fraction, [above, below]) = (fraction.form(), fraction.children()) else {
        return false;
    };
    matches!([whole, above, below].map(Term::whole_number), [Some(1..), Some(above @ 1..), Some(below)] if above < below)
}

fn is_percent(term: &Term) -> bool {
    matches!(term.form(), Form::Opaque(Unread::Command(it)) if it == words::PERCENT)
}

/// The `100` of `\frac{3}{200} \times 100`, but not that of `\frac{3}{100}`.
fn multiplies_by_hundred(sum: &Term) -> bool {
    sum.terms().iter().map(|term| term.signed().1).any(|factors| {
        let is_hundred = |at: usize| {
            factors[at].whole_number() == Some(100)
                && (at == 0 || factors[at - 1].operator() != Some(Operator::Slash))
        };
        let is_inside = |it: &Term| {
            matches!(it.form(), Form::Fraction | Form::Bracket(_))
                && multiplies_by_hundred(&it.children()[0])
        };
        (factors.len() > 1 && (0..factors.len()).any(is_hundred)) || factors.iter().any(is_inside)
    })
}

/// `100 - 35` may be a sum of percentages, but `1 - 0.35` is one of shares.
fn may_add_percentages(sum: &Term) -> bool {
    let is_plain = |it: &Term| {
        it.is_sign()
            || matches!(it.form(), Form::Number(digits) if !digits.trim_start_matches('0').starts_with('.'))
    };
    sum.terms().len() > 1 && sum.pieces().iter().all(is_plain)
}

/// A hundredth. Only where a bare side is in per cent already may the sign just label the other.
pub fn percent(env: &Env, infer: &mut Inference) -> Id {
    let is_bare = |row: &&Term| !row.any(&mut is_percent);
    let bare: Vec<_> = env.link.sides.iter().map(|side| &side.term).filter(is_bare).collect();
    let head = env.link.head.as_ref().map(|side| &side.term).filter(is_bare);
    let is_converted =
        !bare.is_empty() && bare.iter().copied().chain(head).any(multiplies_by_hundred);
    let is_sum = bare.iter().any(|row| may_add_percentages(row));
    let is_label = env.scope.is_open()
        && (is_converted || is_sum)
        && infer.choices.follows(&dialect::PERCENT_IS_A_LABEL);
    let factor = infer.arena.fraction(1, if is_label { 1 } else { 100 });
    let unsaid =
        (is_label && !is_converted).then_some(Proviso::Assumed(Assumption::AllPercentages));
    infer.granted(Provided::new(factor, unsaid))
}
