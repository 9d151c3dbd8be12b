//! How a document writes its transposes: `X'` may be a derivative, and `X^t` a power.

use super::outline::Outline;
use super::written::is_capital;
use crate::meaning::{Head, rows};
use crate::syntax::{Kind, Mark, Node};

/// How often each spelling stands where a transpose would.
#[derive(Default)]
pub struct Transposes {
    primes: usize,
    letters_t: usize,
    unmistakable: usize,
}

impl Transposes {
    pub fn of(outline: &Outline) -> Self {
        let mut counts = Self::default();
        let chains = outline.formulas.iter().flat_map(|formula| &formula.chains);
        chains.flat_map(|chain| &chain.sides).for_each(|side| counts.count(side.row()));
        counts
    }

    pub fn are_primes(&self) -> bool {
        self.primes > self.unmistakable
    }

    pub fn are_t(&self) -> bool {
        self.letters_t > self.unmistakable + self.primes
    }

    fn count(&mut self, row: &[Node]) {
        let is_matrix = |head: &Head| head.stem.is_heavy() || is_capital(&head.stem);
        for (at, node) in row.iter().enumerate() {
            let (base, _, sup) = rows::unscripted(node);
            let (own, next) = (Head::of(node), row.get(at + 1).and_then(Head::of));
            let is_squared = own.as_ref().zip(next.as_ref()).is_some_and(|(a, b)| a.stem == b.stem);
            match sup {
                _ if matches!(base, Kind::Mark(_)) => {}
                [.., last] if rows::is_transpose(last) => self.unmistakable += 1,
                [only] if rows::is_mark(only, Mark::Prime) => {
                    let is_bracket = matches!(base, Kind::Bracket(..));
                    let fits =
                        next.is_some_and(|next| is_squared || is_bracket || is_matrix(&next));
                    self.primes += usize::from(fits);
                }
                // `A^t x` is as often a power, but no one writes `X^t X` for one.
                [only] if rows::light_letter(only) == Some('t') => {
                    let is_plain =
                        row.get(at + 1).is_some_and(|next| rows::unscripted(next).2.is_empty());
                    self.letters_t += usize::from(is_squared && is_plain);
                }
                _ => {}
            }
            node.rows().into_iter().for_each(|inner| self.count(inner));
        }
    }
}
