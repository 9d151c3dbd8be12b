//! The kinds that a symbol may be declared with.

/// A kind as it was written. Sizes and bounds are LaTeX: `M`, `3`, `N+1`, `-0.5`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind {
    pub values: Values,
    /// No size for a scalar, one for a column, two for a matrix (`spd(M)` has `M` twice).
    pub sizes: Vec<String>,
    /// `for n = 1..N, k = 1..K`.
    pub family: Vec<IndexRange>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Values {
    Real,
    Positive,
    Interval(String, String),
    Integer(String, String),
    Symmetric,
    Spd,
    Diagonal,
    PositiveDiagonal,
    Lower,
    Orthogonal,
    Simplex,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexRange {
    pub index: String,
    pub first: String,
    pub last: String,
}
