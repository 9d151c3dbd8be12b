//! Impulses, written or left by the derivative of a jump, and the integrals that they sift.

use crate::assumption::Assumption;
use crate::calculus::signals::{self, Impulse};
use crate::calculus::{Provided, Proviso, formula, hidden_symbol, jumps, mentions};
use crate::expr::{Application, Arena, Domain, Id, Op, Shape, SymbolId};
use crate::infer::{Env, Inference, Read};
use crate::lower::analysis::integrals::Range;
use crate::lower::analysis::transform::Signals;
use crate::lower::analysis::variable::Bound;
use crate::lower::analysis::{Functions, integrals, variable};
use crate::lower::probability::Chance;
use crate::syntax::Span;

fn impulse_symbol(arena: &mut Arena, functions: &mut Functions) -> SymbolId {
    let known = &mut functions.signals.impulse;
    *known.get_or_insert_with(|| hidden_symbol(arena, Domain::Real, Shape::SCALAR))
}

pub fn impulse(arena: &mut Arena, functions: &mut Functions, at: Id) -> Id {
    let function = impulse_symbol(arena, functions);
    applied(arena, function, at)
}

/// An integrand in which the derivative of each jump in the variable is an impulse.
pub fn with_impulses(
    infer: &mut Inference,
    functions: &mut Functions,
    variable: SymbolId,
    body: Id,
) -> Id {
    if !jumps::has_spike_in(&infer.arena, body, variable) {
        return body;
    }
    infer.choices.say("the derivative of a jump is an impulse".into());
    let function = impulse_symbol(&mut infer.arena, functions);
    infer.arena.rewrite(body, |arena, op| {
        let at = jumps::spike_at(arena, op).filter(|&at| mentions(arena, at, variable))?;
        let impulse = applied(arena, function, at);
        Some(formula!(arena, mul(2, impulse)))
    })
}

/// An integral: the impulses in its variable are sifted, and the rest is integrated.
pub fn integral(
    env: &Env,
    infer: &mut Inference,
    functions: &mut Functions,
    chance: &mut Chance,
    (bound, range): (&Bound, Range),
    body: Id,
    span: Span,
) -> Read {
    let body = with_impulses(infer, functions, bound.variable.symbol, body);
    let Some(impulse) = functions.signals.impulse.filter(|&it| mentions(&infer.arena, body, it))
    else {
        return integrals::integrate(env, infer, functions, chance, (bound, range), body, span);
    };
    let (symbol, isolated) = variable::isolate(&mut infer.arena, bound, body);
    let sifted = match infer.arena.symbol(symbol).shape.is_scalar() {
        true => signals::sift(&mut infer.arena, symbol, isolated, impulse),
        false => Err("an impulse is integrated over more than one dimension".into()),
    };
    let (impulses, rest) = env.computed(sifted, span)?;
    let (own, arena) = (variable::value_of_bound(&mut infer.arena, bound), &mut infer.arena);
    let rest = arena.substitute_symbol(rest, symbol, own);
    let mut sum = if arena.is_zero(rest) {
        rest
    } else {
        integrals::integrate(env, infer, functions, chance, (bound, range), rest, span)?
    };
    let ends = match (range, infer.arena.symbol(symbol).domain) {
        (Range::Between(from, to), _) => [from, to],
        (_, Domain::Positive) => [Some(infer.arena.integer(0)), None],
        (_, Domain::Interval(from, to)) => [Some(from), Some(to)],
        _ => [None, None],
    };
    for Impulse { time, slope, weight, .. } in impulses {
        let share = share_between(&mut infer.arena, time, ends);
        let (share, arena) = (infer.granted(share), &mut infer.arena);
        sum = formula!(arena, add(sum, mul(div(share, abs(slope)), weight)));
    }
    Ok(sum)
}

pub fn finish_signals(
    env: &Env,
    infer: &mut Inference,
    functions: &Functions,
    roots: &[Id],
) -> Read<()> {
    let (Signals { impulse, inverted, .. }, sides) =
        (&functions.signals, &roots[..roots.len().min(2)]);
    let symbols = infer.arena.symbols_in(sides);
    if [impulse, inverted].into_iter().flatten().any(|it| symbols.contains(it)) {
        return Err(env.link_fault("an impulse has no value outside an integral or a transform"));
    }
    let spikes = jumps::spikes(&infer.arena, sides);
    if !infer.arena.symbols_in(&spikes).is_empty() {
        infer.assume(Assumption::AwayFromJumps);
    }
    Ok(())
}

fn applied(arena: &mut Arena, function: SymbolId, at: Id) -> Id {
    arena.make(Op::Apply(Application { function, arguments: vec![at], directions: Vec::new() }))
}

/// One for a time between the ends, minus one if they are reversed, and zero outside. At an end an
/// impulse counts whole, as in the Laplace transform.
fn share_between(arena: &mut Arena, time: Id, [from, to]: [Option<Id>; 2]) -> Provided {
    let mut side_of = |end: Option<Id>, outward| match end.filter(|&end| end != time) {
        Some(end) => {
            let gap = arena.sub(end, time);
            jumps::strict_sign(arena, gap)
        }
        None => arena.integer(outward),
    };
    let (lower, upper) = (side_of(from, -1), side_of(to, 1));
    let doubt = [from, to].contains(&Some(time)).then(|| {
        Proviso::Doubted(
            "authors differ on how much of an impulse at the end of a range counts".into(),
        )
    });
    Provided::new(formula!(arena, half(sub(upper, lower))), doubt)
}
