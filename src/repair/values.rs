//! Values at one point, compared within their own error bounds.

use nalgebra::DMatrix;

use crate::numeric::{Ball, Fast};

/// The largest denominator of a constant factor that is recognised.
const MAX_DENOMINATOR: u32 = 12;

pub fn agree(a: Fast, b: Fast) -> bool {
    let gap = a - b;
    gap.is_finite() && !gap.excludes_zero()
}

pub fn all_agree(a: &DMatrix<Fast>, b: &DMatrix<Fast>) -> bool {
    a.shape() == b.shape() && a.iter().zip(b).all(|(&a, &b)| agree(a, b))
}

pub fn vanishes(matrix: &DMatrix<Fast>) -> bool {
    !matrix.iter().any(|it| it.excludes_zero())
}

/// The place of the entry that is furthest from zero.
pub fn largest(matrix: &DMatrix<Fast>) -> usize {
    (1..matrix.len()).fold(0, |best, at| if matrix[at].outweighs(matrix[best]) { at } else { best })
}

/// The number as a fraction in its lowest terms, if those are small, it is not zero, and its bound
/// leaves room for no other.
pub fn simple_fraction(ratio: Fast) -> Option<(i64, u64)> {
    let is_sharp =
        (ratio - ratio.midpoint() + Fast::ONE.over(MAX_DENOMINATOR.pow(3))).is_positive();
    (1..=MAX_DENOMINATOR).filter(|_| is_sharp).find_map(|denominator| {
        let numerator = ratio * Fast::integer(denominator.into());
        let whole = numerator.approximate().round();
        (agree(numerator, Fast::exact(whole)) && (1.0..1000.0).contains(&whole.abs()))
            .then(|| (whole as i64, denominator.into()))
    })
}
