//! `x_j > 0, \quad i = 1, \dots, n`: a range for a letter that the formula does not have.

use super::context::Row;
use super::uses::{self, Role, Use};
use super::{Alarm, Context};
use crate::alphabet::Sign;
use crate::term::{Name, Term};

pub fn check(context: &Context) -> Vec<Alarm> {
    let chains = context.own.formula.chains.iter().enumerate();
    let asides = chains.filter(|(at, chain)| chain.is_aside && *at > 0 && context.is_display());
    asides
        .filter_map(|(at, chain)| of_range(context, context.own.chain(at), &chain.signs))
        .collect()
}

fn of_range(context: &Context, range: &[Row], signs: &[Sign]) -> Option<Alarm> {
    let letter = match (range, signs) {
        ([letter, values], [Sign::Equal | Sign::In])
            if values.term.any(&mut |it: &Term| it.is_dots()) =>
        {
            letter
        }
        ([_, letter, _], [first, second]) if first.is_order() && second.is_order() => letter,
        _ => return None,
    };
    let index = Name::of(letter.term).filter(uses::is_counter)?;
    let others = || context.rows().iter().filter(|it| it.chain != letter.chain);

    if others().any(|it| it.has_symbol(&index)) || context.own.hides(&index) {
        return None;
    }
    let message = format!("this gives a range to `{index}`, which the formula does not have");
    let alarm = Alarm::new(letter.side, letter.term.span(), message);
    // Another index that has no range, or else the range's own limit, stands for it.
    let is_loose = |it: &&Use| {
        !it.is_bound
            && uses::is_counter(&it.name)
            && matches!(it.role, Role::Index | Role::Exponent)
    };
    let above = context.own.chain(letter.chain - 1);
    let loose =
        || above.iter().flat_map(|row| row.uses.iter().filter(is_loose).map(move |it| (row, it)));
    match loose().find(|(_, it)| !range.iter().any(|row| row.has_free(&it.name))) {
        Some((_, other)) => Some(alarm.replacing([letter.term], &other.name.to_string())),
        None => {
            let (row, limit) = loose().next_back()?;
            let alarm = Alarm::new(
                row.side,
                limit.term.span(),
                format!("`{index}` is given a range, but the formula has only `{}`", limit.name),
            );
            Some(alarm.replacing([limit.term], &index.to_string()))
        }
    }
}
