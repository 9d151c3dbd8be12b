//! Functions like `\Gamma` and `\operatorname{softmax}`, whose names mean them only before a bracket.

use crate::alphabet::Delimiter;
use crate::calculus::special;
use crate::expr::{Arena, Function, Id};
use crate::infer::shapes::Typed;
use crate::infer::{Inference, Read};
use crate::lower::algebra::powers;
use crate::lower::analysis::derivative;
use crate::lower::builtin::{Builtin, OfValue, Rule};
use crate::lower::context::{Cursor, Lowering};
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
    Pair(fn(&mut Lowering, Typed, Option<Id>) -> Read),
}

pub fn read(cx: &mut Lowering, head: &Head, rest: Cursor) -> Option<Read> {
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
    if head.stem.letter().is_some() && cx.scope.is_open() {
        is_conventional(&mut cx.infer, signature, head, &call).then_some(())?;
        cx.infer.choices.say(format!("`{}` is the {}", head.name(&[]), function.meaning));
    }
    Some(applied(cx, signature, head, call, rest))
}

/// In a document the letter may also be a factor, or any other function.
fn is_conventional(infer: &mut Inference, signature: Signature, head: &Head, call: &Call) -> bool {
    let (name, is_gamma) = (head.name(&[]), matches!(signature, Signature::Sized(_)));
    if head.sup.iter().any(Term::is_transpose) || (call.delimiter == Delimiter::Curly && !is_gamma)
    {
        return false;
    }
    let is_function = infer.opinion(&name).is_some_and(|it| it.is_function);
    let is_likely = match signature {
        Signature::Pair(_) => call.arguments().len() == 2,
        _ => is_gamma || (head.sub.is_empty() && (is_function || call.holds_arguments())),
    };
    infer.choices.other(&format!("function {name}")) != is_likely
}

fn applied(
    cx: &mut Lowering,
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
    let arguments = symbols::arguments(cx, &call)?;
    let mut at = |cx: &mut Lowering, first: Id| {
        value(cx, signature, sub, Typed::new(first, span), arguments.get(1).copied())
    };
    let value = match primes {
        0 => at(cx, arguments[0])?,
        order => derivative::primed(cx, order, arguments[0], span, &mut at)?,
    };
    symbols::finish_call(cx, Typed::new(value, head.span), power, Some(call), rest)
}

fn value(
    cx: &mut Lowering,
    signature: Signature,
    sub: &Term,
    x: Typed,
    second: Option<Id>,
) -> Read {
    let is_vector = cx.infer.index_count(x.id) == 1;
    Ok(match signature {
        Signature::Pair(lower) => lower(cx, x, second)?,
        Signature::Vector(_) | Signature::Indexed(_) if !is_vector => {
            return Err(cx.infer.wrong_shape("this function takes a vector", x));
        }
        Signature::Vector(lower) | Signature::Indexed(lower) => {
            let result = Typed::new(lower(&mut cx.infer.arena, x.id), x.span);
            powers::scripts(cx, result, sub, &[])?
        }
        Signature::Entries(lower) if is_vector => lower(&mut cx.infer.arena, x.id),
        Signature::Scalar(lower) | Signature::Entries(lower) => {
            let x = scalar(&mut cx.infer, x)?;
            lower(&mut cx.infer.arena, x)
        }
        Signature::Positive(lower) => {
            let (_, x) = size_and_positive(cx, sub, x)?;
            lower(&mut cx.infer.arena, x)
        }
        Signature::Sized(lower) => {
            let (size, x) = size_and_positive(cx, sub, x)?;
            lower(&mut cx.infer.arena, size, x)
        }
        Signature::Polygamma(order) if is_vector && sub.is_empty() && !cx.scope.is_open() => {
            cx.infer.arena.map(Function::Polygamma(order), x.id)
        }
        Signature::Polygamma(order) => {
            let (size, x) = size_and_positive(cx, sub, x)?;
            special::half_step_sum(&mut cx.infer.arena, Function::Polygamma(order), size, x)
        }
    })
}

fn scalar(infer: &mut Inference, x: Typed) -> Read {
    infer.as_scalar(x, "this function takes a scalar")
}

fn size_and_positive(cx: &mut Lowering, sub: &Term, x: Typed) -> Read<(Id, Id)> {
    let x = scalar(&mut cx.infer, x)?;
    let size = if sub.is_empty() { cx.infer.arena.integer(1) } else { indices::limit(cx, sub)? };
    cx.infer.guess_covariance(x);
    Ok((size, x))
}

/// Of two scalars, or of a vector.
pub fn beta(cx: &mut Lowering, first: Typed, second: Option<Id>) -> Read {
    let log = match second {
        Some(second) => {
            let (a, b) = (
                scalar(&mut cx.infer, first)?,
                scalar(&mut cx.infer, Typed::new(second, first.span))?,
            );
            [a, b].into_iter().for_each(|id| cx.infer.guess_covariance(id));
            special::ln_beta(&mut cx.infer.arena, a, b)
        }
        None if cx.infer.index_count(first.id) == 1 => {
            cx.infer.guess_positive(first.id);
            special::ln_multivariate_beta(&mut cx.infer.arena, first.id)
        }
        None => return Err(cx.infer.wrong_shape("this function takes a vector", first)),
    };
    Ok(cx.infer.arena.exp(log))
}
