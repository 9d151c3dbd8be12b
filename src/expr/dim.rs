//! Symbolic sizes, and the shapes that are made of them.

use smallvec::{SmallVec, smallvec};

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
    /// Nobody gave the upper end, so a link is claimed beyond it too.
    pub is_open: bool,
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
///
/// Nearly all are one size or one number, which take no allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Polynomial(SmallVec<[Term; 2]>);

/// Sizes in ascending order, and a coefficient. A polynomial's terms ascend too.
type Term = (SmallVec<[SizeId; 4]>, i64);

impl Polynomial {
    pub fn constant(value: i64) -> Self {
        if value == 0 { Self::default() } else { Self(smallvec![(SmallVec::new(), value)]) }
    }

    pub fn size(size: SizeId) -> Self {
        Self(smallvec![(smallvec![size], 1)])
    }

    fn from_terms(terms: impl IntoIterator<Item = Term>) -> Self {
        let mut sum = SmallVec::<[Term; 2]>::new();
        for (mut sizes, coefficient) in terms {
            sizes.sort_unstable();
            match sum.binary_search_by(|(other, _)| other.cmp(&sizes)) {
                Ok(at) => sum[at].1 = sum[at].1.saturating_add(coefficient),
                Err(at) => sum.insert(at, (sizes, coefficient)),
            }
        }
        sum.retain(|(_, coefficient)| *coefficient != 0);
        Self(sum)
    }

    /// Each product of sizes with its coefficient, which is never zero.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&[SizeId], i64)> {
        self.0.iter().map(|(sizes, c)| (sizes.as_slice(), *c))
    }

    pub fn sizes(&self) -> impl Iterator<Item = SizeId> {
        self.0.iter().flat_map(|(sizes, _)| sizes).copied()
    }

    pub fn plus(&self, other: &Self) -> Self {
        Self::from_terms(self.0.iter().chain(&other.0).cloned())
    }

    pub fn minus(&self, other: &Self) -> Self {
        let negated = other.0.iter().map(|(sizes, c)| (sizes.clone(), c.saturating_neg()));
        Self::from_terms(self.0.iter().cloned().chain(negated))
    }

    pub fn times(&self, other: &Self) -> Self {
        Self::from_terms(self.terms().flat_map(|(a, x)| {
            let product = move |(b, y)| (a.iter().chain(b).copied().collect(), x.saturating_mul(y));
            other.terms().map(product)
        }))
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.sizes().next().is_none().then(|| self.value(|_| 0))
    }

    pub fn as_size(&self) -> Option<SizeId> {
        match self.0.as_slice() {
            [(sizes, 1)] if sizes.len() == 1 => Some(sizes[0]),
            _ => None,
        }
    }

    pub fn value(&self, size: impl Fn(SizeId) -> i64) -> i64 {
        self.terms()
            .map(|(sizes, c)| sizes.iter().fold(c, |product, &s| product.saturating_mul(size(s))))
            .fold(0, i64::saturating_add)
    }

    pub fn substitute(&self, size: impl Fn(SizeId) -> Self) -> Self {
        if let Some(only) = self.as_size() {
            return size(only);
        }
        self.terms()
            .map(|(sizes, c)| sizes.iter().fold(Self::constant(c), |p, &s| p.times(&size(s))))
            .fold(Self::default(), |sum, term| sum.plus(&term))
    }
}
