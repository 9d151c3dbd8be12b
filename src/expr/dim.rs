//! Symbolic sizes, and the shapes that are made of them.

use std::collections::BTreeMap;

/// A named size, such as `N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SizeId(pub u32);

/// A size and the range, both ends included, that trials draw it from.
#[derive(Clone, Debug)]
pub struct Size {
    pub name: String,
    /// Either end may name other sizes, but never in a circle.
    pub low: Dim,
    pub high: Dim,
}

/// An interned [`Polynomial`]: two of them are equal for all sizes just when their ids are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Dim(pub(super) u32);

impl Dim {
    pub const ONE: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    pub rows: Dim,
    pub cols: Dim,
}

impl Shape {
    pub const SCALAR: Self = Self::square(Dim::ONE);

    pub const fn new(rows: Dim, cols: Dim) -> Self {
        Self { rows, cols }
    }

    pub const fn square(size: Dim) -> Self {
        Self::new(size, size)
    }

    pub const fn column(rows: Dim) -> Self {
        Self::new(rows, Dim::ONE)
    }

    pub const fn transposed(self) -> Self {
        Self::new(self.cols, self.rows)
    }

    pub fn is_scalar(self) -> bool {
        self == Self::SCALAR
    }

    pub fn is_square(self) -> bool {
        self.rows == self.cols
    }

    pub fn is_column(self) -> bool {
        self.cols == Dim::ONE
    }

    pub fn is_row(self) -> bool {
        self.rows == Dim::ONE
    }
}

/// A polynomial in sizes: blocks add sizes, and Kronecker products multiply them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(BTreeMap<Vec<SizeId>, i64>);

impl Polynomial {
    pub fn constant(value: i64) -> Self {
        Self::from_terms([(Vec::new(), value)])
    }

    pub fn size(size: SizeId) -> Self {
        Self::from_terms([(vec![size], 1)])
    }

    fn from_terms(terms: impl IntoIterator<Item = (Vec<SizeId>, i64)>) -> Self {
        let mut sum = BTreeMap::<_, i64>::new();
        for (mut sizes, coefficient) in terms {
            sizes.sort_unstable();
            let total = sum.entry(sizes).or_default();
            *total = total.saturating_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Self(sum)
    }

    /// Each product of sizes with its coefficient, which is never zero.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&[SizeId], i64)> {
        self.0.iter().map(|(sizes, c)| (sizes.as_slice(), *c))
    }

    pub fn sizes(&self) -> impl Iterator<Item = SizeId> {
        self.0.keys().flatten().copied()
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::from_terms(self.0.clone().into_iter().chain(other.0.clone()))
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.times(&Self::constant(-1)))
    }

    pub fn times(&self, other: &Self) -> Self {
        Self::from_terms(self.terms().flat_map(|(a, x)| {
            other.terms().map(move |(b, y)| ([a, b].concat(), x.saturating_mul(y)))
        }))
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.sizes().next().is_none().then(|| self.value(|_| 0))
    }

    pub fn as_size(&self) -> Option<SizeId> {
        self.sizes().next().filter(|&size| *self == Self::size(size))
    }

    pub fn value(&self, size: impl Fn(SizeId) -> i64) -> i64 {
        self.terms()
            .map(|(sizes, c)| sizes.iter().fold(c, |product, &s| product.saturating_mul(size(s))))
            .fold(0, i64::saturating_add)
    }

    pub fn substitute(&self, size: impl Fn(SizeId) -> Self) -> Self {
        self.terms()
            .map(|(sizes, c)| sizes.iter().fold(Self::constant(c), |p, &s| p.times(&size(s))))
            .fold(Self::default(), |sum, term| sum.plus(&term))
    }
}
