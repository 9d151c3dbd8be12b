//! "Would a typo here be caught?": each typo of the model is planted in each link that holds.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::outcome::{Outcome, guarded};
use super::plan::{Plan, Setting, Task};
use super::{Options, findings, judge_all, on_pool};
use crate::document::{Context, Role};
use crate::finding::Verdict;
use crate::judge::Trials;
use crate::meaning::Link;
use crate::repair::{self, Change, Glance, Slip};
use crate::source::{Derivation, Place};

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
        let Plan { groups, tasks, .. } = Plan::of(derivation, options);
        let outcomes = judge_all(&tasks, options.trials);
        let holding =
            tasks.iter().zip(&outcomes).filter(|(task, _)| !groups[task.group].expect_failure);
        let holding: Vec<_> = holding
            .filter_map(|(task, outcome)| {
                Some((task, task.context()?, outcome.as_ref().filter(|it| it.holds())?))
            })
            .collect();
        let done = AtomicUsize::new(0);
        let fates = holding.par_iter().flat_map_iter(|&(task, context, outcome)| {
            let fates = fates(task, context, outcome, options.trials);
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

fn fates(task: &Task, context: &Context, outcome: &Outcome, trials: Trials) -> Vec<(Change, Fate)> {
    // In a document each mutant needs a search for its repair, so only the common slips are planted.
    let max_cost =
        if task.setting == Setting::Step { Slip::Constant.cost() - 1 } else { Slip::Two.cost() };
    let mut changes = repair::mutants(&task.link, &context.scope, outcome, max_cost);
    // A row between two links is planted in once, as the first one's right side.
    changes.retain(|change| {
        !task.continues_chain || repair::is_same_side(&change.side, &task.link.right)
    });
    let with_fate = |change: Change| {
        let (link, _) = repair::changed(&task.link, &context.scope, &[&change]);
        let fate =
            guarded(|| fate(task, context, link, outcome, trials)).unwrap_or_else(Fate::Survived);
        (change, fate)
    };
    changes.into_par_iter().map(with_fate).collect()
}

fn fate(task: &Task, context: &Context, link: Link, original: &Outcome, trials: Trials) -> Fate {
    // In a step file even an unchecked link fails the run.
    let is_step = task.setting == Setting::Step;
    if is_step
        && matches!(
            repair::glance(&link, &context.scope, trials.seed),
            Glance::Differs | Glance::Faulty(..)
        )
    {
        return Fate::Caught;
    }
    let outcome = Outcome::of(&link, &context.scope, trials);
    if let (Outcome::Holds { assumptions, .. }, Outcome::Holds { assumptions: before, .. }) =
        (&outcome, original)
    {
        return match assumptions.iter().find(|it| !before.contains(it)) {
            Some(assumption) => Fate::Survived(format!("it holds if {assumption}")),
            None => Fate::Harmless,
        };
    }
    if is_step {
        return Fate::Caught;
    }
    let role = Role::Claim(context.clone());
    let mutant = Task { link, role, tag: None, sign: String::new(), ..*task };
    match findings(&[mutant], &[Some(outcome)], trials).pop() {
        Some(finding) if matches!(finding.verdict, Verdict::Unchecked | Verdict::Defined) => {
            Fate::Survived("the link is unchecked".into())
        }
        _ => Fate::Caught,
    }
}
