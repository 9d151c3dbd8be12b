//! One failing link in its surroundings, as a search for its repair sees it.

use std::sync::{Arc, OnceLock};

use super::change::{self, Change, is_same_side};
use super::habits::Habits;
use super::typos::{Model, Slip};
use crate::infer::{Entry, Scope};
use crate::probe::{Probe, Probed};
use crate::term::{Link, Side};

/// How many of the definitions that a link uses are searched, the outermost first.
const MAX_DEFINITIONS: usize = 6;
/// How many links on either side are asked whether they use a definition.
const NEAREST_USERS: usize = 150;

/// A link of the file, as it is most likely meant.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub probed: &'a Probed,
    /// It was meant to hold, and does not. A definition neither holds nor is wrong.
    pub is_wrong: bool,
}

impl Case<'_> {
    /// Whether it is the next row of a chain, or the next step in solving an equation.
    pub fn follows(&self, above: &Probed) -> bool {
        let premise = self.probed.scope.premise.as_ref();
        is_same_side(&above.link.right, &self.probed.link.left)
            || premise.is_some_and(|it| is_same_side(&above.link.right, &it.right))
    }

    pub fn uses(&self, body: &Side) -> bool {
        let scope = &self.probed.scope;
        let is_found =
            |it: &Arc<Entry>| it.definition().is_some_and(|it| is_same_side(&it.body, body));
        // This spares most links from being read again.
        let may_use =
            !scope.is_open() || scope.has_declarations() || scope.found.iter().any(is_found);
        may_use && definitions_of(self.probed).iter().any(|used| is_same_side(used, body))
    }

    /// Whether the change is in one of its sides, in its premise or in a definition that it uses.
    pub fn is_touched_by(&self, change: &Change) -> bool {
        let Probed { link, scope, .. } = self.probed;
        let premise = scope.premise.iter().flat_map(|it| [&it.left, &it.right]);
        [&link.left, &link.right].into_iter().chain(premise).any(|side| change.is_in(side))
            || (change.in_definition && self.uses(&change.side))
    }
}

/// The bodies of the definitions that a link uses, or of the one in which its fault lies.
fn definitions_of(probed: &Probed) -> Vec<Side> {
    match (probed.fault(), probed.reading()) {
        (Some(fault), _) => probed.scope.definition_at(&fault.place).into_iter().collect(),
        (_, Some(reading)) => reading.definitions.iter().map(|it| it.body.clone()).collect(),
        _ => Vec::new(),
    }
}

pub struct Failure<'a> {
    /// All the links of the file.
    pub cases: &'a [Case<'a>],
    pub index: usize,
    /// The link as written, in the scope in which it is to be mended.
    pub written: &'a Probed,
    /// The repairs of earlier typos, which are taken as made.
    pub settled: &'a [Change],
    /// With the settled changes.
    pub current: &'a Probed,
    pub definitions: Vec<Side>,
    /// The left side agrees with the row after the right side.
    pub skips_next_row: bool,
    /// With whether the link has matrices.
    habits: OnceLock<(Habits, bool)>,
}

impl<'a> Failure<'a> {
    pub fn new(
        cases: &'a [Case<'a>],
        index: usize,
        written: &'a Probed,
        probe: &mut Probe,
    ) -> Self {
        Self::after(&[], written, cases, index, written, probe)
    }

    pub fn after(
        settled: &'a [Change],
        current: &'a Probed,
        cases: &'a [Case<'a>],
        index: usize,
        written: &'a Probed,
        probe: &mut Probe,
    ) -> Self {
        let (mut definitions, own) = (definitions_of(current), definitions_of(written));
        // A mended definition is another text, in which edits would not be the file's.
        definitions.retain(|side| own.iter().any(|it| is_same_side(it, side)));
        definitions.reverse();
        definitions.truncate(MAX_DEFINITIONS);
        let habits = OnceLock::new();
        let mut failure = Self {
            cases,
            index,
            written,
            settled,
            current,
            definitions,
            skips_next_row: false,
            habits,
        };
        failure.skips_next_row = failure.agrees_with_next_row(probe);
        failure
    }

    pub fn link(&self) -> &'a Link {
        &self.written.link
    }

    /// Whether the link is not the author's, but one that must hold if theirs is right.
    pub fn is_stand_in(&self) -> bool {
        !self.link().right.snippet.is_in_file()
    }

    pub fn scope(&self) -> &'a Scope {
        &self.written.scope
    }

    /// The rows above and below the link, its premise, and the definitions that it uses.
    pub fn surroundings(&self) -> impl Iterator<Item = &Side> {
        let above = self.neighbour(false).map(|above| &self.cases[above].probed.link.left);
        let below = self.neighbour(true).map(|below| &self.cases[below].probed.link.right);
        let premise = self.scope().premise.iter().flat_map(|it| [&it.left, &it.right]);
        above.into_iter().chain(below).chain(premise).chain(&self.definitions)
    }

    pub fn neighbour(&self, down: bool) -> Option<usize> {
        self.neighbour_of(self.index, down)
    }

    pub fn neighbour_of(&self, index: usize, down: bool) -> Option<usize> {
        let other = if down { index + 1 } else { index.checked_sub(1)? };
        let case = |at| match at == self.index {
            true => Some(Case { probed: self.written, is_wrong: true }),
            false => self.cases.get(at).copied(),
        };
        let (below, above) = (case(index.max(other))?, case(index.min(other))?.probed);
        // An equation in another formula may be an approximation of this one, or another case.
        let is_close = is_same_side(&above.link.right, &below.probed.link.left)
            || Arc::ptr_eq(&above.link.right.snippet, &below.probed.link.right.snippet);
        (is_close && below.follows(above)).then_some(other)
    }

    /// The other links that use the definition with this body.
    pub fn users_of(&self, body: &Side) -> impl Iterator<Item = usize> {
        (self.index.saturating_sub(NEAREST_USERS)..self.cases.len().min(self.index + NEAREST_USERS))
            .filter(move |&index| index != self.index && self.cases[index].uses(body))
    }

    pub fn model<'m>(&'m self, admits: &'m dyn Fn(Slip, i32) -> bool) -> Model<'m> {
        let (habits, has_matrices) = self.habits.get_or_init(|| {
            let has_matrices = self.current.reading().is_none_or(|reading| {
                let nodes = reading.arena.reachable(&[reading.claim.left, reading.claim.right]);
                nodes.into_iter().any(|id| !reading.arena.is_scalar(id))
            });
            let (near, beside) =
                ([&self.link().right, &self.link().left], Vec::from_iter(self.surroundings()));
            (Habits::of(&near, &beside, self.scope(), has_matrices), has_matrices)
        });
        Model { habits, admits, has_matrices: *has_matrices }
    }

    /// The admitted edits of a side that leave the settled changes alone.
    pub fn changes(&self, side: &Side, admits: &dyn Fn(Slip, i32) -> bool) -> Vec<Change> {
        // A definition whose shapes do not fit is a link too, and an edit must change both.
        let in_definition = self.definitions.iter().any(|body| is_same_side(body, side));
        let typos = self.model(admits).typos(side).into_iter();
        let changes = typos.map(|typo| Change { side: side.clone(), in_definition, typo });
        changes.filter(|change| !self.settled.iter().any(|it| it.collides_with(change))).collect()
    }

    /// This link or another with the settled changes and these, if it holds so.
    pub fn holding(&self, index: usize, changes: &[Change], probe: &mut Probe) -> Option<Probed> {
        let probed = if index == self.index { self.written } else { self.cases[index].probed };
        let all: Vec<&Change> = self.settled.iter().chain(changes).collect();
        let (link, scope) = change::edited(&probed.link, &probed.scope, &all);
        Some(probe.quick(&link, &scope)).filter(Probed::holds)
    }

    fn agrees_with_next_row(&self, probe: &mut Probe) -> bool {
        let next = self.neighbour(true).map(|next| self.cases[next]);
        let Some(next) = next.filter(|it| it.is_wrong && it.probed.link.sign == self.link().sign)
        else {
            return false;
        };
        let (next, link) = (&next.probed.link, self.link());
        let is_row = is_same_side(&link.right, &next.left);
        let left = if is_row { &link.left } else { &next.left };
        let skipping = Link { left: left.clone(), right: next.right.clone(), ..link.clone() };
        let settled: Vec<&Change> = self.settled.iter().collect();
        let (skipping, scope) = change::edited(&skipping, self.scope(), &settled);
        (is_row || scope.premise.is_some()) && probe.quick(&skipping, &scope).holds()
    }
}
