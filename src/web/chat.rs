//! An answer that was copied out of a chat, where formulas stand in code blocks, or have lost the
//! backslashes of their delimiters on the way.

use std::ops::Range;

use super::bare;
use super::lines::{self, Splice};

/// What makes Markdown of it, in order.
pub fn as_markdown(text: &str) -> Vec<Splice> {
    let has_delimiters = ["$$", r"\[", r"\("].iter().any(|mark| text.contains(mark));
    let mut splices = Vec::new();
    let mut lines = lines::located(text)
        .map(|(at, line)| (at + line.len() - line.trim_start().len(), line.trim()));
    while let Some((at, line)) = lines.next() {
        let end = at + line.len();
        if line.starts_with("```") {
            let close = lines.find(|it| it.1.starts_with("```")).map_or(text.len(), |it| it.0);
            splices.extend(code_block(text, end - line.trim_start_matches('`').len()..end, close));
        } else if has_delimiters {
        } else if line == "[" {
            let Some((close, _)) = lines.find(|it| it.1 == "]") else { break };
            splices.extend(display(text, at, close));
        } else if line.starts_with("[ ") && line.ends_with(" ]") {
            splices.extend(display(text, at, end - 1));
        } else if !line.contains(['$', '`']) {
            splices.extend(inline(line).into_iter().map(|bracket| backslash(at + bracket)));
        }
    }
    splices
}

fn backslash(at: usize) -> Splice {
    (at..at, r"\".into())
}

/// A block of LaTeX is read as Pandoc's raw one.
fn code_block(text: &str, language: Range<usize>, end: usize) -> Vec<Splice> {
    let (start, body) = (language.end, &text[language.end..end]);
    let is_latex = match &*text[language.clone()].trim().to_lowercase() {
        "" => body.trim_start().starts_with(r"\begin{"),
        name => ["latex", "tex"].contains(&name),
    };
    if !is_latex {
        return Vec::new();
    }
    let delimiters = if bare::has_delimiters(body) { Vec::new() } else { bare::delimiters(body) };
    let moved = |(range, text): Splice| (start + range.start..start + range.end, text);
    [(language, "{=latex}".into())].into_iter().chain(delimiters.into_iter().map(moved)).collect()
}

/// Between `[` and `]`. The `\\` that ends a row has lost a backslash too.
fn display(text: &str, open: usize, close: usize) -> Vec<Splice> {
    let body = &text[open..close];
    if !body.contains(['=', '\\']) || body.contains('"') {
        return Vec::new();
    }
    let rows = lines::located(body).map(|(at, row)| (open + at, row.trim_end()));
    let halved = rows.filter(|(_, row)| row.ends_with('\\') && !row.ends_with(r"\\"));
    let places = [open].into_iter().chain(halved.map(|(at, row)| at + row.len())).chain([close]);
    places.map(backslash).collect()
}

/// The brackets of each `( x )`, whose inner spaces prose would not have.
fn inline(line: &str) -> Vec<usize> {
    let (mut found, mut open) = (Vec::new(), Vec::new());
    for (at, bracket) in line.match_indices(['(', ')']) {
        if bracket == "(" {
            open.push(at);
        } else if let Some(start) = open.pop() {
            let body = &line[start + 1..at];
            let is_formula = body.contains(['=', '\\', '^', '_']) || body.trim().len() == 1;
            let stands_apart = line[..start].chars().next_back().is_none_or(|c| " *".contains(c));
            let is_padded = body.starts_with(' ') && body.ends_with(' ');
            if open.is_empty() && is_formula && stands_apart && is_padded {
                found.extend([start, at]);
            }
        }
    }
    found
}
