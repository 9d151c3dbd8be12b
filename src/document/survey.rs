//! All that is known of a document before its links are tried, and the scopes that this gives them.

use std::sync::Arc;

use rayon::prelude::*;

use super::evidence::Evidence;
use super::guesses::Guesses;
use super::{fitting, usage};
use crate::alphabet::Sign;
use crate::facts::definitions::{self, Strength};
use crate::facts::kinds::weight;
use crate::facts::{Conventions, Definition, Fact, Facts, Kind, Property, approaches};
use crate::infer::{Class, Entry, FaultKind, Scope};
use crate::outline::{self, Chain, Cue, Cues, Formula, Outline, Site, cases};
use crate::probe::{Depth, Probe};
use crate::source::Role;
use crate::term::{Form, Link, Name, Side, Stem, Term, written};

pub struct Survey {
    pub outline: Arc<Outline>,
    pub facts: Facts,
    pub evidence: Arc<Evidence>,
}

impl Survey {
    pub fn of(mut outline: Outline, probe: &Probe) -> Self {
        approaches::declare(&mut outline);
        let (outline, mut evidence) = (Arc::new(outline), Evidence::default());
        let mut shown = usage::gather(&outline, &mut evidence);
        shown.extend(outline.formulas.iter().flat_map(harmonics));
        let (mut facts, kinds) = Facts::of(outline.clone(), shown);
        (evidence.conventions, evidence.outline) =
            (Conventions::of(&outline, &facts.voices), outline.clone());
        evidence.extend(kinds);
        facts.find_definitions(&|name, at| evidence.belief(name, at).class() == Class::Size);
        let mut survey = Self { outline, facts, evidence: Arc::new(evidence) };
        survey.vet_definitions(probe);
        survey
    }

    /// What a directive makes of a link. A condition or a "where" beside a claim is none itself.
    pub fn role(&self, site: Site) -> Option<Role> {
        let chain = self.chain(site);
        let is_beside = site.chain > 0
            && (chain.is_aside
                || Cues::of(&chain.lead).has(Cue::Where)
                || (cases::is_condition(chain)
                    && self.outline.share_a_row(site.in_chain(site.chain - 1), site)));
        self.formula(site).math.role.filter(|it| *it == Role::Given || !is_beside)
    }

    /// Every link, in reading order.
    pub fn sites(&self) -> Vec<Site> {
        let mut sites = Vec::new();
        for formula in &self.outline.formulas {
            for (number, chain) in formula.chains.iter().enumerate() {
                let links = chain.pairs().enumerate().filter(|(at, (left, sign, right))| {
                    let is_worked = *at > 0
                        && chain.relations[at - 1].sign == Sign::Equal
                        && written::lone_name(&chain.sides[at - 1].term).is_none();
                    let is_set_out =
                        formula.math.display || formula.math.role.is_some() || is_worked;
                    outline::is_link(left, *sign, right, is_set_out)
                        || (sign.is_any_order() && formula.math.role == Some(Role::Claim))
                        || (*sign == Sign::Distributed && self.claims_a_law(formula, left))
                });
                let site = |link| Site { formula: formula.at.formula, chain: number, link };
                sites.extend(links.map(|(link, _)| site(link)));
            }
        }
        sites
    }

    /// Whether what stands before a `\sim` is made of other variables, so that it has a law already.
    fn claims_a_law(&self, formula: &Formula, left: &Side) -> bool {
        let laws = self.facts.laws(formula.at);
        let is_drawn = |name: &Name| {
            laws.iter().any(|(own, _)| !own.is_at(left) && written::variables([own]).contains(name))
        };
        let Some(name) = written::lone_name(&left.term) else {
            let line = written::on_line(&left.term);
            let is_formula = line.len() > 1 && line.iter().any(|it| Name::of(it).is_none());
            return is_formula
                && !left.term.has_separator()
                && written::variables([left]).iter().any(is_drawn);
        };
        let before = &self.facts.definitions
            [..self.facts.definitions.partition_point(|it| it.at.formula < formula.at.formula)];
        let near = before
            .iter()
            .rev()
            .take_while(|it| it.at.section == formula.at.section)
            .take(definitions::EARLIER_DEFINITIONS);
        near.filter(|it| it.entry.name == name).take(1).any(|it| it.used.iter().any(is_drawn))
    }

    pub fn formula(&self, site: Site) -> &Formula {
        &self.outline.formulas[site.formula]
    }

    pub fn chain(&self, site: Site) -> &Chain {
        &self.formula(site).chains[site.chain]
    }

    pub fn guesses(&self, site: Site) -> Guesses {
        Guesses::new(&self.evidence, self.formula(site).at)
    }

    /// The declarations, and the distributions in reach.
    pub fn plain_scope(&self, site: Site) -> Scope {
        let claimed =
            self.chain(site).pairs().nth(site.link).filter(|it| it.1 == Sign::Distributed);
        let mut scope = self.scope_of(self.formula(site), claimed.map(|it| it.0));
        self.facts.add_properties(site, &mut scope);
        scope
    }

    /// A law that is `claimed` for some names is no reason for itself.
    fn scope_of(&self, formula: &Formula, claimed: Option<&Side>) -> Scope {
        let guesses = Guesses::new(&self.evidence, formula.at);
        let mut scope = Scope::with_guesser(&formula.declared, Arc::new(guesses));
        let mut laws = self.facts.laws(formula.at);
        if let Some(left) = claimed {
            laws.retain(|(names, _)| names.term != left.term);
        }
        scope.random.splice(..0, laws);
        scope.assumed.extend(self.facts.independences(formula.at));
        scope
    }

    pub fn defined_here(&self, site: Site) -> Option<&Fact<Definition>> {
        self.facts.defined_here(site)
    }

    /// A definition that has no reading is of no use, and the others show what their names are.
    fn vet_definitions(&mut self, probe: &Probe) {
        let vet_both = |found: &Fact<Definition>| {
            let concluded =
                found.concluded.as_ref().and_then(|entry| self.vet(found, entry, probe));
            (self.vet(found, &found.entry, probe), concluded)
        };
        let vetted: Vec<_> = self.facts.definitions.par_iter().map(vet_both).collect();
        let mut facts = Vec::new();
        for (Fact { content: found, .. }, (stated, concluded)) in
            self.facts.definitions.iter_mut().zip(vetted)
        {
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
    fn vet(
        &self,
        found: &Fact<Definition>,
        entry: &Entry,
        probe: &Probe,
    ) -> Option<Vec<Fact<Kind>>> {
        let definition = entry.definition()?;
        let scope = self.scope_of(&self.outline.formulas[found.at.formula], None);
        let guesses = Guesses::new(&self.evidence, found.at);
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
        Some(Vec::from_iter(
            is_telling.then(|| {
                Fact::kind(entry.name, found.at, weight::HINTED * 1.5, Property::Is(class))
            }),
        ))
    }
}

/// The link `side = side`, which has a reading if the side has.
pub fn with_itself(side: &Side) -> Link {
    let (left, right, head) = (side.clone(), side.clone(), side.clone());
    Link { left, sign: Sign::Equal, right, head, wrt: Vec::new() }
}

/// The `n` of `\sin(n \pi x)` is whole, and so is that of `\sin(n t)` beside a `\pi`.
fn harmonics(formula: &Formula) -> Vec<Fact<Kind>> {
    let has_pi = formula.letters.iter().any(|it| it.0.light() == Some('π'));
    let has_in_angle = |letter: &Stem| {
        let mut is_wave = |it: &Term| match (it.form(), it.children()) {
            (Form::Apply, [function, angle])
                if matches!(function.stem().and_then(|it| it.word()), Some("sin" | "cos")) =>
            {
                angle
                    .factors()
                    .first()
                    .is_some_and(|it| it.children().iter().any(|it| it.mentions(letter)))
            }
            _ => false,
        };
        has_pi && formula.chains.iter().flat_map(|it| &it.sides).any(|it| it.term.any(&mut is_wave))
    };
    let fact =
        |stem| Fact::kind(Name::bare(stem), formula.at, weight::LIKELY, Property::Is(Class::Size));
    ['n', 'm'].map(Stem::plain).into_iter().filter(has_in_angle).map(fact).collect()
}
