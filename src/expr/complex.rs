//! Constructors of complex values, and of routines. The judges see only real values:
//! `calculus::make_real` splits the complex ones first.

use super::{Arena, Id, Op, Part, Routine, Shape};

impl Arena {
    pub fn imaginary_unit(&mut self) -> Id {
        self.intern(Op::Imaginary, Shape::SCALAR)
    }

    pub fn complex(&mut self, real: Id, imaginary: Id) -> Id {
        let unit = self.imaginary_unit();
        let imaginary = self.mul(unit, imaginary);
        self.add(real, imaginary)
    }

    pub fn part(&mut self, part: Part, a: Id) -> Id {
        match (part, self.op(a)) {
            (Part::Real | Part::Conjugate, _) if !self.is_complex(a) => a,
            (Part::Conjugate, &Op::Part(Part::Conjugate, inner)) => inner,
            _ => self.intern(Op::Part(part, a), self.shape(a)),
        }
    }

    pub fn real_part(&mut self, a: Id) -> Id {
        self.part(Part::Real, a)
    }

    pub fn imaginary_part(&mut self, a: Id) -> Id {
        self.part(Part::Imaginary, a)
    }

    pub fn conjugate(&mut self, a: Id) -> Id {
        self.part(Part::Conjugate, a)
    }

    /// The conjugate transpose.
    pub fn adjoint(&mut self, a: Id) -> Id {
        let conjugate = self.conjugate(a);
        self.transpose(conjugate)
    }

    /// The principal argument of a scalar.
    pub fn argument(&mut self, a: Id) -> Id {
        self.of_parts(Routine::Angle, a)
    }

    /// A routine of a scalar's two parts.
    pub fn of_parts(&mut self, routine: Routine, a: Id) -> Id {
        let parts = vec![self.real_part(a), self.imaginary_part(a)];
        let point = self.blocks(vec![parts]);
        self.routine(routine, point)
    }

    /// The inner product that is linear in `b`.
    pub fn hermitian_product(&mut self, a: Id, b: Id) -> Id {
        let conjugate = self.conjugate(a);
        self.inner_product(conjugate, b)
    }

    /// The sum of the entries' squared moduli.
    pub fn squared_norm(&mut self, a: Id) -> Id {
        let square = self.hermitian_product(a, a);
        self.real_part(square)
    }

    pub fn routine(&mut self, routine: Routine, a: Id) -> Id {
        let given = self.shape(a);
        let shape = match routine {
            Routine::Exp if given.is_scalar() => return self.exp(a),
            Routine::Exp => given,
            Routine::Angle | Routine::RealValue | Routine::Finite | Routine::Rank => Shape::SCALAR,
            Routine::ComplexDeterminant => Shape::column(self.fixed_dim(2)),
            Routine::Eigenvalues => Shape::column(given.rows),
            Routine::PseudoInverse => given.transposed(),
        };
        self.intern(Op::Routine(routine, a), shape)
    }

    /// One block of a matrix that is cut into two by two blocks of this shape, counted from 0.
    pub fn quarter(&mut self, whole: Id, shape: Shape, row: usize, col: usize) -> Id {
        let mut selector = |size, at: usize| {
            let mut blocks = vec![self.zero(Shape::square(size)); 2];
            blocks[at] = self.identity(size);
            self.blocks(vec![blocks])
        };
        let (left, right) = (selector(shape.rows, row), selector(shape.cols, col));
        let (band, right) = (self.mul(left, whole), self.transpose(right));
        self.mul(band, right)
    }
}
