//! The edits of a failing link, in the order in which they are tried.

use rustc_hash::FxHashMap;

use super::Failure;
use super::change::{Change, is_same_side};
use super::hints::Hints;
use super::sieve::{Chance, Sieve};
use super::typos::Slip;
use crate::meaning::Side;

/// How many of the likeliest edits are tried in pairs.
const PAIRED_EDITS: usize = 32;

/// Changes to try together. The lower the rank, the sooner.
#[derive(Clone)]
pub struct Candidate {
    pub changes: Vec<Change>,
    pub rank: i32,
    /// Added to the rank only to order the search: an edit in an unlikely place, once confirmed, is as good as any.
    pub delay: i32,
    /// Something in the text speaks for it.
    pub is_hinted: bool,
    /// What it writes stands on the other side too.
    pub is_echoed: bool,
    pub chance: Chance,
}

impl Candidate {
    pub fn turn(&self) -> i32 {
        self.rank + self.delay
    }

    /// How many different slips it undoes.
    pub fn slips(&self) -> usize {
        1 + usize::from(self.changes.iter().any(|it| it.key() != self.changes[0].key()))
    }
}

/// The sides that may hold the typo, each with what is added to the rank of its edits.
fn targets<'a>(failure: &'a Failure) -> Vec<(&'a Side, i32)> {
    let link = failure.link();
    let (above, below) = (failure.neighbour(false), failure.neighbour(true));
    // A row that another link vouches for is less likely to be wrong.
    let vouched =
        |link: Option<usize>| i32::from(link.is_some_and(|it| failure.cases[it].probed.holds()));
    let left = 1 + 5 * vouched(above) + 10 * i32::from(failure.skips_next_row);
    let mut targets = vec![(&link.right, vouched(below)), (&link.left, left)];
    for side in &failure.definitions {
        let users: Vec<usize> = failure.users_of(side).collect();
        let is_shared = users
            .iter()
            .any(|&user| failure.cases[user].is_wrong && ![above, below].contains(&Some(user)));
        // Among guesses, a definition that serves another link is taken to be right.
        let is_cleared = failure.scope().is_open()
            && users.iter().any(|&user| failure.cases[user].probed.holds());
        if !is_cleared {
            targets.push((side, if is_shared { 2 } else { 7 }));
        }
    }
    let premise = failure.scope().premise.iter().filter(|_| vouched(above) == 0);
    targets.extend(premise.flat_map(|it| [(&it.left, 7), (&it.right, 7)]));
    let mut distinct: Vec<(&Side, i32)> = Vec::new();
    for target in targets.into_iter().filter(|(side, _)| side.snippet.is_in_file()) {
        if !distinct.iter().any(|known| is_same_side(known.0, target.0)) {
            distinct.push(target);
        }
    }
    distinct
}

/// Every admitted edit of one slip, made once or wherever it can be in a side, and the edits that
/// the difference of the sides points to. In order of rank.
pub fn singles(failure: &Failure, admits: &dyn Fn(Slip, i32) -> bool, seed: u64) -> Vec<Candidate> {
    let link = failure.link();
    let is_order = failure.current.reading().is_some_and(|it| it.claim.relation.is_order());
    let is_worth_trying = |change: &Change| match change.typo.slip {
        Slip::Constant => change.is_in(&link.right),
        // Almost any large edit makes an inequality true.
        _ => !is_order || change.typo.cost <= Slip::Order.cost(),
    };
    let mut sieve = Sieve::of(failure, seed);
    let mut candidates = Vec::new();
    for (side, handicap) in targets(failure) {
        let hints = Hints::new(failure, side);
        let mut changes = failure.changes(side, admits);
        changes.retain(is_worth_trying);
        let mut chances = sieve.chances(side, &changes);
        changes.extend(sieve.rescalings(side, failure.model(admits)));
        chances.resize(changes.len(), Chance::Good);
        let mut repeated = FxHashMap::<_, Vec<usize>>::default();
        for (change, chance) in changes.into_iter().zip(chances) {
            let mut candidate = Candidate {
                rank: change.typo.cost + handicap,
                changes: vec![change],
                delay: 0,
                is_hinted: false,
                is_echoed: false,
                chance,
            };
            let change = &candidate.changes[0];
            // The hints take time, and only a step file's search goes on to pair hopeless edits.
            if chance != Chance::None || !failure.scope().is_open() {
                let pull = hints.pull(change);
                (candidate.delay, candidate.is_hinted) =
                    (hints.delay(change), hints.suggest(change));
                (candidate.rank, candidate.is_echoed) = (candidate.rank - pull, pull > 0);
            }
            repeated.entry(change.key()).or_default().push(candidates.len());
            candidates.push(candidate);
        }
        let mut groups: Vec<_> = repeated.into_values().filter(|group| group.len() > 1).collect();
        // Signs and factors cancel in pairs, so among guesses a run of them is no sign of a typo.
        let is_renaming = |index: usize| {
            matches!(
                candidates[index].changes[0].typo.slip,
                Slip::Decoration
                    | Slip::Index
                    | Slip::Square
                    | Slip::Transpose
                    | Slip::Inverse
                    | Slip::Symbol
            )
        };
        groups.retain(|group| !failure.scope().is_open() || is_renaming(group[0]));
        groups.sort_unstable();
        for group in groups {
            let members = || group.iter().map(|&index| &candidates[index]);
            let everywhere = Candidate {
                changes: members().flat_map(|it| it.changes.clone()).collect(),
                rank: members().map(|it| it.rank).min().unwrap_or(0) + 3,
                delay: 0,
                is_hinted: members().all(|it| it.is_hinted),
                is_echoed: members().all(|it| it.is_echoed),
                chance: sieve.chance_of_any(side, &candidates[group[0]].changes[0]),
            };
            candidates.extend(Some(everywhere).filter(is_consistent));
        }
    }
    for changes in sieve.pairs() {
        let rank = changes.iter().map(|change| change.typo.cost).sum();
        let pair = Candidate {
            changes,
            rank,
            delay: 0,
            is_hinted: true,
            is_echoed: false,
            chance: Chance::Good,
        };
        candidates.extend(Some(pair).filter(is_consistent));
    }
    candidates.sort_by_key(Candidate::turn);
    candidates
}

fn is_consistent(candidate: &Candidate) -> bool {
    let changes = &candidate.changes;
    (1..changes.len())
        .all(|index| !changes[..index].iter().any(|other| other.collides_with(&changes[index])))
}

/// Pairs of the likeliest edits, and any edit after one that got past a fault.
pub fn doubles(progress: &[Candidate], singles: &[Candidate]) -> Vec<Candidate> {
    const AFTER_PROGRESS: usize = 300;
    let pair = |first: &Candidate, second: &Candidate, discount: i32| Candidate {
        changes: [&first.changes[..], &second.changes].concat(),
        rank: first.rank + second.rank - discount
            + 3 * i32::from(!is_same_side(&first.changes[0].side, &second.changes[0].side)),
        delay: first.delay + second.delay,
        is_hinted: false,
        is_echoed: false,
        chance: Chance::Unknown,
    };
    let mut pairs = Vec::new();
    for first in progress {
        pairs.extend(singles.iter().take(AFTER_PROGRESS).map(|second| pair(first, second, 10)));
    }
    let is_likely = |it: &&Candidate| it.changes[0].typo.slip.is_common();
    let likeliest: Vec<_> = singles.iter().filter(is_likely).take(PAIRED_EDITS).collect();
    for (index, first) in likeliest.iter().enumerate() {
        pairs.extend(likeliest[..index].iter().map(|second| pair(second, first, 0)));
    }
    pairs.retain(is_consistent);
    pairs.sort_by_key(Candidate::turn);
    pairs
}
