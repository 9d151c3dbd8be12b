//! The road from a derivation to its findings.

use crate::finding::Checked;
use crate::judge::Trials;
use crate::source::Derivation;

#[derive(Clone, Debug)]
pub struct Options {
    pub trials: Trials,
    /// Only the step with this id, or the block with this tag.
    pub only: Option<String>,
}

pub fn check(_derivation: &Derivation, _options: &Options) -> Checked {
    todo!()
}

/// How each side was read, for `derivcheck show`; an error if no step matches.
pub fn show(_derivation: &Derivation, _options: &Options) -> Result<String, String> {
    todo!()
}

/// What became of the typos planted in one file.
#[derive(Clone, Debug, Default)]
pub struct Mutants {
    pub caught: usize,
    pub harmless: usize,
    /// Each with its place and a description of the edit.
    pub survivors: Vec<(crate::source::Place, String)>,
}

/// Plants each typo in each link that holds. `progress` is told links done and links in all.
pub fn mutate(
    _derivation: &Derivation,
    _options: &Options,
    _progress: &(dyn Fn(usize, usize) + Sync),
) -> Mutants {
    todo!()
}
