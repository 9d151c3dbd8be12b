//! Elementary functions of long balls, by series whose tails go into the radius.

use std::f64::consts::FRAC_PI_2;
use std::sync::LazyLock;

use super::{Ball, Long, Magnitude, Widest};

/// By Machin's formula.
pub static PI: LazyLock<Widest> = LazyLock::new(|| {
    let atan_of_reciprocal = |n: u32| odd_series(Widest::ONE.over(n), |power| -power.over(n * n));
    atan_of_reciprocal(5).scaled(4) - atan_of_reciprocal(239).scaled(2)
});

/// An argument of `exp`, `sin` or `cos` has at most this binary exponent.
const LARGEST_ARGUMENT: i64 = 50;

/// `p₀ + p₁/3 + p₂/5 + …`, where each `p` is `next` of the one before and at most half of it.
fn odd_series<B: Ball>(first: B, next: impl Fn(B) -> B) -> B {
    let negligible = first.upper().scaled(-B::BITS);
    let (mut sum, mut power) = (first, next(first));
    for divisor in (3..2 * B::BITS as u32).step_by(2) {
        if power.upper() <= negligible {
            break;
        }
        sum = sum + power.over(divisor);
        power = next(power);
    }
    sum.widened(power.upper())
}

fn is_small<B: Ball>(x: B) -> bool {
    x.upper().log2() < -1
}

pub fn exp<B: Ball>(x: B) -> B {
    if x.is_zero() {
        return B::ONE;
    }
    if x.upper().log2() > LARGEST_ARGUMENT {
        let vanishes = x.is_negative() && x.lower().log2() >= LARGEST_ARGUMENT;
        let bound = Magnitude::two_to(-1 << LARGEST_ARGUMENT);
        return if vanishes { B::ZERO.widened(bound) } else { B::UNKNOWN };
    }
    let halvings = (x.upper().log2() + B::BITS.isqrt()).max(0);
    let small = x.scaled(-halvings);
    let (mut sum, mut term, mut k) = (B::ONE, small, 1);
    while term.upper().log2() > -B::BITS {
        k += 1;
        sum = sum + term;
        term = (term * small).over(k);
    }
    (0..halvings).fold(sum.widened(term.upper().scaled(1)), |value, _| value * value)
}

pub fn ln<const N: usize>(x: Long<N>) -> Long<N> {
    if !x.is_positive() {
        return Long::UNKNOWN;
    }
    // ln x = guess + ln y, and ln y = 2 artanh((y - 1)/(y + 1)).
    let guess = Long::exact(if is_small((x - Long::ONE).scaled(40)) { 0.0 } else { x.rough_ln() });
    let y = x.midpoint() * exp(-guess);
    let z = (y - Long::ONE) * (y + Long::ONE).recip();
    if !is_small(z) {
        return Long::UNKNOWN;
    }
    let square = z * z;
    (guess + odd_series(z, |power| power * square).scaled(1)).widened(x.radius() / x.lower())
}

/// The sine if the series starts at the power 1, and the cosine if at 0.
pub fn sinusoid<B: Ball>(x: B, first_power: u32) -> B {
    if !x.is_finite() {
        return B::UNKNOWN;
    }
    if x.upper().log2() > LARGEST_ARGUMENT {
        return B::ZERO.widened(Magnitude::ONE);
    }
    // Each quarter turn makes a sine a cosine, and a cosine minus a sine.
    let quarters = (x.approximate() / FRAC_PI_2).round();
    let angle = x.midpoint() - B::exact(quarters / 2.0) * B::pi();
    let phase = (quarters as i64 + 1 - i64::from(first_power)).rem_euclid(4);
    let first_power = u32::from(phase % 2 == 0);
    let square = angle * angle;
    let (mut sum, mut term, mut k) = (B::ZERO, angle.powi(first_power.into()), first_power);
    let negligible = term.upper().scaled(-B::BITS);
    while term.upper() > negligible && k < 2 * B::BITS as u32 {
        sum = sum + term;
        term = -(term * square).over((k + 1) * (k + 2));
        k += 2;
    }
    // No derivative is above one, so the first term left out bounds the rest.
    (if phase < 2 { sum } else { -sum }).widened(term.upper() + x.radius())
}

pub fn atan<B: Ball>(x: B) -> B {
    let (mid, guess) = (x.midpoint(), B::exact(x.approximate().atan()));
    let (sin, cos) = (guess.sin(), guess.cos());
    let z = (mid * cos - sin) * (cos + mid * sin).recip();
    if !is_small(z) {
        return B::UNKNOWN;
    }
    let square = z * z;
    (guess + odd_series(z, |power| -power * square)).widened(x.radius())
}
