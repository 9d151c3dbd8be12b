//! The road from a derivation to its findings.

mod advice;
mod chapters;
mod lints;
mod mutate;
mod plan;
mod remedy;
mod show;
mod symbols;
#[cfg(test)]
mod tests;
mod verdict;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use plan::Plan;

use crate::finding::{Checked, Finding};
use crate::judge::Trials;
use crate::probe::{Budget, Probe};
use crate::source::Derivation;

use rayon::prelude::*;

pub use crate::probe::Memo;
pub use chapters::Chapter;
pub use mutate::{Mutants, mutate};
pub use show::show;

/// Formulas are walked by recursion, as deep as the nesting limits allow.
const STACK_BYTES: usize = 32 << 20;

#[derive(Clone, Debug)]
pub struct Options {
    pub trials: Trials,
    /// Only the step with this id, or the block with this tag.
    pub only: Option<String>,
}

/// What a caller that checks one file again and again can give.
#[derive(Clone, Copy, Default)]
pub struct Hooks<'h> {
    /// The answers of earlier checks.
    pub memo: Option<&'h Memo>,
    /// Once it is set the check ends soon, with findings that must be thrown away.
    pub cancel: Option<&'h AtomicBool>,
    /// It is told the steps done and the steps in all.
    pub progress: Option<&'h (dyn Fn(usize, usize) + Sync)>,
    /// Which of the links that fail without being reported are to have a counterexample.
    pub wants_witness: Option<&'h (dyn Fn(&Finding) -> bool + Sync)>,
}

pub fn check(derivation: &Derivation, options: &Options) -> Checked {
    check_with(derivation, options, Hooks::default())
}

pub fn check_with(derivation: &Derivation, options: &Options, hooks: Hooks) -> Checked {
    let checked: Vec<_> = on_pool(|| {
        let (chapters, done) = (Chapter::all_of(derivation), AtomicUsize::new(0));
        // A book's steps are its chapters.
        let (by_chapter, by_link) =
            if chapters.len() > 1 { (hooks.progress, None) } else { (None, hooks.progress) };
        let check = |chapter| {
            let checked = check_chapter(chapter, options, Hooks { progress: by_link, ..hooks });
            if let Some(progress) = by_chapter {
                progress(done.fetch_add(1, Ordering::Relaxed) + 1, chapters.len());
            }
            checked
        };
        chapters.par_iter().map(check).collect()
    });
    let is_cancelled = hooks.cancel.is_some_and(|it| it.load(Ordering::Relaxed));
    if let Some(memo) = hooks.memo.filter(|_| !is_cancelled) {
        memo.age();
    }
    Checked::joined(derivation, checked)
}

pub fn check_chapter(chapter: &Chapter, options: &Options, hooks: Hooks) -> Checked {
    let derivation = &chapter.derivation;
    let (own, done) = (Memo::default(), AtomicUsize::new(0));
    let memo = hooks.memo.unwrap_or(&own);
    let mut probe = probe(memo, options);
    probe.cancel = hooks.cancel;
    let advance = |all| {
        if let Some(progress) = hooks.progress {
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, all);
        }
    };
    on_pool(|| {
        let plan = Plan::of(derivation, options, &probe, &advance);
        let mut findings = findings(&plan, &probe);
        if let Some(wants) = hooks.wants_witness {
            let wanted = findings.par_iter_mut().zip(&plan.tasks).filter(|it| wants(it.0));
            wanted.for_each(|(finding, task)| verdict::add_witness(task, &probe, finding));
        }
        let Plan { mut groups, tasks, alarms, problems, .. } = plan;
        for (task, finding) in tasks.iter().zip(findings) {
            groups[task.group].findings.push(finding);
        }
        lints::record(&mut groups, alarms);
        groups.retain(|group| {
            !group.findings.is_empty() && chapter.owns(group) && options.wants(group)
        });
        Checked::of(derivation, groups, problems)
    })
}

impl Options {
    fn wants(&self, group: &crate::finding::Group) -> bool {
        self.only.is_none()
            || group.id == self.only
            || group.findings.iter().any(|it| it.step == self.only)
    }
}

fn probe<'m>(memo: &'m Memo, options: &Options) -> Probe<'m> {
    Probe::new(memo, options.trials, Budget(usize::MAX))
}

/// A finding for each task, with its proof, or its counterexample and repairs.
fn findings(plan: &Plan, probe: &Probe) -> Vec<Finding> {
    let groups = plan.tasks.chunk_by(|a, b| a.group == b.group);
    let numbered: Vec<_> = groups.flat_map(|group| group.iter().zip(1..)).collect();
    let finding = |&(task, number)| verdict::finding(task, number, probe);
    let mut findings: Vec<Finding> = numbered.par_iter().map(finding).collect();
    for (index, task) in plan.tasks.iter().enumerate() {
        let (earlier, rest) = findings.split_at_mut(index);
        advice::advise(&mut rest[0], &task.explanation, earlier);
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
