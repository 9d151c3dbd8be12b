//! The named densities, and the shapes of their parameters.

use crate::calculus::{Distribution, formula, hidden_symbol};
use crate::expr::{Dim, Domain, Id, Shape};
use crate::infer::choices::Choices;
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read, Scope, dialect};
use crate::lower::algebra::{matrices, terms};
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::symbols;
use crate::lower::probability::Chance;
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

pub fn compound_density(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    const LONGEST_NAME: usize = 3;
    let row = *rest;
    let length = row.iter().take(LONGEST_NAME + 1).position(|node| Call::of(node).is_some())?;
    let mut after = &row[length..];
    // No product has a bar, so that makes a density of a letter that is also a symbol.
    let has_bar = Call::at(after).is_some_and(|call| call.is_conditional());
    let is_free = |head: &Head| {
        !statistics::is_normal(head)
            && env.scope.entries_of(&head.stem).all(|entry| entry.arguments.is_none())
    };
    let letter = Head::of(&row[0]).filter(|head| length == 1 && has_bar && is_free(head));
    let value = named_density(
        env,
        out,
        &letter.or_else(|| statistics::compound_head(&row[..length]))?,
        &mut after,
    )?;
    *rest = after;
    Some(value)
}

pub fn named_density(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let written = Written::new(head, Call::at(rest)?)?;
    let span = head.span.join(written.call.span);
    let is_plain_letter = head.stem.light().is_some_and(|letter| letter != 'χ');
    let is_function = written.family == Family::Beta || is_plain_letter;
    match written.subject {
        Some(_) if is_plain_letter && !written.call.is_conditional() => return None,
        None if !env.is_in_law && is_function => return None,
        None if !env.is_in_law => {
            let message = format!(
                "{} is a distribution, and has no value without its variable",
                env.quote(span)
            );
            return Some(Err(env.unsupported(span, message)));
        }
        _ => {}
    }
    let mut read = || {
        let parameters = parameters(env, out, &written)?;
        let at = written.subject.map(|row| value_or_list(env, out, row, span)).transpose()?;
        let density =
            density(env, &mut out.infer, &mut out.chance, written.family, parameters, at, span)?;
        symbols::finish_call(
            env,
            out,
            Typed::new(density.value, head.span),
            written.power,
            Some(written.call),
            rest,
        )
    };
    Some(read())
}

pub fn parameters(env: &Env, out: &mut Draft, written: &Written) -> Read<Vec<Typed>> {
    let mut written_as = written.parameters.clone();
    if env.scope.is_open() && written.family.has_rival_forms() {
        let name = env.quote(written.call.span);
        out.infer.doubt(format!("authors differ on the parameters {name} of this density"));
    }
    let is_student = matches!(written.family, Family::Student | Family::ScaledStudent);
    if is_student
        && other_convention(
            env.scope,
            &mut out.infer.choices,
            "Student's t takes its degrees of freedom first",
        )
    {
        written_as.rotate_left(1);
    }
    written_as.iter().map(|row| value_or_list(env, out, row, written.call.span)).collect()
}

fn value_or_list(env: &Env, out: &mut Draft, row: &Term, span: Span) -> Read<Typed> {
    if row.has_separator() {
        return Ok(Typed::new(matrices::list(env, out, row, span)?, row.span()));
    }
    terms::inner(env, out, row, span)
}

/// Notes a normal density, so that a name for it can serve as a distribution.
pub fn remember_normal(chance: &mut Chance, value: Id, at: Typed, parameters: [Typed; 2]) {
    let parameters = parameters.to_vec();
    chance.densities.push(Density {
        value,
        family: Family::Normal,
        parameters,
        at,
        is_anonymous: false,
    });
}

pub fn density(
    env: &Env,
    infer: &mut Inference,
    chance: &mut Chance,
    family: Family,
    parameters: Vec<Typed>,
    at: Option<Typed>,
    span: Span,
) -> Read<Density> {
    let is_anonymous = at.is_none();
    let at = at.unwrap_or_else(|| {
        let shape = shape_of_draw(infer, family, &parameters);
        let symbol = hidden_symbol(&mut infer.arena, Domain::Real, shape);
        Typed::new(infer.arena.value_of(symbol), span)
    });
    let (distribution, x) = distribution(env, infer, family, &parameters, at)?;
    let is_count =
        matches!(distribution, Distribution::Binomial { .. } | Distribution::Poisson { .. });
    let most = if family == Family::Bernoulli { 1 } else { i64::MAX };
    let ends = infer.range_of(x).filter(|it| !it.inferred).map_or([x; 2], |it| [it.from, it.to]);
    let is_beyond = |end: Id| {
        let is_taken = infer.arena.as_integer(end).is_some_and(|it| (0..=most).contains(&it));
        infer.arena.as_number(end).is_some() && !is_taken
    };
    if is_count && ends.into_iter().any(is_beyond) {
        return env.computed(Err("the distribution never takes that value".into()), span);
    }
    match distribution.support(&mut infer.arena) {
        Some(Domain::Positive | Domain::Spd) => infer.guess_positive(env, x),
        Some(domain @ (Domain::Interval(..) | Domain::Simplex)) if family != Family::Uniform => {
            infer.narrow(x, domain)
        }
        Some(Domain::Integer(..)) if family == Family::Bernoulli => {
            let coin = Domain::Integer(infer.arena.integer(0), infer.arena.integer(1));
            infer.narrow(x, coin);
        }
        _ => {}
    }
    let value = distribution.density(&mut infer.arena, x);
    let density = Density { value, family, parameters, at, is_anonymous };
    chance.densities.push(density.clone());
    Ok(density)
}

/// As far as the parameters tell. A categorical draw is taken for a number.
pub fn shape_of_draw(infer: &mut Inference, family: Family, parameters: &[Typed]) -> Shape {
    let shapes: Vec<_> = parameters.iter().map(|parameter| infer.shape(parameter.id)).collect();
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
    env: &Env,
    infer: &mut Inference,
    family: Family,
    parameters: &[Typed],
    at: Typed,
) -> Read<(Distribution, Id)> {
    let (first, last) = (parameters[0], parameters[parameters.len() - 1]);
    // A matrix or a vector comes with a number, and authors differ on their order.
    let (whole, number) =
        if infer.shape(last.id).is_scalar() { (first, last) } else { (last, first) };
    let distribution = match family {
        Family::Normal => Distribution::Normal {
            mean: location(env, infer, first, at, true)?,
            covariance: spread(env, infer, last, at, false)?,
        },
        Family::MatrixNormal => Distribution::MatrixNormal {
            mean: location(env, infer, first, at, false)?,
            among_rows: spread(env, infer, parameters[1], at, false)?,
            among_columns: spread(env, infer, last, at, true)?,
        },
        Family::Student | Family::ScaledStudent => {
            let (mean, spread) = (
                location(env, infer, first, at, true)?,
                spread(env, infer, parameters[1], at, false)?,
            );
            let is_scale = family == Family::ScaledStudent
                || other_convention(
                    env.scope,
                    &mut infer.choices,
                    "Student's t takes a squared scale, and no precision",
                );
            let precision = if is_scale { infer.arena.inverse(spread) } else { spread };
            Distribution::Student { mean, precision, freedom: positive(env, infer, last)? }
        }
        Family::Wishart | Family::InverseWishart => {
            infer.as_square(env, at, "a Wishart variable is a square matrix")?;
            let (scale, freedom) =
                (spread(env, infer, whole, at, false)?, positive(env, infer, number)?);
            if family == Family::Wishart {
                Distribution::Wishart { scale, freedom }
            } else {
                Distribution::InverseWishart { scale, freedom }
            }
        }
        Family::Dirichlet => Distribution::Dirichlet {
            counts: vector_like(env, infer, first, at, Domain::Positive)?,
        },
        Family::Multinomial => Distribution::Multinomial {
            trials: positive(env, infer, number)?,
            chances: vector_like(env, infer, whole, at, Domain::Simplex)?,
        },
        Family::Categorical if !infer.shape(at.id).is_scalar() => Distribution::Multinomial {
            trials: infer.arena.integer(1),
            chances: vector_like(env, infer, first, at, Domain::Simplex)?,
        },
        _ => {
            infer.as_scalar(env, at, "this density is of a scalar")?;
            scalar_distribution(env, infer, family, first, last)?
        }
    };
    let x = if infer.shape(at.id).is_scalar() { infer.as_scalar(env, at, "")? } else { at.id };
    Ok((distribution, x))
}

fn scalar_distribution(
    env: &Env,
    infer: &mut Inference,
    family: Family,
    first: Typed,
    last: Typed,
) -> Read<Distribution> {
    let one = infer.arena.integer(1);
    Ok(match family {
        Family::LogNormal => Distribution::LogNormal {
            mean: number(env, infer, first)?,
            variance: positive(env, infer, last)?,
        },
        Family::Laplace => Distribution::Laplace {
            mean: number(env, infer, first)?,
            scale: positive(env, infer, last)?,
        },
        Family::Uniform => Distribution::Uniform {
            low: number(env, infer, first)?,
            high: number(env, infer, last)?,
        },
        Family::Gamma | Family::Exponential => {
            let shape = if family == Family::Gamma { positive(env, infer, first)? } else { one };
            let written = positive(env, infer, last)?;
            let is_scale =
                env.scope.is_open() && infer.choices.follows(&dialect::GAMMA_TAKES_SCALE);
            Distribution::Gamma {
                shape,
                rate: if is_scale { infer.arena.inverse(written) } else { written },
            }
        }
        Family::ChiSquared => {
            let (freedom, arena) = (positive(env, infer, first)?, &mut infer.arena);
            Distribution::Gamma {
                shape: formula!(arena, half(freedom)),
                rate: arena.fraction(1, 2),
            }
        }
        Family::InverseGamma => Distribution::InverseGamma {
            shape: positive(env, infer, first)?,
            scale: positive(env, infer, last)?,
        },
        Family::Beta => {
            Distribution::Beta { a: positive(env, infer, first)?, b: positive(env, infer, last)? }
        }
        Family::Bernoulli => {
            Distribution::Binomial { trials: one, chance: chance(env, infer, first)? }
        }
        Family::Binomial => {
            let is_swapped = infer.is_whole(last.id) && !infer.is_whole(first.id);
            let (trials, success) = if is_swapped { (last, first) } else { (first, last) };
            Distribution::Binomial {
                trials: positive(env, infer, trials)?,
                chance: chance(env, infer, success)?,
            }
        }
        Family::Categorical => Distribution::Categorical {
            chances: vector_like(env, infer, first, first, Domain::Simplex)?,
        },
        _ => Distribution::Poisson { rate: positive(env, infer, first)? },
    })
}

/// A step file has one parametrisation; a document may use the other.
fn other_convention(scope: &Scope, choices: &mut Choices, clause: &str) -> bool {
    let other = scope.is_open() && choices.other(clause);
    if other {
        choices.say(clause.to_owned());
    }
    other
}

fn number(env: &Env, infer: &mut Inference, parameter: Typed) -> Read {
    infer.as_scalar(env, parameter, "this parameter of a density is a scalar")
}

fn positive(env: &Env, infer: &mut Inference, parameter: Typed) -> Read {
    let value = number(env, infer, parameter)?;
    infer.guess_covariance(env, value);
    Ok(value)
}

fn chance(env: &Env, infer: &mut Inference, parameter: Typed) -> Read {
    let (value, unit) = (
        number(env, infer, parameter)?,
        Domain::Interval(infer.arena.integer(0), infer.arena.integer(1)),
    );
    infer.narrow(value, unit);
    Ok(value)
}

fn location(env: &Env, infer: &mut Inference, mean: Typed, at: Typed, is_column: bool) -> Read {
    let (_, value) =
        infer.conform(env, at, mean, "a density's variable and mean differ in shape")?;
    let shape = infer.shape(at.id);
    if is_column && !infer.unify(shape.cols, Dim::ONE) {
        return Err(infer.wrong_shape(env, "this density takes a scalar or a column", at));
    }
    let shape = infer.shape(at.id);
    match value {
        _ if infer.arena.is_zero(value) => Ok(infer.arena.zero(shape)),
        _ if shape.is_scalar() => number(env, infer, mean),
        _ => Ok(value),
    }
}

/// A positive definite parameter with a row for each of the variable's rows, or columns.
fn spread(env: &Env, infer: &mut Inference, matrix: Typed, at: Typed, among_columns: bool) -> Read {
    let shape = infer.shape(at.id);
    let size = if among_columns { shape.cols } else { shape.rows };
    if !infer.unify_shapes(infer.arena.shape(matrix.id), Shape::square(size)) {
        return Err(infer.mismatch(
            env,
            "a density's parameter does not fit its variable",
            at,
            matrix,
        ));
    }
    let value =
        if infer.shape(matrix.id).is_scalar() { number(env, infer, matrix)? } else { matrix.id };
    infer.guess_covariance(env, value);
    Ok(value)
}

fn vector_like(env: &Env, infer: &mut Inference, vector: Typed, at: Typed, domain: Domain) -> Read {
    infer.conform(env, at, vector, "a density's variable and parameter differ in shape")?;
    let shape = infer.shape(vector.id);
    if shape.is_scalar() || !shape.is_column() {
        return Err(infer.wrong_shape(env, "this parameter of a density is a vector", vector));
    }
    infer.narrow(vector.id, domain);
    Ok(vector.id)
}
