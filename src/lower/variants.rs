//! Many edits of one side, lowered beside the link itself. They share its symbols and its arena, so
//! one evaluation compares them all, and what an edit leaves as it was is not lowered again.

use rustc_hash::FxHashMap;

use crate::expr::Id;
use crate::infer::checkpoint::Needs;
use crate::infer::ranges::Ranged;
use crate::infer::shapes::Typed;
use crate::infer::{Env, Local, Read};
use crate::lower::algebra::terms;
use crate::lower::draft::{Cursor, Draft, taken};
use crate::term::{Call, Form, Side, Term};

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

/// The values of the link's terms and factors, each factor with the next one. They are kept by the
/// surroundings that they were lowered in.
#[derive(Default)]
pub struct Unchanged {
    surroundings: Vec<Surroundings>,
    terms: FxHashMap<(usize, Term), Id>,
    factors: FxHashMap<(usize, Term, Option<Term>), (Id, usize)>,
    is_complete: bool,
}

/// All that the value of a part of the link depends on, beside the link's names and kinds.
struct Surroundings {
    locals: Vec<Local>,
    indices: Vec<Ranged>,
    is_in_law: bool,
}

/// The place of the present surroundings. Definitions have a memo of their own, and sizes are cheap.
fn here(env: &Env, out: &mut Draft) -> Option<usize> {
    let known =
        out.unchanged.as_mut().filter(|_| env.unfolding.is_empty() && !env.prefers_sizes)?;
    let indices = || out.infer.open_indices();
    let is_same = |it: &Surroundings| {
        it.locals == *env.locals && it.indices.iter().eq(indices()) && it.is_in_law == env.is_in_law
    };
    known.surroundings.iter().rposition(is_same).or_else(|| {
        (!known.is_complete).then(|| {
            let (locals, indices) = (env.locals.to_vec(), indices().copied().collect());
            known.surroundings.push(Surroundings { locals, indices, is_in_law: env.is_in_law });
            known.surroundings.len() - 1
        })
    })
}

/// Where the value may be noted. A part that moved the start of an index must do so again, and one
/// that takes the size of its place may get another.
fn noting<'d>(env: &Env, out: &'d mut Draft, at: usize, value: Id) -> Option<&'d mut Unchanged> {
    out.unchanged.as_ref().filter(|it| !it.is_complete)?;
    let (arena, shape) = (&out.infer.arena, out.infer.arena.shape(value));
    let fills = [shape.rows, shape.cols].iter().any(|&it| out.infer.sizes.is_filler(arena, it));
    (!fills && here(env, out) == Some(at)).then_some(out.unchanged.as_mut()?)
}

/// The term's value, which is lowered unless the link itself has the term.
pub fn term(
    env: &Env,
    out: &mut Draft,
    term: &Term,
    lower: impl FnOnce(&mut Draft) -> Read<Typed>,
) -> Read<Typed> {
    let Some(at) = here(env, out) else { return lower(out) };
    let known = out.unchanged.as_ref().filter(|it| it.is_complete);
    if let Some(&value) = known.and_then(|it| it.terms.get(&(at, term.clone()))) {
        return Ok(Typed::new(value, term.span()));
    }
    let value = lower(out)?;
    if let Some(known) = noting(env, out, at, value.id) {
        known.terms.insert((at, term.clone()), value.id);
    }
    Ok(value)
}

/// The same for the factor that is next on the cursor.
pub fn factor<'t>(
    env: &Env,
    out: &mut Draft,
    rest: Cursor<'_, 't>,
    lower: impl FnOnce(&mut Draft, Cursor<'_, 't>) -> Read,
) -> Read<Typed> {
    let start = *rest;
    let Some(at) = here(env, out) else {
        return lower(out, rest).map(|value| Typed::new(value, taken(start, rest)));
    };
    let key = || (at, start[0].clone(), start.get(1).cloned());
    let known = out.unchanged.as_ref().filter(|it| it.is_complete);
    if let Some(&(value, length)) = known.and_then(|it| it.factors.get(&key())) {
        *rest = &start[length..];
        return Ok(Typed::new(value, taken(start, rest)));
    }
    let value = lower(out, rest)?;
    // These may give back a part of their operand, and what takes two factors may look at a third.
    let reaches = matches!(start[0].form(), Form::Nabla | Form::Derivative { follows: true, .. });
    let length = start.len().saturating_sub(rest.len());
    let is_closed = length == 1 || (length == 2 && Call::at(&start[1..]).is_some());
    if let Some(known) = noting(env, out, at, value).filter(|_| !reaches && is_closed) {
        known.factors.insert(key(), (value, length));
    }
    Ok(Typed::new(value, taken(start, rest)))
}

/// Called once the link is read. `other` is the value of the side that stays.
pub fn lowered(
    env: &Env,
    out: &mut Draft,
    side: &Side,
    terms: &[Term],
    other: Typed,
) -> Vec<Variant> {
    out.unchanged.iter_mut().for_each(|known| known.is_complete = true);
    let (choices, steps) = (out.infer.choices.clone(), out.steps);
    let variant = |term: &Term| {
        if out.infer.arena.node_count() > MOST_NODES {
            return Variant::Open;
        }
        let before = out.infer.checkpoint();
        let side = Side { term: term.clone(), ..side.clone() };
        let value = out.within(env, &side, terms::expression);
        let values = value.and_then(|value| out.infer.conform(env, value, other, ""));
        let variant =
            match (values, out.infer.needs_since(&before), out.functions.drop_remainders()) {
                (_, Needs::OtherRoles, _) | (_, _, true) | (Ok(_), Needs::OtherSizes, _) => {
                    Variant::Open
                }
                (Ok((value, other)), ..) => Variant::Gap(out.infer.arena.sub(value, other)),
                (Err(_), ..) => Variant::Faulty,
            };
        out.infer.go_back_to(before, matches!(variant, Variant::Gap(_)));
        out.steps = steps;
        variant
    };
    let variants = terms.iter().map(variant).collect();
    out.infer.choices = choices;
    variants
}

/// The values that the variants point to.
pub fn gaps(variants: &mut [Variant]) -> impl Iterator<Item = &mut Id> {
    variants.iter_mut().filter_map(|it| if let Variant::Gap(gap) = it { Some(gap) } else { None })
}
