//! The macros in force, and those among them that stand for a formula's delimiters.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::scan::Scan;
use super::shorthand::{self, Parameters, Shorthand, Shorthands};
use crate::syntax::Macros;

/// A formula keeps the macros of its own place, so each definition after a formula copies the
/// table. This bounds the bytes copied in one document.
const MAX_COPIED_BYTES: usize = 64 << 20;
/// What one entry of the table is reckoned to cost beyond its text.
const ENTRY_BYTES: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Preamble {
    macros: Arc<Macros>,
    shorthands: Arc<Shorthands>,
    size: usize,
    copied: usize,
    /// The folder of the root file, from which `\input` is resolved.
    pub(super) base: Option<PathBuf>,
}

/// A `\newcommand` or its like. The ranges are insides of braces.
struct Definition<'a> {
    name: &'a str,
    parameters: Parameters,
    body: Range<usize>,
    form: Form<'a>,
    end: usize,
}

enum Form<'a> {
    Command,
    /// `\def\bal#1\eal`: the argument reaches to this command.
    Until(&'a str),
    /// With what its `\end` stands for.
    Environment(Range<usize>),
    /// An environment whose content stands at `\BODY`.
    Environ,
}

impl Preamble {
    pub fn macros(&self) -> Arc<Macros> {
        self.macros.clone()
    }

    /// Grows with every definition.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn is_exhausted(&self) -> bool {
        self.copied > MAX_COPIED_BYTES
    }

    pub(super) fn shorthand(&self, command: &str) -> Option<&(Shorthand, usize)> {
        self.shorthands.get(command)
    }

    pub fn define(&mut self, name: &str, body: &str) {
        self.change(body.len(), |macros| macros.define(name, body));
        let arguments = (1..=9).rev().find(|n| body.contains(&format!("#{n}")));
        self.note(name.into(), body, Parameters { count: arguments.unwrap_or(0), optional: false });
    }

    pub(super) fn use_package(&mut self, name: &str) {
        Arc::make_mut(&mut self.macros).use_package(name);
    }

    /// Learns the definition at `at`, if there is one, and says where it ends.
    pub(super) fn learn(&mut self, scan: &Scan, at: usize) -> Option<usize> {
        let Definition { name, parameters, body, form, end } = definition(scan, at)?;
        self.change(end - at, |macros| macros.learn(&scan.text[at..end]));
        let (body, none) = (&scan.text[body], Parameters::default());
        let edges = || [format!(r"\begin{{{name}}}"), format!(r"\end{{{name}}}")];
        match form {
            Form::Command => self.note(name.into(), body, parameters),
            Form::Until(closer) => self.note_pair([name.into(), closer.into()], body, "#1", none),
            Form::Environ => self.note_pair(edges(), body, r"\BODY", parameters),
            Form::Environment(closing) => {
                let [open, close] = edges();
                self.note(open, body, parameters);
                self.note(close, &scan.text[closing], none);
            }
        }
        Some(end)
    }

    /// Learns every definition in `text`, and says where they stand.
    pub(super) fn learn_all(&mut self, text: &str) -> Vec<Range<usize>> {
        let scan = Scan::new(text);
        let mut found: Vec<Range<usize>> = Vec::new();
        for at in scan.commands(0) {
            if found.last().is_none_or(|last| last.end <= at) && !is_commented(text, at) {
                found.extend(self.learn(&scan, at).map(|end| at..end));
            }
        }
        found
    }

    fn change(&mut self, length: usize, change: impl FnOnce(&mut Macros)) {
        if Arc::strong_count(&self.macros) > 1 {
            self.copied = self.copied.saturating_add(self.size);
        }
        if !self.is_exhausted() {
            change(Arc::make_mut(&mut self.macros));
            self.size += length + ENTRY_BYTES;
        }
    }

    fn note(&mut self, key: String, body: &str, parameters: Parameters) {
        if self.is_exhausted() {
            return;
        }
        match Shorthand::of(&shorthand::spelled_out(body, &self.shorthands), parameters) {
            Some(shorthand) => _ = Arc::make_mut(&mut self.shorthands).insert(key, shorthand),
            None if self.shorthands.contains_key(&key) => {
                Arc::make_mut(&mut self.shorthands).remove(&key);
            }
            None => {}
        }
    }

    /// Notes a macro that is called in two parts, as an environment is.
    fn note_pair(&mut self, keys: [String; 2], body: &str, slot: &str, parameters: Parameters) {
        let ([open, close], Some((before, after))) = (keys, body.split_once(slot)) else { return };
        self.note(open, before, parameters);
        self.note(close, after, Parameters::default());
    }
}

/// Whether a `%` or `//` stands just before `at`.
fn is_commented(text: &str, at: usize) -> bool {
    let before = text[..at].trim_end_matches([' ', '\t']);
    before.ends_with('%') || before.ends_with("//")
}

fn definition<'a>(scan: &Scan<'a>, at: usize) -> Option<Definition<'a>> {
    let command = scan.command(at);
    let after = at + command.len();
    // How many groups follow the name, of which the last is the body.
    let groups = match command.get(1..)? {
        "def" | "gdef" | "edef" | "xdef" => return primitive(scan, after),
        "let" => return alias(scan, after),
        "newcommand"
        | "renewcommand"
        | "providecommand"
        | "DeclareRobustCommand"
        | "DeclareMathOperator"
        | "NewEnviron"
        | "newoperator"
        | "newmathcommand" => 1,
        "DeclarePairedDelimiter"
        | "NewDocumentCommand"
        | "RenewDocumentCommand"
        | "DeclareDocumentCommand"
        | "ProvideDocumentCommand"
        | "newenvironment"
        | "renewenvironment" => 2,
        "DeclarePairedDelimiterX" => 3,
        _ => return None,
    };
    let start = scan.skip_spaces(after + usize::from(scan.text[after..].starts_with('*')));
    let (name, mut end) = match scan.group(start) {
        Some(name) => (scan.text[name.clone()].trim(), name.end + 1),
        None => (scan.command(start), start + scan.command(start).len()),
    };
    let count = scan.option(end).and_then(|count| scan.text[count].trim().parse::<u8>().ok());
    end = scan.option(end).map_or(end, |count| count.end + 1);
    let default = scan.option(end);
    let parameters = Parameters { count: count.unwrap_or(0).into(), optional: default.is_some() };
    end = default.map_or(end, |default| default.end + 1);
    let (mut body, mut previous) = (end..end, end..end);
    for _ in 0..groups {
        let (next, after) = argument(scan, end)?;
        (previous, body, end) = (body, next, after);
    }
    let (body, form) = match command {
        r"\NewEnviron" => (body, Form::Environ),
        _ if command.ends_with("environment") => (previous, Form::Environment(body)),
        _ => (body, Form::Command),
    };
    (!name.is_empty()).then_some(Definition { name, parameters, body, form, end })
}

/// A group or a single token, and where the text goes on.
fn argument(scan: &Scan, from: usize) -> Option<(Range<usize>, usize)> {
    if let Some(group) = scan.group(from) {
        return Some((group.clone(), group.end + 1));
    }
    let start = scan.skip_spaces(from);
    let first = scan.text[start..].chars().next().filter(|&c| c != '{')?;
    let end = start + scan.command(start).len().max(first.len_utf8());
    Some((start..end, end))
}

/// `\def\name#1#2{…}`.
fn primitive<'a>(scan: &Scan<'a>, after: usize) -> Option<Definition<'a>> {
    let start = scan.skip_spaces(after);
    let name = Some(scan.command(start)).filter(|name| !name.is_empty())?;
    let after = start + name.len();
    let open = scan.find_unescaped("{", after)?;
    let body = scan.group(open).filter(|_| open <= scan.next_line(after))?;
    let pattern = scan.text[after..open].trim();
    let parameters = Parameters { count: pattern.matches('#').count(), optional: false };
    let closer = pattern.strip_prefix("#1").filter(|rest| rest.starts_with('\\'));
    let form = closer.filter(|_| parameters.count == 1).map_or(Form::Command, Form::Until);
    Some(Definition { name, parameters, end: body.end + 1, body, form })
}

/// `\let\name=\other`.
fn alias<'a>(scan: &Scan<'a>, after: usize) -> Option<Definition<'a>> {
    let start = scan.skip_spaces(after);
    let name = Some(scan.command(start)).filter(|name| !name.is_empty())?;
    let sign = scan.skip_spaces(start + name.len());
    let (body, end) = argument(scan, sign + usize::from(scan.text[sign..].starts_with('=')))?;
    Some(Definition { name, parameters: Parameters::default(), body, form: Form::Command, end })
}
