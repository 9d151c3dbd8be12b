//! One of the two revisions that are compared.

use std::path::PathBuf;

use crate::finding::Checked;
use crate::source::{Derivation, Loader};

/// What differs from the other revision.
pub struct Version<'a> {
    /// Each with its findings.
    pub texts: Vec<(&'a Derivation, &'a mut Checked)>,
    /// The files that went into them.
    pub read: Vec<&'a PathBuf>,
    pub loader: &'a Loader,
}
