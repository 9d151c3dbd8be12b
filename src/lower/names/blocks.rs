//! Numerals that pick a block of a partitioned matrix, as in `(\Sigma^{-1})_{22}`.

use crate::expr::{Dim, Id, Shape};
use crate::infer::shapes::{Axis, Typed};
use crate::infer::{Env, Fault, FaultKind, Inference, Read, Scope};
use crate::lower::algebra::powers;
use crate::lower::draft::Draft;
use crate::lower::names::elements;
use crate::syntax::Span;
use crate::term::{Pieces, Term};

/// The block, if the container was written in blocks and this reading takes one.
pub fn block(
    env: &Env,
    infer: &mut Inference,
    container: Id,
    parts: &[Term],
    span: Span,
) -> Option<Id> {
    let [row, col] = numerals(env.scope, parts)?;
    let (top, rows) = band(infer, container, Axis::Rows, row)?;
    let (left, cols) = band(infer, container, Axis::Cols, col)?;
    let is_entry = |before: &[Dim], own| own == Dim::ONE && before.iter().all(|&it| it == own);
    if is_entry(&top, rows) && is_entry(&left, cols) {
        return None;
    }
    if infer.choices.other("block") {
        infer.choices.say(format!("{} is an entry", env.quote(span)));
        return None;
    }
    infer.choices.say(format!("{} is a block", env.quote(span)));
    Some(infer.arena.tabulate(Shape::new(rows, cols), |arena, row, col| {
        let [row, col] = [(row, &top), (col, &left)].map(|(index, before)| {
            before.iter().fold(index, |index, &size| {
                let size = arena.size_value(size);
                arena.add(index, size)
            })
        });
        arena.entry(container, row, col)
    }))
}

/// `\Sigma_{22}^{-1}` mostly inverts the block, and may be a block of the inverse.
pub fn block_with_power(
    env: &Env,
    out: &mut Draft,
    container: Typed,
    block: Typed,
    parts: &[Term],
    sup: &[Term],
) -> Read {
    let is_inverse = sup.whole_number() == Some(-1);
    if !is_inverse || !out.infer.choices.other("inverse of a block") {
        return powers::superscript(env, out, block, sup);
    }
    let written = env.quote(block.span);
    out.infer.choices.say(format!("{written} is a block of the inverse"));
    let whole = powers::superscript(env, out, container, sup)?;
    elements::entry(env, out, whole, parts, block.span)
}

/// Notes an entry like `A_{12}` of a matrix that has no fixed size and no written blocks.
pub fn note_possible_block(
    env: &Env,
    infer: &mut Inference,
    container: Id,
    parts: &[Term],
    span: Span,
) {
    let rows = infer.shape(container).rows;
    if numerals(env.scope, parts).is_some()
        && infer.arena.polynomial(rows).as_constant().is_none()
        && infer.partition(container, Axis::Rows).is_none()
    {
        infer.caveats.possible_block = Some(env.quote(span));
    }
}

/// Shapes that do not fit show nothing if an entry was meant as a block.
pub fn allowing_for_blocks(infer: &Inference, fault: Fault) -> Fault {
    match &infer.caveats.possible_block {
        Some(entry) if fault.kind == FaultKind::Shape => Fault {
            kind: FaultKind::Unsupported,
            message: format!(
                "{}; if {entry} is a block, define the matrix by its blocks",
                fault.message
            )
            .into(),
            ..fault
        },
        _ => fault,
    }
}

/// The two written numbers of a subscript in a step file, counted from 0.
fn numerals(scope: &Scope, parts: &[Term]) -> Option<[usize; 2]> {
    let numeral = |part: &Term| usize::try_from(part.whole_number()?).ok()?.checked_sub(1);
    match parts {
        [row, col] if !scope.is_open() => Some([numeral(row)?, numeral(col)?]),
        _ => None,
    }
}

/// The sizes of the blocks before the one at `at`, and its own.
fn band(infer: &mut Inference, container: Id, axis: Axis, at: usize) -> Option<(Vec<Dim>, Dim)> {
    let sizes = infer.partition(container, axis)?;
    let mut sizes: Vec<_> = sizes.get(..=at)?.iter().map(|&size| infer.resolve(size)).collect();
    let own = sizes.pop()?;
    Some((sizes, own))
}
