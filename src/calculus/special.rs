//! Special functions, in terms of the few that the judges know.

use super::formula::{entrywise, formula, if_positive, sum_of_entries};
use crate::expr::{Arena, Function, Id};

pub fn factorial(arena: &mut Arena, n: Id) -> Id {
    formula!(arena, exp(ln_gamma(add(n, 1))))
}

/// The product of `n`, `n - 2`, and so on, for a whole `n` from -1 up.
pub fn double_factorial(arena: &mut Arena, n: Id) -> Id {
    let var = arena.fresh_var();
    let (k, one) = (arena.var(var), arena.integer(1));
    let is_taken = formula!(arena, half(add(1, power(neg(1), sub(n, k)))));
    let factor = formula!(arena, add(1, mul(is_taken, sub(k, 1))));
    let (product, margin) = (arena.product(var, one, n, factor), formula!(arena, add(n, 2)));
    let exists = if_positive(arena, margin);
    arena.mul(exists, product)
}

pub fn ln_beta(arena: &mut Arena, a: Id, b: Id) -> Id {
    formula!(arena, sub(add(ln_gamma(a), ln_gamma(b)), ln_gamma(add(a, b))))
}

/// The logarithm of a Dirichlet density's normaliser.
pub fn ln_multivariate_beta(arena: &mut Arena, counts: Id) -> Id {
    let each = arena.map(Function::LnGamma, counts);
    let (parts, total) = (sum_of_entries(arena, each), sum_of_entries(arena, counts));
    formula!(arena, sub(parts, ln_gamma(total)))
}

/// `Σⱼ f(x + (1 - j)/2)` for `j` up to `size`.
pub fn half_step_sum(arena: &mut Arena, function: Function, size: Id, x: Id) -> Id {
    if arena.as_integer(size) == Some(1) {
        return arena.map(function, x);
    }
    let var = arena.fresh_var();
    let (j, one) = (arena.var(var), arena.integer(1));
    let argument = formula!(arena, add(x, half(sub(1, j))));
    let term = arena.map(function, argument);
    arena.sum(var, one, size, term)
}

pub fn ln_multivariate_gamma(arena: &mut Arena, size: Id, x: Id) -> Id {
    let gammas = half_step_sum(arena, Function::LnGamma, size, x);
    let power = formula!(arena, div(mul(size, sub(size, 1)), 4));
    if arena.is_zero(power) { gammas } else { formula!(arena, add(mul(power, ln(pi())), gammas)) }
}

pub fn multivariate_gamma(arena: &mut Arena, size: Id, x: Id) -> Id {
    let log = ln_multivariate_gamma(arena, size, x);
    arena.exp(log)
}

/// Through the gamma function.
pub fn real_binomial(arena: &mut Arena, n: Id, k: Id) -> Id {
    let below = formula!(arena, add(ln_gamma(add(k, 1)), ln_gamma(add(sub(n, k), 1))));
    formula!(arena, exp(sub(ln_gamma(add(n, 1)), below)))
}

/// For a whole `k`: a falling product, which takes any `n`, and zero for `k < 0`.
pub fn binomial(arena: &mut Arena, n: Id, k: Id) -> Id {
    let var = arena.fresh_var();
    let (i, one) = (arena.var(var), arena.integer(1));
    let factor = formula!(arena, div(add(sub(n, i), 1), i));
    let falling = arena.product(var, one, k, factor);
    formula!(arena, mul(half(add(1, sign(add(k, inverse(2))))), falling))
}

/// Of each entry.
pub fn logistic(arena: &mut Arena, x: Id) -> Id {
    entrywise(arena, x, |arena, x| formula!(arena, inverse(add(1, exp(neg(x))))))
}

pub fn softmax(arena: &mut Arena, x: Id) -> Id {
    let weights = arena.exp(x);
    let total = sum_of_entries(arena, weights);
    arena.div(weights, total)
}

/// The standard normal distribution function.
pub fn normal_cdf(arena: &mut Arena, x: Id) -> Id {
    formula!(arena, half(add(1, erf(div(x, sqrt(2))))))
}

pub fn log_sum_exp(arena: &mut Arena, x: Id) -> Id {
    let weights = arena.exp(x);
    let total = sum_of_entries(arena, weights);
    arena.ln(total)
}
