//! Undoes what authors type to get a formula past Markdown and HTML.

use std::ops::Range;

use crate::source::mapped::{Container, Mapped};

const ENTITIES: [(&str, char); 10] = [
    ("amp", '&'),
    ("lt", '<'),
    ("gt", '>'),
    ("nbsp", ' '),
    ("quot", '"'),
    ("apos", '\''),
    ("minus", '-'),
    ("ast", '*'),
    ("vert", '|'),
    ("times", '×'),
];
const LINE_BREAKS: [&str; 3] = ["<br>", "<br/>", "<br />"];

/// The length of the HTML entity that starts `text`, and its character.
pub fn entity(text: &str) -> Option<(usize, char)> {
    let rest = text.strip_prefix('&')?;
    let name = &rest[..rest.bytes().take(9).position(|byte| byte == b';')?];
    let character = match name.strip_prefix('#') {
        Some(number) => char::from_u32(match number.strip_prefix(['x', 'X']) {
            Some(hexadecimal) => u32::from_str_radix(hexadecimal, 16).ok()?,
            None => number.parse().ok()?,
        })?,
        None => ENTITIES.iter().find(|entity| entity.0 == name)?.1,
    };
    Some((name.len() + 2, character))
}

pub fn undo(latex: Mapped) -> Mapped {
    let latex = without_html(latex);
    let text = &latex.text;
    let habits = Habits::of(text);
    let mut escaped = String::new();
    let mut edits = Vec::new();
    for run in backslash_runs(text) {
        let kept = habits.backslashes_meant(&text[..run.start], run.len(), &text[run.end..]);
        if kept < run.len() {
            // The character belongs to the edit, so that its place covers its escape.
            let next = text[run.end..].chars().next().filter(|_| kept == 0);
            let end = run.end + next.map_or(0, char::len_utf8);
            edits.push((run.start..end, "\\".repeat(kept) + &text[run.end..end]));
            escaped.extend(next.filter(|c| !escaped.contains(*c)));
        }
    }
    if edits.is_empty() {
        return latex;
    }
    escaped.extend(habits.doubles_all.then_some('\\'));
    latex.edited(edits).inside(Container::Markdown(escaped))
}

fn without_html(latex: Mapped) -> Mapped {
    let text = &latex.text;
    let last_comment_end = text.rfind("-->").unwrap_or(0);
    let (mut edits, mut done) = (Vec::new(), 0);
    for (at, _) in text.match_indices(['&', '<']) {
        let rest = &text[at..];
        let found = if at < done {
            None
        } else if rest.starts_with("<!--") && at < last_comment_end {
            rest.find("-->").map(|end| (end + 3, ' '))
        } else {
            let line_break = LINE_BREAKS.iter().find(|tag| rest.starts_with(*tag));
            line_break.map(|tag| (tag.len(), ' ')).or_else(|| entity(rest))
        };
        if let Some((length, character)) = found {
            done = at + length;
            edits.push((at..done, character.to_string()));
        }
    }
    if edits.is_empty() { latex } else { latex.edited(edits) }
}

/// `\\{` is a brace with its backslash doubled, or a row break and a group. The rest of the
/// formula tells which.
struct Habits {
    doubles_all: bool,
    doubles_braces: bool,
    doubles_bars: bool,
    doubles_brackets: bool,
}

impl Habits {
    fn of(text: &str) -> Self {
        let after = |length: usize| {
            backslash_runs(text).filter(move |run| run.len() == length).map(|run| &text[run.end..])
        };
        let doubled = |c: char| after(2).filter(|rest| rest.starts_with(c)).count();
        let bare =
            |c: char| text.match_indices(c).filter(|(at, _)| !text[..*at].ends_with('\\')).count();
        let letters = |rest: &str| rest.bytes().take_while(u8::is_ascii_alphabetic).count();
        let is_command = |rest: &str| {
            letters(rest) >= 3 && rest.bytes().skip(1).take(2).all(|byte| byte.is_ascii_lowercase())
        };
        let has_plain_rows = after(2).any(|rest| rest.starts_with(char::is_whitespace));
        let has_rows = text.contains('&') && after(4).next().is_none();
        Self {
            doubles_all: after(2).any(is_command)
                && !has_plain_rows
                && !after(1).any(|rest| letters(rest) > 0),
            // A row may end in a group, as in `\substack{a \\}`, but hardly starts and ends one. And
            // where the other braces pair up, none is left to be a group's partner.
            doubles_braces: (doubled('{') > 0 && doubled('}') > 0) || bare('{') == bare('}'),
            doubles_bars: !has_rows && doubled('|') % 2 == 0,
            doubles_brackets: doubled(']') > 0,
        }
    }

    fn backslashes_meant(&self, before: &str, count: usize, after: &str) -> usize {
        let next = after.chars().next().unwrap_or('\n');
        let follows_size =
            ["left", "right", "middle", "big", "Big", "bigg", "Bigg", "igl", "igr", "ggl", "ggr"]
                .iter()
                .any(|size| before.ends_with(size));
        match (count, next) {
            (1, '_') if is_inside_a_word(before, &after[1..]) => 1,
            (1, '_' | '*' | '^' | '[' | ']' | '<' | '+') => 0,
            (1, '&') if after[1..].starts_with('=') => 0,
            (2, '[' | ']') if self.doubles_brackets => 0,
            (2, '_' | '^') => 0,
            (2, ',' | ';' | '!') => 1,
            (2, '{' | '}') if self.doubles_braces || follows_size => 1,
            (2, '|') if self.doubles_bars || follows_size => 1,
            (2, _) if self.doubles_all => 1,
            (3, _) if next.is_whitespace() => 2,
            (3, '{' | '}' | '|') if self.doubles_braces || follows_size => 1,
            (4 | 6 | 8, _) => 2,
            _ => count,
        }
    }
}

/// As in `\mathrm{log\_softmax}`, where the underscore is meant to be seen.
fn is_inside_a_word(before: &str, after: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic();
    let head = before.trim_end_matches(is_letter);
    before.len() - head.len() >= 2
        && !head.ends_with('\\')
        && after.len() - after.trim_start_matches(is_letter).len() >= 3
}

fn backslash_runs(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = end + text[end..].find('\\')?;
        end = text.len() - text[start..].trim_start_matches('\\').len();
        Some(start..end)
    })
}
