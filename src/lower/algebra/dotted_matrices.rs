//! Lists and matrices with dots in them.

use crate::alphabet::Mark;
use crate::expr::{Dim, Shape};
use crate::infer::Read;
use crate::infer::shapes::Typed;
use crate::infer::sizes::Origin;
use crate::lower::algebra::{brackets, dots, terms};
use crate::lower::context::Lowering;
use crate::lower::names::indices;
use crate::syntax::Span;
use crate::term::ellipsis::Run;
use crate::term::table::Table;
use crate::term::{Call, Form, Name, Term, scripts, table};

pub fn dotted_matrix(cx: &mut Lowering, cells: &[Vec<Term>], span: Span) -> Read {
    if let [line] = cells {
        return dotted_line(cx, line, false, span);
    }
    if let Some(table) = table::table(cells) {
        return dotted_table(cx, &table, span);
    }
    let as_item = |line: &Vec<Term>| match &line[..] {
        [only] => only.clone(),
        _ if table::is_gap(line) => Term::leaf(Form::Mark(Mark::VerticalDots), span),
        _ => Term::around(Form::Matrix, [Term::around(Form::Line, line.clone())]),
    };
    let lines: Vec<Term> = cells.iter().map(as_item).collect();
    if lines.iter().any(|line| line.is_dots()) {
        return dotted_line(cx, &lines, true, span);
    }
    let lines =
        lines.iter().map(|line| Ok(vec![terms::inner(cx, line, span)?])).collect::<Read<_>>()?;
    cx.infer.assemble(lines)
}

/// One row of items, or one column if `stacked`, with dots among them.
pub fn dotted_line(cx: &mut Lowering, items: &[Term], stacked: bool, span: Span) -> Read {
    let Some(run) = dots::run_among(cx, items) else { return repeated(cx, items, stacked, span) };
    let mut blocks = Vec::new();
    for (at, item) in items.iter().enumerate() {
        if at == run.items.start {
            blocks.push(Typed::new(columns_of(cx, &run, stacked, span)?, span));
        } else if !run.items.contains(&at) && item.is_dots() {
            return Err(dots::no_pattern(&cx.infer, span));
        } else if !run.items.contains(&at) {
            blocks.push(terms::inner(cx, item, span)?);
        }
    }
    cx.infer.assemble(if stacked {
        blocks.into_iter().map(|block| vec![block]).collect()
    } else {
        vec![blocks]
    })
}

fn columns_of(cx: &mut Lowering, run: &Run, stacked: bool, span: Span) -> Read {
    let (from, to) = (indices::limit(cx, &run.from)?, indices::limit(cx, &run.to)?);
    let (var, body) =
        indices::bind_index(cx, &run.index, from, to, |cx| terms::expression(cx, &run.template))?;
    let column = if stacked { cx.infer.arena.transpose(body.id) } else { body.id };
    let one = cx.infer.arena.integer(1);
    let shift = cx.infer.arena.sub(from, one);
    let count = cx.infer.arena.sub(to, shift);
    let count = cx
        .infer
        .arena
        .as_dim(count)
        .filter(|_| cx.infer.shape(column).is_column())
        .ok_or_else(|| dots::no_pattern(&cx.infer, span))?;
    let position = cx.infer.arena.var(var);
    let index = cx.infer.arena.add(position, shift);
    let column = cx.infer.arena.substitute_var(column, var, index);
    let columns = cx.infer.arena.columns(var, count, column);
    Ok(if stacked { cx.infer.arena.transpose(columns) } else { columns })
}

/// The matrix `(a_{ij})` or `[k(x_i, x_j)]_{ij}`.
pub fn table_of_entries(cx: &mut Lowering, row: &Term) -> Option<Read<Typed>> {
    let call = Call::of(row).filter(|call| call.sup.is_empty())?;
    let uses = |index: &Term| Name::of(index).is_none_or(|name| call.inside.mentions(&name.stem));
    let parts = match (scripts::split_into(call.sub, 2), call.inside) {
        (Some(below), _) if call.sub.pieces().iter().all(uses) => below,
        (_, entry) => scripts::split_into(entry.unscripted().1, 2)?,
    };
    let [i, j] = [0, 1].map(|at| {
        Name::of(&parts[at]).filter(|name| name.stem.is_index_letter() && !cx.infer.is_known(name))
    });
    let (i, j) = i.zip(j).filter(|(i, j)| i != j)?;
    let mut read = || {
        let (one, height, width) =
            (cx.infer.arena.integer(1), cx.infer.unknown_limit(&i), cx.infer.unknown_limit(&j));
        let (col, _, (row, _, entry)) = indices::bind_ranged(cx, &j, one, width, true, |cx| {
            indices::bind_ranged(cx, &i, one, height, true, |cx| terms::scalar(cx, call.inside))
        })?;
        let [Some(height), Some(width)] = [height, width].map(|limit| cx.infer.arena.as_dim(limit))
        else {
            return Err(cx.infer.unreadable(call.span));
        };
        let column = cx.infer.arena.column_of(row, height, entry);
        Ok(Typed::new(cx.infer.arena.columns(col, width, column), call.span))
    };
    Some(read())
}

fn dotted_table(cx: &mut Lowering, table: &Table, span: Span) -> Read {
    let shape = match &table.extent {
        Some((height, width)) => {
            Shape::new(brackets::extent(cx, height, span)?, brackets::extent(cx, width, span)?)
        }
        None => Shape::square(cx.infer.unknown_dim(Origin::Filler)),
    };
    let (one, height, width) = (
        cx.infer.arena.integer(1),
        cx.infer.arena.size_value(shape.rows),
        cx.infer.arena.size_value(shape.cols),
    );
    let (row_index, col_index) = table::table_indices();
    let (j, (i, entry)) = indices::bind_index(cx, &col_index, one, width, |cx| {
        indices::bind_index(cx, &row_index, one, height, |cx| {
            let general = terms::scalar(cx, &table.general)?;
            let Some(diagonal) = &table.diagonal else { return Ok(general) };
            let diagonal = terms::scalar(cx, diagonal)?;
            let [col, row] = [2, 1]
                .map(|back| cx.infer.bindings.locals[cx.infer.bindings.locals.len() - back].value);
            let (on_diagonal, excess) =
                (cx.infer.arena.delta(row, col), cx.infer.arena.sub(diagonal, general));
            let correction = cx.infer.arena.mul(on_diagonal, excess);
            Ok(cx.infer.arena.add(general, correction))
        })
    })?;
    let column = cx.infer.arena.column_of(i, shape.rows, entry);
    Ok(cx.infer.arena.columns(j, shape.cols, column))
}

/// `(1, \dots, 1)`, whose length is what it needs to be.
fn repeated(cx: &mut Lowering, items: &[Term], stacked: bool, span: Span) -> Read {
    let mut written = items.iter().filter(|item| !item.is_dots());
    let first = written.next();
    let is_closed = !items.last().is_some_and(|last| last.is_dots());
    if !is_closed || items[0].is_dots() || written.any(|item| Some(item) != first) {
        return Err(dots::no_pattern(&cx.infer, span));
    }
    let item = terms::inner(cx, &items[0], span)?;
    let column = if stacked { cx.infer.arena.transpose(item.id) } else { item.id };
    if !cx.infer.shape(column).is_column() {
        return Err(dots::no_pattern(&cx.infer, span));
    }
    let count = cx.infer.unknown_dim(Origin::Filler);
    let ones = cx.infer.arena.ones(Shape::new(Dim::ONE, count));
    let columns = cx.infer.arena.mul(column, ones);
    Ok(if stacked { cx.infer.arena.transpose(columns) } else { columns })
}
