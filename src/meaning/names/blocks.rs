//! Numerals that pick a block of a partitioned matrix, as in `(\Sigma^{-1})_{22}`.

use std::borrow::Cow;

use crate::expr::{Dim, Id, Shape};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::{Axis, Typed};
use crate::meaning::written::rows;
use crate::meaning::{Fault, FaultKind};
use crate::syntax::{Node, Span};

impl Reader<'_> {
    /// The block, if the container was written in blocks and this reading takes one.
    pub(super) fn block(&mut self, container: Id, parts: &[Cow<[Node]>], span: Span) -> Option<Id> {
        let [row, col] = self.numerals(parts)?;
        let (top, rows) = self.band(container, Axis::Rows, row)?;
        let (left, cols) = self.band(container, Axis::Cols, col)?;
        let is_entry = |before: &[Dim], own| own == Dim::ONE && before.iter().all(|&it| it == own);
        if is_entry(&top, rows) && is_entry(&left, cols) {
            return None;
        }
        if self.choices.other("block") {
            self.choices.say(format!("{} is an entry", self.quote(span)));
            return None;
        }
        self.choices.say(format!("{} is a block", self.quote(span)));
        Some(self.arena.tabulate(Shape::new(rows, cols), |arena, row, col| {
            let [row, col] = [(row, &top), (col, &left)].map(|(index, before)| {
                before.iter().fold(index, |index, &size| {
                    let size = arena.size_value(size);
                    arena.add(index, size)
                })
            });
            arena.entry(container, row, col)
        }))
    }

    /// `\Sigma_{22}^{-1}` mostly inverts the block, and may be a block of the inverse.
    pub(super) fn block_with_power(
        &mut self,
        container: Typed,
        block: Typed,
        parts: &[Cow<[Node]>],
        sup: &[Node],
    ) -> Read {
        let is_inverse = rows::whole_number(sup) == Some(-1);
        if !is_inverse || !self.choices.other("inverse of a block") {
            return self.superscript(block, sup);
        }
        let written = self.quote(block.span);
        self.choices.say(format!("{written} is a block of the inverse"));
        let whole = self.superscript(container, sup)?;
        self.entry(whole, parts, block.span)
    }

    /// Notes an entry like `A_{12}` of a matrix that has no fixed size and no written blocks.
    pub(super) fn note_possible_block(&mut self, container: Id, parts: &[Cow<[Node]>], span: Span) {
        let rows = self.shape(container).rows;
        if self.numerals(parts).is_some()
            && self.arena.polynomial(rows).as_constant().is_none()
            && self.partition(container, Axis::Rows).is_none()
        {
            self.possible_block = Some(self.quote(span));
        }
    }

    /// Shapes that do not fit show nothing if an entry was meant as a block.
    pub fn allowing_for_blocks(&self, fault: Fault) -> Fault {
        match &self.possible_block {
            Some(entry) if fault.kind == FaultKind::Shape => Fault {
                kind: FaultKind::Unsupported,
                message: format!(
                    "{}; if {entry} is a block, define the matrix by its blocks",
                    fault.message
                ),
                ..fault
            },
            _ => fault,
        }
    }

    /// The two written numbers of a subscript in a step file, counted from 0.
    fn numerals(&self, parts: &[Cow<[Node]>]) -> Option<[usize; 2]> {
        let numeral = |part| usize::try_from(rows::whole_number(part)?).ok()?.checked_sub(1);
        match parts {
            [row, col] if !self.scope.is_open() => Some([numeral(row)?, numeral(col)?]),
            _ => None,
        }
    }

    /// The sizes of the blocks before the one at `at`, and its own.
    fn band(&mut self, container: Id, axis: Axis, at: usize) -> Option<(Vec<Dim>, Dim)> {
        let sizes = self.partition(container, axis)?;
        let mut sizes: Vec<_> = sizes.get(..=at)?.iter().map(|&size| self.resolve(size)).collect();
        let own = sizes.pop()?;
        Some((sizes, own))
    }
}
