//! Eigenvalues, singular values and what is made of them.

use crate::calculus::formula;
use crate::expr::{Arena, Id, Routine, Shape};
use crate::meaning::dialect;
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, label};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Kind, Mark, Operator};

pub fn rank(reader: &mut Reader, matrix: Typed) -> Read {
    if reader.scope.is_open() {
        if reader.index_count(matrix.id) == 0 {
            return Err(reader.wrong_shape("only a matrix has a rank", matrix));
        }
        reader.doubt("a rank rests on what the text says of the matrix");
    }
    Ok(reader.arena.routine(Routine::Rank, matrix.id))
}

/// The singular values, then zeros, then the singular values negated. Unlike the roots of the
/// eigenvalues of `AᵀA`, these are as precise at zero as elsewhere.
fn signed_singular_values(arena: &mut Arena, a: Id) -> Id {
    let Shape { rows, cols } = arena.shape(a);
    let [top, bottom] = [rows, cols].map(|size| arena.zero(Shape::square(size)));
    let adjoint = arena.adjoint(a);
    let symmetric = arena.blocks(vec![vec![top, a], vec![adjoint, bottom]]);
    arena.routine(Routine::Eigenvalues, symmetric)
}

pub fn spectral_norm(arena: &mut Arena, a: Id) -> Id {
    let values = signed_singular_values(arena, a);
    formula!(arena, component(values, 1))
}

pub fn nuclear_norm(arena: &mut Arena, a: Id) -> Id {
    let values = signed_singular_values(arena, a);
    let ones = arena.ones(arena.shape(values));
    formula!(arena, half(inner_product(ones, abs(values))))
}

/// `\lambda_i(A)` and `\sigma_i(A)`, also with `\max` or `\min`.
pub fn read(reader: &mut Reader, head: &Head, rest: Cursor) -> Option<Read> {
    let letter =
        head.stem.light().filter(|letter| "λσ".contains(*letter) && !head.sub.is_empty())?;
    let call = Call::at(rest).filter(|call| !rows::has_separator(call.inside))?;
    let is_capital = |node: &_| {
        Head::of(node).and_then(|head| head.stem.unaccented()).is_some_and(char::is_uppercase)
    };
    let end = label(head.sub);
    let is_end = end == "max" || end == "min";
    (is_end || reader.is_index_like(head.sub)).then_some(())?;
    (!reader.scope.is_open()
        || ((is_end || reader.dialect().has_spectra) && call.inside.iter().any(is_capital)))
    .then_some(())?;
    let matrix = reader.inner(call.inside, call.span).ok()?;
    (reader.index_count(matrix.id) == 2).then_some(())?;
    let value = |reader: &mut Reader, rest: Cursor| {
        let Shape { rows, cols } = reader.shape(matrix.id);
        let (values, count) = if letter == 'λ' {
            let square = reader.as_square(matrix, "only a square matrix has eigenvalues")?;
            (reader.arena.routine(Routine::Eigenvalues, square), rows)
        } else {
            let count = if reader.at_most(rows, cols) { rows } else { cols };
            (signed_singular_values(&mut reader.arena, matrix.id), count)
        };
        let (one, last) = (reader.arena.integer(1), reader.arena.size_value(count));
        let position = match end.as_str() {
            "max" => one,
            "min" => last,
            _ => {
                let index = reader.index(head.sub)?;
                reader.fits_range(index, one, last);
                let rises = letter == 'λ' && reader.choices.follows(&dialect::EIGENVALUES_RISE);
                let arena = &mut reader.arena;
                if rises { formula!(arena, sub(add(last, 1), index)) } else { index }
            }
        };
        let value = Typed::new(reader.arena.component(values, position), head.span);
        reader.finish_call(value, head.sup, Some(call), rest)
    };
    Some(value(reader, rest))
}

/// `A^+` and `A^\dagger` in a document that speaks of pseudo-inverses. Elsewhere they are names.
pub fn marked_pseudo_inverse(reader: &mut Reader, head: &Head, _: Cursor) -> Option<Read> {
    let (mark, power) = head.sup.split_first()?;
    let is_marked = matches!(mark.kind, Kind::Operator(Operator::Plus) | Kind::Mark(Mark::Dagger));
    let is_capital = head.stem.letter()?.symbol.is_uppercase();
    (is_marked && is_capital && reader.dialect().has_pseudo_inverses).then_some(())?;
    power.iter().all(rows::is_transpose).then_some(())?;
    let base = Box::new(head.stem.node(head.span));
    let kind = Kind::Scripted { base, sub: head.sub.to_vec(), sup: Vec::new() };
    Some(reader.expression(&[crate::syntax::Node { kind, span: head.span }]).and_then(|matrix| {
        let inverse = reader.pseudo_inverse(matrix, head.span)?;
        reader.superscript(Typed::new(inverse, head.span), power)
    }))
}
