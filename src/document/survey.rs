//! All that is known of a document before its links are tried, and the scopes that this gives them.

use std::sync::Arc;

use rayon::prelude::*;

use super::cues::{Cue, Cues};
use super::definitions::{self, Found, Site, Strength};
use super::evidence::{Evidence, Fact, Property, weight};
use super::fitting;
use super::guesses::Guesses;
use super::laws::Laws;
use super::outline::{self, Chain, Formula, Outline};
use super::{prose, usage, written};
use crate::meaning::{Class, Entry, FaultKind, Link, Name, Scope, Side, Stem, rows};
use crate::probe::{Depth, Probe};
use crate::syntax::{self, Sign};

pub struct Survey {
    pub outline: Outline,
    pub evidence: Arc<Evidence>,
    pub definitions: Vec<Found>,
    laws: Laws,
}

impl Survey {
    pub fn of(outline: Outline, probe: &Probe) -> Self {
        let mut evidence = Evidence::default();
        usage::gather(&outline, &mut evidence);
        evidence.extend(prose::gather(&outline));
        evidence.extend(outline.formulas.iter().flat_map(harmonics).collect::<Vec<_>>());
        let is_size = |name: &_, at| evidence.belief(name, at).class() == Class::Size;
        let definitions = definitions::find(&outline, &is_size);
        let laws = Laws::of(&outline);
        let mut survey = Self { outline, evidence: Arc::new(evidence), definitions, laws };
        survey.vet_definitions(probe);
        survey
    }

    /// Every link, in reading order.
    pub fn sites(&self) -> Vec<Site> {
        let mut sites = Vec::new();
        for formula in &self.outline.formulas {
            for (number, chain) in formula.chains.iter().enumerate() {
                let links = chain.pairs().enumerate().filter(|(_, (left, sign, right))| {
                    outline::is_link(left, *sign, right, formula.math.display)
                        || (*sign == Sign::Distributed && self.claims_a_law(formula, left))
                });
                sites.extend(links.map(|(index, _)| (formula.at.formula, number, index)));
            }
        }
        sites
    }

    /// Whether what stands before a `\sim` is made of other variables, so that it has a law already.
    fn claims_a_law(&self, formula: &Formula, left: &Side) -> bool {
        let laws = self.laws.at(&self.outline, formula.at.formula);
        let is_drawn = |name: &Name| {
            laws.iter().any(|(own, _)| !own.is_at(left) && written::variables([own]).contains(name))
        };
        let Some(name) = written::lone_name(left.row()) else {
            let is_formula = left.row().len() > 1
                && left.row().iter().any(|it| {
                    rows::operator(it).is_some() || Name::of(std::slice::from_ref(it)).is_none()
                });
            return is_formula
                && !rows::has_separator(left.row())
                && written::variables([left]).iter().any(is_drawn);
        };
        let before = &self.definitions
            [..self.definitions.partition_point(|it| it.site.0 < formula.at.formula)];
        let near = before
            .iter()
            .rev()
            .take_while(|it| it.at.section == formula.at.section)
            .take(definitions::EARLIER_DEFINITIONS);
        near.filter(|it| it.entry.name == name).take(1).any(|it| it.used.iter().any(is_drawn))
    }

    /// Whether the prose around a formula speaks of a property that makes terms vanish or move.
    pub fn mentions_a_property(&self, site: Site) -> bool {
        const NEAR: usize = 250;
        let (before, after) = (&self.formula(site).before, self.outline.after(site.0));
        let near = [
            &before[before.floor_char_boundary(before.len().saturating_sub(NEAR))..],
            &after[..after.floor_char_boundary(NEAR)],
        ];
        near.into_iter().any(|text| Cues::of(text).has(Cue::Property))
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

    /// The declarations, and the distributions in reach.
    pub fn plain_scope(&self, site: Site) -> Scope {
        let mut scope =
            Scope::with_guesser(&self.formula(site).declared, Arc::new(self.guesses(site)));
        let mut laws = self.laws.at(&self.outline, site.0);
        // A law that is claimed is no reason for itself.
        let claimed = self.formula(site).chains.get(site.1).and_then(|it| it.pairs().nth(site.2));
        if let Some((left, Sign::Distributed, _)) = claimed {
            laws.retain(|(names, _)| syntax::print(names.row()) != syntax::print(left.row()));
        }
        scope.random.splice(..0, laws);
        scope
    }

    pub fn defined_here(&self, site: Site) -> Option<&Found> {
        self.definitions
            .binary_search_by_key(&site, |found| found.site)
            .ok()
            .map(|at| &self.definitions[at])
    }

    /// A definition that has no reading is of no use, and the others show what their names are.
    fn vet_definitions(&mut self, probe: &Probe) {
        let vet_both = |found: &Found| {
            let concluded =
                found.concluded.as_ref().and_then(|entry| self.vet(found, entry, probe));
            (self.vet(found, &found.entry, probe), concluded)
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
    fn vet(&self, found: &Found, entry: &Entry, probe: &Probe) -> Option<Vec<Fact>> {
        let definition = entry.definition()?;
        let (scope, guesses) = (self.plain_scope(found.site), self.guesses(found.site));
        let fitted = fitting::shaped(
            &with_itself(&definition.body),
            &scope,
            &guesses,
            Depth::Shapes(4),
            &mut probe.clone(),
        )
        .probed;
        let Some(reading) = fitted.reading() else {
            let may_fit_later = fitted.fault_kind() == Some(FaultKind::Shape)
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

/// The `n` of `\sin(n \pi x)` is whole, and so is that of `\sin(n t)` beside a `\pi`.
fn harmonics(formula: &Formula) -> Vec<Fact> {
    let (mut facts, has_pi) =
        (Vec::new(), formula.letters.iter().any(|it| it.0.light() == Some('π')));
    let mut pending: Vec<_> =
        formula.chains.iter().flat_map(|it| &it.sides).map(|it| (it.row(), false)).collect();
    while let Some((row, is_angle)) = pending.pop() {
        for (at, node) in row.iter().enumerate() {
            let is_wave = at > 0
                && matches!(&row[at - 1].kind, syntax::Kind::Word(word) if word == "sin" || word == "cos");
            pending.extend(node.rows().into_iter().map(|inner| (inner, is_angle || is_wave)));
            let is_turn = is_angle && has_pi;
            if let (Some(letter @ ('n' | 'm')), true) = (rows::light_letter(node), is_turn) {
                let name = Name::bare(Stem::plain(letter));
                facts.push(Fact {
                    name,
                    at: formula.at,
                    weight: weight::LIKELY,
                    claim: Property::Is(Class::Size),
                });
            }
        }
    }
    facts
}
