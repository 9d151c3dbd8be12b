//! Proofs from hypotheses and standard inequalities, made as an author makes them. Each is taken at
//! the terms that occur, and multiples of these facts are subtracted until squares are left.

mod classes;
mod facts;
mod instances;
mod orders;
mod rewriting;
mod search;
mod standard;
mod steps;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use self::classes::stationary_point;
use self::facts::Facts;
use self::instances::Problem;
use super::algebra::{Algebra, Attempt};
use super::proof::{Law, Proof};
use super::translate::Translator;
use crate::calculus;
use crate::expr::{Arena, Claim, Comparison, Origin, Relation};

/// The steps that one proof may take, and one of a claim that is given nothing.
const MOST_STEPS: usize = 300_000;
const MOST_STEPS_UNAIDED: usize = 30_000;

/// A proof from as few of the given statements as will do, which it names.
pub fn prove_from_given(arena: &Arena, claim: &Claim) -> Option<Proof> {
    let mut arena = arena.clone();
    arena.given = arena.given.bearing_on(&arena, &[claim.left, claim.right]);
    let mut proof = attempt(&arena, claim)?;
    for origin in arena.given.origins().into_iter().rev() {
        let before = arena.given.clone();
        arena.given.forget(origin);
        match attempt(&arena, claim) {
            Some(shorter) => proof = shorter,
            None => arena.given = before,
        }
    }
    Some(proof.resting_on(&arena.given))
}

pub fn follows(arena: &Arena, claim: &Claim) -> bool {
    attempt(arena, claim).is_some()
}

/// Statements of which one is false wherever the others hold.
pub fn contradiction(arena: &Arena) -> Option<BTreeSet<Origin>> {
    let hypotheses = &arena.given.hypotheses;
    hypotheses.iter().enumerate().filter(|it| arena.is_scalar(it.1.low)).find_map(|(at, own)| {
        let mut others = arena.clone();
        others.given.hypotheses.remove(at);
        let denials: &[_] = match own.comparison {
            Comparison::Less => &[Relation::AtLeast],
            Comparison::AtMost => &[Relation::Greater],
            Comparison::Equal => &[Relation::Greater, Relation::Less],
        };
        let deny = |&denial| prove_from_given(&others, &Claim::new(own.low, denial, own.high));
        Some(denials.iter().find_map(deny)?.given.into_iter().chain([own.origin]).collect())
    })
}

fn attempt(arena: &Arena, claim: &Claim) -> Option<Proof> {
    let nodes = [vec![claim.left, claim.right], arena.given.nodes()].concat();
    let is_open = claim.relation.is_order() || !arena.given.is_empty();
    if claim.modelled
        || claim.relation.needs_wrt()
        || !is_open
        || calculus::needs_making_real(arena, &nodes)
    {
        return None;
    }
    let steps = if arena.given.is_empty() { MOST_STEPS_UNAIDED } else { MOST_STEPS };
    let problem = Problem::new(arena, claim);
    let mut translator = Translator::new(Algebra::new(&problem.arena, &[], steps));
    let laws = shown(&mut translator, &problem).ok()??;
    Some(Proof::in_words(&problem.arena, &laws, translator.conditions))
}

/// The laws that show the problem's goal, if some do.
fn shown(translator: &mut Translator, problem: &Problem) -> Attempt<Option<BTreeSet<Law>>> {
    let (gap, mut laws) = facts::goal(translator, problem)?;
    let conditions = translator.conditions.clone();
    let rules = rewriting::Rules::of(translator, problem)?;
    let is_scalar = problem.arena.is_scalar(problem.goal.low);
    laws.insert(Law::Ring);
    let is_shown = if problem.goal.comparison == Comparison::Equal
        && rules.annul(&mut translator.algebra, &gap)?
    {
        true
    } else if is_scalar {
        let facts = Facts::of(translator, problem, &gap, &rules)?;
        let mut search = search::Prover::new(&mut translator.algebra, &facts, &rules);
        let goals = match problem.goal.comparison {
            Comparison::Equal => vec![(gap.negated(), false), (gap, false)],
            comparison => vec![(gap, comparison == Comparison::Less)],
        };
        search.shows_all(&goals)?.map(|used| laws.extend(used)).is_some()
    } else {
        false
    };
    translator.conditions = conditions;
    Ok(is_shown.then_some(laws))
}
