//! The edits of a failing link, and what speaks for each.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::Failure;
use super::change::{Change, is_same_side};
use super::hints::{Hint, Hints};
use super::sieve::{Chance, Sieve};
use super::typos::Slip;
use crate::term::Side;

/// Changes to try together.
#[derive(Clone)]
pub struct Candidate {
    pub changes: Vec<Change>,
    pub hint: Hint,
    /// Other links that hold speak for the side that it edits.
    pub is_vouched: bool,
    pub chance: Chance,
}

impl Candidate {
    fn new(changes: Vec<Change>, chance: Chance) -> Self {
        Self { changes, hint: Hint::default(), is_vouched: false, chance }
    }

    /// Changes that were worked out from the values of the sides.
    pub fn solved(changes: Vec<Change>) -> Self {
        Self {
            hint: Hint { is_suggested: true, ..Hint::default() },
            ..Self::new(changes, Chance::Good)
        }
    }

    /// Both together, unless they edit the same text.
    pub fn and(&self, other: &Self) -> Option<Self> {
        let both = Self::new([&self.changes[..], &other.changes].concat(), Chance::Unknown);
        Some(both).filter(is_consistent)
    }

    /// How many different slips it undoes.
    pub fn slips(&self) -> usize {
        1 + usize::from(self.changes[1..].iter().any(|it| it.key() != self.changes[0].key()))
    }
}

/// The sides that may hold the typo, each with whether other links vouch for it.
fn targets<'a>(failure: &'a Failure) -> Vec<(&'a Side, bool)> {
    let link = failure.link();
    let (above, below) = (failure.neighbour(false), failure.neighbour(true));
    let holds_above = above.is_some_and(|it| failure.cases[it].probed.holds());
    let mut targets = vec![(&link.right, false), (&link.left, holds_above)];
    for side in &failure.definitions {
        let users: Vec<usize> = failure.users_of(side).collect();
        let is_shared = users
            .iter()
            .any(|&user| failure.cases[user].is_wrong && ![above, below].contains(&Some(user)));
        // Among guesses, a definition that serves another link is taken to be right.
        let is_cleared = failure.scope().is_open()
            && !failure.is_stand_in()
            && users.iter().any(|&user| failure.cases[user].probed.holds());
        if !is_cleared {
            targets.push((side, !is_shared));
        }
    }
    let premise = failure.scope().premise.iter().filter(|_| !holds_above);
    targets.extend(premise.flat_map(|it| [(&it.left, false), (&it.right, false)]));
    let mut distinct: Vec<(&Side, bool)> = Vec::new();
    for target in targets.into_iter().filter(|(side, _)| side.snippet.is_in_file()) {
        if !distinct.iter().any(|known| is_same_side(known.0, target.0)) {
            distinct.push(target);
        }
    }
    distinct
}

/// Every admitted edit of one slip, made once or wherever it can be in a side, and the edits that
/// the difference of the sides points to. One that could not win with its hint is not sieved.
pub fn singles(
    failure: &Failure,
    admits: &dyn Fn(Slip, i32) -> bool,
    cost: fn(Slip, i32) -> f32,
    may_win: &dyn Fn(&Change, Hint) -> bool,
    seed: u64,
) -> Vec<Candidate> {
    const VERY_ODD: i32 = 5;
    let link = failure.link();
    let is_order = failure.current.reading().is_some_and(|it| it.claim.relation.is_order());
    let is_worth_trying = |change: &Change| match change.typo.slip {
        Slip::Constant => change.is_in(&link.right),
        // Almost any large edit makes an inequality true.
        Slip::Number | Slip::Order | Slip::Index => !is_order || change.typo.oddness <= 0,
        slip => !is_order || (slip.is_common() && change.typo.oddness < VERY_ODD),
    };
    let (mut sieve, is_open) = (Sieve::of(failure, seed), failure.scope().is_open());
    let mut candidates = Vec::new();
    for (side, is_vouched) in targets(failure) {
        let mut changes = failure.changes(side, admits);
        changes.retain(is_worth_trying);
        let hints = LazyCell::new(|| Hints::new(failure, side));
        // A hint is dear too, so it is sought only where it decides.
        let is_cheap = |change: &Change| {
            may_win(change, Hint::default())
                || (may_win(change, Hint { is_echoed: true, ..Hint::default() })
                    && hints.on(change).is_echoed)
        };
        let mut chances = sieve.chances(side, &changes, cost, &is_cheap);
        changes.extend(sieve.worked_out(side, failure.model(admits)));
        chances.resize(changes.len(), Chance::Good);
        let mut repeated = FxHashMap::<_, Vec<usize>>::default();
        for (change, chance) in changes.into_iter().zip(chances) {
            // Signs and factors cancel in pairs, so among guesses a run of them is no sign of a typo.
            let may_repeat = !is_open
                || (change.typo.slip.may_be_a_habit()
                    && sieve.chance_of_any(side, &change) != Chance::None);
            if may_repeat {
                repeated.entry(change.key()).or_default().push(candidates.len());
            }
            // Only a step file's search goes on to pair hopeless edits.
            let is_wanted = chance != Chance::None || !is_open;
            if is_wanted || may_repeat {
                let hint = if is_wanted { hints.on(&change) } else { Hint::default() };
                candidates.push(Candidate { changes: vec![change], hint, is_vouched, chance });
            }
        }
        let mut groups: Vec<_> = repeated.into_values().filter(|group| group.len() > 1).collect();
        groups.sort_unstable();
        for group in groups {
            let members = || group.iter().map(|&index| &candidates[index]);
            let everywhere = Candidate {
                changes: members().flat_map(|it| it.changes.clone()).collect(),
                is_vouched,
                hint: Hint {
                    is_suggested: members().all(|it| it.hint.is_suggested),
                    is_echoed: members().all(|it| it.hint.is_echoed),
                    ..Hint::default()
                },
                chance: sieve.chance_of_any(side, &candidates[group[0]].changes[0]),
            };
            candidates.extend(Some(everywhere).filter(is_consistent));
        }
    }
    candidates.extend(sieve.pairs().into_iter().map(Candidate::solved).filter(is_consistent));
    candidates
}

fn is_consistent(candidate: &Candidate) -> bool {
    let changes = &candidate.changes;
    (1..changes.len())
        .all(|index| !changes[..index].iter().any(|other| other.collides_with(&changes[index])))
}
