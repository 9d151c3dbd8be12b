//! Integrals over all of space of a function times the exponential of a quadratic.

use super::Rewritten;
use super::formula::{at_zero, formula, hidden_symbol, if_positive_definite, mentions, unstack};
use super::integral::by_quadrature;
use super::moments::{Cumulants, MAX_DEGREE};
use super::polynomial::Degrees;
use super::terms::{Pattern, Term, split, sum_over};
use super::variable::{Variable, gradient, jacobian};
use crate::expr::{Arena, Domain, Id, Shape, SymbolId};

/// `None` if the integrand is not of this form. A factor is a polynomial, or any function of one
/// affine scalar.
pub fn integrate(arena: &mut Arena, symbol: SymbolId, body: Id) -> Option<Rewritten<Id>> {
    let shape = arena.symbol(symbol).shape;
    if !shape.is_column() {
        let entries = Shape::column(arena.dim_product(shape.rows, shape.cols));
        let stacked = hidden_symbol(arena, Domain::Real, entries);
        let column = arena.value_of(stacked);
        let matrix = unstack(arena, column, shape);
        let body = arena.substitute_symbol(body, symbol, matrix);
        return integrate(arena, stacked, body);
    }
    let pattern = Pattern { atoms: &[], exponent_degree: 2, any_factor: true };
    let terms = split(arena, symbol, body, &pattern)?;
    let mut degrees = Degrees::new(symbol, &[]);
    if terms.iter().any(|term| degrees.of(arena, term.exponent) != Some(2)) {
        return None;
    }
    let zero = arena.zero(arena.shape(body));
    Some(terms.iter().try_fold(zero, |sum, term| {
        let value = of_term(arena, symbol, term)?;
        Ok(arena.add(sum, value))
    }))
}

/// Completes the square of `c + bᵀx - xᵀAx/2`. Unless `A` is positive definite, the integral
/// diverges.
fn of_term(arena: &mut Arena, symbol: SymbolId, term: &Term) -> Rewritten<Id> {
    let variable = Variable::whole(symbol);
    let slope = gradient(arena, term.exponent, &variable)?;
    let curvature = jacobian(arena, slope, &variable)?;
    let [c, b, hessian] = [term.exponent, slope, curvature].map(|id| at_zero(arena, id, &[symbol]));
    let precision = arena.neg(hessian);
    let covariance = arena.inverse(precision);
    let mean = arena.mul(covariance, b);
    let is_polynomial =
        Degrees::new(symbol, &[]).of(arena, term.factor).is_some_and(|it| it <= MAX_DEGREE);
    if (arena.is_complex(mean) && !is_polynomial)
        || (arena.is_complex(precision) && !arena.is_scalar(precision))
    {
        return Err("a Gaussian integral has a complex exponent".into());
    }
    let size = arena.size_value(arena.shape(b).rows);
    let spread = formula!(arena, sub(mul(size, ln(mul(2, pi()))), ln(det(precision))));
    let mass = formula!(arena, exp(add(c, half(add(inner_product(b, mean), spread)))));
    let converges = if_positive_definite(arena, precision);
    let moment = match Degrees::new(symbol, &[]).of(arena, term.factor) {
        Some(degree) if degree <= MAX_DEGREE || !arena.is_scalar(mean) => Cumulants::normal(
            arena, symbol, mean, covariance,
        )
        .expectation(arena, term.factor, degree)?,
        _ if arena.is_scalar(mean) => {
            scalar_expectation(arena, symbol, term.factor, mean, covariance)?
        }
        _ => projected_expectation(arena, symbol, term.factor, mean, covariance)?,
    };
    let value = formula!(arena, mul(converges, mass, moment));
    Ok(sum_over(arena, &term.binders, value))
}

/// By quadrature in standard units, so that the peak is always where the nodes are.
fn scalar_expectation(
    arena: &mut Arena,
    symbol: SymbolId,
    body: Id,
    mean: Id,
    variance: Id,
) -> Rewritten<Id> {
    let standard = hidden_symbol(arena, Domain::Real, Shape::SCALAR);
    let z = arena.value_of(standard);
    let x = formula!(arena, add(mean, mul(sqrt(variance), z)));
    let body = arena.substitute_symbol(body, symbol, x);
    let density = formula!(arena, div(exp(neg(half(square(z)))), sqrt(mul(2, pi()))));
    let integrand = arena.mul(density, body);
    by_quadrature(arena, standard, None, None, integrand)
}

/// A function of `aᵀx + b` needs only that scalar's distribution, which is normal too.
fn projected_expectation(
    arena: &mut Arena,
    symbol: SymbolId,
    body: Id,
    mean: Id,
    covariance: Id,
) -> Rewritten<Id> {
    const REASON: &str =
        "a Gaussian integral is of neither a polynomial nor a function of one projection";
    let mut degrees = Degrees::new(symbol, &[]);
    let is_projection = |&id: &Id| {
        arena.is_scalar(id)
            && degrees.of(arena, id) == Some(1)
            && arena.free_vars(id).iter().all(|var| arena.free_vars(body).contains(var))
    };
    let projection = arena.reachable(&[body]).into_iter().find(is_projection).ok_or(REASON)?;
    let scalar = hidden_symbol(arena, Domain::Real, Shape::SCALAR);
    let value = arena.value_of(scalar);
    let body = arena.substitute_node(body, projection, value);
    if mentions(arena, body, symbol) {
        return Err(REASON.into());
    }
    let slope = gradient(arena, projection, &Variable::whole(symbol))?;
    let slope = at_zero(arena, slope, &[symbol]);
    let variance = formula!(arena, inner_product(slope, mul(covariance, slope)));
    let centre = arena.substitute_symbol(projection, symbol, mean);
    scalar_expectation(arena, scalar, body, centre, variance)
}
