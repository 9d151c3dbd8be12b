//! Any distribution, modelled by a random one on finitely many outcomes.
//!
//! Each source of randomness that a link names, as in `E_x[…]` or `E[… | y]`, has a state, and one
//! more covers all else. Random tables weigh the states, so only what is stated is independent.

use std::collections::{BTreeMap, BTreeSet};

use super::Rewritten;
use super::formula::{formula, hidden_symbol, replace_members_in};
use super::independences::{Factor, Factorisation, Independences};
use super::integral::finite_sum;
use super::worlds::{Averaging, Source, Worlds};
use crate::expr::{Arena, Dim, Domain, Function, Id, Op, Shape, Symbol, SymbolId};

/// Sources that a link tells apart; the table has three to this power entries.
const MAX_SOURCES: usize = 5;

pub struct Model {
    /// What stands under no expectation is taken at these states.
    pub states: Vec<SymbolId>,
    /// It has all the independences.
    pub is_complete: bool,
}

impl Worlds {
    /// Puts the model in place of the expectations. Symbols that are not `random` are constants.
    pub fn resolve(
        &self,
        arena: &mut Arena,
        random: &BTreeSet<SymbolId>,
        independences: &Independences<Source>,
        roots: &mut [Id],
    ) -> Rewritten<Model> {
        let pinned = self.pinned_in(arena, roots);
        let random = &(random & &arena.symbols_in(roots)) | &pinned;
        let averagings = self.averagings_in(arena, roots);
        let mut apart: BTreeSet<_> =
            averagings.iter().flat_map(|it| it.sources()).cloned().collect();
        apart.extend(random.iter().copied().map(Source::Symbol));
        apart.retain(|source| independences.speaks_of(source));
        let pinned_sources = pinned.iter().copied().map(Source::Symbol).collect();
        let Factorisation { mut factors, mut is_complete } = independences.factorise(&apart);
        let structured = (factors.len() > 1)
            .then(|| grouped(&averagings, &apart | &pinned_sources, &random, false));
        let groups = match structured {
            Some(Ok(groups)) => groups,
            too_many => {
                is_complete &= too_many.is_none();
                factors.clear();
                grouped(&averagings, pinned_sources, &random, true)?
            }
        };
        let count = self.outcomes(arena, &random, roots);
        let mut table = Table::new(arena, groups, count, &factors);
        for &symbol in &random {
            let value = table.spread(arena, symbol, roots);
            table.pinned.extend(pinned.contains(&symbol).then_some((symbol, value)));
        }
        arena.rewrite_all(roots, |arena, op| {
            let Op::Apply(call) = op else { return None };
            match self.pinned_by(op) {
                Some(symbol) => table.pin(arena, call.arguments[0], symbol, call.arguments[1]),
                None => Some(table.average(arena, self.averaging(op)?, call.arguments[0])),
            }
        });
        Ok(Model { states: table.states.iter().map(|it| it.symbol).collect(), is_complete })
    }

    /// Three, or enough for a covariance matrix to have full rank where that can matter.
    fn outcomes(&self, arena: &mut Arena, random: &BTreeSet<SymbolId>, roots: &[Id]) -> Id {
        let needs_rank = arena.reachable(roots).into_iter().any(|id| match *arena.op(id) {
            Op::Inverse(a) | Op::Det(a) | Op::Power(a, _) | Op::Routine(_, a) => {
                !arena.is_scalar(a) && !self.averagings_in(arena, &[a]).is_empty()
            }
            _ => false,
        });
        let shapes = random.iter().filter(|_| needs_rank).map(|&symbol| arena.symbol(symbol).shape);
        let extra: BTreeSet<Dim> = shapes.flat_map(|shape| [shape.rows, shape.cols]).collect();
        let three = arena.fixed_dim(3);
        let outcomes = arena.dim_sum(extra.into_iter().chain([three]));
        arena.size_value(outcomes)
    }
}

/// The sources of each state. Those that every expectation treats alike share one, unless they
/// stand `apart`. The last has none if it is for all that is not named.
fn grouped(
    averagings: &[&Averaging],
    apart: BTreeSet<Source>,
    random: &BTreeSet<SymbolId>,
    needs_rest: bool,
) -> Rewritten<Vec<BTreeSet<Source>>> {
    let mut alike = BTreeMap::<Vec<_>, BTreeSet<Source>>::new();
    for source in averagings.iter().flat_map(|it| it.sources()).filter(|it| !apart.contains(it)) {
        let roles = averagings.iter().map(|a| (a.over.contains(source), a.given.contains(source)));
        alike.entry(roles.collect()).or_default().insert(source.clone());
    }
    let mut groups: Vec<_> = apart.into_iter().map(|it| BTreeSet::from([it])).collect();
    groups.extend(alike.into_values());
    let is_named =
        |&symbol: &SymbolId| groups.iter().any(|it| it.contains(&Source::Symbol(symbol)));
    if needs_rest || !random.iter().all(is_named) {
        groups.push(BTreeSet::new());
    }
    if groups.len() > MAX_SOURCES {
        return Err(format!(
            "expectations tell more than {MAX_SOURCES} sources of randomness apart"
        )
        .into());
    }
    Ok(groups)
}

#[derive(Clone)]
struct State {
    sources: BTreeSet<Source>,
    symbol: SymbolId,
    count: Id,
}

impl State {
    fn at_first(&self, arena: &mut Arena, value: Id) -> Id {
        let first = arena.integer(1);
        arena.substitute_symbol(value, self.symbol, first)
    }
}

struct Table {
    states: Vec<State>,
    /// Of the distribution that has no name. None if nothing is independent.
    factors: Vec<Factor<State>>,
    weights: BTreeMap<String, Id>,
    /// The symbols that a condition gives a value, each as it depends on its state.
    pinned: BTreeMap<SymbolId, Id>,
}

impl Table {
    fn new(
        arena: &mut Arena,
        groups: Vec<BTreeSet<Source>>,
        count: Id,
        factors: &[Factor<Source>],
    ) -> Self {
        let domain = Domain::Integer(arena.integer(1), count);
        let state =
            |sources| State { sources, symbol: hidden_symbol(arena, domain, Shape::SCALAR), count };
        let states: Vec<_> = groups.into_iter().map(state).collect();
        let has_any =
            |state: &State, sources: &[Source]| sources.iter().any(|it| state.sources.contains(it));
        let of =
            |sources: &[Source]| states.iter().filter(|it| has_any(it, sources)).cloned().collect();
        let (parents, own): (Vec<_>, Vec<_>) = states
            .iter()
            .cloned()
            .partition(|state| factors.iter().any(|it| has_any(state, &it.own)));
        let mut factors: Vec<_> = factors
            .iter()
            .map(|it| Factor { own: of(&it.own), parents: of(&it.parents) })
            .collect();
        factors.extend((!parents.is_empty() && !own.is_empty()).then_some(Factor { own, parents }));
        Self { states, factors, weights: BTreeMap::new(), pinned: BTreeMap::new() }
    }

    fn state_of(&self, symbol: SymbolId) -> Option<&State> {
        self.states.iter().find(|state| state.sources.contains(&Source::Symbol(symbol)))
    }

    /// Gives a symbol one value for each state of its own source, or of all sources if it is none.
    fn spread(&self, arena: &mut Arena, symbol: SymbolId, roots: &mut [Id]) -> Id {
        let states = self.state_of(symbol).map_or(self.states.as_slice(), std::slice::from_ref);
        let Symbol { domain, shape, family, .. } = arena.symbol(symbol).clone();
        let values = indexed_by(arena, states, domain, shape);
        arena.symbol_mut(values).family.extend(family);
        // An outcome may fall exactly on a threshold, so it needs the special values of an input.
        let has_step = arena.ops_under(roots).any(|it| matches!(it, Op::Map(Function::Sign, _)));
        arena.symbol_mut(values).stands_in = has_step;
        replace_members_in(arena, roots, symbol, |arena, own| member(arena, values, states, own));
        member(arena, values, states, &[])
    }

    /// A conditional mean is a function of what it is given, so it can be taken at any value.
    fn pin(&self, arena: &mut Arena, mean: Id, symbol: SymbolId, value: Id) -> Option<Id> {
        let (state, own) = (self.state_of(symbol)?, *self.pinned.get(&symbol)?);
        let (mean, own) = (state.at_first(arena, mean), state.at_first(arena, own));
        Some(arena.substitute_node(mean, own, value))
    }

    /// A positive number for each combination of the states, which moves with a pinned value.
    fn generic_weight(&self, arena: &mut Arena, states: &[State]) -> Id {
        let table = |arena: &mut Arena, domain, shape| {
            let symbol = indexed_by(arena, states, domain, shape);
            member(arena, symbol, states, &[])
        };
        let mut weight = table(arena, Domain::Positive, Shape::SCALAR);
        for (&symbol, &value) in &self.pinned {
            if states.iter().any(|it| it.sources.contains(&Source::Symbol(symbol))) {
                let (offset, shape) =
                    (table(arena, Domain::Real, Shape::SCALAR), arena.shape(value));
                let slope = table(arena, Domain::Real, shape);
                weight =
                    formula!(arena, add(weight, square(add(offset, inner_product(slope, value)))));
            }
        }
        weight
    }

    fn weight(&self, arena: &mut Arena, law: &str) -> Id {
        if !law.is_empty() || self.factors.is_empty() {
            return self.generic_weight(arena, &self.states);
        }
        self.factors.iter().fold(arena.integer(1), |product, factor| {
            let weight = self.generic_weight(arena, &[&factor.own[..], &factor.parents].concat());
            let total = sum_out(arena, factor.own.iter(), weight);
            formula!(arena, mul(product, div(weight, total)))
        })
    }

    fn average(&mut self, arena: &mut Arena, averaging: &Averaging, body: Id) -> Id {
        let law = &averaging.law;
        let weight = self.weights.get(law).copied().unwrap_or_else(|| self.weight(arena, law));
        self.weights.insert(law.clone(), weight);
        let states = self.states.as_slice();
        let is_given = |state: &State| !state.sources.is_disjoint(&averaging.given);
        let is_averaged = |state: &State| {
            !is_given(state)
                && (averaging.over.is_empty() || !state.sources.is_disjoint(&averaging.over))
        };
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
