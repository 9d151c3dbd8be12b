//! reStructuredText.

use std::ops::Range;

use super::builder::Builder;
use super::inputs::{self, Purpose};
use super::markdown;
use super::scan::Scan;
use crate::source::Unit;
use crate::source::mapped::Mapped;

/// Directives that hold code or its output.
const CODE: [&str; 14] = [
    "code",
    "code-block",
    "sourcecode",
    "literalinclude",
    "parsed-literal",
    "doctest",
    "testcode",
    "testoutput",
    "ipython",
    "jupyter-execute",
    "plot",
    "graphviz",
    "tikz",
    "toctree",
];

const MAX_ROLES: usize = 64;

/// The roles that make their text a formula.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    pub default: bool,
    /// Beside `math` itself.
    derived: Vec<String>,
}

impl Roles {
    /// Text without a role has the default one.
    pub fn is_math(&self, role: Option<&str>) -> bool {
        role.map_or(self.default, |role| role == "math" || self.derived.iter().any(|it| it == role))
    }
}

pub fn read(source: &Mapped, builder: &mut Builder) {
    let scan = &Scan::new(&source.text);
    let mut reader = Reader { source, scan, builder, open: Vec::new(), adornments: Vec::new() };
    let mut at = 0;
    while at < source.text.len() {
        at = reader.block(at);
        reader.builder.paragraph_break();
    }
    reader.close_from(0);
}

/// The label among the options that start a directive's body, and where they end.
pub fn options(body: &str) -> (Option<String>, usize) {
    let (mut label, mut end) = (None, 0);
    // MyST may have them as YAML, between rules.
    let mut in_yaml = false;
    for line in body.split_inclusive('\n') {
        let option = if in_yaml { Some(line.trim()) } else { line.trim().strip_prefix(':') };
        let is_option = |(name, value): &(&str, &str)| !name.is_empty() && !value.starts_with('`');
        match option.and_then(|option| option.split_once(':')).filter(is_option) {
            None if line.trim() == "---" => in_yaml = !in_yaml,
            Some(("label" | "name", value)) => label = Some(value.trim().into()),
            Some(_) => {}
            None if in_yaml || line.trim().is_empty() => {}
            None => break,
        }
        end += line.len();
    }
    (label, end)
}

/// The `include` directive, unless its options make the file code.
pub fn include(argument: &Mapped, options: &str, builder: &mut Builder) {
    let name = argument.trimmed();
    if !options.contains(":literal:") && !options.contains(":code:") && !name.text.starts_with('<')
    {
        inputs::input(builder, &name.text, Purpose::Text, name.whole());
    }
}

struct Reader<'a, 'b> {
    source: &'a Mapped,
    scan: &'a Scan<'a>,
    builder: &'a mut Builder<'b>,
    /// The items and directives that are open, each with its column.
    open: Vec<(usize, usize)>,
    /// The signs that have underlined a title, in order of depth.
    adornments: Vec<char>,
}

impl Reader<'_, '_> {
    /// Reads the block whose first line starts at `at`, and says where the next starts.
    fn block(&mut self, at: usize) -> usize {
        let (end, next) = (self.scan.line_end(at), self.scan.next_line(at));
        let line = &self.scan.text[at..end];
        let mut content = line.trim_start();
        if content.is_empty() || adornment(line).is_some() {
            return next;
        }
        let indent = line.len() - content.len();
        self.close_from(indent);
        let underline = self.scan.text[next..].lines().next().and_then(adornment);
        while let Some(rest) = after_marker(content).filter(|_| underline.is_none()) {
            let column = line.len() - content.len();
            self.open.push((column, self.builder.passages.open(Unit::ListItem)));
            content = rest;
        }
        let column = line.len() - content.len();
        if content.starts_with(".. ") || content == ".." {
            return self.explicit(at + column + 2..end, column);
        }
        if let Some(sign) = underline {
            self.title(sign);
        }
        self.paragraph(at + column, indent, column)
    }

    fn close_from(&mut self, indent: usize) {
        while let Some((_, passage)) = self.open.pop_if(|(column, _)| *column >= indent) {
            self.builder.passages.close(passage);
        }
    }

    fn title(&mut self, sign: char) {
        if !self.adornments.contains(&sign) {
            self.adornments.push(sign);
        }
        let depth = (1..).zip(&self.adornments).find(|(_, known)| **known == sign);
        self.builder.section(depth.map_or(1, |(depth, _)| depth));
    }

    /// Its first line is indented by `indent`, and its text starts in `column`.
    fn paragraph(&mut self, start: usize, indent: usize, column: usize) -> usize {
        let goes_on = |line: &&str| {
            let content = line.trim_start();
            let has_ended_item = column > indent && line.len() - content.len() <= indent;
            let is_explicit = after_marker(content).unwrap_or(content).starts_with(".. ");
            !content.is_empty() && adornment(line).is_none() && !is_explicit && !has_ended_item
        };
        let next = self.scan.next_line(start);
        let lines = self.scan.text[next..].split_inclusive('\n').take_while(goes_on);
        let end = next + lines.map(str::len).sum::<usize>();
        let text = &self.scan.text[start..end];
        if let Some(at) = text.find("| .. math::").filter(|_| text.starts_with(['+', '|'])) {
            let place = self.source.place(start + at + 2..start + at + "| .. math::".len());
            self.builder.not_read(place, "a directive in a table's cell is not read");
        }
        if !text.starts_with(">>>") {
            self.text(start..end);
        }
        if text.trim_end().ends_with("::") { self.indented_end(end, column) } else { end }
    }

    fn text(&mut self, range: Range<usize>) {
        let roles = self.builder.preamble.roles.clone();
        markdown::read_text(&self.source.slice(range), Some(roles), self.builder);
    }

    /// A directive, a footnote or a comment, given the rest of its first line.
    fn explicit(&mut self, head: Range<usize>, column: usize) -> usize {
        let (line, next) = (&self.scan.text[head.clone()], self.scan.next_line(head.end));
        if line.trim_start().starts_with('[') {
            return self.paragraph(head.start, column, column + 1);
        }
        // A substitution has its name before the directive's.
        let directive = line
            .split_once("::")
            .map(|(name, rest)| (name.rsplit('|').next().unwrap_or(name).trim(), rest));
        let Some((name, argument)) = directive.filter(|(name, _)| !name.contains(' ')) else {
            let end = self.indented_end(next, column);
            if line.trim_start().starts_with("math:") {
                self.builder
                    .not_read(self.source.place(head.clone()), "with one colon it is a comment");
            }
            self.builder.comment(&self.source.slice(head.start..end));
            return end;
        };
        let (value, argument) = (argument.trim(), head.end - argument.len()..head.end);
        let roles = &mut self.builder.preamble.roles;
        match name.to_lowercase().as_str() {
            "math" => self.formulas(argument, next..self.indented_end(next, column)),
            "default-role" => roles.default = roles.is_math(Some(value)),
            "role" => {
                let derived = value.strip_suffix(')').and_then(|rest| rest.split_once('('));
                if let Some((role, base)) = derived
                    && roles.is_math(Some(base.trim()))
                    && roles.derived.len() < MAX_ROLES
                {
                    roles.derived.push(role.trim().into());
                }
            }
            "include" => {
                let options = &self.scan.text[next..self.indented_end(next, column)];
                include(&self.source.slice(argument), options, self.builder);
            }
            "raw" if matches!(value, "latex" | "html") => {
                self.text(next..self.indented_end(next, column))
            }
            name if name == "raw" || CODE.contains(&name) => {}
            name => {
                self.open.push((column, self.builder.block(name)));
                let has_options = self.scan.text[next..].trim_start_matches(' ').starts_with(':');
                if !has_options {
                    return self.paragraph(argument.start, column, column + 1);
                }
                self.text(argument);
                return next + options(&self.scan.text[next..]).1;
            }
        }
        self.indented_end(next, column)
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

/// The sign of a line that underlines a title.
fn adornment(line: &str) -> Option<char> {
    let line = line.trim_end();
    let sign = line.chars().next().filter(char::is_ascii_punctuation)?;
    (line.len() >= 3 && line.chars().all(|c| c == sign)).then_some(sign)
}

/// The text of a list item or a field, if `content` starts one.
fn after_marker(content: &str) -> Option<&str> {
    let (marker, rest) = content.split_once([' ', '\t'])?;
    let number = marker.strip_suffix(['.', ')']).map(|it| it.trim_start_matches('('));
    let is_number = |number: &str| {
        matches!(number.as_bytes(), [b'#' | b'a'..=b'z' | b'A'..=b'Z'])
            || !number.is_empty() && number.bytes().all(|byte| b"0123456789ivx".contains(&byte))
    };
    let is_field = marker.len() > 2
        && marker.starts_with(':')
        && marker.ends_with(':')
        && !marker.contains('`');
    (["-", "*", "+", "•"].contains(&marker) || is_field || number.is_some_and(is_number))
        .then(|| rest.trim_start())
}
