//! Makes a counterexample one that can be checked by hand: small sizes first, then simple numbers.

use super::session::Session;
use crate::expr::SymbolId;
use crate::numeric::{Effort, Point, Style, TrialResult, Widest};

/// The most combinations of sizes that are tried, and what is drawn at each.
const MOST_SIZINGS: usize = 160;
const STYLES: [Style; 8] = [
    Style::Plain,
    Style::Plain,
    Style::Plain,
    Style::Plain,
    Style::Plain,
    Style::Plain,
    Style::Moderate,
    Style::Wide,
];
/// Shrinking stops after this many trials, or at this cost in operations on `f64` balls.
const MOST_TRIALS: usize = 3000;
const BUDGET: u64 = 30_000_000;
/// The simplest first.
pub const SIMPLE_VALUES: [f64; 8] = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, 0.5, -0.5];

/// Moves the session's points, at which the last trial differed, to simpler ones that do too.
/// Returns the sides' entries there, from long balls.
pub fn shrink(session: &mut Session) -> [Vec<Widest>; 2] {
    let (found, sides) = (session.points.clone(), session.tester.sides());
    let is_subtle = !session.tester.plainly_differs(&found);
    let budget = session.tester.spent + BUDGET;
    let mut shrinker = Shrinker { session, is_subtle, budget, trials: 0 };
    shrinker.shrink_sizes();
    // A value that could not be simplified at first often can be once the others are.
    for _ in 0..2 {
        shrinker.shrink_values();
    }
    if session.tester.trial(&session.points, Effort::Deep, true) == TrialResult::Differs {
        return session.tester.sides();
    }
    session.points = found;
    sides
}

struct Shrinker<'a, 'b> {
    session: &'a mut Session<'b>,
    /// Only long balls see the difference.
    is_subtle: bool,
    budget: u64,
    trials: usize,
}

impl Shrinker<'_, '_> {
    fn is_spent(&self) -> bool {
        self.trials >= MOST_TRIALS || self.session.tester.spent > self.budget
    }

    fn differs(&mut self) -> bool {
        if self.is_spent() {
            return false;
        }
        self.trials += 1;
        let Session { tester, points, .. } = self.session;
        if self.is_subtle {
            tester.trial(points, Effort::Deep, true) == TrialResult::Differs
        } else {
            tester.plainly_differs(points)
        }
    }

    /// Tries sizes in ascending order of their total, up to that of the counterexample at hand.
    fn shrink_sizes(&mut self) {
        let found = self.session.points.clone();
        let sizes = self.session.space.sizes.clone();
        let total = |point: &Point| sizes.iter().map(|&s| point.size(s)).sum::<i64>();
        for offsets in ascending_offsets(sizes.len()) {
            let Session { space, points, .. } = self.session;
            let fits = space.set_sizes(&mut points[0], |low, _, set| low + offsets[set.len()]);
            if fits.is_ok()
                && total(&points[0]) <= total(&found[0])
                && self.differs_at_these_sizes()
            {
                return;
            }
        }
        self.session.points = found;
    }

    fn differs_at_these_sizes(&mut self) -> bool {
        STYLES.into_iter().any(|style| {
            let Session { space, points, rng, .. } = self.session;
            space.draw_symbols(&mut points[0], &space.symbols, style, false, rng).is_ok()
                && self.session.draw_second_point(style).is_ok()
                && self.differs()
        })
    }

    fn shrink_values(&mut self) {
        for symbol in self.session.space.symbols.clone() {
            if self.session.arena.symbol(symbol).hidden {
                continue;
            }
            let moves = self.session.moving.contains(&symbol);
            for point in 0..=usize::from(moves) {
                for position in 0..self.session.points[point].drawn(symbol).free.len() {
                    self.shrink_entry(symbol, point, position);
                }
            }
        }
    }

    fn shrink_entry(&mut self, symbol: SymbolId, point: usize, position: usize) {
        if self.is_spent() {
            return;
        }
        let value = self.session.points[point].drawn(symbol).free[position];
        // A symbol that does not move has the same value at both points.
        let is_shared = !self.session.moving.is_empty() && !self.session.moving.contains(&symbol);
        let changed = point..=if is_shared { 1 } else { point };
        let set = |session: &mut Session, value| {
            let Session { points, space, .. } = session;
            let is_valid =
                |at: &mut Point| at.drawn_mut(symbol).set(position, value) && space.admits(at);
            points[changed.clone()].iter_mut().map(is_valid).filter(|is_valid| !is_valid).count()
                == 0
        };
        for simpler in simpler_values(value) {
            if set(self.session, simpler) && self.differs() {
                return;
            }
        }
        set(self.session, value);
    }
}

/// Simple values, and then `value` rounded to ever more bits, as far as they are simpler than it.
fn simpler_values(value: f64) -> impl Iterator<Item = f64> {
    let size = value.abs().log2().floor();
    let rounded = (0..12).map(move |bits| {
        let grid = (size - f64::from(bits)).exp2();
        (value / grid).round() * grid
    });
    SIMPLE_VALUES.into_iter().chain(rounded).take_while(move |&simpler| simpler != value)
}

/// Lists of `count` numbers from zero up, in ascending order of their sum.
fn ascending_offsets(count: usize) -> Vec<Vec<i64>> {
    let mut all = vec![vec![0; count]];
    let mut next = 0;
    while next < all.len() && all.len() < MOST_SIZINGS {
        // Raising only from the last raised place on makes each list once.
        let from = all[next].iter().rposition(|&offset| offset > 0).unwrap_or(0);
        for place in from..count {
            let mut raised = all[next].clone();
            raised[place] += 1;
            all.push(raised);
        }
        next += 1;
    }
    all
}
