//! What the user may set in the editor.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::judge::Trials;
use crate::pipeline::Options;
use crate::report::{DEFAULT_TRIALS, Policy};

const MAX_TRIALS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    strict: bool,
    require_proof: bool,
    seed: u64,
    trials: usize,
    pub inlay_hints: bool,
    /// In milliseconds.
    typing_pause: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            strict: false,
            require_proof: false,
            seed: DEFAULT_TRIALS.seed,
            trials: DEFAULT_TRIALS.count,
            inlay_hints: true,
            typing_pause: 1000,
        }
    }
}

impl Settings {
    /// With defaults for what is not named.
    pub fn read(section: Map<String, Value>) -> Result<Self, String> {
        Self::deserialize(Value::Object(section)).map_err(|error| error.to_string())?.checked()
    }

    pub fn has(name: &str) -> bool {
        json!(Self::default()).get(name).is_some()
    }

    fn checked(self) -> Result<Self, String> {
        if !(1..=MAX_TRIALS).contains(&self.trials) {
            return Err(format!("`trials` must be from 1 to {MAX_TRIALS}"));
        }
        Ok(self)
    }

    pub fn policy(&self) -> Policy {
        Policy { strict: self.strict, require_proof: self.require_proof }
    }

    pub fn options(&self) -> Options {
        Options { trials: Trials { seed: self.seed, count: self.trials }, only: None }
    }

    pub fn typing_pause(&self) -> Duration {
        Duration::from_millis(self.typing_pause.into())
    }
}
