//! `\frac{u}{u}` and `(u - u)`: the second operand was copied from the first, and not changed.

use super::alarm::spelling;
use super::context::Row;
use super::tokens::{self, Level, Token};
use super::{Alarm, Context};
use crate::alphabet::Operator;
use crate::term::{Form, Pieces, Term};

pub fn check(context: &Context) -> Vec<Alarm> {
    // A later row has `u - u` where a value was put in, or something is about to cancel.
    let parts = context.parts().into_iter().filter(|(row, _)| row.at == 1);
    parts.filter_map(|(row, part)| of_part(context, row, part)).collect()
}

fn of_part(context: &Context, row: &Row, part: &Term) -> Option<Alarm> {
    let (first, second, word) =
        operands(part).filter(|it| it.0 == it.1 && it.0.span() != it.1.span())?;
    let operand = Term::product(second.iter().cloned());
    let is_long = tokens::size(&tokens::of(&operand)) >= 2
        && operand.any(&mut |it| matches!(it.form(), Form::Scripted | Form::Relations))
        && first.iter().any(|it| it.any(&mut |it| it.stem().is_some()));
    let later = context.rows().iter().filter(|it| it.side.span.start > row.side.span.start);
    let is_zero = |it: &Token| {
        it.level == Level::Line
            && it.is_value()
            && (it.term.whole_number() == Some(0)
                || it.term.stem().and_then(|it| it.unaccented()) == Some('0'))
    };
    let cancels = later.flat_map(|it| &it.tokens).any(is_zero)
        || row.term.any(&mut |it| it.form() == Form::Matrix);
    // Among other terms, a quotient is on its way to being a `1`.
    let is_term = part.form() != Form::Sum
        && row.term.any(&mut |it| it.form() == Form::Sum && it.any(&mut |it| it.is(part)));
    (is_long && !cancels && !is_term).then_some(())?;
    let alarm = Alarm::new(row.side, operand.span(), format!("this is {word} itself"));
    let mut numbered =
        row.uses.iter().filter(|it| it.is_in(&operand) && it.term.unscripted().1.is_number());
    let meant = counterpart(context, &operand).map(|it| (&operand, it));
    match meant.or_else(|| numbered.find_map(|it| Some((it.term, counterpart(context, it.term)?))))
    {
        Some((old, (donor, new))) => Some(alarm.replacing([old], &spelling(donor.side, &new))),
        None => (word != "added to" && context.own.chain(row.chain).len() == 2).then_some(alarm),
    }
}

fn operands(term: &Term) -> Option<(&[Term], &[Term], &'static str)> {
    match (term.form(), term.children()) {
        (Form::Fraction, [above, below]) => Some((above.factors(), below.factors(), "divided by")),
        (Form::Product, factors) => {
            let slash = factors.iter().position(|it| it.operator() == Some(Operator::Slash))?;
            Some((&factors[..slash], &factors[slash + 1..], "divided by"))
        }
        (Form::Sum, [first, second]) => {
            let ([sign], factors) = second.signed() else { return None };
            Some(match (sign.operator()?, first.factors()) {
                (Operator::Plus, [count, first @ ..]) if count.is_number() => {
                    (first, factors, "added to")
                }
                (Operator::Minus, first) => (first, factors, "taken from"),
                _ => return None,
            })
        }
        _ => None,
    }
}

/// The nearest factors that differ from the operand in one name or number within it.
fn counterpart<'a>(context: &Context<'a>, operand: &Term) -> Option<(&'a Row<'a>, Term)> {
    let (own, count) = (tokens::of(operand), operand.factors().len());
    context.near_rows().find_map(|row| {
        let mut found = None;
        row.term.any_tail(&mut |tail| {
            let Some(factors) = tail.get(..count) else { return false };
            let other = Term::product(factors.iter().cloned());
            let theirs = tokens::of(&other);
            let shared = tokens::shared_start(&own, &theirs) + tokens::shared_end(&own, &theirs);
            let is_near =
                theirs.len() == own.len() && shared + 1 == own.len() && own[0] == theirs[0];
            found = is_near.then(|| (row, other.clone()));
            is_near
        });
        found
    })
}
