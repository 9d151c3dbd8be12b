//! A chain is mended from the top down. Each link's best repair is taken as made while the links
//! below it are searched, so that one typo is reported once, and two are told apart.

use rayon::prelude::*;

use super::aftermath;
use super::search::Search;
use super::verdict::{Conclusion, Explanation};
use crate::document::survey::Survey;
use crate::probe::{Probed, guarded};
use crate::repair::{self, Case, Change, Diagnosis, Repair, is_same_side};
use crate::term::{Link, Side};

/// The links of a step file or a document, as they stand before any slip is sought.
#[derive(Clone, Copy)]
pub struct Links<'a> {
    /// The document around them. A step file has none.
    pub survey: Option<&'a Survey>,
    pub cases: &'a [Case<'a>],
    /// The user has put each forward as a claim.
    pub is_asked: bool,
}

impl Links<'_> {
    /// Ends each link's search. `advance` is called once for each.
    pub fn explain(self, searches: Vec<Search>, advance: &(dyn Fn() + Sync)) -> Vec<Explanation> {
        let definitions = self.mend_definitions(&searches);
        let mut searches = searches.into_iter().enumerate();
        let chains = self.cases.chunk_by(|above, case| case.follows(above.probed));
        let chains: Vec<Vec<_>> =
            chains.map(|chain| searches.by_ref().take(chain.len()).collect()).collect();
        let mend = |chain| self.mend_chain(chain, &definitions, advance);
        let mut explanations: Vec<_> = chains.into_par_iter().flat_map_iter(mend).collect();
        aftermath::trace(self.cases, &mut explanations);
        explanations
    }

    /// Repairs of the declared definitions that cannot be read. They come first, since they hide all
    /// else. Among guesses such a fault may be a guess's.
    fn mend_definitions(self, searches: &[Search]) -> Vec<Repair> {
        /// How many links that stumble over a definition are asked to confirm a repair of it.
        const MAX_WITNESSES: usize = 6;
        let (mut repairs, mut asked) = (Vec::<Repair>::new(), Vec::<Side>::new());
        for (index, (case, search)) in self.cases.iter().zip(searches).enumerate() {
            let fault = (case.is_wrong && !search.is_guessing()).then(|| case.probed.fault());
            let body = fault.flatten().and_then(|it| case.probed.scope.definition_at(&it.place));
            let Some(body) = body else { continue };
            let witnesses = asked.iter().filter(|it| is_same_side(it, &body)).count();
            if witnesses < MAX_WITNESSES && !repairs.iter().any(|it| it.changes[0].is_in(&body)) {
                let found =
                    self.finish(Search::of_claim(search.site, case.probed, &search.probe), index);
                let found = found.best_repair().cloned();
                repairs.extend(found.filter(|it| it.changes.iter().all(|it| it.in_definition)));
                asked.push(body);
            }
        }
        repairs
    }

    fn mend_chain(
        self,
        chain: Vec<(usize, Search)>,
        definitions: &[Repair],
        advance: &(dyn Fn() + Sync),
    ) -> Vec<Explanation> {
        let mut above = Vec::new();
        for (index, search) in chain {
            advance();
            above.push(self.below(&above, definitions, search, index));
        }
        let is_open = |it: &Diagnosis| it.cause.is_none() && it.repairs.is_empty();
        let is_mended = !above.iter().filter_map(Explanation::diagnosis).any(is_open);
        for explanation in &mut above {
            if let Conclusion::Wrong { diagnosis, .. } = &mut explanation.conclusion {
                diagnosis.is_safe &= is_mended;
            }
        }
        above
    }

    /// Explains a link, given what became of those `above` it in its chain.
    fn below(
        self,
        above: &[Explanation],
        definitions: &[Repair],
        search: Search,
        index: usize,
    ) -> Explanation {
        let case = &self.cases[index];
        if let Some(survey) = self.survey {
            let second = above.last().and_then(|first| self.behind(first, survey, &search, index));
            return second.unwrap_or_else(|| self.finish(search, index));
        }
        if !case.is_wrong {
            return Explanation::of_unrefuted(case.probed);
        }
        let touches = |repair: &Repair| repair.changes.iter().any(|it| case.is_touched_by(it));
        let nearest = above.iter().rposition(|it| it.best_repair().is_some_and(touches));
        let definition = definitions.iter().find(|it| touches(it));
        let caused_by = |at: usize| {
            let known = above[at].diagnosis().and_then(|it| it.cause);
            Diagnosis { cause: known.or(Some(index - above.len() + at)), ..Diagnosis::default() }
        };
        if nearest.is_none() && definition.is_none() {
            return match above.last().and_then(Explanation::diagnosis) {
                Some(it) if it.skips_next_row => refuted(case, caused_by(above.len() - 1)),
                _ => self.finish(search, index),
            };
        }
        let repairs = definitions.iter().chain(above.iter().filter_map(Explanation::best_repair));
        let settled: Vec<&Change> = repairs.flat_map(|it| &it.changes).collect();
        let (link, scope) = repair::edited(&case.probed.link, &case.probed.scope, &settled);
        let again = search.probe.clone().verdict(&link, &scope);
        match (definition, nearest) {
            _ if again.is_wrong() => {
                let mut second = self.finish(search.after(settled, &again), index);
                if let Conclusion::Wrong { diagnosis, .. } = &mut second.conclusion {
                    diagnosis.is_second = hides_another(case.probed, &again);
                }
                second
            }
            (None, Some(at)) => refuted(case, caused_by(at)),
            (repair, _) => {
                let is_safe = repair.is_some_and(|it| it.is_harmless() && it.slip().is_common());
                let repairs = repair.into_iter().cloned().collect();
                refuted(case, Diagnosis { repairs, is_safe, ..Diagnosis::default() })
            }
        }
    }

    /// The slip of a document's link, where that shows only once the row above is mended. Its kinds
    /// and the facts that it uses are then sought anew.
    fn behind(
        self,
        first: &Explanation,
        survey: &Survey,
        written: &Search,
        index: usize,
    ) -> Option<Explanation> {
        let (diagnosis, repair) = (first.diagnosis()?, first.best_repair()?);
        let is_hidden = self.cases[index].is_wrong
            && repair.mends == 0
            && !diagnosis.skips_next_row
            && is_same_side(&first.probed.link.right, &written.link.left)
            && repair.changes.iter().all(|it| it.is_in(&written.link.left));
        is_hidden.then_some(())?;
        let link = Link { left: repair.mended.link.right.clone(), ..written.link.clone() };
        let mut search = Search::of_link(survey, written.site, link, &written.probe);
        if !search.is_settled() {
            search.with_facts(survey);
        }
        let (probed, is_wrong) = search.standing(survey);
        let mut cases = self.cases.to_vec();
        cases[index - 1] = Case { probed: &repair.mended, is_wrong: false };
        cases[index] = Case { probed: &probed, is_wrong };
        let mut second = Links { cases: &cases, ..self }.finish(search, index);
        let Conclusion::Wrong { diagnosis, is_certain, flaw: None } = &mut second.conclusion else {
            return None;
        };
        // It rests on a repair that the author has not made yet.
        (diagnosis.is_second, diagnosis.is_safe) = (true, false);
        *is_certain &= matches!(first.conclusion, Conclusion::Wrong { is_certain: true, .. });
        (!diagnosis.repairs.is_empty()).then_some(second)
    }

    fn finish(self, search: Search, index: usize) -> Explanation {
        guarded(|| search.finish(self, index)).unwrap_or_else(|bug| Explanation {
            bug: Some(bug),
            ..Explanation::of_unrefuted(self.cases[index].probed)
        })
    }
}

fn refuted(case: &Case, diagnosis: Diagnosis) -> Explanation {
    let conclusion =
        Conclusion::Wrong { is_certain: true, diagnosis: Box::new(diagnosis), flaw: None };
    Explanation::new(case.probed.clone(), conclusion)
}

/// Whether the fault of a link as written is no longer what is wrong once other typos are mended.
fn hides_another(written: &Probed, mended: &Probed) -> bool {
    written.fault().is_some_and(|written| {
        mended
            .fault()
            .is_none_or(|it| written.kind != it.kind || written.place.range != it.place.range)
    })
}
