//! The macros in force, and those among them that stand for a formula's delimiters.

use std::collections::HashMap;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::delimiters::is_outer;
use super::scan::Scan;
use crate::syntax::Macros;

/// A formula keeps the macros of its own place, so each definition after a formula copies the
/// table. This bounds the bytes copied in one document.
const MAX_COPIED_BYTES: usize = 64 << 20;
/// What one entry of the table is reckoned to cost beyond its text.
const ENTRY_BYTES: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Preamble {
    macros: Arc<Macros>,
    /// Each with the number of arguments to pass over.
    shorthands: Arc<HashMap<String, (Shorthand, usize)>>,
    size: usize,
    copied: usize,
    /// The folder of the root file, from which `\input` is resolved.
    pub(super) base: Option<PathBuf>,
}

#[derive(Clone, Debug)]
pub enum Shorthand {
    /// `\be` for `\begin{equation}`: the environment's name, and the text to put in its place.
    Open {
        name: String,
        text: String,
    },
    Close {
        name: String,
        text: String,
    },
    /// `\eq{…}` for a whole environment.
    Whole {
        before: String,
        after: String,
    },
    Heading,
}

/// A `\newcommand` or its like. The ranges are insides of braces.
struct Definition<'a> {
    name: &'a str,
    arguments: usize,
    body: Range<usize>,
    /// For an environment, what its `\end` stands for.
    closing: Option<Range<usize>>,
    end: usize,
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
        self.note(name.into(), body, arguments.unwrap_or(0));
    }

    /// Learns the definition at `at`, if there is one, and says where it ends.
    pub(super) fn learn(&mut self, scan: &Scan, at: usize) -> Option<usize> {
        let Definition { name, arguments, body, closing, end } = definition(scan, at)?;
        self.change(end - at, |macros| macros.learn(&scan.text[at..end]));
        match closing {
            None => self.note(name.into(), &scan.text[body], arguments),
            Some(closing) => {
                self.note(format!(r"\begin{{{name}}}"), &scan.text[body], arguments);
                self.note(format!(r"\end{{{name}}}"), &scan.text[closing], 0);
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

    fn note(&mut self, key: String, body: &str, arguments: usize) {
        match shorthand(body.trim_matches([' ', '\n', '\t', '%']), arguments) {
            _ if self.is_exhausted() => {}
            Some(shorthand) => _ = Arc::make_mut(&mut self.shorthands).insert(key, shorthand),
            None if self.shorthands.contains_key(&key) => {
                Arc::make_mut(&mut self.shorthands).remove(&key);
            }
            None => {}
        }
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
    let mut arguments = usize::from(count.unwrap_or(0));
    end = scan.option(end).map_or(end, |count| count.end + 1);
    if let Some(default) = scan.option(end) {
        (end, arguments) = (default.end + 1, arguments.saturating_sub(1));
    }
    let (mut body, mut previous) = (end..end, end..end);
    for _ in 0..groups {
        let (next, after) = argument(scan, end)?;
        (previous, body, end) = (body, next, after);
    }
    let (body, closing) =
        if command.ends_with("environment") { (previous, Some(body)) } else { (body, None) };
    (!name.is_empty()).then_some(Definition { name, arguments, body, closing, end })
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
    let parameters = start + name.len();
    let open = scan.find_unescaped("{", parameters)?;
    let body = scan.group(open).filter(|_| open <= scan.next_line(parameters))?;
    let arguments = scan.text[parameters..open].matches('#').count();
    Some(Definition { name, arguments, end: body.end + 1, body, closing: None })
}

/// `\let\name=\other`.
fn alias<'a>(scan: &Scan<'a>, after: usize) -> Option<Definition<'a>> {
    let start = scan.skip_spaces(after);
    let name = Some(scan.command(start)).filter(|name| !name.is_empty())?;
    let sign = scan.skip_spaces(start + name.len());
    let (body, end) = argument(scan, sign + usize::from(scan.text[sign..].starts_with('=')))?;
    Some(Definition { name, arguments: 0, body, closing: None, end })
}

fn shorthand(body: &str, arguments: usize) -> Option<(Shorthand, usize)> {
    let scan = Scan::new(body);
    let edge = |bracket: &str, command: &str| {
        scan.commands(0).find_map(|at| match scan.command(at) {
            found if found == bracket => Some(("", at..at + 2)),
            found if found == command => {
                let (name, end) = scan.environment(at).filter(|(name, _)| is_outer(name))?;
                Some((name, at..end))
            }
            _ => None,
        })
    };
    // The brackets are delimiters, and no part of the formula; a label only takes up an argument.
    let plain = |range: Range<usize>| {
        let text = &body[range];
        let text = text.strip_prefix(r"\[").or(text.strip_suffix(r"\]")).unwrap_or(text);
        let text =
            (1..=9).fold(text.to_owned(), |text, n| text.replace(&format!(r"\label{{#{n}}}"), ""));
        (!text.contains('#')).then_some(text)
    };
    match (edge(r"\[", r"\begin"), edge(r"\]", r"\end")) {
        (Some((name, open)), None) => {
            let text = plain(open.start..body.len())?;
            Some((Shorthand::Open { name: name.into(), text }, arguments))
        }
        (None, Some((name, close))) => {
            Some((Shorthand::Close { name: name.into(), text: plain(0..close.end)? }, arguments))
        }
        (Some((_, open)), Some((_, close))) => {
            let at = body.find(&format!("#{arguments}"))?;
            if !(open.end..close.start).contains(&at) {
                return None;
            }
            let (before, after) = (plain(open.start..at)?, plain(at + 2..close.end)?);
            Some((Shorthand::Whole { before, after }, arguments.checked_sub(1)?))
        }
        (None, None) => {
            let is_heading = |at| super::latex::heading_level(scan.command(at)).is_some();
            scan.commands(0).any(is_heading).then_some((Shorthand::Heading, 0))
        }
    }
}
