//! `\sum_i x_j`: a sum whose terms ignore its index, and have another that nothing accounts for.

use super::context::Row;
use super::uses::{self, Role, Use, series};
use super::{Alarm, Context};
use crate::term::Term;

pub fn check(context: &Context) -> Vec<Alarm> {
    context.parts().into_iter().filter_map(|(row, part)| in_series(context, row, part)).collect()
}

fn in_series(context: &Context, row: &Row, term: &Term) -> Option<Alarm> {
    let (operator, body) = series(term)?;
    let index = uses::index_of(term)?;
    let later = row.uses.iter().filter(|it| it.letter.span().start >= body.span().start);
    let is_index = |it: &Use| match index.sup.is_empty() {
        true => uses::symbol(&it.name) == uses::symbol(&index),
        false => it.name == index,
    };
    if uses::may_hide_names(body) || !uses::is_counter(&index) || later.clone().any(is_index) {
        return None;
    }
    let free: Vec<_> = later.filter(|it| it.is_in(body) && !it.is_bound && it.is_index()).collect();
    let other = free.first()?.name;
    let outside =
        || row.uses.iter().filter(|it| it.name == other && !it.is_in(body) && !it.is_bound);
    let is_limit =
        outside().any(|it| it.is_in(operator) && it.role == Role::Range && it.owner.is_none());
    let is_accounted_for = outside().next().is_some() || context.stands_opposite(row, &other);
    if free.iter().any(|it| it.name != other) || (is_accounted_for && !is_limit) {
        return None;
    }
    let message = format!("the index `{index}` is not used, and `{other}` stands where it would");
    let alarm = Alarm::new(row.side, free[0].term.span(), message);
    Some(alarm.replacing(free.iter().map(|it| it.term), &index.to_string()))
}
