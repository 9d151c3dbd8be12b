//! What a function under test is given, and what it may return.

use std::fmt;

use nalgebra::{DMatrix, DVector, Dim, Matrix, RawStorage};

use crate::declare::canonical_name;
use crate::expr::Arena;
use crate::judge::{self, Number, Value};
use crate::numeric::Point;

/// The values of a model's sizes and symbols in one trial.
///
/// A name is LaTeX, in any spelling: `\mathbf{x}` and `\bm x` are one name.
///
/// # Panics
///
/// Each method panics if the name is not declared, or its value has another shape.
pub struct Inputs<'a> {
    pub(super) arena: &'a Arena,
    pub(super) point: &'a Point,
}

impl Inputs<'_> {
    /// The value of a size, such as `N`.
    #[track_caller]
    pub fn size(&self, name: &str) -> usize {
        let canonical = canonical_name(name);
        let is_named = |own: &str| own == name || Some(own) == canonical.as_deref();
        match self.arena.sizes().find(|(_, size)| is_named(&size.name)) {
            Some((id, _)) => self.point.size(id).max(0) as usize,
            None => panic!("`{name}` is not a size of the model"),
        }
    }

    /// The value of a scalar.
    #[track_caller]
    pub fn scalar(&self, name: &str) -> f64 {
        let value = self.matrix(name);
        assert!(value.len() == 1, "`{name}` is not a scalar");
        value[0]
    }

    /// The value of a vector.
    #[track_caller]
    pub fn vector(&self, name: &str) -> DVector<f64> {
        let value = self.matrix(name);
        assert!(value.ncols() == 1, "`{name}` is not a vector");
        value.column(0).into_owned()
    }

    /// The value of a matrix; a vector has one column, and a scalar is 1×1.
    #[track_caller]
    pub fn matrix(&self, name: &str) -> DMatrix<f64> {
        let (mut members, is_family) = self.members(name);
        assert!(!is_family, "`{name}` is a family: use `Inputs::family`");
        members.swap_remove(0)
    }

    /// The members of a family, named as it was declared (`y_n`). The last index runs fastest.
    #[track_caller]
    pub fn family(&self, name: &str) -> Vec<DMatrix<f64>> {
        let (members, is_family) = self.members(name);
        assert!(is_family, "`{name}` is not a family");
        members
    }

    #[track_caller]
    fn members(&self, name: &str) -> (Vec<DMatrix<f64>>, bool) {
        let canonical = canonical_name(name);
        let is_named = |own: &str| own == name || Some(own) == canonical.as_deref();
        let Some((id, symbol)) = self.arena.symbols().find(|(_, symbol)| is_named(&symbol.name))
        else {
            let known: Vec<_> =
                self.arena.symbols().map(|(_, known)| known.name.as_str()).collect();
            panic!("`{name}` is not a symbol of the model, which has: {}", known.join(", "));
        };
        let drawn = self.point.drawn(id);
        let members = drawn.members().map(|(_, free)| drawn.matrices.nearest(free));
        (members.collect(), !symbol.family.is_empty())
    }
}

/// One line for each size and symbol.
impl fmt::Debug for Inputs<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (id, size) in self.arena.sizes() {
            writeln!(formatter, "  {} = {}", size.name, self.point.size(id))?;
        }
        let row = |numbers: &Vec<Number>| {
            format!("[{}]", numbers.iter().map(|n| n.text.as_str()).collect::<Vec<_>>().join(", "))
        };
        let symbols: Vec<_> = self.arena.symbols().map(|(id, _)| id).collect();
        for (name, value) in judge::values(self.arena, self.point, &symbols) {
            let text = match value {
                Value::Scalar(number) => number.text,
                Value::Vector(numbers) => row(&numbers),
                Value::Matrix(rows) => {
                    format!("[{}]", rows.iter().map(row).collect::<Vec<_>>().join(", "))
                }
            };
            writeln!(formatter, "  {name} = {text}")?;
        }
        Ok(())
    }
}

/// What a function under test may return: an `f64`, or any nalgebra matrix or vector of them.
pub trait Output {
    /// The value as a matrix; a scalar is 1×1.
    fn into_matrix(self) -> DMatrix<f64>;
}

impl Output for f64 {
    fn into_matrix(self) -> DMatrix<f64> {
        DMatrix::from_element(1, 1, self)
    }
}

impl<R: Dim, C: Dim, S: RawStorage<f64, R, C>> Output for Matrix<f64, R, C, S> {
    fn into_matrix(self) -> DMatrix<f64> {
        DMatrix::from_iterator(self.nrows(), self.ncols(), self.iter().copied())
    }
}
