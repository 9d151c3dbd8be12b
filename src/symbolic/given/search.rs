//! A best-first search for steps that leave a value whose sign is evident.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use rustc_hash::{FxHashMap, FxHashSet};

use super::facts::{Bound, Facts};
use super::rewriting::Rules;
use super::steps::{self, Rank, Step};
use crate::symbolic::algebra::poly::{Atom, Poly};
use crate::symbolic::algebra::{Algebra, Attempt, Signs};
use crate::symbolic::proof::Law;

/// How many values are worked on for the goal, for a condition of one of its steps, and so on.
const EFFORTS: [usize; 3] = [48, 8, 2];
/// The most terms of a value that is worked on, and of one that is factored.
const LONGEST: usize = 80;
const LONGEST_FACTORED: usize = 10;

type Laws = BTreeSet<Law>;

pub struct Prover<'s, 'a> {
    algebra: &'s mut Algebra<'a>,
    facts: &'s Facts,
    rules: &'s Rules,
    /// Each bound that was searched for, by how deep a condition it was.
    known: FxHashMap<(Bound, usize), Option<Laws>>,
}

/// What is left to show, if the conditions of the last step hold too.
struct State {
    rest: Bound,
    conditions: Vec<Bound>,
    laws: Laws,
    length: usize,
}

impl<'s, 'a> Prover<'s, 'a> {
    pub fn new(algebra: &'s mut Algebra<'a>, facts: &'s Facts, rules: &'s Rules) -> Self {
        Self { algebra, facts, rules, known: FxHashMap::default() }
    }

    pub fn shows_all(&mut self, goals: &[Bound]) -> Attempt<Option<Laws>> {
        self.all(goals, 0)
    }

    fn all(&mut self, bounds: &[Bound], depth: usize) -> Attempt<Option<Laws>> {
        let mut laws = Laws::new();
        for bound in bounds {
            let bound = self.tidied(bound)?;
            if self.is_evident(&bound)? {
                continue;
            }
            let key = (bound, depth);
            if !self.known.contains_key(&key) {
                let found = self.search(&key.0, depth)?;
                self.known.insert(key.clone(), found);
            }
            let Some(used) = &self.known[&key] else { return Ok(None) };
            laws.extend(used);
        }
        Ok(Some(laws))
    }

    fn tidied(&mut self, (value, is_strict): &Bound) -> Attempt<Bound> {
        let value = steps::without_content(self.algebra, value, *is_strict)?;
        let rewritten = self.rules.apply(self.algebra, &value)?;
        if rewritten == value {
            return Ok((value, *is_strict));
        }
        Ok((steps::without_content(self.algebra, &rewritten, *is_strict)?, *is_strict))
    }

    fn is_evident(&mut self, (value, is_strict): &Bound) -> Attempt<bool> {
        self.algebra.spend(1)?;
        Ok(self.algebra.signs(value).within(wanted(*is_strict)))
    }

    fn search(&mut self, goal: &Bound, depth: usize) -> Attempt<Option<Laws>> {
        let Some(&effort) = EFFORTS.get(depth) else { return Ok(None) };
        let start =
            State { rest: goal.clone(), conditions: Vec::new(), laws: Laws::new(), length: 0 };
        let (mut states, mut open) = (vec![Some(start)], BinaryHeap::from([Reverse((0, 0))]));
        let mut done = FxHashSet::default();
        while let Some(Reverse((_, at))) = open.pop().filter(|_| done.len() < effort) {
            let Some(mut state) = states[at].take().filter(|it| !done.contains(&it.rest)) else {
                continue;
            };
            let Some(used) = self.all(&state.conditions, depth + 1)? else { continue };
            state.laws.extend(used);
            let (value, is_strict) = &state.rest;
            if self.is_evident(&state.rest)?
                || (value.len() <= LONGEST_FACTORED
                    && self.algebra.signs_by_factors(value)?.within(wanted(*is_strict)))
            {
                return Ok(Some(state.laws));
            }
            for Step { rest, conditions, law } in self.steps(&state.rest)? {
                let rest = self.tidied(&rest)?;
                let is_evident = self.is_evident(&rest)?;
                let is_hopeless = self.algebra.signs(&rest.0).within(wanted(!rest.1).negated());
                if is_evident || (rest.0.len() <= LONGEST && !is_hopeless) {
                    let length = state.length + 1;
                    let cost = if is_evident { 0 } else { self.distance(&rest.0) + length };
                    let laws = state.laws.iter().copied().chain(law).collect();
                    open.push(Reverse((cost, states.len())));
                    states.push(Some(State { rest, conditions, laws, length }));
                }
            }
            done.insert(state.rest);
        }
        Ok(None)
    }

    fn steps(&mut self, bound: &Bound) -> Attempt<Vec<Step>> {
        let algebra = &mut *self.algebra;
        let atoms = steps::distinct_atoms(&bound.0);
        // Nothing but a fact can cancel the value of a function that stands by itself.
        let is_loose = |&atom: &Atom| {
            let is_plain = |it: &(Poly, Poly)| {
                it.0.atoms().all(|it| steps::rank(algebra, it) == Rank::Parameter)
            };
            steps::rank(algebra, atom) == Rank::Value
                && algebra.facts(atom).signs == Signs::ANY
                && bound.0.linear_in(atom).is_some_and(|it| is_plain(&it))
        };
        let loose: BTreeSet<_> = atoms.iter().copied().filter(is_loose).collect();
        let has_values = atoms.iter().any(|&it| steps::rank(algebra, it) == Rank::Value);
        let mut found = Vec::new();
        for fact in &self.facts.0 {
            let own = steps::distinct_atoms(&fact.value);
            let top =
                own.iter().map(|&it| steps::rank(algebra, it)).max().unwrap_or(Rank::Parameter);
            if top == Rank::Value && fact.law.is_some() && !has_values {
                continue;
            }
            let shared = own.intersection(if loose.is_empty() { &atoms } else { &loose });
            let keys: Vec<_> = shared
                .copied()
                .filter(|&it| steps::rank(algebra, it) >= top.min(Rank::Compound))
                .collect();
            found.extend(steps::subtractions(algebra, bound, fact, &keys)?);
        }
        for other in [steps::squares, steps::squarings, steps::cases, steps::clearings] {
            found.extend(if loose.is_empty() { other(algebra, bound)? } else { Vec::new() });
        }
        Ok(found)
    }

    /// A guess at how far the sign is from being evident.
    fn distance(&self, value: &Poly) -> usize {
        let algebra = &*self.algebra;
        let weight = |atom| match steps::rank(algebra, atom) {
            Rank::Parameter => 1,
            Rank::Compound => 2,
            Rank::Value => 6,
        };
        let doubtful = value.terms().filter(|(coefficient, monomial, _)| {
            !Signs::of(coefficient)
                .times(algebra.monomial_signs(monomial))
                .within(Signs::NOT_NEGATIVE)
        });
        let atoms: BTreeSet<_> = doubtful.flat_map(|(_, monomial, _)| monomial.atoms()).collect();
        atoms.into_iter().map(weight).sum::<usize>() + value.len() / 2
    }
}

fn wanted(is_strict: bool) -> Signs {
    if is_strict { Signs::POSITIVE } else { Signs::NOT_NEGATIVE }
}
