//! What a repair does to the other links: which it mends, which it breaks, and where the same slip
//! was carried along.

use rustc_hash::FxHashSet;

use super::Failure;
use super::atoms::{Lines, is_letter, parts};
use super::candidates::Candidate;
use super::change::{self, Change};
use super::typos::Slip;
use crate::probe::{Probe, Probed};
use crate::term::{Link, Side, Term};

/// How many edits of the same kind are tried in a row that a repair would break.
const MAX_ECHOES: usize = 24;
/// How many other users of a definition are asked about a repair of it.
const MAX_USERS: usize = 12;

/// How far a repair has been borne out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Checked {
    Quickly,
    /// Its edited terms have passed full trials that no search has seen.
    InFull,
    /// So has its text, once that was typed into the link and read again.
    AsTyped,
}

/// Changes with which a link holds.
#[derive(Clone, Debug)]
pub struct Repair {
    pub changes: Vec<Change>,
    pub checked: Checked,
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
    /// The link as written, and then the others that hold with the changes.
    borne_out: Vec<Probed>,
}

impl Repair {
    pub fn new(failure: &Failure, changes: Vec<Change>, mended: Probed, probe: &mut Probe) -> Self {
        let mut repair = Self {
            changes,
            checked: Checked::Quickly,
            mends: 0,
            breaks: 0,
            carried: 0,
            is_trivial: is_trivial(&mended.link),
            edits_the_given: false,
            may_follow_a_slip: false,
            says_nothing: says_nothing(&mended, probe),
            loses_a_name: shared_names(&mended.link) < shared_names(failure.link()),
            mended,
            borne_out: vec![failure.written.clone()],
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
        repair
    }

    /// The mended link, if it passes that check.
    pub fn check(&self, how: Checked, settled: &[Change], probe: &mut Probe) -> Option<Probed> {
        match how {
            Checked::AsTyped => self.as_typed(settled, probe),
            _ => Some(probe.confirm(&self.mended.link, &self.mended.scope)).filter(Probed::holds),
        }
    }

    /// The link once the changes are typed into it and it is read again, if it then passes trials
    /// that no search has seen, and the rows around it hold as they did with the edited terms.
    fn as_typed(&self, settled: &[Change], probe: &mut Probe) -> Option<Probed> {
        self.changes.iter().all(Change::can_be_written).then_some(())?;
        let all: Vec<_> = settled.iter().chain(&self.changes).collect();
        let mut typed = self.borne_out.iter().map(|it| change::changed(&it.link, &it.scope, &all));
        let (link, scope) = typed.next()?;
        let mended = probe.confirm(&link, &scope);
        (mended.holds() && typed.all(|(link, scope)| probe.quick(&link, &scope).holds()))
            .then_some(mended)
    }

    /// Takes the link that passed. As it is typed, its sides may be the same where the edited terms were not.
    pub fn confirm(&mut self, how: Checked, mended: Probed) {
        self.is_trivial = is_trivial(&mended.link);
        self.says_nothing |= self.is_trivial;
        (self.mended, self.checked) = (mended, how);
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

    /// Whether the candidate comes to the same term, or is this repair with an idle edit.
    pub fn covers(&self, candidate: &Candidate) -> bool {
        let term = |changes: &[Change]| {
            let side = change::edited_side(&changes[0].side, &changes.iter().collect::<Vec<_>>());
            (changes[0].side.span, side.term)
        };
        let is_padded = candidate.changes.len() > 1
            && self.changes.len() == 1
            && candidate.changes.iter().any(|change| change.collides_with(&self.changes[0]));
        is_padded || term(&self.changes) == term(&candidate.changes)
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
            let held =
                case.probed.holds() || (is_settled && failure.holding(next, &[], probe).is_some());
            if !held && !case.is_wrong {
                return;
            }
            if let Some(edited) = failure.holding(next, &self.changes, probe) {
                self.mends += usize::from(!held);
                self.says_nothing |= !held && says_nothing(&edited, probe);
                self.borne_out.push(case.probed.clone());
                return;
            }
            let Some(echo) = self.echo(failure, next, held, probe) else {
                self.breaks += usize::from(held);
                return;
            };
            self.changes.extend(echo);
            self.borne_out.extend(held.then(|| case.probed.clone()));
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
        let key = first.key();
        let (same, others): (Vec<_>, Vec<_>) = alike.partition(|change| change.key() == key);
        let others = others.into_iter().filter(|_| held);
        let singles = same.iter().cloned().chain(others).map(|change| vec![change]);
        let everywhere = (same.len() > 1).then(|| same.clone());
        let mends = |echo: &Vec<Change>| {
            failure.holding(link, &[&self.changes[..], echo].concat(), probe).is_some()
        };
        let found = everywhere.into_iter().chain(singles).take(MAX_ECHOES).find(mends);
        // A name that is wrong in one row is wrong in the next, even if that has another typo too.
        let is_banished = || near.iter().any(|near| self.banishes_name(failure, near));
        found.or_else(|| (!held && !same.is_empty() && is_banished()).then_some(same))
    }

    /// Whether the repair replaces a name that then no longer occurs in the row.
    fn banishes_name(&self, failure: &Failure, row: &Side) -> bool {
        let all: Vec<&Change> = failure.settled.iter().chain(&self.changes).collect();
        let typo = &self.changes[0].typo;
        let (Slip::Decoration | Slip::Symbol, [old]) = (typo.slip, &typo.part[..]) else {
            return false;
        };
        let mended = Lines::of([&change::edited_side(row, &all).term]);
        // The old name may be a part of the new one.
        let new = self.changes[0].new_part();
        mended.count(&typo.part)
            <= mended.count(&new) * Lines::among(&new).count(std::slice::from_ref(old))
    }

    fn ask_users(&mut self, failure: &Failure, probe: &mut Probe) {
        let Some(change) = self.changes.iter().find(|change| change.in_definition) else { return };
        let users: Vec<usize> = failure.users_of(&change.side).take(MAX_USERS).collect();
        for user in users {
            let holds = failure.holding(user, &self.changes, probe).is_some();
            self.mends += usize::from(holds && failure.cases[user].is_wrong);
            // What is worked out from a wrong result agrees with it.
            self.breaks +=
                usize::from(!holds && failure.cases[user].probed.holds() && !failure.is_stand_in());
        }
    }
}

fn is_trivial(link: &Link) -> bool {
    link.left.term == link.right.term
}

fn says_nothing(held: &Probed, probe: &Probe) -> bool {
    is_trivial(&held.link) || probe.vanishes(held)
}

/// How many names stand on both sides.
fn shared_names(link: &Link) -> usize {
    let [left, right] = [&link.left, &link.right].map(|side| {
        let mut names = FxHashSet::default();
        collect_names(&side.term, &mut names);
        names
    });
    left.intersection(&right).count()
}

/// Each letter with its subscript.
fn collect_names<'t>(term: &'t Term, names: &mut FxHashSet<(&'t Term, &'t Term)>) {
    let (base, sub, sup) = parts(term);
    names.extend(is_letter(base).then_some((base, sub)));
    let power = Some(sup).filter(|it| !it.is_empty() && !it.is_transpose());
    base.children().iter().chain(power).for_each(|inner| collect_names(inner, names));
}
