//! LaTeX files.

mod comments;
mod dropped;
mod groups;
mod hidden;
mod including;
mod intertext;
mod labels;

use std::collections::VecDeque;
use std::ops::Range;

use groups::{Closer, Groups};

use super::builder::Builder;
use super::definition::definition;
use super::delimiters::{Delimiters, Opening, Style};
use super::passages;
use super::scan::Scan;
use super::shorthand::Shorthand;
use crate::source::mapped::Mapped;
use crate::syntax::{self, signatures};

pub fn read(source: &Mapped, builder: &mut Builder) {
    let (mut visible, mut comments) = hidden::blanked(&source.text);
    let (removed, unclosed) = hidden::switched_off(&Scan::new(&visible));
    if let Some(at) = unclosed {
        let message = "no `\\fi` ends this, so the text after it is checked";
        builder.warn(source.place(at..at + Scan::new(&visible).command(at).len()), message);
    }
    let edited =
        (!removed.is_empty()).then(|| source.edited(removed.into_iter().map(|it| (it, " "))));
    if let Some(edited) = &edited {
        (visible, comments) = hidden::blanked(&edited.text);
    }
    let (source, scan) = (edited.as_ref().unwrap_or(source), &Scan::new(&visible));
    let mut reader = LatexReader { source, scan, comments, builder, groups: Groups::default() };
    let mut at = 0;
    while at < visible.len() {
        reader.comments_before(at);
        at = reader.step(at);
    }
    reader.comments_before(visible.len());
}

struct LatexReader<'a, 'b> {
    source: &'a Mapped,
    scan: &'a Scan<'a>,
    /// From after each `%` to the end of its line; those not yet reached.
    comments: VecDeque<Range<usize>>,
    builder: &'a mut Builder<'b>,
    groups: Groups,
}

impl LatexReader<'_, '_> {
    fn step(&mut self, at: usize) -> usize {
        let rest = &self.scan.text[at..];
        match rest.as_bytes()[0] {
            b'$' | b'\\' => return self.formula(at).unwrap_or_else(|| self.command(at)),
            b'%' => {
                // A line that is all comment is no paragraph break.
                let after = rest.trim_start_matches('%');
                let is_whole_line =
                    self.scan.text[..at].trim_end_matches([' ', '\t']).ends_with('\n');
                return self.scan.text.len() - after.len()
                    + usize::from(is_whole_line && after.starts_with('\n'));
            }
            b'{' => self.open_brace(at),
            b'}' => self.close_brace(at),
            b'^' => self.builder.stray(self.source.place(at..at + 1)),
            b'~' | b'&' => self.builder.prose(" "),
            _ => {
                let special = ['$', '\\', '%', '{', '}', '^', '~', '&'];
                let length = rest.find(special).unwrap_or(rest.len());
                self.builder.prose(&rest[..length]);
                return at + length;
            }
        }
        at + 1
    }

    fn formula(&mut self, at: usize) -> Option<usize> {
        let (source, scan, preamble) = (self.source, self.scan, &self.builder.preamble);
        let in_browser = self.builder.cell.is_some();
        match (Delimiters { source, scan, preamble, in_markdown: false, in_browser }).at(at) {
            Opening::Formula(formula) => {
                self.comments_before(formula.end);
                let display = formula.style != Style::Inline || formula.has_rows();
                let outside = self.builder.preamble.saved();
                // One that only defines macros is written for MathJax, where they last.
                if intertext::add(formula.latex, display, self.builder) {
                    self.builder.preamble.restore(outside);
                }
                Some(formula.end)
            }
            Opening::Unclosed(delimiter) => {
                self.builder.unclosed(&source.slice(delimiter.clone()));
                Some(delimiter.end)
            }
            Opening::None => None,
        }
    }

    fn command(&mut self, at: usize) -> usize {
        if let Some(definition) = definition(self.scan, at) {
            self.builder.preamble.learn(self.scan, at);
            self.note_dropping(&definition);
            if definition.name == r"\input@path" {
                self.extend_input_path(definition.body);
            }
            return definition.end;
        }
        let command = self.scan.command(at);
        let after = at + command.len().max(1);
        let name = command.get(1..).unwrap_or_default();
        if let Some(depth) = passages::heading_depth(command) {
            self.builder.section(depth);
            let title = self.scan.skip_options(after);
            self.note_proof_heading(title);
            return title;
        }
        self.note_label(name, after);
        if let Some(end) = self.inclusion(at, name).or_else(|| self.grouping(at, name)) {
            return end;
        }
        if let Some(end) =
            self.dropping(name, after).or_else(|| self.past_dropped(command, at..after))
        {
            return end;
        }
        match name {
            "begin" | "end" => return self.environment(at).unwrap_or(after),
            "ensuremath" => return self.ensured(after).unwrap_or(after),
            "newtheorem" => return self.theorem(after).unwrap_or(after),
            "endinput" if self.scan.text[..at].ends_with('\n') => return self.scan.text.len(),
            "item" => {
                self.builder.paragraph_break();
                self.builder.passages.open_item();
            }
            "par" => self.builder.paragraph_break(),
            "%" | "&" | "#" | "$" | "_" => self.builder.prose(name),
            "\\" | " " | "," | ";" | "\n" | "quad" | "qquad" => self.builder.prose(" "),
            _ if let Some((signature, _)) = signatures::command(name) => {
                return self.past(signature, after);
            }
            _ if syntax::is_mathematical(name) => self.builder.stray(self.source.place(at..after)),
            _ if name.starts_with(char::is_alphabetic) || name.starts_with('@') => {
                self.own_command(command, at..after);
            }
            _ => {}
        }
        after
    }

    /// A command of the author's, or of a package that the table does not have.
    fn own_command(&mut self, command: &str, range: Range<usize>) {
        self.expect_argument(range.end);
        match self.builder.preamble.shorthand(command).cloned() {
            Some((Shorthand::Heading(depth), _)) => self.builder.section(depth),
            Some((Shorthand::Input(call), _)) => self.input_by_macro(&call, range),
            _ => {}
        }
    }

    /// Past the arguments that are no prose.
    fn past(&self, signature: &str, mut at: usize) -> usize {
        for letter in signature.chars() {
            at = match letter {
                's' => at + usize::from(self.scan.text[at..].starts_with('*')),
                'o' | 'p' => self.scan.option(at).map_or(at, |option| option.end + 1),
                'm' | 'n' if let Some(group) = self.scan.group(at) => group.end + 1,
                _ => break,
            };
        }
        at
    }

    fn ensured(&mut self, after: usize) -> Option<usize> {
        let body = self.scan.group(after)?;
        self.builder.math(self.source.slice(body.clone()), false, None);
        Some(body.end + 1)
    }

    /// `\newtheorem{ex}[counter]{Example}` says what its environment is.
    fn theorem(&mut self, after: usize) -> Option<usize> {
        let name = self.scan.group(self.scan.skip_options(after))?;
        let title = self.scan.group(self.scan.skip_options(name.end + 1))?;
        let text = self.scan.text;
        self.builder.preamble.entitle(&text[name], &text[title.clone()]);
        Some(self.scan.skip_options(title.end + 1))
    }

    fn environment(&mut self, at: usize) -> Option<usize> {
        let (name, end) = self.scan.environment(at)?;
        let begins = self.scan.command(at) == r"\begin";
        if name == "document" {
            self.builder.inputs.in_preamble = false;
            self.builder.paragraph_break();
            return Some(if begins { end } else { self.scan.text.len() });
        }
        if begins && let Some(end) = self.past_dropped(&format!(r"\begin{{{name}}}"), at..end) {
            return Some(end);
        }
        let title = self.builder.preamble.title(name).unwrap_or(name).to_owned();
        if !begins {
            self.builder.paragraph_break();
            self.builder.passages.close_block(&passages::plain_name(&title));
            self.close_group(&Closer::End(name.into()));
            return Some(end);
        }
        self.builder.block(&title);
        if passages::plain_name(&title) == "proof" {
            self.note_proof_title(self.scan.option(end));
        }
        self.open_group(Closer::End(name.into()));
        Some(signatures::environment(name).map_or(end, |(signature, _)| self.past(signature, end)))
    }
}
