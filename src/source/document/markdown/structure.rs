//! The walk over the blocks. A formula may run across them, and hides those that start inside it.

use std::ops::Range;

use super::blocks::{self, Block, Kind};
use super::{MarkdownReader, disguise};
use crate::source::Unit;
use crate::source::document::inputs::{self, Purpose};
use crate::source::document::passages::is_statement;
use crate::source::document::{Flavour, macro_table};
use crate::source::mapped::Mapped;

/// How often the blocks are found anew because a fence was none.
const MAX_REPARSES: usize = 16;
/// How deeply directives may stand inside each other.
const MAX_DEPTH: usize = 16;

/// A quote or a list item that is open.
pub struct Holder {
    end: usize,
    /// A quote has none.
    passage: Option<usize>,
}

pub struct Div {
    passage: usize,
    was_hidden: bool,
}

impl MarkdownReader<'_, '_> {
    pub(super) fn read_blocks(&mut self) {
        let (mut at, mut ruled_out) = (0, Vec::new());
        let mut blocks = blocks::of(self.scan.text, &[]).into_iter();
        while let Some(block) = blocks.next() {
            if block.range.end <= at {
                continue;
            }
            self.close_holders(block.range.start);
            at = match block.kind {
                _ if block.range.start >= at => self.block(block).max(at),
                Kind::Fenced(_) if ruled_out.len() < MAX_REPARSES => {
                    ruled_out.push(block.range.start);
                    blocks = blocks::of(self.scan.text, &ruled_out).into_iter();
                    at
                }
                Kind::Heading(_) | Kind::Quote | Kind::Item => at,
                _ => self.paragraph(at..block.range.end),
            };
        }
        self.close_holders(usize::MAX);
        while !self.divs.is_empty() {
            self.close_div();
        }
    }

    fn close_holders(&mut self, at: usize) {
        while let Some(holder) = self.holders.pop_if(|holder| holder.end <= at) {
            match holder.passage {
                Some(passage) => self.builder.passages.close(passage),
                None => self.quote_depth -= 1,
            }
        }
    }

    /// Says up to where the text has been dealt with.
    fn block(&mut self, Block { range, kind }: Block) -> usize {
        let text = &self.scan.text[range.clone()];
        let follows_markup = std::mem::take(&mut self.follows_markup);
        self.line_has_text = false;
        match kind {
            Kind::Text => {
                if opens_statement(text) {
                    self.builder.heading();
                }
                self.follows_markup = text.lines().any(|line| line.starts_with(['<', '{']));
                return self.paragraph(range);
            }
            Kind::Cell => {
                (self.limit, self.line_has_text) = (range.end, true);
                let end = self.paragraph(range);
                self.limit = usize::MAX;
                return end;
            }
            Kind::Heading(depth) => self.builder.section(depth),
            Kind::Quote => {
                self.quote_depth += 1;
                self.holders.push(Holder { end: range.end, passage: None });
            }
            Kind::Item => {
                let passage = if disguise::is_admonition(text.trim_start()) {
                    self.builder.block(block_name(text))
                } else {
                    self.item_line_end = self.scan.line_end(range.end - text.trim_start().len());
                    self.builder.passages.open(Unit::ListItem)
                };
                self.holders.push(Holder { end: range.end, passage: Some(passage) });
            }
            Kind::Rule if text.trim_start().starts_with(':') => return self.div(range),
            Kind::Rule => return range.end,
            Kind::Indented(pieces) => return self.indented(range, &pieces, follows_markup),
            Kind::Fenced(pieces) => {
                self.fence(range.clone(), &pieces);
                self.builder.paragraph_break();
                return range.end;
            }
        }
        range.start
    }

    /// Reads text, and says where it goes on, which is further if a formula reaches out of it.
    pub(super) fn paragraph(&mut self, Range { start: mut at, end }: Range<usize>) -> usize {
        self.block_end = end;
        while at < end {
            at = self.comment_line(at).unwrap_or_else(|| self.inline(at));
        }
        if at <= end + 1 {
            self.builder.paragraph_break();
        }
        at
    }

    fn indented(
        &mut self,
        range: Range<usize>,
        pieces: &[Range<usize>],
        follows_markup: bool,
    ) -> usize {
        let text = self.scan.text[range.clone()].trim_start();
        let is_formula = ["$$", r"\[", r"\\[", r"\begin"].iter().any(|it| text.starts_with(it));
        let is_fence = |line: &str| line.trim_start().starts_with("```");
        // Renderers disagree on a list's indent, so a formula there always counts.
        let in_list = self.holders.iter().any(|holder| holder.passage.is_some());
        let is_text = self.flavour == Flavour::Text
            || follows_markup
            || in_list && (is_formula || is_fence(text));
        if !is_text {
            if is_formula && text.contains('=') {
                let start = range.end - text.len();
                let place = self.source.place(start..self.scan.line_end(start));
                self.builder.not_read(place, "its indentation makes it code");
            }
            return range.end;
        }
        self.follows_markup = follows_markup;
        if !text.lines().any(is_fence) {
            return self.paragraph(range);
        }
        self.read_nested(&self.joined(pieces), Flavour::Text);
        range.end
    }

    /// Reads the Markdown inside a block that CommonMark takes for code.
    pub(super) fn read_nested(&mut self, source: &Mapped, flavour: Flavour) {
        if self.habits.depth >= MAX_DEPTH {
            let cause = format!("it is past the limit on nested blocks, {MAX_DEPTH}");
            return self.builder.not_read(source.place(0..0), &cause);
        }
        self.habits.depth += 1;
        super::with_reader(source, flavour, self.habits, self.builder, |it| it.read_blocks());
        self.habits.depth -= 1;
    }

    /// The edge of a div of Pandoc, or of a directive of MyST.
    fn div(&mut self, range: Range<usize>) -> usize {
        let line = self.scan.text[range.clone()].trim();
        let info = line.trim_matches(':').trim();
        self.builder.paragraph_break();
        if info.is_empty() {
            self.close_div();
            return range.end;
        }
        if let Some(end) = self.colon_fence(range.clone()) {
            return end;
        }
        let passage = self.builder.block(block_name(info));
        self.divs.push(Div { passage, was_hidden: self.builder.is_hidden });
        self.builder.is_hidden |= self.flavour == Flavour::Pandoc && is_hidden(info);
        self.follows_markup = true;
        let title = range.start + self.scan.text[range.clone()].find(info).unwrap_or(0);
        if info.contains('$') { self.paragraph(title..range.end) } else { range.end }
    }

    fn close_div(&mut self) {
        if let Some(Div { passage, was_hidden }) = self.divs.pop() {
            self.builder.passages.close(passage);
            self.builder.is_hidden = was_hidden;
        }
    }
}

/// Whether Quarto leaves a div out of every format.
fn is_hidden(info: &str) -> bool {
    info.trim_matches(['{', '}', ' ']).trim_start_matches('.') == "content-hidden"
}

/// `thm` for `{#thm-a}`, `proof` for `{.proof}` and `{prf:proof}`, `note` for `!!! note`.
fn block_name(info: &str) -> &str {
    let line = info.lines().next().unwrap_or_default();
    let anchored = line.split_once('#').and_then(|(_, anchor)| Some(anchor.split_once('-')?.0));
    let mut words = line.split(|c: char| !c.is_alphanumeric() && c != '-');
    let word = || words.find(|word| !["", "prf"].contains(word)).unwrap_or("div");
    anchored.filter(|prefix| prefix.len() == 3).unwrap_or_else(word)
}

/// Whether a theorem or its like starts here, with a bold lead-in.
fn opens_statement(text: &str) -> bool {
    let mut words = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty());
    (text.starts_with("**") || text.starts_with("__")) && words.next().is_some_and(is_statement)
}

/// Learns the macros in the front matter, and says where the text starts.
pub fn front_matter(source: &Mapped, builder: &mut super::Builder) -> usize {
    let text = &source.text;
    let mut lines = text.split_inclusive('\n').scan(0, |end, line| {
        *end += line.len();
        Some((line.trim_end(), *end))
    });
    let (closers, start): (&[&str], _) = match lines.find(|(line, _)| !line.is_empty()) {
        Some(("---", start)) => (&["---", "..."], start),
        Some(("+++", start)) => (&["+++"], start),
        _ => return 0,
    };
    let first = text[start..].lines().next().unwrap_or_default();
    let has_key =
        first.contains([':', '=']) && !first.starts_with(['$', '\\']) || first.starts_with('#');
    let Some((_, end)) = lines.find(|(line, _)| closers.contains(line)).filter(|_| has_key) else {
        return 0;
    };
    for file in macro_table::named_files(&text[..end])
        .filter(|name| name.ends_with(".tex") || name.ends_with(".sty"))
    {
        inputs::input(builder, file, Purpose::Package, source.place(0..start));
    }
    macro_table::learn(&text[..end], &mut builder.preamble);
    end
}
