//! All that is known of a document before its links are tried, and the scopes that this gives them.

use std::sync::Arc;

use rayon::prelude::*;

use super::definitions::{self, Found, Site, Strength};
use super::evidence::{Evidence, Fact, Property, weight};
use super::fitting::Fitter;
use super::guesses::Guesses;
use super::in_force::{self, Version};
use super::outline::{self, Chain, Formula, Outline};
use super::{prose, usage};
use crate::meaning::{Class, Entry, FaultKind, Link, Scope, Side};
use crate::syntax::Sign;

/// Sets of definitions that one link is tried with.
const MOST_DEFINITION_SETS: usize = 10;

pub struct Survey {
    pub outline: Outline,
    pub evidence: Arc<Evidence>,
    pub definitions: Vec<Found>,
    /// Each `\sim`, with the number of its formula.
    pub random: Vec<(usize, Side, Side)>,
    pub seed: u64,
}

impl Survey {
    pub fn of(outline: Outline, seed: u64) -> Self {
        let mut evidence = Evidence::default();
        usage::gather(&outline, &mut evidence);
        evidence.extend(prose::gather(&outline));
        let is_size = |name: &_, at| evidence.belief(name, at).class() == Class::Size;
        let definitions = definitions::find(&outline, &is_size);
        let mut random = Vec::new();
        for formula in &outline.formulas {
            let pairs = formula.chains.iter().flat_map(Chain::pairs);
            let laws = pairs.filter(|(left, sign, _)| match sign {
                Sign::Equal => crate::meaning::is_moment_of_a_name(left.row()),
                sign => *sign == Sign::Distributed,
            });
            random.extend(
                laws.map(|(names, _, law)| (formula.at.formula, names.clone(), law.clone())),
            );
        }
        let mut survey = Self { outline, evidence: Arc::new(evidence), definitions, random, seed };
        survey.vet_definitions();
        survey
    }

    /// Every link, in reading order.
    pub fn sites(&self) -> Vec<Site> {
        let mut sites = Vec::new();
        for formula in &self.outline.formulas {
            for (number, chain) in formula.chains.iter().enumerate() {
                let links = chain.pairs().enumerate().filter(|(_, (left, sign, right))| {
                    outline::is_link(left, *sign, right, formula.math.display)
                });
                sites.extend(links.map(|(index, _)| (formula.at.formula, number, index)));
            }
        }
        sites
    }

    pub fn formula(&self, site: Site) -> &Formula {
        &self.outline.formulas[site.0]
    }

    pub fn chain(&self, site: Site) -> &Chain {
        &self.formula(site).chains[site.1]
    }

    pub fn guesses(&self, site: Site) -> Guesses {
        Guesses::new(&self.evidence, self.formula(site).at)
    }

    /// The declarations, and the distributions stated so far or just after.
    pub fn plain_scope(&self, site: Site) -> Scope {
        let mut scope =
            Scope::with_guesser(&self.formula(site).declared, Arc::new(self.guesses(site)));
        let stated =
            &self.random[..self.random.partition_point(|(formula, ..)| *formula <= site.0 + 3)];
        let recent = stated[stated.len().saturating_sub(24)..]
            .iter()
            .map(|(_, names, law)| (names.clone(), law.clone()));
        scope.random.splice(..0, recent);
        scope
    }

    pub fn defined_here(&self, site: Site) -> Option<&Found> {
        self.definitions
            .binary_search_by_key(&site, |found| found.site)
            .ok()
            .map(|at| &self.definitions[at])
    }

    /// The definitions in force that the sides reach.
    pub fn all_definitions(
        &self,
        site: Site,
        link: &Link,
        plain: &Scope,
        sides: &[&Side],
    ) -> Vec<Arc<Entry>> {
        self.reached(site, link, plain, sides, Version::Concluded).0
    }

    fn reached(
        &self,
        site: Site,
        link: &Link,
        plain: &Scope,
        sides: &[&Side],
        version: Version,
    ) -> (Vec<Arc<Entry>>, usize) {
        let mut scope = plain.clone();
        scope.found =
            in_force::definitions(&self.definitions, site, self.formula(site).at, link, version);
        in_force::reached(&scope, sides)
    }

    /// The sets of definitions to try, without the empty one: all that the link reaches, then fewer.
    pub fn definition_sets(
        &self,
        site: Site,
        link: &Link,
        plain: &Scope,
        sides: &[&Side],
    ) -> Vec<Vec<Arc<Entry>>> {
        let reached = |version| self.reached(site, link, plain, sides, version);
        let (all, direct) = reached(Version::Concluded);
        let mut sets = vec![all.clone(), all[..direct].to_vec()];
        if !all.is_empty() {
            let is_own = |entry: &&Arc<Entry>| {
                self.defined_here(site).is_some_and(|own| own.entry.is_replaced_by(entry))
            };
            sets.push(all.iter().filter(is_own).cloned().collect());
            sets.extend(
                [Version::Stated, Version::Derived, Version::Later, Version::Earlier]
                    .map(|version| reached(version).0),
            );
            sets.extend(
                (0..all.len())
                    .rev()
                    .map(|left_out| [&all[..left_out], &all[left_out + 1..]].concat())
                    .take(3),
            );
            sets.extend(all[..direct].iter().map(|entry| vec![entry.clone()]));
        } else {
            sets.push(reached(Version::Derived).0);
        }
        let mut distinct: Vec<Vec<Arc<Entry>>> = Vec::new();
        for set in sets.into_iter().filter(|set| !set.is_empty()) {
            if !distinct.iter().any(|known| {
                known.len() == set.len() && known.iter().zip(&set).all(|(a, b)| Arc::ptr_eq(a, b))
            }) {
                distinct.push(set);
            }
        }
        distinct.truncate(MOST_DEFINITION_SETS);
        distinct
    }

    /// A definition that has no reading is of no use, and the others show what their names are.
    fn vet_definitions(&mut self) {
        let vet_both = |found: &Found| {
            let concluded = found.concluded.as_ref().and_then(|entry| self.vet(found, entry));
            (self.vet(found, &found.entry), concluded)
        };
        let vetted: Vec<_> = self.definitions.par_iter().map(vet_both).collect();
        let mut facts = Vec::new();
        for (found, (stated, concluded)) in self.definitions.iter_mut().zip(vetted) {
            found.concluded = found.concluded.take().filter(|_| concluded.is_some());
            if let (None, Some(entry)) = (&stated, &found.concluded) {
                found.entry = entry.clone();
            }
            found.is_usable = stated.is_some() || concluded.is_some();
            facts.extend(stated.or(concluded).into_iter().flatten());
        }
        Arc::make_mut(&mut self.evidence).extend(facts);
    }

    /// What the definition's body shows of its name, or `None` if the body cannot be read.
    fn vet(&self, found: &Found, entry: &Entry) -> Option<Vec<Fact>> {
        let definition = entry.definition()?;
        let (scope, guesses) = (self.plain_scope(found.site), self.guesses(found.site));
        let fitted =
            Fitter::new(self.seed).shaped(&with_itself(&definition.body), &scope, &guesses);
        let Some(reading) = fitted.reading() else {
            let may_fit_later = fitted.fault() == Some(FaultKind::Shape)
                || found.strength == Strength::UpToConstant;
            return may_fit_later.then(Vec::new);
        };
        let class = match reading.arena.shape(reading.claim.left) {
            shape if shape.is_scalar() => Class::Scalar,
            shape if shape.is_column() => Class::Vector,
            shape if shape.is_row() => return Some(Vec::new()),
            _ => Class::Matrix,
        };
        let is_telling = found.strength == Strength::Full && definition.solved.is_empty();
        Some(Vec::from_iter(is_telling.then(|| Fact {
            name: entry.name.clone(),
            at: found.at,
            weight: weight::HINTED * 1.5,
            claim: Property::Is(class),
        })))
    }
}

/// The link `side = side`, which has a reading if the side has.
pub fn with_itself(side: &Side) -> Link {
    let (left, right, head) = (side.clone(), side.clone(), side.clone());
    Link { left, sign: Sign::Equal, right, head, wrt: Vec::new() }
}
