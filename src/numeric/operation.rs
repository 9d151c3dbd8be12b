//! The value of each operation that is not a loop.

use dashu_base::BitTest;
use nalgebra::DMatrix;

use super::ball::Ball;
use super::fault::Trouble;
use super::linear::{self, tabulate};
use super::point::Point;
use super::{routine, scalar, spectral};
use crate::expr::{Arena, Function, Id, Op};

/// A number with no more bits than this hides nothing from `f64` balls.
const ORDINARY_BITS: i64 = 16;

/// What an evaluation keeps track of beside its values.
pub struct Meter<B> {
    pub steps: u64,
    pub limit: u64,
    /// The most bits by which a term was smaller than what it was added to. The sides must agree
    /// that much further, or `10^{100} + x` would pass for `10^{100}`. Only long balls measure all of it.
    pub depth: i64,
    scratch: Vec<B>,
}

impl<B: Ball> Meter<B> {
    const IS_LONG: bool = B::BITS > 64;

    pub fn new(limit: u64) -> Self {
        Self { steps: 0, limit, depth: 0, scratch: Vec::new() }
    }

    #[inline]
    pub fn charge(&mut self, steps: u64) -> Result<(), Trouble> {
        self.steps += steps;
        if self.steps > self.limit { Err(Trouble::TooMuchWork) } else { Ok(()) }
    }

    #[inline(always)]
    pub fn add(&mut self, a: B, b: B) -> B {
        let is_a_term = |x: B| x.excludes_zero() || x.has_vanished();
        if Self::IS_LONG && is_a_term(a) && is_a_term(b) {
            self.depth = self.depth.max((a.upper().log2() - b.upper().log2()).abs());
        }
        a + b
    }

    #[inline]
    fn note_argument(&mut self, function: Function, x: B) {
        if Self::IS_LONG {
            self.depth = self.depth.max(scalar::depth(function, x));
        }
    }
}

/// What an operation may read.
pub struct Operands<'a, B> {
    pub arena: &'a Arena,
    pub values: &'a [DMatrix<B>],
    pub point: &'a Point,
}

impl<B: Ball> Operands<'_, B> {
    #[inline]
    fn matrix(&self, id: Id) -> &DMatrix<B> {
        &self.values[id.index()]
    }

    #[inline]
    fn entries(&self, id: Id) -> &[B] {
        self.matrix(id).as_slice()
    }

    #[inline]
    fn scalar(&self, id: Id) -> B {
        self.entries(id)[0]
    }

    #[inline]
    fn whole(&self, id: Id) -> Result<i64, Trouble> {
        scalar::whole(self.scalar(id))
    }

    /// Fills `out`, which has the result's shape.
    #[inline]
    pub fn compute(
        &self,
        op: &Op,
        out: &mut DMatrix<B>,
        meter: &mut Meter<B>,
    ) -> Result<(), Trouble> {
        match *op {
            Op::Add(a, b) if out.len() == 1 => out[0] = meter.add(self.scalar(a), self.scalar(b)),
            Op::Scale(a, b) if out.len() == 1 => out[0] = self.scalar(a) * self.scalar(b),
            Op::Neg(a) if out.len() == 1 => out[0] = -self.scalar(a),
            Op::Number(ref value) => {
                // The last of many digits is a small term too.
                meter.depth = meter.depth.max(value.numerator().bit_len() as i64 - ORDINARY_BITS);
                out[0] = B::rational(value);
            }
            Op::Pi => out[0] = B::pi(),
            Op::Size(dim) => out[0] = B::integer(self.point.dim(self.arena, dim)),
            Op::Symbol(symbol, ref indices) => {
                let drawn = self.point.drawn(symbol);
                let free = drawn.member(indices.iter().map(|&id| self.whole(id)))?;
                drawn.matrices.realise(free, out);
            }
            Op::Identity(_) => linear::set_identity(out),
            Op::Zero(_) => out.as_mut_slice().fill(B::ZERO),
            Op::Ones(_) => out.as_mut_slice().fill(B::ONE),
            Op::Add(a, b) => self.combine(a, b, out, |x, y| meter.add(x, y)),
            Op::Hadamard(a, b) => self.combine(a, b, out, |x, y| x * y),
            Op::Neg(a) => self.combine(a, a, out, |x, _| -x),
            Op::Scale(factor, a) => {
                let factor = self.scalar(factor);
                self.combine(a, a, out, |x, _| factor.times(x));
            }
            Op::Mul(a, b) => {
                meter.charge((out.len() * self.matrix(a).ncols()) as u64)?;
                linear::multiply(out, self.matrix(a), self.matrix(b));
            }
            Op::Inverse(a) if out.len() == 1 => out[0] = scalar::recip(self.scalar(a))?,
            Op::Inverse(a) => {
                meter.charge(cube(out))?;
                out.as_mut_slice().copy_from_slice(self.entries(a));
                linear::invert(out)?;
            }
            Op::Transpose(a) => {
                let (entries, cols) = (self.entries(a), out.ncols());
                tabulate(out, |row, col| entries[row * cols + col]);
            }
            Op::Power(base, exponent) => {
                power(self.matrix(base), self.scalar(exponent), out, meter)?
            }
            Op::Det(a) => {
                meter.charge(cube(self.matrix(a)) / 2)?;
                self.entries(a).clone_into(&mut meter.scratch);
                out[0] = linear::determinant(&mut meter.scratch, self.matrix(a).nrows());
            }
            Op::Trace(a) => {
                let diagonal = self.entries(a).iter().step_by(self.matrix(a).nrows() + 1);
                out[0] = diagonal.fold(B::ZERO, |sum, &entry| meter.add(sum, entry));
            }
            Op::Diag(a) => tabulate(out, |i, j| if i == j { self.entries(a)[i] } else { B::ZERO }),
            Op::Vec(a) => out.as_mut_slice().copy_from_slice(self.entries(a)),
            Op::Kronecker(a, b) => {
                let (a, b) = (self.matrix(a), self.matrix(b));
                let (rows, cols) = b.shape();
                tabulate(out, |i, j| a[(i / rows, j / cols)] * b[(i % rows, j % cols)]);
            }
            Op::Map(function, a) => {
                meter.charge(out.len() as u64 * scalar::cost::<B>(function))?;
                for (value, &x) in out.as_mut_slice().iter_mut().zip(self.entries(a)) {
                    meter.note_argument(function, x);
                    *value = scalar::apply(function, x)?;
                }
            }
            Op::Entry(a, row, col) => {
                let position = |id| Ok((self.whole(id)? - 1).try_into().unwrap_or(usize::MAX));
                let entry = self.matrix(a).get((position(row)?, position(col)?));
                out[0] = *entry.ok_or(Trouble::BadIndex)?;
            }
            Op::Blocks(ref rows) => self.blocks(rows, out),
            Op::Routine(routine, a) => routine::compute(routine, self.matrix(a), out, meter)?,
            Op::Delta(a, b) => out[0] = B::integer((self.whole(a)? == self.whole(b)?).into()),
            // Loops and their variables are the machine's work, and no program has a function or a complex value.
            Op::Var(_)
            | Op::Columns { .. }
            | Op::Sum(_)
            | Op::Product(_)
            | Op::Integral(_)
            | Op::Imaginary
            | Op::Part(..)
            | Op::Apply(_) => return Err(Trouble::Unsure),
        }
        Ok(())
    }

    #[inline]
    fn combine(&self, a: Id, b: Id, out: &mut DMatrix<B>, mut entry: impl FnMut(B, B) -> B) {
        let pairs = self.entries(a).iter().zip(self.entries(b));
        for (value, (&x, &y)) in out.as_mut_slice().iter_mut().zip(pairs) {
            *value = entry(x, y);
        }
    }

    fn blocks(&self, rows: &[Vec<Id>], out: &mut DMatrix<B>) {
        let mut top = 0;
        for row in rows {
            let mut left = 0;
            for block in row.iter().map(|&id| self.matrix(id)) {
                out.view_mut((top, left), block.shape()).copy_from(block);
                left += block.ncols();
            }
            top += self.matrix(row[0]).nrows();
        }
    }
}

fn cube<B>(square: &DMatrix<B>) -> u64 {
    (square.nrows() as u64).pow(3)
}

fn power<B: Ball>(
    base: &DMatrix<B>,
    exponent: B,
    out: &mut DMatrix<B>,
    meter: &mut Meter<B>,
) -> Result<(), Trouble> {
    let whole = exponent.as_integer();
    let products = whole.map(|n| 2 * u64::from(n.unsigned_abs().max(1).ilog2()));
    meter.note_argument(Function::Exp, exponent);
    if base.len() == 1 {
        meter.charge(products.unwrap_or(2 * scalar::cost::<B>(Function::Exp)))?;
        out[0] = scalar::power(base[0], exponent)?;
    } else {
        meter.charge(cube(base) * (1 + products.unwrap_or(60)))?;
        *out = match whole {
            Some(n) => linear::whole_power(base, n)?,
            None => spectral::real_power(base, exponent)?,
        };
    }
    Ok(())
}
