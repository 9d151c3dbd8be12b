//! Compares values of which at least one comes from plain `f64` code, which has no error bound.
//!
//! The code's rounding error is estimated by running it again on inputs moved by a few units in
//! the last place, so that an ill-conditioned trial is passed over and not reported.

use nalgebra::DMatrix;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{Error, Inputs, Output};
use crate::judge::Trials;
use crate::numeric::{Ball, Kind, Point, Sizing, Space, Style};

/// Beyond their estimated errors, values may differ by this share of the largest entry.
const TOLERANCE: f64 = 1e-9;
/// A trial says nothing if the estimated errors are above this share of the largest entry.
const BLURRED: f64 = 1e-4;
/// How often the inputs are moved, and by what factor the change that this makes is raised.
const NUDGES: usize = 3;
const SAFETY: f64 = 1024.0;
/// One trial in this many must be informative.
const INFORMATIVE_SHARE: usize = 16;
/// How many more inputs are tried for a mismatch at smaller sizes.
const SHRINK_TRIALS: usize = 200;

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

enum Outcome {
    Agrees,
    Differs(String),
    SaysNothing,
}

pub fn run(space: &Space, trials: Trials, mut contenders: [Contender; 2]) -> Result<(), Error> {
    let (mut rng, mut point) = (ChaCha8Rng::seed_from_u64(trials.seed), Point::default());
    let mut trial = |sizing, style| {
        space
            .draw(&mut point, (sizing, style, false), &mut rng)
            .map_err(|failure| Error::Invalid(space.explain(failure)))?;
        let size: i64 = space.sizes.iter().map(|&size| point.size(size)).sum();
        Ok((compare(&Inputs { arena: space.arena, point: &point }, &mut contenders), size))
    };
    let mut agreed = 0;
    for index in 0..trials.count {
        let sizing = if index == 0 { Sizing::Distinct } else { Sizing::Any };
        let style = if index % 4 == 3 { Style::Positive } else { Style::Moderate };
        match trial(sizing, style)? {
            (Outcome::Agrees, _) => agreed += 1,
            (Outcome::SaysNothing, _) => {}
            (Outcome::Differs(report), size) => {
                // Small whole numbers would read better, but may be singular, where code may panic.
                let mut smallest = (size, report);
                for _ in 0..SHRINK_TRIALS {
                    if let (Outcome::Differs(report), size) = trial(Sizing::Any, style)?
                        && size < smallest.0
                    {
                        smallest = (size, report);
                    }
                }
                return Err(Error::Mismatch(smallest.1));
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

fn compare(at: &Inputs, [first, second]: &mut [Contender; 2]) -> Outcome {
    let Some((left, right)) = first.1(at).and_then(|left| Some((left, second.1(at)?))) else {
        return Outcome::SaysNothing;
    };
    let differs = match (left.is_finite(), right.is_finite()) {
        _ if left.value.shape() != right.value.shape() => true,
        (false, false) => return Outcome::SaysNothing,
        (true, true) => {
            let scale = if left.vanishes { 1.0 } else { left.value.amax().max(right.value.amax()) };
            let error = left.error + right.error;
            let differs = (&left.value - &right.value).amax() > error + TOLERANCE * scale;
            if scale < f64::MIN_POSITIVE || (!differs && error > BLURRED * scale) {
                return Outcome::SaysNothing;
            }
            differs
        }
        _ => true,
    };
    if !differs {
        return Outcome::Agrees;
    }
    let (a, b) = (first.0, second.0);
    let (left, right) = (left.text(), right.text());
    Outcome::Differs(format!("{a} and {b} differ at\n{at:?}{a}: {left}\n{b}: {right}"))
}
