//! Small helpers for writing formulas into an arena.

use crate::expr::{Arena, Dim, Domain, Id, Op, Shape, Symbol, SymbolId};

/// Nested calls of an arena's constructors, as in `formula!(arena, add(mul(2, a, b), ln(c)))`.
/// A call with more than two operands folds from the left.
macro_rules! formula {
    ($arena:ident, $value:literal) => { $arena.integer($value) };
    ($arena:ident, $value:ident) => { $value };
    ($arena:ident, pi()) => { $arena.pi() };
    ($arena:ident, half($($a:tt)+)) => { formula!($arena, mul(inverse(2), $($a)+)) };
    ($arena:ident, square($($a:tt)+)) => { formula!($arena, power($($a)+, 2)) };
    ($arena:ident, abs($($a:tt)+)) => { formula!($arena, @map Abs $($a)+) };
    ($arena:ident, sign($($a:tt)+)) => { formula!($arena, @map Sign $($a)+) };
    ($arena:ident, sin($($a:tt)+)) => { formula!($arena, @map Sin $($a)+) };
    ($arena:ident, cos($($a:tt)+)) => { formula!($arena, @map Cos $($a)+) };
    ($arena:ident, atan($($a:tt)+)) => { formula!($arena, @map Atan $($a)+) };
    ($arena:ident, erf($($a:tt)+)) => { formula!($arena, @map Erf $($a)+) };
    ($arena:ident, ln_gamma($($a:tt)+)) => { formula!($arena, @map LnGamma $($a)+) };
    ($arena:ident, @map $function:ident $($a:tt)+) => {{
        let operand = formula!($arena, $($a)+);
        $arena.map($crate::expr::Function::$function, operand)
    }};
    ($arena:ident, $op:ident($a:tt $(($($inner:tt)*))?)) => {{
        let operand = formula!($arena, $a $(($($inner)*))?);
        $arena.$op(operand)
    }};
    ($arena:ident, $op:ident($a:tt $(($($first:tt)*))? $(, $b:tt $(($($next:tt)*))?)+ $(,)?)) => {{
        let result = formula!($arena, $a $(($($first)*))?);
        $(
            let operand = formula!($arena, $b $(($($next)*))?);
            let result = $arena.$op(result, operand);
        )+
        result
    }};
}
pub(crate) use formula;

/// A new symbol that the author never sees.
pub fn hidden_symbol(arena: &mut Arena, domain: Domain, shape: Shape) -> SymbolId {
    let name = format!("\\xi^{{({})}}", arena.symbols().count());
    arena.add_symbol(Symbol { hidden: true, ..Symbol::new(name, domain, shape) })
}

pub fn hidden_value(arena: &mut Arena, domain: Domain, shape: Shape) -> Id {
    let symbol = hidden_symbol(arena, domain, shape);
    arena.value_of(symbol)
}

/// A scalar function of each entry.
pub fn entrywise(arena: &mut Arena, a: Id, function: impl FnOnce(&mut Arena, Id) -> Id) -> Id {
    if arena.is_scalar(a) {
        return function(arena, a);
    }
    arena.tabulate(arena.shape(a), |arena, row, col| {
        let entry = arena.entry(a, row, col);
        function(arena, entry)
    })
}

pub fn sum_of_entries(arena: &mut Arena, a: Id) -> Id {
    let ones = arena.ones(arena.shape(a));
    arena.inner_product(ones, a)
}

/// The matrix with a one at this row and column, and zeros elsewhere.
pub fn unit(arena: &mut Arena, shape: Shape, row: Id, col: Id) -> Id {
    let mut axis = |size, index| {
        if size == Dim::ONE { arena.integer(1) } else { arena.unit_vector(size, index) }
    };
    let (down, across) = (axis(shape.rows, row), axis(shape.cols, col));
    formula!(arena, mul(down, transpose(across)))
}

/// The matrix of this shape whose stacked columns are `column`.
pub fn unstack(arena: &mut Arena, column: Id, shape: Shape) -> Id {
    if shape.is_column() {
        return column;
    }
    let height = arena.size_value(shape.rows);
    arena.tabulate(shape, |arena, row, col| {
        formula!(arena, component(column, add(row, mul(sub(col, 1), height))))
    })
}

/// Puts `member(indices)` in place of every use of a symbol or family.
/// What it returns may have no free variables but those of the indices, or fresh ones.
pub fn replace_members(
    arena: &mut Arena,
    root: Id,
    symbol: SymbolId,
    member: impl FnMut(&mut Arena, &[Id]) -> Id,
) -> Id {
    let mut roots = [root];
    replace_members_in(arena, &mut roots, symbol, member);
    roots[0]
}

/// The same in several roots at once.
pub fn replace_members_in(
    arena: &mut Arena,
    roots: &mut [Id],
    symbol: SymbolId,
    mut member: impl FnMut(&mut Arena, &[Id]) -> Id,
) {
    arena.rewrite_uses(roots, symbol, |arena, op| match op {
        Op::Symbol(_, indices) => Some(member(arena, indices)),
        _ => None,
    });
}

pub fn mentions(arena: &Arena, root: Id, symbol: SymbolId) -> bool {
    arena.may_mention(root, symbol) && arena.symbols_in(&[root]).contains(&symbol)
}

/// One where the scalar, or its real part, is positive, and undefined elsewhere.
pub fn if_positive(arena: &mut Arena, value: Id) -> Id {
    formula!(arena, power(ln(real_part(value)), 0))
}

/// One where the symmetric matrix is positive definite, by Sylvester's criterion, else undefined.
pub fn if_positive_definite(arena: &mut Arena, matrix: Id) -> Id {
    if arena.is_scalar(matrix) {
        return if_positive(arena, matrix);
    }
    let size = arena.shape(matrix).rows;
    let (order, row) = (arena.fresh_var(), arena.fresh_var());
    let (k, i) = (arena.var(order), arena.var(row));
    let is_leading = formula!(arena, half(add(1, sign(add(sub(k, i), inverse(2))))));
    let leading = arena.column_of(row, size, is_leading);
    let (mask, one) = (arena.diag(leading), arena.identity(size));
    let minor = formula!(arena, det(add(mul(mask, matrix, mask), sub(one, mask))));
    let check = if_positive(arena, minor);
    let (first, last) = (arena.integer(1), arena.size_value(size));
    arena.product(order, first, last, check)
}

/// The matrix, if `minor` is what [`if_positive_definite`] asks to be positive.
pub fn required_definite(arena: &Arena, minor: Id) -> Option<Id> {
    let Op::Det(padded) = *arena.op(minor) else { return None };
    let Op::Add(masked, _) = *arena.op(padded) else { return None };
    let Op::Mul(rows, mask) = *arena.op(masked) else { return None };
    let Op::Mul(first, matrix) = *arena.op(rows) else { return None };
    (first == mask && !arena.free_vars(mask).is_empty()).then_some(matrix)
}

/// `root` where the symbols are zero, without the products that this makes vanish.
pub fn at_zero(arena: &mut Arena, root: Id, symbols: &[SymbolId]) -> Id {
    arena.rewrite(root, |arena, op| {
        let vanishes = match *op {
            Op::Symbol(symbol, _) => symbols.contains(&symbol),
            Op::Scale(a, b) | Op::Mul(a, b) => arena.is_zero(a) || arena.is_zero(b),
            _ => false,
        };
        vanishes.then(|| {
            let node = arena.make(op.clone());
            arena.zero(arena.shape(node))
        })
    })
}
