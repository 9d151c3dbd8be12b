//! Macro definitions: learning them, and expanding their calls.

mod input;
mod packages;

use std::borrow::Cow;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::lexer::{self, Lexeme, Refusal, Token};
use super::{Span, vocabulary};
use input::{Input, Statement};

/// The most tokens that one call may make, with all the calls in it.
pub const MAX_EXPANSION: usize = 20_000;
/// The most tokens that all calls of a formula may make.
const MAX_TOTAL_EXPANSION: usize = 10 * MAX_EXPANSION;

/// The macros in force, by name without the backslash.
#[derive(Clone, Debug, Default)]
pub struct Macros {
    definitions: FxHashMap<Arc<str>, Arc<Definition>>,
}

#[derive(Debug)]
enum Definition {
    Body {
        text: String,
        parameters: usize,
        default: Option<String>,
    },
    /// `\DeclarePairedDelimiter`, whose calls may have a star or a size.
    Paired(String),
    /// What `\let` saved of a built-in command.
    BuiltIn(String),
    Programming,
    /// A package's command whose form depends on its arguments.
    Variable(&'static str),
}

static PACKAGED: LazyLock<FxHashMap<&str, Definition>> = LazyLock::new(|| {
    let plain = packages::PLAIN.map(|(name, body)| (name, Definition::with_body(body)));
    let starred = packages::STARRED.map(|(name, body)| (name, Definition::Paired(body.into())));
    let variable = packages::VARIABLE.map(|name| (name, Definition::Variable(name)));
    plain.into_iter().chain(starred).chain(variable).collect()
});

impl Definition {
    fn with_body(body: &str) -> Self {
        let parameters = (1..=9).rfind(|n| body.contains(&format!("#{n}"))).unwrap_or(0);
        Self::Body { text: body.into(), parameters, default: None }
    }
}

impl Macros {
    /// Learns every `\newcommand`, `\def`, `\DeclareMathOperator` and the like in `latex`.
    pub fn learn(&mut self, latex: &str) {
        let mut input = Input::new(lexer::tokens(latex, Span::new(0, latex.len())));
        while let Some(token) = input.pending.pop() {
            let Lexeme::Command(definer) = token.lexeme else { continue };
            if let Some(statement) = input.statement(definer) {
                self.record(definer, &statement, latex);
            }
        }
    }

    /// Defines `name` (with its backslash); `#1`… in `body` give the number of arguments.
    pub fn define(&mut self, name: &str, body: &str) {
        let definition = Definition::with_body(body);
        self.definitions.insert(name.trim_start_matches('\\').into(), Arc::new(definition));
    }

    /// These macros, and any that the formula defines for itself.
    pub(super) fn with_those_of(&self, formula: &str) -> Cow<'_, Self> {
        let mut macros = Cow::Borrowed(self);
        if ["command", r"def\", r"def \", r"\let", r"\Declare"].iter().any(|s| formula.contains(s))
        {
            macros.to_mut().learn(formula);
        }
        macros
    }

    fn record(&mut self, definer: &str, statement: &Statement, latex: &str) {
        let source = |tokens: &[Token]| {
            let span = tokens.iter().map(|token| token.span).reduce(Span::join);
            span.map_or("", |span| &latex[span.range()]).to_owned()
        };
        let Statement { name, parameters, default, body, closer, delimited } = statement;
        let exists = self.definitions.contains_key(*name) || vocabulary::is_standard(name);
        let plain = |text| Definition::Body { text, parameters: 0, default: None };
        let definition = match (definer, body.first().map(|token| token.lexeme)) {
            ("providecommand", _) if exists => return,
            ("let", Some(Lexeme::Command(old))) => match self.definitions.get(old).cloned() {
                Some(definition) => {
                    self.definitions.insert((*name).into(), definition);
                    return;
                }
                None if PACKAGED.contains_key(old) => plain(format!(r"\{old}")),
                None => Definition::BuiltIn(old.into()),
            },
            ("DeclareMathOperator", _) => plain(format!(r"\operatorname{{{}}}", source(body))),
            ("DeclarePairedDelimiter", _) => {
                Definition::Paired(format!(r"\left{} #1\right{} ", source(body), source(closer)))
            }
            _ if *delimited => Definition::Programming,
            _ => Definition::Body {
                text: source(body),
                parameters: *parameters,
                default: default.as_deref().map(source),
            },
        };
        self.definitions.insert((*name).into(), Arc::new(definition));
    }

    /// Replaces every call by its body, and drops definitions.
    pub(super) fn expand<'a>(&'a self, tokens: Vec<Token<'a>>) -> Vec<Token<'a>> {
        let mut output = Vec::with_capacity(tokens.len());
        let mut input = Input::new(tokens);
        let (mut outermost, mut made, mut made_in_all) = (Span::default(), 0, 0);
        while let Some(token) = input.pending.pop() {
            let Lexeme::Command(name) = token.lexeme else {
                output.push(token);
                continue;
            };
            let own = self.definitions.get(name).map(|definition| &**definition);
            let Some(definition) = own.or_else(|| PACKAGED.get(name)) else {
                if input.statement(name).is_none() {
                    output.push(token);
                }
                continue;
            };
            if let Definition::BuiltIn(old) = definition {
                output.push(Token { lexeme: Lexeme::Command(old), ..token });
                continue;
            }
            if token.span.start >= outermost.end {
                (outermost, made) = (token.span, 0);
            }
            input.end = token.span.end;
            let room = (MAX_EXPANSION - made).min(MAX_TOTAL_EXPANSION - made_in_all);
            let body = input.call(definition, token.span.start, room);
            outermost.end = outermost.end.max(input.end);
            let cost = match body {
                Ok(body) => {
                    let cost = body.len() + 1;
                    input.pending.extend(body.into_iter().rev());
                    cost
                }
                Err(refusal) => {
                    input.drop_within(outermost);
                    output.push(Token { lexeme: Lexeme::Refused(name, refusal), span: outermost });
                    if refusal == Refusal::TooLarge { room } else { 0 }
                }
            };
            made += cost;
            made_in_all += cost;
        }
        output
    }
}

/// Whether a command makes TeX compute, so that its result cannot be known without running TeX.
pub fn is_programming(name: &str) -> bool {
    (name.starts_with("if") && name != "iff")
        || matches!(name, "else" | "fi" | "csname" | "expandafter" | "futurelet" | "@" | "catcode")
}
