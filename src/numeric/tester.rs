//! One trial: it climbs through the precisions until the balls settle it.

use std::ops::RangeInclusive;

use super::ball::{Ball, Fast, Long192, Long384, Magnitude, Widest};
use super::compare::{Comparer, Look, Observation, Points};
use super::fault::{Fault, Trouble};
use super::program::Program;
use crate::expr::{Id, Relation};

/// The bits to which the sides must agree in `f64` balls.
const FAST_BITS: i64 = 20;
/// The same in long balls.
const LONG_BITS: i64 = 80;
/// The same for a link with an integral that is left to quadrature.
const QUADRATURE_BITS: i64 = 30;
/// How many trials of a link with zero on both sides are settled at the top precision.
const ZEROS_AT_THE_TOP: usize = 2;
/// A trial that agrees climbs on, to look deeper still, while its link has cost less than this.
const CURIOSITY: u64 = 20_000_000;
/// No trial is run at the top precision if it would cost more than this.
const DEAREST_TRIAL: u64 = 60_000_000;
/// The same for any longer precision, in a search.
const DEAREST_QUICK_TRIAL: u64 = 1_500_000;
/// An `f64` ball around zero with such a radius, as a power of two, is narrow but has not underflowed.
const NARROW_ZERO: RangeInclusive<i64> = -500..=-FAST_BITS;
/// Trials stop climbing once the top precision has failed this much more often than it has helped.
const FRUITLESS_CLIMBS: i64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Precision {
    Fast,
    Long192,
    Long384,
    Top,
}

/// How hard a trial looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// For searches: `f64` balls may settle it either way, and it stops at 384 bits.
    Quick,
    /// `f64` balls may find agreement; a difference is confirmed in long balls.
    Usual,
    /// Long balls, which must resolve the smallest term of every sum.
    Careful,
    /// Long balls, which must if they can resolve that term's cube too.
    Deep,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TrialResult {
    Agrees,
    Differs,
    /// Neither side changed with the `wrt` symbols.
    Still,
    /// The sides of a strict order agree, but not exactly.
    Tie,
    /// The sides agree, but some term is too small for any precision to see.
    Swamped,
    /// A side of a proportion is zero.
    NoRatio,
    /// The balls stayed too wide.
    Blurred,
    Undefined {
        fault: Fault,
        one_sided: bool,
    },
}

impl TrialResult {
    fn is_unsure(self) -> bool {
        matches!(self, Self::Undefined { fault, .. } if fault.trouble == Trouble::Unsure)
    }
}

pub struct Tester<'a> {
    fast: Comparer<'a, Fast>,
    long192: Comparer<'a, Long192>,
    long384: Comparer<'a, Long384>,
    top: Comparer<'a, Widest>,
    relation: Relation,
    has_integral: bool,
    last_precision: Precision,
    zeros_at_the_top: usize,
    fruitless_climbs: i64,
    /// The last trial was a quick trial that could not tell whether the sides have values.
    was_unsure: bool,
    has_agreed: bool,
    /// The cost of all trials so far, in operations on `f64` balls.
    pub spent: u64,
    /// By how many bits the terms of a sum differed in the last trial, if it reached long balls.
    pub depth: i64,
}

/// What is known while one trial climbs.
struct Climb {
    effort: Effort,
    /// Zeros and singularities are to be expected at this point, and need no second opinion.
    is_special: bool,
    /// The radius at the first precision that saw zero on both sides.
    first_zero: Option<Magnitude>,
}

impl<'a> Tester<'a> {
    pub fn new(program: &'a Program<'a>, relation: Relation) -> Self {
        Self {
            fast: Comparer::new(program, relation),
            long192: Comparer::new(program, relation),
            long384: Comparer::new(program, relation),
            top: Comparer::new(program, relation),
            relation,
            has_integral: program.has_integral(),
            last_precision: Precision::Fast,
            zeros_at_the_top: 0,
            fruitless_climbs: 0,
            was_unsure: false,
            has_agreed: false,
            spent: 0,
            depth: 0,
        }
    }

    /// `is_special` says that the point is made of small whole numbers.
    pub fn trial(&mut self, points: &Points, effort: Effort, is_special: bool) -> TrialResult {
        let mut climb = Climb { effort, is_special, first_zero: None };
        let mut outcome = TrialResult::Blurred;
        for precision in [Precision::Fast, Precision::Long192, Precision::Long384, Precision::Top] {
            let seen = self.observe(precision, points);
            let is_settled;
            (outcome, is_settled) = self.weigh(seen, precision, &mut climb);
            let top = if self.has_integral { Precision::Long192 } else { Precision::Top };
            if precision == top {
                self.fruitless_climbs += if is_settled { -1 } else { 1 };
            }
            let is_too_dear = match effort {
                Effort::Quick => next_cost(seen, precision) > DEAREST_QUICK_TRIAL,
                _ => precision == Precision::Long384 && next_cost(seen, precision) > DEAREST_TRIAL,
            };
            if is_settled || is_too_dear || !self.may_climb(precision, outcome, &climb) {
                break;
            }
        }
        self.was_unsure = effort == Effort::Quick && outcome.is_unsure();
        self.has_agreed |= outcome == TrialResult::Agrees;
        outcome
    }

    /// The entries of the sides in the last trial: by columns, and point after point.
    pub fn sides(&self) -> [Vec<Widest>; 2] {
        match self.last_precision {
            Precision::Fast => self.fast.sides(),
            Precision::Long192 => self.long192.sides(),
            Precision::Long384 => self.long384.sides(),
            Precision::Top => self.top.sides(),
        }
    }

    /// Whether `f64` balls alone show that the relation fails.
    pub fn plainly_differs(&mut self, points: &Points) -> bool {
        self.observe(Precision::Fast, points).look == Look::Fails
    }

    /// Roughly the value that a scalar step had at the last quick trial.
    pub fn glimpse(&self, step: Id) -> Option<f64> {
        self.fast.estimate(step)
    }

    fn observe(&mut self, precision: Precision, points: &Points) -> Observation {
        let seen = match precision {
            Precision::Fast => self.fast.observe(points),
            Precision::Long192 => self.long192.observe(points),
            Precision::Long384 => self.long384.observe(points),
            Precision::Top => self.top.observe(points),
        };
        (self.last_precision, self.depth) = (precision, seen.depth);
        self.spent += seen.cost;
        seen
    }

    fn may_climb(&self, from: Precision, outcome: TrialResult, climb: &Climb) -> bool {
        let is_singular = matches!(outcome, TrialResult::Undefined { .. } | TrialResult::NoRatio);
        let is_futile = self.fruitless_climbs >= FRUITLESS_CLIMBS;
        match from {
            // A divisor that is zero everywhere would send each quick trial of a search up in vain.
            _ if self.was_unsure && climb.effort == Effort::Quick && outcome.is_unsure() => false,
            Precision::Fast => {
                let is_in_vain = self.has_integral && is_futile && outcome == TrialResult::Blurred;
                !is_in_vain || self.has_agreed
            }
            // Quadrature's error does not shrink with the precision.
            _ if self.has_integral => false,
            _ if is_singular && (climb.is_special || is_futile) => false,
            Precision::Long192 => true,
            _ => climb.effort > Effort::Quick && !is_futile,
        }
    }

    /// What the trial comes to if it stops here, and whether that is settled.
    fn weigh(
        &mut self,
        seen: Observation,
        at: Precision,
        climb: &mut Climb,
    ) -> (TrialResult, bool) {
        let is_long = at > Precision::Fast;
        let agreement = if seen.moved { TrialResult::Agrees } else { TrialResult::Still };
        let bits = match seen.look {
            Look::Fails => return (TrialResult::Differs, is_long || climb.effort == Effort::Quick),
            Look::Holds => return (agreement, is_long || climb.effort <= Effort::Usual),
            Look::NoRatio => return (TrialResult::NoRatio, false),
            Look::Blurred => return (TrialResult::Blurred, false),
            Look::Undefined { fault, one_sided } => {
                return (TrialResult::Undefined { fault, one_sided }, fault.trouble.is_final());
            }
            Look::Close(bits) => bits,
            Look::Zero(radius) if radius.has_vanished() => return (TrialResult::Swamped, true),
            Look::Zero(radius) => self.bits_of_zero(radius, at, climb),
        };
        let is_zero = matches!(seen.look, Look::Zero(_));
        if !is_long {
            let is_narrow = match seen.look {
                Look::Zero(radius) => NARROW_ZERO.contains(&radius.log2()),
                _ => bits >= FAST_BITS,
            };
            let is_settled =
                is_narrow && climb.effort <= Effort::Usual && !self.relation.is_order();
            return (if is_settled { agreement } else { TrialResult::Blurred }, is_settled);
        }
        let (least, depth) =
            if self.has_integral { (QUADRATURE_BITS, 0) } else { (LONG_BITS, seen.depth) };
        let needs_depth = is_zero || climb.effort >= Effort::Careful;
        if bits < least {
            return (TrialResult::Blurred, false);
        }
        if needs_depth && bits - least < depth {
            return (TrialResult::Swamped, false);
        }
        if matches!(self.relation, Relation::Less | Relation::Greater) {
            return (TrialResult::Tie, false);
        }
        if at == Precision::Top {
            self.zeros_at_the_top += usize::from(is_zero);
            return (agreement, true);
        }
        let wants_cube = climb.effort == Effort::Deep && bits - least < 3 * depth;
        let wants_top = is_zero && !climb.is_special && self.zeros_at_the_top < ZEROS_AT_THE_TOP;
        let is_curious = (wants_cube || wants_top) && self.spent + next_cost(seen, at) <= CURIOSITY;
        (agreement, climb.effort == Effort::Quick || !is_curious)
    }

    /// Zero has no size to be narrow beside, so what counts is how far its ball has shrunk.
    fn bits_of_zero(&self, radius: Magnitude, at: Precision, climb: &mut Climb) -> i64 {
        let reference = match climb.first_zero {
            _ if self.has_integral => Magnitude::ONE,
            Some(first) => first,
            None if at == Precision::Top => Magnitude::two_to(-256),
            None => *climb.first_zero.insert(radius),
        };
        reference.log2() - radius.log2()
    }
}

/// What an evaluation in long balls would cost at the next precision.
fn next_cost(seen: Observation, at: Precision) -> u64 {
    match at {
        Precision::Long192 => seen.cost / Long192::COST * Long384::COST,
        _ => seen.cost / Long384::COST * Widest::COST,
    }
}
