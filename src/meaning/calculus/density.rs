//! The named densities, and the shapes of their parameters.

use super::family::{Family, Written, compound_head};
use crate::calculus::{Distribution, formula, hidden_symbol};
use crate::expr::{Dim, Domain, Id, Shape};
use crate::meaning::dialect;
use crate::meaning::grammar::normal::is_normal;
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::Head;
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Node, Span};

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

impl Reader<'_> {
    pub(super) fn compound_density(&mut self, rest: Cursor) -> Option<Read> {
        const LONGEST_NAME: usize = 3;
        let row = *rest;
        let length = row
            .iter()
            .take(LONGEST_NAME + 1)
            .position(|node| Call::at(std::slice::from_ref(node)).is_some())?;
        let mut after = &row[length..];
        // No product has a bar, so that makes a density of a letter that is also a symbol.
        let has_bar = Call::at(after).is_some_and(|call| call.conditional().is_some());
        let is_free = |head: &Head| {
            !is_normal(head)
                && self.scope.entries_of(&head.stem).all(|entry| entry.arguments.is_none())
        };
        let letter = Head::of(&row[0]).filter(|head| length == 1 && has_bar && is_free(head));
        let value =
            self.named_density(&letter.or_else(|| compound_head(&row[..length]))?, &mut after)?;
        *rest = after;
        Some(value)
    }

    pub(super) fn named_density(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let written = Written::new(head, Call::at(rest)?)?;
        let span = head.span.join(written.call.span);
        let is_plain_letter = head.stem.light().is_some_and(|letter| letter != 'χ');
        let is_function = written.family == Family::Beta || is_plain_letter;
        match written.subject {
            Some(_) if is_plain_letter && written.call.conditional().is_none() => return None,
            None if !self.calculus.in_law && is_function => return None,
            None if !self.calculus.in_law => {
                let message = format!(
                    "{} is a distribution, and has no value without its variable",
                    self.quote(span)
                );
                return Some(Err(self.unsupported(span, message)));
            }
            _ => {}
        }
        let mut read = || {
            let parameters = self.parameters(&written)?;
            let at = written.subject.map(|row| self.value_or_list(row, span)).transpose()?;
            let density = self.density(written.family, parameters, at, span)?;
            self.finish_call(
                Typed::new(density.value, head.span),
                written.power,
                Some(written.call),
                rest,
            )
        };
        Some(read())
    }

    pub(super) fn parameters(&mut self, written: &Written) -> Read<Vec<Typed>> {
        let mut rows = written.parameters.clone();
        if self.scope.is_open() && written.family.has_rival_forms() {
            let name = self.quote(written.call.span);
            self.doubt(format!("authors differ on the parameters {name} of this density"));
        }
        let is_student = matches!(written.family, Family::Student | Family::ScaledStudent);
        if is_student && self.other_convention("Student's t takes its degrees of freedom first") {
            rows.rotate_left(1);
        }
        rows.iter().map(|row| self.value_or_list(row, written.call.span)).collect()
    }

    fn value_or_list(&mut self, row: &[Node], span: Span) -> Read<Typed> {
        if rows::has_separator(row) {
            return Ok(Typed::new(self.list(row, span)?, Span::of(row)));
        }
        self.inner(row, span)
    }

    /// Notes a normal density, so that a name for it can serve as a distribution.
    pub fn remember_normal(&mut self, value: Id, at: Typed, parameters: [Typed; 2]) {
        let parameters = parameters.to_vec();
        self.calculus.densities.push(Density {
            value,
            family: Family::Normal,
            parameters,
            at,
            is_anonymous: false,
        });
    }

    pub(super) fn density(
        &mut self,
        family: Family,
        parameters: Vec<Typed>,
        at: Option<Typed>,
        span: Span,
    ) -> Read<Density> {
        let is_anonymous = at.is_none();
        let at = at.unwrap_or_else(|| {
            let shape = self.shape_of_draw(family, &parameters);
            let symbol = hidden_symbol(&mut self.arena, Domain::Real, shape);
            Typed::new(self.arena.value_of(symbol), span)
        });
        let (distribution, x) = self.distribution(family, &parameters, at)?;
        let is_count =
            matches!(distribution, Distribution::Binomial { .. } | Distribution::Poisson { .. });
        let most = if family == Family::Bernoulli { 1 } else { i64::MAX };
        let is_taken = self.arena.as_integer(x).is_some_and(|it| (0..=most).contains(&it));
        if is_count && self.arena.as_number(x).is_some() && !is_taken {
            return self.computed(Err("the distribution never takes that value".into()), span);
        }
        match distribution.support(&mut self.arena) {
            Some(Domain::Positive | Domain::Spd) => self.guess_positive(x),
            Some(domain @ (Domain::Interval(..) | Domain::Simplex))
                if family != Family::Uniform =>
            {
                self.narrow(x, domain)
            }
            Some(Domain::Integer(..)) if family == Family::Bernoulli => {
                let coin = Domain::Integer(self.arena.integer(0), self.arena.integer(1));
                self.narrow(x, coin);
            }
            _ => {}
        }
        let value = distribution.density(&mut self.arena, x);
        let density = Density { value, family, parameters, at, is_anonymous };
        self.calculus.densities.push(density.clone());
        Ok(density)
    }

    /// As far as the parameters tell. A categorical draw is taken for a number.
    pub(super) fn shape_of_draw(&mut self, family: Family, parameters: &[Typed]) -> Shape {
        let shapes: Vec<_> = parameters.iter().map(|parameter| self.shape(parameter.id)).collect();
        let largest =
            shapes.iter().copied().find(|shape| !shape.is_scalar()).unwrap_or(Shape::SCALAR);
        match family {
            Family::Normal | Family::Student | Family::ScaledStudent => {
                Shape::column(shapes[1].rows)
            }
            Family::MatrixNormal => Shape::new(shapes[1].rows, shapes[2].rows),
            Family::Dirichlet | Family::Multinomial | Family::Wishart | Family::InverseWishart => {
                largest
            }
            _ => Shape::SCALAR,
        }
    }

    /// Checks the parameters against the variable. Returns the variable too, in its settled shape.
    pub(super) fn distribution(
        &mut self,
        family: Family,
        parameters: &[Typed],
        at: Typed,
    ) -> Read<(Distribution, Id)> {
        let (first, last) = (parameters[0], parameters[parameters.len() - 1]);
        // A matrix or a vector comes with a number, and authors differ on their order.
        let (whole, number) =
            if self.shape(last.id).is_scalar() { (first, last) } else { (last, first) };
        let distribution = match family {
            Family::Normal => Distribution::Normal {
                mean: self.location(first, at, true)?,
                covariance: self.spread(last, at, false)?,
            },
            Family::MatrixNormal => Distribution::MatrixNormal {
                mean: self.location(first, at, false)?,
                among_rows: self.spread(parameters[1], at, false)?,
                among_columns: self.spread(last, at, true)?,
            },
            Family::Student | Family::ScaledStudent => {
                let (mean, spread) =
                    (self.location(first, at, true)?, self.spread(parameters[1], at, false)?);
                let is_scale = family == Family::ScaledStudent
                    || self.other_convention("Student's t takes a squared scale, and no precision");
                let precision = if is_scale { self.arena.inverse(spread) } else { spread };
                Distribution::Student { mean, precision, freedom: self.positive(last)? }
            }
            Family::Wishart | Family::InverseWishart => {
                self.as_square(at, "a Wishart variable is a square matrix")?;
                let (scale, freedom) = (self.spread(whole, at, false)?, self.positive(number)?);
                if family == Family::Wishart {
                    Distribution::Wishart { scale, freedom }
                } else {
                    Distribution::InverseWishart { scale, freedom }
                }
            }
            Family::Dirichlet => {
                Distribution::Dirichlet { counts: self.vector_like(first, at, Domain::Positive)? }
            }
            Family::Multinomial => Distribution::Multinomial {
                trials: self.positive(number)?,
                chances: self.vector_like(whole, at, Domain::Simplex)?,
            },
            Family::Categorical if !self.shape(at.id).is_scalar() => Distribution::Multinomial {
                trials: self.arena.integer(1),
                chances: self.vector_like(first, at, Domain::Simplex)?,
            },
            _ => {
                self.as_scalar(at, "this density is of a scalar")?;
                self.scalar_distribution(family, first, last)?
            }
        };
        let x = if self.shape(at.id).is_scalar() { self.as_scalar(at, "")? } else { at.id };
        Ok((distribution, x))
    }

    fn scalar_distribution(
        &mut self,
        family: Family,
        first: Typed,
        last: Typed,
    ) -> Read<Distribution> {
        let one = self.arena.integer(1);
        Ok(match family {
            Family::LogNormal => Distribution::LogNormal {
                mean: self.number(first)?,
                variance: self.positive(last)?,
            },
            Family::Laplace => {
                Distribution::Laplace { mean: self.number(first)?, scale: self.positive(last)? }
            }
            Family::Uniform => {
                Distribution::Uniform { low: self.number(first)?, high: self.number(last)? }
            }
            Family::Gamma | Family::Exponential => {
                let shape = if family == Family::Gamma { self.positive(first)? } else { one };
                let written = self.positive(last)?;
                let is_scale =
                    self.scope.is_open() && self.choices.follows(&dialect::GAMMA_TAKES_SCALE);
                Distribution::Gamma {
                    shape,
                    rate: if is_scale { self.arena.inverse(written) } else { written },
                }
            }
            Family::ChiSquared => {
                let (freedom, arena) = (self.positive(first)?, &mut self.arena);
                Distribution::Gamma {
                    shape: formula!(arena, half(freedom)),
                    rate: arena.fraction(1, 2),
                }
            }
            Family::InverseGamma => Distribution::InverseGamma {
                shape: self.positive(first)?,
                scale: self.positive(last)?,
            },
            Family::Beta => {
                Distribution::Beta { a: self.positive(first)?, b: self.positive(last)? }
            }
            Family::Bernoulli => {
                Distribution::Binomial { trials: one, chance: self.chance(first)? }
            }
            Family::Binomial => {
                let is_swapped = self.is_whole(last.id) && !self.is_whole(first.id);
                let (trials, chance) = if is_swapped { (last, first) } else { (first, last) };
                Distribution::Binomial {
                    trials: self.positive(trials)?,
                    chance: self.chance(chance)?,
                }
            }
            Family::Categorical => Distribution::Categorical {
                chances: self.vector_like(first, first, Domain::Simplex)?,
            },
            _ => Distribution::Poisson { rate: self.positive(first)? },
        })
    }

    /// A step file has one parametrisation; a document may use the other.
    fn other_convention(&mut self, clause: &str) -> bool {
        let other = self.scope.is_open() && self.choices.other(clause);
        if other {
            self.choices.say(clause.to_owned());
        }
        other
    }

    fn number(&mut self, parameter: Typed) -> Read {
        self.as_scalar(parameter, "this parameter of a density is a scalar")
    }

    fn positive(&mut self, parameter: Typed) -> Read {
        let value = self.number(parameter)?;
        self.guess_covariance(value);
        Ok(value)
    }

    fn chance(&mut self, parameter: Typed) -> Read {
        let (value, unit) = (
            self.number(parameter)?,
            Domain::Interval(self.arena.integer(0), self.arena.integer(1)),
        );
        self.narrow(value, unit);
        Ok(value)
    }

    fn location(&mut self, mean: Typed, at: Typed, is_column: bool) -> Read {
        let (_, value) = self.conform(at, mean, "a density's variable and mean differ in shape")?;
        let shape = self.shape(at.id);
        if is_column && !self.unify(shape.cols, Dim::ONE) {
            return Err(self.wrong_shape("this density takes a scalar or a column", at));
        }
        let shape = self.shape(at.id);
        match value {
            _ if self.arena.is_zero(value) => Ok(self.arena.zero(shape)),
            _ if shape.is_scalar() => self.number(mean),
            _ => Ok(value),
        }
    }

    /// A positive definite parameter with a row for each of the variable's rows, or columns.
    fn spread(&mut self, matrix: Typed, at: Typed, among_columns: bool) -> Read {
        let shape = self.shape(at.id);
        let size = if among_columns { shape.cols } else { shape.rows };
        if !self.unify_shapes(self.arena.shape(matrix.id), Shape::square(size)) {
            return Err(self.mismatch(
                "a density's parameter does not fit its variable",
                at,
                matrix,
            ));
        }
        let value =
            if self.shape(matrix.id).is_scalar() { self.number(matrix)? } else { matrix.id };
        self.guess_covariance(value);
        Ok(value)
    }

    fn vector_like(&mut self, vector: Typed, at: Typed, domain: Domain) -> Read {
        self.conform(at, vector, "a density's variable and parameter differ in shape")?;
        let shape = self.shape(vector.id);
        if shape.is_scalar() || !shape.is_column() {
            return Err(self.wrong_shape("this parameter of a density is a vector", vector));
        }
        self.narrow(vector.id, domain);
        Ok(vector.id)
    }
}
