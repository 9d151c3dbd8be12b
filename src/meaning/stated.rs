//! Relations that a document states beside a link. They are read with it, so that they share its
//! symbols, and travel with the claim as data.

use super::reader::{Read, Reader};
use super::{Side, Stated};
use crate::expr::{Claim, Id, Op, Polynomial, Relation};
use crate::syntax::{self, Sign};

/// A stated relation, typed.
#[derive(Clone, Debug)]
pub struct Condition {
    pub claim: Claim,
    /// In LaTeX.
    pub text: String,
}

impl Reader<'_> {
    /// The scope's conditions. One that cannot be read restricts nothing.
    pub(super) fn conditions(&mut self) -> Vec<Condition> {
        self.scope.conditions.iter().filter_map(|stated| self.stated(stated).ok()).collect()
    }

    /// The equation that the link is said to follow from, with its sizes tied to the link's.
    pub(super) fn premise(&mut self, side: Id) -> Read<Option<Condition>> {
        let Some(stated) = &self.scope.premise else { return Ok(None) };
        let premise = self.stated(stated)?;
        let (before, now) = (self.shape(premise.claim.left), self.shape(side));
        self.unify_shapes(before, now);
        Ok(Some(premise))
    }

    fn stated(&mut self, Stated { left, sign, right }: &Stated) -> Read<Condition> {
        let (a, b) = (self.within(left, Self::expression)?, self.within(right, Self::expression)?);
        let (a, b) =
            self.within(right, |reader, _| reader.conform(a, b, "the sides' shapes differ"))?;
        let (relation, written) = match sign {
            Sign::Less => (Relation::Less, "<"),
            Sign::AtMost => (Relation::AtMost, r"\le"),
            Sign::Greater => (Relation::Greater, ">"),
            Sign::AtLeast => (Relation::AtLeast, r"\ge"),
            _ => (Relation::Equal, "="),
        };
        let [left, right] = [left, right].map(|side: &Side| syntax::print(side.row()));
        Ok(Condition {
            claim: Claim::new(a, relation, b),
            text: format!("{left} {written} {right}"),
        })
    }

    /// A sum up to `n - 2` takes for granted that `n` is at least 2, and one from `m` to `n` that
    /// `n` is at least `m`.
    pub(super) fn grant_counts(&mut self, roots: &[Id]) {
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
}
