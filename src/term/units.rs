//! Units of measurement, as multiples of the SI's base units.
//!
//! The table is our own: the factors must be exact fractions, and the crates that have such tables
//! give floats.

use crate::alphabet::{Delimiter, Operator};
use crate::expr::Rational;
use crate::term::{Form, Pieces, Term};

/// The powers of the metre, kilogram, second, ampere, kelvin and mole.
pub type Dimension = [i64; 6];

#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    pub factor: Rational,
    pub dimension: Dimension,
    /// The power of π in the factor, which a degree has.
    pub turns: i64,
}

pub const DEGREE: &str = "°";

/// A unit's spellings, whether it takes a prefix, its factor as a fraction, and its dimension.
type Unit = (&'static [&'static str], bool, (i64, i64), Dimension);

#[rustfmt::skip]
const UNITS: &[Unit] = &[
    (&["m"],            true,  (1, 1),              [1, 0, 0, 0, 0, 0]),
    (&["g"],            true,  (1, 1000),           [0, 1, 0, 0, 0, 0]),
    (&["s"],            true,  (1, 1),              [0, 0, 1, 0, 0, 0]),
    (&["A"],            true,  (1, 1),              [0, 0, 0, 1, 0, 0]),
    (&["K"],            true,  (1, 1),              [0, 0, 0, 0, 1, 0]),
    (&["mol"],          true,  (1, 1),              [0, 0, 0, 0, 0, 1]),
    (&["Hz"],           true,  (1, 1),              [0, 0, -1, 0, 0, 0]),
    (&["N"],            true,  (1, 1),              [1, 1, -2, 0, 0, 0]),
    (&["Pa"],           true,  (1, 1),              [-1, 1, -2, 0, 0, 0]),
    (&["J"],            true,  (1, 1),              [2, 1, -2, 0, 0, 0]),
    (&["W"],            true,  (1, 1),              [2, 1, -3, 0, 0, 0]),
    (&["Wh"],           true,  (3600, 1),           [2, 1, -2, 0, 0, 0]),
    (&["C"],            true,  (1, 1),              [0, 0, 1, 1, 0, 0]),
    (&["V"],            true,  (1, 1),              [2, 1, -3, -1, 0, 0]),
    (&["Ω"],            true,  (1, 1),              [2, 1, -3, -2, 0, 0]),
    (&["F"],            true,  (1, 1),              [-2, -1, 4, 2, 0, 0]),
    (&["H"],            true,  (1, 1),              [2, 1, -2, -2, 0, 0]),
    (&["L"],            true,  (1, 1000),           [3, 0, 0, 0, 0, 0]),
    (&["rad"],          true,  (1, 1),              [0; 6]),
    (&["sec"],          false, (1, 1),              [0, 0, 1, 0, 0, 0]),
    (&["min"],          false, (60, 1),             [0, 0, 1, 0, 0, 0]),
    (&["h", "hr"],      false, (3600, 1),           [0, 0, 1, 0, 0, 0]),
    (&["day", "days"],  false, (86_400, 1),         [0, 0, 1, 0, 0, 0]),
    (&["inch", "inches"], false, (254, 10_000),     [1, 0, 0, 0, 0, 0]),
    (&["ft"],           false, (3048, 10_000),      [1, 0, 0, 0, 0, 0]),
    (&["mi"],           false, (1_609_344, 1000),   [1, 0, 0, 0, 0, 0]),
    (&["bar"],          true,  (100_000, 1),        [-1, 1, -2, 0, 0, 0]),
    (&["atm"],          false, (101_325, 1),        [-1, 1, -2, 0, 0, 0]),
];

const PREFIXES: [(char, i64); 9] = [
    ('p', -12),
    ('n', -9),
    ('μ', -6),
    ('m', -3),
    ('c', -2),
    ('k', 3),
    ('M', 6),
    ('G', 9),
    ('T', 12),
];

fn power_of(base: &Rational, power: i64) -> Rational {
    (0..power.abs())
        .fold(Rational::ONE, |product, _| if power > 0 { product * base } else { product / base })
}

impl Measure {
    /// Of symbols such as `km/h` or `kg m s^-2`. A slash divides by all that follows it.
    pub fn of(text: &str) -> Option<Self> {
        let mut all = Self { factor: Rational::ONE, dimension: [0; 6], turns: 0 };
        for (at, part) in text.split('/').enumerate() {
            let symbols: Vec<_> = part.split([' ', '·']).filter(|it| !it.is_empty()).collect();
            (!symbols.is_empty()).then_some(())?;
            for symbol in symbols {
                let (symbol, power) = symbol.split_once('^').unwrap_or((symbol, "1"));
                let power = power.parse::<i64>().ok().filter(|it| it.abs() < 10)?
                    * if at > 0 { -1 } else { 1 };
                let own = Self::of_symbol(symbol)?;
                all.factor *= power_of(&own.factor, power);
                all.turns += own.turns * power;
                all.dimension =
                    std::array::from_fn(|axis| all.dimension[axis] + power * own.dimension[axis]);
            }
        }
        Some(all)
    }

    fn of_symbol(symbol: &str) -> Option<Self> {
        if symbol == DEGREE {
            return Some(Self {
                factor: Rational::ONE / Rational::from(180),
                dimension: [0; 6],
                turns: 1,
            });
        }
        let prefixed = PREFIXES
            .iter()
            .filter_map(|(prefix, power)| Some((symbol.strip_prefix(*prefix)?, *power)));
        [(symbol, 0)].into_iter().chain(prefixed).find_map(|(bare, power)| {
            let (.., (above, below), dimension) =
                UNITS.iter().find(|unit| unit.0.contains(&bare) && (power == 0 || unit.1))?;
            let factor = Rational::from(*above) / Rational::from(*below)
                * power_of(&Rational::from(10), power);
            Some(Self { factor, dimension: *dimension, turns: 0 })
        })
    }
}

/// Of a term that is made of numbers and units alone, if its terms agree in it.
pub fn dimension(term: &Term) -> Option<Dimension> {
    let times = |a: Dimension, b: Dimension, power: i64| {
        std::array::from_fn(|axis| a[axis].saturating_add(power.saturating_mul(b[axis])))
    };
    match (term.form(), term.children()) {
        (Form::Number(_), _) => Some([0; 6]),
        (Form::Unit(text), _) => Some(Measure::of(&text)?.dimension),
        (Form::Group | Form::Bracket(Delimiter::Round | Delimiter::Square), [inside]) => {
            dimension(inside)
        }
        (Form::Fraction, [above, below]) => Some(times(dimension(above)?, dimension(below)?, -1)),
        (Form::Scripted, [base, sub, power]) if sub.is_empty() => {
            Some(times([0; 6], dimension(base)?, power.factors().whole_number()?))
        }
        (Form::Sum, [first, others @ ..]) => {
            dimension(first).filter(|own| others.iter().all(|it| dimension(it) == Some(*own)))
        }
        (Form::Product, factors)
            if factors.iter().all(|it| it.operator() != Some(Operator::Slash)) =>
        {
            factors
                .iter()
                .filter(|it| it.operator().is_none())
                .try_fold([0; 6], |all, it| Some(times(all, dimension(it)?, 1)))
        }
        _ => None,
    }
}
