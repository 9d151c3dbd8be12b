//! What a repair does to the other links: which it mends, which it breaks, and where the same slip
//! was carried along.

use rustc_hash::FxHashSet;

use super::Patient;
use super::candidates::Candidate;
use super::change::{self, Change, Glance, is_same_side};
use super::spelling::{Parts, is_transpose, squeezed};
use super::typos::Slip;
use crate::meaning::{Link, Side};
use crate::pipeline::Outcome;
use crate::syntax::{self, Kind, Letter, Node};

/// How many edits of the same kind are tried in a row that a repair would break.
const MAX_ECHOES: usize = 24;
/// How many other users of a definition are asked about a repair of it.
const MAX_USERS: usize = 12;

/// Changes with which a link passes a full check.
#[derive(Clone, Debug)]
pub struct Repair {
    pub changes: Vec<Change>,
    /// The lower, the better.
    pub rank: i32,
    /// How many other links hold with it that did not, and the reverse.
    pub mends: usize,
    pub breaks: usize,
    /// How many more rows it must edit, to keep their links true.
    pub carried: usize,
    /// It makes the two sides the same text.
    pub is_trivial: bool,
    /// It takes away a name that stood on both sides, and so mends by saying less.
    pub loses_a_name: bool,
    /// The link holds only with these.
    pub assumptions: Vec<String>,
}

impl Repair {
    pub fn confirmed(patient: &Patient, candidate: Candidate) -> Option<Self> {
        let Candidate { changes, rank, .. } = candidate;
        let all: Vec<&Change> = patient.settled.iter().chain(&changes).collect();
        let (link, scope) = change::changed(patient.case().link, patient.scope, &all);
        let Outcome::Holds { assumptions, .. } = Outcome::of(&link, &scope, patient.fresh_trials())
        else {
            return None;
        };
        let is_trivial = syntax::print(link.left.row()) == syntax::print(link.right.row());
        let loses_a_name = shared_names(&link) < shared_names(patient.case().link);
        let mut repair = Self {
            changes,
            rank,
            mends: 0,
            breaks: 0,
            carried: 0,
            is_trivial,
            loses_a_name,
            assumptions,
        };
        repair.follow_chain(patient, true);
        repair.follow_chain(patient, false);
        repair.ask_users(patient);
        let count = |links: usize| links.min(3) as i32;
        repair.rank += 30 * count(repair.breaks) - 8 * count(repair.mends)
            + 3 * count(repair.carried)
            + 8 * i32::from(is_trivial)
            + 6 * i32::from(loses_a_name)
            + 8 * i32::from(!repair.assumptions.is_empty());
        Some(repair)
    }

    /// The kind of its first edit.
    pub fn slip(&self) -> Slip {
        self.changes[0].typo.slip
    }

    fn edits(&self, side: &Side) -> bool {
        self.changes.iter().any(|change| is_same_side(&change.side, side))
    }

    /// Goes down or up the chain for as long as rows are edited.
    fn follow_chain(&mut self, patient: &Patient, down: bool) {
        let mut index = patient.index;
        while let Some(next) = patient.neighbour_of(index, down) {
            let case = &patient.cases[next];
            let (near, far) = if down {
                (&case.link.left, &case.link.right)
            } else {
                (&case.link.right, &case.link.left)
            };
            let held =
                case.outcome.holds() || (!down && patient.glance(next, &[]) == Glance::Plausible);
            if !self.edits(near) || !(held || case.is_wrong()) {
                return;
            }
            if patient.glance(next, &self.changes) == Glance::Plausible {
                self.mends += usize::from(!held);
                return;
            }
            let Some(echo) = self.echo(patient, next, near, far, held) else {
                self.breaks += usize::from(held);
                return;
            };
            self.changes.extend(echo);
            self.carried += usize::from(held);
            index = next;
        }
    }

    /// The same slip in the row `far`, if undoing it there makes the link hold.
    fn echo(
        &self,
        patient: &Patient,
        link: usize,
        near: &Side,
        far: &Side,
        held: bool,
    ) -> Option<Vec<Change>> {
        let first = &self.changes[0];
        let mut alike = patient.changes(far, false);
        alike.retain(|change| change.typo.slip == first.typo.slip);
        let (same, others): (Vec<_>, Vec<_>) =
            alike.into_iter().partition(|change| change.key() == first.key());
        let others = others.into_iter().filter(|_| held);
        let singles = same.iter().cloned().chain(others).map(|change| vec![change]);
        let everywhere = (same.len() > 1).then(|| same.clone());
        let mends = |echo: &Vec<Change>| {
            patient.glance(link, &[&self.changes[..], echo].concat()) == Glance::Plausible
        };
        let found = everywhere.into_iter().chain(singles).take(MAX_ECHOES).find(mends);
        // A name that is wrong in one row is wrong in the next, even if that has another typo too.
        found.or_else(|| {
            (!held && !same.is_empty() && self.banishes_name(patient, near)).then_some(same)
        })
    }

    /// Whether the repair replaces a name that then no longer occurs in the row.
    fn banishes_name(&self, patient: &Patient, row: &Side) -> bool {
        let all: Vec<&Change> = patient.settled.iter().chain(&self.changes).collect();
        let mended = squeezed(&change::changed_side(row, &all).snippet.text);
        let (slip, old, new) = self.changes[0].key();
        matches!(slip, Slip::Decoration | Slip::Symbol) && !mended.replace(&new, "").contains(&old)
    }

    fn ask_users(&mut self, patient: &Patient) {
        let Some(change) = self.changes.iter().find(|change| change.in_definition) else { return };
        let users: Vec<usize> = patient.users_of(&change.side).take(MAX_USERS).collect();
        for user in users {
            let holds = patient.glance(user, &self.changes) == Glance::Plausible;
            self.mends += usize::from(holds && patient.cases[user].is_wrong());
            self.breaks += usize::from(!holds && patient.cases[user].outcome.holds());
        }
    }
}

/// How many names stand on both sides.
fn shared_names(link: &Link) -> usize {
    let right = names_in(link.right.row());
    names_in(link.left.row()).intersection(&right).count()
}

fn names_in(row: &[Node]) -> FxHashSet<(Letter, String)> {
    let mut names = FxHashSet::default();
    for node in row {
        let Parts { base, sub, sup } = Parts::of(node);
        match &base.kind {
            Kind::Letter(letter) => drop(names.insert((letter.clone(), syntax::print(sub)))),
            _ => names.extend(base.rows().into_iter().flat_map(names_in)),
        }
        if !is_transpose(sup) {
            names.extend(names_in(sup));
        }
    }
    names
}
