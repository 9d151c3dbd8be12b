//! `p(x) = \mathcal{N}(z \mid 0, I)` and `y(t) = e^{-x}`: a function that is written in another
//! variable than its own.

use super::alarm::spelling;
use super::context::{Indexed, Row};
use super::uses::{self, Role, Use};
use super::{Alarm, Context};
use crate::term::{Call, Form, Head, Name, Term, statistics};

pub fn check(context: &Context) -> Vec<Alarm> {
    context.equations().filter_map(|(left, right)| of_link(context, left, right)).collect()
}

fn of_link(context: &Context, left: &Row, right: &Row) -> Option<Alarm> {
    let [function, bracket] = left.term.factors() else { return None };
    let (head, call) = (Head::of(function)?, Call::of(bracket)?);
    let [subject] = call.subjects() else { return None };
    let argument = Name::of(subject)?;
    if right.has_symbol(&argument)
        || uses::may_hide_names(right.term)
        || argument.stem.letter().is_none()
    {
        return None;
    }
    let others: Vec<&Term> = match point_of_density(right.term) {
        Some(point) if head.stem.is_probability() => vec![point],
        _ if call.arguments().len() == 1 => other_variable(context, left, right, &argument)?,
        _ => return None,
    };
    // "Where `z = \log y`".
    let other = Head::of(others[0])?.name(&[]);
    let is_tie = |formula: &&Indexed| {
        !formula.formula.is_display
            && [&other, &argument]
                .into_iter()
                .all(|name| formula.sides.iter().any(|it| it.has_free(name)))
            && formula.sides.first().is_some_and(|it| Name::of(it.term) == Some(other))
    };
    if context.after().take(2).chain(context.before().take(2)).any(|it| is_tie(&it)) {
        return None;
    }
    let message = format!(
        "the left side is a function of `{argument}`, and the right side of `{}`",
        others[0]
    );
    let alarm = Alarm::new(right.side, others[0].span(), message);
    Some(alarm.replacing(others, &spelling(left.side, subject)))
}

/// The `z` of `\mathcal{N}(z \mid m, s)`.
fn point_of_density(term: &Term) -> Option<&Term> {
    let [name, bracket] = term.factors() else { return None };
    let (head, call) = (Head::of(name)?, Call::of(bracket)?);
    let is_family = statistics::is_normal(&head)
        || head.stem.word().and_then(statistics::Family::worded).is_some();
    Some(call.subject())
        .filter(|point| is_family && call.is_conditional() && Head::of(point).is_some())
}

/// The uses of the `x` that stands for `t`, or the `n` for `k`, where the same function takes that too.
fn other_variable<'r>(
    context: &Context,
    left: &Row,
    right: &'r Row,
    argument: &Name,
) -> Option<Vec<&'r Term>> {
    const RIVALS: [[char; 2]; 2] = [['x', 't'], ['n', 'k']];
    let own =
        argument.stem.light().filter(|_| argument.sub.is_empty() && argument.sup.is_empty())?;
    let pair = RIVALS.iter().find(|it| it.contains(&own))?;
    let is_rival = |it: &&Use| {
        it.name.stem.light().is_some_and(|it| pair.contains(&it)) && it.name.sub.is_empty()
    };
    let rivals: Vec<_> = right.uses.iter().filter(is_rival).collect();
    let rival = rivals.first()?.name;

    let is_function = context.near_rows().any(|it| uses::is_called_in(it.term, &rival.stem));
    let is_variable = context.near_uses().any(|it| it.name == rival && it.role == Role::Argument);
    let is_plain =
        rivals.iter().all(|it| !it.is_bound && it.role != Role::Label && it.role != Role::Index)
            && !right
                .term
                .any(&mut |it| matches!(it.form(), Form::Derivative { .. } | Form::Evaluated));
    (is_plain && is_variable && !left.has_symbol(&rival) && !is_function)
        .then(|| rivals.iter().map(|it| it.letter).collect())
}
