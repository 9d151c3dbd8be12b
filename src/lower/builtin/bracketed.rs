//! Functions like `\Gamma` and `\operatorname{softmax}`, whose names mean them only before a bracket.

use crate::alphabet::Delimiter;
use crate::calculus::special;
use crate::expr::{Arena, Function, Id};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read};
use crate::lower::algebra::powers;
use crate::lower::analysis::derivative;
use crate::lower::builtin::{Builtin, OfValue, Rule};
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::{indices, symbols};
use crate::term::{Call, Head, Pieces, Stem, Term, words};

/// What the bracket and the subscript may hold.
#[derive(Clone, Copy)]
pub enum Signature {
    Scalar(OfValue),
    /// A scalar that a document means to be positive.
    Positive(OfValue),
    /// A scalar, or each entry of a vector.
    Entries(OfValue),
    Vector(OfValue),
    /// A vector, of whose result a subscript picks an entry.
    Indexed(OfValue),
    /// The size in the subscript, which is one if none is written, and a positive scalar.
    Sized(fn(&mut Arena, Id, Id) -> Id),
    /// Like `Sized`, but a number in a script is the order.
    Polygamma(u8),
    /// One argument or two.
    Pair(fn(&Env, &mut Draft, Typed, Option<Id>) -> Read),
}

pub fn read(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let call = Call::at(rest).filter(|call| !call.is_conditional())?;
    let function = match &head.stem {
        Stem::Word(word) => Builtin::named(words::bracketed_function(word)?)?,
        letter => Builtin::lettered(letter.light()?)?,
    };
    let Rule::Bracketed(signature) = function.rule else { return None };
    let takes_subscript =
        matches!(signature, Signature::Sized(_) | Signature::Polygamma(0) | Signature::Indexed(_));
    let most = if matches!(signature, Signature::Pair(_)) { 2 } else { 1 };
    if call.arguments().len() > most || !(head.sub.is_empty() || takes_subscript) {
        return None;
    }
    if head.stem.letter().is_some() && env.scope.is_open() {
        is_conventional(env, &mut out.infer, signature, head, &call).then_some(())?;
        out.infer.choices.say(format!("`{}` is the {}", head.name(&[]), function.meaning));
    }
    Some(applied(env, out, signature, head, call, rest))
}

/// In a document the letter may also be a factor, or any other function.
fn is_conventional(
    env: &Env,
    infer: &mut Inference,
    signature: Signature,
    head: &Head,
    call: &Call,
) -> bool {
    let (name, is_gamma) = (head.name(&[]), matches!(signature, Signature::Sized(_)));
    if head.sup.iter().any(Term::is_transpose) || (call.delimiter == Delimiter::Curly && !is_gamma)
    {
        return false;
    }
    let is_function = env.opinion(&name).is_some_and(|it| it.is_function);
    let is_likely = match signature {
        Signature::Pair(_) => call.arguments().len() == 2,
        _ => is_gamma || (head.sub.is_empty() && (is_function || call.holds_arguments())),
    };
    infer.choices.other(&format!("function {name}")) != is_likely
}

fn applied(
    env: &Env,
    out: &mut Draft,
    mut signature: Signature,
    head: &Head,
    call: Call,
    rest: Cursor,
) -> Read {
    let primes = head.sup.leading_primes();
    let (mut sub, mut power) = (head.sub, &head.sup[primes..]);
    if matches!(signature, Signature::Polygamma(0)) {
        let order = |row: &Term| u8::try_from(row.whole_number()?).ok();
        if let Some(order) = power.raised().and_then(order) {
            (signature, power) = (Signature::Polygamma(order), &power[1..]);
        } else if let Some(order) = order(sub) {
            (signature, sub) = (Signature::Polygamma(order), Term::none());
        }
    }
    let span = head.span.join(call.span);
    let arguments = symbols::arguments(env, out, &call)?;
    let mut at = |out: &mut Draft, first: Id| {
        value(env, out, signature, sub, Typed::new(first, span), arguments.get(1).copied())
    };
    let value = match primes {
        0 => at(out, arguments[0])?,
        order => derivative::primed(env, out, order, arguments[0], span, &mut at)?,
    };
    symbols::finish_call(env, out, Typed::new(value, head.span), power, Some(call), rest)
}

fn value(
    env: &Env,
    out: &mut Draft,
    signature: Signature,
    sub: &Term,
    x: Typed,
    second: Option<Id>,
) -> Read {
    let is_vector = out.infer.index_count(x.id) == 1;
    Ok(match signature {
        Signature::Pair(lower) => lower(env, out, x, second)?,
        Signature::Vector(_) | Signature::Indexed(_) if !is_vector => {
            return Err(out.infer.wrong_shape(env, "this function takes a vector", x));
        }
        Signature::Vector(lower) | Signature::Indexed(lower) => {
            let result = Typed::new(lower(&mut out.infer.arena, x.id), x.span);
            powers::scripts(env, out, result, sub, &[])?
        }
        Signature::Entries(lower) if is_vector => lower(&mut out.infer.arena, x.id),
        Signature::Scalar(lower) | Signature::Entries(lower) => {
            let x = scalar(env, &mut out.infer, x)?;
            lower(&mut out.infer.arena, x)
        }
        Signature::Positive(lower) => {
            let (_, x) = size_and_positive(env, out, sub, x)?;
            lower(&mut out.infer.arena, x)
        }
        Signature::Sized(lower) => {
            let (size, x) = size_and_positive(env, out, sub, x)?;
            lower(&mut out.infer.arena, size, x)
        }
        Signature::Polygamma(order) if is_vector && sub.is_empty() && !env.scope.is_open() => {
            out.infer.arena.map(Function::Polygamma(order), x.id)
        }
        Signature::Polygamma(order) => {
            let (size, x) = size_and_positive(env, out, sub, x)?;
            special::half_step_sum(&mut out.infer.arena, Function::Polygamma(order), size, x)
        }
    })
}

fn scalar(env: &Env, infer: &mut Inference, x: Typed) -> Read {
    infer.as_scalar(env, x, "this function takes a scalar")
}

fn size_and_positive(env: &Env, out: &mut Draft, sub: &Term, x: Typed) -> Read<(Id, Id)> {
    let x = scalar(env, &mut out.infer, x)?;
    let size =
        if sub.is_empty() { out.infer.arena.integer(1) } else { indices::limit(env, out, sub)? };
    out.infer.guess_covariance(env, x);
    Ok((size, x))
}

/// Of two scalars, or of a vector.
pub fn beta(env: &Env, out: &mut Draft, first: Typed, second: Option<Id>) -> Read {
    let log = match second {
        Some(second) => {
            let (a, b) = (
                scalar(env, &mut out.infer, first)?,
                scalar(env, &mut out.infer, Typed::new(second, first.span))?,
            );
            [a, b].into_iter().for_each(|id| out.infer.guess_covariance(env, id));
            special::ln_beta(&mut out.infer.arena, a, b)
        }
        None if out.infer.index_count(first.id) == 1 => {
            out.infer.guess_positive(env, first.id);
            special::ln_multivariate_beta(&mut out.infer.arena, first.id)
        }
        None => return Err(out.infer.wrong_shape(env, "this function takes a vector", first)),
    };
    Ok(out.infer.arena.exp(log))
}
