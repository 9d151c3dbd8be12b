//! One text of the editor as a file that the loader reads, and the way back to the editor's offsets.

use std::cell::OnceCell;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::format::Format;
use super::lines::{self, Splice};
use super::{bare, cells, chat};
use crate::source::Place;

/// The bracket tells the report that no command could open it.
const UNTITLED: &str = "<text>";
/// As `eq` names its formula, which makes it a claim.
const CLAIM: &str = "<formula>";

pub struct Sheet<'a> {
    /// Empty for a text that came from no file.
    pub name: &'a str,
    pub text: &'a str,
    /// `None` leaves it to the loader.
    pub format: Option<Format>,
    pub path: PathBuf,
    /// What makes a file of the text.
    splices: Vec<Splice>,
    /// For each byte of the file and for its end, the offset in the text: in bytes and in UTF-16.
    offsets: OnceCell<Vec<[u32; 2]>>,
}

impl<'a> Sheet<'a> {
    pub fn new(name: &'a str, text: &'a str, format: Option<Format>) -> Self {
        let named = Format::by_name(Path::new(name));
        let format = if cells::are_shown(text) { Some(Format::Notebook) } else { format.or(named) };
        let splices = match format {
            Some(Format::Formula) => bare::delimiters(text),
            Some(Format::Chat) => chat::as_markdown(text),
            _ if cells::are_shown(text) => cells::as_json(text),
            _ => Vec::new(),
        };
        let stem = match name {
            _ if format == Some(Format::Formula) && bare::formulas(text).len() == 1 => CLAIM,
            "" => UNTITLED,
            _ => name,
        };
        let path = match format.filter(|_| format != named) {
            Some(format) => format!("{stem}.{}", format.extension()).into(),
            None => stem.into(),
        };
        Self { name, text, format, path, splices, offsets: OnceCell::new() }
    }

    /// What the loader reads.
    pub fn contents(&self) -> String {
        lines::spliced(self.text, &self.splices)
    }

    fn offsets(&self, place: &Place) -> [[u32; 2]; 2] {
        let offsets = self.offsets.get_or_init(|| {
            let (mut offsets, mut copied, mut units) = (Vec::new(), 0, 0);
            let end = (self.text.len()..self.text.len(), " ".into());
            for (range, replacement) in self.splices.iter().chain([&end]) {
                for (at, character) in self.text[copied..range.start].char_indices() {
                    let offset = [(copied + at) as u32, units];
                    offsets.resize(offsets.len() + character.len_utf8(), offset);
                    units += character.len_utf16() as u32;
                }
                offsets.resize(offsets.len() + replacement.len(), [range.start as u32, units]);
                units += self.text[range.clone()].encode_utf16().count() as u32;
                copied = range.end;
            }
            offsets
        });
        let Range { start, end } = place.range;
        [start, end].map(|at| offsets[place.file.byte_offset(at).min(offsets.len() - 1)])
    }

    /// What the editor shows at a place in its file.
    pub fn text_at(&self, place: &Place) -> &'a str {
        let [[from, _], [to, _]] = self.offsets(place);
        &self.text[from as usize..to as usize]
    }

    pub fn spot(&self, place: &Place) -> Json {
        let [[_, from], [_, to]] = self.offsets(place);
        json!({"file": self.name, "from": from, "to": to})
    }

    /// `replacement` is as the editor shows it.
    pub fn edit(&self, place: &Place, replacement: &str) -> Json {
        let mut edit = self.spot(place);
        edit["insert"] = replacement.into();
        edit
    }

    /// `replacement` is as the file has it.
    pub fn edit_of_file(&self, place: &Place, replacement: &str) -> Option<Json> {
        let is_escaped = cells::are_shown(self.text);
        let shown = if is_escaped { &cells::unescaped(replacement)? } else { replacement };
        Some(self.edit(place, shown))
    }
}
