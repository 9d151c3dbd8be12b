//! Text becomes TeX's tokens, with Markdown's and HTML's escapes undone.

use std::cell::OnceCell;

use super::{Span, unicode, vocabulary};

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub lexeme: Lexeme<'a>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lexeme<'a> {
    /// Without its backslash.
    Command(&'a str),
    Char(char),
    Open,
    Close,
    Space,
    Parameter(usize),
    /// A macro that could not be expanded.
    Refused(&'a str, Refusal),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Programming,
    TooLarge,
    MissingArgument,
}

const ENTITIES: [(&str, char); 6] = [
    ("&amp;", '&'),
    ("&lt;", '<'),
    ("&gt;", '>'),
    ("&nbsp;", ' '),
    ("&#39;", '\''),
    ("&#124;", '|'),
];

pub fn tokens(text: &str, span: Span) -> Vec<Token<'_>> {
    let mut tokens = Vec::with_capacity(span.range().len() / 2);
    let doubling = OnceCell::new();
    let mut at = span.start;
    while let Some(rest) = text.get(at..span.end) {
        let Some(first) = rest.chars().next() else { break };
        let (lexeme, length) = match first {
            '\\' if rest.starts_with(r"\\")
                && doubling.get_or_init(|| Doubling::of(text)).covers(&rest[2..]) =>
            {
                let (lexeme, length) = command(&rest[1..]);
                (lexeme, length + 1)
            }
            '\\' => command(rest),
            '%' => {
                at += rest.find(['\n', '\r']).unwrap_or(rest.len());
                continue;
            }
            '{' => (Lexeme::Open, 1),
            '}' => (Lexeme::Close, 1),
            '#' => match rest.as_bytes().get(1) {
                Some(digit @ b'1'..=b'9') => (Lexeme::Parameter(usize::from(digit - b'0')), 2),
                _ => (Lexeme::Char('#'), 1),
            },
            '&' => match ENTITIES.iter().find(|(name, _)| rest.starts_with(name)) {
                Some((name, ' ')) => (Lexeme::Space, name.len()),
                Some((name, symbol)) => (Lexeme::Char(*symbol), name.len()),
                None => (Lexeme::Char('&'), 1),
            },
            _ if first.is_whitespace() => (Lexeme::Space, first.len_utf8()),
            _ if first.is_ascii() => (Lexeme::Char(first), 1),
            _ => {
                at += unicode::push(rest, at, &mut tokens);
                continue;
            }
        };
        tokens.push(Token { lexeme, span: Span::new(at, at + length) });
        at += length;
    }
    tokens
}

/// The command that `text` starts with, and its length.
fn command(text: &str) -> (Lexeme<'_>, usize) {
    let name = &text[1..];
    match (leading_letters(name), name.chars().next()) {
        ("", None) => (Lexeme::Space, 1),
        ("", Some(escaped @ ('_' | '*' | '^' | '[' | ']' | '(' | ')' | '+' | '<'))) => {
            (Lexeme::Char(escaped), 2)
        }
        ("", Some(space)) if space.is_whitespace() => (Lexeme::Command(" "), 1 + space.len_utf8()),
        ("", Some(other)) => (Lexeme::Command(&name[..other.len_utf8()]), 1 + other.len_utf8()),
        (letters, _) => (Lexeme::Command(letters), 1 + letters.len()),
    }
}

fn leading_letters(text: &str) -> &str {
    &text[..text.bytes().take_while(u8::is_ascii_alphabetic).count()]
}

/// What a formula doubles its backslashes before, to get them past Markdown. Elsewhere `\\` ends a row.
struct Doubling {
    braces: bool,
    squares: bool,
    bars: bool,
    words: bool,
}

impl Doubling {
    fn of(text: &str) -> Self {
        let has_rows = text.contains('&') || text.contains(r"\begin");
        let is_single = |window: &[u8]| {
            window[0] != b'\\' && window[1] == b'\\' && window[2].is_ascii_alphabetic()
        };
        let starts_single = text.strip_prefix('\\').is_some_and(|t| !leading_letters(t).is_empty());
        Self {
            braces: text.contains(r"\\}") && text.contains(r"\\{"),
            squares: text.contains(r"\\]"),
            bars: !has_rows || (text.matches(r"\\|").count() > 1 && !text.contains(r"\\|&")),
            words: !starts_single && !text.as_bytes().windows(3).any(is_single),
        }
    }

    fn covers(&self, after: &str) -> bool {
        match after.bytes().next() {
            Some(b'{' | b'}') => self.braces,
            Some(b'[' | b']') => self.squares,
            Some(b'|') => self.bars,
            Some(b',' | b';' | b'!' | b'_') => true,
            _ => self.words && vocabulary::command(leading_letters(after)).is_some(),
        }
    }
}
