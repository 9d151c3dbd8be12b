//! Lists and matrices with dots in them.

use crate::alphabet::Mark;
use crate::expr::{Dim, Shape};
use crate::infer::shapes::Typed;
use crate::infer::sizes::Origin;
use crate::infer::{Env, Read};
use crate::lower::algebra::{brackets, dots, terms};
use crate::lower::draft::Draft;
use crate::lower::names::indices;
use crate::syntax::Span;
use crate::term::ellipsis::Run;
use crate::term::table::Table;
use crate::term::{Call, Form, Name, Term, scripts, table};

pub fn dotted_matrix(env: &Env, out: &mut Draft, cells: &[Vec<Term>], span: Span) -> Read {
    if let [line] = cells {
        return dotted_line(env, out, line, false, span);
    }
    if let Some(table) = table::table(cells) {
        return dotted_table(env, out, &table, span);
    }
    let as_item = |line: &Vec<Term>| match &line[..] {
        [only] => only.clone(),
        _ if table::is_gap(line) => Term::leaf(Form::Mark(Mark::VerticalDots), span),
        _ => Term::around(Form::Matrix, [Term::around(Form::Line, line.clone())]),
    };
    let lines: Vec<Term> = cells.iter().map(as_item).collect();
    if lines.iter().any(|line| line.is_dots()) {
        return dotted_line(env, out, &lines, true, span);
    }
    let lines = lines
        .iter()
        .map(|line| Ok(vec![terms::inner(env, out, line, span)?]))
        .collect::<Read<_>>()?;
    out.infer.assemble(env, lines)
}

/// One row of items, or one column if `stacked`, with dots among them.
pub fn dotted_line(env: &Env, out: &mut Draft, items: &[Term], stacked: bool, span: Span) -> Read {
    let Some(run) = dots::run_among(env, out, items) else {
        return repeated(env, out, items, stacked, span);
    };
    let mut blocks = Vec::new();
    for (at, item) in items.iter().enumerate() {
        if at == run.items.start {
            blocks.push(Typed::new(columns_of(env, out, &run, stacked, span)?, span));
        } else if !run.items.contains(&at) && item.is_dots() {
            return Err(dots::no_pattern(env, span));
        } else if !run.items.contains(&at) {
            blocks.push(terms::inner(env, out, item, span)?);
        }
    }
    out.infer.assemble(
        env,
        if stacked { blocks.into_iter().map(|block| vec![block]).collect() } else { vec![blocks] },
    )
}

fn columns_of(env: &Env, out: &mut Draft, run: &Run, stacked: bool, span: Span) -> Read {
    let (from, to) = (indices::limit(env, out, &run.from)?, indices::limit(env, out, &run.to)?);
    let (var, body) = indices::bind_index(env, out, &run.index, from, to, |env, out| {
        terms::expression(env, out, &run.template)
    })?;
    let column = if stacked { out.infer.arena.transpose(body.id) } else { body.id };
    let one = out.infer.arena.integer(1);
    let shift = out.infer.arena.sub(from, one);
    let count = out.infer.arena.sub(to, shift);
    let count = out
        .infer
        .arena
        .as_dim(count)
        .filter(|_| out.infer.shape(column).is_column())
        .ok_or_else(|| dots::no_pattern(env, span))?;
    let position = out.infer.arena.var(var);
    let index = out.infer.arena.add(position, shift);
    let column = out.infer.arena.substitute_var(column, var, index);
    let columns = out.infer.arena.columns(var, count, column);
    Ok(if stacked { out.infer.arena.transpose(columns) } else { columns })
}

/// The matrix `(a_{ij})` or `[k(x_i, x_j)]_{ij}`.
pub fn table_of_entries(env: &Env, out: &mut Draft, row: &Term) -> Option<Read<Typed>> {
    let call = Call::of(row).filter(|call| call.sup.is_empty())?;
    let uses = |index: &Term| Name::of(index).is_none_or(|name| call.inside.mentions(&name.stem));
    let parts = match (scripts::split_into(call.sub, 2), call.inside) {
        (Some(below), _) if call.sub.pieces().iter().all(uses) => below,
        (_, entry) => scripts::split_into(entry.unscripted().1, 2)?,
    };
    let [i, j] = [0, 1].map(|at| {
        Name::of(&parts[at]).filter(|name| name.stem.is_index_letter() && !env.is_known(name))
    });
    let (i, j) = i.zip(j).filter(|(i, j)| i != j)?;
    let mut read = || {
        let (one, height, width) = (
            out.infer.arena.integer(1),
            out.infer.unknown_limit(env, &i),
            out.infer.unknown_limit(env, &j),
        );
        let (col, _, (row, _, entry)) =
            indices::bind_ranged(env, out, &j, one, width, true, |env, out| {
                indices::bind_ranged(env, out, &i, one, height, true, |env, out| {
                    terms::scalar(env, out, call.inside)
                })
            })?;
        let [Some(height), Some(width)] =
            [height, width].map(|limit| out.infer.arena.as_dim(limit))
        else {
            return Err(env.unreadable(call.span));
        };
        let column = out.infer.arena.column_of(row, height, entry);
        Ok(Typed::new(out.infer.arena.columns(col, width, column), call.span))
    };
    Some(read())
}

fn dotted_table(env: &Env, out: &mut Draft, table: &Table, span: Span) -> Read {
    let shape = match &table.extent {
        Some((height, width)) => Shape::new(
            brackets::extent(env, out, height, span)?,
            brackets::extent(env, out, width, span)?,
        ),
        None => Shape::square(out.infer.unknown_dim(Origin::Filler)),
    };
    let (one, height, width) = (
        out.infer.arena.integer(1),
        out.infer.arena.size_value(shape.rows),
        out.infer.arena.size_value(shape.cols),
    );
    let (row_index, col_index) = table::table_indices();
    let (j, (i, entry)) = indices::bind_index(env, out, &col_index, one, width, |env, out| {
        indices::bind_index(env, out, &row_index, one, height, |env, out| {
            let general = terms::scalar(env, out, &table.general)?;
            let Some(diagonal) = &table.diagonal else { return Ok(general) };
            let diagonal = terms::scalar(env, out, diagonal)?;
            let [col, row] = [2, 1].map(|back| env.locals[env.locals.len() - back].value);
            let (on_diagonal, excess) =
                (out.infer.arena.delta(row, col), out.infer.arena.sub(diagonal, general));
            let correction = out.infer.arena.mul(on_diagonal, excess);
            Ok(out.infer.arena.add(general, correction))
        })
    })?;
    let column = out.infer.arena.column_of(i, shape.rows, entry);
    Ok(out.infer.arena.columns(j, shape.cols, column))
}

/// `(1, \dots, 1)`, whose length is what it needs to be.
fn repeated(env: &Env, out: &mut Draft, items: &[Term], stacked: bool, span: Span) -> Read {
    let mut written = items.iter().filter(|item| !item.is_dots());
    let first = written.next();
    let is_closed = !items.last().is_some_and(|last| last.is_dots());
    if !is_closed || items[0].is_dots() || written.any(|item| Some(item) != first) {
        return Err(dots::no_pattern(env, span));
    }
    let item = terms::inner(env, out, &items[0], span)?;
    let column = if stacked { out.infer.arena.transpose(item.id) } else { item.id };
    if !out.infer.shape(column).is_column() {
        return Err(dots::no_pattern(env, span));
    }
    let count = out.infer.unknown_dim(Origin::Filler);
    let ones = out.infer.arena.ones(Shape::new(Dim::ONE, count));
    let columns = out.infer.arena.mul(column, ones);
    Ok(if stacked { out.infer.arena.transpose(columns) } else { columns })
}
