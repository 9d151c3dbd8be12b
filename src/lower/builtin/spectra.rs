//! Eigenvalues, singular values and what is made of them.

use crate::alphabet::{Mark, Operator};
use crate::assumption::Assumption;
use crate::calculus::{Provided, Proviso, formula};
use crate::expr::{Arena, Id, Op, Routine, Shape};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read, Usage, dialect};
use crate::lower::algebra::{powers, terms};
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::{indices, symbols};
use crate::term::{Call, Form, Head, Term};

pub fn rank(env: &Env, out: &mut Draft, matrix: Typed) -> Read {
    if env.scope.is_open() {
        if out.infer.index_count(matrix.id) == 0 {
            return Err(out.infer.wrong_shape(env, "only a matrix has a rank", matrix));
        }
        out.infer.doubt("a rank rests on what the text says of the matrix");
    }
    Ok(out.infer.arena.routine(Routine::Rank, matrix.id))
}

/// Trials pass over the matrices that have no inverse, which will not do where the text says that
/// one has none. A sum, as `XᵀX + λI` is, may be there to mend that.
pub fn if_inverses_exist(infer: &mut Inference, sides: [Id; 2]) -> Id {
    let arena = &infer.arena;
    let inverts = |op: &Op| matches!(*op, Op::Inverse(of) if !arena.is_scalar(of) && !matches!(arena.op(of), Op::Add(..)));
    let is_denied =
        infer.choices.usages.has(Usage::Singular) && arena.ops_under(&sides).any(inverts);
    let exist = is_denied.then_some(Proviso::Assumed(Assumption::InversesExist));
    infer.granted(Provided::new(sides[0], exist))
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
pub fn read(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let letter =
        head.stem.light().filter(|letter| "λσ".contains(*letter) && !head.sub.is_empty())?;
    let call = Call::at(rest).filter(|call| !call.inside.has_separator())?;
    let is_capital = |node: &_| {
        Head::of(node).and_then(|head| head.stem.unaccented()).is_some_and(char::is_uppercase)
    };
    let end = head.sub.label();
    let is_end = end == "max" || end == "min";
    (is_end || out.infer.is_index_like(env, head.sub)).then_some(())?;
    (!env.scope.is_open()
        || ((is_end || env.dialect.has_spectra) && call.inside.pieces().iter().any(is_capital)))
    .then_some(())?;
    let matrix = terms::inner(env, out, call.inside, call.span).ok()?;
    (out.infer.index_count(matrix.id) == 2).then_some(())?;
    let value = |out: &mut Draft, rest: Cursor| {
        let Shape { rows, cols } = out.infer.shape(matrix.id);
        let (values, count) = if letter == 'λ' {
            let square =
                out.infer.as_square(env, matrix, "only a square matrix has eigenvalues")?;
            (out.infer.arena.routine(Routine::Eigenvalues, square), rows)
        } else {
            let count = if out.infer.at_most(rows, cols) { rows } else { cols };
            (signed_singular_values(&mut out.infer.arena, matrix.id), count)
        };
        let (one, last) = (out.infer.arena.integer(1), out.infer.arena.size_value(count));
        let position = match end.as_str() {
            "max" => one,
            "min" => last,
            _ => {
                let index = indices::index(env, out, head.sub)?;
                out.infer.fits_range(index, one, last);
                let rises = letter == 'λ' && out.infer.choices.follows(&dialect::EIGENVALUES_RISE);
                let arena = &mut out.infer.arena;
                if rises { formula!(arena, sub(add(last, 1), index)) } else { index }
            }
        };
        let value = Typed::new(out.infer.arena.component(values, position), head.span);
        symbols::finish_call(env, out, value, head.sup, Some(call), rest)
    };
    Some(value(out, rest))
}

/// `A^+` and `A^\dagger` in a document that speaks of pseudo-inverses. Elsewhere they are names.
pub fn marked_pseudo_inverse(env: &Env, out: &mut Draft, head: &Head, _: Cursor) -> Option<Read> {
    let (mark, power) = head.sup.split_first()?;
    let is_marked =
        matches!(mark.form(), Form::Operator(Operator::Plus) | Form::Mark(Mark::Dagger));
    let is_capital = head.stem.letter()?.symbol.is_uppercase();
    (is_marked && is_capital && env.dialect.has_pseudo_inverses).then_some(())?;
    power.iter().all(Term::is_transpose).then_some(())?;

    Some(terms::expression(env, out, &head.unraised()).and_then(|matrix| {
        let inverse = powers::pseudo_inverse(env, &mut out.infer, matrix, head.span)?;
        powers::superscript(env, out, Typed::new(inverse, head.span), power)
    }))
}
