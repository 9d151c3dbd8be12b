//! The values that one trial gives to sizes and symbols.

use smallvec::SmallVec;

use super::fault::Trouble;
use super::strategy::{Kind, Matrices};
use crate::expr::{Arena, Dim, SizeId, SymbolId};

/// For each index of a family, its first value and how many it takes.
pub type Ranges = SmallVec<[(i64, usize); 2]>;

/// A value for each size and symbol of a [`Space`](super::Space), by id.
#[derive(Clone, Debug, Default)]
pub struct Point {
    pub(super) sizes: Vec<i64>,
    pub(super) symbols: Vec<Drawn>,
}

/// The value of one symbol, or of all the members of a family.
#[derive(Clone, Debug, Default)]
pub struct Drawn {
    pub matrices: Matrices,
    pub ranges: Ranges,
    /// The free values, member after member; the last index runs fastest.
    pub free: Vec<f64>,
}

impl Drawn {
    /// The free values of the member with these indices.
    #[inline]
    pub fn member(
        &self,
        indices: impl Iterator<Item = Result<i64, Trouble>>,
    ) -> Result<&[f64], Trouble> {
        let mut position = 0;
        for (index, &(first, count)) in indices.zip(&self.ranges) {
            let offset = usize::try_from(index? - first).ok().filter(|&offset| offset < count);
            position = position * count + offset.ok_or(Trouble::BadIndex)?;
        }
        let length = self.matrices.len();
        self.free.get(position * length..(position + 1) * length).ok_or(Trouble::BadIndex)
    }

    /// The positions of the values that can be [set](Self::set).
    pub fn positions(&self) -> impl Iterator<Item = usize> {
        let (rows, length) = (self.matrices.rows, self.matrices.len());
        (0..self.free.len()).filter(move |at| self.matrices.is_free(at % rows, at % length / rows))
    }

    /// Sets one free value, and its mirror image if it has one. Returns whether the member is still
    /// of its kind. An entry that the kind fixes is left alone.
    pub fn set(&mut self, position: usize, value: f64) -> bool {
        let Matrices { kind, rows, .. } = self.matrices;
        let within = position % self.matrices.len();
        let (row, col) = (within % rows, within / rows);
        if !self.matrices.is_free(row, col) {
            return false;
        }
        let member = &mut self.free[position - within..][..self.matrices.len()];
        member[within] = value;
        if matches!(kind, Kind::Symmetric | Kind::Spd) {
            member[row * rows + col] = value;
        }
        self.matrices.admits(member)
    }

    /// Each member's indices and free values.
    pub fn members(&self) -> impl Iterator<Item = (Vec<i64>, &[f64])> {
        self.free.chunks(self.matrices.len()).enumerate().map(|(mut position, free)| {
            let mut indices = vec![0; self.ranges.len()];
            for (index, &(first, count)) in indices.iter_mut().zip(&self.ranges).rev() {
                (*index, position) = (first + (position % count) as i64, position / count);
            }
            (indices, free)
        })
    }
}

impl Point {
    pub fn size(&self, size: SizeId) -> i64 {
        self.sizes[size.0 as usize]
    }

    #[inline]
    pub fn dim(&self, arena: &Arena, dim: Dim) -> i64 {
        if dim == Dim::ONE { 1 } else { arena.polynomial(dim).value(|size| self.size(size)) }
    }

    #[inline]
    pub fn drawn(&self, symbol: SymbolId) -> &Drawn {
        &self.symbols[symbol.0 as usize]
    }

    pub fn drawn_mut(&mut self, symbol: SymbolId) -> &mut Drawn {
        &mut self.symbols[symbol.0 as usize]
    }

    /// Like `clone_from`, but without allocating.
    pub fn copy_from(&mut self, other: &Self) {
        self.sizes.clone_from(&other.sizes);
        self.symbols.resize_with(other.symbols.len(), Drawn::default);
        for (own, other) in self.symbols.iter_mut().zip(&other.symbols) {
            own.matrices = other.matrices;
            own.ranges.clone_from(&other.ranges);
            own.free.clone_from(&other.free);
        }
    }
}
