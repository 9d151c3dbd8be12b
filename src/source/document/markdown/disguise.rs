//! The blocks of Markdown's dialects, dressed as those of CommonMark byte for byte.

use super::blocks::quote_marks;

/// Elements whose content is no Markdown in any dialect.
const RAW_ELEMENTS: [&str; 4] = ["pre", "script", "style", "textarea"];

pub fn as_commonmark(text: &str, ruled_out: &[usize]) -> String {
    let mut disguised = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let is_hatena = is_hatena_fence(line.trim_end());
        let content = if is_hatena { line } else { after_containers(line) };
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

/// Without its indentation, and the markers of CommonMark's quotes and list items.
fn after_containers(mut line: &str) -> &str {
    loop {
        line = line[quote_marks(line, usize::MAX).1..].trim_start_matches([' ', '\t']);
        let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let signs: &[char] =
            if after_number.len() < line.len() { &['.', ')'] } else { &['-', '*', '+'] };
        match after_number.strip_prefix(signs).filter(|rest| rest.starts_with([' ', '\t'])) {
            Some(rest) => line = rest,
            None => return line,
        }
    }
}

/// What to put over the start of a line.
fn start_of(line: &str) -> String {
    if line.starts_with(":::") {
        // The edge of a div ends a paragraph, as a rule does.
        "_".repeat(line.len())
    } else if is_admonition(line) {
        // Its body is indented by four, like that of this item.
        format!("-   {}", "x".repeat(line.len() - 4))
    } else if [": ", ":\t", "~ ", "~\t"].iter().any(|marker| line.starts_with(marker)) {
        // A definition in a list of them.
        "-".into()
    } else if let Some(marker) = fancy_marker(line) {
        // Unlike a 1, a 2 starts no list in the middle of a paragraph. An example's body is
        // indented by four, however long its label.
        match marker.len().checked_sub(3).filter(|_| marker.contains('@')) {
            Some(more) => format!("2.  {}", "x".repeat(more)),
            None => "2".repeat(marker.len() - 1) + ".",
        }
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

/// A list marker that only Pandoc has: `a.`, `B)`, `#.`, `(ii)`, `(12)`, `(@label)`.
fn fancy_marker(line: &str) -> Option<&str> {
    /// CommonMark takes no more digits.
    const LONGEST_NUMBER: usize = 8;
    let (marker, rest) = line.split_once([' ', '\t'])?;
    let name = match marker.strip_prefix('(') {
        Some(rest) => rest.strip_suffix(')')?,
        None => marker.strip_suffix(['.', ')'])?,
    };
    let is_of = |digits: &str| {
        (1..=LONGEST_NUMBER).contains(&name.len()) && name.chars().all(|c| digits.contains(c))
    };
    let is_label = |label: &str| label.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let is_single = matches!(name.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z' | b'#']);
    let is_number =
        is_of("ivxl") || is_of("IVXL") || is_of("0123456789") && marker.starts_with('(');
    // "B. Russell" starts no list.
    let is_initial = matches!(marker.as_bytes(), [b'A'..=b'Z', b'.'])
        && !rest.starts_with([' ', '\t'])
        && !line[marker.len()..].starts_with('\t');
    let is_example = name.strip_prefix('@').is_some_and(is_label);
    ((is_single || is_number) && !is_initial || is_example).then_some(marker)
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
