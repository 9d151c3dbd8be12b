//! reStructuredText.

use std::ops::Range;

use super::builder::Builder;
use super::passages::is_statement;
use super::scan::Scan;
use super::{Flavour, markdown};
use crate::source::mapped::Mapped;

/// Directives that hold code or its output.
const CODE: [&str; 11] = [
    "code",
    "code-block",
    "sourcecode",
    "literalinclude",
    "parsed-literal",
    "doctest",
    "testcode",
    "testoutput",
    "ipython",
    "plot",
    "raw",
];

pub fn read(source: &Mapped, builder: &mut Builder) {
    let mut reader = Reader { source, scan: &Scan::new(&source.text), builder };
    let mut at = 0;
    while at < source.text.len() {
        at = reader.block(at);
        reader.builder.paragraph_break();
    }
}

/// The label among the options that start a directive's body, and where they end.
pub fn options(body: &str) -> (Option<String>, usize) {
    let (mut label, mut end) = (None, 0);
    // MyST may have them as YAML, between rules.
    let mut in_yaml = false;
    for line in body.split_inclusive('\n') {
        let option = if in_yaml { Some(line.trim()) } else { line.trim().strip_prefix(':') };
        match option.and_then(|option| option.split_once(':')) {
            None if line.trim() == "---" => in_yaml = !in_yaml,
            Some(("label" | "name", value)) => label = Some(value.trim().into()),
            Some(_) => {}
            None if line.trim().is_empty() => {}
            None => break,
        }
        end += line.len();
    }
    (label, end)
}

struct Reader<'a, 'b> {
    source: &'a Mapped,
    scan: &'a Scan<'a>,
    builder: &'a mut Builder<'b>,
}

impl Reader<'_, '_> {
    /// Reads the block whose first line starts at `at`, and says where the next starts.
    fn block(&mut self, at: usize) -> usize {
        let (end, next) = (self.scan.line_end(at), self.scan.next_line(at));
        let line = &self.scan.text[at..end];
        let content = line.trim_start();
        let indent = line.len() - content.len();
        if content.is_empty() || is_underline(line) {
            return next;
        }
        if content.starts_with(".. ") || content == ".." {
            return self.explicit(at + indent + 2..end, indent);
        }
        if self.scan.text[next..].lines().next().is_some_and(is_underline) {
            self.builder.heading();
        }
        let is_text = |line: &&str| {
            !line.trim().is_empty() && !is_underline(line) && !line.trim_start().starts_with(".. ")
        };
        let end = next
            + self.scan.text[next..]
                .split_inclusive('\n')
                .take_while(is_text)
                .map(str::len)
                .sum::<usize>();
        if !content.starts_with(">>>") {
            markdown::read(&self.source.slice(at + indent..end), Flavour::Text, self.builder);
        }
        let opens_literal = self.scan.text[at..end].trim_end().ends_with("::");
        if opens_literal { self.indented_end(end, indent) } else { end }
    }

    /// A directive or a comment, given the rest of its first line.
    fn explicit(&mut self, head: Range<usize>, indent: usize) -> usize {
        let next = self.scan.next_line(head.end);
        let Some((name, argument)) = self.scan.text[head.clone()].split_once("::") else {
            let end = self.indented_end(next, indent);
            self.builder.comment(&self.source.slice(head.start..end));
            return end;
        };
        match name.trim() {
            "math" => {
                let end = self.indented_end(next, indent);
                self.formulas(head.end - argument.len()..head.end, next..end);
                end
            }
            name if CODE.contains(&name) => self.indented_end(next, indent),
            name => {
                if is_statement(name) {
                    self.builder.heading();
                }
                next
            }
        }
    }

    /// Blank lines separate formulas, unless an environment holds them together.
    fn formulas(&mut self, argument: Range<usize>, body: Range<usize>) {
        let (mut label, options) = options(&self.scan.text[body.clone()]);
        let mut start = body.start + options;
        if !self.scan.text[argument.clone()].trim().is_empty() {
            if options == 0 {
                start = argument.start;
            } else {
                self.builder.math(self.source.slice(argument), true, label.take());
            }
        }
        let (mut at, mut depth) = (start, 0);
        for line in self.scan.text[start..body.end].split_inclusive('\n') {
            at += line.len();
            depth +=
                line.matches(r"\begin").count() as isize - line.matches(r"\end").count() as isize;
            if at == body.end || depth <= 0 && line.trim().is_empty() {
                self.builder.math(self.source.slice(start..at), true, label.take());
                start = at;
            }
        }
    }

    /// The end of the lines from `at` on that are blank or indented by more than `indent`.
    fn indented_end(&self, at: usize, indent: usize) -> usize {
        let belongs =
            |line: &&str| line.trim().is_empty() || line.len() - line.trim_start().len() > indent;
        at + self.scan.text[at..]
            .split_inclusive('\n')
            .take_while(belongs)
            .map(str::len)
            .sum::<usize>()
    }
}

fn is_underline(line: &str) -> bool {
    let line = line.trim_end();
    let sign = line.chars().next().filter(char::is_ascii_punctuation);
    line.len() >= 3 && line.chars().all(|c| Some(c) == sign)
}
