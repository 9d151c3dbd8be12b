//! `\max` and `\min`: of a few values, of a vector's entries, and over an index.

use crate::alphabet::Delimiter;
use crate::calculus::elementary;
use crate::expr::{Arena, Function, Id, Series};
use crate::infer::{Env, Read};
use crate::lower::algebra::{brackets, terms};
use crate::lower::draft::Draft;
use crate::term::{Call, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extreme {
    Largest,
    Least,
}

impl Extreme {
    pub fn of(node: &Term) -> Option<Self> {
        match node.word()? {
            "max" | "sup" | "argmax" => Some(Self::Largest),
            "min" | "inf" | "argmin" => Some(Self::Least),
            _ => None,
        }
    }
}

pub fn extreme(env: &Env, out: &mut Draft, extreme: Extreme, call: &Call) -> Read {
    let items = call.arguments();
    if items.iter().any(|item| item.is_dots()) || items.len() == 1 {
        let values = brackets::bracket(env, out, Delimiter::Round, call.inside, call.span)?;
        // The maximum of one scalar is over something that is not written.
        if out.infer.index_count(values) != 1 {
            return Err(env.unreadable(call.span));
        }
        return Ok(extreme_entry(&mut out.infer.arena, extreme, values));
    }
    let scalar = |item| {
        let value = terms::inner(env, out, item, call.span)?;
        if env.scope.is_open() || out.infer.shape(value.id).is_scalar() {
            return out.infer.as_scalar(env, value, "only scalars are ordered");
        }
        Err(env.unreadable(call.span))
    };
    let values = items.into_iter().map(scalar).collect::<Read<Vec<_>>>()?;
    Ok(values[1..].iter().fold(values[0], |a, &b| match extreme {
        Extreme::Largest => elementary::larger(&mut out.infer.arena, a, b),
        Extreme::Least => elementary::lesser(&mut out.infer.arena, a, b),
    }))
}

pub fn extreme_entry(arena: &mut Arena, extreme: Extreme, vector: Id) -> Id {
    let (column, var) = (arena.vec(vector), arena.fresh_var());
    let (index, from) = (arena.var(var), arena.integer(1));
    let to = arena.size_value(arena.shape(column).rows);
    let body = arena.component(column, index);
    extreme_over(arena, extreme, Series { var, from, to, body }, None)
}

/// The mean of the terms that no other term beats. Only those count at which `member` is one.
pub fn extreme_over(
    arena: &mut Arena,
    extreme: Extreme,
    Series { var, from, to, body }: Series,
    member: Option<Id>,
) -> Id {
    let (index, rival_var) = (arena.var(var), arena.fresh_var());
    let rival_index = arena.var(rival_var);
    let rival = arena.substitute_var(body, var, rival_index);
    let lead = match extreme {
        Extreme::Largest => arena.sub(body, rival),
        Extreme::Least => arena.sub(rival, body),
    };
    // A term beats itself: rounding would leave the sign of that zero open.
    let (itself, one) = (arena.delta(index, rival_index), arena.integer(1));
    let lead = arena.add(lead, itself);
    let sign = arena.map(Function::Sign, lead);
    let member = member.unwrap_or(one);
    let is_rival = arena.substitute_var(member, var, rival_index);
    let sign = arena.mul(is_rival, sign);
    let vote = arena.add(one, sign);
    let weight = arena.product(rival_var, from, to, vote);
    let weight = arena.mul(member, weight);
    let weighted = arena.mul(weight, body);
    let (total, weights) = (arena.sum(var, from, to, weighted), arena.sum(var, from, to, weight));
    arena.div(total, weights)
}
