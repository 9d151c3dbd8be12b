//! Recognising polynomials, and opening the logarithms and inverses that hide them.

use rustc_hash::FxHashMap;

use super::formula::formula;
use crate::expr::{Arena, Function, Id, Op, Rational, Series, SymbolId};

/// How deeply a product is followed when it is opened or split.
pub const MAX_DEPTH: usize = 200;

/// Degrees of nodes as polynomials in some atoms, which are functions of one symbol or family.
pub struct Degrees {
    symbol: SymbolId,
    /// With none, the symbol itself is the atom.
    atoms: Vec<Id>,
    known: FxHashMap<Id, Option<u32>>,
}

impl Degrees {
    pub fn new(symbol: SymbolId, atoms: &[Id]) -> Self {
        Self { symbol, atoms: atoms.to_vec(), known: FxHashMap::default() }
    }

    /// A bound on the degree; `None` for what depends on the symbol in another way.
    pub fn of(&mut self, arena: &Arena, id: Id) -> Option<u32> {
        let mut pending = vec![(id, false)];
        while let Some((node, is_ready)) = pending.pop() {
            if is_ready {
                self.known.insert(node, self.next(arena, node));
            } else if !arena.may_mention(node, self.symbol) {
                self.known.insert(node, Some(0));
            } else if !self.known.contains_key(&node) {
                pending.push((node, true));
                pending.extend(arena.op(node).children().into_iter().map(|child| (child, false)));
            }
        }
        self.known[&id]
    }

    pub fn is_constant(&mut self, arena: &Arena, id: Id) -> bool {
        self.of(arena, id) == Some(0)
    }

    fn next(&self, arena: &Arena, id: Id) -> Option<u32> {
        let degree = |child: Id| self.known[&child];
        let constant = |children: &[Id]| children.iter().all(|&child| degree(child) == Some(0));
        let op = arena.op(id);
        let children = op.children();
        match *op {
            _ if self.atoms.contains(&id) => Some(1),
            Op::Symbol(symbol, _) if symbol == self.symbol => {
                (self.atoms.is_empty() && constant(&children)).then_some(1)
            }
            _ if constant(&children) => Some(0),
            Op::Add(..)
            | Op::Neg(_)
            | Op::Transpose(_)
            | Op::Trace(_)
            | Op::Diag(_)
            | Op::Vec(_)
            | Op::Blocks(_)
            | Op::Columns { .. } => {
                children.iter().try_fold(0, |most, &child| Some(degree(child)?.max(most)))
            }
            Op::Scale(a, b) | Op::Mul(a, b) | Op::Kronecker(a, b) | Op::Hadamard(a, b) => {
                degree(a)?.checked_add(degree(b)?)
            }
            Op::Entry(a, row, col) if constant(&[row, col]) => degree(a),
            Op::Sum(Series { from, to, body, .. }) if constant(&[from, to]) => degree(body),
            Op::Power(base, exponent) => {
                degree(base)?.checked_mul(arena.as_integer(exponent)?.try_into().ok()?)
            }
            _ => None,
        }
    }
}

/// A bound on the degree of `root` in a symbol or family, if it is a polynomial.
pub fn degree(arena: &mut Arena, symbol: SymbolId, root: Id) -> Option<u32> {
    let opened = Opener::new(symbol).open(arena, root);
    Degrees::new(symbol, &[]).of(arena, opened)
}

/// Rewrites what depends on one symbol, so that `ln(c exp(q))` shows as `ln c + q`, and
/// `(c x⁻¹)⁻¹` as `x / c`. The result may be undefined in more places, but never differs.
pub struct Opener {
    degrees: Degrees,
}

impl Opener {
    pub fn new(symbol: SymbolId) -> Self {
        Self { degrees: Degrees::new(symbol, &[]) }
    }

    pub fn open(&mut self, arena: &mut Arena, root: Id) -> Id {
        arena.rewrite(root, |arena, op| match *op {
            Op::Map(Function::Ln, a) if arena.is_scalar(a) && !arena.is_complex(a) => {
                Some(self.log(arena, a, 0))
            }
            Op::Inverse(a) => Some(self.inverse(arena, a, 0)),
            Op::Mul(a, b) => self.cancelled(arena, a, b),
            Op::Power(base, exponent) if !self.degrees.is_constant(arena, base) => {
                self.power(arena, base, exponent)
            }
            _ => None,
        })
    }

    /// The logarithm of a scalar, or of a matrix's determinant, as a sum.
    pub fn log(&mut self, arena: &mut Arena, a: Id, depth: usize) -> Id {
        if depth > MAX_DEPTH || self.degrees.is_constant(arena, a) {
            return formula!(arena, ln(det(a)));
        }
        let (op, shape) = (arena.op(a).clone(), arena.shape(a));
        let is_branchless = op
            .children()
            .first()
            .is_some_and(|&base| !arena.is_complex(base) || self.degrees.is_constant(arena, base));
        let mut log = |arena: &mut Arena, part| self.log(arena, part, depth + 1);
        match op {
            Op::Map(Function::Exp, exponent) if shape.is_scalar() => exponent,
            Op::Det(matrix) | Op::Transpose(matrix) => log(arena, matrix),
            Op::Inverse(inner) => {
                let inner = log(arena, inner);
                arena.neg(inner)
            }
            Op::Scale(scalar, other) => {
                let (scalar, other) = (log(arena, scalar), log(arena, other));
                let size = arena.size_value(shape.rows);
                formula!(arena, add(mul(size, scalar), other))
            }
            Op::Mul(left, right) if arena.shape(left).is_square() => {
                let (left, right) = (log(arena, left), log(arena, right));
                arena.add(left, right)
            }
            // The logarithm of a complex product may be off by whole turns, which a root would show.
            Op::Power(base, exponent) if is_branchless || arena.as_integer(exponent).is_some() => {
                let base = log(arena, base);
                arena.mul(exponent, base)
            }
            Op::Product(Series { var, from, to, body }) => {
                let term = log(arena, body);
                arena.sum(var, from, to, term)
            }
            Op::Entry(whole, row, col) if matches!(arena.op(whole), Op::Symbol(..)) => {
                let logs = arena.ln(whole);
                arena.entry(logs, row, col)
            }
            // One spelling of `1 - x`.
            Op::Add(other, one) if arena.as_integer(one) == Some(1) => {
                formula!(arena, ln(add(one, other)))
            }
            _ => formula!(arena, ln(det(a))),
        }
    }

    fn inverse(&mut self, arena: &mut Arena, a: Id, depth: usize) -> Id {
        if depth > MAX_DEPTH || self.degrees.is_constant(arena, a) {
            return arena.inverse(a);
        }
        let op = arena.op(a).clone();
        let mut inverse = |arena: &mut Arena, part| self.inverse(arena, part, depth + 1);
        match op {
            Op::Inverse(inner) => inner,
            Op::Scale(scalar, other) => {
                let (scalar, other) = (inverse(arena, scalar), inverse(arena, other));
                arena.mul(scalar, other)
            }
            Op::Mul(left, right) if arena.shape(left).is_square() => {
                let (left, right) = (inverse(arena, left), inverse(arena, right));
                arena.mul(right, left)
            }
            _ => arena.inverse(a),
        }
    }

    /// The product, if the symbol meets its own inverse in it.
    fn cancelled(&mut self, arena: &mut Arena, a: Id, b: Id) -> Option<Id> {
        let own = arena.symbol(self.degrees.symbol);
        if !own.domain.is_symmetric() || !own.family.is_empty() || own.shape.is_scalar() {
            return None;
        }
        let matrix = arena.value_of(self.degrees.symbol);
        let pair = [matrix, arena.inverse(matrix)];
        let mut factors = Vec::new();
        for part in [a, b] {
            self.flatten(arena, part, pair, &mut factors)?;
        }
        let (scalars, mut chain): (Vec<_>, Vec<_>) =
            factors.into_iter().partition(|&factor| arena.is_scalar(factor));
        let at = chain.windows(2).position(|next| next == pair || next == [pair[1], pair[0]])?;
        let identity = arena.identity(arena.shape(matrix).rows);
        chain.splice(at..at + 2, [identity]);
        chain.into_iter().chain(scalars).reduce(|product, factor| arena.mul(product, factor))
    }

    /// Lists a product's factors in order. Those in `symmetric` are their own transposes.
    fn flatten(
        &mut self,
        arena: &mut Arena,
        id: Id,
        symmetric: [Id; 2],
        factors: &mut Vec<Id>,
    ) -> Option<()> {
        let mut pending = vec![(id, false)];
        while let Some((id, transposed)) = pending.pop() {
            match *arena.op(id) {
                _ if pending.len() + factors.len() > MAX_DEPTH => return None,
                _ if arena.is_scalar(id) || symmetric.contains(&id) => factors.push(id),
                Op::Transpose(inner) => pending.push((inner, !transposed)),
                Op::Neg(inner) => pending.extend([(arena.integer(-1), false), (inner, transposed)]),
                Op::Scale(a, b) | Op::Mul(a, b) if !self.degrees.is_constant(arena, id) => {
                    let order = if transposed { [a, b] } else { [b, a] };
                    pending.extend(order.map(|part| (part, transposed)));
                }
                _ => factors.push(if transposed { arena.transpose(id) } else { id }),
            }
        }
        Some(())
    }

    /// A squared norm or absolute value of what is real is a polynomial.
    fn power(&mut self, arena: &mut Arena, base: Id, exponent: Id) -> Option<Id> {
        let whole = arena.as_integer(exponent)?;
        match *arena.op(base) {
            Op::Map(Function::Abs, inner)
                if whole % 2 == 0 && arena.is_scalar(base) && !arena.is_complex(inner) =>
            {
                Some(arena.power(inner, exponent))
            }
            Op::Power(inner, root) => {
                let combined = arena.number(arena.as_number(root)? * Rational::from(whole));
                Some(arena.power(inner, combined))
            }
            _ => None,
        }
    }
}
