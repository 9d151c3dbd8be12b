//! Fenced blocks, which hold code, a formula or more text.

use std::ops::Range;

use super::dialect::is_language;
use super::{MarkdownReader, captions, children};
use crate::source::document::inputs::{self, Purpose};
use crate::source::document::passages::is_statement;
use crate::source::document::sphinx::{self, Options};
use crate::source::document::{Flavour, latex, pasted, rst};
use crate::source::mapped::{Container, Mapped};

const MATH: [&str; 3] = ["math", "katex", "mathjax"];
/// The chunks of knitr and the raw blocks of Pandoc that hold text, beside theorems and their like.
/// Any other is code.
const TEXT_CHUNKS: &str = "=html =markdown asis block block2 conjecture definition \
    hypothesis proof remark solution";

impl MarkdownReader<'_, '_> {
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
        let is_special = ["include", "eval-rst", "raw"].contains(&&*name) || is_code(&name);
        if !(MATH.contains(&&*name) || info.starts_with('{') && is_special) {
            return None;
        }
        let end = self.closing_colons(head.clone())?;
        let body = self.unquoted(self.source.slice(self.scan.next_line(head.end).min(end)..end));
        let last_line = self.scan.text[..end].rfind('\n').map_or(end, |at| at.max(head.end));
        self.fenced(head, last_line, body);
        Some(self.scan.line_end(end))
    }

    /// The next colons that have their line to themselves. MyST's are at least as many as `head` has.
    fn closing_colons(&self, head: Range<usize>) -> Option<usize> {
        /// No more lines of colons than this are looked at.
        const MOST_INNER: usize = 64;
        let text = self.scan.text;
        let count = |at: usize| text[at..].bytes().take_while(|&byte| byte == b':').count();
        let next = |&at: &usize| self.scan.find(":::", self.scan.line_end(at));
        let is_closer = |&at: &usize| {
            count(at) >= count(head.start)
                && text[at + count(at)..self.scan.line_end(at)].trim().is_empty()
        };
        let mut places = std::iter::successors(next(&head.start), next).take(MOST_INNER);
        places.find(is_closer)
    }

    /// Reads what a fence holds up to `end`, unless that is code.
    fn fenced(&mut self, head: Range<usize>, end: usize, body: Mapped) -> bool {
        let info = self.scan.text[head.clone()].trim_start_matches(['`', '~', ':', ' ', '\t']);
        let (name, is_directive) = (name_of(info), info.starts_with('{'));
        let argument = info.split_once('}').filter(|_| is_directive).map_or("", |it| it.1);
        let argument = head.end - argument.len()..head.end;
        let raw = sphinx::raw_format(&self.scan.text[argument.clone()]).filter(|_| name == "raw");
        // Qiita and Zenn put a caption after a colon.
        if MATH.contains(&name.split(':').next().unwrap_or_default()) {
            let latex = self.unquoted(self.source.slice(argument.start..end));
            let options = Options::of(&latex.text);
            let latex = pasted(&latex.slice(options.end..latex.text.len()));
            self.builder.math(latex, true, options.label());
        } else if !is_directive {
            return false;
        } else if let Some(files) = children::of(info, &body.text).filter(|_| is_language(&name)) {
            self.children(files, head);
        } else if name == "eval-rst" {
            rst::read(&body, self.builder);
        } else if name == "include" {
            sphinx::include(&self.source.slice(argument), &Options::of(&body.text), self.builder);
        } else if matches!(&*name, "=latex" | "=tex") || raw == Some("latex") {
            latex::read(&body, self.builder);
        } else if self.holds_text(&name, info) || raw.is_some() {
            let passage = self.builder.block(&name);
            super::read_text(&self.source.slice(argument), self.builder);
            let start = Options::of(&body.text).end;
            self.read_nested(&body.slice(start..body.text.len()), self.flavour);
            self.builder.passages.close(passage);
        } else {
            if is_language(&name) {
                for caption in captions::of(&self.source.slice(head), &body) {
                    super::read_text(&caption, self.builder);
                }
            }
            return false;
        }
        true
    }

    fn children(&mut self, files: Result<Vec<String>, &str>, head: Range<usize>) {
        let place = self.source.place(head);
        match files {
            Ok(files) => {
                for file in files {
                    inputs::input(self.builder, &file, Purpose::Text, place.clone());
                }
            }
            Err(code) => {
                let message =
                    format!("only R can tell which file `{code}` is, so it is not checked");
                self.builder.warn(place, message);
            }
        }
    }

    fn holds_text(&self, name: &str, info: &str) -> bool {
        let is_myst = self.flavour != Flavour::Pandoc
            && name.starts_with(char::is_alphabetic)
            && info[1..].get(name.len()..).is_some_and(|rest| rest.starts_with('}'));
        is_statement(name) || is_in(TEXT_CHUNKS, name) || is_myst && !is_code(name) && name != "raw"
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

fn is_code(name: &str) -> bool {
    sphinx::holds_code(name) || is_language(name)
}
