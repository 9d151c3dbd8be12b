//! Constructors. The caller has checked the shapes; these only work out the result's.
//!
//! They simplify just where that keeps both the value and the domain: `0 · ln x` stays as it is.

use super::{
    Application, Arena, Dim, Function, Id, Integral, Op, Rational, Series, Shape, SymbolId, VarId,
};

impl Arena {
    /// Builds any operation through its own constructor.
    pub fn make(&mut self, op: Op) -> Id {
        match op {
            Op::Number(_) | Op::Pi | Op::Var(_) | Op::Integral(_) => self.intern(op, Shape::SCALAR),
            Op::Imaginary => self.imaginary_unit(),
            Op::Size(dim) => self.size_value(dim),
            Op::Symbol(symbol, _) | Op::Apply(Application { function: symbol, .. }) => {
                let shape = self.symbol(symbol).shape;
                self.intern(op, shape)
            }
            Op::Identity(dim) => self.identity(dim),
            Op::Zero(shape) => self.zero(shape),
            Op::Ones(shape) => self.ones(shape),
            Op::Add(a, b) => self.add(a, b),
            Op::Neg(a) => self.neg(a),
            Op::Scale(a, b) | Op::Mul(a, b) => self.mul(a, b),
            Op::Inverse(a) => self.inverse(a),
            Op::Transpose(a) => self.transpose(a),
            Op::Power(a, b) => self.power(a, b),
            Op::Det(a) => self.det(a),
            Op::Trace(a) => self.trace(a),
            Op::Diag(a) => self.diag(a),
            Op::Vec(a) => self.vec(a),
            Op::Kronecker(a, b) => self.kronecker(a, b),
            Op::Hadamard(a, b) => self.hadamard(a, b),
            Op::Map(function, a) => self.map(function, a),
            Op::Part(part, a) => self.part(part, a),
            Op::Routine(routine, a) => self.routine(routine, a),
            Op::Entry(a, row, col) => self.entry(a, row, col),
            Op::Blocks(rows) => self.blocks(rows),
            Op::Columns { var, count, body } => self.columns(var, count, body),
            Op::Sum(series) | Op::Product(series) => self.intern(op, self.shape(series.body)),
            Op::Delta(a, b) => self.delta(a, b),
        }
    }

    pub fn number(&mut self, value: Rational) -> Id {
        self.make(Op::Number(value))
    }

    pub fn integer(&mut self, value: i64) -> Id {
        self.number(value.into())
    }

    pub fn fraction(&mut self, numerator: i64, denominator: u64) -> Id {
        self.number(Rational::from_parts(numerator.into(), denominator.into()))
    }

    pub fn pi(&mut self) -> Id {
        self.make(Op::Pi)
    }

    pub fn size_value(&mut self, dim: Dim) -> Id {
        match self.polynomial(dim).as_constant() {
            Some(value) => self.integer(value),
            None => self.intern(Op::Size(dim), Shape::SCALAR),
        }
    }

    pub fn var(&mut self, var: VarId) -> Id {
        self.make(Op::Var(var))
    }

    /// A symbol that is no family.
    pub fn value_of(&mut self, symbol: SymbolId) -> Id {
        self.make(Op::Symbol(symbol, Vec::new()))
    }

    pub fn identity(&mut self, dim: Dim) -> Id {
        self.filled(Op::Identity(dim), Shape::square(dim), 1)
    }

    pub fn zero(&mut self, shape: Shape) -> Id {
        self.filled(Op::Zero(shape), shape, 0)
    }

    pub fn ones(&mut self, shape: Shape) -> Id {
        self.filled(Op::Ones(shape), shape, 1)
    }

    fn filled(&mut self, op: Op, shape: Shape, scalar: i64) -> Id {
        if shape.is_scalar() { self.integer(scalar) } else { self.intern(op, shape) }
    }

    pub fn add(&mut self, a: Id, b: Id) -> Id {
        match (self.as_number(a), self.as_number(b)) {
            (Some(x), Some(y)) if is_short(x) && is_short(y) => self.number(x + y),
            _ if self.is_zero(a) => b,
            _ if self.is_zero(b) => a,
            _ => self.intern(Op::Add(a, b), self.shape(a)),
        }
    }

    pub fn neg(&mut self, a: Id) -> Id {
        match self.op(a) {
            Op::Number(x) => self.number(-x),
            Op::Neg(inner) => *inner,
            Op::Zero(_) => a,
            _ => self.intern(Op::Neg(a), self.shape(a)),
        }
    }

    pub fn sub(&mut self, a: Id, b: Id) -> Id {
        let negated = self.neg(b);
        self.add(a, negated)
    }

    /// The product, in which a 1×1 factor is a scalar.
    pub fn mul(&mut self, a: Id, b: Id) -> Id {
        let (left, right) = (self.shape(a), self.shape(b));
        match (self.as_number(a), self.as_number(b)) {
            (Some(x), Some(y)) if is_short(x) && is_short(y) => self.number(x * y),
            (Some(x), _) if x.is_one() => b,
            (_, Some(y)) if y.is_one() => a,
            _ if left.is_scalar() => self.intern(Op::Scale(a, b), right),
            _ if right.is_scalar() => self.intern(Op::Scale(b, a), left),
            _ => self.intern(Op::Mul(a, b), Shape::new(left.rows, right.cols)),
        }
    }

    /// Anything over a scalar.
    pub fn div(&mut self, a: Id, b: Id) -> Id {
        let reciprocal = self.inverse(b);
        self.mul(a, reciprocal)
    }

    pub fn inverse(&mut self, a: Id) -> Id {
        match self.op(a) {
            Op::Number(x) if !x.is_zero() => self.number(Rational::ONE / x),
            Op::Identity(_) => a,
            _ => self.intern(Op::Inverse(a), self.shape(a)),
        }
    }

    pub fn transpose(&mut self, a: Id) -> Id {
        let shape = self.shape(a).transposed();
        match *self.op(a) {
            _ if shape.is_scalar() => a,
            Op::Transpose(inner) => inner,
            Op::Identity(_) => a,
            Op::Zero(_) => self.zero(shape),
            _ => self.intern(Op::Transpose(a), shape),
        }
    }

    pub fn power(&mut self, base: Id, exponent: Id) -> Id {
        match self.as_integer(exponent) {
            Some(1) => base,
            Some(-1) => self.inverse(base),
            _ => self.intern(Op::Power(base, exponent), self.shape(base)),
        }
    }

    pub fn powi(&mut self, base: Id, exponent: i64) -> Id {
        let exponent = self.integer(exponent);
        self.power(base, exponent)
    }

    pub fn sqrt(&mut self, a: Id) -> Id {
        let half = self.fraction(1, 2);
        self.power(a, half)
    }

    pub fn det(&mut self, a: Id) -> Id {
        if self.is_scalar(a) { a } else { self.intern(Op::Det(a), Shape::SCALAR) }
    }

    pub fn trace(&mut self, a: Id) -> Id {
        if self.is_scalar(a) { a } else { self.intern(Op::Trace(a), Shape::SCALAR) }
    }

    pub fn diag(&mut self, column: Id) -> Id {
        let shape = Shape::square(self.shape(column).rows);
        if shape.is_scalar() { column } else { self.intern(Op::Diag(column), shape) }
    }

    pub fn vec(&mut self, a: Id) -> Id {
        let shape = self.shape(a);
        if shape.is_column() {
            return a;
        }
        let rows = self.dim_product(shape.rows, shape.cols);
        self.intern(Op::Vec(a), Shape::column(rows))
    }

    pub fn kronecker(&mut self, a: Id, b: Id) -> Id {
        let (left, right) = (self.shape(a), self.shape(b));
        if left.is_scalar() || right.is_scalar() {
            return self.mul(a, b);
        }
        let shape = Shape::new(
            self.dim_product(left.rows, right.rows),
            self.dim_product(left.cols, right.cols),
        );
        self.intern(Op::Kronecker(a, b), shape)
    }

    pub fn hadamard(&mut self, a: Id, b: Id) -> Id {
        if self.is_scalar(a) {
            self.mul(a, b)
        } else {
            self.intern(Op::Hadamard(a, b), self.shape(a))
        }
    }

    pub fn map(&mut self, function: Function, a: Id) -> Id {
        match (function, self.op(a)) {
            (Function::Ln, Op::Map(Function::Exp, inner)) if !self.is_complex(a) => *inner,
            _ => self.intern(Op::Map(function, a), self.shape(a)),
        }
    }

    pub fn exp(&mut self, a: Id) -> Id {
        self.map(Function::Exp, a)
    }

    pub fn ln(&mut self, a: Id) -> Id {
        self.map(Function::Ln, a)
    }

    pub fn entry(&mut self, a: Id, row: Id, col: Id) -> Id {
        if self.is_scalar(a) && self.as_integer(row) == Some(1) && row == col {
            return a;
        }
        self.intern(Op::Entry(a, row, col), Shape::SCALAR)
    }

    /// The entry of a column or a row.
    pub fn component(&mut self, vector: Id, index: Id) -> Id {
        let one = self.integer(1);
        if self.shape(vector).is_column() {
            self.entry(vector, index, one)
        } else {
            self.entry(vector, one, index)
        }
    }

    /// From rows that are not empty and equally long.
    pub fn blocks(&mut self, rows: Vec<Vec<Id>>) -> Id {
        if let [row] = rows.as_slice()
            && let [only] = row.as_slice()
        {
            return *only;
        }
        let heights: Vec<_> = rows.iter().map(|row| self.shape(row[0]).rows).collect();
        let widths: Vec<_> = rows[0].iter().map(|&block| self.shape(block).cols).collect();
        let shape = Shape::new(self.dim_sum(heights), self.dim_sum(widths));
        self.intern(Op::Blocks(rows), shape)
    }

    pub fn columns(&mut self, var: VarId, count: Dim, body: Id) -> Id {
        if count == Dim::ONE {
            let one = self.integer(1);
            return self.substitute_var(body, var, one);
        }
        self.intern(Op::Columns { var, count, body }, Shape::new(self.shape(body).rows, count))
    }

    /// The column whose entry at `var` is the scalar `body`.
    pub fn column_of(&mut self, var: VarId, count: Dim, body: Id) -> Id {
        let row = self.columns(var, count, body);
        self.transpose(row)
    }

    /// The matrix whose entries `entry` makes from their row and column.
    pub fn tabulate(&mut self, shape: Shape, entry: impl FnOnce(&mut Self, Id, Id) -> Id) -> Id {
        let (i, j) = (self.fresh_var(), self.fresh_var());
        let (row, col) = (self.var(i), self.var(j));
        let body = entry(self, row, col);
        let column = self.column_of(i, shape.rows, body);
        self.columns(j, shape.cols, column)
    }

    /// The column with a one at `index` and zeros elsewhere.
    pub fn unit_vector(&mut self, rows: Dim, index: Id) -> Id {
        self.tabulate(Shape::column(rows), |arena, row, _| arena.delta(row, index))
    }

    pub fn sum(&mut self, var: VarId, from: Id, to: Id, body: Id) -> Id {
        self.make(Op::Sum(Series { var, from, to, body }))
    }

    pub fn product(&mut self, var: VarId, from: Id, to: Id, body: Id) -> Id {
        self.make(Op::Product(Series { var, from, to, body }))
    }

    pub fn integral(&mut self, var: VarId, from: Option<Id>, to: Option<Id>, body: Id) -> Id {
        self.make(Op::Integral(Integral { var, from, to, body, over_integers: false }))
    }

    /// The sum of a scalar over the whole numbers from `from` on.
    pub fn endless_sum(&mut self, var: VarId, from: Id, body: Id) -> Id {
        let (from, to) = (Some(from), None);
        self.make(Op::Integral(Integral { var, from, to, body, over_integers: true }))
    }

    pub fn delta(&mut self, a: Id, b: Id) -> Id {
        match (self.as_integer(a), self.as_integer(b)) {
            (Some(x), Some(y)) => self.integer((x == y).into()),
            _ => self.intern(Op::Delta(a, b), Shape::SCALAR),
        }
    }

    /// The sum of the products of matching entries.
    pub fn inner_product(&mut self, a: Id, b: Id) -> Id {
        let (a, b) =
            if self.shape(a).is_row() { (self.transpose(a), self.transpose(b)) } else { (a, b) };
        let transposed = self.transpose(a);
        let product = self.mul(transposed, b);
        self.trace(product)
    }
}

/// Folding stops at long numbers, or repeated squaring would fill the memory.
fn is_short(value: &Rational) -> bool {
    use dashu_base::BitTest;
    value.numerator().bit_len() + value.denominator().bit_len() < 1024
}
