//! Where a formula ends, given where it starts. Markdown and LaTeX share these rules.

use std::ops::Range;

use super::preamble::Preamble;
use super::prose::Bare;
use super::scan::Scan;
use super::shorthand::Shorthand;
use crate::source::mapped::Mapped;
use crate::syntax::signatures::{self, Holds};

/// How often an environment such as `aligned` may stand inside itself.
const MAX_NESTING: usize = 8;
/// How many `$` may stand in the `\text{…}` of an inline formula.
const MAX_INNER_DOLLARS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Inline,
    Display,
    /// `$$`, which some sites also use within a sentence.
    DoubleDollar,
}

pub struct Formula {
    pub latex: Mapped,
    pub style: Style,
    /// Where the text goes on.
    pub end: usize,
}

impl Formula {
    /// Whether it is laid out as a display, whatever its delimiters.
    pub fn has_rows(&self) -> bool {
        let scan = Scan::new(&self.latex.text);
        scan.commands(0).any(|at| match scan.command(at) {
            r"\begin" => scan
                .environment(at)
                .is_some_and(|(name, _)| is_outer(name) && name != "math" || is_inner(name)),
            command => command == r"\tag",
        })
    }
}

pub enum Opening {
    Formula(Formula),
    /// The delimiter that nothing closes.
    Unclosed(Range<usize>),
    None,
}

/// Whether it starts a formula, and so cannot stand inside one.
pub fn is_outer(environment: &str) -> bool {
    matches!(signatures::environment(environment), Some((_, Holds::Formula)))
}

/// Whether it belongs inside a formula, though MathJax also sets it on its own.
fn is_inner(environment: &str) -> bool {
    matches!(signatures::environment(environment), Some((_, Holds::Rows)))
}

/// `scan` is over the text of `source`, or a copy of it with the comments blanked.
pub struct Delimiters<'a> {
    pub source: &'a Mapped,
    pub scan: &'a Scan<'a>,
    pub preamble: &'a Preamble,
    /// `$` may be money, `\[` an escaped bracket and `\\[` a delimiter.
    pub in_markdown: bool,
    /// MathJax sets the formulas, and takes `aligned` and its like on their own.
    pub in_browser: bool,
}

impl Delimiters<'_> {
    pub fn at(&self, at: usize) -> Opening {
        let rest = &self.scan.text[at..];
        let found = |formula: Option<Formula>| formula.map_or(Opening::None, Opening::Formula);
        match rest.as_bytes() {
            [b'$', b'$', ..] => self.double_dollar(at),
            [b'$', ..] => found(self.dollar(at)),
            [b'\\', b'(', ..] => found(self.bracket(at, r"\(", r"\)", Style::Inline)),
            [b'\\', b'[', ..] if self.in_markdown => {
                found(self.bracket(at, r"\[", r"\]", Style::Display))
            }
            [b'\\', b'\\', b'(', ..] if self.in_markdown => {
                found(self.bracket(at, r"\\(", r"\\)", Style::Inline))
            }
            [b'\\', b'\\', b'[', ..] if self.in_markdown => {
                found(self.bracket(at, r"\\[", r"\\]", Style::Display))
            }
            _ => self.environment(at),
        }
    }

    fn formula(&self, body: Range<usize>, closer: usize, style: Style) -> Formula {
        Formula { end: body.end + closer, latex: self.source.slice(body), style }
    }

    /// An opening and a closing `$$` look alike, so a lost one would turn the rest inside out.
    fn double_dollar(&self, at: usize) -> Opening {
        let (text, start) = (self.scan.text, at + 2);
        let unclosed = Opening::Unclosed(at..start);
        let Some(end) = self.scan.find_unescaped("$$", start) else { return unclosed };
        let body = &text[start..end];
        let has_break = self.scan.paragraph_end(start) < end;
        let is_text =
            Bare::of(body).has_sentence() && !is_one_environment(body) && !ends_in_row(body);
        let ends_in_break = body[body.trim_end().len()..].matches('\n').count() > 1;
        let next_is_formula = || {
            let next = self.scan.find_unescaped("$$", end + 2);
            next.map(|next| &text[end + 2..next]).is_some_and(|gap| {
                let bare = Bare::of(gap);
                bare.has_signs() && !bare.has_sentence() && !gap.contains("\n\n")
            })
        };
        if is_text && has_break || (is_text || ends_in_break) && next_is_formula() {
            return unclosed;
        }
        Opening::Formula(self.formula(start..end, 2, Style::DoubleDollar))
    }

    fn dollar(&self, at: usize) -> Option<Formula> {
        let (text, start) = (self.scan.text, at + 1);
        if self.in_markdown && text[start..].starts_with('`') {
            let end =
                self.scan.find("`", start + 1).filter(|&end| text[end..].starts_with("`$"))?;
            return Some(self.formula(start + 1..end, 2, Style::Inline));
        }
        let end = self.closing_dollar(start)?;
        let body = &text[start..end];
        if is_one_environment(body) {
            return Some(self.formula(start..end, 1, Style::Inline));
        }
        let is_formula = end < self.scan.paragraph_end(start)
            && !is_between_formulas(&text[..at], body, &text[end + 1..])
            && !(self.in_markdown && body.contains('`'));
        is_formula.then(|| self.formula(start..end, 1, Style::Inline))
    }

    /// The first `$` outside braces or, if the braces do not balance, the first of all.
    fn closing_dollar(&self, start: usize) -> Option<usize> {
        let first = self.scan.find_unescaped("$", start)?;
        let (mut from, mut end, mut depth) = (start, first, 0);
        for inner in 0..=MAX_INNER_DOLLARS {
            let piece = &self.scan.text[from..end];
            let count = |brace| piece.matches(brace).count() as isize;
            depth += count("{") - count(r"\{") - count("}") + count(r"\}");
            if depth <= 0 {
                return Some(if inner % 2 == 0 && piece.len() < end - start { end } else { first });
            }
            let Some(next) = self.scan.text[end + 1..].find('$') else { break };
            (from, end) = (end + 1, end + 1 + next);
        }
        Some(first)
    }

    fn bracket(&self, at: usize, open: &str, close: &str, style: Style) -> Option<Formula> {
        let start = at + open.len();
        let end = self.scan.find_unescaped(close, start)?;
        if self.scan.find_unescaped(open, start).is_some_and(|next| next < end) {
            return None;
        }
        let body = &self.scan.text[start..end];
        let bare = Bare::of(body);
        let is_formula = !self.in_markdown
            || is_one_environment(body)
            || bare.has_signs() && !(bare.has_sentence() && self.scan.paragraph_end(start) < end)
            || style == Style::Inline && !bare.has_word();
        is_formula.then(|| self.formula(start..end, close.len(), style))
    }

    /// `\begin{…}`, LaTeX's `\[`, or a macro that stands for one.
    fn environment(&self, at: usize) -> Opening {
        let (edge, start) = match self.edge(at) {
            Some((Edge::Open(edge), start)) => (edge, start),
            Some((Edge::Whole(before, after, later), start)) => {
                let Some(body) = self.scan.group(start) else { return Opening::None };
                let end = self.scan.skip_groups(body.end + 1, later).unwrap_or(body.end + 1);
                let edits = [(at..body.start, before), (body.end..end, after)];
                return self.spelled_out(edits, Style::Display);
            }
            _ => return Opening::None,
        };
        let mut depth = 0;
        for next in self.scan.commands(start) {
            match self.edge(next) {
                Some((Edge::Close(close), end)) if close.is_of(&edge) && depth == 0 => {
                    let style = if edge.name == "math" { Style::Inline } else { Style::Display };
                    return self
                        .spelled_out([(at..start, edge.text), (next..end, close.text)], style);
                }
                Some((Edge::Close(close), _)) if close.is_of(&edge) => depth -= 1,
                Some((Edge::Open(open), _)) if !is_inner(open.name) => break,
                Some((Edge::Open(open), _)) if open.name == edge.name => depth += 1,
                _ => {}
            }
            if depth > MAX_NESTING {
                break;
            }
        }
        Opening::Unclosed(at..start)
    }

    /// The formula from one edge to the other, with each edge in plain LaTeX.
    fn spelled_out(&self, edges: [(Range<usize>, &str); 2], style: Style) -> Opening {
        let (start, end) = (edges[0].0.start, edges[1].0.end);
        let changed =
            edges.into_iter().filter(|(range, text)| self.scan.text[range.clone()] != **text);
        let edits = changed.map(|(range, text)| (range.start - start..range.end - start, text));
        Opening::Formula(Formula { latex: self.source.slice(start..end).edited(edits), style, end })
    }

    /// The start or end of a formula at `at`, and where the text goes on.
    fn edge(&self, at: usize) -> Option<(Edge<'_>, usize)> {
        let command = self.scan.command(at);
        let mut end = at + command.len();
        let key = match command {
            r"\[" if !self.in_markdown => return Some((Edge::Open(Side::BRACKET), end)),
            r"\]" if !self.in_markdown => return Some((Edge::Close(Side::BRACKET), end)),
            r"\begin" | r"\end" => {
                let (name, after) = self.scan.environment(at)?;
                end = after;
                if is_outer(name) || self.in_browser && is_inner(name) {
                    let side = Side { name, text: &self.scan.text[at..end] };
                    let edge =
                        if command == r"\end" { Edge::Close(side) } else { Edge::Open(side) };
                    return Some((edge, end));
                }
                &format!("{command}{{{name}}}")
            }
            _ => command,
        };
        let (shorthand, skipped) = self.preamble.shorthand(key)?;
        if *skipped > 0 || matches!(shorthand, Shorthand::Whole { .. }) {
            end = self.scan.skip_groups(self.scan.skip_options(end), *skipped)?;
        }
        let edge = match shorthand {
            Shorthand::Open { name, text } => Edge::Open(Side { name, text }),
            Shorthand::Close { name, text } => Edge::Close(Side { name, text }),
            Shorthand::Whole { before, after, later } => Edge::Whole(before, after, *later),
            Shorthand::Heading(_)
            | Shorthand::Input(_)
            | Shorthand::Title(_)
            | Shorthand::Dropped => return None,
        };
        Some((edge, end))
    }
}

enum Edge<'a> {
    Open(Side<'a>),
    Close(Side<'a>),
    /// What stands before and after a macro's argument, and how many more arguments follow.
    Whole(&'a str, &'a str, usize),
}

struct Side<'a> {
    /// The environment's; empty for `\[` and `\]`.
    name: &'a str,
    /// What the parser is to see.
    text: &'a str,
}

impl Side<'_> {
    const BRACKET: Self = Side { name: "", text: "" };

    /// A star on one side only is the parser's to report.
    fn is_of(&self, other: &Side) -> bool {
        self.name.trim_end_matches('*') == other.name.trim_end_matches('*')
    }
}

/// Whether the last line carries on a chain, which no text between two formulas does.
fn ends_in_row(body: &str) -> bool {
    body.trim_end()
        .lines()
        .next_back()
        .is_some_and(|line| line.trim_start().starts_with(['=', '&']))
}

fn is_one_environment(body: &str) -> bool {
    let body = body.trim();
    let Some((name, _)) = body.strip_prefix(r"\begin{").and_then(|rest| rest.split_once('}'))
    else {
        return false;
    };
    let end = format!(r"\end{{{name}}}");
    body.find(&end).is_some_and(|at| at + end.len() == body.len())
}

/// Whether `$body$` is rather the text from a price, a shell variable or an unclosed formula to
/// the next `$`.
fn is_between_formulas(before: &str, body: &str, after: &str) -> bool {
    let bare = Bare::of(body);
    let (padded_left, padded_right) =
        (body.starts_with(char::is_whitespace), body.ends_with(char::is_whitespace));
    let is_alphanumeric = |c: char| c.is_ascii_alphanumeric();
    let is_digit = |c: char| c.is_ascii_digit();
    let opens_next =
        padded_right && !padded_left && after.starts_with(|c: char| !c.is_whitespace());
    let has_command = body.contains('\\');
    bare.has_phrase()
        || bare.has_word() && (padded_right && !padded_left || padded_left && !bare.has_signs())
        || opens_next && after.starts_with('$')
        || !has_command
            && body.starts_with(is_digit)
            && (after.starts_with(is_digit) || opens_next && !body.contains('='))
        || !has_command && before.ends_with(is_alphanumeric) && after.starts_with(is_alphanumeric)
}
