//! Links that are no identities, but follow from equations that the document states.

use std::sync::Arc;

use super::definitions::{self, Found, Site};
use super::survey::Survey;
use super::trial::Trial;
use super::written;
use crate::meaning::{Entry, Given, Scope, Side};
use crate::syntax::{self, Sign};

/// Stated equations that are looked through for one link, and how many of them it may use.
const NEAREST_EQUATIONS: usize = 24;
const MOST_EQUATIONS_USED: usize = 3;

/// For each link that opens a displayed chain, the equation just before it that is no identity.
pub fn preceding_equations(survey: &Survey, trials: &[Trial]) -> Vec<Option<Site>> {
    let at = |site: Site| survey.formula(site).at;
    let mut last: Option<Site> = None;
    let mut preceding = |trial: &Trial| {
        let (site, link) = (trial.site, &trial.link);
        let earlier = last.filter(|&earlier| {
            site.2 == 0
                && at(earlier).section == at(site).section
                && at(earlier).displays + 2 >= at(site).displays
        });
        let is_equation =
            site.2 == 0 || written::is_zero(link.right.row()) || link.sign == Sign::Required;
        if survey.formula(site).math.display && !trial.holds_outright() && is_equation {
            last = Some(site).filter(|_| !is_plainly_false(survey, trial));
        }
        earlier
    };
    trials.iter().map(&mut preceding).collect()
}

/// The equations that are neither identities nor definitions, and that stand by themselves.
pub fn stated_equations(survey: &Survey, trials: &[Trial]) -> Vec<(Site, Given)> {
    let is_stated = |trial: &&Trial| {
        let chain = survey.chain(trial.site);
        trial.link.sign == Sign::Equal
            && !trial.best().holds()
            && (trial.site.2 == 0 || written::is_value(trial.link.right.row()))
            && !chain.resumes
            && !is_plainly_false(survey, trial)
            && !definitions::is_up_to_constant(&trial.link)
    };
    let given = |trial: &Trial| {
        let is_definition = survey.defined_here(trial.site).is_some_and(|own| !own.is_circular());
        let is_condition = trial.sets_to_value() || survey.is_conditional(trial.site);
        let given = Given::new(&trial.link.left, &trial.link.right, !is_condition);
        let given = given.filter(|_| !is_definition)?;
        Some((trial.site, given))
    };
    trials.iter().filter(is_stated).filter_map(given).collect()
}

/// Whether the link is a claim that fails as declared, so that nothing may rest on it.
fn is_plainly_false(survey: &Survey, trial: &Trial) -> bool {
    trial.link.sign == Sign::Equal
        && survey.defined_here(trial.site).is_none()
        && trial.best().reading().is_some_and(|reading| reading.guessed.is_empty())
        && survey.doubt(trial).is_none()
}

impl Survey {
    /// The link's likeliest scopes, each with the stated equations that the link could use.
    pub fn given_scopes(&self, trial: &Trial, stated: &[(Site, Given)]) -> Vec<Scope> {
        let (site, link, here) = (trial.site, &trial.link, self.formula(trial.site).at);
        // An equation may also come in a "since …" or a "where …" just after the link.
        let end =
            stated.partition_point(|(other, _)| self.formula(*other).at.displays <= here.displays);
        let usable = stated[..end].iter().rev().take(NEAREST_EQUATIONS).filter(|(other, given)| {
            let is_own_block = other.0 == site.0 && *other >= site;
            !is_own_block
                && [&link.left, &link.right].iter().any(|side| given.occurs_in(side.row()))
        });
        let usable: Vec<_> =
            usable.map(|(_, given)| given.clone()).take(MOST_EQUATIONS_USED).collect();
        let mut sets: Vec<_> = usable.iter().map(|given| vec![given.clone()]).collect();
        sets.extend((usable.len() > 1).then_some(usable));
        let scopes = trial.tried.iter().take(2).flat_map(|fitted| {
            sets.iter().map(|given| {
                let mut scope = fitted.scope.clone();
                scope.given.clone_from(given);
                scope
            })
        });
        scopes.collect()
    }

    /// The scopes in which the link is read as the next step in solving the `earlier` equation.
    pub fn premise_scopes(&self, trial: &Trial, earlier: Site) -> Vec<Scope> {
        let (chain, link) = (self.chain(earlier), &trial.link);
        let last = chain.sides.len() - 1;
        let first = if earlier.2 + 1 == last { earlier.2 } else { 0 };
        let premise = [&chain.sides[first], &chain.sides[last]];
        let are_equations =
            chain.pairs().all(|(_, sign, _)| matches!(sign, Sign::Equal | Sign::Required))
                && link.sign == Sign::Equal
                && !definitions::is_up_to_constant(link);
        // A copy of an equation is no step, and would only repeat a mistake in it.
        let printed = |sides: [&Side; 2]| sides.map(|side| syntax::print(side.row()));
        let is_copy =
            printed([&link.left, &link.right]) == printed([&chain.sides[0], &chain.sides[1]]);
        if is_copy || !are_equations || !self.continues(trial, premise) {
            return Vec::new();
        }
        let mut plain = self.plain_scope(trial.site);
        plain.premise = Some((premise[0].clone(), premise[1].clone()));
        let sides = [premise[0], premise[1], &link.left, &link.right];
        let is_solved_for = |entry: &Arc<Entry>| {
            let own = [earlier, trial.site].map(|site| self.defined_here(site));
            own.into_iter().flatten().any(|own| own.entry.is_replaced_by(entry))
        };
        let mut defined = plain.clone();
        defined.found = self.all_definitions(earlier, link, &plain, &sides);
        defined.found.retain(|entry| !is_solved_for(entry));
        if defined.found.is_empty() { vec![plain] } else { vec![plain, defined] }
    }

    /// Whether the link is about the premise's symbols, and so may be a next step.
    fn continues(&self, trial: &Trial, premise: [&Side; 2]) -> bool {
        let letters = |sides: [&Side; 2]| -> Vec<char> {
            let names = sides.into_iter().flat_map(|side| written::names(side.row()));
            names.filter_map(|name| Some(name.stem.letter()?.symbol)).collect()
        };
        let (before, now) = (letters(premise), letters([&trial.link.left, &trial.link.right]));
        let is_solved_for = |own: &Found| {
            let letter = own.entry.name.stem.letter();
            own.entry.arguments.is_none() && letter.is_some_and(|it| before.contains(&it.symbol))
        };
        let shared = now.iter().filter(|letter| before.contains(letter)).count();
        self.defined_here(trial.site).is_none_or(is_solved_for) && 3 * shared >= 2 * now.len()
    }
}
