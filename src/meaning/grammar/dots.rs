//! Dots whose pattern shows only in the values: `1 + 3 + \dots + (2N - 1)`, `a(a+1)\cdots(a+n-1)`.
//! The item after the dots, with a count in it running up, must give the items before them.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::expr::{Id, Op, Rational};
use crate::meaning::Fault;
use crate::meaning::names::entry::{Binding, Entry};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::written::ellipsis::{self, Run};
use crate::meaning::written::name::{Name, Stem};
use crate::meaning::written::rows;
use crate::source::Values;
use crate::syntax::{Kind, Mark, Node, Row, Span};

/// How far the count may have got at the item before the dots.
const MOST_LEADING: i64 = 5;

/// Shared definitions can double a sum at each level.
const MOST_TERMS: usize = 100;

impl Reader<'_> {
    /// The row with sums and products in the place of its dots, if it has any.
    pub(super) fn without_dots(&mut self, row: &[Node]) -> Read<Option<Row>> {
        let Some(dots) = row.iter().find(|node| rows::is_mark(node, Mark::Dots)) else {
            return Ok(None);
        };
        let spelled_out = ellipsis::spell_out(row, &mut |items| self.run_among(items));
        spelled_out.map(Some).ok_or_else(|| self.no_pattern(dots.span))
    }

    /// The run around the first dots among the items.
    pub(super) fn run_among(&mut self, items: &[&[Node]]) -> Option<Run> {
        ellipsis::run(items).or_else(|| self.counted_run(items))
    }

    fn counted_run(&mut self, items: &[&[Node]]) -> Option<Run> {
        let dots = items.iter().position(|item| ellipsis::is_dots(item))?;
        let (leading, last) = (&items[..dots], *items.get(dots + 1)?);
        let span = Span::of(last);
        self.counts_in(last).into_iter().find_map(|count| {
            items.get(dots + 2).is_none_or(|next| !rows::mentions(next, &count)).then_some(())?;
            // One item is evidence enough where the count is a whole subscript, as in `a_p x_{t-p}`.
            let numbers_the_items = last.iter().any(
                |node| matches!(rows::unscripted(node).1, [only] if rows::is_stem(only, &count)),
            ) && leading
                .len()
                .checked_sub(2)
                .is_none_or(|before| leading[before].len() != last.len());
            let (matched, reached) = (1..=MOST_LEADING)
                .map(|reached| {
                    let pairs = leading.iter().rev().zip((0..=reached).rev());
                    (
                        pairs.take_while(|(item, at)| self.gives(last, &count, *at, item)).count(),
                        reached,
                    )
                })
                .find(|(matched, _)| *matched > 1 || (*matched == 1 && numbers_the_items))?;
            let index = ellipsis::fresh_index(items);
            Some(Run {
                items: dots - matched..dots + 2,
                template: rows::substitute(last, &count, &[index.node(span)]),
                index: Name::bare(index),
                from: vec![rows::number(reached + 1 - matched as i64, span)],
                to: vec![count.node(span)],
            })
        })
    }

    /// The letters in the row that are sizes or whole numbers.
    fn counts_in(&self, row: &[Node]) -> Vec<Stem> {
        let mut counts = Vec::new();
        rows::any(row, &mut |node| {
            let name = Name::of(std::slice::from_ref(node))
                .filter(|name| matches!(node.kind, Kind::Letter(_)) && self.is_count(name));
            counts.extend(name.map(|name| name.stem).filter(|stem| !counts.contains(stem)));
            false
        });
        counts
    }

    fn is_count(&self, name: &Name) -> bool {
        let is_integer = |entry: &Arc<Entry>| {
            let Binding::Symbol(kind, _) = &entry.binding else { return false };
            entry.name == *name && matches!(kind.values, Values::Integer(..))
        };
        let is_customary = self.scope.is_open()
            && name.stem.light().is_some_and(|letter| "nNmMkK".contains(letter));
        self.scope.size(name).is_some()
            || self.is_guessed_count(name)
            || is_customary
            || self.scope.entries_of(&name.stem).any(is_integer)
    }

    /// Whether `last`, with the number `at` for `count`, is `item`.
    fn gives(&mut self, last: &[Node], count: &Stem, at: i64, item: &[Node]) -> bool {
        let span = Span::of(last);
        let number = Node { kind: Kind::Group(vec![rows::number(at, span)]), span };
        let [expected, found] = [&rows::substitute(last, count, &[number]), item]
            .map(|row| self.expression(row).ok().map(|value| self.linear_form(value.id)));
        expected.is_some() && expected == found
    }

    /// The value's terms with their coefficients, so that `a + 2 - 1` and `a + 1` compare equal.
    fn linear_form(&mut self, value: Id) -> BTreeMap<Id, Rational> {
        let one = self.arena.integer(1);
        let mut steps = 0;
        let mut form = BTreeMap::new();
        let mut pending = vec![(value, Rational::ONE)];
        while let Some((id, factor)) = pending.pop() {
            steps += 1;
            match *self.arena.op(id) {
                Op::Add(a, b) if steps < MOST_TERMS => {
                    pending.extend([(a, factor.clone()), (b, factor)])
                }
                Op::Neg(a) => pending.push((a, -factor)),
                Op::Scale(a, b) if let Some(number) = self.arena.as_number(a) => {
                    pending.push((b, factor * number))
                }
                Op::Power(_, exponent) if self.arena.as_integer(exponent) == Some(0) => {
                    pending.push((one, factor))
                }
                Op::Power(base, exponent)
                    if let (Some(base), Some(power @ 1..=MOST_LEADING)) =
                        (self.arena.as_number(base), self.arena.as_integer(exponent)) =>
                {
                    pending.push((one, (0..power).fold(factor, |product, _| product * base)));
                }
                Op::Number(ref number) => {
                    *form.entry(one).or_insert(Rational::ZERO) += factor * number
                }
                _ => *form.entry(id).or_insert(Rational::ZERO) += factor,
            }
        }
        form.retain(|_, coefficient| !coefficient.is_zero());
        form
    }

    pub(super) fn no_pattern(&self, span: Span) -> Fault {
        self.unsupported(span, "the dots follow no evident pattern")
    }
}
