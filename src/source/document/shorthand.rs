//! Macros that stand for a formula's delimiters, for a heading or for an input.

use std::collections::HashMap;
use std::ops::Range;

use super::delimiters::is_outer;
use super::passages::heading_depth;
use super::scan::Scan;

/// A longer body is more than a shorthand. This also bounds those that are built from each other.
const LONGEST_BODY: usize = 1000;

/// By command or by `\begin{name}`, each with the number of arguments to pass over.
pub type Shorthands = HashMap<String, (Shorthand, usize)>;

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
    /// `\eq{…}` for a whole environment, with `later` arguments after the formula.
    Whole {
        before: String,
        after: String,
        later: usize,
    },
    /// With its depth.
    Heading(u8),
    Input(InputCall),
    /// An environment of `\newtheorem`, with the word that it is printed under.
    Title(String),
    /// A command or an environment whose content is not set as text.
    Dropped,
}

#[derive(Clone, Debug)]
pub struct InputCall {
    /// The file, with `#1`… for the arguments.
    pub name: String,
    pub parameters: Parameters,
    /// The depth of a heading that it also sets.
    pub heading: Option<u8>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Parameters {
    pub count: usize,
    /// The first stands in `[…]`, if at all.
    pub optional: bool,
}

impl Parameters {
    /// Those of xparse's `m m` or `o m`. Of any other specification none is known.
    pub fn specified(text: &str) -> Self {
        let text = text.trim();
        let after_default = || Some(&text[Scan::new(text).group(1)?.end + 1..]);
        let after_option =
            text.strip_prefix('o').or_else(|| text.strip_prefix('O').and_then(|_| after_default()));
        let (rest, optional) = (after_option.unwrap_or(text), after_option.is_some());
        let count = rest.matches('m').count() + usize::from(optional);
        if rest.chars().all(|c| "m+ ".contains(c)) {
            Self { count, optional }
        } else {
            Self::default()
        }
    }
}

impl Shorthand {
    pub fn of(body: &str, parameters: Parameters) -> Option<(Self, usize)> {
        let body = Some(body).filter(|body| body.len() <= LONGEST_BODY)?;
        let groups_up_to = |nth: usize| nth.saturating_sub(parameters.optional.into());
        let (scan, groups) = (Scan::new(body), groups_up_to(parameters.count));
        let part = |range: Range<usize>| plain(&body[range]);
        match (edge(&scan, r"\[", r"\begin"), edge(&scan, r"\]", r"\end")) {
            (Some((name, open)), None) => {
                Some((Self::Open { name, text: part(open.start..body.len())? }, groups))
            }
            (None, Some((name, close))) => {
                Some((Self::Close { name, text: part(0..close.end)? }, groups))
            }
            (Some((_, open)), Some((_, close))) => (1..=parameters.count).find_map(|nth| {
                let at = body.find(&format!("#{nth}"))?;
                (open.end..close.start).contains(&at).then_some(())?;
                let (before, after) = (part(open.start..at)?, part(at + 2..close.end)?);
                let later = parameters.count - nth;
                Some((Self::Whole { before, after, later }, groups_up_to(nth).checked_sub(1)?))
            }),
            (None, None) => {
                let heading = scan.commands(0).find_map(|at| heading_depth(scan.command(at)));
                let input = scan.commands(0).find_map(|at| match scan.command(at) {
                    command @ (r"\input" | r"\include" | r"\subfile" | r"\includestandalone") => {
                        scan.group(at + command.len())
                    }
                    _ => None,
                });
                let call =
                    input.map(|name| InputCall { name: body[name].into(), parameters, heading });
                Some((call.map(Self::Input).or(heading.map(Self::Heading))?, 0))
            }
        }
    }
}

/// `body` with `\begin{…}` and `\end{…}` for earlier shorthands, and for `\align` and `\endalign`.
pub fn spelled_out(body: &str, known: &Shorthands) -> String {
    let body = body.trim_matches([' ', '\n', '\t', '%']);
    let scan = Scan::new(body);
    let (mut text, mut done) = (String::new(), 0);
    for at in scan.commands(0).take_while(|&at| at <= LONGEST_BODY) {
        let command = scan.command(at);
        let meaning = match (known.get(command), command.strip_prefix(r"\end")) {
            (Some((Shorthand::Open { name, text }, 0)), _) if name.is_empty() => {
                format!(r"\[{text}")
            }
            (Some((Shorthand::Close { name, text }, 0)), _) if name.is_empty() => {
                format!(r"{text}\]")
            }
            (Some((Shorthand::Open { text, .. } | Shorthand::Close { text, .. }, 0)), _) => {
                text.clone()
            }
            (_, Some(name)) if is_outer(name) => format!(r"\end{{{name}}}"),
            _ if is_outer(&command[1..]) => format!(r"\begin{{{}}}", &command[1..]),
            _ => continue,
        };
        text += &body[done..at];
        text += &meaning;
        done = at + command.len();
    }
    text + &body[done..]
}

/// The first `bracket`, or the first outer environment that `command` names, and where it stands.
fn edge(scan: &Scan, bracket: &str, command: &str) -> Option<(String, Range<usize>)> {
    scan.commands(0).find_map(|at| match scan.command(at) {
        found if found == bracket => Some((String::new(), at..at + bracket.len())),
        found if found == command => {
            let (name, end) = scan.environment(at).filter(|(name, _)| is_outer(name))?;
            Some((name.into(), at..end))
        }
        _ => None,
    })
}

/// The brackets are delimiters, and no part of the formula; a label only takes up an argument.
fn plain(text: &str) -> Option<String> {
    let text = text.strip_prefix(r"\[").or(text.strip_suffix(r"\]")).unwrap_or(text);
    let mut parts = text.split(r"\label{");
    let first = parts.next().unwrap_or_default();
    let rest = parts.map(|part| part.split_once('}').map_or("#", |label| label.1));
    Some(std::iter::once(first).chain(rest).collect()).filter(|text: &String| !text.contains('#'))
}
