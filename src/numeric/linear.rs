//! Linear algebra on matrices of balls. Results go into a matrix that already has their shape.

use nalgebra::{DMatrix, Dyn, VecStorage};
use smallvec::SmallVec;

use super::ball::{Ball, Magnitude};
use super::fault::Trouble;

/// Gives the matrix a shape and leaves its entries arbitrary, keeping its allocation.
#[inline]
pub fn reshape<B: Ball>(matrix: &mut DMatrix<B>, rows: usize, cols: usize) {
    if matrix.shape() != (rows, cols) {
        resize(matrix, rows, cols);
    }
}

fn resize<B: Ball>(matrix: &mut DMatrix<B>, rows: usize, cols: usize) {
    let mut entries: Vec<B> = std::mem::take(&mut matrix.data).into();
    entries.resize(rows * cols, B::ZERO);
    matrix.data = VecStorage::new(Dyn(rows), Dyn(cols), entries);
}

#[inline]
pub fn tabulate<B: Ball>(out: &mut DMatrix<B>, entry: impl Fn(usize, usize) -> B) {
    let rows = out.nrows();
    let (mut row, mut col) = (0, 0);
    for value in out.as_mut_slice() {
        *value = entry(row, col);
        (row, col) = if row + 1 == rows { (0, col + 1) } else { (row + 1, col) };
    }
}

pub fn set_identity<B: Ball>(out: &mut DMatrix<B>) {
    tabulate(out, |row, col| if row == col { B::ONE } else { B::ZERO });
}

/// Calls an `#[inline(always)]` function with the usual sizes as constants, which unrolls its loops.
macro_rules! unrolled {
    ($function:ident($size:expr, $($argument:expr),*)) => {
        match $size {
            1 if B::BITS <= 64 => $function(1, $($argument),*),
            2 if B::BITS <= 64 => $function(2, $($argument),*),
            3 if B::BITS <= 64 => $function(3, $($argument),*),
            4 if B::BITS <= 64 => $function(4, $($argument),*),
            5 if B::BITS <= 64 => $function(5, $($argument),*),
            size => $function(size, $($argument),*),
        }
    };
}

pub fn multiply<B: Ball>(out: &mut DMatrix<B>, a: &DMatrix<B>, b: &DMatrix<B>) {
    unrolled!(multiply_entries(
        a.ncols(),
        a.nrows(),
        out.as_mut_slice(),
        a.as_slice(),
        b.as_slice()
    ))
}

#[inline(always)]
fn multiply_entries<B: Ball>(inner: usize, rows: usize, out: &mut [B], a: &[B], b: &[B]) {
    let mut position = 0;
    for column in b.chunks_exact(inner) {
        for row in 0..rows {
            out[position] = B::dot((0..inner).map(|k| (a[row + k * rows], column[k])));
            position += 1;
        }
    }
}

pub fn product<B: Ball>(a: &DMatrix<B>, b: &DMatrix<B>) -> DMatrix<B> {
    let mut out = DMatrix::from_element(a.nrows(), b.ncols(), B::ZERO);
    multiply(&mut out, a, b);
    out
}

/// Swaps the column from `k` on that has the largest entry in row `k` into place, and returns it.
/// Elimination goes by columns because those are contiguous.
#[inline(always)]
fn pivot<B: Ball>(entries: &mut [B], n: usize, k: usize) -> usize {
    let larger = |best: usize, col: usize| {
        if entries[col * n + k].outweighs(entries[best * n + k]) { col } else { best }
    };
    let best = (k + 1..n).fold(k, larger);
    if best != k {
        let (left, right) = entries.split_at_mut(best * n);
        left[k * n..][..n].swap_with_slice(&mut right[..n]);
    }
    best
}

/// In place.
pub fn invert<B: Ball>(matrix: &mut DMatrix<B>) -> Result<(), Trouble> {
    /// Elimination in balls loses about a bit for each row, which from this size on is too much.
    const LARGE: usize = 12;
    if let Some(inverse) = (matrix.nrows() >= LARGE).then(|| checked_inverse(matrix)).flatten() {
        *matrix = inverse;
        return Ok(());
    }
    unrolled!(eliminate(matrix.nrows(), matrix.as_mut_slice(), |entry| entry))
}

/// A rough inverse `X`, widened by what its residual `R = I - XA` allows: `A⁻¹ = X + R A⁻¹`.
#[inline(never)]
fn checked_inverse<B: Ball>(matrix: &DMatrix<B>) -> Option<DMatrix<B>> {
    let (n, mut rough) = (matrix.nrows(), matrix.map(B::midpoint));
    eliminate(n, rough.as_mut_slice(), B::midpoint).ok()?;
    let rough = rough.map(B::midpoint);
    let (nearly_one, mut residuals) = (product(&rough, matrix), vec![Magnitude::ZERO; n]);
    for (index, &entry) in nearly_one.iter().enumerate() {
        let excess = if index % n == index / n { entry - B::ONE } else { entry };
        residuals[index % n] = residuals[index % n] + excess.upper();
    }
    let margin =
        Magnitude::ONE.reduced_by(residuals.iter().copied().fold(Magnitude::ZERO, Magnitude::max));
    let height = |col: &[B]| col.iter().map(|x| x.upper()).fold(Magnitude::ZERO, Magnitude::max);
    let heights: Vec<_> = rough.as_slice().chunks(n).map(|col| height(col) / margin).collect();
    let widened = |i: usize, j: usize| rough[(i, j)].widened(residuals[i] * heights[j]);
    (!margin.is_zero()).then(|| DMatrix::from_fn(n, n, widened))
}

/// Gauss–Jordan elimination, which multiplies by what `kept` makes of each entry.
#[inline(always)]
fn eliminate<B: Ball>(n: usize, entries: &mut [B], kept: impl Fn(B) -> B) -> Result<(), Trouble> {
    let entries = &mut entries[..n * n];
    let mut swaps = SmallVec::<[usize; 8]>::new();
    for k in 0..n {
        swaps.push(pivot(entries, n, k));
        if !entries[k * n + k].excludes_zero() {
            let is_singular = (k..n).all(|col| entries[col * n + k].is_zero());
            return Err(if is_singular { Trouble::Singular } else { Trouble::Unsure });
        }
        let (before, rest) = entries.split_at_mut(k * n);
        let (column, after) = rest.split_at_mut(n);
        let scale = std::mem::replace(&mut column[k], B::ONE).recip();
        column.iter_mut().for_each(|entry| *entry = kept(entry.times(scale)));
        for index in 0..n - 1 {
            let other =
                if index < k { &mut before[index * n..] } else { &mut after[(index - k) * n..] };
            let other = &mut other[..n];
            let factor = kept(std::mem::replace(&mut other[k], B::ZERO));
            if !factor.is_zero() {
                for (entry, &unit) in other.iter_mut().zip(&*column) {
                    *entry = entry.minus_product(factor, unit);
                }
            }
        }
    }
    for (k, &other) in swaps.iter().enumerate().rev().filter(|(k, other)| k != *other) {
        (0..n).for_each(|col| entries.swap(col * n + k, col * n + other));
    }
    Ok(())
}

/// The determinant of `n × n` entries, which are used up.
pub fn determinant<B: Ball>(entries: &mut [B], n: usize) -> B {
    let mut product = B::ONE;
    for k in 0..n {
        if n - k <= 2 {
            // Without a division, small whole matrices keep exact determinants.
            let at = |row: usize, col: usize| entries[(k + col) * n + k + row];
            return product
                * if n - k == 1 { at(0, 0) } else { at(0, 0) * at(1, 1) - at(0, 1) * at(1, 0) };
        }
        if pivot(entries, n, k) != k {
            product = -product;
        }
        let head = entries[k * n + k];
        if !head.excludes_zero() {
            // Hadamard's bound on what is left.
            let length = |row: usize| {
                (k..n).fold(Magnitude::ZERO, |sum, col| sum + entries[col * n + row].upper())
            };
            return product
                * B::ZERO.widened((k..n).map(length).fold(Magnitude::ONE, |a, b| a * b));
        }
        product = product * head;
        let scale = head.recip();
        let (column, after) = entries[k * n..].split_at_mut(n);
        for index in 0..n - k - 1 {
            let other = &mut after[index * n..][..n];
            let factor = other[k].times(scale);
            for (entry, &unit) in other[k + 1..].iter_mut().zip(&column[k + 1..]) {
                *entry = entry.minus_product(factor, unit);
            }
        }
    }
    product
}

pub fn whole_power<B: Ball>(base: &DMatrix<B>, exponent: i64) -> Result<DMatrix<B>, Trouble> {
    let mut factor = base.clone();
    if exponent < 0 {
        invert(&mut factor)?;
    }
    let (exponent, mut power) = (exponent.unsigned_abs(), factor.clone());
    let Some(top) = exponent.checked_ilog2() else {
        set_identity(&mut power);
        return Ok(power);
    };
    for bit in (0..top).rev() {
        power = product(&power, &power);
        if exponent >> bit & 1 == 1 {
            power = product(&power, &factor);
        }
    }
    Ok(power)
}

/// `Ok` if a symmetric matrix is positive definite: every pivot is positive, without any swap.
pub fn check_definite<B: Ball>(mut matrix: DMatrix<B>) -> Result<(), Trouble> {
    let n = matrix.nrows();
    for k in 0..n {
        let head = matrix[(k, k)];
        if !head.is_positive() {
            return Err(if head.sign().is_some() { Trouble::NotSpd } else { Trouble::Unsure });
        }
        let scale = head.recip();
        for col in k + 1..n {
            let factor = matrix[(k, col)] * scale;
            for row in k + 1..n {
                matrix[(row, col)] = matrix[(row, col)].minus_product(factor, matrix[(row, k)]);
            }
        }
    }
    Ok(())
}
