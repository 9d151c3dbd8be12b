//! A typed link gets its verdict and its shrunk counterexample.

mod counterexample;
mod descent;
mod given;
mod landmarks;
mod large;
mod plain;
mod reason;
mod session;
mod shrink;
mod tally;
#[cfg(test)]
mod tests;
mod tied;

use nalgebra::DMatrix;

use crate::expr::{Arena, Claim, Id, Relation, SymbolId};
use crate::numeric::Fast;
use crate::obstacle::Obstacle;
pub use counterexample::values;
pub use given::{Admission, contradiction};
pub use plain::{Counterexample, Decision, Number, Screening, Trials, Value, prove};

/// The verdict of the full trials, under what the arena is given.
pub fn decide(arena: &Arena, claim: &Claim, trials: Trials) -> Decision {
    let decide = if arena.given.is_empty() { plain::decide } else { given::decide };
    decide(arena, claim, trials)
}

/// The shrunk counterexample of a claim that [`decide`] fails.
pub fn refute(arena: &Arena, claim: &Claim, trials: Trials) -> Option<Counterexample> {
    let refute = if arena.given.is_empty() { plain::refute } else { given::refute };
    refute(arena, claim, trials)
}

/// What a few cheap trials say.
pub fn screen(arena: &Arena, claim: &Claim, seed: u64) -> Screening {
    screen_with_cost(arena, claim, seed).0
}

pub fn screen_with_cost(arena: &Arena, claim: &Claim, seed: u64) -> (Screening, usize) {
    let screen =
        if arena.given.is_empty() { plain::screen_with_cost } else { given::screen_with_cost };
    screen(arena, claim, seed)
}

/// Why a screening says nothing.
pub fn obstacle(arena: &Arena, claim: &Claim, seed: u64) -> Option<Obstacle> {
    let obstacle = if arena.given.is_empty() { plain::obstacle } else { given::obstacle };
    obstacle(arena, claim, seed)
}

/// Whether the node's value certainly changes with some of these symbols.
pub fn varies_with(arena: &Arena, node: Id, symbols: Vec<SymbolId>, seed: u64) -> bool {
    let mut arena = arena.clone();
    let zero = arena.zero(arena.shape(node));
    let claim = Claim { wrt: symbols, ..Claim::new(node, Relation::EqualUpToConstant, zero) };
    screen(&arena, &claim, seed) == Screening::Differs
}

/// The values of some nodes at one random point: for blame, never for verdicts.
pub fn sample(arena: &Arena, roots: &[Id], seed: u64) -> Vec<Option<DMatrix<f64>>> {
    given::sampled(arena, roots, seed, plain::sample)
}

/// The same with their error bounds.
pub fn enclose(arena: &Arena, roots: &[Id], seed: u64) -> Vec<Option<DMatrix<Fast>>> {
    given::sampled(arena, roots, seed, plain::enclose)
}

/// The same, roughly and cheaply. `positive` draws no negative entry.
pub fn estimate(
    arena: &Arena,
    roots: &[Id],
    seed: u64,
    positive: bool,
) -> Vec<Option<DMatrix<Fast>>> {
    given::sampled(arena, roots, seed, |arena, roots, seed| {
        plain::estimate(arena, roots, seed, positive)
    })
}
