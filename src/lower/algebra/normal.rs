//! The normal density.

use crate::alphabet::{Font, Separator, Sign};
use crate::expr::{Dim, Shape};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read};
use crate::lower::algebra::{matrices, powers, terms};
use crate::lower::draft::{Cursor, Draft};
use crate::lower::probability::{Chance, density};
use crate::syntax::Span;
use crate::term::{Call, Head, Pieces, Term, statistics};

/// `N(x | mean, covariance)`. A product has no bar, so this holds even where `N` is a size.
pub fn normal(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let call = Call::at(rest).filter(|_| statistics::is_normal(head))?;
    let is_calligraphic = head.stem.letter().is_none_or(|letter| letter.font != Font::Plain);
    let has_variable = call.is_conditional()
        || (is_calligraphic && call.inside.split(Separator::Comma).iter().count() == 3);
    let is_redefined = env.scope.entries_of(&head.stem).any(|entry| entry.arguments.is_some());
    // `N(x | \mu = 0, \sigma^2 = 1)` names its parameters.
    let values =
        call.arguments().into_iter().map(|argument| match argument.sides_of(Sign::Equal) {
            Some((name, value))
                if Head::spanning(name).is_some_and(|name| is_usual_parameter(&name)) =>
            {
                value
            }
            _ => argument,
        });
    let arguments: Vec<_> = values.collect();
    let [ref parts @ .., mean, covariance] = arguments[..] else { return None };
    let is_joint = call.is_conditional() && call.subjects().len() == parts.len();
    if !has_variable || is_redefined || parts.is_empty() || (!is_joint && call.is_conditional()) {
        return None;
    }
    *rest = &rest[1..];
    let span = head.span.join(call.span);
    let mut read = || {
        let (x, mean, covariance) = (
            stacked(env, out, parts, span)?,
            terms::inner(env, out, mean, span)?,
            terms::inner(env, out, covariance, span)?,
        );
        let density = Typed::new(
            normal_density(env, &mut out.infer, &mut out.chance, x, mean, covariance)?,
            span,
        );
        let density = Typed::new(powers::superscript(env, out, density, head.sup)?, span);
        powers::scripts(env, out, density, call.sub, call.sup)
    };
    Some(read())
}

fn normal_density(
    env: &Env,
    infer: &mut Inference,
    chance: &mut Chance,
    x: Typed,
    mean: Typed,
    covariance: Typed,
) -> Read {
    let parameters = [mean, covariance];
    let (value, centre) =
        infer.conform(env, x, mean, "a density's variable and mean differ in shape")?;
    let shape = infer.shape(value);
    if !infer.unify(shape.cols, Dim::ONE) {
        return Err(infer.wrong_shape(env, "the normal density takes a scalar or a column", x));
    }
    if !infer.unify_shapes(infer.arena.shape(covariance.id), Shape::square(shape.rows)) {
        return Err(infer.mismatch(
            env,
            "a density's covariance does not fit its variable",
            x,
            covariance,
        ));
    }
    let covariance = if shape.is_scalar() {
        infer.as_scalar(env, covariance, "a variance is a scalar")?
    } else {
        covariance.id
    };
    infer.guess_covariance(env, covariance);
    let arena = &mut infer.arena;
    let (residual, precision) = (arena.sub(value, centre), arena.inverse(covariance));
    let scaled = arena.mul(precision, residual);
    let (distance, determinant) = (arena.inner_product(residual, scaled), arena.det(covariance));
    let (two, pi, count) = (arena.integer(2), arena.pi(), arena.size_value(shape.rows));
    let two_pi = arena.mul(two, pi);
    let (log_determinant, log_two_pi) = (arena.ln(determinant), arena.ln(two_pi));
    let (sum, constant) = (arena.add(distance, log_determinant), arena.mul(count, log_two_pi));
    let (sum, minus_half) = (arena.add(sum, constant), arena.fraction(-1, 2));
    let exponent = arena.mul(minus_half, sum);
    let density = arena.exp(exponent);
    density::remember_normal(chance, density, x, parameters);
    Ok(density)
}

/// The variables of a joint density, as one.
fn stacked(env: &Env, out: &mut Draft, parts: &[&Term], span: Span) -> Read<Typed> {
    if let [only] = parts {
        return terms::inner(env, out, only, span);
    }
    let cells: Vec<_> = parts.iter().map(|part| vec![(*part).clone()]).collect();
    Ok(Typed::new(matrices::matrix(env, out, &cells, span)?, cells.concat().span()))
}

/// Not `\sigma = 2` or `\lambda = 2`, which are no variances.
fn is_usual_parameter(name: &Head) -> bool {
    match name.stem.unaccented() {
        Some('σ') => name.sup.whole_number() == Some(2),
        Some('λ' | 'Λ' | 'β' | 'τ') => name.sup.whole_number() == Some(-1),
        letter => matches!(letter, Some('x' | 'y' | 'μ' | 'm' | 'Σ')) && name.sup.is_empty(),
    }
}
