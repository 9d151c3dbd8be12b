//! `\arg\max_\theta f = \arg\max_\theta g`. No maximum is sought: the link holds if one objective, or
//! its logarithm, is a positive multiple of the other plus a constant.

use crate::alphabet::{Separator, Sign};
use crate::expr::{Arena, Id, Op, Symbol, SymbolId};
use crate::infer::{Env, Inference, Read};
use crate::lower::algebra::extremes::Extreme;
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::term::{Form, Link, Side, Term};

/// Two optimisations over the same variables.
pub struct Optima {
    /// The link between their objectives.
    pub objectives: Link,
    directions: [Extreme; 2],
    variables: Side,
}

impl Optima {
    pub fn of(link: &Link) -> Option<Self> {
        let [(left_direction, over, left), (right_direction, same, right)] =
            [optimum(&link.left.term)?, optimum(&link.right.term)?];
        (link.sign == Sign::Equal && over == same).then_some(())?;
        let variables = link.right.with(Term::listed(
            same.list().iter().map(|it| it.sides_of(Sign::In).map_or(it, |(name, _)| name).clone()),
        ));
        let objectives = Link {
            left: link.left.with(left.clone()),
            right: link.right.with(right.clone()),
            wrt: vec![variables.clone()],
            ..link.clone()
        };
        Some(Self { objectives, directions: [left_direction, right_direction], variables })
    }
}

/// The direction, the subscript and the objective of an `\arg\max` or `\arg\min`.
pub fn optimum(term: &Term) -> Option<(Extreme, &Term, &Term)> {
    let (Form::Optimum, [operator, objective]) = (term.form(), term.children()) else {
        return None;
    };
    Some((
        Extreme::of(operator)?,
        Some(operator.unscripted().1).filter(|over| !over.is_empty())?,
        objective,
    ))
}

/// The symbols that are optimised over.
pub fn optimised(env: &Env, out: &mut Draft, optima: &Optima) -> Read<Vec<SymbolId>> {
    out.within(env, &optima.variables, |env, out, row| {
        let symbol = |name: &Term| {
            let value = terms::inner(env, out, name, optima.variables.span)?;
            match out.infer.arena.op(value.id) {
                Op::Symbol(symbol, indices) if indices.is_empty() => Ok(*symbol),
                _ => Err(env.unsupported(
                    value.span,
                    format!("{} is no plain symbol to optimise over", env.quote(value.span)),
                )),
            }
        };
        row.split(Separator::Comma).iter().map(symbol).collect()
    })
}

/// Puts in each objective's place a value that no shift or positive scale changes.
pub fn compare_objectives(
    env: &Env,
    infer: &mut Inference,
    optima: &Optima,
    variables: &[SymbolId],
    sides: &mut [Id],
) -> Read<()> {
    let depends = |side: &Id| {
        infer.arena.is_scalar(*side)
            && variables.iter().any(|variable| infer.arena.symbols_in(&[*side]).contains(variable))
    };
    if !sides.iter().all(depends) {
        return Err(env.unsupported(
            optima.variables.span,
            "an objective is not written out as a scalar function of its variable",
        ));
    }
    let logged = infer.choices.choose("logarithm of an objective", 3).checked_sub(1);
    infer.choices.say(format!(
        "the objectives differ by {}a positive factor and a constant",
        if logged.is_some() { "a logarithm, " } else { "" }
    ));
    let doubt = "the objectives differ by more than a logarithm, a factor and a constant, \
                 but may still have the same optimum";
    infer.doubt(doubt);
    let points = ["′", "″"].map(|mark| copies(&mut infer.arena, variables, mark));
    for (at, side) in sides.iter_mut().enumerate() {
        let arena = &mut infer.arena;
        let objective = if logged == Some(at) { arena.ln(*side) } else { *side };
        let gain =
            if optima.directions[at] == Extreme::Least { arena.neg(objective) } else { objective };
        let [first, second] = points.each_ref().map(|point| {
            let there = point
                .iter()
                .fold(gain, |value, &(symbol, copy)| arena.substitute_symbol(value, symbol, copy));
            arena.sub(there, gain)
        });
        let unit = arena.map(crate::expr::Function::Abs, second);
        *side = arena.div(first, unit);
    }
    Ok(())
}

/// Another point: each variable with an independent one of its kind.
fn copies(arena: &mut Arena, variables: &[SymbolId], mark: &str) -> Vec<(SymbolId, Id)> {
    let copy = |&variable: &SymbolId| {
        let original = arena.symbol(variable).clone();
        let copy =
            arena.add_symbol(Symbol { name: format!("{}{mark}", original.name), ..original });
        (variable, arena.value_of(copy))
    };
    variables.iter().map(copy).collect()
}
