//! The state of binding one row, and its limits.

use rustc_hash::FxHashMap;

use crate::term::{Form, Term, Unread};

/// Operators within each other, or one after the other in a product.
pub const DEEPEST: usize = 200;
/// Atoms that are looked at for one row, in all its readings.
pub const MOST_STEPS: usize = 500_000;

pub struct Binder<'t> {
    pub text: &'t str,
    pub depth: usize,
    pub steps: usize,
    /// The products that readings share, by their atoms, which are kept so that no address is reused.
    pub known: FxHashMap<Vec<usize>, (Vec<Term>, Term)>,
    /// Each fraction with the atoms above its line, where a differential may stand.
    pub numerators: Vec<(Term, Vec<Term>)>,
}

impl<'t> Binder<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, depth: 0, steps: 0, known: FxHashMap::default(), numerators: Vec::new() }
    }

    /// Counts a level and the atoms against their limits.
    pub fn nested(&mut self, atoms: &[Term], bind: impl FnOnce(&mut Self) -> Term) -> Term {
        self.steps += atoms.len();
        if self.depth >= DEEPEST || self.steps > MOST_STEPS {
            return Term::around(Form::Opaque(Unread::PastLimit), atoms.to_vec());
        }
        self.depth += 1;
        let term = bind(self);
        self.depth -= 1;
        term
    }
}
