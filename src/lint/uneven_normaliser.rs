//! `\frac{w_k f(x_k^2)}{\sum_j w_j f(x_j)}`: a share of a sum whose terms differ from it by a power.

use super::context::Row;
use super::tokens::{self, Token};
use super::{Alarm, Context};
use crate::term::{Form, Term};

/// Names and numbers that the two must share.
const LEAST_SIZE: usize = 5;

pub fn check(context: &Context) -> Vec<Alarm> {
    context.parts().into_iter().filter_map(|(row, part)| of_fraction(row, part)).collect()
}

fn of_fraction(row: &Row, term: &Term) -> Option<Alarm> {
    let (Form::Fraction, [above, below]) = (term.form(), term.children()) else { return None };
    let body = below
        .children()
        .last()
        .filter(|_| matches!(below.form(), Form::Series | Form::Integral))?;
    let [index] = below.bound_names()[..] else { return None };
    let (share, summand) = (tokens::of(above), tokens::of(body));
    let is_same =
        |(a, b): &(&Token, &Token)| a == b || (a.is_value() && b.term.is_stem(&index.stem));
    let start = share.iter().zip(&summand).take_while(is_same).count();
    let end =
        share[start..].iter().rev().zip(summand[start..].iter().rev()).take_while(is_same).count();
    let (extra, missing) = (&share[start..share.len() - end], &summand[start..summand.len() - end]);
    (tokens::size(&summand) >= LEAST_SIZE
        && above.any(&mut |it| matches!(it.form(), Form::Bracket(_))))
    .then_some(())?;
    let text = &row.side.snippet.text;
    let message =
        "the sum below differs in this from the term above, which it seems to normalise".into();
    let (power, lacking) = match (extra, missing) {
        (_, []) => (tokens::lone_power(extra, text)?, &summand),
        ([], _) => (tokens::lone_power(missing, text)?, &share),
        _ => return None,
    };
    // A power of the whole term makes another quantity.
    let base = lacking.get(start.checked_sub(1)?).filter(|_| end > 0)?.term.span();
    Some(Alarm::new(row.side, base, message).inserting(base.end, &text[power.range()]))
}
