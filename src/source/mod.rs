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
mod loaded;
mod loader;
mod log;
mod mapped;
mod nearby;
mod paths;
mod quoted;
mod quotes;
mod settings;
mod snapshot;
mod steps;
mod tables;
#[cfg(test)]
mod tests;

use std::path::Path;

#[cfg(any(feature = "cli", feature = "web"))]
pub use declaring::declaration;
#[cfg(any(feature = "web", all(test, feature = "cli")))]
pub use declaring::redeclaration;
pub use declaring::{list_entry, one_line_directive, table_entry, waiver_for};
pub use derivation::*;
pub use document::{Flavour, is_waiver};
#[cfg(any(feature = "web", all(test, feature = "cli")))]
pub use document::{cell_sources, is_root};
pub use file::{Place, SourceFile};
pub use files::Files;
pub use fingerprint::fingerprint;
pub use formula::load_formula;
pub use kind::{Kind, Values, parse_kind};
pub use loaded::Loaded;
pub use loader::{Loader, is_checkable};
pub use log::nearest;
pub use mapped::Snippet;
use paths::{extension, folder_of};
pub use quotes::Quotes;
pub use settings::sidecar_path;
pub use snapshot::{Kept, Snapshot};

/// [`Loader::load`] for a single file.
pub fn load(path: &Path) -> Loaded {
    Loader::default().load(path)
}

/// [`Loader::load_bytes`] for a single file.
pub fn load_bytes(path: &Path, bytes: Vec<u8>) -> Loaded {
    Loader::default().load_bytes(path, bytes)
}
