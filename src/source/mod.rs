//! Step files and documents become one [`Derivation`], mapped back to the bytes of the user's file.

#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod declaring;
mod derivation;
mod document;
mod encoding;
mod file;
mod files;
mod fingerprint;
mod formula;
mod kind;
mod loader;
mod log;
mod mapped;
mod quoted;
mod settings;
mod snapshot;
mod steps;
mod tables;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

#[cfg(any(feature = "cli", feature = "web"))]
pub use declaring::declaration;
#[cfg(any(feature = "web", all(test, feature = "cli")))]
pub use declaring::redeclaration;
pub use declaring::{one_line_directive, table_entry, waiver_for};
pub use derivation::*;
pub use document::{Flavour, is_waiver};
#[cfg(any(feature = "web", all(test, feature = "cli")))]
pub use document::{cell_sources, is_root};
pub use file::{Place, SourceFile};
pub use files::Files;
pub use fingerprint::fingerprint;
pub use formula::load_formula;
pub use kind::{Kind, Values, parse_kind};
pub use loader::{Loader, is_checkable};
pub use mapped::Snippet;
pub use settings::sidecar_path;
pub use snapshot::{Kept, Snapshot};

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

/// [`Loader::load`] for a single file.
pub fn load(path: &Path) -> Loaded {
    Loader::default().load(path)
}

/// [`Loader::load_bytes`] for a single file.
pub fn load_bytes(path: &Path, bytes: Vec<u8>) -> Loaded {
    Loader::default().load_bytes(path, bytes)
}

/// In lower case; empty if there is none.
fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}
