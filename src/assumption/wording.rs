//! Each assumption as a clause.

use std::fmt::{Display, Formatter, Result};

use super::{Assumption, Names, Part, Property, Tendency, Variables};
use crate::alphabet::Separator;
use crate::alphabet::spelling::separator_text;

impl Display for Assumption {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let clause = match self {
            Self::Has(part, property) => &format!("{part} {property}"),
            Self::Relation { sides: [left, right], sign } => {
                &format!("`{left} {} {right}`", separator_text(Separator::Relation(*sign)))
            }
            Self::StillInForce { name, line } => {
                &format!("`{name}` (line {line}) is still in force")
            }
            Self::InCase { name, line } => &format!("`{name}` is in the case of line {line}"),
            Self::ConstantRelativeTo(names) => &format!("the constant is relative to {names} only"),
            Self::FullestRank(names) => {
                &format!("what is made of {names} has the fullest rank that it can")
            }
            Self::InversesExist => "each matrix that is inverted has an inverse",
            Self::SizesAtMost(size) => &format!("no size is above {size}"),
            Self::NoOtherSolution => "no other solution of the equation before is meant",
            Self::OnlyDress(name) => &format!("`{name}` only changes how its argument looks"),
            Self::StandsForFunction { parameter, of } => {
                &format!("`{parameter}` stands for a function of `{of}`")
            }
            Self::ThreeDimensions => "the indices run from 1 to 3",
            Self::TwoLevels => "the space has two levels",
            Self::AllPercentages => "the numbers without `\\%` are percentages too",
            Self::AwayFromJumps => "no derivative is taken at a jump",
            Self::DerivativePassesUnder => {
                "the derivative passes under its integral or sum at that point"
            }
            Self::WirtingerDerivative => {
                "the derivative is Wirtinger's, since its operand need not be analytic"
            }
            Self::PrimeDifferentiatesBy(name) => &format!("a prime differentiates by `{name}`"),
            Self::NoDifferential => "`d` is a number, and no differential",
            Self::NoMixedNumber => "a whole number before a fraction multiplies it",
            Self::RemainderDifferentiable => "a remainder may be differentiated term by term",
            Self::StationaryIsOptimum => "the stationary point is the optimum",
            Self::SumsConverge => "each infinite sum converges",
            Self::IntegralsConverge => "each integral converges",
            Self::UncomputedIntegralsConverge => "each integral that is not computed converges",
            Self::SeriesConverges => "the series converges to its function",
            Self::RestOfNextOrder => "the rest of the series is of the order of its next term",
            Self::LimitsFinite => "each limit is finite",
            Self::SmoothInLimit => "each function in the limit is smooth",
            Self::InvertibleInLimit => "what is inverted in the limit stays invertible there",
            Self::Tends(path) => &path.to_string(),
            Self::TendsAtOneRate(path) => &format!("{path} at one rate"),
            Self::NotRandom(names) => &format!("{names} {} not random", names.verb()),
            Self::Independent(variables) => &format!("{variables} are independent"),
            Self::IndependentOf { own, others, given, law } => {
                write!(out, "{own} {} independent of ", own.verb())?;
                match others {
                    Some(others) => others.fmt(out)?,
                    None => out.write_str("the rest of the data up to it")?,
                }
                if !given.0.is_empty() {
                    write!(out, ", given {given}")?;
                }
                return law.iter().try_for_each(|law| write!(out, ", under `{law}`"));
            }
            Self::ExpectationExists => "the expectation exists",
            Self::ExpectationUnder(law) => &format!("an expectation is under `{law}`"),
            Self::OfThatFamily { has_four_moments } => &format!(
                "the law is of that family, since only its {} are compared",
                if *has_four_moments { "first four moments" } else { "mean and variance" }
            ),
            Self::FewValues => "each variable takes as few values as in the trials, two or three",
            Self::NoSpecialDistribution => {
                "no distribution is a special one that makes the sides equal"
            }
            Self::DensitiesByArguments => {
                "densities with the same arguments are one, whatever their letters"
            }
            Self::OneDistribution([full, bare]) => {
                &format!("`{full}` and `{bare}` are one distribution")
            }
            Self::NoCommonKernel(name) => {
                &format!("`{name}` and `{name}'` have one joint distribution, and no common kernel")
            }
        };
        out.write_str(clause)
    }
}

impl Names {
    fn verb(&self) -> &'static str {
        if self.0.len() == 1 { "is" } else { "are" }
    }
}

impl Display for Names {
    fn fmt(&self, out: &mut Formatter) -> Result {
        let quoted: Vec<_> = self.0.iter().map(|name| format!("`{name}`")).collect();
        out.write_str(&quoted.join(", "))
    }
}

impl Display for Part {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Written(text) => write!(out, "`{text}`"),
            Self::With(names) if names.0.is_empty() => out.write_str("a constant part"),
            Self::With(names) => write!(out, "a part with {names}"),
            Self::Arbitrary => out.write_str("a part with an arbitrary function or distribution"),
        }
    }
}

impl Display for Property {
    fn fmt(&self, out: &mut Formatter) -> Result {
        out.write_str(match self {
            Self::Real => "is real",
            Self::Positive => "is positive",
            Self::NotNegative => "is not negative",
            Self::NotZero => "is not zero",
            Self::Constant => "is constant",
            Self::PositiveEntries => "has positive entries",
            Self::SumsToOne => "has entries that sum to one",
            Self::Symmetric => "is symmetric",
            Self::Orthogonal => "is orthogonal",
            Self::Definite => "is positive definite",
            Self::SymmetricAndDefinite => "is symmetric and positive definite",
            Self::HasMatrixRoots => "is symmetric positive definite",
        })
    }
}

impl Display for Variables {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Self::Each(names) => names.fmt(out),
            Self::Groups(these, those) => write!(out, "{these} and {those}"),
            Self::Members(family) => write!(out, "the members of {family}"),
        }
    }
}

impl Display for Tendency {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write!(out, "{} → ", self.values)?;
        let (infinity, side) = match self.sign {
            None => ("±∞", ""),
            Some(1) => ("∞", " from above"),
            Some(_) => ("−∞", " from below"),
        };
        match self.point.as_deref() {
            None => out.write_str(infinity),
            Some("0") => write!(out, "0{side}"),
            Some(point) => write!(out, "`{point}`{side}"),
        }
    }
}
