//! What a derivative or an integral is taken by, and derivatives laid out as matrices.

use super::Rewritten;
use super::derivative::{Motion, directional};
use super::formula::{formula, hidden_symbol, replace_members, unit};
use crate::expr::{Arena, Domain, Id, Op, Shape, SymbolId};

/// A symbol, a member of a family, or one entry of either.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub symbol: SymbolId,
    pub indices: Vec<Id>,
    pub entry: Option<(Id, Id)>,
}

impl Variable {
    pub fn whole(symbol: SymbolId) -> Self {
        Self { symbol, indices: Vec::new(), entry: None }
    }

    pub fn of(arena: &Arena, id: Id) -> Option<Self> {
        let (whole, entry) = match *arena.op(id) {
            Op::Entry(whole, row, col) => (whole, Some((row, col))),
            _ => (id, None),
        };
        let Op::Symbol(symbol, indices) = arena.op(whole) else { return None };
        Some(Self { symbol: *symbol, indices: indices.clone(), entry })
    }

    pub fn shape(&self, arena: &Arena) -> Shape {
        if self.entry.is_some() { Shape::SCALAR } else { arena.symbol(self.symbol).shape }
    }

    pub fn value(&self, arena: &mut Arena) -> Id {
        let whole = arena.make(Op::Symbol(self.symbol, self.indices.clone()));
        self.entry.map_or(whole, |(row, col)| arena.entry(whole, row, col))
    }

    /// The values that the variable can take by itself.
    pub fn domain(&self, arena: &mut Arena) -> Domain {
        match arena.symbol(self.symbol).domain {
            domain if self.entry.is_none() => domain,
            Domain::Simplex => Domain::Interval(arena.integer(0), arena.integer(1)),
            domain @ (Domain::Positive | Domain::Interval(..) | Domain::Integer(..)) => domain,
            _ => Domain::Real,
        }
    }

    /// A change of the variable as a change of its whole symbol.
    fn spread(&self, arena: &mut Arena, change: Id) -> Id {
        let Some((row, col)) = self.entry else { return change };
        let place = unit(arena, arena.symbol(self.symbol).shape, row, col);
        arena.mul(change, place)
    }

    fn rate(&self, arena: &mut Arena, body: Id, direction: Id) -> Rewritten<Id> {
        let direction = self.spread(arena, direction);
        let along = |arena: &mut Arena, direction| {
            directional(
                arena,
                body,
                &[Motion { symbol: self.symbol, indices: self.indices.clone(), direction }],
            )
        };
        let rate = along(arena, direction)?;
        if !arena.symbol(self.symbol).domain.is_complex() {
            return Ok(rate);
        }
        // Wirtinger's derivative, which is the usual one where that exists.
        let i = arena.imaginary_unit();
        let turned = arena.mul(i, direction);
        let across = along(arena, turned)?;
        Ok(formula!(arena, half(sub(rate, mul(i, across)))))
    }

    /// `body` where the variable has another value, and the rest of its symbol is as it was.
    pub fn assign(&self, arena: &mut Arena, body: Id, value: Id) -> Id {
        let own = self.value(arena);
        let stand_in = hidden_symbol(arena, Domain::Real, self.shape(arena));
        let new = arena.value_of(stand_in);
        let is_rebound =
            |id| arena.op(id).binder().is_some_and(|(var, _)| arena.free_vars(own).contains(&var));
        let shadowed = arena.reachable(&[body]).into_iter().any(is_rebound);
        let body = if shadowed { body } else { arena.substitute_node(body, own, new) };
        if self.indices.is_empty() && self.entry.is_none() {
            return arena.substitute_symbol(body, stand_in, value);
        }
        // Other uses, such as `x_m` for `x_n`, may turn out to be the variable too.
        let mut hide = |part| (hidden_symbol(arena, Domain::Real, arena.shape(part)), part);
        let indices: Vec<_> = self.indices.iter().map(|&index| hide(index)).collect();
        let difference = arena.sub(new, own);
        let change = self.spread(arena, difference);
        let shift = hidden_symbol(arena, Domain::Real, arena.shape(change));
        let body = replace_members(arena, body, self.symbol, |arena, used| {
            let old = arena.make(Op::Symbol(self.symbol, used.to_vec()));
            let change =
                used.iter().zip(&indices).fold(arena.value_of(shift), |c, (&a, &(b, _))| {
                    formula!(arena, mul(delta(a, value_of(b)), c))
                });
            arena.add(old, change)
        });
        let hidden = indices.into_iter().chain([(shift, change), (stand_in, value)]);
        hidden.fold(body, |body, (symbol, part)| arena.substitute_symbol(body, symbol, part))
    }

    /// The matrix of which `part` is a row, a column or the diagonal.
    pub fn sliced_by(arena: &Arena, part: Id) -> Option<Self> {
        match *arena.op(part) {
            Op::Transpose(inner) | Op::Columns { body: inner, .. } => Self::sliced_by(arena, inner),
            Op::Entry(whole, ..) => {
                Self::of(arena, whole).filter(|_| arena.free_vars(whole).is_empty())
            }
            _ => None,
        }
    }

    /// `body` where a slice of this variable has another value.
    pub fn assign_slice(&self, arena: &mut Arena, body: Id, slice: Id, value: Id) -> Rewritten<Id> {
        let change = hidden_symbol(arena, Domain::Real, arena.shape(slice));
        // This gradient puts each entry of the change where the slice took its own from.
        let pairing = formula!(arena, inner_product(value_of(change), slice));
        let (spread, own) = (gradient(arena, pairing, self)?, self.value(arena));
        let (moved, difference) = (arena.add(own, spread), arena.sub(value, slice));
        let body = self.assign(arena, body, moved);
        Ok(arena.substitute_symbol(body, change, difference))
    }

    /// `body` in terms of a plain hidden symbol that stands for the variable.
    pub fn isolate(&self, arena: &mut Arena, body: Id) -> (SymbolId, Id) {
        let domain = self.domain(arena);
        let symbol = hidden_symbol(arena, domain, self.shape(arena));
        let value = arena.value_of(symbol);
        (symbol, self.assign(arena, body, value))
    }
}

/// The derivative of anything by a scalar, or of a scalar by anything, in the shape of the other.
pub fn gradient(arena: &mut Arena, body: Id, variable: &Variable) -> Rewritten<Id> {
    let shape = variable.shape(arena);
    if shape.is_scalar() {
        let one = arena.integer(1);
        return variable.rate(arena, body, one);
    }
    let (i, j) = (arena.fresh_var(), arena.fresh_var());
    let (row, col) = (arena.var(i), arena.var(j));
    let direction = unit(arena, shape, row, col);
    let rate = variable.rate(arena, body, direction)?;
    if arena.is_zero(rate) {
        return Ok(arena.zero(shape));
    }
    let column = arena.column_of(i, shape.rows, rate);
    Ok(arena.columns(j, shape.cols, column))
}

/// The derivative of a vector by a vector, with a column for each entry of the variable.
pub fn jacobian(arena: &mut Arena, body: Id, variable: &Variable) -> Rewritten<Id> {
    let shape = variable.shape(arena);
    let count = if shape.is_column() { shape.rows } else { shape.cols };
    let body = if arena.shape(body).is_column() { body } else { arena.transpose(body) };
    let var = arena.fresh_var();
    let index = arena.var(var);
    let direction = unit(arena, shape, index, index);
    let rate = variable.rate(arena, body, direction)?;
    Ok(arena.columns(var, count, rate))
}
