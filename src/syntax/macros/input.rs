//! The tokens that are still to be expanded, and how calls and definitions are taken off them.

use super::parameters::{ABSENT, Argument, TRUE};
use super::{Definition, MAX_EXPANSION, Wanted, is_programming, packages};
use crate::syntax::Span;
use crate::syntax::lexer::{self, Lexeme, Refusal, Token};
use crate::syntax::vocabulary::{self, Entry};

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

/// Whether the first of these tokens is, or starts, something that can be an argument.
pub fn starts_argument<'a>(tokens: impl Iterator<Item = &'a Token<'a>>) -> bool {
    match tokens.map(|token| token.lexeme).find(|lexeme| *lexeme != Lexeme::Space) {
        Some(Lexeme::Char('_' | '^' | '&' | '(' | ')' | ']') | Lexeme::Close) | None => false,
        Some(Lexeme::Command("left" | "right" | "\\")) => false,
        Some(Lexeme::Command(name)) => !vocabulary::command(name).is_some_and(|entry| {
            entry.needs_argument() || matches!(entry, Entry::Open(_) | Entry::Close(_))
        }),
        _ => true,
    }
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

    pub(super) fn peek(&mut self) -> Option<Lexeme<'a>> {
        while self.pending.pop_if(|token| token.lexeme == Lexeme::Space).is_some() {}
        self.pending.last().map(|token| token.lexeme)
    }

    pub(super) fn take(&mut self) -> Option<Token<'a>> {
        let token = self.pending.pop()?;
        self.end = self.end.max(token.span.end);
        Some(token)
    }

    pub(super) fn skip(&mut self, symbol: char) -> bool {
        self.peek() == Some(Lexeme::Char(symbol)) && self.take().is_some()
    }

    pub fn drop_within(&mut self, span: Span) {
        while self.pending.pop_if(|token| token.span.end <= span.end).is_some() {}
    }

    /// Takes the next token, and all up to `closer` outside braces; gives what lay between.
    pub(super) fn enclosed(&mut self, closer: Lexeme) -> Option<Vec<Token<'a>>> {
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

    pub(super) fn argument(&mut self) -> Option<Vec<Token<'a>>> {
        match self.peek()? {
            Lexeme::Open => self.enclosed(Lexeme::Close),
            Lexeme::Close => None,
            _ => Some(vec![self.take()?]),
        }
    }

    pub(super) fn optional(&mut self) -> Option<Vec<Token<'a>>> {
        (self.peek()? == Lexeme::Char('[')).then(|| self.enclosed(Lexeme::Char(']')))?
    }

    /// The group that follows with no space between.
    pub(super) fn adjacent_group(&mut self) -> Option<Vec<Token<'a>>> {
        (self.pending.last()?.lexeme == Lexeme::Open).then(|| self.argument())?
    }

    /// Whether `[2](` or the like comes next.
    pub(super) fn is_at_power(&self) -> bool {
        const LONGEST: usize = 8;
        let mut ahead = self.pending.iter().rev().take(LONGEST).map(|token| token.lexeme);
        ahead.next() == Some(Lexeme::Char('['))
            && ahead.any(|lexeme| lexeme == Lexeme::Char(']'))
            && ahead.next() == Some(Lexeme::Char('('))
    }

    /// Takes the `{name}` after `\begin` or `\end`, if `find` makes something of it.
    pub(super) fn environment<T>(&mut self, find: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        (self.peek()? == Lexeme::Open).then_some(())?;
        let letters = self.pending.iter().rev().skip(1).map_while(|token| match token.lexeme {
            Lexeme::Char(letter) => Some(letter),
            _ => None,
        });
        let found = find(&letters.collect::<String>())?;
        self.argument().map(|_| found)
    }

    /// Takes the arguments of `\IfBooleanTF` or its like, and gives the branch that holds.
    fn test(&mut self, wanted: Wanted, branches: &str) -> Option<(&'a str, Vec<Argument<'a>>)> {
        let mut tested = self.argument()?;
        tested.retain(|token| token.lexeme != Lexeme::Space);
        let is = |command: &str| matches!(tested[..], [only] if only.lexeme == Lexeme::Command(&command[1..]));
        let holds = match wanted {
            Wanted::True => is(TRUE),
            Wanted::Value => !is(ABSENT),
            Wanted::NoValue => is(ABSENT),
            Wanted::Blank => tested.is_empty(),
        };
        let mut taken = Vec::new();
        for branch in branches.chars() {
            let tokens = self.argument()?;
            if holds == (branch == 'T') {
                taken = tokens;
            }
        }
        Some(("#1", vec![Argument::Written(taken)]))
    }

    /// Takes a call's arguments, and gives its body if that is shorter than `room`.
    pub(super) fn call(
        &mut self,
        definition: &'a Definition,
        start: usize,
        room: usize,
    ) -> Result<Vec<Token<'a>>, Refusal> {
        let (text, arguments) = match definition {
            Definition::Body { text, parameters } => {
                self.arguments(parameters).map(|arguments| (&**text, arguments))
            }
            Definition::Test { wanted, branches } => self.test(*wanted, branches),
            Definition::WithPower(text) => {
                self.optional().map(|power| (&**text, vec![Argument::Written(power)]))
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
            let is_size = |token: &mut Token| {
                matches!(token.lexeme, Lexeme::Command("big" | "Big" | "bigg" | "Bigg"))
            };
            self.pending.pop_if(is_size);
            let (opener, closer) = match self.peek()? {
                Lexeme::Open => ('{', Lexeme::Close),
                Lexeme::Char('(') => ('(', Lexeme::Char(')')),
                Lexeme::Char('[') => ('[', Lexeme::Char(']')),
                Lexeme::Char(other) => (other, Lexeme::Char(other)),
                _ => return None,
            };
            let inside = Argument::Written(self.enclosed(closer)?);
            // The `\qty` of siunitx has a number and a unit, perhaps after its options.
            if name == "qty"
                && "[{".contains(opener)
                && let Some(next) = self.adjacent_group()
            {
                let next = Argument::Written(next);
                return Some(match (opener, self.adjacent_group().map(Argument::Written)) {
                    ('[', Some(unit)) => (r"\SI{#1}{#2}", vec![next, unit]),
                    ('[', None) => ("[#1]{#2}", vec![inside, next]),
                    (_, None) => (r"\SI{#1}{#2}", vec![inside, next]),
                    (_, Some(more)) => (r"\SI{#1}{#2}{#3}", vec![inside, next, more]),
                });
            }
            return Some((packages::fenced(name, opener)?, vec![inside]));
        };
        let order = self.optional().unwrap_or_default();
        let mut arguments = vec![
            Argument::Text(sign),
            Argument::Written(order),
            Argument::Written(self.argument()?),
        ];
        while arguments.len() < 5
            && let Some(group) = self.adjacent_group()
        {
            arguments.push(Argument::Written(group));
        }
        Some((packages::derivative(arguments.len() - 2)?, arguments))
    }
}
