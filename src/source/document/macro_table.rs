//! MathJax and KaTeX macro tables, in JavaScript, JSON, YAML or Python. Nothing is run: the text is
//! cut into tokens, and whatever has the form `name: "body"` or `name: ["body", 2]` is taken.

use super::Preamble;

#[derive(Debug, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Text(String),
    Sign(char),
    /// The start of a line that is indented this far.
    Line(usize),
}

/// How far a table reaches.
enum Table {
    Braces(usize),
    /// As long as lines are indented by more than this.
    Indented(usize),
}

/// Learns the tables in `text`, and any LaTeX definitions.
pub fn learn(text: &str, preamble: &mut Preamble) {
    learn_tables(text, false, preamble);
}

/// The same for a file of macros, which may be nothing but a table.
pub fn learn_file(text: &str, preamble: &mut Preamble) {
    learn_tables(text, true, preamble);
}

/// The files that a configuration or front matter names, and that may hold macros.
pub fn named_files(text: &str) -> impl Iterator<Item = &str> {
    let lines = text.lines().filter(|line| !line.trim_start().starts_with('#'));
    let words =
        lines.flat_map(|line| line.split(|c: char| c.is_whitespace() || "\"'[],{}()".contains(c)));
    let endings = [".tex", ".sty", ".js", ".html"];
    words.filter(move |word| !word.contains("//") && endings.iter().any(|it| word.ends_with(it)))
}

fn learn_tables(text: &str, may_be_bare: bool, preamble: &mut Preamble) {
    preamble.learn_all(text);
    let tokens = tokens(text);
    let (mut table, mut indent) = (None, 0);
    for (index, token) in tokens.iter().enumerate() {
        let rest = &tokens[index + 1..];
        let name = match (token, &mut table) {
            (Token::Word(word), _) => *word,
            (Token::Text(text), _) => text,
            (Token::Sign('{'), Some(Table::Braces(depth))) => {
                *depth += 1;
                continue;
            }
            (Token::Sign('}'), Some(Table::Braces(depth))) => {
                *depth = depth.saturating_sub(1);
                table = table.filter(|table| !matches!(table, Table::Braces(0)));
                continue;
            }
            (&Token::Line(width), _) => {
                indent = width;
                table =
                    table.filter(|table| !matches!(table, &Table::Indented(key) if width <= key));
                continue;
            }
            _ => continue,
        };
        if name.contains(r"\newcommand") || name.contains(r"\def") {
            preamble.learn_all(name);
        } else if name.to_lowercase().ends_with("macros") {
            table = opening(rest, indent).or(table);
        } else if name == "Macro" {
            if let [Token::Sign('('), Token::Text(name), Token::Sign(','), value @ ..] = rest {
                define(name, value, preamble);
            }
        } else if let [Token::Sign(':'), value @ ..] = rest {
            let is_bare =
                may_be_bare && tokens.iter().take(2).any(|first| *first == Token::Sign('{'));
            if table.is_some() || is_bare || name.starts_with('\\') {
                define(name, value, preamble);
            }
        }
    }
}

/// The table that starts after the word `macros`, perhaps with a type before its `=`.
fn opening(rest: &[Token], indent: usize) -> Option<Table> {
    let head = rest
        .iter()
        .take(12)
        .position(|token| matches!(token, Token::Sign('{') | Token::Line(_)))?;
    match (rest[..head].last(), &rest[head..]) {
        (Some(Token::Sign(':' | '=')), [Token::Sign('{'), ..] | [_, Token::Sign('{'), ..]) => {
            Some(Table::Braces(0))
        }
        (Some(Token::Sign(':')), _) => Some(Table::Indented(indent)),
        _ => None,
    }
}

fn define(name: &str, value: &[Token], preamble: &mut Preamble) {
    let is_layout = |token: &&Token| matches!(token, Token::Line(_) | Token::Sign('[' | '-'));
    let is_prefix =
        |token: &&Token| matches!(token, Token::Word("r" | "String" | "raw") | Token::Sign('.'));
    let mut parts = value.iter().take(12).filter(|token| !is_layout(token) && !is_prefix(token));
    let body = match parts.next() {
        Some(Token::Text(body)) => body,
        // MyST's longer form.
        Some(Token::Word("macro")) if let Some(Token::Text(body)) = parts.nth(1) => body,
        _ => return,
    };
    let name = format!(r"\{}", name.trim_start_matches('\\'));
    let rest: Vec<_> = parts.collect();
    match rest[..] {
        [
            Token::Sign(','),
            Token::Word(count),
            Token::Sign(','),
            Token::Text(default),
            Token::Sign(']'),
            ..,
        ] => {
            preamble.learn_all(&format!(r"\renewcommand{{{name}}}[{count}][{default}]{{{body}}}"));
        }
        _ => preamble.define(&name, body),
    }
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    for line in text.lines() {
        let mut rest = line.trim_start();
        if rest.is_empty() || rest.starts_with('#') {
            continue;
        }
        tokens.push(Token::Line(line.len() - rest.len()));
        while let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) {
            let is_value = tokens.last() == Some(&Token::Sign(':'));
            let (token, length) = match first {
                '"' | '\'' | '`' => string(rest, first),
                // YAML needs no quotes.
                '\\' if is_value => (Token::Text(rest.trim_end().into()), rest.len()),
                _ if first.is_alphanumeric() || first == '\\' => {
                    let tail = rest[first.len_utf8()..].trim_start_matches(char::is_alphanumeric);
                    (Token::Word(&rest[..rest.len() - tail.len()]), rest.len() - tail.len())
                }
                _ => (Token::Sign(first), first.len_utf8()),
            };
            tokens.push(token);
            rest = rest[length..].trim_start();
        }
    }
    tokens
}

/// The string that starts `text`, and its length. One with a lone backslash before a letter is raw.
fn string(text: &str, quote: char) -> (Token<'static>, usize) {
    let (mut unescaped, mut is_raw) = (String::new(), false);
    let mut characters = text.char_indices().skip(1);
    while let Some((at, c)) = characters.next() {
        if c == quote {
            return (Token::Text(if is_raw { text[1..at].into() } else { unescaped }), at + 1);
        }
        let escaped = if c == '\\' { characters.next().map(|(_, c)| c) } else { None };
        is_raw |= escaped.is_some_and(|c| c != '\\' && c != quote);
        unescaped.push(escaped.unwrap_or(c));
    }
    (Token::Sign(quote), text.len())
}
