//! A bracket that may hold the arguments of the name before it.

use crate::alphabet::{Delimiter, Separator};
use crate::syntax::Span;
use crate::term::{Form, Head, Pieces, Term};

/// With the scripts that follow it.
#[derive(Clone, Copy, Debug)]
pub struct Call<'t> {
    pub delimiter: Delimiter,
    pub inside: &'t Term,
    pub sub: &'t Term,
    pub sup: &'t [Term],
    pub span: Span,
}

impl<'t> Call<'t> {
    /// A round, square or curly bracket.
    pub fn of(term: &'t Term) -> Option<Self> {
        let (base, sub, sup) = term.unscripted();
        let Form::Bracket(delimiter @ (Delimiter::Round | Delimiter::Square | Delimiter::Curly)) =
            base.form()
        else {
            return None;
        };
        Some(Self { delimiter, inside: &base.children()[0], sub, sup, span: term.span() })
    }

    /// The bracket that the factors start with.
    pub fn at(factors: &'t [Term]) -> Option<Self> {
        Self::of(factors.first()?)
    }

    pub fn around(inside: &'t Term) -> Self {
        Self {
            delimiter: Delimiter::Round,
            inside,
            sub: Term::none(),
            sup: &[],
            span: inside.span(),
        }
    }

    /// What stands between commas, semicolons and bars.
    pub fn arguments(&self) -> Vec<&'t Term> {
        let parts =
            self.inside.split(Separator::Bar).iter().flat_map(|it| it.split(Separator::Semicolon));
        parts.flat_map(|it| it.split(Separator::Comma)).collect()
    }

    /// Whether it has a bar or a semicolon.
    pub fn is_conditional(&self) -> bool {
        matches!(self.inside.form(), Form::List(Separator::Bar | Separator::Semicolon))
    }

    pub fn has_bar(&self) -> bool {
        self.inside.form() == Form::List(Separator::Bar)
    }

    /// What stands before the first bar or semicolon: what a probability is the probability of.
    pub fn subject(&self) -> &'t Term {
        &self.inside.split(Separator::Bar)[0].split(Separator::Semicolon)[0]
    }

    pub fn subjects(&self) -> &'t [Term] {
        self.subject().split(Separator::Comma)
    }

    /// The arguments after the subjects.
    pub fn conditions(&self) -> Vec<&'t Term> {
        self.arguments().split_off(self.subjects().len())
    }

    /// Whether the bracket would make no sense as a factor: a list, or a lone name or number.
    pub fn holds_arguments(&self) -> bool {
        let is_lone = matches!(self.inside.form(), Form::Number(_) | Form::Operator(_))
            || Head::of(self.inside)
                .is_some_and(|head| head.sup.is_empty() || head.sup.raised().is_some());
        let groups_a_name = !self.sup.is_empty() && !self.inside.unscripted().2.is_empty();
        self.delimiter != Delimiter::Curly
            && (self.inside.has_separator() || (is_lone && !groups_a_name))
    }
}
