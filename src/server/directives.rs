//! Writes directives into a document, and keys into a step.
//!
//! Where a comment may stand depends on the format, and on all that surrounds the formula. So the
//! likely places are tried in turn, and the document is read again to see that one does its job.

use std::ops::Range;

use lsp_types::TextEdit;

use super::analysis::Analysis;
use super::buffer::Part;
use super::text::Text;
use crate::report::Entry;
use crate::source::{self, Body, Derivation, Item, Math, Place, SourceFile};

/// An opening delimiter, with its options, takes at most so many lines, or characters.
const DELIMITER_LINES: usize = 4;
const DELIMITER_CHARACTERS: usize = 8;

/// Text to be put into one of the buffer's parts.
pub struct Insertion {
    pub part: usize,
    at: usize,
    text: String,
}

impl Insertion {
    pub fn edit(&self, part: &Part) -> TextEdit {
        TextEdit::new(part.text.range(self.at..self.at), self.text.clone())
    }

    /// What would be read after it, unless that has a new problem.
    fn outcome(&self, analysis: &Analysis) -> Option<Derivation> {
        let buffer = analysis.buffer();
        let mut parts = buffer.parts.clone();
        let part = &mut parts[self.part];
        let TextEdit { range, new_text: text } = self.edit(part);
        let range = Some(range);
        part.text.apply(lsp_types::TextDocumentContentChangeEvent {
            range,
            range_length: None,
            text,
        });
        let loaded = analysis.subject.sources.load(&buffer.path, buffer.with(parts).contents);
        loaded.derivation.filter(|_| loaded.problems.len() <= analysis.run().problems.len())
    }
}

/// A `skip` for the formula that holds `place`.
pub fn skip(analysis: &Analysis, place: &Place) -> Option<Insertion> {
    let before = formulas(analysis.derivation.as_ref()?);
    let target = formula_at(analysis, &before, place)?;
    let skips_it_alone = |after: &Derivation| {
        let skipped = |(index, math): (usize, &&Math)| math.skip || index == target;
        let after = formulas(after);
        are_the_same(&before, &after)
            && before.iter().enumerate().map(skipped).eq(after.iter().map(|math| math.skip))
    };
    candidates(analysis, before[target], "skip")?
        .find(|insertion| insertion.outcome(analysis).is_some_and(|it| skips_it_alone(&it)))
}

/// A directive that says `body`, just before the formula that holds `place`.
pub fn declare(analysis: &Analysis, place: &Place, body: &str) -> Option<Insertion> {
    let derivation = analysis.derivation.as_ref()?;
    let before = formulas(derivation);
    let directives = |of: &Derivation| match &of.body {
        Body::Document(items) => items.iter().filter(|it| matches!(it, Item::Declare(_))).count(),
        Body::Steps(_) => 0,
    };
    let adds_it = |after: Derivation| {
        are_the_same(&before, &formulas(&after)) && directives(&after) > directives(derivation)
    };
    candidates(analysis, before[formula_at(analysis, &before, place)?], body)?
        .find(|insertion| insertion.outcome(analysis).is_some_and(adds_it))
}

/// `expect = "fail"` for a link's step.
pub fn expect_failure(analysis: &Analysis, entry: &Entry) -> Option<Insertion> {
    let insertion = line_after(analysis, &entry.group.place, "expect = \"fail\"")?;
    insertion.outcome(analysis).map(|_| insertion)
}

fn line_after(analysis: &Analysis, place: &Place, line: &str) -> Option<Insertion> {
    let (part, range) = analysis.buffer().locate(analysis.span(place)?)?;
    let text = &analysis.buffer().parts[part].text;
    let at = text.line(text.line_of(range.end)).end;
    Some(Insertion { part, at, text: format!("{}{line}", text.line_ending()) })
}

fn formulas(derivation: &Derivation) -> Vec<&Math> {
    let Body::Document(items) = &derivation.body else { return Vec::new() };
    items
        .iter()
        .filter_map(|item| if let Item::Math(math) = item { Some(math) } else { None })
        .collect()
}

fn span_of(analysis: &Analysis, math: &Math) -> Option<Range<usize>> {
    analysis.span(&math.latex.place(math.latex.whole()))
}

fn formula_at(analysis: &Analysis, formulas: &[&Math], place: &Place) -> Option<usize> {
    let at = analysis.span(place)?.start;
    formulas
        .iter()
        .position(|it| span_of(analysis, it).is_some_and(|it| it.start <= at && at <= it.end))
}

fn are_the_same(before: &[&Math], after: &[&Math]) -> bool {
    let is_same = |(a, b): (&&Math, &&Math)| a.latex.text == b.latex.text && a.display == b.display;
    before.len() == after.len() && before.iter().zip(after).all(is_same)
}

/// Places before a formula for a directive that says `body`, the tidiest first.
fn candidates(
    analysis: &Analysis,
    math: &Math,
    body: &str,
) -> Option<impl Iterator<Item = Insertion> + use<>> {
    let buffer = analysis.buffer();
    let (part, range) = buffer.locate(span_of(analysis, math)?)?;
    let text = &buffer.parts[part].text;
    let comment = Comment::of(&math.latex.file, body);
    let line = text.line_of(range.start);
    let lines = (line.saturating_sub(DELIMITER_LINES)..=line).rev();
    let mut found: Vec<_> = lines.map(|line| comment.above(text, line)).collect();
    let lead = &text.as_str()[text.line(line).start..range.start];
    let within = lead.char_indices().rev().take(DELIMITER_CHARACTERS);
    let within = within.filter(|&(at, _)| lead[..at].contains(char::is_alphanumeric));
    found.extend(within.map(|(at, _)| comment.within(text, text.line(line).start + at)));
    Some(found.into_iter().map(move |(at, text)| Insertion { part, at, text }))
}

struct Comment {
    text: String,
    /// The line ends that must follow it.
    line_ends: usize,
}

impl Comment {
    fn of(file: &SourceFile, body: &str) -> Self {
        let (text, line_ends) = source::one_line_directive(file, body);
        Self { text, line_ends }
    }

    /// On a line of its own, indented or quoted as the line below it is.
    fn above(&self, text: &Text, line: usize) -> (usize, String) {
        let range = text.line(line);
        let below = &text.as_str()[range.clone()];
        let margin = &below[..below.len() - below.trim_start_matches([' ', '\t', '>']).len()];
        let ends = text.line_ending().repeat(self.line_ends.max(1));
        (range.start, format!("{margin}{}{ends}", self.text))
    }

    fn within(&self, text: &Text, at: usize) -> (usize, String) {
        (at, format!("{}{}", self.text, text.line_ending().repeat(self.line_ends)))
    }
}
