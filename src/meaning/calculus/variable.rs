//! The variable of an integral, a sum over values, or a distribution.

use crate::calculus::{Variable, hidden_symbol};
use crate::expr::{Domain, Id, Op, Shape, SymbolId};
use crate::meaning::FaultKind;
use crate::meaning::reader::{Local, Read, Reader};
use crate::meaning::written::name::{Head, Name};
use crate::meaning::written::rows;
use crate::syntax::{self, Kind, Mark, Node, Span};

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
pub fn key_of(row: &[Node]) -> String {
    match Name::of(row) {
        Some(name) => Name { sup: name.sup.replace('\'', ""), ..name }.to_string(),
        None => syntax::print(row),
    }
}

pub fn locals_of(variables: &[Bound]) -> Vec<Local> {
    variables.iter().filter_map(|bound| bound.local.clone()).collect()
}

impl Reader<'_> {
    /// A name that is not declared needs no declaration here, and is of the shape `like`.
    pub(super) fn bound(&mut self, row: &[Node], like: Shape) -> Read<Bound> {
        let (span, name) = (Span::of(row), Name::of(row));
        let is_local = name.as_ref().is_some_and(|name| self.local(name).is_some());
        let (domain, shape) = match self.inner(row, span) {
            Ok(value) => {
                let (base, power) = match *self.arena.op(value.id) {
                    Op::Power(base, power) if self.arena.as_number(power).is_some() => {
                        (base, Some(power))
                    }
                    _ => (value.id, None),
                };
                match Variable::of(&self.arena, base) {
                    Some(variable) if !is_local => {
                        return Ok(Bound { variable, power, local: None, key: key_of(row) });
                    }
                    Some(variable) => (variable.domain(&mut self.arena), self.shape(value.id)),
                    None => (Domain::Real, self.shape(value.id)),
                }
            }
            Err(fault) if fault.kind == FaultKind::Undeclared => match self.unprimed(row) {
                Some(variable) => (variable.domain(&mut self.arena), variable.shape(&self.arena)),
                None if like.is_scalar()
                    && name.as_ref().is_none_or(|name| name.stem.is_heavy()) =>
                {
                    return Err(fault);
                }
                None => (Domain::Real, like),
            },
            Err(fault) => return Err(fault),
        };
        let name = name.ok_or_else(|| {
            self.unsupported(span, format!("{} is no variable", self.quote(span)))
        })?;
        let (symbol, local) = self.stand_in(name, domain, shape);
        Ok(Bound {
            variable: Variable::whole(symbol),
            power: None,
            local: Some(local),
            key: key_of(row),
        })
    }

    /// A hidden symbol for a name, which the definitions in use see too.
    pub(super) fn stand_in(
        &mut self,
        name: Name,
        domain: Domain,
        shape: Shape,
    ) -> (SymbolId, Local) {
        let symbol = hidden_symbol(&mut self.arena, domain, shape);
        (symbol, Local { name, value: self.arena.value_of(symbol), overrides: true, used: false })
    }

    fn unprimed(&mut self, row: &[Node]) -> Option<Variable> {
        let head = Head::spanning(row)?;
        if head.sup.is_empty() || !head.sup.iter().all(|node| rows::is_mark(node, Mark::Prime)) {
            return None;
        }
        let base = Box::new(head.stem.node(head.span));
        let kind = Kind::Scripted { base, sub: head.sub.to_vec(), sup: Vec::new() };
        let value = self.expression(&[Node { kind, span: head.span }]).ok()?;
        Variable::of(&self.arena, value.id)
    }

    /// `body` in terms of a plain symbol for what runs.
    pub(super) fn isolate(&mut self, bound: &Bound, body: Id) -> (SymbolId, Id) {
        let arena = &mut self.arena;
        let Some(power) = bound.power else { return bound.variable.isolate(arena, body) };
        let symbol = hidden_symbol(arena, Domain::Positive, bound.variable.shape(arena));
        let (value, root) = (arena.value_of(symbol), arena.inverse(power));
        let (written, base) = (bound.variable.value(arena), arena.power(value, root));
        let written = arena.power(written, power);
        let body = arena.substitute_node(body, written, value);
        (symbol, bound.variable.assign(arena, body, base))
    }

    /// The value that runs.
    pub(super) fn value_of_bound(&mut self, bound: &Bound) -> Id {
        let value = bound.variable.value(&mut self.arena);
        bound.power.map_or(value, |power| self.arena.power(value, power))
    }
}
