//! Matrices and whole points as proptest strategies, which shrink.
//!
//! They draw with the very functions that the trials call. The trials go round the value trees
//! only because those allocate, and a trial must not.

use nalgebra::DMatrix;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::{TestRng, TestRunner};

use super::point::Point;
use super::space::{Sizing, Space};
use super::strategy::{Matrices, Style};

/// A matrix shrinks to ever fewer bits after the point, from so many.
const MOST_BITS: i32 = 8;
/// How many points are drawn in search of one with smaller sizes.
const REDRAWS: usize = 200;

impl Strategy for Matrices {
    type Tree = Rounding;
    type Value = DMatrix<f64>;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut free = vec![0.0; self.len()];
        self.draw(Style::Moderate, runner.rng(), &mut free);
        Ok(Rounding { matrices: *self, before: None, free, bits: MOST_BITS })
    }
}

/// Shrinks a matrix by rounding it to ever fewer bits, as long as it stays of its kind.
#[derive(Debug)]
pub struct Rounding {
    matrices: Matrices,
    free: Vec<f64>,
    before: Option<Vec<f64>>,
    bits: i32,
}

impl ValueTree for Rounding {
    type Value = DMatrix<f64>;

    fn current(&self) -> DMatrix<f64> {
        self.matrices.nearest(&self.free)
    }

    fn simplify(&mut self) -> bool {
        while self.bits > 0 {
            self.bits -= 1;
            let grid = 2f64.powi(self.bits);
            let rounded: Vec<f64> = self.free.iter().map(|x| (x * grid).round() / grid).collect();
            if rounded != self.free && self.matrices.admits(&rounded) {
                self.before = Some(std::mem::replace(&mut self.free, rounded));
                return true;
            }
        }
        false
    }

    fn complicate(&mut self) -> bool {
        self.before.take().map(|before| self.free = before).is_some()
    }
}

/// The points of a space that one kind of trial draws.
#[derive(Clone, Copy, Debug)]
pub struct Draws<'a> {
    pub space: &'a Space<'a>,
    pub sizing: Sizing,
    pub style: Style,
}

impl<'a> Strategy for Draws<'a> {
    type Tree = Smaller<'a>;
    type Value = Point;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut point = Point::default();
        let drawn = self.space.draw(&mut point, (self.sizing, self.style, false), runner.rng());
        drawn.map_err(|failure| self.space.explain(failure).to_string())?;
        let rng = runner.rng().clone();
        Ok(Smaller { draws: *self, rng, point, before: None, redraws: REDRAWS })
    }
}

/// Shrinks a point by drawing others with smaller sizes. Its values are not rounded, since small
/// whole numbers may be singular, where the code under test may panic.
pub struct Smaller<'a> {
    draws: Draws<'a>,
    rng: TestRng,
    point: Point,
    before: Option<Point>,
    redraws: usize,
}

impl ValueTree for Smaller<'_> {
    type Value = Point;

    fn current(&self) -> Point {
        self.point.clone()
    }

    fn simplify(&mut self) -> bool {
        let Draws { space, style, .. } = self.draws;
        let total = |point: &Point| space.sizes.iter().map(|&size| point.size(size)).sum::<i64>();
        let mut other = Point::default();
        while self.redraws > 0 {
            self.redraws -= 1;
            let drawn = space.draw(&mut other, (Sizing::Any, style, false), &mut self.rng);
            if drawn.is_ok() && total(&other) < total(&self.point) {
                self.before = Some(std::mem::replace(&mut self.point, other));
                return true;
            }
        }
        false
    }

    fn complicate(&mut self) -> bool {
        self.before.take().map(|before| self.point = before).is_some()
    }
}
