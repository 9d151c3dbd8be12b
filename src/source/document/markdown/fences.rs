//! Fenced blocks, which hold code, a formula or more text.

use std::ops::Range;

use super::Reader;
use crate::source::document::inputs::{self, Purpose};
use crate::source::document::passages::is_statement;
use crate::source::document::{Flavour, pasted, rst};
use crate::source::mapped::{Container, Mapped};

const MATH: [&str; 3] = ["math", "katex", "mathjax"];
/// The chunks of knitr and the raw blocks of Pandoc that hold text, beside theorems and their like.
/// Any other is code.
const TEXT_CHUNKS: &str = "=html =latex =tex =markdown asis block block2 conjecture definition \
    hypothesis proof remark solution";
/// The directives of MyST that hold code, and the languages of chunks. Any other holds text.
const CODE: &str = "code code-block code-cell sourcecode literalinclude parsed-literal doctest \
    testcode testoutput ipython jupyter-execute plot raw mermaid graphviz dot tikz toctree \
    bibliography r python julia ojs bash sh sql stan rcpp js css octave";

impl Reader<'_, '_> {
    /// `pieces` are those of its content.
    pub(super) fn fence(&mut self, range: Range<usize>, pieces: &[Range<usize>]) {
        let head = range.start..self.scan.line_end(range.start).min(range.end);
        let end = pieces.last().map_or(head.end, |last| last.end.max(head.end));
        let is_closed = self.scan.text[end..range.end.max(end)].contains(['`', '~', '|']);
        let is_code = !self.fenced(head.clone(), end, self.joined(pieces));
        let is_last = self.scan.text[range.end..].trim().is_empty();
        if is_code && !is_closed && is_last && self.scan.text[head.end..].contains(['$', '\\']) {
            let message = "this fence is never closed, so the rest of the text is not checked";
            self.builder.warn(self.source.place(head), message);
        }
    }

    /// Deals with a fence of colons that holds no Markdown, and says where the text goes on.
    pub(super) fn colon_fence(&mut self, head: Range<usize>) -> Option<usize> {
        let head = head.start..self.scan.line_end(head.start);
        let info = self.scan.text[head.clone()].trim_start_matches([':', ' ']);
        let name = name_of(info);
        if !MATH.contains(&&*name)
            && name != "include"
            && !(info.starts_with('{') && is_in(CODE, &name))
        {
            return None;
        }
        let end = self.scan.find(":::", head.end)?;
        let body = self.source.slice(self.scan.next_line(head.end).min(end)..end);
        let last_line = self.scan.text[..end].rfind('\n').map_or(end, |at| at.max(head.end));
        self.fenced(head, last_line, body);
        Some(self.scan.line_end(end))
    }

    /// Reads what a fence holds up to `end`, unless that is code.
    fn fenced(&mut self, head: Range<usize>, end: usize, body: Mapped) -> bool {
        let info = self.scan.text[head.clone()].trim_start_matches(['`', '~', ':', ' ', '\t']);
        let (name, is_directive) = (name_of(info), info.starts_with('{'));
        let argument = info.split_once('}').filter(|_| is_directive).map_or("", |it| it.1);
        let argument = head.end - argument.len()..head.end;
        // Qiita and Zenn put a caption after a colon.
        if MATH.contains(&name.split(':').next().unwrap_or_default()) {
            let latex = self.unquoted(self.source.slice(argument.start..end));
            let (label, start) = rst::options(&latex.text);
            self.builder.math(pasted(&latex.slice(start..latex.text.len())), true, label);
        } else if let Some(file) = child(info) {
            inputs::input(self.builder, file, Purpose::Text, self.source.place(head));
        } else if !is_directive {
            return false;
        } else if name == "eval-rst" {
            rst::read(&body, self.builder);
        } else if name == "include" {
            rst::include(&self.source.slice(argument), &body.text, self.builder);
        } else if self.holds_text(&name, info) {
            let passage = self.builder.block(&name);
            super::read_text(&self.source.slice(argument), None, self.builder);
            let (_, start) = rst::options(&body.text);
            self.read_nested(&body.slice(start..body.text.len()), self.flavour);
            self.builder.passages.close(passage);
        } else {
            return false;
        }
        true
    }

    fn holds_text(&self, name: &str, info: &str) -> bool {
        let is_myst = self.flavour != Flavour::Pandoc
            && name.starts_with(char::is_alphabetic)
            && info[1..].get(name.len()..).is_some_and(|rest| rest.starts_with('}'));
        is_statement(name) || is_in(TEXT_CHUNKS, name) || is_myst && !is_in(CODE, name)
    }

    pub(super) fn joined(&self, pieces: &[Range<usize>]) -> Mapped {
        let mut body = self.source.empty_at(pieces.first().map_or(0, |first| first.start));
        pieces.iter().for_each(|piece| body.copy(self.source, piece.clone()));
        let has_gaps = pieces.windows(2).any(|pair| pair[0].end < pair[1].start);
        if has_gaps { body.inside(Container::MarkedLines) } else { body }
    }
}

fn name_of(info: &str) -> String {
    info.trim_start_matches('{').split(['}', ' ', ',']).next().unwrap_or_default().to_lowercase()
}

fn is_in(names: &str, name: &str) -> bool {
    names.split(' ').any(|it| it == name)
}

/// The file that an R Markdown chunk stands for: `{r, child = "macros.Rmd"}`.
fn child(info: &str) -> Option<&str> {
    let value = info.split_once("child")?.1.trim_start().strip_prefix('=')?;
    value.split(['"', '\'']).nth(1)
}
