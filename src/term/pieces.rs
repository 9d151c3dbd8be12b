//! Questions about terms that stand side by side, as the pieces of a superscript do.

use crate::alphabet::{Delimiter, Mark, Operator};
use crate::syntax::Span;
use crate::term::{Label, Stem, Term, scripts};

pub trait Pieces {
    fn span(&self) -> Span;
    /// As one term. A sign that follows a value starts another term of a sum.
    fn joined(&self) -> Term;
    fn label(&self) -> Label;
    fn whole_number(&self) -> Option<i64>;
    fn mentions(&self, stem: &Stem) -> bool;
    fn leading_primes(&self) -> usize;
    /// The inside of the bracket that opens a superscript.
    fn raised(&self) -> Option<&Term>;
}

impl Pieces for [Term] {
    fn span(&self) -> Span {
        self.iter()
            .filter(|it| !it.is_empty())
            .map(Term::span)
            .reduce(Span::join)
            .unwrap_or_default()
    }

    fn joined(&self) -> Term {
        let terms = self.chunk_by(|before, next| !next.is_sign() || before.operator().is_some());
        Term::sum(terms.map(|factors| Term::product(factors.iter().cloned())))
    }

    fn label(&self) -> Label {
        match self {
            [] => Label::default(),
            [only] => only.label(),
            _ => scripts::spelled(&self.iter().flat_map(Term::pieces).collect::<Vec<_>>()).into(),
        }
    }

    fn whole_number(&self) -> Option<i64> {
        match self {
            [only] => only.whole_number(),
            [sign, number] if number.is_number() => match sign.operator()? {
                Operator::Plus => number.whole_number(),
                Operator::Minus => number.whole_number().map(|it| -it),
                _ => None,
            },
            _ => None,
        }
    }

    fn mentions(&self, stem: &Stem) -> bool {
        self.iter().any(|piece| piece.mentions(stem))
    }

    fn leading_primes(&self) -> usize {
        self.iter().take_while(|piece| piece.is_mark(Mark::Prime)).count()
    }

    fn raised(&self) -> Option<&Term> {
        let first = self.first()?;
        first.inside(Delimiter::Round).or(first.inside(Delimiter::Square))
    }
}
