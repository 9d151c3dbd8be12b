//! The blocks of Markdown's dialects, dressed as those of CommonMark byte for byte.

use super::blocks::quote_marks;

/// Elements whose content is no Markdown in any dialect.
const RAW_ELEMENTS: [&str; 4] = ["pre", "script", "style", "textarea"];

pub fn as_commonmark(text: &str, ruled_out: &[usize]) -> String {
    let mut disguised = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let is_hatena = is_hatena_fence(line.trim_end());
        let marks = if is_hatena { 0 } else { quote_marks(line, usize::MAX).1 };
        let content = line[marks..].trim_start_matches([' ', '\t']);
        disguised += &line[..line.len() - content.len()];
        let start = if is_hatena { "~~~".into() } else { start_of(content.trim_end()) };
        disguised += &start;
        disguised += &content[start.len()..];
    }
    for &at in ruled_out {
        disguised.replace_range(at..at + 1, "x");
    }
    disguised
}

/// What to put over the start of a line.
fn start_of(line: &str) -> String {
    if line.starts_with(":::") {
        // The edge of a div ends a paragraph, as a rule does.
        "*".repeat(line.len())
    } else if is_admonition(line) {
        // Its body is indented by four, like that of this item.
        format!("-   {}", "x".repeat(line.len() - 4))
    } else if line.starts_with(": ") || line.starts_with(":\t") {
        // A definition in a list of them.
        "-".into()
    } else if let Some(length) = fancy_marker(line) {
        // Unlike a 1, a 2 starts no list in the middle of a paragraph.
        "2".repeat(length - 1) + "."
    } else if is_wrapper(line) {
        // Most renderers read the Markdown inside an element.
        "x".into()
    } else {
        String::new()
    }
}

/// MkDocs' `!!! note`, `??? note` and `=== "Tab"`.
pub fn is_admonition(line: &str) -> bool {
    ["!!! ", "??? ", "???+ ", "=== \"", "===+ \""].iter().any(|start| line.starts_with(start))
}

/// The length of a list marker that only Pandoc has: `a.`, `#.`, `(ii)`, `(@)`.
fn fancy_marker(line: &str) -> Option<usize> {
    let marker = line.split_once([' ', '\t'])?.0;
    let name = match marker.strip_prefix('(') {
        Some(rest) => rest.strip_suffix(')')?,
        None => marker.strip_suffix(['.', ')'])?,
    };
    let is_roman = (1..=4).contains(&name.len()) && name.bytes().all(|byte| b"ivx".contains(&byte));
    let is_single = matches!(name.as_bytes(), [b'a'..=b'z' | b'#' | b'@' | b'0'..=b'9']);
    ((is_roman || is_single) && !marker.starts_with(|c: char| c.is_ascii_digit()))
        .then_some(marker.len())
}

fn is_wrapper(line: &str) -> bool {
    let Some(rest) = line.strip_prefix('<') else { return false };
    let name = rest.split(|c: char| !c.is_ascii_alphabetic()).next().unwrap_or_default();
    !rest.starts_with('!') && !RAW_ELEMENTS.contains(&&*name.to_ascii_lowercase())
}

/// Hatena's `>|python|` and `||<`.
fn is_hatena_fence(line: &str) -> bool {
    let language = line.strip_prefix(">|").and_then(|rest| rest.strip_suffix('|'));
    line == "||<"
        || language.is_some_and(|it| it.chars().all(|c| c.is_ascii_alphanumeric() || c == '?'))
}
