//! The variable of an integral, a sum over values, or a distribution.

use crate::alphabet::Mark;
use crate::calculus::{Variable, hidden_symbol};
use crate::expr::{Arena, Domain, Id, Op, Shape, SymbolId};
use crate::infer::Local;
use crate::infer::{Env, FaultKind, Read};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::term::{Head, Name, Term};

#[derive(Clone, Debug)]
pub struct Bound {
    pub variable: Variable,
    /// What runs is this power of the variable, as in `d\sigma^2`.
    pub power: Option<Id>,
    /// For a name that is no symbol of the scope.
    pub local: Option<Local>,
    /// Its name among the variables of undefined densities.
    pub key: String,
}

/// `x'` takes the values of `x`, so both are one variable of a density.
pub fn key_of(row: &Term) -> String {
    match Name::of(row) {
        Some(name) => Name { sup: name.sup.replace('\'', "").into(), ..name }.to_string(),
        None => row.to_string(),
    }
}

pub fn locals_of(variables: &[Bound]) -> Vec<Local> {
    variables.iter().filter_map(|bound| bound.local.clone()).collect()
}

/// A name that is not declared needs no declaration here, and is of the shape `like`.
pub fn bound(env: &Env, out: &mut Draft, row: &Term, like: Shape) -> Read<Bound> {
    let (span, name) = (row.span(), Name::of(row));
    let is_local = name.as_ref().is_some_and(|name| env.local(name).is_some());
    let (domain, shape) = match terms::inner(env, out, row, span) {
        Ok(value) => {
            let (base, power) = match *out.infer.arena.op(value.id) {
                Op::Power(base, power) if out.infer.arena.as_number(power).is_some() => {
                    (base, Some(power))
                }
                _ => (value.id, None),
            };
            match Variable::of(&out.infer.arena, base) {
                Some(variable)
                    if !is_local && !out.infer.is_apart_from_arguments(env, variable.symbol) =>
                {
                    return Ok(Bound { variable, power, local: None, key: key_of(row) });
                }
                Some(variable) => {
                    (variable.domain(&mut out.infer.arena), out.infer.shape(value.id))
                }
                None => (Domain::Real, out.infer.shape(value.id)),
            }
        }
        Err(fault) if fault.kind == FaultKind::Undeclared => match unprimed(env, out, row) {
            Some(variable) => {
                (variable.domain(&mut out.infer.arena), variable.shape(&out.infer.arena))
            }
            None if like.is_scalar() && name.as_ref().is_none_or(|name| name.stem.is_heavy()) => {
                return Err(fault);
            }
            None => (Domain::Real, like),
        },
        Err(fault) => return Err(fault),
    };
    let name =
        name.ok_or_else(|| env.unsupported(span, format!("{} is no variable", env.quote(span))))?;
    let (symbol, local) = out.infer.stand_in(name, domain, shape);
    Ok(Bound {
        variable: Variable::whole(symbol),
        power: None,
        local: Some(local),
        key: key_of(row),
    })
}

fn unprimed(env: &Env, out: &mut Draft, row: &Term) -> Option<Variable> {
    let head = Head::spanning(row)?;
    if head.sup.is_empty() || !head.sup.iter().all(|node| node.is_mark(Mark::Prime)) {
        return None;
    }

    let value = terms::expression(env, out, &head.unraised()).ok()?;
    Variable::of(&out.infer.arena, value.id)
}

/// `body` in terms of a plain symbol for what runs.
pub fn isolate(arena: &mut Arena, bound: &Bound, body: Id) -> (SymbolId, Id) {
    let Some(power) = bound.power else { return bound.variable.isolate(arena, body) };
    let symbol = hidden_symbol(arena, Domain::Positive, bound.variable.shape(arena));
    let (value, root) = (arena.value_of(symbol), arena.inverse(power));
    let (written, base) = (bound.variable.value(arena), arena.power(value, root));
    let written = arena.power(written, power);
    let body = arena.substitute_node(body, written, value);
    (symbol, bound.variable.assign(arena, body, base))
}

/// The value that runs.
pub fn value_of_bound(arena: &mut Arena, bound: &Bound) -> Id {
    let value = bound.variable.value(arena);
    bound.power.map_or(value, |power| arena.power(value, power))
}

/// Whether an arbitrary function in the body depends on the symbol.
pub fn has_function_of(arena: &Arena, body: Id, symbol: SymbolId) -> bool {
    let is_call = |&id: &Id| matches!(arena.op(id), Op::Apply(_));
    let calls: Vec<_> = arena.reachable(&[body]).into_iter().filter(is_call).collect();
    arena.symbols_in(&calls).contains(&symbol)
}
