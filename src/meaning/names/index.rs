//! Indices, and what they run over.

use super::entry::may_be_index;
use crate::expr::{Domain, Function, Id, Op, Shape, Symbol, VarId};
use crate::meaning::FaultKind;
use crate::meaning::operators::summation;

use crate::meaning::reader::{Local, Read, Reader};

use crate::meaning::sizes::Origin;
use crate::meaning::written::name::{Head, Name};
use crate::meaning::written::rows::{self, Offset};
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

/// The `:`, `\cdot` or `*` of `A_{:j}`.
pub fn is_whole_range(part: &[Node]) -> bool {
    matches!(
        part,
        [Node {
            kind: Kind::Separator(Separator::Colon)
                | Kind::Operator(Operator::Dot)
                | Kind::Mark(Mark::Star),
            ..
        }]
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

    pub fn index(&mut self, row: &[Node]) -> Read {
        self.admit_free_index(row);
        self.limit(row)
    }

    /// A small letter that nothing binds or declares stands for every value of an index.
    pub fn admit_free_index(&mut self, row: &[Node]) {
        if let Some(name) = Offset::of(row).and_then(|offset| Name::of(&[offset.from?]))
            && self.is_free_index(&name)
        {
            self.free_index(&name);
        }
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
        let last = summation::last_index(self).map(|last| self.arena.integer(last));
        let (from, to) = (self.arena.integer(1), last.unwrap_or_else(|| self.unknown_limit(name)));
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
            Some(Offset { from: Some(node), .. }) if summation::is_index(self, &node) => true,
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
        let shifted = self.shifted_range(index);
        if shifted.is_none_or(|shifted| !self.overruns(shifted, first, last))
            && self.fits_range(index, first, last)
        {
            return Ok(index);
        }
        let [first, last] = [first, last].map(|end| self.show_limit(end));
        let reach = match shifted.or(self.range_of(index)) {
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

    /// The range of `t + 1`, where a sum's limits give that of `t`.
    fn shifted_range(&mut self, index: Id) -> Option<Ranged> {
        let Op::Add(var, shift) = *self.arena.op(index) else { return None };
        (matches!(self.arena.op(var), Op::Var(_))
            && self.arena.as_integer(shift).is_some()
            && !self.scope.is_open())
        .then_some(())?;
        let ranged = self.range_of(var).filter(|ranged| !ranged.inferred)?;
        let [from, to] = [ranged.from, ranged.to].map(|end| self.arena.add(end, shift));
        Some(Ranged { value: index, from, to, inferred: false })
    }

    /// Whether the range leaves `first..=last` at every size.
    fn overruns(&mut self, ranged: Ranged, first: Id, last: Id) -> bool {
        [(first, ranged.from), (ranged.to, last)].into_iter().any(|(high, low)| {
            let excess = self.arena.sub(high, low);
            self.arena
                .as_dim(excess)
                .is_some_and(|excess| self.at_most(crate::expr::Dim::ONE, excess))
        })
    }

    fn show_limit(&mut self, limit: Id) -> String {
        match self.arena.as_dim(limit).map(|dim| self.resolve(dim)) {
            Some(dim) => self.arena.show_dim(dim),
            None => self.arena.show(limit),
        }
    }
}
