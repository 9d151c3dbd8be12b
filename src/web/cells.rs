//! A notebook as the editor shows it: the source of each cell, below a line that says what it is.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use super::lines::{self, Splice};
use crate::source::cell_sources;

/// Starts the line above a cell. Unicode keeps it for a program's own use.
const MARK: char = '\u{FDD0}';

pub fn are_shown(text: &str) -> bool {
    text.starts_with(MARK)
}

/// `None` unless `json` is a notebook with cells.
pub fn shown(json: &str) -> Option<String> {
    let cell = |(head, range): (String, Range<usize>)| {
        let head = head.replace(['\r', '\n', MARK], " ");
        Some(format!("{MARK}{head}\n{}", lines::plain(&source(&json[range])?)))
    };
    let cells: Vec<_> = cell_sources(json)?.into_iter().map(cell).collect::<Option<_>>()?;
    (!cells.is_empty()).then(|| cells.join("\n"))
}

/// A source is one string, or an array of lines.
fn source(json: &str) -> Option<String> {
    let lines = serde_json::from_str::<Vec<String>>(json).map(|lines| lines.concat());
    Some(lines.or_else(|_| serde_json::from_str(json)).ok()?.replace(MARK, "\u{FFFD}"))
}

/// Each cell of the editor's text: the line above it, and where its source is.
pub fn split(text: &str) -> Vec<(&str, Range<usize>)> {
    let mut cells: Vec<(&str, Range<usize>)> = Vec::new();
    for (at, line) in lines::located(text) {
        let Some(head) = line.strip_prefix(MARK) else { continue };
        if let Some((_, last)) = cells.last_mut() {
            last.end = last.start.max(at - 1);
        }
        cells.push((head.trim_end(), at + line.len()..text.len()));
    }
    cells
}

/// What makes a notebook of the editor's text. Each line stays a line, so their numbers agree.
pub fn as_json(text: &str) -> Vec<Splice> {
    let mut lead = r#"{"nbformat":4,"nbformat_minor":4,"metadata":{},"cells":["#;
    let (mut splices, mut at) = (Vec::new(), 0);
    let mut lines = text.split('\n').peekable();
    while let Some(line) = lines.next() {
        let end = at + line.len();
        if let Some(head) = line.strip_prefix(MARK) {
            splices.push((at..end, format!("{lead}{}", opening(head))));
            lead = "]},";
        } else {
            splices.push((at..at, "\"".into()));
            let escapes = line.match_indices(|c| matches!(c, '\0'..' ' | '"' | '\\'));
            splices.extend(escapes.map(|(from, it)| (at + from..at + from + 1, escaped(it))));
            let goes_on = lines.peek().is_some_and(|next| !next.starts_with(MARK));
            splices.push((end..end, if goes_on { r#"\n","# } else { "\"" }.into()));
        }
        at = end + 1;
    }
    splices.push((text.len()..text.len(), "]}]}\n".into()));
    splices
}

/// A cell, as far as the first line of its source.
fn opening(head: &str) -> String {
    let (kind, metadata) = match head.split_once(' ') {
        Some((kind, format)) => (kind, json!({ "format": format })),
        None => (head, json!({})),
    };
    let unrun = if kind == "code" { r#""execution_count":null,"outputs":[],"# } else { "" };
    format!(r#"{{"cell_type":{},"metadata":{metadata},{unrun}"source":["#, Json::from(kind))
}

fn escaped(text: &str) -> String {
    let quoted = Json::from(text).to_string();
    quoted[1..quoted.len() - 1].into()
}

pub fn unescaped(text: &str) -> Option<String> {
    serde_json::from_str(&format!("\"{text}\"")).ok()
}

/// The edits of a notebook that give its cells the sources in the editor's `text`.
pub fn edits(json: &str, text: &str) -> Option<Vec<Splice>> {
    let cells = split(text);
    let stored = cell_sources(json).filter(|stored| stored.len() == cells.len())?;
    let mut splices = Vec::new();
    for ((_, range), (_, edited)) in stored.into_iter().zip(cells) {
        let written = &json[range.clone()];
        let old = source(written)?;
        let edits = lines::edits(&old, &text[edited]);
        if !edits.is_empty() {
            splices.push((range, written_like(written, &lines::spliced(&old, &edits))));
        }
    }
    Some(splices)
}

/// `source` in the layout of `model`, with whose spelling the lines that it has too are written.
fn written_like(model: &str, source: &str) -> String {
    let Ok(lines) = serde_json::from_str::<Vec<&RawValue>>(model) else {
        return Json::from(source).to_string();
    };
    let spelled = |line: &&RawValue| {
        Some((serde_json::from_str::<String>(line.get()).ok()?, line.get().to_owned()))
    };
    let spellings: HashMap<_, _> = lines.iter().filter_map(spelled).collect();
    let line = |line: &str| spellings.get(line).cloned().unwrap_or(Json::from(line).to_string());
    let inside = &model[1..model.len() - 1];
    let lead = &inside[..inside.len() - inside.trim_start().len()];
    let tail = &inside[inside.trim_end().len()..];
    let lines: Vec<_> = source.split_inclusive('\n').map(line).collect();
    format!("[{lead}{}{tail}]", lines.join(&format!(",{lead}")))
}
