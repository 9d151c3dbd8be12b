//! Operators and the notation of physics.

pub mod dirac;
pub mod fields;
pub mod summation;

use crate::alphabet::{Delimiter, Operator};
use crate::expr::{Op, Routine};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read, dialect};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::syntax::Span;
use crate::term::{Form, Term};

/// `[A, B]`, `\{A, B\}`, and `[A, B]_+` or `[A, B]_-`.
pub fn commutator(
    env: &Env,
    out: &mut Draft,
    delimiter: Delimiter,
    inside: &Term,
    sub: &Term,
    span: Span,
) -> Option<Read> {
    let is_anti = match (delimiter, sub.form()) {
        (Delimiter::Square, Form::Empty | Form::Operator(Operator::Minus)) => false,
        (Delimiter::Square, Form::Operator(Operator::Plus)) | (Delimiter::Curly, Form::Empty) => {
            true
        }
        _ => return None,
    };
    let [a, b] = inside.list() else { return None };
    let is_operand = |row: &Term| !row.has_separator() && !row.is_dots();
    let is_expected = env.dialect.has_operators;
    let is_set = env.scope.is_open() && delimiter == Delimiter::Curly && !is_expected;
    (is_operand(a) && is_operand(b) && !is_set).then_some(())?;
    let (a, b) = (terms::inner(env, out, a, span).ok()?, terms::inner(env, out, b, span).ok()?);
    let counts = [a, b].map(|it| out.infer.index_count(it.id));
    let are_operators = [a, b].iter().any(|it| out.infer.is_operator(env, it.id));
    if counts == [0, 0] && is_expected && !is_anti && out.infer.is_guessed_scalar(a.id) {
        return Some(Err(out.infer.wrong_shape(env, "a commutator is of operators", a)));
    }
    let may_be_square =
        |out: &mut Draft, id| env.scope.is_open() || out.infer.shape(id).is_square();
    let are_matrices = counts == [2, 2] && may_be_square(out, a.id) && may_be_square(out, b.id);
    let is_plain = is_anti || !sub.is_empty();
    if !are_operators
        && !(are_matrices && (is_plain || out.infer.choices.follows(&dialect::COMMUTATOR)))
    {
        return None;
    }
    let product = |out: &mut Draft| {
        let (ahead, back) = (out.infer.multiply(env, a, b)?, out.infer.multiply(env, b, a)?);
        let (ahead, back) =
            out.infer.conform(env, ahead, back, "a commutator needs square matrices")?;
        Ok(if is_anti {
            out.infer.arena.add(ahead, back)
        } else {
            out.infer.arena.sub(ahead, back)
        })
    };
    Some(product(out))
}

/// `e^A`, or `\exp(A)`, which some take entry by entry. `None` for a scalar or a vector.
pub fn exponential(
    env: &Env,
    infer: &mut Inference,
    argument: Typed,
    is_power: bool,
) -> Option<Read> {
    (infer.index_count(argument.id) == 2).then_some(())?;
    let is_operator = infer.is_operator(env, argument.id);
    // In a document the `X` of `e^{tX}` is no matrix just for being a capital.
    let is_doubtful = |id| match infer.arena.op(id) {
        Op::Symbol(symbol, _) if !infer.arena.is_scalar(id) => {
            infer.guessed.symbols.iter().any(|(name, own)| own == symbol && !name.stem.is_heavy())
        }
        _ => false,
    };
    let is_expected = is_operator || env.dialect.has_matrix_exponentials;
    if !is_expected && infer.arena.reachable(&[argument.id]).into_iter().any(is_doubtful) {
        return None;
    }
    if !is_power && !is_operator && infer.choices.follows(&dialect::EXP_OF_ENTRIES) {
        return Some(Ok(infer.arena.exp(argument.id)));
    }
    let square = infer.as_square(env, argument, "only a square matrix has an exponential");
    Some(square.map(|square| infer.arena.routine(Routine::Exp, square)))
}
