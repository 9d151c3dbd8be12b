//! `y_i = a x_j + b`: each side has a free index that the other lacks.

use super::context::Row;
use super::uses::{self, Use};
use super::{Alarm, Context};
use crate::term::Head;

pub fn check(context: &Context) -> Vec<Alarm> {
    context
        .equations()
        .filter_map(|(left, right)| of_link(context, left, right).or_else(|| of_step(left, right)))
        .collect()
}

fn of_link(context: &Context, left: &Row, right: &Row) -> Option<Alarm> {
    // `x_i = x_j` is a condition.
    if Head::of(right.term).is_some()
        || [left, right].iter().any(|it| uses::may_hide_names(it.term))
    {
        return None;
    }
    let ([lost, ..], strays @ [stray, ..]) = (&only_in(left, right)[..], &only_in(right, left)[..])
    else {
        return None;
    };
    let takes = |index: &Use, owner| {
        context.near_uses().any(|it| it.name == index.name && it.is_index() && it.owner == owner)
    };
    // The `i` and `t` of an incident and a transmitted wave are labels.
    let is_counted = |index: &Use| {
        matches!(index.name.stem.light(), Some('j' | 'k'))
            || context.near_uses().any(|it| it.name == index.name && it.is_bound)
    };
    let is_uneven = Head::of(left.term.factors().first()?)
        .is_some_and(|it| Some(it.stem) == lost.owner)
        && left.term.factors().len() <= 2
        && strays.iter().all(|it| it.name == stray.name)
        && (takes(lost, stray.owner) || takes(stray, lost.owner))
        && (is_counted(lost) || is_counted(stray))
        && !context.explains(&stray.name, right.chain);
    is_uneven.then(|| {
        let message = format!(
            "the left side has the index `{}`, and the right side `{}`",
            lost.name, stray.name
        );
        let alarm = Alarm::new(right.side, stray.term.span(), message);
        alarm.replacing(strays.iter().map(|it| it.term), &lost.name.to_string())
    })
}

/// `p_{t+s} = p_s r^s`: a step from one member of a family to another has lost where it starts.
fn of_step(left: &Row, right: &Row) -> Option<Alarm> {
    let head = Head::of(left.term)
        .filter(|it| it.sub.terms().len() > 1 && !uses::may_hide_names(right.term))?;
    let [lost] = only_in(left, right)[..] else { return None };
    let is_step = |it: &&Use| it.role == uses::Role::Index && left.has_free(&it.name);
    let steps: Vec<_> = right.uses.iter().filter(is_step).collect();
    let member = steps.iter().find(|it| it.owner == Some(head.stem))?;
    let message =
        format!("the left side has the index `{}`, and the right side does not", lost.name);
    Some(
        Alarm::new(right.side, member.term.span(), message)
            .replacing(steps.iter().map(|it| it.term), &lost.name.to_string()),
    )
}

fn only_in<'r>(row: &'r Row, other: &Row) -> Vec<&'r Use<'r>> {
    row.uses
        .iter()
        .filter(|it| it.is_index() && !it.is_bound && !other.has_symbol(&it.name))
        .collect()
}
