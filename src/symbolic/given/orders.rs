//! What an order of matrices says of scalars: its quadratic forms at the vectors that occur.

use super::facts::Fact;
use super::instances::Instance;
use crate::expr::Comparison;
use crate::symbolic::algebra::poly::{Letter, Poly};
use crate::symbolic::algebra::{Algebra, Attempt, Definiteness, Extent, Scalar, Signs};
use crate::symbolic::proof::Law;
use crate::symbolic::translate::Translator;

/// The orders that are multiplied in pairs, and the vectors that each is taken at.
const MOST_ORDERS: usize = 4;
const MOST_VECTORS: usize = 6;

#[derive(Clone)]
pub struct Order {
    low: Poly,
    high: Poly,
    extent: Extent,
    is_strict: bool,
    law: Option<Law>,
}

impl Order {
    pub fn of(translator: &mut Translator, instance: &Instance) -> Attempt<Self> {
        let (low, high) = (translator.value(instance.low)?, translator.value(instance.high)?);
        let (extent, is_strict) =
            (translator.shape(instance.low)?.rows, instance.comparison == Comparison::Less);
        Ok(Self { low, high, extent, is_strict, law: None })
    }

    fn gap(&self) -> Poly {
        self.high.minus(&self.low)
    }
}

/// Learns the definiteness of a symmetric letter that is stated to lie above zero.
pub fn learn(algebra: &mut Algebra, gap: &Poly, signs: Signs) {
    let Some(letter) = gap.as_letter().filter(|&it| algebra.letter_facts(it).symmetric) else {
        return;
    };
    let (facts, stated) = (algebra.letter_facts_mut(letter), Definiteness::of_scalar(signs));
    if facts.definiteness < stated {
        facts.definiteness = stated;
        algebra.has_learnt = true;
    }
}

pub fn instances(algebra: &mut Algebra, mut orders: Vec<Order>, goal: &Poly) -> Attempt<Vec<Fact>> {
    let stated: Vec<_> = orders.iter().take(MOST_ORDERS).cloned().collect();
    for (at, order) in stated.iter().enumerate() {
        let is_definite = |side| algebra.definiteness(side) == Definiteness::Definite;
        if is_definite(&order.low) && is_definite(&order.high) {
            let (low, high) = (
                algebra.inverse(&order.high, order.extent)?,
                algebra.inverse(&order.low, order.extent)?,
            );
            orders.push(Order { low, high, law: Some(Law::InverseOrder), ..order.clone() });
        }
        for other in stated[..at].iter().filter(|it| it.extent == order.extent) {
            let (a, b) = (order.gap(), other.gap());
            let high = algebra.mul(&a, &b)?;
            // The product of two symmetric matrices is symmetric just if they commute.
            if [&a, &b, &high].into_iter().all(|it| algebra.transpose(it) == *it) {
                let law = Some(Law::CommutingProduct);
                orders.push(Order {
                    low: Poly::zero(),
                    high,
                    extent: order.extent,
                    is_strict: false,
                    law,
                });
            }
        }
    }
    let (vectors, mut facts) = (vectors(algebra, goal), Vec::new());
    for order in orders {
        let (gap, law) = (order.gap(), order.law);
        let fact = |value, is_strict| {
            let comparison = if is_strict { Comparison::Less } else { Comparison::AtMost };
            Fact { value, comparison, conditions: Vec::new(), law }
        };
        facts.push(fact(algebra.trace(&gap, order.extent)?, order.is_strict));
        for vector in vectors
            .iter()
            .filter(|it| algebra.shape(it[0]).rows == order.extent)
            .take(MOST_VECTORS)
            .collect::<Vec<_>>()
        {
            let row = algebra.flipped_word(vector);
            let length = algebra.between(&row, &Poly::one(), vector)?;
            let is_strict = order.is_strict && algebra.is_positive(&length);
            facts.push(fact(algebra.between(&row, &gap, vector)?, is_strict));
        }
    }
    Ok(facts)
}

/// The columns in which the goal's products end, the shortest first.
fn vectors(algebra: &Algebra, goal: &Poly) -> Vec<Vec<Letter>> {
    let mut vectors = Vec::new();
    for atom in goal.atoms() {
        let Scalar::Chain(word) = &*algebra.scalar(atom) else { continue };
        for word in [word.clone(), algebra.flipped_word(word)] {
            vectors.extend((1..word.len()).map(|start| word[start..].to_vec()));
        }
    }
    vectors.sort_by_key(|it| (it.len(), it.clone()));
    vectors.dedup();
    vectors
}
