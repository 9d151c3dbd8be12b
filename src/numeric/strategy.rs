//! How one matrix of each kind is drawn, for the trials and for the [strategies](super::property).
//!
//! What is drawn is exactly representable, and so meets its kind exactly. An orthogonal matrix and
//! a simplex cannot be, so for those free values are drawn, and built on at working precision.

use nalgebra::DMatrix;
use rand::Rng;
use smallvec::SmallVec;

use super::ball::{Ball, Fast};
use super::linear;

/// A [`Domain`](crate::expr::Domain) with its bounds worked out.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Real,
    Positive,
    /// Both ends excluded.
    Interval(f64, f64),
    /// Both ends included.
    Integer(i64, i64),
    Symmetric,
    Spd,
    Diagonal,
    PositiveDiagonal,
    Lower,
    /// Drawn as the normals of reflections, one a column.
    Orthogonal,
    /// Drawn as positive weights.
    Simplex,
}

/// Which part of a kind's values a trial explores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// Near one in size.
    Moderate,
    /// The same with no negative entry, to reach into the domains of logarithms and roots.
    Positive,
    /// Each symbol scaled by up to 2^±5.
    Wide,
    /// Each symbol scaled by up to 2^±40, and its entries unevenly.
    Extreme,
    /// Near the ends of ranges.
    Ends,
    /// Small whole numbers, which hit zeros and ties.
    Plain,
    /// Each symbol as simple as its kind allows: zero, all ones, the identity, the middle of its range.
    Bare,
    /// Matrices of low rank, with zero rows or with repeated eigenvalues; zeros among the rest.
    Degenerate,
}

impl Style {
    /// Whether zeros, ties and singular matrices are to be expected.
    pub fn is_special(self) -> bool {
        matches!(self, Self::Plain | Self::Bare | Self::Degenerate)
    }
}

/// The matrices of one kind and shape.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Matrices {
    pub kind: Kind,
    pub rows: usize,
    pub cols: usize,
}

impl Matrices {
    pub fn len(&self) -> usize {
        self.rows * self.cols
    }

    /// Draws the free values of one matrix, by columns, without allocating.
    pub fn draw(&self, style: Style, rng: &mut impl Rng, free: &mut [f64]) {
        if style == Style::Degenerate {
            return self.draw_degenerate(rng, free);
        }
        let n = self.rows;
        let mut source = Source::new(style, rng);
        match self.kind {
            Kind::Real => free.fill_with(|| source.real()),
            Kind::Positive | Kind::Simplex => free.fill_with(|| source.positive()),
            Kind::Interval(low, high) => free.fill_with(|| source.between(low, high)),
            Kind::Integer(low, high) => free.fill_with(|| source.whole(low, high) as f64),
            Kind::Orthogonal => {
                free.fill_with(|| source.real());
                // One reflection fewer gives the other determinant.
                if below(source.rng, 2) == 0 {
                    free[..n].fill(0.0);
                }
            }
            Kind::Spd => source.spd(n, free),
            Kind::Symmetric | Kind::Diagonal | Kind::PositiveDiagonal | Kind::Lower => {
                for (col, row) in (0..n).flat_map(|col| (0..n).map(move |row| (col, row))) {
                    free[col * n + row] = match self.kind {
                        Kind::Symmetric if row < col => free[row * n + col],
                        Kind::PositiveDiagonal | Kind::Lower if row == col => source.positive(),
                        _ if self.is_free(row, col) => source.real(),
                        _ => 0.0,
                    };
                }
            }
        }
    }

    /// Some are left ordinary, since a claim may fail only where just one of its matrices is not.
    fn draw_degenerate(&self, rng: &mut impl Rng, free: &mut [f64]) {
        self.draw(Style::Plain, rng, free);
        let (rows, cols) = (self.rows, self.cols);
        let is_symmetric = matches!(self.kind, Kind::Symmetric | Kind::Spd);
        match (self.kind, below(rng, 5)) {
            (_, 0) => {}
            (Kind::Real, 4) => {
                free.fill(0.0);
                free[below(rng, free.len() as u64) as usize] = 1.0;
            }
            (Kind::Real | Kind::Diagonal, 1) | (Kind::Diagonal | Kind::Orthogonal, _) => {
                free.iter_mut().for_each(|entry| *entry *= below(rng, 2) as f64);
            }
            (Kind::Real | Kind::Symmetric | Kind::Spd, way) => {
                // A multiple of the identity, and fewer outer products than would fill the space.
                let shift = self.kind == Kind::Spd || (rows == cols && below(rng, 3) == 0);
                for (at, entry) in free.iter_mut().enumerate() {
                    *entry = f64::from(shift && at % rows == at / rows);
                }
                let most = rows.min(cols) as u64;
                for _ in 0..if way == 2 { most - 1 } else { below(rng, most) } {
                    let mut line = |length| -> SmallVec<[f64; 8]> {
                        (0..length).map(|_| below(rng, 3) as f64 - 1.0).collect()
                    };
                    let down = line(rows);
                    let across = if is_symmetric { down.clone() } else { line(cols) };
                    let sign =
                        if self.kind == Kind::Spd || below(rng, 2) == 0 { 1.0 } else { -1.0 };
                    for (at, entry) in free.iter_mut().enumerate() {
                        *entry += sign * down[at % rows] * across[at / rows];
                    }
                }
            }
            _ => {}
        }
    }

    /// Whether the entry is neither always zero nor a mirror image.
    pub(super) fn is_free(&self, row: usize, col: usize) -> bool {
        match self.kind {
            Kind::Symmetric | Kind::Spd | Kind::Lower => row >= col,
            Kind::Diagonal | Kind::PositiveDiagonal => row == col,
            _ => true,
        }
    }

    /// Whether free values that have the kind's pattern also meet its bounds.
    pub fn admits(&self, free: &[f64]) -> bool {
        match self.kind {
            Kind::Real | Kind::Symmetric | Kind::Diagonal | Kind::Orthogonal => true,
            Kind::Positive | Kind::Simplex => free.iter().all(|&x| x > 0.0),
            Kind::Interval(low, high) => free.iter().all(|&x| low < x && x < high),
            Kind::Integer(low, high) => {
                free.iter().all(|&x| x.fract() == 0.0 && (low..=high).contains(&(x as i64)))
            }
            Kind::PositiveDiagonal | Kind::Lower => {
                free.iter().step_by(self.rows + 1).all(|&x| x > 0.0)
            }
            Kind::Spd => linear::check_definite(self.built::<Fast>(free)).is_ok(),
        }
    }

    /// Builds the matrix from its free values, into one of its shape.
    #[inline(always)]
    pub fn realise<B: Ball>(&self, free: &[f64], out: &mut DMatrix<B>) {
        if self.kind == Kind::Orthogonal {
            return reflections(free, out);
        }
        let entries = out.as_mut_slice();
        entries.iter_mut().zip(free).for_each(|(entry, &value)| *entry = B::exact(value));
        if self.kind == Kind::Simplex {
            normalise(entries);
        }
    }

    pub fn built<B: Ball>(&self, free: &[f64]) -> DMatrix<B> {
        let mut matrix = DMatrix::from_element(self.rows, self.cols, B::ZERO);
        self.realise(free, &mut matrix);
        matrix
    }

    /// The matrix, rounded to `f64`.
    pub fn nearest(&self, free: &[f64]) -> DMatrix<f64> {
        self.built::<super::Long192>(free).map(Ball::approximate)
    }
}

fn normalise<B: Ball>(weights: &mut [B]) {
    if let [only] = weights {
        *only = B::ONE;
    }
    let scale = weights.iter().fold(B::ZERO, |sum, &weight| sum + weight).recip();
    weights.iter_mut().for_each(|weight| *weight = *weight * scale);
}

/// The product of the reflections across the columns of `normals` that are not zero.
fn reflections<B: Ball>(normals: &[f64], out: &mut DMatrix<B>) {
    linear::set_identity(out);
    let n = out.nrows();
    for normal in normals.chunks(n).filter(|normal| normal.iter().any(|&x| x != 0.0)) {
        if n == 1 {
            out[0] = -B::ONE;
            continue;
        }
        let normal = || normal.iter().map(|&x| B::exact(x));
        let scale = B::dot(normal().zip(normal())).recip().scaled(1);
        for column in out.as_mut_slice().chunks_mut(n) {
            let along = B::dot(normal().zip(column.iter().copied())) * scale;
            column.iter_mut().zip(normal()).for_each(|(x, v)| *x = x.minus_product(along, v));
        }
    }
}

/// A whole number from 0 to `count - 1`.
#[inline]
pub fn below(rng: &mut impl Rng, count: u64) -> u64 {
    match u32::try_from(count) {
        Ok(_) => (u64::from(rng.next_u32()) * count) >> 32,
        Err(_) => rng.next_u64() % count,
    }
}

/// The numbers of one matrix.
struct Source<'a, R> {
    rng: &'a mut R,
    style: Style,
    /// A power of two; in the bare style, every real entry.
    scale: f64,
}

impl<'a, R: Rng> Source<'a, R> {
    fn new(style: Style, rng: &'a mut R) -> Self {
        let mut source = Self { rng, style, scale: 1.0 };
        source.scale = match style {
            Style::Wide => source.power_of_two(5),
            Style::Extreme => match below(source.rng, 4) {
                0 => source.power_of_two(6),
                1 => source.power_of_two(18) / f64::from(1 << 22),
                _ => source.power_of_two(18) * f64::from(1 << 22),
            },
            Style::Bare => source.pick(&[0.0, 1.0]),
            _ => 1.0,
        };
        source
    }

    fn power_of_two(&mut self, reach: u64) -> f64 {
        f64::from_bits((1023 - reach + below(self.rng, 2 * reach + 1)) << 52)
    }

    fn pick(&mut self, choices: &[f64]) -> f64 {
        choices[below(self.rng, choices.len() as u64) as usize]
    }

    /// In `(0, 1)`, with 21 bits, so that sums of products of these are exact.
    #[inline]
    fn unit(&mut self) -> f64 {
        f64::from(self.rng.next_u32() >> 11 | 1) / f64::from(1 << 21)
    }

    #[inline]
    fn real(&mut self) -> f64 {
        match self.style {
            Style::Plain => self.pick(&[-2.0, -1.0, -1.0, 0.0, 1.0, 1.0, 2.0, 3.0]),
            Style::Bare => self.scale,
            Style::Positive => 2.0 * self.unit(),
            Style::Extreme => (4.0 * self.unit() - 2.0) * self.scale * self.power_of_two(2),
            _ => (4.0 * self.unit() - 2.0) * self.scale,
        }
    }

    fn positive(&mut self) -> f64 {
        let reach = match self.style {
            Style::Plain => return self.pick(&[1.0, 1.0, 2.0, 2.0, 3.0, 4.0]),
            Style::Bare => return 1.0,
            Style::Extreme => 8,
            Style::Ends => 4,
            _ => 1,
        };
        (0.5 + self.unit()) * self.scale * self.power_of_two(reach)
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        let width = high - low;
        let value = match self.style {
            Style::Plain => {
                // A multiple of the largest power of two, up to one, that leaves a choice.
                let grid = (width / 3.0).log2().floor().min(0.0).exp2();
                ((low + width * self.unit()) / grid).round() * grid
            }
            Style::Ends | Style::Extreme => {
                let reach = if self.style == Style::Ends { 5 } else { 15 };
                let share = self.unit() * self.power_of_two(reach) / f64::from(1 << reach);
                if below(self.rng, 2) == 0 { low + width * share } else { high - width * share }
            }
            Style::Bare => low.midpoint(high),
            _ => low + width * self.unit(),
        };
        if low < value && value < high { value } else { low.midpoint(high) }
    }

    fn whole(&mut self, low: i64, high: i64) -> i64 {
        match self.style {
            Style::Ends | Style::Bare => [low, high][below(self.rng, 2) as usize],
            Style::Plain => {
                let nearest = 0.clamp(low, high);
                let (low, high) = (low.max(nearest - 3), high.min(nearest + 3));
                low + below(self.rng, (high - low + 1) as u64) as i64
            }
            _ => low + below(self.rng, (high - low + 1) as u64) as i64,
        }
    }

    /// `LLᵀ + cI`, with so few bits in `L` and `c` that nothing is rounded.
    fn spd(&mut self, n: usize, out: &mut [f64]) {
        if self.style == Style::Bare {
            out.fill(0.0);
            return out.iter_mut().step_by(n + 1).for_each(|entry| *entry = 1.0);
        }
        let is_plain = self.style == Style::Plain;
        for (row, col) in (0..n).flat_map(|row| (0..=row).map(move |col| (row, col))) {
            out[col * n + row] = match (is_plain, row == col) {
                (true, true) => 1.0,
                (true, false) => self.pick(&[-1.0, 0.0, 1.0]),
                (false, _) => 2.0 * self.unit() - 1.0,
            };
        }
        let ridge = match self.style {
            Style::Plain => self.pick(&[0.0, 1.0, 2.0]),
            Style::Ends => self.unit() / 16.0 + 1.0 / 64.0,
            Style::Extreme => self.unit() / 1024.0,
            _ => self.unit() + 0.125,
        };
        // From the last column back, and each from the bottom up, nothing is overwritten too soon.
        for (col, row) in (0..n).rev().flat_map(|col| (col..n).rev().map(move |row| (col, row))) {
            let sum: f64 = (0..=col).map(|k| out[k * n + row] * out[k * n + col]).sum();
            out[col * n + row] = (sum + if row == col { ridge } else { 0.0 }) * self.scale;
            out[row * n + col] = out[col * n + row];
        }
    }
}
