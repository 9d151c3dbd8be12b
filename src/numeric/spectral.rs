//! Eigenvalues of symmetric matrices, and real powers of positive definite ones.
//!
//! Jacobi's method finds approximate eigenvectors, with no regard to rounding. The enclosure is
//! then proved from how nearly they diagonalise the matrix.

use nalgebra::DMatrix;

use super::ball::{Ball, Magnitude};
use super::fault::Trouble;
use super::linear::{check_definite, product, set_identity};
use super::scalar;

/// Convergence is quadratic, so this is ample at any precision.
const MAX_SWEEPS: usize = 24;

/// Falling. By Weyl's inequality each is within the residual of a sorted diagonal entry.
pub fn eigenvalues<B: Ball>(matrix: &DMatrix<B>) -> Result<Vec<B>, Trouble> {
    if !may_be_symmetric(matrix) {
        return Err(Trouble::NotSymmetric);
    }
    let (_, mut values, residual) = diagonalised(matrix);
    for end in 1..values.len() {
        for at in (0..end).rev() {
            if (values[at] - values[at + 1]).midpoint().is_negative() {
                values.swap(at, at + 1);
            }
        }
    }
    Ok(values.into_iter().map(|value| value.widened(residual)).collect())
}

fn may_be_symmetric<B: Ball>(matrix: &DMatrix<B>) -> bool {
    (0..matrix.nrows()).all(|i| (0..i).all(|j| !(matrix[(i, j)] - matrix[(j, i)]).excludes_zero()))
}

/// An orthogonal basis, the diagonal in that basis, and the norm of all else.
fn diagonalised<B: Ball>(matrix: &DMatrix<B>) -> (DMatrix<B>, Vec<B>, Magnitude) {
    let basis = enclose_orthogonal(&eigenvectors(matrix));
    let rotated = product(&basis.transpose(), &product(matrix, &basis));
    let values: Vec<B> = (0..matrix.nrows()).map(|i| rotated[(i, i)].midpoint()).collect();
    let residual = distance_from_diagonal(&rotated, |i| values[i]);
    (basis, values, residual)
}

pub fn real_power<B: Ball>(matrix: &DMatrix<B>, exponent: B) -> Result<DMatrix<B>, Trouble> {
    let n = matrix.nrows();
    if !may_be_symmetric(matrix) {
        return Err(Trouble::NotSpd);
    }
    check_definite(matrix.clone())?;
    let (basis, values, residual) = diagonalised(matrix);

    // In the Frobenius norm, a function of symmetric matrices is no steeper than it is on an
    // interval that holds their eigenvalues. This one is steepest at an end.
    let (mut slope, mut powers) = (Magnitude::ZERO, Vec::with_capacity(n));
    for &value in &values {
        let range = value.widened(residual);
        if !range.is_positive() {
            return Err(Trouble::Unsure);
        }
        let power = scalar::power(range, exponent)?;
        slope = slope.max(exponent.upper() * power.upper() / range.lower());
        powers.push(power);
    }
    let middle = DMatrix::from_fn(n, n, |i, j| {
        if i == j { powers[i] } else { B::ZERO }.widened(slope * residual)
    });
    Ok(product(&basis, &product(&middle, &basis.transpose())))
}

/// At least the Frobenius norm of the matrix less a diagonal one.
fn distance_from_diagonal<B: Ball>(
    matrix: &DMatrix<B>,
    diagonal: impl Fn(usize) -> B,
) -> Magnitude {
    let n = matrix.nrows();
    let excess = |i, j| if i == j { matrix[(i, j)] - diagonal(i) } else { matrix[(i, j)] }.upper();
    (0..n * n).fold(Magnitude::ZERO, |sum, index| sum + excess(index % n, index / n))
}

/// Balls that hold an exactly orthogonal matrix: the polar factor of `Q` is within `‖QᵀQ - I‖` of it.
fn enclose_orthogonal<B: Ball>(nearly: &DMatrix<B>) -> DMatrix<B> {
    let defect = distance_from_diagonal(&product(&nearly.transpose(), nearly), |_| B::ONE);
    nearly.map(|entry| entry.widened(defect))
}

fn eigenvectors<B: Ball>(matrix: &DMatrix<B>) -> DMatrix<B> {
    let n = matrix.nrows();
    let mut a = DMatrix::from_fn(n, n, |i, j| matrix[(i.max(j), i.min(j))].midpoint());
    // Where eigenvalues vanish, an entry is small only beside the whole matrix.
    let largest = a.iter().map(|entry| entry.upper()).fold(Magnitude::ZERO, Magnitude::max);
    let floor = largest.scaled(-B::BITS - 16);
    let mut vectors = a.clone();
    set_identity(&mut vectors);
    for _ in 0..MAX_SWEEPS {
        let mut is_diagonal = true;
        for (p, q) in (0..n).flat_map(|q| (0..q).map(move |p| (p, q))) {
            if a[(p, q)].upper()
                <= (a[(p, p)].upper() + a[(q, q)].upper()).scaled(-B::BITS).max(floor)
            {
                continue;
            }
            is_diagonal = false;
            let (cos, sin) = rotation(a[(q, q)] - a[(p, p)], a[(p, q)].scaled(1));
            let rotate = |m: &mut DMatrix<B>, first: (usize, usize), second: (usize, usize)| {
                let (x, y) = (m[first], m[second]);
                m[first] = (cos * x - sin * y).midpoint();
                m[second] = (sin * x + cos * y).midpoint();
            };
            (0..n).for_each(|k| rotate(&mut vectors, (k, p), (k, q)));
            (0..n).for_each(|k| rotate(&mut a, (k, p), (k, q)));
            (0..n).for_each(|k| rotate(&mut a, (p, k), (q, k)));
            (a[(p, q)], a[(q, p)]) = (B::ZERO, B::ZERO);
        }
        if is_diagonal {
            break;
        }
    }
    vectors
}

/// The cosine and sine of the smaller angle whose double has the tangent `rise / run`.
fn rotation<B: Ball>(run: B, rise: B) -> (B, B) {
    let (run, length) = (run.midpoint(), (run * run + rise * rise).sqrt());
    let tangent = rise * if run.is_negative() { run - length } else { run + length }.recip();
    let cos = (B::ONE + tangent * tangent).sqrt().recip();
    (cos.midpoint(), (tangent * cos).midpoint())
}
