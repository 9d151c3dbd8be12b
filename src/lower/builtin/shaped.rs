//! Built-in functions that look at their argument's shape.

use crate::expr::{Function, Shape};
use crate::infer::Read;
use crate::infer::shapes::Typed;
use crate::lower::algebra::{brackets, functions, powers};
use crate::lower::context::Lowering;

pub fn square_root(cx: &mut Lowering, argument: Typed) -> Read {
    let half = cx.infer.arena.fraction(1, 2);
    powers::raise(cx, argument, half)
}

pub fn log_determinant(cx: &mut Lowering, argument: Typed) -> Read {
    let determinant = brackets::determinant(cx, argument)?;
    functions::entrywise(cx, Function::Ln, Typed::new(determinant, argument.span))
}

/// A vector's diagonal matrix, or a matrix's diagonal as a vector.
pub fn diagonal(cx: &mut Lowering, argument: Typed) -> Read {
    let shape = cx.infer.shape(argument.id);
    if shape.is_column() || shape.is_row() {
        let column =
            if shape.is_column() { argument.id } else { cx.infer.arena.transpose(argument.id) };
        return Ok(cx.infer.arena.diag(column));
    }
    let square = cx.infer.as_square(argument, "only a square matrix has a diagonal")?;
    let diagonal = cx
        .infer
        .arena
        .tabulate(Shape::column(shape.rows), |arena, row, _| arena.entry(square, row, row));
    Ok(if cx.infer.choices.fall_back("diag of a matrix") {
        cx.infer.arena.diag(diagonal)
    } else {
        diagonal
    })
}
