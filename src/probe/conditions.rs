//! Stated conditions are met by how inputs are drawn: a symbol is drawn freely, and then moved to
//! where the condition holds.

use rustc_hash::FxHashSet;

use crate::calculus::{hidden_symbol, mentions, replace_members};
use crate::expr::{
    Arena, Claim, Comparison, Dim, Domain, Hypothesis, Id, Op, Relation, Shape, Symbol, SymbolId,
};
use crate::judge::{self, Screening};
use crate::lower::{Condition, Reading, extend_to_all_outcomes};

/// Symbols that are tried for one equation.
const MOST_UNKNOWNS: usize = 4;

/// The reading on inputs that meet its conditions, as far as a way was found.
pub fn met(mut reading: Reading, seed: u64) -> Reading {
    // An equation between scalars has the most ways to be met, so it is left until last.
    let Reading { arena, conditions, .. } = &mut reading;
    conditions
        .sort_by_key(|it| it.claim.relation == Relation::Equal && arena.is_scalar(it.claim.left));
    let mut unmet = Vec::new();
    for at in 0..reading.conditions.len() {
        let condition = reading.conditions[at].clone();
        // A move would meet it for one outcome of a random variable, and not for all.
        let used = reading.arena.symbols_in(&[condition.claim.left, condition.claim.right]);
        if reading.states.iter().any(|it| used.contains(it)) {
            unmet.push(at);
            continue;
        }
        let mut later = reading.conditions[at + 1..].iter();
        let both = later.find_map(|it| both_ends(&reading.arena, &condition.claim, &it.claim));
        let shift = match both {
            Some((symbol, low, high)) => {
                Some(between(&mut reading.arena, symbol, Some(low), Some(high)))
            }
            None => meet(&mut reading.arena, &condition.claim, seed),
        };
        let Some(shift) = shift else {
            unmet.extend(in_order(&condition.claim).map(|_| at));
            continue;
        };
        reading.is_shifted |= !matches!(shift, Shift::None);
        reading.map_values(|arena, value| shift.apply(arena, value));
    }
    for at in unmet {
        let condition = reading.conditions[at].clone();
        if !leave_to_the_judge(&mut reading, &condition, seed) && reading.guessed.is_empty() {
            let reason = format!("no inputs were found that meet `{}`", condition.text);
            reading.confirm_only.get_or_insert(reason);
        }
    }
    reading
}

/// Makes a hypothesis of a condition that no move meets, if the judge finds inputs for it.
fn leave_to_the_judge(reading: &mut Reading, condition: &Condition, seed: u64) -> bool {
    let Reading { arena, claim, premise, given_places, states, .. } = reading;
    let Claim { left, relation, right, .. } = condition.claim;
    let [low, high] = in_order(&condition.claim).unwrap_or([left, right]);
    let comparison = match relation {
        Relation::Less | Relation::Greater => Comparison::Less,
        Relation::AtMost | Relation::AtLeast => Comparison::AtMost,
        _ => Comparison::Equal,
    };
    if premise.is_some() || (relation.is_order() && !arena.is_scalar(low)) {
        return false;
    }
    let origin = arena.given.texts.len();
    arena.given.texts.push(condition.text.clone());
    given_places.push(None);
    let mut hypothesis = Hypothesis { low, comparison, high, bound: Vec::new(), origin };
    extend_to_all_outcomes(&mut hypothesis, arena, states);
    arena.given.hypotheses.push(hypothesis);
    let is_met = judge::screen(arena, claim, seed) != Screening::Unknown;
    if !is_met {
        arena.given.forget(origin);
    }
    is_met
}

/// The scalar that two conditions keep between numbers. Met one by one, the first would hide it
/// from the second.
fn both_ends(arena: &Arena, first: &Claim, second: &Claim) -> Option<(SymbolId, Id, Id)> {
    let ([a, b], [c, d]) = (in_order(first)?, in_order(second)?);
    let (low, own, high) = if b == c { (a, b, d) } else { (a == d).then_some((c, a, b))? };
    let symbol = lone_symbol(arena, own).filter(|_| arena.is_scalar(own))?;
    let is_whole = matches!(arena.symbol(symbol).domain, Domain::Integer(..));
    (!is_whole && arena.symbols_in(&[low, high]).is_empty()).then_some((symbol, low, high))
}

/// The smaller and the larger side of an inequality.
fn in_order(claim: &Claim) -> Option<[Id; 2]> {
    match claim.relation {
        Relation::Less | Relation::AtMost => Some([claim.left, claim.right]),
        Relation::Greater | Relation::AtLeast => Some([claim.right, claim.left]),
        _ => None,
    }
}

/// The same with the premise met too, unless no way was found for that.
pub fn on_inputs_that_meet_all(reading: Reading, seed: u64) -> Option<Reading> {
    let mut reading = met(reading, seed);
    if let Some(premise) = reading.premise.take() {
        let shift = meet(&mut reading.arena, &premise.claim, seed)?;
        reading.map_values(|arena, value| shift.apply(arena, value));
    }
    Some(reading)
}

/// What takes the place of one symbol, given in terms of the symbols as drawn.
#[derive(Clone, Copy, Debug)]
pub enum Shift {
    /// The symbol's own range was narrowed.
    None,
    To(SymbolId, Id),
    /// Each member moves by so much along its own member of a random direction.
    Along {
        symbol: SymbolId,
        direction: SymbolId,
        by: Id,
    },
    Scaled(SymbolId, Id),
}

impl Shift {
    pub fn apply(self, arena: &mut Arena, root: Id) -> Id {
        let member =
            |arena: &mut Arena, symbol, at: &[Id]| arena.make(Op::Symbol(symbol, at.to_vec()));
        match self {
            Self::None => root,
            Self::To(symbol, value) => arena.substitute_symbol(root, symbol, value),
            Self::Along { symbol, direction, by } => {
                replace_members(arena, root, symbol, |arena, at| {
                    let (own, step) = (member(arena, symbol, at), member(arena, direction, at));
                    let step = arena.mul(by, step);
                    arena.add(own, step)
                })
            }
            Self::Scaled(symbol, by) => replace_members(arena, root, symbol, |arena, at| {
                let own = member(arena, symbol, at);
                arena.mul(by, own)
            }),
        }
    }
}

/// A shift after which the condition holds on every trial.
pub fn meet(arena: &mut Arena, condition: &Claim, seed: u64) -> Option<Shift> {
    if let Some([low, high]) = in_order(condition) {
        return below(arena, low, high);
    }
    let Claim { left, right, .. } = *condition;
    for symbol in unknowns(arena, [left, right]) {
        for shift in ways(arena, symbol, [left, right]) {
            let [a, b] = [left, right].map(|side| shift.apply(arena, side));
            if judge::screen(arena, &Claim::new(a, Relation::Equal, b), seed)
                == Screening::Plausible
                && !is_trivial(arena, symbol, shift, [left, right], seed)
            {
                return Some(shift);
            }
        }
    }
    None
}

/// The symbols that may be moved, those first that make up a side or have the most freedom.
pub fn unknowns(arena: &Arena, sides: [Id; 2]) -> Vec<SymbolId> {
    let is_free = |symbol: &Symbol| {
        !symbol.hidden
            && matches!(symbol.domain, Domain::Real | Domain::Positive | Domain::Interval(..))
    };
    let is_applied = |symbol| {
        let nodes = arena.reachable(&sides);
        nodes.iter().any(|&id| matches!(arena.op(id), Op::Apply(call) if call.function == symbol))
    };
    let mut symbols: Vec<_> = arena.symbols_in(&sides).into_iter().collect();
    symbols.retain(|&id| is_free(arena.symbol(id)) && !is_applied(id));
    symbols.sort_by_key(|&id| {
        let Symbol { shape, domain, family, .. } = arena.symbol(id);
        let is_side = sides.iter().any(|&side| lone_symbol(arena, side) == Some(id));
        (!is_side, *domain != Domain::Real, shape.is_column(), shape.is_scalar(), family.is_empty())
    });
    symbols.truncate(MOST_UNKNOWNS);
    symbols
}

fn lone_symbol(arena: &Arena, side: Id) -> Option<SymbolId> {
    match arena.op(side) {
        Op::Symbol(symbol, indices) if indices.is_empty() => Some(*symbol),
        _ => None,
    }
}

/// Zero meets every homogeneous equation, and anything would hold there. So the symbol must not
/// vanish, and neither must a factor that several terms share.
fn is_trivial(
    arena: &mut Arena,
    symbol: SymbolId,
    shift: Shift,
    sides: [Id; 2],
    seed: u64,
) -> bool {
    let firsts = arena.symbol(symbol).family.iter().map(|(first, _)| *first).collect();
    let own = arena.make(Op::Symbol(symbol, firsts));
    let terms = terms(arena, sides);
    let mut vanishes = |value: Id| {
        let (moved, zero) = (shift.apply(arena, value), arena.zero(arena.shape(value)));
        judge::screen(arena, &Claim::new(moved, Relation::Equal, zero), seed) != Screening::Differs
    };
    vanishes(own) || (terms.len() > 1 && terms.into_iter().all(vanishes))
}

/// The distinct terms of both sides that are not zero.
fn terms(arena: &Arena, sides: [Id; 2]) -> Vec<Id> {
    let (mut pending, mut seen, mut terms) = (sides.to_vec(), FxHashSet::default(), Vec::new());
    while let Some(id) = pending.pop() {
        match *arena.op(id) {
            _ if !seen.insert(id) || arena.is_zero(id) => {}
            Op::Add(a, b) => pending.extend([a, b]),
            Op::Neg(inner) => pending.push(inner),
            _ => terms.push(id),
        }
    }
    terms
}

fn ways(arena: &mut Arena, symbol: SymbolId, [left, right]: [Id; 2]) -> Vec<Shift> {
    for (own, other) in [(left, right), (right, left)] {
        if lone_symbol(arena, own) == Some(symbol) && !mentions(arena, other, symbol) {
            return vec![Shift::To(symbol, other)];
        }
    }
    let (known, mut ways) = (arena.symbol(symbol).clone(), Vec::new());
    let (residual, half) = (arena.sub(left, right), arena.fraction(-1, 2));
    if arena.is_scalar(residual) {
        // Scaling keeps a sign, and meets `\sum_k \pi_k = 1` and `u^\top u = 1`.
        if !arena.is_zero(right) && !mentions(arena, right, symbol) {
            let ratio = arena.div(right, left);
            ways.extend([Shift::Scaled(symbol, ratio), Shift::Scaled(symbol, arena.sqrt(ratio))]);
        }
        let direction = hidden_symbol(arena, Domain::Real, known.shape);
        arena.symbol_mut(direction).family = known.family;
        let step = Shift::Along { symbol, direction, by: arena.integer(1) };
        let moved = step.apply(arena, residual);
        let fall = arena.sub(residual, moved);
        ways.push(Shift::Along { symbol, direction, by: arena.div(residual, fall) });
    } else if known.family.is_empty() {
        ways.extend(solution(arena, symbol, residual).map(|value| Shift::To(symbol, value)));
        if matches!(arena.op(right), Op::Identity(_)) {
            let (own, root) = (arena.value_of(symbol), arena.power(left, half));
            let size = arena.shape(root).rows;
            ways.extend(
                (size == known.shape.cols).then(|| Shift::To(symbol, arena.mul(own, root))),
            );
            ways.extend(
                (size == known.shape.rows).then(|| Shift::To(symbol, arena.mul(root, own))),
            );
        }
    }
    ways
}

/// Where a column `residual` is zero, if it is affine in the symbol: one step of Newton's method.
pub fn solution(arena: &mut Arena, symbol: SymbolId, residual: Id) -> Option<Id> {
    let (here, rows) = (arena.value_of(symbol), arena.shape(residual).rows);
    let shape = arena.shape(here);
    if !arena.shape(residual).is_column() || (rows != shape.rows && rows != shape.cols) {
        return None;
    }
    // A matrix has more entries than there are equations, so it moves along one random vector.
    let other = if rows == shape.rows { shape.cols } else { shape.rows };
    let across = match other {
        Dim::ONE => arena.integer(1),
        _ => {
            let direction = hidden_symbol(arena, Domain::Real, Shape::column(other));
            let direction = arena.value_of(direction);
            arena.transpose(direction)
        }
    };
    let spread = |arena: &mut Arena, column| {
        let outer = arena.mul(column, across);
        if rows == shape.rows { outer } else { arena.transpose(outer) }
    };
    let var = arena.fresh_var();
    let index = arena.var(var);
    let unit = arena.unit_vector(rows, index);
    let step = spread(arena, unit);
    let moved = arena.add(here, step);
    let moved = arena.substitute_symbol(residual, symbol, moved);
    let slope = arena.sub(moved, residual);
    let slopes = arena.columns(var, rows, slope);
    let inverse = arena.inverse(slopes);
    let correction = arena.mul(inverse, residual);
    let correction = spread(arena, correction);
    Some(arena.sub(here, correction))
}

/// Meets `low < high`, where one of them is a symbol, its absolute value or a size.
fn below(arena: &mut Arena, low: Id, high: Id) -> Option<Shift> {
    if let (Some(least), Op::Size(dim)) = (arena.as_integer(low), arena.op(high)) {
        arena.raise_least(arena.polynomial(*dim).as_size()?, least);
        return Some(Shift::None);
    }
    let movable = |arena: &Arena, own: Id, other: Id| {
        lone_symbol(arena, own).filter(|&symbol| {
            arena.is_scalar(own)
                && !mentions(arena, other, symbol)
                && !matches!(arena.symbol(symbol).domain, Domain::Integer(..))
        })
    };
    if let Op::Map(crate::expr::Function::Abs, inner) = *arena.op(low) {
        let least = arena.neg(high);
        return Some(between(arena, movable(arena, inner, high)?, Some(least), Some(high)));
    }
    match (movable(arena, low, high), movable(arena, high, low)) {
        (Some(symbol), _) => Some(between(arena, symbol, None, Some(high))),
        (_, symbol) => Some(between(arena, symbol?, Some(low), None)),
    }
}

/// Keeps a scalar between bounds, and within its own range at an end that has none.
fn between(arena: &mut Arena, symbol: SymbolId, low: Option<Id>, high: Option<Id>) -> Shift {
    let (zero, one) = (arena.integer(0), arena.integer(1));
    let (own_low, own_high) = match arena.symbol(symbol).domain {
        Domain::Interval(low, high) => (Some(low), Some(high)),
        Domain::Positive
            if high.and_then(|it| arena.as_number(it)).is_none_or(|it| *it > 0.into()) =>
        {
            (Some(zero), None)
        }
        _ => (None, None),
    };
    let is_fixed = |arena: &Arena, id| arena.symbols_in(&[id]).is_empty();
    let mut drawn = |domain| {
        let symbol = hidden_symbol(arena, domain, Shape::SCALAR);
        arena.symbol_mut(symbol).stands_in = true;
        arena.value_of(symbol)
    };
    let (share, gap) = (drawn(Domain::Interval(zero, one)), drawn(Domain::Positive));
    let (domain, value) = match (low.or(own_low), high.or(own_high)) {
        (Some(low), Some(high)) if is_fixed(arena, low) && is_fixed(arena, high) => {
            (Some(Domain::Interval(low, high)), zero)
        }
        (Some(low), Some(high)) => {
            let width = arena.sub(high, low);
            let part = arena.mul(share, width);
            (None, arena.add(low, part))
        }
        (Some(low), None) if low == zero => (Some(Domain::Positive), zero),
        (Some(low), None) => (None, arena.add(low, gap)),
        (None, high) => (None, arena.sub(high.unwrap_or(zero), gap)),
    };
    domain.map_or(Shift::To(symbol, value), |domain| {
        arena.symbol_mut(symbol).domain = domain;
        Shift::None
    })
}
