//! Named functions, applied.

use crate::alphabet::{Delimiter, Mark};
use crate::expr::{Function, Id};
use crate::infer::shapes::Typed;
use crate::infer::{Inference, Read};
use crate::lower::algebra::{brackets, extremes, matrices, powers, terms};
use crate::lower::analysis::derivative;
use crate::lower::builtin::{Builtin, Rule};
use crate::lower::complex;
use crate::lower::context::Lowering;
use crate::lower::names::indices;
use crate::term::{Call, Head, Pieces, Term, ranges, scripts};

pub fn entrywise(infer: &mut Inference, function: Function, argument: Typed) -> Read {
    let mut value = entrywise_argument(infer, argument)?;
    if function == Function::Ln {
        value = complex::continued(infer, value);
        infer.guess_positive(value);
    }
    Ok(infer.arena.map(function, value))
}

/// On a declared vector a function acts on each entry; on a matrix, authors differ.
pub fn entrywise_argument(infer: &mut Inference, argument: Typed) -> Read {
    let shape = infer.shape(argument.id);
    if infer.scope.is_open() || shape.is_scalar() {
        return infer.as_scalar(argument, "this function takes a scalar");
    }
    if shape.is_column() || shape.is_row() {
        return Ok(argument.id);
    }
    let message = format!(
        "a function of a matrix may act on its entries or on its eigenvalues, and {}",
        infer.describe(argument)
    );
    Err(infer.unsupported(argument.span, message))
}

/// `\operatorname{diag}(\lambda_i)`, which runs over `i` if that picks scalars.
fn diagonal_over(cx: &mut Lowering, call: &Call) -> Option<Id> {
    let [index] = ranges::index_letters(call.inside.terms().first()?, |name| {
        !cx.infer.is_known(name) && !cx.infer.is_guessed_size(name)
    })[..] else {
        return None;
    };
    cx.infer.used_index(&index).is_none().then_some(())?;
    let is_vector = |node: &Term| Head::of(node).is_some_and(|head| head.stem.is_heavy());
    (!cx.scope.is_open() || !call.inside.pieces().iter().any(is_vector)).then_some(())?;
    let (one, last) = (cx.infer.arena.integer(1), cx.infer.unknown_limit(&index));
    let (var, _, entry) =
        indices::bind_ranged(cx, &index, one, last, true, |cx| terms::expression(cx, call.inside))
            .ok()?;
    let count = cx.infer.arena.as_dim(last).filter(|_| cx.infer.arena.is_scalar(entry.id))?;
    let column = cx.infer.arena.column_of(var, count, entry.id);
    Some(cx.infer.arena.diag(column))
}

pub fn function(cx: &mut Lowering, name: &Term, operand: &Term) -> Read {
    let head = Head::of(name).ok_or_else(|| cx.infer.unreadable(name.span()))?;
    if cx.scope.resolve(&head, Call::at(operand.factors())).is_some()
        || cx.infer.is_known(&head.name(&[]))
    {
        return Ok(terms::expression(cx, &Term::product([name.clone(), operand.clone()]))?.id);
    }
    let mut function =
        head.stem.word().and_then(Builtin::prefix).ok_or_else(|| cx.infer.unreadable(head.span))?;
    let call = Call::of(operand).filter(|call| call.sub.is_empty() && call.sup.is_empty());
    let (span, (order, marks)) = (
        head.span.join(if operand.is_empty() { head.span } else { operand.span() }),
        scripts::marked_order(head.sup),
    );
    if let Some(call) = call.filter(|_| marks > 0 && head.sub.is_empty()) {
        let argument = terms::inner(cx, call.inside, call.span)?.id;
        let rate = derivative::primed(cx, order, argument, call.span, &mut |cx, at| {
            function.apply(cx, Typed::new(at, call.span))
        })?;
        return powers::superscript(cx, Typed::new(rate, span), &head.sup[marks..]);
    }
    if head
        .sup
        .first()
        .and_then(|it| it.inside(Delimiter::Round))
        .is_some_and(|it| it.whole_number().is_none())
    {
        return cx.infer.computed(Err("its order is no small number".into()), head.span);
    }
    let (is_logarithm, mut power) = (function.name == "ln", head.sup);
    if power.whole_number() == Some(-1) && !matches!(function.name, "det" | "tr" | "diag") {
        (function, power) =
            (function.inverse_function().ok_or_else(|| cx.infer.unreadable(head.span))?, &[]);
    }
    if (!head.sub.is_empty() && !is_logarithm) || power.iter().any(|it| it.is_mark(Mark::Prime)) {
        return Err(cx.infer.unreadable(head.span));
    }
    let mut value = match (function.rule, call) {
        (Rule::Extremum(extreme), Some(call)) => extremes::extreme(cx, extreme, &call)?,
        (Rule::Extremum(_), None) => return Err(cx.infer.unreadable(head.span)),
        (Rule::Diagonal, Some(call)) if call.arguments().len() > 1 => matrices::diagonal_of(
            cx,
            &Vec::from_iter(call.arguments().into_iter().cloned()),
            call.span,
        )?,
        (Rule::Diagonal, Some(call)) if let Some(diagonal) = diagonal_over(cx, &call) => diagonal,
        _ => {
            let argument = argument(cx, &head, operand, call)?;
            function.apply(cx, argument)?
        }
    };
    if !head.sub.is_empty() {
        let base = terms::scalar(cx, head.sub)?;
        let scale = cx.infer.arena.ln(base);
        value = cx.infer.arena.div(value, scale);
    }
    powers::superscript(cx, Typed::new(value, span), power)
}

fn argument(cx: &mut Lowering, head: &Head, operand: &Term, call: Option<Call>) -> Read<Typed> {
    if let Some(call) = call {
        // The brackets of `\operatorname{tr}[A, B]` are also those of a commutator.
        let is_pair = call.delimiter == Delimiter::Square && call.arguments().len() == 2;
        let delimiter = if is_pair { Delimiter::Square } else { Delimiter::Round };
        return Ok(Typed::new(
            brackets::bracket(cx, delimiter, call.inside, call.span)?,
            call.span,
        ));
    }
    match operand.factors() {
        [] => {
            return Err(cx
                .infer
                .malformed(head.span, format!("{} lacks an argument", cx.infer.quote(head.span))));
        }
        [_] => {}
        [_, bracket] if Call::of(bracket).is_some() => {}
        _ => cx
            .infer
            .choices
            .say(format!("{} takes the product that follows it", cx.infer.quote(head.span))),
    }
    terms::term(cx, &mut operand.factors())
}
