//! `\lim_{k \to 0} \lim_{k \to 0}`, or a long term twice: something was pasted and not changed.

use super::{Alarm, Context, tokens};
use crate::alphabet::Operator;
use crate::term::{Form, Term};

/// A shorter term may well stand twice in a sum.
const LONG_TERM: usize = 9;

pub fn check(context: &Context) -> Vec<Alarm> {
    let alarms = context.parts().into_iter().filter_map(|(row, part)| {
        let span = binder_again(part).or_else(|| term_again(part))?.span();
        Some(Alarm::new(row.side, span, "this stands twice in a row".into()).splicing(span, ""))
    });
    alarms.collect()
}

fn binder_again(term: &Term) -> Option<&Term> {
    let (Form::Series | Form::Limit, [operator, body]) = (term.form(), term.children()) else {
        return None;
    };
    let inner = body.factors().first()?.operator_head()?;
    (inner == operator && !operator.unscripted().1.is_empty()).then_some(inner)
}

fn term_again(sum: &Term) -> Option<&Term> {
    let [first, second] = sum.terms() else { return None };
    let ([sign], factors) = second.signed() else { return None };
    (sign.operator() == Some(Operator::Plus)
        && first.factors() == factors
        && tokens::size(&tokens::of(first)) >= LONG_TERM)
        .then_some(second)
}
