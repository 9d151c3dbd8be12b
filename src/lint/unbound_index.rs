//! `f(x) = \sum_i a_i x^k`: an index within a sum that nothing binds or explains.

use super::context::Row;
use super::uses::{self, Role, Use, series};
use super::{Alarm, Context};
use crate::term::{Name, Term};

pub fn check(context: &Context) -> Vec<Alarm> {
    let parts = context.parts().into_iter().rev().filter(|_| context.is_display());
    parts.filter_map(|(row, part)| in_series(context, row, part)).collect()
}

fn in_series(context: &Context, row: &Row, term: &Term) -> Option<Alarm> {
    let (operator, body) = series(term)?;
    let index = uses::index_of(term)?;
    (uses::is_counter(&index) && context.own.chain(row.chain).len() > 1).then_some(())?;
    let is_loose = |it: &&Use| {
        !it.is_bound
            && it.is_in(body)
            && uses::is_counter(&it.name)
            && matches!(it.role, Role::Index | Role::Exponent)
    };
    let stray = row.uses.iter().filter(is_loose).find(|stray| {
        let name = &stray.name;
        let is_elsewhere = |it: &Use| {
            it.name == *name && !it.is_bound && (!it.is_in(body) || it.role == Role::Range)
        };
        // In `\sum_j a_{ij} C_{ij}` it is written twice, and so is meant.
        let is_beside_index = |it: &&Use| {
            it.name == *name
                && it.is_in(body)
                && row
                    .uses
                    .iter()
                    .any(|own| own.name == index && own.is_in(body) && own.owner == it.owner)
        };
        !operator.mentions(&name.stem)
            && row.uses.iter().filter(is_beside_index).count() < 2
            && !row.uses.iter().any(is_elsewhere)
            && !context.stands_opposite(row, name)
            && !context.explains(name, row.chain)
            && stands_for(context, stray, &index)
    })?;
    let all = row.uses.iter().filter(|it| it.name == stray.name && it.is_in(body) && !it.is_bound);
    let message = format!("nothing binds the index `{}`", stray.name);
    Some(
        Alarm::new(row.side, stray.term.span(), message)
            .replacing(all.map(|it| it.term), &index.to_string()),
    )
}

/// Whether the letter is likelier the index than a parameter or a label, which is used again and
/// again outside sums.
fn stands_for(context: &Context, stray: &Use, index: &Name) -> bool {
    let is_alike = |it: &&Use| it.role == stray.role && it.owner == stray.owner;
    let count = |name: &Name| {
        context.near_uses().filter(is_alike).filter(|it| it.name == *name && !it.is_bound).count()
    };
    let is_usual = matches!(stray.name.stem.light(), Some('i' | 'j' | 'k'));
    match stray.role {
        Role::Index => {
            count(&stray.name) == 1
                && (is_usual || context.near_uses().filter(is_alike).any(|it| it.name == *index))
        }
        _ => {
            is_usual
                && count(&stray.name) <= 2
                && stray.owner.is_none_or(|it| it.light() != Some('e'))
        }
    }
}
