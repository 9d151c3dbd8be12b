//! Lists and written-out matrices.

use crate::alphabet::{Mark, Separator};
use crate::expr::{Arena, Id, Op, Shape};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read, Scope, dialect};
use crate::lower::algebra::{dots, dotted_matrices, terms};
use crate::lower::draft::Draft;
use crate::lower::operators::fields;
use crate::obstacle::Obstacle;
use crate::syntax::Span;
use crate::term::{Form, Head, Term, table};

/// Each has a zero block for every other.
const MOST_DIAGONAL_BLOCKS: usize = 32;

/// Commas set columns side by side, and semicolons stack. A list of scalars is a column.
pub fn list(env: &Env, out: &mut Draft, inside: &Term, span: Span) -> Read {
    let cells: Vec<Vec<Term>> = inside
        .split(Separator::Semicolon)
        .iter()
        .map(|row| row.split(Separator::Comma).to_vec())
        .collect();
    if cells.iter().flatten().any(|cell| cell.has_separator()) {
        return Err(env.unreadable(span));
    }
    if let [items] = &cells[..]
        && let Some(value) = pair(env, out, items, span)?
    {
        return Ok(value);
    }
    let value = matrix(env, out, &cells, span)?;
    // One definition may end its list in a transpose, and the next not.
    let owner = env.unfolding.last().map_or("", |entry| &entry.spelling).to_owned();
    let is_column = cells.len() == 1
        && out.infer.shape(value).is_row()
        && lists_scalars(&out.infer.arena, value)
        && !out.infer.choices.fall_back(&format!("list {owner}"));
    Ok(if is_column { out.infer.arena.transpose(value) } else { value })
}

/// What `(x, y)` may mean besides two things side by side.
fn pair(env: &Env, out: &mut Draft, items: &[Term], span: Span) -> Read<Option<Id>> {
    let [a, b] = items else { return Ok(None) };
    let is_heavy = |node: &Term| Head::of(node).is_some_and(|head| head.stem.is_heavy());
    if (env.scope.is_open() && !a.pieces().iter().any(is_heavy)) || a.is_dots() || b.is_dots() {
        return Ok(None);
    }
    let (a, b) = (terms::inner(env, out, a, span)?, terms::inner(env, out, b, span)?);
    let shapes = [a, b].map(|item| out.infer.shape(item.id));

    if !shapes.iter().all(|shape| shape.is_column()) || shapes.iter().all(|shape| shape.is_scalar())
    {
        return side_by_side(env, &mut out.infer, a, b);
    }
    if out.infer.choices.fall_back("stacked pair") {
        out.infer.choices.say(format!("{} is one long vector", env.quote(span)));
        return out.infer.assemble(env, vec![vec![a], vec![b]]).map(Some);
    }
    if shapes[0] == shapes[1] && out.infer.choices.fall_back("pair as a product") {
        out.infer.choices.say(format!("{} is an inner product", env.quote(span)));
        return Ok(Some(out.infer.arena.inner_product(a.id, b.id)));
    }
    side_by_side(env, &mut out.infer, a, b)
}

/// Nothing for two scalars, which make a column.
fn side_by_side(env: &Env, infer: &mut Inference, a: Typed, b: Typed) -> Read<Option<Id>> {
    if infer.arena.is_scalar(a.id) && infer.arena.is_scalar(b.id) {
        return Ok(None);
    }
    infer.assemble(env, vec![vec![a, b]]).map(Some)
}

/// A list of scalars is a column already, but most who write `(a, b)^\top` mean one.
pub fn is_transposed_into_column(
    infer: &mut Inference,
    base: &Term,
    list: Typed,
    sup: &[Term],
) -> bool {
    let is_list = matches!(base.form(), Form::Bracket(_)) && base.children()[0].list().len() > 1;
    let is_transposed = matches!(sup, [only] if only.is_transpose() || only.is_mark(Mark::Prime));
    is_list
        && is_transposed
        && infer.index_count(list.id) == 1
        && infer.shape(list.id).is_column()
        && infer.choices.follows(&dialect::TRANSPOSED_LIST)
}

fn lists_scalars(arena: &Arena, row: Id) -> bool {
    match arena.op(row) {
        Op::Blocks(rows) => rows[0].iter().all(|&item| lists_scalars(arena, item)),
        Op::Scale(_, ones) if matches!(arena.op(*ones), Op::Ones(_)) => true,
        op => matches!(op, Op::Columns { .. } | Op::Ones(_)) || arena.is_scalar(row),
    }
}

pub fn matrix(env: &Env, out: &mut Draft, cells: &[Vec<Term>], span: Span) -> Read {
    let has_dots = cells.iter().flatten().any(|cell| cell.is_dots());
    let has_blanks =
        cells.iter().any(|row| row.len() < cells.len() || row.iter().any(Term::is_empty));
    let is_table = cells.len() > 1 && cells.iter().any(|row| row.len() > 1);
    if is_table
        && (has_dots || has_blanks)
        && let Some(diagonal) = table::sparse_diagonal(cells)
    {
        return diagonal_of(env, out, &diagonal, span);
    }
    let cells = &table::without_rules(cells)[..];
    if has_dots {
        return dotted_matrices::dotted_matrix(env, out, cells, span);
    }
    let width = cells.first().map_or(0, Vec::len);
    if width == 0 || cells.iter().flatten().any(Term::is_empty) {
        return Err(env.unsupported(span, "the matrix has an empty cell"));
    }
    if cells.iter().any(|row| row.len() != width) {
        return Err(env.malformed(span, "the rows of the matrix differ in length"));
    }
    let values = cells
        .iter()
        .map(|row| row.iter().map(|cell| terms::expression(env, out, cell)).collect())
        .collect::<Read<_>>()?;
    out.infer.assemble(env, values)
}

/// The matrix with these scalars or blocks on its diagonal.
pub fn diagonal_of(env: &Env, out: &mut Draft, items: &[Term], span: Span) -> Read {
    if items.iter().any(|item| item.is_dots()) {
        let row = dotted_matrices::dotted_line(env, out, items, false, span)?;
        if !out.infer.shape(row).is_row() {
            return Err(dots::no_pattern(env, span));
        }
        let column = out.infer.arena.transpose(row);
        return Ok(out.infer.arena.diag(column));
    }
    let blocks =
        items.iter().map(|item| terms::inner(env, out, item, span)).collect::<Read<Vec<_>>>()?;
    if blocks.iter().all(|block| out.infer.arena.is_scalar(block.id)) {
        let column = out.infer.arena.blocks(blocks.iter().map(|block| vec![block.id]).collect());
        return Ok(out.infer.arena.diag(column));
    }
    if blocks.len() > MOST_DIAGONAL_BLOCKS {
        return Err(env.unsupported(
            span,
            Obstacle::limit(format!(
                "the matrix is past the limit of {MOST_DIAGONAL_BLOCKS} diagonal blocks"
            )),
        ));
    }
    let shapes: Vec<_> = blocks.iter().map(|block| out.infer.arena.shape(block.id)).collect();
    let mut cell = |i: usize, j: usize| {
        if i == j {
            blocks[i].id
        } else {
            out.infer.arena.zero(Shape::new(shapes[i].rows, shapes[j].cols))
        }
    };
    let cells =
        (0..blocks.len()).map(|i| (0..blocks.len()).map(|j| cell(i, j)).collect()).collect();
    Ok(out.infer.arena.blocks(cells))
}

/// `[A \; B]` and `[A | B]`: columns that only a space or a bar sets apart.
pub fn loose_columns<'t>(scope: &Scope, inside: &'t Term) -> Option<&'t [Term]> {
    // In a document `(x | y)` is more often what follows a `p`.
    let is_block = |part: &Term| {
        !part.has_separator()
            && part.pieces().first().is_some_and(|first| !scope.is_open() || is_capital(first))
    };
    match (inside.form(), inside.children()) {
        (Form::Line, columns) => Some(columns),
        (Form::List(Separator::Bar), columns @ [_, _]) if columns.iter().all(is_block) => {
            Some(columns)
        }
        _ => None,
    }
}

/// Of two vectors with three entries.
pub fn cross_product(env: &Env, infer: &mut Inference, a: Typed, b: Typed) -> Read<Id> {
    let three = infer.arena.fixed_dim(3);
    let may_guess = env.dialect.is_spatial;
    let mut is_in_space = |vector: Typed| {
        let rows = infer.shape(vector.id).rows;
        rows == three || (may_guess && infer.unify(rows, three))
    };
    if !is_in_space(a) || !is_in_space(b) {
        let message =
            "`\\times` between vectors is read only as the cross product of two `vector(3)`";
        return Err(env.unsupported(a.span.join(b.span), message));
    }
    Ok(fields::cross_product(&mut infer.arena, a.id, b.id))
}

/// A capital that is bold or numbered, as the blocks of a matrix are.
fn is_capital(factor: &Term) -> bool {
    Head::of(factor).is_some_and(|head| {
        head.stem
            .letter()
            .is_some_and(|it| it.symbol.is_uppercase() && (it.bold || !head.sub.is_empty()))
    })
}
