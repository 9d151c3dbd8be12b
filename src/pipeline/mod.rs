//! The road from a derivation to its findings.

mod advice;
mod alarm;
mod mutate;
mod outcome;
mod plan;
mod show;
#[cfg(test)]
mod tests;
mod verdict;

use std::sync::LazyLock;

use rayon::prelude::*;

pub use mutate::{Mutants, mutate};
pub use outcome::{Outcome, guarded};
use plan::{Plan, Task};
pub use show::show;

use crate::finding::{Checked, Finding};
use crate::judge::Trials;
use crate::repair::{self, Case};
use crate::source::{Body, Derivation};

/// Formulas are walked by recursion, as deep as the nesting limits allow.
const STACK_BYTES: usize = 32 << 20;

#[derive(Clone, Debug)]
pub struct Options {
    pub trials: Trials,
    /// Only the step with this id, or the block with this tag.
    pub only: Option<String>,
}

pub fn check(derivation: &Derivation, options: &Options) -> Checked {
    on_pool(|| {
        let Plan { mut groups, tasks, problems } = Plan::of(derivation, options);
        let outcomes = judge_all(&tasks, options.trials);
        let findings = full_findings(&tasks, &outcomes, options.trials);
        for (task, finding) in tasks.iter().zip(findings) {
            groups[task.group].findings.push(finding);
        }
        Checked {
            file: derivation.file.clone(),
            title: derivation.title.clone(),
            is_document: matches!(derivation.body, Body::Document(_)),
            groups,
            problems,
        }
    })
}

/// An outcome for each task that is a claim.
fn judge_all(tasks: &[Task], trials: Trials) -> Vec<Option<Outcome>> {
    let judge = |task: &Task| Some(Outcome::of(&task.link, &task.context()?.scope, trials));
    tasks.par_iter().map(judge).collect()
}

/// The findings with their proofs and counterexamples.
fn full_findings(tasks: &[Task], outcomes: &[Option<Outcome>], trials: Trials) -> Vec<Finding> {
    let mut findings = findings(tasks, outcomes, trials);
    findings.par_iter_mut().zip(outcomes).for_each(|(finding, outcome)| {
        if let Some(reading) = outcome.as_ref().and_then(Outcome::reading) {
            verdict::substantiate(finding, reading, trials);
        }
    });
    findings
}

/// A finding for each task: the links that fail are diagnosed, and reported or excused.
fn findings(tasks: &[Task], outcomes: &[Option<Outcome>], trials: Trials) -> Vec<Finding> {
    let groups = tasks.chunk_by(|a, b| a.group == b.group);
    let numbered = groups.flat_map(|group| group.iter().zip(1..)).zip(outcomes);
    let mut findings: Vec<Finding> = numbered
        .map(|((task, number), outcome)| verdict::finding(task, number, outcome.as_ref()))
        .collect();
    let cases = tasks.iter().zip(outcomes).enumerate().filter_map(|(index, (task, outcome))| {
        let (context, outcome) = (task.context()?, outcome.as_ref()?);
        let alternatives = context.alternatives.iter().map(|scope| &**scope).collect();
        let effort = alarm::effort(task, outcome);
        Some((
            index,
            Case { link: &task.link, scope: &context.scope, alternatives, outcome, effort },
        ))
    });
    let (indices, cases): (Vec<usize>, Vec<Case>) = cases.unzip();
    for ((&index, case), diagnosis) in
        indices.iter().zip(&cases).zip(repair::diagnose(&cases, trials))
    {
        if case.is_wrong() {
            let (earlier, rest) = findings.split_at_mut(index);
            let cause = diagnosis.cause.map(|cause| &earlier[indices[cause]]);
            advice::advise(&mut rest[0], &tasks[index], case.outcome, diagnosis, cause);
        }
    }
    findings
}

/// Runs `work` on threads with a roomy stack or, if none can be started, here.
pub fn on_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<rayon::ThreadPool>> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}
