//! A diagnosis becomes a finding's blame, notes and fixes.

use crate::document::{Conclusion, Explanation};
use crate::finding::{Finding, Fix, Verdict};
use crate::probe::Probed;
use crate::repair::{self, Diagnosis, Repair, Slip};
use crate::source::Place;

/// How many places of one repair are underlined.
const MAX_BLAMED: usize = 3;

/// Completes the finding of a wrong link. One of the `earlier` ones may report its typo already.
pub fn advise(finding: &mut Finding, explanation: &Explanation, earlier: &[Finding]) {
    let Conclusion::Wrong { diagnosis, flaw, .. } = &explanation.conclusion else { return };
    if finding.internal_error {
        return;
    }
    if let Some(cause) = diagnosis.cause.and_then(|cause| earlier.get(cause)) {
        (finding.blame, finding.fixes) = (cause.blame.clone(), cause.fixes.clone());
        finding.repeats = true;
        return;
    }
    if diagnosis.is_second {
        finding.place = explanation.probed.link.right.place();
        finding.message = "this link fails even when the typo reported elsewhere is mended".into();
    } else if finding.verdict == Verdict::Suspect && !diagnosis.repairs.is_empty() {
        finding.message += ", and one small edit would mend it";
    }
    finding.blame = blame(diagnosis, &explanation.probed, finding.verdict);
    finding.is_contested = diagnosis.is_contested;
    finding.notes.extend(notes(diagnosis, finding.link));
    let fix = |(index, it): (usize, &Repair)| {
        let (safe, is_contested) = (index == 0 && diagnosis.is_safe, diagnosis.is_contested);
        Some(Fix { safe, is_contested, ..repair::fix(&it.changes)? })
    };
    finding.fixes = diagnosis.repairs.iter().enumerate().filter_map(fix).collect();
    if let Some(flaw) = flaw.as_ref().filter(|_| finding.fixes.is_empty()) {
        finding.blame = vec![(flaw.place.clone(), "the mistake seems to be here".into())];
    }
}

fn blame(diagnosis: &Diagnosis, probed: &Probed, verdict: Verdict) -> Vec<(Place, String)> {
    let Some(best) = diagnosis.repairs.first() else {
        let label = |place: &Place| (place.clone(), "this term does not cancel".into());
        return diagnosis.uncancelled.iter().map(label).collect();
    };
    let first = &best.changes[0];
    if best.edits_the_given && probed.fails() && !first.is_in(&probed.link.right) {
        return vec![
            (probed.link.right.place(), "this does not follow".into()),
            (first.place(), "unless the mistake is here".into()),
        ];
    }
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
