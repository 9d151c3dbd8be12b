//! What a superscript does to a value: powers, transposes and inverses.

use crate::alphabet::{Mark, Operator};
use crate::calculus::elementary;
use crate::expr::{Id, Op, Routine};
use crate::infer::shapes::Typed;
use crate::infer::{FaultKind, Read};
use crate::lower::algebra::terms;
use crate::lower::analysis::derivative;
use crate::lower::complex;
use crate::lower::complex::conjugate;
use crate::lower::context::Lowering;
use crate::lower::names::elements;
use crate::syntax::Span;
use crate::term::{Form, Name, Pieces, Term, scripts};

/// A value with scripts that are no part of any name.
pub fn scripts(cx: &mut Lowering, value: Typed, sub: &Term, sup: &[Term]) -> Read {
    if sub.is_empty() {
        return superscript(cx, value, sup);
    }
    let span = value.span.join(sub.span());
    let count = cx.infer.index_count(value.id);
    if count == 0 && sub.operator() == Some(Operator::Plus) {
        let positive_part = elementary::positive_part(&mut cx.infer.arena, value.id);
        return superscript(cx, Typed::new(positive_part, span), sup);
    }
    let parts = scripts::split_into(sub, count).filter(|parts| {
        parts.iter().any(scripts::may_be_index)
            && parts.iter().all(|part| scripts::may_be_index(part) || scripts::is_whole_range(part))
    });
    match parts {
        Some(parts) => elements::entry_with_power(cx, value, &parts, sup, span),
        None => Err(cx.infer.unsupported(
            span,
            format!(
                "derivcheck does not know what the subscript of {} means",
                cx.infer.quote(span)
            ),
        )),
    }
}

pub fn superscript(cx: &mut Lowering, value: Typed, sup: &[Term]) -> Read {
    let Some((last, before)) = sup.split_last() else { return Ok(value.id) };
    let span = value.span.join(sup.span());
    let again = |cx: &mut Lowering, id: Id, sup: &[Term]| {
        cx.nested(span, |cx| superscript(cx, Typed::new(id, span), sup))
    };
    if let Some(conjugate) = conjugate::by_mark(cx, value.id, &sup[0]) {
        return again(cx, conjugate, &sup[1..]);
    }
    if let [minus] = before
        && minus.operator() == Some(Operator::Minus)
        && let Some(adjoint) = conjugate::by_mark(cx, value.id, last)
    {
        return invert(cx, Typed::new(adjoint, span));
    }
    if let Some(power) = unusual_power(cx, value, sup, span) {
        return power;
    }
    if transposes(cx, value, &sup[0]) {
        let transposed = transpose(cx, value, &sup[0])?;
        return again(cx, transposed, &sup[1..]);
    }
    if transposes(cx, value, last) {
        let transposed = Typed::new(transpose(cx, value, last)?, span);
        return match before {
            [sign] if sign.operator() == Some(Operator::Minus) => invert(cx, transposed),
            _ => again(cx, transposed.id, before),
        };
    }
    match (sup[0].form(), sup.len()) {
        (Form::Mark(Mark::Dagger) | Form::Operator(Operator::Plus), 1) => {
            pseudo_inverse(cx, value, span)
        }
        (Form::Mark(Mark::Prime), 1) => derivative::primed_bracket(cx, value, span),
        (Form::Mark(Mark::Star | Mark::Perp) | Form::Operator(Operator::Minus), 1) => {
            Err(cx.infer.unreadable(span))
        }
        _ => {
            let exponent = terms::expression(cx, &sup.joined())?;
            let exponent = cx.infer.as_scalar(exponent, "an exponent must be a scalar")?;
            raise(cx, value, exponent)
        }
    }
}

/// `A^{T-t}`, where `T` counts; `S^{\top/2}`; and `u^{\odot 2}`, entry by entry.
fn unusual_power(cx: &mut Lowering, value: Typed, sup: &[Term], span: Span) -> Option<Read> {
    match sup[0].operator() {
        Some(Operator::Hadamard | Operator::Circle) if sup.len() > 1 => {
            return Some(
                terms::scalar(cx, &sup[1..].joined())
                    .map(|exponent| entrywise_power(cx, value.id, exponent)),
            );
        }
        Some(Operator::Hadamard | Operator::Circle | Operator::Kronecker) => {
            return Some(Err(cx.infer.unreadable(span)));
        }
        _ => {}
    }
    if let [sum] = sup
        && let [mark, power] = sum.terms()
        && power.whole_number() == Some(-1)
        && !cx.infer.shape(value.id).is_scalar()
        && transposes(cx, value, mark)
        && !is_number(cx, mark)
    {
        let transposed = cx.infer.arena.transpose(value.id);
        return Some(invert(cx, Typed::new(transposed, span)));
    }
    let at = sup.iter().position(|piece| transposes(cx, value, piece))?;
    (sup.get(at + 1).and_then(Term::operator) == Some(Operator::Slash)).then_some(())?;
    // The `T` of `(2\pi)^{T/2}` is a count even where nothing says so.
    if is_number(cx, &sup[at]) || cx.infer.shape(value.id).is_scalar() {
        return Some(
            terms::scalar(cx, &sup.joined()).and_then(|exponent| raise(cx, value, exponent)),
        );
    }
    let mut exponent = sup.to_vec();
    exponent[at] = Term::number(1, sup[at].span());
    Some(
        transpose(cx, value, &sup[at])
            .and_then(|id| superscript(cx, Typed::new(id, span), &exponent)),
    )
}

pub fn entrywise_power(cx: &mut Lowering, base: Id, exponent: Id) -> Id {
    cx.infer.arena.tabulate(cx.infer.arena.shape(base), |arena, row, col| {
        let entry = arena.entry(base, row, col);
        arena.power(entry, exponent)
    })
}

pub fn is_number(cx: &Lowering, node: &Term) -> bool {
    Name::of(node).is_some_and(|name| cx.infer.is_known(&name) || cx.infer.is_guessed_count(&name))
}

/// Whether the letter is a size or a whole number, and so a power even of a matrix.
pub fn is_count_mark(cx: &mut Lowering, node: &Term) -> bool {
    is_number(cx, node) && terms::scalar(cx, node).is_ok_and(|id| cx.infer.is_whole(id))
}

/// `T` on a scalar is an exponent if it means anything by itself.
pub fn transposes(cx: &mut Lowering, value: Typed, node: &Term) -> bool {
    let is_scalar = cx.infer.shape(value.id).is_scalar();
    match node.light_letter() {
        Some('T') => !is_scalar || !is_number(cx, node),
        Some('t') => {
            node.is_transpose() || (!is_scalar && !is_number(cx, node) && !cx.scope.is_open())
        }
        _ if node.is_mark(Mark::Prime) => {
            (!is_scalar || is_matrix_product(cx, value.id)) && !varies(cx, value.id)
        }
        _ => node.is_transpose(),
    }
}

/// Whether the value is a function of `t` or of a scalar `x`, in a document that shows no sign
/// of writing primes for transposes.
fn varies(cx: &Lowering, id: Id) -> bool {
    let is_variable = |symbol| {
        let symbol = cx.infer.arena.symbol(symbol);
        symbol.name == "t" || (symbol.name == "x" && symbol.shape.is_scalar())
    };
    let name = Name::bare(crate::term::Stem::plain('X'));
    cx.infer.opinion(&name).is_some_and(|it| !it.prime_transposes)
        && cx.infer.arena.symbols_in(&[id]).into_iter().any(is_variable)
}

/// A prime on `(x'y)` transposes; on any other scalar it may be a derivative.
fn is_matrix_product(cx: &Lowering, id: Id) -> bool {
    matches!(cx.infer.arena.op(id), Op::Mul(..))
}

fn transpose(cx: &mut Lowering, value: Typed, mark: &Term) -> Read {
    if cx.infer.is_guessed_scalar(value.id) {
        let message =
            format!("{} is transposed, but was taken for a scalar", cx.infer.quote(value.span));
        cx.infer.suspect(&[value.id]);
        return Err(cx.infer.fault(FaultKind::Shape, mark.span(), message));
    }
    Ok(cx.infer.arena.transpose(value.id))
}

pub fn invert(cx: &mut Lowering, value: Typed) -> Read {
    let square = cx.infer.as_square(value, "only a square matrix has an inverse")?;
    Ok(cx.infer.arena.inverse(square))
}

pub fn raise(cx: &mut Lowering, base: Typed, exponent: Id) -> Read {
    if cx.infer.arena.as_integer(exponent) == Some(-1) {
        return invert(cx, base);
    }
    let mut base = cx.infer.as_square(base, "only a scalar or a square matrix has powers")?;
    if !cx.infer.is_whole(exponent) {
        if let Some(root) = complex::root_of_negative(&mut cx.infer.arena, base, exponent) {
            return Ok(root);
        }
        base = complex::continued(cx, base);
        cx.infer.guess_positive(base);
    }
    Ok(cx.infer.arena.power(base, exponent))
}

/// No formula stands in for it, since each would take full rank for granted.
pub fn pseudo_inverse(cx: &mut Lowering, value: Typed, span: Span) -> Read {
    if cx.infer.shape(value.id).is_scalar() {
        return Err(cx.infer.unreadable(span));
    }
    Ok(cx.infer.arena.routine(Routine::PseudoInverse, value.id))
}
