//! The trials of one claim: what each of them draws, and the state that they share.

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::expr::{Arena, Claim, SymbolId};
use crate::numeric::{Effort, NoPoint, Points, Program, Sizing, Space, Style, Tester, TrialResult};

/// How often a second point is drawn while it comes out the same as the first.
const REDRAWS: usize = 4;

pub fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// What one trial draws.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub sizing: Sizing,
    pub style: Style,
    /// Symbols of one kind get one value, which is where many inequalities are tight.
    pub alike: bool,
}

impl Plan {
    pub const FIRST: Self = Self::new(Sizing::Distinct, Style::Moderate);

    pub const fn new(sizing: Sizing, style: Style) -> Self {
        Self { sizing, style, alike: false }
    }

    /// The `index`th trial of a full check. `far` asks for more of the outlying values.
    pub fn for_trial(index: usize, far: Reach) -> Self {
        let any = |style| Self::new(Sizing::Any, style);
        match (index, index % 16, far) {
            (0, ..) => Self::FIRST,
            (1, ..) => Self::new(Sizing::Roomy, Style::Moderate),
            (2, ..) => Self::new(Sizing::Largest, Style::Moderate),
            (_, 0, Reach::Order) => any(Style::Bare),
            (_, 3 | 9 | 14, _) => any(Style::Plain),
            (_, 4 | 11, _) => any(Style::Wide),
            (_, 5, _) => any(Style::Positive),
            (_, 6, _) => Self::new(Sizing::Ends, Style::Ends),
            (_, 7 | 15, Reach::Branches | Reach::Order) | (_, 2, Reach::Order) => {
                any(Style::Extreme)
            }
            (_, 8, Reach::Order) => any(Style::Ends),
            (_, 10, Reach::Order) => any(Style::Wide),
            (_, 12, _) => Self::new(Sizing::Ends, Style::Moderate),
            (_, 13, _) => Self { alike: true, ..any(Style::Plain) },
            _ => any(Style::Moderate),
        }
    }

    /// The `index`th trial on the degenerate members of the kinds.
    pub fn degenerate(index: usize) -> Self {
        let sizing = if index.is_multiple_of(2) { Sizing::Any } else { Sizing::Roomy };
        match index % 16 {
            0 | 7 => Self::new(sizing, Style::Bare),
            5 => Self { alike: true, ..Self::new(sizing, Style::Plain) },
            11 => Self { alike: true, ..Self::new(sizing, Style::Degenerate) },
            _ => Self::new(sizing, Style::Degenerate),
        }
    }

    pub fn for_screening(index: usize, is_order: bool) -> Self {
        match index {
            0 => Self::FIRST,
            _ if is_order => Self::for_trial(index, Reach::Order),
            1 => Self::new(Sizing::Distinct, Style::Positive),
            _ if index.is_multiple_of(2) => Self::new(Sizing::Roomy, Style::Moderate),
            _ if index % 4 == 3 => Self::new(Sizing::Any, Style::Moderate),
            _ => Self::new(Sizing::Roomy, Style::Positive),
        }
    }

    pub fn recipe(self) -> (Sizing, Style, bool) {
        (self.sizing, self.style, self.alike)
    }
}

/// How far from ordinary values a claim might first fail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// An analytic identity that fails anywhere fails almost everywhere.
    Analytic,
    Branches,
    Order,
}

pub struct Session<'a> {
    pub arena: &'a Arena,
    pub claim: &'a Claim,
    pub program: &'a Program<'a>,
    pub space: Space<'a>,
    pub tester: Tester<'a>,
    pub points: Points,
    /// The symbols that differ at the second point.
    pub moving: Vec<SymbolId>,
    pub rng: ChaCha8Rng,
}

impl<'a> Session<'a> {
    pub fn new(program: &'a Program<'a>, claim: &'a Claim, seed: u64) -> Self {
        let space = Space::new(program.arena, &[claim.left, claim.right]);
        let moves = |symbol: &SymbolId| claim.relation.needs_wrt() && claim.wrt.contains(symbol);
        Self {
            arena: program.arena,
            claim,
            program,
            moving: space.symbols.iter().copied().filter(moves).collect(),
            space,
            tester: Tester::new(program, claim.relation),
            points: Points::default(),
            rng: rng(seed),
        }
    }

    pub fn reach(&self) -> Reach {
        if self.claim.relation.is_order() {
            Reach::Order
        } else if self.program.has_branches() {
            Reach::Branches
        } else {
            Reach::Analytic
        }
    }

    pub fn draw(&mut self, plan: Plan) -> Result<(), NoPoint> {
        self.space.draw(&mut self.points[0], plan.recipe(), &mut self.rng)?;
        self.draw_second_point(plan.style)
    }

    /// Draws the moving symbols again. If that breaks another symbol's range, they stay.
    pub fn draw_second_point(&mut self, style: Style) -> Result<(), NoPoint> {
        if self.moving.is_empty() {
            return Ok(());
        }
        let [first, second] = &mut self.points;
        second.copy_from(first);
        for _ in 0..REDRAWS {
            self.space.draw_symbols(second, &self.moving, style, false, &mut self.rng)?;
            if self.moving.iter().any(|&id| first.drawn(id).free != second.drawn(id).free) {
                break;
            }
        }
        if !self.space.admits(second) {
            second.copy_from(first);
        }
        Ok(())
    }

    /// Whether the sides differ at the points. Unless `f64` balls say so, no longer ones are asked.
    pub fn differs(&mut self) -> bool {
        self.tester.plainly_differs(&self.points)
            && self.tester.trial(&self.points, Effort::Usual, true) == TrialResult::Differs
    }

    /// The free values of the first point, by symbol and position, but for those of models.
    pub fn coordinates(&self) -> Vec<(SymbolId, usize)> {
        let is_input =
            |&&id: &&SymbolId| !self.arena.symbol(id).hidden || self.arena.symbol(id).stands_in;
        let inputs = self.space.symbols.iter().filter(is_input);
        inputs
            .flat_map(|&id| self.points[0].drawn(id).positions().map(move |at| (id, at)))
            .collect()
    }

    /// Moves one coordinate, unless that would leave its kind. Returns whether it moved.
    pub fn set(&mut self, (symbol, position): (SymbolId, usize), value: f64) -> bool {
        let point = &mut self.points[0];
        let before = point.drawn(symbol).free[position];
        let fits = point.drawn_mut(symbol).set(position, value) && self.space.admits(point);
        if !fits {
            point.drawn_mut(symbol).set(position, before);
        }
        fits
    }

    pub fn trial(&mut self, effort: Effort, plan: Plan) -> TrialResult {
        self.tester.trial(&self.points, effort, plan.style.is_special())
    }
}
