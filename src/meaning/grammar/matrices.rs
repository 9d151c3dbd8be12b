//! Lists and written-out matrices.

use crate::expr::{Dim, Id, Op, Shape};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::sizes::Origin;
use crate::meaning::written::ellipsis::{self, Run, Table};
use crate::meaning::written::rows;
use crate::syntax::{self, Delimiter, Kind, Node, Row, Separator, Span};

/// Each has a zero block for every other.
const MOST_DIAGONAL_BLOCKS: usize = 32;

impl Reader<'_> {
    /// Commas set columns side by side, and semicolons stack. A list of scalars is a column.
    pub fn list(&mut self, inside: &[Node], span: Span) -> Read {
        let cells: Vec<Vec<Row>> = rows::split(inside, Separator::Semicolon)
            .map(|row| rows::split(row, Separator::Comma).map(<[Node]>::to_vec).collect())
            .collect();
        if cells.iter().flatten().any(|cell| rows::has_separator(cell)) {
            return Err(self.unreadable(span));
        }
        let value = self.matrix(&cells, span)?;
        if cells.len() == 1
            && self.shape(value).is_row()
            && self.lists_scalars(value)
            && !self.choices.fall_back("list")
        {
            return Ok(self.arena.transpose(value));
        }
        Ok(value)
    }

    fn lists_scalars(&self, row: Id) -> bool {
        match self.arena.op(row) {
            Op::Blocks(rows) => rows[0].iter().all(|&item| self.lists_scalars(item)),
            op => matches!(op, Op::Columns { .. }) || self.arena.is_scalar(row),
        }
    }

    pub fn matrix(&mut self, cells: &[Vec<Row>], span: Span) -> Read {
        let has_dots = cells.iter().flatten().any(|cell| ellipsis::is_dots(cell));
        let width = cells.first().map_or(0, Vec::len);
        if has_dots && cells.len() == 1 {
            return self.dotted_line(&cells[0], false, span);
        }
        if has_dots && cells.iter().all(|row| row.len() == 1) {
            return self.dotted_line(&cells.concat(), true, span);
        }
        let has_blanks =
            cells.iter().any(|row| row.len() < cells.len() || row.iter().any(Vec::is_empty));
        if (has_dots || has_blanks)
            && cells.iter().any(|row| row.len() > 1)
            && let Some(diagonal) = sparse_diagonal(cells)
        {
            return self.diagonal_of(&diagonal, span);
        }
        if has_dots {
            let table = ellipsis::table(cells).ok_or_else(|| self.no_pattern(span))?;
            return self.dotted_table(&table, span);
        }
        if width == 0 || cells.iter().flatten().any(Vec::is_empty) {
            return Err(self.unsupported(span, "the matrix has an empty cell"));
        }
        if cells.iter().any(|row| row.len() != width) {
            return Err(self.malformed(span, "the rows of the matrix differ in length"));
        }
        let values = cells
            .iter()
            .map(|row| row.iter().map(|cell| self.expression(cell)).collect())
            .collect::<Read<_>>()?;
        self.assemble(values)
    }

    /// One row of items, or one column if `stacked`, with dots among them.
    fn dotted_line(&mut self, items: &[Row], stacked: bool, span: Span) -> Read {
        let items: Vec<_> = items.iter().map(Vec::as_slice).collect();
        let Some(run) = ellipsis::run(&items) else { return self.repeated(&items, stacked, span) };
        let mut blocks = Vec::new();
        for (at, item) in items.iter().enumerate() {
            if at == run.items.start {
                blocks.push(Typed::new(self.columns_of(&run, stacked, span)?, span));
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
        let (row_index, col_index) = ellipsis::table_indices();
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

    /// The matrix with these scalars or blocks on its diagonal.
    pub fn diagonal_of(&mut self, items: &[Row], span: Span) -> Read {
        if items.iter().any(|item| ellipsis::is_dots(item)) {
            let row = self.dotted_line(items, false, span)?;
            if !self.shape(row).is_row() {
                return Err(self.no_pattern(span));
            }
            let column = self.arena.transpose(row);
            return Ok(self.arena.diag(column));
        }
        let blocks = items.iter().map(|item| self.inner(item, span)).collect::<Read<Vec<_>>>()?;
        if blocks.iter().all(|block| self.arena.is_scalar(block.id)) {
            let column = self.arena.blocks(blocks.iter().map(|block| vec![block.id]).collect());
            return Ok(self.arena.diag(column));
        }
        if blocks.len() > MOST_DIAGONAL_BLOCKS {
            return Err(self.unsupported(
                span,
                format!("the matrix is past the limit of {MOST_DIAGONAL_BLOCKS} diagonal blocks"),
            ));
        }
        let shapes: Vec<_> = blocks.iter().map(|block| self.arena.shape(block.id)).collect();
        let mut cell = |i: usize, j: usize| {
            if i == j {
                blocks[i].id
            } else {
                self.arena.zero(Shape::new(shapes[i].rows, shapes[j].cols))
            }
        };
        let cells =
            (0..blocks.len()).map(|i| (0..blocks.len()).map(|j| cell(i, j)).collect()).collect();
        Ok(self.arena.blocks(cells))
    }

    /// `[A \; B]` and `[a_1 | \cdots | a_N]`: columns that only a space or a bar sets apart.
    pub fn loose_columns(&mut self, delimiter: Delimiter, inside: &[Node]) -> Option<Vec<Row>> {
        let has_dots =
            |row: &[Node]| row.iter().any(|node| rows::is_mark(node, syntax::Mark::Dots));
        if let [first, Node { kind: Kind::Bracket(Delimiter::Bars, dots), .. }, last] = inside
            && ellipsis::is_dots(dots)
        {
            return Some(vec![vec![first.clone()], dots.clone(), vec![last.clone()]]);
        }
        if delimiter != Delimiter::Square && !has_dots(inside) {
            return None;
        }
        if let [left, right] = rows::split(inside, Separator::Bar).collect::<Vec<_>>()[..] {
            let is_pair = !rows::has_separator(left) && !rows::has_separator(right);
            return (is_pair && !self.scope.is_open()).then(|| vec![left.to_vec(), right.to_vec()]);
        }
        let is_joined = |a: &Node, b: &Node| {
            let gap = self.snippet.text.get(a.span.end..b.span.start).unwrap_or_default();
            let is_spaced =
                [r"\;", r"\,", r"\:", r"\ ", "~", "quad"].iter().any(|space| gap.contains(space));
            rows::operator(a).is_some() || !is_spaced
        };
        let columns: Vec<_> = inside.chunk_by(is_joined).map(<[Node]>::to_vec).collect();
        (columns.len() > 1 && !rows::has_separator(inside) && self.choices.fall_back("columns"))
            .then_some(columns)
    }

    /// Of two vectors with three entries.
    pub fn cross_product(&mut self, a: Typed, b: Typed) -> Read<Id> {
        let three = self.arena.fixed_dim(3);
        if self.scope.is_open() || [a, b].iter().any(|vector| self.shape(vector.id).rows != three) {
            let message =
                "`\\times` between vectors is read only as the cross product of two `vector(3)`";
            return Err(self.unsupported(a.span.join(b.span), message));
        }
        let arena = &mut self.arena;
        let entries = [(2, 3), (3, 1), (1, 2)].map(|(i, j)| {
            let [ahead, back] = [(i, j), (j, i)].map(|(i, j)| {
                let (i, j) = (arena.integer(i), arena.integer(j));
                let (left, right) = (arena.component(a.id, i), arena.component(b.id, j));
                arena.mul(left, right)
            });
            vec![arena.sub(ahead, back)]
        });
        Ok(arena.blocks(entries.into()))
    }
}

/// The diagonal of a square table that has nothing but zeros, dots and blanks beside it.
fn sparse_diagonal(cells: &[Vec<Row>]) -> Option<Vec<Row>> {
    let is_nothing = |cell: &Row| {
        cell.is_empty()
            || ellipsis::is_dots(cell)
            || matches!(&*crate::meaning::written::name::label(cell), "0" | "O")
    };
    let diagonal = cells.iter().enumerate().map(|(at, row)| {
        let is_sparse =
            row.iter().enumerate().all(|(column, cell)| column == at || is_nothing(cell));
        row.get(at)
            .filter(|cell| is_sparse && !cell.is_empty() && row.len() <= cells.len())
            .cloned()
    });
    diagonal.collect()
}
