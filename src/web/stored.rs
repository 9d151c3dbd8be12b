//! A file's bytes become the editor's text, and edits go back into those bytes.

use std::path::Path;

use super::format::Format;
use super::{cells, lines};
use crate::finding::Edit;
use crate::mend;
use crate::source::{Place, SourceFile};

pub fn decode(name: &str, bytes: &[u8]) -> Result<String, String> {
    let file = SourceFile::decode(Path::new(name), bytes.into())?;
    let is_notebook = Format::by_name(&file.path) == Some(Format::Notebook);
    let cells = is_notebook.then(|| cells::shown(&file.text)).flatten();
    Ok(cells.unwrap_or_else(|| lines::plain(&file.text)))
}

/// `original` is empty for a text that came from no file.
pub fn encode(name: &str, original: &[u8], text: &str) -> Result<Vec<u8>, String> {
    let file = SourceFile::decode(Path::new(name), original.into())?;
    let splices = match cells::are_shown(text) {
        true if original.is_empty() => {
            return Ok(lines::spliced(text, &cells::as_json(text)).into());
        }
        true => cells::edits(&file.text, text).ok_or("its cells are not those of the notebook")?,
        false => lines::edits(&file.text, text),
    };
    let edit = |(range, replacement): &lines::Splice| Edit {
        place: Place { file: file.clone(), range: range.clone() },
        replacement: replacement.clone(),
    };
    let edits: Vec<_> = splices.iter().map(edit).collect();
    // What the file's own encoding cannot hold, UTF-8 can.
    let in_utf8 = || lines::spliced(&file.text, &splices).into();
    Ok(mend::edited(&file, edits.iter().collect()).unwrap_or_else(in_utf8))
}
