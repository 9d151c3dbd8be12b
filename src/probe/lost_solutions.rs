//! A step between equations may lose solutions: it cancels a factor that can be zero, or takes one
//! root of several. It then holds only on a proviso.

use super::conditions::{self, Shift};
use super::follow::{MOST_NODES_SOLVED, compared};
use crate::assumption::{Assumption, Property};
use crate::calculus::{hidden_symbol, mentions};
use crate::expr::{Arena, Claim, Domain, Id, Op, Relation, Shape, SymbolId};
use crate::judge::{self, Decision, Screening, Trials};
use crate::lower::Reading;

/// Sums in the premise whose roots are tried, the outermost first.
const MOST_SUMS: usize = 8;
/// Zeros and poles of a factor that may together account for its sign.
const MOST_PLACES: usize = 5;
/// Trials in which a factor must keep its sign.
const TRIALS: usize = 64;

struct Step {
    arena: Arena,
    before: [Id; 2],
    now: [Id; 2],
    /// The difference of the sides before, and now.
    residual: Id,
    gap: Id,
    seed: u64,
}

/// What must be granted for a link that follows from its premise to keep all its solutions.
pub fn provisos(reading: Reading, seed: u64) -> Vec<Assumption> {
    let Reading { mut arena, claim, premise: Some(premise), .. } = reading else {
        return Vec::new();
    };
    let (before, now) = ([premise.claim.left, premise.claim.right], [claim.left, claim.right]);
    let [residual, gap] = [before, now].map(|[left, right]| arena.sub(left, right));
    let mut step = Step { arena, before, now, residual, gap, seed };
    if step.only_moves_terms() {
        return Vec::new();
    }
    if step.arena.node_count() >= MOST_NODES_SOLVED {
        return vec![Assumption::NoOtherSolution];
    }
    let (zeros, roots) = (step.zeros(), step.roots());
    let (mut cancelled, mut has_other) = (Vec::new(), false);
    for &(symbol, shift) in &zeros {
        if step.is_lost_at(shift) {
            let own = step.arena.symbol(symbol);
            has_other |= !own.shape.is_scalar() || !own.family.is_empty();
            cancelled.push(Assumption::has(&own.name, Property::NotZero));
        }
    }
    has_other |= cancelled.is_empty() && roots.iter().any(|&it| step.is_lost_at(it));
    let zeros: Vec<Shift> = zeros.into_iter().map(|it| it.1).collect();
    if has_other || !step.has_no_further_root(&zeros, &roots) {
        return vec![Assumption::NoOtherSolution];
    }
    cancelled
}

impl Step {
    fn agree(&self, sides: [Id; 2]) -> bool {
        compared(&self.arena, sides, self.seed) == Screening::Plausible
    }

    fn at(&mut self, shift: Shift, sides: [Id; 2]) -> Screening {
        let moved = sides.map(|side| shift.apply(&mut self.arena, side));
        compared(&self.arena, moved, self.seed)
    }

    fn only_moves_terms(&mut self) -> bool {
        let negated = self.arena.neg(self.gap);
        self.arena.shape(self.residual) == self.arena.shape(self.gap)
            && (self.agree([self.residual, self.gap]) || self.agree([self.residual, negated]))
    }

    fn is_lost_at(&mut self, shift: Shift) -> bool {
        self.at(shift, self.before) == Screening::Plausible
            && self.at(shift, self.now) == Screening::Differs
    }

    /// Each symbol that may be zero, as zero.
    fn zeros(&mut self) -> Vec<(SymbolId, Shift)> {
        let arena = &mut self.arena;
        // Drawn and not written, so that `0 / 0` is not folded away.
        let nought = arena.integer(0);
        let drawn = hidden_symbol(arena, Domain::Integer(nought, nought), Shape::SCALAR);
        let zero = arena.value_of(drawn);
        let may_be_zero = |symbol: &SymbolId| {
            let own = arena.symbol(*symbol);
            !own.hidden
                && matches!(
                    own.domain,
                    Domain::Real | Domain::Symmetric | Domain::Diagonal | Domain::Lower
                )
        };
        let symbols = arena.symbols_in(&self.before).into_iter().filter(may_be_zero);
        symbols.map(|symbol| (symbol, Shift::Scaled(symbol, zero))).collect()
    }

    /// What both sides were divided by.
    fn factor(&mut self) -> Option<Id> {
        (self.arena.is_scalar(self.residual) && self.arena.is_scalar(self.gap))
            .then(|| self.arena.div(self.residual, self.gap))
    }

    /// Where that factor or a sum in the premise is zero, if it is affine in a symbol.
    fn roots(&mut self) -> Vec<Shift> {
        let (factor, arena) = (self.factor(), &mut self.arena);
        let is_sum = |id: &Id| {
            matches!(arena.op(*id), Op::Add(..))
                && arena.is_scalar(*id)
                && arena.free_vars(*id).is_empty()
        };
        let sums = arena.reachable(&[self.residual]).into_iter().rev().filter(is_sum);
        let values: Vec<Id> = factor.into_iter().chain(sums.take(MOST_SUMS)).collect();
        let mut roots = Vec::new();
        for symbol in conditions::unknowns(arena, self.before) {
            let own = arena.symbol(symbol).clone();
            if !own.shape.is_scalar() || !own.family.is_empty() {
                continue;
            }
            for &value in &values {
                let root = mentions(arena, value, symbol)
                    .then(|| conditions::solution(arena, symbol, value))
                    .flatten();
                roots.extend(root.and_then(|root| match own.domain {
                    Domain::Real => Some(Shift::To(symbol, root)),
                    // Undefined unless the root is positive.
                    Domain::Positive => {
                        let half = arena.sqrt(root);
                        Some(Shift::To(symbol, arena.hadamard(half, half)))
                    }
                    _ => None,
                }));
            }
        }
        roots
    }

    fn keeps_its_sign(&self, value: Id, zero: Id, relations: [Relation; 2]) -> bool {
        let trials = Trials { seed: self.seed, count: TRIALS };
        relations.into_iter().any(|relation| {
            let claim = Claim::new(value, relation, zero);
            judge::screen(&self.arena, &claim, self.seed) == Screening::Plausible
                && matches!(judge::decide(&self.arena, &claim, trials), Decision::Holds { .. })
        })
    }

    /// Whether the factor has zeros or poles at places that were tried, and changes sign nowhere
    /// else, as `\sin x` does.
    fn is_explained(&mut self, factor: Id, zeros: &[Shift], roots: &[Shift]) -> bool {
        let zero = self.arena.integer(0);
        let mut places = [zeros, roots].concat();
        places.retain(|&it| self.at(it, [factor, zero]) != Screening::Differs);
        let arena = &mut self.arena;
        let distance = |place: &Shift| match *place {
            Shift::Scaled(symbol, _) => {
                let own = arena.symbol(symbol);
                (own.shape.is_scalar() && own.family.is_empty()).then(|| arena.value_of(symbol))
            }
            Shift::To(symbol, root) => {
                let own = arena.value_of(symbol);
                Some(arena.sub(own, root))
            }
            _ => None,
        };
        let distances: Vec<_> = places.iter().filter_map(distance).take(MOST_PLACES).collect();
        let mut products = vec![factor];
        for distance in distances {
            let more: Vec<_> = products.iter().map(|&it| arena.mul(it, distance)).collect();
            products.extend(more);
        }
        let relations = [Relation::AtLeast, Relation::AtMost];
        !places.is_empty() && products.iter().any(|&it| self.keeps_its_sign(it, zero, relations))
    }

    /// Whether the premise has no solutions but the link's and those that were tried.
    fn has_no_further_root(&mut self, zeros: &[Shift], roots: &[Shift]) -> bool {
        let ([a, b], [left, right]) = (self.before, self.now);
        if let Some(factor) = self.factor() {
            let arena = &mut self.arena;
            let logarithms = [arena.exp(self.gap), arena.div(a, b)];
            let exponentials = [arena.exp(self.residual), arena.div(left, right)];
            let crossed = [arena.mul(left, b), arena.mul(right, a)];
            let has_zero_side = [a, b, left, right].iter().any(|&it| arena.is_zero(it));
            if self.agree(logarithms) || self.agree(exponentials) {
                return true;
            }
            if !has_zero_side && self.agree(crossed) {
                let (zero, strictly) = (self.arena.integer(0), [Relation::Greater, Relation::Less]);
                return self.keeps_its_sign(factor, zero, strictly)
                    || self.is_explained(factor, zeros, roots);
            }
        }
        let premise = Claim::new(a, Relation::Equal, b);
        let converse = conditions::meet(&mut self.arena, &premise, self.seed);
        converse.is_some_and(|shift| self.at(shift, self.now) == Screening::Plausible)
            || conditions::unknowns(&self.arena, self.now)
                .into_iter()
                .any(|it| self.has_one_root(it))
    }

    /// Whether the premise is affine in the symbol, or a power of it times the link.
    fn has_one_root(&mut self, symbol: SymbolId) -> bool {
        let (shape, residual) = (self.arena.symbol(symbol).shape, self.residual);
        if shape != self.arena.shape(residual) || !mentions(&self.arena, residual, symbol) {
            return false;
        }
        let (factor, arena) = (self.factor(), &mut self.arena);
        let scaled = |arena: &mut Arena, value, by| {
            let by = arena.integer(by);
            Shift::Scaled(symbol, by).apply(arena, value)
        };
        let [twice, thrice] = [2, 3].map(|by| scaled(arena, residual, by));
        let rises = [arena.sub(twice, residual), arena.sub(thrice, twice)];
        let ratios = factor.map(|factor| {
            let [twice, four_times] = [2, 4].map(|by| scaled(arena, factor, by));
            [arena.div(twice, factor), arena.div(four_times, twice)]
        });
        self.agree(rises) || ratios.is_some_and(|it| self.agree(it))
    }
}
