//! One link, read and judged.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::judge::{self, Decision, Screening, Trials};
use crate::meaning::{self, Fault, Link, Reading, Scope};

#[derive(Debug)]
pub enum Outcome {
    Holds {
        reading: Reading,
        trials: usize,
        assumptions: Vec<String>,
    },
    /// Under every reading; this is the most usual.
    Fails {
        reading: Reading,
        trials: usize,
    },
    Faulty(Fault),
    Undecided {
        trials: usize,
        reason: String,
    },
    /// A bug in derivcheck.
    Broken(String),
}

impl Outcome {
    pub fn of(link: &Link, scope: &Scope, trials: Trials) -> Self {
        let decide = || match meaning::read(link, scope) {
            Ok(readings) => Self::of_readings(readings, trials),
            Err(fault) => Self::Faulty(fault),
        };
        guarded(decide).unwrap_or_else(Self::Broken)
    }

    fn of_readings(readings: Vec<Reading>, trials: Trials) -> Self {
        let may_hold = |reading: &Reading| {
            judge::screen(&reading.arena, &reading.claim, trials.seed) != Screening::Differs
        };
        let mut readings = readings.into_iter();
        let Some(usual) = readings.next() else {
            return Self::Undecided { trials: 0, reason: "the link has no reading".into() };
        };
        let mut best = Self::of_reading(usual, trials);
        while best.precedence() > 0
            && let Some(reading) = readings.find(may_hold)
        {
            best = std::cmp::min_by_key(best, Self::of_reading(reading, trials), Self::precedence);
        }
        best
    }

    fn of_reading(reading: Reading, trials: Trials) -> Self {
        match judge::decide(&reading.arena, &reading.claim, trials) {
            Decision::Holds { trials, mut assumptions } => {
                assumptions.extend(reading.assumptions.iter().cloned());
                Self::Holds { reading, trials, assumptions }
            }
            Decision::Fails { trials } => Self::Fails { reading, trials },
            Decision::Undecided { trials, reason } => Self::Undecided { trials, reason },
        }
    }

    /// Which reading speaks for the link: it fails only if all do.
    fn precedence(&self) -> u8 {
        match self {
            Self::Broken(_) => 0,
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
