//! `p_k = \sum_k a_k`: an index that stands outside the sum which has summed it away.

use super::context::Row;
use super::uses::{self, Role, Use};
use super::{Alarm, Context};
use crate::alphabet::Delimiter;
use crate::term::{Head, Name, statistics};

pub fn check(context: &Context) -> Vec<Alarm> {
    let is_definition = |(left, right): &(&Row, &Row)| {
        left.term.factors().len() <= 2
            && !uses::may_hide_names(right.term)
            && !uses::may_hide_names(left.term)
            // A condition in the braces of a set holds for each index.
            && right.term.inside(Delimiter::Curly).is_none()
    };
    let definitions = context.equations().filter(is_definition);
    definitions
        .filter_map(|(left, right)| {
            on_the_left(context, left, right).or_else(|| on_the_right(context, left, right))
        })
        .collect()
}

fn is_summed(row: &Row, name: &Name) -> bool {
    row.term.any(&mut |it| uses::index_of(it) == Some(*name))
}

fn on_the_left(context: &Context, left: &Row, right: &Row) -> Option<Alarm> {
    // The subscript of an expectation binds.
    let head =
        Head::of(left.term.factors().first()?).filter(|it| !statistics::is_expectation(it))?;
    let index = left.uses.iter().find(|it| {
        it.is_index()
            && it.owner == Some(head.stem)
            && !right.has_free(&it.name)
            && is_summed(right, &it.name)
    })?;
    let message = format!(
        "`{}` is summed over on the right, so the left side cannot depend on it",
        index.name
    );
    let alarm = Alarm::new(left.side, index.term.span(), message);
    // What the right side does depend on, or else a subscript that the name has elsewhere.
    let free = right
        .uses
        .iter()
        .find(|it| !it.is_bound && uses::is_counter(&it.name) && it.role != Role::Value);
    let is_other = |it: &&Use| {
        it.name.stem == head.stem && !it.name.sub.is_empty() && !it.term.mentions(&index.name.stem)
    };
    let other = context.near_uses().find(is_other).map(|it| it.term.unscripted().1);
    Some(match free.map(|it| it.letter).or(other) {
        Some(meant) => alarm.replacing([index.term], &meant.to_string()),
        None => alarm.replacing([&left.term.factors()[0]], &head.stem.to_string()),
    })
}

fn on_the_right(context: &Context, left: &Row, right: &Row) -> Option<Alarm> {
    let is_outside = |it: &&Use| !it.is_bound && (it.is_index() || it.role == Role::Argument);
    let index = right.uses.iter().filter(is_outside).find(|it| {
        is_summed(right, &it.name)
            && !left.has_symbol(&it.name)
            && !context.own.hides(&it.name)
            && right.uses.iter().filter(|other| other.name == it.name && !other.is_bound).count()
                == 1
    })?;
    Head::of(left.term.factors().first()?)?;
    let message =
        format!("this `{}` stands outside the sum over it, and the left side has none", index.name);
    let alarm = Alarm::new(right.side, index.term.span(), message);
    let own = left.uses.iter().find(|it| it.role == index.role && !right.has_symbol(&it.name));
    Some(match own {
        Some(own) => alarm.replacing([index.term], &own.name.to_string()),
        None => alarm,
    })
}
