//! A diagnosis becomes a finding's blame, notes and fixes.

use super::alarm;
use super::outcome::Outcome;
use super::plan::Task;
use crate::document::Doubt;
use crate::finding::{Finding, Verdict};
use crate::meaning::{FaultKind, Reading};
use crate::repair::{self, Diagnosis, Repair, Slip};
use crate::source::Place;

/// How many places of one repair are underlined.
const MAX_BLAMED: usize = 3;

/// Settles a failing link's finding. `cause` is the finding that reports its typo, if another does.
pub fn advise(
    finding: &mut Finding,
    task: &Task,
    outcome: &Outcome,
    mut diagnosis: Diagnosis,
    cause: Option<&Finding>,
) {
    let is_sure = alarm::is_sure(task, outcome);
    let cause =
        cause.filter(|cause| !matches!(cause.verdict, Verdict::Unchecked | Verdict::Defined));
    if !is_sure {
        let repairs = std::mem::take(&mut diagnosis.repairs);
        let lies_elsewhere = |it: &Repair| it.changes.iter().all(|change| change.in_definition);
        if cause.is_some() && repairs.first().is_some_and(lies_elsewhere) {
            finding.verdict = Verdict::Unchecked;
            finding.place = task.link.right.place();
            finding.message =
                "it rests on a formula that is reported elsewhere: mend that first".into();
            return;
        }
        if cause.is_none()
            && !repairs.first().is_some_and(|it| alarm::is_evidence(task, &diagnosis, it))
        {
            return excuse(finding, task, outcome);
        }
        diagnosis.repairs = repairs;
        finding.verdict = Verdict::Suspect;
        finding.message += ", and one small edit would mend it";
    }
    if let Some(cause) = cause {
        (finding.blame, finding.fixes) = (cause.blame.clone(), cause.fixes.clone());
        finding.repeats = true;
        return;
    }
    if diagnosis.is_second {
        finding.place = task.link.right.place();
        finding.message = "this link fails even when the typo reported elsewhere is mended".into();
    }
    finding.blame = blame(&diagnosis, finding.verdict);
    finding.notes.extend(notes(&diagnosis, finding.link));
    let fixes = diagnosis.repairs.iter().enumerate();
    let fix = |(index, it): (usize, &Repair)| {
        repair::fix(&it.changes, index == 0 && diagnosis.is_certain)
    };
    finding.fixes = fixes.filter_map(fix).collect();
}

fn blame(diagnosis: &Diagnosis, verdict: Verdict) -> Vec<(Place, String)> {
    let Some(best) = diagnosis.repairs.first() else {
        let label = |place: &Place| (place.clone(), "this term does not cancel".into());
        return diagnosis.uncancelled.iter().map(label).collect();
    };
    let labelled = best.changes.iter().take(MAX_BLAMED).enumerate().map(|(index, change)| {
        let label = match index {
            0 if change.in_definition => "the mistake seems to be in this definition",
            0 if verdict == Verdict::Invalid && best.slip() == Slip::Unbalanced => "",
            0 => "the mistake seems to be here",
            _ => "and here",
        };
        (change.place(), label.to_owned())
    });
    labelled.collect()
}

fn notes(diagnosis: &Diagnosis, link: usize) -> Vec<String> {
    let mut notes = Vec::new();
    if diagnosis.skips_next_row {
        notes.push(format!(
            "row {} is the wrong one, since rows {link} and {} agree",
            link + 1,
            link + 2
        ));
    }
    let best = diagnosis.repairs.first();
    if diagnosis.repairs.iter().any(|repair| repair.slip() == Slip::Constant) {
        notes.push("the sides differ only by a constant".into());
    }
    notes.extend(diagnosis.gap.clone());
    notes.extend(
        diagnosis.conditions.iter().map(|condition| format!("the link holds if {condition}")),
    );
    if let Some(best) = best.filter(|best| best.changes[0].in_definition && best.mends > 0) {
        notes.push(format!("mending the definition makes {} links hold", best.mends + 1));
    }
    if best.is_some_and(|best| best.breaks > 0) {
        notes.push(
            "with the repair another link no longer holds, so the slip may have been carried on"
                .into(),
        );
    }
    notes
}

/// A failure without evidence is no alarm: says what would let the link be checked.
fn excuse(finding: &mut Finding, task: &Task, outcome: &Outcome) {
    let doubt = task.context().and_then(|context| context.doubt.as_ref());
    let has_reason = finding.verdict == Verdict::Unchecked;
    (finding.verdict, finding.message) = match doubt {
        _ if has_reason => return,
        Some(Doubt::MayRebind(name)) => (Verdict::Defined, format!("defines `{name}` anew")),
        _ => (Verdict::Unchecked, why_unchecked(outcome, doubt)),
    };
    finding.place = task.link.right.place();
    finding.assumptions.clear();
}

fn why_unchecked(outcome: &Outcome, doubt: Option<&Doubt>) -> String {
    match (outcome, doubt) {
        (Outcome::Fails { reading: Reading { confirm_only: Some(reason), .. }, .. }, _) => {
            reason.clone()
        }
        (Outcome::Faulty(fault), _) if fault.kind == FaultKind::Undeclared => fault.message.clone(),
        (Outcome::Faulty(fault), _) => {
            format!("the guessed shapes do not fit, so declare the symbols: {}", fault.message)
        }
        (_, Some(Doubt::Abstract)) => "it does not hold for all distributions: \
             define the densities, or declare them in `[random]`"
            .into(),
        (_, Some(Doubt::MayBeUpdate(name))) => {
            format!("`{name}` stands on both sides, so this is an update or an equation")
        }
        (_, Some(_)) => "it is no identity, and may be a definition or a constraint: \
             if it follows from others, put those in `[define]`"
            .into(),
        (_, None) => "it is no identity under the guessed kinds: \
             declare its symbols, and define those that depend on others"
            .into(),
    }
}
