//! Notebooks, which an editor sends cell by cell and the checker reads as the JSON of a file.
//!
//! `lsp_types` lacks these messages, so the fields that matter are declared here.

use lsp_types::{
    TextDocumentContentChangeEvent, TextDocumentIdentifier, TextDocumentItem, Url,
    VersionedTextDocumentIdentifier,
};
use serde::Deserialize;
use serde_json::Value;

use super::buffer::Part;
use super::text::Encoding;

const MARKUP_CELL: u8 = 1;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    pub notebook_document: Notebook,
    cell_text_documents: Vec<TextDocumentItem>,
}

#[derive(Deserialize)]
pub struct Notebook {
    pub uri: Url,
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    kind: u8,
    document: Url,
}

/// Saved, or closed.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Named {
    pub notebook_document: TextDocumentIdentifier,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Changed {
    pub notebook_document: TextDocumentIdentifier,
    pub change: Change,
}

#[derive(Deserialize)]
pub struct Change {
    cells: Option<CellChanges>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct CellChanges {
    structure: Option<Structure>,
    data: Option<Vec<Cell>>,
    text_content: Option<Vec<TextChanges>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Structure {
    array: Splice,
    did_open: Option<Vec<TextDocumentItem>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Splice {
    start: usize,
    delete_count: usize,
    cells: Option<Vec<Cell>>,
}

#[derive(Deserialize)]
struct TextChanges {
    document: VersionedTextDocumentIdentifier,
    changes: Vec<TextDocumentContentChangeEvent>,
}

impl Opened {
    pub fn cells(self, encoding: Encoding) -> Vec<Part> {
        let texts = self.cell_text_documents.into_iter().map(|item| Part::new(item, encoding));
        with_texts(self.notebook_document.cells, texts.collect(), encoding)
    }
}

impl Change {
    pub fn apply(self, parts: &mut Vec<Part>, encoding: Encoding) {
        let CellChanges { structure, data, text_content } = self.cells.unwrap_or_default();
        if let Some(Structure { array, did_open }) = structure {
            let start = array.start.min(parts.len());
            let end = start.saturating_add(array.delete_count).min(parts.len());
            // A cell that has only moved is not opened again.
            let opened = did_open.into_iter().flatten().map(|item| Part::new(item, encoding));
            let texts = opened.chain(parts.iter().cloned()).collect();
            parts.splice(start..end, with_texts(array.cells.unwrap_or_default(), texts, encoding));
        }
        for cell in data.into_iter().flatten() {
            if let Some(part) = parts.iter_mut().find(|part| part.uri == cell.document) {
                part.is_code = cell.kind != MARKUP_CELL;
            }
        }
        for TextChanges { document, changes } in text_content.into_iter().flatten() {
            if let Some(part) = parts.iter_mut().find(|part| part.uri == document.uri) {
                part.version = document.version;
                changes.into_iter().for_each(|change| part.text.apply(change));
            }
        }
    }
}

/// A cell whose text was not sent is empty, and keeps its place.
fn with_texts(cells: Vec<Cell>, texts: Vec<Part>, encoding: Encoding) -> Vec<Part> {
    let part = |Cell { kind, document }| {
        let sent = texts.iter().find(|part| part.uri == document).cloned();
        let empty = || TextDocumentItem::new(document, String::new(), 0, String::new());
        let part = sent.unwrap_or_else(|| Part::new(empty(), encoding));
        Part { is_code: kind != MARKUP_CELL, ..part }
    };
    cells.into_iter().map(part).collect()
}

/// The notebook as a file, and where each cell's source starts in it.
pub fn json(cells: &[Part]) -> (String, Vec<usize>) {
    let (mut json, mut starts) = (String::from(r#"{"nbformat": 4, "cells": ["#), Vec::new());
    for cell in cells {
        let comma = if starts.is_empty() { "" } else { "," };
        let kind = if cell.is_code { "code" } else { "markdown" };
        json += &format!("{comma}\n{{\"cell_type\": \"{kind}\", \"source\": \"");
        starts.push(json.len());
        json += &escaped(cell.text.as_str());
        json += "\"}";
    }
    (json + "]}\n", starts)
}

/// The cells' sources in what [`json`] wrote, which may have been edited since.
pub fn sources(json: &str) -> Option<Vec<String>> {
    let notebook: Value = serde_json::from_str(json).ok()?;
    let source = |cell: &Value| Some(cell["source"].as_str()?.to_owned());
    notebook["cells"].as_array()?.iter().map(source).collect()
}

pub fn escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].into()
}

pub fn unescaped(text: &str) -> Option<String> {
    serde_json::from_str(&format!("\"{text}\"")).ok()
}

/// The offset in `text` of an offset in its escaped form.
pub fn unescaped_offset(text: &str, offset: usize) -> usize {
    let mut length = 0;
    let is_past = |&(_, character): &(usize, char)| {
        length += match character {
            '\0'..' ' | '"' | '\\' => escaped(character.encode_utf8(&mut [0; 4])).len(),
            _ => character.len_utf8(),
        };
        length > offset
    };
    text.char_indices().find(is_past).map_or(text.len(), |(at, _)| at)
}
