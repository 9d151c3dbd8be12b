//! Gauss's rules on `[-1, 1]`: for the whole interval, and for `2^k` evenly spread points of it.

use std::f64::consts::PI;
use std::sync::OnceLock;

use crate::numeric::ball::{Ball, Long192, Magnitude, Widest};

/// The numbers of nodes that there are rules for.
pub const SIZES: [usize; 8] = [2, 3, 4, 6, 9, 12, 16, 22];
/// A rule for points needs many more of them than it has nodes: at least two to this power.
pub const FEWEST_POINTS_LOG2: u32 = 7;
const NEWTON_STEPS: usize = 8;
/// The polynomial is shown to change sign this close to each node.
const NODE_ERROR_LOG2: i64 = -130;

/// Nodes and weights, which add up to two.
pub type Rule = Vec<(Widest, Widest)>;

/// The rule with `SIZES[size]` nodes, for the interval or for `2^k` points.
pub fn rule(size: usize, points_log2: Option<u32>) -> &'static Rule {
    static RULES: [[OnceLock<Rule>; SIZES.len()]; 128] =
        [const { [const { OnceLock::new() }; SIZES.len()] }; 128];
    RULES[points_log2.unwrap_or(0) as usize][size].get_or_init(|| {
        let family = Orthogonal::new(SIZES[size], points_log2);
        let half = (0..SIZES[size].div_ceil(2)).map(|index| family.node(index));
        let mut rule: Rule = half.map(|x| (x.to_widest(), family.weight(x).to_widest())).collect();
        rule.extend_from_within(..SIZES[size] / 2);
        rule[SIZES[size].div_ceil(2)..].iter_mut().for_each(|(node, _)| *node = -*node);
        rule
    })
}

/// Legendre's or Gram's polynomials, by the `b` of `pₖ₊₁ = x pₖ - bₖ pₖ₋₁`.
struct Orthogonal(Vec<Long192>);

impl Orthogonal {
    fn new(degree: usize, points_log2: Option<u32>) -> Self {
        let coefficient = |k: u32| {
            let square = Long192::integer((k * k).into());
            let lost = points_log2.map(|log2| (square * square).scaled(-2 * i64::from(log2)));
            (square - lost.unwrap_or(Long192::ZERO)).over(4 * k * k - 1)
        };
        Self((1..degree as u32).map(coefficient).collect())
    }

    /// The last polynomial and its slope.
    fn at(&self, x: Long192) -> (Long192, Long192) {
        let (mut before, mut last) = ((Long192::ONE, Long192::ZERO), (x, Long192::ONE));
        for &b in &self.0 {
            (before, last) =
                (last, (x * last.0 - b * before.0, last.0 + x * last.1 - b * before.1));
        }
        last
    }

    /// The `index`th root from the top.
    fn node(&self, index: usize) -> Long192 {
        let guess = (PI * (index as f64 + 0.75) / (self.0.len() as f64 + 1.5)).cos();
        let error = Long192::ONE.scaled(NODE_ERROR_LOG2);
        let mut x = Long192::exact(guess);
        for _ in 0..NEWTON_STEPS {
            let (value, slope) = self.at(x);
            x = (x - value * slope.recip()).midpoint();
        }
        let is_root = (self.at(x - error).0 * self.at(x + error).0).is_negative();
        if is_root { x.widened(Magnitude::two_to(NODE_ERROR_LOG2)) } else { Long192::UNKNOWN }
    }

    /// By Christoffel's formula.
    fn weight(&self, x: Long192) -> Long192 {
        let (mut before, mut last) = (Long192::ONE, x);
        let (mut sum, mut norm) = (Long192::ONE, Long192::ONE);
        for &b in &self.0 {
            norm = norm * b;
            sum = sum + last * last * norm.recip();
            (before, last) = (last, x * last - b * before);
        }
        sum.recip().scaled(1)
    }
}
