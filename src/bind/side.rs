//! Sides from LaTeX.

use std::sync::Arc;

use crate::source::Snippet;
use crate::syntax::{self, Row, Span, SyntaxError, WrittenSide};
use crate::term::Side;

impl Side {
    pub fn new(snippet: &Arc<Snippet>, written: &WrittenSide) -> Self {
        Self::of(snippet, written.span, &written.nodes)
    }

    /// The whole snippet as one side.
    pub fn parse(snippet: &Arc<Snippet>) -> Self {
        Self::parse_part(snippet, snippet.whole())
    }

    pub fn parse_part(snippet: &Arc<Snippet>, span: Span) -> Self {
        let nodes = syntax::parse_row(&snippet.text, span, &snippet.macros);
        let span = match &nodes {
            Ok(row) if !row.is_empty() => Span::of(row),
            _ => span,
        };
        Self::of(snippet, span, &nodes)
    }

    /// Other LaTeX, which stands for this side in every message.
    pub fn variant(&self, latex: String) -> Self {
        Self::parse(&self.snippet.variant(latex))
    }

    fn of(snippet: &Arc<Snippet>, span: Span, nodes: &Result<Row, SyntaxError>) -> Self {
        let term = super::term(nodes.as_deref().unwrap_or_default(), &snippet.text);
        Self {
            snippet: snippet.clone(),
            span,
            term,
            error: nodes.as_ref().err().cloned().map(Box::new),
        }
    }
}
