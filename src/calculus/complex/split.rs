//! The real and the imaginary part of each operation.

use rustc_hash::FxHashMap;

use crate::calculus::Rewritten;
use crate::calculus::formula::{entrywise, formula};
use crate::expr::{Arena, Domain, Function, Id, Op, Part, Routine, Series, Shape};

/// Whole powers up to this are multiplied out, which the prover can follow.
const LARGEST_EXPANDED_POWER: i64 = 16;

/// A real and an imaginary part.
type Parts = [Id; 2];

pub struct Splitter<'a> {
    pub arena: &'a mut Arena,
    known: FxHashMap<Id, Parts>,
}

impl<'a> Splitter<'a> {
    pub fn new(arena: &'a mut Arena) -> Self {
        Self { arena, known: FxHashMap::default() }
    }

    pub fn parts(&mut self, root: Id) -> Rewritten<Parts> {
        for id in self.arena.reachable(&[root]) {
            if !self.known.contains_key(&id) {
                let parts = self.split(id)?;
                self.known.insert(id, parts);
            }
        }
        Ok(self.known[&root])
    }

    fn real(&mut self, value: Id) -> Parts {
        [value, self.arena.zero(self.arena.shape(value))]
    }

    fn is_real(&self, id: Id) -> bool {
        self.arena.is_zero(self.known[&id][1])
    }

    fn split(&mut self, id: Id) -> Rewritten<Parts> {
        let op = self.arena.op(id).clone();
        match op {
            Op::Imaginary => return Ok([self.arena.integer(0), self.arena.integer(1)]),
            Op::Part(part, a) => {
                let [real, imaginary] = self.known[&a];
                return Ok(match part {
                    Part::Real => self.real(real),
                    Part::Imaginary => self.real(imaginary),
                    Part::Conjugate => [real, self.arena.neg(imaginary)],
                });
            }
            // An even power of a modulus needs no root, which has no ball at zero.
            Op::Power(base, exponent)
                if let Op::Map(Function::Abs, a) = *self.arena.op(base)
                    && self.arena.is_complex(a)
                    && let Some(n) = self.arena.as_integer(exponent).filter(|n| n % 2 == 0) =>
            {
                let square = self.squared_modulus(self.known[&a]);
                let power = self.arena.powi(square, n / 2);
                return Ok(self.real(power));
            }
            _ => {}
        }
        // `(i^2)^{1/2}` is complex, though its base has lost its imaginary part.
        let is_real = |&child: &Id| !self.arena.is_complex(child);
        if op.children().iter().all(is_real) && !self.arena.is_built(&op) {
            let same = self.arena.make(op.map(|child| self.known[&child][0]));
            return Ok(self.real(same));
        }
        match op {
            Op::Add(..) | Op::Neg(_) | Op::Transpose(_) | Op::Trace(_) | Op::Diag(_) => {
                self.linear(&op, None)
            }
            Op::Vec(_) | Op::Blocks(_) | Op::Columns { .. } => self.linear(&op, None),
            Op::Entry(..) => self.linear(&op, Some(0)),
            Op::Sum(_) | Op::Integral(_) => self.linear(&op, Some(op.children().len() - 1)),
            Op::Scale(a, b) | Op::Mul(a, b) => Ok(self.bilinear(a, b, Arena::mul)),
            Op::Kronecker(a, b) => Ok(self.bilinear(a, b, Arena::kronecker)),
            Op::Hadamard(a, b) => Ok(self.bilinear(a, b, Arena::hadamard)),
            Op::Inverse(a) => Ok(self.inverse(a)),
            Op::Power(base, exponent) => self.power(base, exponent),
            Op::Det(a) => {
                let both = self.arena.blocks(vec![self.known[&a].to_vec()]);
                let arena = &mut *self.arena;
                let parts = arena.routine(Routine::ComplexDeterminant, both);
                Ok([formula!(arena, component(parts, 1)), formula!(arena, component(parts, 2))])
            }
            Op::Product(Series { var, from, to, body }) => {
                let (from, to) = (self.real_value(from)?, self.real_value(to)?);
                Ok(self.as_real_matrix(body, |arena, body| arena.product(var, from, to, body)))
            }
            Op::Map(function, a) => self.function(function, a),
            Op::Routine(routine, a) => Ok(self.routine(routine, a)),
            Op::Apply(_) => Err("an arbitrary function has complex values".into()),
            _ => Err("an index is complex".into()),
        }
    }

    fn real_value(&self, id: Id) -> Rewritten<Id> {
        let reason = "an index, a limit or the exponent of a matrix is complex";
        self.is_real(id).then(|| self.known[&id][0]).ok_or_else(|| reason.into())
    }

    /// An operation that is linear in all its children, or in one while the others are real.
    fn linear(&mut self, op: &Op, only: Option<usize>) -> Rewritten<Parts> {
        let is_linear = |at: usize| only.is_none_or(|only| only == at);
        for (_, &child) in op.children().iter().enumerate().filter(|(at, _)| !is_linear(*at)) {
            self.real_value(child)?;
        }
        Ok([0, 1].map(|part| {
            let (mut at, mut is_zero) = (0, true);
            let op = op.map(|child| {
                let value = self.known[&child][if is_linear(at) { part } else { 0 }];
                is_zero &= !is_linear(at) || self.arena.is_zero(value);
                at += 1;
                value
            });
            let value = self.arena.make(op);
            if is_zero { self.arena.zero(self.arena.shape(value)) } else { value }
        }))
    }

    fn bilinear(&mut self, a: Id, b: Id, times: fn(&mut Arena, Id, Id) -> Id) -> Parts {
        self.product(self.known[&a], self.known[&b], times)
    }

    fn product(
        &mut self,
        [a, b]: Parts,
        [c, d]: Parts,
        times: fn(&mut Arena, Id, Id) -> Id,
    ) -> Parts {
        let arena = &mut *self.arena;
        let [ac, bd, ad, bc] = [(a, c), (b, d), (a, d), (b, c)].map(|(x, y)| {
            let product = times(arena, x, y);
            let is_zero = arena.is_zero(x) || arena.is_zero(y);
            if is_zero { arena.zero(arena.shape(product)) } else { product }
        });
        [arena.sub(ac, bd), arena.add(ad, bc)]
    }

    /// Of each entry.
    fn squared_modulus(&mut self, [x, y]: Parts) -> Id {
        let conjugate = [x, self.arena.neg(y)];
        self.product([x, y], conjugate, Arena::hadamard)[0]
    }

    /// `X + iY` as the real matrix `[X, -Y; Y, X]`, which has the same sums, products and inverses.
    fn embedded(&mut self, id: Id) -> Id {
        let [x, y] = self.known[&id];
        let minus_y = self.arena.neg(y);
        self.arena.blocks(vec![vec![x, minus_y], vec![y, x]])
    }

    fn as_real_matrix(&mut self, id: Id, function: impl FnOnce(&mut Arena, Id) -> Id) -> Parts {
        let (shape, embedded) = (self.arena.shape(id), self.embedded(id));
        let value = function(self.arena, embedded);
        let is_flipped = self.arena.shape(value) != self.arena.shape(embedded);
        let shape = if is_flipped { shape.transposed() } else { shape };
        [0, 1].map(|row| self.arena.quarter(value, shape, row, 0))
    }

    fn inverse(&mut self, a: Id) -> Parts {
        if !self.arena.is_scalar(a) {
            return self.as_real_matrix(a, Arena::inverse);
        }
        self.reciprocal(self.known[&a])
    }

    fn reciprocal(&mut self, [x, y]: Parts) -> Parts {
        if self.arena.is_zero(x) {
            let arena = &mut *self.arena;
            return [x, formula!(arena, neg(inverse(y)))];
        }
        let square = self.squared_modulus([x, y]);
        let (scale, conjugate) = (self.arena.inverse(square), [x, self.arena.neg(y)]);
        let scale = self.real(scale);
        self.product(scale, conjugate, Arena::mul)
    }

    fn power(&mut self, base: Id, exponent: Id) -> Rewritten<Parts> {
        let is_scalar = self.arena.is_scalar(base);
        match self.arena.as_integer(exponent) {
            Some(n @ 2..=LARGEST_EXPANDED_POWER) => return Ok(self.repeated(self.known[&base], n)),
            Some(n) if is_scalar && (-LARGEST_EXPANDED_POWER..0).contains(&n) => {
                let power = self.repeated(self.known[&base], -n);
                return Ok(self.reciprocal(power));
            }
            _ => {}
        }
        let is_whole = is_whole(self.arena, exponent);
        let arena = &mut *self.arena;
        let value = match *arena.op(base) {
            Op::Map(Function::Exp, a) if is_scalar && (is_whole || !arena.is_complex(a)) => {
                formula!(arena, exp(mul(exponent, a)))
            }
            _ if is_scalar && !is_whole => {
                let logarithm = logarithm(arena, base);
                formula!(arena, exp(mul(exponent, logarithm)))
            }
            _ => {
                let exponent = self.real_value(exponent)?;
                return Ok(self.as_real_matrix(base, |arena, base| arena.power(base, exponent)));
            }
        };
        self.parts(value)
    }

    fn repeated(&mut self, base: Parts, count: i64) -> Parts {
        if count == 1 {
            return base;
        }
        let half = self.repeated(base, count / 2);
        let square = self.product(half, half, Arena::mul);
        if count % 2 == 0 { square } else { self.product(square, base, Arena::mul) }
    }

    fn function(&mut self, function: Function, z: Id) -> Rewritten<Parts> {
        let [x, y] = self.known[&z];
        if function == Function::Abs {
            let square = self.squared_modulus([x, y]);
            let modulus = entrywise(self.arena, square, Arena::sqrt);
            return Ok(self.real(modulus));
        }
        let arena = &mut *self.arena;
        let i = arena.imaginary_unit();
        let value = match function {
            Function::Exp => {
                let turn = [formula!(arena, cos(y)), formula!(arena, sin(y))];
                if arena.is_zero(x) {
                    return Ok(turn);
                }
                return Ok(turn.map(|part| formula!(arena, hadamard(exp(x), part))));
            }
            Function::Cos => formula!(arena, half(add(exp(mul(i, z)), exp(neg(mul(i, z)))))),
            Function::Sin => {
                formula!(arena, half(mul(i, sub(exp(neg(mul(i, z))), exp(mul(i, z))))))
            }
            Function::Ln => entrywise(arena, z, logarithm),
            Function::Sign => entrywise(arena, z, |arena, z| formula!(arena, div(z, abs(z)))),
            Function::Atan => entrywise(arena, z, |arena, z| {
                formula!(arena, half(mul(i, sub(ln(sub(1, mul(i, z))), ln(add(1, mul(i, z)))))))
            }),
            _ => return Err("derivcheck computes special functions only of real numbers".into()),
        };
        self.parts(value)
    }

    /// The real matrix has each eigenvalue twice, and twice the rank.
    fn routine(&mut self, routine: Routine, a: Id) -> Parts {
        if matches!(routine, Routine::Exp | Routine::PseudoInverse) {
            return self.as_real_matrix(a, |arena, a| arena.routine(routine, a));
        }
        let embedded = self.embedded(a);
        let arena = &mut *self.arena;
        let twice = arena.routine(routine, embedded);
        let value = match routine {
            Routine::Eigenvalues => arena
                .tabulate(Shape::column(arena.shape(a).rows), |arena, row, _| {
                    formula!(arena, component(twice, mul(2, row)))
                }),
            _ => formula!(arena, half(twice)),
        };
        self.real(value)
    }
}

/// The principal logarithm of a scalar, which may be real and negative.
fn logarithm(arena: &mut Arena, z: Id) -> Id {
    let is_positive = match arena.op(z) {
        Op::Number(value) => *value > 0.into(),
        Op::Symbol(symbol, _) => arena.symbol(*symbol).domain == Domain::Positive,
        op => matches!(op, Op::Pi | Op::Size(_)),
    };
    if is_positive {
        return arena.ln(z);
    }
    formula!(arena, complex(half(ln(squared_norm(z))), argument(z)))
}

/// Whether the exponent is plainly a whole number. A variable that is named by its depth is an index.
fn is_whole(arena: &Arena, exponent: Id) -> bool {
    arena.reachable(&[exponent]).into_iter().all(|id| match arena.op(id) {
        Op::Number(value) => value.is_int(),
        Op::Var(var) => !arena.is_fresh(*var),
        Op::Symbol(symbol, _) => matches!(arena.symbol(*symbol).domain, Domain::Integer(..)),
        op => matches!(op, Op::Size(_) | Op::Add(..) | Op::Neg(_) | Op::Scale(..)),
    })
}
