//! What goes into a reading, and what comes out.

use std::sync::Arc;

use super::resolved::Tree;
use super::stated::Condition;
use crate::expr::{Arena, Claim, Id};
use crate::source::{Place, Snippet};
use crate::syntax::{self, Node, Row, Sign, Span, SyntaxError, WrittenSide};

/// A parsed piece of a snippet.
#[derive(Clone, Debug)]
pub struct Side {
    pub snippet: Arc<Snippet>,
    pub span: Span,
    pub nodes: Result<Arc<Row>, SyntaxError>,
}

impl Side {
    pub fn new(snippet: &Arc<Snippet>, written: &WrittenSide) -> Self {
        Self {
            snippet: snippet.clone(),
            span: written.span,
            nodes: written.nodes.clone().map(Arc::new),
        }
    }

    /// The whole snippet as one side.
    pub fn parse(snippet: &Arc<Snippet>) -> Self {
        let nodes = syntax::parse_row(&snippet.text, snippet.whole(), &snippet.macros);
        let span = match &nodes {
            Ok(row) if !row.is_empty() => Span::of(row),
            _ => snippet.whole(),
        };
        Self { snippet: snippet.clone(), span, nodes: nodes.map(Arc::new) }
    }

    /// The nodes, or none if the side could not be parsed.
    pub fn row(&self) -> &[Node] {
        self.nodes.as_ref().map_or(&[], |row| row.as_slice())
    }

    pub fn place(&self) -> Place {
        self.snippet.place(self.span)
    }

    pub fn text(&self) -> &str {
        self.snippet.text.get(self.span.range()).unwrap_or_default()
    }

    /// Some of this side's nodes as a side of their own.
    pub fn part(&self, row: &[Node]) -> Self {
        let span = if row.is_empty() { self.span } else { Span::of(row) };
        Self { snippet: self.snippet.clone(), span, nodes: Ok(Arc::new(row.to_vec())) }
    }

    /// Whether both are the same piece of the same text.
    pub fn is_at(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.snippet.file, &other.snippet.file)
            && self.place().range == other.place().range
    }

    /// Other LaTeX, which stands for this side in every message.
    pub fn variant(&self, latex: String) -> Self {
        Self::parse(&self.snippet.variant(latex))
    }

    pub fn check_syntax(&self) -> Result<(), Fault> {
        let Err(error) = &self.nodes else { return Ok(()) };
        let kind = if error.is_malformed() { FaultKind::Malformed } else { FaultKind::Unsupported };
        Err(Fault { kind, message: error.message.clone(), place: self.snippet.place(error.span) })
    }
}

/// One relation between two neighbours in a chain.
#[derive(Clone, Debug)]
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
#[derive(Clone, Debug)]
pub struct Stated {
    pub left: Side,
    pub sign: Sign,
    pub right: Side,
}

/// One way to read a link, typed.
#[derive(Clone, Debug)]
pub struct Reading {
    pub arena: Arena,
    pub claim: Claim,
    /// Where authors differ or a layout was chosen, what this reading took, as a clause.
    pub choices: Vec<String>,
    /// The top-level terms of the left and the right side, each with its sign.
    pub terms: [Vec<(Span, Id)>; 2],
    /// The definitions that were unfolded, innermost first.
    pub definitions: Vec<UsedDefinition>,
    /// Conditions beyond the kinds that this reading takes for granted.
    pub assumptions: Vec<String>,
    /// Why a failure of this reading would show nothing, if so.
    pub confirm_only: Option<String>,
    /// The names that were not declared, with their symbols.
    pub guessed: Vec<(super::Name, crate::expr::SymbolId)>,
    /// The scope's conditions and its premise, which the claim does not yet take in.
    pub conditions: Vec<Condition>,
    pub premise: Option<Condition>,
    /// The inputs are moved to meet a condition, so the values drawn are not the author's symbols.
    pub is_shifted: bool,
    /// Empty, unless the reading comes from [`resolve`](super::resolve).
    pub tree: Tree,
}

impl Reading {
    /// Replaces every node that the reading points to.
    pub fn map_values(&mut self, mut map: impl FnMut(&mut Arena, Id) -> Id) {
        let stated = self.conditions.iter_mut().chain(&mut self.premise).map(|it| &mut it.claim);
        let claims = stated.chain([&mut self.claim]).flat_map(|it| [&mut it.left, &mut it.right]);
        let terms = self.terms.iter_mut().flatten().map(|(_, value)| value);
        let definitions = self.definitions.iter_mut().map(|used| &mut used.value);
        for value in claims.chain(terms).chain(definitions).chain(self.tree.values_mut()) {
            *value = map(&mut self.arena, *value);
        }
    }

    /// The nodes that stand for a definition without parameters, each with its name.
    pub fn names(&self) -> Vec<(Id, String)> {
        let is_compound = |id| !self.arena.op(id).children().is_empty();
        let plain =
            self.definitions.iter().filter(|it| !it.has_parameters && is_compound(it.value));
        plain.map(|it| (it.value, it.name.clone())).collect()
    }
}

#[derive(Clone, Debug)]
pub struct UsedDefinition {
    /// The head, in LaTeX.
    pub name: String,
    pub body: Side,
    /// Its value where it was first used.
    pub value: Id,
    pub has_parameters: bool,
}

/// Why a link has no reading.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    /// In the link, or in a definition that it uses.
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    /// Wrong whatever the symbols are, like an unbalanced bracket.
    Malformed,
    /// The shapes do not fit.
    Shape,
    Undeclared,
    /// Beyond derivcheck, so the link is unchecked and not invalid.
    Unsupported,
}
