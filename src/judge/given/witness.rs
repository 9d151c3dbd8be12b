//! A counterexample in the author's symbols, which are not those that were drawn.

use super::meeting::Meeting;
use crate::calculus::{Variable, gradient, hidden_symbol};
use crate::expr::{Application, Arena, Claim, Class, Domain, Hypothesis, Id, Op, SymbolId};
use crate::judge::plain::{Counterexample, Decision, Trials, Value, run_trials, with_session};
use crate::judge::session::Session;
use crate::judge::{counterexample, shrink};

/// The points at which a function is shown, and the members of a family that was moved.
const MOST_POINTS: usize = 6;
const MOST_MEMBERS: usize = 64;

pub fn of(meeting: &Meeting, claim: &Claim, trials: Trials) -> Option<Counterexample> {
    let mut arena = meeting.arena.clone();
    for shift in &meeting.shifts {
        let symbol = arena.symbol_mut(shift.symbol);
        symbol.stands_in |= !symbol.hidden;
        symbol.hidden = true;
    }
    let found = |session: &mut Session| {
        matches!(run_trials(session, &arena, claim, trials), Decision::Fails { .. })
            .then_some(())?;
        let sides = shrink::shrink(session);
        let mut found = counterexample::describe(session, &sides);
        let is_moved = |it: &&SymbolId| meeting.shifts.iter().any(|shift| shift.symbol == **it);
        for &symbol in meeting.symbols.iter().filter(is_moved) {
            found.values.extend(moved_values(session, meeting, symbol));
        }
        let named = |(name, node): &(String, Id)| {
            Some((name.clone(), counterexample::computed(session, session.arena, *node)?))
        };
        found.values.extend(meeting.named.iter().filter_map(named));
        Some(found)
    };
    with_session(&arena, claim, trials.seed, found).ok()?
}

fn moved_values(session: &Session, meeting: &Meeting, symbol: SymbolId) -> Vec<(String, Value)> {
    let (mut arena, own) = (session.arena.clone(), session.arena.symbol(symbol));
    let whole = |node| match counterexample::computed(session, session.arena, node) {
        Some(Value::Scalar(number)) => number.approximate as i64,
        _ => 0,
    };
    let members = own.family.iter().fold(vec![Vec::new()], |members, &(first, last)| {
        let range = whole(first)..=whole(last);
        let longer =
            members.iter().flat_map(|it| range.clone().map(move |at| [&it[..], &[at]].concat()));
        longer.take(MOST_MEMBERS).collect()
    });
    let value = |indices: Vec<i64>| {
        let member = Op::Symbol(symbol, indices.iter().map(|&at| arena.integer(at)).collect());
        let member = arena.make(member);
        let moved = meeting.moved(&mut arena, member);
        let value = counterexample::computed(session, &arena, moved)?;
        Some((counterexample::member_name(&own.name, &indices), value))
    };
    members.into_iter().filter_map(value).collect()
}

/// The value of each function at each point that is written, and its gradient if any is taken.
pub fn named_values(meeting: &mut Meeting, classes: &[Class]) -> Vec<(String, Id)> {
    let sides: Vec<_> = meeting.pending.iter().flat_map(Hypothesis::sides).collect();
    let arena = &mut meeting.arena;
    let constrained = arena.symbols_in(&sides);
    let call = |id| match arena.op(id) {
        Op::Apply(call) if !arena.symbol(call.function).hidden => Some(call.clone()),
        _ => None,
    };
    let nodes = arena.reachable(&[meeting.roots.as_slice(), &sides].concat());
    let mut calls: Vec<_> = nodes.into_iter().filter_map(call).collect();
    calls.retain(|call| {
        (constrained.contains(&call.function)
            || classes.iter().any(|it| it.function == call.function))
            && call.arguments.iter().all(|&it| arena.free_vars(it).is_empty())
    });
    let mut named: Vec<(Id, String)> = Vec::new();
    for call in &calls {
        let value = arena.make(Op::Apply(Application { directions: Vec::new(), ..call.clone() }));
        if named.iter().any(|it| it.0 == value) || named.len() >= 2 * MOST_POINTS {
            continue;
        }
        let name = arena.show_naming(value, &named);
        let is_derived =
            calls.iter().any(|it| it.function == call.function && !it.directions.is_empty());
        named.push((value, name.clone()));
        named.extend(
            is_derived.then(|| slope(arena, call)).flatten().map(|it| (it, format!("∇{name}"))),
        );
    }
    named.into_iter().map(|(node, name)| (name, node)).collect()
}

/// The gradient of a real function of one argument.
fn slope(arena: &mut Arena, call: &Application) -> Option<Id> {
    let &[at] = &call.arguments[..] else { return None };
    arena.symbol(call.function).shape.is_scalar().then_some(())?;
    let variable = hidden_symbol(arena, Domain::Real, arena.shape(at));
    let arguments = vec![arena.value_of(variable)];
    let value = arena.make(Op::Apply(Application { arguments, directions: Vec::new(), ..*call }));
    let slope = gradient(arena, value, &Variable::whole(variable)).ok()?;
    Some(arena.substitute_symbol(slope, variable, at))
}
