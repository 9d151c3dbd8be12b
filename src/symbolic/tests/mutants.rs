//! Small changes to a claim, most of which make it false.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::expr::{Arena, Claim, Dim, Domain, Id, Op, Relation, Series};

/// Changes one operation, the relation, a kind or a range; or, by chance, nothing.
pub fn mutate(arena: &mut Arena, claim: &mut Claim, rng: &mut ChaCha8Rng) {
    let symbols: Vec<_> = arena.symbols_in(&[claim.left, claim.right]).into_iter().collect();
    match (rng.random_range(0..10), symbols.choose(rng)) {
        (0..3, Some(&symbol)) => {
            let domain = arena.symbol(symbol).domain;
            arena.symbol_mut(symbol).domain = weakened(arena, domain, rng);
        }
        (3, Some(&symbol)) if claim.relation.needs_wrt() => claim.wrt.push(symbol),
        (3, _) if claim.relation.is_order() => {
            claim.relation =
                *[Relation::Less, Relation::Greater, Relation::Equal].choose(rng).unwrap();
        }
        (4, _) if rng.random_ratio(1, 4) => {
            for size in arena.sizes().map(|(id, _)| id).collect::<Vec<_>>() {
                arena.size_mut(size).low = Dim::ONE;
            }
        }
        _ => {
            let side = if rng.random() { &mut claim.left } else { &mut claim.right };
            let nodes = arena.reachable(&[*side]);
            let target = *nodes.choose(rng).unwrap();
            let (typo, target) = (typo(arena, target, &nodes, rng), arena.op(target).clone());
            *side = arena.rewrite(*side, |_, op| (*op == target).then_some(typo));
        }
    }
}

fn weakened(arena: &mut Arena, domain: Domain, rng: &mut ChaCha8Rng) -> Domain {
    let one = arena.integer(1);
    match domain {
        Domain::Spd if rng.random() => Domain::Symmetric,
        Domain::PositiveDiagonal if rng.random() => Domain::Diagonal,
        Domain::Simplex | Domain::Interval(..) if rng.random() => Domain::Positive,
        Domain::Integer(low, high) if rng.random() => Domain::Integer(arena.sub(low, one), high),
        Domain::Integer(low, high) => Domain::Integer(low, arena.add(high, one)),
        _ => Domain::Real,
    }
}

/// Another node of the same shape, with no other free variables.
fn typo(arena: &mut Arena, id: Id, others: &[Id], rng: &mut ChaCha8Rng) -> Id {
    let (shape, one) = (arena.shape(id), arena.integer(1));
    let mut typos = vec![arena.neg(id)];
    match *arena.op(id) {
        Op::Mul(a, b) if arena.shape(a) == arena.shape(b) => typos.push(arena.mul(b, a)),
        Op::Kronecker(a, b) => typos.push(arena.kronecker(b, a)),
        Op::Entry(a, row, col) if arena.shape(a).is_square() => {
            typos.push(arena.entry(a, col, row))
        }
        Op::Sum(series) => {
            let (from, to) = (arena.add(series.from, one), arena.sub(series.to, one));
            typos.push(arena.make(Op::Sum(Series { from, ..series })));
            typos.push(arena.make(Op::Sum(Series { to, ..series })));
        }
        _ => {}
    }
    if shape.is_scalar() {
        typos.extend([arena.add(id, one), arena.sub(id, one)]);
    } else if shape.is_square() {
        typos.extend([arena.transpose(id), arena.transpose(id), arena.inverse(id)]);
    }
    let fits = |other: &&Id| {
        arena.shape(**other) == shape
            && arena.free_vars(**other).iter().all(|var| arena.free_vars(id).contains(var))
    };
    let alike: Vec<Id> = others.iter().filter(fits).copied().collect();
    typos.extend(alike.choose(rng));
    typos.extend(arena.op(id).children().iter().filter(fits));
    *typos.choose(rng).unwrap()
}
