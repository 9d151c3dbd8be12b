//! What a slip means for the links after it: one slip is one alarm, however far it is carried.

use super::readings;
use super::verdict::{Conclusion, Explanation};
use crate::finding::Cause;
use crate::repair::{Case, Change, Repair, is_same_side};
use crate::term::Side;

/// Links after a slip that are asked whether it is theirs too.
const NEAREST_LINKS: usize = 150;

pub fn trace(cases: &[Case], explanations: &mut [Explanation]) {
    for index in 0..explanations.len() {
        let (earlier, later) = explanations.split_at_mut(index + 1);
        mark_what_rests_on(&earlier[index], index, cases, later);
    }
}

fn mark_what_rests_on(slip: &Explanation, index: usize, cases: &[Case], later: &mut [Explanation]) {
    let Conclusion::Wrong { diagnosis, flaw, .. } = &slip.conclusion else { return };
    let (first, skips_next_row) = (diagnosis.cause.unwrap_or(index), diagnosis.skips_next_row);
    let changes = slip.best_repair().map_or(&[][..], |it| &it.changes);
    let (row, line) = (&slip.probed.link.right, readings::line(&slip.probed.link.right));
    let is_misspelt = row.error().is_some() || flaw.is_some();
    for (at, other) in (index + 1..).zip(later).take(NEAREST_LINKS) {
        let case = Case { probed: &other.probed, is_wrong: cases[at].is_wrong };
        let is_next = at == index + 1 && cases[at].follows(&slip.probed);
        let is_touched = || {
            changes.iter().any(|it| case.is_touched_by(it))
                || (is_next && (skips_next_row || is_misspelt))
        };
        let rests_on = |side: &Side| {
            let premise = case.probed.scope.premise.as_ref();
            case.uses(side) || premise.is_some_and(|it| is_same_side(&it.right, side))
        };
        match &mut other.conclusion {
            Conclusion::Wrong { diagnosis, .. } if diagnosis.cause.is_none() => {
                let best = diagnosis.repairs.first();
                // Among guesses a second slip must be borne out by another link.
                let is_doubtful = case.probed.scope.is_open()
                    && !diagnosis.is_second
                    && !best.is_some_and(|it| is_apart(it, changes) && it.mends > 0);
                if best.is_some_and(|it| repeats(it, changes)) || (is_doubtful && is_touched()) {
                    diagnosis.cause = Some(first);
                }
            }
            Conclusion::Unchecked(cause) if may_come_of_a_slip(cause) && is_touched() => {
                *cause = Cause::RestsOnSlip { line };
            }
            Conclusion::Holds if rests_on(row) => {
                other.notes.push(format!("it rests on line {line}, which is reported"))
            }
            _ => {}
        }
    }
}

fn is_apart(repair: &Repair, known: &[Change]) -> bool {
    !repair.changes.iter().any(|own| known.iter().any(|it| it.is_in(&own.side)))
}

/// Links that are mended by the same edit of a definition have one typo.
fn repeats(repair: &Repair, known: &[Change]) -> bool {
    let own = &repair.changes[0];
    own.in_definition
        && known.first().is_some_and(|it| it.collides_with(own) && it.key() == own.key())
}

fn may_come_of_a_slip(cause: &Cause) -> bool {
    matches!(cause, Cause::Unstated { .. } | Cause::CloseCall { .. } | Cause::Shapes(_))
}
