//! The table of kinds, and the edits that correct it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::sheet::{Format, Sheet};
use crate::finding::Checked;
use crate::report::html::parts;
use crate::source::{self, Body, Item, Place, SymbolEntry};

#[derive(Deserialize, Serialize)]
pub struct Row {
    /// The name, as a `[symbols]` table writes it.
    key: String,
    /// Which of the text's declarations of this key it is. A guess is none.
    entry: Option<usize>,
}

/// What a document declares, and what was guessed. A step file is its own table.
pub fn table(sheet: &Sheet, files: &[Checked]) -> Json {
    let mut seen = HashMap::new();
    let declared = entries(sheet).map(|entry| {
        let nth = *seen.entry(&entry.names.text).and_modify(|nth| *nth += 1).or_insert(0);
        let Place { file, range } = &entry.kind_place;
        let written = file.text[range.clone()].parse::<toml::Value>().ok();
        json!({
            "row": Row { key: entry.names.text.clone(), entry: Some(nth) },
            "html": parts::formula(&entry.names.text, &entry.names.macros),
            "kinds": [written.as_ref().and_then(toml::Value::as_str).unwrap_or_default()],
        })
    });
    let mut guessed: Vec<(&str, String, Vec<&str>)> = Vec::new();
    for finding in files.iter().flat_map(|file| &file.groups).flat_map(|group| &group.findings) {
        let guesses = finding.guessed_symbols().filter_map(|it| it.declaration.as_ref());
        let guesses = guesses.map(|(key, kind)| (key.as_str(), kind.as_str()));
        for (key, kind) in guesses.filter(|it| source::parse_kind(it.1).is_ok()) {
            match guessed.iter_mut().find(|known| known.0 == key) {
                Some((.., kinds)) if kinds.contains(&kind) => {}
                Some((.., kinds)) => kinds.push(kind),
                None => {
                    let html = parts::formula(key, &finding.right.snippet.macros);
                    guessed.push((key, html, vec![kind]));
                }
            }
        }
    }
    let guessed = guessed.into_iter().map(|(key, html, kinds)| {
        json!({"row": Row { key: key.into(), entry: None }, "html": html, "kinds": kinds})
    });
    declared.chain(guessed).collect()
}

/// The edit that gives the row's symbol this kind.
pub fn declare(sheet: &Sheet, row: &Row, kind: &str) -> Result<Json, String> {
    const NO_PLACE: &str = "this text has no place for a declaration: give it a sidecar";
    let kind = kind.trim();
    source::parse_kind(kind)?;
    let derivation = sheet.loaded.derivation.as_ref().ok_or(NO_PLACE)?;
    let mut of_key = entries(sheet).filter(|entry| entry.names.text == row.key);
    let (range, text) = match row.entry.and_then(|nth| of_key.nth(nth)) {
        Some(entry) => source::redeclaration(entry, kind),
        None => source::declaration(derivation, &row.key, kind).ok_or(NO_PLACE)?,
    };
    Ok(sheet.edit(&Place { file: derivation.file.clone(), range }, &text).ok_or(NO_PLACE)?)
}

/// A notebook's are left out, since they stand inside the strings of its JSON.
fn entries(sheet: &Sheet) -> impl Iterator<Item = &SymbolEntry> {
    let items = match sheet.loaded.derivation.as_ref().map(|it| &it.body) {
        Some(Body::Document(items)) if sheet.format != Format::Notebook => &items[..],
        _ => &[],
    };
    let entries = items.iter().flat_map(|item| match item {
        Item::Declare(declarations) => declarations.symbols.as_slice(),
        _ => &[],
    });
    entries.filter(|entry| entry.kind_place.file.path == sheet.path)
}
