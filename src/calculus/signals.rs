//! Signals made of powers, exponentials, steps and impulses, and their Laplace and z transforms.

use super::elementary::larger;
use super::formula::{at_zero, formula, hidden_symbol, if_positive, mentions};
use super::guards::if_whole;
use super::integral::as_line;
use super::jumps::strict_sign;
use super::variable::{Variable, gradient};
use super::{Provided, Proviso, Rewritten};
use crate::expr::{Arena, Domain, Function, Id, Op, Shape, SymbolId};

const MOST_WAVES: usize = 64;
const HIGHEST_DEGREE: i64 = 8;

/// `weight · t^degree · e^{rate t}`, from the time `start` on.
#[derive(Clone, Copy)]
struct Wave {
    weight: Id,
    degree: u32,
    rate: Id,
    start: Option<Id>,
}

/// An impulse at a time, with the factor that it has there.
pub struct Impulse {
    pub time: Id,
    pub slope: Id,
    pub weight: Id,
    /// Its factor varies with the time.
    pub is_modulated: bool,
}

/// The impulses in `body`, which are applications of `impulse`, and the rest of it.
pub fn sift(
    arena: &mut Arena,
    time: SymbolId,
    body: Id,
    impulse: SymbolId,
) -> Rewritten<(Vec<Impulse>, Id)> {
    let (mut rest, mut calls) = (body, Vec::new());
    for id in arena.reachable(&[body]) {
        if let Op::Apply(call) = arena.op(id).clone()
            && call.function == impulse
            && mentions(arena, id, time)
        {
            let line =
                as_line(arena, time, call.arguments[0]).filter(|_| call.directions.is_empty());
            let line = line.filter(|_| arena.free_vars(id).is_empty());
            let marker = hidden_symbol(arena, Domain::Real, Shape::SCALAR);
            let value = arena.value_of(marker);
            rest = arena.substitute_node(rest, id, value);
            calls.push((marker, line.ok_or("an impulse's argument is no plain shift")?));
        }
    }
    let markers: Vec<_> = calls.iter().map(|(marker, _)| *marker).collect();
    let mut impulses = Vec::new();
    for (marker, (offset, slope)) in calls {
        let weight = gradient(arena, rest, &Variable::whole(marker))?;
        if markers.iter().any(|&it| mentions(arena, weight, it)) {
            return Err("impulses are multiplied".into());
        }
        let at = root(arena, offset, slope);
        let is_modulated = mentions(arena, weight, time);
        // An impulse at a jump of its factor has no agreed weight.
        let weight = arena.rewrite(weight, |arena, op| match *op {
            Op::Map(Function::Sign, of) if arena.is_scalar(of) && mentions(arena, of, time) => {
                Some(strict_sign(arena, of))
            }
            _ => None,
        });
        impulses.push(Impulse {
            time: at,
            slope,
            weight: arena.substitute_symbol(weight, time, at),
            is_modulated,
        });
    }
    Ok((impulses, at_zero(arena, rest, &markers)))
}

fn root(arena: &mut Arena, offset: Id, slope: Id) -> Id {
    if arena.is_zero(offset) || arena.as_integer(slope) == Some(-1) {
        offset
    } else {
        formula!(arena, neg(div(offset, slope)))
    }
}

/// One after zero, and zero before.
pub fn step(arena: &mut Arena, at: Id) -> Id {
    formula!(arena, half(add(1, sign(at))))
}

/// The conditions on which a one-sided transform meets this time.
pub fn is_met(arena: &mut Arena, time: Id, is_discrete: bool) -> Vec<Proviso> {
    let is_late = arena.as_number(time).is_some_and(|number| *number >= 0.into());
    let guards =
        [(!is_late).then(|| if_positive(arena, time)), is_discrete.then(|| if_whole(arena, time))];
    guards.into_iter().flatten().map(Proviso::Tested).collect()
}

/// The one-sided transform at `frequency`, continued beyond where its integral or sum converges.
/// `None` unless the signal is a sum of waves.
pub fn transform(
    arena: &mut Arena,
    time: SymbolId,
    body: Id,
    frequency: Id,
    is_discrete: bool,
) -> Option<Provided> {
    let mut provisos = Vec::new();
    let symbol = hidden_symbol(arena, Domain::Real, Shape::SCALAR);
    let (rate, mut sum) = (arena.value_of(symbol), arena.zero(arena.shape(body)));
    for wave in waves(arena, time, body)? {
        // The step of a sequence is written to rise half a sample early.
        let start = wave
            .start
            .map(|it| if is_discrete { formula!(arena, add(it, inverse(2))) } else { it });
        let start = start.filter(|&it| !arena.is_zero(it));
        let mut value = match (is_discrete, start) {
            (false, None) => formula!(arena, inverse(sub(frequency, rate))),
            (false, Some(start)) => {
                formula!(arena, div(exp(mul(sub(rate, frequency), start)), sub(frequency, rate)))
            }
            (true, start) => {
                let (ratio, start) =
                    (formula!(arena, div(exp(rate), frequency)), start.unwrap_or(arena.integer(0)));
                formula!(arena, div(power(ratio, start), sub(1, ratio)))
            }
        };
        for _ in 0..wave.degree {
            value = gradient(arena, value, &Variable::whole(symbol)).ok()?;
        }
        let (value, weight) = (arena.substitute_symbol(value, symbol, wave.rate), wave.weight);
        provisos.extend(start.into_iter().flat_map(|start| is_met(arena, start, is_discrete)));
        sum = formula!(arena, add(sum, mul(value, weight)));
    }
    Some(Provided::new(sum, provisos))
}

fn waves(arena: &mut Arena, time: SymbolId, id: Id) -> Option<Vec<Wave>> {
    let (zero, one) = (arena.integer(0), arena.integer(1));
    let unit = Wave { weight: one, degree: 0, rate: zero, start: None };
    if !mentions(arena, id, time) {
        return Some(vec![Wave { weight: id, ..unit }]);
    }
    let exponential = |arena: &mut Arena, exponent: Id, factor: Id| {
        let (offset, slope) = as_line(arena, time, exponent)?;
        let weight =
            if arena.is_zero(offset) { one } else { formula!(arena, exp(mul(factor, offset))) };
        Some(Wave { weight, rate: arena.mul(factor, slope), ..unit })
    };
    let scaled =
        |arena: &mut Arena, wave: Wave, by: Id| Wave { weight: arena.mul(by, wave.weight), ..wave };
    let all = match *arena.op(id) {
        Op::Symbol(symbol, _) if symbol == time => vec![Wave { degree: 1, ..unit }],
        Op::Add(a, b) => [waves(arena, time, a)?, waves(arena, time, b)?].concat(),
        Op::Neg(a) => {
            let minus = arena.integer(-1);
            waves(arena, time, a)?.into_iter().map(|it| scaled(arena, it, minus)).collect()
        }
        Op::Scale(a, b) => {
            let (a, b) = (waves(arena, time, a)?, waves(arena, time, b)?);
            product(arena, &a, &b)?
        }
        Op::Inverse(a) if arena.is_scalar(a) => match waves(arena, time, a)?[..] {
            [Wave { weight, degree: 0, rate, start: None }] => {
                vec![Wave { weight: arena.inverse(weight), rate: arena.neg(rate), ..unit }]
            }
            _ => return None,
        },
        Op::Power(base, exponent) if !arena.is_scalar(base) || mentions(arena, exponent, time) => {
            (arena.is_scalar(base) && !mentions(arena, base, time)).then_some(())?;
            let logarithm = arena.ln(base);
            vec![exponential(arena, exponent, logarithm)?]
        }
        Op::Power(base, exponent) => {
            let count =
                arena.as_integer(exponent).filter(|it| (0..=HIGHEST_DEGREE).contains(it))?;
            let base = waves(arena, time, base)?;
            (0..count).try_fold(vec![unit], |power, _| product(arena, &power, &base))?
        }
        Op::Map(Function::Exp, exponent) => vec![exponential(arena, exponent, one)?],
        Op::Map(function @ (Function::Sin | Function::Cos), angle) => {
            let i = arena.imaginary_unit();
            let turns = [i, arena.neg(i)].map(|i| {
                let share = if function == Function::Sin {
                    formula!(arena, half(neg(i)))
                } else {
                    arena.fraction(1, 2)
                };
                exponential(arena, angle, i).map(|it| scaled(arena, it, share))
            });
            turns.into_iter().collect::<Option<_>>()?
        }
        Op::Map(Function::Sign, line) => {
            let (offset, slope) = as_line(arena, time, line)?;
            let (start, sign) = (Some(root(arena, offset, slope)), formula!(arena, sign(slope)));
            let sign = if slope == one { one } else { sign };
            vec![
                Wave { weight: arena.neg(sign), ..unit },
                Wave { weight: formula!(arena, mul(2, sign)), start, ..unit },
            ]
        }
        _ => return None,
    };
    (all.len() <= MOST_WAVES).then_some(all)
}

fn product(arena: &mut Arena, first: &[Wave], second: &[Wave]) -> Option<Vec<Wave>> {
    (first.len() * second.len() <= MOST_WAVES).then_some(())?;
    let pairs = first.iter().flat_map(|a| second.iter().map(move |b| (a, b)));
    let multiplied = |(a, b): (&Wave, &Wave)| Wave {
        weight: arena.mul(a.weight, b.weight),
        degree: a.degree + b.degree,
        rate: arena.add(a.rate, b.rate),
        start: match (a.start, b.start) {
            (Some(a), Some(b)) if a != b => Some(larger(arena, a, b)),
            (a, b) => a.or(b),
        },
    };
    Some(pairs.map(multiplied).collect())
}
