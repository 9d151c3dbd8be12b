//! The commands that define macros, and how their definitions are written.

use super::input::Input;
use crate::syntax::lexer::{Lexeme, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definer {
    /// `\def\name#1{…}`.
    Primitive,
    /// `\let\name\other`.
    Alias,
    /// `{\name}[count][default]{body}`.
    Command,
    /// `{\name}{specification}{body}`.
    DocumentCommand,
    Operator,
    /// `{\name}{left}{right}`.
    Paired,
    /// `{\name}[count]{left}{right}{body}`.
    PairedWithBody,
    /// `{\name}[count]{before}{left}{right}{after}{body}`.
    PairedWithAll,
    /// `{name}[count][default]{begin}{end}`.
    Environment,
    /// `{name}{specification}{begin}{end}`.
    DocumentEnvironment,
    /// `{name}[count][default]{body}`, with the content at `\BODY`.
    Environ,
}

impl Definer {
    /// `name` has no backslash.
    #[rustfmt::skip]
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "def" | "gdef" | "edef" | "xdef" => Self::Primitive,
            "let" | "NewCommandCopy" | "RenewCommandCopy" | "DeclareCommandCopy" | "LetLtxMacro" => {
                Self::Alias
            }
            "newcommand" | "renewcommand" | "providecommand" | "DeclareRobustCommand"
            | "newrobustcmd" | "renewrobustcmd" | "providerobustcmd" | "newmathcommand" => Self::Command,
            "DeclareMathOperator" | "newoperator" => Self::Operator,
            "DeclarePairedDelimiter" => Self::Paired,
            "DeclarePairedDelimiterX" => Self::PairedWithBody,
            "DeclarePairedDelimiterXPP" => Self::PairedWithAll,
            "newenvironment" | "renewenvironment" => Self::Environment,
            "NewEnviron" | "RenewEnviron" => Self::Environ,
            _ => {
                let verbs = ["New", "Renew", "Provide", "Declare"];
                match verbs.iter().find_map(|verb| name.strip_prefix(verb))? {
                    "DocumentCommand" | "ExpandableDocumentCommand" => Self::DocumentCommand,
                    "DocumentEnvironment" => Self::DocumentEnvironment,
                    _ => return None,
                }
            }
        })
    }

    /// How many mandatory arguments follow the name.
    pub fn groups(self) -> usize {
        match self {
            Self::Primitive | Self::Alias | Self::Command | Self::Operator | Self::Environ => 1,
            Self::DocumentCommand | Self::Paired | Self::Environment => 2,
            Self::PairedWithBody | Self::DocumentEnvironment => 3,
            Self::PairedWithAll => 5,
        }
    }
}

/// A definition as it was written.
pub struct Statement<'a> {
    pub definer: Definer,
    pub name: Vec<Token<'a>>,
    pub count: usize,
    pub default: Option<Vec<Token<'a>>>,
    pub groups: Vec<Vec<Token<'a>>>,
    /// Its parameters are delimited by other text.
    pub delimited: bool,
}

impl<'a> Statement<'a> {
    /// The command that it defines, unless that is an environment.
    pub fn command(&self) -> Option<&'a str> {
        self.name.iter().find_map(|token| match token.lexeme {
            Lexeme::Command(name) => Some(name),
            _ => None,
        })
    }
}

impl<'a> Input<'a> {
    /// Takes the definition that `command` starts, if it starts one.
    pub fn statement(&mut self, command: &str) -> Option<Statement<'a>> {
        let definer = Definer::named(command)?;
        self.skip('*');
        let name = self.argument()?;
        let (mut count, mut default, mut delimited) = (0, None, false);
        if definer == Definer::Primitive {
            while self.peek()? != Lexeme::Open {
                match self.take()?.lexeme {
                    Lexeme::Parameter(number) => count = number,
                    _ => delimited = true,
                }
            }
        } else if definer == Definer::Alias {
            self.skip('=');
        } else if definer != Definer::Paired
            && let Some(digits) = self.optional()
        {
            count = digits.iter().find_map(|token| match token.lexeme {
                Lexeme::Char(digit) => digit.to_digit(10).map(|count| count as usize),
                _ => None,
            })?;
            default = self.optional();
        }
        let groups = (0..definer.groups()).map(|_| self.argument()).collect::<Option<_>>()?;
        Some(Statement { definer, name, count, default, groups, delimited })
    }
}
