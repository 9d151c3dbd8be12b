//! The edits of a failing link, in the order in which they are tried.

use rustc_hash::FxHashMap;

use super::Patient;
use super::change::{Change, is_same_side};
use super::hints::Hints;
use super::prospects::Prospects;
use super::typos::{Breadth, Slip};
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
}

impl Candidate {
    pub fn turn(&self) -> i32 {
        self.rank + self.delay
    }
}

/// A side that may hold the typo.
struct Target<'a> {
    side: &'a Side,
    in_definition: bool,
    /// Added to the rank of each of its edits.
    handicap: i32,
}

fn targets<'a>(patient: &'a Patient) -> Vec<Target<'a>> {
    let link = patient.case().link;
    let (above, below) = (patient.neighbour(false), patient.neighbour(true));
    // A row that another link vouches for is less likely to be wrong.
    let vouched =
        |link: Option<usize>| i32::from(link.is_some_and(|it| patient.cases[it].outcome.holds()));
    let left = 1 + 5 * vouched(above) + 10 * i32::from(patient.skips_next_row);
    // A definition whose shapes do not fit is a link too, and an edit must change both.
    let target = |side, handicap| {
        let in_definition = patient.definitions.iter().any(|body| is_same_side(body, side));
        Target { side, in_definition, handicap }
    };
    let mut targets = vec![target(&link.right, vouched(below)), target(&link.left, left)];
    for side in &patient.definitions {
        let is_shared = patient
            .users_of(side)
            .any(|user| patient.cases[user].is_wrong() && ![above, below].contains(&Some(user)));
        // Among guesses, a definition that serves another link is taken to be right.
        let is_cleared = !patient.case().effort.is_thorough()
            && patient.users_of(side).any(|user| patient.cases[user].outcome.holds());
        if !is_cleared && !targets.iter().any(|target| is_same_side(target.side, side)) {
            targets.push(Target {
                side,
                in_definition: true,
                handicap: if is_shared { 2 } else { 7 },
            });
        }
    }
    targets
}

/// Every edit of one slip, made once or wherever it can be in a side, in order of rank.
pub fn singles(patient: &Patient, prospects: &Prospects) -> Vec<Candidate> {
    let is_thorough = patient.case().effort.is_thorough();
    let link = patient.case().link;
    let is_order = patient.outcome.reading().is_some_and(|it| it.claim.relation.is_order());
    let is_worth_trying = |change: &Change| {
        let is_common = Breadth::Common.admits(change.typo.slip, change.typo.cost);
        let is_idle = match change.typo.slip {
            Slip::Constant => !is_same_side(&change.side, &link.right),
            // Almost any large edit makes an inequality true.
            _ => is_order && change.typo.cost > Slip::Order.cost(),
        };
        !is_idle
            && prospects.may_mend(change)
            && (is_thorough || is_common || !change.in_definition)
    };
    let mut candidates = Vec::new();
    for Target { side, in_definition, handicap } in targets(patient) {
        let hints = Hints::new(patient, side);
        let mut repeated = FxHashMap::<_, Vec<usize>>::default();
        for change in patient.changes(side, in_definition).into_iter().filter(is_worth_trying) {
            let (delay, is_hinted) = (hints.delay(&change), hints.suggest(&change));
            let rank = change.typo.cost + handicap - hints.pull(&change);
            repeated.entry(change.key()).or_default().push(candidates.len());
            candidates.push(Candidate { changes: vec![change], rank, delay, is_hinted });
        }
        let mut groups: Vec<_> = repeated.into_values().filter(|group| group.len() > 1).collect();
        // Signs and factors cancel in pairs, so among guesses a run of them is no sign of a typo.
        let cancels =
            |index: usize| matches!(candidates[index].changes[0].typo.slip, Slip::Sign | Slip::Two);
        groups.retain(|group| is_thorough || !cancels(group[0]));
        groups.sort_unstable();
        for group in groups {
            let rank = group.iter().map(|&index| candidates[index].rank).min().unwrap_or(0) + 3;
            let is_hinted = group.iter().all(|&index| candidates[index].is_hinted);
            let changes =
                group.iter().flat_map(|&index| candidates[index].changes.clone()).collect();
            candidates.extend(
                Some(Candidate { changes, rank, delay: 0, is_hinted }).filter(is_consistent),
            );
        }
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
    };
    let mut pairs = Vec::new();
    for first in progress {
        pairs.extend(singles.iter().take(AFTER_PROGRESS).map(|second| pair(first, second, 10)));
    }
    let is_likely = |it: &&Candidate| it.changes[0].typo.slip.cost() <= Slip::Order.cost();
    let likeliest: Vec<_> = singles.iter().filter(is_likely).take(PAIRED_EDITS).collect();
    for (index, first) in likeliest.iter().enumerate() {
        pairs.extend(likeliest[..index].iter().map(|second| pair(second, first, 0)));
    }
    pairs.retain(is_consistent);
    pairs.sort_by_key(Candidate::turn);
    pairs
}
