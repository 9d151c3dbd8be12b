//! What the start of a line says: quotes, lists, headings and indented code.

use super::Reader;
use crate::source::document::passages::is_statement;
use crate::source::document::{Flavour, directive, inputs, macro_table};

const CODE_INDENT: usize = 4;

#[derive(Default)]
pub struct State {
    pub quote_depth: usize,
    pub in_heading: bool,
    /// This line starts a list item.
    pub in_item: bool,
    /// The line before was text, which an indented line only carries on.
    in_paragraph: bool,
    margin: Margin,
    /// The lengths of the fences that are open round text.
    pub text_fences: Vec<usize>,
}

/// What indenting means here.
#[derive(Clone, Copy, Default)]
enum Margin {
    #[default]
    Page,
    /// The text of a list item starts in this column.
    Item(usize),
    /// Inside an admonition, a footnote or HTML, it means nothing.
    Free,
}

pub enum Line {
    /// The line and perhaps more are dealt with. The next starts here.
    Taken(usize),
    /// Its text starts here.
    Text(usize),
}

/// How many `>`, up to `most`, start the line, and how many bytes they take.
pub fn quote_marks(line: &str, most: usize) -> (usize, usize) {
    let (mut depth, mut rest) = (0, line);
    while depth < most
        && let Some(after) = rest.trim_start_matches([' ', '\t']).strip_prefix('>')
    {
        (depth, rest) = (depth + 1, after.strip_prefix(' ').unwrap_or(after));
    }
    (depth, line.len() - rest.len())
}

impl Reader<'_, '_> {
    /// Learns the macros in the front matter, and says where the text starts.
    pub(super) fn front_matter(&mut self) -> usize {
        let text = self.scan.text;
        let Some(rule) = ["---\n", "+++\n"].into_iter().find(|rule| text.starts_with(rule)) else {
            return 0;
        };
        let first = text[rule.len()..].lines().next().unwrap_or_default();
        let has_key =
            first.contains([':', '=']) && !first.starts_with(['$', '\\']) || first.starts_with('#');
        let is_notebook = self.flavour == Flavour::Notebook;
        match text.find(&format!("\n{}", rule.trim_end())).filter(|_| has_key && !is_notebook) {
            Some(end) => {
                let words =
                    text[..end].split(|c: char| c.is_whitespace() || "\"'[],{}".contains(c));
                for file in words.filter(|word| word.ends_with(".tex")) {
                    inputs::input(self.builder, file, "tex", self.source.place(0..rule.len() - 1));
                }
                macro_table::learn(&text[..end], &mut self.builder.preamble);
                self.scan.next_line(end + 1)
            }
            None => 0,
        }
    }

    pub(super) fn line(&mut self, at: usize) -> Line {
        let (end, next) = (self.scan.line_end(at), self.scan.next_line(at));
        let whole = &self.scan.text[at..end];
        if let Some(next) = self.hatena_code(whole, next).or_else(|| self.percent_line(at, end)) {
            return Line::Taken(next);
        }
        let (quote_depth, marks) = quote_marks(whole, usize::MAX);
        let line = &self.scan.text[at + marks..end];
        let content = line.trim_start();
        let width = |c| if c == '\t' { CODE_INDENT } else { usize::from(c == ' ') };
        let indent = line[..line.len() - content.len()].chars().map(width).sum();
        let in_paragraph = std::mem::take(&mut self.blocks.in_paragraph);
        self.line_has_text = false;
        self.blocks.quote_depth = quote_depth;
        if content.is_empty() || !in_paragraph && self.is_indented_code(indent, content) {
            self.builder.paragraph_break();
            return Line::Taken(next);
        }
        let marker = item_marker(content);
        self.note_margin(indent, marker, content, in_paragraph);
        let content = &content[marker..];
        let (quotes, marks) = quote_marks(content, usize::MAX);
        let content = &content[marks..];
        self.blocks.quote_depth += quotes;
        if let Some(next) = self.fence(content, end - content.len()..end) {
            self.builder.paragraph_break();
            return Line::Taken(next);
        }
        let heading = self.heading(content, next, in_paragraph);
        let marks = heading.unwrap_or(0);
        self.blocks.in_heading = heading.is_some();
        self.blocks.in_item = marker > 0;
        self.blocks.in_paragraph = marks == 0;
        if let Some(depth) = heading {
            self.builder.section(depth.max(1) as u8);
        } else if opens_statement(content) {
            self.builder.heading();
        } else if marker > 0 {
            self.builder.paragraph_break();
        }
        let is_container = content.starts_with(":::") && !content.contains('$');
        if is_container || content.len() == marks || is_rule(content) {
            self.builder.paragraph_break();
            return Line::Taken(next);
        }
        Line::Text(end - content.len() + marks)
    }

    /// A line that starts with `%` is a comment in MyST, and text elsewhere.
    fn percent_line(&mut self, at: usize, end: usize) -> Option<usize> {
        let comment = self.scan.text[at..end].strip_prefix('%')?;
        if directive::is_addressed(comment) {
            let message = "this does nothing: in Markdown a directive is `<!-- derivcheck … -->`";
            self.builder.warn(self.source.place(at..end), message);
        }
        self.dialect.is_myst.then(|| self.scan.next_line(end))
    }

    fn is_indented_code(&self, indent: usize, content: &str) -> bool {
        // Renderers disagree on a list's indent, so a formula there always counts.
        let is_formula =
            ["$$", r"\[", r"\\[", r"\begin", "```"].iter().any(|start| content.starts_with(start));
        self.flavour != Flavour::Text
            && match self.blocks.margin {
                Margin::Page => indent >= CODE_INDENT,
                Margin::Item(column) => indent >= column + CODE_INDENT && !is_formula,
                Margin::Free => false,
            }
    }

    fn note_margin(&mut self, indent: usize, marker: usize, content: &str, in_paragraph: bool) {
        let is_container =
            ["!!!", "???", "=== ", ":", "[^"].iter().any(|start| content.starts_with(start))
                || content.starts_with('<') && content[1..].starts_with(char::is_alphabetic);
        if is_container {
            self.blocks.margin = Margin::Free;
        } else if marker > 0 {
            self.blocks.margin = Margin::Item(indent + marker);
        } else if indent == 0 && !in_paragraph {
            self.blocks.margin = Margin::Page;
        }
    }

    /// The length of its marks, if `content` is a heading.
    fn heading(&self, content: &str, next: usize, in_paragraph: bool) -> Option<usize> {
        let hashes = content.bytes().take_while(|&byte| byte == b'#').count();
        if (1..=6).contains(&hashes) && content[hashes..].starts_with(char::is_whitespace) {
            return Some(hashes);
        }
        let below = self.scan.text[next..].lines().next().unwrap_or_default().trim_end();
        let is_text = !content.starts_with(['$', '\\', '<']) && !is_rule(content);
        (!in_paragraph && is_rule(below) && is_text).then_some(0)
    }
}

/// Whether a theorem or its like starts here, with a bold lead-in or a Quarto block.
fn opens_statement(content: &str) -> bool {
    let lead_in = ["**", "__", ":::"].iter().any(|mark| content.starts_with(mark));
    let mut words =
        content.split(|c: char| !c.is_alphabetic()).filter(|word| !["", "prf"].contains(word));
    lead_in && words.next().is_some_and(is_statement)
}

/// The length of a list item's marker and the space after it, or 0.
fn item_marker(content: &str) -> usize {
    // Pandoc also numbers a list with `a.` and `#.`.
    let number = match content.as_bytes() {
        [b'a'..=b'z' | b'#', ..] => 1,
        bytes => bytes.iter().take_while(|byte| byte.is_ascii_digit()).count(),
    };
    let signs: &[char] = if number == 0 { &['-', '+', '*'] } else { &['.', ')'] };
    match content[number..].strip_prefix(signs) {
        Some(rest) if rest.starts_with([' ', '\t']) => content.len() - rest.trim_start().len(),
        _ => 0,
    }
}

fn is_rule(line: &str) -> bool {
    line.len() >= 3 && ['-', '='].iter().any(|&sign| line.trim_end().chars().all(|c| c == sign))
}
