//! The error function, and the logarithm of the gamma function with its derivatives.

use std::sync::LazyLock;

use dashu_int::UBig;

use super::{Ball, Magnitude, Widest};
use crate::expr::Rational;

/// Enough for Stirling's series at the widest precision.
const BERNOULLI_COUNT: usize = 150;

/// B₂, B₄, …, from the tangent numbers.
static BERNOULLI: LazyLock<Vec<Widest>> = LazyLock::new(|| {
    let mut tangent = vec![UBig::ONE];
    for k in 1..BERNOULLI_COUNT {
        tangent.push(&tangent[k - 1] * k);
    }
    for k in 1..BERNOULLI_COUNT {
        for j in k..BERNOULLI_COUNT {
            tangent[j] = &tangent[j - 1] * (j - k) + &tangent[j] * (j - k + 2);
        }
    }
    let bernoulli = |(number, k): (UBig, i64)| {
        let four_to_k = Widest::ONE.scaled(2 * k);
        let size = Widest::rational(&Rational::from(number))
            * Widest::integer(2 * k)
            * (four_to_k * (four_to_k - Widest::ONE)).recip();
        if k % 2 == 1 { size } else { -size }
    };
    tangent.into_iter().zip(1..).map(bernoulli).collect()
});

/// `Σ B₂ₖ cₖ` for `k` from 1, where `c₁` is `first` and `cₖ₊₁` is `next(cₖ, 2k)`.
/// For positive arguments, the first term left out of these series bounds the rest.
fn stirling_series<B: Ball>(first: B, next: impl Fn(B, u32) -> B) -> B {
    let negligible = first.upper().scaled(-B::BITS);
    let (mut sum, mut term, mut factor) = (B::ZERO, B::ZERO, first);
    for (bernoulli, k) in BERNOULLI.iter().zip(1..) {
        sum = sum + term;
        term = B::from_widest(bernoulli) * factor;
        if term.upper() <= negligible || !term.is_finite() {
            break;
        }
        factor = next(factor, 2 * k);
    }
    sum.widened(term.upper().scaled(1))
}

/// How far to move `x` up for the series to reach full precision.
fn shift<B: Ball>(x: B, order: u8) -> i64 {
    let start = if B::BITS > 64 { B::BITS / 2 } else { 12 } + i64::from(order);
    (start as f64 - x.approximate()).max(0.0) as i64
}

pub fn ln_gamma<B: Ball>(x: B) -> B {
    if !x.is_positive() {
        return B::UNKNOWN;
    }
    if matches!(x.as_integer(), Some(1 | 2)) {
        return B::ZERO;
    }
    let steps = shift(x, 0);
    let rising = (0..steps).fold(B::ONE, |product, k| product * (x + B::integer(k)));
    let y = x + B::integer(steps);
    let inverse = y.recip();
    let square = inverse * inverse;
    let series = stirling_series(inverse.scaled(-1), |factor, n| {
        (factor * square * B::integer((n * (n - 1)).into())).over((n + 1) * (n + 2))
    });
    let constant = (B::pi().scaled(1).sqrt() * rising.recip()).ln();
    (y - B::exact(0.5)) * y.ln() - y + constant + series
}

/// The `order`th derivative of the digamma function.
pub fn polygamma<B: Ball>(order: u8, x: B) -> B {
    if !x.is_positive() {
        return B::UNKNOWN;
    }
    let (n, steps) = (u32::from(order), shift(x, order));
    let factorial = |n: u32| (2..=n).fold(B::ONE, |product, k| product * B::integer(k.into()));
    let pole = |y: B| y.recip().powi((n + 1).into());
    let poles = (0..steps).fold(B::ZERO, |sum, k| sum + pole(x + B::integer(k)));
    let y = x + B::integer(steps);
    let inverse = y.recip();
    let square = inverse * inverse;
    let first = (factorial(n + 1) * pole(y) * inverse).scaled(-1);
    let series = stirling_series(first, |factor, m| {
        (factor * square * B::integer(((m + n) * (m + n + 1)).into())).over((m + 1) * (m + 2))
    });
    let leading = if n == 0 { -y.ln() } else { factorial(n - 1) * inverse.powi(n.into()) };
    let size = leading + factorial(n) * (poles + pole(y).scaled(-1)) + series;
    if n % 2 == 1 { size } else { -size }
}

pub fn erf<B: Ball>(x: B) -> B {
    if x.is_zero() || !x.is_finite() {
        return x;
    }
    // 1 - erf x ≤ exp(-x²) ≤ 2^(-1.44 x²).
    let saturated_bits = |size: Magnitude| (1.44 * size.to_f64().min(1e6).powi(2)) as i64;
    if saturated_bits(x.midpoint().lower()) > B::BITS {
        let limit = if x.midpoint().is_negative() { -B::ONE } else { B::ONE };
        return limit.widened(Magnitude::two_to(-saturated_bits(x.lower())).scaled(1));
    }
    // erf x = 2/√π exp(-x²) Σ x (2x²)^k / (2k + 1)!!, in which nothing cancels.
    let mid = x.midpoint();
    let ratio = (mid * mid).scaled(1);
    let (mut sum, mut term, mut odd) = (B::ZERO, mid, 1);
    let halving_from = 2.0 * ratio.upper().to_f64();
    while f64::from(odd) < halving_from
        || (term.upper() > sum.upper().scaled(-B::BITS) && i64::from(odd) < 16 * B::BITS)
    {
        odd += 2;
        sum = sum + term;
        term = (term * ratio).over(odd);
    }
    let factor = ((-mid * mid).exp() * B::pi().sqrt().recip()).scaled(1);
    (factor * sum.widened(term.upper().scaled(1))).widened(x.radius().scaled(1))
}
