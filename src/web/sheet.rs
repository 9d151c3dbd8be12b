//! The editor's text as a file that the loader reads, and the way back to the editor's offsets.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::bare;
use crate::source::{Body, Files, Flavour, Item, Loaded, Loader, Place};

/// Its bracket tells the report that no command could open it.
const UNTITLED: &str = "<text>";

#[derive(Deserialize)]
pub struct Draft {
    text: String,
    /// Of the file that was opened.
    name: Option<String>,
    /// As the user chose it.
    format: Option<Format>,
    /// Files that were opened with it, such as its macros.
    companions: Vec<Companion>,
}

#[derive(Deserialize)]
struct Companion {
    name: String,
    text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Markdown,
    Latex,
    Formula,
    Steps,
    Notebook,
    Rst,
}

pub struct Sheet {
    pub format: Format,
    pub path: PathBuf,
    pub loaded: Loaded,
    /// For each byte of the file and for its end, the offset in the editor, which counts in UTF-16.
    offsets: Vec<u32>,
}

impl Sheet {
    pub fn read(draft: &Draft) -> Self {
        let name = draft.name.as_deref().unwrap_or(UNTITLED);
        let named = Format::by_name(Path::new(name));
        let load_as = |format: Format| {
            let is_named = named == Some(format);
            let path =
                if is_named { name.into() } else { format!("{name}.{}", format.extension()) };
            Self::load(draft, path.into(), format)
        };
        if let Some(format) = draft.format.or(named) {
            return load_as(format);
        }
        let sheet = load_as(Format::by_content(&draft.text));
        if sheet.misses_a_formula(&draft.text) { load_as(Format::Formula) } else { sheet }
    }

    /// Bare formulas are read as a LaTeX file, with delimiters that take no room in the editor.
    fn load(draft: &Draft, path: PathBuf, format: Format) -> Self {
        let formulas = if format == Format::Formula { bare::formulas(&draft.text) } else { vec![] };
        let delimiters = formulas.iter().flat_map(|it| [(it.start, r"\[ "), (it.end, r" \]")]);
        let (mut text, mut offsets, mut copied, mut offset) = (String::new(), Vec::new(), 0, 0);
        for (at, delimiter) in delimiters.chain([(draft.text.len(), "")]) {
            for character in draft.text[copied..at].chars() {
                text.push(character);
                offsets.resize(text.len(), offset);
                offset += character.len_utf16() as u32;
            }
            text.push_str(delimiter);
            offsets.resize(text.len(), offset);
            copied = at;
        }
        offsets.push(offset);
        let add = |files: Files, it: &Companion| files.with(Path::new(&it.name), &*it.text);
        let files = draft.companions.iter().fold(Files::none(), add).with(&path, text);
        Self { format, loaded: Loader::new(files).load(&path), path, offsets }
    }

    /// Whether the text has a relation, though nothing in it is marked as a formula.
    fn misses_a_formula(&self, text: &str) -> bool {
        let Some(Body::Document(items)) = self.loaded.derivation.as_ref().map(|it| &it.body) else {
            return false;
        };
        matches!(self.format, Format::Markdown | Format::Latex)
            && !items.iter().any(|item| matches!(item, Item::Math(_)))
            && text.contains(['=', '<', '>', '≤', '≥', '∝', '\\'])
            && !["$$", "```", "<!--", r"\documentclass"].iter().any(|mark| text.contains(mark))
    }

    /// `null` for a place in another file.
    pub fn range(&self, place: &Place) -> Json {
        if place.file.path != self.path {
            return Json::Null;
        }
        let Range { start, end } = place.range;
        let [from, to] = [start, end].map(|at| self.offsets.get(place.file.byte_offset(at)));
        json!({"from": from, "to": to})
    }

    pub fn edit(&self, place: &Place, replacement: &str) -> Option<Json> {
        let mut edit = self.range(place);
        edit.as_object_mut()?.insert("insert".into(), replacement.into());
        Some(edit)
    }
}

impl Format {
    fn by_name(name: &Path) -> Option<Self> {
        match name.extension()?.to_string_lossy().to_lowercase().as_str() {
            "toml" => Some(Self::Steps),
            "sty" | "cls" => Some(Self::Latex),
            other => Flavour::by_extension(other).map(Self::of_flavour),
        }
    }

    fn by_content(text: &str) -> Self {
        let has_line = |starts: &[&str]| {
            text.lines().any(|line| starts.iter().any(|start| line.trim_start().starts_with(start)))
        };
        // A few lines out of a paper have no preamble to tell by.
        let is_excerpt = has_line(&[r"\begin{", r"\[", r"\newcommand", "% "])
            && !has_line(&["$$", "#", "```", "<!--"]);
        match Self::of_flavour(Flavour::by_content(text)) {
            _ if has_line(&["[[step"]) => Self::Steps,
            Self::Markdown if is_excerpt => Self::Latex,
            format => format,
        }
    }

    fn of_flavour(flavour: Flavour) -> Self {
        match flavour {
            Flavour::Latex => Self::Latex,
            Flavour::Notebook => Self::Notebook,
            Flavour::Rst => Self::Rst,
            _ => Self::Markdown,
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Markdown => "md",
            Self::Latex | Self::Formula => "tex",
            Self::Steps => "toml",
            Self::Notebook => "ipynb",
            Self::Rst => "rst",
        }
    }
}
