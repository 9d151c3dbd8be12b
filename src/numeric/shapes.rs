//! The shapes that each operation needs. The machine indexes by them without looking, so a program
//! is checked once, when it is compiled.

use crate::expr::{Arena, Dim, Id, Op, Routine, Shape};

/// Whether the node's operands have shapes that its operation can take.
pub fn fit(arena: &Arena, node: Id) -> bool {
    let shape = |id| arena.shape(id);
    let are_scalars = |ids: &[Id]| ids.iter().all(|&id| arena.is_scalar(id));
    let op = arena.op(node);
    match *op {
        Op::Add(a, b) | Op::Hadamard(a, b) => shape(a) == shape(b),
        Op::Scale(factor, _) => arena.is_scalar(factor),
        Op::Mul(a, b) => shape(a).cols == shape(b).rows,
        Op::Inverse(a) | Op::Det(a) | Op::Trace(a) => shape(a).is_square(),
        Op::Power(base, exponent) => shape(base).is_square() && arena.is_scalar(exponent),
        Op::Diag(a) => shape(a).is_column(),
        Op::Entry(_, row, col) => are_scalars(&[row, col]),
        Op::Symbol(symbol, ref indices) => {
            are_scalars(indices) && shape(node) == arena.symbol(symbol).shape
        }
        Op::Delta(..) | Op::Integral(_) => are_scalars(&op.children()),
        Op::Sum(series) => are_scalars(&[series.from, series.to]),
        Op::Product(series) => are_scalars(&[series.from, series.to]) && shape(node).is_square(),
        Op::Columns { body, .. } => shape(body).is_column(),
        Op::Blocks(ref rows) => rows.iter().all(|row| {
            let is_in_line = |(&block, &top): (&Id, &Id)| {
                shape(block) == Shape::new(shape(row[0]).rows, shape(top).cols)
            };
            row.len() == rows[0].len() && row.iter().zip(&rows[0]).all(is_in_line)
        }),
        Op::Routine(routine, a) => takes(arena, routine, shape(a)),
        Op::Number(_)
        | Op::Pi
        | Op::Imaginary
        | Op::Size(_)
        | Op::Var(_)
        | Op::Apply(_)
        | Op::Identity(_)
        | Op::Zero(_)
        | Op::Ones(_)
        | Op::Neg(_)
        | Op::Transpose(_)
        | Op::Vec(_)
        | Op::Kronecker(..)
        | Op::Map(..)
        | Op::Part(..) => true,
    }
}

fn takes(arena: &Arena, routine: Routine, Shape { rows, cols }: Shape) -> bool {
    let is_double = |whole, half| {
        *arena.polynomial(whole) == arena.polynomial(half).plus(arena.polynomial(half))
    };
    match routine {
        Routine::Angle | Routine::RealValue | Routine::Finite => {
            rows == Dim::ONE && is_double(cols, rows)
        }
        Routine::ComplexDeterminant => is_double(cols, rows),
        Routine::Exp | Routine::Eigenvalues => rows == cols,
        Routine::Rank | Routine::PseudoInverse => true,
    }
}
