//! The stories that leave a link unchecked: it defines a name, posits an equation, or rests on a
//! fact that was not found.

use super::costs::Feature;
use super::form::{Form, has_remark, may_be_conventional};
use super::search::{Others, Search, State};
use super::story::{End, Story};
use crate::alphabet::{Operator, Sign};
use crate::document::fitting::Fitted;
use crate::document::survey::Survey;
use crate::facts::definitions::Strength;
use crate::facts::dependencies::MOST_REACHED;
use crate::facts::voices::Voice;
use crate::facts::{Definition, Fact};
use crate::finding::{Cause, Statement};
use crate::infer::FaultKind;
use crate::obstacle::Obstacle;
use crate::outline::{Cue, Cues};
use crate::probe::Outcome;
use crate::term::assumed::is_about_chance;
use crate::term::{self, Head, Name, Side, statistics, written};

impl Search<'_> {
    pub fn is_malformed(&self) -> bool {
        self.states
            .first()
            .is_some_and(|it| it.fitted.probed.fault_kind() == Some(FaultKind::Malformed))
    }

    /// The states in which the link comes nearest to being a claim that fails, the likeliest first.
    pub fn likeliest_states(&self, most: usize) -> Vec<usize> {
        let oddness = |State { fitted, story, misfit, .. }: &State| {
            let probed = &fitted.probed;
            let misfit = misfit.get_or_init(|| match probed.outcome() {
                Outcome::Fails { .. } => {
                    let form = Form::of(probed);
                    let loose = (form.lost.len() + form.new.len()).min(3) as f32;
                    1.2 * loose + f32::from(u8::from(form.is_abstract))
                        - f32::from(u8::from(form.is_declared))
                }
                Outcome::Undecided { cause: Cause::Rounded, .. } => -1.0,
                _ if self.link.sign.is_any_order() && probed.is_unproved() => -1.0,
                Outcome::Faulty(FaultKind::Shape) if probed.asked().is_empty() => -1.0,
                Outcome::Undecided { .. } | Outcome::Broken(_) | Outcome::Holds { .. } => 4.0,
                Outcome::Faulty(FaultKind::Shape) => 5.0,
                Outcome::Faulty(_) => 7.0,
            });
            // With more of its definitions a link is likelier as it was meant, as is an inequality with its hypotheses.
            let assumed = probed.scope.assumed.iter().filter(|it| !is_about_chance(&it.term));
            let facts = probed.scope.conditions.len() + assumed.count();
            let facts = if self.link.sign.is_any_order() && (probed.fails() || probed.is_unproved())
            {
                facts.min(4)
            } else {
                0
            };
            story.cost() + misfit
                - 0.3 * probed.scope.found.len().min(4) as f32
                - 1.1 * facts as f32
        };
        let mut states: Vec<_> = self
            .states
            .iter()
            .take_while(|it| it.flaw_if_false.is_none())
            .map(oddness)
            .zip(0..)
            .collect();
        states.sort_by(|a, b| a.0.total_cmp(&b.0));
        states.into_iter().take(most).map(|(_, state)| state).collect()
    }

    /// Whether the link was meant to hold, as far as can be told without its neighbours.
    pub fn may_be_claim(&self, survey: &Survey) -> bool {
        !self.premises.is_empty()
            || self.is_malformed()
            || survey.defined_here(self.site).is_none_or(|own| self.knows(own))
    }

    /// Whether one letter names two functions, as in `x(kT) = x[k]` and `G(z) = G(s)|_{s = …}`.
    pub fn renames(&self) -> bool {
        let (left, right) = (&self.link.left.term, &self.link.right.term);
        let right = match (right.form(), right.children()) {
            (term::Form::Evaluated, [body, point, end])
                if end.is_empty() && point.pieces().len() > 1 =>
            {
                body
            }
            _ => right,
        };
        written::is_call(left) && written::is_call(right) && left.factors()[0] == right.factors()[0]
    }

    pub fn excuse(&mut self, survey: &Survey, others: Others) {
        let Some(&state) = self.likeliest_states(1).first() else { return };
        let probed = self.states[state].fitted.probed.clone();
        let (mut form, own) = (Form::of(&probed), survey.defined_here(self.site));
        if self.is_malformed() {
            return;
        }
        if own.is_none() {
            form.forget_what_cancels(&probed, &self.probe);
        }
        if self.is_cut_short && own.is_none() {
            let cause = Cause::Unreadable(Obstacle::limit(format!(
                "the definitions that it uses are past the limit of {MOST_REACHED}"
            )));
            return self.tell(Story::default(), End::Unchecked(cause));
        }
        let is_vouched =
            self.skips_next_row || holding_neighbours(others) > 0 || self.repeats_left_side(survey);
        let is_misshapen = is_vouched && self.misfits_as_stated(survey, &self.states[state].fitted);
        // Around a row that cannot be read, or is abstract, the others agree even if it is right.
        // So they do around a row that only names their value.
        let is_name = matches!(self.link.right.term.signed().1, [only] if Name::of(only).is_some());
        let is_bridged =
            self.skips_next_row && !is_name && probed.fault_kind() != Some(FaultKind::Unsupported);
        let is_plain = form.new.is_empty() && !form.is_abstract;
        if is_misshapen {
            self.tell(
                Story::of(Feature::SlipShapes).saying("the author slipped".into()),
                End::Wrong,
            );
        }
        let opens = self.site.link == 0 && !survey.chain(self.site).resumes;
        let far =
            [Feature::UseValue, Feature::UseEarlier, Feature::UseSuperseded, Feature::UseClosed];
        let uses = |it: &Feature| self.states[state].story.has(*it);
        let fails_by_itself = self.states[0].fitted.probed.is_wrong();
        let is_worked = form.has_only_numbers || opens || !fails_by_itself;
        let may_be_stale =
            far.iter().any(|it| uses(it) && (is_worked || *it != Feature::UseEarlier))
                || (form.has_only_numbers && uses(&Feature::UseOuter));
        form.has_only_numbers &= !may_be_stale;
        form.ends_a_calculation &= uses(&Feature::UseNear) && !may_be_stale;
        form.evaluates |= form.ends_a_calculation;
        // Whatever its role, a link's shapes must fit.
        let clashes = self.states[state].fitted.is_misshapen();
        let any = Story::default()
            .with(Feature::RowsAroundAgree, is_bridged && is_plain)
            .with(Feature::RowsAroundAgreeOnOtherNames, is_bridged && !is_plain)
            .with(Feature::Misshapen, is_misshapen)
            .with(Feature::ShapesClash, clashes && !is_misshapen && self.may_be_claim(survey))
            .with(Feature::MayBeStale, may_be_stale)
            .with(
                Feature::Symmetry,
                form.is_balanced
                    && !form.is_declared
                    && super::copies::are_rearranged(&self.link.left, &self.link.right, opens),
            )
            .with(
                Feature::OrdersOfGrowth,
                survey.chain(self.site).sides.iter().any(|it| written::has_growth(&it.term))
                    && !(form.is_balanced && super::form::tending(&probed).next().is_some()),
            )
            .with(Feature::Renames, self.renames())
            .with(
                Feature::Denied,
                survey.formula(self.site).cues.has(Cue::Denies)
                    || survey.facts.voices[self.site.formula] == Voice::Denied,
            );
        let step = self.as_step(survey, others);
        match own.filter(|own| !own.is_circular() && own.strength != Strength::Unknown) {
            Some(own) => {
                let is_anew = self.knows(own);
                let story = self.defining(survey, own, is_anew, &form).and(&step).and(&any);
                self.tell(story, End::Defines { name: own.spelling(), is_anew });
            }
            None => {
                let (story, statement) =
                    self.positing(survey, &form, own, holding_neighbours(others) > 0);
                let is_untried = statement == Statement::Condition && !probed.fails();
                let cause = if is_untried { probed.cause() } else { Cause::Statement(statement) };
                self.tell(story.and(&step).and(&any), End::Unchecked(cause));
            }
        }
        if self.may_be_claim(survey) {
            let context = any.with(Feature::StepContinues, step.has(Feature::StepContinues));
            self.excuse_claim(survey, state, &form, &context, others);
        }
    }

    /// The story in which the link is a claim, and right for a reason that was not found.
    pub fn excuse_claim(
        &mut self,
        survey: &Survey,
        state: usize,
        form: &Form,
        context: &Story,
        others: Others,
    ) {
        let probed = &self.states[state].fitted.probed;
        let cause = match probed.outcome() {
            Outcome::Undecided { cause: Cause::Rounded, .. } => {
                return self.tell(
                    Story::default().saying("its numbers are rounded".into()),
                    End::Unchecked(Cause::Rounded),
                );
            }
            Outcome::Fails { .. } => {
                match probed.reading().and_then(|it| it.confirm_only.clone()) {
                    Some(reason) => Cause::Abstract(reason),
                    None => Cause::Unstated { lost: form.lost.clone(), new: form.new.clone() },
                }
            }
            _ => probed.cause(),
        };
        let story = self.unstated(survey, &self.states[state], form, others);
        self.tell(story.and(context), End::Unchecked(cause));
    }

    /// Whether the shapes clash, though the text has just said what most of the symbols are.
    fn misfits_as_stated(&self, survey: &Survey, fitted: &Fitted) -> bool {
        let asked = fitted.probed.asked();
        let stated = asked.iter().filter(|name| fitted.guesses.belief(name).is_stated).count();
        // `M/A` and `\operatorname{proj}_w v` are notations of their own.
        let is_divided =
            |side: &&Side| side.term.any(&mut |it| it.operator() == Some(Operator::Slash));
        let has_blocks = |side: &&Side| side.term.any(&mut |it| it.form() == term::Form::Matrix);
        fitted.is_misshapen()
            && stated > 1
            && 2 * stated >= asked.len()
            && asked.iter().all(|name| name.stem.letter().is_some())
            && survey.formula(self.site).math.display
            && self.may_be_claim(survey)
            && ![&self.link.left, &self.link.right]
                .iter()
                .any(|side| is_divided(side) || has_blocks(side))
    }

    /// What makes the link look like a step from the equation before.
    fn as_step(&self, survey: &Survey, (cases, index): Others) -> Story {
        let is_tried = |it: &&State| {
            (it.fitted.probed.fails() || it.fitted.is_misshapen())
                && it.story.has(Feature::Follow)
                && !it.story.has(Feature::FollowOlder)
        };
        let tried = self.states.iter().filter(is_tried).min_by_key(|it| !it.fitted.probed.fails());
        let (Some(state), Some(&from)) = (tried, self.premises.first()) else {
            return Story::default();
        };
        let (formula, chain) = (survey.formula(self.site), survey.chain(self.site));
        let is_next_row = from.is_some_and(|it| match self.site.formula - it.formula {
            0 => !survey.outline.share_a_row(it, self.site),
            apart => apart == 1 && formula.math.display && formula.before.trim().is_empty(),
        });
        let above = index.checked_sub(1).map(|above| cases[above].probed);
        let premise = state.fitted.probed.scope.premise.iter().flat_map(|it| [&it.left, &it.right]);
        let own = survey.defined_here(self.site);
        let is_defined_again = |own: &Fact<Definition>| {
            from.and_then(|it| survey.defined_here(it))
                .is_some_and(|it| it.entry.is_replaced_by(&own.entry))
        };
        // One equation gives no value to one of several unknowns.
        let is_one_of_several = own.is_some_and(|own| own.strength == Strength::Local)
            && written::variables(premise).len() > 1;
        if !is_next_row && (is_one_of_several || own.is_some_and(is_defined_again)) {
            return Story::default();
        }
        let case = crate::repair::Case { probed: &state.fitted.probed, is_wrong: true };
        Story::default()
            .with(Feature::StepSameNames, super::form::new_in_step(&state.fitted.probed).is_empty())
            .with(
                Feature::StepImplied,
                chain.implied
                    || from.is_none()
                    || (self.site.chain == 0 && formula.cues.has(Cue::Concludes)),
            )
            .with(Feature::StepNextRow, is_next_row)
            .with(Feature::StepDifferentiates, from.is_none())
            .with(
                Feature::StepContinues,
                from.is_none()
                    || above.is_some_and(|it| {
                        it.holds() && it.scope.premise.is_some() && case.follows(it)
                    }),
            )
    }

    /// Whether the row above has the same left side.
    fn repeats_left_side(&self, survey: &Survey) -> bool {
        let Some(above) = self.site.chain.checked_sub(1) else { return false };
        survey.formula(self.site).chains[above].sides[0].term == self.link.left.term
            && !survey.outline.share_a_row(self.site.in_chain(above), self.site)
    }

    fn cues(&self, survey: &Survey) -> Cues {
        match &survey.chain(self.site).lead[..] {
            "" if self.site.chain > 0
                && !survey.outline.share_a_row(self.site.in_chain(0), self.site)
                && !self.premises.is_empty() =>
            {
                Cues::default()
            }
            "" => survey.formula(self.site).cues,
            lead => Cues::of(lead),
        }
    }

    /// The latest definition of the same name that is in reach, and its last side.
    pub fn earlier_meaning(&self, own: &Fact<Definition>) -> Option<(&Story, Side)> {
        self.states.iter().find_map(|State { fitted, story, .. }| {
            let entry =
                fitted.probed.scope.found.iter().find(|it| it.is_replaced_by(&own.entry))?;
            Some((story, entry.definition()?.body.clone()))
        })
    }

    fn defining(
        &self,
        survey: &Survey,
        own: &Fact<Definition>,
        is_anew: bool,
        form: &Form,
    ) -> Story {
        let (chain, cues) = (survey.chain(self.site), self.cues(survey));
        let is_announced = matches!(self.link.sign, Sign::Defines | Sign::DefinedBy)
            || cues.has(Cue::Defines)
            || cues.has(Cue::Where);
        if !is_anew {
            return Story::of(Feature::DefineNew)
                .with(Feature::DefineAnnounced, is_announced && !self.premises.is_empty())
                .saying(format!("it defines `{}`", own.spelling()));
        }
        let earlier = self.earlier_meaning(own);
        let earlier_is_none = earlier.is_none();
        let is_rate = own.entry.name.stem.undotted().1 > 0 || own.entry.name.sup.starts_with('\'');
        let is_near = |it: &State| it.story.has(Feature::UseNear) && it.fitted.probed.fails();
        let is_rate_of_defined = is_rate
            && earlier_is_none
            && form.is_explicit
            && form.new.is_empty()
            && self.states.iter().any(is_near);
        // The variance of what was defined, or the divergence of two named laws.
        let is_built_in = earlier_is_none
            && form.new.is_empty()
            && Head::spelled(&own.key.term.factors()[..1])
                .is_some_and(|it| statistics::is_operator(&it) || statistics::is_expectation(&it))
            && self.states.iter().any(|it| {
                it.fitted.probed.fails()
                    && it
                        .fitted
                        .probed
                        .reading()
                        .is_some_and(|it| it.confirm_only.is_none() || !it.definitions.is_empty())
            });
        let is_far = |story: &Story| {
            [Feature::UseOuter, Feature::UseEarlier, Feature::UseClosed]
                .iter()
                .any(|it| story.has(*it))
        };
        Story::of(Feature::DefineAgain)
            .with(Feature::DefineAnnounced, is_announced || cues.has(Cue::Posits))
            .with(
                Feature::DefineElsewhere,
                earlier.as_ref().is_some_and(|(story, _)| is_far(story)),
            )
            .with(
                Feature::DefineValue,
                own.strength == Strength::Local
                    && written::size(&self.link.right.term) <= 3
                    && !form.ends_a_calculation,
            )
            .with(
                Feature::DefineNearCopy,
                earlier
                    .is_some_and(|(_, body)| super::copies::is_near_copy(&self.link.right, &body)),
            )
            .with(
                Feature::DefineComputed,
                own.is_computed()
                    || is_rate_of_defined
                    || form.ends_a_calculation
                    || is_built_in
                    || (form.is_balanced
                        && own.entry.name.stem.is_probability()
                        && earlier_is_none),
            )
            .with(
                Feature::PositNumbers,
                form.is_explicit
                    && !form.has_symbols
                    && earlier_is_none
                    && !own.entry.name.sub.is_empty(),
            )
            .with(Feature::DefineInline, !survey.formula(self.site).math.display)
            .with(Feature::DefineRepeated, self.repeats_left_side(survey) && chain.lead.is_empty())
            .with(Feature::DefineLeadsChain, chain.relations.len() > self.site.link + 1)
            .with(Feature::DefineConcluded, cues.has(Cue::Concludes) || chain.implied)
            .saying(format!("it defines `{}` anew", own.spelling()))
    }

    fn positing(
        &self,
        survey: &Survey,
        form: &Form,
        own: Option<&Fact<Definition>>,
        is_beside_an_identity: bool,
    ) -> (Story, Statement) {
        let (formula, chain, link, cues) =
            (survey.formula(self.site), survey.chain(self.site), &self.link, self.cues(survey));
        let opens = self.site.link == 0 && !chain.resumes;
        let sides = [&link.left, &link.right];
        let is_value = written::is_value(&link.left.term) != written::is_value(&link.right.term);
        let is_last = chain.relations.len() == self.site.link + 1;
        let voice = survey.facts.voices[self.site.formula];
        // After "If …," or "For all …:" the condition is over.
        let is_supposed = match voice {
            Voice::Conditional => !formula.prose.trim_end().ends_with([',', ':']),
            _ => voice.supposes(),
        };
        // A chain that is set out, and not supposed, is an argument, whatever its signs.
        let is_chained = chain.relations.len() > 1 || chain.resumes;
        let is_argued = !is_value
            && ((formula.math.display && is_chained && !cues.has(Cue::Posits) && !is_supposed)
                || (is_beside_an_identity && voice != Voice::Supposed));
        let is_order = link.sign.is_any_order() && !is_argued;
        let is_differential = written::is_differential_equation(link);
        let is_bare = !chain.resumes && sides.iter().all(|it| it.term.is_number());
        let statement = match own {
            _ if link.sign == Sign::Required => Statement::ToSolve,
            _ if is_bare => Statement::TwoNumbers,
            _ if is_differential => Statement::Differential,
            Some(own) => Statement::Update(own.spelling()),
            None => Statement::Condition,
        };
        let story =
            Story::default().saying("it is an equation or a condition, and no claim".into());
        if matches!(statement, Statement::ToSolve | Statement::TwoNumbers) {
            return (story, statement);
        }
        let is_claim_like =
            form.is_balanced && own.is_none() || (!opens && !is_value && form.new.is_empty());
        let story = story
            .with(Feature::Posit, true)
            .with(Feature::PositLaterRow, !(opens || (is_last && is_value) || is_order))
            .with(Feature::PositLeadsChain, opens && !is_last)
            .with(Feature::PositValue, is_value && !form.has_only_numbers && !form.evaluates)
            .with(Feature::PositInline, !formula.math.display)
            .with(Feature::PositCued, opens && (cues.has(Cue::Posits) || chain.is_aside))
            .with(Feature::PositAsked, opens && cues.has(Cue::Asks) && !cues.has(Cue::Concludes))
            .with(Feature::PositConcluded, cues.has(Cue::Concludes))
            .with(
                Feature::PositInExercise,
                opens
                    && !form.is_balanced
                    && survey.outline.passages.is_exercise(formula.at.passage),
            )
            .with(Feature::PositDifferential, opens && is_differential)
            .with(Feature::PositOrder, is_order)
            .with(Feature::PositBalanced, form.is_balanced && own.is_none())
            .with(Feature::PositTied, form.is_balanced && own.is_none() && self.is_tied)
            .with(Feature::PositEvaluates, form.evaluates && !written::is_zero(&link.right.term))
            .with(Feature::PositExpands, form.expands)
            .with(Feature::PositOfDefined, form.is_of_defined && !is_value && !is_differential)
            .with(Feature::PositNumbers, form.has_only_numbers)
            .with(
                Feature::PositDeclared,
                form.is_declared && is_claim_like && !has_remark(link, &formula.math.latex.text),
            );
        (story, statement)
    }

    fn unstated(&self, survey: &Survey, state: &State, form: &Form, others: Others) -> Story {
        let probed = &state.fitted.probed;
        let (chain, formula) = (survey.chain(self.site), survey.formula(self.site));
        let sign = formula
            .math
            .latex
            .text
            .get(chain.relations[self.site.link].span.range())
            .unwrap_or_default();
        let is_remarked = sign.contains('{') || has_remark(&self.link, &formula.math.latex.text);
        let names = written::variables([&self.link.left, &self.link.right]);
        // An inequality that fails under the facts which tie it has no excuse in them.
        let is_met = self.link.sign.is_any_order()
            && probed.fails()
            && state.story.has(Feature::UseCondition);
        let is_tied = !form.has_only_numbers
            && ((self.is_tied && !is_met)
                || (form.new.is_empty() && survey.facts.has_unread(self.site, &names)));
        let is_cued = is_remarked || (self.site.link == 0 && formula.cues.has(Cue::Rests));
        Story::of(Feature::Unstated)
            .with(Feature::UnstatedLaterRow, self.site.link > 0 || chain.resumes)
            .with(Feature::UnstatedBalanced, form.is_balanced)
            .times(Feature::UnstatedNewNames, form.new.len().min(2) as f32)
            .times(Feature::UnstatedLostNames, form.lost.len().min(2) as f32)
            .with(Feature::UnstatedExplicit, form.is_explicit)
            .with(
                Feature::UnstatedEvaluates,
                form.evaluates && !written::is_zero(&self.link.right.term),
            )
            .with(Feature::UnstatedNumbers, form.has_only_numbers)
            .with(
                Feature::UnstatedDeclared,
                form.is_declared && !is_tied && !is_remarked && form.new.is_empty(),
            )
            .with(Feature::UnstatedAbstract, form.is_abstract)
            .with(Feature::UnstatedUnread, !probed.fails())
            .with(Feature::UnstatedCued, is_cued)
            .with(Feature::UnstatedTied, is_tied && probed.fault_kind() != Some(FaultKind::Shape))
            .with(
                Feature::UnstatedConvention,
                formula.cues.has(Cue::Loosens)
                    || may_be_conventional(&self.link, is_remarked, form),
            )
            .times(Feature::UnstatedNeighbourHolds, holding_neighbours(others) as f32)
            .saying("it rests on something that was not found".into())
    }
}

/// How many of the links that share a side with this one hold.
fn holding_neighbours((cases, index): Others) -> usize {
    let holds = |&other: &usize| {
        let (upper, lower) = (cases[index.min(other)].probed, cases[index.max(other)].probed);
        cases[other].probed.holds()
            && crate::repair::is_same_side(&upper.link.right, &lower.link.left)
    };
    [index.checked_sub(1), Some(index + 1).filter(|it| *it < cases.len())]
        .into_iter()
        .flatten()
        .filter(holds)
        .count()
}
