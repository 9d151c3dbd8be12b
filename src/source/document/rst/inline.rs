//! Markup within a paragraph. It counts only at the edges of words, and does not nest.

use std::ops::Range;

use super::markers;
use crate::source::document::builder::Builder;
use crate::source::document::delimiters::{Delimiters, Formula, Opening, Style};
use crate::source::document::escapes;
use crate::source::document::scan::{Scan, is_escaped};
use crate::source::mapped::Mapped;
use crate::syntax;

/// A role's name is no longer than this.
const LONGEST_ROLE: usize = 100;
/// What encloses text, the longer before the shorter that it starts with.
const MARKS: [&str; 4] = ["``", "`", "**", "*"];

pub fn read(source: &Mapped, builder: &mut Builder) {
    let scan = &Scan::new(&source.text);
    let mut paragraph = Paragraph { source, scan, builder, is_unclosed: [false; MARKS.len()] };
    let mut at = 0;
    while at < source.text.len() {
        at = paragraph.step(at);
    }
}

struct Paragraph<'a, 'b> {
    source: &'a Mapped,
    scan: &'a Scan<'a>,
    builder: &'a mut Builder<'b>,
    /// For each mark, whether it is known that nothing from here on closes it.
    is_unclosed: [bool; MARKS.len()],
}

impl Paragraph<'_, '_> {
    fn step(&mut self, at: usize) -> usize {
        let rest = &self.scan.text[at..];
        let handled = match rest.as_bytes()[0] {
            b'`' | b'*' | b':' => self.markup(at),
            b'$' => self.dollars(at),
            b'\\' => self.for_mathjax(at).or_else(|| Some(self.escape(at))),
            _ => None,
        };
        handled.unwrap_or_else(|| {
            let first = rest.ceil_char_boundary(1);
            let length = rest[first..].find(['`', '*', ':', '$', '\\']);
            let length = length.map_or(rest.len(), |length| first + length);
            self.builder.prose(&rest[..length]);
            at + length
        })
    }

    fn escape(&mut self, at: usize) -> usize {
        let command = self.scan.command(at);
        if syntax::is_mathematical(&command[1..]) {
            self.builder.stray(self.source.place(at..at + command.len()));
        } else {
            self.builder.prose(command[1..].trim_start());
        }
        at + command.len()
    }

    fn delimited(&self, at: usize) -> Option<Formula> {
        let (source, scan, preamble) = (self.source, self.scan, &self.builder.preamble);
        let delimiters = Delimiters { source, scan, preamble, in_markdown: true, in_browser: true };
        if let Opening::Formula(formula) = delimiters.at(at) { Some(formula) } else { None }
    }

    /// `\\(` and `\\[` reach the page with one backslash, where MathJax takes them for delimiters.
    fn for_mathjax(&mut self, at: usize) -> Option<usize> {
        self.scan.text[at..].starts_with(r"\\").then_some(())?;
        let formula = self.delimited(at)?;
        Some(self.formula(at, Formula { latex: escapes::undo(formula.latex), ..formula }))
    }

    fn dollars(&mut self, at: usize) -> Option<usize> {
        let formula = self.delimited(at)?;
        if self.builder.preamble.roles.dollars {
            return Some(self.formula(at, formula));
        }
        if formula.style == Style::DoubleDollar && formula.latex.text.contains('=') {
            self.builder
                .not_read(self.source.place(at..at + 2), "reStructuredText prints `$$` as it is");
            return Some(formula.end);
        }
        None
    }

    fn markup(&mut self, at: usize) -> Option<usize> {
        let text = self.scan.text;
        let before = text[..at].chars().next_back();
        before.is_none_or(|c| is_edge(c, "-:/'\"<([{")).then_some(())?;
        let prefix = role(&text[at..]);
        let open = at + prefix.map_or(0, |name| name.len() + 2);
        let kind = MARKS.iter().position(|mark| text[open..].starts_with(mark))?;
        let (mark, start) = (MARKS[kind], open + MARKS[kind].len());
        let first = text[start..].chars().next().filter(|c| !c.is_whitespace())?;
        let is_quoted = before.is_some_and(|c| {
            ["''", "\"\"", "<>", "()", "[]", "{}"].iter().any(|it| it.chars().eq([c, first]))
        });
        if self.is_unclosed[kind] || prefix.map_or(is_quoted, |_| mark != "`") {
            return None;
        }
        let Some((inside, end)) = self.closed(start, mark) else {
            self.is_unclosed[kind] = true;
            return None;
        };
        let suffix = &text[inside.end + mark.len()..end];
        let is_link = suffix.ends_with('_');
        if mark == "`" && !is_link && self.builder.preamble.roles.is_math(prefix.or(role(suffix))) {
            let latex = self.source.slice(inside);
            return Some(self.formula(at, Formula { latex, style: Style::Inline, end }));
        }
        if mark.starts_with('*') {
            self.emphasis(inside);
        } else {
            self.builder.prose(" ");
        }
        Some(end)
    }

    fn emphasis(&mut self, inside: Range<usize>) {
        let words = &self.scan.text[inside.clone()];
        if words.contains(":math:`") && words.contains('=') {
            let cause = "a role within emphasis is printed as it is";
            self.builder.not_read(self.source.place(inside), cause);
        }
        self.builder.prose(words);
    }

    /// What stands between a mark and its partner, and where the text goes on after any suffix.
    fn closed(&self, start: usize, mark: &str) -> Option<(Range<usize>, usize)> {
        let text = self.scan.text;
        let places = text[start..].match_indices(&mark[..1]).map(|(at, _)| start + at);
        places.filter(|&at| at > start && text[at..].starts_with(mark)).find_map(|at| {
            let is_spaced = text[..at].ends_with(char::is_whitespace);
            let is_closer = match mark {
                "``" => !is_spaced,
                "`" => !is_escaped(text, at) && (!is_spaced || is_escaped(text, at - 1)),
                _ => !is_escaped(text, at) && !is_spaced,
            };
            let rest = &text[at + mark.len()..];
            let link = ["__", "_"].into_iter().find(|it| rest.starts_with(it)).map(str::len);
            let suffix = role(rest).map(|name| name.len() + 2).or(link).filter(|_| mark == "`");
            let ends_word = |length: &usize| {
                rest[*length..].chars().next().is_none_or(|c| is_edge(c, "-.,:;!?\\/'\")]}>"))
            };
            let suffix = suffix.into_iter().chain([0]).find(ends_word).filter(|_| is_closer)?;
            Some((start..at, at + mark.len() + suffix))
        })
    }

    /// One that is an equation and all of its paragraph counts as a display.
    fn formula(&mut self, at: usize, formula: Formula) -> usize {
        let is_alone = at == 0 && self.scan.text[formula.end..].chars().all(|c| ".,;".contains(c));
        let display = formula.style != Style::Inline
            || formula.has_rows()
            || is_alone && formula.latex.text.contains('=');
        self.builder.math(formula.latex, display, None);
        formula.end
    }
}

/// Scripts without spaces are written with `character_level_inline_markup`, so all their signs count.
fn is_edge(c: char, signs: &str) -> bool {
    c.is_whitespace() || signs.contains(c) || !c.is_ascii()
}

/// The name in the `:name:` that starts `text`.
fn role(text: &str) -> Option<&str> {
    let rest = text[..text.floor_char_boundary(LONGEST_ROLE)].strip_prefix(':')?;
    let (name, after) = rest.split_at(markers::name(rest));
    (!name.is_empty() && after.starts_with(':')).then_some(name)
}
