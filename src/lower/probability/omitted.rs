//! Authors leave out of a condition what does not matter, often without a word. These are the
//! independences that a link's densities would rest on if that is what happened.

use std::collections::BTreeSet;

use crate::calculus::Slot;
use crate::expr::{Arena, Function, Id, Op};
use crate::infer::{Inference, Usage};
use crate::lower::probability::Chance;
use crate::lower::probability::undefined::Conditional;

type Slots = BTreeSet<Slot>;

/// Under a law, `own` is independent of `omitted`, given `kept`.
#[derive(Clone, Debug, PartialEq)]
pub struct Omission {
    pub law: String,
    pub own: Slots,
    pub omitted: Slots,
    pub kept: Slots,
}

/// The sets of omissions that may explain the link, the likeliest first.
pub fn explanations(infer: &Inference, chance: &Chance, sides: [Id; 2]) -> Vec<Vec<Omission>> {
    let terms = &chance.terms;
    let [left, right] = sides.map(|side| powers_in(&infer.arena, side, terms));
    let is_shared = |at: usize| [&left, &right].iter().all(|side| side.iter().any(|it| it.0 == at));
    // With the fractions cleared, each side is a product.
    let product = |above: &BTreeSet<(usize, bool)>, below: &BTreeSet<(usize, bool)>| -> Vec<_> {
        let is_factor = |at| above.contains(&(at, false)) || below.contains(&(at, true));
        (0..terms.len())
            .filter(|&at| is_factor(at) && !is_shared(at))
            .map(|at| &terms[at])
            .collect()
    };
    let (left, right) = (product(&left, &right), product(&right, &left));
    let mut found = vec![input_left_out_of_priors(terms)];
    match factor_by_factor(&left, &right) {
        Some(omissions) => found.push(omissions),
        None => found.extend([by_chain_rule(&right, &left), by_chain_rule(&left, &right)]),
    }
    // To lose a whole condition is a common slip, unless the text speaks of independence.
    let may_lose_all = chance.is_written_out || infer.choices.usages.has(Usage::Independent);
    let is_usual = |it: &Omission| {
        may_lose_all
            || !it.kept.is_empty()
            || found[0].iter().any(|prior| it.omitted.is_subset(&prior.omitted))
    };
    let mut usual = Vec::new();
    for omissions in found.iter().filter(|all| !all.is_empty() && all.iter().all(is_usual)) {
        if !usual.contains(omissions) {
            usual.push(omissions.clone());
        }
    }
    usual
}

/// Which of the densities stand in the side, each with whether it divides.
fn powers_in(arena: &Arena, side: Id, terms: &[Conditional]) -> BTreeSet<(usize, bool)> {
    let (mut found, mut seen) = (BTreeSet::new(), BTreeSet::new());
    let mut pending = vec![(side, false, false)];
    while let Some(visit @ (id, divides, is_negated)) = pending.pop() {
        match *arena.op(id) {
            _ if !seen.insert(visit) => {}
            _ if let Some(at) = terms.iter().position(|term| term.is_at(arena, id)) => {
                found.insert((at, divides));
            }
            Op::Inverse(inner) => pending.push((inner, !divides, is_negated)),
            Op::Neg(inner) => pending.push((inner, divides, !is_negated)),
            Op::Map(Function::Ln, inner) => pending.push((inner, divides != is_negated, false)),
            ref op => pending.extend(op.children().into_iter().map(|it| (it, divides, is_negated))),
        }
    }
    found
}

/// As in `p(w | X, t) ∝ p(t | X, w) p(w)`.
fn input_left_out_of_priors(terms: &[Conditional]) -> Vec<Omission> {
    let outcomes: Slots = terms.iter().flat_map(|term| &term.outcome).copied().collect();
    let mut inputs =
        &terms.iter().flat_map(|term| &term.given).copied().collect::<Slots>() - &outcomes;
    inputs.retain(|slot| terms.iter().any(|term| !term.given.contains(slot)));
    let priors = terms.iter().filter(|term| !inputs.is_subset(&term.given));
    let own = &priors.flat_map(|term| &term.outcome | &term.given).collect::<Slots>() - &inputs;
    let laws = terms
        .iter()
        .map(|term| &term.law)
        .filter(|_| !inputs.is_empty() && !outcomes.is_subset(&own));
    let omission = |law: &String| Omission {
        law: law.clone(),
        own: own.clone(),
        omitted: inputs.clone(),
        kept: Slots::new(),
    };
    laws.collect::<BTreeSet<_>>().into_iter().map(omission).collect()
}

/// Where each factor has one on the other side that differs only by a longer or shorter condition.
fn factor_by_factor(left: &[&Conditional], right: &[&Conditional]) -> Option<Vec<Omission>> {
    let mut unmatched = right.to_vec();
    let mut omissions = Vec::new();
    for &term in left {
        let is_twin = |it: &&Conditional| {
            (&it.law, &it.outcome) == (&term.law, &term.outcome)
                && (it.given.is_subset(&term.given) || it.given.is_superset(&term.given))
        };
        let twin = unmatched.remove(unmatched.iter().position(is_twin)?);
        omissions.push(Omission {
            law: term.law.clone(),
            own: term.outcome.clone(),
            omitted: &term.given ^ &twin.given,
            kept: &term.given & &twin.given,
        });
    }
    omissions.retain(|it| !it.omitted.is_empty());
    unmatched.is_empty().then_some(omissions)
}

/// What the factors lack of being the chain rule, in which each is given all that came before.
fn by_chain_rule(product: &[&Conditional], other: &[&Conditional]) -> Vec<Omission> {
    let laws: BTreeSet<_> = product.iter().map(|term| &term.law).collect();
    let of_law = |law: &String| {
        let [mut pending, other] = [product, other]
            .map(|terms| terms.iter().copied().filter(|it| it.law == *law).collect::<Vec<_>>());
        let inputs = |terms: &[&Conditional]| -> Slots {
            let mut given: Slots = terms.iter().flat_map(|it| &it.given).copied().collect();
            given.retain(|slot| !terms.iter().chain(&pending).any(|it| it.outcome.contains(slot)));
            given
        };
        let mut before = &inputs(&pending) | &inputs(&other);
        let mut omissions = Vec::new();
        while !pending.is_empty() {
            let term = pending.remove(pending.iter().position(|it| it.given.is_subset(&before))?);
            before.is_disjoint(&term.outcome).then_some(())?;
            omissions.push(Omission {
                law: law.clone(),
                own: term.outcome.clone(),
                omitted: &before - &term.given,
                kept: term.given.clone(),
            });
            before.extend(&term.outcome);
        }
        Some(omissions)
    };
    laws.into_iter().filter_map(of_law).flatten().filter(|it| !it.omitted.is_empty()).collect()
}
