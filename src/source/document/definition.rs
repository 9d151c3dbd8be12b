//! Where a `\newcommand` or its like ends, and what it says of a formula's delimiters.

use std::ops::Range;

use super::scan::Scan;
use super::shorthand::Parameters;
use crate::syntax::Definer;

/// A `\newcommand` or its like. The ranges are insides of braces.
pub struct Definition<'a> {
    pub name: &'a str,
    pub parameters: Parameters,
    pub body: Range<usize>,
    pub form: Form<'a>,
    pub end: usize,
}

pub enum Form<'a> {
    Command,
    /// `\def\bal#1\eal`: the argument reaches to this command.
    Until(&'a str),
    /// With what its `\end` stands for.
    Environment(Range<usize>),
    /// An environment whose content stands at `\BODY`.
    Environ,
}

pub fn definition<'a>(scan: &Scan<'a>, at: usize) -> Option<Definition<'a>> {
    let command = scan.command(at);
    let after = at + command.len();
    let definer = Definer::named(command.get(1..)?)?;
    match definer {
        Definer::Primitive => return primitive(scan, after),
        Definer::Alias if command == r"\let" => return alias(scan, after),
        _ => {}
    }
    let start = scan.skip_spaces(after + usize::from(scan.text[after..].starts_with('*')));
    let (name, mut end) = match scan.group(start) {
        Some(name) => (scan.text[name.clone()].trim(), name.end + 1),
        None => (scan.command(start), start + scan.command(start).len()),
    };
    let mut parameters = Parameters::default();
    if let Some(count) = scan.option(end).filter(|_| definer != Definer::Paired) {
        let default = scan.option(count.end + 1);
        end = default.as_ref().unwrap_or(&count).end + 1;
        let count = scan.text[count].trim().parse::<u8>().unwrap_or(0).into();
        parameters = Parameters { count, optional: default.is_some() };
    }
    let mut groups = Vec::new();
    for _ in 0..definer.groups() {
        let (group, after) = argument(scan, end)?;
        groups.push(group);
        end = after;
    }
    if matches!(definer, Definer::DocumentCommand | Definer::DocumentEnvironment) {
        parameters = Parameters::specified(&scan.text[groups[0].clone()]);
    }
    let last = groups.pop()?;
    let (body, form) = match definer {
        Definer::Environ => (last, Form::Environ),
        Definer::Environment | Definer::DocumentEnvironment => {
            (groups.pop()?, Form::Environment(last))
        }
        _ => (last, Form::Command),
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
