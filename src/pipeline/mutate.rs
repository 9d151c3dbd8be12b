//! "Would a typo here be caught?": each typo of the model is planted in each link that holds.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::plan::{Plan, Task};
use super::{Chapter, Options, on_pool, probe};
use crate::assumption::Assumption;
use crate::document::{self, Conclusion};
use crate::probe::{Memo, Outcome, Probe, guarded};
use crate::repair::{self, Change};
use crate::source::{Derivation, Place};

use rayon::prelude::*;

/// What became of the typos planted in one file.
#[derive(Clone, Debug, Default)]
pub struct Mutants {
    pub caught: usize,
    pub harmless: usize,
    /// Each with its place and a description of the edit.
    pub survivors: Vec<(Place, String)>,
}

enum Fate {
    Caught,
    Harmless,
    Survived(String),
}

/// Plants each typo in each link that holds. `progress` is told links done and links in all.
pub fn mutate(
    derivation: &Derivation,
    options: &Options,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Mutants {
    on_pool(|| {
        let memo = Memo::default();
        let probe = probe(&memo, options);
        let chapters = Chapter::all_of(derivation);
        let plan = |chapter: &Chapter| Plan::of(&chapter.derivation, options, &probe, &|_| {});
        let plans: Vec<_> = chapters.par_iter().map(plan).collect();
        let tasks = chapters
            .iter()
            .zip(&plans)
            .flat_map(|(chapter, plan)| plan.tasks.iter().map(move |task| (chapter, plan, task)));
        let is_wanted = |(chapter, plan, task): &(&Chapter, &Plan, &Task)| {
            let group = &plan.groups[task.group];
            matches!(task.explanation.conclusion, Conclusion::Holds)
                && chapter.owns(group)
                && !group.expect_failure
                && (options.wants(group) || task.tag == options.only)
        };
        let holding: Vec<_> = tasks.filter(is_wanted).collect();
        let done = AtomicUsize::new(0);
        let fates = holding.par_iter().flat_map_iter(|(chapter, plan, task)| {
            let fates = fates(task, plan.is_document.then_some(&chapter.derivation), &probe);
            progress(done.fetch_add(1, Ordering::Relaxed) + 1, holding.len());
            fates
        });
        let mut mutants = Mutants::default();
        for (change, fate) in fates.collect::<Vec<_>>() {
            match fate {
                Fate::Caught => mutants.caught += 1,
                Fate::Harmless => mutants.harmless += 1,
                Fate::Survived(why) => mutants
                    .survivors
                    .push((change.place(), format!("{}: {why}", change.description()))),
            }
        }
        mutants
    })
}

fn fates(task: &Task, document: Option<&Derivation>, probe: &Probe) -> Vec<(Change, Fate)> {
    /// In a document each mutant is a search of its own, so only a few of each link's are planted.
    const MOST_IN_A_DOCUMENT: usize = 8;
    let mut changes = repair::mutants(&task.explanation.probed, &mut probe.clone());
    // A row between two links is planted in once, as the first one's right side.
    changes.retain(|change| !task.continues_chain || change.is_in(&task.link.right));
    let stride = document.map_or(1, |_| changes.len().div_ceil(MOST_IN_A_DOCUMENT).max(1));
    let with_fate = |change: Change| {
        let fate = || match document {
            Some(derivation) => fate_in_document(task, &change, derivation, probe),
            None => fate_in_step(task, &change, &mut probe.clone()),
        };
        let fate = guarded(fate).unwrap_or_else(Fate::Survived);
        (change, fate)
    };
    changes.into_par_iter().step_by(stride).map(with_fate).collect()
}

/// In a step file even an unchecked link fails the run.
fn fate_in_step(task: &Task, change: &Change, probe: &mut Probe) -> Fate {
    let (link, scope) = repair::changed(&task.link, &task.explanation.probed.scope, &[change]);
    if probe.quick(&link, &scope).is_wrong() {
        return Fate::Caught;
    }
    match probe.verdict(&link, &scope).outcome() {
        Outcome::Holds { assumptions, .. } => fate_of_holding(task, assumptions),
        Outcome::Broken(message) => Fate::Survived(message.clone()),
        _ => Fate::Caught,
    }
}

/// The typo is put into the text, so that nothing learnt from the correct one helps to catch it.
fn fate_in_document(task: &Task, change: &Change, derivation: &Derivation, probe: &Probe) -> Fate {
    let blocks = document::understand_with_typo(derivation, change, probe);
    let is_alarm =
        |it: &&document::Statement| matches!(it.explanation.conclusion, Conclusion::Wrong { .. });
    let start = change.side.span.start;
    let is_own = |it: &&document::Statement| {
        [&it.link.left, &it.link.right].iter().any(|side| side.span.start.abs_diff(start) <= 1)
    };
    let own: Vec<_> = blocks.statements.iter().filter(is_own).collect();
    if own.iter().any(is_alarm)
        || (own.is_empty() && blocks.statements.iter().any(|it| is_alarm(&it)))
    {
        return Fate::Caught;
    }
    match own.first().map(|it| &it.explanation) {
        Some(held) if matches!(held.conclusion, Conclusion::Holds) => {
            fate_of_holding(task, &held.assumptions)
        }
        Some(it) if matches!(it.conclusion, Conclusion::Defines { .. }) => {
            Fate::Survived("it is taken for a definition".into())
        }
        _ => Fate::Survived("the link is unchecked".into()),
    }
}

fn fate_of_holding(task: &Task, assumptions: &[Assumption]) -> Fate {
    let new = assumptions.iter().find(|it| !task.explanation.assumptions.contains(it));
    new.map_or(Fate::Harmless, |assumption| Fate::Survived(format!("it holds if {assumption}")))
}
