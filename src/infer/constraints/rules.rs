//! What a term asks of the shapes of its parts, and the shape that it then has.

use crate::term::Name;

/// A rule's place in its list. Each comes after its parts, and is checked whether or not another
/// uses it.
pub type Part = usize;

/// Every list starts with these.
pub const FIRST_RULES: [Rule; 4] = [Rule::Unknown, Rule::Scalar, Rule::Number, Rule::Identity];
pub const UNKNOWN: Part = 0;
pub const SCALAR: Part = 1;
pub const NUMBER: Part = 2;
pub const IDENTITY: Part = 3;

/// A set of guesses has a bit for each name, and this one for the sizes that the text states.
pub const SIZES: u64 = 1 << MOST_NAMES;
pub const MOST_NAMES: usize = 63;

#[derive(Clone, Debug)]
pub enum Rule {
    Unknown,
    Scalar,
    /// A scalar that may come out as a plain `0`, which takes any shape.
    Number,
    /// A square matrix of any size, 1 included.
    Identity,
    Guessed(Use),
    /// The names of a declared symbol's rows and columns, and none for a size of 1.
    Declared([Option<Name>; 2]),
    /// Terms or sides, all of one shape.
    Alike(Vec<Part>),
    /// Runs of factors, with a dot between each two. One of the dots may be a cross.
    Product {
        runs: Vec<Vec<Part>>,
        has_cross: bool,
    },
    Transpose {
        of: Part,
        mark: Turn,
    },
    /// An inverse, a root or a whole power.
    Square(Part),
    Power {
        base: Part,
        exponent: Part,
    },
    /// A scalar function's value, or a divisor.
    OfScalar(Part),
    /// A trace or a determinant.
    OfSquare(Part),
    Derivative {
        of: Part,
        by: Part,
    },
    /// A mean or a limit: it has its operand's shape, and may come out as `0`.
    Worked(Part),
    /// A scalar if all these are, and otherwise unknown.
    AmongScalars(Vec<Part>),
}

/// What a mark that transposes does to a scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Turn {
    /// It shows that a name was wrongly guessed to be one.
    Top,
    /// It may be an exponent.
    Count,
    /// It may differentiate.
    Prime,
}

/// One use of a guessed name.
#[derive(Clone, Debug)]
pub struct Use {
    /// Its place among the link's names.
    pub name: usize,
    /// The names that it may turn out to be instead. It has a shape only if all have one class.
    pub rivals: Vec<usize>,
    /// It is the same symbol as every other such use, and so has the same sizes.
    pub is_shared: bool,
    /// Whatever is guessed, it may be a count, an entry or a constant.
    pub may_be_scalar: bool,
}
