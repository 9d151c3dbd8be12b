//! Formulas that stand in the address of a picture, as Zhihu's export and CodeCogs write them.

use std::ops::Range;

use super::MarkdownReader;
use crate::source::document::delimiters::{Formula, Style};
use crate::source::mapped::{Container, Mapped};

/// What ends the part of an address that comes before its formula.
const SERVICES: [&str; 8] = [
    "/equation?tex=",
    "/render/math?math=",
    "/math?formula=",
    "/math?from=",
    ".latex?",
    "/svg.image?",
    "/png.image?",
    "/gif.image?",
];
/// That part is no longer than this.
const LONGEST_SERVICE: usize = 80;
/// A tag with more is taken to be unclosed.
const MOST_ATTRIBUTES: usize = 16;
const SPELLED_OUT: [(&str, &str); 2] = [("&space;", " "), ("&plus;", "+")];

impl MarkdownReader<'_, '_> {
    /// Reads the formula of the `<img src="…">` at `at`, if it has one.
    pub(super) fn image_tag(&mut self, at: usize) -> Option<usize> {
        let attribute = self.scan.find("src=\"", at)?;
        if self.scan.find(">", at).is_some_and(|end| end < attribute) {
            return None;
        }
        let start = attribute + "src=\"".len();
        let address = start..self.scan.find("\"", start)?;
        let latex = self.formula_of(address.clone())?;
        // The text that stands in for the picture is often the formula again, `>` and all.
        let mut end = address.end + 1;
        for _ in 0..MOST_ATTRIBUTES {
            let close = self.scan.find(">", end)?;
            let Some(quote) = self.scan.find("\"", end).filter(|&quote| quote < close) else {
                return Some(self.formula(Formula { latex, style: Style::Inline, end: close + 1 }));
            };
            end = self.scan.past("\"", quote + 1)?;
        }
        None
    }

    /// The same for `![…](…)`.
    pub(super) fn image(&mut self, at: usize) -> Option<usize> {
        let start = self.scan.text[at..].starts_with("![").then(|| self.scan.past("](", at))??;
        let line_end = self.scan.line_end(at);
        if start > line_end || self.scan.find("![", at + 1).is_some_and(|next| next < start) {
            return None;
        }
        let next_image = self.scan.find("![", at + 1).unwrap_or(line_end);
        let mut depth = 0;
        let length = self.scan.text[start..line_end.min(next_image)].find(|c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth < 0
        })?;
        let latex = self.formula_of(start..start + length)?;
        Some(self.formula(Formula { latex, style: Style::Inline, end: start + length + 1 }))
    }

    fn formula_of(&self, address: Range<usize>) -> Option<Mapped> {
        let text = &self.scan.text[address.clone()];
        let head = &text[..text.floor_char_boundary(LONGEST_SERVICE)];
        let start = SERVICES.iter().find_map(|end| Some(head.find(end)? + end.len()))?;
        let query = self.source.slice(address.start + start..address.end);
        // Only an address that is encoded like a form has `+` for a space.
        let is_form = head.contains("zhihu") && !query.text.contains(['\\', ' ', '=']);
        let edits = decodings(&query.text, is_form);
        Some(if edits.is_empty() { query } else { query.edited(edits).inside(Container::Address) })
    }
}

fn decodings(query: &str, is_form: bool) -> Vec<(Range<usize>, String)> {
    let byte = |at: usize| u8::from_str_radix(query.get(at..at + 3)?.strip_prefix('%')?, 16).ok();
    let (mut edits, mut at) = (Vec::new(), 0);
    while let Some(offset) = query[at..].find(['%', '+', '&']) {
        let start = at + offset;
        let bytes: Vec<u8> = (start..).step_by(3).map_while(byte).collect();
        let spelled = SPELLED_OUT.iter().find(|(name, _)| query[start..].starts_with(name));
        at = start;
        let mut decode = |length: usize, text: String| {
            edits.push((at..at + length, text));
            at += length;
        };
        if let Some((name, sign)) = spelled {
            decode(name.len(), (*sign).into());
        } else if is_form && query[start..].starts_with('+') {
            decode(1, " ".into());
        } else if let Ok(text) = str::from_utf8(&bytes) {
            text.chars().for_each(|c| decode(3 * c.len_utf8(), c.into()));
        }
        at = at.max(start + 3 * bytes.len()).max(start + 1);
    }
    edits
}
