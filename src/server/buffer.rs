//! What the editor holds of one file, and that file as the checker reads it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lsp_types::{Position, TextDocumentItem, Url};

use super::notebook;
use super::sources::identity;
use super::text::{Encoding, Text};

/// One of the protocol's text documents: a whole file, or a notebook's cell.
#[derive(Clone, Debug)]
pub struct Part {
    pub uri: Url,
    pub version: i32,
    pub text: Text,
    /// A cell that holds no Markdown.
    pub is_code: bool,
}

impl Part {
    pub fn new(item: TextDocumentItem, encoding: Encoding) -> Self {
        let text = Text::new(item.text, encoding);
        Self { uri: item.uri, version: item.version, text, is_code: false }
    }
}

/// Never changed: an edit makes another.
#[derive(Debug)]
pub struct Buffer {
    pub path: PathBuf,
    pub identity: PathBuf,
    /// No other buffer has the same.
    pub revision: u64,
    pub parts: Vec<Part>,
    /// The parts are cells, and the contents the JSON that holds them.
    pub has_cells: bool,
    pub contents: Arc<str>,
    /// Where each part starts in the contents.
    starts: Vec<usize>,
}

impl Buffer {
    pub fn of_text(path: PathBuf, part: Part) -> Self {
        let contents = part.text.as_str().into();
        Self::new(path, vec![part], false, contents, vec![0])
    }

    pub fn of_cells(path: PathBuf, cells: Vec<Part>) -> Self {
        let (json, starts) = notebook::json(&cells);
        Self::new(path, cells, true, json.into(), starts)
    }

    fn new(
        path: PathBuf,
        parts: Vec<Part>,
        has_cells: bool,
        contents: Arc<str>,
        starts: Vec<usize>,
    ) -> Self {
        static REVISIONS: AtomicU64 = AtomicU64::new(0);
        let revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        Self { identity: identity(&path), path, revision, parts, has_cells, contents, starts }
    }

    /// The same file, with other parts.
    pub fn with(&self, mut parts: Vec<Part>) -> Self {
        if self.has_cells {
            Self::of_cells(self.path.clone(), parts)
        } else {
            Self::of_text(self.path.clone(), parts.swap_remove(0))
        }
    }

    pub fn part_named(&self, uri: &Url) -> Option<usize> {
        self.parts.iter().position(|part| part.uri == *uri)
    }

    /// The part in which a range of the contents starts, and the range in that part's own text.
    pub fn locate(&self, range: Range<usize>) -> Option<(usize, Range<usize>)> {
        let index = self.starts.partition_point(|&start| start <= range.start).checked_sub(1)?;
        let text = self.parts[index].text.as_str();
        let within = |offset: usize| match offset.saturating_sub(self.starts[index]) {
            offset if self.has_cells => notebook::unescaped_offset(text, offset),
            offset => text.floor_char_boundary(offset),
        };
        Some((index, within(range.start)..within(range.end)))
    }

    /// The offset in the contents of a position in a part that the checker reads.
    pub fn offset(&self, uri: &Url, position: Position) -> Option<usize> {
        let index = self.part_named(uri).filter(|&index| !self.parts[index].is_code)?;
        let text = &self.parts[index].text;
        let before = &text.as_str()[..text.offset(position)];
        let length = if self.has_cells { notebook::escaped(before).len() } else { before.len() };
        Some(self.starts[index] + length)
    }

    /// Text meant for the contents, as it is typed in a part.
    pub fn typed(&self, text: &str) -> Option<String> {
        if self.has_cells { notebook::unescaped(text) } else { Some(text.into()) }
    }

    /// What the parts would hold if these were the contents.
    pub fn texts_in(&self, contents: &str) -> Option<Vec<String>> {
        if self.has_cells { notebook::sources(contents) } else { Some(vec![contents.into()]) }
    }
}

/// The file that `uri` names. Text that is no file gets a stand-in, of the type of its language.
pub fn path_of(uri: &Url, language: &str) -> PathBuf {
    let file = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten();
    file.unwrap_or_else(|| {
        let name = uri.path().rsplit('/').next().unwrap_or_default();
        match extension_of(language) {
            Some(extension) => format!("<{name}>.{extension}").into(),
            None => format!("<{}> {name}", uri.scheme()).into(),
        }
    })
}

/// For the names that editors give to the languages which are read.
pub fn extension_of(language: &str) -> Option<&'static str> {
    Some(match language {
        "markdown" => "md",
        "quarto" => "qmd",
        "rmd" | "rmarkdown" => "rmd",
        "mdx" => "mdx",
        "latex" | "tex" | "plaintex" => "tex",
        "rst" | "restructuredtext" => "rst",
        "toml" => "toml",
        "jupyter-notebook" => "ipynb",
        _ => return None,
    })
}
