//! Block matrices, as `Σ Eᵢ Bᵢⱼ Eⱼᵀ`, where `Eᵢ` is the columns of the identity in part `i`.

use super::poly::Poly;
use super::{Algebra, Attempt, Extent, Matrix, ONE, Shape, Stuck};
use crate::symbolic::proof::Law;

/// The largest extent that is written out entry by entry.
const LONGEST_WRITTEN_OUT: i64 = 12;
/// The most blocks in a row of a matrix that is inverted, or whose determinant is expanded.
const LARGEST_GRID: usize = 4;

/// Rows of blocks.
pub type Grid = Vec<Vec<Poly>>;

/// The `Eᵢ`, each with its number of columns.
pub type Partition = Vec<(Poly, Extent)>;

impl Algebra<'_> {
    pub fn short_extent(&self, extent: Extent) -> Option<i64> {
        self.poly(extent).as_integer().filter(|&count| count <= LONGEST_WRITTEN_OUT)
    }

    pub fn partition(&mut self, parts: &[Extent]) -> Attempt<Partition> {
        if let [whole] = parts {
            return Ok(vec![(Poly::one(), *whole)]);
        }
        let total = parts.iter().fold(Poly::zero(), |total, &part| total.plus(&self.poly(part)));
        let total = self.keep(total);
        let widths: Option<Vec<_>> = parts.iter().map(|&part| self.short_extent(part)).collect();
        let widths =
            widths.filter(|widths| self.entrywise || widths.iter().all(|&width| width == 1));
        let (mut partition, mut offset) = (Partition::new(), 0);
        for (at, &part) in parts.iter().enumerate() {
            let mut columns = Poly::zero();
            match &widths {
                Some(widths) => {
                    for position in 1..=widths[at] {
                        offset += 1;
                        let to = self.unit(total, &Poly::integer(offset));
                        let from = self.unit(part, &Poly::integer(position));
                        columns.add(self.mul(&to, &self.transpose(&from))?);
                    }
                }
                None => {
                    let kind = Matrix::Block(parts.to_vec(), at);
                    columns = Poly::word(&[self.letter(kind, Shape::new(total, part), false)]);
                }
            }
            partition.push((columns, part));
        }
        Ok(partition)
    }

    /// The partition of the rows that some term is written in.
    pub fn row_partition(&mut self, matrix: &Poly) -> Attempt<Option<Partition>> {
        let mut firsts =
            matrix.words().filter_map(|word| word.first()).filter(|first| !first.transposed);
        let parts = firsts.find_map(|&first| match &*self.matrix(first) {
            Matrix::Block(parts, _) => Some(parts.clone()),
            Matrix::Unit(position) if self.poly(*position).as_integer().is_some() => {
                Some(vec![ONE; self.short_extent(self.shape(first).rows)? as usize])
            }
            _ => None,
        });
        parts.map(|parts| self.partition(&parts)).transpose()
    }

    pub fn assemble(&mut self, rows: &Partition, grid: &Grid, cols: &Partition) -> Attempt<Poly> {
        self.cite(Law::Blocks);
        let mut matrix = Poly::zero();
        for ((left, _), row) in rows.iter().zip(grid) {
            for (block, (right, _)) in row.iter().zip(cols) {
                matrix.add(self.product(&[left, block, &self.transpose(right)])?);
            }
        }
        Ok(matrix)
    }

    /// A square matrix as few enough blocks to eliminate, with square ones on the diagonal.
    fn as_grid(&mut self, matrix: &Poly) -> Attempt<Option<(Partition, Grid)>> {
        let is_small = |parts: &Partition| parts.len() <= LARGEST_GRID;
        let Some(parts) = self.row_partition(matrix)?.filter(is_small) else { return Ok(None) };
        let mut grid = Grid::new();
        for (left, _) in &parts {
            let strip = self.mul(&self.transpose(left), matrix)?;
            grid.push(
                parts.iter().map(|(right, _)| self.mul(&strip, right)).collect::<Attempt<_>>()?,
            );
        }
        Ok(Some((parts, grid)))
    }

    /// Of a matrix that the caller knows to be invertible.
    pub fn inverse_by_blocks(&mut self, matrix: &Poly) -> Attempt<Option<Poly>> {
        let Some((parts, grid)) = self.as_grid(matrix)? else { return Ok(None) };
        if are_scalars(&parts) {
            let inverse = self.inverse_of_scalars(&grid)?;
            return self.assemble(&parts, &inverse, &parts).map(Some);
        }
        if is_triangular(&grid) {
            return self.inverse_of_triangular(&parts, &grid).map(Some);
        }
        let Some((p, q)) = self.pivot(&parts, &grid)?.map(|pivot| (pivot, 1 - pivot)) else {
            return Ok(None);
        };
        let (pivot_inverse, complement) = self.eliminate(&parts, &grid, p)?;
        let complement_inverse = self.inverse(&complement, parts[q].1)?;
        // With `A` the pivot, the inverse is `A⁻¹ + (E₂ - E₁A⁻¹B) S⁻¹ (E₂ᵀ - CA⁻¹E₁ᵀ)`.
        let (into_pivot, from_pivot) = (&parts[p].0, self.transpose(&parts[p].0));
        let left = parts[q].0.minus(&self.product(&[into_pivot, &pivot_inverse, &grid[p][q]])?);
        let right = self.transpose(&parts[q].0).minus(&self.product(&[
            &grid[q][p],
            &pivot_inverse,
            &from_pivot,
        ])?);
        let corner = self.product(&[into_pivot, &pivot_inverse, &from_pivot])?;
        Ok(Some(self.product(&[&left, &complement_inverse, &right])?.plus(&corner)))
    }

    /// With `D` the diagonal blocks and `R` the rest, the powers of `-D⁻¹R` end in zero, and
    /// sum to `(I + D⁻¹R)⁻¹`.
    fn inverse_of_triangular(&mut self, parts: &Partition, grid: &Grid) -> Attempt<Poly> {
        let (mut diagonal, mut rest) =
            (vec![vec![Poly::zero(); parts.len()]; parts.len()], grid.clone());
        for (at, (_, extent)) in parts.iter().enumerate() {
            diagonal[at][at] = self.inverse(&std::mem::take(&mut rest[at][at]), *extent)?;
        }
        let mut term = self.assemble(parts, &diagonal, parts)?;
        let rest = self.assemble(parts, &rest, parts)?;
        let (step, mut inverse) = (self.mul(&term, &rest)?.negated(), term.clone());
        for _ in 1..parts.len() {
            term = self.mul(&step, &term)?;
            inverse.add(term.clone());
        }
        Ok(inverse)
    }

    pub fn determinant_by_blocks(&mut self, matrix: &Poly) -> Attempt<Option<Poly>> {
        let Some((parts, grid)) = self.as_grid(matrix)? else { return Ok(None) };
        if are_scalars(&parts) {
            return self.determinant_of_scalars(&grid).map(Some);
        }
        if is_triangular(&grid) {
            let mut product = Poly::one();
            for (at, (_, extent)) in parts.iter().enumerate() {
                let factor = self.determinant(&grid[at][at], *extent)?;
                product = self.mul(&product, &factor)?;
            }
            return Ok(Some(product));
        }
        let Some(pivot) = self.pivot(&parts, &grid)? else { return Ok(None) };
        let complement = self.eliminate(&parts, &grid, pivot)?.1;
        let first = self.determinant(&grid[pivot][pivot], parts[pivot].1)?;
        let second = self.determinant(&complement, parts[1 - pivot].1)?;
        self.mul(&first, &second).map(Some)
    }

    /// Which diagonal block, if there are two, is known to be invertible.
    fn pivot(&mut self, parts: &Partition, grid: &Grid) -> Attempt<Option<usize>> {
        if parts.len() != 2 {
            return Ok(None);
        }
        for at in 0..2 {
            if self.is_invertible(&grid[at][at], parts[at].1)? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }

    /// The pivot's inverse, and its Schur complement.
    fn eliminate(&mut self, parts: &Partition, grid: &Grid, pivot: usize) -> Attempt<(Poly, Poly)> {
        let other = 1 - pivot;
        let inverse = self.inverse(&grid[pivot][pivot], parts[pivot].1)?;
        let through = self.product(&[&grid[other][pivot], &inverse, &grid[pivot][other]])?;
        Ok((inverse, grid[other][other].minus(&through)))
    }

    pub fn determinant_of_scalars(&mut self, grid: &Grid) -> Attempt<Poly> {
        let Some(top) = grid.first() else { return Ok(Poly::one()) };
        let mut determinant = Poly::zero();
        for (col, entry) in top.iter().enumerate().filter(|(_, entry)| !entry.is_zero()) {
            let cofactor = self.cofactor(grid, 0, col)?;
            determinant.add(self.mul(entry, &cofactor)?);
        }
        Ok(determinant)
    }

    fn cofactor(&mut self, grid: &Grid, row: usize, col: usize) -> Attempt<Poly> {
        let mut minor = grid.clone();
        minor.remove(row);
        minor.iter_mut().for_each(|entries| drop(entries.remove(col)));
        let determinant = self.determinant_of_scalars(&minor)?;
        Ok(if (row + col).is_multiple_of(2) { determinant } else { determinant.negated() })
    }

    /// Of a matrix that the caller knows to be invertible.
    pub fn inverse_of_scalars(&mut self, grid: &Grid) -> Attempt<Grid> {
        let determinant = self.determinant_of_scalars(grid)?;
        if determinant.is_zero() {
            return Err(Stuck);
        }
        self.assume_not_zero(&determinant)?;
        let mut inverse = grid.clone();
        for (row, entries) in inverse.iter_mut().enumerate() {
            for (col, entry) in entries.iter_mut().enumerate() {
                let cofactor = self.cofactor(grid, col, row)?;
                *entry = self.over(&cofactor, &determinant)?;
            }
        }
        Ok(inverse)
    }

    /// The same value in terms of its rows and columns, where they are few enough to write out.
    pub fn written_out(&mut self, value: &Poly, shape: Shape) -> Attempt<Poly> {
        let mut value = value.clone();
        for extent in [shape.rows, shape.cols] {
            if let Some(count) = self.short_extent(extent).filter(|_| self.entrywise) {
                let mut rows = Poly::zero();
                for (unit, _) in self.partition(&vec![ONE; count as usize])? {
                    let row = self.mul(&self.transpose(&unit), &value)?;
                    rows.add(self.mul(&unit, &row)?);
                }
                value = rows;
            }
            value = self.transpose(&value);
        }
        Ok(value)
    }
}

fn are_scalars(parts: &Partition) -> bool {
    parts.iter().all(|(_, extent)| *extent == ONE)
}

fn is_triangular(grid: &Grid) -> bool {
    let mut pairs = (0..grid.len()).flat_map(|row| (0..row).map(move |col| (row, col)));
    pairs.clone().all(|(row, col)| grid[row][col].is_zero())
        || pairs.all(|(row, col)| grid[col][row].is_zero())
}
