//! Sums and products. Joints such as `\cdot`, `/` and `\otimes` act from left to right, and factors
//! that stand side by side bind tighter.

use crate::alphabet::{Mark, Operator};
use crate::expr::{Domain, Id, Shape, Symbol};
use crate::infer::shapes::{Factors, Typed};
use crate::infer::{Inference, Read, dialect};
use crate::lower::algebra::{dots, factors, matrices, powers};
use crate::lower::analysis::remainder;
use crate::lower::context::{Cursor, Lowering, taken};
use crate::lower::opaque;
use crate::lower::operators::summation;
use crate::lower::variants;
use crate::obstacle::Obstacle;
use crate::syntax::Span;
use crate::term::{Form, Name, Pieces, Stem, Term};

pub fn expression(cx: &mut Lowering, row: &Term) -> Read<Typed> {
    let terms = terms(cx, row)?;
    sum_of(&mut cx.infer, &terms)
}

pub fn scalar(cx: &mut Lowering, row: &Term) -> Read {
    let value = expression(cx, row)?;
    cx.infer.as_scalar(value, "a scalar is needed here")
}

/// Like [`expression`], for a row inside the node at `span`.
pub fn inner(cx: &mut Lowering, row: &Term, span: Span) -> Read<Typed> {
    if row.is_empty() {
        return Err(cx
            .infer
            .malformed(span, format!("{} has an empty part", cx.infer.quote(span))));
    }
    expression(cx, row)
}

pub fn sum_of(infer: &mut Inference, terms: &[Typed]) -> Read<Typed> {
    let Some((&first, rest)) = terms.split_first() else {
        return Err(infer.malformed(Span::default(), "a formula is empty"));
    };
    rest.iter().try_fold(first, |sum, &term| infer.add(sum, term))
}

/// The terms of a sum, each with its sign.
pub fn terms(cx: &mut Lowering, sum: &Term) -> Read<Vec<Typed>> {
    if let Some(terms) = remainder::terms_with_remainder(cx, sum) {
        return terms;
    }
    if let Some(joint) = opaque::unknown_joint(sum) {
        let fault = cx.infer.unsupported(
            joint.span(),
            format!("derivcheck does not know `{}`", opaque::command(joint).unwrap_or_default()),
        );
        let value = if cx.infer.link.sides.is_empty() {
            Err(fault)
        } else {
            cx.nested(sum.span(), |cx| opaque::whole(cx, sum, fault))
        };
        return Ok(vec![Typed::new(value?, sum.span())]);
    }
    let spelled_out = dots::without_dots(cx, sum)?;
    let terms = spelled_out.as_ref().unwrap_or(sum).terms().iter().map(|own| {
        variants::term(cx, own, |cx| {
            let summed = summation::spelled_out(&mut cx.infer, own)?;
            term(cx, &mut summed.as_ref().unwrap_or(own).factors())
        })
    });
    terms.collect()
}

/// Takes all the factors off the cursor, as one term with its sign.
pub fn term(cx: &mut Lowering, rest: Cursor) -> Read<Typed> {
    let start = *rest;
    // In a document the colon of `A : B` has too many other uses.
    let Some([left, right]) = start
        .first()
        .filter(|it| it.form() == Form::DoubleDot && !cx.scope.is_open())
        .map(Term::children)
    else {
        let value = signed_product(cx, rest)?;
        return rest.first().map_or(Ok(value), |sign| Err(cx.infer.unreadable(sign.span())));
    };
    *rest = &[];
    let (left, right) = (term(cx, &mut left.factors())?, term(cx, &mut right.factors())?);
    // Between scalars a colon is a ratio or a range.
    if cx.infer.arena.is_scalar(left.id) || cx.infer.arena.is_scalar(right.id) {
        return Err(cx.infer.unreadable(start.span()));
    }
    let (a, b) = cx.infer.conform(left, right, "an inner product needs equal shapes")?;
    Ok(Typed::new(cx.infer.arena.inner_product(a, b), start.span()))
}

fn signed_product(cx: &mut Lowering, rest: Cursor) -> Read<Typed> {
    let start = *rest;
    let sign = signs(&mut cx.infer, rest);
    let mut product = run(cx, rest, start)?;
    while let Some(operator) = rest.first().filter(|node| !node.is_sign()).and_then(Term::operator)
    {
        let written = *rest;
        if written[0].is_mark(Mark::Star) && cx.infer.dialect.has_convolutions {
            return Err(cx.infer.unsupported(
                written[0].span(),
                "derivcheck does not compute a convolution that is written with `*`",
            ));
        }
        *rest = &rest[1..];
        let inner_sign = signs(&mut cx.infer, rest);
        if cx.infer.arena.as_integer(inner_sign) != Some(1) {
            cx.infer.push_factor(&mut product, Typed::new(inner_sign, written[0].span()))?;
        }
        product = match operator {
            Operator::Slash => over(cx, product, rest, written)?,
            _ => {
                let mut next = run(cx, rest, written)?;
                let following = rest.first().and_then(Term::operator);
                if operator == Operator::Dot && following == Some(Operator::Dot) {
                    open_bilinear_form(&mut cx.infer, &mut product, &mut next);
                }
                // `a \cdot b` is a scalar, so in `a \cdot b \times c` the cross comes first.
                if operator == Operator::Dot
                    && following == Some(Operator::Times)
                    && starts_with_factor(&rest[1..])
                    && is_one_column(&mut cx.infer, &mut product)
                    && is_one_column(&mut cx.infer, &mut next)
                {
                    let cross = *rest;
                    *rest = &rest[1..];
                    let last = run(cx, rest, cross)?;
                    next = join(&mut cx.infer, next, Operator::Times, last, cross[0].span())?;
                }
                join(&mut cx.infer, product, operator, next, written[0].span())?
            }
        };
    }
    let value = cx.infer.product_of(product)?.id;
    let is_minus = cx.infer.arena.as_integer(sign) == Some(-1);
    let value = if is_minus { cx.infer.arena.neg(value) } else { cx.infer.arena.mul(sign, value) };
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
    let is_upper =
        *infer.bindings.symbols.entry(Name::bare(Stem::plain('±'))).or_insert_with(|| {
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
fn run(cx: &mut Lowering, rest: Cursor, after: &[Term]) -> Read<Factors> {
    let mut factors = Factors::default();
    while starts_with_factor(rest) {
        let factor = factors::factor(cx, rest)?;
        cx.infer.push_factor(&mut factors, factor)?;
    }

    if factors.is_empty() {
        let span = after.first().map(|node| node.span()).unwrap_or_default();
        return Err(cx.infer.malformed(span, format!("{} lacks an operand", cx.infer.quote(span))));
    }
    Ok(factors)
}

fn over(cx: &mut Lowering, numerator: Factors, rest: Cursor, written: &[Term]) -> Read<Factors> {
    let numerator = cx.infer.product_of(numerator)?;
    if !starts_with_factor(rest) {
        return run(cx, rest, written);
    }
    let starts_with_number = rest[0].is_number();
    let mut denominator = factors::factor(cx, rest)?;
    let mut product = Factors::default();
    if starts_with_factor(rest) {
        // `1/2 x` is more often a half of x, and `a/bc` more often a over bc.
        let is_small_fraction =
            starts_with_number && cx.infer.arena.as_number(numerator.id).is_some();
        let trailing = run(cx, rest, written)?;
        let takes_all = if is_small_fraction {
            cx.infer.choices.follows(&dialect::SMALL_SLASH_TAKES_PRODUCT)
        } else {
            !cx.infer.choices.follows(&dialect::SLASH_TAKES_FACTOR)
        };
        if takes_all {
            let trailing = cx.infer.product_of(trailing)?;
            denominator = cx.infer.multiply(denominator, trailing)?;
        } else {
            let quotient = cx.infer.divide(numerator, denominator)?;
            std::iter::once(quotient)
                .chain(trailing.into_values())
                .try_for_each(|factor| cx.infer.push_factor(&mut product, factor))?;
            return Ok(product);
        }
    }
    let quotient = cx.infer.divide(numerator, denominator)?;
    cx.infer.push_factor(&mut product, quotient)?;
    Ok(product)
}

/// In `u \cdot A \cdot v` the first dot transposes the column before it.
fn open_bilinear_form(infer: &mut Inference, left: &mut Factors, right: &mut Factors) {
    let (Some(u), Some(matrix)) = (left.only_matrix(), right.only_matrix()) else { return };
    let is_matrix = infer.index_count(matrix.id) == 2;
    if is_matrix && infer.shape(u.id).is_column() && !infer.scope.is_open() {
        u.id = infer.arena.transpose(u.id);
    }
}

fn join(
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
                    a.id = matrices::cross_product(infer, *a, *b)?;
                    b.id = infer.arena.integer(1);
                } else {
                    a.id = infer.arena.transpose(a.id);
                }
            } else if first.is_row() && second.is_row() && operator == Operator::Dot {
                b.id = infer.arena.transpose(b.id);
            }
        }
        right.into_values().try_for_each(|factor| infer.push_factor(&mut left, factor))?;
        return Ok(left);
    }
    let (a, b) = (infer.product_of(left)?, infer.product_of(right)?);
    let value = match operator {
        Operator::Kronecker => kronecker(infer, a.id, b.id, span)?,
        // Between scalars a ring composes functions.
        Operator::Circle if infer.arena.is_scalar(a.id) => {
            return Err(infer.unreadable(span));
        }
        Operator::EntrywiseSlash => {
            let (a, b) = infer.conform(a, b, "a division entry by entry needs equal shapes")?;
            let minus_one = infer.arena.integer(-1);
            let reciprocals = powers::entrywise_power(&mut infer.arena, b, minus_one);
            infer.arena.hadamard(a, reciprocals)
        }
        _ => {
            let (a, b) = infer.conform(a, b, "a Hadamard product needs equal shapes")?;
            infer.arena.hadamard(a, b)
        }
    };
    let mut product = Factors::default();
    infer.push_factor(&mut product, Typed::new(value, a.span.join(b.span)))?;
    Ok(product)
}

/// Each such product multiplies sizes, so a few definitions could make a shape of any length.
pub fn kronecker(infer: &mut Inference, a: Id, b: Id, span: Span) -> Read<Id> {
    const MOST_FACTORS: usize = 12;
    let product = infer.arena.kronecker(a, b);
    let shape = infer.arena.shape(product);
    let mut terms =
        [shape.rows, shape.cols].into_iter().flat_map(|dim| infer.arena.polynomial(dim).terms());
    if terms.any(|(sizes, _)| sizes.len() > MOST_FACTORS) {
        let message = Obstacle::limit(format!(
            "a Kronecker product is past the limit of {MOST_FACTORS} factors"
        ));
        return Err(infer.unsupported(span, message));
    }
    Ok(product)
}

fn starts_with_factor(rest: &[Term]) -> bool {
    rest.first().is_some_and(|it| it.operator().is_none())
}
