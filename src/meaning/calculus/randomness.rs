//! Which symbols are random, under expectations that name no distribution.

use std::collections::BTreeSet;

use super::random::is_any;
use super::stated::moment_of_a_name;
use crate::calculus::{Provided, Uses};
use crate::expr::{Id, Op, SymbolId};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::{Name, Nature};
use crate::syntax::Node;

impl Reader<'_> {
    pub(super) fn finish_expectations(&mut self, roots: &mut [Id]) -> Read<()> {
        if self.calculus.worlds.is_empty() {
            return Ok(());
        }
        let declared = self.random_names()?;
        let random = if self.infers_randomness() {
            let uses = self.calculus.worlds.uses(&self.arena, &roots[..roots.len().min(2)]);
            // `E_D` leaves alone a variable that it does not name, whatever distribution that has.
            let is_free = |symbol: &SymbolId| !uses.names_all || !uses.outside.contains(symbol);
            let declared = declared.iter().map(|(variable, _)| variable.symbol);
            let declared = declared
                .chain(self.symbols_called(|it| it == Nature::Random))
                .filter(is_free)
                .collect();
            let random = self.evidently_random(uses, declared);
            if !self.calculus.averaged.is_empty() && !random.is_empty() {
                let both = format!(
                    "{} and {}",
                    self.names_of(&self.calculus.averaged),
                    self.names_of(&random)
                );
                let proviso = self.independence(&both)?;
                roots[0] = self.granted(Provided::new(roots[0], [proviso]));
            }
            random
        } else {
            declared
                .iter()
                .filter(|(_, law)| is_any(law))
                .map(|(variable, _)| variable.symbol)
                .collect()
        };
        let resolved = self.calculus.worlds.resolve(&mut self.arena, &random, roots);
        resolved.map_err(|reason| self.link_fault(reason))
    }

    /// All that stands only under expectations is random, and so is what is averaged by itself or
    /// said to be. What else is taken out of an expectation is a constant.
    fn evidently_random(
        &mut self,
        mut uses: Uses,
        declared: BTreeSet<SymbolId>,
    ) -> BTreeSet<SymbolId> {
        uses.operands
            .iter_mut()
            .for_each(|operand| operand.retain(|&symbol| !self.is_never_random(symbol)));
        let inside: BTreeSet<_> = uses.operands.iter().flatten().copied().collect();
        let alone = uses.operands.iter().filter(|operand| operand.len() == 1).flatten();
        let is_averaging = self.calculus.averaged.is_empty();
        let known: BTreeSet<_> = alone
            .filter(|_| is_averaging)
            .chain(&uses.named)
            .chain(&declared)
            .filter(|s| inside.contains(s))
            .copied()
            .collect();
        let mut random = &(&inside - &uses.outside) | &known;
        if !known.is_empty() || !is_averaging {
            random.retain(|&symbol| {
                known.contains(&symbol)
                    || !self.looks_constant(symbol, &known)
                    || self.has_moment_of_its_own(symbol)
            });
        }
        // An expectation of nothing random would be no expectation at all.
        let idle: Vec<_> = uses
            .operands
            .iter()
            .filter(|operand| is_averaging && operand.is_disjoint(&random))
            .collect();
        random.extend(idle.into_iter().flatten());
        if random != known
            && !(&random - &known).into_iter().any(|it| self.has_moment_of_its_own(it))
            && !(known.is_empty() && is_averaging)
            && self.choices.other("constants under expectations")
        {
            let assumed = &random - &known;
            self.assume(format!(
                "{} {} not random",
                self.names_of(&assumed),
                if assumed.len() == 1 { "is" } else { "are" }
            ));
            random = known;
        }
        let constants = &inside - &random;
        if !constants.is_empty() {
            self.choices.say(format!(
                "under an expectation, these are constant: {}",
                self.names_of(&constants)
            ));
        }
        random
    }

    /// By custom, a matrix that acts on random vectors is constant, and so is the `b` of `aX + b`.
    fn looks_constant(&self, symbol: SymbolId, random: &BTreeSet<SymbolId>) -> bool {
        let own = self.arena.symbol(symbol);
        let mut others =
            random.iter().chain(&self.calculus.averaged).map(|&other| self.arena.symbol(other));
        if own.shape.is_column() {
            matches!(own.name.as_str(), "a" | "b" | "c" | "d")
                && others.all(|other| other.name.starts_with(['X', 'Y', 'Z']))
        } else {
            others.all(|other| other.shape.is_column())
        }
    }

    /// Nobody writes the variance of a constant.
    fn has_moment_of_its_own(&self, symbol: SymbolId) -> bool {
        let is_own =
            |row: &[Node]| Name::of(row).and_then(|name| self.symbols.get(&name)) == Some(&symbol);
        self.link_has(|tail| {
            tail.get(..2).and_then(moment_of_a_name).is_some_and(|(_, name)| is_own(name))
        })
    }

    fn is_never_random(&self, symbol: SymbolId) -> bool {
        let is_own = |id: Id| matches!(self.arena.op(id), Op::Symbol(own, _) if *own == symbol);
        self.arena.symbol(symbol).hidden
            || self.guessed.free_indices.iter().any(|(_, index)| is_own(*index))
            || self.calculus.parameters.contains(&symbol)
    }
}
