//! A snippet for the stages that work on terms: they may cite its text, and cannot look into it.

use std::sync::{Arc, LazyLock};

use super::{Place, Snippet};
use crate::syntax::{self, Span};

#[derive(Clone, Copy)]
pub struct Quotes<'s>(&'s Snippet);

impl<'s> Quotes<'s> {
    pub fn of(snippet: &'s Snippet) -> Self {
        Self(snippet)
    }

    /// For what stands in no formula.
    pub fn none() -> Self {
        static EMPTY: LazyLock<Arc<Snippet>> = LazyLock::new(Snippet::empty);
        Self(&EMPTY)
    }

    pub fn place(self, span: Span) -> Place {
        self.0.place(span)
    }

    /// A piece as its author typed it.
    pub fn in_full(self, span: Span) -> String {
        self.text(span).to_owned()
    }

    /// The same on one line, and cut short.
    pub fn excerpt(self, span: Span) -> String {
        syntax::excerpt(self.text(span))
    }

    /// That in backticks.
    pub fn quote(self, span: Span) -> String {
        format!("`{}`", self.excerpt(span))
    }

    /// The same without the plus that joins a term to the one before.
    pub fn quote_unsigned(self, span: Span) -> String {
        let is_joined = self.text(span).starts_with('+');
        self.quote(Span::new(span.start + usize::from(is_joined), span.end))
    }

    fn text(self, span: Span) -> &'s str {
        self.0.text.get(span.range()).unwrap_or_default()
    }
}
