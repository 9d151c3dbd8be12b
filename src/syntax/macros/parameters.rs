//! How a macro takes its arguments, in the notation of xparse.

use super::input::Input;
use crate::syntax::Span;
use crate::syntax::lexer::{self, Lexeme, Token};

#[derive(Clone, Debug)]
pub enum Parameter {
    Mandatory,
    /// A star or another token, which is there or not.
    Flag(String),
    Optional {
        /// The opening and the closing character.
        ends: [char; 2],
        default: Option<String>,
    },
    /// `e{^_}`: an argument after this character, if that comes next.
    Marked(char),
}

pub enum Argument<'a> {
    Written(Vec<Token<'a>>),
    /// From the definition, like an option's default.
    Text(&'a str),
}

pub const TRUE: &str = r"\BooleanTrue";
pub const ABSENT: &str = r"\NoValue";

/// Those of `\newcommand`.
pub fn counted(count: usize, default: Option<String>) -> Vec<Parameter> {
    let first = default.map(|text| Parameter::Optional { ends: ['[', ']'], default: Some(text) });
    first.into_iter().chain(std::iter::repeat(Parameter::Mandatory)).take(count).collect()
}

/// Those of an argument specification such as `s O{n} m`, unless it needs TeX to be run.
pub fn specified(text: &str) -> Option<Vec<Parameter>> {
    let mut input = Input::new(lexer::tokens(text, Span::new(0, text.len())));
    let source = |tokens: Vec<Token>| spelled(&tokens, text);
    let character = |input: &mut Input| source(input.argument()?).parse::<char>().ok();
    let mut parameters = Vec::new();
    while let Some(token) = input.argument() {
        let letter = source(token).parse::<char>().ok()?;
        let ends = match letter.to_ascii_lowercase() {
            'o' => ['[', ']'],
            'g' => ['{', '}'],
            'd' | 'r' => [character(&mut input)?, character(&mut input)?],
            _ => {
                match letter {
                    '+' | '!' => {}
                    'm' => parameters.push(Parameter::Mandatory),
                    's' => parameters.push(Parameter::Flag("*".into())),
                    't' => parameters.push(Parameter::Flag(source(input.argument()?))),
                    'e' => {
                        let marks = source(input.argument()?).replace(' ', "");
                        parameters.extend(marks.chars().map(Parameter::Marked));
                    }
                    _ => return None,
                }
                continue;
            }
        };
        let default = if letter.is_uppercase() { Some(source(input.argument()?)) } else { None };
        parameters.push(Parameter::Optional { ends, default });
    }
    Some(parameters)
}

/// The part of `text` that the tokens came from.
pub fn spelled(tokens: &[Token], text: &str) -> String {
    let span = tokens.iter().map(|token| token.span).reduce(Span::join);
    span.map_or("", |span| &text[span.range()]).to_owned()
}

impl<'a> Input<'a> {
    /// Takes the arguments of a call, unless a mandatory one is missing.
    pub(super) fn arguments(&mut self, parameters: &'a [Parameter]) -> Option<Vec<Argument<'a>>> {
        let mut arguments = Vec::new();
        let both_marked = |a: &Parameter, b: &Parameter| {
            matches!((a, b), (Parameter::Marked(_), Parameter::Marked(_)))
        };
        for run in parameters.chunk_by(both_marked) {
            let first = arguments.len();
            for parameter in run {
                arguments.push(self.argument_for(parameter)?);
            }
            // Marked arguments come in any order.
            for (parameter, argument) in run.iter().zip(&mut arguments[first..]) {
                if run.len() > 1 && matches!(argument, Argument::Text(_)) {
                    *argument = self.argument_for(parameter)?;
                }
            }
        }
        Some(arguments)
    }

    fn argument_for(&mut self, parameter: &'a Parameter) -> Option<Argument<'a>> {
        Some(match parameter {
            Parameter::Mandatory => Argument::Written(self.argument()?),
            Parameter::Marked(mark) if self.skip(*mark) => Argument::Written(self.argument()?),
            Parameter::Marked(_) => Argument::Text(ABSENT),
            Parameter::Flag(flag) => {
                let wanted = lexer::tokens(flag, Span::new(0, flag.len())).first()?.lexeme;
                let is_there = self.peek() == Some(wanted) && self.take().is_some();
                Argument::Text(if is_there { TRUE } else { r"\BooleanFalse" })
            }
            Parameter::Optional { ends, default } => {
                let written = match *ends {
                    ['{', _] => self.adjacent_group(),
                    [open, close] if self.peek() == Some(Lexeme::Char(open)) => {
                        self.enclosed(Lexeme::Char(close))
                    }
                    _ => None,
                };
                let otherwise = Argument::Text(default.as_deref().unwrap_or(ABSENT));
                written.map_or(otherwise, Argument::Written)
            }
        })
    }
}
