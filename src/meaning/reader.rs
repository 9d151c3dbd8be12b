//! The state of one reading of one link.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::calculus::Calculus;
use super::choices::Choices;
use super::guessed::Guessed;
use super::names::entry::Entry;
use super::names::index::Ranged;
use super::sizes::Sizes;
use super::written::name::Name;
use super::{Fault, FaultKind, Scope, Side, UsedDefinition};
use crate::expr::{Arena, Id, SymbolId};
use crate::source::Snippet;
use crate::syntax::{Node, Span, excerpt};

/// Factors read for one link, definitions included.
const MOST_STEPS: usize = 50_000;
/// Brackets, operators and definitions within each other.
const DEEPEST_NESTING: usize = 200;
/// Operations in one link's typed expression.
const MOST_NODES: usize = 100_000;

pub type Read<T = Id> = Result<T, Fault>;

/// A bound index or a definition's parameter.
#[derive(Clone, Debug)]
pub struct Local {
    pub name: Name,
    pub value: Id,
    /// It stands for a symbol of the scope, so the definitions that use that symbol see it too.
    pub overrides: bool,
    pub used: bool,
}

/// A definition at its arguments, under the overrides in force.
pub type Instance = (*const Entry, Vec<Id>, String);

pub struct Reader<'s> {
    pub arena: Arena,
    pub scope: &'s Scope,
    /// The text that spans refer to just now: the link's, or a definition's.
    pub snippet: Arc<Snippet>,
    pub locals: Vec<Local>,
    /// Locals below this belong to whoever used the definition being unfolded.
    pub first_visible_local: usize,
    pub ranged: Vec<Ranged>,
    pub sizes: Sizes,
    pub symbols: FxHashMap<Name, SymbolId>,
    pub unfolding: Vec<Arc<Entry>>,
    pub unfolded: FxHashMap<Instance, Id>,
    pub definitions: Vec<UsedDefinition>,
    pub choices: Choices,
    pub guessed: Guessed,
    pub calculus: Calculus,
    pub spaces: super::operators::Spaces,
    /// See [`Claim::modelled`](crate::expr::Claim::modelled).
    pub modelled: bool,
    pub assumptions: Vec<String>,
    pub confirm_only: Option<String>,
    /// What was read as an entry but may be a block of unknown size, quoted.
    pub possible_block: Option<String>,
    /// The resolved tree, where one is wanted.
    pub tree: Option<super::resolved::Tree>,
    pub steps: usize,
    depth: usize,
}

impl<'s> Reader<'s> {
    pub fn new(scope: &'s Scope, snippet: &Arc<Snippet>) -> Self {
        Self {
            arena: Arena::default(),
            scope,
            snippet: snippet.clone(),
            locals: Vec::new(),
            first_visible_local: 0,
            ranged: Vec::new(),
            sizes: Sizes::default(),
            symbols: FxHashMap::default(),
            unfolding: Vec::new(),
            unfolded: FxHashMap::default(),
            definitions: Vec::new(),
            choices: Choices::default(),
            guessed: Guessed::default(),
            calculus: Calculus::default(),
            spaces: Default::default(),
            modelled: false,
            assumptions: Vec::new(),
            confirm_only: None,
            possible_block: None,
            tree: None,
            steps: 0,
            depth: 0,
        }
    }

    /// Reads a side's nodes with its snippet as the current text.
    pub fn within<T>(
        &mut self,
        side: &Side,
        read: impl FnOnce(&mut Self, &[Node]) -> Read<T>,
    ) -> Read<T> {
        side.check_syntax()?;
        let outer = std::mem::replace(&mut self.snippet, side.snippet.clone());
        let result = if side.row().is_empty() {
            Err(self.malformed(side.span, "a side is empty"))
        } else {
            let row = self.as_the_document_means(side.row());
            read(self, &row)
        };
        self.snippet = outer;
        result
    }

    /// Reads with further names in force.
    pub fn with_locals<T>(
        &mut self,
        locals: impl IntoIterator<Item = Local>,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<T> {
        let outer = self.locals.len();
        self.locals.extend(locals);
        let result = read(self);
        self.locals.truncate(outer);
        result
    }

    /// The position of the local that a name means here.
    pub fn local(&self, name: &Name) -> Option<usize> {
        let visible = |at: usize, local: &Local| at >= self.first_visible_local || local.overrides;
        self.locals
            .iter()
            .enumerate()
            .rposition(|(at, local)| local.name == *name && visible(at, local))
    }

    /// Counts a step and a level of nesting against their limits.
    pub fn nested<T>(&mut self, span: Span, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.steps += 1;
        if self.depth >= DEEPEST_NESTING {
            let message = format!(
                "the formula and its definitions are nested \
                 past the limit of {DEEPEST_NESTING} levels"
            );
            return Err(self.unsupported(span, message));
        }
        if self.steps > MOST_STEPS || self.arena.node_count() > MOST_NODES {
            let message = format!(
                "with its definitions unfolded, the link is \
                 past the limit of {MOST_STEPS} factors or {MOST_NODES} operations"
            );
            return Err(self.unsupported(span, message));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// The author's text in backticks, on one line and cut short.
    pub fn quote(&self, span: Span) -> String {
        format!("`{}`", excerpt(self.snippet.text.get(span.range()).unwrap_or_default()))
    }

    pub fn fault(&self, kind: FaultKind, span: Span, message: impl Into<String>) -> Fault {
        Fault { kind, message: message.into(), place: self.snippet.place(span) }
    }

    /// Wrong whatever the symbols are. Only a step file can be so sure of more than its brackets:
    /// a document's formulas may be fragments.
    pub fn malformed(&self, span: Span, message: impl Into<String>) -> Fault {
        self.fault(
            if self.scope.is_open() { FaultKind::Unsupported } else { FaultKind::Malformed },
            span,
            message,
        )
    }

    pub fn unsupported(&self, span: Span, message: impl Into<String>) -> Fault {
        self.fault(FaultKind::Unsupported, span, message)
    }

    /// Notation that derivcheck does not read.
    pub fn unreadable(&self, span: Span) -> Fault {
        self.unsupported(
            span,
            format!("derivcheck does not know what {} means here", self.quote(span)),
        )
    }
}
