//! Markdown and its relatives. A Markdown parser would not do: it cuts a formula at each row that
//! starts with `-` or `+`, and every site has delimiters of its own.

mod blocks;
mod dialect;
mod fences;
mod images;
mod markup;

use blocks::Line;
use dialect::Dialect;

use super::builder::Builder;
use super::delimiters::{Delimiters, Formula, Opening, Style};
use super::scan::Scan;
use super::{Flavour, escapes};
use crate::source::mapped::{Container, Mapped};

/// How far the rest of a line is looked at for a label or for more text.
const LINE_TAIL: usize = 200;

pub fn read(source: &Mapped, flavour: Flavour, builder: &mut Builder) {
    let mut reader = Reader {
        source,
        scan: &Scan::new(&source.text),
        flavour,
        builder,
        blocks: blocks::State::default(),
        dialect: Dialect::of(&source.text),
        line_has_text: false,
        single_dollars: 0,
        in_sentence: Vec::new(),
    };
    let mut at = reader.front_matter();
    while at < source.text.len() {
        if at == 0 || source.text[..at].ends_with('\n') {
            match reader.line(at) {
                Line::Taken(next) => {
                    at = next;
                    continue;
                }
                Line::Text(start) => at = start,
            }
        }
        at = reader.inline(at);
    }
    // An author who has `$` for inline formulas means `$$` as a display, wherever it stands.
    if reader.single_dollars > reader.in_sentence.len() {
        reader.in_sentence.iter().for_each(|&index| reader.builder.set_apart(index));
    }
}

struct Reader<'a, 'b> {
    source: &'a Mapped,
    scan: &'a Scan<'a>,
    flavour: Flavour,
    builder: &'a mut Builder<'b>,
    blocks: blocks::State,
    dialect: Dialect,
    line_has_text: bool,
    single_dollars: usize,
    /// The formulas that are written `$$x$$` within a sentence.
    in_sentence: Vec<usize>,
}

impl Reader<'_, '_> {
    /// Reads one thing within a line, and says where the next starts.
    fn inline(&mut self, at: usize) -> usize {
        let rest = &self.scan.text[at..];
        let special = |c| "$\\`<{[]:&*_~!\n".contains(c);
        let handled = match rest.as_bytes()[0] {
            b'$' => self.delimited(at),
            b'\\' => self.delimited(at).or_else(|| self.backslash(at)),
            b'`' => Some(self.code_span(at)),
            b'<' => self.html(at),
            b'!' => self.image(at),
            b'{' => self.role(at, "{math}`").or_else(|| self.template(at)),
            b'[' => self.hatena(at).or(Some(at + 1)),
            b']' => Some(self.link_target(at)),
            b':' => self.role(at, ":math:`").or_else(|| self.address(at)),
            b'&' => escapes::entity(rest).map(|(length, c)| {
                self.text(c.encode_utf8(&mut [0; 4]));
                at + length
            }),
            b'*' | b'_' | b'~' => Some(at + 1),
            b'\n' => {
                self.builder.prose(if self.blocks.in_heading { "\n\n" } else { "\n" });
                Some(at + 1)
            }
            _ => None,
        };
        handled.unwrap_or_else(|| {
            let first = rest.ceil_char_boundary(1);
            let length = rest[first..].find(special).map_or(rest.len(), |length| first + length);
            self.text(&rest[..length]);
            at + length
        })
    }

    fn text(&mut self, text: &str) {
        self.line_has_text |= !text.trim().is_empty();
        self.builder.prose(text);
    }

    fn delimited(&mut self, at: usize) -> Option<usize> {
        let (source, scan, preamble) = (self.source, self.scan, &self.builder.preamble);
        match (Delimiters { source, scan, preamble, in_markdown: true }).at(at) {
            Opening::Formula(formula) => {
                let is_dollar = formula.style == Style::Inline && scan.text[at..].starts_with('$');
                self.single_dollars += usize::from(is_dollar);
                Some(self.formula(formula))
            }
            Opening::Unclosed(delimiter) => {
                self.builder.unclosed(&source.slice(delimiter.clone()));
                Some(delimiter.end)
            }
            Opening::None => None,
        }
    }

    /// Adds a formula, and says where the text goes on.
    fn formula(&mut self, formula: Formula) -> usize {
        let tail_end = self.scan.line_end(formula.end).min(formula.end + LINE_TAIL);
        let tail = &self.scan.text[formula.end..self.scan.text.floor_char_boundary(tail_end)];
        let label = trailing_label(tail).filter(|_| formula.style != Style::Inline);
        let stands_alone = !self.line_has_text && (label.is_some() || is_only_markup(tail));
        let display = formula.has_rows()
            || match formula.style {
                Style::Display => true,
                Style::Inline => {
                    stands_alone && !self.blocks.in_item && formula.latex.text.contains('=')
                }
                Style::DoubleDollar => {
                    stands_alone
                        || label.is_some()
                        || formula.latex.text.contains('\n')
                        || !matches!(self.flavour, Flavour::Markdown | Flavour::Text)
                }
            };
        let latex = escapes::undo(with_plain_labels(self.unquoted(formula.latex)));
        let index = self.builder.math(latex, display, label.map(Into::into));
        self.in_sentence.extend(index.filter(|_| formula.style == Style::DoubleDollar && !display));
        self.line_has_text = true;
        formula.end + if label.is_some() { tail.len() } else { 0 }
    }

    /// Without the `>` that start its lines in a block quote.
    fn unquoted(&self, text: Mapped) -> Mapped {
        let depth = self.blocks.quote_depth;
        if depth == 0 {
            return text;
        }
        let marks = text.text.match_indices('\n').map(|(at, _)| {
            (at + 1..at + 1 + blocks::quote_marks(&text.text[at + 1..], depth).1, "")
        });
        text.edited(marks).inside(Container::MarkedLines)
    }

    /// A definition outside any formula, as Pandoc takes them, or an escape.
    fn backslash(&mut self, at: usize) -> Option<usize> {
        if let Some(end) = self.builder.preamble.learn(self.scan, at) {
            return Some(end);
        }
        let command = self.scan.command(at);
        if command == r"\input" {
            let name = self.scan.group(at + command.len())?;
            let place = self.source.place(name.clone());
            super::inputs::input(self.builder, &self.scan.text[name.clone()], "tex", place);
            return Some(name.end + 1);
        }
        if command[1..].starts_with(|c: char| c.is_ascii_punctuation()) {
            self.text(&command[1..]);
        }
        Some(at + command.trim_end().len())
    }

    /// Hatena's `[tex:…]`.
    fn hatena(&mut self, at: usize) -> Option<usize> {
        let text = self.scan.text;
        let body = text[at..].strip_prefix("[tex:")?;
        let start = text.len() - body.len();
        let limit = self.scan.find("[tex:", start).unwrap_or(text.len());
        let mut depth = 0;
        let brackets =
            text[start..limit].match_indices(['[', ']']).map(|(at, sign)| (start + at, sign));
        let mut brackets = brackets.filter(|&(at, _)| !text[..at].ends_with('\\'));
        // A half-open interval leaves no bracket to balance, and Hatena takes the first.
        let first = brackets.clone().find(|&(_, sign)| sign == "]");
        let balancing = brackets.find(|&(_, sign)| {
            depth += if sign == "[" { 1 } else { -1 };
            depth < 0
        });
        let (end, _) = balancing.or(first)?;
        let mut latex = self.source.slice(start..end).trimmed();
        if Scan::new(&latex.text).group(0).is_some_and(|group| group.end + 1 == latex.text.len()) {
            latex = latex.slice(1..latex.text.len() - 1);
        }
        Some(self.formula(Formula { latex, style: Style::Inline, end: end + 1 }))
    }

    /// MyST's and reST's inline maths: `opener`, the formula, a backtick.
    fn role(&mut self, at: usize, opener: &str) -> Option<usize> {
        let start = self.scan.text[at..].starts_with(opener).then_some(at + opener.len())?;
        let end = self.scan.find("`", start).filter(|&end| end < self.scan.paragraph_end(start))?;
        let latex = self.source.slice(start..end);
        Some(self.formula(Formula { latex, style: Style::Inline, end: end + 1 }))
    }
}

/// With `\label{eq:a}` for bookdown's `(\#eq:a)`.
fn with_plain_labels(latex: Mapped) -> Mapped {
    const OPENER: &str = r"(\#";
    let is_name = |c: char| c.is_alphanumeric() || ":-_/.".contains(c);
    let label = |(at, _): (usize, _)| {
        let start = at + OPENER.len();
        let end = start + latex.text[start..].find(|c| !is_name(c))?;
        let edits = [(at..start, r"\label{"), (end..end + 1, "}")];
        (latex.text[start..].starts_with("eq:") && latex.text[end..].starts_with(')'))
            .then_some(edits)
    };
    let edits: Vec<_> = latex.text.match_indices(OPENER).filter_map(label).flatten().collect();
    if edits.is_empty() { latex } else { latex.edited(edits) }
}

/// Quarto's `{#eq-a}` or MyST's `(eq:a)`, if that is all of `tail`.
fn trailing_label(tail: &str) -> Option<&str> {
    let tail = tail.trim();
    let quarto = tail.strip_prefix("{#").and_then(|rest| rest.strip_suffix('}'));
    let myst = tail.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    quarto
        .and_then(|inside| inside.split(' ').next())
        .or(myst.filter(|label| !label.contains([' ', '$'])))
}

/// Whether nothing but punctuation and tags is left on the line.
fn is_only_markup(tail: &str) -> bool {
    let mut depth = 0;
    tail.chars().all(|c| {
        depth += i32::from("<{".contains(c)) - i32::from(">}".contains(c));
        depth > 0 || c.is_whitespace() || ">}.,;\\。、，．".contains(c)
    })
}
