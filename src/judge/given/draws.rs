//! Hidden inputs, of which a fair share lie on the ends of their ranges.

use crate::calculus::{formula, hidden_symbol};
use crate::expr::{Arena, Dim, Domain, Id, Op, Shape, SymbolId};

/// A die has the faces from zero to this. The lowest and the highest mean an end.
const TOP_FACE: i64 = 3;

/// Draws that are independent for each value of some indices.
#[derive(Clone, Default)]
pub struct Draws {
    ranges: Vec<(Id, Id)>,
    pub at: Vec<Id>,
}

impl Draws {
    /// For each value of these whole-numbered symbols.
    pub fn over(arena: &mut Arena, indices: &[SymbolId]) -> Self {
        let ranges = indices.iter().filter_map(|&it| arena.symbol(it).domain.bounds()).collect();
        Self { ranges, at: indices.iter().map(|&index| arena.value_of(index)).collect() }
    }

    /// The column of `count` independent values.
    pub fn column(
        &self,
        arena: &mut Arena,
        count: Dim,
        entry: impl FnOnce(&mut Arena, &Self) -> Id,
    ) -> Id {
        let (mut inner, var) = (self.clone(), arena.fresh_var());
        inner.ranges.push((arena.integer(1), arena.size_value(count)));
        inner.at.push(arena.var(var));
        let body = entry(arena, &inner);
        arena.column_of(var, count, body)
    }

    pub fn value(&self, arena: &mut Arena, domain: Domain, shape: Shape) -> Id {
        let symbol = hidden_symbol(arena, domain, shape);
        let own = arena.symbol_mut(symbol);
        (own.stands_in, own.family) = (true, self.ranges.clone());
        arena.make(Op::Symbol(symbol, self.at.clone()))
    }

    pub fn positive(&self, arena: &mut Arena) -> Id {
        self.value(arena, Domain::Positive, Shape::SCALAR)
    }

    fn die(&self, arena: &mut Arena) -> Id {
        let faces = Domain::Integer(arena.integer(0), arena.integer(TOP_FACE));
        self.value(arena, faces, Shape::SCALAR)
    }

    /// Mostly one, and else zero.
    pub fn switch(&self, arena: &mut Arena) -> Id {
        let die = self.die(arena);
        formula!(arena, sub(1, delta(die, 0)))
    }

    /// Above zero or, if it `may_vanish`, at zero.
    pub fn gap(&self, arena: &mut Arena, may_vanish: bool) -> Id {
        let gap = self.positive(arena);
        let switch = if may_vanish { self.switch(arena) } else { arena.integer(1) };
        arena.mul(switch, gap)
    }

    /// Between zero and one, and at each of them that is included.
    pub fn share(&self, arena: &mut Arena, included: [bool; 2]) -> Id {
        let unit = Domain::Interval(arena.integer(0), arena.integer(1));
        let inside = self.value(arena, unit, Shape::SCALAR);
        if included == [false; 2] {
            return inside;
        }
        let die = self.die(arena);
        let [at_zero, at_one] = [(included[0], 0), (included[1], TOP_FACE)].map(|(is_in, face)| {
            let face = arena.integer(face);
            if is_in { arena.delta(die, face) } else { arena.integer(0) }
        });
        formula!(arena, add(at_one, mul(sub(1, at_zero, at_one), inside)))
    }
}

/// A hidden whole number for each range.
pub fn indices_over(arena: &mut Arena, ranges: &[(Id, Id)]) -> Vec<SymbolId> {
    let index =
        |&(first, last): &_| hidden_symbol(arena, Domain::Integer(first, last), Shape::SCALAR);
    ranges.iter().map(index).collect()
}

/// `value` with the given nodes in place of the index symbols.
pub fn at_indices(arena: &mut Arena, value: Id, indices: &[SymbolId], at: &[Id]) -> Id {
    // By way of variables, since a node may name one of the indices.
    let vars: Vec<_> = indices.iter().map(|_| arena.fresh_var()).collect();
    let open = indices.iter().zip(&vars).fold(value, |value, (&index, &var)| {
        let var = arena.var(var);
        arena.substitute_symbol(value, index, var)
    });
    vars.iter().zip(at).fold(open, |value, (&var, &at)| arena.substitute_var(value, var, at))
}
