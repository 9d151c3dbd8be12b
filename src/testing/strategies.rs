//! A proptest strategy for each kind. Entries are near one in size, and shrink by rounding.

use nalgebra::{DMatrix, DVector};
use proptest::strategy::Strategy;

use crate::numeric::{Kind, Matrices};

#[track_caller]
fn matrices(kind: Kind, rows: usize, cols: usize) -> Matrices {
    assert!(rows > 0 && cols > 0, "a size must be at least 1");
    Matrices { kind, rows, cols }
}

fn scalars(kind: Kind) -> impl Strategy<Value = f64> + Clone {
    matrices(kind, 1, 1).prop_map(|matrix| matrix[0])
}

#[track_caller]
fn vectors(kind: Kind, n: usize) -> impl Strategy<Value = DVector<f64>> + Clone {
    matrices(kind, n, 1).prop_map(|matrix| matrix.column(0).into_owned())
}

/// Numbers of either sign.
pub fn real() -> impl Strategy<Value = f64> + Clone {
    scalars(Kind::Real)
}

/// Numbers above zero.
pub fn positive() -> impl Strategy<Value = f64> + Clone {
    scalars(Kind::Positive)
}

/// Columns with entries of either sign.
pub fn vector(n: usize) -> impl Strategy<Value = DVector<f64>> + Clone {
    vectors(Kind::Real, n)
}

/// Columns with entries above zero.
pub fn positive_vector(n: usize) -> impl Strategy<Value = DVector<f64>> + Clone {
    vectors(Kind::Positive, n)
}

/// Columns with entries above zero that sum to one, up to rounding.
pub fn simplex(n: usize) -> impl Strategy<Value = DVector<f64>> + Clone {
    vectors(Kind::Simplex, n)
}

/// Dense matrices with no structure.
pub fn matrix(rows: usize, cols: usize) -> impl Strategy<Value = DMatrix<f64>> + Clone {
    matrices(Kind::Real, rows, cols)
}

/// Symmetric matrices, with eigenvalues of either sign.
pub fn symmetric(n: usize) -> impl Strategy<Value = DMatrix<f64>> + Clone {
    matrices(Kind::Symmetric, n, n)
}

/// Symmetric positive definite matrices.
///
/// ```
/// use derivcheck::proptest::prelude::*;
/// use derivcheck::testing::spd;
///
/// proptest!(|(a in (1..6usize).prop_flat_map(spd))| prop_assert!(a.cholesky().is_some()));
/// ```
pub fn spd(n: usize) -> impl Strategy<Value = DMatrix<f64>> + Clone {
    matrices(Kind::Spd, n, n)
}

/// Diagonal matrices with entries of either sign.
pub fn diagonal(n: usize) -> impl Strategy<Value = DMatrix<f64>> + Clone {
    matrices(Kind::Diagonal, n, n)
}

/// Diagonal matrices with a diagonal above zero.
pub fn positive_diagonal(n: usize) -> impl Strategy<Value = DMatrix<f64>> + Clone {
    matrices(Kind::PositiveDiagonal, n, n)
}

/// Cholesky factors: lower triangular, with a diagonal above zero.
pub fn lower(n: usize) -> impl Strategy<Value = DMatrix<f64>> + Clone {
    matrices(Kind::Lower, n, n)
}

/// Orthogonal matrices, up to rounding, of either determinant.
pub fn orthogonal(n: usize) -> impl Strategy<Value = DMatrix<f64>> + Clone {
    matrices(Kind::Orthogonal, n, n)
}
