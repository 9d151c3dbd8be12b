//! Built-in functions that look at their argument's shape.

use crate::expr::{Function, Shape};
use crate::infer::shapes::Typed;
use crate::infer::{Inference, Read};
use crate::lower::algebra::{brackets, functions, powers};
use crate::lower::context::Lowering;

pub fn square_root(cx: &mut Lowering, argument: Typed) -> Read {
    let half = cx.infer.arena.fraction(1, 2);
    powers::raise(&mut cx.infer, argument, half)
}

pub fn log_determinant(cx: &mut Lowering, argument: Typed) -> Read {
    let determinant = brackets::determinant(&mut cx.infer, argument)?;
    functions::entrywise(&mut cx.infer, Function::Ln, Typed::new(determinant, argument.span))
}

/// A vector's diagonal matrix, or a matrix's diagonal as a vector.
pub fn diagonal(infer: &mut Inference, argument: Typed) -> Read {
    let shape = infer.shape(argument.id);
    if shape.is_column() || shape.is_row() {
        let column =
            if shape.is_column() { argument.id } else { infer.arena.transpose(argument.id) };
        return Ok(infer.arena.diag(column));
    }
    let square = infer.as_square(argument, "only a square matrix has a diagonal")?;
    let diagonal = infer
        .arena
        .tabulate(Shape::column(shape.rows), |arena, row, _| arena.entry(square, row, row));
    Ok(if infer.choices.fall_back("diag of a matrix") {
        infer.arena.diag(diagonal)
    } else {
        diagonal
    })
}
