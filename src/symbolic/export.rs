//! Normal forms become expressions again, to be shown.

use rustc_hash::FxHashMap;

use super::algebra::Signs;
use super::algebra::poly::{Atom, Letter, Monomial, Poly, as_integer, is_negative};
use super::algebra::{Algebra, Call, Extent, Head, Kept, Matrix, Operand, Scalar, Shape};
use crate::expr::{self, Application, Arena, Dim, Function, Id, Op, Rational, VarId};

/// A copy of the arena, and the value's node in it. There is none if an extent is no size.
pub fn export(algebra: &Algebra, value: &Poly, shape: Shape) -> Option<(Arena, Id)> {
    let mut exporter = Exporter {
        algebra,
        arena: algebra.arena.clone(),
        variables: FxHashMap::default(),
        atoms: FxHashMap::default(),
        letters: FxHashMap::default(),
    };
    let id = exporter.poly(value, shape)?;
    Some((exporter.arena, id))
}

struct Exporter<'a> {
    algebra: &'a Algebra<'a>,
    arena: Arena,
    variables: FxHashMap<Atom, VarId>,
    atoms: FxHashMap<Atom, Id>,
    letters: FxHashMap<Letter, Id>,
}

impl Exporter<'_> {
    fn dim(&mut self, extent: Extent) -> Option<Dim> {
        let mut dim = expr::Polynomial::default();
        for (coefficient, monomial, _) in self.algebra.poly(extent).terms() {
            let mut term = expr::Polynomial::constant(as_integer(coefficient)?);
            for (atom, exponent) in monomial.powers() {
                let Scalar::Size(size) = *self.algebra.scalar(atom) else { return None };
                for _ in 0..as_integer(exponent)? {
                    term = term.times(&expr::Polynomial::size(size));
                }
            }
            dim = dim.plus(&term);
        }
        Some(self.arena.dim(dim))
    }

    fn shape(&mut self, shape: Shape) -> Option<expr::Shape> {
        Some(expr::Shape::new(self.dim(shape.rows)?, self.dim(shape.cols)?))
    }

    fn variable(&mut self, index: Atom) -> VarId {
        *self.variables.entry(index).or_insert_with(|| self.arena.fresh_var())
    }

    fn scalar(&mut self, value: Kept) -> Option<Id> {
        self.operand(Operand { value, shape: Shape::SCALAR })
    }

    fn operand(&mut self, operand: Operand) -> Option<Id> {
        self.poly(&self.algebra.poly(operand.value), operand.shape)
    }

    fn poly(&mut self, value: &Poly, shape: Shape) -> Option<Id> {
        let shape = self.shape(shape)?;
        let mut sum = self.arena.zero(shape);
        for (coefficient, monomial, word) in value.terms().rev() {
            let is_negative = is_negative(coefficient);
            let scalar =
                self.term(if is_negative { -coefficient } else { coefficient.clone() }, monomial)?;
            let term = match word.is_empty() {
                true => {
                    let identity = self.arena.identity(shape.rows);
                    self.arena.mul(scalar, identity)
                }
                false => {
                    let word = self.word(word)?;
                    self.arena.mul(scalar, word)
                }
            };
            sum = if is_negative { self.arena.sub(sum, term) } else { self.arena.add(sum, term) };
        }
        Some(sum)
    }

    fn term(&mut self, coefficient: Rational, monomial: &Monomial) -> Option<Id> {
        let mut product = self.arena.number(coefficient);
        let powers: Vec<_> = monomial.powers().collect();
        for (atom, exponent) in powers.into_iter().rev() {
            let power = match &*self.algebra.scalar(atom) {
                Scalar::Exp(term) => {
                    let exponent = self.term(exponent.clone(), term)?;
                    self.arena.exp(exponent)
                }
                _ => {
                    let (base, exponent) = (self.atom(atom)?, self.arena.number(exponent.clone()));
                    self.arena.power(base, exponent)
                }
            };
            product = self.arena.mul(product, power);
        }
        Some(product)
    }

    fn word(&mut self, word: &[Letter]) -> Option<Id> {
        let letters = word.iter().map(|&letter| self.letter(letter)).collect::<Option<Vec<_>>>()?;
        letters.into_iter().reduce(|product, letter| self.arena.mul(product, letter))
    }

    /// With a unit column at either end as the entry that it picks.
    fn chain(&mut self, mut word: &[Letter]) -> Option<Id> {
        let mut at = [self.arena.integer(1); 2];
        if let Matrix::Unit(row) = *self.algebra.matrix(word[0]) {
            (at[0], word) = (self.scalar(row)?, &word[1..]);
        }
        if let Matrix::Unit(col) = *self.algebra.matrix(word[word.len() - 1]) {
            (at[1], word) = (self.scalar(col)?, &word[..word.len() - 1]);
        }
        let matrix = self.word(word)?;
        Some(match *self.arena.op(matrix) {
            Op::Transpose(inner) => self.arena.entry(inner, at[1], at[0]),
            _ => self.arena.entry(matrix, at[0], at[1]),
        })
    }

    fn atom(&mut self, atom: Atom) -> Option<Id> {
        if let Some(&known) = self.atoms.get(&atom) {
            return Some(known);
        }
        let op = match &*self.algebra.scalar(atom) {
            Scalar::Pi => Op::Pi,
            Scalar::Prime(prime) => Op::Number(prime.clone()),
            Scalar::Size(size) => Op::Size(self.arena.size_dim(*size)),
            Scalar::Index(..) => Op::Var(self.variable(atom)),
            Scalar::Call(call) => {
                return self.call(call).inspect(|&id| _ = self.atoms.insert(atom, id));
            }
            Scalar::Chain(word) => return self.chain(word),
            Scalar::Sum(sum) => {
                return self.scalar(*sum).inspect(|&id| _ = self.atoms.insert(atom, id));
            }
            Scalar::Trace(word) => Op::Trace(self.word(word)?),
            Scalar::Det(matrix) => Op::Det(self.operand(*matrix)?),
            Scalar::Abs(inner) => Op::Map(Function::Abs, self.atom(*inner)?),
            Scalar::Ln(inner) => {
                let value = self.atom(*inner)?;
                let is_positive = self.algebra.facts(*inner).signs.within(Signs::NOT_NEGATIVE);
                Op::Map(
                    Function::Ln,
                    if is_positive { value } else { self.arena.map(Function::Abs, value) },
                )
            }
            Scalar::Exp(term) => Op::Map(Function::Exp, self.term(Rational::ONE, term)?),
            Scalar::WholePower(base, times) => Op::Power(self.scalar(*base)?, self.scalar(*times)?),
            Scalar::Delta(gap) => Op::Delta(self.scalar(*gap)?, self.arena.integer(0)),
        };
        let id = self.arena.make(op);
        self.atoms.insert(atom, id);
        Some(id)
    }

    fn call(&mut self, call: &Call) -> Option<Id> {
        let mut arguments =
            call.arguments.iter().map(|&a| self.operand(a)).collect::<Option<Vec<_>>>()?;
        let op = match call.head {
            Head::Symbol(symbol) => Op::Symbol(symbol, arguments),
            Head::DiagonalEntry(symbol) => {
                let at = arguments.pop()?;
                Op::Entry(self.arena.make(Op::Symbol(symbol, arguments)), at, at)
            }
            Head::Apply(function, order) => {
                let mut lists =
                    arguments.chunks((arguments.len() / (order + 1)).max(1)).map(<[Id]>::to_vec);
                let arguments = lists.next().unwrap_or_default();
                Op::Apply(Application { function, arguments, directions: lists.collect() })
            }
            Head::Function(function) => Op::Map(function, arguments[0]),
            Head::Power => Op::Power(arguments[0], arguments[1]),
            Head::Node(id) => {
                let values = self.algebra.arena.free_vars(id).iter().zip(arguments);
                return Some(
                    values.fold(id, |id, (&var, value)| self.arena.substitute_var(id, var, value)),
                );
            }
        };
        Some(self.arena.make(op))
    }

    fn letter(&mut self, letter: Letter) -> Option<Id> {
        let plain = Letter { transposed: false, ..letter };
        let id = match self.letters.get(&plain) {
            Some(&known) => known,
            None => self.matrix(plain)?,
        };
        self.letters.insert(plain, id);
        Some(if letter.transposed { self.arena.transpose(id) } else { id })
    }

    fn matrix(&mut self, letter: Letter) -> Option<Id> {
        let shape = self.algebra.shape(letter);
        let dims = self.shape(shape)?;
        let op = match &*self.algebra.matrix(letter) {
            Matrix::Call(call) => return self.call(call),
            Matrix::Ones => Op::Ones(dims),
            Matrix::Unit(position) => {
                let position = self.scalar(*position)?;
                return Some(self.arena.unit_vector(dims.rows, position));
            }
            Matrix::Block(parts, at) => {
                let mut blocks = Vec::new();
                for (position, &part) in parts.iter().enumerate() {
                    let block = expr::Shape::new(self.dim(part)?, dims.cols);
                    blocks.push(vec![if position == *at {
                        self.arena.identity(dims.cols)
                    } else {
                        self.arena.zero(block)
                    }]);
                }
                Op::Blocks(blocks)
            }
            Matrix::Diag(index, entry) => {
                let (var, entry) = (self.variable(*index), self.term(Rational::ONE, entry)?);
                Op::Diag(self.arena.column_of(var, dims.rows, entry))
            }
            Matrix::Columns(index, column) => Op::Columns {
                var: self.variable(*index),
                count: dims.cols,
                body: self.letter(*column)?,
            },
            Matrix::Series(index, body) => Op::Sum(expr::Series {
                var: self.variable(*index),
                from: self.arena.integer(1),
                to: self.scalar(self.algebra.extent_of(*index))?,
                body: self.operand(Operand { value: *body, shape })?,
            }),
            Matrix::Inverse(base) => Op::Inverse(self.operand(Operand { value: *base, shape })?),
            Matrix::Root(base, degree) => Op::Power(
                self.operand(Operand { value: *base, shape })?,
                self.arena.fraction(1, (*degree).into()),
            ),
            Matrix::Kronecker(a, b) => Op::Kronecker(self.operand(*a)?, self.operand(*b)?),
            Matrix::Vec(matrix) => Op::Vec(self.operand(*matrix)?),
        };
        Some(self.arena.make(op))
    }
}
