//! The operations. Each is work for every judge, so whatever can be said with these is.

use smallvec::SmallVec;

use super::{Dim, Rational, Shape, SymbolId};

/// A node of an [`Arena`](super::Arena).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

impl Id {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A bound scalar variable. An inner binder may shadow an outer one of the same id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VarId(pub u32);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Number(Rational),
    Pi,
    /// The imaginary unit.
    Imaginary,
    /// A size that is no constant, as a number.
    Size(Dim),
    Var(VarId),
    /// A symbol, or the member of a family at these indices. Outside the family it is undefined.
    Symbol(SymbolId, Vec<Id>),
    /// An arbitrary smooth function.
    Apply(Application),
    /// Never 1×1, nor is `Zero` or `Ones`: those are numbers.
    Identity(Dim),
    Zero(Shape),
    Ones(Shape),
    Add(Id, Id),
    Neg(Id),
    /// A scalar times anything. If just one factor of a product is a scalar, it comes first.
    Scale(Id, Id),
    /// The matrix product of two values, neither of them a scalar.
    Mul(Id, Id),
    /// Of a square matrix, or a scalar.
    Inverse(Id),
    Transpose(Id),
    /// A scalar or square base and a scalar exponent. An exponent that is not whole needs a
    /// positive scalar (or zero, if the exponent is positive) or an SPD matrix. `0^0` is 1.
    Power(Id, Id),
    Det(Id),
    Trace(Id),
    /// The diagonal matrix of a column.
    Diag(Id),
    /// A matrix's columns, stacked.
    Vec(Id),
    Kronecker(Id, Id),
    Hadamard(Id, Id),
    /// Applied to each entry.
    Map(Function, Id),
    /// Of each entry.
    Part(Part, Id),
    Routine(Routine, Id),
    /// The entry at a row and a column, counted from 1. Outside the matrix it is undefined.
    Entry(Id, Id, Id),
    /// Rows of blocks.
    Blocks(Vec<Vec<Id>>),
    /// The column `body` for `var` = 1, …, `count`, side by side.
    Columns {
        var: VarId,
        count: Dim,
        body: Id,
    },
    /// Zero when the range is empty.
    Sum(Series),
    /// Of scalars or square matrices, in ascending order. One when the range is empty.
    Product(Series),
    /// The Kronecker delta of two whole numbers.
    Delta(Id, Id),
    /// A scalar integral in one variable, or an infinite sum, left to quadrature.
    Integral(Integral),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Series {
    pub var: VarId,
    /// Whole numbers, both included.
    pub from: Id,
    pub to: Id,
    pub body: Id,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integral {
    pub var: VarId,
    /// `None` is minus infinity here, and plus infinity in `to`.
    pub from: Option<Id>,
    pub to: Option<Id>,
    pub body: Id,
    /// It is the sum over the whole numbers from `from` on, and has no upper limit.
    pub over_integers: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Application {
    /// The symbol's domain and shape are those of the result.
    pub function: SymbolId,
    pub arguments: Vec<Id>,
    /// One list for each derivative taken, holding a direction for each argument.
    pub directions: Vec<Vec<Id>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Function {
    Exp,
    Ln,
    Abs,
    Sign,
    Sin,
    Cos,
    Atan,
    Erf,
    /// `ln Γ(x)`, for `x > 0`.
    LnGamma,
    /// The `n`th derivative of the digamma function, for `x > 0`.
    Polygamma(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Real,
    Imaginary,
    Conjugate,
}

/// A function of a whole matrix that no formula gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Routine {
    /// The angle of the point `[x, y]`, above -π and at most π.
    Angle,
    /// The `x` of `[x, y]`, which is undefined unless `y` is zero.
    RealValue,
    /// The same, where `y` is the size of a pole.
    Finite,
    /// Of `X + iY`, given as `[X, Y]`: its real part over its imaginary part.
    ComplexDeterminant,
    Exp,
    /// Of a symmetric or Hermitian matrix, falling.
    Eigenvalues,
    Rank,
    PseudoInverse,
}

/// Calls `visit` with a reference to each child in order, which is as mutable as that to `op`.
macro_rules! each_child {
    ($op:expr, $visit:ident) => {
        match $op {
            Op::Number(_) | Op::Pi | Op::Imaginary | Op::Size(_) | Op::Var(_) => {}
            Op::Identity(_) | Op::Zero(_) | Op::Ones(_) => {}
            Op::Symbol(_, indices) => indices.into_iter().for_each($visit),
            Op::Apply(Application { arguments, directions, .. }) => {
                arguments.into_iter().chain(directions.into_iter().flatten()).for_each($visit)
            }
            Op::Neg(a) | Op::Inverse(a) | Op::Transpose(a) | Op::Det(a) | Op::Trace(a) => $visit(a),
            Op::Diag(a) | Op::Vec(a) | Op::Map(_, a) | Op::Part(_, a) => $visit(a),
            Op::Routine(_, a) | Op::Columns { body: a, .. } => $visit(a),
            Op::Add(a, b)
            | Op::Scale(a, b)
            | Op::Mul(a, b)
            | Op::Power(a, b)
            | Op::Kronecker(a, b)
            | Op::Hadamard(a, b)
            | Op::Delta(a, b) => {
                $visit(a);
                $visit(b)
            }
            Op::Entry(a, row, col) => [a, row, col].into_iter().for_each($visit),
            Op::Blocks(rows) => rows.into_iter().flatten().for_each($visit),
            Op::Sum(Series { from, to, body, .. }) | Op::Product(Series { from, to, body, .. }) => {
                [from, to, body].into_iter().for_each($visit)
            }
            Op::Integral(Integral { from, to, body, .. }) => {
                from.into_iter().chain(to).chain([body]).for_each($visit)
            }
        }
    };
}

impl Op {
    /// The variable that this operation binds, and the one child in which it is bound.
    pub fn binder(&self) -> Option<(VarId, Id)> {
        match *self {
            Self::Columns { var, body, .. }
            | Self::Sum(Series { var, body, .. })
            | Self::Product(Series { var, body, .. })
            | Self::Integral(Integral { var, body, .. }) => Some((var, body)),
            _ => None,
        }
    }

    /// The symbol or the arbitrary function that this operation names.
    pub fn symbol(&self) -> Option<SymbolId> {
        match *self {
            Self::Symbol(symbol, _) | Self::Apply(Application { function: symbol, .. }) => {
                Some(symbol)
            }
            _ => None,
        }
    }

    /// The children from left to right; a binder's body comes last.
    pub fn children(&self) -> SmallVec<[Id; 3]> {
        let mut children = SmallVec::new();
        self.for_each_child(|child| children.push(child));
        children
    }

    #[inline]
    pub fn for_each_child(&self, mut visit: impl FnMut(Id)) {
        let mut visit = |id: &Id| visit(*id);
        each_child!(self, visit)
    }

    /// The same operation on other children, which are asked for in the order of [`Self::children`].
    pub fn map(&self, mut child: impl FnMut(Id) -> Id) -> Self {
        let (mut op, mut replace) = (self.clone(), |id: &mut Id| *id = child(*id));
        each_child!(&mut op, replace);
        op
    }

    /// The same binder over another variable and body.
    pub(super) fn rebound(&self, new_var: VarId, new_body: Id) -> Self {
        let mut op = self.clone();
        if let Self::Columns { var, body, .. }
        | Self::Sum(Series { var, body, .. })
        | Self::Product(Series { var, body, .. })
        | Self::Integral(Integral { var, body, .. }) = &mut op
        {
            (*var, *body) = (new_var, new_body);
        }
        op
    }
}
