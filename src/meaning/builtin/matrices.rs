//! Built-in functions that look at their argument's shape.

use crate::expr::{Function, Shape};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;

pub fn square_root(reader: &mut Reader, argument: Typed) -> Read {
    let half = reader.arena.fraction(1, 2);
    reader.raise(argument, half)
}

pub fn log_determinant(reader: &mut Reader, argument: Typed) -> Read {
    let determinant = reader.determinant(argument)?;
    reader.entrywise(Function::Ln, Typed::new(determinant, argument.span))
}

/// A vector's diagonal matrix, or a matrix's diagonal as a vector.
pub fn diagonal(reader: &mut Reader, argument: Typed) -> Read {
    let shape = reader.shape(argument.id);
    if shape.is_column() || shape.is_row() {
        let column =
            if shape.is_column() { argument.id } else { reader.arena.transpose(argument.id) };
        return Ok(reader.arena.diag(column));
    }
    let square = reader.as_square(argument, "only a square matrix has a diagonal")?;
    let diagonal = reader
        .arena
        .tabulate(Shape::column(shape.rows), |arena, row, _| arena.entry(square, row, row));
    Ok(if reader.choices.fall_back("diag of a matrix") {
        reader.arena.diag(diagonal)
    } else {
        diagonal
    })
}
