//! What a slip means for the links after it. One slip is one alarm, however far it is carried, and
//! a second slip is not hidden by the first.

use super::readings;
use super::search::Search;
use super::verdict::{Conclusion, Explanation};
use crate::document::survey::Survey;
use crate::finding::Cause;
use crate::outline::Site;
use crate::probe::Probe;
use crate::repair::{Case, Change, Repair, is_same_side};
use crate::term::{Link, Side};

/// Links after a slip that are asked whether it is theirs too.
const NEAREST_LINKS: usize = 150;

pub struct Aftermath<'a> {
    pub survey: &'a Survey,
    pub sites: &'a [Site],
    pub cases: &'a [Case<'a>],

    pub is_asked: bool,
    pub probe: &'a Probe<'a>,
}

impl Aftermath<'_> {
    pub fn trace(&self, explanations: &mut [Explanation]) {
        for index in 0..explanations.len() {
            let (earlier, later) = explanations.split_at_mut(index + 1);
            let second = later.first().and_then(|next| self.behind(&earlier[index], index, next));
            self.mark_what_rests_on(&earlier[index], index, later);
            if let Some(second) = second {
                later[0] = second;
            }
        }
    }

    /// The slip of the `next` link, where that shows only once the row above is mended.
    fn behind(&self, first: &Explanation, index: usize, next: &Explanation) -> Option<Explanation> {
        let Conclusion::Wrong { diagnosis, is_certain: is_first_certain, .. } = &first.conclusion
        else {
            return None;
        };
        let (repair, written) = (diagnosis.repairs.first()?, &self.cases[index + 1].probed.link);
        let is_open = match &next.conclusion {
            Conclusion::Wrong { diagnosis, .. } => diagnosis.repairs.is_empty(),
            Conclusion::Unchecked(cause) => may_come_of_a_slip(cause),
            Conclusion::Holds | Conclusion::Defines { .. } => false,
        };
        let is_hidden = is_open
            && repair.mends == 0
            && !diagnosis.skips_next_row
            && is_same_side(&first.probed.link.right, &written.left)
            && repair.changes.iter().all(|it| it.is_in(&written.left));
        let mut second = is_hidden.then(|| self.explain_after(repair, index + 1))?;
        let Conclusion::Wrong { diagnosis, is_certain, flaw: None } = &mut second.conclusion else {
            return None;
        };
        // It rests on a repair that the author has not made yet.
        (diagnosis.is_second, diagnosis.is_safe) = (true, false);
        *is_certain &= is_first_certain;
        (!diagnosis.repairs.is_empty()).then_some(second)
    }

    fn explain_after(&self, repair: &Repair, index: usize) -> Explanation {
        let (survey, left) = (self.survey, repair.mended.link.right.clone());
        let link = Link { left, ..self.cases[index].probed.link.clone() };
        let mut search = Search::of_link(survey, self.sites[index], link, self.probe);
        if !search.is_settled() {
            search.with_facts(survey);
        }
        let (probed, is_wrong) = search.standing(survey);
        let mut cases = self.cases.to_vec();
        cases[index - 1] = Case { probed: &repair.mended, is_wrong: false };
        cases[index] = Case { probed: &probed, is_wrong };
        search.finish(survey, (&cases, index), self.is_asked)
    }

    fn mark_what_rests_on(&self, slip: &Explanation, index: usize, later: &mut [Explanation]) {
        let Conclusion::Wrong { diagnosis, flaw, .. } = &slip.conclusion else { return };
        let (first, skips_next_row) = (diagnosis.cause.unwrap_or(index), diagnosis.skips_next_row);
        let changes = diagnosis.repairs.first().map_or(&[][..], |it| &it.changes);
        let (row, line) = (&slip.probed.link.right, readings::line(&slip.probed.link.right));
        let is_misspelt = row.error().is_some() || flaw.is_some();
        for (at, other) in (index + 1..).zip(later).take(NEAREST_LINKS) {
            let case = Case { probed: &other.probed, is_wrong: self.cases[at].is_wrong };
            let is_next = at == index + 1 && case.follows(&slip.probed);
            let is_touched = changes.iter().any(|it| case.is_touched_by(it))
                || (is_next && (skips_next_row || is_misspelt));
            let rests_on = |side: &Side| {
                let premise = case.probed.scope.premise.as_ref();
                case.uses(side) || premise.is_some_and(|it| is_same_side(&it.right, side))
            };
            match &mut other.conclusion {
                Conclusion::Wrong { diagnosis, .. } if is_touched && diagnosis.cause.is_none() => {
                    let is_own = |it: &Change| !changes.iter().any(|known| known.is_in(&it.side));
                    let best = diagnosis.repairs.first();
                    if !best.is_some_and(|it| it.changes.iter().all(is_own) && it.mends > 0) {
                        diagnosis.cause = Some(first);
                    }
                }
                Conclusion::Unchecked(cause) if is_touched && may_come_of_a_slip(cause) => {
                    *cause = Cause::RestsOnSlip { line };
                }
                Conclusion::Holds if rests_on(row) => {
                    other.notes.push(format!("it rests on line {line}, which is reported"))
                }
                _ => {}
            }
        }
    }
}

fn may_come_of_a_slip(cause: &Cause) -> bool {
    matches!(cause, Cause::Unstated { .. } | Cause::CloseCall { .. } | Cause::Shapes(_))
}
