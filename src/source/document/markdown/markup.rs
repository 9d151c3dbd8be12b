//! Markup within a line: code, HTML, template tags and links.

use super::MarkdownReader;
use super::tags::{self, Tag};
use crate::source::document::delimiters::{Formula, Style};
use crate::source::document::inputs::{self, Purpose};
use crate::source::document::{Flavour, directive, macro_table};

/// A longer run of backticks opens no code span.
pub const LONGEST_CODE_MARK: usize = 8;
const CODE_ELEMENTS: [&str; 8] =
    ["pre", "code", "d-code", "style", "kbd", "samp", "textarea", "tt"];
/// Liquid tags and Hugo shortcodes that hold code or a comment, and those that hold a formula.
const CODE_TAGS: [&str; 4] = ["highlight", "comment", "codeblock", "code"];
const MATH_TAGS: [&str; 4] = ["math", "katex", "latex", "mathjax"];

impl MarkdownReader<'_, '_> {
    pub(super) fn code_span(&mut self, at: usize) -> usize {
        let text = self.scan.text;
        let start = text.len() - text[at..].trim_start_matches('`').len();
        let mark = &text[at..start];
        self.line_has_text = true;
        if mark.len() > LONGEST_CODE_MARK {
            return start;
        }
        let limit = self.block_end.min(self.scan.find("\n$$", start).unwrap_or(text.len()));
        let Some(end) = self.scan.find_run(mark, start).filter(|&end| end < limit) else {
            return start;
        };
        let is_delimited =
            text[start..].starts_with(['$', '\\']) && text[..end].ends_with(['$', ')', ']', '}']);
        if self.habits.dialect.shields_formulas
            && is_delimited
            && let Some(after) = self.delimited(start)
        {
            return after.max(end + mark.len());
        }
        if mark.len() == 2 && !text[start..end].contains('`') && self.habits.dialect.is_documenter {
            let latex = self.source.slice(start..end);
            return self.formula(Formula { latex, style: Style::Inline, end: end + 2 });
        }
        self.builder.prose(" ");
        end + mark.len()
    }

    pub(super) fn html(&mut self, at: usize) -> Option<usize> {
        let rest = &self.scan.text[at + 1..];
        if rest.starts_with("!--") {
            return self.comment(at, "<!--", "-->");
        }
        if let Some(end) = rest.starts_with("img ").then(|| self.image_tag(at)).flatten() {
            return Some(end);
        }
        let Tag { name, closes, end } = tags::tag(self.scan, at)?;
        let tag = &self.scan.text[at..end];
        if closes || tag.ends_with("/>") && name != "br" {
            return Some(end);
        }
        Some(self.element(&name, tag, end).unwrap_or(end))
    }

    /// Deals with an element whose content starts at `start`, if it is more than a wrapper.
    fn element(&mut self, name: &str, tag: &str, start: usize) -> Option<usize> {
        if let [b'h', digit @ b'1'..=b'6'] = name.as_bytes() {
            self.builder.section(digit - b'0');
        } else if ["p", "div", "li", "tr"].contains(&name) {
            self.builder.paragraph_break();
        } else if name == "br" {
            self.builder.prose(" ");
            self.line_has_text = false;
        }
        if !CODE_ELEMENTS.contains(&name) && !["script", "d-math", "math"].contains(&name) {
            return None;
        }
        let closer = format!("</{name}>");
        let body = start..self.scan.find(&closer, start)?;
        let (content, end) = (&self.scan.text[body.clone()], body.end + closer.len());
        // Hatena sets its formulas even there, and authors use that to keep Markdown out.
        if name == "pre" && content.trim_start().starts_with("[tex:") {
            return None;
        }
        if name.ends_with("math") && !content.contains("</") || tag.contains("math/tex") {
            let style = if tag.contains("display") || tag.contains("block") {
                Style::Display
            } else {
                Style::Inline
            };
            return Some(self.formula(Formula { latex: self.source.slice(body), style, end }));
        }
        if name == "script" {
            macro_table::learn(content, &mut self.builder.preamble);
        }
        Some(end)
    }

    fn comment(&mut self, at: usize, open: &str, close: &str) -> Option<usize> {
        let start = at + open.len();
        let Some(end) = self.scan.find(close, start) else {
            if directive::is_addressed(&self.scan.text[start..]) {
                let message = format!("this directive does nothing: no `{close}` closes it");
                self.builder.warn(self.source.place(at..start), message);
            }
            return None;
        };
        let dashes = self.scan.text[start..end].bytes().take_while(|&byte| byte == b'-').count();
        let length = self.scan.text[start + dashes..end].trim_end_matches('-').len();
        let comment = self.unquoted(self.source.slice(start + dashes..start + dashes + length));
        self.builder.comment(&comment);
        Some(end + close.len())
    }

    /// Liquid's `{% … %}`, Hugo's and Quarto's `{{< … >}}`, MDX's `{/* … */}`, and `{#anchor}`.
    pub(super) fn template(&mut self, at: usize) -> Option<usize> {
        let rest = &self.scan.text[at..];
        if rest.starts_with("{/*") {
            return self.comment(at, "{/*", "*/}");
        }
        if rest.starts_with("{::comment}") {
            return self.scan.past("{:/", at);
        }
        let marks =
            [("{%", "%}"), ("{{<", ">}}"), ("{{%", "%}}"), ("{#", "}"), ("{:", "}"), ("{.", "}")];
        let (open, close) = marks.into_iter().find(|(open, _)| rest.starts_with(open))?;
        let inside = at + open.len()..self.scan.find(close, at + open.len())?;
        if inside.end > self.scan.line_end(at) {
            return None;
        }
        let start = inside.end + close.len();
        // A side note or a caption is text, though it is an argument.
        if self.scan.find("$$", inside.start).is_some_and(|formula| formula < inside.end) {
            return Some(inside.start);
        }
        let call = self.scan.text[inside].trim_matches('-').trim();
        let (name, arguments) = call.split_once(char::is_whitespace).unwrap_or((call, ""));
        // A third brace makes a shortcode text.
        if name == "include" && open == "{{<" && !self.scan.text[..at].ends_with('{') {
            let file = first_argument(arguments.trim_start());
            // In Hugo it is a shortcode of the site's own, which may look anywhere.
            let is_quarto = self.flavour == Flavour::Pandoc;
            let purpose = if is_quarto { Purpose::Text } else { Purpose::TextIfThere };
            inputs::input(self.builder, file, purpose, self.source.place(at..start));
        }
        Some(self.tagged(name, open, close, start).unwrap_or(start))
    }

    /// Deals with what stands between a tag and its closing tag, if that is code or a formula.
    fn tagged(&mut self, name: &str, open: &str, close: &str, start: usize) -> Option<usize> {
        if !CODE_TAGS.contains(&name) && !MATH_TAGS.contains(&name) {
            return None;
        }
        let word = if open == "{%" { format!("end{name}") } else { format!("/{name}") };
        let closers =
            ["", " ", "- "].map(|gap| self.scan.find(&format!("{open}{gap}{word}"), start));
        let body = start..closers.into_iter().flatten().min()?;
        let end = self.scan.past(close, body.end)?;
        if CODE_TAGS.contains(&name) {
            return Some(end);
        }
        let is_reopened = self.scan.find(open, start).is_some_and(|next| next < body.end);
        // Some themes only shield a formula that has delimiters of its own.
        let is_delimited = ["$", r"\[", r"\("]
            .iter()
            .any(|mark| self.scan.text[start..].trim_start().starts_with(mark));
        let formula = (!is_reopened && !is_delimited).then(|| self.source.slice(body))?;
        Some(self.formula(Formula { latex: formula, style: Style::DoubleDollar, end }))
    }

    /// Past a `]`, and the `(address)` of a link.
    pub(super) fn link_target(&mut self, at: usize) -> usize {
        let end = self.scan.text[at..].starts_with("](").then(|| self.scan.past(")", at)).flatten();
        let is_address = |&end: &usize| {
            end <= self.scan.line_end(at)
                && self.scan.find(" $", at).is_none_or(|formula| formula > end)
        };
        end.filter(is_address).unwrap_or(at + 1)
    }

    /// Past the rest of a bare address, which may hold a `$`.
    pub(super) fn address(&mut self, at: usize) -> Option<usize> {
        let rest = self.scan.text[at..].strip_prefix("://")?;
        let is_part = |c: char| c.is_ascii_graphic() && !"<>)]".contains(c);
        Some(self.scan.text.len() - rest.trim_start_matches(is_part).len())
    }
}

/// That of a shortcode, without its quotes.
fn first_argument(arguments: &str) -> &str {
    let (rest, end) = match arguments.chars().next() {
        Some(quote @ ('"' | '\'')) => (&arguments[1..], quote),
        _ => (arguments, ' '),
    };
    rest.split(end).next().unwrap_or_default()
}
