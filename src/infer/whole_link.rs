//! The link as a whole, for the questions that no part of it can answer.

use crate::alphabet::{Mark, Sign};
use crate::infer::Scope;
use crate::term::notation::Del;
use crate::term::{Label, Link, Side, Term, shorthands};

#[derive(Debug, Default)]
pub struct WholeLink {
    /// None while a formula is read by itself.
    pub sides: Vec<Side>,
    /// The first side of its chain.
    pub head: Option<Side>,
    /// The unknown macros that stand for symbols.
    pub macros: Vec<Label>,
    pub has_lone_delta: bool,
    pub sign: Option<Sign>,

    pub has_levi_civita: std::cell::OnceCell<bool>,
    pub has_summed_kinds: std::cell::OnceCell<bool>,
    has_del: std::cell::OnceCell<bool>,
}

impl WholeLink {
    /// What is known of a link before its choices are made.
    pub fn unsided(link: &Link, scope: &Scope) -> Self {
        let mut whole = Self::default();
        for side in [&link.left, &link.right].into_iter().filter(|_| scope.is_open()) {
            shorthands::macros_as_values(&side.term, &mut whole.macros);
            whole.has_lone_delta |= shorthands::has_lone_delta(&side.term);
        }
        whole
    }

    pub fn with_sides(&self, settled: &Link) -> Self {
        Self {
            sides: vec![settled.left.clone(), settled.right.clone()],
            head: Some(settled.head.clone()),
            macros: self.macros.clone(),
            has_lone_delta: self.has_lone_delta,
            sign: Some(settled.sign),
            ..Self::default()
        }
    }

    /// The test gets each node of the link with the factors that follow it.
    pub fn has(&self, mut test: impl FnMut(&[Term]) -> bool) -> bool {
        self.sides.iter().any(|side| side.term.any_tail(&mut test))
    }

    pub fn scan(&self, mut visit: impl FnMut(&[Term])) {
        self.sides.iter().for_each(|side| side.term.each_tail(&mut visit));
    }

    pub fn has_mark(&self, mark: Mark) -> bool {
        self.sides.iter().any(|side| side.term.has_mark(mark))
    }

    pub fn may_have(&self, letters: &str) -> bool {
        self.sides.iter().any(|side| letters.chars().any(|it| side.term.may_have(it)))
    }

    pub fn has_del(&self) -> bool {
        *self.has_del.get_or_init(|| self.has(|tail| Del::at(tail).is_some()))
    }
}
