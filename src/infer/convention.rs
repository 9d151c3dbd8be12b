//! When the summation convention is in force, and over what its indices run.

use crate::assumption::Assumption;
use crate::infer::{Dimensions, Env, Inference, dialect};
use crate::source::Values;
use crate::term::{Head, Name, Term, scripts};

impl Env<'_> {
    /// Whether the term is this letter, undeclared, with so many indices.
    pub fn is_tensor(&self, term: &Term, letters: &str, rank: usize) -> bool {
        Head::of(term).is_some_and(|head| {
            head.stem.light().is_some_and(|letter| letters.contains(letter))
                && scripts::split_into(head.sub, rank).is_some()
                && self.scope.resolve(&head, None).is_none()
                && !self.is_known(&Name::bare(head.stem))
        })
    }

    fn has_tensor(&self, letters: &str, rank: usize) -> bool {
        self.link.may_have(letters) && self.link.has(|tail| self.is_tensor(&tail[0], letters, rank))
    }

    /// In a document `\varepsilon_{ijk}` is as often an error term.
    pub fn has_levi_civita(&self) -> bool {
        *self.link.has_levi_civita.get_or_init(|| {
            self.has_tensor("εϵ", 3)
                && (!self.scope.is_open()
                    || self.dialect.sums_indices
                    || self.dialect.is_spatial
                    || self.has_tensor("δ", 2))
        })
    }

    /// Whether every undeclared small letter in a subscript is an index that is summed when repeated.
    pub fn sums_indices(&self) -> bool {
        self.dialect.sums_indices || self.has_levi_civita()
    }

    pub fn has_summed_kinds(&self) -> bool {
        *self
            .link
            .has_summed_kinds
            .get_or_init(|| self.scope.declares(|values| matches!(values, Values::Summed(_))))
    }

    pub fn may_be_summed(&self, name: &Name) -> bool {
        name.stem.light().is_some_and(|letter| letter.is_lowercase() && !"xyz".contains(letter))
            && !self.scope.has_value(name)
            && self.scope.size(name).is_none()
    }

    /// The last value of an index that is declared to be summed.
    pub fn summed_up_to(&self, name: &Name) -> Option<Term> {
        let kind =
            self.scope.kind_of(name).filter(|kind| matches!(kind.values, Values::Summed(_)))?;
        Some(kind.bounds.last()?.term.clone())
    }

    /// Whether the convention makes this letter an index.
    pub fn is_summed_index(&self, term: &Term) -> bool {
        Name::of(term).is_some_and(|name| {
            (self.sums_indices() && self.may_be_summed(&name)) || self.summed_up_to(&name).is_some()
        })
    }
}

impl Inference {
    /// The last value of the convention's indices, where that is a number.
    pub fn last_index(&mut self, env: &Env) -> Option<i64> {
        if env.has_levi_civita() {
            return Some(3);
        }
        match Some(env.dialect).filter(|dialect| dialect.sums_indices)?.dimensions {
            Some(Dimensions::Exactly(count)) => Some(count),
            Some(Dimensions::Any) => None,
            None if self.choices.follows(&dialect::THREE_AXES) => {
                self.assume(Assumption::ThreeDimensions);
                Some(3)
            }
            None => None,
        }
    }
}
