//! The verdict is read from the cheapest story, and from its margin over the cheapest that would
//! give another.

use super::costs::{CERTAIN, Feature, MARGIN, RIVAL, SAFE_MARGIN};
use super::flaws::Flaw;
use super::search::Search;
use super::story::{End, Story, Told};
use crate::assumption::Assumption;
use crate::finding::{self, Cause};
use crate::infer::{Fault, FaultKind};
use crate::lower;
use crate::probe::Probed;
use crate::repair::{Checked, Diagnosis, Repair};
use crate::term::Side;

/// How many repairs a link is offered.
const MAX_REPAIRS: usize = 4;

/// What became of one link.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The reading that the conclusion is about.
    pub probed: Probed,
    pub conclusion: Conclusion,
    pub given: Vec<finding::Given>,
    /// A directive makes it a claim, and a failure of it is to be believed.
    pub is_claimed: bool,
    /// It is unchecked, and such a directive would have it reported.
    pub fails_if_claimed: bool,
    /// It is taken to define a name, but could be a step from the equation before.
    pub may_be_step: bool,
    pub assumptions: Vec<Assumption>,
    /// What was guessed beside the kinds.
    pub guesses: Vec<String>,
    pub notes: Vec<String>,
    /// The winning story, and its nearest rival.
    pub stories: Vec<finding::Story>,
    /// What a search panicked with.
    pub bug: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Conclusion {
    Holds,
    Defines {
        name: String,
        is_anew: bool,
    },
    Unchecked(Cause),
    Wrong {
        /// Nothing was guessed, not even that the link is a claim.
        is_certain: bool,
        diagnosis: Box<Diagnosis>,
        flaw: Option<Box<Flaw>>,
    },
}

impl Explanation {
    pub fn new(probed: Probed, conclusion: Conclusion) -> Self {
        let (assumptions, guesses, notes) = (probed.assumptions().to_vec(), Vec::new(), Vec::new());
        Self {
            probed,
            conclusion,
            assumptions,
            guesses,
            notes,
            stories: Vec::new(),
            bug: None,
            given: Vec::new(),
            is_claimed: false,
            fails_if_claimed: false,
            may_be_step: false,
        }
    }

    /// Of a link for which no story is weighed, and nothing is to be reported.
    pub fn of_unrefuted(probed: &Probed) -> Self {
        let conclusion =
            if probed.holds() { Conclusion::Holds } else { Conclusion::Unchecked(probed.cause()) };
        Self::new(probed.clone(), conclusion)
    }

    pub fn diagnosis(&self) -> Option<&Diagnosis> {
        match &self.conclusion {
            Conclusion::Wrong { diagnosis, .. } => Some(diagnosis),
            _ => None,
        }
    }

    pub fn best_repair(&self) -> Option<&Repair> {
        self.diagnosis()?.repairs.first()
    }
}

impl Search<'_> {
    /// `is_asked` says that the user put this link forward as a claim.
    pub fn conclude(mut self, likeliest: &Probed, is_asked: bool) -> Explanation {
        if self.is_guessing() {
            self.weigh_crowd();
        }
        // The search is over, and the repair that wins is to be reported.
        self.confirm_repairs(Checked::AsTyped, 1, self.winning_limit());
        let is_misfit = self.held().is_none() && misfits_as_declared(likeliest);
        // A definition that fails a test of its own is reported only with a repair.
        let has_stand_in = self.states.iter().any(|it| it.flaw_if_false.is_some());
        if self.held().is_none()
            && ((likeliest.fails() && !has_stand_in) || self.is_plainly_wrong(likeliest))
        {
            self.tell(
                Story::of(Feature::SlipUnknown).saying("the author slipped".into()),
                End::Wrong,
            );
        }
        let cheapest = |search: &Self| {
            search.best(false).filter(|_| !is_misfit).map_or(f32::INFINITY, Told::cost)
        };
        // A near miss is reason for an alarm, but neither for a refutation nor for a safe fix.
        let plain_excuse = cheapest(&self);
        self.weigh_near_miss();
        let (innocent, slip, excuse) =
            (self.best(false).cloned(), self.best(true).cloned(), cheapest(&self));
        // Nor does it speak for a slip that has no repair.
        let slip = match slip {
            Some(Told { end: End::Wrong, .. }) if excuse > plain_excuse => self
                .told
                .iter()
                .filter(|it| matches!(it.end, End::Mended(..)))
                .min_by(|a, b| a.cost().total_cmp(&b.cost()))
                .cloned(),
            slip => slip,
        };
        let margin = slip.as_ref().map_or(f32::NEG_INFINITY, |it| excuse - it.cost());
        let mut explanation = match (&innocent, &slip) {
            (_, Some(slip)) if margin >= MARGIN => {
                self.wrong(slip, likeliest, plain_excuse, is_asked)
            }
            (Some(innocent), Some(slip))
                if margin > 0.0
                    && !matches!(slip.end, End::Wrong)
                    && !matches!(innocent.end, End::Holds(_)) =>
            {
                let [innocent, slip] =
                    [innocent, slip].map(|it| it.moves().pop().unwrap_or_default());
                Explanation::new(
                    likeliest.clone(),
                    Conclusion::Unchecked(Cause::CloseCall { innocent, slip }),
                )
            }
            (Some(innocent), _) => innocent_end(innocent, likeliest),
            (None, _) => {
                Explanation::new(likeliest.clone(), Conclusion::Unchecked(likeliest.cause()))
            }
        };
        // Where no slip came near, the rival is the next innocent story.
        let next = self.told.iter().filter(|it| !it.is_slip() && it.cost() > excuse);
        let next = next.min_by(|a, b| a.cost().total_cmp(&b.cost()));
        explanation.stories =
            innocent.iter().chain(slip.as_ref().or(next)).map(Told::shown).collect();
        explanation.stories.sort_by(|a, b| a.cost.total_cmp(&b.cost));
        if matches!(explanation.conclusion, Conclusion::Holds) {
            explanation.assumptions.append(&mut self.only_tried);
            explanation.assumptions.extend(explanation.probed.provisos());
        }
        Explanation { guesses: self.guesses, bug: self.probe.bug, ..explanation }
    }

    /// Where edits of many unrelated kinds each make a link hold, they do so by chance.
    fn weigh_crowd(&mut self) {
        if self.crowd() > 0 && self.repairs().any(|(_, it)| it.checked > Checked::Quickly) {
            // A repair may win, and quick checks alone must not count against it.
            self.confirm_repairs(Checked::InFull, usize::MAX, f32::INFINITY);
        }
        let crowd = self.crowd() as f32;
        // Any bound can be loosened in many ways. One that fails under its hypotheses is still wrong.
        let is_bound =
            |it: &Told| it.story.has(Feature::SlipInOrder) && it.story.has(Feature::UseCondition);
        for told in
            self.told.iter_mut().filter(|it| matches!(it.end, End::Mended(..)) && !is_bound(it))
        {
            told.story = std::mem::take(&mut told.story).times(Feature::ManyRepairs, crowd);
        }
    }

    fn crowd(&self) -> usize {
        let mut slips: Vec<_> = self.repairs().map(|(_, it)| it.slip()).collect();
        slips.sort_unstable();
        slips.dedup();
        slips.len().saturating_sub(2).min(4)
    }

    fn repairs(&self) -> impl Iterator<Item = (f32, &Repair)> {
        self.told.iter().filter_map(|told| match &told.end {
            End::Mended(_, repair) => Some((told.cost(), &**repair)),
            _ => None,
        })
    }

    fn wrong(
        &mut self,
        slip: &Told,
        likeliest: &Probed,
        excuse: f32,
        is_asked: bool,
    ) -> Explanation {
        if slip.story.has(Feature::SlipDirection) || slip.story.has(Feature::SlipDenied) {
            // A dearer edit that happens to fit would only mislead.
            self.told.retain(|it| !matches!(it.end, End::Mended(..)));
        }
        let state = match slip.end {
            End::Mended(state, _) if !self.is_sure_of(likeliest, excuse, is_asked) => {
                Some(&self.states[state])
            }
            _ => None,
        };
        let flaw_if_false = state.and_then(|it| it.flaw_if_false.clone());
        let mut probed = state.map_or(likeliest, |it| &it.fitted.probed).clone();
        if probed.fails() {
            probed = self.probe.verdict(&probed.link, &probed.scope);
        }
        let is_certain = self.is_sure_of(&probed, excuse, is_asked);
        let gap = if flaw_if_false.is_some() {
            Diagnosis::default()
        } else {
            Diagnosis::of_gap(&probed, &mut self.probe)
        };
        let diagnosis = self.with_repairs(gap, is_certain, excuse);
        let flaw = match &slip.end {
            End::Flawed(flaw) if diagnosis.repairs.is_empty() && !is_certain => Some(flaw.clone()),
            End::Mended(_, repair) if let Some(kind) = flaw_if_false.filter(|_| probed.fails()) => {
                Some(Box::new(Flaw { kind, place: repair.changes[0].place() }))
            }
            _ => None,
        };
        Explanation::new(
            probed,
            Conclusion::Wrong { is_certain, diagnosis: Box::new(diagnosis), flaw },
        )
    }

    /// The diagnosis with the best repairs, and how far the first can be trusted. `excuse` is the
    /// cost of the cheapest innocent story.
    fn with_repairs(
        &mut self,
        mut diagnosis: Diagnosis,
        is_certain: bool,
        excuse: f32,
    ) -> Diagnosis {
        self.confirm_repairs(Checked::AsTyped, MAX_REPAIRS, f32::INFINITY);
        diagnosis.skips_next_row = self.skips_next_row;
        let mut repairs: Vec<_> = self.repairs().collect();
        repairs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mended = self.told.iter().filter(|it| matches!(it.end, End::Mended(..)));
        let (Some(((cost, best), others)), Some(Told { story, end: End::Mended(state, _) })) =
            (repairs.split_first(), mended.min_by(|a, b| a.cost().total_cmp(&b.cost())))
        else {
            return diagnosis;
        };
        let is_rival = |(other, it): &(f32, &Repair)| {
            let is_as_good =
                it.mends >= best.mends && it.slip().is_common() >= best.slip().is_common();
            *other < cost + self.rivalry()
                && !it.changes[0].is_in(&best.changes[0].side)
                && (is_as_good || self.is_guessing())
        };
        let is_twin = |(other, it): &(f32, &Repair)| {
            *other < cost + RIVAL / 2.0
                && it.changes[0].place().range != best.changes[0].place().range
        };
        let is_common = is_certain && best.slip().is_common();
        let is_plainly_unread = !self.is_guessing() && !self.states[*state].fitted.probed.fails();
        let is_likely = is_common
            || best.mends > 0
            || self.skips_next_row
            || (is_plainly_unread && others.is_empty());
        // A definition that can be read is given, as a chain's first side is.
        let edits_the_given =
            best.changes.iter().any(|it| it.in_definition) && !(is_plainly_unread && is_common);
        // Without guesses all repairs of one side come to the same value.
        let is_trusted = is_likely
            && !edits_the_given
            && (is_certain || (is_plain_slip(story) && best.carried == 0))
            && !(self.is_guessing() && others.iter().any(is_twin))
            && story.assumptions.is_empty()
            && !story.has(Feature::SlipUnknown)
            && excuse - cost >= SAFE_MARGIN;
        diagnosis.is_contested = others.iter().any(is_rival) || best.may_follow_a_slip;
        diagnosis.is_safe = is_trusted
            && !story.has(Feature::SlipTwice)
            && best.is_harmless()
            && !diagnosis.is_contested;
        for &(_, repair) in repairs.iter().take(MAX_REPAIRS) {
            let is_new = diagnosis.repairs.iter().all(|known| {
                known.changes[0].key() != repair.changes[0].key()
                    || !known.changes[0].collides_with(&repair.changes[0])
            });
            diagnosis.repairs.extend(is_new.then(|| repair.clone()));
        }
        diagnosis
    }

    /// Whether no story could excuse the link.
    fn is_plainly_wrong(&self, probed: &Probed) -> bool {
        !self.is_guessing() || self.is_malformed() || misfits_as_declared(probed)
    }

    /// Whether the failure rests on no guess: of kinds, of definitions, or of the link's role.
    fn is_sure_of(&self, probed: &Probed, excuse: f32, is_asked: bool) -> bool {
        if self.is_plainly_wrong(probed) {
            return true;
        }
        let is_plain = |story: &Story| {
            story.features.iter().all(|(it, _)| {
                matches!(
                    it,
                    Feature::UseNear
                        | Feature::UseWhere
                        | Feature::UseCited
                        | Feature::UseOuter
                        | Feature::UseEarlier
                )
            })
        };
        let state = self.likeliest_states(1).first().map(|&it| &self.states[it]);
        let is_declared = match probed.reading() {
            Some(reading) => {
                probed.fails()
                    && reading.guessed.is_empty()
                    && reading.confirm_only.is_none()
                    && !reading.is_shifted
            }
            None => probed.fault_kind() == Some(FaultKind::Shape) && probed.asked().is_empty(),
        };
        is_declared
            && (is_asked || probed.scope.has_declarations())
            && excuse >= CERTAIN
            && self.guesses.is_empty()
            && self.doubted.is_empty()
            && self.unread.is_none()
            && state.is_some_and(|it| is_plain(&it.story))
    }
}

/// A slip that has one natural repair, in a formula too long to fit by chance.
fn is_plain_slip(story: &Story) -> bool {
    let is_loose = [
        Feature::SlipFactor,
        Feature::SlipTerm,
        Feature::SlipSymbol,
        Feature::SlipOperator,
        Feature::SlipGrouping,
        Feature::SlipEverywhere,
        Feature::Reread,
        Feature::Rekind,
    ];
    let shortness: f32 =
        story.features.iter().filter(|it| it.0 == Feature::Shortness).map(|it| it.1).sum();
    !is_loose.into_iter().any(|it| story.has(it)) && shortness < 0.5
}

fn innocent_end(told: &Told, likeliest: &Probed) -> Explanation {
    let conclusion = match &told.end {
        End::Holds(_) if told.story.has(Feature::BothZero) => {
            Conclusion::Unchecked(Cause::BothZero)
        }
        End::Holds(held) => {
            let assumptions = told.story.assumptions.clone();
            return Explanation {
                assumptions,
                ..Explanation::new(held.probed.clone(), Conclusion::Holds)
            };
        }
        End::Defines { name, is_anew } => {
            Conclusion::Defines { name: name.clone(), is_anew: *is_anew }
        }
        End::Unchecked(cause) => Conclusion::Unchecked(cause.clone()),
        End::Mended(..) | End::Flawed(_) | End::Wrong => Conclusion::Unchecked(likeliest.cause()),
    };
    let may_be_step = matches!(conclusion, Conclusion::Defines { .. })
        && [Feature::StepSameNames, Feature::StepImplied].into_iter().all(|it| told.story.has(it));
    let assumptions = Vec::new();
    Explanation { assumptions, may_be_step, ..Explanation::new(likeliest.clone(), conclusion) }
}

/// Whether shapes clash within one side, without any guess.
fn misfits_as_declared(probed: &Probed) -> bool {
    if !probed.scope.has_declarations() || probed.fault_kind() != Some(FaultKind::Shape) {
        return false;
    }
    let mut closed = probed.scope.clone();
    closed.guesser = None;
    let is_misshapen = |side: &Side| {
        let is_inside = |fault: &Fault| side.place().range.contains(&fault.place.range.start);
        lower::read_expression(side, &closed)
            .is_err_and(|it| it.kind == FaultKind::Shape && is_inside(&it))
    };
    [&probed.link.left, &probed.link.right].into_iter().any(is_misshapen)
}
