//! Indices, and what they run over.

use crate::expr::{Domain, Function, Id, Op, Shape, Symbol, VarId};
use crate::infer::sizes::Origin;
use crate::infer::{Env, Inference};
use crate::term::{Head, Name, Offset, Term, scripts};

/// An index, bound or free, with its range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ranged {
    pub value: Id,
    pub from: Id,
    pub to: Id,
    /// No range was written, so what it indexes gives one.
    pub inferred: bool,
}

impl Inference {
    /// A variable for the index of a sum, numbered by how many are open.
    pub fn open_index(&mut self, from: Id, to: Id, inferred: bool) -> (VarId, Id) {
        let var = VarId(self.open_indices().count() as u32);
        let value = self.arena.var(var);
        self.ranged.push(Ranged { value, from, to, inferred });
        (var, value)
    }

    /// The range of an index that was `opened` so, as its uses have left it.
    pub fn close_index(&mut self, opened: Ranged) -> Ranged {
        let at = self.ranged.iter().rposition(|it| it.value == opened.value);
        at.map_or(opened, |at| self.ranged.remove(at))
    }

    pub fn open_indices(&self) -> impl Iterator<Item = &Ranged> {
        self.ranged.iter().filter(|it| matches!(self.arena.op(it.value), Op::Var(_)))
    }

    pub fn has_index_without_limits(&self) -> bool {
        self.ranged.iter().any(|it| it.inferred)
    }

    /// The upper limit of an index for which none is written.
    pub fn unknown_limit(&mut self, env: &Env, index: &Name) -> Id {
        let dim = match self.guessed.ranges.get(index) {
            Some(&dim) => dim,
            None => self.unknown_dim(Origin::Range),
        };
        // A document's `\sum_i` runs over the same values on both sides.
        if env.scope.is_open() {
            self.guessed.ranges.insert(*index, dim);
        }
        self.arena.size_value(dim)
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

    /// A small letter that nothing binds or declares stands for every value of an index.
    pub fn admit_free_index(&mut self, env: &Env, row: &Term) {
        if let Some(name) = Offset::of(row).and_then(|offset| Name::of(&offset.from?))
            && self.is_free_index(env, &name)
        {
            self.free_index(env, &name);
        }
    }

    fn is_free_index(&self, env: &Env, name: &Name) -> bool {
        name.sub.is_empty()
            && name.sup.chars().all(|it| it == '\'')
            && name.stem.light().is_some_and(|it| it.is_lowercase() && !"eπ".contains(it))
            && !env.is_known(name)
            && !self.is_guessed_size(env, name)
    }

    pub fn free_index(&mut self, env: &Env, name: &Name) -> Id {
        if let Some(value) = self.used_index(name) {
            return value;
        }
        self.remember_index(env, name);
        let last = self.last_index(env).map(|last| self.arena.integer(last));
        let (from, to) =
            (self.arena.integer(1), last.unwrap_or_else(|| self.unknown_limit(env, name)));
        let symbol = self.arena.add_symbol(Symbol::new(
            name.to_string(),
            Domain::Integer(from, to),
            Shape::SCALAR,
        ));
        let value = self.arena.value_of(symbol);
        self.guessed.free_indices.push((*name, value));
        self.ranged.push(Ranged { value, from, to, inferred: true });
        value
    }

    pub fn used_index(&self, name: &Name) -> Option<Id> {
        self.guessed.free_indices.iter().find(|(known, _)| known == name).map(|(_, value)| *value)
    }

    /// Whether a script's part looks like an index rather than a label.
    pub fn is_index_like(&self, env: &Env, part: &Term) -> bool {
        if !env.scope.is_open() {
            let is_number = |piece: &Term| {
                Head::of(piece)
                    .map(|head| head.name(head.sup))
                    .is_none_or(|name| env.is_known(&name) || self.is_free_index(env, &name))
            };
            return scripts::may_be_index(part)
                && part.terms().iter().flat_map(Term::factors).all(is_number);
        }
        match Offset::of(part) {
            Some(Offset { from: Some(letter), .. }) => {
                env.is_summed_index(&letter)
                    || Name::of(&letter).is_some_and(|name| {
                        name.stem.is_index_letter()
                            || env.local(&name).is_some()
                            || self.is_guessed_count(env, &name)
                    })
            }
            Some(Offset { by, .. }) => by > 0,
            None => self.mentions_bound_index(env, part) && scripts::may_be_index(part),
        }
    }

    pub fn mentions_bound_index(&self, env: &Env, term: &Term) -> bool {
        let is_bound = |name: Name| {
            env.local(&name)
                .is_some_and(|at| !env.locals[at].overrides && self.is_whole(env.locals[at].value))
        };
        !env.locals.is_empty()
            && term
                .any(&mut |part| Head::of(part).is_some_and(|head| is_bound(head.name(head.sup))))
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

    pub fn start_at(&mut self, index: Id, first: Id) {
        let Some(ranged) = self.ranged.iter_mut().rev().find(|ranged| ranged.value == index) else {
            return;
        };
        ranged.from = first;
        if let Op::Symbol(symbol, _) = *self.arena.op(index) {
            self.arena.symbol_mut(symbol).domain = Domain::Integer(first, ranged.to);
        }
    }

    /// The range of `t + 1`, where a sum's limits give that of `t`.
    pub fn shifted_range(&mut self, env: &Env, index: Id) -> Option<Ranged> {
        let Op::Add(var, shift) = *self.arena.op(index) else { return None };
        (matches!(self.arena.op(var), Op::Var(_))
            && self.arena.as_integer(shift).is_some()
            && !env.scope.is_open())
        .then_some(())?;
        let ranged = self.range_of(var).filter(|ranged| !ranged.inferred)?;
        let [from, to] = [ranged.from, ranged.to].map(|end| self.arena.add(end, shift));
        Some(Ranged { value: index, from, to, inferred: false })
    }

    /// Whether the range leaves `first..=last` at every size.
    pub fn overruns(&mut self, ranged: Ranged, first: Id, last: Id) -> bool {
        [(first, ranged.from), (ranged.to, last)].into_iter().any(|(high, low)| {
            let excess = self.arena.sub(high, low);
            self.arena
                .as_dim(excess)
                .is_some_and(|excess| self.at_most(crate::expr::Dim::ONE, excess))
        })
    }

    pub fn show_limit(&mut self, limit: Id) -> String {
        match self.arena.as_dim(limit).map(|dim| self.resolve(dim)) {
            Some(dim) => self.arena.show_dim(dim),
            None => self.arena.show(limit),
        }
    }
}
