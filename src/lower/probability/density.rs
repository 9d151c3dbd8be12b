//! The named densities, and the shapes of their parameters.

use crate::calculus::{Distribution, formula, hidden_symbol};
use crate::expr::{Dim, Domain, Id, Shape};
use crate::infer::shapes::Typed;
use crate::infer::{Read, dialect};
use crate::lower::algebra::{matrices, terms};
use crate::lower::context::{Cursor, Lowering};
use crate::lower::names::symbols;
use crate::syntax::Span;
use crate::term::statistics::{Family, Written};
use crate::term::{Call, Head, Term, statistics};

/// A density that has been read.
#[derive(Clone, Debug)]
pub struct Density {
    pub value: Id,
    pub family: Family,
    pub parameters: Vec<Typed>,
    pub at: Typed,
    /// No variable was written, so `at` is a hidden one.
    pub is_anonymous: bool,
}

pub fn compound_density(cx: &mut Lowering, rest: Cursor) -> Option<Read> {
    const LONGEST_NAME: usize = 3;
    let row = *rest;
    let length = row.iter().take(LONGEST_NAME + 1).position(|node| Call::of(node).is_some())?;
    let mut after = &row[length..];
    // No product has a bar, so that makes a density of a letter that is also a symbol.
    let has_bar = Call::at(after).is_some_and(|call| call.is_conditional());
    let is_free = |head: &Head| {
        !statistics::is_normal(head)
            && cx.scope.entries_of(&head.stem).all(|entry| entry.arguments.is_none())
    };
    let letter = Head::of(&row[0]).filter(|head| length == 1 && has_bar && is_free(head));
    let value = named_density(
        cx,
        &letter.or_else(|| statistics::compound_head(&row[..length]))?,
        &mut after,
    )?;
    *rest = after;
    Some(value)
}

pub fn named_density(cx: &mut Lowering, head: &Head, rest: Cursor) -> Option<Read> {
    let written = Written::new(head, Call::at(rest)?)?;
    let span = head.span.join(written.call.span);
    let is_plain_letter = head.stem.light().is_some_and(|letter| letter != 'χ');
    let is_function = written.family == Family::Beta || is_plain_letter;
    match written.subject {
        Some(_) if is_plain_letter && !written.call.is_conditional() => return None,
        None if !cx.chance.in_law && is_function => return None,
        None if !cx.chance.in_law => {
            let message = format!(
                "{} is a distribution, and has no value without its variable",
                cx.infer.quote(span)
            );
            return Some(Err(cx.infer.unsupported(span, message)));
        }
        _ => {}
    }
    let mut read = || {
        let parameters = parameters(cx, &written)?;
        let at = written.subject.map(|row| value_or_list(cx, row, span)).transpose()?;
        let density = density(cx, written.family, parameters, at, span)?;
        symbols::finish_call(
            cx,
            Typed::new(density.value, head.span),
            written.power,
            Some(written.call),
            rest,
        )
    };
    Some(read())
}

pub fn parameters(cx: &mut Lowering, written: &Written) -> Read<Vec<Typed>> {
    let mut written_as = written.parameters.clone();
    if cx.scope.is_open() && written.family.has_rival_forms() {
        let name = cx.infer.quote(written.call.span);
        cx.infer.doubt(format!("authors differ on the parameters {name} of this density"));
    }
    let is_student = matches!(written.family, Family::Student | Family::ScaledStudent);
    if is_student && other_convention(cx, "Student's t takes its degrees of freedom first") {
        written_as.rotate_left(1);
    }
    written_as.iter().map(|row| value_or_list(cx, row, written.call.span)).collect()
}

fn value_or_list(cx: &mut Lowering, row: &Term, span: Span) -> Read<Typed> {
    if row.has_separator() {
        return Ok(Typed::new(matrices::list(cx, row, span)?, row.span()));
    }
    terms::inner(cx, row, span)
}

/// Notes a normal density, so that a name for it can serve as a distribution.
pub fn remember_normal(cx: &mut Lowering, value: Id, at: Typed, parameters: [Typed; 2]) {
    let parameters = parameters.to_vec();
    cx.chance.densities.push(Density {
        value,
        family: Family::Normal,
        parameters,
        at,
        is_anonymous: false,
    });
}

pub fn density(
    cx: &mut Lowering,
    family: Family,
    parameters: Vec<Typed>,
    at: Option<Typed>,
    span: Span,
) -> Read<Density> {
    let is_anonymous = at.is_none();
    let at = at.unwrap_or_else(|| {
        let shape = shape_of_draw(cx, family, &parameters);
        let symbol = hidden_symbol(&mut cx.infer.arena, Domain::Real, shape);
        Typed::new(cx.infer.arena.value_of(symbol), span)
    });
    let (distribution, x) = distribution(cx, family, &parameters, at)?;
    let is_count =
        matches!(distribution, Distribution::Binomial { .. } | Distribution::Poisson { .. });
    let most = if family == Family::Bernoulli { 1 } else { i64::MAX };
    let ends = cx.infer.range_of(x).filter(|it| !it.inferred).map_or([x; 2], |it| [it.from, it.to]);
    let is_beyond = |end: Id| {
        let is_taken = cx.infer.arena.as_integer(end).is_some_and(|it| (0..=most).contains(&it));
        cx.infer.arena.as_number(end).is_some() && !is_taken
    };
    if is_count && ends.into_iter().any(is_beyond) {
        return cx.infer.computed(Err("the distribution never takes that value".into()), span);
    }
    match distribution.support(&mut cx.infer.arena) {
        Some(Domain::Positive | Domain::Spd) => cx.infer.guess_positive(x),
        Some(domain @ (Domain::Interval(..) | Domain::Simplex)) if family != Family::Uniform => {
            cx.infer.narrow(x, domain)
        }
        Some(Domain::Integer(..)) if family == Family::Bernoulli => {
            let coin = Domain::Integer(cx.infer.arena.integer(0), cx.infer.arena.integer(1));
            cx.infer.narrow(x, coin);
        }
        _ => {}
    }
    let value = distribution.density(&mut cx.infer.arena, x);
    let density = Density { value, family, parameters, at, is_anonymous };
    cx.chance.densities.push(density.clone());
    Ok(density)
}

/// As far as the parameters tell. A categorical draw is taken for a number.
pub fn shape_of_draw(cx: &mut Lowering, family: Family, parameters: &[Typed]) -> Shape {
    let shapes: Vec<_> = parameters.iter().map(|parameter| cx.infer.shape(parameter.id)).collect();
    let largest = shapes.iter().copied().find(|shape| !shape.is_scalar()).unwrap_or(Shape::SCALAR);
    match family {
        Family::Normal | Family::Student | Family::ScaledStudent => Shape::column(shapes[1].rows),
        Family::MatrixNormal => Shape::new(shapes[1].rows, shapes[2].rows),
        Family::Dirichlet | Family::Multinomial | Family::Wishart | Family::InverseWishart => {
            largest
        }
        _ => Shape::SCALAR,
    }
}

/// Checks the parameters against the variable. Returns the variable too, in its settled shape.
pub fn distribution(
    cx: &mut Lowering,
    family: Family,
    parameters: &[Typed],
    at: Typed,
) -> Read<(Distribution, Id)> {
    let (first, last) = (parameters[0], parameters[parameters.len() - 1]);
    // A matrix or a vector comes with a number, and authors differ on their order.
    let (whole, number) =
        if cx.infer.shape(last.id).is_scalar() { (first, last) } else { (last, first) };
    let distribution = match family {
        Family::Normal => Distribution::Normal {
            mean: location(cx, first, at, true)?,
            covariance: spread(cx, last, at, false)?,
        },
        Family::MatrixNormal => Distribution::MatrixNormal {
            mean: location(cx, first, at, false)?,
            among_rows: spread(cx, parameters[1], at, false)?,
            among_columns: spread(cx, last, at, true)?,
        },
        Family::Student | Family::ScaledStudent => {
            let (mean, spread) =
                (location(cx, first, at, true)?, spread(cx, parameters[1], at, false)?);
            let is_scale = family == Family::ScaledStudent
                || other_convention(cx, "Student's t takes a squared scale, and no precision");
            let precision = if is_scale { cx.infer.arena.inverse(spread) } else { spread };
            Distribution::Student { mean, precision, freedom: positive(cx, last)? }
        }
        Family::Wishart | Family::InverseWishart => {
            cx.infer.as_square(at, "a Wishart variable is a square matrix")?;
            let (scale, freedom) = (spread(cx, whole, at, false)?, positive(cx, number)?);
            if family == Family::Wishart {
                Distribution::Wishart { scale, freedom }
            } else {
                Distribution::InverseWishart { scale, freedom }
            }
        }
        Family::Dirichlet => {
            Distribution::Dirichlet { counts: vector_like(cx, first, at, Domain::Positive)? }
        }
        Family::Multinomial => Distribution::Multinomial {
            trials: positive(cx, number)?,
            chances: vector_like(cx, whole, at, Domain::Simplex)?,
        },
        Family::Categorical if !cx.infer.shape(at.id).is_scalar() => Distribution::Multinomial {
            trials: cx.infer.arena.integer(1),
            chances: vector_like(cx, first, at, Domain::Simplex)?,
        },
        _ => {
            cx.infer.as_scalar(at, "this density is of a scalar")?;
            scalar_distribution(cx, family, first, last)?
        }
    };
    let x = if cx.infer.shape(at.id).is_scalar() { cx.infer.as_scalar(at, "")? } else { at.id };
    Ok((distribution, x))
}

fn scalar_distribution(
    cx: &mut Lowering,
    family: Family,
    first: Typed,
    last: Typed,
) -> Read<Distribution> {
    let one = cx.infer.arena.integer(1);
    Ok(match family {
        Family::LogNormal => {
            Distribution::LogNormal { mean: number(cx, first)?, variance: positive(cx, last)? }
        }
        Family::Laplace => {
            Distribution::Laplace { mean: number(cx, first)?, scale: positive(cx, last)? }
        }
        Family::Uniform => {
            Distribution::Uniform { low: number(cx, first)?, high: number(cx, last)? }
        }
        Family::Gamma | Family::Exponential => {
            let shape = if family == Family::Gamma { positive(cx, first)? } else { one };
            let written = positive(cx, last)?;
            let is_scale =
                cx.scope.is_open() && cx.infer.choices.follows(&dialect::GAMMA_TAKES_SCALE);
            Distribution::Gamma {
                shape,
                rate: if is_scale { cx.infer.arena.inverse(written) } else { written },
            }
        }
        Family::ChiSquared => {
            let (freedom, arena) = (positive(cx, first)?, &mut cx.infer.arena);
            Distribution::Gamma {
                shape: formula!(arena, half(freedom)),
                rate: arena.fraction(1, 2),
            }
        }
        Family::InverseGamma => {
            Distribution::InverseGamma { shape: positive(cx, first)?, scale: positive(cx, last)? }
        }
        Family::Beta => Distribution::Beta { a: positive(cx, first)?, b: positive(cx, last)? },
        Family::Bernoulli => Distribution::Binomial { trials: one, chance: chance(cx, first)? },
        Family::Binomial => {
            let is_swapped = cx.infer.is_whole(last.id) && !cx.infer.is_whole(first.id);
            let (trials, success) = if is_swapped { (last, first) } else { (first, last) };
            Distribution::Binomial { trials: positive(cx, trials)?, chance: chance(cx, success)? }
        }
        Family::Categorical => {
            Distribution::Categorical { chances: vector_like(cx, first, first, Domain::Simplex)? }
        }
        _ => Distribution::Poisson { rate: positive(cx, first)? },
    })
}

/// A step file has one parametrisation; a document may use the other.
fn other_convention(cx: &mut Lowering, clause: &str) -> bool {
    let other = cx.scope.is_open() && cx.infer.choices.other(clause);
    if other {
        cx.infer.choices.say(clause.to_owned());
    }
    other
}

fn number(cx: &mut Lowering, parameter: Typed) -> Read {
    cx.infer.as_scalar(parameter, "this parameter of a density is a scalar")
}

fn positive(cx: &mut Lowering, parameter: Typed) -> Read {
    let value = number(cx, parameter)?;
    cx.infer.guess_covariance(value);
    Ok(value)
}

fn chance(cx: &mut Lowering, parameter: Typed) -> Read {
    let (value, unit) = (
        number(cx, parameter)?,
        Domain::Interval(cx.infer.arena.integer(0), cx.infer.arena.integer(1)),
    );
    cx.infer.narrow(value, unit);
    Ok(value)
}

fn location(cx: &mut Lowering, mean: Typed, at: Typed, is_column: bool) -> Read {
    let (_, value) = cx.infer.conform(at, mean, "a density's variable and mean differ in shape")?;
    let shape = cx.infer.shape(at.id);
    if is_column && !cx.infer.unify(shape.cols, Dim::ONE) {
        return Err(cx.infer.wrong_shape("this density takes a scalar or a column", at));
    }
    let shape = cx.infer.shape(at.id);
    match value {
        _ if cx.infer.arena.is_zero(value) => Ok(cx.infer.arena.zero(shape)),
        _ if shape.is_scalar() => number(cx, mean),
        _ => Ok(value),
    }
}

/// A positive definite parameter with a row for each of the variable's rows, or columns.
fn spread(cx: &mut Lowering, matrix: Typed, at: Typed, among_columns: bool) -> Read {
    let shape = cx.infer.shape(at.id);
    let size = if among_columns { shape.cols } else { shape.rows };
    if !cx.infer.unify_shapes(cx.infer.arena.shape(matrix.id), Shape::square(size)) {
        return Err(cx.infer.mismatch(
            "a density's parameter does not fit its variable",
            at,
            matrix,
        ));
    }
    let value = if cx.infer.shape(matrix.id).is_scalar() { number(cx, matrix)? } else { matrix.id };
    cx.infer.guess_covariance(value);
    Ok(value)
}

fn vector_like(cx: &mut Lowering, vector: Typed, at: Typed, domain: Domain) -> Read {
    cx.infer.conform(at, vector, "a density's variable and parameter differ in shape")?;
    let shape = cx.infer.shape(vector.id);
    if shape.is_scalar() || !shape.is_column() {
        return Err(cx.infer.wrong_shape("this parameter of a density is a vector", vector));
    }
    cx.infer.narrow(vector.id, domain);
    Ok(vector.id)
}
