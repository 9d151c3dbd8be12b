//! Sides from LaTeX. A snippet keeps its terms, so whoever asks again gets the same ones.

use std::sync::{Arc, OnceLock};

use crate::source::Snippet;
use crate::syntax::{self, Block, Macros, Span, SyntaxError, WrittenSide};
use crate::term::{Side, Term};

/// What a snippet is bound to, in each of the ways in which it may be read.
#[derive(Default)]
struct Bound {
    whole: OnceLock<Piece>,
    block: OnceLock<Block<Piece>>,
    step: OnceLock<Block<Piece>>,
}

/// A side without its snippet, which holds it.
struct Piece {
    span: Span,
    term: Term,
    error: Option<Box<SyntaxError>>,
}

/// The chains of a document's formula.
pub fn block(snippet: &Arc<Snippet>) -> Block<Side> {
    sides(snippet, &snippet.derived::<Bound>().block, syntax::parse_block)
}

/// The chains of a step.
pub fn step(snippet: &Arc<Snippet>) -> Block<Side> {
    sides(snippet, &snippet.derived::<Bound>().step, syntax::parse_step)
}

fn sides(
    snippet: &Arc<Snippet>,
    known: &OnceLock<Block<Piece>>,
    parse: fn(&str, &Macros) -> Block,
) -> Block<Side> {
    let bind = || parse(&snippet.text, &snippet.macros).map(|it| Piece::of(snippet, it));
    known.get_or_init(bind).map(|piece| piece.side(snippet))
}

impl Side {
    /// The whole snippet as one side.
    pub fn parse(snippet: &Arc<Snippet>) -> Self {
        let whole = &snippet.derived::<Bound>().whole;
        whole.get_or_init(|| Piece::parse(snippet, snippet.whole())).side(snippet)
    }

    /// What stands at the span. Only text that is in no side yet, such as a sign, is parsed.
    pub fn at(snippet: &Arc<Snippet>, span: Span) -> Self {
        let Bound { whole, block, step } = snippet.derived();
        let blocks = [block, step].into_iter().filter_map(OnceLock::get);
        let pieces = blocks.flat_map(|it| &it.chains).flat_map(|it| &it.sides).chain(whole.get());
        match pieces.into_iter().find_map(|piece| piece.part(snippet, span)) {
            Some(side) => side,
            None if span == snippet.whole() => Self::parse(snippet),
            None => Piece::parse(snippet, span).side(snippet),
        }
    }

    /// Text that is offered in this side's place, as it will be read once it is typed there.
    pub fn read_back(&self, latex: String) -> Self {
        Self::parse(&self.snippet.variant(latex))
    }
}

impl Piece {
    fn parse(snippet: &Snippet, span: Span) -> Self {
        Self::of(snippet, &syntax::parse_row(&snippet.text, span, &snippet.macros))
    }

    fn of(snippet: &Snippet, side: &WrittenSide) -> Self {
        let (term, error) = (super::term(&side.nodes, &snippet.text), side.error.clone());
        Self { span: side.span, term, error: error.map(Box::new) }
    }

    fn side(&self, snippet: &Arc<Snippet>) -> Side {
        let (term, error) = (self.term.clone(), self.error.clone());
        Side { snippet: snippet.clone(), span: self.span, term, error }
    }

    /// Itself or an item of it, if that stands just there.
    fn part(&self, snippet: &Arc<Snippet>, span: Span) -> Option<Side> {
        if self.span == span {
            return Some(self.side(snippet));
        }
        let item = self.term.list().iter().find(|it| it.span() == span)?;
        Some(self.side(snippet).with(item.clone()))
    }
}
