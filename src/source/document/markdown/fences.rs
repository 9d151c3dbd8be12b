//! Fenced blocks, which hold code, a formula or more text.

use std::ops::Range;

use super::Reader;
use super::blocks::quote_marks;
use crate::source::document::passages::is_statement;
use crate::source::document::{Flavour, inputs, pasted, rst};
use crate::source::mapped::Mapped;

const MATH: [&str; 3] = ["math", "katex", "mathjax"];
/// Directives of MyST, blocks of bookdown and raw blocks of Pandoc that hold text. So do those of
/// theorems and their like.
const TEXT: &str = "=html =latex =tex admonition asis attention block block2 card caution \
    conjecture container danger definition div dropdown epigraph error figure grid grid-item \
    grid-item-card hint important list-table margin note only proof remark seealso sidebar \
    solution tab-item tab-set tabbed table tip toggle topic warning";
/// Directives that hold code even between colons.
const CODE: [&str; 4] = ["code", "code-block", "code-cell", "literalinclude"];

impl Reader<'_, '_> {
    /// Deals with the fence that `line` opens or closes, and says where the text goes on.
    pub(super) fn fence(&mut self, line: &str, range: Range<usize>) -> Option<usize> {
        let mark = line.chars().next().filter(|c| "`~:".contains(*c))?;
        let info = line.trim_start_matches(mark);
        let (length, info) = (line.len() - info.len(), info.trim_start());
        let is_directive = info.starts_with('{');
        let mut words = info.trim_start_matches('{').split(['}', ' ', ',']);
        let name = words.next().unwrap_or_default().to_lowercase();
        // Qiita and Zenn put a caption after a colon.
        let is_math = MATH.contains(&name.split(':').next().unwrap_or_default());
        if length < 3
            || mark == '`' && info.contains('`') && !is_directive
            || mark == ':' && !is_math && !CODE.contains(&&*name)
        {
            return None;
        }
        let start = self.scan.next_line(range.end);
        if info.is_empty() && self.blocks.text_fences.pop_if(|open| *open <= length).is_some() {
            return Some(start);
        }
        if is_directive && self.opens_text(&name) {
            self.blocks.text_fences.push(length);
            return Some(start);
        }
        let end = self.closing_fence(start, mark, length).unwrap_or_else(|| {
            let message = "this fence is never closed, so the rest of the text is not checked";
            if self.scan.text[start..].contains(['$', '\\']) {
                self.builder.warn(self.source.place(range.clone()), message);
            }
            self.scan.text.len()
        });
        let end_of_body = end.max(range.end);
        if is_math {
            let argument = info.split_once('}').filter(|_| is_directive).map_or("", |it| it.1);
            let body = self.source.slice(range.end - argument.len()..end_of_body);
            self.fenced_formula(self.unquoted(body));
        } else if name == "eval-rst" && self.flavour == Flavour::Markdown {
            rst::read(&self.source.slice(range.end..end_of_body), self.builder);
        } else if let Some(file) = child(info) {
            inputs::input(self.builder, file, "tex", self.source.place(range));
        }
        Some(self.scan.next_line(end))
    }

    /// Hatena's `>|python|` … `||<`.
    pub(super) fn hatena_code(&self, line: &str, next: usize) -> Option<usize> {
        let language = line.trim_end().strip_prefix(">|")?.strip_suffix('|')?;
        let is_name = language.chars().all(|c| c.is_ascii_alphanumeric() || c == '?');
        let end = is_name.then(|| self.scan.past("\n||<", next - 1))??;
        Some(self.scan.next_line(end))
    }

    fn opens_text(&mut self, directive: &str) -> bool {
        let is_statement = is_statement(directive);
        if is_statement {
            self.builder.heading();
        }
        is_statement || directive.starts_with("prf:") || TEXT.split(' ').any(|it| it == directive)
    }

    /// The start of the line that closes the fence. The end of a quote closes it too.
    fn closing_fence(&self, mut at: usize, mark: char, length: usize) -> Option<usize> {
        let depth = self.blocks.quote_depth;
        for line in self.scan.text[at..].split_inclusive('\n') {
            let (found, marks) = quote_marks(line, depth);
            let content = line[marks..].trim();
            if found < depth {
                return Some(at - 1);
            }
            if content.len() >= length && content.chars().all(|c| c == mark) {
                return Some(at);
            }
            at += line.len();
        }
        None
    }

    /// MyST's options, such as `:label: a`, come before the formula.
    fn fenced_formula(&mut self, body: Mapped) {
        let (label, start) = rst::options(&body.text);
        let latex = pasted(&body.slice(start..body.text.len()));
        self.builder.math(latex, true, label);
    }
}

/// The file that an R Markdown chunk stands for: `{r, child = "macros.Rmd"}`.
fn child(info: &str) -> Option<&str> {
    let value = info.split_once("child")?.1.trim_start().strip_prefix('=')?;
    value.split(['"', '\'']).nth(1)
}
