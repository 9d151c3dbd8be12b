//! Indices: what they run over, and the entries that they pick.

use std::borrow::Cow;

use super::entry::may_be_index;
use crate::expr::{Domain, Function, Id, Op, Shape, Symbol, VarId};
use crate::meaning::FaultKind;
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Local, Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::sizes::Origin;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call, Offset};
use crate::syntax::{Kind, Mark, Node, Operator, Separator, Span};

/// An index, bound or free, with its range.
#[derive(Clone, Copy, Debug)]
pub struct Ranged {
    pub value: Id,
    pub from: Id,
    pub to: Id,
    /// No range was written, so what it indexes gives one.
    pub inferred: bool,
}

/// The `:` or `\cdot` of `A_{:j}`.
pub fn is_whole_range(part: &[Node]) -> bool {
    matches!(
        part,
        [Node { kind: Kind::Separator(Separator::Colon) | Kind::Operator(Operator::Dot), .. }]
    )
}

impl Reader<'_> {
    /// Reads with `name` bound to a new variable that runs between these limits.
    pub fn bind_index<T>(
        &mut self,
        name: &Name,
        from: Id,
        to: Id,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<(VarId, T)> {
        self.bind_ranged(name, from, to, false, read).map(|(var, _, result)| (var, result))
    }

    pub fn bind_ranged<T>(
        &mut self,
        name: &Name,
        from: Id,
        to: Id,
        inferred: bool,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<(VarId, Ranged, T)> {
        let depth = self
            .ranged
            .iter()
            .filter(|ranged| matches!(self.arena.op(ranged.value), Op::Var(_)))
            .count();
        let var = VarId(depth as u32);
        let value = self.arena.var(var);
        let at = self.ranged.len();
        self.ranged.push(Ranged { value, from, to, inferred });
        let result = self.with_locals(
            [Local { name: name.clone(), value, overrides: false, used: false }],
            read,
        );
        let ranged = self.ranged.remove(at);
        // The next variable at this depth has another range to be checked against.
        self.unfolded.retain(|(_, arguments, _), _| {
            arguments.iter().all(|&id| !self.arena.free_vars(id).contains(&var))
        });
        Ok((var, ranged, result?))
    }

    /// The upper limit of an index for which none is written.
    pub fn unknown_limit(&mut self, index: &Name) -> Id {
        let dim = match self.guessed.ranges.get(index) {
            Some(&dim) => dim,
            None => self.unknown_dim(Origin::Range),
        };
        // A document's `\sum_i` runs over the same values on both sides.
        if self.scope.is_open() {
            self.guessed.ranges.insert(index.clone(), dim);
        }
        self.arena.size_value(dim)
    }

    /// A limit of a sum, or another written count.
    pub fn limit(&mut self, row: &[Node]) -> Read {
        if row.iter().any(|node| rows::is_mark(node, Mark::Infinity)) {
            return Err(self.unsupported(Span::of(row), "derivcheck does not sum infinite series"));
        }
        self.guess_counts(row);
        let value = self.preferring_sizes(|reader| reader.scalar(row))?;
        if !self.is_whole(value) {
            return Err(self.unsupported(
                Span::of(row),
                format!("{} is not known to be a whole number", self.quote(Span::of(row))),
            ));
        }
        Ok(value)
    }

    /// Whether the value is a whole number on every trial.
    pub fn is_whole(&self, id: Id) -> bool {
        let is_whole = |node: Id| match self.arena.op(node) {
            Op::Number(value) => value.is_int(),
            Op::Size(_)
            | Op::Add(..)
            | Op::Neg(_)
            | Op::Scale(..)
            | Op::Delta(..)
            | Op::Sum(_)
            | Op::Entry(..)
            | Op::Map(Function::Abs, _) => true,
            Op::Var(_) => self.ranged.iter().any(|ranged| ranged.value == node),
            Op::Power(_, exponent) => {
                self.arena.as_number(*exponent).is_none_or(|power| *power >= 0.into())
            }
            Op::Symbol(symbol, _) => {
                matches!(self.arena.symbol(*symbol).domain, Domain::Integer(..))
            }
            _ => false,
        };
        self.arena.as_integer(id).is_some() || self.arena.reachable(&[id]).into_iter().all(is_whole)
    }

    /// An index. A small letter that nothing binds or declares stands for every value.
    pub fn index(&mut self, row: &[Node]) -> Read {
        if let Some(name) = Offset::of(row).and_then(|offset| Name::of(&[offset.from?]))
            && self.is_free_index(&name)
        {
            self.free_index(&name);
        }
        self.limit(row)
    }

    fn is_free_index(&self, name: &Name) -> bool {
        name.sub.is_empty()
            && name.stem.light().is_some_and(char::is_lowercase)
            && !self.is_known(name)
            && !self.is_guessed_size(name)
    }

    pub fn free_index(&mut self, name: &Name) -> Id {
        if let Some(value) = self.used_index(name) {
            return value;
        }
        self.remember_index(name);
        let (from, to) = (self.arena.integer(1), self.unknown_limit(name));
        let symbol = self.arena.add_symbol(Symbol::new(
            name.to_string(),
            Domain::Integer(from, to),
            Shape::SCALAR,
        ));
        let value = self.arena.value_of(symbol);
        self.guessed.free_indices.push((name.clone(), value));
        self.ranged.push(Ranged { value, from, to, inferred: true });
        value
    }

    pub fn used_index(&self, name: &Name) -> Option<Id> {
        self.guessed.free_indices.iter().find(|(known, _)| known == name).map(|(_, value)| *value)
    }

    /// Whether a script's part looks like an index rather than a label.
    pub fn is_index_like(&self, part: &[Node]) -> bool {
        if !self.scope.is_open() {
            let is_number = |node: &Node| {
                Head::of(node)
                    .map(|head| head.name(head.sup))
                    .is_none_or(|name| self.is_known(&name) || self.is_free_index(&name))
            };
            return may_be_index(part) && part.iter().all(is_number);
        }
        match Offset::of(part) {
            Some(Offset { from: Some(node), .. }) => Name::of(&[node]).is_some_and(|name| {
                self.local(&name).is_some()
                    || self.is_guessed_count(&name)
                    || crate::meaning::guessed::is_index_letter(&name.stem)
            }),
            Some(Offset { by, .. }) => by > 0,
            None => self.mentions_bound_index(part) && may_be_index(part),
        }
    }

    pub fn mentions_bound_index(&self, row: &[Node]) -> bool {
        let is_bound = |name: Name| {
            self.local(&name).is_some_and(|at| {
                self.is_whole(self.locals[at].value) && !self.locals[at].overrides
            })
        };
        !self.locals.is_empty()
            && rows::any(row, &mut |node| {
                Name::of(std::slice::from_ref(node)).is_some_and(is_bound)
            })
    }

    pub fn range_of(&self, index: Id) -> Option<Ranged> {
        let declared = || match self.arena.op(index) {
            Op::Symbol(symbol, _) => self
                .arena
                .symbol(*symbol)
                .domain
                .bounds()
                .map(|(from, to)| Ranged { value: index, from, to, inferred: false }),
            _ => None,
        };
        self.ranged.iter().rev().find(|ranged| ranged.value == index).copied().or_else(declared)
    }

    /// Two indices that are compared run over the same values, unless ranges say otherwise.
    pub fn share_range(&mut self, a: Id, b: Id) {
        if let (Some(a), Some(b)) = (self.range_of(a), self.range_of(b))
            && let (Some(a), Some(b)) = (self.arena.as_dim(a.to), self.arena.as_dim(b.to))
        {
            self.unify(a, b);
        }
    }

    /// Whether the index stays within `first..=last`, as far as that can be told without numbers.
    pub fn fits_range(&mut self, index: Id, first: Id, last: Id) -> bool {
        let ranged = self.range_of(index).unwrap_or(Ranged {
            value: index,
            from: index,
            to: index,
            inferred: false,
        });
        if ranged.inferred {
            self.start_at(index, first);
        } else if let (Some(least), Some(first)) =
            (self.arena.as_integer(ranged.from), self.arena.as_integer(first))
            && least < first
        {
            return false;
        }
        let (Some(reach), Some(count)) = (self.arena.as_dim(ranged.to), self.arena.as_dim(last))
        else {
            return true;
        };
        if let Some(fixed) = self.arena.as_integer(index) {
            // Where the size is smaller than a fixed index, the trial says nothing.
            self.raise_unknown(count, fixed);
            let count = self.resolve(count);
            return !self.is_empty_range(reach, count);
        }
        self.unify(reach, count) || (!ranged.inferred && self.at_most(reach, count))
    }

    fn start_at(&mut self, index: Id, first: Id) {
        let Some(ranged) = self.ranged.iter_mut().rev().find(|ranged| ranged.value == index) else {
            return;
        };
        ranged.from = first;
        if let Op::Symbol(symbol, _) = *self.arena.op(index) {
            self.arena.symbol_mut(symbol).domain = Domain::Integer(first, ranged.to);
        }
    }

    /// Reads an index into what stands at `owner`, which has `first..=last`.
    pub fn index_within(&mut self, row: &[Node], first: Id, last: Id, owner: Span) -> Read {
        let index = self.index(row)?;
        if self.fits_range(index, first, last) {
            return Ok(index);
        }
        let [first, last] = [first, last].map(|end| self.show_limit(end));
        let reach = match self.range_of(index) {
            Some(ranged) => format!(
                "runs over {}..{}",
                self.show_limit(ranged.from),
                self.show_limit(ranged.to)
            ),
            None => format!("is {}", self.show_limit(index)),
        };
        Err(self.fault(
            FaultKind::Shape,
            owner,
            format!(
                "an index of {} {reach}, where there is only {first}..{last}",
                self.quote(owner)
            ),
        ))
    }

    fn show_limit(&mut self, limit: Id) -> String {
        match self.arena.as_dim(limit).map(|dim| self.resolve(dim)) {
            Some(dim) => self.arena.show_dim(dim),
            None => self.arena.show(limit),
        }
    }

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
        let shape = self.shape(container);
        let one = self.arena.integer(1);
        let mut parts = parts.iter();
        let mut indices = [Some(one); 2];
        for (index, dim) in indices
            .iter_mut()
            .zip([shape.rows, shape.cols])
            .filter(|(_, dim)| *dim != crate::expr::Dim::ONE)
        {
            let last = self.arena.size_value(dim);
            *index = parts
                .next()
                .filter(|part| !is_whole_range(part))
                .map(|part| self.index_within(part, one, last, span))
                .transpose()?;
        }
        Ok(match indices {
            [Some(row), Some(col)] => self.arena.entry(container, row, col),
            [Some(row), None] => self
                .arena
                .tabulate(Shape::new(crate::expr::Dim::ONE, shape.cols), |arena, _, col| {
                    arena.entry(container, row, col)
                }),
            [None, Some(col)] => self.arena.tabulate(Shape::column(shape.rows), |arena, row, _| {
                arena.entry(container, row, col)
            }),
            [None, None] => container,
        })
    }

    /// An undeclared `t_n`, `A_{ij}` or `x_{n,d}` as an entry of something that is known.
    pub fn element(&mut self, head: &Head) -> Option<Read> {
        let capitals = head.stem.capital().map(|capital| capital.containers()).unwrap_or_default();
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
