//! Exponentials that outgrow every power have no series, but may cancel, as they do in `tanh x`.

use rustc_hash::FxHashMap;

use super::formula::{formula, mentions};
use super::taylor::{Expansion, LENGTHS};
use crate::expr::{Arena, Domain, Function, Id, Op, Rational, SymbolId};

/// `e^exponent · rest`.
#[derive(Clone, Copy)]
struct Factored {
    exponent: Id,
    rest: Id,
}

impl Factored {
    fn value(self, arena: &mut Arena) -> Id {
        let Self { exponent, rest } = self;
        if arena.is_zero(exponent) { rest } else { formula!(arena, mul(exp(exponent), rest)) }
    }
}

/// The same value, with the exponential that leads as `small` falls to zero taken out of each sum.
/// A wrong choice of the leader would change no value.
pub fn with_leaders_factored(arena: &mut Arena, root: Id, small: SymbolId) -> Id {
    let (zero, one) = (arena.integer(0), arena.integer(1));
    let mut known = FxHashMap::<Id, Factored>::default();
    for id in arena.reachable(&[root]) {
        let op = arena.op(id).clone();
        let of = |child: Id| {
            known.get(&child).copied().unwrap_or(Factored { exponent: zero, rest: child })
        };
        let is_plain = op.children().iter().all(|child| !known.contains_key(child));
        let (exponent, rest) = match op {
            _ if op.binder().is_some() || !arena.free_vars(id).is_empty() => continue,
            Op::Map(Function::Exp, a) if is_plain && sign_of_pole(arena, a, small).is_some() => {
                (a, one)
            }
            _ if is_plain => continue,
            Op::Neg(a) => (of(a).exponent, arena.neg(of(a).rest)),
            Op::Inverse(a) => (arena.neg(of(a).exponent), arena.inverse(of(a).rest)),
            Op::Scale(a, b) => {
                (arena.add(of(a).exponent, of(b).exponent), arena.mul(of(a).rest, of(b).rest))
            }
            Op::Power(a, times) if arena.as_integer(times).is_some() => {
                (arena.mul(times, of(a).exponent), arena.power(of(a).rest, times))
            }
            Op::Add(a, b) => {
                let gap = arena.sub(of(a).exponent, of(b).exponent);
                let (leader, other, lag) = match sign_of_pole(arena, gap, small) {
                    Some(-1) => (of(b), of(a), gap),
                    _ => (of(a), of(b), arena.neg(gap)),
                };
                let other = Factored { exponent: lag, ..other }.value(arena);
                (leader.exponent, arena.add(leader.rest, other))
            }
            Op::Map(Function::Ln, a) if arena.is_scalar(a) => {
                let logarithm = arena.ln(of(a).rest);
                (zero, arena.add(of(a).exponent, logarithm))
            }
            _ => {
                let whole = op.map(|child| of(child).value(arena));
                (zero, arena.make(whole))
            }
        };
        known.insert(id, Factored { exponent, rest });
    }
    known.get(&root).map_or(root, |factored| factored.value(arena))
}

/// Whether a real scalar plainly tends to plus or to minus infinity.
fn sign_of_pole(arena: &mut Arena, value: Id, small: SymbolId) -> Option<i64> {
    (arena.is_scalar(value) && !arena.is_complex(value) && mentions(arena, value, small))
        .then_some(())?;
    let series = Expansion::new(small, true, LENGTHS[0]).of(arena, value).ok()?;
    plain_sign(arena, *series.coefficients.first().filter(|_| series.low < 0)?)
}

fn plain_sign(arena: &Arena, value: Id) -> Option<i64> {
    let mut signs = FxHashMap::<Id, i64>::default();
    for id in arena.reachable(&[value]) {
        let of = |child| signs.get(&child).copied();
        let sign = match *arena.op(id) {
            Op::Number(ref number) => {
                Some(number.cmp(&Rational::ZERO) as i64).filter(|&it| it != 0)
            }
            Op::Symbol(symbol, _) => (arena.symbol(symbol).domain == Domain::Positive).then_some(1),
            Op::Pi | Op::Size(_) | Op::Map(Function::Abs | Function::Exp, _) => Some(1),
            Op::Neg(a) => of(a).map(|it| -it),
            Op::Inverse(a) => of(a),
            Op::Scale(a, b) => of(a).zip(of(b)).map(|(a, b)| a * b),
            Op::Add(a, b) => of(a).filter(|&it| Some(it) == of(b)),
            _ => None,
        };
        signs.extend(sign.map(|sign| (id, sign)));
    }
    signs.get(&value).copied()
}
