//! Functions of a whole matrix that no formula gives.

use std::cmp::Ordering;

use nalgebra::DMatrix;

use super::ball::{Ball, Magnitude};
use super::fault::Trouble;
use super::linear::{self, product, set_identity};
use super::operation::Meter;
use super::{scalar, spectral};
use crate::expr::{Function, Routine};

/// No exponential is taken of a matrix whose norm has more bits.
const LARGEST_NORM_BITS: i64 = 60;

pub fn compute<B: Ball>(
    routine: Routine,
    a: &DMatrix<B>,
    out: &mut DMatrix<B>,
    meter: &mut Meter<B>,
) -> Result<(), Trouble> {
    let (rows, cube) = (a.nrows() as u64, (a.nrows().max(a.ncols()) as u64).pow(3));
    meter.charge(match routine {
        Routine::Angle => scalar::cost::<B>(Function::Atan),
        Routine::RealValue | Routine::Finite => 1,
        Routine::ComplexDeterminant => 2 * rows.pow(4),
        Routine::Exp => cube * 3 * B::BITS.isqrt() as u64,
        Routine::Eigenvalues => cube * 60,
        Routine::Rank | Routine::PseudoInverse => cube * 6,
    })?;
    match routine {
        Routine::Angle => out[0] = angle(a[0], a[1])?,
        Routine::RealValue if a[1].excludes_zero() => return Err(Trouble::NotReal),
        Routine::Finite if a[1].excludes_zero() => return Err(Trouble::Diverges),
        Routine::Finite => out[0] = a[0],
        Routine::RealValue => out[0] = a[0].widened(a[1].upper()),
        Routine::ComplexDeterminant => out.copy_from_slice(&complex_determinant(a)),
        Routine::Exp => *out = exponential(a)?,
        Routine::Eigenvalues => out.copy_from_slice(&spectral::eigenvalues(a)?),
        Routine::Rank => out[0] = B::integer(pivots(a)?.len() as i64),
        Routine::PseudoInverse => *out = pseudo_inverse(a)?,
    }
    Ok(())
}

/// A ball that straddles the negative axis has no narrow angle.
fn angle<B: Ball>(x: B, y: B) -> Result<B, Trouble> {
    let is_flat = x.excludes_zero() && x.outweighs(y);
    let right_angle = B::pi().scaled(-1);
    match (x.sign(), y.sign()) {
        (Some(Ordering::Equal), Some(Ordering::Equal)) => Err(Trouble::Singular),
        (Some(Ordering::Less), Some(Ordering::Equal)) => Ok(B::pi()),
        (Some(Ordering::Greater), _) if is_flat => Ok((y * x.recip()).atan()),
        (_, Some(Ordering::Greater)) => Ok(right_angle - (x * y.recip()).atan()),
        (_, Some(Ordering::Less)) => Ok(-right_angle - (x * y.recip()).atan()),
        _ => Err(Trouble::Unsure),
    }
}

/// Of the real and the imaginary part side by side. Bird's method needs no division, so no pivot.
fn complex_determinant<B: Ball>(parts: &DMatrix<B>) -> [B; 2] {
    let n = parts.nrows();
    let (real, imaginary) = (parts.columns(0, n).into_owned(), parts.columns(n, n).into_owned());
    let triangle = |x: &DMatrix<B>| {
        DMatrix::from_fn(n, n, |i, j| match i.cmp(&j) {
            Ordering::Less => x[(i, j)],
            Ordering::Equal => (i + 1..n).fold(B::ZERO, |sum, k| sum - x[(k, k)]),
            Ordering::Greater => B::ZERO,
        })
    };
    let (mut x, mut y) = (real.clone(), imaginary.clone());
    for _ in 1..n {
        let (u, v) = (triangle(&x), triangle(&y));
        x = product(&v, &imaginary).zip_map(&product(&u, &real), |a, b| a - b);
        y = product(&u, &imaginary).zip_map(&product(&v, &real), |a, b| -a - b);
    }
    [x[0], y[0]]
}

/// A Taylor polynomial of the matrix halved many times, with its remainder, squared as often.
fn exponential<B: Ball>(a: &DMatrix<B>) -> Result<DMatrix<B>, Trouble> {
    let row_sum = |row: usize| a.row(row).iter().fold(Magnitude::ZERO, |sum, x| sum + x.upper());
    let norm = (0..a.nrows()).map(row_sum).fold(Magnitude::ZERO, Magnitude::max);
    let mut sum = a.clone();
    set_identity(&mut sum);
    if norm.is_zero() {
        return Ok(sum);
    }
    if !norm.is_finite() || norm.log2() > LARGEST_NORM_BITS {
        return Err(Trouble::Overflow);
    }
    let halvings = (norm.log2() + 1 + B::BITS.isqrt() / 2).max(0);
    let (small, norm) = (a.map(|x| x.scaled(-halvings)), norm.scaled(-halvings));
    let (mut term, mut bound, mut order) = (sum.clone(), norm, 1);
    while bound.log2() > -B::BITS - 2 {
        term = product(&term, &small).map(|x| x.over(order));
        sum = sum.zip_map(&term, |a, b| a + b);
        order += 1;
        bound = (bound * norm).scaled(-i64::from(order.ilog2()));
    }
    // The terms that are left fall by more than half each.
    let sum = sum.map(|x| x.widened(bound.scaled(1)));
    let power = (0..halvings).fold(sum, |power, _| product(&power, &power));
    if power.iter().all(|x| x.is_finite()) { Ok(power) } else { Err(Trouble::Overflow) }
}

/// The rows and columns of a largest invertible submatrix. No ball shows that what elimination leaves
/// is zero; it is taken to be once it vanishes to half the bits of a long one.
fn pivots<B: Ball>(a: &DMatrix<B>) -> Result<Vec<(usize, usize)>, Trouble> {
    let scale = a.iter().map(|x| x.upper()).fold(Magnitude::ONE, Magnitude::max);
    let (mut rest, mut pivots) = (a.clone(), Vec::new());
    loop {
        let certain = (0..rest.len()).filter(|&at| rest[at].excludes_zero());
        let Some(at) = certain.reduce(|a, b| if rest[b].outweighs(rest[a]) { b } else { a }) else {
            let vanishes =
                |x: &B| x.is_zero() || (B::BITS > 64 && x.upper() < scale.scaled(-B::BITS / 2));
            return if rest.iter().all(vanishes) { Ok(pivots) } else { Err(Trouble::Unsure) };
        };
        let (row, col, over) = (at % a.nrows(), at / a.nrows(), rest[at].recip());
        pivots.push((row, col));
        rest = DMatrix::from_fn(a.nrows(), a.ncols(), |i, j| match i == row || j == col {
            true => B::ZERO,
            false => rest[(i, j)] - rest[(i, col)] * over * rest[(row, j)],
        });
    }
}

/// `Rᵀ (Cᵀ A Rᵀ)⁻¹ Cᵀ`, where `R` and `C` are the pivots' rows and columns.
fn pseudo_inverse<B: Ball>(a: &DMatrix<B>) -> Result<DMatrix<B>, Trouble> {
    let pivots = pivots(a)?;
    if pivots.is_empty() {
        return Ok(DMatrix::from_element(a.ncols(), a.nrows(), B::ZERO));
    }
    let rows = DMatrix::from_fn(a.ncols(), pivots.len(), |i, k| a[(pivots[k].0, i)]);
    let cols = DMatrix::from_fn(pivots.len(), a.nrows(), |k, j| a[(j, pivots[k].1)]);
    let mut core = product(&cols, &product(a, &rows));
    linear::invert(&mut core)?;
    Ok(product(&rows, &product(&core, &cols)))
}
