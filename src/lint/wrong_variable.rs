//! `\int f(x) \, dt` and `\lim_{n \to \infty} a_k`: an integral, a derivative or a limit in a variable
//! that its operand does not have.

use super::alarm::spelling;
use super::context::Row;
use super::uses::{self, Role, Use};
use super::{Alarm, Context};
use crate::alphabet::Mark;
use crate::term::{Form, Name, Term};

pub fn check(context: &Context) -> Vec<Alarm> {
    context
        .parts()
        .into_iter()
        .filter_map(|(row, part)| {
            of_operator(context, row, part).or_else(|| of_transform(row, part))
        })
        .collect()
}

/// `\int f(t) e^{-st} \, ds`: only the kernel has the variable, and it has the function's too.
fn of_transform(row: &Row, term: &Term) -> Option<Alarm> {
    let (Form::Integral, [sign, variable, body]) = (term.form(), term.children()) else {
        return None;
    };
    let own = Name::of(variable)
        .filter(|_| sign.has_mark(Mark::Infinity) && !uses::may_hide_names(body))?;
    let inside = || row.uses.iter().filter(|it| it.is_in(body));
    let is_in_kernel =
        |it: &Use| it.role == Role::Exponent && it.owner.is_some_and(|it| it.light() == Some('e'));
    let [only] = inside().filter(|it| it.name == own).collect::<Vec<_>>()[..] else { return None };
    let rival = inside().find(|it| {
        it.role == Role::Argument
            && !it.is_bound
            && inside().any(|other| other.name == it.name && is_in_kernel(other))
    })?;
    is_in_kernel(only).then(|| alarm(row, variable, rival))
}

/// In `\int f(x) \, d\mu` and `\int_C f(z) \, ds` the differential names no variable.
fn is_by_a_measure(sign: &Term, variable: &Term) -> bool {
    let (_, region, upper) = sign.unscripted();
    match variable.light_letter() {
        Some('μ' | 'ν' | 'λ' | 'σ') => upper.is_empty(),
        Some('s' | 'l' | 'ℓ' | 'a' | 'v' | 'τ') => upper.is_empty() && !region.is_empty(),
        _ => false,
    }
}

fn alarm(row: &Row, variable: &Term, rival: &Use) -> Alarm {
    let message = format!(
        "the variable is `{variable}`, but what it acts on is a function of `{}`",
        rival.name
    );
    Alarm::new(row.side, variable.span(), message)
        .replacing([variable], &spelling(row.side, rival.letter))
}

fn of_operator(context: &Context, row: &Row, term: &Term) -> Option<Alarm> {
    let (variable, operand, role) = match (term.form(), term.children()) {
        (Form::Integral, [sign, variable, _]) if is_by_a_measure(sign, variable) => return None,
        (Form::Integral, [_, variable, body]) => (variable, body, Role::Argument),
        (Form::Derivative { is_partial: false, .. }, [operand, variable]) => {
            (variable, operand, Role::Argument)
        }
        (Form::Limit, [operator, body]) => {
            (operator.unscripted().1.chain().0[0], body, Role::Index)
        }
        _ => return None,
    };
    let own = Name::of(variable).filter(|it| it.stem.light().is_some_and(char::is_lowercase))?;
    let inside = || row.uses.iter().filter(|it| it.is_in(operand) && !it.is_in(variable));
    let reach = if term.form() == Form::Limit { row.side.span.end } else { operand.span().end };
    let mut later = row.uses.iter().filter(|it| {
        !it.is_in(variable) && (operand.span().start..reach).contains(&it.letter.span().start)
    });
    if uses::may_hide_names(operand) || later.any(|it| uses::symbol(&it.name) == uses::symbol(&own))
    {
        return None;
    }
    let is_rival = |it: &&Use| {
        it.role == role && (role == Role::Argument || (it.is_index() && uses::is_counter(&own)))
    };
    let rivals: Vec<_> = inside().filter(is_rival).collect();
    let rival = rivals.first().filter(|first| {
        first.name.stem.light().is_some_and(char::is_lowercase)
            && rivals.iter().all(|it| it.name == first.name && !it.is_bound)
    })?;
    // Where the two are related, as in the chain rule or a substitution, the formula has both.
    let is_tied = context
        .rows()
        .iter()
        .flat_map(|it| &it.uses)
        .any(|it| it.name == own && !it.is_bound && !it.is_in(variable));
    let is_function = context.near_rows().any(|it| uses::is_called_in(it.term, &rival.name.stem));
    let is_definite = match term.form() {
        Form::Integral => term.children()[0].form() == Form::Scripted,
        form => form == Form::Limit,
    };
    if is_tied || is_function || (is_definite && context.stands_opposite(row, &rival.name)) {
        return None;
    }
    Some(alarm(row, variable, rival))
}
