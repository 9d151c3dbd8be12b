//! Terms with the text that they came from, and the links between them.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use crate::alphabet::Sign;
use crate::source::{Place, Quotes, Snippet};
use crate::syntax::{Span, SyntaxError};
use crate::term::Term;

/// A bound piece of a snippet.
#[derive(Clone, Debug)]
pub struct Side {
    pub snippet: Arc<Snippet>,
    pub span: Span,
    /// Empty if its brackets do not match. Any other error is an opaque node in it.
    pub term: Term,
    pub error: Option<Box<SyntaxError>>,
}

/// A side's error, for the stages that know nothing of syntax.
pub struct Unparsed<'s> {
    pub trouble: Trouble,
    pub message: &'s str,
    pub place: Place,
}

pub enum Trouble {
    Malformed,
    Unsupported,
    PastLimit,
}

impl Side {
    pub fn unparsed(&self) -> Option<Unparsed<'_>> {
        let error = self.error()?;
        let trouble = match () {
            _ if error.is_malformed() => Trouble::Malformed,
            _ if error.is_limit() => Trouble::PastLimit,
            _ => Trouble::Unsupported,
        };
        Some(Unparsed { trouble, message: &error.message, place: self.snippet.place(error.span) })
    }

    pub fn error(&self) -> Option<&SyntaxError> {
        self.error.as_deref()
    }

    pub fn error_mut(&mut self) -> Option<&mut SyntaxError> {
        self.error.as_deref_mut()
    }

    pub fn place(&self) -> Place {
        self.snippet.place(self.span)
    }

    pub fn quotes(&self) -> Quotes<'_> {
        Quotes::of(&self.snippet)
    }

    pub fn text(&self) -> &str {
        self.snippet.text.get(self.span.range()).unwrap_or_default()
    }

    /// A part of this side, or a term that is made of its parts, as a side of its own.
    pub fn with(&self, term: Term) -> Self {
        let span = if term.is_empty() { self.span } else { term.span() };
        Self { term, span, ..self.clone() }
    }

    /// A term that stands in no text. Messages quote its spelling, at the snippet's place.
    pub fn built(beside: &Snippet, term: &Term) -> Self {
        let snippet = beside.variant(term.to_string());
        let span = snippet.whole();
        Self { snippet, span, term: term.placed_at(span), error: None }
    }

    /// Whether both are the same piece of the same text.
    pub fn is_at(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.snippet.file, &other.snippet.file)
            && self.place().range == other.place().range
    }
}

/// By all that a reading depends on, and no place.
impl Hash for Side {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.error() {
            None => self.term.identity().hash(state),
            Some(error) => (self.text(), &error.message).hash(state),
        }
    }
}

/// One relation between two neighbours in a chain.
#[derive(Clone, Debug, Hash)]
pub struct Link {
    pub left: Side,
    pub sign: Sign,
    pub right: Side,
    /// The chain's first side, which may say what `+ const` is relative to.
    pub head: Side,
    /// Names, or lists of them, that the author gave for that.
    pub wrt: Vec<Side>,
}

/// A relation that a document states, and on which a link may rest.
#[derive(Clone, Debug, Hash)]
pub struct Stated {
    pub left: Side,
    pub sign: Sign,
    pub right: Side,
}
