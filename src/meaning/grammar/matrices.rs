//! Lists and written-out matrices.

use crate::expr::{Id, Op, Shape};
use crate::meaning::dialect;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;

use crate::meaning::written::name::Head;
use crate::meaning::written::rows;
use crate::meaning::written::{ellipsis, table};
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
        if let [items] = &cells[..]
            && let Some(value) = self.pair(items, span)?
        {
            return Ok(value);
        }
        let value = self.matrix(&cells, span)?;
        // One definition may end its list in a transpose, and the next not.
        let owner = self.unfolding.last().map_or("", |entry| &entry.spelling).to_owned();
        let is_column = cells.len() == 1
            && self.shape(value).is_row()
            && self.lists_scalars(value)
            && !self.choices.fall_back(&format!("list {owner}"));
        Ok(if is_column { self.arena.transpose(value) } else { value })
    }

    /// What `(x, y)` may mean besides two things side by side.
    fn pair(&mut self, items: &[Row], span: Span) -> Read<Option<Id>> {
        let [a, b] = items else { return Ok(None) };
        let is_heavy = |node: &Node| Head::of(node).is_some_and(|head| head.stem.is_heavy());
        if (self.scope.is_open() && !a.iter().any(is_heavy))
            || ellipsis::is_dots(a)
            || ellipsis::is_dots(b)
        {
            return Ok(None);
        }
        let (a, b) = (self.inner(a, span)?, self.inner(b, span)?);
        let shapes = [a, b].map(|item| self.shape(item.id));

        if !shapes.iter().all(|shape| shape.is_column())
            || shapes.iter().all(|shape| shape.is_scalar())
        {
            return self.side_by_side(a, b);
        }
        if self.choices.fall_back("stacked pair") {
            self.choices.say(format!("{} is one long vector", self.quote(span)));
            return self.assemble(vec![vec![a], vec![b]]).map(Some);
        }
        if shapes[0] == shapes[1] && self.choices.fall_back("pair as a product") {
            self.choices.say(format!("{} is an inner product", self.quote(span)));
            return Ok(Some(self.arena.inner_product(a.id, b.id)));
        }
        self.side_by_side(a, b)
    }

    /// Nothing for two scalars, which make a column.
    fn side_by_side(&mut self, a: Typed, b: Typed) -> Read<Option<Id>> {
        if self.arena.is_scalar(a.id) && self.arena.is_scalar(b.id) {
            return Ok(None);
        }
        self.assemble(vec![vec![a, b]]).map(Some)
    }

    /// A list of scalars is a column already, but most who write `(a, b)^\top` mean one.
    pub(super) fn is_transposed_into_column(
        &mut self,
        base: &Node,
        list: Typed,
        sup: &[Node],
    ) -> bool {
        let is_list = matches!(&base.kind, Kind::Bracket(_, inside) if rows::split(inside, Separator::Comma).count() > 1);
        let is_transposed = matches!(sup, [only] if rows::is_transpose(only) || rows::is_mark(only, syntax::Mark::Prime));
        is_list
            && is_transposed
            && self.index_count(list.id) == 1
            && self.shape(list.id).is_column()
            && self.choices.follows(&dialect::TRANSPOSED_LIST)
    }

    fn lists_scalars(&self, row: Id) -> bool {
        match self.arena.op(row) {
            Op::Blocks(rows) => rows[0].iter().all(|&item| self.lists_scalars(item)),
            Op::Scale(_, ones) if matches!(self.arena.op(*ones), Op::Ones(_)) => true,
            op => matches!(op, Op::Columns { .. } | Op::Ones(_)) || self.arena.is_scalar(row),
        }
    }

    pub(super) fn matrix(&mut self, cells: &[Vec<Row>], span: Span) -> Read {
        let has_dots = cells.iter().flatten().any(|cell| ellipsis::is_dots(cell));
        let has_blanks =
            cells.iter().any(|row| row.len() < cells.len() || row.iter().any(Vec::is_empty));
        let is_table = cells.len() > 1 && cells.iter().any(|row| row.len() > 1);
        if is_table
            && (has_dots || has_blanks)
            && let Some(diagonal) = table::sparse_diagonal(cells)
        {
            return self.diagonal_of(&diagonal, span);
        }
        let cells = &table::without_rules(cells)[..];
        if has_dots {
            return self.dotted_matrix(cells, span);
        }
        let width = cells.first().map_or(0, Vec::len);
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

    /// The matrix with these scalars or blocks on its diagonal.
    pub(super) fn diagonal_of(&mut self, items: &[Row], span: Span) -> Read {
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
    pub(super) fn loose_columns(
        &mut self,
        delimiter: Delimiter,
        inside: &[Node],
    ) -> Option<Vec<Row>> {
        let has_dots =
            |row: &[Node]| row.iter().any(|node| rows::is_mark(node, syntax::Mark::Dots));
        if let [first, Node { kind: Kind::Bracket(Delimiter::Bars, dots), .. }, last] = inside
            && ellipsis::is_dots(dots)
        {
            return Some(vec![vec![first.clone()], dots.clone(), vec![last.clone()]]);
        }

        if let [left, right] = rows::split(inside, Separator::Bar).collect::<Vec<_>>()[..] {
            // In a document `(x | y)` is more often what follows a `p`.
            let is_block = |part: &[Node]| {
                !rows::has_separator(part)
                    && part.first().is_some_and(|first| !self.scope.is_open() || is_capital(first))
            };
            return (is_block(left) && is_block(right))
                .then(|| vec![left.to_vec(), right.to_vec()]);
        }
        if delimiter != Delimiter::Square && !has_dots(inside) {
            return None;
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
    pub(super) fn cross_product(&mut self, a: Typed, b: Typed) -> Read<Id> {
        let three = self.arena.fixed_dim(3);
        let may_guess = self.dialect().is_spatial;
        let mut is_in_space = |vector: Typed| {
            let rows = self.shape(vector.id).rows;
            rows == three || (may_guess && self.unify(rows, three))
        };
        if !is_in_space(a) || !is_in_space(b) {
            let message =
                "`\\times` between vectors is read only as the cross product of two `vector(3)`";
            return Err(self.unsupported(a.span.join(b.span), message));
        }
        Ok(crate::meaning::operators::fields::cross_product(&mut self.arena, a.id, b.id))
    }
}

/// A capital that is bold or numbered, as the blocks of a matrix are.
fn is_capital(node: &Node) -> bool {
    let (Kind::Letter(letter), sub, _) = rows::unscripted(node) else { return false };
    letter.symbol.is_uppercase() && (letter.bold || !sub.is_empty())
}
