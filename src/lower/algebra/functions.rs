//! Named functions, applied.

use crate::alphabet::{Delimiter, Mark};
use crate::expr::{Function, Id};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read};
use crate::lower::algebra::{brackets, extremes, matrices, powers, terms};
use crate::lower::analysis::derivative;
use crate::lower::builtin::{Builtin, Rule};
use crate::lower::complex;
use crate::lower::draft::Draft;
use crate::lower::names::indices;
use crate::term::{Call, Head, Pieces, Term, ranges, scripts};

pub fn entrywise(env: &Env, infer: &mut Inference, function: Function, argument: Typed) -> Read {
    let mut value = entrywise_argument(env, infer, argument)?;
    if function == Function::Ln {
        value = complex::continued(env, infer, value);
        infer.guess_positive(env, value);
    }
    Ok(infer.arena.map(function, value))
}

/// On a declared vector a function acts on each entry; on a matrix, authors differ.
pub fn entrywise_argument(env: &Env, infer: &mut Inference, argument: Typed) -> Read {
    let shape = infer.shape(argument.id);
    if env.scope.is_open() || shape.is_scalar() {
        return infer.as_scalar(env, argument, "this function takes a scalar");
    }
    if shape.is_column() || shape.is_row() {
        return Ok(argument.id);
    }
    let message = format!(
        "a function of a matrix may act on its entries or on its eigenvalues, and {}",
        infer.describe(env, argument)
    );
    Err(env.unsupported(argument.span, message))
}

/// `\operatorname{diag}(\lambda_i)`, which runs over `i` if that picks scalars.
fn diagonal_over(env: &Env, out: &mut Draft, call: &Call) -> Option<Id> {
    let [index] = ranges::index_letters(call.inside.terms().first()?, |name| {
        !env.is_known(name) && !out.infer.is_guessed_size(env, name)
    })[..] else {
        return None;
    };
    out.infer.used_index(&index).is_none().then_some(())?;
    let is_vector = |node: &Term| Head::of(node).is_some_and(|head| head.stem.is_heavy());
    (!env.scope.is_open() || !call.inside.pieces().iter().any(is_vector)).then_some(())?;
    let (one, last) = (out.infer.arena.integer(1), out.infer.unknown_limit(env, &index));
    let (var, _, entry) = indices::bind_ranged(env, out, &index, one, last, true, |env, out| {
        terms::expression(env, out, call.inside)
    })
    .ok()?;
    let count = out.infer.arena.as_dim(last).filter(|_| out.infer.arena.is_scalar(entry.id))?;
    let column = out.infer.arena.column_of(var, count, entry.id);
    Some(out.infer.arena.diag(column))
}

pub fn function(env: &Env, out: &mut Draft, name: &Term, operand: &Term) -> Read {
    let head = Head::of(name).ok_or_else(|| env.unreadable(name.span()))?;
    if env.scope.resolve(&head, Call::at(operand.factors())).is_some()
        || env.is_known(&head.name(&[]))
    {
        return Ok(terms::expression(env, out, &Term::product([name.clone(), operand.clone()]))?.id);
    }
    let mut function =
        head.stem.word().and_then(Builtin::prefix).ok_or_else(|| env.unreadable(head.span))?;
    let call = Call::of(operand).filter(|call| call.sub.is_empty() && call.sup.is_empty());
    let (span, (order, marks)) = (
        head.span.join(if operand.is_empty() { head.span } else { operand.span() }),
        scripts::marked_order(head.sup),
    );
    if let Some(call) = call.filter(|_| marks > 0 && head.sub.is_empty()) {
        let argument = terms::inner(env, out, call.inside, call.span)?.id;
        let rate = derivative::primed(env, out, order, argument, call.span, &mut |out, at| {
            function.apply(env, out, Typed::new(at, call.span))
        })?;
        return powers::superscript(env, out, Typed::new(rate, span), &head.sup[marks..]);
    }
    if head
        .sup
        .first()
        .and_then(|it| it.inside(Delimiter::Round))
        .is_some_and(|it| it.whole_number().is_none())
    {
        return env.computed(Err("its order is no small number".into()), head.span);
    }
    let (is_logarithm, mut power) = (function.name == "ln", head.sup);
    if power.whole_number() == Some(-1) && !matches!(function.name, "det" | "tr" | "diag") {
        (function, power) =
            (function.inverse_function().ok_or_else(|| env.unreadable(head.span))?, &[]);
    }
    if (!head.sub.is_empty() && !is_logarithm) || power.iter().any(|it| it.is_mark(Mark::Prime)) {
        return Err(env.unreadable(head.span));
    }
    let mut value = match (function.rule, call) {
        (Rule::Extremum(extreme), Some(call)) => extremes::extreme(env, out, extreme, &call)?,
        (Rule::Extremum(_), None) => return Err(env.unreadable(head.span)),
        (Rule::Diagonal, Some(call)) if call.arguments().len() > 1 => matrices::diagonal_of(
            env,
            out,
            &Vec::from_iter(call.arguments().into_iter().cloned()),
            call.span,
        )?,
        (Rule::Diagonal, Some(call)) if let Some(diagonal) = diagonal_over(env, out, &call) => {
            diagonal
        }
        _ => {
            let argument = argument(env, out, &head, operand, call)?;
            function.apply(env, out, argument)?
        }
    };
    if !head.sub.is_empty() {
        let base = terms::scalar(env, out, head.sub)?;
        let scale = out.infer.arena.ln(base);
        value = out.infer.arena.div(value, scale);
    }
    powers::superscript(env, out, Typed::new(value, span), power)
}

fn argument(
    env: &Env,
    out: &mut Draft,
    head: &Head,
    operand: &Term,
    call: Option<Call>,
) -> Read<Typed> {
    if let Some(call) = call {
        // The brackets of `\operatorname{tr}[A, B]` are also those of a commutator.
        let is_pair = call.delimiter == Delimiter::Square && call.arguments().len() == 2;
        let delimiter = if is_pair { Delimiter::Square } else { Delimiter::Round };
        return Ok(Typed::new(
            brackets::bracket(env, out, delimiter, call.inside, call.span)?,
            call.span,
        ));
    }
    match operand.factors() {
        [] => {
            return Err(
                env.malformed(head.span, format!("{} lacks an argument", env.quote(head.span)))
            );
        }
        [_] => {}
        [_, bracket] if Call::of(bracket).is_some() => {}
        _ => out
            .infer
            .choices
            .say(format!("{} takes the product that follows it", env.quote(head.span))),
    }
    terms::term(env, out, &mut operand.factors())
}
