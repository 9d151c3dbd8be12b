//! What a link holds under, though nobody stated it.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Assumption {
    /// It is dropped where the pieces of the differentiated function join.
    AwayFromJumps,
    /// A definition that the text may have left behind.
    StillInForce { name: String, line: usize },
    /// One piece of a definition by cases.
    InCase { name: String, line: usize },
    /// A condition on the link's symbols, each of which stands in backticks.
    Condition(String),
}

impl Assumption {
    /// Whether both say the same, wherever their definitions now stand.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::StillInForce { name, .. }, Self::StillInForce { name: own, .. })
            | (Self::InCase { name, .. }, Self::InCase { name: own, .. }) => name == own,
            _ => self == other,
        }
    }

    /// The names that it is about.
    pub fn names(&self) -> Vec<&str> {
        match self {
            Self::AwayFromJumps => Vec::new(),
            Self::StillInForce { name, .. } | Self::InCase { name, .. } => vec![name],
            Self::Condition(clause) => clause.split('`').skip(1).step_by(2).collect(),
        }
    }
}

impl From<String> for Assumption {
    fn from(clause: String) -> Self {
        Self::Condition(clause)
    }
}

impl From<&str> for Assumption {
    fn from(clause: &str) -> Self {
        Self::Condition(clause.into())
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::AwayFromJumps => out.write_str("no derivative is taken at a jump"),
            Self::StillInForce { name, line } => {
                write!(out, "`{name}` (line {line}) is still in force")
            }
            Self::InCase { name, line } => write!(out, "`{name}` is in the case of line {line}"),
            Self::Condition(clause) => out.write_str(clause),
        }
    }
}
