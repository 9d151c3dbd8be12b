//! A typed link gets its verdict and its shrunk counterexample.

use crate::expr::{Arena, Claim};
use crate::symbolic::Proof;

#[derive(Clone, Copy, Debug)]
pub struct Trials {
    pub seed: u64,
    pub count: usize,
}

#[derive(Clone, Debug)]
pub enum Judgement {
    Holds {
        trials: usize,
        proof: Option<Proof>,
        assumptions: Vec<String>,
    },
    /// `trials` counts up to and including the one that failed.
    Fails {
        trials: usize,
        counterexample: Counterexample,
    },
    Undecided {
        trials: usize,
        reason: String,
    },
    /// The prover and the trials contradict each other: a bug in derivcheck.
    Contradiction {
        counterexample: Counterexample,
    },
}

#[derive(Clone, Debug)]
pub struct Counterexample {
    pub sizes: Vec<(String, i64)>,
    /// By LaTeX name; a family's members are listed one by one.
    pub values: Vec<(String, Value)>,
    pub lhs: Value,
    pub rhs: Value,
    /// For `+ const` and `\propto`: the `wrt` symbols' other values, and the sides there.
    pub second_point: Option<SecondPoint>,
}

#[derive(Clone, Debug)]
pub struct SecondPoint {
    pub values: Vec<(String, Value)>,
    pub lhs: Value,
    pub rhs: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    Scalar(Number),
    Vector(Vec<Number>),
    /// By rows.
    Matrix(Vec<Vec<Number>>),
}

#[derive(Clone, Debug)]
pub struct Number {
    /// The nearest `f64`, which may have overflowed.
    pub approximate: f64,
    /// For a reader: `2`, `-1/3`, `1.2e-400`, with enough digits to tell the sides apart.
    pub text: String,
}

/// The full check: trials, then a proof or a shrunk counterexample.
pub fn judge(_arena: &Arena, _claim: &Claim, _trials: Trials) -> Judgement {
    todo!()
}

/// What a few cheap trials say. Searches call this thousands of times, and confirm with [`judge`].
pub fn screen(_arena: &Arena, _claim: &Claim, _seed: u64) -> Screening {
    todo!()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Screening {
    Plausible,
    /// Certain: the ball of the difference excluded zero.
    Differs,
    /// No trial was informative.
    Unknown,
}

/// The values of some nodes at one random point, or `None` where undefined: for blame, never for verdicts.
pub fn sample(
    _arena: &Arena,
    _roots: &[crate::expr::Id],
    _seed: u64,
) -> Vec<Option<nalgebra::DMatrix<f64>>> {
    todo!()
}
