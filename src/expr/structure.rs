//! Kinds that are not drawn as they are, but built from ones that are.

use super::{Arena, Dim, Domain, Id, Shape};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Structure {
    Complex,
    Hermitian,
    Unitary,
    /// Real, with orthonormal columns.
    Orthonormal,
    /// Zero below the diagonal; it need not be square.
    Upper,
    Skew,
    /// Symmetric and idempotent, of any rank.
    Projection,
    /// Positive on the diagonal and zero elsewhere; it need not be square.
    Singular,
}

impl Structure {
    pub fn is_complex(self) -> bool {
        matches!(self, Self::Complex | Self::Hermitian | Self::Unitary)
    }

    pub fn is_square(self) -> bool {
        matches!(self, Self::Hermitian | Self::Unitary | Self::Skew | Self::Projection)
    }

    /// The kind as a step file declares it, given the sizes that are not one.
    pub fn kind(self, rows: Option<&str>, cols: Option<&str>) -> String {
        let (height, width) = (rows.unwrap_or("1"), cols.unwrap_or("1"));
        match (self, rows, cols) {
            (Self::Complex, None, None) => "complex".into(),
            (Self::Complex, _, None) => format!("complex vector({height})"),
            (Self::Complex, ..) => format!("complex matrix({height}, {width})"),
            (Self::Hermitian, ..) => format!("hermitian({height})"),
            (Self::Unitary, ..) => format!("unitary({height})"),
            (Self::Orthonormal, _, None) => format!("unit vector({height})"),
            (Self::Orthonormal, ..) => format!("orthonormal({height}, {width})"),
            (Self::Upper, ..) => format!("upper({height}, {width})"),
            (Self::Skew, ..) => format!("skew({height})"),
            (Self::Projection, ..) => format!("projection({height})"),
            (Self::Singular, ..) => format!("positive diagonal({height}, {width})"),
        }
    }

    /// A value of this structure, from the independent parts that `part` makes.
    pub fn build(
        self,
        arena: &mut Arena,
        shape: Shape,
        part: &mut dyn FnMut(&mut Arena, Domain, Shape) -> Id,
    ) -> Id {
        let column = Shape::column(shape.rows);
        match self {
            Self::Complex => {
                let [real, imaginary] = [(); 2].map(|()| part(arena, Domain::Real, shape));
                arena.complex(real, imaginary)
            }
            Self::Hermitian => {
                let real = part(arena, Domain::Symmetric, shape);
                let imaginary = Self::Skew.build(arena, shape, part);
                arena.complex(real, imaginary)
            }
            // Every unitary matrix is a diagonal one between two orthogonal ones.
            Self::Unitary => {
                let [left, right] = [(); 2].map(|()| part(arena, Domain::Orthogonal, shape));
                let slopes = part(arena, Domain::Real, column);
                let phases = arena.tabulate(column, |arena, row, _| {
                    let (one, slope) = (arena.integer(1), arena.component(slopes, row));
                    let ray = arena.complex(one, slope);
                    let mirrored = arena.conjugate(ray);
                    arena.div(ray, mirrored)
                });
                let phases = arena.diag(phases);
                let turned = arena.mul(left, phases);
                arena.mul(turned, right)
            }
            Self::Orthonormal => {
                let basis = part(arena, Domain::Orthogonal, Shape::square(shape.rows));
                if shape.is_square() {
                    return basis;
                }
                arena.make_room(shape.cols, shape.rows);
                arena.tabulate(shape, |arena, row, col| arena.entry(basis, row, col))
            }
            Self::Upper => {
                let dense = part(arena, Domain::Real, shape);
                let mask = arena.tabulate(shape, |arena, row, col| {
                    let (var, one) = (arena.fresh_var(), arena.integer(1));
                    let earlier = arena.var(var);
                    let is_row = arena.delta(earlier, row);
                    arena.sum(var, one, col, is_row)
                });
                arena.hadamard(mask, dense)
            }
            Self::Skew => {
                let dense = part(arena, Domain::Real, shape);
                let mirrored = arena.transpose(dense);
                arena.sub(dense, mirrored)
            }
            Self::Projection => {
                let basis = part(arena, Domain::Orthogonal, shape);
                let kept = Domain::Integer(arena.integer(0), arena.integer(1));
                let kept = part(arena, kept, column);
                let (kept, back) = (arena.diag(kept), arena.transpose(basis));
                let range = arena.mul(basis, kept);
                arena.mul(range, back)
            }
            Self::Singular => {
                let dense = part(arena, Domain::Positive, shape);
                let mask = arena.tabulate(shape, Arena::delta);
                arena.hadamard(mask, dense)
            }
        }
    }
}

impl Arena {
    /// Spares the trials on which `least` exceeds a free size, where that makes no circle of ranges.
    fn make_room(&mut self, least: Dim, size: Dim) {
        let is_free = |id| {
            let range = self.size(id);
            [range.low, range.high].iter().all(|&end| self.polynomial(end).as_constant().is_some())
        };
        if let Some(id) = self.polynomial(size).as_size()
            && self.size(id).low == Dim::ONE
            && self.polynomial(least).sizes().all(|other| other != id && is_free(other))
        {
            self.size_mut(id).low = least;
        }
    }
}
