//! The named distributions: their spellings, and the shapes of their parameters.

use crate::calculus::{Distribution, formula, hidden_symbol};
use crate::expr::{Dim, Domain, Id, Shape};
use crate::meaning::grammar::functions::is_normal;
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Font, Kind, Node, Operator, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Normal,
    MatrixNormal,
    LogNormal,
    Student,
    Laplace,
    Uniform,
    Gamma,
    InverseGamma,
    Exponential,
    ChiSquared,
    Beta,
    Dirichlet,
    Wishart,
    InverseWishart,
    Bernoulli,
    Binomial,
    Categorical,
    Multinomial,
    Poisson,
}

impl Family {
    fn worded(word: &str) -> Option<Self> {
        let letters: String = word.chars().filter(char::is_ascii_alphabetic).collect();
        Some(match letters.to_ascii_lowercase().as_str() {
            "mn" | "matrixnormal" => Self::MatrixNormal,
            "lognormal" | "lognorm" => Self::LogNormal,
            "st" | "student" | "studentt" => Self::Student,
            "laplace" | "lap" => Self::Laplace,
            "uniform" | "unif" => Self::Uniform,
            "gam" | "gamma" | "ga" => Self::Gamma,
            "ig" | "invgam" | "invgamma" | "inversegamma" | "igam" => Self::InverseGamma,
            "exp" if word == "Exp" => Self::Exponential,
            "expon" | "exponential" | "expo" => Self::Exponential,
            "beta" | "bet" | "be" => Self::Beta,
            "dir" | "dirichlet" => Self::Dirichlet,
            "wishart" | "wish" | "wi" => Self::Wishart,
            "iw" | "invwishart" | "inversewishart" | "invwish" => Self::InverseWishart,
            "bern" | "ber" | "bernoulli" => Self::Bernoulli,
            "bin" | "binom" | "binomial" => Self::Binomial,
            "cat" | "categorical" => Self::Categorical,
            "mult" | "multi" | "multinomial" => Self::Multinomial,
            "poi" | "pois" | "poiss" | "poisson" | "po" => Self::Poisson,
            _ => return None,
        })
    }

    /// With the part of the superscript that is a power.
    fn named<'n>(head: &Head<'n>) -> Option<(Self, &'n [Node])> {
        let power = rows::whole_number(head.sup);
        let is_script = head.stem.letter().is_some_and(|letter| letter.font == Font::Calligraphic);
        let family = match (&head.stem, head.stem.unaccented()) {
            _ if is_normal(head) => Self::Normal,
            (Stem::Word(word), _) => Self::worded(word)?,
            (_, Some('χ')) if power == Some(2) => return Some((Self::ChiSquared, &[])),
            (_, Some('W')) if !head.stem.is_heavy() => Self::Wishart,
            (_, Some('U')) if !head.stem.is_heavy() => Self::Uniform,
            (_, Some('Γ')) => Self::Gamma,
            (_, Some('G')) if is_script => Self::Gamma,
            (_, Some('B')) if is_script => Self::Beta,
            _ => return None,
        };
        Some(match (family, power) {
            (Self::Wishart, Some(-1)) => (Self::InverseWishart, &[]),
            (Self::Gamma, Some(-1)) => (Self::InverseGamma, &[]),
            _ => (family, head.sup),
        })
    }

    fn parameter_count(self) -> usize {
        match self {
            Self::MatrixNormal | Self::Student => 3,
            Self::Exponential | Self::ChiSquared | Self::Dirichlet => 1,
            Self::Bernoulli | Self::Categorical | Self::Poisson => 1,
            _ => 2,
        }
    }
}

pub fn is_family_word(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && Family::worded(word).is_some()
}

/// A named distribution as it is written, with or without its variable.
pub struct Written<'n> {
    pub family: Family,
    pub subject: Option<&'n [Node]>,
    parameters: Vec<&'n [Node]>,
    power: &'n [Node],
    call: Call<'n>,
}

impl<'n> Written<'n> {
    fn new(head: &Head<'n>, call: Call<'n>) -> Option<Self> {
        let (family, power) = Family::named(head)?;
        let mut parameters = call.arguments();
        let has_subject = parameters.len() == family.parameter_count() + 1
            && call.subjects().count() != 2
            || (call.conditional().is_none() && parameters.len() == family.parameter_count() + 1);
        let subject = has_subject.then(|| parameters.remove(0));
        let fits = parameters.len() == family.parameter_count()
            && (has_subject || call.conditional().is_none());
        fits.then_some(Self { family, subject, parameters, power, call })
    }

    /// The whole row as one distribution.
    pub fn spanning(row: &'n [Node]) -> Option<Self> {
        let (last, name) = row.split_last()?;
        let head = Head::spanning(name).or_else(|| compound_head(name))?;
        Self::new(&head, Call::at(std::slice::from_ref(last))?)
            .filter(|written| written.power.is_empty() && written.call.sup.is_empty())
    }
}

/// A name in several pieces, like `\mathcal{I}\mathcal{W}` or `\text{Inv-}\mathrm{Gamma}`.
fn compound_head(row: &[Node]) -> Option<Head<'_>> {
    let mut word = String::new();
    for node in row {
        match &node.kind {
            Kind::Word(part) | Kind::Text(part) => word += part,
            Kind::Letter(letter) if letter.font == Font::Calligraphic || word.ends_with('-') => {
                word.push(letter.symbol)
            }
            Kind::Operator(Operator::Minus) if !word.is_empty() => word.push('-'),
            _ => return None,
        }
    }
    let is_compound = row.len() > 1 || matches!(row, [Node { kind: Kind::Text(_), .. }]);
    is_compound.then(|| Head { stem: Stem::Word(word), sub: &[], sup: &[], span: Span::of(row) })
}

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
        let value = self.named_density(&compound_head(&row[..length])?, &mut after)?;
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
            let at = written.subject.map(|row| self.inner(row, span)).transpose()?;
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
        written.parameters.iter().map(|row| self.inner(row, written.call.span)).collect()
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
            Family::Normal | Family::Student => Shape::column(shapes[1].rows),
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
            Family::Student => {
                let (mean, spread) =
                    (self.location(first, at, true)?, self.spread(parameters[1], at, false)?);
                let is_scale =
                    self.other_convention("Student's t takes a squared scale, and no precision");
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
                let is_scale = self
                    .other_convention("a gamma or exponential density takes a scale, and no rate");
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
