//! How the named distributions are spelled.

use crate::meaning::grammar::normal::is_normal;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Font, Kind, Node, Operator, Span};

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

pub fn is_family_word(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && Family::worded(word).is_some()
}

/// A named distribution as it is written, with or without its variable.
pub struct Written<'n> {
    pub family: Family,
    pub subject: Option<&'n [Node]>,
    pub parameters: Vec<&'n [Node]>,
    pub power: &'n [Node],
    pub call: Call<'n>,
}

impl<'n> Written<'n> {
    pub fn new(head: &Head<'n>, call: Call<'n>) -> Option<Self> {
        let (family, power) = Family::named(head)?;
        let (mut subject, listed) =
            call.conditional().map_or((None, call.inside), |(before, after)| (Some(before), after));
        let mut parameters = Call { inside: listed, ..call }.arguments();
        match family {
            // A vector may be given by its entries.
            Family::Dirichlet | Family::Categorical => parameters = vec![listed],
            Family::ScaledStudent if parameters.len() == 2 && !head.sub.is_empty() => {
                parameters.push(head.sub);
            }
            _ if subject.is_none() && parameters.len() == family.parameter_count() + 1 => {
                subject = Some(parameters.remove(0));
            }
            _ => {}
        }
        let takes_list = matches!(family, Family::Dirichlet | Family::Multinomial | Family::Normal);
        let fits = parameters.len() == family.parameter_count()
            && (takes_list || !subject.is_some_and(rows::has_separator));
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
pub(super) fn compound_head(row: &[Node]) -> Option<Head<'_>> {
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

/// Whether the row starts with a density at some point, named or not.
pub fn starts_density(row: &[Node]) -> bool {
    let Some((head, call)) = row.first().and_then(Head::of).zip(row.get(1..).and_then(Call::at))
    else {
        return false;
    };
    call.conditional().is_some() || (head.stem.is_probability() && Name::of(call.inside).is_some())
}
