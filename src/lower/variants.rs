//! Many edits of one side, lowered beside the link itself. They share its symbols and its arena, so
//! one evaluation compares them all, and what an edit leaves as it was is not lowered again.

use rustc_hash::FxHashMap;

use crate::expr::{Arena, Domain, Id};
use crate::infer::Read;
use crate::infer::shapes::Typed;
use crate::lower::algebra::terms;
use crate::lower::context::{Cursor, Lowering, taken};
use crate::term::{Form, Side, Term};

/// With an arena of this many operations, further edits are left open.
const MOST_NODES: usize = 10_000;

/// Terms that might stand for the left side, at 0, or for the right.
#[derive(Clone, Copy)]
pub struct Variants<'t> {
    pub side: usize,
    pub terms: &'t [Term],
    /// Of the link, the most usual first.
    pub readings: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Variant {
    /// Its value less that of the other side.
    Gap(Id),
    /// Its shapes clash, or it cannot be read.
    Faulty,
    /// It would change what the link's names are, so only a reading of its own can tell.
    Open,
}

/// The values of the link's outermost terms, and of their factors, each with the next factor.
#[derive(Default)]
pub struct Unchanged {
    terms: FxHashMap<Term, Id>,
    factors: FxHashMap<(Term, Option<Term>), (Id, usize)>,
    is_complete: bool,
}

fn unchanged<'c>(cx: &'c mut Lowering) -> Option<&'c mut Unchanged> {
    let is_outermost = cx.is_outermost();
    cx.unchanged.as_mut().filter(|_| is_outermost)
}

/// The term's value, which is lowered unless the link itself has the term.
pub fn term(
    cx: &mut Lowering,
    term: &Term,
    lower: impl FnOnce(&mut Lowering) -> Read<Typed>,
) -> Read<Typed> {
    let Some(known) = unchanged(cx) else { return lower(cx) };
    if let Some(&value) = known.terms.get(term).filter(|_| known.is_complete) {
        return Ok(Typed::new(value, term.span()));
    }
    let value = lower(cx)?;
    if let Some(known) = unchanged(cx).filter(|it| !it.is_complete) {
        known.terms.insert(term.clone(), value.id);
    }
    Ok(value)
}

/// The same for the factor that is next on the cursor.
pub fn factor<'t>(
    cx: &mut Lowering,
    rest: Cursor<'_, 't>,
    lower: impl FnOnce(&mut Lowering, Cursor<'_, 't>) -> Read,
) -> Read<Typed> {
    let start = *rest;
    let key = || (start[0].clone(), start.get(1).cloned());
    let known = unchanged(cx).filter(|it| it.is_complete).and_then(|it| it.factors.get(&key()));
    if let Some(&(value, length)) = known {
        *rest = &start[length..];
        return Ok(Typed::new(value, taken(start, rest)));
    }
    let value = lower(cx, rest)?;
    // These may give back a part of their operand, and what takes two factors may look at a third.
    let reaches = matches!(start[0].form(), Form::Nabla | Form::Derivative { follows: true, .. });
    let length = start.len().saturating_sub(rest.len());
    let is_closed = length == 1 || (length == 2 && crate::term::Call::at(&start[1..]).is_some());
    if let Some(known) = unchanged(cx).filter(|it| !it.is_complete && !reaches && is_closed) {
        known.factors.insert(key(), (value, length));
    }
    Ok(Typed::new(value, taken(start, rest)))
}

/// Called once the link is read. `other` is the value of the side that stays.
pub fn lowered(cx: &mut Lowering, side: &Side, terms: &[Term], other: Typed) -> Vec<Variant> {
    cx.unchanged.iter_mut().for_each(|known| known.is_complete = true);
    let (choices, roles, steps) =
        (cx.infer.choices.clone(), cx.infer.guessed.roles.clone(), cx.steps);
    let variant = |term: &Term| {
        if cx.infer.arena.node_count() > MOST_NODES {
            return Variant::Open;
        }
        let sizes = cx.infer.sizes.clone();
        let domains: Vec<_> = cx.infer.arena.symbols().map(|(_, it)| it.domain).collect();
        let side = Side { term: term.clone(), ..side.clone() };
        let value = cx.within(&side, terms::expression);
        let values = value.and_then(|value| cx.infer.conform(value, other, ""));
        let is_recast = std::mem::take(&mut cx.infer.guessed.is_stale)
            | (cx.infer.guessed.roles != roles)
            | cx.functions.drop_remainders();
        if is_recast {
            cx.infer.guessed.roles = roles.clone();
        }
        let variant = match values {
            Ok((value, other)) if !is_recast && cx.infer.sizes.only_adds_to(&sizes) => {
                Variant::Gap(cx.infer.arena.sub(value, other))
            }
            Err(_) if !is_recast => Variant::Faulty,
            _ => Variant::Open,
        };
        if !matches!(variant, Variant::Gap(_)) {
            cx.infer.sizes.go_back_to(sizes);
        }
        widen(&mut cx.infer.arena, &domains);
        cx.steps = steps;
        variant
    };
    let variants = terms.iter().map(variant).collect();
    cx.infer.choices = choices;
    variants
}

/// Gives the symbols their earlier domains. A new one may have been narrowed for a shape that it
/// has no longer.
fn widen(arena: &mut Arena, earlier: &[Domain]) {
    let symbols: Vec<_> = arena.symbols().map(|(id, it)| (id, it.shape.is_square())).collect();
    for (at, (id, is_square)) in symbols.into_iter().enumerate() {
        if let Some(domain) = earlier.get(at).copied().or((!is_square).then_some(Domain::Real)) {
            arena.symbol_mut(id).domain = domain;
        }
    }
}

/// The values that the variants point to.
pub fn gaps(variants: &mut [Variant]) -> impl Iterator<Item = &mut Id> {
    variants.iter_mut().filter_map(|it| if let Variant::Gap(gap) = it { Some(gap) } else { None })
}
