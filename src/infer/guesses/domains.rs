//! What a guessed symbol's use says of its values: a variance is positive, a covariance definite.

use crate::expr::{Domain, Id, Op, Series};
use crate::infer::{Env, Inference};

impl Inference {
    /// What stands under a logarithm or a root is positive.
    pub fn guess_positive(&mut self, env: &Env, id: Id) {
        self.guess_definite(env, id, false, 0);
    }

    /// The terms of a covariance are positive definite too.
    pub fn guess_covariance(&mut self, env: &Env, id: Id) {
        self.guess_definite(env, id, true, 0);
    }

    fn guess_definite(&mut self, env: &Env, id: Id, through_sums: bool, depth: usize) {
        if !env.scope.is_open() || depth > 12 || self.arena.is_complex(id) {
            return;
        }
        match self.arena.op(id).clone() {
            Op::Symbol(..) | Op::Apply(_) => {
                let is_square = self.shape(id).is_square();
                self.narrow(
                    id,
                    if self.arena.is_scalar(id) || !is_square {
                        Domain::Positive
                    } else {
                        Domain::Spd
                    },
                );
            }
            Op::Entry(vector, ..) if self.arena.shape(vector).is_column() => {
                self.narrow(vector, Domain::Positive)
            }
            Op::Inverse(a) | Op::Det(a) | Op::Product(Series { body: a, .. }) => {
                self.guess_definite(env, a, through_sums, depth + 1)
            }
            Op::Power(a, exponent)
                if self.arena.as_integer(exponent).is_none_or(|power| power % 2 != 0) =>
            {
                self.guess_definite(env, a, through_sums, depth + 1)
            }
            Op::Add(one, minus)
                if self.arena.as_integer(one) == Some(1)
                    && let Op::Neg(share) = *self.arena.op(minus) =>
            {
                let zero = self.arena.integer(0);
                self.narrow(share, Domain::Interval(zero, one));
            }
            Op::Scale(a, b) if self.arena.as_number(a).is_none_or(|factor| *factor > 0.into()) => {
                [a, b]
                    .into_iter()
                    .for_each(|part| self.guess_definite(env, part, through_sums, depth + 1))
            }
            Op::Add(a, b) if through_sums => {
                [a, b].into_iter().for_each(|part| self.guess_definite(env, part, true, depth + 1))
            }
            Op::Mul(a, _)
                if through_sums
                    && let Op::Mul(_, middle) = *self.arena.op(a)
                    && self.shape(middle).is_square() =>
            {
                self.guess_definite(env, middle, true, depth + 1)
            }
            _ => {}
        }
    }

    /// Narrows the values of a guessed symbol, unless more is known of them already.
    pub fn narrow(&mut self, id: Id, domain: Domain) {
        let Some(symbol) = self.guessed_symbol_of(id) else { return };
        let known = &mut self.arena.symbol_mut(symbol).domain;
        match (*known, domain) {
            (Domain::Real, _)
            | (Domain::Symmetric, Domain::Spd)
            | (Domain::Positive, Domain::Interval(..)) => *known = domain,
            (Domain::Diagonal, Domain::Spd) => *known = Domain::PositiveDiagonal,
            _ => {}
        }
    }
}
