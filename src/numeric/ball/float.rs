//! The midpoints of long balls: floats of a fixed width, which are `Copy` and never allocate.
//!
//! Each operation truncates, and returns a bound on what it lost.

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};

use super::Magnitude;
use super::magnitude::power_of_two;

/// `±0.limbs · 2^exponent`. The last limb is the most significant, and has its top bit set unless the value is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Float<const N: usize> {
    pub negative: bool,
    pub exponent: i64,
    limbs: [u64; N],
}

impl<const N: usize> Float<N> {
    pub const BITS: i64 = 64 * N as i64;
    pub const ZERO: Self = Self { negative: false, exponent: 0, limbs: [0; N] };
    pub const ONE: Self = Self::from_limb(false, 1, 1 << 63);

    const fn from_limb(negative: bool, exponent: i64, limb: u64) -> Self {
        let mut limbs = [0; N];
        limbs[N - 1] = limb;
        Self { negative, exponent, limbs }
    }

    /// For a finite value.
    pub fn from_f64(value: f64) -> Self {
        let bits = value.to_bits();
        let (biased, fraction) = ((bits >> 52 & 0x7ff) as i64, bits & ((1 << 52) - 1));
        let whole = if biased == 0 { fraction << 1 } else { fraction | 1 << 52 };
        if whole == 0 {
            return Self::ZERO;
        }
        let shift = whole.leading_zeros();
        Self::from_limb(value < 0.0, biased - 1011 - i64::from(shift), whole << shift)
    }

    pub fn from_whole(value: &UBig) -> (Self, Magnitude) {
        let Some(zeros) = value.trailing_zeros() else { return (Self::ZERO, Magnitude::ZERO) };
        let (length, width) = (value.bit_len(), 64 * N);
        let top =
            if length > width { value >> (length - width) } else { value << (width - length) };
        let mut limbs = [0; N];
        for (limb, bytes) in limbs.iter_mut().zip(top.to_le_bytes().as_chunks().0) {
            *limb = u64::from_le_bytes(*bytes);
        }
        Self { negative: false, exponent: length as i64, limbs }.losing(length - zeros > width)
    }

    /// Rounded toward zero, for a value below `2^BITS`.
    pub fn to_whole(self) -> IBig {
        let bytes: Vec<u8> = self.limbs.iter().flat_map(|limb| limb.to_le_bytes()).collect();
        let shift = (Self::BITS - self.exponent).clamp(0, Self::BITS) as usize;
        let whole = IBig::from(UBig::from_le_bytes(&bytes) >> shift);
        if self.negative { -whole } else { whole }
    }

    pub fn resized<const M: usize>(&self) -> (Float<M>, Magnitude) {
        let (kept, mut limbs) = (N.min(M), [0; M]);
        limbs[M - kept..].copy_from_slice(&self.limbs[N - kept..]);
        let lost = self.limbs[..N - kept].iter().any(|&limb| limb != 0);
        Float { negative: self.negative, exponent: self.exponent, limbs }.losing(lost)
    }

    #[inline]
    pub fn is_zero(&self) -> bool {
        self.limbs[N - 1] == 0
    }

    /// The absolute value over `2^exponent`, to the nearest `f64`.
    pub fn fraction(&self) -> f64 {
        self.limbs[N - 1] as f64 * power_of_two(-64)
    }

    pub fn to_f64(self) -> f64 {
        let exponent = self.exponent.clamp(-2000, 2000);
        let size =
            self.fraction() * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
        if self.negative { -size } else { size }
    }

    pub fn as_integer(&self) -> Option<i64> {
        if self.is_zero() {
            return Some(0);
        }
        let top = self.limbs[N - 1];
        let is_whole = (1..=53).contains(&self.exponent)
            && top << self.exponent == 0
            && self.limbs[..N - 1].iter().all(|&limb| limb == 0);
        is_whole.then(|| (top >> (64 - self.exponent)) as i64 * if self.negative { -1 } else { 1 })
    }

    #[inline]
    pub fn upper(&self) -> Magnitude {
        let top = (self.limbs[N - 1] >> 12) as i64 + i64::from(!self.is_zero());
        Magnitude::new(top as f64, self.exponent - 52)
    }

    #[inline]
    pub fn lower(&self) -> Magnitude {
        Magnitude::new((self.limbs[N - 1] >> 12) as i64 as f64, self.exponent - 52)
    }

    /// Whether this is further from zero than the other.
    #[inline]
    pub fn outweighs(&self, other: &Self) -> bool {
        if self.is_zero() || other.is_zero() {
            return !self.is_zero();
        }
        let by_limbs = || self.limbs.iter().rev().cmp(other.limbs.iter().rev());
        self.exponent.cmp(&other.exponent).then_with(by_limbs).is_gt()
    }

    /// With an error of two units in the last place, if anything was lost.
    #[inline]
    fn losing(self, lost: bool) -> (Self, Magnitude) {
        let error = Magnitude::two_to(self.exponent + 1 - Self::BITS);
        (self, if lost { error } else { Magnitude::ZERO })
    }

    #[inline]
    pub fn plus(&self, other: &Self) -> (Self, Magnitude) {
        let (big, small) = if other.outweighs(self) { (other, self) } else { (self, other) };
        if small.is_zero() {
            return (*big, Magnitude::ZERO);
        }
        let (aligned, mut lost) = shifted_right(&small.limbs, big.exponent - small.exponent);
        let (mut result, mut carry) = (*big, false);
        if big.negative != small.negative {
            for (limb, term) in result.limbs.iter_mut().zip(aligned) {
                (*limb, carry) = limb.borrowing_sub(term, carry);
            }
            return (result.normalised(), big.losing(lost).1);
        }
        for (limb, term) in result.limbs.iter_mut().zip(aligned) {
            (*limb, carry) = limb.carrying_add(term, carry);
        }
        if carry {
            lost |= result.limbs[0] & 1 == 1;
            result.limbs = shifted_right(&result.limbs, 1).0;
            result.limbs[N - 1] |= 1 << 63;
            result.exponent += 1;
        }
        result.losing(lost)
    }

    #[inline]
    pub fn times(&self, other: &Self) -> (Self, Magnitude) {
        if self.is_zero() || other.is_zero() {
            return (Self::ZERO, Magnitude::ZERO);
        }
        let mut halves = [[0; N]; 2];
        let product = halves.as_flattened_mut();
        for (i, &a) in self.limbs.iter().enumerate().filter(|(_, a)| **a != 0) {
            let mut carry = 0;
            for (limb, &b) in product[i..i + N].iter_mut().zip(&other.limbs) {
                (*limb, carry) = a.carrying_mul_add(b, *limb, carry);
            }
            product[i + N] = carry;
        }
        let [mut low, mut limbs] = halves;
        let mut exponent = self.exponent + other.exponent;
        if limbs[N - 1] >> 63 == 0 {
            let mut carry = low[N - 1] >> 63;
            low[N - 1] <<= 1;
            for limb in &mut limbs {
                (*limb, carry) = (*limb << 1 | carry, *limb >> 63);
            }
            exponent -= 1;
        }
        let negative = self.negative != other.negative;
        Self { negative, exponent, limbs }.losing(low.iter().any(|&limb| limb != 0))
    }

    /// For a divisor above zero.
    pub fn over(&self, divisor: u32) -> (Self, Magnitude) {
        let (mut result, mut rest, divisor) = (*self, 0, u64::from(divisor));
        for limb in result.limbs.iter_mut().rev() {
            let high = rest << 32 | *limb >> 32;
            let low = (high % divisor) << 32 | *limb & 0xffff_ffff;
            (*limb, rest) = ((high / divisor) << 32 | (low / divisor), low % divisor);
        }
        (result.normalised(), self.losing(rest != 0).1)
    }

    #[inline]
    fn normalised(mut self) -> Self {
        let Some(top) = self.limbs.iter().rposition(|&limb| limb != 0) else { return Self::ZERO };
        let (whole, bits) = (N - 1 - top, self.limbs[top].leading_zeros());
        let limb = |index: usize| self.limbs.get(index).map_or(0, |&limb| u128::from(limb));
        self.limbs = std::array::from_fn(|i| {
            let pair = limb(i.wrapping_sub(whole)) << 64 | limb(i.wrapping_sub(whole + 1));
            (pair << (bits & 63) >> 64) as u64
        });
        self.exponent -= 64 * whole as i64 + i64::from(bits);
        self
    }
}

/// The shifted limbs, and whether a set bit fell off.
#[inline]
fn shifted_right<const N: usize>(limbs: &[u64; N], by: i64) -> ([u64; N], bool) {
    if by >= 64 * N as i64 {
        return ([0; N], true);
    }
    let (whole, bits) = (by as usize / 64, by as u32 % 64);
    let limb = |index: usize| limbs.get(index).map_or(0, |&limb| u128::from(limb));
    let shifted =
        std::array::from_fn(|i| ((limb(i + whole + 1) << 64 | limb(i + whole)) >> bits) as u64);
    let lost =
        limbs[whole] & ((1 << bits) - 1) != 0 || limbs[..whole].iter().any(|&limb| limb != 0);
    (shifted, lost)
}
