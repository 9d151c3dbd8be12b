//! Step files and documents become one [`Derivation`], mapped back to the bytes of the user's file.

mod derivation;
mod kind;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use derivation::*;
pub use kind::{IndexRange, Kind, Values};

use crate::syntax::{Macros, Span};

#[derive(Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    /// Decoded, without a BOM; line ends are as they were.
    pub text: String,
}

impl SourceFile {
    pub fn from_text(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into() })
    }
    /// The bytes that were read.
    pub fn bytes(&self) -> &[u8] {
        todo!()
    }
    /// The offset in [`Self::bytes`] of an offset in the text.
    pub fn byte_offset(&self, _offset: usize) -> usize {
        todo!()
    }
    /// `text` in the file's encoding, if that can hold it.
    pub fn encode(&self, _text: &str) -> Option<Vec<u8>> {
        todo!()
    }
    /// Line and column in characters, both from 1.
    pub fn position(&self, _offset: usize) -> (usize, usize) {
        todo!()
    }
}

/// A range of a file's decoded text, on character boundaries.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

/// LaTeX with its container's escapes undone.
#[derive(Debug)]
pub struct Snippet {
    pub text: String,
    pub macros: Arc<Macros>,
    pub file: Arc<SourceFile>,
}

impl Snippet {
    /// LaTeX that is a whole file of its own, named `name`.
    pub fn standalone(name: &str, text: &str) -> Arc<Self> {
        Arc::new(Self {
            text: text.into(),
            macros: Arc::default(),
            file: SourceFile::from_text(name, text),
        })
    }
    pub fn place(&self, span: Span) -> Place {
        Place { file: self.file.clone(), range: span.range() }
    }
    pub fn whole(&self) -> Span {
        Span::new(0, self.text.len())
    }
    /// `latex` as it must be typed at this place in the file, if it can be: escaped for JSON or a TOML `"…"` string.
    pub fn escape(&self, _latex: &str) -> Option<String> {
        todo!()
    }
}

/// What could be read, beside what could not.
#[derive(Debug, Default)]
pub struct Loaded {
    pub derivation: Option<Derivation>,
    pub problems: Vec<Problem>,
    /// Every other file that was read or looked for: includes, sidecar, settings, macro files.
    pub dependencies: Vec<PathBuf>,
}

/// Reads a step file or a document, by its extension.
pub fn load(_path: &Path) -> Loaded {
    todo!()
}
/// The same for bytes at hand, such as standard input. Without a telling extension, the content decides.
pub fn load_bytes(_path: &Path, _bytes: Vec<u8>) -> Loaded {
    todo!()
}
/// Whether a file found in a folder is a document or a step file.
pub fn is_checkable(_path: &Path) -> bool {
    todo!()
}
/// Whether the nearest `derivcheck.toml` excludes the file.
pub fn is_excluded(_path: &Path) -> bool {
    todo!()
}
/// A kind as a step file writes it, or why it is none.
pub fn parse_kind(_text: &str) -> Result<Kind, String> {
    todo!()
}
