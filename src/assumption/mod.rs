//! What a link holds under, though nobody stated it. Names and formulas are in LaTeX.

mod wording;

use serde::{Deserialize, Serialize};

use crate::alphabet::Sign;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Assumption {
    Has(Part, Property),
    /// An equation or a range that the text states without granting it.
    Relation {
        sides: [String; 2],
        sign: Sign,
    },
    /// A definition that the text may have left behind.
    StillInForce {
        name: String,
        line: usize,
    },
    /// One piece of a definition by cases.
    InCase {
        name: String,
        line: usize,
    },
    ConstantRelativeTo(Names),
    FullestRank(Names),
    InversesExist,
    SizesAtMost(i64),
    NoOtherSolution,
    /// An unknown macro, which only one side has.
    OnlyDress(String),
    StandsForFunction {
        parameter: String,
        of: String,
    },
    ThreeDimensions,
    TwoLevels,
    AllPercentages,

    /// It is dropped where the pieces of the differentiated function join.
    AwayFromJumps,
    DerivativePassesUnder,
    WirtingerDerivative,
    PrimeDifferentiatesBy(String),
    NoDifferential,
    NoMixedNumber,
    RemainderDifferentiable,
    StationaryIsOptimum,
    SumsConverge,
    IntegralsConverge,
    UncomputedIntegralsConverge,
    SeriesConverges,
    RestOfNextOrder,
    LimitsFinite,
    SmoothInLimit,
    InvertibleInLimit,
    Tends(Tendency),
    TendsAtOneRate(Tendency),

    NotRandom(Names),
    Independent(Variables),
    /// Without `others`, of the earlier members of a sequence.
    IndependentOf {
        own: Names,
        others: Option<Names>,
        given: Names,
        law: Option<String>,
    },
    ExpectationExists,
    ExpectationUnder(String),
    /// Only the mean and the variance are compared, or else four moments.
    OfThatFamily {
        has_four_moments: bool,
    },
    FewValues,
    NoSpecialDistribution,
    DensitiesByArguments,
    OneDistribution([String; 2]),
    /// Of a variable and its primed twin.
    NoCommonKernel(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Names(pub Vec<String>);

/// A part of a link, as far as the author would know it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Part {
    Written(String),
    /// One that nobody wrote, by the names in it.
    With(Names),
    Arbitrary,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Property {
    Real,
    Positive,
    NotNegative,
    NotZero,
    Constant,
    PositiveEntries,
    SumsToOne,
    Symmetric,
    Orthogonal,
    Definite,
    /// As a kind that a name may have.
    SymmetricAndDefinite,
    /// As what a power of a matrix needs.
    HasMatrixRoots,
}

/// Random variables that may be independent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Variables {
    Each(Names),
    Groups(Names, Names),
    Members(Names),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tendency {
    pub values: Names,
    /// None for infinity.
    pub point: Option<String>,
    /// The side from which a point is approached, or the sign of infinity.
    pub sign: Option<i64>,
}

impl<Name: ToString> FromIterator<Name> for Names {
    fn from_iter<All: IntoIterator<Item = Name>>(names: All) -> Self {
        Self(names.into_iter().map(|name| name.to_string()).collect())
    }
}

impl Assumption {
    pub fn has(name: impl ToString, property: Property) -> Self {
        Self::Has(Part::Written(name.to_string()), property)
    }

    /// Whether both say the same, wherever their definitions now stand.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::StillInForce { name, .. }, Self::StillInForce { name: own, .. })
            | (Self::InCase { name, .. }, Self::InCase { name: own, .. }) => name == own,
            _ => self == other,
        }
    }

    /// The names and formulas that it is about.
    pub fn names(&self) -> Vec<&String> {
        match self {
            Self::Has(Part::Written(name), _)
            | Self::StillInForce { name, .. }
            | Self::InCase { name, .. }
            | Self::OnlyDress(name)
            | Self::PrimeDifferentiatesBy(name)
            | Self::ExpectationUnder(name)
            | Self::NoCommonKernel(name) => vec![name],
            Self::Relation { sides, .. } => sides.iter().collect(),
            Self::Has(Part::With(names), _)
            | Self::ConstantRelativeTo(names)
            | Self::FullestRank(names)
            | Self::NotRandom(names)
            | Self::Independent(Variables::Each(names) | Variables::Members(names)) => {
                names.0.iter().collect()
            }
            Self::Independent(Variables::Groups(these, those)) => {
                these.0.iter().chain(&those.0).collect()
            }
            Self::IndependentOf { own, others, given, law } => {
                [own, given].into_iter().chain(others).flat_map(|it| &it.0).chain(law).collect()
            }
            Self::StandsForFunction { parameter, of } => vec![parameter, of],
            Self::OneDistribution(names) => names.iter().collect(),
            Self::Tends(path) | Self::TendsAtOneRate(path) => {
                path.values.0.iter().chain(path.point.iter().filter(|it| *it != "0")).collect()
            }
            _ => Vec::new(),
        }
    }
}
