//! Expectations under any distribution, as operators that stand in a link's sides until it is known
//! which symbols are random.

use std::collections::{BTreeMap, BTreeSet};

use super::Rewritten;
use super::formula::hidden_symbol;
use crate::expr::{Application, Arena, Domain, Id, Op, Shape, SymbolId};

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

impl Averaging {
    pub fn given(given: BTreeSet<Source>) -> Self {
        Self { given, ..Self::default() }
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.over.iter().chain(&self.given)
    }
}

impl Source {
    pub fn symbol(&self) -> Option<SymbolId> {
        if let Self::Symbol(symbol) = self { Some(*symbol) } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Worlds {
    operators: BTreeMap<(Averaging, Shape), SymbolId>,
    /// The functions that give a random symbol a value, as in `E[… | X = x]`.
    pins: BTreeMap<(SymbolId, Shape), SymbolId>,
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

    /// A conditional mean, where a symbol of its condition has a value.
    pub fn pin(&mut self, arena: &mut Arena, mean: Id, symbol: SymbolId, value: Id) -> Id {
        if self.averagings_in(arena, &[mean]).is_empty() {
            return arena.substitute_symbol(mean, symbol, value);
        }
        let shape = arena.shape(mean);
        let known = self.pins.entry((symbol, shape));
        let function = *known.or_insert_with(|| hidden_symbol(arena, Domain::Real, shape));
        let (arguments, directions) = (vec![mean, value], Vec::new());
        arena.make(Op::Apply(Application { function, arguments, directions }))
    }

    /// The symbol that the operation gives a value.
    pub(super) fn pinned_by(&self, op: &Op) -> Option<SymbolId> {
        self.pins.iter().find(|(_, it)| Some(**it) == op.symbol()).map(|((symbol, _), _)| *symbol)
    }

    pub(super) fn pinned_in(&self, arena: &Arena, roots: &[Id]) -> BTreeSet<SymbolId> {
        arena.ops_under(roots).filter_map(|op| self.pinned_by(op)).collect()
    }

    /// An expectation is linear: its derivative is the expectation of the direction.
    pub fn differentiate(&self, arena: &mut Arena, roots: &mut [Id]) -> Rewritten<()> {
        let mut moves_a_condition = false;
        arena.rewrite_all(roots, |arena, op| {
            let Op::Apply(call) = op else { return None };
            (self.averaging(op).is_some() || self.pinned_by(op).is_some()).then_some(())?;
            moves_a_condition |=
                call.directions.iter().any(|it| it[1..].iter().any(|&it| !arena.is_zero(it)));
            let mut call = call.clone();
            call.arguments[0] = match std::mem::take(&mut call.directions).as_slice() {
                [] => return None,
                [direction] => direction[0],
                _ => return Some(arena.zero(arena.shape(call.arguments[0]))),
            };
            Some(arena.make(Op::Apply(call)))
        });
        match moves_a_condition {
            true => Err("a conditional mean is differentiated by the value that is given".into()),
            false => Ok(()),
        }
    }

    /// What the value of `body` varies with: its random symbols, and what its expectations are given.
    pub(super) fn sources_of(
        &self,
        arena: &Arena,
        body: Id,
        random: &BTreeSet<SymbolId>,
    ) -> BTreeSet<Source> {
        let (mut sources, mut seen, mut pending) = (BTreeSet::new(), BTreeSet::new(), vec![body]);
        while let Some(id) = pending.pop() {
            let op = arena.op(id);
            let averaging = self.averaging(op);
            sources.extend(averaging.iter().flat_map(|it| it.given.iter().cloned()));
            sources.extend(op.symbol().filter(|it| random.contains(it)).map(Source::Symbol));
            if seen.insert(id) && averaging.is_none_or(|it| !it.over.is_empty()) {
                pending.extend(op.children());
            }
        }
        sources
    }

    pub(super) fn averaging(&self, op: &Op) -> Option<&Averaging> {
        let Op::Apply(call) = op else { return None };
        self.operators
            .iter()
            .find(|(_, f)| **f == call.function)
            .map(|((averaging, _), _)| averaging)
    }

    /// What the expectations under the roots average over.
    pub fn averagings_in(&self, arena: &Arena, roots: &[Id]) -> Vec<&Averaging> {
        arena.ops_under(roots).filter_map(|op| self.averaging(op)).collect()
    }

    pub fn uses(&self, arena: &Arena, roots: &[Id]) -> Uses {
        let operators =
            arena.reachable(roots).into_iter().filter(|&id| self.averaging(arena.op(id)).is_some());
        let sources = self.operators.keys().flat_map(|(averaging, _)| averaging.sources());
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
}
