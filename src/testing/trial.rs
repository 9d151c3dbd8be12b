//! Compares values of which at least one comes from plain `f64` code, which has no error bound.
//!
//! The code's rounding error is estimated by running it again on inputs moved by a few units in
//! the last place, so that an ill-conditioned trial is passed over and not reported.

use approx::abs_diff_ne;
use nalgebra::DMatrix;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use super::{Error, Inputs, Output};
use crate::expr::Arena;
use crate::judge::{Admission, Trials};
use crate::numeric::{Ball, Draws, Kind, Point, Sizing, Space, Style};

/// Beyond their estimated errors, values may differ by this share of the largest entry.
const TOLERANCE: f64 = 1e-9;
/// A trial says nothing if the estimated errors are above this share of the largest entry.
const BLURRED: f64 = 1e-4;
/// How often the inputs are moved, and by what factor the change that this makes is raised.
const NUDGES: usize = 3;
const SAFETY: f64 = 1024.0;
/// One trial in this many must be informative.
const INFORMATIVE_SHARE: usize = 16;

/// A name, and a value at given inputs if there is one.
pub type Contender<'a> = (&'a str, &'a mut dyn FnMut(&Inputs) -> Option<Computed>);

pub struct Computed {
    value: DMatrix<f64>,
    error: f64,
    /// It is truly zero, and has not just underflowed.
    vanishes: bool,
}

impl Computed {
    pub fn enclosed<B: Ball>(balls: &DMatrix<B>) -> Self {
        Self {
            value: balls.map(|ball| if ball.excludes_zero() { ball.approximate() } else { 0.0 }),
            error: balls.iter().map(|ball| ball.radius().to_f64()).fold(0.0, f64::max),
            vanishes: !balls.iter().any(|ball| ball.excludes_zero()),
        }
    }

    pub fn rounded<T: Output>(at: &Inputs, function: &impl Fn(&Inputs) -> T) -> Self {
        let value = function(at).into_matrix();
        let change = |round| {
            let moved =
                function(&Inputs { arena: at.arena, point: &nudged(at, round) }).into_matrix();
            value.iter().zip(&moved).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max)
        };
        let error = SAFETY * (0..NUDGES).map(change).fold(0.0, f64::max);
        Self { value, error, vanishes: false }
    }

    fn is_finite(&self) -> bool {
        self.value.iter().all(|entry| entry.is_finite())
    }

    fn text(&self) -> String {
        let row = |index| self.value.row(index).iter().copied().collect::<Vec<f64>>();
        match self.value.shape() {
            (1, 1) => format!("{:?}", self.value[0]),
            (_, 1) => format!("{:?}", self.value.as_slice()),
            (rows, _) => format!("{:?}", (0..rows).map(row).collect::<Vec<_>>()),
        }
    }
}

/// The same point, but for the last few bits of each value that is not whole by its kind.
fn nudged(at: &Inputs, round: usize) -> Point {
    let mut point = at.point.clone();
    for (id, _) in at.arena.symbols() {
        let drawn = point.drawn_mut(id);
        if !matches!(drawn.matrices.kind, Kind::Integer(..)) {
            // Equal values move alike, which keeps a symmetric matrix symmetric.
            for value in &mut drawn.free {
                let hash = value.to_bits().swap_bytes().wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let units = (hash >> (60 - 4 * round) & 15) as f64 - 7.5;
                *value *= 1.0 + units * f64::EPSILON;
            }
        }
    }
    point
}

enum Comparison {
    Agrees,
    Differs(String),
    SaysNothing,
}

pub fn run(symbols: &Arena, trials: Trials, mut contenders: [Contender; 2]) -> Result<(), Error> {
    let admission = (!symbols.given.is_empty()).then(|| Admission::new(symbols, trials.seed));
    let admission = admission.transpose().map_err(Error::Invalid)?;
    let space = &Space::whole(admission.as_ref().map_or(symbols, Admission::arena));
    let rng = TestRng::from_seed(RngAlgorithm::ChaCha, &trials.seed.to_le_bytes().repeat(4));
    // Nothing in the configuration bears on these strategies, so `PROPTEST_*` changes no result.
    let mut runner = TestRunner::new_with_rng(Config::default(), rng);
    let mut trial = |drawn: Point| {
        let point = match &admission {
            Some(admission) => admission.admit(drawn),
            None => Some(drawn),
        };
        point.map_or(Comparison::SaysNothing, |point| {
            compare(&Inputs { arena: space.arena, point: &point }, &mut contenders)
        })
    };
    let mut agreed = 0;
    for index in 0..trials.count {
        let sizing = if index == 0 { Sizing::Distinct } else { Sizing::Any };
        let style = if index % 4 == 3 { Style::Positive } else { Style::Moderate };
        let drawn = Draws { space, sizing, style }.new_tree(&mut runner);
        let mut tree = drawn.map_err(|reason| Error::Invalid(reason.message().into()))?;
        match trial(tree.current()) {
            Comparison::Agrees => agreed += 1,
            Comparison::SaysNothing => {}
            Comparison::Differs(mut report) => {
                while tree.simplify() {
                    if let Comparison::Differs(smaller) = trial(tree.current()) {
                        report = smaller;
                    } else {
                        tree.complicate();
                    }
                }
                return Err(Error::Mismatch(report));
            }
        }
    }
    if agreed < (trials.count / INFORMATIVE_SHARE).max(1) {
        return Err(Error::Inconclusive(format!(
            "only {agreed} of {} trials were informative: in the others a value was undefined, \
             was zero or infinite on both sides, or was lost to rounding",
            trials.count
        )));
    }
    Ok(())
}

fn compare(at: &Inputs, [first, second]: &mut [Contender; 2]) -> Comparison {
    let Some((left, right)) = first.1(at).and_then(|left| Some((left, second.1(at)?))) else {
        return Comparison::SaysNothing;
    };
    let differs = match (left.is_finite(), right.is_finite()) {
        _ if left.value.shape() != right.value.shape() => true,
        (false, false) => return Comparison::SaysNothing,
        (true, true) => {
            let scale = if left.vanishes { 1.0 } else { left.value.amax().max(right.value.amax()) };
            let error = left.error + right.error;
            let differs =
                abs_diff_ne!(left.value, right.value, epsilon = error + TOLERANCE * scale);
            if scale < f64::MIN_POSITIVE || (!differs && error > BLURRED * scale) {
                return Comparison::SaysNothing;
            }
            differs
        }
        _ => true,
    };
    if !differs {
        return Comparison::Agrees;
    }
    let (a, b) = (first.0, second.0);
    let (left, right) = (left.text(), right.text());
    Comparison::Differs(format!("{a} and {b} differ at\n{at:?}{a}: {left}\n{b}: {right}"))
}
