//! What is a tag of HTML, by the grammar of CommonMark. Any other `<` is text, as in `n<m`.

use crate::source::document::scan::Scan;

/// A tag with more is taken to be none.
const MOST_ATTRIBUTES: usize = 64;

pub struct Tag {
    /// In lower case.
    pub name: String,
    pub closes: bool,
    pub end: usize,
}

/// The tag whose `<` is at `at`.
pub fn tag(scan: &Scan, at: usize) -> Option<Tag> {
    let text = scan.text;
    let past = |from: usize, test: &dyn Fn(char) -> bool| {
        text.len() - text[from..].trim_start_matches(test).len()
    };
    let is_name = |c: char| c.is_ascii_alphanumeric() || "-_.:".contains(c);
    let closes = text[at + 1..].starts_with('/');
    let start = at + 1 + usize::from(closes);
    text[start..].starts_with(|c: char| c.is_ascii_alphabetic()).then_some(())?;
    let mut end = past(start, &is_name);
    let name = text[start..end].to_ascii_lowercase();
    for _ in 0..=MOST_ATTRIBUTES {
        let next = past(end, &char::is_whitespace);
        if let Some(closer) = [">", "/>"].iter().find(|it| text[next..].starts_with(**it)) {
            let end = next + closer.len();
            return (end <= scan.paragraph_end(at)).then_some(Tag { name, closes, end });
        }
        let is_attribute =
            text[next..].starts_with(|c: char| c.is_ascii_alphabetic() || "_:".contains(c));
        (is_attribute && next > end).then_some(())?;
        end = past(next, &is_name);
        let sign = past(end, &char::is_whitespace);
        if text[sign..].starts_with('=') {
            let value = past(sign + 1, &char::is_whitespace);
            end = match text[value..].chars().next()? {
                '"' => scan.past("\"", value + 1)?,
                '\'' => scan.past("'", value + 1)?,
                // An expression of MDX.
                '{' => scan.group(value)?.end + 1,
                _ => Some(past(value, &|c| !c.is_whitespace() && !"\"'=<>`".contains(c)))
                    .filter(|&end| end > value)?,
            };
        }
    }
    None
}
