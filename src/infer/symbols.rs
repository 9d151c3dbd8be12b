//! The symbols that one reading makes for its names.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::assumption::{Assumption, Names};
use crate::calculus::{hidden_symbol, mentions};
use crate::expr::{Arena, Domain, Shape, Symbol, SymbolId};
use crate::infer::{Env, Inference, Local};
use crate::term::Name;

impl Inference {
    /// By key: a name, marked where it has several symbols.
    pub fn symbols(&self) -> &FxHashMap<Name, SymbolId> {
        &self.symbols
    }

    /// The symbol that is kept under this key, made on its first use.
    pub fn symbol_for(&mut self, key: Name, make: impl FnOnce(&mut Arena) -> SymbolId) -> SymbolId {
        *self.symbols.entry(key).or_insert_with(|| make(&mut self.arena))
    }

    /// The first use of a name that nothing declares.
    pub fn add_guessed(&mut self, key: Name, name: Name, symbol: Symbol) -> SymbolId {
        let symbol = self.symbol_for(key, |arena| arena.add_symbol(symbol));
        self.guessed.symbols.push((name, symbol));
        symbol
    }

    /// A hidden symbol for a name, which the definitions in use see too.
    pub fn stand_in(&mut self, name: Name, domain: Domain, shape: Shape) -> (SymbolId, Local) {
        let symbol = hidden_symbol(&mut self.arena, domain, shape);
        (symbol, Local { name, value: self.arena.value_of(symbol), overrides: true })
    }

    /// Whether a variable that a definition binds stays apart from an argument that has the same
    /// symbol. Only a functional means them to be one, which is a guess, and is listed as an assumption.
    pub fn is_apart_from_arguments(&mut self, env: &Env, symbol: SymbolId) -> bool {
        let has_it = |local: &&Local| mentions(&self.arena, local.value, symbol);
        let Some(parameter) = env.visible_locals().iter().find(has_it).map(|it| it.name) else {
            return false;
        };
        let is_functional = env.scope.is_open() && self.choices.other("functional");
        if is_functional {
            let (parameter, of) = (parameter.to_string(), self.arena.symbol(symbol).name.clone());
            self.assume(Assumption::StandsForFunction { parameter, of });
        }
        !is_functional
    }

    pub fn names_of(&self, symbols: &BTreeSet<SymbolId>) -> Names {
        symbols.iter().map(|&symbol| &self.arena.symbol(symbol).name).collect()
    }
}
