//! The inequalities that hold between any two points for the functions of a class. Where a convex
//! function has a kink, its gradient is one of its subgradients.

use super::instances::{Condition, Instance, Problem, summed, weightings};
use crate::calculus::{Variable, formula, gradient};
use crate::expr::{
    Application, Arena, Class, Comparison, Domain, Hypothesis, Id, Op, Series, Trait,
};
use crate::symbolic::proof::Law;

/// The points of one function that are paired.
const MOST_POINTS: usize = 6;

/// The function and the point of `\forall x: f(p) \le f(x)`.
fn minimum(arena: &Arena, hypothesis: &Hypothesis) -> Option<Application> {
    let (Op::Apply(least), Op::Apply(any)) = (arena.op(hypothesis.low), arena.op(hypothesis.high))
    else {
        return None;
    };
    let (&[bound], &[variable]) = (&hypothesis.bound[..], &any.arguments[..]) else { return None };
    let is_everywhere = *arena.op(variable) == Op::Symbol(bound, Vec::new())
        && arena.symbol(bound).domain == Domain::Real;
    let is_alike = least.function == any.function
        && least.directions.is_empty()
        && any.directions.is_empty()
        && matches!(least.arguments[..], [point] if arena.shape(point) == arena.shape(variable));
    let is_fixed = !arena.symbols_in(&[hypothesis.low]).contains(&bound);
    let is_order = hypothesis.comparison == Comparison::AtMost && arena.is_scalar(hypothesis.low);
    (is_everywhere && is_alike && is_fixed && is_order).then(|| least.clone())
}

/// That the gradient vanishes where the hypothesis puts a function's minimum.
pub fn stationary_point(arena: &mut Arena, hypothesis: &Hypothesis) -> Option<Hypothesis> {
    let (point, variable) = (minimum(arena, hypothesis)?.arguments[0], hypothesis.bound[0]);
    let slope = gradient(arena, hypothesis.high, &Variable::whole(variable)).ok()?;
    let (slope, zero) =
        (arena.substitute_symbol(slope, variable, point), arena.zero(arena.shape(slope)));
    Some(Hypothesis { bound: Vec::new(), ..hypothesis.with(slope, Comparison::Equal, zero) })
}

pub fn instantiate(problem: &mut Problem, class: &Class, nodes: &[Id], quantified: &[Hypothesis]) {
    let arena = &problem.arena;
    let mut points: Vec<Application> = Vec::new();
    for &id in nodes {
        let Op::Apply(call) = arena.op(id) else { continue };
        let point =
            Application { function: class.function, directions: Vec::new(), ..call.clone() };
        if problem.is_of(call.function, class.function) && !points.contains(&point) {
            points.push(point);
        }
    }
    let is_least = |point: &Application| {
        quantified.iter().any(|it| minimum(arena, it).as_ref() == Some(point))
    };
    let points: Vec<_> =
        points.into_iter().take(MOST_POINTS).map(|it| (is_least(&it), it)).collect();
    let weightings = weightings(&mut problem.arena, nodes);
    for (at, (is_least, from)) in points.iter().enumerate() {
        for (other, (_, to)) in points.iter().enumerate() {
            let Some(pair) = Pair::of(problem, class, from, to) else { continue };
            let arena = &mut problem.arena;
            let laws = match at == other {
                true => pair.at_one_point(arena, class),
                false => pair.between(arena, class, at < other, *is_least),
            };
            let mut vars: Vec<_> = from
                .arguments
                .iter()
                .chain(&to.arguments)
                .flat_map(|&it| arena.free_vars(it))
                .copied()
                .collect();
            vars.sort_unstable();
            vars.dedup();
            if vars.is_empty() {
                problem.derived.extend(laws);
                continue;
            }
            // The points are defined on the range of the sum that they stand in.
            let is_around = |weights: &&Series| {
                vars == [weights.var]
                    && weightings.iter().all(|it| {
                        it.var != weights.var || (it.from, it.to) == (weights.from, weights.to)
                    })
            };
            for &weights in weightings.iter().filter(is_around) {
                let plain = laws.iter().filter(|it| it.conditions.is_empty());
                problem.derived.extend(plain.map(|law| Instance {
                    is_defined: false,
                    ..summed(arena, law.clone(), weights)
                }));
            }
        }
    }
}

/// What the laws say of a step from one point to another.
struct Pair {
    /// `f(q) - f(p)`, and that less `⟨∇f(p), q - p⟩`.
    rise: Id,
    excess: Id,
    /// `|q - p|²`, `|∇f(q) - ∇f(p)|²` and `⟨∇f(q) - ∇f(p), q - p⟩`.
    distance: Id,
    turn: Id,
    alignment: Id,
    /// `|∇f(p)|²`.
    steepness: Id,
    /// For a function of one number, `f'(p)` and `q - p`.
    on_a_line: Option<(Id, Id)>,
}

impl Pair {
    fn of(
        problem: &mut Problem,
        class: &Class,
        from: &Application,
        to: &Application,
    ) -> Option<Self> {
        let count = from.arguments.len().checked_sub(class.family.len())?;
        let shapes = |call: &Application| {
            call.arguments.iter().map(|&it| problem.arena.shape(it)).collect::<Vec<_>>()
        };
        (shapes(from) == shapes(to) && from.arguments[count..] == to.arguments[count..])
            .then_some(())?;
        let [here, there] = [from, to].map(|call| problem.arena.make(Op::Apply(call.clone())));
        let (rise, zero) = (problem.arena.sub(there, here), problem.arena.integer(0));
        let mut pair = Self {
            rise,
            excess: rise,
            distance: zero,
            turn: zero,
            alignment: zero,
            steepness: zero,
            on_a_line: None,
        };
        for at in 0..count {
            let [slope, far_slope] = [from, to].map(|call| problem.gradient(call, at));
            let arena = &mut problem.arena;
            let (step, change) =
                (arena.sub(to.arguments[at], from.arguments[at]), arena.sub(far_slope, slope));
            let Self { excess, distance, turn, alignment, steepness, .. } = pair;
            pair.excess = formula!(arena, sub(excess, inner_product(slope, step)));
            pair.distance = formula!(arena, add(distance, squared_norm(step)));
            pair.turn = formula!(arena, add(turn, squared_norm(change)));
            pair.alignment = formula!(arena, add(alignment, inner_product(change, step)));
            pair.steepness = formula!(arena, add(steepness, squared_norm(slope)));
            pair.on_a_line = (count == 1 && arena.is_scalar(step)).then_some((slope, step));
        }
        Some(pair)
    }

    fn at_one_point(&self, arena: &mut Arena, class: &Class) -> Vec<Instance> {
        let (steepness, zero) = (self.steepness, arena.integer(0));
        let law = |own: &Trait<Id>| match (*own, self.on_a_line) {
            (Trait::Lipschitz(most), _) => vec![
                Instance::by(Law::Lipschitz, steepness, formula!(arena, square(most))),
                Instance::by(Law::Lipschitz, arena.sqrt(steepness), most),
            ],
            (Trait::Increasing, Some((slope, _))) => vec![Instance::by(Law::Monotone, zero, slope)],
            (Trait::Decreasing, Some((slope, _))) => vec![Instance::by(Law::Monotone, slope, zero)],
            _ => Vec::new(),
        };
        class.traits.iter().flat_map(law).collect()
    }

    /// Laws that are the same both ways are given if it `is_forward`. `is_least` says that the
    /// function has its minimum at the first point.
    fn between(
        &self,
        arena: &mut Arena,
        class: &Class,
        is_forward: bool,
        is_least: bool,
    ) -> Vec<Instance> {
        let Self { rise, excess, distance, turn, alignment, .. } = *self;
        let (zero, mut laws, mut symmetric) = (arena.integer(0), Vec::new(), Vec::new());
        for &own in &class.traits {
            match own {
                Trait::Convex | Trait::Concave | Trait::StronglyConvex(_) => {
                    let sign = arena.integer(if own == Trait::Concave { -1 } else { 1 });
                    let (excess, alignment) = (arena.mul(sign, excess), arena.mul(sign, alignment));
                    let (law, least) = match own {
                        Trait::StronglyConvex(least) => (Law::StrongConvexity, least),
                        _ => (Law::Tangent, zero),
                    };
                    let bowl = if least == zero { zero } else { arena.mul(least, distance) };
                    laws.push(Instance::by(law, bowl, formula!(arena, mul(2, excess))));
                    symmetric.push(Instance::by(law, bowl, alignment));
                    for &other in &class.traits {
                        let Trait::Smooth(most) = other else { continue };
                        laws.push(Instance::by(
                            Law::Cocoercivity,
                            turn,
                            formula!(arena, mul(2, most, excess)),
                        ));
                        symmetric.push(Instance::by(
                            Law::Cocoercivity,
                            turn,
                            arena.mul(most, alignment),
                        ));
                        if least != zero {
                            let low = formula!(arena, add(turn, mul(most, bowl)));
                            symmetric.push(Instance::by(
                                Law::Cocoercivity,
                                low,
                                formula!(arena, mul(add(least, most), alignment)),
                            ));
                        }
                    }
                }
                Trait::Smooth(most) => {
                    let (bound, twice) =
                        (arena.mul(most, distance), formula!(arena, mul(2, excess)));
                    laws.extend(
                        [twice, arena.neg(twice)].map(|low| Instance::by(Law::Descent, low, bound)),
                    );
                    laws.extend(is_least.then(|| {
                        Instance::by(Law::Descent, turn, formula!(arena, mul(2, most, rise)))
                    }));
                    symmetric.push(Instance::by(Law::Smoothness, turn, arena.mul(most, bound)));
                    symmetric.push(Instance::by(
                        Law::Smoothness,
                        arena.sqrt(turn),
                        formula!(arena, mul(most, sqrt(distance))),
                    ));
                }
                Trait::Lipschitz(most) => {
                    let bound = formula!(arena, mul(most, sqrt(distance)));
                    laws.push(Instance::by(Law::Lipschitz, rise, bound));
                    symmetric.push(Instance::by(Law::Lipschitz, formula!(arena, abs(rise)), bound));
                    symmetric.push(Instance::by(
                        Law::Lipschitz,
                        formula!(arena, square(rise)),
                        formula!(arena, mul(square(most), distance)),
                    ));
                }
                Trait::Increasing | Trait::Decreasing => {
                    let Some((_, step)) = self.on_a_line else { continue };
                    let rise = if own == Trait::Increasing { rise } else { arena.neg(rise) };
                    let conditions = vec![Condition::NotNegative(step)];
                    laws.push(Instance { conditions, ..Instance::by(Law::Monotone, zero, rise) });
                }
            }
        }
        laws.extend(symmetric.into_iter().filter(|_| is_forward));
        laws
    }
}
