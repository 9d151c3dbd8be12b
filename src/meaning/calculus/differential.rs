//! Differentials outside integrals, as in `d(X^{-1}) = -X^{-1} (dX) X^{-1}`: each `dX` is any
//! direction, and the rest is the derivative along those.

use std::collections::BTreeSet;

use super::each_tail;
use crate::calculus::{Motion, Provided, Proviso, Variable, directional};
use crate::expr::{Domain, Op, Symbol, SymbolId};
use crate::meaning::Side;
use crate::meaning::grammar::terms::{Cursor, taken};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows;
use crate::syntax::{Kind, Mark, Node};

/// What follows the `d` that the row starts with.
fn operand_of(row: &[Node]) -> Option<&[Node]> {
    let (d, operand) = row.split_first()?;
    let is_d = Head::of(d).is_some_and(|head| head.stem.light() == Some('d') && head.is_bare());
    let is_value =
        |next: &Node| rows::operator(next).is_none() && !matches!(next.kind, Kind::Separator(_));
    (is_d && operand.first().is_some_and(is_value)).then_some(operand)
}

fn is_infinitesimal(term: &[Node]) -> bool {
    let mut found = rows::whole_number(term) == Some(0);
    each_tail(term, &mut |tail| found |= operand_of(tail).is_some());
    found
}

impl Reader<'_> {
    pub(super) fn differential(&mut self, rest: Cursor) -> Option<Read> {
        let start = *rest;
        let operand = operand_of(start)?;
        let is_first_order = |side: &Side| rows::terms(side.row()).all(is_infinitesimal);
        if self.calculus.sides.is_empty()
            || self.is_known(&Name::bare(Stem::plain('d')))
            || !self.calculus.sides.iter().all(is_first_order)
            || self.link_has(|tail| rows::is_mark(&tail[0], Mark::Integral))
            || (self.scope.is_open() && self.choices.other("differentials"))
        {
            return None;
        }
        *rest = operand;
        Some(self.differential_of(rest, start))
    }

    fn differential_of(&mut self, rest: Cursor, start: &[Node]) -> Read {
        self.choices.say("`d` is a differential".into());
        if self.scope.is_open() {
            self.doubt("the link does not say which symbols vary in its differentials");
        }
        let body = self.factor(rest)?.id;
        let moving = self.moving_symbols();
        let used = self.plain_variables(body).into_iter().map(|variable| variable.symbol);
        let (varied, constant): (BTreeSet<_>, _) =
            used.partition(|symbol| moving.is_empty() || moving.contains(symbol));
        let held = |it| Proviso::Assumed(format!("`{}` is constant", self.arena.symbol(it).name));
        let mut provisos: Vec<_> = constant.into_iter().map(held).collect();
        if varied.is_empty() {
            provisos.push(Proviso::Doubted("a differential is of nothing that varies".into()));
        }
        let motion = |symbol| {
            let Symbol { domain, shape, .. } = *self.arena.symbol(symbol);
            let domain = match domain {
                Domain::Diagonal | Domain::PositiveDiagonal => Domain::Diagonal,
                _ if domain.is_symmetric() => Domain::Symmetric,
                _ => Domain::Real,
            };
            let direction = self.companion(symbol, "differential", domain, shape);
            Motion::new(symbol, self.arena.value_of(direction))
        };
        let motions: Vec<_> = varied.into_iter().map(motion).collect();
        let rate = directional(&mut self.arena, body, &motions);
        let rate = self.computed(rate, taken(start, rest))?;
        Ok(self.granted(Provided::new(rate, provisos)))
    }

    /// The symbols that stand right after a `d` somewhere in the link.
    fn moving_symbols(&mut self) -> BTreeSet<SymbolId> {
        let mut names = Vec::new();
        self.scan_link(|tail| {
            let is_name = |operand: &&[Node]| {
                Head::of(&operand[0]).is_some_and(|head| head.stem.letter().is_some())
            };
            names.extend(operand_of(tail).filter(is_name).map(|operand| operand[0].clone()));
        });
        let values: Vec<_> =
            names.into_iter().filter_map(|name| self.expression(&[name]).ok()).collect();
        let whole = |value: Typed| match *self.arena.op(value.id) {
            Op::Transpose(inner) => inner,
            _ => value.id,
        };
        values
            .into_iter()
            .filter_map(|value| Some(Variable::of(&self.arena, whole(value))?.symbol))
            .collect()
    }
}
