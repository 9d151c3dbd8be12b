//! What the user may set in the editor.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use crate::judge::Trials;
use crate::pipeline::Options;
use crate::report::{DEFAULT_TRIALS, Policy};

const SECTION: &str = "derivcheck";
const MAX_TRIALS: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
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
    /// The settings in `value`, bare or in a `derivcheck` section, with defaults for the rest.
    /// `None` if it names nothing at all, as many editors send after they start.
    pub fn read(value: &Value) -> Option<Result<Self, String>> {
        let section = value.get(SECTION).unwrap_or(value);
        section.as_object().filter(|settings| !settings.is_empty())?;
        Some(Self::deserialize(section).map_err(|error| error.to_string()).and_then(Self::checked))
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
