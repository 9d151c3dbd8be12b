//! The tokens that are still to be expanded, and how calls and definitions are taken off them.

use super::{Definition, MAX_EXPANSION, is_programming, packages};
use crate::syntax::Span;
use crate::syntax::lexer::{self, Lexeme, Refusal, Token};

enum Argument<'a> {
    Written(Vec<Token<'a>>),
    /// From the definition, like an option's default.
    Text(&'a str),
}

/// The body with its arguments put in. Its own tokens take the span of the call.
fn filled<'a>(
    body: &'a str,
    arguments: &[Argument<'a>],
    span: Span,
    room: usize,
) -> Result<Vec<Token<'a>>, Refusal> {
    let lex = |text: &'a str| {
        lexer::tokens(text, Span::new(0, text.len()))
            .into_iter()
            .map(|token| Token { span, ..token })
    };
    let mut tokens = Vec::new();
    for token in lex(body) {
        match token.lexeme {
            Lexeme::Parameter(number) => match arguments.get(number - 1) {
                Some(Argument::Written(argument)) => tokens.extend(argument),
                Some(Argument::Text(text)) => tokens.extend(lex(text)),
                None => return Err(Refusal::Programming),
            },
            Lexeme::Command(name) if is_programming(name) => return Err(Refusal::Programming),
            _ => tokens.push(token),
        }
        if tokens.len() >= room {
            break;
        }
    }
    if tokens.len() < room { Ok(tokens) } else { Err(Refusal::TooLarge) }
}

/// A definition as it was written.
#[derive(Default)]
pub struct Statement<'a> {
    pub name: &'a str,
    pub parameters: usize,
    pub default: Option<Vec<Token<'a>>>,
    pub body: Vec<Token<'a>>,
    pub closer: Vec<Token<'a>>,
    /// Its parameters are delimited by other text.
    pub delimited: bool,
}

pub struct Input<'a> {
    /// The next token is the last.
    pub pending: Vec<Token<'a>>,
    /// Where the tokens taken so far end.
    pub end: usize,
}

impl<'a> Input<'a> {
    pub fn new(mut tokens: Vec<Token<'a>>) -> Self {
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

    pub fn drop_within(&mut self, span: Span) {
        while self.pending.pop_if(|token| token.span.end <= span.end).is_some() {}
    }

    /// Takes the next token, and all up to `closer` outside braces; gives what lay between.
    fn enclosed(&mut self, closer: Lexeme) -> Option<Vec<Token<'a>>> {
        let opener = self.pending.last()?.lexeme;
        let (mut depth, mut inner) = (0_usize, 0_usize);
        let length = self.pending.iter().rev().skip(1).take(MAX_EXPANSION).position(|token| {
            let found = depth == 0 && inner == 0 && token.lexeme == closer;
            match token.lexeme {
                Lexeme::Open => depth += 1,
                Lexeme::Close => depth = depth.saturating_sub(1),
                other if depth == 0 && other == closer => inner = inner.saturating_sub(1),
                other if depth == 0 && other == opener => inner += 1,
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
    pub(super) fn call(
        &mut self,
        definition: &'a Definition,
        start: usize,
        room: usize,
    ) -> Result<Vec<Token<'a>>, Refusal> {
        let (text, arguments) = match definition {
            Definition::Body { text, parameters, default } => {
                let first = default.as_deref().map(|default| {
                    Some(self.optional().map_or(Argument::Text(default), Argument::Written))
                });
                let rest = usize::from(first.is_some())..*parameters;
                let rest = rest.map(|_| self.argument().map(Argument::Written));
                first.into_iter().chain(rest).collect::<Option<_>>().map(|all| (&**text, all))
            }
            Definition::Paired(text) => {
                self.skip('*');
                self.optional();
                self.argument().map(|only| (&**text, vec![Argument::Written(only)]))
            }
            Definition::Variable(name) => self.variable_call(name),
            Definition::BuiltIn(_) | Definition::Programming => return Err(Refusal::Programming),
        }
        .ok_or(Refusal::MissingArgument)?;
        filled(text, &arguments, Span::new(start, self.end), room)
    }

    /// Takes the arguments of `\qty` or `\pdv`, and gives the body that goes with them.
    fn variable_call(&mut self, name: &str) -> Option<(&'a str, Vec<Argument<'a>>)> {
        self.skip('*');
        let Some(sign) = packages::differential(name) else {
            let (opener, closer) = match self.peek()? {
                Lexeme::Open => ('{', Lexeme::Close),
                Lexeme::Char('(') => ('(', Lexeme::Char(')')),
                Lexeme::Char('[') => ('[', Lexeme::Char(']')),
                Lexeme::Char(other) => (other, Lexeme::Char(other)),
                _ => return None,
            };
            return Some((
                packages::fenced(name, opener)?,
                vec![Argument::Written(self.enclosed(closer)?)],
            ));
        };
        let order = self.optional().unwrap_or_default();
        let mut arguments = vec![
            Argument::Text(sign),
            Argument::Written(order),
            Argument::Written(self.argument()?),
        ];
        while arguments.len() < 5
            && self.pending.last().is_some_and(|next| next.lexeme == Lexeme::Open)
        {
            arguments.push(Argument::Written(self.argument()?));
        }
        Some((packages::derivative(arguments.len() - 2)?, arguments))
    }

    /// Takes the definition that `definer` starts, if it starts one.
    pub fn statement(&mut self, definer: &str) -> Option<Statement<'a>> {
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
