//! reStructuredText, by the specification of docutils. A body is a run of elements at one margin,
//! and what is indented under an element is a body again.

mod directives;
mod inline;
mod lines;
mod markers;
mod tables;

use lines::Line;
use unicode_width::UnicodeWidthStr;

use super::builder::Builder;
use crate::source::Unit;
use crate::source::mapped::Mapped;

/// How deeply bodies may stand inside each other.
const MAX_DEPTH: usize = 64;
/// An adornment this long makes a title even of a longer line.
const SURE_ADORNMENT: usize = 4;

pub fn read(source: &Mapped, builder: &mut Builder) {
    RstReader { source, builder, adornments: Vec::new(), depth: 0 }.body(&lines::of(&source.text));
}

struct RstReader<'a, 'b> {
    source: &'a Mapped,
    builder: &'a mut Builder<'b>,
    /// The styles of title that were met, in order of depth: a sign, and whether it is also above.
    adornments: Vec<(char, bool)>,
    depth: usize,
}

impl RstReader<'_, '_> {
    fn body(&mut self, mut lines: &[Line]) {
        let Some(margin) = lines::margin(lines) else { return };
        if self.depth >= MAX_DEPTH {
            let cause = format!("it is past the limit on nested blocks, {MAX_DEPTH}");
            return self.builder.not_read(self.source.place(lines::range(&lines[..1])), &cause);
        }
        self.depth += 1;
        while let Some(first) = lines.first() {
            let taken = if first.is_blank() {
                1
            } else if first.column > margin {
                self.nested(lines::indented(lines, margin + 1))
            } else {
                self.element(lines)
            };
            self.builder.paragraph_break();
            lines = &lines[taken..];
        }
        self.depth -= 1;
    }

    /// This, and each reader of an element, says how many lines it has taken.
    fn nested(&mut self, lines: &[Line]) -> usize {
        self.body(lines);
        lines.len()
    }

    fn element(&mut self, lines: &[Line]) -> usize {
        let (first, rest) = (lines[0], &lines[1..]);
        let under = lines::indented(rest, first.column + 1);
        if let Some(marker) = markers::bullet(first.text).or_else(|| enumerator(lines)) {
            let first = first.after(marker);
            let under = if first.is_blank() { under } else { lines::indented(rest, first.column) };
            self.item(&[&[first], under].concat())
        } else if let Some(marker) = markers::field(first.text) {
            self.text(&[Line {
                text: &first.text[1..marker - 1],
                start: first.start + 1,
                ..first
            }]);
            self.item(&lines::hanging(first.after(marker), under))
        } else if markers::word(first.text, ">>>").is_some() {
            lines::unbroken(lines).len()
        } else if let Some(marker) = markers::word(first.text, "|") {
            self.text(&lines::hanging(first.after(marker), lines::unbroken(under)))
        } else if let Some(marker) = markers::word(first.text, "..") {
            self.explicit(first.after(marker), under)
        } else {
            self.table(lines).or_else(|| self.title(lines)).unwrap_or_else(|| self.paragraph(lines))
        }
    }

    fn item(&mut self, lines: &[Line]) -> usize {
        let passage = self.builder.passages.open(Unit::ListItem);
        self.body(lines);
        self.builder.passages.close(passage);
        lines.len()
    }

    /// A title, or a rule.
    fn title(&mut self, lines: &[Line]) -> Option<usize> {
        let sign_under = |title: &Line, line: &Line| {
            let is_long = line.text.len() >= title.text.width().min(SURE_ADORNMENT);
            markers::adornment(line.text).filter(|_| is_long && line.column == lines[0].column)
        };
        let is_rule = markers::adornment(lines[0].text).is_some();
        let (title, style) = match lines::unbroken(&lines[..lines.len().min(3)]) {
            [rule] if is_rule && rule.text.len() >= SURE_ADORNMENT => return Some(1),
            [above, title, below] if is_rule && above.text == below.text => {
                (*title, (sign_under(title, below)?, true))
            }
            [title, below, ..] => (*title, (sign_under(title, below)?, false)),
            _ => return None,
        };
        if !self.adornments.contains(&style) {
            self.adornments.push(style);
        }
        let depth = (1..).zip(&self.adornments).find(|(_, known)| **known == style);
        self.builder.section(depth.map_or(1, |(depth, _)| depth));
        self.text(&[title]);
        Some(2 + usize::from(style.1))
    }

    /// A paragraph with the literal block that it announces, or a term with its definition.
    fn paragraph(&mut self, lines: &[Line]) -> usize {
        let margin = lines[0].column;
        let length = lines.iter().take_while(|it| !it.is_blank() && it.column == margin).count();
        let (text, rest) = lines.split_at(length);
        self.text(text);
        let is_formula = |line: &&Line| {
            line.text.strip_prefix("..").is_some_and(|it| it.trim_start().starts_with("math::"))
        };
        if let Some(line) = text.iter().find(is_formula) {
            let place = self.source.place(line.start..line.end());
            self.builder.not_read(place, "with no blank line before it, it is text");
        }
        let under = lines::indented(rest, margin + 1);
        let is_term = length == 1 && under.first().is_some_and(|line| !line.is_blank());
        let last = text[length - 1].text;
        if is_term || !last.ends_with("::") || last.ends_with(r"\::") {
            return length;
        }
        // What is not indented is literal if each line starts with the same sign.
        let after = &rest[under.len()..];
        let sign = after.first().and_then(|line| line.text.chars().next());
        let sign = sign.filter(|it| it.is_ascii_punctuation() && lines::margin(under).is_none());
        let is_quoted = |line: &&Line| sign.is_some_and(|sign| line.text.starts_with(sign));
        length + under.len() + after.iter().take_while(is_quoted).count()
    }

    fn text(&mut self, lines: &[Line]) -> usize {
        inline::read(&self.source.slice(lines::range(lines)), self.builder);
        lines.len()
    }

    /// A footnote, a directive or a comment, given what follows its `..`.
    fn explicit(&mut self, head: Line, under: &[Line]) -> usize {
        let called = markers::substitution(head.text).map_or(head, |name| head.after(name));
        if let Some(label) = markers::footnote(head.text) {
            self.body(&lines::hanging(head.after(label), under));
        } else if let Some((name, marker)) = markers::directive(called.text) {
            self.directive(&name.to_lowercase(), &lines::hanging(called.after(marker), under));
        } else if head.is_blank() && under.first().is_none_or(Line::is_blank) {
            // An empty comment hides nothing.
            return 1;
        } else {
            if head.text.starts_with("math:") {
                let cause = "it is a comment, since a directive has two colons and then a space";
                self.builder.not_read(self.source.place(head.start..head.end()), cause);
            }
            self.builder.comment(&self.source.slice(lines::range(&lines::hanging(head, under))));
        }
        1 + under.len()
    }
}

/// A number starts an item only if the next line does not go on with a sentence.
fn enumerator(lines: &[Line]) -> Option<usize> {
    let is_apart = |next: &Line| {
        next.is_blank() || next.column > lines[0].column || markers::enumerator(next.text).is_some()
    };
    markers::enumerator(lines[0].text).filter(|_| lines.get(1).is_none_or(is_apart))
}
