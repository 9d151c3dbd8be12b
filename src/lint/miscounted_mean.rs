//! `\frac{1}{n} \sum_{i=1}^m x_i`: a mean that divides by another number than that of its terms.

use super::alarm::spelling;
use super::context::Row;
use super::uses::series;
use super::{Alarm, Context};
use crate::alphabet::{Delimiter, Operator, Sign};
use crate::term::{Form, Term};

pub fn check(context: &Context) -> Vec<Alarm> {
    let products = context.parts().into_iter().filter(|it| it.1.form() == Form::Product);
    products.filter_map(|(row, product)| of_product(context, row, product)).collect()
}

fn of_product(context: &Context, row: &Row, product: &Term) -> Option<Alarm> {
    let [share, sum] = product.signed().1 else { return None };
    let ((operator, body), count) = (series(sum)?, divisor(share)?);
    let (_, from, [limit]) = operator.unscripted() else { return None };
    let is_count = |it: &Term| matches!(it.light_letter(), Some('n' | 'N' | 'm' | 'M'));
    let stem = count
        .stem()
        .filter(|_| is_count(count) && limit != count && (is_count(limit) || limit.is_number()))?;
    // Weights, or further sums, may make up the count.
    let is_plain = from.sides_of(Sign::Equal)?.1.whole_number() == Some(1)
        && body.factors().len() <= 2
        && !body.mentions(&stem)
        && !body.any(&mut |it| it.form() == Form::Series);
    let is_rival = limit.stem().is_some_and(|it| {
        context.near().any(|near| {
            !near.formula.is_display && near.sides.iter().any(|row| row.term.mentions(&it))
        }) && context.near_rows().any(|row| row.term.is_stem(&stem))
    });
    (is_plain && !is_rival).then(|| {
        let message = format!("this mean divides by `{count}`, but its sum has `{limit}` terms");
        Alarm::new(row.side, limit.span(), message).replacing([limit], &spelling(row.side, count))
    })
}

/// The `n` of `\frac{1}{n}` or `(1/n)`.
fn divisor(share: &Term) -> Option<&Term> {
    let (one, count) =
        match (share.form(), share.inside(Delimiter::Round).unwrap_or(share).children()) {
            (Form::Fraction, [one, count]) => (one, count),
            (_, [one, slash, count]) if slash.operator() == Some(Operator::Slash) => (one, count),
            _ => return None,
        };
    (one.whole_number() == Some(1)).then_some(count)
}
