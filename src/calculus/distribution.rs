//! The named distributions and their densities.

use super::formula::{formula, sum_of_entries};
use super::special::{ln_beta, ln_multivariate_beta, ln_multivariate_gamma, real_binomial};
use crate::expr::{Arena, Domain, Id, Shape};

/// A distribution whose parameters have shapes that fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    Normal {
        mean: Id,
        covariance: Id,
    },
    /// `among_rows` and `among_columns` are covariances.
    MatrixNormal {
        mean: Id,
        among_rows: Id,
        among_columns: Id,
    },
    LogNormal {
        mean: Id,
        variance: Id,
    },
    Student {
        mean: Id,
        precision: Id,
        freedom: Id,
    },
    Laplace {
        mean: Id,
        scale: Id,
    },
    Uniform {
        low: Id,
        high: Id,
    },
    Gamma {
        shape: Id,
        rate: Id,
    },
    InverseGamma {
        shape: Id,
        scale: Id,
    },
    Beta {
        a: Id,
        b: Id,
    },
    Dirichlet {
        counts: Id,
    },
    Wishart {
        scale: Id,
        freedom: Id,
    },
    InverseWishart {
        scale: Id,
        freedom: Id,
    },
    /// Bernoulli's has one trial.
    Binomial {
        trials: Id,
        chance: Id,
    },
    /// Of a number from 1 to `K`.
    Categorical {
        chances: Id,
    },
    /// With one trial, the categorical distribution of a one-hot vector.
    Multinomial {
        trials: Id,
        chances: Id,
    },
    Poisson {
        rate: Id,
    },
}

impl Distribution {
    /// The shape of a draw.
    pub fn shape(self, arena: &Arena) -> Shape {
        match self {
            Self::Normal { mean: like, .. }
            | Self::MatrixNormal { mean: like, .. }
            | Self::Student { mean: like, .. }
            | Self::Dirichlet { counts: like }
            | Self::Wishart { scale: like, .. }
            | Self::InverseWishart { scale: like, .. }
            | Self::Multinomial { chances: like, .. } => arena.shape(like),
            _ => Shape::SCALAR,
        }
    }

    /// Where the draws lie. Counts without one range have none.
    pub fn support(self, arena: &mut Arena) -> Option<Domain> {
        let (zero, one) = (arena.integer(0), arena.integer(1));
        Some(match self {
            Self::Normal { .. }
            | Self::MatrixNormal { .. }
            | Self::Student { .. }
            | Self::Laplace { .. } => Domain::Real,
            Self::LogNormal { .. } | Self::Gamma { .. } | Self::InverseGamma { .. } => {
                Domain::Positive
            }
            Self::Uniform { low, high } => Domain::Interval(low, high),
            Self::Beta { .. } => Domain::Interval(zero, one),
            Self::Dirichlet { .. } => Domain::Simplex,
            Self::Wishart { .. } | Self::InverseWishart { .. } => Domain::Spd,
            Self::Binomial { trials, .. } => Domain::Integer(zero, trials),
            Self::Categorical { chances } => {
                Domain::Integer(one, arena.size_value(arena.shape(chances).rows))
            }
            Self::Multinomial { .. } | Self::Poisson { .. } => return None,
        })
    }

    pub fn density(self, arena: &mut Arena, x: Id) -> Id {
        match self {
            Self::Uniform { low, high } => {
                formula!(
                    arena,
                    div(half(add(sign(sub(x, low)), sign(sub(high, x)))), sub(high, low))
                )
            }
            Self::Binomial { trials, chance } => {
                let odds =
                    formula!(arena, mul(power(chance, x), power(sub(1, chance), sub(trials, x))));
                if arena.as_integer(trials) == Some(1) {
                    return odds;
                }
                let ways = real_binomial(arena, trials, x);
                arena.mul(ways, odds)
            }
            Self::Categorical { chances } => arena.component(chances, x),
            _ => {
                let log = self.log_density(arena, x);
                arena.exp(log)
            }
        }
    }

    /// Of a point in the support.
    pub fn log_density(self, arena: &mut Arena, x: Id) -> Id {
        let (base, rest) = (self.log_base(arena, x), self.log_kernel(arena, x));
        arena.add(base, rest)
    }

    /// The factorials in a count's log-density, which cancel in a divergence.
    pub(super) fn log_base(self, arena: &mut Arena, x: Id) -> Id {
        match self {
            Self::Binomial { trials, .. } | Self::Multinomial { trials, .. }
                if arena.as_integer(trials) == Some(1) =>
            {
                arena.integer(0)
            }
            Self::Binomial { trials, .. } => {
                let ways = real_binomial(arena, trials, x);
                arena.ln(ways)
            }
            Self::Multinomial { trials, .. } => {
                let ones = arena.ones(arena.shape(x));
                let each = formula!(arena, ln_gamma(add(x, ones)));
                let below = sum_of_entries(arena, each);
                formula!(arena, sub(ln_gamma(add(trials, 1)), below))
            }
            Self::Poisson { .. } => formula!(arena, neg(ln_gamma(add(x, 1)))),
            _ => arena.integer(0),
        }
    }

    pub(super) fn log_kernel(self, arena: &mut Arena, x: Id) -> Id {
        match self {
            Self::Normal { mean, covariance } => {
                let one = arena.integer(1);
                log_matrix_normal(arena, x, mean, covariance, one)
            }
            Self::MatrixNormal { mean, among_rows, among_columns } => {
                log_matrix_normal(arena, x, mean, among_rows, among_columns)
            }
            Self::LogNormal { mean, variance } => {
                let log = arena.ln(x);
                let normal = Self::Normal { mean, covariance: variance }.log_kernel(arena, log);
                arena.sub(normal, log)
            }
            Self::Student { mean, precision, freedom } => {
                log_student(arena, x, mean, precision, freedom)
            }
            Self::Laplace { mean, scale } => {
                formula!(arena, neg(add(ln(mul(2, scale)), div(abs(sub(x, mean)), scale))))
            }
            Self::Uniform { low, high } => formula!(arena, neg(ln(sub(high, low)))),
            Self::Gamma { shape, rate } => {
                let constant = formula!(arena, sub(mul(shape, ln(rate)), ln_gamma(shape)));
                formula!(arena, add(constant, sub(mul(sub(shape, 1), ln(x)), mul(rate, x))))
            }
            Self::InverseGamma { shape, scale } => {
                let constant = formula!(arena, sub(mul(shape, ln(scale)), ln_gamma(shape)));
                formula!(arena, sub(constant, add(mul(add(shape, 1), ln(x)), div(scale, x))))
            }
            Self::Beta { a, b } => {
                let total = ln_beta(arena, a, b);
                formula!(
                    arena,
                    sub(add(mul(sub(a, 1), ln(x)), mul(sub(b, 1), ln(sub(1, x)))), total)
                )
            }
            Self::Dirichlet { counts } => {
                let (total, ones) =
                    (ln_multivariate_beta(arena, counts), arena.ones(arena.shape(x)));
                formula!(arena, sub(inner_product(sub(counts, ones), ln(x)), total))
            }
            Self::Wishart { scale, freedom } => {
                let (rate, log) = (arena.inverse(scale), formula!(arena, ln(det(x))));
                log_wishart(arena, [x, log], rate, freedom, log)
            }
            Self::InverseWishart { scale, freedom } => {
                let (inverse, log) = (arena.inverse(x), formula!(arena, ln(det(x))));
                let inverse_log = arena.neg(log);
                log_wishart(arena, [inverse, inverse_log], scale, freedom, log)
            }
            Self::Binomial { trials, chance } => {
                formula!(arena, add(mul(x, ln(chance)), mul(sub(trials, x), ln(sub(1, chance)))))
            }
            Self::Categorical { chances } => formula!(arena, ln(component(chances, x))),
            Self::Multinomial { chances, .. } => formula!(arena, inner_product(x, ln(chances))),
            Self::Poisson { rate } => formula!(arena, sub(mul(x, ln(rate)), rate)),
        }
    }
}

fn log_matrix_normal(arena: &mut Arena, x: Id, mean: Id, among_rows: Id, among_columns: Id) -> Id {
    let (shape, gap) = (arena.shape(x), arena.sub(x, mean));
    let (rows, cols) = (arena.size_value(shape.rows), arena.size_value(shape.cols));
    let square = formula!(arena, mul(transpose(gap), inverse(among_rows), gap));
    let distance = formula!(arena, trace(mul(inverse(among_columns), square)));
    let mut volume =
        formula!(arena, mul(cols, add(mul(rows, ln(mul(2, pi()))), ln(det(among_rows)))));
    if arena.as_integer(among_columns) != Some(1) {
        volume = formula!(arena, add(volume, mul(rows, ln(det(among_columns)))));
    }
    formula!(arena, neg(half(add(distance, volume))))
}

fn log_student(arena: &mut Arena, x: Id, mean: Id, precision: Id, freedom: Id) -> Id {
    let (size, gap) = (arena.size_value(arena.shape(x).rows), arena.sub(x, mean));
    let power = formula!(arena, half(add(freedom, size)));
    let gammas = formula!(arena, sub(ln_gamma(power), ln_gamma(half(freedom))));
    let volume = formula!(arena, half(sub(ln(det(precision)), mul(size, ln(mul(pi(), freedom))))));
    let distance = formula!(arena, mul(transpose(gap), precision, gap));
    formula!(arena, sub(add(gammas, volume), mul(power, ln(add(1, div(distance, freedom))))))
}

/// `y` is Wishart, and comes with its log-determinant. Against the measure `|x|^(-(D + 1)/2) dx`,
/// a matrix and its inverse have the same density.
fn log_wishart(arena: &mut Arena, [y, log_y]: [Id; 2], rate: Id, freedom: Id, log_x: Id) -> Id {
    let (size, shape) = (arena.size_value(arena.shape(y).rows), formula!(arena, half(freedom)));
    let gamma = ln_multivariate_gamma(arena, size, shape);
    let logs = formula!(arena, sub(add(log_y, ln(det(rate))), mul(size, ln(2))));
    let rest = formula!(arena, half(add(trace(mul(rate, y)), mul(add(size, 1), log_x))));
    formula!(arena, sub(mul(shape, logs), rest, gamma))
}
