//! The free symbols of an expression, and the values that they range over.

use super::{Id, Shape, Structure};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub u32);

#[derive(Clone, Debug)]
pub struct Symbol {
    /// The name in LaTeX, unique in its arena. A family's name ends in its index, as in `y_n`.
    pub name: String,
    pub domain: Domain,
    /// Of one member, for a family; of the result, for an arbitrary function.
    pub shape: Shape,
    /// For a family of independent members, the first and last value of each index.
    pub family: Vec<(Id, Id)>,
    /// Made up to model something else, such as an arbitrary function, and never shown.
    pub hidden: bool,
    /// Hidden, but in the place of one of the author's symbols, and so drawn as widely.
    pub stands_in: bool,
    /// The symbol of a built kind that this is a part of.
    pub whole: Option<SymbolId>,
}

impl Symbol {
    pub fn new(name: impl Into<String>, domain: Domain, shape: Shape) -> Self {
        let (name, family) = (name.into(), Vec::new());
        Self { name, domain, shape, family, hidden: false, stands_in: false, whole: None }
    }
}

/// The values of a symbol. Bounds are scalar expressions in sizes and earlier integer symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Entries of any sign, with no structure.
    Real,
    /// Entries above zero.
    Positive,
    /// Entries in an open interval.
    Interval(Id, Id),
    /// Whole entries, both ends included.
    Integer(Id, Id),
    Symmetric,
    Spd,
    Diagonal,
    PositiveDiagonal,
    /// Lower triangular with a positive diagonal: a Cholesky factor.
    Lower,
    /// Square, with either determinant.
    Orthogonal,
    /// Positive entries that sum to one.
    Simplex,
    /// Made of parts of the other domains, before any judge sees it.
    Built(Structure),
}

impl Domain {
    pub fn bounds(self) -> Option<(Id, Id)> {
        match self {
            Self::Interval(low, high) | Self::Integer(low, high) => Some((low, high)),
            _ => None,
        }
    }

    pub fn is_complex(self) -> bool {
        matches!(self, Self::Built(structure) if structure.is_complex())
    }

    pub fn is_symmetric(self) -> bool {
        matches!(self, Self::Symmetric | Self::Spd | Self::Diagonal | Self::PositiveDiagonal)
    }
}
