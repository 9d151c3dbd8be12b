//! The table of standard inequalities, taken at the terms that occur. Young's inequality and its
//! kin are not in it: they are squares, which the search completes.

use super::instances::Instance;
use crate::calculus::formula;
use crate::expr::{Arena, Function, Id, Op, Rational, Series};
use crate::symbolic::proof::Law;

/// The norms that are paired, and the nodes of each other sort that are used.
const MOST_NORMS: usize = 4;
const MOST_NODES: usize = 12;

/// The two columns of an inner product.
pub fn product_of(arena: &Arena, id: Id) -> Option<[Id; 2]> {
    let Op::Mul(row, column) = *arena.op(id) else { return None };
    let Op::Transpose(first) = *arena.op(row) else { return None };
    arena.is_scalar(id).then_some([first, column])
}

/// The column of which the node is the norm.
pub fn norm_of(arena: &Arena, id: Id) -> Option<Id> {
    let Op::Power(square, exponent) = *arena.op(id) else { return None };
    let [first, second] = product_of(arena, square)?;
    let is_root = arena.as_number(exponent).is_some_and(|it| it + it == Rational::ONE);
    (is_root && first == second).then_some(first)
}

pub fn instances(arena: &mut Arena, nodes: &[Id]) -> Vec<Instance> {
    let closed: Vec<_> = nodes
        .iter()
        .copied()
        .filter(|&id| arena.free_vars(id).is_empty() && arena.is_scalar(id))
        .collect();
    let norms: Vec<_> =
        closed.iter().filter_map(|&id| norm_of(arena, id)).take(MOST_NORMS).collect();
    let mut pairs: Vec<_> = closed
        .iter()
        .filter_map(|&id| product_of(arena, id))
        .filter(|[u, v]| u != v)
        .take(MOST_NODES)
        .collect();
    let mut found = Vec::new();
    for (at, &u) in norms.iter().enumerate() {
        for &v in
            norms[..at].iter().filter(|&&v| arena.shape(v) == arena.shape(u)).collect::<Vec<_>>()
        {
            pairs.push([u, v]);
            let both = formula!(arena, add(sqrt(squared_norm(u)), sqrt(squared_norm(v))));
            let thirds = [arena.add(u, v), arena.sub(u, v)];
            found.extend(thirds.map(|it| {
                Instance::by(Law::Triangle, formula!(arena, sqrt(squared_norm(it))), both)
            }));
        }
    }
    for [u, v] in pairs {
        let (product, uu, vv) =
            (arena.inner_product(u, v), arena.squared_norm(u), arena.squared_norm(v));
        let lengths = formula!(arena, mul(sqrt(uu), sqrt(vv)));
        let lows = [product, arena.neg(product), formula!(arena, abs(product))];
        found.extend(lows.map(|low| Instance::by(Law::CauchySchwarz, low, lengths)));
        found.push(Instance::by(
            Law::CauchySchwarz,
            formula!(arena, square(product)),
            arena.mul(uu, vv),
        ));
    }
    let of_nodes = closed.into_iter().map(|id| of_node(arena, id)).filter(|laws| !laws.is_empty());
    found.extend(of_nodes.take(MOST_NODES).flatten());
    found
}

fn of_node(arena: &mut Arena, id: Id) -> Vec<Instance> {
    let one = arena.integer(1);
    match *arena.op(id) {
        Op::Map(Function::Ln, x) => vec![
            Instance::by(Law::Logarithm, id, arena.sub(x, one)),
            Instance::by(Law::Logarithm, formula!(arena, sub(1, inverse(x))), id),
        ],
        Op::Map(Function::Abs, x) => {
            [x, arena.neg(x)].map(|low| Instance::by(Law::Cases, low, id)).into()
        }
        Op::Map(Function::Exp, x) => vec![Instance::by(Law::Logarithm, arena.add(one, x), id)],
        Op::Map(Function::Sin | Function::Cos, _) => {
            [id, arena.neg(id)].map(|low| Instance::by(Law::Waves, low, one)).into()
        }
        Op::Sum(series) if super::instances::has_terms(arena, series) => {
            let factors =
                if let Op::Scale(a, b) = *arena.op(series.body) { Some([a, b]) } else { None };
            let bound = |factors: [Id; 2]| {
                let [a, b] = factors.map(|factor| {
                    let body = formula!(arena, square(factor));
                    arena.make(Op::Sum(Series { body, ..series }))
                });
                Instance::by(Law::CauchySchwarz, formula!(arena, square(id)), arena.mul(a, b))
            };
            factors.into_iter().chain([[one, series.body]]).map(bound).collect()
        }
        _ => Vec::new(),
    }
}
