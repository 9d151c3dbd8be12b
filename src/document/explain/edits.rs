//! The stories in which the author slipped, and an edit makes the link hold.

use super::costs::Feature;
use super::order;
use super::search::{Move, Others, Search};
use super::story::{End, Story, Told};
use crate::document::survey::Survey;
use crate::facts::definitions;
use crate::finding::FlawKind;
use crate::infer::FaultKind;
use crate::probe::{Budget, Depth, Outcome, Probed};
use crate::repair::{
    self, Candidate, Chance, Change, Checked, Failure, Hint, Repair, Slip, is_same_side,
};
use crate::term::{self, Link, Name, Pieces, Side, Term, notation, written};

/// States of one link in which edits are tried.
const EDITED_STATES: usize = 3;
/// The work allowed for edits. However a bracket is mended, a link with guessed kinds is as likely
/// as not to fail, so that takes more.
const FOR_EDITS: Budget = Budget(12_000);
const FOR_BRACKETS: Budget = Budget(40_000);
/// More is spent where every innocent story costs this much.
const FOR_CLAIMS: Budget = Budget(36_000);
const PLAINLY_A_CLAIM: f32 = 8.5;
/// Where nothing is guessed a link has no other story, and gets this for single edits and for pairs.
const FOR_UNGUESSED: Budget = Budget(100_000);
/// At this many nodes a link is neither short nor long.
const USUAL_SIZE: f32 = 16.0;

impl Search<'_> {
    pub fn open_edits(&mut self, others: Others) {
        let mut states = self.likeliest_states(EDITED_STATES);
        // A typo may be why guesses were overruled, so the first ones are worth a try too.
        let is_as_first_guessed =
            |at: &usize| self.states[*at].fitted.is_misshapen() && !states.contains(at);
        let is_overruled =
            states.first().is_some_and(|&it| !self.states[it].fitted.guesses.overruled.is_empty());
        let as_first_guessed =
            (0..self.states.len()).filter(is_as_first_guessed).take(2).filter(|_| is_overruled);
        states.extend(as_first_guessed.collect::<Vec<_>>());
        // A definition can bring in the variable that a constant must be free of.
        let is_relative = definitions::is_up_to_constant(&self.link);
        if is_relative && !states.contains(&0) && !states.is_empty() {
            states.push(0);
        }
        states.iter().for_each(|&state| self.try_without_definitions(state));
        self.look_for_near_misses(&states, others);
        self.probe.budget = match () {
            _ if !self.is_guessing() => FOR_UNGUESSED,
            _ if self.is_malformed() => FOR_BRACKETS,
            _ if self.limit() < PLAINLY_A_CLAIM => FOR_EDITS,
            // The states share the allowance, so a further one must not starve the first.
            _ => Budget(FOR_CLAIMS.0 + if states.len() > 1 { FOR_EDITS.0 } else { 0 }),
        };
        for (place, &state) in states.iter().enumerate() {
            let probed = &self.states[state].fitted.probed;
            let is_covered = |&other: &usize| covers(&self.states[other].fitted.probed, probed);
            let is_hopeless = !probed.fails()
                && probed.fault_kind().is_none_or(|it| it == FaultKind::Unsupported);
            // Many an edit makes a true inequality easier, so one that was never seen to fail is left alone.
            let is_open = self.link.sign.is_any_order()
                && matches!(probed.outcome(), Outcome::Undecided { .. });
            if (place == 0 || !is_hopeless) && !is_open && !states[..place].iter().any(is_covered) {
                self.push(self.states[state].story.clone(), Move::Edits(state));
            }
        }
    }

    /// Takes the moves that are open. Among guesses, two edits would mend too much by chance.
    pub fn run_edits(&mut self, survey: Option<&Survey>, others: Others) {
        let states = self.states.iter().map(|it| it.fitted.probed.clone()).collect();
        let editor = Editor { survey, others, settled: self.settled.clone(), states };
        self.run(Some(&editor));
        if !self.is_guessing() && self.best(true).is_none() {
            self.probe.budget = FOR_UNGUESSED;
            self.push(Story::default(), Move::Pairs(0));
            self.run(Some(&editor));
        }
    }

    /// The most that a repair may cost and still win.
    pub fn winning_limit(&self) -> f32 {
        self.best(false).map_or(f32::INFINITY, Told::cost).max(self.near_limit)
    }

    /// Checks the cheapest repairs, `most` of them and none dearer than `limit`. One that fails is
    /// struck out.
    pub fn confirm_repairs(&mut self, how: Checked, most: usize, limit: f32) {
        loop {
            let is_wanted =
                |it: &(usize, &Told)| matches!(it.1.end, End::Mended(..)) && it.1.cost() < limit;
            let mut cheapest: Vec<_> = self.told.iter().enumerate().filter(is_wanted).collect();
            cheapest.sort_by(|a, b| a.1.cost().total_cmp(&b.1.cost()));
            let is_open = |it: &(usize, &Told)| matches!(&it.1.end, End::Mended(_, repair) if repair.checked < how);
            let Some((at, _)) = cheapest.into_iter().take(most).find(is_open) else { return };
            let Told { story, end: End::Mended(state, repair) } = &mut self.told[at] else {
                return;
            };
            let budget = self.probe.budget;
            let mended = repair.check(how, &self.settled, &mut self.probe);
            self.probe.budget = budget;
            let Some(mended) = mended else {
                self.told.remove(at);
                continue;
            };
            // What the notation itself takes for granted is no mark against the edit.
            let written = self.states[*state].fitted.probed.reading();
            let granted = written.map_or(&[][..], |it| &it.assumptions);
            let is_first = repair.checked == Checked::Quickly;
            *story = std::mem::take(story)
                .with(
                    Feature::Assume,
                    is_first && mended.assumptions().iter().any(|it| !granted.contains(it)),
                )
                .with(Feature::Reread, is_first && mended.is_reread());
            let was_trivial = repair.is_trivial;
            repair.confirm(how, mended);
            let is_own = self.states[*state].flaw_if_false.is_none();
            *story = std::mem::take(story)
                .with(Feature::SameText, repair.is_trivial && !was_trivial && is_own);
        }
    }
}

/// In `[\beta_0; \beta_1]` the `\beta_1` is no first entry, so another number would only seem to mend it.
fn lists_from_zero(term: &Term) -> bool {
    let has = |at| term.any(&mut |it| it.unscripted().1.whole_number() == Some(at));
    term.form() == term::Form::Matrix && has(0) && has(1)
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
    /// The document around the link. A step file has none.
    survey: Option<&'c Survey>,
    others: Others<'c>,
    settled: Vec<Change>,
    /// The readings of the states, apart from the search, which changes as they are edited.
    states: Vec<Probed>,
}

impl Editor<'_> {
    /// A state without the settled changes, since edits are made in the author's text.
    fn written(&self, state: usize) -> &Probed {
        if self.settled.is_empty() {
            &self.states[state]
        } else {
            self.others.0[self.others.1].probed
        }
    }

    fn failure(&self, search: &mut Search, state: usize) -> Failure<'_> {
        let ((cases, index), current) = (self.others, &self.states[state]);
        Failure::after(&self.settled, current, cases, index, self.written(state), &mut search.probe)
    }

    pub fn list(&self, search: &mut Search, state: usize) {
        let failure = self.failure(search, state);
        let (link, scope, is_stand_in) =
            (failure.link(), failure.scope(), search.states[state].flaw_if_false.is_some());
        let is_derived =
            matches!(search.states[state].flaw_if_false, Some(FlawKind::Underived { .. }));
        let leans = scope.premise.is_some() || !scope.found.is_empty();
        let story = sized(search.states[state].story.clone(), &failure)
            .with(
                Feature::SlipToZero,
                !is_stand_in && scope.premise.is_none() && written::is_zero(&link.right.term),
            )
            .with(Feature::SlipInOrder, link.sign.is_any_order())
            .with(Feature::SlipUnread, failure.written.fault_kind() == Some(FaultKind::Unsupported))
            .with(
                Feature::SlipInlineInContext,
                leans && self.survey.is_some_and(|it| !it.formula(search.site).math.display),
            );
        let is_wrong = |it: Option<usize>| it.is_some_and(|it| failure.cases[it].is_wrong);
        let mends = |down| {
            if is_wrong(failure.neighbour(down)) { -Feature::MendsAnother.cost() } else { 0.0 }
        };
        let discounts = [mends(false), mends(true)];
        let strays = self.survey.map_or_else(Vec::new, |it| it.stray_names(search.site, link));
        let room = search.limit_for(&Move::Edits(state)) - story.cost()
            + discounts[0].max(discounts[1])
            - Feature::Echoed.cost();
        // `df/dx = 0` only announces the step, however it marks the root.
        if scope.premise.is_some()
            && written::is_zero(&link.right.term)
            && matches!(link.left.term.form(), term::Form::Derivative { follows: false, .. })
        {
            return;
        }
        let counts_from_zero = scope.is_open()
            && [&link.left, &link.right].iter().any(|it| it.term.any(&mut lists_from_zero));
        let admits = |slip: Slip, oddness: i32| {
            let room = room
                - if renames(slip) && !strays.is_empty() { Feature::StrayName.cost() } else { 0.0 };
            // A factor makes no difference to an equation with zero.
            !(slip == Slip::Two
                && !is_stand_in
                && written::is_zero(&link.right.term)
                && link.left.term.terms().len() == 1)
                && (!is_stand_in || slip.is_common() || (is_derived && slip == Slip::Grouping))
                && !(slip == Slip::Number && counts_from_zero)
                // What a constant is relative to may be a guess, with which almost anything would hold.
                && (slip != Slip::Constant || !scope.is_open())
                && cost_of(slip, oddness) < room
        };
        if !admits(Slip::Sign, 0) && !admits(Slip::Symbol, 0) {
            return;
        }
        // Some number always fits, so that one does is no evidence.
        if let Some(result) = repair::worked_result(&failure, search.probe.trials.seed) {
            let story = search.states[state].story.clone().with(Feature::SlipUnknown, true);
            search.push(story, Move::Edit(state, Box::new(result)));
        }
        let discount_of = |change: &Change| {
            discounts[usize::from(change.is_in(&link.right) || scope.premise.is_some())]
        };
        let (limit, unworded) = (
            search.limit_for(&Move::Edits(state)),
            Story { features: story.features.clone(), ..Story::default() },
        );
        // Where nothing is guessed, an edit that is too dear by itself may still be one of a pair.
        let may_win = |change: &Change, hint| {
            !scope.is_open()
                || priced_change(unworded.clone(), change, hint, &failure, &strays)
                    .is_some_and(|it| it.cost() - discount_of(change) < limit)
        };
        for candidate in singles(&failure, &admits, &may_win, search.probe.trials.seed) {
            if candidate.chance == Chance::None {
                continue;
            }
            let Some(story) = priced(story.clone(), &candidate, &failure, &strays) else {
                continue;
            };
            let discount = discount_of(&candidate.changes[0]);
            let delay = order::of_single(&candidate);
            search.push_with(
                story,
                Move::Edit(state, Box::new(candidate)),
                discount,
                delay + discount,
            );
        }
    }

    /// Any edit after one that got past a fault, and the likeliest common slips with each other.
    pub fn list_pairs(&self, search: &mut Search, state: usize) {
        const AFTER_AN_ADVANCE: usize = 300;
        const PAIRED: usize = 40;
        /// So many edits are tried after each advance before any other pair.
        const HEAD_START: usize = 150;
        let failure = self.failure(search, state);
        let price = |it: Candidate| Some((priced(Story::default(), &it, &failure, &[])?, it));
        let singles = singles(&failure, &|_, _| true, &|_, _| true, search.probe.trials.seed);
        let mut singles: Vec<_> = singles.into_iter().filter_map(price).collect();
        // What the text hints at says more of a pair than the kinds of its slips do.
        let delay = |edit: &Candidate| order::by_form(edit) + order::by_place(edit);
        singles.sort_by(|a, b| delay(&a.1).total_cmp(&delay(&b.1)));
        let advances = std::mem::take(&mut search.states[state].advances);
        let advances: Vec<_> = advances.into_iter().filter_map(price).collect();
        let mut pair = |first: &(Story, Candidate), second: &(Story, Candidate), turn: usize| {
            let Some(both) = first.1.and(&second.1) else { return };
            let is_apart = !first.1.changes[0].is_in(&second.1.changes[0].side);
            let story = first.0.clone().and(&second.0).with(Feature::SlipTwice, true);
            let story = story.with(Feature::SlipElsewhere, is_apart);
            let delay = turn as f32 - story.cost();
            search.push_with(story, Move::Edit(state, Box::new(both)), 0.0, delay);
        };
        for first in &advances {
            for (place, second) in singles.iter().enumerate().take(AFTER_AN_ADVANCE) {
                pair(first, second, place);
            }
        }
        singles.retain(|it| it.1.changes[0].typo.slip.is_common());
        for (place, second) in singles.iter().enumerate().take(PAIRED) {
            singles[..place].iter().for_each(|first| pair(first, second, HEAD_START + place));
        }
    }

    pub fn try_edit(&self, search: &mut Search, state: usize, candidate: &Candidate, story: Story) {
        const MOST_ADVANCES: usize = 5;
        let (written, current) = (self.written(state), &self.states[state]);
        let changes: Vec<_> = self.settled.iter().chain(&candidate.changes).collect();
        let (link, scope) = repair::edited(&written.link, &written.scope, &changes);
        let is_promising = candidate.hint.is_suggested || !current.fails();
        let depth = match scope.is_open() && candidate.chance != Chance::Good {
            true => Depth::Quick(if is_promising { 4 } else { 2 }),
            false => Depth::QUICK,
        };
        let edited = search.probe.ask(&link, &scope, depth);
        if !edited.holds() {
            let advances = &mut search.states[state].advances;
            if advances.len() < MOST_ADVANCES && gets_past_the_fault(current, candidate, &edited) {
                advances.push(candidate.clone());
            }
            return;
        }
        let is_known = |end: &End| matches!(end, End::Mended(_, known) if known.covers(candidate));
        if search.told.iter().any(|it| is_known(&it.end) && it.cost() <= story.cost() + 1.0) {
            return;
        }
        // Asking the other links is never cut short, since what an edit breaks may be what clears the link.
        let budget = search.probe.budget;
        let failure = self.failure(search, state);
        let repair = Repair::new(&failure, candidate.changes.clone(), edited, &mut search.probe);
        search.probe.budget = budget;
        search.probe.budget.spend(FOR_EDITS.0 / 12);

        let names = |link: &Link| written::variables([&link.left, &link.right]).len();
        let drops_a_name = matches!(repair.slip(), Slip::Symbol | Slip::Factor | Slip::Term)
            && !story.has(Feature::StrayName)
            && !repair.loses_a_name
            && names(&repair.mended.link) < names(&written.link);
        let oddities =
            |link: &Link| written::oddities(&link.left.term) + written::oddities(&link.right.term);
        let is_odd =
            !search.is_malformed() && oddities(&repair.mended.link) > oddities(&written.link);
        let is_unread = written.fault_kind() == Some(FaultKind::Unsupported);
        let restates = self.survey.is_some_and(|it| it.defined_here(search.site).is_some());
        let is_empty = search.vanishes(&repair.mended, true);

        let story = story
            .with(
                Feature::MendsAnother,
                repair.mends > 0 && !is_unread && !(restates && repair.changes[0].in_definition),
            )
            .times(Feature::Carried, repair.carried.min(3) as f32)
            .with(Feature::BreaksAnother, repair.breaks > 0)
            .with(
                Feature::SameText,
                repair.is_trivial && search.states[state].flaw_if_false.is_none(),
            )
            .with(Feature::LosesAName, repair.loses_a_name)
            .with(Feature::WritesAnOddity, is_odd)
            .with(Feature::DropsAName, drops_a_name)
            .with(Feature::BothZero, is_empty);
        search.tell(story, End::Mended(state, Box::new(repair)));
        search.confirm_repairs(Checked::InFull, 1, search.winning_limit());
    }
}

/// The edits of one slip, the plainest first.
fn singles(
    failure: &Failure,
    admits: &dyn Fn(Slip, i32) -> bool,
    may_win: &dyn Fn(&Change, Hint) -> bool,
    seed: u64,
) -> Vec<Candidate> {
    let mut edits = repair::singles(failure, admits, cost_of, may_win, seed);
    edits.sort_by(|a, b| order::by_form(a).total_cmp(&order::by_form(b)));
    edits
}

fn gets_past_the_fault(faulty: &Probed, candidate: &Candidate, edited: &Probed) -> bool {
    let Some(fault) = faulty.fault_kind() else { return false };
    let is_renaming =
        matches!(candidate.changes[0].typo.slip, Slip::Decoration | Slip::Index | Slip::Symbol);
    let is_further = |other| {
        matches!(other, FaultKind::Shape | FaultKind::Undeclared)
            && fault != FaultKind::Shape
            && (other != fault || (is_renaming && edited.progress() > faulty.progress()))
    };
    edited.fails() || edited.fault_kind().is_some_and(is_further)
}

fn renames(slip: Slip) -> bool {
    matches!(slip, Slip::Symbol | Slip::Decoration | Slip::Index | Slip::Factor)
}

/// The story with how much there is in the link that must fit.
fn sized(story: Story, failure: &Failure) -> Story {
    let link = failure.link();
    let premise = failure.scope().premise.iter().flat_map(|it| [&it.left, &it.right]);
    let is_named =
        [&link.left, &link.right].iter().any(|side| written::on_line(&side.term).len() <= 2);
    let bodies = failure.definitions.iter().take(usize::from(is_named));
    let size: usize = [&link.left, &link.right]
        .into_iter()
        .chain(premise)
        .chain(bodies)
        .map(|it| written::size(&it.term))
        .sum();
    let length = (size as f32 / USUAL_SIZE).ln();
    story.times(Feature::Shortness, -length).times(Feature::Length, length.min(2.0))
}

fn cost_of(slip: Slip, oddness: i32) -> f32 {
    feature_of(slip).cost() + Feature::SlipUnusual.cost() * oddness.max(0) as f32
}

fn feature_of(slip: Slip) -> Feature {
    match slip {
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
        Slip::Constant => Feature::SlipConstant,
    }
}

fn priced(
    story: Story,
    candidate: &Candidate,
    failure: &Failure,
    strays: &[(Name, Side)],
) -> Option<Story> {
    let is_twice = candidate.slips() > 1;
    let story = priced_change(story, &candidate.changes[0], candidate.hint, failure, strays)?
        .with(Feature::SlipTwice, is_twice)
        .with(Feature::SlipEverywhere, !is_twice && candidate.changes.len() > 1)
        .with(Feature::SlipVouched, candidate.is_vouched && !failure.scope().is_open());
    Some(story)
}

/// The least that any candidate costs which starts with this change.
fn priced_change(
    story: Story,
    first: &Change,
    hint: Hint,
    failure: &Failure,
    strays: &[(Name, Side)],
) -> Option<Story> {
    let link = failure.link();
    // In a document a lone name may be being defined, and a remainder be meant loosely.
    let is_open = failure.scope().is_open();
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
        .with(feature_of(first.typo.slip), true)
        .times(Feature::SlipUnusual, first.typo.oddness as f32)
        // The odder an edit of an inequality, the likelier that it only loosens it.
        .times(
            Feature::SlipUnusual,
            if is_open && link.sign.is_any_order() { first.typo.oddness as f32 } else { 0.0 },
        )
        .with(Feature::SlipOnTheLeft, first.is_in(&link.left))
        .with(Feature::SlipElsewhere, !is_own)
        .with(Feature::SlipInLoneName, is_open && changes_a_lone_name(first))
        .with(Feature::SlipInRemainder, is_open && is_in_a_remainder(first))
        .with(Feature::Echoed, hint.is_echoed)
        .with(Feature::StrayName, renames(first.typo.slip) && removes_stray(first, strays));
    Some(story)
}

/// Whether the side is one name, or the edit is at the name of a side such as `y[2]`.
fn changes_a_lone_name(change: &Change) -> bool {
    match change.side.term.factors() {
        [name] => Name::of(name).is_some(),
        [name, _] if written::is_call(&change.side.term) => {
            change.typo.footprint().any(|span| span.start <= name.span().end)
        }
        _ => false,
    }
}

fn is_in_a_remainder(change: &Change) -> bool {
    change.side.term.terms().iter().map(|term| term.signed().1).any(|unsigned| {
        notation::order_at(unsigned).is_some()
            && unsigned.span().range().contains(&change.typo.site.start)
    })
}

fn removes_stray(change: &Change, strays: &[(Name, Side)]) -> bool {
    let is_inside = |stray: &Side| {
        change
            .typo
            .footprint()
            .any(|span| span.start < stray.span.end && stray.span.start < span.end)
    };
    strays.iter().any(|(_, stray)| {
        std::sync::Arc::ptr_eq(&stray.snippet, &change.side.snippet) && is_inside(stray)
    })
}
