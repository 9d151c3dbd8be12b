//! The links of a step file. Each is a claim and nothing is guessed, so the search has no innocent
//! story to tell, and goes straight to the slips.
//!
//! A chain is mended from the top down. Each link's best repair is taken as made while the links
//! below it are searched, so that one typo is reported once, and two are told apart.

use std::ops::Range;

use rayon::prelude::*;

use super::costs::RIVAL_IN_STEPS;
use super::edits::{Editor, FOR_STEPS};
use super::search::{Move, Others, Search, State};
use super::story::Story;
use super::verdict::{Conclusion, Explanation};
use crate::document::fitting::Fitted;
use crate::outline::Site;
use crate::probe::{Probe, Probed, guarded};
use crate::repair::{Case, Change, Diagnosis, Repair, changed, is_same_side};
use crate::term::Side;

pub fn explain_claims(cases: &[Case], probe: &Probe) -> Vec<Explanation> {
    let definitions = guarded(|| mend_definitions(cases, &mut probe.clone()));
    let mut start = 0;
    let chains = cases.chunk_by(|above, case| case.follows(above.probed)).map(|chain| {
        start += chain.len();
        start - chain.len()..start
    });
    let mend = |chain: Range<usize>| {
        let mended = definitions.as_ref().map_err(String::clone).and_then(|definitions| {
            guarded(|| mend_chain(cases, chain.clone(), definitions, &mut probe.clone()))
        });
        mended.unwrap_or_else(|bug| vec![(Diagnosis::default(), Some(bug)); chain.len()])
    };
    let (mut diagnoses, bugs): (Vec<_>, Vec<_>) =
        chains.collect::<Vec<_>>().into_par_iter().flat_map_iter(mend).unzip();
    merge_shared_repairs(&mut diagnoses);
    let explanation = |((case, diagnosis), bug): ((&Case, _), Option<_>)| {
        let conclusion = match case.is_wrong {
            true => {
                Conclusion::Wrong { is_certain: true, diagnosis: Box::new(diagnosis), flaw: None }
            }
            false if case.probed.holds() => Conclusion::Holds,
            false => Conclusion::Unchecked(case.probed.cause()),
        };
        let bug = bug.filter(|_| case.is_wrong);
        Explanation { bug, ..Explanation::new(case.probed.clone(), conclusion) }
    };
    cases.iter().zip(diagnoses).zip(bugs).map(explanation).collect()
}

/// Searches a link that is wrong as `current`, which is with the `settled` changes.
fn diagnose(others: Others, settled: &[Change], current: &Probed, probe: &mut Probe) -> Diagnosis {
    let written = others.0[others.1].probed;
    let mut search = Search::new(Site::default(), written.link.clone(), probe);
    search.rivalry = RIVAL_IN_STEPS;
    search.states.push(State::new(Fitted::declared(current.clone()), Story::default()));
    let editor = Editor::new(None, others, settled, &search);
    search.skips_next_row = editor.failure(&mut search, 0).skips_next_row;
    for step in [Move::Edits(0), Move::Pairs(0)] {
        if search.best(true).is_none() {
            search.probe.budget = FOR_STEPS;
            search.push(Story::default(), step);
            search.run(Some(&editor));
        }
    }
    let gap = Diagnosis::of_gap(written, &mut search.probe);
    let diagnosis = search.with_repairs(gap, current, true, f32::INFINITY);
    probe.bug = search.probe.bug;
    diagnosis
}

/// Repairs of the definitions that cannot be read. They come first, since they hide all else.
fn mend_definitions(cases: &[Case], probe: &mut Probe) -> Vec<Repair> {
    /// How many links that stumble over a definition are asked to confirm a repair of it.
    const MAX_WITNESSES: usize = 6;
    let mut repairs: Vec<Repair> = Vec::new();
    let mut asked: Vec<Side> = Vec::new();
    for (index, case) in cases.iter().enumerate().filter(|(_, case)| case.is_wrong) {
        let Some(body) =
            case.probed.fault().and_then(|it| case.probed.scope.definition_at(&it.place))
        else {
            continue;
        };
        let is_mended = repairs.iter().any(|it| it.changes[0].is_in(&body));
        if is_mended || asked.iter().filter(|it| is_same_side(it, &body)).count() >= MAX_WITNESSES {
            continue;
        }
        let found = diagnose((cases, index), &[], case.probed, probe).repairs.into_iter();
        repairs.extend(
            found.take(1).filter(|it| it.changes.iter().all(|change| change.in_definition)),
        );
        asked.push(body);
    }
    repairs
}

/// Each link's diagnosis, and what its search panicked with.
fn mend_chain(
    cases: &[Case],
    chain: Range<usize>,
    definitions: &[Repair],
    probe: &mut Probe,
) -> Vec<(Diagnosis, Option<String>)> {
    let mut diagnoses: Vec<(Diagnosis, _)> = Vec::new();
    let mut settled: Vec<Change> = definitions.iter().flat_map(|it| it.changes.clone()).collect();
    let mut is_mended = true;
    for index in chain.clone() {
        let case = &cases[index];
        if !case.is_wrong {
            diagnoses.push(Default::default());
            continue;
        }
        let touches = |repair: &&Repair| repair.changes.iter().any(|it| case.is_touched_by(it));
        let above =
            diagnoses.iter().rposition(|it| it.0.repairs.first().is_some_and(|it| touches(&it)));
        let definition = definitions.iter().find(touches);
        let again = (above.is_some() || definition.is_some()).then(|| {
            let Probed { link, scope, .. } = case.probed;
            let (link, scope) = changed(link, scope, &settled.iter().collect::<Vec<_>>());
            probe.verdict(&link, &scope)
        });
        let diagnosis = match (&again, above) {
            (Some(again), _) if !again.is_wrong() && definition.is_some() => Diagnosis {
                repairs: definition.into_iter().cloned().collect(),
                is_safe: definition.is_some_and(|it| it.is_harmless() && it.slip().is_common()),
                ..Diagnosis::default()
            },
            (Some(again), Some(above)) if !again.is_wrong() => {
                let cause = diagnoses[above].0.cause.unwrap_or(chain.start + above);
                Diagnosis { cause: Some(cause), ..Diagnosis::default() }
            }
            (None, _) if diagnoses.last().is_some_and(|it| it.0.skips_next_row) => {
                Diagnosis { cause: Some(index - 1), ..Diagnosis::default() }
            }
            _ => {
                let current = again.as_ref().unwrap_or(case.probed);
                let mut diagnosis = diagnose((cases, index), &settled, current, probe);
                diagnosis.is_second = again.is_some() && hides_another(case.probed, current);
                is_mended &= !diagnosis.repairs.is_empty();
                settled.extend(diagnosis.repairs.iter().take(1).flat_map(|it| it.changes.clone()));
                diagnosis
            }
        };
        diagnoses.push((diagnosis, probe.bug.take()));
    }
    diagnoses.iter_mut().for_each(|(diagnosis, _)| diagnosis.is_safe &= is_mended);
    diagnoses
}

/// Whether the fault of a link as written is no longer what is wrong once other typos are mended.
fn hides_another(written: &Probed, mended: &Probed) -> bool {
    written.fault().is_some_and(|written| {
        mended
            .fault()
            .is_none_or(|it| written.kind != it.kind || written.place.range != it.place.range)
    })
}

/// Links in different chains that are mended by the same edit of a definition have one typo.
fn merge_shared_repairs(diagnoses: &mut [Diagnosis]) {
    let mut firsts: Vec<(usize, Change)> = Vec::new();
    for (index, diagnosis) in diagnoses.iter_mut().enumerate() {
        let first = diagnosis.repairs.first().map(|repair| &repair.changes[0]);
        let Some(change) = first.filter(|change| change.in_definition) else { continue };
        let is_same = |other: &Change| other.collides_with(change) && other.key() == change.key();
        match firsts.iter().find(|(_, other)| is_same(other)) {
            Some((first, _)) => diagnosis.cause = Some(*first),
            None => firsts.push((index, change.clone())),
        }
    }
}
