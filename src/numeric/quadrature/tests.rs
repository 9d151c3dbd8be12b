use nalgebra::{Complex, ComplexField};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::gauss::{self, FEWEST_POINTS_LOG2, SIZES};
use super::growth::Growth;
use super::interval::Interval;
use super::region::Region;
use super::tape::{Operation, Tape};
use crate::expr::{Function, Id};
use crate::lower::fixtures::{readings, scope};
use crate::numeric::{Ball, Fast, Long192, Machine, Point, Program, Trouble, scalar};

/// The two sides of a link without symbols, of which the left must be left to quadrature.
fn sides<B: Ball>(link: &str) -> [Result<B, Trouble>; 2] {
    let reading = readings(&scope("[symbols]\n'c' = 'real'"), link).remove(0);
    let roots: [Id; 2] = [reading.claim.left, reading.claim.right];
    let program = Program::compile(&reading.arena, &roots, &[]).unwrap();
    assert!(program.has_integral(), "{link} is worked out exactly");
    let mut machine = Machine::<B>::new(&program);
    machine.evaluate(&Point::default());
    [0, 1].map(|side| machine.result(side).map(|value| value[0]).map_err(|fault| fault.trouble))
}

const CONVERGENT: [&str; 37] = [
    r"\int_0^3 x^2 dx = 9",
    r"\int_3^0 x^2 dx = -9",
    r"\int_0^{20} \cos x dx = \sin 20",
    r"\int_0^2 \ln x dx = 2 \ln 2 - 2",
    r"\int_0^2 x^{-1023/1024} dx = 1024 \cdot 2^{1/1024}",
    r"\int_{-1}^1 (1 - x^2)^{-1/2} dx = \pi",
    r"\int_1^\infty x^{-9/8} dx = 8",
    r"\int_{-\infty}^0 e^x dx = 1",
    r"\int_{-\infty}^\infty \frac{dx}{1 + x^2} = \pi",
    r"\int_0^\infty \frac{\ln x}{4 + x^2} dx = \frac{\pi \ln 2}{4}",
    r"\int_0^\infty \frac{x^3}{e^x - 1} dx = \pi^4 / 15",
    r"\int_0^\pi \ln(\sin x) dx = -\pi \ln 2",
    r"\int_{-\infty}^\infty \frac{dx}{\cosh x} = \pi",
    r"\int_{-\infty}^\infty (1 - \tanh^2(x/3)) dx = 6",
    r"\int_{-\infty}^\infty e^{x - e^x} dx = 1",
    r"\int_0^\infty \operatorname{erfc}(x) dx = 1 / \sqrt\pi",
    r"\int_0^1 \ln \Gamma(x + 1) dx = \ln \sqrt{2\pi} - 1",
    r"\int_0^\infty \frac{\arctan x}{1 + x^2} dx = \pi^2 / 8",
    r"\int_{-\infty}^\infty \frac{1 - e^{-x^2}}{x^2} dx = 2 \sqrt\pi",
    r"\int_0^\infty \frac{1 - \cos x}{x^2} e^{-x} dx = \pi/4 - \frac12 \ln 2",
    r"\int_0^{10} |\sin x| dx = 7 + \cos 10",
    r"\int_0^1 \int_0^x \frac{dy \, dx}{1 + y^2} = \pi/4 - \frac12 \ln 2",
    r"\int_0^1 \det \begin{pmatrix} 2 & x \\ x & 1 + x \end{pmatrix} dx = 8/3",
    // Mass that nodes alone would miss.
    r"\int_0^1 e^{-10^{12} (x - 0.3)^2} dx = 10^{-6} \sqrt\pi",
    r"\int_0^{1000} (1 + e^{-10^6 (x - 321.7)^2}) dx = 1000 + \sqrt\pi / 1000",
    r"\int_{-\infty}^\infty (e^{-x^4} + e^{-(x - 5000)^4}) dx = \Gamma(1/4)",
    r"\int_{-\infty}^\infty \frac{(x - 3)^2}{1 + (x - 3)^2} e^{-|x - 3|} \frac{1 + (x-3)^2}{2} dx = 2",
    r"\int_1^\infty (e^{-x} + 10^{-20} e^{-x / 10^{20}}) dx = 1 + e^{-1}",
    r"\sum_{k=1}^\infty k^{-2} = \pi^2 / 6",
    r"\sum_{k=1}^\infty \frac{1}{k (k + 1)} = 1",
    r"\sum_{k=1}^\infty (\frac{1}{\sqrt k} - \frac{1}{\sqrt{k + 1}}) = 1",
    r"\sum_{k=1}^\infty \frac{1}{k 2^k} = \ln 2",
    r"\sum_{k=1}^\infty \frac{(-1)^{k+1}}{k} = \ln 2",
    r"\sum_{k=0}^\infty \frac{(-1)^k}{2k + 1} = \pi / 4",
    r"\sum_{k=0}^\infty \frac{(-1)^k 2^{2k+1}}{(2k + 1)!} = \sin 2",
    r"\sum_{k=1}^\infty \frac{\sin k}{2^k} = \frac{2 \sin 1}{5 - 4 \cos 1}",
    r"\sum_{k=0}^\infty (2^{-k^2} + e^{-(k - 5000)^4} - 2^{-k^2}) = 1 + 2 e^{-1} + 2 e^{-16} + 2 e^{-81}",
];

fn misses<B: Ball>(bits: i64) -> Vec<String> {
    let miss = |link: &str| match sides::<B>(link) {
        [Ok(value), Ok(truth)] if (value - truth).excludes_zero() => Some("is wrong".into()),
        [Ok(value), Ok(truth)] => {
            let good = truth.lower().log2() - value.radius().log2();
            (good < bits).then(|| format!("has {good} bits"))
        }
        // The trials go on to longer balls, whose exponents reach further.
        [Err(Trouble::Overflow), _] if B::BITS == Fast::BITS => None,
        sides => Some(format!("{:?}", sides.map(Result::err))),
    };
    CONVERGENT.iter().filter_map(|link| Some(format!("{link} {}", miss(link)?))).collect()
}

#[test]
fn known_values_are_enclosed_narrowly() {
    assert_eq!([misses::<Long192>(36), misses::<Fast>(20)], [[""; 0]; 2]);
}

#[test]
fn what_diverges_has_no_value() {
    let divergent = [
        (r"\int_0^2 \frac{dx}{x}", Trouble::Diverges),
        (r"\int_1^\infty \frac{dx}{x}", Trouble::Diverges),
        (r"\int_{-1}^1 \frac{dx}{x}", Trouble::Diverges),
        (r"\int_{-\infty}^\infty \frac{x}{1 + x^2} dx", Trouble::Diverges),
        (r"\int_1^\infty (e^{-x} + 10^{-40}) dx", Trouble::Diverges),
        (r"\int_0^3 \frac{dx}{(x - 1)^2}", Trouble::NoConvergence),
        (r"\int_0^\infty \sin x \, dx", Trouble::NoConvergence),
        (r"\int_2^\infty \frac{dx}{x \ln x}", Trouble::NoConvergence),
        (r"\int_{-1}^2 0 \cdot \sqrt{x} \, dx", Trouble::Negative),
        (r"\int_0^\infty \sqrt{5000 - x} \sin x \, dx", Trouble::Negative),
        (r"\int_{-1}^2 \sqrt{x} \, dx", Trouble::Negative),
        (r"\sum_{k=1}^\infty \frac1k", Trouble::Diverges),
        (r"\sum_{k=1}^\infty \frac{(-1)^k (k + 1)}{k}", Trouble::NoConvergence),
        (r"\sum_{k=1}^\infty \frac{k!}{k^2 10^{9k}}", Trouble::NoConvergence),
        (r"\sum_{k=0}^\infty \frac{1}{(k - 3)^2}", Trouble::Singular),
    ];
    let found =
        divergent.map(|(left, _)| (left, sides::<Long192>(&format!("{left} = 1"))[0].err()));
    assert_eq!(found, divergent.map(|(left, trouble)| (left, Some(trouble))));
}

#[test]
fn each_rule_is_exact_to_its_degree() {
    for points_log2 in [None, Some(FEWEST_POINTS_LOG2), Some(FEWEST_POINTS_LOG2 + 1)] {
        for (size, nodes) in SIZES.into_iter().enumerate() {
            let degree = 2 * nodes as u32 - 2;
            let power = |x: Long192| x.powi(degree.into());
            let terms = gauss::rule(size, points_log2).iter();
            let found =
                Long192::dot(terms.map(|(x, weight)| {
                    (power(Long192::from_widest(x)), Long192::from_widest(weight))
                }));
            let truth = points_log2.map_or(Long192::exact(2.0).over(degree + 1), |log2| {
                let (count, unit) = (1 << log2, Long192::ONE.scaled(-i64::from(log2)));
                let point = |index: i64| Long192::integer(2 * index + 1 - count) * unit;
                Long192::dot((0..count).map(|index| (power(point(index)), unit.scaled(1))))
            });
            assert!((found - truth).upper().log2() < -70, "{nodes} nodes, {points_log2:?}");
        }
    }
}

fn tapes() -> impl Strategy<Value = Tape> {
    use Function::*;
    let functions = [Exp, Exp, Ln, Ln, Abs, Sign, Sin, Cos, Atan, Erf, LnGamma, Polygamma(0)];
    let choices = prop::collection::vec((0..9, any::<[u8; 2]>(), -8..9), 2..9);
    choices.prop_map(move |choices| {
        let mut operations = vec![Operation::Variable];
        for (kind, [first, second], number) in choices {
            let (last, other) = (operations.len() - 1, usize::from(first) % operations.len());
            let number = Interval::point(f64::from(number) / 4.0);
            operations.extend(match kind {
                0 => vec![Operation::Constant(number), Operation::Add(last, last + 1)],
                1 => vec![Operation::Constant(number), Operation::Mul(last, last + 1)],
                2 => vec![Operation::Add(last, other)],
                3 => vec![Operation::Mul(last, other)],
                4 => vec![Operation::Recip(last)],
                5 => vec![Operation::WholePower(last, u64::from(second % 4))],
                6 => vec![Operation::RealPower(last, number)],
                _ => vec![Operation::Map(functions[usize::from(second) % functions.len()], last)],
            });
        }
        Tape { operations, first_of_pair: None }
    })
}

/// The tape's value in long balls, which share no code with the ranges but the special functions.
fn exactly(tape: &Tape, x: f64) -> Option<Interval> {
    let mut values: Vec<Long192> = Vec::new();
    for &operation in &tape.operations {
        values.push(match operation {
            Operation::Variable | Operation::Alternating(_) => Long192::exact(x),
            Operation::Constant(value) => value.to_ball(),
            Operation::Add(a, b) => values[a] + values[b],
            Operation::Mul(a, b) => values[a] * values[b],
            Operation::Recip(a) => scalar::recip(values[a]).ok()?,
            Operation::WholePower(a, exponent) => values[a].powi(exponent),
            Operation::RealPower(a, power) => scalar::power(values[a], power.to_ball()).ok()?,
            Operation::Map(function, a) => scalar::apply(function, values[a]).ok()?,
        });
    }
    values.pop().map(Interval::of)
}

/// Roughly the tape's value off the real line, if it has only elementary functions.
fn continued(tape: &Tape, z: Complex<f64>) -> Option<Complex<f64>> {
    let mut values: Vec<Complex<f64>> = Vec::new();
    for &operation in &tape.operations {
        values.push(match operation {
            Operation::Variable => z,
            Operation::Constant(value) => value.low.into(),
            Operation::Add(a, b) => values[a] + values[b],
            Operation::Mul(a, b) => values[a] * values[b],
            Operation::Recip(a) => values[a].recip(),
            Operation::WholePower(a, exponent) => values[a].powi(exponent as i32),
            Operation::RealPower(a, power) => values[a].powf(power.low),
            Operation::Map(Function::Exp, a) => values[a].exp(),
            Operation::Map(Function::Ln, a) => values[a].ln(),
            Operation::Map(Function::Sin, a) => values[a].sin(),
            _ => return None,
        });
    }
    values.pop().filter(|_| values.iter().all(|value| value.modulus() < 1e6))
}

fn overlap(a: Interval, b: Interval) -> bool {
    a.low <= b.high && b.low <= a.high
}

proptest! {
    #![proptest_config(Config {
        cases: 3000,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_range_holds_every_value(tape in tapes(), low in -8.0..8.0, width in 0.0..4.0, share in 0.0..1.0) {
        let range = tape.value(&Interval::new(low, low + width));
        if let Some((range, value)) = range.zip(exactly(&tape, low + width * share)) {
            prop_assert!(overlap(range, value), "{range:?} lacks {value:?}");
        }
    }

    #[test]
    fn a_region_holds_every_modulus(tape in tapes(), low in -4.0..4.0, height in 0.0..2.0, x in 0.0..1.0, y in -1.0..1.0) {
        let region = tape.value(&Region::new(Interval::new(low, low + 1.0), height));
        if let Some((region, value)) = region.zip(continued(&tape, Complex::new(low + x, height * y))) {
            let modulus = Interval::point(value.modulus()) * Interval::new(0.999, 1.001);
            prop_assert!(overlap(region.size, modulus + Interval::within(1e-9)), "{region:?} lacks {value}");
        }
    }

    #[test]
    fn an_expansion_holds_from_its_start_on(tape in tapes(), outward: bool, start in 2..12, further in 0..12) {
        let (power, t) = (if outward { 1.0 } else { -1.0 }, 2f64.powi(start + further));
        let growth = tape.value(&Growth::power_of_t(power, 2f64.powi(start), 3));
        if let Some((growth, value)) = growth.zip(exactly(&tape, t.powf(power))) {
            prop_assert!(overlap(growth.at(t), value), "{growth:?} lacks {value:?}");
        }
    }
}
