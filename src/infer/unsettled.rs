//! The sizes that are still unknown once the whole link is read.

use crate::expr::{Arena, Dim, Id, Op, Polynomial, SizeId};
use crate::infer::sizes::{Origin, unnamed_size};
use crate::infer::{Env, Inference};

impl Inference {
    /// Settles the sizes that are still unknown, and gives the arena with `roots` moved into it.
    pub fn finish(&mut self, env: &Env, roots: &mut [Id]) -> Arena {
        if !self.sizes.has_unknowns() {
            return std::mem::take(&mut self.arena);
        }
        self.tie_named_sizes(env, roots);
        self.settle_fillers(env, roots);
        self.stretch_families();
        let (mut arena, moved) =
            self.arena.resized(roots, |arena, dim| self.sizes.resolve(arena, dim));
        roots.copy_from_slice(&moved);
        for (number, (id, _)) in self.sizes.unsettled().into_iter().enumerate() {
            arena.size_mut(id).name = unnamed_size(number + 1);
        }
        arena
    }

    fn sizes_of_symbols(&mut self) -> Vec<SizeId> {
        let dims: Vec<_> = self
            .arena
            .symbols()
            .flat_map(|(_, symbol)| [symbol.shape.rows, symbol.shape.cols])
            .collect();
        let dims: Vec<_> = dims.into_iter().map(|dim| self.resolve(dim)).collect();
        dims.into_iter()
            .flat_map(|dim| self.arena.polynomial(dim).sizes().collect::<Vec<_>>())
            .collect()
    }

    /// The `D` of `D \ln 2\pi` is the size of something in the link, though nothing says of what.
    fn tie_named_sizes(&mut self, env: &Env, roots: &[Id]) {
        let nodes = self.arena.reachable(roots);
        let limits: Vec<_> = nodes
            .iter()
            .filter_map(|&id| match self.arena.op(id) {
                Op::Sum(series) | Op::Product(series) => Some(series.to),
                _ => None,
            })
            .collect();
        let named: Vec<_> = self.sizes.named().map(|(name, id)| (*name, id)).collect();
        for (name, id) in named {
            let candidates: Vec<_> = self
                .sizes
                .unsettled()
                .into_iter()
                .filter(|(_, origin)| *origin != Origin::Filler)
                .collect();
            let dim = self.arena.size_dim(id);
            let is_limit = limits.contains(&self.arena.size_value(dim));
            if candidates.is_empty()
                || !env.scope.is_open()
                || self.sizes_of_symbols().contains(&id)
            {
                continue;
            }
            let options = candidates.len() + 1;
            let option = (self.choices.choose(&format!("size {name}"), options)
                + if is_limit { options - 1 } else { 0 })
                % options;
            if let Some(&(unknown, _)) = candidates.get(option) {
                let unknown = self.arena.size_dim(unknown);
                self.unify(unknown, dim);
            }
        }
    }

    /// An `I` that meets nothing, as in `tr I`, has one of the link's sizes.
    fn settle_fillers(&mut self, env: &Env, roots: &[Id]) {
        let counted = self.arena.reachable(roots).into_iter().filter(|&id| {
            matches!(self.arena.op(id), Op::Identity(_) | Op::Ones(_) | Op::Columns { .. })
        });
        let counted: Vec<_> =
            counted.flat_map(|id| [self.arena.shape(id).rows, self.arena.shape(id).cols]).collect();
        for (id, _) in
            self.sizes.unsettled().into_iter().filter(|(_, origin)| *origin == Origin::Filler)
        {
            let dim = self.arena.size_dim(id);
            let mut sizes = self.sizes_of_symbols();
            sizes.extend(self.sizes.named().map(|(_, id)| id));
            sizes.sort();
            sizes.dedup();
            if !counted.iter().any(|&other| self.resolve(other) == dim) {
                self.unify(dim, Dim::ONE);
            } else if !sizes.is_empty() {
                let size = self
                    .arena
                    .size_dim(sizes[self.choices.choose("unsized identity", sizes.len())]);
                self.choices.say(format!(
                    "an identity or a vector of ones that nothing gives a size has size {}",
                    self.arena.show_dim(size)
                ));
                self.unify(dim, size);
            } else if env.scope.is_open() && self.arena.is_scalar(roots[0]) {
                let reason = "nothing in the link gives the size of its identity or vector of ones";
                self.doubt(reason);
            }
        }
    }

    /// A sum up to `n - 2` takes for granted that `n` is at least 2, and one from `m` to `n` that
    /// `n` is at least `m`.
    pub fn grant_counts(&mut self, roots: &[Id]) {
        for node in self.arena.reachable(roots) {
            let (Op::Sum(series) | Op::Product(series)) = *self.arena.op(node) else { continue };
            let Some(to) = self.arena.as_dim(series.to) else { continue };
            let Some(from) = self.arena.as_integer(series.from) else {
                if let (Some(from), Some(size)) =
                    (self.arena.as_dim(series.from), self.arena.polynomial(to).as_size())
                {
                    self.arena.start_at(size, from);
                }
                continue;
            };
            let count = self.arena.polynomial(to).minus(&Polynomial::constant(from - 1));
            let offset = count.value(|_| 0);
            if let Some(size) = count.minus(&Polynomial::constant(offset)).as_size() {
                self.arena.raise_least(size, -offset);
            }
        }
    }

    /// Gives the stretched families room for every index that the link can reach.
    pub fn stretch_families(&mut self) {
        if self.guessed.stretched.is_empty() {
            return;
        }
        let named = self.sizes.named().map(|(_, id)| id).chain(
            self.sizes
                .unsettled()
                .into_iter()
                .filter(|(_, origin)| *origin == Origin::Range)
                .map(|(id, _)| id),
        );
        let reach =
            named.take(3).fold(Polynomial::constant(4), |sum, id| sum.plus(&Polynomial::size(id)));
        let reach = self.arena.dim(reach);
        let range = (self.arena.integer(-2), self.arena.size_value(reach));
        for &symbol in &self.guessed.stretched {
            self.arena.symbol_mut(symbol).family.fill(range);
        }
    }
}
