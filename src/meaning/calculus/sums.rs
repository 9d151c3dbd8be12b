//! Infinite sums, and sums over all the values of a variable.

use std::collections::BTreeSet;

use super::each_tail;
use super::integral::{Range, is_index_in, is_infinite};
use super::probability::{has_argument, probability_at};
use super::variable::locals_of;
use crate::calculus::integral;
use crate::expr::{Domain, Shape};
use crate::meaning::grammar::terms::{Cursor, taken};
use crate::meaning::reader::{Local, Read, Reader};
use crate::meaning::written::name::Name;
use crate::meaning::written::rows;
use crate::source::Values;
use crate::syntax::{Delimiter, Kind, Node, Operator, Separator, Sign};

impl Reader<'_> {
    /// `\sum_{k=0}^\infty`.
    pub(super) fn infinite_sum(&mut self, rest: Cursor) -> Option<Read> {
        let start = *rest;
        let (_, sub, sup) = rows::unscripted(&start[0]);
        let [index, first] =
            rows::split(sub, Separator::Relation(Sign::Equal)).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let name =
            Name::of(index).filter(|_| is_infinite(sup, Operator::Plus) && start.len() > 1)?;
        *rest = &rest[1..];
        if let Some(first_terms) = self.written_out(&name, first, rest) {
            return Some(first_terms);
        }
        Some(self.limit(first).and_then(|from| {
            // The bounds are never drawn from: they only mark the index as whole.
            let (symbol, local) = self.stand_in(name, Domain::Integer(from, from), Shape::SCALAR);
            let overrides = self.scope.has_value(&local.name);
            let body =
                self.with_locals([Local { overrides, ..local }], |reader| reader.term(rest))?;
            let sum = integral::series(&mut self.arena, symbol, from, body.id);
            self.computed(sum, taken(start, rest))
        }))
    }

    /// `\sum_z`, where `z` is the argument of a density and no index.
    pub(super) fn sum_over_values(&mut self, rest: Cursor) -> Option<Read> {
        let start = *rest;
        let (_, sub, sup) = rows::unscripted(&start[0]);
        let names = rows::split(sub, Separator::Relation(Sign::In)).next()?;
        let names: Vec<_> = rows::split(names, Separator::Comma).collect();
        let term = &start[1..][..rows::term_length(&start[1..])];
        let is_value = |row: &&[Node]| {
            let Some(name) = Name::of(row) else { return false };
            let is_indexed = name.sub.is_empty() && is_index_in(term, &name);
            !is_indexed
                && (has_argument(term, row)
                    || name.stem.is_heavy()
                    || matches!(self.declared_values(&name), Some(Values::Integer(..))))
        };
        if !sup.is_empty() || term.is_empty() || !names.iter().all(is_value) {
            return None;
        }
        *rest = &rest[1..];
        let mut read = || {
            let bounds =
                names.iter().map(|row| self.bound(row, Shape::SCALAR)).collect::<Read<Vec<_>>>()?;
            let body = self.with_locals(locals_of(&bounds), |reader| reader.term(rest))?;
            let span = taken(start, rest);
            bounds
                .iter()
                .try_fold(body.id, |body, bound| self.integrate(bound, Range::Points, body, span))
        };
        Some(read())
    }

    /// `\sum_{x \in \{0, 1\}}`.
    pub(super) fn sum_over_listed(&mut self, rest: Cursor) -> Option<Read> {
        let start = *rest;
        let ([name, sign, set], []) =
            (rows::unscripted(&start[0]).1, rows::unscripted(&start[0]).2)
        else {
            return None;
        };
        let Kind::Bracket(Delimiter::Curly, list) = &set.kind else { return None };
        let name = Name::of(std::slice::from_ref(name))
            .filter(|_| rows::is_separator(sign, Separator::Relation(Sign::In)))?;
        let values = rows::split(list, Separator::Comma)
            .map(rows::whole_number)
            .collect::<Option<BTreeSet<_>>>()?;
        let term = &start[1..][..rows::term_length(&start[1..])];
        let mut is_plain = !term.is_empty() && !is_index_in(term, &name);
        each_tail(term, &mut |tail| is_plain &= probability_at(tail).is_none());
        let [low, high] = [values.first()?, values.last()?].map(|&end| self.arena.integer(end));
        is_plain.then(|| {
            *rest = &rest[1..];
            let (symbol, local) = self.stand_in(name, Domain::Integer(low, high), Shape::SCALAR);
            let body = self.with_locals([local], |reader| reader.term(rest))?.id;
            let (zero, arena) = (self.arena.zero(self.arena.shape(body)), &mut self.arena);
            Ok(values.into_iter().fold(zero, |sum, value| {
                let value = arena.integer(value);
                let term = arena.substitute_symbol(body, symbol, value);
                arena.add(sum, term)
            }))
        })
    }
}
