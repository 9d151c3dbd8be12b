//! Functions of one scalar that are written with others.

use super::extremes::Extreme;
use crate::expr::{Arena, Function, Id};
use crate::meaning::reader::Reader;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Composed {
    Tan,
    Cot,
    Sec,
    Csc,
    Asin,
    Acos,
    Sinh,
    Cosh,
    Tanh,
    Coth,
    Sech,
    Csch,
    Asinh,
    Acosh,
    Atanh,
    Log1p,
    Expm1,
    Softplus,
    Relu,
}

impl Composed {
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "tan" => Self::Tan,
            "cot" => Self::Cot,
            "sec" => Self::Sec,
            "csc" | "cosec" => Self::Csc,
            "arcsin" | "asin" => Self::Asin,
            "arccos" | "acos" => Self::Acos,
            "sinh" => Self::Sinh,
            "cosh" => Self::Cosh,
            "tanh" => Self::Tanh,
            "coth" => Self::Coth,
            "sech" => Self::Sech,
            "csch" => Self::Csch,
            "arsinh" | "arcsinh" | "asinh" => Self::Asinh,
            "arcosh" | "arccosh" | "acosh" => Self::Acosh,
            "artanh" | "arctanh" | "atanh" => Self::Atanh,
            "log1p" => Self::Log1p,
            "expm1" => Self::Expm1,
            "softplus" => Self::Softplus,
            "relu" => Self::Relu,
            _ => return None,
        })
    }
}

impl Reader<'_> {
    pub fn composed(&mut self, function: Composed, x: Id) -> Id {
        use Composed::*;
        let arena = &mut self.arena;
        let (zero, one) = (arena.integer(0), arena.integer(1));
        match function {
            Tan | Cot | Sec | Csc => {
                let (sin, cos) = (arena.map(Function::Sin, x), arena.map(Function::Cos, x));
                match function {
                    Tan => arena.div(sin, cos),
                    Cot => arena.div(cos, sin),
                    Sec => arena.inverse(cos),
                    _ => arena.inverse(sin),
                }
            }
            Sinh | Cosh | Tanh | Coth | Sech | Csch => hyperbolic(arena, function, x),
            Asin => arcsine(arena, x),
            Acos => {
                let (half, pi, angle) = (arena.fraction(1, 2), arena.pi(), arcsine(arena, x));
                let right_angle = arena.mul(half, pi);
                arena.sub(right_angle, angle)
            }
            Asinh | Acosh => {
                let (square, shift) =
                    (arena.powi(x, 2), arena.integer(if function == Asinh { 1 } else { -1 }));
                let shifted = arena.add(square, shift);
                let root = arena.sqrt(shifted);
                let sum = arena.add(x, root);
                arena.ln(sum)
            }
            Atanh => {
                let (above, below) = (arena.add(one, x), arena.sub(one, x));
                let odds = arena.div(above, below);
                let (half, logit) = (arena.fraction(1, 2), arena.ln(odds));
                arena.mul(half, logit)
            }
            Log1p | Softplus => {
                let term = if function == Softplus { arena.exp(x) } else { x };
                let sum = arena.add(one, term);
                arena.ln(sum)
            }
            Expm1 => {
                let exponential = arena.exp(x);
                arena.sub(exponential, one)
            }
            Relu => self.extreme_of_two(Extreme::Largest, x, zero),
        }
    }
}

fn hyperbolic(arena: &mut Arena, function: Composed, x: Id) -> Id {
    let (two, minus_x) = (arena.integer(2), arena.neg(x));
    let (up, down) = (arena.exp(x), arena.exp(minus_x));
    let (odd, even) = (arena.sub(up, down), arena.add(up, down));
    let (above, below) = match function {
        Composed::Sinh => (odd, two),
        Composed::Cosh => (even, two),
        Composed::Tanh => (odd, even),
        Composed::Coth => (even, odd),
        Composed::Sech => (two, even),
        _ => (two, odd),
    };
    arena.div(above, below)
}

/// By the half angle, which is defined at ±1 too.
fn arcsine(arena: &mut Arena, x: Id) -> Id {
    let (one, two) = (arena.integer(1), arena.integer(2));
    let (above, below) = (arena.add(one, x), arena.sub(one, x));
    let squared_cosine = arena.mul(above, below);
    let cosine = arena.sqrt(squared_cosine);
    let base = arena.add(one, cosine);
    let tangent = arena.div(x, base);
    let half_angle = arena.map(Function::Atan, tangent);
    arena.mul(two, half_angle)
}
