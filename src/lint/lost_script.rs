//! `\sum_i w_i f(q_i) q`: a letter that always has a subscript, or a sign above it, but for one place.

use super::alarm::spelling;
use super::context::Row;
use super::uses::{Role, Use};
use super::{Alarm, Context};
use crate::alphabet::Operator;
use crate::term::{Call, Form, Term};

/// Times that the letter has a subscript near by, or a sign.
const FEWEST_USES: usize = 2;
const FEWEST_SIGNS: usize = 4;

pub fn check(context: &Context) -> Vec<Alarm> {
    let products = context
        .parts()
        .into_iter()
        .filter(|it| it.1.form() == Form::Product && context.is_display());
    let subscripts =
        products.filter_map(|(row, product)| in_product(context, row, product.factors()));
    let names = context.rows().iter().flat_map(|row| row.uses.iter().map(move |it| (row, it)));
    subscripts.chain(names.filter_map(|(row, name)| unsigned(context, row, name))).collect()
}

/// An `x_k` among many an `x_k^-` and `x_k^+`.
fn unsigned(context: &Context, row: &Row, name: &Use) -> Option<Alarm> {
    let is_plain = context.is_display() && row.at > 0 && name.term.unscripted().2.is_empty();
    (is_plain && !name.name.sub.is_empty()).then_some(())?;
    let is_sibling = |it: &&Use| {
        it.name.stem == name.name.stem && !it.name.sub.is_empty() && !it.term.is(name.term)
    };
    let sign = |it: &Use| {
        it.term
            .unscripted()
            .2
            .first()
            .and_then(Term::operator)
            .filter(|_| it.term.unscripted().2.len() == 1)
    };
    let signs: Vec<_> = context.near_uses().filter(is_sibling).map(sign).collect::<Option<_>>()?;
    let has = |sign| signs.contains(&sign);
    (signs.len() >= FEWEST_SIGNS && has(Operator::Plus) && has(Operator::Minus)).then(|| {
        let message = format!("`{}` has a sign above it everywhere but here", name.name.stem);
        // The row's own left side has the other one.
        let left = context.own.chain(row.chain)[0].uses.first().and_then(sign);
        let meant = if left == Some(Operator::Plus) { "^-" } else { "^+" };
        Alarm::new(row.side, name.term.span(), message).inserting(name.term.span().end, meant)
    })
}

fn in_product(context: &Context, row: &Row, factors: &[Term]) -> Option<Alarm> {
    factors.iter().enumerate().find_map(|(at, factor)| {
        let bare = row
            .uses
            .iter()
            .find(|it| it.term.is(factor) && it.role == Role::Value && it.name.sub.is_empty())?;
        let stem = bare.name.stem;
        let is_in_word = |other: Option<&Term>| {
            other.is_some_and(|it| it.light_letter().is_some_and(|it| it.is_ascii()))
        };
        if bare.is_bound
            || matches!(stem.light(), Some('d' | 'e' | 'i' | 'π' | 'δ' | 'Δ'))
            || Call::at(&factors[at + 1..]).is_some()
            || is_in_word(factors[..at].last())
            || is_in_word(factors.get(at + 1))
        {
            return None;
        }
        let model = row.uses.iter().find(|it| it.name.stem == stem && has_index(it))?;
        let [without, with] = context.count(&stem);
        let has_company =
            factors.iter().any(|it| row.uses.iter().any(|own| own.is_in(it) && own.is_index()));
        (without == 1 && with >= FEWEST_USES && has_company).then(|| {
            let message = format!("`{stem}` has a subscript everywhere but here");
            let sub = spelling(row.side, model.term.unscripted().1);
            let sub =
                if sub.chars().count() == 1 { format!("_{sub}") } else { format!("_{{{sub}}}") };
            Alarm::new(row.side, factor.span(), message).inserting(bare.letter.span().end, &sub)
        })
    })
}

fn has_index(name: &Use) -> bool {
    super::uses::of(name.term).iter().any(Use::is_index) && !name.name.sub.is_empty()
}
