//! Functions that are known to lie in a class.
//!
//! Each is `k + b·x + (m/2)|x|² + α Σ w_j h(a_j·x - c_j)`, where `h(t) = t² / (1 + √(1 + t²/τ²))`
//! has its curvature in `(0, 1]` and its slope within `±τ`. The `a_j` are the rows of a matrix with
//! orthonormal columns, so the sum's curvature lies between the least and the largest `w_j`, or
//! zero. With `1/τ = 0` and the weights at their ends it is a quadratic that attains the class's
//! constants, and with a small `τ` it has all but kinks. Now and then `b` is zero and each `h` is cut
//! off below zero, which keeps those bounds and makes the function flat in places.

use std::collections::BTreeMap;

use super::draws::{Draws, indices_over};
use super::meeting::Meeting;
use crate::calculus::{Lambda, Rewritten, formula, hidden_symbol, replace_calls};
use crate::expr::{
    Arena, Class, Comparison, Dim, Domain, Hypothesis, Id, Op, Shape, SymbolId, Trait,
};

/// Replaces the functions that have a class, or that a hypothesis names.
pub fn draw_functions(meeting: &mut Meeting, classes: &[Class]) -> Rewritten<()> {
    let sides: Vec<_> = meeting.pending.iter().flat_map(Hypothesis::sides).collect();
    let arena = &meeting.arena;
    let calls = arena.ops_under(&sides).filter(|it| matches!(it, Op::Apply(_)));
    let mut functions: Vec<_> = calls.filter_map(Op::symbol).collect();
    // A flat member has no tilt to meet a hypothesis with, and quadrature cannot cross its joints.
    let has_integral = arena.ops_under(&meeting.roots).any(|it| matches!(it, Op::Integral(_)));
    let named = functions.clone();
    functions.extend(classes.iter().map(|class| class.function));
    functions.sort_unstable();
    functions.dedup();
    for function in functions {
        let own: Vec<_> = classes.iter().filter(|class| class.function == function).collect();
        let traits: Vec<_> = own.iter().flat_map(|class| class.traits.clone()).collect();
        let class = own.first().map(|&first| Class { traits, ..first.clone() });
        let may_be_flat = !has_integral && !named.contains(&function);
        let (mut models, mut needs, mut failure) = (BTreeMap::new(), Vec::new(), None);
        meeting.map_nodes(|arena, node| {
            let mut nodes = [node];
            let replaced = replace_calls(arena, &mut nodes, function, |arena, call| {
                let shapes: Vec<_> = call.arguments.iter().map(|&it| arena.shape(it)).collect();
                let model = models.entry(shapes.clone()).or_insert_with(|| match &class {
                    Some(class) => member(arena, class, &shapes, may_be_flat, &mut needs),
                    None => Lambda::generic(arena, function, &shapes),
                });
                model.apply(arena, call)
            });
            replaced.map_err(|reason| failure = Some(reason)).map_or(node, |()| nodes[0])
        });
        failure.map_or(Ok(()), Err)?;
        if let Some(class) = class.filter(|class| !is_drawable(&class.traits)) {
            meeting.unmet.get_or_insert(class.origin);
        }
        meeting.pending.extend(needs);
        meeting.symbols.retain(|&symbol| symbol != function);
        meeting.is_modelled = true;
    }
    Ok(())
}

/// A member has one constant of each sort.
fn is_drawable(traits: &[Trait<Id>]) -> bool {
    let is_rival = |a: &Trait<Id>, b: &Trait<Id>| a != b && a.map(|_| ()) == b.map(|_| ());
    Trait::are_compatible(traits) && !traits.iter().any(|a| traits.iter().any(|b| is_rival(a, b)))
}

/// What its constants must meet beyond their kinds is added to `needs`.
fn member(
    arena: &mut Arena,
    class: &Class,
    shapes: &[Shape],
    may_be_flat: bool,
    needs: &mut Vec<Hypothesis>,
) -> Lambda {
    let has = |wanted| class.traits.contains(&wanted);
    let constant =
        |sort| class.traits.iter().find(|it| it.map(|_| ()) == sort)?.constant().copied();
    let [lipschitz, smooth, strong] =
        [Trait::Lipschitz(()), Trait::Smooth(()), Trait::StronglyConvex(())].map(constant);
    let is_monotone = has(Trait::Increasing) || has(Trait::Decreasing);

    let indices = indices_over(arena, &class.family);
    let draws = Draws::over(arena, &indices);
    let shapes = &shapes[..shapes.len().saturating_sub(indices.len())];
    let arguments: Vec<_> =
        shapes.iter().map(|&it| hidden_symbol(arena, Domain::Real, it)).collect();
    let x = stacked(arena, &arguments);
    let (column, zero) = (arena.shape(x), arena.integer(0));
    let count = arena.dim_sum([column.rows, Dim::ONE]);

    let weights = draws.column(arena, count, |arena, draws| {
        let share = draws.share(arena, [true; 2]);
        match () {
            _ if has(Trait::Convex) || strong.is_some() => share,
            _ if has(Trait::Concave) => arena.neg(share),
            _ => formula!(arena, sub(mul(2, share), 1)),
        }
    });
    let widths = draws.value(arena, Domain::Positive, Shape::column(count));
    let is_bent =
        if lipschitz.is_some() || is_monotone { arena.integer(1) } else { draws.switch(arena) };
    let is_whole = if may_be_flat { draws.switch(arena) } else { arena.integer(1) };
    let ridges = ridges(arena, &draws, x, widths, [is_bent, is_whole]);
    let floor = strong.unwrap_or(zero);
    let mut need = |low, high, bound: &[SymbolId]| {
        let (comparison, origin) = (Comparison::AtMost, class.origin);
        needs.push(Hypothesis { low, comparison, high, bound: bound.to_vec(), origin });
    };
    let height = match smooth {
        Some(most) => {
            strong.into_iter().for_each(|least| need(least, most, &[]));
            arena.sub(most, floor)
        }
        None => draws.positive(arena),
    };
    let slopes = arena.hadamard(weights, widths);
    let steepest = formula!(arena, mul(height, sqrt(squared_norm(slopes))));
    let mut tilt =
        draws.value(arena, if is_monotone { Domain::Positive } else { Domain::Real }, column);
    tilt = arena.mul(is_whole, tilt);
    if smooth.is_none() && lipschitz.is_some() {
        // The whole function then scales with its height, which can so meet the constant.
        tilt = arena.mul(height, tilt);
    }
    if is_monotone {
        let ones = arena.ones(column);
        tilt = formula!(arena, add(tilt, mul(steepest, ones)));
        tilt = if has(Trait::Decreasing) { arena.neg(tilt) } else { tilt };
    }
    if let Some(most) = lipschitz {
        need(formula!(arena, add(steepest, sqrt(squared_norm(tilt)))), most, &indices);
    }
    let offset = draws.value(arena, Domain::Real, Shape::SCALAR);
    let bowl =
        if strong.is_some() { formula!(arena, half(mul(floor, squared_norm(x)))) } else { zero };
    // A constant is monotone too.
    let moves = if is_monotone { draws.switch(arena) } else { arena.integer(1) };
    let shape =
        formula!(arena, add(inner_product(tilt, x), mul(height, inner_product(weights, ridges))));
    let body = formula!(arena, add(offset, bowl, mul(moves, shape)));
    Lambda { parameters: [arguments, indices].concat(), body }
}

/// All the entries of the symbols, in one column.
fn stacked(arena: &mut Arena, symbols: &[SymbolId]) -> Id {
    let columns: Vec<_> =
        symbols.iter().map(|&it| vec![formula!(arena, vec(value_of(it)))]).collect();
    if columns.is_empty() { arena.integer(0) } else { arena.blocks(columns) }
}

/// The column of the `h(a_j·x - c_j)`.
fn ridges(arena: &mut Arena, draws: &Draws, x: Id, widths: Id, [is_bent, is_whole]: [Id; 2]) -> Id {
    let shape = arena.shape(widths);
    let basis = draws.value(arena, Domain::Orthogonal, Shape::square(shape.rows));
    let (centres, zero) = (draws.value(arena, Domain::Real, shape), arena.integer(0));
    let padded = arena.blocks(vec![vec![x], vec![zero]]);
    let distances = formula!(arena, sub(mul(basis, padded), centres));
    arena.tabulate(shape, |arena, row, _| {
        let [t, width] = [distances, widths].map(|column| arena.component(column, row));
        let is_ever_cut = is_whole != arena.integer(1);
        let t = if is_ever_cut {
            formula!(arena, add(t, half(mul(sub(1, is_whole), sub(abs(t), t)))))
        } else {
            t
        };
        let bend = formula!(arena, mul(is_bent, square(div(t, width))));
        formula!(arena, div(square(t), add(1, sqrt(add(1, bend)))))
    })
}
