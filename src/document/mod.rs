//! What a document leaves unsaid: each link's role, the scope as it grows, guessed kinds.

mod assumptions;
mod conditions;
mod constants;
mod definitions;
mod derived;
mod evidence;
mod fitting;
mod guesses;
mod in_force;
mod numbers;
mod outline;
mod prose;
mod roles;
mod sidecar;
mod solving;
mod survey;
mod transposes;
mod trial;
mod usage;
mod vocabulary;
mod written;

use std::sync::Arc;

use rayon::prelude::*;

use evidence::{Fact, Property, weight};
use fitting::Fitted;
use outline::{Outline, Position};
pub use sidecar::sidecar;
use survey::Survey;
use trial::Trial;

use crate::meaning::{Guess, Link, Name, Scope};
use crate::source::{Derivation, Math, Problem};
use crate::syntax::WrittenRelation;

/// A block of a document, understood.
#[derive(Clone, Debug)]
pub struct Passage {
    pub math: Math,
    pub tag: Option<String>,
    pub statements: Vec<Statement>,
}

/// One written link and what it is for.
#[derive(Clone, Debug)]
pub struct Statement {
    /// The link to judge. It may differ from what is written, as for an equation being solved.
    pub link: Link,
    pub relation: WrittenRelation,
    pub continues_chain: bool,
    pub role: Role,
}

#[derive(Clone, Debug)]
pub enum Role {
    /// Defines this name.
    Definition(String),
    /// No claim, for this reason.
    Unchecked(String),
    Claim(Context),
}

/// How a claim is to be read, and how far a failure can be trusted.
#[derive(Clone, Debug)]
pub struct Context {
    /// The scope in which the link passed screening or, if it passed in none, the likeliest.
    pub scope: Arc<Scope>,
    /// For a link that passed in none: other scopes in which a repair may be tried.
    pub alternatives: Vec<Arc<Scope>>,
    /// What `scope` assumes beyond the declared and inferred kinds.
    pub assumptions: Vec<String>,
    /// Other things that the verdict rests on, such as "follows from the equation before".
    pub guesses: Vec<String>,
    /// Why this may be no claim at all. With a doubt a failure is never `refuted`.
    pub doubt: Option<Doubt>,
}

#[derive(Clone, Debug)]
pub enum Doubt {
    /// It opens a chain, so it may be a definition, a constraint or a result from elsewhere.
    MayBeStatement,
    /// It restates a defined name, which may be getting a new meaning.
    MayRebind(String),
    /// This name stands on both sides, so it may be an update or an equation.
    MayBeUpdate(String),
    /// It uses undefined probabilities or expectations, whose independence only the prose states.
    Abstract,
}

pub fn understand(derivation: &Derivation, seed: u64) -> (Vec<Passage>, Vec<Problem>) {
    let (survey, trials, problems) = study(derivation, seed);
    let passage = |formula: &outline::Formula| Passage {
        math: formula.math.clone(),
        tag: formula.tag.clone(),
        statements: Vec::new(),
    };
    let mut passages: Vec<_> = survey.outline.formulas.iter().map(passage).collect();
    let roles: Vec<_> =
        trials.into_par_iter().map(|trial| (trial.site, survey.role(trial))).collect();
    let mut previous = None;
    for ((formula, chain, index), (link, role)) in roles {
        let relation = survey.outline.formulas[formula].chains[chain].relations[index].clone();
        let continues_chain = index > 0 && previous == Some((formula, chain, index - 1));
        passages[formula].statements.push(Statement { link, relation, continues_chain, role });
        previous = Some((formula, chain, index));
    }
    (passages, problems)
}

/// Gathers the evidence, tries each link, and tries the failing ones again with what the others showed.
fn study(derivation: &Derivation, seed: u64) -> (Survey, Vec<Trial>, Vec<Problem>) {
    let (outline, problems) = Outline::of(derivation);
    let mut survey = Survey::of(outline, seed);
    let mut trials: Vec<_> =
        survey.sites().into_par_iter().map(|site| survey.try_link(site)).collect();
    let learnt: Vec<_> = trials
        .iter()
        .filter(|trial| trial.holds_outright())
        .flat_map(|trial| lessons(trial.best(), survey.outline.formulas[trial.site.0].at))
        .collect();
    Arc::make_mut(&mut survey.evidence).extend(learnt);
    trials.par_iter_mut().filter(|trial| !trial.holds_outright()).for_each(|trial| {
        let (old, new) = (trial.best(), survey.guesses(trial.site));
        let has_changed = |name| old.guesses.belief(name).class() != new.belief(name).class();
        if old.attempt.asked.iter().any(has_changed) {
            *trial = survey.try_link(trial.site);
        }
    });
    let stated = solving::stated_equations(&survey, &trials);
    let equations = solving::preceding_equations(&survey, &trials);
    trials
        .par_iter_mut()
        .zip(equations)
        .filter(|(trial, _)| !trial.holds_outright())
        .for_each(|(trial, earlier)| survey.try_harder(trial, &stated, earlier));
    (survey, trials, problems)
}

/// The guesses that a link needed in order to hold.
fn lessons(held: &Fitted, at: Position) -> Vec<Fact> {
    let fact = |(name, guess): &(Name, Guess)| Fact {
        name: name.clone(),
        at,
        weight: weight::LIKELY,
        claim: Property::Is(guess.class),
    };
    held.guesses.overruled.iter().map(fact).collect()
}
