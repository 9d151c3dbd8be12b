//! Markdown and its relatives. A CommonMark parser finds the blocks. Their text is read by hand,
//! since every site has delimiters of its own, and a formula's rows may look like a list.

mod blocks;
mod captions;
mod children;
mod dialect;
mod disguise;
mod fences;
mod images;
mod markup;
mod structure;
mod tags;

use dialect::Dialect;
use structure::{Div, Holder};

use super::builder::Builder;
use super::delimiters::{Delimiters, Formula, Opening, Style};
use super::inputs::{self, Purpose};
use super::scan::Scan;
use super::{Flavour, directive, escapes};
use crate::source::mapped::{Container, Mapped};
use crate::syntax;

/// How far the rest of a line is looked at for a label or for more text.
const LINE_TAIL: usize = 200;

pub fn read(source: &Mapped, flavour: Flavour, builder: &mut Builder) {
    let start =
        if flavour == Flavour::Notebook { 0 } else { structure::front_matter(source, builder) };
    let mut dialect = Dialect::of(&source.text);
    dialect.is_myst = flavour != Flavour::Pandoc && (dialect.is_myst || builder.preamble.is_myst);
    let mut habits = Habits { dialect, ..Habits::default() };
    let text = source.slice(start..source.text.len());
    with_reader(&text, flavour, &mut habits, builder, |reader| reader.read_blocks());
    // An author who has `$` for inline formulas means `$$` as a display, wherever it stands.
    if habits.single_dollars > habits.in_sentence.len() {
        habits.in_sentence.iter().for_each(|&index| builder.set_apart(index));
    }
}

/// Reads one paragraph.
pub fn read_text(source: &Mapped, builder: &mut Builder) {
    with_reader(source, Flavour::Text, &mut Habits::default(), builder, |reader| {
        reader.paragraph(0..source.text.len());
    });
}

fn with_reader(
    source: &Mapped,
    flavour: Flavour,
    habits: &mut Habits,
    builder: &mut Builder,
    read: impl FnOnce(&mut MarkdownReader),
) {
    read(&mut MarkdownReader {
        source,
        scan: &Scan::new(&source.text),
        flavour,
        builder,
        habits,
        holders: Vec::new(),
        divs: Vec::new(),
        quote_depth: 0,
        follows_markup: false,
        item_line_end: 0,
        block_end: 0,
        limit: usize::MAX,
        line_has_text: false,
    });
}

/// What the blocks of one document share.
#[derive(Default)]
struct Habits {
    dialect: Dialect,
    single_dollars: usize,
    /// The formulas that are written `$$x$$` within a sentence.
    in_sentence: Vec<usize>,
    /// How many fences stand round the text being read.
    depth: usize,
}

struct MarkdownReader<'a, 'b> {
    source: &'a Mapped,
    scan: &'a Scan<'a>,
    flavour: Flavour,
    builder: &'a mut Builder<'b>,
    habits: &'a mut Habits,
    holders: Vec<Holder>,
    divs: Vec<Div>,
    quote_depth: usize,
    /// The block before was HTML or opened a div, so indenting makes no code.
    follows_markup: bool,
    /// Where the first line of the last list item ends.
    item_line_end: usize,
    block_end: usize,
    /// No formula reaches past this.
    limit: usize,
    line_has_text: bool,
}

impl MarkdownReader<'_, '_> {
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
            b'{' => self.role(at).or_else(|| self.template(at)),
            b'[' => self.hatena(at).or(Some(at + 1)),
            b']' => Some(self.link_target(at)),
            b':' => self.address(at),
            b'&' if rest.starts_with("&=") => {
                self.builder.stray(self.source.place(at..at + 2));
                None
            }
            b'&' => escapes::entity(rest).map(|(length, c)| {
                self.text(c.encode_utf8(&mut [0; 4]));
                at + length
            }),
            b'*' | b'_' | b'~' => Some(at + 1),
            b'\n' => {
                self.builder.prose("\n");
                self.line_has_text = false;
                let depth = if at + 1 < self.block_end { self.quote_depth } else { 0 };
                Some(at + 1 + blocks::quote_marks(&rest[1..], depth).1)
            }
            _ => None,
        };
        handled.unwrap_or_else(|| {
            let rest = &self.scan.text[at..self.block_end];
            let first = rest.ceil_char_boundary(1);
            let length = rest[first..].find(special).map_or(rest.len(), |length| first + length);
            self.text(&rest[..length]);
            at + length
        })
    }

    /// Past a line that starts with `%`, which is a comment in MyST and text elsewhere.
    fn comment_line(&mut self, at: usize) -> Option<usize> {
        let text = self.scan.text;
        let at = text.len() - text[at..].trim_start_matches([' ', '\t']).len();
        let starts_line = || {
            let before = text[..at].trim_end_matches([' ', '\t', '>']);
            before.is_empty() || before.ends_with('\n') || at < self.item_line_end
        };
        if !text[at..].starts_with('%') || self.line_has_text || !starts_line() {
            return None;
        }
        let end = self.scan.line_end(at);
        if directive::is_addressed(&text[at + 1..end]) {
            let message = "this does nothing: in Markdown a directive is `<!-- derivcheck … -->`";
            self.builder.warn(self.source.place(at..end), message);
        }
        self.habits.dialect.is_myst.then_some(end)
    }

    fn text(&mut self, text: &str) {
        self.line_has_text |= !text.trim().is_empty();
        self.builder.prose(text);
    }

    fn delimited(&mut self, at: usize) -> Option<usize> {
        let (source, scan, preamble) = (self.source, self.scan, &self.builder.preamble);
        match (Delimiters { source, scan, preamble, in_markdown: true, in_browser: true }).at(at) {
            Opening::Formula(formula) if formula.end > self.limit => None,
            Opening::Formula(formula) => {
                let is_dollar = formula.style == Style::Inline && scan.text[at..].starts_with('$');
                self.habits.single_dollars += usize::from(is_dollar);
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
                    stands_alone
                        && formula.end > self.item_line_end
                        && formula.latex.text.contains('=')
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
        self.habits
            .in_sentence
            .extend(index.filter(|_| formula.style == Style::DoubleDollar && !display));
        self.line_has_text = true;
        formula.end + if label.is_some() { tail.len() } else { 0 }
    }

    /// Without the `>` that start its lines in a block quote.
    fn unquoted(&self, text: Mapped) -> Mapped {
        let depth = self.quote_depth;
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
            inputs::input(self.builder, &self.scan.text[name.clone()], Purpose::TextIfThere, place);
            return Some(name.end + 1);
        }
        if command[1..].starts_with(|c: char| c.is_ascii_punctuation()) {
            self.text(&command[1..]);
        } else if syntax::is_mathematical(&command[1..]) {
            self.builder.stray(self.source.place(at..at + command.len()));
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

    /// MyST's `{math}`, and then the formula as a code span.
    fn role(&mut self, at: usize) -> Option<usize> {
        let text = self.scan.text;
        let span = text[at..].strip_prefix("{math}")?;
        let mark = &span[..span.len() - span.trim_start_matches('`').len()];
        (1..=markup::LONGEST_CODE_MARK).contains(&mark.len()).then_some(())?;
        let start = text.len() - span.len() + mark.len();
        let end =
            self.scan.find_run(mark, start).filter(|&it| it < self.scan.paragraph_end(start))?;
        let latex = self.source.slice(start..end);
        Some(self.formula(Formula { latex, style: Style::Inline, end: end + mark.len() }))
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
