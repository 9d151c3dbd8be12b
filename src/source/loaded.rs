//! What loading a file gives.

use std::path::PathBuf;

use super::{Derivation, Place, Problem};

/// What could be read, beside what could not.
#[derive(Debug, Default)]
pub struct Loaded {
    pub derivation: Option<Derivation>,
    pub problems: Vec<Problem>,
    /// Every other file that was read or looked for: includes, sidecar, settings, macro files.
    pub dependencies: Vec<PathBuf>,
    /// The inputs that were not found: where each is asked for, and where it was first looked for.
    #[cfg_attr(not(feature = "web"), allow(dead_code))]
    pub missing: Vec<(Place, PathBuf)>,
    /// Files that give it nothing now, but could come to: a root that does not input it yet, a
    /// site's configuration that is not there. A folder stands for which documents it holds.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub nearby: Vec<PathBuf>,
}
