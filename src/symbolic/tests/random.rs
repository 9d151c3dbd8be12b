//! Random expressions that are well shaped, over symbols of every kind.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::expr::{
    Application, Arena, Dim, Domain, Function, Id, Op, Shape, Size, Symbol, SymbolId, VarId,
};

pub struct Generator {
    pub arena: Arena,
    pub rng: ChaCha8Rng,
    /// Two sizes, the number two, and one.
    dims: Vec<Dim>,
    /// The variables in scope, each with the size that it does not exceed.
    indices: Vec<(Id, Dim)>,
    /// Earlier parts are used again, so that they meet and cancel.
    parts: Vec<Id>,
}

impl Generator {
    pub fn new(seed: u64) -> Self {
        let mut arena = Arena::default();
        let (two, four) = (arena.fixed_dim(2), arena.fixed_dim(4));
        let [m, n] = ["M", "N"].map(|name| {
            let size = arena.add_size(Size {
                name: name.into(),
                low: Dim::ONE,
                high: four,
                is_open: false,
            });
            arena.size_dim(size)
        });
        let (dims, rng) = (vec![m, m, m, n, n, two, Dim::ONE], ChaCha8Rng::seed_from_u64(seed));
        Self { arena, rng, dims, indices: Vec::new(), parts: Vec::new() }
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).unwrap()
    }

    fn dim(&mut self) -> Dim {
        *self.dims.choose(&mut self.rng).unwrap()
    }

    pub fn shape(&mut self) -> Shape {
        let (rows, cols) = (self.dim(), self.dim());
        self.pick(&[Shape::SCALAR, Shape::SCALAR, Shape::square(rows), Shape::new(rows, cols)])
    }

    pub fn expression(&mut self, shape: Shape, depth: u32) -> Id {
        let fits = |id: &Id| self.arena.shape(*id) == shape;
        let reusable: Vec<Id> = self.parts.iter().copied().filter(fits).collect();
        if !reusable.is_empty() && self.rng.random_ratio(1, 4) {
            return self.pick(&reusable);
        }
        let id = match (depth, self.rng.random_range(0..10)) {
            (0, _) => self.leaf(shape),
            (_, 0..4) if shape.is_scalar() => self.scalar(depth - 1),
            (_, 0..5) if shape.is_square() => self.square(shape, depth - 1),
            _ => self.general(shape, depth - 1),
        };
        assert_eq!(self.arena.shape(id), shape);
        if self.arena.free_vars(id).is_empty() {
            self.parts.push(id);
        }
        id
    }

    fn symbol(
        &mut self,
        stem: &str,
        domain: Domain,
        shape: Shape,
        family: Option<Dim>,
    ) -> SymbolId {
        let range = family.map_or(String::new(), |dim| self.arena.show_dim(dim));
        let name = format!("{stem}{}{range}", self.arena.show_shape(shape));
        let known = self.arena.symbols().find(|(_, it)| it.name == name).map(|(id, _)| id);
        known.unwrap_or_else(|| {
            let mut symbol = Symbol::new(name, domain, shape);
            symbol
                .family
                .extend(family.map(|dim| (self.arena.integer(1), self.arena.size_value(dim))));
            self.arena.add_symbol(symbol)
        })
    }

    fn leaf(&mut self, shape: Shape) -> Id {
        let [zero, one] = [0, 1].map(|value| self.arena.integer(value));
        let mut kinds = vec![("a", Domain::Real), ("b", Domain::Real), ("h", Domain::Positive)];
        if shape.is_scalar() {
            kinds.extend([("t", Domain::Interval(zero, one)), ("z", Domain::Integer(zero, one))]);
        } else if shape.is_column() {
            kinds.push(("p", Domain::Simplex));
        } else if shape.is_square() {
            kinds.extend([("S", Domain::Symmetric), ("P", Domain::Spd), ("R", Domain::Spd)]);
            kinds.extend([("D", Domain::Diagonal), ("L", Domain::PositiveDiagonal)]);
            kinds.extend([("T", Domain::Lower), ("Q", Domain::Orthogonal)]);
        }
        let (stem, domain) = self.pick(&kinds);
        match (self.rng.random_range(0..10), self.indices.choose(&mut self.rng).copied()) {
            (0, _) if shape.is_scalar() => self.whole(),
            (0, _) => self.arena.ones(shape),
            (1, _) if shape.is_scalar() => self.fraction(),
            (1, _) if shape.is_square() => self.arena.identity(shape.rows),
            (2..7, Some((index, dim))) => {
                let symbol = self.symbol(stem, domain, shape, Some(dim));
                self.arena.make(Op::Symbol(symbol, vec![index]))
            }
            _ => {
                let symbol = self.symbol(stem, domain, shape, None);
                self.arena.value_of(symbol)
            }
        }
    }

    fn fraction(&mut self) -> Id {
        let (above, below) =
            self.pick(&[(-1, 1), (2, 1), (-2, 1), (3, 1), (1, 2), (-1, 2), (3, 2)]);
        self.arena.fraction(above, below)
    }

    /// A position among so many, now and then just outside them.
    fn position(&mut self, dim: Dim) -> Id {
        let (one, last) = (self.arena.integer(1), self.arena.size_value(dim));
        let stem = format!("{}{}", self.pick(&["k", "l"]), self.arena.show_dim(dim));
        let symbol = self.symbol(&stem, Domain::Integer(one, last), Shape::SCALAR, None);
        let mut choices = vec![one, last, self.arena.value_of(symbol)];
        let running = self.indices.iter().filter(|(_, range)| *range == dim);
        choices.extend(running.flat_map(|(index, _)| [*index; 5]));
        let position = self.pick(&choices);
        self.nudged(position, 10)
    }

    fn whole(&mut self) -> Id {
        let dim = self.dim();
        let position = self.position(dim);
        self.nudged(position, 3)
    }

    fn nudged(&mut self, whole: Id, odds: u32) -> Id {
        let step = if self.rng.random_ratio(1, odds) { self.pick(&[-2, -1, -1, 1]) } else { 0 };
        let step = self.arena.integer(step);
        self.arena.add(whole, step)
    }

    fn bound(&mut self, dim: Dim, shape: Shape, depth: u32) -> (VarId, Id) {
        let var = self.arena.fresh_var();
        self.indices.push((self.arena.var(var), dim));
        let body = self.expression(shape, depth);
        self.indices.pop();
        (var, body)
    }

    fn series(&mut self, shape: Shape, depth: u32, is_product: bool) -> Id {
        let dim = self.dim();
        let mut ends = [self.arena.integer(1), self.arena.size_value(dim)];
        for end in &mut ends {
            *end = if self.rng.random_ratio(1, 6) { self.position(dim) } else { *end };
            *end = self.nudged(*end, 6);
        }
        let (var, body) = self.bound(dim, shape, depth);
        let make = if is_product { Arena::product } else { Arena::sum };
        make(&mut self.arena, var, ends[0], ends[1], body)
    }

    fn general(&mut self, shape: Shape, depth: u32) -> Id {
        let inner = self.dim();
        let (left, right) = (Shape::new(shape.rows, inner), Shape::new(inner, shape.cols));
        let (operation, shapes): (fn(&mut Arena, Id, Id) -> Id, _) =
            match self.rng.random_range(0..20) {
                0..3 => (Arena::add, [shape; 2]),
                3..5 => (Arena::sub, [shape; 2]),
                5..10 => (Arena::mul, [left, right]),
                10..12 => (Arena::mul, [Shape::SCALAR, shape]),
                12 => (Arena::hadamard, [shape; 2]),
                13..16 => return self.series(shape, depth, false),
                16 => return self.through_a_larger_size(shape, depth),
                17 => {
                    let (var, body) = self.bound(shape.cols, Shape::column(shape.rows), depth);
                    return self.arena.columns(var, shape.cols, body);
                }
                18 => return self.function(shape, depth),
                _ => {
                    let flipped = self.expression(shape.transposed(), depth);
                    return self.arena.transpose(flipped);
                }
            };
        let [a, b] = shapes.map(|shape| self.expression(shape, depth));
        operation(&mut self.arena, a, b)
    }

    /// A product through a sum or a product of two sizes: of blocks, or of Kronecker products.
    fn through_a_larger_size(&mut self, shape: Shape, depth: u32) -> Id {
        let (first, second, depth) = (self.dim(), self.dim(), depth.min(1));
        let part = |this: &mut Self, rows, cols| this.expression(Shape::new(rows, cols), depth);
        let (left, mut middle, right);
        if self.rng.random() {
            let row = vec![part(self, shape.rows, first), part(self, shape.rows, second)];
            let grid = [first, second]
                .map(|rows| [first, second].map(|cols| part(self, rows, cols)).to_vec());
            let column = [first, second].map(|rows| vec![part(self, rows, shape.cols)]);
            [left, middle, right] =
                [vec![row], grid.into(), column.into()].map(|it| self.arena.blocks(it));
        } else {
            let pairs = [
                [part(self, shape.rows, first), part(self, Dim::ONE, second)],
                [part(self, first, first), part(self, second, second)],
                [part(self, first, Dim::ONE), part(self, second, shape.cols)],
            ];
            let [a, b, c] = pairs.map(|[a, b]| self.arena.kronecker(a, b));
            let stacked = part(self, second, first);
            (left, middle, right) =
                (a, b, if shape.is_column() { self.arena.vec(stacked) } else { c });
        }
        let operation = self.pick(&[Arena::transpose, Arena::inverse, Arena::det, Arena::trace]);
        middle = operation(&mut self.arena, middle);
        let product = self.arena.mul(left, middle);
        self.arena.mul(product, right)
    }

    fn square(&mut self, shape: Shape, depth: u32) -> Id {
        let base = self.expression(shape, depth);
        match self.rng.random_range(0..12) {
            0..3 => self.arena.inverse(base),
            3..6 => {
                let update = Shape::new(shape.rows, self.dim());
                let [u, v] = [update; 2].map(|shape| self.expression(shape, 0));
                let v = self.arena.transpose(v);
                let outer = self.arena.mul(u, v);
                let sum = self.arena.add(base, outer);
                self.arena.inverse(sum)
            }
            6 | 7 => {
                let exponent = self.fraction();
                self.arena.power(base, exponent)
            }
            8 => {
                let exponent = self.whole();
                self.arena.power(base, exponent)
            }
            9 => {
                let outer = self.expression(shape, 0);
                let other = self.pick(&[Arena::transpose, Arena::inverse])(&mut self.arena, outer);
                let product = self.arena.mul(outer, base);
                self.arena.mul(product, other)
            }
            10 => self.series(shape, depth, true),
            _ => {
                let column = self.expression(Shape::column(shape.rows), depth);
                self.arena.diag(column)
            }
        }
    }

    fn scalar(&mut self, depth: u32) -> Id {
        let (rows, cols) = (self.dim(), self.dim());
        match self.rng.random_range(0..14) {
            0..5 => {
                let matrix = self.expression(Shape::square(rows), depth);
                self.pick(&[Arena::det, Arena::trace])(&mut self.arena, matrix)
            }
            5..8 => {
                let matrix = self.expression(Shape::new(rows, cols), depth);
                let (row, col) = (self.position(rows), self.position(cols));
                self.arena.entry(matrix, row, col)
            }
            8 => {
                let (a, b) = (self.position(rows), self.position(rows));
                self.arena.delta(a, b)
            }
            9 => {
                let [base, exponent] =
                    [depth, 0].map(|depth| self.expression(Shape::SCALAR, depth));
                self.arena.power(base, exponent)
            }
            10 => self.derivative(Shape::column(rows), depth),
            _ => self.function(Shape::SCALAR, depth),
        }
    }

    fn function(&mut self, shape: Shape, depth: u32) -> Id {
        use Function::{Abs, Atan, Cos, Exp, Ln, LnGamma, Polygamma, Sign, Sin};
        let function =
            self.pick(&[Exp, Exp, Ln, Ln, Abs, Abs, Sign, Sin, Cos, Atan, LnGamma, Polygamma(1)]);
        let argument = self.expression(shape, depth);
        self.arena.map(function, argument)
    }

    /// Of an arbitrary function, of order zero to two.
    fn derivative(&mut self, of: Shape, depth: u32) -> Id {
        let stem = format!("f{}:", self.arena.show_shape(of));
        let function = self.symbol(&stem, Domain::Real, Shape::SCALAR, None);
        let arguments = vec![self.expression(of, depth.min(1))];
        let order = self.rng.random_range(0..3);
        let directions = (0..order).map(|_| vec![self.expression(of, depth.min(1))]).collect();
        self.arena.make(Op::Apply(Application { function, arguments, directions }))
    }
}
