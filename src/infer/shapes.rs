//! Operations that check their operands' shapes, and say what does not fit.

use crate::expr::{Dim, Id, Op, Shape};
use crate::infer::sizes::Origin;
use crate::infer::{Env, Fault, FaultKind, Inference, Read};
use crate::syntax::Span;

/// A value with the text that it was read from.
#[derive(Clone, Copy, Debug)]
pub struct Typed {
    pub id: Id,
    pub span: Span,
}

impl Typed {
    pub fn new(id: Id, span: Span) -> Self {
        Self { id, span }
    }
}

/// A product being gathered. A row opens a group, which becomes a scalar when a column closes it.
#[derive(Debug, Default)]
pub struct Factors {
    scalar: Option<Typed>,
    groups: Vec<Typed>,
}

impl Factors {
    pub fn is_empty(&self) -> bool {
        self.scalar.is_none() && self.groups.is_empty()
    }

    pub fn into_values(self) -> impl Iterator<Item = Typed> {
        self.scalar.into_iter().chain(self.groups)
    }

    /// The one factor that is no scalar, if there is just one.
    pub fn only_matrix(&mut self) -> Option<&mut Typed> {
        match self.groups.as_mut_slice() {
            [only] => Some(only),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Axis {
    Rows,
    Cols,
}

impl Inference {
    /// As in ``"`t` is N×1"``.
    pub fn describe(&mut self, env: &Env, value: Typed) -> String {
        let shape = self.shape(value.id);
        format!(
            "{} is {}",
            env.quotes.quote_unsigned(value.span),
            if shape.is_scalar() { "a scalar (1×1)".into() } else { self.arena.show_shape(shape) }
        )
    }

    pub fn mismatch(&mut self, env: &Env, what: &str, a: Typed, b: Typed) -> Fault {
        let message = format!("{what}: {}, {}", self.describe(env, a), self.describe(env, b));
        self.suspect(env, &[a.id, b.id]);
        env.fault(FaultKind::Shape, b.span, message)
    }

    pub fn wrong_shape(&mut self, env: &Env, need: &str, value: Typed) -> Fault {
        let message = format!("{need}, but {}", self.describe(env, value));
        self.suspect(env, &[value.id]);
        env.fault(FaultKind::Shape, value.span, message)
    }

    /// `need` says who asks, as in "an exponent must be a scalar".
    pub fn as_scalar(&mut self, env: &Env, value: Typed, need: &str) -> Read {
        if !self.unify_shapes(self.arena.shape(value.id), Shape::SCALAR) {
            return Err(self.wrong_shape(env, need, value));
        }
        Ok(self.settled_scalar(value.id))
    }

    /// A value that has turned out to be 1×1, as a node that the arena too knows to be.
    fn settled_scalar(&mut self, id: Id) -> Id {
        if self.arena.is_scalar(id) {
            return id;
        }
        let one = self.arena.integer(1);
        self.arena.entry(id, one, one)
    }

    pub fn as_square(&mut self, env: &Env, value: Typed, need: &str) -> Read {
        let shape = self.arena.shape(value.id);
        self.align_partitions((value.id, Axis::Rows), (value.id, Axis::Cols));
        if self.unify(shape.rows, shape.cols) {
            Ok(value.id)
        } else {
            Err(self.wrong_shape(env, need, value))
        }
    }

    pub fn unify_shapes(&mut self, a: Shape, b: Shape) -> bool {
        self.unify(a.rows, b.rows) && self.unify(a.cols, b.cols)
    }

    /// Two values in one shape. A written `0` takes the other's.
    pub fn conform(&mut self, env: &Env, a: Typed, b: Typed, what: &str) -> Read<(Id, Id)> {
        let (left, right) = (self.shape(a.id), self.shape(b.id));
        if self.arena.as_integer(a.id) == Some(0) {
            return Ok((self.arena.zero(right), b.id));
        }
        if self.arena.as_integer(b.id) == Some(0) {
            return Ok((a.id, self.arena.zero(left)));
        }
        let (a, b) = (self.like_operator(env, a, b), self.like_operator(env, b, a));
        let (left, right) = (self.shape(a.id), self.shape(b.id));
        for axis in [Axis::Rows, Axis::Cols] {
            self.align_partitions((a.id, axis), (b.id, axis));
        }
        if self.unify_shapes(left, right) {
            Ok((a.id, b.id))
        } else {
            Err(self.mismatch(env, what, a, b))
        }
    }

    pub fn add(&mut self, env: &Env, a: Typed, b: Typed) -> Read<Typed> {
        let (left, right) = self.conform(env, a, b, "the terms' shapes differ")?;
        Ok(Typed::new(self.arena.add(left, right), a.span.join(b.span)))
    }

    pub fn multiply(&mut self, env: &Env, a: Typed, b: Typed) -> Read<Typed> {
        let [left, right] = [a.id, b.id]
            .map(|id| if self.shape(id).is_scalar() { self.settled_scalar(id) } else { id });
        if !self.arena.is_scalar(left) && !self.arena.is_scalar(right) {
            self.align_partitions((left, Axis::Cols), (right, Axis::Rows));
            if !self.unify(self.arena.shape(left).cols, self.arena.shape(right).rows) {
                return Err(self.mismatch(env, "the factors' shapes do not fit", a, b));
            }
        }
        Ok(Typed::new(self.arena.mul(left, right), a.span.join(b.span)))
    }

    pub fn push_factor(&mut self, env: &Env, factors: &mut Factors, mut factor: Typed) -> Read<()> {
        if !self.shape(factor.id).is_row()
            && let Some(last) = factors.groups.pop()
        {
            factor = self.multiply(env, last, factor)?;
        }
        if self.shape(factor.id).is_scalar() {
            factors.scalar = Some(match factors.scalar {
                Some(earlier) => self.multiply(env, earlier, factor)?,
                None => factor,
            });
        } else {
            factors.groups.push(factor);
        }
        Ok(())
    }

    pub fn product_of(&mut self, env: &Env, factors: Factors) -> Read<Typed> {
        let mut groups = factors.groups.into_iter();
        let matrix = groups
            .next()
            .map(|first| groups.try_fold(first, |product, next| self.multiply(env, product, next)))
            .transpose()?;
        match (factors.scalar, matrix) {
            (Some(scalar), Some(matrix)) => self.multiply(env, scalar, matrix),
            (Some(only), None) | (None, Some(only)) => Ok(only),
            (None, None) => Ok(Typed::new(self.arena.integer(1), Span::default())),
        }
    }

    pub fn divide(&mut self, env: &Env, numerator: Typed, denominator: Typed) -> Read<Typed> {
        let divisor = self.as_scalar(env, denominator, "only a scalar can divide")?;
        let reciprocal = Typed::new(self.arena.inverse(divisor), denominator.span);
        self.multiply(env, numerator, reciprocal)
    }

    /// Rows of blocks. A written `0` takes the shape of its place.
    pub fn assemble(&mut self, env: &Env, mut cells: Vec<Vec<Typed>>) -> Read {
        let has_blocks = cells.iter().flatten().any(|cell| !self.arena.is_scalar(cell.id));
        for cell in cells.iter_mut().flatten().filter(|_| has_blocks) {
            if self.arena.as_integer(cell.id) == Some(0) {
                cell.id = self.any_zero();
            }
        }
        for row in &cells {
            for (cell, above) in row.iter().zip(&cells[0]) {
                let [here, first, top] =
                    [cell, &row[0], above].map(|block| self.arena.shape(block.id));
                if !self.unify(first.rows, here.rows) {
                    return Err(self.mismatch(
                        env,
                        "blocks in one row differ in height",
                        row[0],
                        *cell,
                    ));
                }
                if !self.unify(top.cols, here.cols) {
                    return Err(self.mismatch(
                        env,
                        "blocks in one column differ in width",
                        *above,
                        *cell,
                    ));
                }
            }
        }
        Ok(self
            .arena
            .blocks(cells.iter().map(|row| row.iter().map(|cell| cell.id).collect()).collect()))
    }

    pub fn any_zero(&mut self) -> Id {
        let shape = Shape::new(self.unknown_dim(Origin::Filler), self.unknown_dim(Origin::Filler));
        self.arena.zero(shape)
    }

    /// Block matrices that meet are cut alike, which settles more than their total size does.
    fn align_partitions(&mut self, a: (Id, Axis), b: (Id, Axis)) {
        if self.sizes.has_unknowns()
            && let (Some(first), Some(second)) =
                (self.partition(a.0, a.1), self.partition(b.0, b.1))
            && first.len() == second.len()
        {
            for (x, y) in first.into_iter().zip(second) {
                self.unify(x, y);
            }
        }
    }

    /// The heights or widths of the blocks that the value was written in.
    pub fn partition(&self, mut id: Id, mut axis: Axis) -> Option<Vec<Dim>> {
        loop {
            (id, axis) = match (self.arena.op(id), axis) {
                (Op::Blocks(rows), Axis::Rows) => {
                    return Some(rows.iter().map(|row| self.arena.shape(row[0]).rows).collect());
                }
                (Op::Blocks(rows), Axis::Cols) => {
                    return Some(
                        rows[0].iter().map(|&block| self.arena.shape(block).cols).collect(),
                    );
                }
                (Op::Transpose(a) | Op::Inverse(a), Axis::Rows) => (*a, Axis::Cols),
                (Op::Transpose(a) | Op::Inverse(a), Axis::Cols) => (*a, Axis::Rows),
                (Op::Mul(a, _), Axis::Rows)
                | (Op::Mul(_, a), Axis::Cols)
                | (Op::Neg(a) | Op::Scale(_, a) | Op::Add(_, a), _) => (*a, axis),
                _ => return None,
            };
        }
    }

    /// How many indices pick one entry of the value.
    pub fn index_count(&mut self, id: Id) -> usize {
        let shape = self.shape(id);
        usize::from(!shape.is_row()) + usize::from(!shape.is_column())
    }
}
