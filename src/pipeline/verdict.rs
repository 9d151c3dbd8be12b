//! An explanation becomes a finding.

use std::ops::Range;
use std::path::PathBuf;

use rustc_hash::FxHashSet;

use super::plan::Task;
use super::{remedy, symbols};
use crate::document::{Conclusion, Explanation};
use crate::expr::Relation;
use crate::finding::{Cause, Excerpt, Finding, Given, PROOF_COVERS, Statement, Verdict};
use crate::infer::FaultKind;
use crate::judge;
use crate::lower::Reading;
use crate::probe::{Outcome, Probe, Probed, guarded};
use crate::term::Side;

pub fn finding(task: &Task, number: usize, probe: &Probe) -> Finding {
    let mut finding = blank(task, number);
    let recorded = guarded(|| record(task, probe, &mut finding));
    if let Some(message) = recorded.err().or_else(|| task.explanation.bug.clone()) {
        report_bug(&mut finding, message);
    }
    finding
}

fn blank(task: &Task, number: usize) -> Finding {
    let excerpt = |side: &Side| Excerpt { snippet: side.snippet.clone(), span: side.span };
    let Explanation { probed, conclusion, .. } = &task.explanation;
    Finding {
        step: task.tag.clone(),
        sign: task.sign.clone(),
        continues_chain: task.continues_chain,
        stories: task.explanation.stories.clone(),
        given: task.explanation.given.clone(),
        is_claimed: task.explanation.is_claimed,
        assumptions: task.explanation.assumptions.clone(),
        guesses: task.explanation.guesses.clone(),
        grounds: grounds(&task.explanation),
        fails_as_claim: probed.fails() || probed.fault_kind() == Some(FaultKind::Shape),
        may_be_claim: task.explanation.may_be_step || may_be_claim(conclusion),
        ..Finding::new(number, excerpt(&task.link.left), excerpt(&task.link.right))
    }
}

/// Whether it is only a guess that the link claims nothing.
fn may_be_claim(conclusion: &Conclusion) -> bool {
    matches!(
        conclusion,
        Conclusion::Defines { is_anew: true, .. }
            | Conclusion::Unchecked(Cause::Statement(
                Statement::Condition | Statement::Differential | Statement::Update(_)
            ))
    )
}

fn grounds(Explanation { probed, conclusion, .. }: &Explanation) -> Vec<(PathBuf, Range<usize>)> {
    let Conclusion::Holds = conclusion else { return Vec::new() };
    let scope = &probed.scope;
    let definitions = probed.reading().into_iter().flat_map(|it| &it.definitions);
    let stated = scope.premise.iter().chain(&scope.conditions).map(|it| &it.right);
    let sides =
        definitions.map(|it| &it.body).chain(stated).chain(scope.random.iter().map(|it| &it.1));
    sides.map(Side::place).map(|place| (place.file.path.clone(), place.range)).collect()
}

pub fn add_witness(task: &Task, probe: &Probe, finding: &mut Finding) {
    if finding.fails_as_claim && finding.counterexample.is_none() && !finding.holds() {
        let refute = || {
            let reading = task.explanation.probed.reading().filter(|it| !it.is_shifted)?;
            judge::refute(&reading.arena, &reading.claim, probe.trials)
        };
        match guarded(refute) {
            Ok(witness) => finding.witness = witness,
            Err(message) => report_bug(finding, message),
        }
    }
}

fn record(task: &Task, probe: &Probe, finding: &mut Finding) {
    let (probed, conclusion) = (&task.explanation.probed, &task.explanation.conclusion);
    if probe.is_cancelled() {
        return;
    }
    if let Conclusion::Defines { name, is_anew } = conclusion {
        finding.verdict = Verdict::Defined;
        finding.message = format!("defines `{name}`{}", if *is_anew { " anew" } else { "" });
        return finding.guesses.clear();
    }
    finding.symbols = symbols::of(probed);
    if let Some(reading) = probed.reading() {
        finding
            .notes
            .extend(reading.choices.iter().map(|choice| format!("as read here, {choice}")));
    }
    finding.notes.extend(task.explanation.notes.iter().cloned());
    if let Outcome::Holds { trials, .. }
    | Outcome::Fails { trials }
    | Outcome::Undecided { trials, .. } = probed.outcome()
    {
        finding.trials = *trials;
    }
    if matches!(conclusion, Conclusion::Holds | Conclusion::Wrong { flaw: None, .. }) {
        let given = |(text, place)| Given { text: format!("`{text}`"), place };
        let hypotheses = [probed.hypotheses(probe.trials), probed.hypotheses_of_chance(probe)];
        finding.given.extend(hypotheses.into_iter().flatten().map(given));
        let mut seen = FxHashSet::default();
        finding.given.retain(|it| seen.insert(it.text.clone()));
    }
    match conclusion {
        Conclusion::Holds => record_holding(probed, finding),
        Conclusion::Unchecked(Cause::Internal(message)) => report_bug(finding, message.clone()),
        Conclusion::Unchecked(cause) => {
            (finding.message, finding.cause) = (cause.to_string(), Some(cause.clone()));
            finding.remedy = remedy::of(task, cause, &finding.symbols, probe);
            let fault = probed.fault().filter(|_| matches!(cause, Cause::Unreadable(_)));
            finding.blame.extend(fault.map(|fault| (fault.place.clone(), String::new())));
        }
        Conclusion::Wrong { flaw: Some(flaw), .. } => {
            (finding.verdict, finding.message) = (Verdict::Suspect, flaw.kind.to_string());
        }
        Conclusion::Wrong { is_certain, .. } => record_failure(probed, *is_certain, probe, finding),
        Conclusion::Defines { .. } => {}
    }
}

fn record_holding(probed: &Probed, finding: &mut Finding) {
    finding.proof = probed.proof();
    // A proof lists where it says nothing by itself.
    if let (Outcome::Holds { notes, .. }, None) = (probed.outcome(), &finding.proof) {
        finding.notes.extend(notes.iter().cloned());
    }
    (finding.verdict, finding.message) = match finding.proof {
        Some(_) => (Verdict::Proved, format!("proved {PROOF_COVERS}")),
        None if probed.is_rounded() => (Verdict::Verified, "right to its last digit".into()),
        None => (Verdict::Verified, format!("the sides agree on {} trials", finding.trials)),
    };
}

fn record_failure(probed: &Probed, is_certain: bool, probe: &Probe, finding: &mut Finding) {
    finding.verdict = Verdict::Suspect;
    let Some(reading) = probed.reading().filter(|_| probed.fails()) else {
        finding.message =
            probed.fault().map_or_else(|| probed.cause().to_string(), |it| it.message.to_string());
        if let Some(fault) = probed.fault().filter(|_| is_certain) {
            (finding.verdict, finding.place) = (Verdict::Invalid, fault.place.clone());
        }
        return;
    };
    let Reading { arena, claim, .. } = reading;
    finding.verdict = if is_certain { Verdict::Refuted } else { Verdict::Suspect };
    finding.message = match claim.relation {
        _ if probed.scope.premise.is_some() => "it does not follow from the equation before",
        Relation::Equal => "the sides differ",
        Relation::EqualUpToConstant => "the sides differ by more than a constant",
        Relation::Proportional => "the sides are not proportional",
        _ => "the inequality does not hold",
    }
    .into();
    // The values drawn for a shifted reading are not those of the author's symbols.
    if reading.is_shifted {
        return;
    }
    finding.counterexample = judge::refute(arena, claim, probe.trials);
    if finding.counterexample.is_none() {
        report_bug(finding, "the same trials gave two different verdicts".into());
    } else if judge::prove(arena, claim).is_some() {
        report_bug(finding, "the prover accepts this link, but the trials refute it".into());
    }
}

fn report_bug(finding: &mut Finding, message: String) {
    (finding.verdict, finding.message) = (Verdict::Unchecked, message.clone());
    (finding.cause, finding.internal_error) = (Some(Cause::Internal(message)), true);
}
