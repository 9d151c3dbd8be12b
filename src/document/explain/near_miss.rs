//! An equation that is one small edit from an identity, or from a consequence of what is in force,
//! is seldom meant as it stands, whatever words lead into it. That is so only where the mended link
//! says something: a copy with a change is how authors write a symmetry, a variant or another case.

use super::costs::Feature;
use super::form::Form;
use super::search::{Others, Search, State};
use super::story::{End, Story, Told};
use crate::alphabet::Sign;

use crate::lower::Reading;
use crate::repair::{Checked, Repair, Slip, is_same_side};
use crate::term::{self, Link, Name, Side, Term, written};

/// With fewer symbols in the edited side, or in all that is compared, an edit fits by chance.
const LEAST_EDITED: usize = 2;
const LEAST_COMPARED: usize = 8;
/// The rows of a system are often one edit apart, so a step that nothing leads into needs more.
const LEAST_IN_A_BARE_STEP: usize = 24;

impl Search<'_> {
    /// Notes which of the states could be near misses.
    pub fn look_for_near_misses(&mut self, states: &[usize], (cases, index): Others) {
        const OTHER_ROLES: [Feature; 6] = [
            Feature::PositAsked,
            Feature::Denied,
            Feature::Symmetry,
            Feature::Renames,
            Feature::OrdersOfGrowth,
            Feature::UnstatedConvention,
        ];
        const UNSURE: [Feature; 4] =
            [Feature::UseValue, Feature::UseSuperseded, Feature::UseClosed, Feature::FollowOlder];
        let has_other_role =
            self.told.iter().any(|told| OTHER_ROLES.into_iter().any(|it| told.story.has(it)));
        // An equation that is then solved was not meant as an identity.
        let is_solved = cases.get(index + 1).is_some_and(|next| {
            let premise = next.probed.scope.premise.as_ref();
            next.probed.holds() && premise.is_some_and(|it| is_same_side(&it.left, &self.link.left))
        });
        let is_zero =
            [&self.link.left, &self.link.right].iter().any(|it| written::is_zero(&it.term));
        // A defined function is often put beside an equation that it is not meant to solve.
        let is_equation = is_solved
            || self.told.iter().any(|it| {
                it.story.has(Feature::PositDifferential) || it.story.has(Feature::PositTied)
            });
        let may_be_near = |state: &usize| {
            let State { fitted, story, .. } = &self.states[*state];
            let (form, is_step) = (Form::of(&fitted.probed), story.has(Feature::Follow));
            // Many edits make a side vanish.
            let is_close = (is_step || (form.has_symbols && !is_zero))
                && fitted.probed.fails()
                && form.lost.len() + form.new.len() <= 1;
            // `m_2 = …` under `m_1 = …` is the next of a list, and no step.
            let premise = fitted.probed.scope.premise.as_ref();
            let names = premise.and_then(|it| {
                written::lone_name(&it.left.term).zip(written::lone_name(&self.link.left.term))
            });
            let is_solved_for = |own: &Name| {
                premise.is_some_and(|it| written::variables([&it.right]).contains(own))
            };
            (is_close || (is_step && fitted.is_misshapen()))
                && names.is_none_or(|(before, own)| before == own || is_solved_for(&own))
                && (is_step || !is_equation)
                && !UNSURE.into_iter().any(|it| story.has(it))
        };
        if self.link.sign == Sign::Equal && !has_other_role {
            self.near = states.iter().copied().filter(may_be_near).collect();
            self.near_limit = self.excuse_for_a_near_miss();
        }
    }

    /// What the cheapest innocent story would cost beside a near miss.
    fn excuse_for_a_near_miss(&self) -> f32 {
        let innocent = self.told.iter().filter(|it| !it.is_slip());
        let cost = |told: &Told| match gives_way(told) {
            true => beside_a_near_miss(told.story.clone()).cost(),
            false => told.cost(),
        };
        innocent.map(cost).fold(f32::INFINITY, f32::min)
    }

    /// Makes the stories dearer that leave the link unchecked, if its best repair is a near miss.
    pub fn weigh_near_miss(&mut self) {
        let mended = self.told.iter().filter(|it| matches!(it.end, End::Mended(..)));
        let best = mended.min_by(|a, b| a.cost().total_cmp(&b.cost()));
        let Some(Told { story, end: End::Mended(state, repair) }) = best else { return };
        if !(repair.checked > Checked::Quickly
            && self.near.contains(state)
            && self.is_no_accident(*state, repair, story))
        {
            return;
        }
        for told in self.told.iter_mut().filter(|it| gives_way(it)) {
            told.story = beside_a_near_miss(std::mem::take(&mut told.story));
        }
    }

    fn is_no_accident(&self, state: usize, repair: &Repair, story: &Story) -> bool {
        const ACCIDENTS: [Feature; 9] = [
            Feature::SameText,
            Feature::BothZero,
            Feature::LosesAName,
            Feature::DropsAName,
            Feature::WritesAnOddity,
            Feature::SlipTwice,
            Feature::SlipToZero,
            Feature::SlipInLoneName,
            Feature::SlipUnknown,
        ];
        let (form, mended) = (Form::of(&self.states[state].fitted.probed), &repair.mended);
        let sides = [&mended.link.left, &mended.link.right];
        let premise = mended.scope.premise.as_ref().map(|it| [&it.left, &it.right]);
        let bodies = mended
            .reading()
            .iter()
            .flat_map(|it| &it.definitions)
            .map(|it| &it.body)
            .collect::<Vec<_>>();
        let is_copy = |own: &Side, other: &Side| symbols(&own.term) == symbols(&other.term);
        let says_nothing = match premise {
            Some(before) => {
                let repeats = |own: &&Side| before.iter().any(|it| is_copy(own, it));
                sides.iter().all(repeats)
            }
            None => {
                is_copy(sides[0], sides[1])
                    || bodies.iter().any(|body| sides.iter().any(|it| is_copy(it, body)))
            }
        };
        let compared = sides.into_iter().chain(premise.into_iter().flatten()).chain(bodies);
        let is_led_into = |it: &Told| it.story.has(Feature::StepImplied);
        let is_next_step = premise.is_some_and(|before| {
            self.told.iter().any(is_led_into) || isolates(before, &self.link)
        });
        let least =
            if premise.is_some() && !is_next_step { LEAST_IN_A_BARE_STEP } else { LEAST_COMPARED };
        let is_loose_step = premise.is_some()
            && [Feature::SlipInlineInContext, Feature::UseOuter, Feature::UseEarlier]
                .into_iter()
                .any(|it| story.has(it));
        !says_nothing
            && !is_loose_step
            && is_telling(repair, story, &form)
            && !ACCIDENTS.into_iter().any(|it| story.has(it))
            && [&self.link.left, &self.link.right].iter().any(|it| repair.changes[0].is_in(it))
            && (is_next_step || written::size(&repair.changes[0].side.term) >= LEAST_EDITED)
            && (compared.map(|it| written::size(&it.term)).sum::<usize>() >= least
                || premise.is_some_and(|before| isolates(before, &self.link)))
    }
}

/// Whether the link has moved a term or a factor away from the one unknown of the equation before.
fn isolates([left, right]: [&Side; 2], link: &Link) -> bool {
    let (before, now) = (left.term.terms(), link.left.term.terms());
    let is_kept = |term: &Term| before.iter().any(|it| it.signed().1 == term.signed().1);
    let is_freed =
        before.len() == 1 && left.term.factors().len() > 1 && Name::of(&link.left.term).is_some();
    written::variables([left, right, &link.left, &link.right]).len() == 1
        && (is_freed || (now.len() < before.len() && now.iter().all(is_kept)))
}

/// Whether the story only says that the link is no claim, or that it rests on something unknown.
fn gives_way(told: &Told) -> bool {
    [Feature::DefineNew, Feature::DefineAgain, Feature::Posit, Feature::Unstated]
        .into_iter()
        .any(|it| told.story.has(it))
}

/// Whether so few edits of this kind could mend the link that one which does is no accident.
fn is_telling(repair: &Repair, story: &Story, form: &Form) -> bool {
    let (typo, mended) = (&repair.changes[0].typo, &repair.mended);
    let has_matrices = mended.reading().is_none_or(|Reading { arena, claim, .. }| {
        arena.reachable(&[claim.left, claim.right]).into_iter().any(|id| !arena.is_scalar(id))
    });
    let is_balanced = form.lost.is_empty() && form.new.is_empty();
    let is_result = !story.has(Feature::SlipOnTheLeft);
    match typo.slip {
        Slip::Sign | Slip::Square | Slip::Two => is_balanced && (is_result || !form.is_abstract),
        // What is not written out is often taken to be independent, symmetric or the like.
        _ if form.is_abstract => false,
        Slip::Number | Slip::Transpose | Slip::MatrixSquare => is_balanced,
        // Between matrices another order often holds for a reason that is not stated.
        Slip::Order => is_balanced && !has_matrices,

        // Beside another formula, another name makes another statement.
        Slip::Decoration | Slip::Index | Slip::Symbol => {
            let stands_alone = mended.scope.found.is_empty() && mended.scope.premise.is_none();
            typo.oddness <= 0 && (story.has(Feature::StrayName) || (stands_alone && is_balanced))
        }
        Slip::Factor => is_result && (form.new.is_empty() || story.has(Feature::StrayName)),
        Slip::Term => is_result && is_balanced && !has_matrices,
        Slip::Inverse
        | Slip::Unbalanced
        | Slip::Exchange
        | Slip::Grouping
        | Slip::Operator
        | Slip::Constant => false,
    }
}

/// The story without what only the wording said for it.
fn beside_a_near_miss(mut story: Story) -> Story {
    let is_step = story.has(Feature::StepSameNames);
    story.features.retain(|(feature, _)| match feature {
        Feature::PositCued | Feature::DefineAnnounced => false,
        Feature::PositDifferential | Feature::PositValue => !is_step,
        _ => true,
    });
    story.with(Feature::NearMiss, true)
}

/// The names and numbers that are written, in no order.
fn symbols(term: &Term) -> Vec<(u128, u128)> {
    let mut found = Vec::new();
    term.any(&mut |it| {
        let is_symbol = matches!(it.form(), term::Form::Name(_) | term::Form::Number(_));
        found.extend((is_symbol && !it.is_transpose()).then(|| it.identity()));
        false
    });
    found.sort_unstable();
    found
}
