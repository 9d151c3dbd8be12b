//! Means and covariances that a document has stated, as in `E[\epsilon] = 0`. They settle the
//! expectation of any polynomial of degree two, so a normal distribution can stand in for the real
//! one.

use std::collections::{BTreeMap, BTreeSet};

use super::density::Density;
use super::family::Family;
use super::moment::Moment;
use crate::calculus::{Provided, Variable, degree, mentions};
use crate::expr::{Domain, Id, SymbolId};
use crate::meaning::Side;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name};
use crate::meaning::written::rows::Call;
use crate::syntax::{Node, Span};

struct Stated {
    variable: Variable,
    mean: Option<Typed>,
    covariance: Option<Typed>,
}

pub(super) fn moment_of_a_name(row: &[Node]) -> Option<(Moment, &[Node])> {
    let (last, name) = row.split_last()?;
    let head = Head::spanning(name).filter(Head::is_bare)?;
    let call = Call::at(std::slice::from_ref(last)).filter(|call| call.sup.is_empty())?;
    let is_name =
        matches!(call.inside, [only] if Head::of(only).is_some_and(|name| name.sup.is_empty()));
    let moment = Moment::named(&head.stem)?;
    (is_name && matches!(moment, Moment::Mean | Moment::Covariance))
        .then_some((moment, call.inside))
}

/// Whether the row is the mean or the covariance of one symbol.
pub fn is_moment_of_a_name(row: &[Node]) -> bool {
    moment_of_a_name(row).is_some()
}

/// Whether the row starts with an operator that can only be a mean, a variance or their like.
pub fn is_moment(row: &[Node]) -> bool {
    super::moment::starts_moment(row)
}

fn has_moment(row: &[Node]) -> bool {
    (0..row.len())
        .any(|at| Head::prefixes(&row[at..]).any(|(head, _)| Moment::named(&head.stem).is_some()))
        || row.iter().any(|node| node.rows().into_iter().any(has_moment))
}

impl Reader<'_> {
    /// Averages out the symbols whose moments were stated, in one reading.
    pub(super) fn under_stated_moments(&mut self, mut body: Id, span: Span) -> Read<Provided> {
        let facts = self.facts_about(body);
        if facts.is_empty() || !self.choices.other("stated moments") {
            return Ok(Provided::new(body, []));
        }
        let stated = self.read_facts(&facts, body);
        let symbols: BTreeSet<_> = stated.keys().copied().collect();
        let (mut is_joint, mut provisos) = (false, Vec::new());
        for (&symbol, known) in &stated {
            let order = degree(&mut self.arena, symbol, body);
            let is_family = !known.variable.indices.is_empty();
            let is_enough =
                order.is_some_and(|order| order <= 1 + u32::from(known.covariance.is_some()));
            if !is_enough || (is_family && known.mean.is_none()) {
                return self.computed(Err("the stated moments do not settle it".into()), span);
            }
            is_joint |= self.interacts(body, symbol, &symbols);
            let density = self.stand_in_density(known, span)?;
            body = self.average_out(&known.variable, &density, body, span)?.within(&mut provisos);
        }
        if is_joint {
            provisos.push(self.independence(&self.names_of(&symbols))?);
        }
        self.choices
            .say(format!("the moments of {} are as the text gives them", self.names_of(&symbols)));
        self.calculus.averaged.extend(symbols);
        Ok(Provided::new(body, provisos))
    }

    /// The statements before the link about letters of the body's symbols.
    fn facts_about(&self, body: Id) -> Vec<(Side, Side)> {
        let Some(head) = &self.calculus.head else { return Vec::new() };
        let used = self.arena.symbols_in(&[body]);
        let is_used = |name: &[Node]| {
            let is_own = |known: &Name| Name::of(name).is_some_and(|name| name.stem == known.stem);
            self.symbols.iter().any(|(known, symbol)| used.contains(symbol) && is_own(known))
        };
        let applies = |(left, right): &&(Side, Side)| {
            moment_of_a_name(left.row()).is_some_and(|(_, name)| is_used(name))
                && !left.is_at(head)
                && !has_moment(right.row())
        };
        self.scope.random.iter().filter(applies).cloned().collect()
    }

    /// A later statement overrides an earlier one, and one that cannot be read is passed over.
    fn read_facts(&mut self, facts: &[(Side, Side)], body: Id) -> BTreeMap<SymbolId, Stated> {
        let mut stated = BTreeMap::new();
        for (left, right) in facts {
            let Some((moment, name)) = moment_of_a_name(left.row()) else { continue };
            let read = self.at_top_level(|reader| {
                let own = reader.within(left, |reader, _| reader.expression(name)).ok()?;
                let variable = Variable::of(&reader.arena, own.id)?;
                let is_used =
                    variable.entry.is_none() && mentions(&reader.arena, body, variable.symbol);
                let value = is_used.then(|| reader.within(right, Self::expression).ok())??;
                (!mentions(&reader.arena, value.id, variable.symbol)).then_some((variable, value))
            });
            let Some((variable, value)) = read else { continue };
            self.calculus.parameters.extend(self.arena.symbols_in(&[value.id]));
            let known = stated.entry(variable.symbol).or_insert(Stated {
                variable,
                mean: None,
                covariance: None,
            });
            *(if moment == Moment::Mean { &mut known.mean } else { &mut known.covariance }) =
                Some(value);
        }
        stated
    }

    fn stand_in_density(&mut self, known: &Stated, span: Span) -> Read<Density> {
        let at = Typed::new(known.variable.value(&mut self.arena), span);
        let shape = self.shape(at.id);
        let mean = known.mean.unwrap_or_else(|| {
            let mean = self.companion(known.variable.symbol, "mean", Domain::Real, shape);
            Typed::new(self.arena.value_of(mean), span)
        });
        let covariance =
            known.covariance.unwrap_or_else(|| Typed::new(self.arena.identity(shape.rows), span));
        self.density(Family::Normal, vec![mean, covariance], Some(at), span)
    }
}
