//! What makes two links, or two scopes, the same: all that a reading depends on, and no place.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{Binding, Entry, Link, Scope, Side, Stated, Undo};
use crate::source::Declarations;
use crate::syntax;

impl Hash for Side {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.nodes {
            Ok(row) => syntax::print(row).hash(state),
            Err(error) => (self.text(), &error.message).hash(state),
        }
    }
}

impl Hash for Link {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.left, self.sign, &self.right, &self.head, &self.wrt).hash(state);
    }
}

impl Hash for Stated {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.left, self.sign, &self.right).hash(state);
    }
}

impl Hash for Entry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.name, &self.spelling, self.verbatim).hash(state);
        self.arguments.as_deref().map(syntax::print).hash(state);
        self.indices().for_each(|index| index.hash(state));
        match &self.binding {
            Binding::Symbol(kind, _) => format!("{kind:?}").hash(state),
            Binding::Definition(definition) => {
                definition.body.hash(state);
                for undo in &definition.solved {
                    std::mem::discriminant(undo).hash(state);
                    if let Undo::LeftFactor(factor) = undo {
                        factor.hash(state);
                    }
                }
            }
        }
    }
}

/// The guesses are left out: which of them matter shows only as a link is read.
impl Hash for Scope {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.declared.identity, &self.found, &self.random).hash(state);
        (&self.premise, &self.conditions, &self.approaches).hash(state);
        self.guesser
            .as_ref()
            .map(|guesser| (guesser.t_transposes(), guesser.dialect()))
            .hash(state);
    }
}

impl Scope {
    /// To be called with each change of the declarations.
    pub(super) fn note_change(&mut self, change: impl Hash) {
        let mut hasher = DefaultHasher::new();
        (self.declared.identity, change).hash(&mut hasher);
        std::sync::Arc::make_mut(&mut self.declared).identity = hasher.finish();
    }

    pub(super) fn note_tables(&mut self, tables: &Declarations) {
        let sizes: Vec<_> = tables.sizes.iter().map(|it| (&it.name, &it.low, &it.high)).collect();
        let symbols = tables.symbols.iter();
        let symbols: Vec<_> =
            symbols.map(|it| (Side::parse(&it.names), format!("{:?}", it.kind))).collect();
        let definitions = tables.definitions.iter();
        let definitions: Vec<_> =
            definitions.map(|(head, body)| (Side::parse(head), Side::parse(body))).collect();
        let layout = tables.layout.as_ref().map(std::mem::discriminant);
        if !sizes.is_empty() || !symbols.is_empty() || !definitions.is_empty() || layout.is_some() {
            self.note_change((sizes, symbols, definitions, layout));
        }
    }
}
