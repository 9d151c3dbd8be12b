//! Why a link is unchecked, or suspect without failing. `report` has the words.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::obstacle::Obstacle;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cause {
    /// It claims nothing.
    Statement(Statement),
    /// A step's formula has no relation.
    NoRelation,
    /// This piece of a step stands in no link.
    Stray(String),
    /// The reader's own account of what it cannot read.
    Unreadable(Obstacle),
    /// The shapes clash, as described, under guessed kinds.
    Shapes(String),
    Uninformative,
    /// The judge's own account of why the trials decide nothing.
    Undecided(Obstacle),
    /// It fails for some functions or distributions, as described, which the author's need not be.
    Abstract(String),
    /// It is no identity. These symbols stand only on the left, and only on the right.
    Unstated {
        lost: Vec<String>,
        new: Vec<String>,
    },
    /// It holds if these matrices are scalars.
    OnlyScalars(Vec<String>),
    BothZero,
    /// Its numbers are off by no more than rounded inputs can explain.
    Rounded,
    /// The last move of each of two stories that cost about the same.
    CloseCall {
        innocent: String,
        slip: String,
    },
    RestsOnSlip {
        line: usize,
    },
    Internal(String),
}

impl Cause {
    /// Whether the link was too large, so that no declaration would get it checked.
    pub fn is_limit(&self) -> bool {
        matches!(self, Self::Unreadable(reason) | Self::Undecided(reason) if reason.is_limit)
    }
}

/// An equation that is put forward, and not claimed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Statement {
    /// Its sign says that it is to be solved.
    ToSolve,
    TwoNumbers,
    Differential,
    /// This name stands on both sides.
    Update(String),
    Condition,
    /// A directive says so.
    Given,
    /// It only says again what this line states.
    Repeats {
        line: usize,
        /// The name of its file, where that is another.
        file: Option<String>,
    },
}

/// A slip that shows without any claim failing.
#[derive(Clone, Debug, PartialEq)]
pub enum FlawKind {
    Mislabelled(String),
    Unnormalised,
    Misshapen,

    /// It would hold with this fact, which the text denies or has taken back.
    Denied(String),
    Unsolved {
        line: usize,
    },
    Underived {
        line: usize,
    },
}

impl Cause {
    /// Whether the link that was left unchecked is a claim.
    pub fn is_of_a_claim(&self) -> bool {
        !matches!(self, Self::Statement(_) | Self::NoRelation)
    }
}

/// What the author may have meant by a link.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Story {
    pub is_slip: bool,
    /// Each as a clause, such as "it uses `S` (line 3)".
    pub moves: Vec<String>,
    pub reasons: Vec<Reason>,
    pub cost: f32,
}

/// One feature of a story, and its share of the cost.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reason {
    pub name: Cow<'static, str>,
    pub words: Cow<'static, str>,
    pub times: f32,
    pub cost: f32,
}
