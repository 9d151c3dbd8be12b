//! What a superscript does to a value: powers, transposes and inverses.

use crate::alphabet::{Mark, Operator};
use crate::calculus::elementary;
use crate::expr::{Arena, Id, Op, Routine};
use crate::infer::shapes::Typed;
use crate::infer::{Env, FaultKind, Inference, Read, meanings};
use crate::lower::algebra::terms;
use crate::lower::analysis::derivative;
use crate::lower::complex;
use crate::lower::complex::conjugate;
use crate::lower::draft::Draft;
use crate::lower::names::elements;
use crate::syntax::Span;
use crate::term::{Form, Name, Pieces, Term, scripts};

/// A value with scripts that are no part of any name.
pub fn scripts(env: &Env, out: &mut Draft, value: Typed, sub: &Term, sup: &[Term]) -> Read {
    if sub.is_empty() {
        return superscript(env, out, value, sup);
    }
    let span = value.span.join(sub.span());
    let count = out.infer.index_count(value.id);
    if count == 0 && sub.operator() == Some(Operator::Plus) {
        let positive_part = elementary::positive_part(&mut out.infer.arena, value.id);
        return superscript(env, out, Typed::new(positive_part, span), sup);
    }
    let parts = scripts::split_into(sub, count).filter(|parts| {
        parts.iter().any(scripts::may_be_index)
            && parts.iter().all(|part| scripts::may_be_index(part) || scripts::is_whole_range(part))
    });
    match parts {
        Some(parts) => elements::entry_with_power(env, out, value, &parts, sup, span),
        None => Err(env.unsupported(
            span,
            format!("derivcheck does not know what the subscript of {} means", env.quote(span)),
        )),
    }
}

pub fn superscript(env: &Env, out: &mut Draft, value: Typed, sup: &[Term]) -> Read {
    let Some((last, before)) = sup.split_last() else { return Ok(value.id) };
    let span = value.span.join(sup.span());
    let again = |out: &mut Draft, id: Id, sup: &[Term]| {
        out.nested(env, span, |out| superscript(env, out, Typed::new(id, span), sup))
    };
    if let Some(conjugate) = conjugate::by_mark(env, out, value.id, &sup[0]) {
        return again(out, conjugate, &sup[1..]);
    }
    if let [minus] = before
        && minus.operator() == Some(Operator::Minus)
        && let Some(adjoint) = conjugate::by_mark(env, out, value.id, last)
    {
        return invert(env, &mut out.infer, Typed::new(adjoint, span));
    }
    if let Some(power) = unusual_power(env, out, value, sup, span) {
        return power;
    }
    if transposes(env, &mut out.infer, value, &sup[0]) {
        let transposed = transpose(env, &mut out.infer, value, &sup[0])?;
        return again(out, transposed, &sup[1..]);
    }
    if transposes(env, &mut out.infer, value, last) {
        let transposed = Typed::new(transpose(env, &mut out.infer, value, last)?, span);
        return match before {
            [sign] if sign.operator() == Some(Operator::Minus) => {
                invert(env, &mut out.infer, transposed)
            }
            _ => again(out, transposed.id, before),
        };
    }
    match (sup[0].form(), sup.len()) {
        (Form::Mark(Mark::Dagger) | Form::Operator(Operator::Plus), 1) => {
            pseudo_inverse(env, &mut out.infer, value, span)
        }
        (Form::Mark(Mark::Prime), 1) => {
            derivative::primed_bracket(env, &mut out.infer, value, span)
        }
        (Form::Mark(Mark::Star | Mark::Perp) | Form::Operator(Operator::Minus), 1) => {
            Err(env.unreadable(span))
        }
        _ => {
            let exponent = terms::expression(env, out, &sup.joined())?;
            let exponent = out.infer.as_scalar(env, exponent, "an exponent must be a scalar")?;
            raise(env, &mut out.infer, value, exponent)
        }
    }
}

/// `A^{T-t}`, where `T` counts; `S^{\top/2}`; and `u^{\odot 2}`, entry by entry.
fn unusual_power(
    env: &Env,
    out: &mut Draft,
    value: Typed,
    sup: &[Term],
    span: Span,
) -> Option<Read> {
    match sup[0].operator() {
        Some(Operator::Hadamard | Operator::Circle) if sup.len() > 1 => {
            return Some(
                terms::scalar(env, out, &sup[1..].joined())
                    .map(|exponent| entrywise_power(&mut out.infer.arena, value.id, exponent)),
            );
        }
        Some(Operator::Hadamard | Operator::Circle | Operator::Kronecker) => {
            return Some(Err(env.unreadable(span)));
        }
        _ => {}
    }
    if let [sum] = sup
        && let [mark, power] = sum.terms()
        && power.whole_number() == Some(-1)
        && !out.infer.shape(value.id).is_scalar()
        && transposes(env, &mut out.infer, value, mark)
        && !meanings::is_number(env, &out.infer, mark)
    {
        let transposed = out.infer.arena.transpose(value.id);
        return Some(invert(env, &mut out.infer, Typed::new(transposed, span)));
    }
    let at = sup.iter().position(|piece| transposes(env, &mut out.infer, value, piece))?;
    (sup.get(at + 1).and_then(Term::operator) == Some(Operator::Slash)).then_some(())?;
    // The `T` of `(2\pi)^{T/2}` is a count even where nothing says so.
    if meanings::is_number(env, &out.infer, &sup[at]) || out.infer.shape(value.id).is_scalar() {
        return Some(
            terms::scalar(env, out, &sup.joined())
                .and_then(|exponent| raise(env, &mut out.infer, value, exponent)),
        );
    }
    let mut exponent = sup.to_vec();
    exponent[at] = Term::number(1, sup[at].span());
    Some(
        transpose(env, &mut out.infer, value, &sup[at])
            .and_then(|id| superscript(env, out, Typed::new(id, span), &exponent)),
    )
}

pub fn entrywise_power(arena: &mut Arena, base: Id, exponent: Id) -> Id {
    arena.tabulate(arena.shape(base), |arena, row, col| {
        let entry = arena.entry(base, row, col);
        arena.power(entry, exponent)
    })
}

/// Whether the letter is a size or a whole number, and so a power even of a matrix.
pub fn is_count_mark(env: &Env, out: &mut Draft, node: &Term) -> bool {
    meanings::is_number(env, &out.infer, node)
        && terms::scalar(env, out, node).is_ok_and(|id| out.infer.is_whole(id))
}

/// `T` on a scalar is an exponent if it means anything by itself.
pub fn transposes(env: &Env, infer: &mut Inference, value: Typed, node: &Term) -> bool {
    let is_scalar = infer.shape(value.id).is_scalar();
    match node.light_letter() {
        Some('T') => !is_scalar || !meanings::is_number(env, infer, node),
        Some('t') => {
            node.is_transpose()
                || (!is_scalar && !meanings::is_number(env, infer, node) && !env.scope.is_open())
        }
        _ if node.is_mark(Mark::Prime) => {
            (!is_scalar || is_matrix_product(&infer.arena, value.id))
                && !varies(env, infer, value.id)
        }
        _ => node.is_transpose(),
    }
}

/// Whether the value is a function of `t` or of a scalar `x`, in a document that shows no sign
/// of writing primes for transposes.
fn varies(env: &Env, infer: &Inference, id: Id) -> bool {
    let is_variable = |symbol| {
        let symbol = infer.arena.symbol(symbol);
        symbol.name == "t" || (symbol.name == "x" && symbol.shape.is_scalar())
    };
    let name = Name::bare(crate::term::Stem::plain('X'));
    env.opinion(&name).is_some_and(|it| !it.prime_transposes)
        && infer.arena.symbols_in(&[id]).into_iter().any(is_variable)
}

/// A prime on `(x'y)` transposes; on any other scalar it may be a derivative.
fn is_matrix_product(arena: &Arena, id: Id) -> bool {
    matches!(arena.op(id), Op::Mul(..))
}

fn transpose(env: &Env, infer: &mut Inference, value: Typed, mark: &Term) -> Read {
    if infer.is_guessed_scalar(value.id) {
        let message =
            format!("{} is transposed, but was taken for a scalar", env.quote(value.span));
        infer.suspect(env, &[value.id]);
        return Err(env.fault(FaultKind::Shape, mark.span(), message));
    }
    Ok(infer.arena.transpose(value.id))
}

pub fn invert(env: &Env, infer: &mut Inference, value: Typed) -> Read {
    let square = infer.as_square(env, value, "only a square matrix has an inverse")?;
    Ok(infer.arena.inverse(square))
}

pub fn raise(env: &Env, infer: &mut Inference, base: Typed, exponent: Id) -> Read {
    if infer.arena.as_integer(exponent) == Some(-1) {
        return invert(env, infer, base);
    }
    let mut base = infer.as_square(env, base, "only a scalar or a square matrix has powers")?;
    if !infer.is_whole(exponent) {
        if let Some(root) = complex::root_of_negative(&mut infer.arena, base, exponent) {
            return Ok(root);
        }
        base = complex::continued(env, infer, base);
        infer.guess_positive(env, base);
    }
    Ok(infer.arena.power(base, exponent))
}

/// No formula stands in for it, since each would take full rank for granted.
pub fn pseudo_inverse(env: &Env, infer: &mut Inference, value: Typed, span: Span) -> Read {
    if infer.shape(value.id).is_scalar() {
        return Err(env.unreadable(span));
    }
    Ok(infer.arena.routine(Routine::PseudoInverse, value.id))
}
