//! Which values are operators, and what a number means beside one.

use crate::calculus::mentions;
use crate::expr::Id;
use crate::infer::shapes::Typed;
use crate::infer::spaces::dimension_name;
use crate::infer::{Env, Inference, Nature};

impl Inference {
    pub fn is_operator(&mut self, env: &Env, value: Id) -> bool {
        let shape = self.shape(value);
        if shape.is_column() || shape.is_row() {
            return false;
        }
        let space = self.sizes.named().find(|(name, _)| **name == dimension_name());
        self.spaces.has_kets
            || env.dialect.has_operators
            || self
                .symbols_called(env, |it| matches!(it, Nature::Operator(_)))
                .any(|it| mentions(&self.arena, value, it))
            || space
                .is_some_and(|(_, id)| self.arena.polynomial(shape.rows).sizes().any(|it| it == id))
    }

    /// A number that is added to an operator, or said to equal one, is a multiple of the identity.
    pub fn like_operator(&mut self, env: &Env, number: Typed, other: Typed) -> Typed {
        let size = self.arena.shape(other.id).rows;
        if !self.arena.is_scalar(number.id) || !self.is_operator(env, other.id) {
            return number;
        }
        let identity = self.arena.identity(size);
        Typed::new(self.arena.mul(number.id, identity), number.span)
    }
}
