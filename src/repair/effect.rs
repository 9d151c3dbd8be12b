//! What a repair does to the other links: which it mends, which it breaks, and where the same slip
//! was carried along.

use rustc_hash::FxHashSet;

use super::Failure;
use super::candidates::Candidate;
use super::change::{self, Change};
use super::spelling::{Parts, is_transpose, squeezed};
use super::typos::Slip;
use crate::meaning::{Link, Side};
use crate::probe::{Depth, Probe, Probed};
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
    /// It edits a chain's first side, or the row that the step starts from though no link above
    /// asks for that. The rows below bear out no such edit: they would hold after a slip too.
    pub edits_the_given: bool,
    /// It bends the given to a row that is carried on below, which may as well be the wrong one.
    pub may_follow_a_slip: bool,
    /// With it the link, or one that it mends, is `0 = 0` or has the same text on both sides.
    says_nothing: bool,
    /// The link with the changes.
    pub mended: Probed,
}

impl Repair {
    pub fn confirmed(failure: &Failure, candidate: &Candidate, probe: &mut Probe) -> Option<Self> {
        let (link, scope) = failure.changed(failure.index, &candidate.changes);
        let mended = Some(probe.confirm(&link, &scope)).filter(Probed::holds)?;
        let mut repair = Self {
            changes: candidate.changes.clone(),
            rank: candidate.rank,
            mends: 0,
            breaks: 0,
            carried: 0,
            is_trivial: is_trivial(&link),
            edits_the_given: false,
            may_follow_a_slip: false,
            says_nothing: says_nothing(&mended, probe),
            loses_a_name: shared_names(&link) < shared_names(failure.link()),
            mended,
        };
        repair.follow_chain(failure, true, probe);
        let mended_below = repair.mends;
        repair.follow_chain(failure, false, probe);
        let written = failure.link();
        let mut premise = failure.scope().premise.iter().flat_map(|it| [&it.left, &it.right]);
        repair.edits_the_given |= repair.edits(&written.head)
            || premise.any(|side| repair.edits(side))
            || (repair.edits(&written.left) && repair.mends == mended_below);
        repair.may_follow_a_slip = repair.edits_the_given
            && failure.written.fails()
            && failure.neighbour(true).is_some_and(|it| failure.cases[it].probed.holds());
        repair.ask_users(failure, probe);
        let count = |links: usize| links.min(3) as i32;
        repair.rank += 30 * count(repair.breaks) - 8 * count(repair.mends)
            + 3 * count(repair.carried)
            + 8 * i32::from(repair.is_trivial)
            + 6 * i32::from(repair.loses_a_name)
            + 8 * i32::from(!repair.mended.assumptions().is_empty());
        Some(repair)
    }

    /// The kind of its first edit.
    pub fn slip(&self) -> Slip {
        self.changes[0].typo.slip
    }

    /// Whether it breaks no link, leaves the given alone, assumes nothing, keeps every term, and
    /// mends no inequality.
    pub fn is_harmless(&self) -> bool {
        self.breaks == 0
            && !self.edits_the_given
            && !self.says_nothing
            && self.mended.assumptions().is_empty()
            && !matches!(self.slip(), Slip::Term | Slip::Constant)
            && self.mended.reading().is_some_and(|it| !it.claim.relation.is_order())
    }

    /// Whether the candidate comes to the same text, or is this repair with an idle edit.
    pub fn covers(&self, candidate: &Candidate) -> bool {
        let text = |changes: &[Change]| {
            let side = change::changed_side(&changes[0].side, &changes.iter().collect::<Vec<_>>());
            (changes[0].side.span, squeezed(&side.snippet.text))
        };
        let is_padded = candidate.changes.len() > 1
            && self.changes.len() == 1
            && candidate.changes.iter().any(|change| change.collides_with(&self.changes[0]));
        is_padded || text(&self.changes) == text(&candidate.changes)
    }

    fn edits(&self, side: &Side) -> bool {
        self.changes.iter().any(|change| change.is_in(side))
    }

    /// Goes down or up the chain for as long as rows are edited.
    fn follow_chain(&mut self, failure: &Failure, down: bool, probe: &mut Probe) {
        let mut index = failure.index;
        while let Some(next) = failure.neighbour_of(index, down) {
            let case = &failure.cases[next];
            if !self
                .changes
                .iter()
                .any(|change| !change.in_definition && case.is_touched_by(change))
            {
                return;
            }
            let is_settled = !down && !failure.settled.is_empty();
            let held = case.probed.holds()
                || (is_settled && failure.ask(next, &[], Depth::GLANCE, probe).holds());
            if !held && !case.is_wrong {
                return;
            }
            let edited = failure.ask(next, &self.changes, Depth::GLANCE, probe);
            if edited.holds() {
                self.mends += usize::from(!held);
                self.says_nothing |= !held && says_nothing(&edited, probe);
                return;
            }
            let Some(echo) = self.echo(failure, next, held, probe) else {
                self.breaks += usize::from(held);
                return;
            };
            self.changes.extend(echo);
            self.edits_the_given |= self.edits(&case.probed.link.head);
            self.carried += usize::from(held);
            index = next;
        }
    }

    /// The same slip in the link's other side, if undoing it there makes the link hold.
    fn echo(
        &self,
        failure: &Failure,
        link: usize,
        held: bool,
        probe: &mut Probe,
    ) -> Option<Vec<Change>> {
        let (first, written) = (&self.changes[0], &failure.cases[link].probed.link);
        let (near, far): (Vec<_>, Vec<_>) =
            [&written.right, &written.left].into_iter().partition(|it| self.edits(it));
        let alike =
            far.iter().flat_map(|far| failure.changes(far, &|slip, _| slip == first.typo.slip));
        let alike = alike.map(|change| Change { in_definition: false, ..change });
        let (same, others): (Vec<_>, Vec<_>) =
            alike.partition(|change| change.key() == first.key());
        let others = others.into_iter().filter(|_| held);
        let singles = same.iter().cloned().chain(others).map(|change| vec![change]);
        let everywhere = (same.len() > 1).then(|| same.clone());
        let mends = |echo: &Vec<Change>| {
            failure.ask(link, &[&self.changes[..], echo].concat(), Depth::GLANCE, probe).holds()
        };
        let found = everywhere.into_iter().chain(singles).take(MAX_ECHOES).find(mends);
        // A name that is wrong in one row is wrong in the next, even if that has another typo too.
        let is_banished = || near.iter().any(|near| self.banishes_name(failure, near));
        found.or_else(|| (!held && !same.is_empty() && is_banished()).then_some(same))
    }

    /// Whether the repair replaces a name that then no longer occurs in the row.
    fn banishes_name(&self, failure: &Failure, row: &Side) -> bool {
        let all: Vec<&Change> = failure.settled.iter().chain(&self.changes).collect();
        let mended = squeezed(&change::changed_side(row, &all).snippet.text);
        let (slip, old, new) = self.changes[0].key();
        matches!(slip, Slip::Decoration | Slip::Symbol) && !mended.replace(&new, "").contains(&old)
    }

    fn ask_users(&mut self, failure: &Failure, probe: &mut Probe) {
        let Some(change) = self.changes.iter().find(|change| change.in_definition) else { return };
        let users: Vec<usize> = failure.users_of(&change.side).take(MAX_USERS).collect();
        for user in users {
            let holds = failure.ask(user, &self.changes, Depth::GLANCE, probe).holds();
            self.mends += usize::from(holds && failure.cases[user].is_wrong);
            self.breaks += usize::from(!holds && failure.cases[user].probed.holds());
        }
    }
}

fn is_trivial(link: &Link) -> bool {
    syntax::print(link.left.row()) == syntax::print(link.right.row())
}

fn says_nothing(held: &Probed, probe: &Probe) -> bool {
    is_trivial(&held.link) || probe.vanishes(held)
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
