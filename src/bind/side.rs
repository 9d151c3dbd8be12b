//! Sides from LaTeX. A snippet keeps its terms, so whoever asks again gets the same ones.

use std::sync::{Arc, OnceLock};

use crate::source::Snippet;
use crate::syntax::{self, Block, Macros, Row, Span, SyntaxError};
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
    let bind =
        || parse(&snippet.text, &snippet.macros).map(|it| Piece::of(snippet, it.span, &it.nodes));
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

    /// Other LaTeX, which stands for this side in every message.
    pub fn variant(&self, latex: String) -> Self {
        Self::parse(&self.snippet.variant(latex))
    }
}

impl Piece {
    fn parse(snippet: &Snippet, span: Span) -> Self {
        let nodes = syntax::parse_row(&snippet.text, span, &snippet.macros);
        let span = match &nodes {
            Ok(row) if !row.is_empty() => Span::of(row),
            _ => span,
        };
        Self::of(snippet, span, &nodes)
    }

    fn of(snippet: &Snippet, span: Span, nodes: &Result<Row, SyntaxError>) -> Self {
        let term = super::term(nodes.as_deref().unwrap_or_default(), &snippet.text);
        Self { span, term, error: nodes.as_ref().err().cloned().map(Box::new) }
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
