//! Expectations that name no distribution: the scope's random variables and their declared laws.

use std::collections::{BTreeMap, BTreeSet};

use super::density::Density;
use super::law::Law;
use crate::calculus::{
    Averaging, Independent, Motion, Provided, Proviso, Source, Variable, directional,
};
use crate::expr::{Id, SymbolId};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, label};
use crate::meaning::written::rows;
use crate::meaning::{Side, Usage};
use crate::syntax::{Node, Separator, Span};

/// A variable of the `[random]` table that the link uses.
#[derive(Clone)]
pub(super) struct Declared {
    pub variable: Variable,
    /// None if it may be any, or cannot be read.
    pub density: Option<Density>,
    pub parents: BTreeSet<SymbolId>,
}

pub(super) type Table = BTreeMap<SymbolId, Declared>;

pub(super) fn is_any(law: &Side) -> bool {
    label(law.row()) == "any"
}

impl Reader<'_> {
    /// The declared variables among the symbols read so far, with the sides that give their laws.
    pub(super) fn random_names(&mut self) -> Read<Vec<(Variable, Side)>> {
        let mut found = Vec::new();
        for (names, law) in &self.scope.random {
            for name in rows::split(names.row(), Separator::Comma) {
                let stem = Head::spanning(name).map(|head| head.stem);
                if !self.symbols.keys().any(|known| Some(&known.stem) == stem.as_ref()) {
                    continue;
                }
                let value = self.at_top_level(|reader| {
                    reader.within(names, |reader, _| reader.expression(name))
                });
                match value.map(|value| Variable::of(&self.arena, value.id)) {
                    Ok(Some(variable)) => found.push((variable, law.clone())),
                    _ if self.scope.is_open() => {}
                    Ok(None) => {
                        return self.within(names, |reader, _| {
                            Err(reader.unsupported(
                                Span::of(name),
                                "only a declared symbol can be given a distribution",
                            ))
                        });
                    }
                    Err(fault) => return Err(fault),
                }
            }
        }
        Ok(found)
    }

    /// Reads out of sight of all bound names.
    pub(super) fn at_top_level<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer =
            (std::mem::take(&mut self.locals), std::mem::take(&mut self.first_visible_local));
        let result = read(self);
        (self.locals, self.first_visible_local) = outer;
        result
    }

    /// The random variables among `symbols`, and those that their distributions depend on.
    pub(super) fn table(&mut self, mut symbols: BTreeSet<SymbolId>) -> Read<Table> {
        let mut table = Table::new();
        loop {
            let is_new = |(variable, _): &(Variable, Side)| {
                symbols.contains(&variable.symbol) && !table.contains_key(&variable.symbol)
            };
            let Some((variable, law)) = self.random_names()?.into_iter().rfind(is_new) else {
                return Ok(table);
            };
            let density = match self.at_top_level(|reader| reader.declared_density(&variable, &law))
            {
                Err(_) if self.scope.is_open() => None,
                density => density?,
            };
            let parameters: Vec<_> =
                density.iter().flat_map(|density| &density.parameters).map(|p| p.id).collect();
            let parents = self.arena.symbols_in(&parameters);
            symbols.extend(&parents);
            table.insert(variable.symbol, Declared { variable, density, parents });
        }
    }

    fn declared_density(&mut self, variable: &Variable, law: &Side) -> Read<Option<Density>> {
        if is_any(law) {
            return Ok(None);
        }
        self.within(law, |reader, row| {
            let span = Span::of(row);
            let Some(named) =
                reader.law(row, &[])?.named().cloned().filter(|_| variable.entry.is_none())
            else {
                return Err(reader
                    .unsupported(span, "a symbol's distribution must be a named one, or `any`"));
            };
            let at = Typed::new(variable.value(&mut reader.arena), span);
            reader.density(named.family, named.parameters, Some(at), span).map(Some)
        })
    }

    /// The distribution of one declared variable that depends on no other.
    pub(super) fn declared_law(&mut self, name: &[Node], span: Span) -> Read<Option<Law>> {
        if Name::of(name).is_none() || self.scope.random.is_empty() {
            return Ok(None);
        }
        let bound = self.bound(name, crate::expr::Shape::SCALAR)?;
        let table = self.table([bound.variable.symbol].into())?;
        let Some(density) =
            table.get(&bound.variable.symbol).and_then(|declared| declared.density.clone())
        else {
            return Ok(None);
        };
        if table.len() > 1 || table[&bound.variable.symbol].variable != bound.variable {
            return self
                .computed(Err("the variable's own distribution is not declared".into()), span);
        }
        if self.scope.is_open() {
            self.doubt("the variable's distribution is taken from the text");
        }
        Ok(Some(Law {
            variables: vec![bound],
            density: density.value,
            factors: Some(vec![density]),
        }))
    }

    pub(super) fn infers_randomness(&self) -> bool {
        self.scope.is_open() || self.scope.random.is_empty()
    }

    pub(super) fn over_random(&mut self, averaging: &Averaging, mut body: Id, span: Span) -> Read {
        let mut averaging = averaging.clone();
        if self.infers_randomness() {
            let part = self.quote(span);
            self.doubt(format!(
                "the distribution under {part} is not declared, \
                 and the link does not hold for every one"
            ));
        } else if !averaging.law.is_empty()
            || averaging.over.iter().chain(&averaging.given).any(|s| matches!(s, Source::Label(_)))
        {
            return self.computed(
                Err("its subscript and its condition must name plain symbols".into()),
                span,
            );
        }
        let used = self.arena.symbols_in(&[body]);
        let is_declared = self
            .random_names()?
            .iter()
            .any(|(variable, law)| used.contains(&variable.symbol) && !is_any(law));
        if is_declared && (!self.scope.is_open() || self.choices.other("declared distributions")) {
            let is_only_named = !averaging.over.is_empty();
            let mean = self.under_declared(&mut averaging, body, span)?;
            body = self.granted(mean);
            if is_only_named && averaging.over.is_empty() {
                return Ok(body);
            }
        }
        if self.scope.is_open() && averaging == Averaging::default() {
            let mean = self.under_stated_moments(body, span)?;
            body = self.granted(mean);
        }
        if !self.infers_randomness() {
            let used = self.arena.symbols_in(&[body]);
            if !self
                .random_names()?
                .iter()
                .any(|(variable, law)| used.contains(&variable.symbol) && is_any(law))
            {
                return Ok(body);
            }
        }
        self.modelled = true;
        Ok(self.calculus.worlds.expectation(&mut self.arena, &averaging, body))
    }

    /// Averages out the variables with named distributions, and takes them off `averaging`.
    pub(super) fn under_declared(
        &mut self,
        averaging: &mut Averaging,
        mut body: Id,
        span: Span,
    ) -> Read<Provided> {
        let symbols = |sources: &BTreeSet<Source>| -> BTreeSet<_> {
            sources.iter().filter_map(Source::symbol).collect()
        };
        let (over, given) = (symbols(&averaging.over), symbols(&averaging.given));
        let used = self.arena.symbols_in(&[body]);
        let table = self.table(&used | &given)?;
        let is_averaged = |symbol: &SymbolId| {
            table[symbol].density.is_some() && (averaging.over.is_empty() || over.contains(symbol))
        };
        let mut pending: BTreeSet<_> =
            ancestry(&table, &used, &given).into_iter().filter(is_averaged).collect();
        let is_parent = |symbol| pending.iter().any(|child| table[child].parents.contains(symbol));
        let keeps_a_parent = !over.is_empty()
            && table.keys().any(|s| is_parent(s) && !pending.contains(s) && !given.contains(s));
        if keeps_a_parent || !ancestry(&table, &given, &BTreeSet::new()).is_disjoint(&pending) {
            let reason = "it needs a marginal or a posterior, and neither is declared";
            return self.computed(Err(reason.into()), span);
        }
        let mut provisos =
            Vec::from_iter(self.unaffected_by(&averaging.given, &table, &pending, span)?);
        let roots = self.note_declared(&table, &pending);
        while let Some(&symbol) =
            pending.iter().find(|s| !pending.iter().any(|child| table[child].parents.contains(s)))
        {
            if self.scope.is_open() && roots.len() > 1 && self.interacts(body, symbol, &pending) {
                provisos.push(self.independence(&self.names_of(&roots))?);
            }
            pending.remove(&symbol);
            averaging.over.remove(&Source::Symbol(symbol));
            body = match &table[&symbol] {
                Declared { variable, density: Some(density), .. } => {
                    self.average_out(variable, density, body, span)?.within(&mut provisos)
                }
                _ => body,
            };
        }
        if !pending.is_empty() {
            return self.computed(
                Err("the declared distributions depend on each other in a circle".into()),
                span,
            );
        }
        Ok(Provided::new(body, provisos))
    }

    /// A step file's table says what is independent. A document gives each law by itself.
    fn unaffected_by(
        &self,
        given: &BTreeSet<Source>,
        table: &Table,
        averaged: &BTreeSet<SymbolId>,
        span: Span,
    ) -> Read<Option<Proviso>> {
        let is_parent = |symbol| averaged.iter().any(|child| table[child].parents.contains(symbol));
        let mut others = Vec::new();
        for source in given.iter().filter(|_| self.scope.is_open() && !averaged.is_empty()) {
            match source {
                Source::Symbol(symbol) if is_parent(symbol) => {}
                Source::Symbol(symbol) => others.push(self.names_of(&[*symbol].into())),
                Source::Label(text) => {
                    if table.keys().any(|&it| text.contains(&self.arena.symbol(it).name)) {
                        return self
                            .computed(Err("its condition changes the distribution".into()), span);
                    }
                    others.push(format!("`{text}`"));
                }
            }
        }
        let both = || format!("{} and {}", self.names_of(averaged), others.join(", "));
        (!others.is_empty()).then(|| self.independence(&both())).transpose()
    }

    /// That these are independent, which no reading may assume where the text says otherwise.
    pub(super) fn independence(&self, these: &str) -> Read<Proviso> {
        if self.choices.usages.has(Usage::Dependent) {
            return Err(self.link_fault(format!("the text says that {these} may be dependent")));
        }
        Ok(Proviso::Assumed(format!("{these} are independent")))
    }

    pub(super) fn average_out(
        &mut self,
        variable: &Variable,
        density: &Density,
        body: Id,
        span: Span,
    ) -> Read<Provided> {
        let mut density = density.clone();
        let is_free = |index: &Id| self.guessed.free_indices.iter().any(|(_, free)| free == index);
        if !variable.indices.iter().all(is_free) {
            return self
                .computed(Err("just one member of a family has a distribution".into()), span);
        }
        let mut members = Vec::new();
        for (&index, (from, to)) in
            variable.indices.iter().zip(self.arena.symbol(variable.symbol).family.clone())
        {
            let var = self.arena.fresh_var();
            let value = self.arena.var(var);
            density
                .parameters
                .iter_mut()
                .for_each(|p| p.id = self.arena.substitute_node(p.id, index, value));
            members.push((var, from, to));
        }
        let distribution = self.distribution_of(&density)?;
        let mut proviso = None;
        let mean = if members.is_empty() {
            distribution.expectation(&mut self.arena, variable.symbol, body)
        } else {
            let family = Independent { symbol: variable.symbol, members, distribution };
            let usages = self.choices.usages;
            let is_stated = usages.has(Usage::Independent)
                || (self.dialect().has_samples && !usages.has(Usage::Dependent));
            if self.scope.is_open() && !is_stated && family.couples_members(&self.arena, body) {
                let name = self.names_of(&[variable.symbol].into());
                proviso = Some(self.independence(&format!("the members of {name}"))?);
            }
            family.expectation(&mut self.arena, body)
        };
        Ok(Provided::new(self.computed(mean, span)?, proviso))
    }

    /// Whether a symbol meets one of the others in a product, so that their joint distribution
    /// matters.
    pub(super) fn interacts(
        &mut self,
        body: Id,
        symbol: SymbolId,
        others: &BTreeSet<SymbolId>,
    ) -> bool {
        let ones = self.arena.ones(self.arena.symbol(symbol).shape);
        let rate = directional(&mut self.arena, body, &[Motion::new(symbol, ones)]).unwrap_or(body);
        self.arena.symbols_in(&[rate]).iter().any(|used| *used != symbol && others.contains(used))
    }

    /// Returns those of the averaged variables that depend on none of the others.
    fn note_declared(
        &mut self,
        table: &Table,
        averaged: &BTreeSet<SymbolId>,
    ) -> BTreeSet<SymbolId> {
        self.calculus.averaged.extend(averaged);
        let parents = averaged.iter().flat_map(|symbol| &table[symbol].parents);
        self.calculus.parameters.extend(parents.filter(|parent| !table.contains_key(parent)));
        if self.scope.is_open() {
            let names = self.names_of(averaged);
            self.choices.say(format!("the distribution of {names} is as the text gives it"));
        }
        averaged
            .iter()
            .filter(|symbol| table[symbol].parents.is_disjoint(averaged))
            .copied()
            .collect()
    }
}

/// The declared variables among `start` and their ancestors, short of those in `stop`.
fn ancestry(
    table: &Table,
    start: &BTreeSet<SymbolId>,
    stop: &BTreeSet<SymbolId>,
) -> BTreeSet<SymbolId> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(start));
    while let Some(symbol) = pending.pop() {
        if let Some(declared) = table.get(symbol).filter(|_| !stop.contains(symbol))
            && found.insert(*symbol)
        {
            pending.extend(&declared.parents);
        }
    }
    found
}
