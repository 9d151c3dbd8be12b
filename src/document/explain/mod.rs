//! For each link, stories of what the author meant are compared, as a spelling corrector compares
//! a rare word with a common one mistyped.
//!
//! Each link has one search. It is opened to more moves three times, as more is known of the other
//! links: which hold as identities, which are stated equations, and which fail. A step file is a
//! document in which every link is a claim and nothing is guessed, so its searches start at the third.

mod aftermath;
mod chains;
mod copies;
mod costs;
mod denied;
mod direction;
mod edits;
mod excuses;
mod flaws;
mod form;
mod given;
mod near_miss;
mod order;
mod readings;
mod search;
mod solutions;
mod story;
mod verdict;

use std::cell::LazyCell;
use std::sync::Arc;

use rayon::prelude::*;

use chains::Links;
use form::Form;
use search::Search;
use story::{End, Story};
pub use verdict::{Conclusion, Explanation};

use super::fitting::Fitted;
use super::survey::Survey;
use crate::facts::kinds::weight;
use crate::facts::{Fact, Property};
use crate::finding::{Cause, Statement};
use crate::outline::Site;
use crate::probe::{Probe, Probed};
use crate::repair::{Case, Failure};
use crate::source::Role;
use crate::term::written;

/// Every link's explanation, in reading order. `advance` is called twice for each link.
pub fn explain(
    survey: &mut Survey,
    is_asked: bool,
    probe: &Probe,
    advance: &(dyn Fn(usize) + Sync),
) -> Vec<(Site, Explanation)> {
    let sites = survey.sites();
    let links = sites.len();
    let as_identity = |&site: &Site| {
        advance(2 * links);
        Search::as_identity(survey, site, probe)
    };
    let mut searches: Vec<_> = sites.par_iter().map(as_identity).collect();
    learn_kinds(survey, &mut searches, probe);
    let is_stated = |it: &&Search| {
        survey.role(it.site) == Some(Role::Given)
            || !(it.holds_outright() || it.is_plainly_false(survey))
    };
    let stated: Vec<Site> = searches.iter().filter(is_stated).map(|it| it.site).collect();
    survey.facts.retain_equations(|site| stated.binary_search(&site).is_ok());
    let survey = &*survey;
    searches.par_iter_mut().filter(|it| !it.is_settled()).for_each(|it| it.with_facts(survey));

    let standing: Vec<(Probed, bool)> = searches.par_iter().map(|it| it.standing(survey)).collect();
    let cases: Vec<_> =
        standing.iter().map(|(probed, is_wrong)| Case { probed, is_wrong: *is_wrong }).collect();
    let file = Links { survey: Some(survey), cases: &cases, is_asked };
    sites.into_iter().zip(file.explain(searches, &|| advance(2 * links))).collect()
}

/// The same for the links of a step file.
pub fn explain_claims(sites: &[Site], cases: &[Case], probe: &Probe) -> Vec<Explanation> {
    let search = |(&site, case): (&Site, &Case)| Search::of_claim(site, case.probed, probe);
    let searches = sites.iter().zip(cases).map(search).collect();
    let mut explanations = Links { survey: None, cases, is_asked: true }.explain(searches, &|| {});
    explanations.iter_mut().for_each(|it| it.repeats(None));
    explanations
}

/// The guesses that links needed in order to hold are evidence for the others.
fn learn_kinds<'m>(survey: &mut Survey, searches: &mut [Search<'m>], probe: &Probe<'m>) {
    let mut learnt = Vec::new();
    for search in searches.iter().filter(|it| it.holds_outright()) {
        let (at, overruled) =
            (survey.formula(search.site).at, search.held().map(|it| &it.0.guesses.overruled));
        learnt.extend(
            overruled.into_iter().flatten().map(|(name, guess)| {
                Fact::kind(*name, at, weight::LIKELY, Property::Is(guess.class))
            }),
        );
    }
    if learnt.is_empty() {
        return;
    }
    Arc::make_mut(&mut survey.evidence).extend(learnt);
    searches.par_iter_mut().filter(|it| !it.holds_outright()).for_each(|search| {
        let new = survey.guesses(search.site);
        let has_changed = search.states.iter().take(2).map(|it| &it.fitted).any(|old| {
            old.probed
                .asked()
                .iter()
                .any(|name| old.guesses.belief(name).class() != new.belief(name).class())
        });
        if has_changed {
            *search = Search::as_identity(survey, search.site, probe);
        }
    });
}

impl Search<'_> {
    /// Whether the link is a claim that fails as declared, so that nothing may rest on it.
    fn is_plainly_false(&self, survey: &Survey) -> bool {
        let reading = self
            .states
            .first()
            .map(|it| &it.fitted.probed)
            .filter(|it| it.fails())
            .and_then(Probed::reading);
        survey.defined_here(self.site).is_none()
            && reading.is_some_and(|it| {
                let [left, right] =
                    [it.claim.left, it.claim.right].map(|side| it.arena.symbols_in(&[side]));
                it.guessed.is_empty() && left == right
            })
    }

    /// The link as its neighbours are to see it, and whether it is wrong so.
    fn standing(&self, survey: &Survey) -> (Probed, bool) {
        match (self.held(), self.likeliest_states(1).first()) {
            (Some((held, _)), _) if self.holds_outright() => (held.probed.clone(), false),
            (_, Some(&state)) => {
                let probed = self.states[state].fitted.probed.clone();
                let is_wrong = !probed.holds()
                    && self.may_be_claim(survey)
                    && !self.renames()
                    && survey.role(self.site) != Some(Role::Given);
                (probed, is_wrong)
            }
            (Some((held, _)), None) => (held.probed.clone(), false),
            (None, None) => {
                (self.probe.clone().quick(&self.link, &survey.plain_scope(self.site)), false)
            }
        }
    }

    fn finish(mut self, links: Links, index: usize) -> Explanation {
        let (site, likeliest) = (self.site, links.cases[index].probed);
        let role = links.survey.and_then(|it| it.role(site));
        if role == Some(Role::Given) && !self.is_malformed() {
            let conclusion = match links.survey.and_then(|it| it.defined_here(site)) {
                Some(own) => Conclusion::Defines { name: own.spelling(), is_anew: self.knows(own) },
                None => Conclusion::Unchecked(Cause::Statement(Statement::Given)),
            };
            return Explanation {
                assumptions: Vec::new(),
                ..Explanation::new(likeliest.clone(), conclusion)
            };
        }
        let is_claimed = role == Some(Role::Claim);
        let links = Links { is_asked: links.is_asked || is_claimed, ..links };
        let is_declared = likeliest.scope.has_declarations();
        let unread_sentence = LazyCell::new(|| {
            let names = written::variables([&likeliest.link.left, &likeliest.link.right]);
            links.survey?.facts.unread_sentence(site, &names)
        });
        // No other link can be refuted, so none needs to be spared.
        self.unread = if links.is_asked || is_declared { *unread_sentence } else { None };
        // A directive settles the link's role, and not whether we know all that it rests on.
        let is_open_to_doubt =
            self.unread.is_some() || likeliest.reading().is_some_and(|it| it.has_uncomputed);
        if !self.is_settled() {
            self.weigh_slips(links, index, is_claimed && is_open_to_doubt);
        }
        let state = || self.likeliest_states(1).first().map(|&it| &self.states[it].fitted);
        let guesses = self.held().map(|it| it.0).or_else(state).map(|it| it.guesses.clone());
        let (doubted, mut probe) = (self.doubted.clone(), self.probe.clone());
        let (unread, has_held) = (self.unread, self.held().is_some());
        let mut explanation = self.conclude(likeliest, links.is_asked);
        let is_wrong = matches!(explanation.conclusion, Conclusion::Wrong { .. });
        explanation.is_claimed = is_claimed && !(is_wrong && is_open_to_doubt);
        if let (Conclusion::Unchecked(_), Some(survey)) = (&explanation.conclusion, links.survey) {
            // A directive stands before a display, and would make a false alarm of a supposition.
            let may_be_claimed = role.is_none()
                && survey.formula(site).math.display
                && !survey.facts.voices[site.formula].supposes();
            explanation.fails_if_claimed = may_be_claimed
                && likeliest.fails()
                && !is_open_to_doubt
                && survey.defined_here(site).is_none()
                && !has_held
                && unread_sentence.is_none();
        }
        let is_spared = is_claimed || (is_wrong && is_declared);
        if let Some(line) = unread.filter(|_| is_spared && explanation.probed.fails()) {
            explanation.notes.push(format!(
                "line {line} may state a hypothesis that was not read; give it with `assume`"
            ));
        }
        if let (Conclusion::Holds | Conclusion::Wrong { flaw: None, .. }, Some((guesses, survey))) =
            (&explanation.conclusion, guesses.zip(links.survey))
        {
            let fitted =
                Fitted { probed: explanation.probed.clone(), guesses, counterevidence: 0.0 };
            explanation.list_given(&fitted, (&survey.outline, site), &doubted, &mut probe);
        }
        explanation
    }

    fn weigh_slips(&mut self, links: Links, index: usize, is_open_to_doubt: bool) {
        let Links { survey, cases, is_asked } = links;
        let (probed, is_wrong) = (cases[index].probed, cases[index].is_wrong);
        if is_wrong && self.held().is_none_or(|(_, story)| !story.assumptions.is_empty()) {
            let (settled, probe) = (&self.settled, &mut self.probe);
            self.skips_next_row =
                Failure::after(settled, probed, cases, index, probed, probe).skips_next_row;
        }
        let may_define = |it: &&Survey| cases.len() > 1 && !self.may_be_claim(it);
        if let Some(survey) = survey.filter(|_| !is_asked) {
            self.excuse(survey, (cases, index));
        } else if let Some(own) =
            survey.filter(may_define).and_then(|it| it.defined_here(self.site))
        {
            let (name, is_anew) = (own.spelling(), false);
            return self.tell(Story::default(), End::Defines { name, is_anew });
        } else {
            self.told.retain(|it| !matches!(it.end, End::Unchecked(_)));
            let state = self.likeliest_states(1).first().copied().filter(|_| is_open_to_doubt);
            if let Some((survey, state)) = survey.zip(state).filter(|_| !self.is_malformed()) {
                let form = Form::of(&self.states[state].fitted.probed);
                self.excuse_claim(survey, state, &form, &Story::default(), (cases, index));
            }
        }
        if is_wrong || is_asked {
            self.open_edits((cases, index));
        }
        if let Some(survey) = survey.filter(|_| self.held().is_none()) {
            self.try_turning(survey);
            self.find_flaws(survey);
        }
        self.run_edits(survey, (cases, index));
    }
}
