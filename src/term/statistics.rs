//! How distributions, probabilities and moments are spelled.

use crate::alphabet::{Font, Operator, Sign};
use crate::term::{Call, Form, Head, Name, Pieces, Stem, Term, Unread};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Normal,
    MatrixNormal,
    LogNormal,
    Student,
    /// With a squared scale in place of the precision.
    ScaledStudent,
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
    pub fn has_all_moments(self) -> bool {
        !matches!(
            self,
            Self::Student | Self::ScaledStudent | Self::InverseGamma | Self::InverseWishart
        )
    }

    pub fn worded(word: &str) -> Option<Self> {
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
    fn named<'n>(head: &Head<'n>) -> Option<(Self, &'n [Term])> {
        let power = head.sup.whole_number();
        let is_script = head.stem.letter().is_some_and(|letter| letter.font == Font::Calligraphic);
        let family = match (&head.stem, head.stem.unaccented()) {
            _ if is_normal(head) => Self::Normal,
            (Stem::Word(word), _) => Self::worded(word)?,
            (_, Some('χ')) if power == Some(2) => return Some((Self::ChiSquared, &[])),
            (_, Some('W')) if !head.stem.is_heavy() => Self::Wishart,
            (_, Some('U')) if !head.stem.is_heavy() => Self::Uniform,
            (_, Some('Γ')) => Self::Gamma,
            (_, Some('T')) if is_script => Self::ScaledStudent,
            (_, Some('t')) if !head.stem.is_heavy() && !head.sub.is_empty() => Self::ScaledStudent,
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

    /// Whether authors write it in more ways than a document's readings try.
    pub fn has_rival_forms(self) -> bool {
        use Family::*;
        matches!(
            self,
            MatrixNormal
                | LogNormal
                | Student
                | ScaledStudent
                | Laplace
                | InverseGamma
                | Wishart
                | InverseWishart
        )
    }

    fn parameter_count(self) -> usize {
        match self {
            Self::MatrixNormal | Self::Student | Self::ScaledStudent => 3,
            Self::Exponential | Self::ChiSquared | Self::Dirichlet => 1,
            Self::Bernoulli | Self::Categorical | Self::Poisson => 1,
            _ => 2,
        }
    }
}

/// Whether the head names the normal distribution.
pub fn is_normal(head: &Head) -> bool {
    head.stem.unaccented() == Some('N')
        || matches!(
            head.stem.word(),
            Some("Normal" | "normal" | "Norm" | "Gauss" | "Gaussian" | "MVN")
        )
}

/// A named distribution as it is written, with or without its variable.
pub struct Written<'t> {
    pub family: Family,
    pub subject: Option<&'t Term>,
    pub parameters: Vec<Term>,
    pub power: &'t [Term],
    pub call: Call<'t>,
}

impl<'t> Written<'t> {
    pub fn new(head: &Head<'t>, call: Call<'t>) -> Option<Self> {
        let (family, power) = Family::named(head)?;
        let mut subject = call.is_conditional().then(|| call.subject());
        let listed = if subject.is_some() { call.conditions() } else { call.arguments() };
        let mut parameters: Vec<_> = listed.iter().copied().cloned().collect();
        match family {
            // A vector may be given by its entries.
            Family::Dirichlet | Family::Categorical => parameters = vec![Term::listed(parameters)],
            Family::ScaledStudent if parameters.len() == 2 && !head.sub.is_empty() => {
                parameters.push(head.sub.clone())
            }
            _ if subject.is_none() && parameters.len() == family.parameter_count() + 1 => {
                subject = Some(listed[0]);
                parameters.remove(0);
            }
            _ => {}
        }
        let takes_list = matches!(family, Family::Dirichlet | Family::Multinomial | Family::Normal);
        let fits = parameters.len() == family.parameter_count()
            && (takes_list || !subject.is_some_and(Term::has_separator));
        fits.then_some(Self { family, subject, parameters, power, call })
    }

    /// The whole term as one distribution.
    pub fn spanning(term: &'t Term) -> Option<Self> {
        let (last, name) = match term.terms() {
            // The hyphen of `\text{Inv}-\chi^2`.
            [first, second] => {
                let (last, name) = second.factors().split_last()?;
                (last, compound_head(&[first.factors(), name].concat())?)
            }
            _ => {
                let (last, name) = term.factors().split_last()?;
                (last, Head::spelled(name).or_else(|| compound_head(name))?)
            }
        };
        Self::new(&name, Call::of(last)?)
            .filter(|written| written.power.is_empty() && written.call.sup.is_empty())
    }
}

/// A name in several pieces, like `\mathcal{I}\mathcal{W}` or `\text{Inv-}\mathrm{Gamma}`.
pub fn compound_head(pieces: &[Term]) -> Option<Head<'static>> {
    (pieces.len() > 1 || matches!(pieces.first()?.form(), Form::Text(_))).then_some(())?;
    let mut word = String::new();
    for piece in pieces {
        match piece.form() {
            Form::Name(Stem::Word(part)) | Form::Text(part) => word += &part,
            Form::Name(Stem::Letter(letter))
                if letter.font == Font::Calligraphic || word.ends_with('-') =>
            {
                word.push(letter.symbol)
            }
            Form::Operator(Operator::Minus) if !word.is_empty() => word.push('-'),
            _ => return None,
        }
    }
    Some(Head::bare(Stem::Word(word.into()), pieces.span()))
}

/// Whether the factors start with a density at some point, named or not.
pub fn starts_density(factors: &[Term]) -> bool {
    let Some((call, head)) =
        factors.get(1..).and_then(Call::at).zip(factors.first().and_then(Head::of))
    else {
        return false;
    };
    call.is_conditional() || (head.stem.is_probability() && Name::of(call.inside).is_some())
}

/// A probability's name and bracket, at the start of the factors.
pub fn probability_at(factors: &[Term]) -> Option<(Head<'_>, Call<'_>)> {
    let call = Call::at(factors.get(1..)?)?;
    Some((Head::of(&factors[0]).filter(|head| head.stem.is_probability())?, call))
}

/// Whether it is the `\cap` that joins two events.
pub fn is_intersection(factor: &Term) -> bool {
    matches!(factor.form(), Form::Opaque(Unread::Command(it)) if it == "\\cap")
}

/// The events among some arguments. A run with dots, like `y_1, \dots, y_n`, is one.
pub fn events<'t>(arguments: impl IntoIterator<Item = &'t Term>) -> Vec<Term> {
    let mut items = Vec::new();
    for argument in arguments.into_iter().filter(|it| !it.is_empty()) {
        match argument.factors() {
            factors if factors.iter().any(is_intersection) => {
                items.extend(factors.split(is_intersection).map(Pieces::joined))
            }
            _ => items.push(argument.clone()),
        }
    }
    let has_dots = |factor: Option<&Term>| factor.is_some_and(Term::is_dots);
    let runs = items.chunk_by(|a, b| has_dots(a.factors().last()) || has_dots(b.factors().first()));
    runs.map(|run| Term::listed(run.to_vec())).collect()
}

/// `X = x` as the variable and its value; anything else is both.
pub fn split_event(event: &Term) -> (&Term, &Term) {
    event.sides_of(Sign::Equal).unwrap_or((event, event))
}

/// Whether the name is an argument of a density somewhere in the term.
pub fn has_argument(term: &Term, name: &Term) -> bool {
    term.any_tail(&mut |tail| takes_argument(tail, name))
}

/// Whether the factors start with a density of which the name is an argument.
pub fn takes_argument(factors: &[Term], name: &Term) -> bool {
    let call = Call::at(&factors[1..])
        .filter(|call| probability_at(factors).is_some() || call.is_conditional());
    call.is_some_and(|call| {
        events(call.arguments())
            .iter()
            .any(|event| Name::of(split_event(event).1) == Name::of(name))
    })
}

/// The variables of a chain's head: `p(w | …)`, a density of `w`, or the logarithm of either.
pub fn implied_variables(head: &Term) -> Option<&[Term]> {
    let mut factors = head.factors();
    loop {
        factors = match factors {
            [first, rest @ ..] if first.is_sign() || first.is_number() => Call::at(rest)
                .filter(|_| rest.len() == 1)
                .map_or(rest, |call| call.inside.factors()),
            [only] if is_logarithm(only) => {
                let operand = &only.children()[1];
                Call::of(operand).map_or(operand, |call| call.inside).factors()
            }
            _ => break,
        };
    }
    let (last, name) = factors.split_last()?;
    let (stem, call) = (Head::spelled(name)?.stem, Call::of(last)?);
    (stem.is_probability() || call.is_conditional()).then(|| call.subjects())
}

pub fn is_logarithm(factor: &Term) -> bool {
    factor.form() == Form::Apply
        && matches!(factor.children()[0].stem().and_then(|it| it.word()), Some("ln" | "log"))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Mean,
    /// A variance too, which is the covariance of a thing with itself.
    Covariance,
    Correlation,
    /// The standard deviation.
    Deviation,
}

impl Moment {
    pub fn worded(word: &str) -> Option<Self> {
        match word {
            "Var" | "var" | "VAR" | "Cov" | "cov" | "COV" => Some(Self::Covariance),
            "Corr" | "corr" | "Cor" => Some(Self::Correlation),
            "SD" | "sd" | "Std" => Some(Self::Deviation),
            _ => None,
        }
    }

    pub fn named(stem: &Stem) -> Option<Self> {
        let Some(letter) = stem.letter() else { return Self::worded(stem.word()?) };
        match (stem.unaccented()?, letter.font) {
            ('E', font) if font != Font::Calligraphic => Some(Self::Mean),
            ('V', Font::DoubleStruck | Font::Roman | Font::Plain) | ('C', Font::DoubleStruck) => {
                Some(Self::Covariance)
            }
            _ => None,
        }
    }

    /// The mean or the covariance of one symbol, with that symbol.
    pub fn of_a_name(factors: &[Term]) -> Option<(Self, &Term)> {
        let (moment, call) = Self::of_a_name_given(factors)?;
        (!call.is_conditional()).then_some((moment, call.inside))
    }

    /// The same with any condition, and its bracket.
    pub fn of_a_name_given(factors: &[Term]) -> Option<(Self, Call<'_>)> {
        let (last, name) = factors.split_last()?;
        let call = Call::of(last).filter(|call| call.sup.is_empty())?;
        let moment = Self::named(&Head::spelled(name).filter(Head::is_bare)?.stem)?;
        let is_name = Head::of(call.subject()).is_some_and(|name| name.sup.is_empty());
        (is_name && matches!(moment, Self::Mean | Self::Covariance)).then_some((moment, call))
    }
}

/// Whether the name of a moment can be nothing else, so that it needs no bracket.
pub fn is_unmistakable(head: &Head) -> bool {
    head.stem.letter().is_none_or(|letter| {
        letter.symbol == 'E' && matches!(letter.font, Font::DoubleStruck | Font::Roman | Font::Sans)
    })
}

/// Whether the factor is an operator that can only be a mean, a variance or their like.
pub fn is_moment(factor: &Term) -> bool {
    Head::of(factor)
        .is_some_and(|head| Moment::named(&head.stem).is_some() && is_unmistakable(&head))
}

/// Whether the head is an expectation or a variance, whose bracket holds any formula.
pub fn is_expectation(head: &Head) -> bool {
    match &head.stem {
        Stem::Word(word) => matches!(word.to_ascii_lowercase().as_str(), "var" | "cov" | "corr"),
        Stem::Letter(letter) => {
            head.stem.unaccented() == Some('E')
                || (letter.symbol == 'V' && letter.font != Font::Plain)
        }
    }
}

/// Whether a bracket after the head holds its argument, whatever that looks like.
pub fn is_operator(head: &Head) -> bool {
    head.stem.letter().is_none_or(|letter| is_expectation(head) && letter.font != Font::Plain)
}

/// Whether a mean or a variance may be taken anywhere in the term.
pub fn has_moment(term: &Term) -> bool {
    term.any_tail(&mut |tail| {
        Head::prefixes(tail, |word| Moment::worded(word).is_some())
            .any(|(head, length)| Moment::named(&head.stem).is_some() && length < tail.len())
    })
}
