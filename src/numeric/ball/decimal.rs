//! Long balls as text for a reader.

use super::{Ball, Widest};

const LARGEST_DENOMINATOR: i64 = 1024;
const LARGEST_NUMERATOR: f64 = 1e9;
/// A ball is written as a fraction only if it pins that down to this many bits.
const FRACTION_BITS: i64 = 64;
const MOST_DIGITS: usize = 440;

impl Widest {
    /// `2` or `-1/3` if the ball closely holds such a number, or else `digits` significant digits.
    pub fn to_text(self, digits: usize) -> String {
        if !self.is_finite() {
            return "?".into();
        }
        if !self.excludes_zero() {
            return "0".into();
        }
        self.as_fraction().unwrap_or_else(|| self.as_decimal(digits.min(MOST_DIGITS)))
    }

    fn as_fraction(self) -> Option<String> {
        let value = self.approximate();
        if self.radius() > self.lower().scaled(-FRACTION_BITS) {
            return None;
        }
        (1..=LARGEST_DENOMINATOR).find_map(|denominator| {
            let scaled = value * denominator as f64;
            let numerator = scaled.round();
            let fits = numerator.abs() < LARGEST_NUMERATOR
                && (scaled - numerator).abs() < 1e-6
                && !(self * Self::integer(denominator) - Self::exact(numerator)).excludes_zero();
            fits.then(|| match denominator {
                1 => format!("{numerator}"),
                _ => format!("{numerator}/{denominator}"),
            })
        })
    }

    fn as_decimal(self, digits: usize) -> String {
        // The estimate of the exponent may be one too small, which only gives one more digit.
        let estimate = (self.rough_ln() / std::f64::consts::LN_10 - 1e-9).floor() as i64;
        let shift = digits as i64 - 1 - estimate;
        let power = Self::integer(10).powi(shift.unsigned_abs());
        let scaled = self.abs() * if shift < 0 { power.recip() } else { power };
        let all = (scaled + Self::exact(0.5)).truncated().to_string();
        let exponent = all.len() as i64 - 1 - shift;
        let sign = if self.is_negative() { "-" } else { "" };
        let pointed = |whole: &str, fraction: &str| match fraction.trim_end_matches('0') {
            "" => format!("{sign}{whole}"),
            fraction => format!("{sign}{whole}.{fraction}"),
        };
        match exponent {
            -4..0 => pointed("0", &("0".repeat((-exponent - 1) as usize) + &all)),
            0.. if shift >= 0 => pointed(&all[..=exponent as usize], &all[exponent as usize + 1..]),
            _ => format!("{}e{exponent}", pointed(&all[..1], &all[1..])),
        }
    }
}
