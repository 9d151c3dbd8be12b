//! The resolved tree: each written term and factor of a link, with its span and its typed value.
//! A variation of one part is built along one path, without lexing or reading the line again.

use super::Side;
use super::calculus::is_derivative;
use super::reader::Reader;
use super::shapes::Typed;
use super::written::rows;
use crate::expr::{Arena, Id};
use crate::syntax::{Kind, Mark, Node, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// With its sign.
    Term,
    Factor,
}

#[derive(Clone, Debug)]
pub struct Part {
    /// 0 for the left side, 1 for the right.
    pub side: usize,
    pub role: Role,
    pub span: Span,
    pub value: Id,
    /// The parts inside it are still there in its value. Those under a derivative are not.
    keeps_its_parts: bool,
    parent: Option<usize>,
}

/// The parts of a link, the inner ones first.
#[derive(Clone, Debug, Default)]
pub struct Tree {
    parts: Vec<Part>,
    /// The side that is being read.
    current: Option<(usize, Span)>,
}

impl Reader<'_> {
    /// Notes a term or a factor that starts with `first`, if a tree is wanted.
    pub fn resolve_part(&mut self, role: Role, first: &Node, part: Typed) {
        let Some(tree) = self.tree.as_mut().filter(|_| self.unfolding.is_empty()) else { return };
        let Some((side, _)) = tree.current.filter(|(_, all)| all.join(part.span) == *all) else {
            return;
        };
        let keeps_its_parts = role == Role::Term || is_algebraic(first);
        let (span, value) = (part.span, part.id);
        tree.parts.push(Part { side, role, span, value, keeps_its_parts, parent: None });
    }
}

fn is_algebraic(node: &Node) -> bool {
    match rows::unscripted(node).0 {
        Kind::Fraction(..) => !is_derivative(node),
        Kind::Bracket(..) | Kind::Root { .. } | Kind::Group(_) | Kind::Matrix(_) => true,
        Kind::Mark(mark) => matches!(mark, Mark::Sum | Mark::Product),
        Kind::Word(word) => {
            matches!(word.as_str(), "ln" | "log" | "exp" | "sin" | "cos" | "det" | "tr")
        }
        _ => rows::unscripted(node).1.is_empty() && !rows::unscripted(node).2.is_empty(),
    }
}

impl Tree {
    pub(super) fn enter(&mut self, index: usize, side: &Side) {
        self.current = Some((index, side.span));
    }

    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut Id> {
        self.parts.iter_mut().map(|part| &mut part.value)
    }

    /// Gives each part its parent, which is the next one to be finished that holds it.
    pub(super) fn connect(&mut self) {
        let mut open: Vec<usize> = Vec::new();
        for at in 0..self.parts.len() {
            let (side, span) = (self.parts[at].side, self.parts[at].span);
            let is_inside = |part: &Part| part.side == side && span.join(part.span) == span;
            while let Some(inner) = open.pop_if(|inner| is_inside(&self.parts[*inner])) {
                self.parts[inner].parent = Some(at);
            }
            open.push(at);
        }
    }

    /// The part that is written just there, unless it was read more than once, as between dots.
    pub fn find(&self, side: usize, role: Role, span: Span) -> Option<usize> {
        let is_it = |part: &Part| part.side == side && part.role == role && part.span == span;
        let first = self.parts.iter().position(is_it)?;
        (!self.parts[first + 1..].iter().any(is_it)).then_some(first)
    }

    /// The value of the whole `side` when a part has another value of the same shape. `None` if
    /// the part cannot be traced there, so that only a new reading can tell.
    pub fn varied(&self, arena: &mut Arena, side: Id, mut at: usize, mut new: Id) -> Option<Id> {
        (arena.shape(new) == arena.shape(self.parts[at].value)).then_some(())?;
        loop {
            let Part { parent, value: old, side: own, .. } = self.parts[at];
            let whole = match parent.map(|parent| &self.parts[parent]) {
                Some(parent) => parent.keeps_its_parts.then_some(parent.value)?,
                None => side,
            };
            let is_sibling = |&(other, part): &(usize, &Part)| {
                other != at && part.parent == parent && part.side == own
            };
            let siblings: Vec<Id> =
                self.parts.iter().enumerate().filter(is_sibling).map(|it| it.1.value).collect();
            (!siblings.contains(&old)).then_some(())?;
            let mut swap = Swap { siblings: &siblings, count: 0, steps: 0 };
            new = swap.within(arena, whole, old, new);
            (swap.count == 1 && swap.steps < MOST_STEPS).then_some(())?;
            match parent {
                Some(parent) => at = parent,
                None => return arena.free_vars(new).is_empty().then_some(new),
            }
        }
    }
}

/// Nodes between a part and its parent.
const MOST_STEPS: usize = 200;

/// Replaces one child's value in its parent's, and counts how often it stood there.
struct Swap<'a> {
    siblings: &'a [Id],
    count: usize,
    steps: usize,
}

impl Swap<'_> {
    fn within(&mut self, arena: &mut Arena, node: Id, old: Id, new: Id) -> Id {
        if node == old {
            self.count += 1;
            return new;
        }
        self.steps += 1;
        if self.siblings.contains(&node) || self.steps >= MOST_STEPS {
            return node;
        }
        let op = arena.op(node).clone();
        let (mut inner_old, mut inner_new) = (old, new);
        // A sum gave its index another name when it was closed.
        if let Some((bound, _)) = op.binder()
            && let Some(&index) = [old, new]
                .iter()
                .flat_map(|&id| arena.free_vars(id))
                .filter(|var| !arena.free_vars(node).contains(var))
                .min()
        {
            let renamed = arena.var(bound);
            inner_old = arena.substitute_var(old, index, renamed);
            inner_new = arena.substitute_var(new, index, renamed);
        }
        let changed = op.map(|child| self.within(arena, child, inner_old, inner_new));
        if changed == op { node } else { arena.make(changed) }
    }
}
