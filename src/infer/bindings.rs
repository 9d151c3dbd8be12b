//! The names that one reading has bound, or made symbols for.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::assumption::{Assumption, Names};
use crate::calculus::{hidden_symbol, mentions};
use crate::expr::{Arena, Domain, Id, Shape, SymbolId};
use crate::infer::ranges::Ranged;
use crate::infer::{Entry, Inference};
use crate::source::Values;
use crate::term::Name;

#[derive(Debug, Default)]
pub struct Bindings {
    pub locals: Vec<Local>,
    /// Locals below this belong to whoever used the definition being unfolded.
    pub first_visible_local: usize,
    pub ranged: Vec<Ranged>,
    pub symbols: FxHashMap<Name, SymbolId>,
    pub unfolding: Vec<Arc<Entry>>,
}

/// A bound index or a definition's parameter.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    pub value: Id,
    /// It stands for a symbol of the scope, so the definitions that use that symbol see it too.
    pub overrides: bool,
    pub used: bool,
}

impl Bindings {
    /// The position of the local that a name means here.
    pub fn local(&self, name: &Name) -> Option<usize> {
        let visible = |at: usize, local: &Local| at >= self.first_visible_local || local.overrides;
        self.locals
            .iter()
            .enumerate()
            .rposition(|(at, local)| local.name == *name && visible(at, local))
    }

    pub fn is_unfolding(&self, entry: &Arc<Entry>) -> bool {
        self.unfolding.iter().any(|outer| Arc::ptr_eq(outer, entry))
    }

    pub fn visible_locals(&self) -> &[Local] {
        &self.locals[self.first_visible_local.min(self.locals.len())..]
    }
}

impl Inference<'_> {
    pub fn is_known(&self, name: &Name) -> bool {
        self.bindings.local(name).is_some()
            || self.scope.has_value(name)
            || self.scope.size(name).is_some()
    }

    /// Whether a variable that a definition binds stays apart from an argument that has the same
    /// symbol. Only a functional means them to be one, so that reading lists it as an assumption.
    pub fn is_apart_from_arguments(&mut self, symbol: SymbolId) -> bool {
        let has_it = |local: &&Local| mentions(&self.arena, local.value, symbol);
        let Some(parameter) = self.bindings.visible_locals().iter().find(has_it).map(|it| it.name)
        else {
            return false;
        };
        let is_functional = self.choices.other("functional");
        if is_functional {
            let (parameter, of) = (parameter.to_string(), self.arena.symbol(symbol).name.clone());
            self.assume(Assumption::StandsForFunction { parameter, of });
        }
        !is_functional
    }

    pub fn names_of(&self, symbols: &BTreeSet<SymbolId>) -> Names {
        symbols.iter().map(|&symbol| &self.arena.symbol(symbol).name).collect()
    }

    pub fn declared_values(&self, name: &Name) -> Option<&Values> {
        self.scope.kind_of(name).map(|kind| &kind.values)
    }

    /// A hidden symbol for a name, which the definitions in use see too.
    pub fn stand_in(&mut self, name: Name, domain: Domain, shape: Shape) -> (SymbolId, Local) {
        let symbol = hidden_symbol(&mut self.arena, domain, shape);
        (symbol, Local { name, value: self.arena.value_of(symbol), overrides: true, used: false })
    }

    /// The symbol that is kept under this key, made on its first use.
    pub fn symbol_for(&mut self, key: Name, make: impl FnOnce(&mut Arena) -> SymbolId) -> SymbolId {
        *self.bindings.symbols.entry(key).or_insert_with(|| make(&mut self.arena))
    }
}
