//! Why the links of a step file fail.
//!
//! A chain is mended from the top down. Each link's best repair is taken as made while the links
//! below it are looked at, so that one typo is reported once, and two are told apart.

use std::ops::Range;

use rayon::prelude::*;

use super::{Case, Change, Failure, Repair, changed, conditions, gap, is_same_side, search};
use crate::meaning::Side;
use crate::probe::{Probe, Probed, guarded};
use crate::source::Place;

/// Why a link fails, as far as could be found.
#[derive(Clone, Debug, Default)]
pub struct Diagnosis {
    /// Best first.
    pub repairs: Vec<Repair>,
    /// The first repair can be applied unread.
    pub is_safe: bool,
    /// A repair of another side is about as likely as the first.
    pub is_contested: bool,
    /// The earlier link whose typo this one's failure comes from.
    pub cause: Option<usize>,
    /// The link has a typo of its own, behind the fault of one that is reported elsewhere.
    pub is_second: bool,
    /// The left side agrees with the row after the right side.
    pub skips_next_row: bool,
    pub uncancelled: Vec<Place>,
    pub gap: Option<String>,
    /// Each would make the link hold.
    pub conditions: Vec<String>,
    /// What a search panicked with.
    pub bug: Option<String>,
}

impl Diagnosis {
    /// How the sides differ, and under which conditions they would not.
    pub fn of_gap(failing: &Probed, probe: &mut Probe) -> Self {
        let reading = failing.reading().filter(|_| failing.fails());
        Self {
            conditions: conditions::conditions(failing, probe),
            uncancelled: reading
                .map_or_else(Vec::new, |it| gap::uncancelled(&failing.link, it, probe.trials.seed)),
            gap: reading.and_then(|it| gap::form(it, probe)),
            ..Self::default()
        }
    }
}

/// A diagnosis for each link; an empty one where nothing is wrong.
pub fn diagnose(cases: &[Case], probe: &Probe) -> Vec<Diagnosis> {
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
        mended.unwrap_or_else(|bug| {
            vec![Diagnosis { bug: Some(bug), ..Diagnosis::default() }; chain.len()]
        })
    };
    let mut diagnoses: Vec<_> =
        chains.collect::<Vec<_>>().into_par_iter().flat_map_iter(mend).collect();
    merge_shared_repairs(&mut diagnoses);
    diagnoses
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
        let found =
            search::repairs(&Failure::new(cases, index, case.probed, probe), probe).into_iter();
        repairs.extend(
            found.take(1).filter(|it| it.changes.iter().all(|change| change.in_definition)),
        );
        asked.push(body);
    }
    repairs
}

fn mend_chain(
    cases: &[Case],
    chain: Range<usize>,
    definitions: &[Repair],
    probe: &mut Probe,
) -> Vec<Diagnosis> {
    let mut diagnoses: Vec<Diagnosis> = Vec::new();
    let mut settled: Vec<Change> = definitions.iter().flat_map(|it| it.changes.clone()).collect();
    let mut is_mended = true;
    for index in chain.clone() {
        let case = &cases[index];
        if !case.is_wrong {
            diagnoses.push(Diagnosis::default());
            continue;
        }
        let touches = |repair: &&Repair| repair.changes.iter().any(|it| case.is_touched_by(it));
        let above =
            diagnoses.iter().rposition(|it| it.repairs.iter().take(1).any(|it| touches(&it)));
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
                let cause = diagnoses[above].cause.unwrap_or(chain.start + above);
                Diagnosis { cause: Some(cause), ..Diagnosis::default() }
            }
            (None, _) if diagnoses.last().is_some_and(|it| it.skips_next_row) => {
                Diagnosis { cause: Some(index - 1), ..Diagnosis::default() }
            }
            _ => {
                let current = again.as_ref().unwrap_or(case.probed);
                let failure = Failure::after(&settled, current, cases, index, case.probed, probe);
                let mut diagnosis = examine(&failure, probe);
                diagnosis.is_second = again.is_some() && hides_another(case.probed, current);
                is_mended &= !diagnosis.repairs.is_empty();
                settled.extend(diagnosis.repairs.iter().take(1).flat_map(|it| it.changes.clone()));
                diagnosis
            }
        };
        diagnoses.push(Diagnosis { bug: probe.bug.take(), ..diagnosis });
    }
    diagnoses.iter_mut().for_each(|diagnosis| diagnosis.is_safe &= is_mended);
    diagnoses
}

/// Whether the fault of a link as written is no longer what is wrong once other typos are mended.
fn hides_another(written: &Probed, mended: &Probed) -> bool {
    written.fault().is_some_and(|written| {
        mended
            .fault()
            .is_none_or(|it| written.message != it.message || written.place.range != it.place.range)
    })
}

/// Repairs of one side all come to the same value; a rival is one that blames another side.
fn examine(failure: &Failure, probe: &mut Probe) -> Diagnosis {
    /// A lead in rank that takes more than the habit of looking at the right side first.
    const LEAD: i32 = 5;
    let mut diagnosis = Diagnosis {
        repairs: search::repairs(failure, probe),
        skips_next_row: failure.skips_next_row,
        ..Diagnosis::of_gap(failure.written, probe)
    };
    let Some((best, others)) = diagnosis.repairs.split_first() else { return diagnosis };
    let is_rival = |other: &Repair| {
        !other.changes[0].is_in(&best.changes[0].side) && other.rank < best.rank + LEAD
    };
    let is_likely = best.slip().is_common()
        || best.mends > 0
        || diagnosis.skips_next_row
        || (failure.current.fault_kind().is_some() && others.is_empty());
    // A definition that can be read is given, as a chain's first side is.
    let edits_a_definition = best.changes.iter().any(|it| it.in_definition);
    diagnosis.is_contested = others.iter().any(is_rival) || best.may_follow_a_slip;
    diagnosis.is_safe = is_likely
        && best.is_harmless()
        && !diagnosis.is_contested
        && (!edits_a_definition || (!failure.current.fails() && best.slip().is_common()));
    diagnosis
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
