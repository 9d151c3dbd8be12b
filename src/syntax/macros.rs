//! Macro definitions: learning them, and expanding their calls.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::lexer::{self, Lexeme, Refusal, Token};
use super::{Span, vocabulary};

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
        let parameters = (1..=9).rfind(|n| body.contains(&format!("#{n}"))).unwrap_or(0);
        let definition = Definition::Body { text: body.into(), parameters, default: None };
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
            let Some(definition) = self.definitions.get(name) else {
                if input.statement(name).is_none() {
                    output.push(token);
                }
                continue;
            };
            if let Definition::BuiltIn(old) = &**definition {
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

/// A definition as it was written.
#[derive(Default)]
struct Statement<'a> {
    name: &'a str,
    parameters: usize,
    default: Option<Vec<Token<'a>>>,
    body: Vec<Token<'a>>,
    closer: Vec<Token<'a>>,
    /// Its parameters are delimited by other text.
    delimited: bool,
}

struct Input<'a> {
    /// The next token is the last.
    pending: Vec<Token<'a>>,
    /// Where the tokens taken so far end.
    end: usize,
}

impl<'a> Input<'a> {
    fn new(mut tokens: Vec<Token<'a>>) -> Self {
        tokens.reverse();
        Self { pending: tokens, end: 0 }
    }

    fn peek(&mut self) -> Option<Lexeme<'a>> {
        while self.pending.pop_if(|token| token.lexeme == Lexeme::Space).is_some() {}
        self.pending.last().map(|token| token.lexeme)
    }

    fn take(&mut self) -> Option<Token<'a>> {
        let token = self.pending.pop()?;
        self.end = self.end.max(token.span.end);
        Some(token)
    }

    fn skip(&mut self, symbol: char) -> bool {
        self.peek() == Some(Lexeme::Char(symbol)) && self.take().is_some()
    }

    fn drop_within(&mut self, span: Span) {
        while self.pending.pop_if(|token| token.span.end <= span.end).is_some() {}
    }

    /// Takes the next token, and all up to `closer` outside braces; gives what lay between.
    fn enclosed(&mut self, closer: Lexeme) -> Option<Vec<Token<'a>>> {
        let mut depth = 0_usize;
        let length = self.pending.iter().rev().skip(1).take(MAX_EXPANSION).position(|token| {
            let found = depth == 0 && token.lexeme == closer;
            match token.lexeme {
                Lexeme::Open => depth += 1,
                Lexeme::Close => depth = depth.saturating_sub(1),
                _ => {}
            }
            found
        })?;
        self.take();
        let inside = (0..length).filter_map(|_| self.take()).collect();
        self.take();
        Some(inside)
    }

    fn argument(&mut self) -> Option<Vec<Token<'a>>> {
        match self.peek()? {
            Lexeme::Open => self.enclosed(Lexeme::Close),
            Lexeme::Close => None,
            _ => Some(vec![self.take()?]),
        }
    }

    fn optional(&mut self) -> Option<Vec<Token<'a>>> {
        (self.peek()? == Lexeme::Char('[')).then(|| self.enclosed(Lexeme::Char(']')))?
    }

    /// Takes a call's arguments, and gives its body if that is shorter than `room`.
    fn call(
        &mut self,
        definition: &'a Definition,
        start: usize,
        room: usize,
    ) -> Result<Vec<Token<'a>>, Refusal> {
        let lex = |text: &'a str| lexer::tokens(text, Span::new(0, text.len()));
        let (text, parameters, default) = match definition {
            Definition::Body { text, parameters, default } => (text, *parameters, default.as_ref()),
            Definition::Paired(text) => {
                self.skip('*');
                self.optional();
                (text, 1, None)
            }
            Definition::BuiltIn(_) | Definition::Programming => return Err(Refusal::Programming),
        };
        let mut arguments = Vec::new();
        if default.is_some() {
            arguments.push(self.optional());
        }
        while arguments.len() < parameters {
            arguments.push(Some(self.argument().ok_or(Refusal::MissingArgument)?));
        }
        let span = Span::new(start, self.end);
        let at_call = |token| Token { span, ..token };
        let mut body = Vec::new();
        for token in lex(text) {
            match token.lexeme {
                Lexeme::Parameter(number) => match arguments.get(number - 1) {
                    Some(Some(argument)) => body.extend(argument),
                    Some(None) => {
                        body.extend(default.into_iter().flat_map(|d| lex(d)).map(at_call))
                    }
                    None => return Err(Refusal::Programming),
                },
                Lexeme::Command(name) if is_programming(name) => return Err(Refusal::Programming),
                _ => body.push(at_call(token)),
            }
            if body.len() >= room {
                break;
            }
        }
        if body.len() < room { Ok(body) } else { Err(Refusal::TooLarge) }
    }

    /// Takes the definition that `definer` starts, if it starts one.
    fn statement(&mut self, definer: &str) -> Option<Statement<'a>> {
        let is_primitive = match definer {
            "def" | "gdef" | "edef" | "xdef" => true,
            "newcommand"
            | "renewcommand"
            | "providecommand"
            | "DeclareRobustCommand"
            | "let"
            | "DeclareMathOperator"
            | "DeclarePairedDelimiter" => false,
            _ => return None,
        };
        self.skip('*');
        let name = self.argument()?.iter().find_map(|token| match token.lexeme {
            Lexeme::Command(name) => Some(name),
            _ => None,
        })?;
        let mut statement = Statement { name, ..Statement::default() };
        if is_primitive {
            while self.peek()? != Lexeme::Open {
                match self.take()?.lexeme {
                    Lexeme::Parameter(number) => statement.parameters = number,
                    _ => statement.delimited = true,
                }
            }
        } else if definer == "let" {
            self.skip('=');
        } else if let Some(count) = self.optional() {
            statement.parameters = count.iter().find_map(|token| match token.lexeme {
                Lexeme::Char(digit) => digit.to_digit(10).map(|count| count as usize),
                _ => None,
            })?;
            statement.default = self.optional();
        }
        statement.body = self.argument()?;
        if definer == "DeclarePairedDelimiter" {
            statement.closer = self.argument()?;
        }
        Some(statement)
    }
}

/// Whether a command makes TeX compute, so that its result cannot be known without running TeX.
pub fn is_programming(name: &str) -> bool {
    (name.starts_with("if") && name != "iff")
        || matches!(name, "else" | "fi" | "csname" | "expandafter" | "futurelet" | "@" | "catcode")
}
