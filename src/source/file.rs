//! A user's file, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::encoding::Storage;
use super::extension;

const MAX_FILE_MIB: u64 = 8;
/// A notebook also holds its plots.
const MAX_NOTEBOOK_MIB: u64 = 128;
/// Characters are counted ahead in blocks of this many bytes, since a line may be a whole file.
const BLOCK: usize = 1024;

pub struct SourceFile {
    pub path: PathBuf,
    /// Decoded, without a BOM; line ends are as they were.
    pub text: String,
    storage: Storage,
    /// `None` if they are those of `text`.
    bytes: Option<Vec<u8>>,
    anchors: OnceLock<Vec<(usize, usize)>>,
    index: OnceLock<Index>,
    root: OnceLock<PathBuf>,
}

struct Index {
    line_starts: Vec<usize>,
    characters_before_block: Vec<usize>,
}

/// A range of a file's decoded text, on character boundaries.
#[derive(Clone, Debug)]
pub struct Place {
    pub file: Arc<SourceFile>,
    pub range: Range<usize>,
}

impl Place {
    pub fn text(&self) -> &str {
        &self.file.text[self.range.clone()]
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        self.file.position(self.range.start).0
    }

    /// Its line from 0, its bytes from the start of that, and its length. Unlike the range, these
    /// outlast an edit within another line.
    pub fn by_line(&self) -> [usize; 3] {
        let starts = &self.file.index().line_starts;
        let line = starts.partition_point(|&start| start <= self.range.start) - 1;
        [line, self.range.start - starts[line], self.range.len()]
    }

    pub fn from_line(file: Arc<SourceFile>, [line, bytes, length]: [usize; 3]) -> Option<Self> {
        let start = file.index().line_starts.get(line)?.checked_add(bytes)?;
        let range = start..start.checked_add(length)?;
        file.text.get(range.clone()).is_some().then_some(Self { file, range })
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.range.start < other.range.end
            && other.range.start < self.range.end
            && self.file.path == other.file.path
    }
}

impl SourceFile {
    pub fn from_text(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Self::new(path.into(), text.into(), Storage::PLAIN, None)
    }

    fn new(path: PathBuf, text: String, storage: Storage, bytes: Option<Vec<u8>>) -> Arc<Self> {
        let (anchors, index, root) = Default::default();
        Arc::new(Self { path, text, storage, bytes, anchors, index, root })
    }

    pub fn decode(path: &Path, bytes: Vec<u8>) -> Result<Arc<Self>, String> {
        check_size(path, bytes.len() as u64)?;
        let storage = Storage::detect(&bytes);
        let text = storage.decode(&bytes)?;
        let bytes = (text.as_bytes() != bytes).then_some(bytes);
        Ok(Self::new(path.into(), text, storage, bytes))
    }

    /// The document that it was read as a part of.
    pub fn root(&self) -> Option<&Path> {
        self.root.get().map(|root| &**root)
    }

    pub(super) fn set_root(&self, root: &Path) {
        self.root.get_or_init(|| root.into());
    }

    /// The bytes that were read.
    pub fn bytes(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or(self.text.as_bytes())
    }

    /// The offset in [`Self::bytes`] of an offset in the text.
    pub fn byte_offset(&self, offset: usize) -> usize {
        let Some(bytes) = &self.bytes else { return offset };
        let anchors = self.anchors.get_or_init(|| self.storage.anchors(bytes));
        let next = anchors.partition_point(|&(text, _)| text <= offset);
        let (text, byte) = anchors[next - 1];
        // Two damaged bytes may be decoded together, as six bytes of text with no anchor between.
        (byte + offset - text).min(anchors.get(next).map_or(bytes.len(), |anchor| anchor.1))
    }

    /// The encoding that it was read in, if that is a guess which nothing could have refuted.
    pub(super) fn doubtful_encoding(&self) -> Option<&'static str> {
        self.storage.doubtful_name()
    }

    /// `text` in the file's encoding, if that can hold it.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        self.storage.encode(text)
    }

    /// Line and column in characters, both from 1.
    pub fn position(&self, offset: usize) -> (usize, usize) {
        let bytes = self.text.as_bytes();
        let offset = offset.min(bytes.len());
        let index = self.index();
        let line = index.line_starts.partition_point(|&start| start <= offset);
        let before = |at: usize| {
            index.characters_before_block[at / BLOCK] + characters(&bytes[at - at % BLOCK..at])
        };
        (line, before(offset) - before(index.line_starts[line - 1]) + 1)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(self.text.as_bytes()))
    }

    /// How the first line ends.
    pub(super) fn line_end(&self) -> &'static str {
        match self.text.find(['\r', '\n']).map(|at| &self.text.as_bytes()[at..]) {
            Some([b'\r', b'\n', ..]) => "\r\n",
            Some([b'\r', ..]) => "\r",
            _ => "\n",
        }
    }
}

impl fmt::Debug for SourceFile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.fmt(formatter)
    }
}

impl Index {
    fn new(bytes: &[u8]) -> Self {
        let ends_line = |at: usize| {
            bytes[at] == b'\n' || bytes[at] == b'\r' && bytes.get(at + 1) != Some(&b'\n')
        };
        let line_starts = (0..=bytes.len()).filter(|&at| at == 0 || ends_line(at - 1)).collect();
        let mut characters_before_block = vec![0];
        let mut count = 0;
        for block in bytes.chunks(BLOCK) {
            count += characters(block);
            characters_before_block.push(count);
        }
        Self { line_starts, characters_before_block }
    }
}

fn characters(utf8: &[u8]) -> usize {
    utf8.iter().filter(|&&byte| byte & 0xC0 != 0x80).count()
}

pub(super) fn size_limit(path: &Path) -> u64 {
    if extension(path) == "ipynb" { MAX_NOTEBOOK_MIB } else { MAX_FILE_MIB }
}

pub(super) fn check_size(path: &Path, length: u64) -> Result<(), String> {
    let limit = size_limit(path);
    if length > limit << 20 {
        return Err(format!("this file is past the limit on file size, {limit} MiB"));
    }
    Ok(())
}
