//! Why a stage gave up on a link.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Obstacle {
    words: String,
    /// Something was too large, so that no declaration would help.
    pub is_limit: bool,
}

impl Obstacle {
    pub fn limit(words: impl Into<String>) -> Self {
        Self { words: words.into(), is_limit: true }
    }

    /// The same reason, as part of a longer sentence.
    pub fn after(&self, opening: &str) -> Self {
        Self { words: format!("{opening}{self}"), is_limit: self.is_limit }
    }
}

impl From<String> for Obstacle {
    fn from(words: String) -> Self {
        Self { words, is_limit: false }
    }
}

impl From<&str> for Obstacle {
    fn from(words: &str) -> Self {
        words.to_owned().into()
    }
}

impl From<Obstacle> for String {
    fn from(reason: Obstacle) -> Self {
        reason.words
    }
}

impl std::ops::Deref for Obstacle {
    type Target = str;

    fn deref(&self) -> &str {
        &self.words
    }
}

impl fmt::Display for Obstacle {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self)
    }
}
