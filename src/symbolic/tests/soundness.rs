//! Seeded properties. `PROOF_TEST_SCALE=50 cargo test --lib soundness` runs 50 times the cases.

use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::mutants::mutate;
use super::random::Generator;
use super::{TRUE_LINKS, links, reading};
use crate::expr::{Arena, Claim, Id, Relation, Shape};
use crate::judge::{self, Screening};
use crate::symbolic::export::export;
use crate::symbolic::{Way, prove, search, translator};

fn cases(usual: u64) -> u64 {
    usual * std::env::var("PROOF_TEST_SCALE").map_or(1, |scale| scale.parse().unwrap())
}

/// What the cases showed. Too few of them that say anything would be a test that cannot fail.
#[derive(Default)]
struct Tally {
    informative: u64,
    faults: Vec<String>,
}

impl Tally {
    fn fault(&mut self, seed: u64, arena: &Arena, claim: &Claim) {
        let [left, right] = [claim.left, claim.right].map(|side| arena.show(side));
        self.faults.push(format!("seed {seed}: {left}\n  {:?} {right}", claim.relation));
    }

    /// Counts a claim of the prover's if the trials bear it out, and keeps it if they refute it.
    fn check(&mut self, seed: u64, arena: &Arena, claim: &Claim) {
        match screened(arena, claim) {
            Screening::Differs => self.fault(seed, arena, claim),
            Screening::Plausible => self.informative += 1,
            Screening::Unknown => {}
        }
    }

    fn conclude(self, what: &str, fewest: u64) {
        println!("{} {what}", self.informative);
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n"));
        assert!(self.informative >= fewest, "only {} {what}", self.informative);
    }
}

fn screened(arena: &Arena, claim: &Claim) -> Screening {
    let screenings = [0, 1, 2].map(|seed| judge::screen(arena, claim, seed));
    let found =
        [Screening::Differs, Screening::Plausible].into_iter().find(|it| screenings.contains(it));
    found.unwrap_or(Screening::Unknown)
}

/// The first and the last normal form of an expression, in one way of proving.
fn normal_forms(arena: &Arena, id: Id, way: Way) -> Vec<(Arena, Id)> {
    let claim = Claim::new(id, Relation::Equal, id);
    let Some(mut translator) = translator(arena, &claim, way) else { return Vec::new() };
    translator.algebra.steps_left = translator.algebra.steps_left.min(3000);
    let mut forms = Vec::new();
    _ = search(&mut translator, &claim, |_, [form, _]| {
        forms.truncate(1);
        forms.push(form.clone());
        Ok(false)
    });
    forms.dedup();
    let Ok(shape) = translator.shape(id) else { return Vec::new() };
    forms.iter().filter_map(|form| export(&translator.algebra, form, shape)).collect()
}

#[test]
fn normal_forms_keep_the_value() {
    let mut tally = Tally::default();
    for seed in 0..cases(800) {
        let mut generator = Generator::new(seed);
        let shape = generator.shape();
        let id = generator.expression(shape, 2 + (seed % 3) as u32);
        for way in [Way::Unfolded, Way::Entrywise] {
            for (arena, form) in normal_forms(&generator.arena, id, way) {
                tally.check(seed, &arena, &Claim::new(id, Relation::Equal, form));
            }
        }
    }
    tally.conclude("normal forms agreed", cases(800));
}

#[test]
fn what_is_proved_of_random_expressions_is_true() {
    use Relation::{AtLeast, Equal, EqualUpToConstant, Greater, Proportional};
    let mut tally = Tally::default();
    for seed in 0..cases(1500) {
        let mut generator = Generator::new(!seed);
        let relation =
            [Equal, Equal, AtLeast, Greater, EqualUpToConstant, Proportional][seed as usize % 6];
        let shape = if relation.is_order() { Shape::SCALAR } else { generator.shape() };
        let left = generator.expression(shape, 2 + (seed % 5 / 3) as u32);
        let Generator { mut arena, mut rng, .. } = generator;
        let mut claim = Claim::new(left, relation, left);
        if relation.is_order() {
            claim.right = arena.integer(0);
        } else {
            let symbols: Vec<_> = arena.symbols_in(&[left]).into_iter().collect();
            claim.wrt.extend(symbols.choose(&mut rng));
            (0..2).for_each(|_| mutate(&mut arena, &mut claim, &mut rng));
        }
        if claim.left != claim.right && prove(&arena, &claim).is_some() {
            tally.check(seed, &arena, &claim);
        }
    }
    tally.conclude("proofs were borne out", cases(150));
}

#[test]
fn no_refuted_mutant_is_proved() {
    let readings: Vec<_> = links(TRUE_LINKS).map(reading).collect();
    let mut tally = Tally::default();
    for (seed, reading) in (0..cases(720)).zip(readings.iter().cycle()) {
        let (mut arena, mut claim) = (reading.arena.clone(), reading.claim.clone());
        mutate(&mut arena, &mut claim, &mut ChaCha8Rng::seed_from_u64(seed));
        if screened(&arena, &claim) == Screening::Differs {
            tally.informative += 1;
            if prove(&arena, &claim).is_some() {
                tally.fault(seed, &arena, &claim);
            }
        }
    }
    tally.conclude("mutants were refuted", cases(300));
}
