//! A claim and its hypotheses as plain relations, without quantifiers or classes.

use std::collections::{BTreeMap, BTreeSet};

use super::{classes, standard};
use crate::calculus::mentions;
use crate::expr::{
    Application, Arena, Claim, Comparison, Domain, Function, Hypothesis, Id, Op, Relation, Series,
    Shape, Symbol, SymbolId,
};
use crate::symbolic::proof::Law;

/// The terms that a bound name is set to, and the instances of one hypothesis.
const MOST_TERMS: usize = 6;
const MOST_INSTANCES: usize = 40;

/// `low` is compared with `high`, wherever the conditions hold.
#[derive(Clone, Debug)]
pub struct Instance {
    pub low: Id,
    pub comparison: Comparison,
    pub high: Id,
    pub conditions: Vec<Condition>,
    /// It is defined wherever the claim and the hypotheses are. Else that must be shown.
    pub is_defined: bool,
    /// None for a hypothesis of the author's.
    pub law: Option<Law>,
}

#[derive(Clone, Copy, Debug)]
pub enum Condition {
    NotNegative(Id),
    Positive(Id),
    /// No term of the series is negative.
    Weights(Series),
}

impl Instance {
    pub fn new(low: Id, comparison: Comparison, high: Id) -> Self {
        Self { low, comparison, high, conditions: Vec::new(), is_defined: true, law: None }
    }

    pub fn by(law: Law, low: Id, high: Id) -> Self {
        Self { law: Some(law), ..Self::new(low, Comparison::AtMost, high) }
    }
}

pub struct Problem {
    pub arena: Arena,
    pub goal: Instance,
    /// The hypotheses that have no quantifier.
    pub stated: Vec<Instance>,
    pub derived: Vec<Instance>,
    gradients: BTreeMap<(SymbolId, usize, Shape), SymbolId>,
}

impl Problem {
    pub fn new(arena: &Arena, claim: &Claim) -> Self {
        let (left, right) = (claim.left, claim.right);
        let goal = match claim.relation {
            Relation::Less => Instance::new(left, Comparison::Less, right),
            Relation::AtMost => Instance::new(left, Comparison::AtMost, right),
            Relation::Greater => Instance::new(right, Comparison::Less, left),
            Relation::AtLeast => Instance::new(right, Comparison::AtMost, left),
            _ => Instance::new(left, Comparison::Equal, right),
        };
        let (stated, derived, gradients) = Default::default();
        let mut problem = Self { arena: arena.clone(), goal, stated, derived, gradients };
        for hypothesis in problem.arena.given.hypotheses.clone() {
            let stationary = classes::stationary_point(&mut problem.arena, &hypothesis);
            problem.arena.given.hypotheses.extend(stationary);
        }
        problem.note_symmetries();
        problem.map_nodes(Self::with_gradients);
        while problem.solve_an_equation() {}
        let (stated, quantified): (Vec<_>, Vec<_>) =
            problem.arena.given.hypotheses.iter().cloned().partition(|it| it.bound.is_empty());
        problem.stated =
            stated.iter().map(|it| Instance::new(it.low, it.comparison, it.high)).collect();
        let roots = problem.stated.iter().chain([&problem.goal]).flat_map(|it| [it.low, it.high]);
        let nodes = evaluated(&problem.arena, roots.collect());
        quantified.iter().for_each(|hypothesis| problem.instantiate(hypothesis, &nodes));
        for class in problem.arena.given.classes.clone() {
            classes::instantiate(&mut problem, &class, &nodes, &quantified);
        }
        let sides = problem
            .derived
            .iter()
            .filter(|it| it.law.is_none() && it.is_defined && it.conditions.is_empty());
        let roots = sides.flat_map(|it| [it.low, it.high]).chain(nodes).collect();
        let nodes = evaluated(&problem.arena, roots);
        problem.derived.extend(standard::instances(&mut problem.arena, &nodes));
        problem
    }

    fn map_nodes(&mut self, mut map: impl FnMut(&mut Self, Id) -> Id) {
        let mut given = std::mem::take(&mut self.arena.given);
        given.map_nodes(|node| map(self, node));
        self.arena.given = given;
        (self.goal.low, self.goal.high) = (map(self, self.goal.low), map(self, self.goal.high));
    }

    /// As a rule, `A^\top = A` would turn a product back and forth.
    fn note_symmetries(&mut self) {
        let arena = &mut self.arena;
        for hypothesis in arena.given.hypotheses.clone() {
            let [low, high] = hypothesis.sides();
            let is_mirrored = hypothesis.comparison == Comparison::Equal
                && hypothesis.bound.is_empty()
                && !arena.is_scalar(low)
                && arena.transpose(low) == high;
            for side in [low, high].into_iter().filter(|_| is_mirrored) {
                if let Op::Symbol(symbol, ref indices) = *arena.op(side)
                    && indices.is_empty()
                    && arena.symbol(symbol).domain == Domain::Real
                {
                    arena.symbol_mut(symbol).domain = Domain::Symmetric;
                }
            }
        }
    }

    /// The gradient by one argument, as a function of its own.
    pub fn gradient(&mut self, call: &Application, at: usize) -> Id {
        gradient(&mut self.arena, &mut self.gradients, call, at)
    }

    /// Whether `called` is the function, or one of its gradients.
    pub fn is_of(&self, called: SymbolId, function: SymbolId) -> bool {
        called == function
            || self.gradients.iter().any(|(of, &it)| it == called && of.0 == function)
    }

    /// Whether a hypothesis says that no term of the series is negative.
    pub fn states_weights(&self, series: Series) -> bool {
        let mut arena = self.arena.clone();
        self.arena.given.hypotheses.iter().any(|it| {
            let (&[index], at) = (&it.bound[..], arena.var(series.var)) else { return false };
            arena.symbol(index).domain == Domain::Integer(series.from, series.to)
                && arena.is_zero(it.low)
                && arena.substitute_symbol(it.high, index, at) == series.body
        })
    }

    /// With each first derivative of a real function as an inner product with its gradient.
    fn with_gradients(&mut self, root: Id) -> Id {
        let gradients = &mut self.gradients;
        self.arena.rewrite(root, |arena, op| {
            let Op::Apply(call) = op else { return None };
            let [directions] = &call.directions[..] else { return None };
            arena.symbol(call.function).shape.is_scalar().then_some(())?;
            let mut rate = arena.integer(0);
            for (at, &direction) in directions.iter().enumerate() {
                if !arena.is_zero(direction) {
                    let slope = gradient(arena, gradients, call, at);
                    let term = arena.inner_product(slope, direction);
                    rate = arena.add(rate, term);
                }
            }
            Some(rate)
        })
    }

    /// Puts a symbol's value in its place, which also reaches the arguments of functions.
    fn solve_an_equation(&mut self) -> bool {
        let arena = &mut self.arena;
        let hypotheses = arena.given.hypotheses.clone();
        let is_equation = |it: &(usize, &Hypothesis)| {
            it.1.comparison == Comparison::Equal && it.1.bound.is_empty()
        };
        let solved = hypotheses
            .iter()
            .enumerate()
            .filter(is_equation)
            .find_map(|(at, it)| Some((at, solved(arena, it)?)));
        let Some((at, (symbol, value))) = solved else { return false };
        let equation = arena.given.hypotheses.remove(at);
        if arena.symbol(symbol).domain == Domain::Positive {
            let zero = arena.integer(0);
            arena.given.hypotheses.push(equation.with(zero, Comparison::Less, value));
        }
        self.map_nodes(|this, node| this.arena.substitute_symbol(node, symbol, value));
        true
    }

    fn instantiate(&mut self, hypothesis: &Hypothesis, nodes: &[Id]) {
        let arena = &mut self.arena;
        let is_defined = is_total(arena, hypothesis);
        let general = Instance {
            is_defined,
            ..Instance::new(hypothesis.low, hypothesis.comparison, hypothesis.high)
        };
        let mut instances = vec![general];
        for &bound in &hypothesis.bound {
            let terms = terms_for(arena, hypothesis, bound, nodes);
            let pairs = instances.iter().flat_map(|it| terms.iter().map(move |term| (it, term)));
            let set = |(instance, (term, conditions)): (&Instance, &(Id, Vec<Condition>))| {
                let [low, high] = [instance.low, instance.high]
                    .map(|it| arena.substitute_symbol(it, bound, *term));
                Instance {
                    low,
                    high,
                    conditions: [&instance.conditions[..], conditions].concat(),
                    ..instance.clone()
                }
            };
            instances = pairs.take(MOST_INSTANCES).map(set).collect();
        }
        self.derived.extend(instances);
        let &[index] = &hypothesis.bound[..] else { return };
        let range = arena.symbol(index).domain.bounds();
        let is_whole = matches!(arena.symbol(index).domain, Domain::Integer(..));
        let is_summable = is_whole
            && (arena.is_scalar(hypothesis.low) || hypothesis.comparison == Comparison::Equal);
        for weights in weightings(arena, nodes)
            .into_iter()
            .filter(|it| is_summable && range == Some((it.from, it.to)))
        {
            let at = arena.var(weights.var);
            let [low, high] =
                hypothesis.sides().map(|side| arena.substitute_symbol(side, index, at));
            let term = Instance { is_defined, ..Instance::new(low, hypothesis.comparison, high) };
            self.derived.push(summed(arena, term, weights));
        }
    }
}

fn gradient(
    arena: &mut Arena,
    known: &mut BTreeMap<(SymbolId, usize, Shape), SymbolId>,
    call: &Application,
    at: usize,
) -> Id {
    let shape = arena.shape(call.arguments[at]);
    let function = *known.entry((call.function, at, shape)).or_insert_with(|| {
        let name = format!("∇{}", arena.symbol(call.function).name);
        arena.add_symbol(Symbol { hidden: true, ..Symbol::new(name, Domain::Real, shape) })
    });
    arena.make(Op::Apply(Application {
        function,
        arguments: call.arguments.clone(),
        directions: Vec::new(),
    }))
}

/// A symbol that is a term of the equation and nowhere else in it, with its value.
fn solved(arena: &mut Arena, equation: &Hypothesis) -> Option<(SymbolId, Id)> {
    let residual = arena.sub(equation.low, equation.high);
    let terms = arena.signed_terms(residual);
    terms.iter().enumerate().find_map(|(at, &(own, is_own_negated))| {
        let Op::Symbol(symbol, ref indices) = *arena.op(own) else { return None };
        let domain = arena.symbol(symbol).domain;
        let is_free =
            domain == Domain::Real || (domain == Domain::Positive && arena.is_scalar(own));
        (indices.is_empty() && is_free).then_some(())?;
        let mut value = arena.zero(arena.shape(own));
        for (_, &(term, is_negated)) in terms.iter().enumerate().filter(|it| it.0 != at) {
            value = if is_negated == is_own_negated {
                arena.sub(value, term)
            } else {
                arena.add(value, term)
            };
        }
        (!mentions(arena, value, symbol)).then_some((symbol, value))
    })
}

/// Whether a series runs from one to a size or a positive number, and so has terms.
pub fn has_terms(arena: &Arena, series: Series) -> bool {
    let is_size = |dim| arena.polynomial(dim).as_size().is_some();
    arena.as_integer(series.from).is_some_and(|first| first == 0 || first == 1)
        && (matches!(*arena.op(series.to), Op::Size(dim) if is_size(dim))
            || arena.as_integer(series.to) >= Some(1))
}

/// The nodes that certainly have values if the roots have, parents first.
fn evaluated(arena: &Arena, mut pending: Vec<Id>) -> Vec<Id> {
    let mut seen = BTreeSet::new();
    while let Some(id) = pending.pop() {
        let is_open = match *arena.op(id) {
            Op::Sum(series) | Op::Product(series) => has_terms(arena, series),
            Op::Integral(_) => false,
            _ => true,
        };
        if seen.insert(id) && is_open {
            pending.extend(arena.op(id).children());
        }
    }
    seen.into_iter().rev().collect()
}

/// Whether it has a value for all values of its bound names, by its form alone.
fn is_total(arena: &Arena, hypothesis: &Hypothesis) -> bool {
    let is_index = |it: &SymbolId| matches!(arena.symbol(*it).domain, Domain::Integer(..));
    let is_bound =
        |id| hypothesis.bound.iter().any(|&it| !is_index(&it) && mentions(arena, id, it));
    arena.reachable(&hypothesis.sides()).into_iter().all(|id| match *arena.op(id) {
        Op::Power(base, exponent) if standard::norm_of(arena, id).is_none() => {
            !(is_bound(base) || is_bound(exponent)) || arena.as_integer(exponent) >= Some(0)
        }
        Op::Inverse(_) | Op::Integral(_) | Op::Routine(..) => !is_bound(id),
        Op::Map(Function::Ln | Function::LnGamma | Function::Polygamma(_), _) => !is_bound(id),
        _ => true,
    })
}

/// The terms that occur where the bound symbol does, each with what makes it of the symbol's kind.
fn terms_for(
    arena: &mut Arena,
    hypothesis: &Hypothesis,
    bound: SymbolId,
    nodes: &[Id],
) -> Vec<(Id, Vec<Condition>)> {
    let Symbol { domain, shape, .. } = *arena.symbol(bound);
    let is_index = matches!(domain, Domain::Integer(..));
    let operands = |op: &Op| match op {
        Op::Apply(call) => call.arguments.clone(),
        Op::Symbol(_, indices) if is_index => indices.clone(),
        Op::Entry(_, row, col) if is_index => vec![*row, *col],
        _ => Vec::new(),
    };
    let own = arena.reachable(&hypothesis.sides());
    let is_argument =
        own.iter().any(|&id| operands(arena.op(id)).iter().any(|&it| mentions(arena, it, bound)));
    let mut terms: Vec<_> = match is_argument {
        true => nodes.iter().flat_map(|&id| operands(arena.op(id))).collect(),
        false => {
            let vectors = nodes.iter().filter_map(|&id| standard::product_of(arena, id)).flatten();
            let symbols = nodes
                .iter()
                .copied()
                .filter(|&id| matches!(arena.op(id), Op::Symbol(..) | Op::Apply(_)));
            symbols.chain(vectors).collect()
        }
    };
    let mut seen = BTreeSet::new();
    terms.retain(|&it| {
        arena.shape(it) == shape && arena.free_vars(it).is_empty() && seen.insert(it)
    });
    let of_kind = |term: Id| {
        let own = arena.op(term).symbol().map(|it| arena.symbol(it).domain);
        let conditions = match domain {
            _ if domain == Domain::Real || own == Some(domain) => Vec::new(),
            Domain::Positive if shape.is_scalar() => vec![Condition::Positive(term)],
            Domain::Interval(low, high) if shape.is_scalar() => {
                [arena.sub(term, low), arena.sub(high, term)].map(Condition::Positive).into()
            }
            Domain::Integer(low, high) if shape.is_scalar() && is_whole(arena, term) => {
                [arena.sub(term, low), arena.sub(high, term)].map(Condition::NotNegative).into()
            }
            _ => return None,
        };
        Some((term, conditions))
    };
    terms.into_iter().filter_map(of_kind).take(MOST_TERMS).collect()
}

fn is_whole(arena: &Arena, term: Id) -> bool {
    arena.reachable(&[term]).into_iter().all(|id| match arena.op(id) {
        Op::Symbol(symbol, _) => matches!(arena.symbol(*symbol).domain, Domain::Integer(..)),
        Op::Number(value) => value.is_int(),
        op => matches!(op, Op::Size(_) | Op::Add(..) | Op::Neg(_) | Op::Scale(..)),
    })
}

/// The ranges that are summed over, each with the weight one and with the weights that are written.
pub fn weightings(arena: &mut Arena, nodes: &[Id]) -> Vec<Series> {
    let (mut found, one) = (Vec::new(), arena.integer(1));
    for &id in nodes {
        let Op::Sum(series) = *arena.op(id) else { continue };
        let written = if let Op::Scale(weight, _) = *arena.op(series.body) { weight } else { one };
        for body in [one, written] {
            let weights = Series { body, ..series };
            let is_new = arena.free_vars(id).is_empty() && !found.contains(&weights);
            found.extend((is_new && has_terms(arena, series)).then_some(weights));
        }
    }
    found.truncate(MOST_TERMS);
    found
}

/// The weighted sum of a relation that holds at each value of the index.
pub fn summed(arena: &mut Arena, term: Instance, weights: Series) -> Instance {
    let [low, high] = [term.low, term.high].map(|side| {
        let body = arena.mul(weights.body, side);
        arena.make(Op::Sum(Series { body, ..weights }))
    });
    match term.comparison {
        Comparison::Equal => Instance { low, high, ..term },
        _ => {
            let conditions = [term.conditions, vec![Condition::Weights(weights)]].concat();
            Instance { low, high, comparison: Comparison::AtMost, conditions, ..term }
        }
    }
}
