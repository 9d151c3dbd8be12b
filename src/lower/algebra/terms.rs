//! Sums and products. Joints such as `\cdot`, `/` and `\otimes` act from left to right, and factors
//! that stand side by side bind tighter.

use crate::alphabet::{Mark, Operator};
use crate::expr::{Domain, Id, Shape, Symbol};
use crate::infer::shapes::{Factors, Typed};
use crate::infer::{Env, Inference, Read, dialect};
use crate::lower::algebra::{dots, factors, matrices, powers};
use crate::lower::analysis::remainder;
use crate::lower::draft::{Cursor, Draft, taken};
use crate::lower::opaque;
use crate::lower::operators::summation;
use crate::lower::variants;
use crate::obstacle::Obstacle;
use crate::syntax::Span;
use crate::term::{Form, Name, Pieces, Stem, Term};

pub fn expression(env: &Env, out: &mut Draft, row: &Term) -> Read<Typed> {
    let terms = terms(env, out, row)?;
    sum_of(env, &mut out.infer, &terms)
}

pub fn scalar(env: &Env, out: &mut Draft, row: &Term) -> Read {
    let value = expression(env, out, row)?;
    out.infer.as_scalar(env, value, "a scalar is needed here")
}

/// Like [`expression`], for a row inside the node at `span`.
pub fn inner(env: &Env, out: &mut Draft, row: &Term, span: Span) -> Read<Typed> {
    if row.is_empty() {
        return Err(env.malformed(span, format!("{} has an empty part", env.quote(span))));
    }
    expression(env, out, row)
}

pub fn sum_of(env: &Env, infer: &mut Inference, terms: &[Typed]) -> Read<Typed> {
    let Some((&first, rest)) = terms.split_first() else {
        return Err(env.malformed(Span::default(), "a formula is empty"));
    };
    rest.iter().try_fold(first, |sum, &term| infer.add(env, sum, term))
}

/// The terms of a sum, each with its sign.
pub fn terms(env: &Env, out: &mut Draft, sum: &Term) -> Read<Vec<Typed>> {
    if let Some(terms) = remainder::terms_with_remainder(env, out, sum) {
        return terms;
    }
    if let Some(joint) = opaque::unknown_joint(sum) {
        let fault = env.unsupported(
            joint.span(),
            format!("derivcheck does not know `{}`", opaque::command(joint).unwrap_or_default()),
        );
        let value = if env.link.sides.is_empty() {
            Err(fault)
        } else {
            out.nested(env, sum.span(), |out| opaque::whole(env, out, sum, fault))
        };
        return Ok(vec![Typed::new(value?, sum.span())]);
    }
    let spelled_out = dots::without_dots(env, out, sum)?;
    let terms = spelled_out.as_ref().unwrap_or(sum).terms().iter().map(|own| {
        variants::term(env, out, own, |out| {
            let summed = summation::spelled_out(env, &mut out.infer, own)?;
            term(env, out, &mut summed.as_ref().unwrap_or(own).factors())
        })
    });
    terms.collect()
}

/// Takes all the factors off the cursor, as one term with its sign.
pub fn term(env: &Env, out: &mut Draft, rest: Cursor) -> Read<Typed> {
    let start = *rest;
    // In a document the colon of `A : B` has too many other uses.
    let Some([left, right]) = start
        .first()
        .filter(|it| it.form() == Form::DoubleDot && !env.scope.is_open())
        .map(Term::children)
    else {
        let value = signed_product(env, out, rest)?;
        return rest.first().map_or(Ok(value), |sign| Err(env.unreadable(sign.span())));
    };
    *rest = &[];
    let (left, right) =
        (term(env, out, &mut left.factors())?, term(env, out, &mut right.factors())?);
    // Between scalars a colon is a ratio or a range.
    if out.infer.arena.is_scalar(left.id) || out.infer.arena.is_scalar(right.id) {
        return Err(env.unreadable(start.span()));
    }
    let (a, b) = out.infer.conform(env, left, right, "an inner product needs equal shapes")?;
    Ok(Typed::new(out.infer.arena.inner_product(a, b), start.span()))
}

fn signed_product(env: &Env, out: &mut Draft, rest: Cursor) -> Read<Typed> {
    let start = *rest;
    let sign = signs(&mut out.infer, rest);
    let mut product = run(env, out, rest, start)?;
    while let Some(operator) = rest.first().filter(|node| !node.is_sign()).and_then(Term::operator)
    {
        let written = *rest;
        if written[0].is_mark(Mark::Star) && env.dialect.has_convolutions {
            return Err(env.unsupported(
                written[0].span(),
                "derivcheck does not compute a convolution that is written with `*`",
            ));
        }
        *rest = &rest[1..];
        let inner_sign = signs(&mut out.infer, rest);
        if out.infer.arena.as_integer(inner_sign) != Some(1) {
            out.infer.push_factor(env, &mut product, Typed::new(inner_sign, written[0].span()))?;
        }
        product = match operator {
            Operator::Slash => over(env, out, product, rest, written)?,
            _ => {
                let mut next = run(env, out, rest, written)?;
                let following = rest.first().and_then(Term::operator);
                if operator == Operator::Dot && following == Some(Operator::Dot) {
                    open_bilinear_form(env, &mut out.infer, &mut product, &mut next);
                }
                // `a \cdot b` is a scalar, so in `a \cdot b \times c` the cross comes first.
                if operator == Operator::Dot
                    && following == Some(Operator::Times)
                    && starts_with_factor(&rest[1..])
                    && is_one_column(&mut out.infer, &mut product)
                    && is_one_column(&mut out.infer, &mut next)
                {
                    let cross = *rest;
                    *rest = &rest[1..];
                    let last = run(env, out, rest, cross)?;
                    next = join(env, &mut out.infer, next, Operator::Times, last, cross[0].span())?;
                }
                join(env, &mut out.infer, product, operator, next, written[0].span())?
            }
        };
    }
    let value = out.infer.product_of(env, product)?.id;
    let is_minus = out.infer.arena.as_integer(sign) == Some(-1);
    let value =
        if is_minus { out.infer.arena.neg(value) } else { out.infer.arena.mul(sign, value) };
    Ok(Typed::new(value, taken(start, rest)))
}

fn is_one_column(infer: &mut Inference, factors: &mut Factors) -> bool {
    factors.only_matrix().is_some_and(|only| infer.shape(only.id).is_column())
}

/// Takes leading signs, and gives the factor that they make.
fn signs(infer: &mut Inference, rest: Cursor) -> Id {
    let mut product = infer.arena.integer(1);
    while let Some(node) = rest.first().filter(|node| node.is_sign()) {
        let sign = node.operator();
        if matches!(sign, Some(Operator::PlusMinus | Operator::MinusPlus)) {
            let either = either_sign(infer);
            product = infer.arena.mul(product, either);
        }
        if matches!(sign, Some(Operator::Minus | Operator::MinusPlus)) {
            product = infer.arena.neg(product);
        }
        *rest = &rest[1..];
    }
    product
}

/// One sign for every `\pm` of the link, drawn anew on each trial.
fn either_sign(infer: &mut Inference) -> Id {
    let arena = &mut infer.arena;
    let (zero, one, two) = (arena.integer(0), arena.integer(1), arena.integer(2));
    let is_upper = infer.symbol_for(Name::bare(Stem::plain('±')), |arena| {
        let symbol = Symbol::new("±", Domain::Integer(zero, one), Shape::SCALAR);
        arena.add_symbol(Symbol { hidden: true, ..symbol })
    });
    infer.doubt("the sides differ for one sign of `\\pm`, which may stand for the other alone");
    let arena = &mut infer.arena;
    let is_upper = arena.value_of(is_upper);
    let twice = arena.mul(two, is_upper);
    arena.sub(twice, one)
}

/// Takes factors that stand side by side. `after` starts with what asks for them.
fn run(env: &Env, out: &mut Draft, rest: Cursor, after: &[Term]) -> Read<Factors> {
    let mut factors = Factors::default();
    while starts_with_factor(rest) {
        let factor = factors::factor(env, out, rest)?;
        out.infer.push_factor(env, &mut factors, factor)?;
    }

    if factors.is_empty() {
        let span = after.first().map(|node| node.span()).unwrap_or_default();
        return Err(env.malformed(span, format!("{} lacks an operand", env.quote(span))));
    }
    Ok(factors)
}

fn over(
    env: &Env,
    out: &mut Draft,
    numerator: Factors,
    rest: Cursor,
    written: &[Term],
) -> Read<Factors> {
    let numerator = out.infer.product_of(env, numerator)?;
    if !starts_with_factor(rest) {
        return run(env, out, rest, written);
    }
    let starts_with_number = rest[0].is_number();
    let mut denominator = factors::factor(env, out, rest)?;
    let mut product = Factors::default();
    if starts_with_factor(rest) {
        // `1/2 x` is more often a half of x, and `a/bc` more often a over bc.
        let is_small_fraction =
            starts_with_number && out.infer.arena.as_number(numerator.id).is_some();
        let trailing = run(env, out, rest, written)?;
        let takes_all = if is_small_fraction {
            out.infer.choices.follows(&dialect::SMALL_SLASH_TAKES_PRODUCT)
        } else {
            !out.infer.choices.follows(&dialect::SLASH_TAKES_FACTOR)
        };
        if takes_all {
            let trailing = out.infer.product_of(env, trailing)?;
            denominator = out.infer.multiply(env, denominator, trailing)?;
        } else {
            let quotient = out.infer.divide(env, numerator, denominator)?;
            std::iter::once(quotient)
                .chain(trailing.into_values())
                .try_for_each(|factor| out.infer.push_factor(env, &mut product, factor))?;
            return Ok(product);
        }
    }
    let quotient = out.infer.divide(env, numerator, denominator)?;
    out.infer.push_factor(env, &mut product, quotient)?;
    Ok(product)
}

/// In `u \cdot A \cdot v` the first dot transposes the column before it.
fn open_bilinear_form(env: &Env, infer: &mut Inference, left: &mut Factors, right: &mut Factors) {
    let (Some(u), Some(matrix)) = (left.only_matrix(), right.only_matrix()) else { return };
    let is_matrix = infer.index_count(matrix.id) == 2;
    if is_matrix && infer.shape(u.id).is_column() && !env.scope.is_open() {
        u.id = infer.arena.transpose(u.id);
    }
}

fn join(
    env: &Env,
    infer: &mut Inference,
    mut left: Factors,
    operator: Operator,
    mut right: Factors,
    span: Span,
) -> Read<Factors> {
    if matches!(operator, Operator::Dot | Operator::Times) {
        if let (Some(a), Some(b)) = (left.only_matrix(), right.only_matrix()) {
            let (first, second) = (infer.shape(a.id), infer.shape(b.id));
            if first.is_column() && second.is_column() {
                if operator == Operator::Times {
                    a.id = matrices::cross_product(env, infer, *a, *b)?;
                    b.id = infer.arena.integer(1);
                } else {
                    a.id = infer.arena.transpose(a.id);
                }
            } else if first.is_row() && second.is_row() && operator == Operator::Dot {
                b.id = infer.arena.transpose(b.id);
            }
        }
        right.into_values().try_for_each(|factor| infer.push_factor(env, &mut left, factor))?;
        return Ok(left);
    }
    let (a, b) = (infer.product_of(env, left)?, infer.product_of(env, right)?);
    let value = match operator {
        Operator::Kronecker => kronecker(env, infer, a.id, b.id, span)?,
        // Between scalars a ring composes functions.
        Operator::Circle if infer.arena.is_scalar(a.id) => {
            return Err(env.unreadable(span));
        }
        Operator::EntrywiseSlash => {
            let (a, b) =
                infer.conform(env, a, b, "a division entry by entry needs equal shapes")?;
            let minus_one = infer.arena.integer(-1);
            let reciprocals = powers::entrywise_power(&mut infer.arena, b, minus_one);
            infer.arena.hadamard(a, reciprocals)
        }
        _ => {
            let (a, b) = infer.conform(env, a, b, "a Hadamard product needs equal shapes")?;
            infer.arena.hadamard(a, b)
        }
    };
    let mut product = Factors::default();
    infer.push_factor(env, &mut product, Typed::new(value, a.span.join(b.span)))?;
    Ok(product)
}

/// Each such product multiplies sizes, so a few definitions could make a shape of any length.
pub fn kronecker(env: &Env, infer: &mut Inference, a: Id, b: Id, span: Span) -> Read<Id> {
    const MOST_FACTORS: usize = 12;
    let product = infer.arena.kronecker(a, b);
    let shape = infer.arena.shape(product);
    let mut terms =
        [shape.rows, shape.cols].into_iter().flat_map(|dim| infer.arena.polynomial(dim).terms());
    if terms.any(|(sizes, _)| sizes.len() > MOST_FACTORS) {
        let message = Obstacle::limit(format!(
            "a Kronecker product is past the limit of {MOST_FACTORS} factors"
        ));
        return Err(env.unsupported(span, message));
    }
    Ok(product)
}

fn starts_with_factor(rest: &[Term]) -> bool {
    rest.first().is_some_and(|it| it.operator().is_none())
}
