//! Arbitrary functions become things that can be drawn.

use std::collections::BTreeMap;

use super::Rewritten;
use super::derivative::{Motion, directional};
use super::formula::{entrywise, formula, hidden_symbol, hidden_value, sum_of_entries};
use crate::expr::{Application, Arena, Claim, Dim, Domain, Id, Op, Shape, Symbol, SymbolId};

/// Replaces every arbitrary function by something that can be drawn, so that no `Op::Apply` is
/// left.
pub fn make_concrete(arena: &mut Arena, claim: &Claim) -> Rewritten<Claim> {
    let mut claim = claim.clone();
    loop {
        let calls = arena.ops_under(&[claim.left, claim.right]);
        let mut calls = calls
            .filter_map(|op| if let Op::Apply(call) = op { Some(call) } else { None })
            .peekable();
        let Some(function) = calls.peek().map(|call| call.function) else { return Ok(claim) };
        let calls: Vec<_> = calls.filter(|call| call.function == function).cloned().collect();
        if calls.iter().all(|call| is_at_free_point(arena, call)) {
            name_values(arena, &mut claim, &calls);
            continue;
        }
        let mut models = BTreeMap::new();
        let mut sides = [claim.left, claim.right];
        replace_calls(arena, &mut sides, function, |arena, call| {
            let shapes: Vec<_> = call.arguments.iter().map(|&a| arena.shape(a)).collect();
            let model = models.entry(shapes.clone());
            model.or_insert_with(|| Lambda::generic(arena, function, &shapes)).apply(arena, call)
        })?;
        [claim.left, claim.right] = sides;
        claim.modelled = true;
    }
}

/// Rebuilds `root` with `value` in place of each application of a function, innermost first.
pub fn replace_calls(
    arena: &mut Arena,
    roots: &mut [Id],
    function: SymbolId,
    mut value: impl FnMut(&mut Arena, &Application) -> Rewritten<Id>,
) -> Rewritten<()> {
    let mut failure = None;
    arena.rewrite_uses(roots, function, |arena, op| match op {
        Op::Apply(call) if failure.is_none() => {
            value(arena, call).map_err(|reason| failure = Some(reason)).ok()
        }
        _ => None,
    });
    failure.map_or(Ok(()), Err)
}

/// Whether the arguments are symbols that almost never coincide, so that the value is free too.
fn is_at_free_point(arena: &Arena, call: &Application) -> bool {
    let is_free = |&argument| match arena.op(argument) {
        Op::Symbol(symbol, _) => !matches!(
            arena.symbol(*symbol).domain,
            Domain::Integer(..) | Domain::Orthogonal | Domain::Simplex
        ),
        _ => false,
    };
    call.directions.is_empty() && call.arguments.iter().all(is_free)
}

/// The symbols that a function is applied to, and all their indices.
fn point_of(arena: &Arena, call: &Application) -> (Vec<SymbolId>, Vec<Id>) {
    let (mut symbols, mut indices) = (Vec::new(), Vec::new());
    for &argument in &call.arguments {
        if let Op::Symbol(symbol, own) = arena.op(argument) {
            symbols.push(*symbol);
            indices.extend(own);
        }
    }
    (symbols, indices)
}

/// Gives the values of one function at each list of symbols a symbol, or a family, of their own.
fn name_values(arena: &mut Arena, claim: &mut Claim, calls: &[Application]) {
    let function = calls[0].function;
    let mut values = BTreeMap::new();
    for call in calls {
        values.entry(point_of(arena, call).0).or_insert_with_key(|arguments| {
            let value = value_symbol(arena, function, arguments);
            if arguments.iter().chain([&function]).any(|symbol| claim.wrt.contains(symbol)) {
                claim.wrt.push(value);
            }
            value
        });
    }
    claim.wrt.retain(|&symbol| symbol != function);
    let mut sides = [claim.left, claim.right];
    arena.rewrite_uses(&mut sides, function, |arena, op| {
        let Op::Apply(call) = op else { return None };
        let (arguments, indices) = point_of(arena, call);
        Some(arena.make(Op::Symbol(values[&arguments], indices)))
    });
    [claim.left, claim.right] = sides;
}

fn value_symbol(arena: &mut Arena, function: SymbolId, arguments: &[SymbolId]) -> SymbolId {
    let names: Vec<_> = arguments.iter().map(|&a| arena.symbol(a).name.as_str()).collect();
    let declared = arena.symbol(function);
    let head = declared.name.trim_end_matches("(\\cdot)");
    arena.add_symbol(Symbol {
        name: format!("{head}({})", names.join(", ")),
        family: arguments.iter().flat_map(|&a| arena.symbol(a).family.clone()).collect(),
        ..declared.clone()
    })
}

/// A function written out, in hidden parameters.
#[derive(Clone, Debug)]
pub struct Lambda {
    pub parameters: Vec<SymbolId>,
    pub body: Id,
}

impl Lambda {
    /// The value, or the derivative, that `call` asks for.
    pub fn apply(&self, arena: &mut Arena, call: &Application) -> Rewritten<Id> {
        let mut value = self.body;
        for directions in &call.directions {
            let moving = self.parameters.iter().zip(directions);
            let motions: Vec<_> = moving.map(|(&symbol, &d)| Motion::new(symbol, d)).collect();
            value = directional(arena, value, &motions)?;
        }
        let bindings = self.parameters.iter().zip(&call.arguments);
        Ok(bindings
            .fold(value, |value, (&p, &argument)| arena.substitute_symbol(value, p, argument)))
    }

    /// A random smooth function: a combination of waves `u sin u`, each `u` affine in the
    /// arguments. There are more waves than entries in and out, so no Jacobian or table of values
    /// lacks rank.
    pub fn generic(arena: &mut Arena, function: SymbolId, shapes: &[Shape]) -> Self {
        let Symbol { domain, shape, .. } = *arena.symbol(function);
        let mut sizes = vec![arena.fixed_dim(2)];
        sizes.extend(shapes.iter().chain([&shape]).map(|s| arena.dim_product(s.rows, s.cols)));
        let count = arena.dim_sum(sizes);
        let parameters: Vec<_> =
            shapes.iter().map(|&shape| hidden_symbol(arena, Domain::Real, shape)).collect();
        let phases = affine(arena, &parameters, count);
        let waves = formula!(arena, hadamard(phases, sin(phases)));
        Self { parameters, body: of_kind(arena, waves, domain, shape) }
    }
}

/// A column of `count` random affine functions of the symbols, with moderate coefficients.
pub fn affine(arena: &mut Arena, symbols: &[SymbolId], count: Dim) -> Id {
    let moderate = Domain::Interval(arena.integer(-2), arena.integer(2));
    let offset = hidden_value(arena, moderate, Shape::column(count));
    symbols.iter().fold(offset, |sum, &symbol| {
        let stacked = formula!(arena, vec(value_of(symbol)));
        let weights = hidden_value(arena, moderate, Shape::new(count, arena.shape(stacked).rows));
        formula!(arena, add(sum, mul(weights, stacked)))
    })
}

/// A random linear function of the waves, of any shape.
fn combination(arena: &mut Arena, waves: Id, shape: Shape) -> Id {
    let count = arena.shape(waves).rows;
    let left = hidden_value(arena, Domain::Real, Shape::new(shape.rows, count));
    if shape.is_column() {
        return arena.mul(left, waves);
    }
    let right = hidden_value(arena, Domain::Real, Shape::new(count, shape.cols));
    formula!(arena, mul(left, diag(waves), right))
}

/// A function of the waves whose values lie in the domain.
fn of_kind(arena: &mut Arena, waves: Id, domain: Domain, shape: Shape) -> Id {
    let raw = combination(arena, waves, shape);
    match domain {
        Domain::Real => raw,
        Domain::Built(structure) => structure
            .build(arena, shape, &mut |arena, domain, shape| of_kind(arena, waves, domain, shape)),
        Domain::Positive => {
            let floor = hidden_value(arena, domain, shape);
            formula!(arena, add(floor, hadamard(raw, raw)))
        }
        Domain::Interval(low, high) => entrywise(arena, raw, |arena, x| {
            formula!(arena, add(half(add(low, high)), mul(sub(high, low), div(atan(x), pi()))))
        }),
        Domain::Integer(low, high) => entrywise(arena, raw, |arena, x| {
            let var = arena.fresh_var();
            let (k, first) = (arena.var(var), formula!(arena, add(low, 1)));
            let coin = formula!(arena, abs(sign(add(1, sign(cos(mul(sub(k, low), x)))))));
            let steps = arena.sum(var, first, high, coin);
            arena.add(low, steps)
        }),
        Domain::Symmetric => formula!(arena, add(raw, transpose(raw))),
        Domain::Spd => {
            let floor = hidden_value(arena, domain, shape);
            formula!(arena, add(floor, mul(raw, transpose(raw))))
        }
        Domain::Diagonal | Domain::PositiveDiagonal => {
            let entries = if domain == Domain::Diagonal { Domain::Real } else { Domain::Positive };
            let column = of_kind(arena, waves, entries, Shape::column(shape.rows));
            arena.diag(column)
        }
        Domain::Lower => {
            let [floor, mask] = [(); 2].map(|()| hidden_value(arena, domain, shape));
            formula!(arena, add(floor, hadamard(mask, raw, raw)))
        }
        Domain::Orthogonal => {
            let (start, one) = (hidden_value(arena, domain, shape), arena.identity(shape.rows));
            let skew = formula!(arena, sub(raw, transpose(raw)));
            formula!(arena, mul(start, sub(one, skew), inverse(add(one, skew))))
        }
        Domain::Simplex => {
            let weights = of_kind(arena, waves, Domain::Positive, shape);
            let total = sum_of_entries(arena, weights);
            arena.div(weights, total)
        }
    }
}
