//! Normal forms, and the bounded search for a proof.
//!
//! Both sides are translated into one normal form ([`algebra::poly`]), which keeps their value
//! wherever they are defined. Translating teaches things: that a matrix is invertible, that a sum
//! is a factor, what follows from the inverses met. So the sides are translated again for as long
//! as something is learnt and steps are left. `docs/proofs.md` has the laws and the limits.

mod algebra;
mod difference;
mod export;
mod given;
mod proof;
#[cfg(test)]
mod tests;
mod translate;

use std::collections::BTreeSet;

use self::algebra::poly::Poly;
use self::algebra::{Algebra, Attempt};
pub use self::difference::difference;
pub use self::given::{contradiction, follows, prove_from_given, stationary_point};
pub use self::proof::{Condition, Proof};
use self::proof::{LONGEST_SHOWN, Law, Names};
use self::translate::Translator;
use crate::calculus;
use crate::expr::{Arena, Claim, Id, Op};

/// The steps, each about one product of two terms, that one way of proving a link may take.
const MOST_PROOF_STEPS: usize = 20_000;
/// The same for the quick ways: with shared parts folded, and for showing a difference.
const MOST_QUICK_STEPS: usize = 5_000;
/// How many rules each round of completion may add.
const COMPLETION_ROUNDS: [usize; 5] = [6, 10, 16, 32, 48];
/// How often the sides are translated between two rounds of completion.
const MOST_PASSES: usize = 3;

/// A proof that the claim holds at all sizes, wherever both sides are defined.
pub fn prove(arena: &Arena, claim: &Claim) -> Option<Proof> {
    if claim.modelled {
        return None;
    }
    if calculus::needs_making_real(arena, &[claim.left, claim.right]) {
        let mut arena = arena.clone();
        let claim = calculus::make_real(&mut arena, claim).ok()?;
        return prove(&arena, &claim)
            .map(|proof| proof.by_parts(arena.shape_of_pair(claim.left).is_some()));
    }
    Way::ALL.into_iter().find_map(|way| {
        let mut translator = translator(arena, claim, way)?;
        let is_shown = search(&mut translator, claim, |it, sides| it.shows(claim, sides));
        is_shown.ok().filter(|&is_shown| is_shown)?;
        translator.algebra.laws.extend(way.law());
        Some(Proof::new(arena, &translator.algebra.laws, translator.conditions))
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    /// Sums that both sides share, or that are inverted, are kept whole.
    Folded,
    Unfolded,
    /// Sizes that are small numbers are written out.
    Entrywise,
}

impl Way {
    const ALL: [Self; 3] = [Self::Folded, Self::Unfolded, Self::Entrywise];

    fn law(self) -> Option<Law> {
        match self {
            Self::Folded => Some(Law::Folded),
            Self::Unfolded => None,
            Self::Entrywise => Some(Law::Entries),
        }
    }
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
