//! LaTeX files.

use std::collections::VecDeque;
use std::ops::Range;

use super::builder::Builder;
use super::delimiters::{Delimiters, Opening, Style};
use super::scan::Scan;
use super::shorthand::Shorthand;
use super::{directive, inputs, passages};
use crate::source::mapped::{Container, Mapped};

/// Environments that hold code or drawings.
const HIDDEN: [&str; 16] = [
    "verbatim",
    "verbatim*",
    "Verbatim",
    "BVerbatim",
    "lstlisting",
    "minted",
    "comment",
    "alltt",
    "filecontents",
    "filecontents*",
    "algorithmic",
    "tikzpicture",
    "pycode",
    "Sinput",
    "Soutput",
    "lstinputlisting",
];
/// Commands whose first argument is no prose.
const SILENT: [&str; 20] = [
    "label",
    "ref",
    "eqref",
    "cref",
    "Cref",
    "autoref",
    "pageref",
    "cite",
    "citep",
    "citet",
    "includegraphics",
    "vspace",
    "hspace",
    "color",
    "textcolor",
    "bibliography",
    "bibliographystyle",
    "index",
    "newtheorem",
    "texttt",
];

const HEADINGS: [&str; 6] =
    [r"\part", r"\chapter", r"\section", r"\subsection", r"\subsubsection", r"\paragraph"];

pub fn heading_depth(command: &str) -> Option<u8> {
    (0..).zip(HEADINGS).find(|(_, heading)| *heading == command).map(|(depth, _)| depth)
}

pub fn read(source: &Mapped, builder: &mut Builder) {
    let (visible, comments) = blank_hidden(&source.text);
    let mut reader = Reader { source, scan: &Scan::new(&visible), comments, builder };
    let mut at = 0;
    while at < visible.len() {
        reader.comments_before(at);
        at = reader.step(at);
    }
    reader.comments_before(visible.len());
}

struct Reader<'a, 'b> {
    source: &'a Mapped,
    scan: &'a Scan<'a>,
    /// From after each `%` to the end of its line; those not yet reached.
    comments: VecDeque<Range<usize>>,
    builder: &'a mut Builder<'b>,
}

impl Reader<'_, '_> {
    fn step(&mut self, at: usize) -> usize {
        let rest = &self.scan.text[at..];
        match rest.as_bytes()[0] {
            b'$' | b'\\' => self.formula(at).unwrap_or_else(|| self.command(at)),
            b'%' => {
                // A line that is all comment is no paragraph break.
                let after = rest.trim_start_matches('%');
                let is_whole_line =
                    self.scan.text[..at].trim_end_matches([' ', '\t']).ends_with('\n');
                self.scan.text.len() - after.len()
                    + usize::from(is_whole_line && after.starts_with('\n'))
            }
            b'{' | b'}' => at + 1,
            b'~' | b'&' => {
                self.builder.prose(" ");
                at + 1
            }
            _ => {
                let length = rest.find(['$', '\\', '%', '{', '}', '~', '&']).unwrap_or(rest.len());
                self.builder.prose(&rest[..length]);
                at + length
            }
        }
    }

    fn formula(&mut self, at: usize) -> Option<usize> {
        let (source, scan, preamble) = (self.source, self.scan, &self.builder.preamble);
        match (Delimiters { source, scan, preamble, in_markdown: false }).at(at) {
            Opening::Formula(formula) => {
                self.comments_before(formula.end);
                let display = formula.style != Style::Inline || formula.has_rows();
                self.builder.math(formula.latex, display, None);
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
        if let Some(end) = self.builder.preamble.learn(self.scan, at) {
            return end;
        }
        let command = self.scan.command(at);
        let after = at + command.len().max(1);
        let name = command.get(1..).unwrap_or_default();
        if let Some(depth) = heading_depth(command) {
            self.builder.section(depth);
            return self.scan.skip_options(after);
        }
        match name {
            "begin" | "end" => return self.environment(at).unwrap_or(after),
            "input" | "include" | "subfile" | "InputIfFileExists" | "import" | "subimport" => {
                return self.input(at, name.ends_with("import")).unwrap_or(after);
            }
            "ensuremath" => return self.ensured(after).unwrap_or(after),
            "usepackage" | "RequirePackage" => return self.packages(after, "sty").unwrap_or(after),
            "documentclass" | "LoadClass" => return self.packages(after, "cls").unwrap_or(after),
            "endinput" if self.scan.text[..at].ends_with('\n') => return self.scan.text.len(),
            "item" => {
                self.builder.paragraph_break();
                self.builder.passages.open_item();
            }
            "par" => self.builder.paragraph_break(),
            "%" | "&" | "#" | "$" | "_" => self.builder.prose(name),
            "\\" | " " | "," | ";" | "\n" | "quad" | "qquad" => self.builder.prose(" "),
            _ if SILENT.contains(&name) => {
                let argument =
                    self.scan.group(self.scan.skip_options(self.scan.skip_options(after)));
                return argument.map_or(after, |argument| argument.end + 1);
            }
            _ => {
                if let Some(&(Shorthand::Heading(depth), _)) =
                    self.builder.preamble.shorthand(command)
                {
                    self.builder.section(depth);
                }
            }
        }
        after
    }

    fn ensured(&mut self, after: usize) -> Option<usize> {
        let body = self.scan.group(after)?;
        self.builder.math(self.source.slice(body.clone()), false, None);
        Some(body.end + 1)
    }

    fn environment(&mut self, at: usize) -> Option<usize> {
        let (name, end) = self.scan.environment(at)?;
        let begins = self.scan.command(at) == r"\begin";
        if name == "document" && !begins {
            return Some(self.scan.text.len());
        }
        if begins && name != "document" {
            self.builder.block(name);
        } else {
            self.builder.paragraph_break();
            self.builder.passages.close_block(&passages::plain_name(name));
        }
        Some(end)
    }

    fn input(&mut self, at: usize, with_folder: bool) -> Option<usize> {
        let (text, after) = (self.scan.text, at + self.scan.command(at).len());
        let (name, end) = match self.scan.group(after) {
            Some(folder) if with_folder => {
                let file = self.scan.group(folder.end + 1)?;
                let folder = text[folder].trim().trim_end_matches('/');
                (format!("{folder}/{}", text[file.clone()].trim()), file.end + 1)
            }
            Some(file) => (text[file.clone()].trim().trim_matches('"').into(), file.end + 1),
            None => {
                let rest = text[after..].strip_prefix(' ')?;
                let name = rest.split([' ', '\n', '%', '\\', '}']).next()?;
                (name.into(), after + 1 + name.len())
            }
        };
        inputs::input(self.builder, &name, "tex", self.source.place(at..end));
        Some(end)
    }

    fn packages(&mut self, after: usize, extension: &str) -> Option<usize> {
        let names = self.scan.group(self.scan.skip_options(after))?;
        for name in self.scan.text[names.clone()].split(',') {
            let name = name.trim_matches([' ', '\t', '\n', '%']);
            self.builder.preamble.use_package(name);
            inputs::input(self.builder, name, extension, self.source.place(names.clone()));
        }
        Some(names.end + 1)
    }

    fn comments_before(&mut self, at: usize) {
        let text = &self.source.text;
        while let Some(first) = self.comments.pop_front_if(|comment| comment.start <= at) {
            if !directive::is_addressed(&text[first.clone()]) {
                continue;
            }
            let mut whole = self.source.slice(first.clone()).inside(Container::MarkedLines);
            let is_complete = text[first.clone()].contains("skip") && !whole.text.contains('=');
            let (mut last, mut in_string) = (first, false);
            while let Some(next) = self.comments.pop_front_if(|next| {
                let between = &text[last.end..next.start];
                let is_next_line =
                    between[1..].trim_start_matches([' ', '\t']).bytes().all(|b| b == b'%');
                !is_complete && is_next_line && (in_string || is_toml(&text[next.clone()]))
            }) {
                whole.copy(self.source, last.end..last.end + 1);
                whole.copy(self.source, next.clone());
                in_string ^= text[next.clone()].matches("'''").count() % 2 == 1;
                last = next;
            }
            self.builder.comment(&whole);
        }
    }
}

/// Whether a comment line carries on the directive above it, and is no remark of its own.
fn is_toml(line: &str) -> bool {
    let line = line.trim();
    !directive::is_addressed(line)
        && (line.is_empty() || line.starts_with(['[', ']', '\'', '"', '#']) || line.contains('='))
}

/// The text with `%` for every byte of a comment or of code, and where the comments were.
fn blank_hidden(text: &str) -> (String, VecDeque<Range<usize>>) {
    let scan = Scan::new(text);
    let (mut visible, mut comments) = (String::with_capacity(text.len()), VecDeque::new());
    while let Some(offset) = text[visible.len()..].find(['%', '\\']) {
        let at = visible.len() + offset;
        visible.push_str(&text[visible.len()..at]);
        let hidden_end = if text[at..].starts_with('%') {
            let end = scan.line_end(at);
            comments.push_back(end - text[at..end].trim_start_matches('%').len()..end);
            Some(end)
        } else {
            code_end(&scan, at)
        };
        match hidden_end {
            Some(end) => visible.extend(std::iter::repeat_n('%', end - at)),
            None => visible.push_str(scan.command(at)),
        }
    }
    visible.push_str(&text[visible.len()..]);
    (visible, comments)
}

/// The end of the verbatim or switched-off text that starts at `at`.
fn code_end(scan: &Scan, at: usize) -> Option<usize> {
    /// A longer `\verb` is taken to be unclosed.
    const LONGEST_INLINE: usize = 500;
    let command = scan.command(at);
    let after = at + command.len();
    match command {
        r"\begin" => {
            let (name, end) = scan.environment(at).filter(|(name, _)| HIDDEN.contains(name))?;
            scan.past(&format!(r"\end{{{name}}}"), end)
        }
        r"\verb" | r"\Verb" | r"\lstinline" | r"\url" | r"\href" | r"\mintinline" => {
            let start = match command {
                r"\mintinline" => scan.group(after)?.end + 1,
                r"\verb" => after + usize::from(scan.text[after..].starts_with('*')),
                _ => scan.skip_options(after),
            };
            let mut characters = scan.text[start..].char_indices().take(LONGEST_INLINE);
            let close = characters.next().map(|(_, c)| if c == '{' { '}' } else { c })?;
            let (offset, c) = characters.find(|&(_, c)| c == close || c == '\n')?;
            (c == close).then(|| start + offset + c.len_utf8())
        }
        // `\let\ifdraft\iffalse` switches nothing off.
        r"\iffalse" if scan.text[..at].chars().next_back().is_none_or(char::is_whitespace) => {
            let mut depth = 0;
            let end = scan.commands(after).find(|&next| {
                let command = scan.command(next);
                let is_end = depth == 0 && (command == r"\fi" || command == r"\else");
                let opens =
                    command.starts_with(r"\if") && ![r"\iff", r"\ifthenelse"].contains(&command);
                depth += i64::from(opens) - i64::from(command == r"\fi");
                is_end
            });
            Some(end.unwrap_or(scan.text.len()))
        }
        _ => None,
    }
}
