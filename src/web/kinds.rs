//! The table of kinds, and the edits that correct it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::cells;
use super::format::Format;
use super::project::{Document, Project, cleaned};
use super::sheet::Sheet;
use crate::finding::Finding;
use crate::report::html::parts;
use crate::source::{self, Item, Place, SymbolEntry};

#[derive(Deserialize, Serialize)]
pub struct Row {
    /// The name, as a `[symbols]` table writes it.
    key: String,
    /// Which of the text's declarations of this key it is. A guess is none.
    entry: Option<usize>,
}

/// What a document declares, and what was guessed. A step file is its own table.
pub fn table(sheet: &Sheet, documents: &[Document], findings: &[&mut Finding]) -> Json {
    let mut seen = HashMap::new();
    let declared = entries(sheet, documents).map(|entry| {
        let nth = *seen.entry(&entry.names.text).and_modify(|nth| *nth += 1).or_insert(0);
        let written = sheet.text_at(&entry.kind_place).parse::<toml::Value>().ok();
        json!({
            "row": Row { key: entry.names.text.clone(), entry: Some(nth) },
            "html": parts::formula(&entry.names.text, &entry.names.macros),
            "kinds": [written.as_ref().and_then(toml::Value::as_str).unwrap_or_default()],
        })
    });
    let mut guessed: Vec<(&str, String, Vec<&str>)> = Vec::new();
    for finding in findings {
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

/// The edit of the shown file that gives the row's symbol this kind.
pub fn declare(project: &Project, row: &Row, kind: &str) -> Result<Json, String> {
    const NO_PLACE: &str = "this text has no place for a declaration";
    let (sheet, kind) = (project.shown(), kind.trim());
    source::parse_kind(kind)?;
    let document = [project.load(sheet)];
    let mut of_key = entries(sheet, &document).filter(|entry| entry.names.text == row.key);
    if let Some(entry) = row.entry.and_then(|nth| of_key.nth(nth)) {
        return Ok(sheet.edit(&entry.kind_place, &source::redeclaration(entry, kind).1));
    }
    if cells::are_shown(sheet.text) {
        return declare_in_cell(sheet, &row.key, kind).ok_or(NO_PLACE.into());
    }
    let derivation = document[0].loaded.derivation.as_ref().ok_or(NO_PLACE)?;
    let (range, text) = source::declaration(derivation, &row.key, kind).ok_or(NO_PLACE)?;
    Ok(sheet.edit(&Place { file: derivation.file.clone(), range }, &text))
}

/// A notebook's first Markdown cell takes it, as a Markdown file would.
fn declare_in_cell(notebook: &Sheet, key: &str, kind: &str) -> Option<Json> {
    let (_, cell) = cells::split(notebook.text).into_iter().find(|it| it.0 == "markdown")?;
    let sheet = Sheet::new("", &notebook.text[cell.clone()], Some(Format::Markdown));
    let project = Project::with(vec![sheet]);
    let derivation = project.load(project.shown()).loaded.derivation?;
    let (range, text) = source::declaration(&derivation, key, kind)?;
    let [from, to] =
        [range.start, range.end].map(|at| notebook.text[..cell.start + at].encode_utf16().count());
    Some(json!({"file": notebook.name, "from": from, "to": to, "insert": text}))
}

fn entries<'a>(
    sheet: &'a Sheet,
    documents: &'a [Document],
) -> impl Iterator<Item = &'a SymbolEntry> {
    let items = documents.iter().flat_map(Document::items);
    let entries = items.flat_map(|item| match item {
        Item::Declare(declarations) => declarations.symbols.as_slice(),
        _ => &[],
    });
    entries.filter(|entry| cleaned(&entry.kind_place.file.path) == sheet.path)
}
