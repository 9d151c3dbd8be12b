//! One link, read and judged.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::judge::{self, Counterexample, Judgement, Screening, Trials};
use crate::meaning::{self, Fault, Link, Reading, Scope};
use crate::symbolic::Proof;

#[derive(Debug)]
pub enum Outcome {
    Holds {
        reading: Reading,
        trials: usize,
        proof: Option<Proof>,
        assumptions: Vec<String>,
    },
    /// Under every reading; this is the most usual.
    Fails {
        reading: Reading,
        trials: usize,
        counterexample: Counterexample,
    },
    Faulty(Fault),
    Undecided {
        trials: usize,
        reason: String,
    },
    /// A bug in derivcheck.
    Broken {
        message: String,
        counterexample: Option<Counterexample>,
    },
}

impl Outcome {
    pub fn of(link: &Link, scope: &Scope, trials: Trials) -> Self {
        let decide = || match meaning::read(link, scope) {
            Ok(readings) => Self::of_readings(readings, trials),
            Err(fault) => Self::Faulty(fault),
        };
        guarded(decide).unwrap_or_else(|message| Self::Broken { message, counterexample: None })
    }

    fn of_readings(mut readings: Vec<Reading>, trials: Trials) -> Self {
        if readings.len() > 1 {
            // Spares the search for a counterexample to a reading that the author did not mean.
            readings.sort_by_cached_key(|reading| {
                judge::screen(&reading.arena, &reading.claim, trials.seed) == Screening::Differs
            });
        }
        let mut best = Self::Undecided { trials: 0, reason: "the link has no reading".into() };
        for (index, reading) in readings.into_iter().enumerate() {
            let outcome = Self::of_reading(reading, trials);
            if index == 0 || outcome.precedence() < best.precedence() {
                best = outcome;
            }
            if best.precedence() == 0 {
                break;
            }
        }
        best
    }

    fn of_reading(reading: Reading, trials: Trials) -> Self {
        match judge::judge(&reading.arena, &reading.claim, trials) {
            Judgement::Holds { trials, proof, mut assumptions } => {
                assumptions.extend(reading.assumptions.iter().cloned());
                Self::Holds { reading, trials, proof, assumptions }
            }
            Judgement::Fails { trials, counterexample } => {
                Self::Fails { reading, trials, counterexample }
            }
            Judgement::Undecided { trials, reason } => Self::Undecided { trials, reason },
            Judgement::Contradiction { counterexample } => Self::Broken {
                message: "the prover accepts this link, but the trials refute it".into(),
                counterexample: Some(counterexample),
            },
        }
    }

    /// Which reading speaks for the link: it fails only if all do.
    fn precedence(&self) -> u8 {
        match self {
            Self::Broken { .. } => 0,
            Self::Holds { assumptions, .. } => u8::from(!assumptions.is_empty()),
            Self::Undecided { .. } | Self::Faulty(_) => 2,
            Self::Fails { .. } => 3,
        }
    }

    pub fn reading(&self) -> Option<&Reading> {
        match self {
            Self::Holds { reading, .. } | Self::Fails { reading, .. } => Some(reading),
            _ => None,
        }
    }

    pub fn holds(&self) -> bool {
        matches!(self, Self::Holds { .. })
    }
}

/// The result of `work` or, so that one bug hides no other result, what it panicked with.
pub fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or_else(|| panic.downcast_ref::<&str>().copied());
        format!("derivcheck panicked: {}", text.unwrap_or("no message"))
    })
}
