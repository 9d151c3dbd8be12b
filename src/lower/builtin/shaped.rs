//! Built-in functions that look at their argument's shape.

use crate::expr::{Function, Shape};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read};
use crate::lower::algebra::{brackets, functions, powers};
use crate::lower::draft::Draft;

pub fn square_root(env: &Env, out: &mut Draft, argument: Typed) -> Read {
    let half = out.infer.arena.fraction(1, 2);
    powers::raise(env, &mut out.infer, argument, half)
}

pub fn log_determinant(env: &Env, out: &mut Draft, argument: Typed) -> Read {
    let determinant = brackets::determinant(env, &mut out.infer, argument)?;
    functions::entrywise(env, &mut out.infer, Function::Ln, Typed::new(determinant, argument.span))
}

/// A vector's diagonal matrix, or a matrix's diagonal as a vector.
pub fn diagonal(env: &Env, infer: &mut Inference, argument: Typed) -> Read {
    let shape = infer.shape(argument.id);
    if shape.is_column() || shape.is_row() {
        let column =
            if shape.is_column() { argument.id } else { infer.arena.transpose(argument.id) };
        return Ok(infer.arena.diag(column));
    }
    let square = infer.as_square(env, argument, "only a square matrix has a diagonal")?;
    let diagonal = infer
        .arena
        .tabulate(Shape::column(shape.rows), |arena, row, _| arena.entry(square, row, row));
    Ok(if infer.choices.fall_back("diag of a matrix") {
        infer.arena.diag(diagonal)
    } else {
        diagonal
    })
}
