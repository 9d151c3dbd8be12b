//! Expressions become normal forms. Here alone is anything taken from the sides' being defined.

mod partial;
mod ranges;
mod relation;
mod written;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::expr::{Application, Arena, Dim, Domain, Id, Op, SymbolId, VarId};
use crate::symbolic::algebra::Grid;
use crate::symbolic::algebra::poly::{Atom, Poly};
use crate::symbolic::algebra::{
    Algebra, Attempt, Bounds, Extent, Head, Kept, ONE, Scalar, Shape, Stuck,
};
use crate::symbolic::proof::{Law, Premise};

pub struct Translator<'a> {
    pub algebra: Algebra<'a>,
    pub arena: &'a Arena,
    /// Nodes that are not looked into.
    pub folded: BTreeSet<Id>,
    /// The values of the variables in scope, innermost last.
    pub variables: Vec<(VarId, Kept)>,
    /// The indices of the enclosing sums.
    indices: Vec<Atom>,
    /// Set where the sides may not evaluate what is being translated, as in a sum that may be
    /// empty. It must then be shown to be defined, and nothing is learnt from it.
    pub unguarded: bool,
    /// The extents of the claim's symbols.
    pub extents: Vec<Extent>,
    /// What was taken from the sides' being defined.
    pub conditions: Vec<Premise>,
    dims: FxHashMap<Dim, Extent>,
    values: FxHashMap<(Id, Vec<Kept>), Poly>,
}

impl<'a> Translator<'a> {
    pub fn new(algebra: Algebra<'a>) -> Self {
        Self {
            arena: algebra.arena,
            algebra,
            folded: BTreeSet::new(),
            variables: Vec::new(),
            indices: Vec::new(),
            unguarded: false,
            extents: Vec::new(),
            conditions: Vec::new(),
            dims: FxHashMap::default(),
            values: FxHashMap::default(),
        }
    }

    /// The normal forms of the roots, from all that is known by now.
    pub fn pass<const N: usize>(&mut self, roots: [Id; N]) -> Attempt<[Poly; N]> {
        self.values.clear();
        self.algebra.start_over();
        if self.extents.is_empty() {
            self.note_extents(&roots);
        }
        let mut values = std::array::from_fn(|_| Poly::zero());
        for (value, root) in values.iter_mut().zip(roots) {
            *value = self.value(root)?;
        }
        Ok(values)
    }

    pub fn note_extents(&mut self, roots: &[Id]) {
        for symbol in self.arena.symbols_in(roots) {
            let shape = self.arena.symbol(symbol).shape;
            let extents = [self.extent(shape.rows), self.extent(shape.cols)];
            self.extents.extend(extents.into_iter().flatten());
        }
    }

    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Attempt<T>) -> Attempt<T> {
        self.algebra.descend()?;
        let result = work(self);
        self.algebra.ascend();
        result
    }

    pub fn extent(&mut self, dim: Dim) -> Attempt<Extent> {
        if let Some(&known) = self.dims.get(&dim) {
            return Ok(known);
        }
        let value = self.algebra.dimension(dim);
        if !self.algebra.is_positive(&value) || value.is_one() != (dim == Dim::ONE) {
            return Err(Stuck);
        }
        let extent = self.algebra.keep(value);
        self.dims.insert(dim, extent);
        Ok(extent)
    }

    pub fn shape(&mut self, id: Id) -> Attempt<Shape> {
        let shape = self.arena.shape(id);
        Ok(Shape::new(self.extent(shape.rows)?, self.extent(shape.cols)?))
    }

    fn variable(&self, var: VarId) -> Attempt<Kept> {
        self.variables.iter().rfind(|(name, _)| *name == var).map(|(_, value)| *value).ok_or(Stuck)
    }

    fn variables_of(&self, id: Id) -> Attempt<Vec<Kept>> {
        self.arena.free_vars(id).iter().map(|&var| self.variable(var)).collect()
    }

    pub fn value(&mut self, id: Id) -> Attempt<Poly> {
        let key = (id, self.variables_of(id)?);
        if let Some(known) = self.values.get(&key) {
            self.algebra.spend(1 + known.len() / 4)?;
            return Ok(known.clone());
        }
        let value = match self.folded.contains(&id) {
            true => self.kept_whole(id)?,
            false => self.nested(|this| this.operation(id))?,
        };
        self.values.insert(key, value.clone());
        Ok(value)
    }

    pub fn kept_whole(&mut self, id: Id) -> Attempt<Poly> {
        if self.unguarded {
            return Err(Stuck);
        }
        let (variables, shape) = (self.variables_of(id)?, self.shape(id)?);
        let arguments = variables.iter().map(|&v| ((*self.algebra.poly(v)).clone(), Shape::SCALAR));
        self.algebra.call(Head::Node(id), arguments.collect(), shape)
    }

    fn operation(&mut self, id: Id) -> Attempt<Poly> {
        let (arena, shape) = (self.arena, self.shape(id)?);
        match *arena.op(id) {
            Op::Number(ref value) => Ok(Poly::constant(value.clone())),
            Op::Pi => Ok(Poly::atom(self.algebra.atom(Scalar::Pi))),
            Op::Size(dim) => Ok(self.algebra.dimension(dim)),
            Op::Var(var) => Ok((*self.algebra.poly(self.variable(var)?)).clone()),
            Op::Symbol(symbol, ref indices) => self.symbol(symbol, indices, shape),
            Op::Apply(ref call) => self.application(call, &[], shape),
            Op::Identity(_) => Ok(Poly::one()),
            Op::Zero(_) => Ok(Poly::zero()),
            Op::Ones(_) => {
                let (column, row) = (self.algebra.ones(shape.rows), self.algebra.ones(shape.cols));
                let ones = self.algebra.mul(&column, &self.algebra.transpose(&row))?;
                self.algebra.written_out(&ones, shape)
            }
            Op::Add(..) => self.terms(id),
            Op::Neg(a) => Ok(self.value(a)?.negated()),
            Op::Scale(a, b) | Op::Mul(a, b) => {
                let (left, right) = (self.value(a)?, self.value(b)?);
                let product = self.algebra.mul(&left, &right)?;
                self.algebra.reduce(&product)
            }
            Op::Transpose(a) => {
                self.algebra.cite(Law::Transposes);
                let value = self.value(a)?;
                self.algebra.reduce(&self.algebra.transpose(&value))
            }
            Op::Inverse(a) => self.inverse(a),
            Op::Power(base, exponent) => self.power(id, base, exponent),
            Op::Det(a) => self.determinant(a),
            Op::Trace(a) => {
                let (value, extent) = (self.value(a)?, self.shape(a)?.rows);
                self.algebra.trace(&value, extent)
            }
            Op::Vec(a) => {
                let (value, inner) = (self.value(a)?, self.shape(a)?);
                self.algebra.vec(&value, inner)
            }
            Op::Kronecker(a, b) => {
                let (left, right) = (self.value(a)?, self.value(b)?);
                let shapes = [self.shape(a)?, self.shape(b)?];
                self.algebra.kronecker((&left, shapes[0]), (&right, shapes[1]))
            }
            Op::Diag(a) => {
                let column = self.value(a)?;
                self.diagonal(shape.rows, |this, at| {
                    this.entry(&column, Shape::new(shape.rows, ONE), [at, &Poly::one()])
                })
            }
            Op::Hadamard(a, b) => {
                let (left, right) = (self.value(a)?, self.value(b)?);
                self.tabulate(shape, |this, at| {
                    let (x, y) = (this.entry(&left, shape, at)?, this.entry(&right, shape, at)?);
                    this.algebra.mul(&x, &y)
                })
            }
            Op::Map(function, a) => self.map(function, a, shape),
            Op::Entry(a, row, col) => {
                let (matrix, at) = (self.value(a)?, [self.value(row)?, self.value(col)?]);
                let shape = self.shape(a)?;
                self.require_inside(shape, &at)?;
                self.entry(&matrix, shape, [&at[0], &at[1]])
            }
            Op::Blocks(ref rows) => self.blocks(rows),
            Op::Columns { var, body, .. } => self.sum_over(shape.cols, |this, at| {
                let column = this.with_variable(var, at, |this| this.value(body))?;
                let unit = this.algebra.unit(shape.cols, at);
                this.algebra.mul(&column, &this.algebra.transpose(&unit))
            }),
            Op::Sum(series) => self.sum(series).or_else(|_| self.kept_whole(id)),
            Op::Product(series) => self.product(series).or_else(|_| self.kept_whole(id)),
            Op::Delta(a, b) => {
                let gap = self.value(a)?.minus(&self.value(b)?);
                Ok(self.algebra.delta(&gap))
            }
            Op::Integral(_) | Op::Routine(..) => self.kept_whole(id),
            Op::Imaginary | Op::Part(..) => Err(Stuck),
        }
    }

    /// A long sum leans left, and is walked without recursion.
    fn terms(&mut self, id: Id) -> Attempt<Poly> {
        let (mut rest, mut terms) = (id, Vec::new());
        while let Op::Add(left, right) = *self.arena.op(rest)
            && !self.folded.contains(&rest)
        {
            self.algebra.spend(1)?;
            terms.push(right);
            rest = left;
        }
        let mut sum = self.value(rest)?;
        for term in terms.into_iter().rev() {
            sum.add(self.value(term)?);
        }
        Ok(sum)
    }

    fn arguments<'i>(&mut self, ids: impl Iterator<Item = &'i Id>) -> Attempt<Vec<(Poly, Shape)>> {
        ids.map(|&id| Ok((self.value(id)?, self.shape(id)?))).collect()
    }

    fn symbol(&mut self, symbol: SymbolId, indices: &[Id], shape: Shape) -> Attempt<Poly> {
        let domain = self.arena.symbol(symbol).domain;
        if let Some((low, high)) = domain.bounds() {
            let (low, high) = (self.value(low)?, self.value(high)?);
            let (low, high) = (self.algebra.keep(low), Some(self.algebra.keep(high)));
            let whole = matches!(domain, Domain::Integer(..));
            self.algebra.symbol_bounds.insert(symbol, Bounds { low, high, whole });
        }
        let arguments = self.arguments(indices.iter())?;
        if matches!(domain, Domain::Diagonal | Domain::PositiveDiagonal) && shape != Shape::SCALAR {
            return self.diagonal(shape.rows, |this, at| {
                let arguments = [&arguments[..], &[(at.clone(), Shape::SCALAR)]].concat();
                this.algebra.call(Head::DiagonalEntry(symbol), arguments, Shape::SCALAR)
            });
        }
        let value = self.algebra.call(Head::Symbol(symbol), arguments, shape)?;
        self.algebra.written_out(&value, shape)
    }

    /// An arbitrary function's derivative, as a sum of partial derivatives: it is linear in each
    /// direction. `axes` has one unit direction for each of the first few derivatives.
    fn application(
        &mut self,
        call: &Application,
        axes: &[Vec<(Poly, Shape)>],
        shape: Shape,
    ) -> Attempt<Poly> {
        let Some(directions) = call.directions.get(axes.len()) else {
            let arguments = [self.arguments(call.arguments.iter())?, axes.concat()].concat();
            let head = Head::Apply(call.function, axes.len());
            let value = self.algebra.call(head, arguments, shape)?;
            return self.algebra.written_out(&value, shape);
        };
        let directions = self.arguments(directions.iter())?;
        let zeros: Vec<_> = directions.iter().map(|(_, shape)| (Poly::zero(), *shape)).collect();
        let mut sum = Poly::zero();
        for (at, (direction, inner)) in directions.iter().enumerate() {
            if direction.is_zero() {
                continue;
            }
            sum.add(self.sum_over_entries(*inner, |this, position, unit| {
                let mut axis = zeros.clone();
                axis[at].0 = unit;
                let axes = [axes, &[axis]].concat();
                let partial = this.nested(|this| this.application(call, &axes, shape))?;
                let weight = this.entry(direction, *inner, position)?;
                this.algebra.mul(&weight, &partial)
            })?);
        }
        Ok(sum)
    }

    fn blocks(&mut self, rows: &[Vec<Id>]) -> Attempt<Poly> {
        let heights =
            rows.iter().map(|row| Ok(self.shape(row[0])?.rows)).collect::<Attempt<Vec<_>>>()?;
        let widths =
            rows[0].iter().map(|&id| Ok(self.shape(id)?.cols)).collect::<Attempt<Vec<_>>>()?;
        let grid = rows.iter().map(|row| row.iter().map(|&block| self.value(block)).collect());
        let grid = grid.collect::<Attempt<Grid>>()?;
        let (rows, cols) = (self.algebra.partition(&heights)?, self.algebra.partition(&widths)?);
        self.algebra.assemble(&rows, &grid, &cols)
    }

    fn require_inside(&mut self, shape: Shape, at: &[Poly; 2]) -> Attempt<()> {
        let algebra = &self.algebra;
        let is_inside = |(at, extent)| algebra.is_between(at, &Poly::one(), &algebra.poly(extent));
        let is_safe = !self.unguarded || at.iter().zip([shape.rows, shape.cols]).all(is_inside);
        if is_safe { Ok(()) } else { Err(Stuck) }
    }

    pub fn entry(&mut self, matrix: &Poly, shape: Shape, [row, col]: [&Poly; 2]) -> Attempt<Poly> {
        let (row, col) = (self.algebra.unit(shape.rows, row), self.algebra.unit(shape.cols, col));
        self.algebra.product(&[&self.algebra.transpose(&row), matrix, &col])
    }

    pub fn with_variable<T>(
        &mut self,
        var: VarId,
        value: &Poly,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.variables.push((var, self.algebra.keep(value.clone())));
        let result = work(self);
        self.variables.pop();
        result
    }

    /// Runs `body` on a new index.
    pub fn with_index<T>(
        &mut self,
        extent: Extent,
        body: impl FnOnce(&mut Self, &Poly) -> Attempt<T>,
    ) -> Attempt<(Atom, T)> {
        let index = self.algebra.free_index(extent, &self.indices);
        self.indices.push(index);
        let result = body(self, &Poly::atom(index));
        self.indices.pop();
        Ok((index, result?))
    }

    /// The sum of `term` from one to the extent.
    pub fn sum_over(
        &mut self,
        extent: Extent,
        mut term: impl FnMut(&mut Self, &Poly) -> Attempt<Poly>,
    ) -> Attempt<Poly> {
        let count =
            self.algebra.short_extent(extent).filter(|&count| count == 1 || self.algebra.entrywise);
        let Some(count) = count else {
            let (index, body) = self.with_index(extent, term)?;
            return self.algebra.sum(index, &body);
        };
        let mut sum = Poly::zero();
        for position in 1..=count {
            sum.add(term(self, &Poly::integer(position))?);
        }
        Ok(sum)
    }

    fn diagonal(
        &mut self,
        extent: Extent,
        mut entry: impl FnMut(&mut Self, &Poly) -> Attempt<Poly>,
    ) -> Attempt<Poly> {
        self.sum_over(extent, |this, at| {
            let (entry, unit) = (entry(this, at)?, this.algebra.unit(extent, at));
            this.algebra.product(&[&entry, &unit, &this.algebra.transpose(&unit)])
        })
    }

    pub fn tabulate(
        &mut self,
        shape: Shape,
        mut entry: impl FnMut(&mut Self, [&Poly; 2]) -> Attempt<Poly>,
    ) -> Attempt<Poly> {
        self.sum_over_entries(shape, |this, at, unit| {
            let entry = entry(this, at)?;
            this.algebra.mul(&entry, &unit)
        })
    }

    /// The sum of `term` over each position, given also as the matrix with a single one there.
    fn sum_over_entries(
        &mut self,
        shape: Shape,
        mut term: impl FnMut(&mut Self, [&Poly; 2], Poly) -> Attempt<Poly>,
    ) -> Attempt<Poly> {
        self.sum_over(shape.rows, |this, row| {
            this.sum_over(shape.cols, |this, col| {
                let (left, right) =
                    (this.algebra.unit(shape.rows, row), this.algebra.unit(shape.cols, col));
                let unit = this.algebra.mul(&left, &this.algebra.transpose(&right))?;
                term(this, [row, col], unit)
            })
        })
    }
}
