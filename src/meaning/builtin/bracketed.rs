//! Functions like `\Gamma` and `\operatorname{softmax}`, whose names mean them only before a bracket.

use super::{Builtin, Lowering, Rule};
use crate::calculus::special;
use crate::expr::{Arena, Function, Id};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::guessed::holds_arguments;
use crate::meaning::names::entry::raised;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Delimiter, Node};

/// What the bracket and the subscript may hold.
#[derive(Clone, Copy)]
pub enum Signature {
    Scalar(Lowering),
    /// A scalar that a document means to be positive.
    Positive(Lowering),
    /// A scalar, or each entry of a vector.
    Entries(Lowering),
    Vector(Lowering),
    /// A vector, of whose result a subscript picks an entry.
    Indexed(Lowering),
    /// The size in the subscript, which is one if none is written, and a positive scalar.
    Sized(fn(&mut Arena, Id, Id) -> Id),
    /// Like `Sized`, but a number in a script is the order.
    Polygamma(u8),
    /// One argument or two.
    Pair(fn(&mut Reader, Typed, Option<Id>) -> Read),
}

pub fn read(reader: &mut Reader, head: &Head, rest: Cursor) -> Option<Read> {
    let call = Call::at(rest).filter(|call| call.conditional().is_none())?;
    let function = match &head.stem {
        Stem::Word(word) => Builtin::worded(word)?,
        letter => Builtin::lettered(letter.light()?)?,
    };
    let Rule::Bracketed(signature) = function.rule else { return None };
    let takes_subscript =
        matches!(signature, Signature::Sized(_) | Signature::Polygamma(0) | Signature::Indexed(_));
    let most = if matches!(signature, Signature::Pair(_)) { 2 } else { 1 };
    if call.arguments().len() > most || !(head.sub.is_empty() || takes_subscript) {
        return None;
    }
    if head.stem.letter().is_some() && reader.scope.is_open() {
        is_conventional(reader, signature, head, &call).then_some(())?;
        reader.choices.say(format!("`{}` is the {}", head.name(&[]), function.meaning));
    }
    Some(applied(reader, signature, head, call, rest))
}

/// In a document the letter may also be a factor, or any other function.
fn is_conventional(reader: &mut Reader, signature: Signature, head: &Head, call: &Call) -> bool {
    let (name, is_gamma) = (head.name(&[]), matches!(signature, Signature::Sized(_)));
    if head.sup.iter().any(rows::is_transpose) || (call.delimiter == Delimiter::Curly && !is_gamma)
    {
        return false;
    }
    let is_function = reader.scope.guesser.as_ref().is_some_and(|it| it.is_function(&name));
    let is_likely = match signature {
        Signature::Pair(_) => call.arguments().len() == 2,
        _ => is_gamma || (head.sub.is_empty() && (is_function || holds_arguments(call))),
    };
    reader.choices.other(&format!("function {name}")) != is_likely
}

fn applied(
    reader: &mut Reader,
    mut signature: Signature,
    head: &Head,
    call: Call,
    rest: Cursor,
) -> Read {
    let primes = rows::leading_primes(head.sup);
    let (mut sub, mut power) = (head.sub, &head.sup[primes..]);
    if matches!(signature, Signature::Polygamma(0)) {
        let order = |row: &[Node]| u8::try_from(rows::whole_number(row)?).ok();
        if let Some(order) = raised(power).and_then(order) {
            (signature, power) = (Signature::Polygamma(order), &power[1..]);
        } else if let Some(order) = order(sub) {
            (signature, sub) = (Signature::Polygamma(order), &[]);
        }
    }
    let span = head.span.join(call.span);
    let arguments = reader.arguments(&call)?;
    let mut at = |reader: &mut Reader, first: Id| {
        value(reader, signature, sub, Typed::new(first, span), arguments.get(1).copied())
    };
    let value = match primes {
        0 => at(reader, arguments[0])?,
        order => reader.primed(order, arguments[0], span, &mut at)?,
    };
    reader.finish_call(Typed::new(value, head.span), power, Some(call), rest)
}

fn value(
    reader: &mut Reader,
    signature: Signature,
    sub: &[Node],
    x: Typed,
    second: Option<Id>,
) -> Read {
    let is_vector = reader.index_count(x.id) == 1;
    Ok(match signature {
        Signature::Pair(lower) => lower(reader, x, second)?,
        Signature::Vector(_) | Signature::Indexed(_) if !is_vector => {
            return Err(reader.wrong_shape("this function takes a vector", x));
        }
        Signature::Vector(lower) | Signature::Indexed(lower) => {
            let result = Typed::new(lower(&mut reader.arena, x.id), x.span);
            reader.scripts(result, sub, &[])?
        }
        Signature::Entries(lower) if is_vector => lower(&mut reader.arena, x.id),
        Signature::Scalar(lower) | Signature::Entries(lower) => {
            let x = scalar(reader, x)?;
            lower(&mut reader.arena, x)
        }
        Signature::Positive(lower) => {
            let (_, x) = size_and_positive(reader, sub, x)?;
            lower(&mut reader.arena, x)
        }
        Signature::Sized(lower) => {
            let (size, x) = size_and_positive(reader, sub, x)?;
            lower(&mut reader.arena, size, x)
        }
        Signature::Polygamma(order) if is_vector && sub.is_empty() && !reader.scope.is_open() => {
            reader.arena.map(Function::Polygamma(order), x.id)
        }
        Signature::Polygamma(order) => {
            let (size, x) = size_and_positive(reader, sub, x)?;
            special::half_step_sum(&mut reader.arena, Function::Polygamma(order), size, x)
        }
    })
}

fn scalar(reader: &mut Reader, x: Typed) -> Read {
    reader.as_scalar(x, "this function takes a scalar")
}

fn size_and_positive(reader: &mut Reader, sub: &[Node], x: Typed) -> Read<(Id, Id)> {
    let x = scalar(reader, x)?;
    let size = if sub.is_empty() { reader.arena.integer(1) } else { reader.limit(sub)? };
    reader.guess_covariance(x);
    Ok((size, x))
}

/// Of two scalars, or of a vector.
pub fn beta(reader: &mut Reader, first: Typed, second: Option<Id>) -> Read {
    let log = match second {
        Some(second) => {
            let (a, b) = (scalar(reader, first)?, scalar(reader, Typed::new(second, first.span))?);
            [a, b].into_iter().for_each(|id| reader.guess_covariance(id));
            special::ln_beta(&mut reader.arena, a, b)
        }
        None if reader.index_count(first.id) == 1 => {
            reader.guess_positive(first.id);
            special::ln_multivariate_beta(&mut reader.arena, first.id)
        }
        None => return Err(reader.wrong_shape("this function takes a vector", first)),
    };
    Ok(reader.arena.exp(log))
}
