//! What the two sides' balls say about their relation, at one precision.

use std::cmp::Ordering;

use super::ball::{Ball, Magnitude, Widest};
use super::fault::{Fault, Trouble};
use super::machine::Machine;
use super::point::Point;
use super::program::Program;
use crate::expr::{Id, Relation};

/// The points of a trial. The second is used by `+ const` and `\propto` alone.
pub type Points = [Point; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Look {
    /// The relation is certainly false.
    Fails,
    /// The relation is certainly true.
    Holds,
    /// The sides agree to this many bits, and their balls say no more.
    Close(i64),
    /// Both sides are zero to within this radius.
    Zero(Magnitude),
    /// One side of a proportion is zero, which the factor may be by chance.
    NoRatio,
    /// A ball is not finite.
    Blurred,
    /// A side has no value. If the other has one, the fault is `one_sided`.
    Undefined { fault: Fault, one_sided: bool },
}

/// A look, with what else the evaluation found.
#[derive(Clone, Copy, Debug)]
pub struct Observation {
    pub look: Look,
    /// Whether a side certainly changed between the two points, if there are two.
    pub moved: bool,
    pub depth: i64,
    pub cost: u64,
}

/// Evaluates and compares the two results of a program.
pub struct Comparer<'a, B: Ball> {
    machine: Machine<'a, B>,
    relation: Relation,
    /// The left and the right side's entries, at the first point and then at the second.
    sides: [Vec<B>; 2],
}

impl<'a, B: Ball> Comparer<'a, B> {
    pub fn new(program: &'a Program<'a>, relation: Relation) -> Self {
        Self { machine: Machine::new(program), relation, sides: Default::default() }
    }

    pub fn observe(&mut self, points: &Points) -> Observation {
        let (look, moved) = match self.evaluate(points) {
            Ok(()) => (self.compare(), !self.relation.needs_wrt() || self.has_moved()),
            Err(look) => (look, false),
        };
        Observation { look, moved, depth: self.machine.depth(), cost: self.machine.cost() }
    }

    /// The entries that were last compared, by columns.
    pub fn sides(&self) -> [Vec<Widest>; 2] {
        self.sides.each_ref().map(|side| side.iter().map(|entry| entry.to_widest()).collect())
    }

    /// The midpoint of a scalar step's last value, unless its sign is in doubt.
    pub fn estimate(&self, step: Id) -> Option<f64> {
        let value = self.machine.value(step).ok()?[0];
        value.sign().map(|_| value.approximate())
    }

    fn evaluate(&mut self, [first, second]: &Points) -> Result<(), Look> {
        self.sides.iter_mut().for_each(Vec::clear);
        self.machine.evaluate(first);
        self.record()?;
        if self.relation.needs_wrt() {
            self.machine.move_to(second);
            self.record()?;
        }
        Ok(())
    }

    fn record(&mut self) -> Result<(), Look> {
        let (left, right) = (self.machine.result(0), self.machine.result(1));
        let faults = [left.err(), right.err()];
        let exhausted = faults.into_iter().flatten().find(|f| f.trouble == Trouble::TooMuchWork);
        if let Some(fault) = exhausted.or(Fault::worse(faults[0], faults[1])) {
            return Err(Look::Undefined { fault, one_sided: left.is_ok() || right.is_ok() });
        }
        for (side, value) in self.sides.iter_mut().zip([left, right].into_iter().flatten()) {
            side.extend_from_slice(value.as_slice());
        }
        Ok(())
    }

    fn has_moved(&self) -> bool {
        self.sides.iter().any(|side| changes(side).any(B::excludes_zero))
    }

    fn compare(&self) -> Look {
        let [left, right] = &self.sides;
        match self.relation {
            Relation::Equal => equality(left.iter().copied().zip(right.iter().copied())),
            Relation::EqualUpToConstant => equality(changes(left).zip(changes(right))),
            Relation::Proportional => proportion(left, right),
            Relation::Less => order(left[0], right[0], Look::Fails),
            Relation::AtMost => order(left[0], right[0], Look::Holds),
            Relation::Greater => order(right[0], left[0], Look::Fails),
            Relation::AtLeast => order(right[0], left[0], Look::Holds),
        }
    }
}

/// How each entry changed from the first point to the second.
fn changes<B: Ball>(side: &[B]) -> impl Iterator<Item = B> {
    let (first, second) = side.split_at(side.len() / 2);
    first.iter().zip(second).map(|(&before, &after)| after - before)
}

fn equality<B: Ball>(pairs: impl Iterator<Item = (B, B)>) -> Look {
    let (mut scale, mut widest, mut bits) = (Magnitude::ZERO, Magnitude::ZERO, i64::MAX);
    for (left, right) in pairs {
        let difference = left - right;
        if difference.excludes_zero() {
            return Look::Fails;
        }
        let (size, width) = (left.lower().max(right.lower()), difference.radius());
        (scale, widest) = (scale.max(size), widest.max(width));
        // Long balls hold a small entry to its own size, and not only to the largest one's.
        if B::BITS > 64 && !size.is_zero() {
            bits = bits.min(size.log2() - width.log2());
        }
    }
    if !widest.is_finite() {
        Look::Blurred
    } else if widest.is_zero() {
        Look::Holds
    } else if scale.is_zero() {
        Look::Zero(widest)
    } else {
        Look::Close(bits.min(scale.log2() - widest.log2()))
    }
}

fn order<B: Ball>(smaller: B, larger: B, on_a_tie: Look) -> Look {
    match (larger - smaller).sign() {
        Some(Ordering::Greater) => Look::Holds,
        Some(Ordering::Less) => Look::Fails,
        Some(Ordering::Equal) => on_a_tie,
        None => equality([(smaller, larger)].into_iter()),
    }
}

/// Cross-multiplies every entry, at both points, with the largest.
fn proportion<B: Ball>(left: &[B], right: &[B]) -> Look {
    let larger = |best: usize, i: usize| if right[i].outweighs(right[best]) { i } else { best };
    let pivot = (1..right.len()).fold(0, larger);
    let others = (0..right.len()).filter(|&i| i != pivot);
    match equality(others.map(|i| (left[i] * right[pivot], right[i] * left[pivot]))) {
        look @ (Look::Fails | Look::Blurred) => look,
        look if left[pivot].excludes_zero() && right[pivot].excludes_zero() => look,
        _ => Look::NoRatio,
    }
}
