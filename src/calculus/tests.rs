//! Each rewrite against a method that shares nothing with it: difference quotients, or quadrature.

use super::derivative::{Motion, directional};
use super::formula::formula;
use super::integral::{by_quadrature, over_domain};
use super::*;
use crate::expr::{
    Application, Arena, Claim, Domain, Id, Op, Rational, Relation, Shape, Symbol, SymbolId,
};
use crate::judge::{Decision, Screening, Trials, decide, screen};

fn declare(arena: &mut Arena, domain: Domain, rows: i64, cols: i64) -> (SymbolId, Id) {
    let shape = Shape::new(arena.fixed_dim(rows), arena.fixed_dim(cols));
    let name = format!("x_{{{}}}", arena.symbols().count());
    let symbol = arena.add_symbol(Symbol::new(name, domain, shape));
    (symbol, arena.value_of(symbol))
}

fn scalar_in(arena: &mut Arena, low: i64, high: i64) -> Id {
    let domain = Domain::Interval(arena.integer(low), arena.integer(high));
    declare(arena, domain, 1, 1).1
}

fn verdict(arena: &Arena, left: Id, relation: Relation, right: Id) -> Decision {
    decide(arena, &Claim::new(left, relation, right), Trials { seed: 0, count: 16 })
}

#[track_caller]
fn assert_holds(case: &str, arena: &Arena, left: Id, relation: Relation, right: Id) {
    let verdict = verdict(arena, left, relation, right);
    assert!(matches!(verdict, Decision::Holds { .. }), "{case}: {verdict:?}");
}

fn call(arena: &mut Arena, function: SymbolId, argument: Id) -> Id {
    arena.make(Op::Apply(Application {
        function,
        arguments: vec![argument],
        directions: Vec::new(),
    }))
}

/// Functions of an SPD matrix that use every operation between them.
const FUNCTIONS: &[fn(&mut Arena, Id) -> Id] = &[
    |a, x| formula!(a, sub(mul(x, transpose(x)), mul(trace(x), inverse(x)))),
    |a, x| formula!(a, mul(det(x), kronecker(x, hadamard(x, x)))),
    |a, x| formula!(a, add(power(x, 3), power(x, neg(2)), sqrt(x), power(x, half(neg(3))))),
    |a, x| formula!(a, power(det(x), atan(trace(x)))),
    |a, x| {
        formula!(
            a,
            diag(vec(add(sin(x), cos(x), atan(x), erf(x), abs(x), exp(neg(hadamard(x, x))))))
        )
    },
    |a, x| formula!(a, add(ln(hadamard(x, x)), ln_gamma(abs(x)))),
    |a, x| {
        let (one, two, trace) = (a.integer(1), a.integer(2), a.trace(x));
        let (entry, digamma) =
            (a.entry(x, one, two), a.map(crate::expr::Function::Polygamma(0), trace));
        a.blocks(vec![vec![entry, one], vec![two, digamma]])
    },
    |a, x| {
        let (var, one, three) = (a.fresh_var(), a.integer(1), a.integer(3));
        let (k, ones) = (a.var(var), a.ones(a.shape(x)));
        let term = formula!(a, add(mul(k, ones), x));
        let (sum, product) = (a.sum(var, one, three, term), a.product(var, one, three, term));
        a.add(sum, product)
    },
    |a, x| {
        let (function, _) = declare(a, Domain::Spd, 2, 2);
        let inner = call(a, function, x);
        call(a, function, inner)
    },
];

#[test]
fn derivatives_match_difference_quotients() {
    for (case, function) in FUNCTIONS.iter().enumerate() {
        let arena = &mut Arena::default();
        let (symbol, x) = declare(arena, Domain::Spd, 2, 2);
        let (_, direction) = declare(arena, Domain::Symmetric, 2, 2);
        let value = function(arena, x);
        let rate = directional(arena, value, &[Motion::new(symbol, direction)]).unwrap();
        let step = arena.number(Rational::ONE / Rational::from(2).pow(120));
        let moved = formula!(arena, add(x, mul(step, direction)));
        let moved = arena.substitute_symbol(value, symbol, moved);
        let gap = formula!(arena, sub(div(sub(moved, value), step), rate));
        let error = arena.inner_product(gap, gap);
        let bound = formula!(arena, mul(power(10, neg(12)), add(1, inner_product(rate, rate))));
        // A full check would walk out to where any fixed step is too long.
        let claim = Claim::new(error, Relation::Less, bound);
        assert_eq!(screen(arena, &claim, 0), Screening::Plausible, "function {case}");
    }
}

#[test]
fn exact_moments_match_quadrature() {
    let distributions: [fn(Id, Id) -> Distribution; 4] = [
        |mean, covariance| Distribution::Normal { mean, covariance },
        |shape, rate| Distribution::Gamma { shape, rate },
        |shape, scale| Distribution::InverseGamma { shape, scale },
        |a, b| Distribution::Beta { a, b },
    ];
    for make in distributions {
        let arena = &mut Arena::default();
        let distribution = make(scalar_in(arena, 6, 9), scalar_in(arena, 1, 3));
        let (symbol, x) = declare(arena, Domain::Real, 1, 1);
        let (density, log) = (distribution.density(arena, x), distribution.log_density(arena, x));
        let body = formula!(arena, mul(add(x, 2), square(log)));
        let support = distribution.support(arena).unwrap();
        let (from, to) = match support {
            Domain::Interval(low, high) => (Some(low), Some(high)),
            Domain::Positive => (Some(arena.integer(0)), None),
            _ => (None, None),
        };
        let weighted = arena.mul(density, body);
        let numeric = by_quadrature(arena, symbol, from, to, weighted).unwrap();
        let exact = [
            distribution.expectation(arena, symbol, body),
            over_domain(arena, symbol, support, weighted),
        ];
        for value in exact.map(Result::unwrap) {
            let integrals = arena
                .reachable(&[value])
                .into_iter()
                .filter(|&id| matches!(arena.op(id), Op::Integral(_)));
            assert_eq!(integrals.count(), 0, "{distribution:?}");
            assert_holds(&format!("{distribution:?}"), arena, value, Relation::Equal, numeric);
        }
    }
}

#[test]
fn a_positive_determinant_does_not_make_a_gaussian_converge() {
    let arena = &mut Arena::default();
    let (_, precision) = declare(arena, Domain::Spd, 2, 2);
    let (symbol, x) = declare(arena, Domain::Real, 2, 1);
    let formal = formula!(arena, div(pi(), sqrt(det(precision))));
    for (matrix, converges) in [(precision, true), (arena.neg(precision), false)] {
        let body = formula!(arena, exp(neg(mul(transpose(x), matrix, x))));
        let value = over_domain(arena, symbol, Domain::Real, body).unwrap();
        let verdict = verdict(arena, value, Relation::Equal, formal);
        assert_eq!(matches!(verdict, Decision::Holds { .. }), converges, "{verdict:?}");
    }
}

#[test]
fn a_modelled_function_has_no_accidental_property() {
    type Property = fn(&mut Arena, &dyn Fn(&mut Arena, Id) -> Id, Id) -> (Id, Relation, Id);
    let properties: [Property; 4] = [
        |a, f, x| {
            let mirrored = a.neg(x);
            (f(a, x), Relation::Equal, f(a, mirrored))
        },
        |a, f, x| {
            let further = formula!(a, add(x, 1));
            (f(a, x), Relation::AtMost, f(a, further))
        },
        |a, f, x| {
            let doubled = formula!(a, mul(2, x));
            let value = f(a, doubled);
            (formula!(a, abs(value)), Relation::AtMost, a.integer(1))
        },
        |a, f, x| {
            let (doubled, zero) = (formula!(a, mul(2, x)), a.integer(0));
            let (far, near) = (f(a, doubled), f(a, zero));
            (formula!(a, half(add(far, near))), Relation::AtLeast, f(a, x))
        },
    ];
    for (case, property) in properties.into_iter().enumerate() {
        let arena = &mut Arena::default();
        let ((function, _), (_, x)) =
            (declare(arena, Domain::Real, 1, 1), declare(arena, Domain::Real, 1, 1));
        let (left, relation, right) = property(arena, &|arena, at| call(arena, function, at), x);
        let verdict = verdict(arena, left, relation, right);
        assert!(matches!(verdict, Decision::Fails { .. }), "property {case}: {verdict:?}");
    }
}
