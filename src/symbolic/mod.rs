//! Normal forms, and the bounded search for a proof.
//!
//! Both sides are translated into one normal form ([`poly`]), which keeps their value wherever
//! they are defined. Translating teaches things: that a matrix is invertible, that a sum is a
//! factor, what follows from the inverses met. So the sides are translated again for as long as
//! something is learnt and steps are left.

mod algebra;
mod blocks;
mod completion;
mod determinant;
mod elementary;
mod export;
mod fraction;
mod inverse;
mod kronecker;
mod law;
mod matrices;
mod partial;
mod poly;
mod product;
mod ranges;
mod relation;
mod series;
mod signs;
mod support;
#[cfg(test)]
mod tests;
mod translate;
mod zero;

use std::collections::BTreeSet;

use self::algebra::{Algebra, Attempt};
use self::law::Law;
use self::poly::Poly;
use self::translate::Translator;
use crate::expr::{Arena, Claim, Id, Op, Relation};

/// The steps, each about one product of two terms, that one way of proving a link may take.
const MOST_PROOF_STEPS: usize = 60_000;
/// The same for the quick ways: with shared parts folded, and for showing a difference.
const MOST_QUICK_STEPS: usize = 5_000;
/// How many rules each round of completion may add.
const COMPLETION_ROUNDS: [usize; 5] = [6, 10, 16, 32, 48];
/// How often the sides are translated between two rounds of completion.
const MOST_PASSES: usize = 3;
/// The most characters of an expression that a reader is shown.
const LONGEST_SHOWN: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Proof {
    /// The laws used, a readable line each.
    pub laws: Vec<String>,
    /// What was taken to be invertible or positive because the sides are defined.
    pub conditions: Vec<String>,
}

/// A proof that the claim holds at all sizes, wherever both sides are defined.
pub fn prove(arena: &Arena, claim: &Claim) -> Option<Proof> {
    if claim.modelled {
        return None;
    }
    let attempt = |way| {
        let mut translator = translator(arena, claim, way)?;
        let is_shown =
            search(&mut translator, claim, |translator, sides| translator.shows(claim, sides));
        is_shown.is_ok_and(|is_shown| is_shown).then(|| proof(&translator, way))
    };
    [Way::Folded, Way::Unfolded, Way::Entrywise].into_iter().find_map(attempt)
}

/// Left minus right, simplified, if that is short. Under `+ const`, without its constant terms.
pub fn difference(arena: &Arena, claim: &Claim) -> Option<String> {
    if !matches!(claim.relation, Relation::Equal | Relation::EqualUpToConstant) {
        return None;
    }
    let mut translator = Translator::new(Algebra::new(arena, &claim.wrt, MOST_QUICK_STEPS));
    let mut shortest: Option<String> = None;
    // Running out of steps leaves the shortest form found until then.
    _ = search(&mut translator, claim, |translator, [left, right]| {
        let mut difference = left.minus(right);
        if claim.relation.needs_wrt() {
            difference = translator.split_by_variation(&difference).0;
        }
        let shape = translator.shape(claim.left)?;
        for form in [translator.algebra.simplify(&difference)?, difference] {
            if form.len() <= LONGEST_SHOWN / 10
                && let Some((arena, id)) = export::export(&translator.algebra, &form, shape)
            {
                shortest =
                    shortest.take().into_iter().chain([arena.show(id)]).min_by_key(String::len);
            }
        }
        Ok(false)
    });
    shortest.filter(|text| text != "0" && text.chars().count() <= LONGEST_SHOWN)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    /// Sums that both sides share, or that are inverted, are kept whole.
    Folded,
    Unfolded,
    /// Sizes that are small numbers are written out.
    Entrywise,
}

/// None if this way would be the same as [`Way::Unfolded`].
fn translator<'a>(arena: &'a Arena, claim: &'a Claim, way: Way) -> Option<Translator<'a>> {
    let steps = if way == Way::Folded { MOST_QUICK_STEPS } else { MOST_PROOF_STEPS };
    let mut translator = Translator::new(Algebra::new(arena, &claim.wrt, steps));
    let applies = match way {
        Way::Folded => {
            translator.folded = foldable(arena, claim);
            !translator.folded.is_empty()
        }
        Way::Unfolded => true,
        Way::Entrywise => {
            translator.algebra.entrywise = true;
            has_short_extent(&mut translator, claim)
        }
    };
    applies.then_some(translator)
}

fn foldable(arena: &Arena, claim: &Claim) -> BTreeSet<Id> {
    let [left, right] = [claim.left, claim.right].map(|side| arena.reachable(&[side]));
    let shared = left.iter().copied().filter(|id| right.binary_search(id).is_ok());
    let inverted = left.iter().chain(&right).filter_map(|&id| match *arena.op(id) {
        Op::Inverse(matrix) if !arena.is_scalar(matrix) => Some(matrix),
        _ => None,
    });
    shared.chain(inverted).filter(|&id| matches!(arena.op(id), Op::Add(..) | Op::Sum(_))).collect()
}

fn has_short_extent(translator: &mut Translator, claim: &Claim) -> bool {
    let arena = translator.arena;
    arena.reachable(&[claim.left, claim.right]).into_iter().any(|id| {
        let dims = match *arena.op(id) {
            Op::Sum(series) | Op::Product(series) if arena.as_integer(series.to).is_some() => {
                return true;
            }
            Op::Size(dim) => [dim; 2],
            _ => [arena.shape(id).rows, arena.shape(id).cols],
        };
        let extents: Vec<_> = dims.into_iter().flat_map(|dim| translator.extent(dim)).collect();
        extents.into_iter().any(|extent| translator.algebra.short_extent(extent) > Some(1))
    })
}

/// Offers ever better normal forms of the sides, until one pair is accepted or nothing is learnt.
fn search<'a>(
    translator: &mut Translator<'a>,
    claim: &Claim,
    mut accept: impl FnMut(&mut Translator<'a>, &[Poly; 2]) -> Attempt<bool>,
) -> Attempt<bool> {
    let mut rounds = COMPLETION_ROUNDS.into_iter();
    loop {
        for _ in 0..MOST_PASSES {
            let sides = translator.pass([claim.left, claim.right])?;
            if accept(translator, &sides)? {
                return Ok(true);
            }
            if !translator.algebra.has_learnt {
                break;
            }
        }
        match rounds.next() {
            Some(most_rules) if translator.algebra.complete(most_rules)? => {}
            _ => return Ok(false),
        }
    }
}

fn proof(translator: &Translator, way: Way) -> Proof {
    let mut laws = translator.algebra.laws.clone();
    laws.extend(match way {
        Way::Folded => Some(Law::Folded),
        Way::Unfolded => None,
        Way::Entrywise => Some(Law::Entries),
    });
    let condition = |&(id, condition): &(Id, &str)| {
        let text = translator.arena.show(id);
        match text.char_indices().nth(LONGEST_SHOWN) {
            Some((cut, _)) => format!("{}… {condition}", &text[..cut]),
            None => format!("{text} {condition}"),
        }
    };
    Proof {
        laws: laws.into_iter().map(|law| law.text().into()).collect(),
        conditions: translator.conditions.iter().map(condition).collect(),
    }
}
