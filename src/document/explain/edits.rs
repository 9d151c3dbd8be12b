//! The stories in which the author slipped, and an edit makes the link hold.

use super::costs::Feature;
use super::search::{Move, Others, Search};
use super::story::{End, Story};
use crate::document::survey::Survey;
use crate::document::{definitions, written};
use crate::meaning::{self, FaultKind, Link, Name, Side, rows};
use crate::probe::{Budget, Depth, Outcome, Probed};
use crate::repair::{self, Candidate, Chance, Change, Failure, Repair, Slip, is_same_side};
use crate::syntax::Span;

/// States of one link in which edits are tried.
const EDITED_STATES: usize = 3;
/// The work allowed for edits. However a bracket is mended, a link with guessed kinds is as likely
/// as not to fail, so that takes more.
const FOR_EDITS: Budget = Budget(12_000);
const FOR_BRACKETS: Budget = Budget(40_000);
/// More is spent where every innocent story costs this much.
const FOR_CLAIMS: Budget = Budget(36_000);
const PLAINLY_A_CLAIM: f32 = 8.5;
/// At this many nodes a link is neither short nor long.
const USUAL_SIZE: f32 = 16.0;

impl Search<'_> {
    pub fn open_edits(&mut self) {
        self.probe.budget = if self.is_malformed() {
            FOR_BRACKETS
        } else if self.limit() >= PLAINLY_A_CLAIM {
            FOR_CLAIMS
        } else {
            FOR_EDITS
        };
        let mut states = self.likeliest_states(EDITED_STATES);
        // A typo may be what strained the guesses, so the unstrained ones are worth a try too.
        let is_unstrained =
            |at: &usize| self.states[*at].fitted.is_misshapen() && !states.contains(at);
        let is_strained =
            states.first().is_some_and(|&it| !self.states[it].fitted.guesses.overruled.is_empty());
        let unstrained =
            (0..self.states.len()).filter(is_unstrained).take(2).filter(|_| is_strained);
        states.extend(unstrained.collect::<Vec<_>>());
        // A definition can bring in the variable that a constant must be free of.
        let is_relative = definitions::is_up_to_constant(&self.link);
        if is_relative && !states.contains(&0) && !states.is_empty() {
            states.push(0);
        }
        for (place, &state) in states.iter().enumerate() {
            let probed = &self.states[state].fitted.probed;
            let is_covered = |&other: &usize| covers(&self.states[other].fitted.probed, probed);
            let is_hopeless = !probed.fails()
                && probed.fault_kind().is_none_or(|it| it == FaultKind::Unsupported);
            if (place == 0 || !is_hopeless) && !states[..place].iter().any(is_covered) {
                self.push_with(self.states[state].story.clone(), Move::Edits(state), 0.0, 0.0);
            }
        }
    }
}

/// Whether one scope only adds definitions to the other. What holds without them nearly always
/// holds with them too.
fn covers(wider: &Probed, narrower: &Probed) -> bool {
    let (a, b) = (&wider.scope, &narrower.scope);
    wider.fails()
        && narrower.fails()
        && (a.premise.is_some(), a.conditions.len()) == (b.premise.is_some(), b.conditions.len())
        && !b.found.is_empty()
        && b.found.iter().all(|entry| a.found.iter().any(|it| std::sync::Arc::ptr_eq(it, entry)))
}

pub struct Editor<'c> {
    survey: &'c Survey,
    others: Others<'c>,
    /// The readings of the states, apart from the search, which changes as they are edited.
    states: Vec<Probed>,
}

impl<'c> Editor<'c> {
    pub fn new(survey: &'c Survey, others: Others<'c>, search: &Search) -> Self {
        Self {
            survey,
            others,
            states: search.states.iter().map(|it| it.fitted.probed.clone()).collect(),
        }
    }

    fn failure(&self, search: &mut Search, state: usize) -> Failure<'_> {
        Failure::new(self.others.0, self.others.1, &self.states[state], &mut search.probe)
    }

    pub fn list(&self, search: &mut Search, state: usize) {
        let failure = self.failure(search, state);
        let (link, scope, is_duty) =
            (failure.link(), failure.scope(), search.states[state].duty.is_some());
        let leans = scope.premise.is_some() || !scope.found.is_empty();
        let story = sized(search.states[state].story.clone(), &failure)
            .with(
                Feature::SlipToZero,
                !is_duty && scope.premise.is_none() && written::is_zero(link.right.row()),
            )
            .with(Feature::SlipInOrder, link.sign.is_order())
            .with(Feature::SlipUnread, failure.written.fault_kind() == Some(FaultKind::Unsupported))
            .with(
                Feature::SlipInlineInContext,
                leans && !self.survey.formula(search.site).math.display,
            );
        let is_wrong = |it: Option<usize>| it.is_some_and(|it| failure.cases[it].is_wrong);
        let mends = |down| {
            if is_wrong(failure.neighbour(down)) { -Feature::MendsAnother.cost() } else { 0.0 }
        };
        let discounts = [mends(false), mends(true)];
        let strays = self.survey.stray_names(search.site, failure.link());
        let room = search.limit_for_slips() - story.cost() + discounts[0].max(discounts[1])
            - Feature::Echoed.cost();
        let admits = |slip: Slip, cost: i32| {
            let room = room
                - if renames(slip) && !strays.is_empty() { Feature::StrayName.cost() } else { 0.0 };
            // A factor makes no difference to an equation with zero.
            !(slip == Slip::Two
                && !is_duty
                && written::is_zero(link.right.row())
                && rows::terms(link.left.row()).count() == 1)
                && (!is_duty || slip.is_common())
                && slip_story(slip, cost).is_some_and(|it| it.cost() < room)
        };
        if !admits(Slip::Sign, 0) && !admits(Slip::Symbol, 0) {
            return;
        }
        // Some number always fits, so that one does is no evidence.
        if let Some(result) = repair::worked_result(&failure, search.probe.trials.seed) {
            let story = search.states[state].story.clone().with(Feature::SlipUnknown, true);
            search.push(story, Move::Edit(state, Box::new(result)));
        }
        for candidate in repair::singles(&failure, &admits, search.probe.trials.seed) {
            if candidate.chance == Chance::None {
                continue;
            }
            let Some(story) = priced(story.clone(), &candidate, &failure, &strays) else {
                continue;
            };
            let is_right = candidate.changes[0].is_in(&failure.link().right)
                || failure.scope().premise.is_some();
            let discount = discounts[usize::from(is_right)];
            // An edit that fits at one point is tried first, and a blind one last.
            let delay = match candidate.chance {
                Chance::Good => -10.0,
                _ => 0.5 * candidate.delay as f32 + if candidate.is_hinted { 0.0 } else { 1.5 },
            };
            search.push_with(
                story,
                Move::Edit(state, Box::new(candidate)),
                discount,
                delay + discount,
            );
        }
    }

    pub fn try_edit(&self, search: &mut Search, state: usize, candidate: &Candidate, story: Story) {
        let written = &self.states[state];
        let (link, scope) = repair::changed(
            &written.link,
            &written.scope,
            &candidate.changes.iter().collect::<Vec<_>>(),
        );
        let depth = Depth::Glance(
            if candidate.is_hinted || candidate.chance == Chance::Good || !written.fails() {
                4
            } else {
                2
            },
        );
        if !matches!(search.probe.ask(&link, &scope, depth).outcome(), Outcome::Holds { .. }) {
            return;
        }
        let is_known = |end: &End| matches!(end, End::Mended(_, known) if known.covers(candidate));
        if search.told.iter().any(|it| is_known(&it.end) && it.cost() <= story.cost() + 1.0) {
            return;
        }
        // Confirming a repair is never cut short, since what it breaks may be what clears the link.
        let budget = search.probe.budget;
        let failure = self.failure(search, state);
        let repair = Repair::confirmed(&failure, candidate, &mut search.probe);
        search.probe.budget = budget;
        search.probe.budget.spend(FOR_EDITS.0 / 12);
        let Some(repair) = repair else { return };
        let names = |link: &Link| written::variables([&link.left, &link.right]).len();
        let drops_a_name = matches!(repair.slip(), Slip::Symbol | Slip::Factor | Slip::Term)
            && !story.has(Feature::StrayName)
            && !repair.loses_a_name
            && names(&link) < names(&written.link);
        let oddities =
            |link: &Link| written::oddities(link.left.row()) + written::oddities(link.right.row());
        let is_odd = !search.is_malformed() && oddities(&link) > oddities(&written.link);
        let is_unread = written.fault_kind() == Some(FaultKind::Unsupported);
        let restates = self.survey.defined_here(search.site).is_some();
        let is_empty = search.vanishes(&repair.mended, true);
        // What the notation itself takes for granted is no mark against the edit.
        let granted = written.reading().map_or(&[][..], |it| &it.assumptions);
        let assumes_more = repair.mended.assumptions().iter().any(|it| !granted.contains(it));
        let story = story
            .with(
                Feature::MendsAnother,
                repair.mends > 0 && !is_unread && !(restates && repair.changes[0].in_definition),
            )
            .times(Feature::Carried, repair.carried.min(3) as f32)
            .with(Feature::BreaksAnother, repair.breaks > 0)
            .with(Feature::SameText, repair.is_trivial && search.states[state].duty.is_none())
            .with(Feature::LosesAName, repair.loses_a_name)
            .with(Feature::WritesAnOddity, is_odd)
            .with(Feature::DropsAName, drops_a_name)
            .with(Feature::Assume, assumes_more)
            .with(Feature::Reread, repair.mended.is_reread())
            .with(Feature::BothZero, is_empty)
            .saying(format!("the author slipped: {}", repair.changes[0].description()));
        search.tell(story, End::Mended(state, Box::new(repair)));
    }
}

fn renames(slip: Slip) -> bool {
    matches!(slip, Slip::Symbol | Slip::Decoration | Slip::Index | Slip::Factor)
}

/// The story with how much there is in the link that must fit.
fn sized(story: Story, failure: &Failure) -> Story {
    let link = failure.link();
    let premise = failure.scope().premise.iter().flat_map(|it| [&it.left, &it.right]);
    let is_named = [&link.left, &link.right].iter().any(|side| side.row().len() <= 2);
    let bodies = failure.definitions.iter().take(usize::from(is_named));
    let size: usize = [&link.left, &link.right]
        .into_iter()
        .chain(premise)
        .chain(bodies)
        .map(|it| written::size(it.row()))
        .sum();
    let length = (size as f32 / USUAL_SIZE).ln();
    story.times(Feature::Shortness, -length).times(Feature::Length, length.min(2.0))
}

fn slip_story(slip: Slip, cost: i32) -> Option<Story> {
    let feature = match slip {
        Slip::Sign => Feature::SlipSign,
        Slip::Transpose => Feature::SlipTranspose,
        Slip::Inverse => Feature::SlipInverse,
        Slip::Square => Feature::SlipSquare,
        Slip::MatrixSquare => Feature::SlipMatrixSquare,
        Slip::Two => Feature::SlipTwo,
        Slip::Unbalanced => Feature::SlipBracket,
        Slip::Decoration => Feature::SlipDecoration,
        Slip::Number => Feature::SlipNumber,
        Slip::Order => Feature::SlipOrder,
        Slip::Index => Feature::SlipIndex,
        Slip::Exchange => Feature::SlipExchange,
        Slip::Symbol => Feature::SlipSymbol,
        Slip::Grouping => Feature::SlipGrouping,
        Slip::Factor => Feature::SlipFactor,
        Slip::Operator => Feature::SlipOperator,
        Slip::Term => Feature::SlipTerm,
        // What a constant is relative to is a guess, with which almost anything would hold.
        Slip::Constant => return None,
    };
    Some(Story::of(feature).times(Feature::SlipUnusual, (cost - slip.cost()) as f32))
}

fn priced(
    story: Story,
    candidate: &Candidate,
    failure: &Failure,
    strays: &[(Name, Side)],
) -> Option<Story> {
    let (first, link) = (&candidate.changes[0], failure.link());
    let is_twice = candidate.slips() > 1;
    // What is checked in place of a definition stands in no file.
    let is_own = first.is_in(&link.left)
        || first.is_in(&link.right)
        || !link.right.snippet.is_in_file()
        || is_same_side(&link.left, &link.right);
    let is_far = [Feature::UseSuperseded, Feature::UseClosed, Feature::UseValue]
        .into_iter()
        .any(|it| story.has(it));
    (is_own || !is_far).then_some(())?;
    let story = story
        .and(&slip_story(first.typo.slip, first.typo.cost)?)
        .with(Feature::SlipTwice, is_twice)
        .with(Feature::SlipEverywhere, !is_twice && candidate.changes.len() > 1)
        .with(Feature::SlipOnTheLeft, first.is_in(&link.left))
        .with(Feature::SlipElsewhere, !is_own)
        .with(Feature::SlipInLoneName, changes_a_lone_name(first))
        .with(Feature::SlipInRemainder, is_in_a_remainder(first))
        .with(Feature::Echoed, candidate.is_echoed)
        .with(Feature::StrayName, renames(first.typo.slip) && removes_stray(first, strays));
    Some(story)
}

/// Whether the side is one name, or the edit is at the name of a side such as `y[2]`.
fn changes_a_lone_name(change: &Change) -> bool {
    match change.side.row() {
        row @ [_] => Name::of(row).is_some(),
        row @ [name, _] if written::is_call(row) => {
            change.typo.splices.iter().any(|(span, _)| span.start <= name.span.end)
        }
        _ => false,
    }
}

fn is_in_a_remainder(change: &Change) -> bool {
    rows::terms(change.side.row()).any(|term| {
        let unsigned = &term[usize::from(term.len() > 1 && rows::is_sign(&term[0]))..];
        meaning::is_remainder(unsigned)
            && Span::of(unsigned).range().contains(&change.typo.site.start)
    })
}

pub fn removes_stray(change: &Change, strays: &[(Name, Side)]) -> bool {
    let is_inside = |stray: &Side| {
        change
            .typo
            .splices
            .iter()
            .any(|(span, _)| span.start < stray.span.end && stray.span.start < span.end)
    };
    strays.iter().any(|(_, stray)| {
        std::sync::Arc::ptr_eq(&stray.snippet, &change.side.snippet) && is_inside(stray)
    })
}
