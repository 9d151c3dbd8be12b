//! An outcome becomes a finding.

use super::outcome::{Outcome, guarded};
use super::plan::{Setting, Task};
use crate::document::Role;
use crate::expr::Relation;
use crate::finding::{Excerpt, Finding, Verdict};
use crate::judge::{self, Trials};
use crate::meaning::{FaultKind, Reading, Side, UsedDefinition};

pub fn finding(task: &Task, number: usize, outcome: Option<&Outcome>) -> Finding {
    let mut finding = unchecked(task, number);
    match &task.role {
        Role::Definition(name) => {
            (finding.verdict, finding.message) = (Verdict::Defined, format!("defines `{name}`"));
        }
        Role::Unchecked(reason) => finding.message = reason.clone(),
        Role::Claim(context) => {
            finding.guesses = context.guesses.clone();
            finding.assumptions = context.assumptions.clone();
        }
    }
    if let Some(outcome) = outcome {
        record(outcome, &mut finding);
        let reading = outcome.reading().filter(|_| task.setting != Setting::Step);
        finding.notes.extend(reading.and_then(definitions_used));
    }
    finding
}

fn unchecked(task: &Task, number: usize) -> Finding {
    let excerpt = |side: &Side| Excerpt { snippet: side.snippet.clone(), span: side.span };
    Finding {
        step: task.tag.clone(),
        link: number,
        place: task.link.right.place(),
        left: excerpt(&task.link.left),
        right: excerpt(&task.link.right),
        sign: task.sign.clone(),
        continues_chain: task.continues_chain,
        verdict: Verdict::Unchecked,
        message: String::new(),
        trials: 0,
        assumptions: Vec::new(),
        guesses: Vec::new(),
        notes: Vec::new(),
        counterexample: None,
        proof: None,
        blame: Vec::new(),
        repeats: false,
        fixes: Vec::new(),
        internal_error: false,
        accepted: false,
    }
}

fn record(outcome: &Outcome, finding: &mut Finding) {
    if let Some(reading) = outcome.reading() {
        finding.guesses.extend(reading.guesses.iter().cloned());
        finding
            .notes
            .extend(reading.choices.iter().map(|choice| format!("as read here, {choice}")));
    }
    match outcome {
        Outcome::Holds { trials, assumptions, .. } => {
            (finding.verdict, finding.trials) = (Verdict::Verified, *trials);
            finding.message = format!("the sides agree on {trials} trials");
            finding.assumptions.extend(assumptions.iter().cloned());
        }
        Outcome::Fails { reading, trials } => {
            (finding.verdict, finding.trials) = (Verdict::Refuted, *trials);
            finding.message = failure(reading.claim.relation).into();
        }
        Outcome::Faulty(fault) => {
            finding.message = fault.message.clone();
            if fault.kind == FaultKind::Unsupported {
                finding.blame.push((fault.place.clone(), String::new()));
            } else {
                (finding.verdict, finding.place) = (Verdict::Invalid, fault.place.clone());
            }
        }
        Outcome::Undecided { trials, reason } => {
            (finding.trials, finding.message) = (*trials, reason.clone())
        }
        Outcome::Broken(message) => report_bug(finding, message.clone()),
    }
}

/// Adds the proof or the counterexample, once it is settled that the verdict stands.
pub fn substantiate(finding: &mut Finding, reading: &Reading, trials: Trials) {
    let Reading { arena, claim, .. } = reading;
    let done = guarded(|| match finding.verdict {
        Verdict::Verified => {
            finding.proof = judge::prove(arena, claim).map(|it| it.naming(arena, &reading.names()));
            if finding.proof.is_some() {
                (finding.verdict, finding.message) =
                    (Verdict::Proved, "proved for all sizes".into());
            }
        }
        Verdict::Refuted | Verdict::Suspect => {
            finding.counterexample = judge::refute(arena, claim, trials);
            if finding.counterexample.is_none() {
                report_bug(finding, "the same trials gave two different verdicts".into());
            } else if judge::prove(arena, claim).is_some() {
                report_bug(
                    finding,
                    "the prover accepts this link, but the trials refute it".into(),
                );
            }
        }
        _ => {}
    });
    if let Err(message) = done {
        report_bug(finding, message);
    }
}

fn report_bug(finding: &mut Finding, message: String) {
    (finding.verdict, finding.message) = (Verdict::Unchecked, message);
    finding.internal_error = true;
    finding.fixes.clear();
}

/// In a document it is a guess which definitions are in force, so the result names them.
fn definitions_used(reading: &Reading) -> Option<String> {
    let described = |used: &UsedDefinition| {
        let place = used.body.place();
        format!("`{}` (line {})", used.name, place.file.position(place.range.start).0)
    };
    let used: Vec<_> = reading.definitions.iter().rev().map(described).collect();
    (!used.is_empty()).then(|| format!("definitions used: {}", used.join(", ")))
}

fn failure(relation: Relation) -> &'static str {
    match relation {
        Relation::Equal => "the sides differ",
        Relation::EqualUpToConstant => "the sides differ by more than a constant",
        Relation::Proportional => "the sides are not proportional",
        _ => "the inequality does not hold",
    }
}
