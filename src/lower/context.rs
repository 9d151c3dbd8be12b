//! The recursion over one link's terms. It carries each family's state but cannot look into it, and
//! a function that lowers no term takes only the parts that it uses.

use std::sync::Arc;

use crate::infer::bindings::Local;
use crate::infer::{Fault, Inference, Read, Scope};
use crate::lower::analysis::Functions;
use crate::lower::names::unfolding::Unfolded;
use crate::lower::opaque::Opaque;
use crate::lower::operators::fields::Axes;
use crate::lower::probability::Chance;
use crate::lower::variants::Unchanged;
use crate::obstacle::Obstacle;
use crate::source::Snippet;
use crate::syntax::Span;
use crate::term::{Pieces, Side, Term};

pub struct Lowering<'s> {
    pub scope: &'s Scope,
    pub infer: Inference<'s>,
    pub unfolded: Unfolded,
    pub functions: Functions,
    pub axes: Axes,
    pub chance: Chance,
    pub opaque: Opaque,
    /// Kept only where edits of the link are lowered too.
    pub unchanged: Option<Unchanged>,
    pub steps: usize,
    depth: usize,
}

/// The factors of a product that are still to be lowered. A name takes its bracket off the front.
pub type Cursor<'c, 't> = &'c mut &'t [Term];

/// Operations in one link's typed expression.
const MOST_NODES: usize = 100_000;

/// Brackets, operators and definitions within each other.
const DEEPEST_NESTING: usize = 200;

/// Factors read for one link, definitions included.
const MOST_STEPS: usize = 50_000;

/// The span of the factors that were taken. An operator may have given back a part of its operand.
pub fn taken(before: &[Term], after: &[Term]) -> Span {
    let all = before.span();
    let Some(next) = after.first() else { return all };
    match before.len().checked_sub(after.len()).filter(|&count| before[count].is(next)) {
        Some(count) => before[..count].span(),
        None => Span::new(all.start, next.span().start.max(all.start)),
    }
}

impl<'s> Lowering<'s> {
    pub fn new(scope: &'s Scope, snippet: &Arc<Snippet>) -> Self {
        let (unfolded, functions, axes, chance, opaque) = Default::default();
        Self {
            scope,
            infer: Inference::new(scope, snippet),
            unfolded,
            functions,
            axes,
            chance,
            opaque,
            unchanged: None,
            steps: 0,
            depth: 0,
        }
    }

    /// Lowers a side, with its snippet as the text that messages quote.
    pub fn within<T>(
        &mut self,
        side: &Side,
        lower: impl FnOnce(&mut Self, &Term) -> Read<T>,
    ) -> Read<T> {
        Fault::check_syntax(side)?;
        let outer = std::mem::replace(&mut self.infer.snippet, side.snippet.clone());
        let term = self.infer.settled(&side.term);
        let result = if term.is_empty() {
            Err(self.infer.malformed(side.span, "a side is empty"))
        } else {
            lower(self, &term)
        };
        self.infer.snippet = outer;
        result
    }

    /// With further names in force.
    pub fn with_locals<T>(
        &mut self,
        locals: impl IntoIterator<Item = Local>,
        lower: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<T> {
        let outer = self.infer.bindings.locals.len();
        self.infer.bindings.locals.extend(locals);
        let result = lower(self);
        self.infer.bindings.locals.truncate(outer);
        result
    }

    /// Out of sight of all bound names.
    pub fn at_top_level<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let bindings = &mut self.infer.bindings;
        let outer = (
            std::mem::take(&mut bindings.locals),
            std::mem::take(&mut bindings.first_visible_local),
        );
        let result = lower(self);
        (self.infer.bindings.locals, self.infer.bindings.first_visible_local) = outer;
        result
    }

    /// Counts a step and a level of nesting against their limits.
    pub fn nested<T>(&mut self, span: Span, lower: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.steps += 1;
        if self.depth >= DEEPEST_NESTING {
            return Err(self.too_deep(span));
        }
        if self.steps > MOST_STEPS || self.infer.arena.node_count() > MOST_NODES {
            let message = Obstacle::limit(format!(
                "with its definitions unfolded, the link is \
                 past the limit of {MOST_STEPS} factors or {MOST_NODES} operations"
            ));
            return Err(self.infer.unsupported(span, message));
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        result
    }

    pub fn is_outermost(&self) -> bool {
        self.depth == 0
    }

    pub fn too_deep(&self, span: Span) -> Fault {
        let message = Obstacle::limit(format!(
            "the formula and its definitions are nested past the limit of {DEEPEST_NESTING} levels"
        ));
        self.infer.unsupported(span, message)
    }

    /// Lowers with an operator's operand as the cursor. What is left of it is given back.
    pub fn reaching<'t, T>(
        &mut self,
        mut operand: &'t [Term],
        rest: Cursor<'_, 't>,
        lower: impl FnOnce(&mut Self, Cursor<'_, 't>) -> Read<T>,
    ) -> Read<T> {
        let value = lower(self, &mut operand)?;
        match (operand, *rest) {
            ([], _) => {}
            (_, []) => *rest = operand,
            _ => return Err(self.infer.unreadable(operand.span())),
        }
        Ok(value)
    }
}
