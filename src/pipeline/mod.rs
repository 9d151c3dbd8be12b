//! The road from a derivation to its findings.

mod outcome;
mod plan;
mod verdict;

use std::sync::LazyLock;

use rayon::prelude::*;

pub use outcome::Outcome;
use plan::{Plan, Task};

use crate::finding::Checked;
use crate::judge::Trials;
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
        for (task, outcome) in tasks.iter().zip(outcomes) {
            let findings = &mut groups[task.group].findings;
            findings.push(verdict::finding(task, findings.len() + 1, outcome));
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

/// Runs `work` on threads with a roomy stack or, if none can be started, here.
fn on_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<rayon::ThreadPool>> =
        LazyLock::new(|| rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build().ok());
    match &*POOL {
        Some(pool) => pool.install(work),
        None => work(),
    }
}

/// How each side was read, for `derivcheck show`; an error if no step matches.
pub fn show(_derivation: &Derivation, _options: &Options) -> Result<String, String> {
    todo!()
}

/// What became of the typos planted in one file.
#[derive(Clone, Debug, Default)]
pub struct Mutants {
    pub caught: usize,
    pub harmless: usize,
    /// Each with its place and a description of the edit.
    pub survivors: Vec<(crate::source::Place, String)>,
}

/// Plants each typo in each link that holds. `progress` is told links done and links in all.
pub fn mutate(
    _derivation: &Derivation,
    _options: &Options,
    _progress: &(dyn Fn(usize, usize) + Sync),
) -> Mutants {
    todo!()
}
