//! How a document writes its transposes: `X'` may be a derivative, and `X^t` a power.

use crate::alphabet::Mark;
use crate::outline::Outline;
use crate::term::written::is_capital;
use crate::term::{Form, Head, Term};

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
        chains
            .flat_map(|chain| &chain.sides)
            .for_each(|side| side.term.each_tail(|tail| counts.count(tail)));
        counts
    }

    pub fn are_primes(&self) -> bool {
        self.primes > self.unmistakable
    }

    pub fn are_t(&self) -> bool {
        self.letters_t > self.unmistakable + self.primes
    }

    /// Counts the first of some factors.
    fn count(&mut self, tail: &[Term]) {
        let is_matrix = |head: &Head| head.stem.is_heavy() || is_capital(&head.stem);
        let (base, _, sup) = tail[0].unscripted();
        let (own, next) = (Head::of(&tail[0]), tail.get(1).and_then(Head::of));
        let is_squared = own.zip(next).is_some_and(|(a, b)| a.stem == b.stem);
        match sup {
            _ if matches!(base.form(), Form::Mark(_)) => {}
            [.., last] if last.is_transpose() => self.unmistakable += 1,
            [only] if only.is_mark(Mark::Prime) => {
                let is_bracket = matches!(base.form(), Form::Bracket(_));
                let fits = next.is_some_and(|next| is_squared || is_bracket || is_matrix(&next));
                self.primes += usize::from(fits);
            }
            // `A^t x` is as often a power, but no one writes `X^t X` for one.
            [only] if only.light_letter() == Some('t') => {
                self.letters_t +=
                    usize::from(is_squared && next.is_some_and(|it| it.sup.is_empty()));
            }
            _ => {}
        }
    }
}
