//! All that a term is read in: the scope, the link, and the names that are bound around it. It never
//! changes. A binder makes another for its operand, so nothing has to be put back.

use std::borrow::Cow;
use std::sync::Arc;

use crate::expr::Id;
use crate::infer::guesses::opinions::Opinions;
use crate::infer::whole_link::WholeLink;
use crate::infer::{Dialect, Entry, Scope};
use crate::source::{Quotes, Values};
use crate::term::Name;

pub struct Env<'e> {
    pub scope: &'e Scope,
    pub dialect: Dialect,
    pub link: &'e WholeLink,
    /// What messages quote: the link's text, or a definition's.
    pub quotes: Quotes<'e>,
    pub locals: Cow<'e, [Local]>,
    /// Locals below this belong to whoever used the definition being unfolded.
    pub first_visible_local: usize,
    /// The definitions that the term stands in, the outermost first.
    pub unfolding: Cow<'e, [Arc<Entry>]>,
    /// The sizes and symbols in whose declarations it stands.
    pub declaring: Cow<'e, [Name]>,
    /// In a kind or a limit, a letter is a size before it is a symbol.
    pub prefers_sizes: bool,
    /// In a distribution, a density needs no variable.
    pub is_in_law: bool,
    pub(super) opinions: &'e Opinions,
}

/// A bound index or a definition's parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Local {
    pub name: Name,
    pub value: Id,
    /// It stands for a symbol of the scope, so the definitions that use that symbol see it too.
    pub overrides: bool,
}

/// What the outermost [`Env`] borrows beside its scope.
#[derive(Default)]
pub struct Ground {
    no_link: WholeLink,
    pub opinions: Opinions,
}

impl Ground {
    /// For a formula that stands by itself.
    pub fn env<'e>(&'e self, scope: &'e Scope, quotes: Quotes<'e>) -> Env<'e> {
        Env {
            scope,
            dialect: scope.guesser.as_ref().map(|guesser| guesser.dialect()).unwrap_or_default(),
            link: &self.no_link,
            quotes,
            locals: Cow::default(),
            first_visible_local: 0,
            unfolding: Cow::default(),
            declaring: Cow::default(),
            prefers_sizes: false,
            is_in_law: false,
            opinions: &self.opinions,
        }
    }
}

fn extended<T: Clone>(outer: &[T], more: impl IntoIterator<Item = T>) -> Cow<'_, [T]> {
    let mut more = more.into_iter().peekable();
    match more.peek() {
        Some(_) => outer.iter().cloned().chain(more).collect(),
        None => outer.into(),
    }
}

impl Env<'_> {
    fn inner(&self) -> Env<'_> {
        Env {
            locals: Cow::Borrowed(&self.locals),
            unfolding: Cow::Borrowed(&self.unfolding),
            declaring: Cow::Borrowed(&self.declaring),
            ..*self
        }
    }

    pub fn of_link<'e>(&'e self, link: &'e WholeLink) -> Env<'e> {
        Env { link, ..self.inner() }
    }

    pub fn quoting<'e>(&'e self, quotes: Quotes<'e>) -> Env<'e> {
        Env { quotes, ..self.inner() }
    }

    pub fn binding(&self, locals: impl IntoIterator<Item = Local>) -> Env<'_> {
        Env { locals: extended(&self.locals, locals), ..self.inner() }
    }

    /// Out of sight of all bound names.
    pub fn top_level(&self) -> Env<'_> {
        Env { locals: Cow::default(), first_visible_local: 0, ..self.inner() }
    }

    pub fn preferring_sizes(&self) -> Env<'_> {
        Env { prefers_sizes: true, ..self.inner() }
    }

    pub fn in_law_of(&self, variables: Vec<Local>) -> Env<'_> {
        Env { is_in_law: true, ..self.binding(variables) }
    }

    /// For the body of a definition, which sees its own indices and parameters.
    pub fn in_definition(&self, entry: &Arc<Entry>, own: Vec<Local>) -> Env<'_> {
        Env {
            first_visible_local: self.locals.len(),
            prefers_sizes: false,
            ..self.in_body_of(entry, own)
        }
    }

    /// The same, where the body also sees the names around its use.
    pub(super) fn in_body_of(&self, entry: &Arc<Entry>, own: Vec<Local>) -> Env<'_> {
        Env { unfolding: extended(&self.unfolding, [entry.clone()]), ..self.binding(own) }
    }

    /// For the sizes and bounds in a name's kind.
    pub fn in_declaration(&self, name: Name) -> Env<'_> {
        Env { declaring: extended(&self.declaring, [name]), ..self.top_level() }
    }

    /// The position of the local that a name means here.
    pub fn local(&self, name: &Name) -> Option<usize> {
        let visible = |at: usize, local: &Local| at >= self.first_visible_local || local.overrides;
        let mut locals = self.locals.iter().enumerate();
        locals.rposition(|(at, local)| local.name == *name && visible(at, local))
    }

    pub fn visible_locals(&self) -> &[Local] {
        &self.locals[self.first_visible_local..]
    }

    pub fn is_unfolding(&self, entry: &Arc<Entry>) -> bool {
        self.unfolding.iter().any(|outer| Arc::ptr_eq(outer, entry))
    }

    pub fn is_known(&self, name: &Name) -> bool {
        self.local(name).is_some() || self.scope.has_value(name) || self.scope.size(name).is_some()
    }

    pub fn declared_values(&self, name: &Name) -> Option<&Values> {
        self.scope.kind_of(name).map(|kind| &kind.values)
    }
}
