//! What differs between authors. A link is read in each way that its text does not speak against,
//! and holds if one reading does.

use std::hash::Hash;

use crate::infer::choices::Choices;

/// What the text around a link settles about its notation. A step file declares such things.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Dialect {
    /// The letters that are the imaginary unit where the link itself does not show it.
    pub units: [Option<char>; 2],
    /// Stars, bars and daggers conjugate.
    pub is_complex: bool,
    /// A hat marks an operator, and `[A, B]` is a commutator.
    pub has_operators: bool,
    pub has_matrix_exponentials: bool,
    pub has_pseudo_inverses: bool,
    /// `\lambda_i(A)` is an eigenvalue.
    pub has_spectra: bool,
    /// Vectors have three entries, and `\nabla` differentiates by place.
    pub is_spatial: bool,
    /// An index that a term repeats is summed.
    pub sums_indices: bool,
    /// Of the space that such indices, and `\nabla`, are about.
    pub dimensions: Option<Dimensions>,
    pub usages: Usages,
    /// A calligraphic `L`, `F` or `Z` is a transform, whatever its bracket.
    pub has_transforms: bool,
    /// A star between values convolves them.
    pub has_convolutions: bool,
    /// `u(t)`, `H(t)` and their like are the unit step.
    pub has_steps: bool,
    /// The convention of the document's own definition.
    pub fourier: Option<Fourier>,
    /// The members of a random family are independent.
    pub has_samples: bool,
    /// No letter is imaginary and everything commutes, as a hasty author may have taken it.
    pub is_naive: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimensions {
    Exactly(i64),
    Any,
}

/// One side of something that authors differ on. Each is followed by its rival.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Hessian,
    Laplacian,
    FallingEigenvalues,
    RisingEigenvalues,
    MatrixExponential,
    EntrywiseExponential,
    DenominatorLayout,
    NumeratorLayout,
    StarTransposes,
    StarKeepsShape,
    ConjugatesFirst,
    ConjugatesSecond,
    Rate,
    Scale,
    ManyLevels,
    Qubits,
    Independent,
    Dependent,
    OneSided,
    TwoSided,
    Invertible,
    Singular,
}

/// The sides that the text takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Usages(u32);

impl Usages {
    pub fn has(self, usage: Usage) -> bool {
        self.0 >> usage as u32 & 1 == 1
    }

    pub fn remove(&mut self, usage: Usage) {
        self.0 &= !(1 << usage as u32);
    }
}

impl FromIterator<Usage> for Usages {
    fn from_iter<I: IntoIterator<Item = Usage>>(usages: I) -> Self {
        Self(usages.into_iter().fold(0, |bits, usage| bits | 1 << usage as u32))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fourier {
    Angular,
    Unitary,
    Ordinary,
}

impl Fourier {
    pub fn kernel(self) -> &'static str {
        match self {
            Self::Angular => r"e^{-i \omega t}",
            Self::Unitary => r"e^{-i \omega t} / \sqrt{2 \pi}",
            Self::Ordinary => r"e^{-2 \pi i f t}",
        }
    }
}

/// A piece of notation that authors use in several ways.
pub struct Habit {
    name: &'static str,
    /// What a result says of each way, the most usual first; nothing is said of an empty one.
    /// `{}` stands for what the habit is about, such as a function's name.
    ways: &'static [&'static str],
    /// What a text may say to settle on each way.
    usages: &'static [Usage],
}

impl Habit {
    const fn settled_by(self, usages: &'static [Usage]) -> Self {
        Self { usages, ..self }
    }
}

const fn habit(name: &'static str, ways: &'static [&'static str]) -> Habit {
    Habit { name, ways, usages: &[] }
}

/// `\ln (2\pi)^2`: the power, the bracket, or the product that follows too.
pub const POWER_AFTER_BRACKET: Habit = habit(
    "power after",
    &[
        "a power after the bracket of {} applies to the argument",
        "a power after the bracket of {} applies to the result",
        "a power after the bracket of {} applies to the argument",
    ],
);

pub const FUNCTION_TAKES_TERM: Habit = habit("reach of", &["", "{} takes the whole term"]);

/// `\cos x\, y` and `\cos x e^y`.
pub const FUNCTION_ENDS_EARLY: Habit =
    habit("pause after", &["", "{} ends before the space or exponential that follows it"]);
pub const FUNCTION_TAKES_FACTOR: Habit =
    habit("first factor of", &["", "{} takes only the next factor"]);
pub const FUNCTION_ENDS_AT_DENSITY: Habit =
    habit("density after", &["", "{} ends before the density that follows it"]);
pub const FUNCTION_ENDS_AT_BRACKET: Habit =
    habit("bracket after", &["", "{} ends before the bracket that follows its argument"]);

const SLASH_TAKES_ALL: &str = "a slash divides by the whole product that follows it";

const SLASH_TAKES_ONE: &str = "a slash divides by only the factor that follows it";

/// `a/bc`.
pub const SLASH_TAKES_FACTOR: Habit = habit("slash", &[SLASH_TAKES_ALL, SLASH_TAKES_ONE]);

/// `1/2 x`.
pub const SMALL_SLASH_TAKES_PRODUCT: Habit = habit("slash", &[SLASH_TAKES_ONE, SLASH_TAKES_ALL]);

pub const SUM_STOPS: Habit = habit(
    "reach of a sum",
    &[
        "a sum takes in later terms that use its index",
        "a sum leaves out later terms that use its index",
    ],
);

pub const PRODUCT_GOES_ON: Habit = habit(
    "reach of a product",
    &[
        "a product leaves out later factors that are free of its index",
        "a product takes in later factors that are free of its index",
    ],
);

pub const DERIVATIVE_STOPS: Habit = habit(
    "reach of a derivative",
    &[
        "a derivative takes in the later factors of its term",
        "a derivative leaves out the later factors of its term",
    ],
);

pub const GRADIENTS_ARE_ROWS: Habit = habit(
    "layout of gradients",
    &[
        "a gradient has the shape of its variable (denominator layout)",
        "a gradient has the shape of its variable's transpose (numerator layout)",
    ],
)
.settled_by(&[Usage::DenominatorLayout, Usage::NumeratorLayout]);

pub const JACOBIANS_BY_OUTPUTS: Habit = habit(
    "layout of Jacobians",
    &[
        "the derivative of a vector has a row for each input (denominator layout)",
        "the derivative of a vector has a row for each output (numerator layout)",
    ],
)
.settled_by(&[Usage::DenominatorLayout, Usage::NumeratorLayout]);

pub const COMMUTATOR: Habit = habit(
    "commutator",
    &["`[A, B]` is two blocks side by side", "`[A, B]` is the commutator `AB - BA`"],
);

pub const TRANSPOSED_LIST: Habit =
    habit("transposed list", &["", "a transposed list of scalars is a column"]);
pub const NORM_BY_INVERSE: Habit =
    habit("weighted norm", &["", "a norm is weighted by the inverse of its subscript"]);

pub const STAR_KEEPS_SHAPE: Habit = habit(
    "star",
    &[
        "a star on a matrix is its conjugate transpose",
        "a star conjugates each entry, and does not transpose",
    ],
)
.settled_by(&[Usage::StarTransposes]);

pub const CONJUGATES_SECOND: Habit = habit(
    "inner product",
    &[
        "an inner product conjugates its first argument",
        "an inner product conjugates its second argument",
    ],
)
.settled_by(&[Usage::ConjugatesFirst, Usage::ConjugatesSecond]);

pub const EXP_OF_ENTRIES: Habit = habit(
    "exp of a matrix",
    &["`\\exp` of a matrix is the matrix exponential", "`\\exp` acts on each entry of a matrix"],
)
.settled_by(&[Usage::MatrixExponential, Usage::EntrywiseExponential]);

pub const KETS_ARE_QUBITS: Habit = habit(
    "qubits",
    &["numbered kets are orthonormal", "`|0\\rangle` and `|1\\rangle` are an orthonormal basis"],
)
.settled_by(&[Usage::ManyLevels]);

pub const EIGENVALUES_RISE: Habit =
    habit("order of eigenvalues", &["", "eigenvalues are numbered from the least"])
        .settled_by(&[Usage::FallingEigenvalues, Usage::RisingEigenvalues]);
pub const FOURIER_IS_UNITARY: Habit = habit("Fourier transform", &["", ""]);

pub const E_IS_EULERS: Habit =
    habit("exponent of ten", &["an `e` between digits is a power of ten", ""]);
pub const PERCENT_IS_A_LABEL: Habit =
    habit("percent", &["", "`\\%` only labels a number that is a percentage already"]);
pub const DELTA_CONTRACTS: Habit = habit("contraction", &["", ""]);

pub const THREE_AXES: Habit = habit("range of summed indices", &["", ""]);

pub const COUNT_ABOVE: Habit = habit("binomial's count", &["", "`C_k^n` chooses `k` of `n`"]);

pub const GAMMA_TAKES_SCALE: Habit =
    habit("gamma's parameter", &["", "a gamma or exponential density takes a scale, and no rate"])
        .settled_by(&[Usage::Rate, Usage::Scale]);
pub const MIXED_NUMBER_MULTIPLIES: Habit =
    habit("mixed number", &["a whole number before a proper fraction is added to it", ""]);

pub const SQUARE_IS_SUMMED: Habit = habit("squared index", &["", "a square repeats its index"]);

impl Choices {
    /// The way that this reading takes with `subject`, which it also says.
    pub fn way(&mut self, habit: &Habit, subject: &str) -> usize {
        let settled = habit.usages.iter().position(|&usage| self.usages.has(usage));
        let way = settled
            .unwrap_or_else(|| self.choose(&format!("{} {subject}", habit.name), habit.ways.len()));
        if !habit.ways[way].is_empty() {
            self.say(habit.ways[way].replace("{}", subject));
        }
        way
    }

    /// Whether this reading takes the second way, which the habit is named after.
    pub fn follows(&mut self, habit: &Habit) -> bool {
        self.way(habit, "") == 1
    }
}
