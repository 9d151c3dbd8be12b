//! Densities and probabilities of the variables in the `[random]` table.

use std::collections::BTreeSet;

use super::probability::split_event;
use super::random::{Declared, is_any};
use crate::calculus::{Averaging, Variable, formula};
use crate::expr::{Id, Op};
use crate::meaning::Side;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::written::name::{Head, Name};
use crate::meaning::written::rows;
use crate::syntax::{Kind, Node, Separator, Sign, Span};

impl Reader<'_> {
    /// `p(…)` in a step file that declares distributions. None if they do not settle it.
    pub(super) fn declared_probability(
        &mut self,
        outcome: &[&[Node]],
        given: &[&[Node]],
        span: Span,
    ) -> Read<Option<Id>> {
        if self.infers_randomness() {
            return Ok(None);
        }
        let value = match (outcome, given) {
            ([event], []) if let Some(chance) = self.chance_of_order(event, span) => Some(chance?),
            ([event], _) => {
                let (variable, value) = split_event(event);
                self.density_as_declared(variable, value, given, span)?
            }
            _ => None,
        };
        let is_declared = |(names, law): &(Side, Side)| {
            let mut stems = names.row().iter().filter_map(Head::of).map(|head| head.stem);
            !is_any(law) && stems.any(|stem| outcome.iter().any(|item| rows::mentions(item, &stem)))
        };
        if value.is_none() && self.scope.random.iter().any(is_declared) {
            self.doubt(format!("{} is none of the declared distributions", self.quote(span)));
        }
        Ok(value)
    }

    /// `p(x | y)` for a declared `x`, given just the variables that its distribution depends on.
    fn density_as_declared(
        &mut self,
        outcome: &[Node],
        value: &[Node],
        given: &[&[Node]],
        span: Span,
    ) -> Read<Option<Id>> {
        let variable =
            self.inner(outcome, span).ok().and_then(|own| Variable::of(&self.arena, own.id));
        let Some(variable) = variable else { return Ok(None) };
        let table = self.table([variable.symbol].into())?;
        let Some(Declared { density: Some(density), parents, .. }) =
            table.get(&variable.symbol).filter(|declared| declared.variable == variable)
        else {
            return Ok(None);
        };
        let mut known = BTreeSet::new();
        for row in given {
            let value = self.inner(row, span).ok().filter(|_| Name::of(row).is_some());
            let Some(Op::Symbol(symbol, _)) = value.map(|value| self.arena.op(value.id)) else {
                return Ok(None);
            };
            known.insert(*symbol);
        }
        if !known.is_subset(parents)
            || parents.iter().any(|parent| table.contains_key(parent) && !known.contains(parent))
        {
            return Ok(None);
        }
        let at = self.inner(value, span)?;
        Ok(Some(self.density(density.family, density.parameters.clone(), Some(at), span)?.value))
    }

    /// `P(a < b)`, as the mean of its indicator.
    fn chance_of_order(&mut self, event: &[Node], span: Span) -> Option<Read> {
        let at = event.iter().position(|node| matches!(node.kind, Kind::Separator(_)))?;
        let (left, right) = (&event[..at], &event[at + 1..]);
        let Kind::Separator(Separator::Relation(sign)) = event[at].kind else { return None };
        let (lesser, greater) = match sign {
            _ if left.is_empty() || right.is_empty() || rows::has_separator(right) => return None,
            Sign::Less | Sign::AtLeast => (left, right),
            Sign::Greater | Sign::AtMost => (right, left),
            _ => return None,
        };
        let mut read = || {
            let (lesser, greater) = (self.scalar(lesser)?, self.scalar(greater)?);
            let arena = &mut self.arena;
            let step = formula!(arena, sign(sub(greater, lesser)));
            let is_less = formula!(arena, half(mul(step, add(step, 1))));
            let is_strict = matches!(sign, Sign::Less | Sign::Greater);
            let indicator = if is_strict { is_less } else { formula!(arena, sub(1, is_less)) };
            self.over_random(&Averaging::default(), indicator, span)
        };
        Some(read())
    }
}
