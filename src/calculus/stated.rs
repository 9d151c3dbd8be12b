//! Random symbols of which a mean or a covariance is stated, perhaps given others.
//!
//! Those two settle the mean of a polynomial of degree two, so the symbol can often be averaged out
//! exactly. Where it cannot, a symbol with any distribution is shifted and scaled to have them.

use std::collections::BTreeSet;

use super::distribution::Distribution;
use super::expectation::{Independent, only_member};
use super::formula::{formula, hidden_symbol, mentions, replace_members, replace_members_in};
use super::independences::Independences;
use super::polynomial::degree;
use super::terms::Binder;
use super::worlds::{Averaging, Source, Worlds};
use crate::expr::{Arena, Domain, Id, Op, Series, Shape, SymbolId};

type Sources = BTreeSet<Source>;

#[derive(Clone, Debug)]
pub struct Known {
    pub value: Id,
    pub given: Sources,
}

/// All that is stated of one random symbol, other than its independence of others.
#[derive(Clone, Debug)]
pub struct Described {
    pub symbol: SymbolId,
    /// For a family, the indices that its moments are written with.
    pub members: Vec<Binder>,
    pub mean: Option<Known>,
    pub covariance: Option<Known>,
    /// If its members are independent, what that is given.
    pub independent_given: Option<Sources>,
    /// Its members have one distribution.
    pub is_identical: bool,
}

impl Described {
    pub fn new(arena: &mut Arena, symbol: SymbolId) -> Self {
        let ranges = arena.symbol(symbol).family.clone();
        let members = ranges.into_iter().map(|(from, to)| (arena.fresh_var(), from, to)).collect();
        Self {
            symbol,
            members,
            mean: None,
            covariance: None,
            independent_given: None,
            is_identical: false,
        }
    }

    pub fn moments(&self) -> impl Iterator<Item = &Known> {
        self.mean.iter().chain(&self.covariance)
    }

    /// Whether its moments are given the other symbol.
    pub fn rests_on(&self, other: SymbolId) -> bool {
        self.moments().any(|it| it.given.contains(&Source::Symbol(other)))
    }

    /// A moment, for the member at these indices.
    fn at(&self, arena: &mut Arena, moment: Id, indices: &[Id]) -> Id {
        let pairs = self.members.iter().zip(indices);
        pairs.fold(moment, |moment, (&(var, ..), &index)| arena.substitute_var(moment, var, index))
    }

    /// A moment that nothing states may be any.
    fn any(&self, arena: &mut Arena, domain: Domain, shape: Shape) -> Known {
        let symbol = hidden_symbol(arena, domain, shape);
        let members = if self.is_identical { &[][..] } else { &self.members };
        arena.symbol_mut(symbol).family = members.iter().map(|&(_, from, to)| (from, to)).collect();
        let indices = members.iter().map(|&(var, ..)| arena.var(var)).collect();
        Known { value: arena.make(Op::Symbol(symbol, indices)), given: Sources::new() }
    }
}

/// What was taken to be independent, though it does not follow.
#[derive(Debug, Default)]
pub struct Granted {
    /// Of these, the symbol.
    pub others: Sources,
    /// Of each other, its members.
    pub members: bool,
}

/// The expectations of a link, and what they are over.
pub struct Setting<'a> {
    pub arena: &'a mut Arena,
    pub worlds: &'a mut Worlds,
    pub random: &'a BTreeSet<SymbolId>,
    pub independences: &'a Independences<Source>,
}

impl Setting<'_> {
    /// Takes the symbol out of every expectation, or else changes nothing.
    pub fn average_out(
        &mut self,
        described: &Described,
        may_assume: bool,
        roots: &mut [Id],
    ) -> Option<Granted> {
        let own = Source::Symbol(described.symbol);
        let averagings = self.worlds.averagings_in(self.arena, roots);
        (!averagings.iter().any(|it| it.sources().any(|it| *it == own))).then_some(())?;
        let shape = self.arena.symbol(described.symbol).shape;
        let spread = if shape.rows == Shape::SCALAR.rows { Domain::Positive } else { Domain::Spd };
        let moments = [
            described
                .mean
                .clone()
                .unwrap_or_else(|| described.any(self.arena, Domain::Real, shape)),
            (described.covariance.clone())
                .unwrap_or_else(|| described.any(self.arena, spread, Shape::square(shape.rows))),
        ];
        let (mut granted, mut is_settled) = (Granted::default(), true);
        let (worlds, random, independences) = (&*self.worlds, self.random, self.independences);
        let mut average = |arena: &mut Arena, averaging: &Averaging, body: Id| {
            (averaging.law.is_empty() && averaging.over.is_empty()).then_some(())?;
            let needed = match degree(arena, described.symbol, body)? {
                0 | 1 => &moments[..1],
                2 if shape.is_column() => &moments[..],
                _ => return None,
            };
            let mut held = partners(arena, worlds, random, described.symbol, body);
            held.extend(needed.iter().flat_map(|it| &it.given).chain(&averaging.given).cloned());
            let is_enough =
                |given: &Sources| independences.imply(&[own.clone()].into(), &held, given);
            if !needed.iter().all(|it| is_enough(&it.given)) {
                (may_assume
                    && averaging.given.is_empty()
                    && needed.iter().all(|it| it.given.is_empty()))
                .then_some(())?;
                granted.others.extend(held.clone());
            }
            let [mean, covariance] = [moments[0].value, moments[1].value];
            if needed.len() == 1 {
                return Some(replace_members(arena, body, described.symbol, |arena, at| {
                    described.at(arena, mean, at)
                }));
            }
            let distribution = Distribution::Normal { mean, covariance };
            if described.members.is_empty() {
                return distribution.expectation(arena, described.symbol, body).ok();
            }
            let family = Independent {
                symbol: described.symbol,
                members: described.members.clone(),
                distribution,
            };
            let is_independent = described.independent_given.as_ref().is_some_and(|given| {
                given.is_subset(&held) && (is_enough(given) || !granted.others.is_empty())
            });
            if !is_independent && family.couples_members(arena, body) {
                (may_assume && averaging.given.is_empty()).then_some(())?;
                granted.members = true;
            }
            family.expectation(arena, body).ok()
        };
        let settled: Vec<_> = (roots.iter().map(|&root| {
            self.arena.rewrite(root, |arena, op| {
                let (averaging, body) = (worlds.averaging(op)?, op.children()[0]);
                (is_settled && mentions(arena, body, described.symbol)).then_some(())?;
                let mean = average(arena, averaging, body);
                is_settled = mean.is_some();
                let op = op.map(|_| mean.unwrap_or(body));
                Some(simplified(arena, worlds, random, &op).unwrap_or_else(|| arena.make(op)))
            })
        }))
        .collect();
        is_settled.then(|| {
            roots.copy_from_slice(&settled);
            granted
        })
    }

    /// Drops each expectation of what it is given, and puts in the values that conditions give.
    pub fn simplify(&mut self, roots: &mut [Id]) {
        self.arena.rewrite_all(roots, |arena, op| simplified(arena, self.worlds, self.random, op));
    }

    /// The mean of a product over independent members is the product of their means.
    pub fn factor_products(&mut self, described: &Described, roots: &mut [Id]) {
        let own = Sources::from([Source::Symbol(described.symbol)]);
        self.arena.rewrite_all(roots, |arena, op| {
            let (averaging, product) = (self.worlds.averaging(op)?, op.children()[0]);
            let Op::Product(series @ Series { var, body, .. }) = *arena.op(product) else {
                return None;
            };
            let given = described.independent_given.as_ref()?;
            let is_of_members = *averaging == Averaging::given(given.clone())
                && &self.worlds.sources_of(arena, product, self.random) - given == own
                && self.worlds.averagings_in(arena, &[product]).is_empty()
                && only_member(arena, described.symbol, body)?.indices.contains(&arena.var(var));
            is_of_members.then(|| {
                let body = arena.make(op.map(|_| body));
                arena.make(Op::Product(Series { body, ..series }))
            })
        });
    }

    /// Shifts and scales the symbol to have its moments. Tells whether it now has them all.
    pub fn impose(&mut self, described: &Described, roots: &mut [Id]) -> bool {
        let own = Source::Symbol(described.symbol);
        // Moved by other variables, it would no longer be what a condition or an independence means.
        let may_move = |known: &&Known| {
            let averagings = self.worlds.averagings_in(self.arena, roots);
            let mut conditions = averagings.iter().filter(|it| it.sources().any(|it| *it == own));
            (known.given.is_empty() || !self.independences.speaks_of(&own))
                && conditions.all(|it| known.given.is_subset(&it.given))
                && !self.worlds.pinned_in(self.arena, roots).contains(&described.symbol)
        };
        let mean = described.mean.as_ref().filter(may_move);
        let scales_first =
            |covariance: &Known| mean.is_none_or(|it| it.given.is_subset(&covariance.given));
        let keeps_the_mean = |covariance: &Known| {
            mean.is_some_and(|it| {
                covariance.given.is_subset(&it.given)
                    && self
                        .worlds
                        .sources_of(self.arena, it.value, self.random)
                        .is_subset(&covariance.given)
            })
        };
        let covariance = described.covariance.as_ref().filter(may_move);
        let covariance = covariance.filter(|it| scales_first(it) || keeps_the_mean(it));
        let (before, after) =
            (covariance.filter(|it| scales_first(it)), covariance.filter(|it| !scales_first(it)));
        let worlds = &mut *self.worlds;
        replace_members_in(self.arena, roots, described.symbol, |arena, indices| {
            let mut value = arena.make(Op::Symbol(described.symbol, indices.to_vec()));
            for (known, is_mean) in [(before, false), (mean, true), (after, false)] {
                let Some(known) = known else { continue };
                let (averaging, wanted) = (
                    Averaging::given(known.given.clone()),
                    described.at(arena, known.value, indices),
                );
                let centre = worlds.expectation(arena, &averaging, value);
                let error = arena.sub(value, centre);
                value = if is_mean {
                    arena.add(wanted, error)
                } else {
                    let square = formula!(arena, mul(error, transpose(error)));
                    let spread = worlds.expectation(arena, &averaging, square);
                    formula!(
                        arena,
                        add(centre, mul(sqrt(wanted), mul(inverse(sqrt(spread)), error)))
                    )
                };
            }
            value
        });
        mean.iter().chain(&covariance).count() == described.moments().count()
    }
}

fn simplified(
    arena: &mut Arena,
    worlds: &Worlds,
    random: &BTreeSet<SymbolId>,
    op: &Op,
) -> Option<Id> {
    let (Op::Apply(call), pinned) = (op, worlds.pinned_by(op)) else { return None };
    let body = *call.arguments.first()?;
    if let Some(symbol) = pinned {
        let is_plain = worlds.averagings_in(arena, &[body]).is_empty();
        return is_plain.then(|| arena.substitute_symbol(body, symbol, call.arguments[1]));
    }
    let averaging = worlds.averaging(op).filter(|it| it.over.is_empty())?;
    worlds.sources_of(arena, body, random).is_subset(&averaging.given).then_some(body)
}

/// The other sources that meet the symbol in more than a sum.
fn partners(
    arena: &Arena,
    worlds: &Worlds,
    random: &BTreeSet<SymbolId>,
    symbol: SymbolId,
    body: Id,
) -> Sources {
    let (mut partners, mut seen, mut pending) = (Sources::new(), BTreeSet::new(), vec![body]);
    while let Some(id) = pending.pop() {
        let varies = |id| mentions(arena, id, symbol);
        match *arena.op(id) {
            _ if !seen.insert(id) || !varies(id) => {}
            ref op @ (Op::Add(..) | Op::Neg(_) | Op::Transpose(_) | Op::Trace(_)) => {
                pending.extend(op.children())
            }
            Op::Scale(a, b) | Op::Mul(a, b) if varies(a) != varies(b) => {
                let (own, other) = if varies(a) { (a, b) } else { (b, a) };
                partners.extend(worlds.sources_of(arena, other, random));
                pending.push(own);
            }
            Op::Sum(Series { from, to, body, .. }) => {
                partners.extend(
                    [from, to].into_iter().flat_map(|it| worlds.sources_of(arena, it, random)),
                );
                pending.push(body);
            }
            _ => partners.extend(worlds.sources_of(arena, id, random)),
        }
    }
    partners.remove(&Source::Symbol(symbol));
    partners
}
