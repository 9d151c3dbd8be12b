//! Sizes that vary independently, but must be equal for the sides to be defined.
//!
//! `(X (XᵀX)⁻¹ Xᵀ)⁻¹` exists only for a square `X`. What agrees there says nothing of the others.

use crate::expr::SizeId;
use crate::numeric::{Point, TrialResult};

/// So many undefined trials with two sizes apart, and none that agrees, are no accident.
const WITNESSES: usize = 4;

/// The pairs that were equal in every trial that agreed, each with its undefined trials apart.
#[derive(Default)]
pub struct TiedSizes(Vec<([SizeId; 2], usize)>);

impl TiedSizes {
    pub fn of(sizes: &[SizeId]) -> Self {
        let later = |(at, &a): (usize, &SizeId)| sizes[at + 1..].iter().map(move |&b| ([a, b], 0));
        Self(sizes.iter().enumerate().flat_map(later).collect())
    }

    pub fn note(&mut self, outcome: TrialResult, point: &Point) {
        let is_apart = |[a, b]: [SizeId; 2]| point.size(a) != point.size(b);
        match outcome {
            TrialResult::Agrees => self.0.retain(|(pair, _)| !is_apart(*pair)),
            TrialResult::Undefined { .. } => {
                self.0.iter_mut().for_each(|(pair, count)| *count += usize::from(is_apart(*pair)));
            }
            _ => {}
        }
    }

    pub fn forced(&self) -> Option<[SizeId; 2]> {
        self.0.iter().find(|(_, count)| *count >= WITNESSES).map(|(pair, _)| *pair)
    }
}
