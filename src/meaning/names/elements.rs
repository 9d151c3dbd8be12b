//! Entries, rows and columns of vectors and matrices.

use std::borrow::Cow;

use super::index::is_whole_range;
use crate::expr::{Dim, Id, Shape};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Kind, Node, Separator, Span};

impl Reader<'_> {
    /// How many indices pick one entry of the value.
    pub fn index_count(&mut self, id: Id) -> usize {
        let shape = self.shape(id);
        usize::from(!shape.is_row()) + usize::from(!shape.is_column())
    }

    /// `A_{ij}^2` squares an entry, but `A^\top_{ij}` and mostly `A^{-1}_{ij}` are entries themselves.
    pub fn entry_with_power(
        &mut self,
        container: Typed,
        parts: &[Cow<[Node]>],
        sup: &[Node],
        span: Span,
    ) -> Read {
        let is_matrix = parts.len() == 2 && !parts.iter().any(|part| is_whole_range(part));
        if is_matrix
            && !sup.is_empty()
            && let Some(block) = self.block(container.id, parts, span)
        {
            return self.block_with_power(container, Typed::new(block, span), parts, sup);
        }
        let mut power_first =
            is_matrix && sup.last().is_some_and(|last| self.transposes(container, last));
        if is_matrix && rows::whole_number(sup) == Some(-1) && self.shape(container.id).is_square()
        {
            power_first = !self.choices.other("inverse of an entry");
            self.choices.say(format!(
                "{} is {}",
                self.quote(span),
                if power_first { "an entry of the inverse" } else { "the reciprocal of an entry" }
            ));
        }
        if power_first {
            let container = self.superscript(container, sup)?;
            return self.entry(container, parts, span);
        }
        let entry = self.entry(container.id, parts, span)?;
        self.superscript(Typed::new(entry, span), sup)
    }

    /// With as many parts as [`Self::index_count`] asks for.
    pub fn entry(&mut self, container: Id, parts: &[Cow<[Node]>], span: Span) -> Read {
        if let Some(block) = self.block(container, parts, span) {
            return Ok(block);
        }
        let shape = self.shape(container);
        let one = self.arena.integer(1);
        let mut remaining = parts.iter();
        let mut indices = [Some(one); 2];
        for (index, dim) in
            indices.iter_mut().zip([shape.rows, shape.cols]).filter(|(_, dim)| *dim != Dim::ONE)
        {
            let last = self.arena.size_value(dim);
            *index = remaining
                .next()
                .filter(|part| !is_whole_range(part))
                .map(|part| self.index_within(part, one, last, span))
                .transpose()?;
        }
        self.note_possible_block(container, parts, span);
        Ok(match indices {
            [Some(row), Some(col)] => self.arena.entry(container, row, col),
            [Some(row), None] => {
                self.arena.tabulate(Shape::new(Dim::ONE, shape.cols), |arena, _, col| {
                    arena.entry(container, row, col)
                })
            }
            [None, Some(col)] => self.arena.tabulate(Shape::column(shape.rows), |arena, row, _| {
                arena.entry(container, row, col)
            }),
            [None, None] => container,
        })
    }

    /// An undeclared `t_n`, `A_{ij}` or `x_{n,d}` as an entry of something that is known.
    pub fn element(&mut self, head: &Head) -> Option<Read> {
        // Whatever `\Delta` is, `\delta_{ij}` is Kronecker's.
        let capital = head.stem.capital().filter(|_| head.stem.light() != Some('δ'));
        let capitals = capital.map(|capital| capital.containers()).unwrap_or_default();
        let stems = head
            .stem
            .containers()
            .into_iter()
            .map(|stem| (stem, 1))
            .chain(capitals.into_iter().map(|stem| (stem, 2)));
        for (stem, fewest) in stems.filter(|_| !head.sub.is_empty()) {
            if !self.may_contain(&stem) {
                continue;
            }
            let mut splits: Vec<_> = rows::split_into(head.sub, 1).into_iter().collect();
            splits.push(rows::index_parts(head.sub));
            for parts in splits {
                for count in (fewest..=parts.len().min(2)).rev() {
                    if let Some(value) = self.element_of(head, &stem, &parts, count) {
                        return Some(value);
                    }
                }
            }
        }
        None
    }

    /// An undeclared `\phi_m(x)` as an entry of `\boldsymbol{\phi}(x)`.
    pub fn element_of_call(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let call = Call::at(rest)?;
        let parts = [1, 2].into_iter().find_map(|count| rows::split_into(head.sub, count))?;
        let mut containers = head.stem.containers().into_iter().map(|stem| Head {
            stem,
            sub: &[],
            sup: &[],
            span: head.span,
        });
        let container = containers.find(|container| {
            let resolved = self.scope.resolve(container, Some(call));
            resolved
                .is_some_and(|(entry, _)| entry.arguments.is_some() && !self.is_unfolding(&entry))
        })?;
        parts.iter().all(|part| self.is_index_like(part)).then_some(())?;
        let bracket =
            [Node { kind: Kind::Bracket(call.delimiter, call.inside.to_vec()), span: call.span }];
        let value = self.declared(&container, &mut &bracket[..])?.ok()?;
        (self.index_count(value) == parts.len()).then(|| {
            let entry = self.entry(value, &parts, head.span)?;
            self.finish_call(Typed::new(entry, head.span), head.sup, Some(call), rest)
        })
    }

    /// The last `count` parts pick the entry, and those before them belong to the container's name.
    fn element_of(
        &mut self,
        head: &Head,
        stem: &Stem,
        parts: &[Cow<[Node]>],
        count: usize,
    ) -> Option<Read> {
        let (own, indices) = parts.split_at(parts.len() - count);
        if !indices.iter().all(|part| self.is_index_like(part) || is_whole_range(part))
            || indices.iter().all(|part| is_whole_range(part))
            || !self.may_be_element(head, stem, indices)
        {
            return None;
        }
        let comma = Node { kind: Kind::Separator(Separator::Comma), span: head.span };
        let sub = own.iter().map(|part| part.to_vec()).collect::<Vec<_>>().join(&comma);
        let labels =
            self.container_labels(&Head { stem: stem.clone(), sub: &sub, ..head.clone() })?;
        let container =
            Head { stem: stem.clone(), sub: &sub, sup: &head.sup[..labels], span: head.span };
        let value = match self
            .declared(&container, &mut &[][..])
            .unwrap_or_else(|| self.guessed_value(&container, &mut &[][..]))
        {
            Ok(value) => value,
            Err(fault) => return Some(Err(fault)),
        };
        (self.index_count(value) == count).then(|| {
            self.entry_with_power(
                Typed::new(value, head.span),
                indices,
                &head.sup[labels..],
                head.span,
            )
        })
    }

    /// If the head names something that is known, how much of its superscript belongs to the name.
    fn container_labels(&mut self, head: &Head) -> Option<usize> {
        if self.local(&head.name(&[])).is_some() {
            return Some(0);
        }
        match self.scope.resolve(head, None) {
            Some((entry, fit)) => (entry.arguments.is_none() && !self.is_unfolding(&entry))
                .then_some(head.sup.len() - fit.power.len()),
            None => self.is_guessed_container(head).then(|| self.label_length(head)),
        }
    }

    fn may_contain(&self, stem: &Stem) -> bool {
        self.scope.entries_of(stem).next().is_some()
            || self.locals.iter().any(|local| local.name.stem == *stem)
            || self.guessed.hindsight.has_container(stem)
    }
}
