//! Jupyter notebooks: the Markdown cells, at their places in the JSON.

use std::ops::Range;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::builder::Builder;
use super::{Flavour, latex, markdown, rst};
use crate::source::mapped::{Container, Mapped};
use crate::source::quoted;

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow, default)]
    cells: Vec<Cell<'a>>,
    /// Format 3 keeps its cells in these.
    #[serde(borrow, default)]
    worksheets: Vec<Notebook<'a>>,
}

impl<'a> Notebook<'a> {
    fn cells(&self) -> impl Iterator<Item = &Cell<'a>> {
        self.cells.iter().chain(self.worksheets.iter().flat_map(|sheet| &sheet.cells))
    }
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    /// One string, or an array of lines.
    #[serde(borrow, default)]
    source: Option<&'a RawValue>,
    #[serde(default)]
    metadata: serde_json::Value,
}

impl Cell<'_> {
    fn format(&self) -> Option<&str> {
        ["format", "raw_mimetype"].iter().find_map(|key| self.metadata[key].as_str())
    }
}

pub fn read(source: &Mapped, builder: &mut Builder) {
    if source.text.trim().is_empty() {
        return;
    }
    let numbers = special_numbers(&source.text);
    let edited =
        (!numbers.is_empty()).then(|| source.edited(numbers.into_iter().map(|it| (it, "0"))));
    let source = edited.as_ref().unwrap_or(source);
    let notebook = match serde_json::from_str::<Notebook>(&source.text) {
        Ok(notebook) => notebook,
        Err(error) => {
            let lines = source.text.split_inclusive('\n').take(error.line().saturating_sub(1));
            let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
            let at = source.text.floor_char_boundary(at);
            let message = format!("this is no notebook: {error}");
            return builder.log.error(source.place(at..at), message);
        }
    };
    for (index, cell) in notebook.cells().enumerate() {
        builder.cell = Some(index + 1);
        if let Some(value) = cell.source {
            read_cell(cell, || text_of(source, value), builder);
        }
        builder.paragraph_break();
    }
}

fn read_cell(cell: &Cell, text: impl FnOnce() -> Mapped, builder: &mut Builder) {
    let format = cell.format();
    let start =
        cell.source.map_or("", |value| value.get().trim_start_matches(['[', '"', ' ', '\t', '\n']));
    match (&*cell.cell_type, format) {
        ("markdown", _) | ("raw", Some("text/markdown")) => {
            markdown::read(&text(), Flavour::Notebook, builder)
        }
        ("raw", Some("text/restructuredtext")) => rst::read(&text(), builder),
        ("raw", Some("text/latex")) => latex::read(&text(), builder),
        ("code", _) if start.starts_with("%%latex") => latex::read(&text(), builder),
        ("code", _) if start.starts_with("%%markdown") || start.starts_with("%%html") => {
            markdown::read(&text(), Flavour::Text, builder);
        }
        _ => {}
    }
}

/// Each cell's type, followed by its format if it is raw, and where its source stands in the JSON.
#[cfg(any(feature = "web", all(test, feature = "cli")))]
pub fn cell_sources(json: &str) -> Option<Vec<(String, Range<usize>)>> {
    let mut plain = json.to_owned();
    for number in special_numbers(json) {
        plain.replace_range(number.clone(), &"1".repeat(number.len()));
    }
    let located = |cell: &Cell| {
        let source = cell.source?.get();
        let start = source.as_ptr().addr() - plain.as_ptr().addr();
        let format = cell.format().filter(|_| cell.cell_type == "raw");
        let kind = format.map_or(cell.cell_type.clone(), |format| format!("raw {format}"));
        Some((kind, start..start + source.len()))
    };
    serde_json::from_str::<Notebook>(&plain).ok()?.cells().map(located).collect()
}

/// Python writes `NaN` and `Infinity`, which JSON does not have, and Jupyter reads them back.
fn special_numbers(json: &str) -> Vec<Range<usize>> {
    let (mut found, mut in_string) = (Vec::new(), false);
    let mut bytes = json.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'\\' if in_string => _ = bytes.next(),
            b'"' => in_string = !in_string,
            b'N' | b'I' if !in_string => {
                let word =
                    ["NaN", "Infinity"].into_iter().find(|word| json[at..].starts_with(word));
                found.extend(word.map(|word| at..at + word.len()));
            }
            _ => {}
        }
    }
    found
}

fn text_of(source: &Mapped, value: &RawValue) -> Mapped {
    // A raw value is a piece of the text that was parsed.
    let start = |value: &RawValue| value.get().as_ptr().addr() - source.text.as_ptr().addr();
    let lines = serde_json::from_str(value.get()).unwrap_or_else(|_| vec![value]);
    let mut text = source.empty_at(start(value)).inside(Container::Quoted);
    for line in lines.into_iter().filter(|line| line.get().starts_with('"')) {
        let line = quoted::contents(source, start(line)..start(line) + line.get().len());
        text.copy(&line, 0..line.text.len());
    }
    text.with_plain_line_ends()
}
