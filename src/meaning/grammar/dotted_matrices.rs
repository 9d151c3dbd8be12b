//! Lists and matrices with dots in them.

use crate::expr::{Dim, Shape};
use crate::meaning::is_index_letter;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::sizes::Origin;
use crate::meaning::written::ellipsis::{self, Run};
use crate::meaning::written::name::Name;
use crate::meaning::written::rows::{self, Call};
use crate::meaning::written::table::{self, Table};
use crate::syntax::{self, Kind, Node, Row, Span};

impl Reader<'_> {
    pub(super) fn dotted_matrix(&mut self, cells: &[Vec<Row>], span: Span) -> Read {
        if let [line] = cells {
            return self.dotted_line(line, false, span);
        }
        if let Some(table) = table::table(cells) {
            return self.dotted_table(&table, span);
        }
        let as_item = |line: &Vec<Row>| match &line[..] {
            [only] => only.clone(),
            _ if table::is_gap(line) => {
                vec![Node { kind: Kind::Mark(syntax::Mark::VerticalDots), span }]
            }
            _ => vec![Node {
                kind: Kind::Matrix(vec![line.clone()]),
                span: Span::of(&line.concat()),
            }],
        };
        let lines: Vec<Row> = cells.iter().map(as_item).collect();
        if lines.iter().any(|line| ellipsis::is_dots(line)) {
            return self.dotted_line(&lines, true, span);
        }
        let lines =
            lines.iter().map(|line| Ok(vec![self.inner(line, span)?])).collect::<Read<_>>()?;
        self.assemble(lines)
    }

    /// One row of items, or one column if `stacked`, with dots among them.
    pub(super) fn dotted_line(&mut self, items: &[Row], stacked: bool, span: Span) -> Read {
        let items: Vec<_> = items.iter().map(Vec::as_slice).collect();
        let Some(run) = self.run_among(&items) else { return self.repeated(&items, stacked, span) };
        let mut blocks = Vec::new();
        for (at, item) in items.iter().enumerate() {
            if at == run.items.start {
                blocks.push(Typed::new(self.columns_of(&run, stacked, span)?, span));
            } else if !run.items.contains(&at) && ellipsis::is_dots(item) {
                return Err(self.no_pattern(span));
            } else if !run.items.contains(&at) {
                blocks.push(self.inner(item, span)?);
            }
        }
        self.assemble(if stacked {
            blocks.into_iter().map(|block| vec![block]).collect()
        } else {
            vec![blocks]
        })
    }

    fn columns_of(&mut self, run: &Run, stacked: bool, span: Span) -> Read {
        let (from, to) = (self.limit(&run.from)?, self.limit(&run.to)?);
        let (var, body) =
            self.bind_index(&run.index, from, to, |reader| reader.expression(&run.template))?;
        let column = if stacked { self.arena.transpose(body.id) } else { body.id };
        let one = self.arena.integer(1);
        let shift = self.arena.sub(from, one);
        let count = self.arena.sub(to, shift);
        let count = self
            .arena
            .as_dim(count)
            .filter(|_| self.shape(column).is_column())
            .ok_or_else(|| self.no_pattern(span))?;
        let position = self.arena.var(var);
        let index = self.arena.add(position, shift);
        let column = self.arena.substitute_var(column, var, index);
        let columns = self.arena.columns(var, count, column);
        Ok(if stacked { self.arena.transpose(columns) } else { columns })
    }

    /// The matrix `(a_{ij})` or `[k(x_i, x_j)]_{ij}`.
    pub fn table_of_entries(&mut self, row: &[Node]) -> Option<Read<Typed>> {
        let call = Call::at(row).filter(|call| row.len() == 1 && call.sup.is_empty())?;
        let uses = |index: &Node| {
            Name::of(std::slice::from_ref(index))
                .is_none_or(|name| rows::mentions(call.inside, &name.stem))
        };
        let parts = match (rows::split_into(call.sub, 2), call.inside) {
            (Some(below), _) if call.sub.iter().all(uses) => below,
            (_, [entry]) => rows::split_into(rows::unscripted(entry).1, 2)?,
            _ => return None,
        };
        let [i, j] = [0, 1].map(|at| {
            Name::of(&parts[at]).filter(|name| is_index_letter(&name.stem) && !self.is_known(name))
        });
        let (i, j) = i.zip(j).filter(|(i, j)| i != j)?;
        let mut read = || {
            let (one, height, width) =
                (self.arena.integer(1), self.unknown_limit(&i), self.unknown_limit(&j));
            let (col, _, (row, _, entry)) = self.bind_ranged(&j, one, width, true, |reader| {
                reader.bind_ranged(&i, one, height, true, |reader| reader.scalar(call.inside))
            })?;
            let [Some(height), Some(width)] = [height, width].map(|limit| self.arena.as_dim(limit))
            else {
                return Err(self.unreadable(call.span));
            };
            let column = self.arena.column_of(row, height, entry);
            Ok(Typed::new(self.arena.columns(col, width, column), call.span))
        };
        Some(read())
    }

    fn dotted_table(&mut self, table: &Table, span: Span) -> Read {
        let shape = match &table.extent {
            Some((height, width)) => {
                Shape::new(self.extent(height, span)?, self.extent(width, span)?)
            }
            None => Shape::square(self.unknown_dim(Origin::Filler)),
        };
        let (one, height, width) = (
            self.arena.integer(1),
            self.arena.size_value(shape.rows),
            self.arena.size_value(shape.cols),
        );
        let (row_index, col_index) = table::table_indices();
        let (j, (i, entry)) = self.bind_index(&col_index, one, width, |reader| {
            reader.bind_index(&row_index, one, height, |reader| {
                let general = reader.scalar(&table.general)?;
                let Some(diagonal) = &table.diagonal else { return Ok(general) };
                let diagonal = reader.scalar(diagonal)?;
                let [col, row] = [2, 1].map(|back| reader.locals[reader.locals.len() - back].value);
                let (on_diagonal, excess) =
                    (reader.arena.delta(row, col), reader.arena.sub(diagonal, general));
                let correction = reader.arena.mul(on_diagonal, excess);
                Ok(reader.arena.add(general, correction))
            })
        })?;
        let column = self.arena.column_of(i, shape.rows, entry);
        Ok(self.arena.columns(j, shape.cols, column))
    }

    /// `(1, \dots, 1)`, whose length is what it needs to be.
    fn repeated(&mut self, items: &[&[Node]], stacked: bool, span: Span) -> Read {
        let mut written = items.iter().filter(|item| !ellipsis::is_dots(item));
        let first = written.next().map(|item| syntax::print(item));
        let is_closed = !items.last().is_some_and(|last| ellipsis::is_dots(last));
        if !is_closed
            || ellipsis::is_dots(items[0])
            || written.any(|item| Some(syntax::print(item)) != first)
        {
            return Err(self.no_pattern(span));
        }
        let item = self.inner(items[0], span)?;
        let column = if stacked { self.arena.transpose(item.id) } else { item.id };
        if !self.shape(column).is_column() {
            return Err(self.no_pattern(span));
        }
        let count = self.unknown_dim(Origin::Filler);
        let ones = self.arena.ones(Shape::new(Dim::ONE, count));
        let columns = self.arena.mul(column, ones);
        Ok(if stacked { self.arena.transpose(columns) } else { columns })
    }
}
