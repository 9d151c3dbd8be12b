//! Meets the hypotheses one by one. A move takes inputs to inputs, so what an earlier move met
//! stays met, and each later hypothesis is seen as a condition on the symbols as they are drawn.

use super::draws::at_indices;
use super::windows::Window;
use super::{members, quantified, witness};
use crate::calculus::{
    formula, if_positive, if_positive_definite, replace_members, sum_of_entries,
};
use crate::expr::{Arena, Claim, Comparison, Domain, Hypothesis, Id, Origin, Relation, SymbolId};
use crate::judge::plain::{self, Screening};
use crate::obstacle::Obstacle;

#[derive(Clone, Copy)]
pub struct Approach {
    pub seed: u64,
    /// Which solution of each equation is taken, where it has so many.
    pub variant: usize,
    /// Whether a hypothesis may be met by only some of what meets it.
    pub may_narrow: bool,
}

impl Approach {
    pub fn first(seed: u64) -> Self {
        Self { seed, variant: 0, may_narrow: true }
    }
}

/// What takes the place of a symbol, or of each member of its family.
#[derive(Clone)]
pub struct Shift {
    pub symbol: SymbolId,
    /// The symbols that stand for the member's indices in the value.
    pub indices: Vec<SymbolId>,
    /// None if every member is moved.
    pub window: Option<Window>,
    pub value: Id,
    /// The value is of the symbol's kind wherever it is defined.
    pub keeps_kind: bool,
}

impl Shift {
    pub fn apply(&self, arena: &mut Arena, root: Id) -> Id {
        replace_members(arena, root, self.symbol, |arena, at| {
            let moved =
                |arena: &mut Arena, at: &[Id]| at_indices(arena, self.value, &self.indices, at);
            match (&self.window, at) {
                (Some(window), &[at]) => {
                    window.member(arena, self.symbol, at, |arena, index| moved(arena, &[index]))
                }
                _ => moved(arena, at),
            }
        })
    }

    /// One where the value is of the symbol's kind, and undefined elsewhere.
    pub fn guard(&self, arena: &mut Arena) -> Id {
        let value = self.value;

        let check = match arena.symbol(self.symbol).domain {
            _ if self.keeps_kind => value,
            Domain::Positive => arena.ln(value),
            Domain::Interval(low, high) => {
                let ones = arena.ones(arena.shape(value));
                let above = formula!(arena, sub(value, mul(low, ones)));
                let below = formula!(arena, sub(mul(high, ones), value));
                formula!(arena, add(ln(above), ln(below)))
            }
            Domain::Spd => if_positive_definite(arena, value),
            _ => value,
        };
        let defined = if_defined(arena, check);
        for_all(arena, defined, &self.indices)
    }
}

pub struct Meeting {
    /// It is given nothing.
    pub arena: Arena,
    pub approach: Approach,
    pub roots: Vec<Id>,
    pub pending: Vec<Hypothesis>,
    /// The symbols that a constant is relative to.
    pub moving: Vec<SymbolId>,
    pub shifts: Vec<Shift>,
    /// The author's symbols, and the functions' values that a counterexample names.
    pub symbols: Vec<SymbolId>,
    pub named: Vec<(String, Id)>,
    /// A statement that was left out.
    pub unmet: Option<Origin>,
    /// A statement of whose solutions only some are drawn.
    pub narrowed: Option<Origin>,
    /// Some equation has the solution that the approach asks for.
    pub has_variant: bool,
    pub is_modelled: bool,
    guards: Vec<Id>,
}

impl Meeting {
    pub fn of(
        arena: &Arena,
        roots: &[Id],
        moving: &[SymbolId],
        approach: Approach,
    ) -> Result<Self, Obstacle> {
        let given = arena.given.bearing_on(arena, roots);
        let mut symbols = arena.symbols_in(&[roots, &given.nodes()].concat());
        symbols.retain(|&symbol| !arena.symbol(symbol).hidden);
        let mut arena = arena.clone();
        arena.given = Default::default();
        let mut meeting = Self {
            arena,
            approach,
            roots: roots.to_vec(),
            pending: given.hypotheses,
            moving: moving.to_vec(),
            shifts: Vec::new(),
            symbols: symbols.into_iter().collect(),
            named: Vec::new(),
            unmet: None,
            narrowed: None,
            has_variant: false,
            is_modelled: false,
            guards: Vec::new(),
        };
        let mut classes = given.classes;
        quantified::restate(&mut meeting, &mut classes);
        meeting.named = witness::named_values(&mut meeting, &classes);
        members::draw_functions(&mut meeting, &classes)?;
        // Bounds on single symbols come first: after an equation they would be bounds on formulas.
        while meeting.meet_a_bound() {}
        while let Some(at) =
            meeting.pending.iter().position(|it| it.comparison == Comparison::Equal)
        {
            let equation = meeting.pending.remove(at);
            meeting.meet_equation(&equation);
        }
        while !meeting.pending.is_empty() {
            meeting.meet_first_inequality();
        }
        Ok(meeting)
    }

    pub fn map_nodes(&mut self, mut map: impl FnMut(&mut Arena, Id) -> Id) {
        let sides = self.pending.iter_mut().flat_map(|it| [&mut it.low, &mut it.high]);
        let named = self.named.iter_mut().map(|it| &mut it.1);
        for node in self.roots.iter_mut().chain(sides).chain(named).chain(&mut self.guards) {
            *node = map(&mut self.arena, *node);
        }
    }

    pub fn shift(&mut self, shifts: Vec<Shift>) {
        for shift in shifts {
            self.map_nodes(|arena, node| shift.apply(arena, node));
            self.guards.push(shift.guard(&mut self.arena));
            if self.moving.contains(&shift.symbol) {
                let is_new =
                    |it: &SymbolId| self.arena.symbol(*it).hidden && !self.moving.contains(it);
                let new: Vec<_> =
                    self.arena.symbols_in(&[shift.value]).into_iter().filter(is_new).collect();
                self.moving.extend(new.into_iter().filter(|it| !shift.indices.contains(it)));
            }
            self.shifts.push(shift);
        }
    }

    /// The value that a node in the author's symbols has after all moves.
    pub fn moved(&self, arena: &mut Arena, node: Id) -> Id {
        self.shifts.iter().fold(node, |node, shift| shift.apply(arena, node))
    }

    /// A constant must not come to depend on what it is relative to.
    pub fn may_move(&self, symbol: SymbolId, sides: &[Id]) -> bool {
        self.moving.contains(&symbol)
            || self.arena.symbols_in(sides).iter().all(|it| !self.moving.contains(it))
    }

    /// Passes over the trials on which it does not certainly hold or, if it is an equation, all but hold.
    pub fn reject_unless(&mut self, hypothesis: &Hypothesis) {
        let arena = &mut self.arena;
        let gap = arena.sub(hypothesis.high, hypothesis.low);
        let check = match hypothesis.comparison {
            Comparison::Equal => {
                let tolerance = formula!(arena, power(2, neg(200)));
                let margin = formula!(arena, sub(tolerance, squared_norm(gap)));
                if_positive(arena, margin)
            }
            _ if !arena.is_scalar(gap) => {
                let symmetric = formula!(arena, add(gap, transpose(gap)));
                if_positive_definite(arena, symmetric)
            }
            Comparison::Less => if_positive(arena, gap),
            _ => formula!(arena, power(sqrt(real_part(gap)), 0)),
        };
        self.guards.push(for_all(arena, check, &hypothesis.bound));
    }

    fn guard(&self, arena: &mut Arena) -> Id {
        let one = arena.integer(1);
        self.guards.iter().fold(one, |all, &guard| arena.mul(all, guard))
    }

    /// The roots, which are undefined wherever a hypothesis is not met.
    pub fn guarded_roots(&mut self) -> Vec<Id> {
        let mut arena = std::mem::take(&mut self.arena);
        let guard = self.guard(&mut arena);
        let roots = self.roots.iter().map(|&root| arena.mul(guard, root)).collect();
        self.arena = arena;
        roots
    }

    /// Whether some trial passes the guards.
    pub fn has_inputs(&self) -> bool {
        let mut arena = self.arena.clone();
        let (guard, zero) = (self.guard(&mut arena), arena.integer(0));
        let seeds = (0..4).map(|round| self.approach.seed.wrapping_add(round));
        seeds
            .into_iter()
            .any(|seed| compared(&arena, guard, Relation::AtMost, zero, seed) == Screening::Differs)
    }

    pub fn leave_out(&mut self, hypothesis: &Hypothesis) {
        self.unmet.get_or_insert(hypothesis.origin);
    }
}

/// What a few trials say of two values, in an arena that is given nothing.
pub fn compared(arena: &Arena, left: Id, relation: Relation, right: Id, seed: u64) -> Screening {
    plain::screen(arena, &Claim::new(left, relation, right), seed)
}

/// One where the value is defined.
pub fn if_defined(arena: &mut Arena, value: Id) -> Id {
    let total = sum_of_entries(arena, value);
    formula!(arena, power(real_part(total), 0))
}

/// The product of a guard over all values of the indices.
fn for_all(arena: &mut Arena, guard: Id, indices: &[SymbolId]) -> Id {
    indices.iter().fold(guard, |guard, &index| {
        let Some((first, last)) = arena.symbol(index).domain.bounds() else { return guard };
        let var = arena.fresh_var();
        let at = arena.var(var);
        let body = arena.substitute_symbol(guard, index, at);
        arena.product(var, first, last, body)
    })
}
