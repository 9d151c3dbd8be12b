//! How independence is written: `X \perp (Y, Z) \mid W`.

use crate::alphabet::{Delimiter, Mark, Separator};
use crate::syntax::Span;
use crate::term::{Form, Pieces, Term, statistics};

/// The groups are mutually independent, given the rest.
#[derive(Clone, Debug, PartialEq)]
pub struct Independence {
    pub groups: Vec<Vec<Term>>,
    pub given: Vec<Term>,
}

impl Independence {
    pub fn of(term: &Term) -> Option<Self> {
        let pieces = term.has_mark(Mark::Perp).then(|| term.pieces())?;
        let mut parts = pieces.split(|it| it.is_separator(Separator::Bar));
        let (groups, given) = (parts.next()?, parts.next());
        // `\perp\!\!\!\perp` is one sign.

        let groups = groups.split(is_sign).filter(|it| !it.is_empty());
        let groups: Vec<_> = groups.map(variables).collect::<Option<_>>()?;
        let given = given.map_or(Some(Vec::new()), variables)?;
        (groups.len() > 1 && parts.next().is_none()).then_some(Self { groups, given })
    }

    pub fn has_doubled_sign(term: &Term) -> bool {
        term.pieces().windows(2).any(|pair| pair.iter().all(is_sign))
    }

    pub fn term(&self, span: Span) -> Term {
        let list = |variables: &Vec<Term>| match Term::listed(
            variables.iter().flat_map(Term::list).cloned(),
        ) {
            one if !one.has_separator() => one,
            several => several.bracketed(span),
        };
        let groups: Vec<_> = self.groups.iter().map(|it| vec![list(it)]).collect();
        let groups = Term::product(groups.join(&Term::leaf(Form::Mark(Mark::Perp), span)));
        let given = Some(list(&self.given)).filter(|it| !it.is_empty());
        Term::gathered(Form::List(Separator::Bar), [groups].into_iter().chain(given))
    }
}

fn is_sign(piece: &Term) -> bool {
    piece.form() == Form::Mark(Mark::Perp)
}

/// A list, in brackets or not.
fn variables(pieces: &[Term]) -> Option<Vec<Term>> {
    if let [only] = pieces
        && let Some(inside) = only.inside(Delimiter::Round).or(only.inside(Delimiter::Curly))
    {
        return variables(&inside.pieces());
    }
    let items = pieces.split(|it| it.is_separator(Separator::Comma));
    let items: Vec<_> = items.map(Pieces::joined).collect();
    items.iter().all(|it| !it.is_empty() && !it.has_separator()).then(|| statistics::events(&items))
}
