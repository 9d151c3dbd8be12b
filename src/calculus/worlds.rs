//! Expectations under any distribution, modelled by a random one on finitely many outcomes.
//!
//! Each source of randomness that a link names, as in `E_x[…]` or `E[… | y]`, has a state, and one
//! more covers all else. A random table weighs the states jointly, so nothing is independent.

use std::collections::{BTreeMap, BTreeSet};

use super::Outcome;
use super::formula::{formula, hidden_symbol, replace_members};
use super::integral::finite_sum;
use crate::expr::{Application, Arena, Dim, Domain, Id, Op, Shape, Symbol, SymbolId};

/// Sources that the link's expectations tell apart; the table has three to this power entries.
pub const MAX_SOURCES: usize = 4;

/// What one expectation averages over.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Averaging {
    /// The name of the distribution, if it has one.
    pub law: String,
    /// With none, over all that is not given.
    pub over: BTreeSet<Source>,
    pub given: BTreeSet<Source>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Symbol(SymbolId),
    /// Anything else, by its spelling.
    Label(String),
}

impl Source {
    pub fn symbol(&self) -> Option<SymbolId> {
        if let Self::Symbol(symbol) = self { Some(*symbol) } else { None }
    }
}

/// The expectations that stand in a link's sides until it is known which symbols are random.
#[derive(Clone, Debug, Default)]
pub struct Worlds {
    operators: BTreeMap<(Averaging, Shape), SymbolId>,
}

/// Where the symbols of a link stand.
#[derive(Debug, Default)]
pub struct Uses {
    /// Somewhere under no expectation.
    pub outside: BTreeSet<SymbolId>,
    /// For each expectation, the symbols directly under it.
    pub operands: Vec<BTreeSet<SymbolId>>,
    /// In a subscript or a condition.
    pub named: BTreeSet<SymbolId>,
    /// Every expectation says what it averages over.
    pub names_all: bool,
}

impl Worlds {
    pub fn is_empty(&self) -> bool {
        self.operators.is_empty()
    }

    pub fn expectation(&mut self, arena: &mut Arena, averaging: &Averaging, body: Id) -> Id {
        let shape = arena.shape(body);
        let known = self.operators.entry((averaging.clone(), shape));
        let function = *known.or_insert_with(|| hidden_symbol(arena, Domain::Real, shape));
        arena.make(Op::Apply(Application {
            function,
            arguments: vec![body],
            directions: Vec::new(),
        }))
    }

    fn averaging(&self, op: &Op) -> Option<&Averaging> {
        let Op::Apply(call) = op else { return None };
        self.operators
            .iter()
            .find(|(_, f)| **f == call.function)
            .map(|((averaging, _), _)| averaging)
    }

    /// What the expectations under `body` average over.
    pub fn averagings_in(&self, arena: &Arena, body: Id) -> Vec<&Averaging> {
        arena.reachable(&[body]).into_iter().filter_map(|id| self.averaging(arena.op(id))).collect()
    }

    pub fn uses(&self, arena: &Arena, roots: &[Id]) -> Uses {
        let operators =
            arena.reachable(roots).into_iter().filter(|&id| self.averaging(arena.op(id)).is_some());
        let sources = self.operators.keys().flat_map(|(a, _)| a.over.iter().chain(&a.given));
        Uses {
            outside: self.exposed(arena, roots),
            operands: operators.map(|id| self.exposed(arena, &arena.op(id).children())).collect(),
            named: sources.filter_map(Source::symbol).collect(),
            names_all: self.operators.keys().all(|(averaging, _)| !averaging.over.is_empty()),
        }
    }

    /// Whether an expectation under `body` is of this symbol alone, and so has it as its variable.
    pub fn averages_only(&self, arena: &Arena, body: Id, symbol: SymbolId) -> bool {
        !self.is_empty() && self.uses(arena, &[body]).operands.contains(&[symbol].into())
    }

    /// The symbols that can be reached without passing an expectation.
    fn exposed(&self, arena: &Arena, roots: &[Id]) -> BTreeSet<SymbolId> {
        let (mut symbols, mut seen, mut pending) =
            (BTreeSet::new(), BTreeSet::new(), roots.to_vec());
        while let Some(id) = pending.pop() {
            match arena.op(id) {
                op if !seen.insert(id) || self.averaging(op).is_some() => {}
                // An index is not random just because what it picks is.
                Op::Symbol(symbol, _) => drop(symbols.insert(*symbol)),
                Op::Entry(whole, ..) => pending.push(*whole),
                Op::Sum(series) | Op::Product(series) => pending.push(series.body),
                op => pending.extend(op.children()),
            }
        }
        symbols
    }

    /// Puts the model in place of the expectations. Symbols that are not `random` are constants.
    pub fn resolve(
        &self,
        arena: &mut Arena,
        random: &BTreeSet<SymbolId>,
        roots: &mut [Id],
    ) -> Outcome<()> {
        let mut table = Table::new(arena, self, self.outcomes(arena, random, roots))?;
        for &symbol in random {
            table.spread(arena, symbol, roots);
        }
        for root in roots {
            *root = arena.rewrite(*root, |arena, op| {
                let (averaging, Op::Apply(call)) = (self.averaging(op)?, op) else { return None };
                // An expectation is linear: its derivative is the expectation of the direction.
                Some(match call.directions.as_slice() {
                    [] => table.average(arena, averaging, call.arguments[0]),
                    [direction] => table.average(arena, averaging, direction[0]),
                    _ => arena.zero(arena.shape(call.arguments[0])),
                })
            });
            let first = arena.integer(1);
            *root = table
                .states
                .iter()
                .fold(*root, |id, state| arena.substitute_symbol(id, state.symbol, first));
        }
        Ok(())
    }

    /// Three, or enough for a covariance matrix to have full rank where that can matter.
    fn outcomes(&self, arena: &Arena, random: &BTreeSet<SymbolId>, roots: &[Id]) -> BTreeSet<Dim> {
        let is_operator = |id: Id| self.averaging(arena.op(id)).is_some();
        let needs_rank = arena.reachable(roots).into_iter().any(|id| match *arena.op(id) {
            Op::Inverse(a) | Op::Det(a) | Op::Power(a, _) | Op::Routine(_, a) => {
                !arena.is_scalar(a) && arena.reachable(&[a]).into_iter().any(is_operator)
            }
            _ => false,
        });
        let shapes = random.iter().filter(|_| needs_rank).map(|&symbol| arena.symbol(symbol).shape);
        shapes.flat_map(|shape| [shape.rows, shape.cols]).collect()
    }
}

/// Sources that every expectation treats alike share a state.
struct State {
    /// None for the state of all that is not named.
    sources: BTreeSet<Source>,
    symbol: SymbolId,
    count: Id,
}

struct Table {
    states: Vec<State>,
    weights: BTreeMap<String, SymbolId>,
}

impl Table {
    fn new(arena: &mut Arena, worlds: &Worlds, extra: BTreeSet<Dim>) -> Outcome<Self> {
        let averagings: Vec<_> = worlds.operators.keys().map(|(averaging, _)| averaging).collect();
        let mut groups = BTreeMap::<Vec<_>, BTreeSet<Source>>::new();
        for source in averagings.iter().flat_map(|a| a.over.iter().chain(&a.given)) {
            let roles =
                averagings.iter().map(|a| (a.over.contains(source), a.given.contains(source)));
            groups.entry(roles.collect()).or_default().insert(source.clone());
        }
        if groups.len() >= MAX_SOURCES {
            return Err(format!(
                "expectations tell more than {MAX_SOURCES} sources of randomness apart"
            ));
        }
        let three = arena.fixed_dim(3);
        let outcomes = arena.dim_sum(extra.into_iter().chain([three]));
        let count = arena.size_value(outcomes);
        let state = |sources| State {
            sources,
            symbol: hidden_symbol(arena, Domain::Real, Shape::SCALAR),
            count,
        };
        let states = groups.into_values().chain([BTreeSet::new()]).map(state).collect();
        Ok(Self { states, weights: BTreeMap::new() })
    }

    /// Gives a symbol one value for each state of its own source, or of all sources if it is none.
    fn spread(&self, arena: &mut Arena, symbol: SymbolId, roots: &mut [Id]) {
        let own = self.states.iter().find(|state| state.sources.contains(&Source::Symbol(symbol)));
        let states = own.map_or(self.states.as_slice(), std::slice::from_ref);
        let Symbol { domain, shape, family, .. } = arena.symbol(symbol).clone();
        let values = indexed_by(arena, states, domain, shape);
        arena.symbol_mut(values).family.extend(family);
        for root in roots {
            *root = replace_members(arena, *root, symbol, |arena, own| {
                member(arena, values, states, own)
            });
        }
    }

    fn average(&mut self, arena: &mut Arena, averaging: &Averaging, body: Id) -> Id {
        let states = self.states.as_slice();
        let known = self.weights.entry(averaging.law.clone());
        let weights =
            *known.or_insert_with(|| indexed_by(arena, states, Domain::Positive, Shape::SCALAR));
        let is_given = |state: &State| !state.sources.is_disjoint(&averaging.given);
        let is_averaged = |state: &State| {
            !is_given(state)
                && (averaging.over.is_empty() || !state.sources.is_disjoint(&averaging.over))
        };
        let weight = member(arena, weights, states, &[]);
        let weight =
            sum_out(arena, states.iter().filter(|s| !is_given(s) && !is_averaged(s)), weight);
        let weighted = arena.mul(weight, body);
        let [above, below] = [weighted, weight]
            .map(|id| sum_out(arena, states.iter().filter(|s| is_averaged(s)), id));
        formula!(arena, div(above, below))
    }
}

fn indexed_by(arena: &mut Arena, states: &[State], domain: Domain, shape: Shape) -> SymbolId {
    let (symbol, first) = (hidden_symbol(arena, domain, shape), arena.integer(1));
    arena.symbol_mut(symbol).family = states.iter().map(|state| (first, state.count)).collect();
    symbol
}

fn member(arena: &mut Arena, family: SymbolId, states: &[State], more: &[Id]) -> Id {
    let mut indices: Vec<_> = states.iter().map(|state| arena.value_of(state.symbol)).collect();
    indices.extend(more);
    arena.make(Op::Symbol(family, indices))
}

fn sum_out<'a>(arena: &mut Arena, states: impl Iterator<Item = &'a State>, body: Id) -> Id {
    let first = arena.integer(1);
    states.fold(body, |body, state| finite_sum(arena, state.symbol, first, state.count, body))
}
