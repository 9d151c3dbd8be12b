//! What the walk over a link's terms has made so far. It holds nothing that a term is read in: that
//! is the [`Env`], which is passed beside it. Only a family's own folder sees into its part.

use crate::infer::{Env, Fault, Inference, Read};
use crate::lower::analysis::Functions;
use crate::lower::names::unfolding::Unfolded;
use crate::lower::opaque::Opaque;
use crate::lower::operators::fields::Axes;
use crate::lower::probability::Chance;
use crate::lower::variants::Unchanged;
use crate::obstacle::Obstacle;
use crate::syntax::Span;
use crate::term::{Pieces, Side, Term};

pub struct Draft {
    pub infer: Inference,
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

/// Lowers with an operator's operand as the cursor. What is left of it is given back.
pub fn reaching<'t, T>(
    env: &Env,
    mut operand: &'t [Term],
    rest: Cursor<'_, 't>,
    lower: impl FnOnce(Cursor<'_, 't>) -> Read<T>,
) -> Read<T> {
    let value = lower(&mut operand)?;
    match (operand, *rest) {
        ([], _) => {}
        (_, []) => *rest = operand,
        _ => return Err(env.unreadable(operand.span())),
    }
    Ok(value)
}

pub fn too_deep(env: &Env, span: Span) -> Fault {
    let message = Obstacle::limit(format!(
        "the formula and its definitions are nested past the limit of {DEEPEST_NESTING} levels"
    ));
    env.unsupported(span, message)
}

impl Draft {
    pub fn new(infer: Inference) -> Self {
        let (unfolded, functions, axes, chance, opaque) = Default::default();
        Self {
            infer,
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

    /// Lowers a side, whose own text the messages then quote.
    pub fn within<T>(
        &mut self,
        env: &Env,
        side: &Side,
        lower: impl FnOnce(&Env, &mut Self, &Term) -> Read<T>,
    ) -> Read<T> {
        Fault::check_syntax(side)?;
        let env = &env.quoting(side.quotes());
        let term = self.infer.settled(env, &side.term);
        if term.is_empty() {
            return Err(env.malformed(side.span, "a side is empty"));
        }
        lower(env, self, &term)
    }

    /// Counts a step and a level of nesting against their limits.
    pub fn nested<T>(
        &mut self,
        env: &Env,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<T> {
        self.steps += 1;
        if self.depth >= DEEPEST_NESTING {
            return Err(too_deep(env, span));
        }
        if self.steps > MOST_STEPS || self.infer.arena.node_count() > MOST_NODES {
            let message = Obstacle::limit(format!(
                "with its definitions unfolded, the link is \
                 past the limit of {MOST_STEPS} factors or {MOST_NODES} operations"
            ));
            return Err(env.unsupported(span, message));
        }
        self.depth += 1;
        let result = lower(self);
        self.depth -= 1;
        result
    }
}
