//! Brackets: groups, lists, bars, norms and written-out matrices.

use super::ellipsis::{self, Run, Table};
use super::reader::{Read, Reader};
use super::rows;
use super::shapes::Typed;
use super::sizes::Origin;
use crate::expr::{Dim, Function, Id, Shape};
use crate::syntax::{Delimiter, Kind, Mark, Node, Row, Separator, Span};

impl Reader<'_> {
    pub fn bracket(&mut self, delimiter: Delimiter, inside: &[Node], span: Span) -> Read {
        let is_list = rows::has_separator(inside);
        match delimiter {
            Delimiter::Round | Delimiter::Square if is_list => self.list(inside, span),
            Delimiter::Round | Delimiter::Square | Delimiter::Curly if !is_list => {
                Ok(self.inner(inside, span)?.id)
            }
            Delimiter::Curly => {
                Err(self.unsupported(span, format!("{} is a set", self.quote(span))))
            }
            Delimiter::Bars => self.bars(inside, span),
            Delimiter::DoubleBars => self.norm(inside, &[], &[], span),
            Delimiter::Angle if is_list => self.inner_product(inside, span),
            Delimiter::Angle => self.angled_mean(inside, &[], span),
            _ => Err(self.unreadable(span)),
        }
    }

    fn bars(&mut self, inside: &[Node], span: Span) -> Read {
        let value = self.inner(inside, span)?;
        let shape = self.shape(value.id);
        if shape.is_scalar() {
            return Ok(self.arena.map(Function::Abs, value.id));
        }
        if shape.is_column() || shape.is_row() {
            let squared = self.arena.inner_product(value.id, value.id);
            return Ok(self.arena.sqrt(squared));
        }
        self.determinant(value)
    }

    pub fn determinant(&mut self, value: Typed) -> Read {
        let square = self.as_square(value, "only a square matrix has a determinant")?;
        Ok(self.arena.det(square))
    }

    fn inner_product(&mut self, inside: &[Node], span: Span) -> Read {
        let parts: Vec<_> = inside
            .split(|node| matches!(node.kind, Kind::Separator(Separator::Comma | Separator::Bar)))
            .collect();
        let [a, b] = parts[..] else { return Err(self.unreadable(span)) };
        let (a, b) = (self.inner(a, span)?, self.inner(b, span)?);
        let (a, b) = self.conform(a, b, "an inner product needs equal shapes")?;
        Ok(self.arena.inner_product(a, b))
    }

    pub fn norm(&mut self, inside: &[Node], sub: &[Node], sup: &[Node], span: Span) -> Read {
        let value = self.inner(inside, span)?;
        let shape = self.shape(value.id);
        let is_vector = shape.is_column() || shape.is_row();
        let squared = match super::name::label(sub).as_str() {
            "F" | "Fro" | "fro" | "Frob" => self.arena.inner_product(value.id, value.id),
            "" | "2" if is_vector => self.arena.inner_product(value.id, value.id),
            _ if is_vector && !sub.iter().any(|node| rows::is_mark(node, Mark::Infinity)) => {
                let weight = self.expression(sub)?;
                if self.shape(weight.id).is_scalar() {
                    let norm = self.p_norm(value.id, weight.id);
                    return self.superscript(Typed::new(norm, span), sup);
                }
                self.weighted_square(value, weight)?
            }
            _ => return Err(self.unsupported(span, format!("{} is a norm that derivcheck does not compute; it knows those of vectors and the Frobenius norm", self.quote(span)))),
        };
        match rows::whole_number(sup) {
            Some(power) if power % 2 == 0 => Ok(self.arena.powi(squared, power / 2)),
            _ => {
                let norm = self.arena.sqrt(squared);
                self.superscript(Typed::new(norm, span), sup)
            }
        }
    }

    fn p_norm(&mut self, vector: Id, p: Id) -> Id {
        let column = self.arena.vec(vector);
        let var = self.arena.fresh_var();
        let (index, one, count) = (
            self.arena.var(var),
            self.arena.integer(1),
            self.arena.size_value(self.arena.shape(column).rows),
        );
        let entry = self.arena.component(column, index);
        let size = self.arena.map(Function::Abs, entry);
        let power = self.arena.power(size, p);
        let sum = self.arena.sum(var, one, count, power);
        let root = self.arena.inverse(p);
        self.arena.power(sum, root)
    }

    fn weighted_square(&mut self, vector: Typed, mut weight: Typed) -> Read {
        let inverted = self.scope.is_open() && self.choices.other("weighted norm");
        if inverted {
            self.choices.say("a norm is weighted by the inverse of its subscript".into());
            weight.id = self.invert(weight)?;
        }
        let weighted = self.multiply(weight, vector)?;
        let (a, b) = self.conform(vector, weighted, "a norm's weight must be square")?;
        Ok(self.arena.inner_product(a, b))
    }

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
        use crate::expr::Op;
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
        let run = ellipsis::run(&items).ok_or_else(|| self.no_pattern(span))?;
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

    /// A written size, like the subscript of `I_N`.
    pub fn extent(&mut self, row: &[Node], span: Span) -> Read<Dim> {
        let value = self.limit(row)?;
        let dim = self
            .arena
            .as_dim(value)
            .filter(|&dim| self.arena.polynomial(dim).as_constant().is_none_or(|fixed| fixed > 0));
        dim.ok_or_else(|| {
            self.unsupported(span, format!("{} is not a size", self.quote(Span::of(row))))
        })
    }
}
