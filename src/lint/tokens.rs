//! A term as a flat list, so that near copies can be laid side by side whatever their layout.

use crate::alphabet::Operator;
use crate::syntax::Span;
use crate::term::{Form, Term};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Leaf(Form),
    Open(Form),
    Subscript,
    Superscript,
    Next,
    Close,
}

/// Where a token stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Line,
    Below,
    Above,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: Kind,
    pub term: &'t Term,
    pub level: Level,
}

impl Token<'_> {
    pub fn is_value(&self) -> bool {
        matches!(self.kind, Kind::Leaf(Form::Name(_) | Form::Number(_)))
    }
}

impl PartialEq for Token<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.kind == other.kind
    }
}

pub fn of(term: &Term) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    flatten(term, Level::Line, &mut tokens);
    tokens
}

fn flatten<'t>(term: &'t Term, level: Level, tokens: &mut Vec<Token<'t>>) {
    let token = |kind| Token { kind, term, level };
    match (term.form(), term.children()) {
        (Form::Empty | Form::Operator(Operator::Dot), _) => {}
        (form, []) => tokens.push(token(Kind::Leaf(form))),
        (Form::Scripted, [base, sub, sup]) => {
            flatten(base, level, tokens);
            let scripts =
                [(sub, Kind::Subscript, Level::Below), (sup, Kind::Superscript, Level::Above)];
            for (script, kind, level) in scripts.into_iter().filter(|it| !it.0.is_empty()) {
                tokens.push(token(kind));
                flatten(script, level, tokens);
                tokens.push(token(Kind::Close));
            }
        }
        (Form::Sum | Form::Product | Form::Relations | Form::Apply | Form::Series, parts) => {
            parts.iter().for_each(|part| flatten(part, level, tokens));
        }
        (form, parts) => {
            tokens.push(token(Kind::Open(form)));
            for (at, part) in parts.iter().enumerate() {
                tokens.extend((at > 0).then(|| token(Kind::Next)));
                flatten(part, level, tokens);
            }
            tokens.push(token(Kind::Close));
        }
    }
}

/// How many names and numbers there are.
pub fn size(tokens: &[Token]) -> usize {
    tokens.iter().filter(|it| it.is_value()).count()
}

/// How many tokens both start with.
pub fn shared_start(a: &[Token], b: &[Token]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

pub fn shared_end(a: &[Token], b: &[Token]) -> usize {
    a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
}

/// Whether the tokens are a square, an inverse or a transpose, and no more.
pub fn is_lone_power(tokens: &[Token]) -> bool {
    let [Token { kind: Kind::Superscript, term, .. }, inside @ .., _] = tokens else {
        return false;
    };
    let power = &term.children()[2];
    (power.is_transpose() || matches!(power.whole_number(), Some(2 | -1)))
        && inside.len() == of(power).len()
}

/// The text of such a power, with its `^`.
pub fn lone_power(tokens: &[Token], text: &str) -> Option<Span> {
    let power = tokens.first().filter(|_| is_lone_power(tokens))?.term.children().last()?;
    let caret =
        text.get(..power.span().start)?.trim_end_matches(['{', ' ']).strip_suffix('^')?.len();
    let is_braced = text[caret..power.span().start].contains('{');
    let rest = text.get(power.span().end..)?;
    let brace = if is_braced { rest.find('}')? + 1 } else { 0 };
    Some(Span::new(caret, power.span().end + brace))
}

/// The same of the power that the term ends in.
pub fn last_power(term: &Term, text: &str) -> Option<Span> {
    let tokens = of(term);
    (0..tokens.len()).find_map(|at| lone_power(&tokens[at..], text))
}
