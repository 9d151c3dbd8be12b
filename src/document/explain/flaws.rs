//! Slips that show when something other than the link is tried: a label, a law of real numbers,
//! or what a definition must satisfy.

use super::copies;
use super::costs::Feature;
use super::search::{Move, Search, State};
use super::story::{End, Story};
use crate::alphabet::{Mark, Operator, Sign};
use crate::document::fitting::Fitted;
use crate::document::survey::{Survey, with_itself};
use crate::facts::definitions::Strength;
use crate::facts::{Definition, Fact, Via};
use crate::finding::FlawKind;
use crate::outline::{Cue, Site};
use crate::probe::Depth;
use crate::source::Place;
use crate::term::{Form, Head, Link, Name, Side, Term, notation, written};

/// Formulas on either side of a link in which a name counts as used.
const NEAREST_FORMULAS: usize = 40;

#[derive(Clone, Debug)]
pub struct Flaw {
    pub kind: FlawKind,
    pub place: Place,
}

impl Survey {
    /// The names that stand once in the link, and in no other formula or row around it.
    pub fn stray_names(&self, site: Site, link: &Link) -> Vec<(Name, Side)> {
        let near = &self.outline.formulas[site.formula.saturating_sub(NEAREST_FORMULAS)
            ..self.outline.formulas.len().min(site.formula + NEAREST_FORMULAS)];
        let mut strays = Vec::new();
        for side in [&link.left, &link.right] {
            side.term.any(&mut |term| {
                let is_leaf =
                    |it: &Head| it.stem.letter().is_some() && !notation::is_reserved(it, false);
                if let Some(head) = Head::of(term).filter(is_leaf) {
                    let uses = near
                        .iter()
                        .flat_map(|it| &it.letters)
                        .filter(|it| it.0 == head.stem && it.1 == head.sub.is_empty());
                    if uses.map(|it| it.2).sum::<usize>() == 1
                        && !matches!(head.stem.light(), Some('e' | 'd' | 'π' | 'T'))
                    {
                        strays.push((head.name(&[]), side.with(term.unscripted().0.clone())));
                    }
                }
                false
            });
        }
        strays
    }
}

impl Search<'_> {
    pub fn find_flaws(&mut self, survey: &Survey) {
        if !survey.formula(self.site).math.display || self.is_malformed() {
            return;
        }

        self.find_naive_law();
        self.check_labels(survey);
        self.put_back(survey);
        if let Some(own) = survey
            .defined_here(self.site)
            .filter(|own| own.strength == Strength::Full && !self.knows(own))
        {
            self.check_shapes(survey, own);
            self.check_normalisation(survey, own);
        }
    }

    /// A brace that is labelled with a name from just above claims to hold what that name stands for.
    fn check_labels(&mut self, survey: &Survey) {
        let sides = [self.link.right.span, self.link.left.span];
        let sides = &sides[..if self.site.link == 0 { 2 } else { 1 }];
        for (body, label) in &survey.formula(self.site).braces {
            let is_own = sides.iter().any(|it| it.range().contains(&body.span.start));
            let Some(name) = Name::of(&label.term).filter(|_| is_own) else {
                continue;
            };
            let (left, right) = (Side::built(&label.snippet, &label.term), body.clone());
            let link = Link { head: left.clone(), left, sign: Sign::Equal, right, wrt: Vec::new() };
            let offers = survey.facts.offers(self.site, &link);
            let mut earlier = offers.iter().filter(|it| it.found.at.formula < self.site.formula);
            let Some(meaning) = earlier.find(|it| it.entry.name == name).filter(|it| {
                it.via == Via::SamePassage
                    && it.entry.definition().is_some_and(|it| copies::is_near_copy(body, &it.body))
            }) else {
                continue;
            };
            let mut scope = survey.plain_scope(self.site);
            scope.found.push(meaning.entry.clone());
            let guesses = survey.guesses(self.site);
            let fitted = Fitted::of(&link, &scope, guesses, Depth::QUICK, &mut self.probe);
            if fitted.probed.fails() {
                self.doubt_definition(Feature::Mislabelled);
                let words = format!("the brace holds `{name}`");
                return self.edit_instead(fitted, FlawKind::Mislabelled(name.to_string()), &words);
            }
        }
    }

    /// Makes the stories dearer in which the link is right and only unchecked.
    pub fn doubt_definition(&mut self, feature: Feature) {
        for told in self
            .told
            .iter_mut()
            .filter(|it| matches!(it.end, End::Defines { .. } | End::Unchecked(_)))
        {
            told.story = std::mem::take(&mut told.story).with(feature, true);
        }
    }

    /// A link that would hold if nothing were imaginary and everything commuted.
    fn find_naive_law(&mut self) {
        let Some(&state) = self.likeliest_states(1).first() else { return };
        let State { fitted, story, .. } = &self.states[state];
        let is_complex = fitted.probed.fails()
            && fitted.probed.reading().is_some_and(|it| it.arena.has_built_values());
        if is_complex
            && fitted.probed.scope.found.is_empty()
            && self.is_long()
            && fitted
                .with(fitted.guesses.naive(), 0.0, Depth::Quick(1), &mut self.probe)
                .probed
                .holds()
        {
            let words = "the author used a law that holds only for real numbers".into();
            self.tell(story.clone().with(Feature::SlipLaw, true).saying(words), End::Wrong);
        }
    }

    /// A body whose shapes clash under the kinds that the text states, however the rest are guessed.
    fn check_shapes(&mut self, survey: &Survey, own: &Fact<Definition>) {
        let Some(body) = own
            .entry
            .definition()
            .map(|it| &it.body)
            .filter(|_| self.states[0].fitted.is_misshapen())
        else {
            return;
        };
        let scope = survey.plain_scope(self.site);
        let fitted = Fitted::of(
            &with_itself(body),
            &scope,
            survey.guesses(self.site),
            Depth::Shapes(4),
            &mut self.probe,
        );
        let is_stated =
            fitted.probed.asked().iter().all(|name| fitted.guesses.belief(name).is_stated);
        // Whether a field is a scalar or a vector is always a guess.
        let has_field = body.term.has_mark(Mark::Nabla);
        if fitted.is_misshapen() && is_stated && !has_field {
            self.doubt_definition(Feature::DefineMisshapen);
            self.edit_instead(fitted, FlawKind::Misshapen, "its shapes were meant to fit");
        }
    }

    /// A density or a mass function of one variable that adds up to one on no stated or usual support.
    fn check_normalisation(&mut self, survey: &Survey, own: &Fact<Definition>) {
        let (formula, stem) = (survey.formula(self.site), &own.entry.name.stem);
        let before = formula.before.to_lowercase();
        let is_cumulative = before.contains("cumulative")
            || (stem.light() == Some('P') && before.contains("distribution function"));
        let is_law = formula.cues.has(Cue::Distribution)
            && !is_cumulative
            && (stem.is_probability() || stem.light() == Some('f'));
        let subjects: Vec<_> =
            own.entry.parameters().into_iter().flat_map(|it| it.subjects()).collect();
        let (&[variable], Some(definition)) = (&subjects[..], own.entry.definition()) else {
            return;
        };
        let has_factorial =
            definition.body.term.any(&mut |it| matches!(it.form(), Form::Factorial { .. }));
        let is_alone =
            survey.chain(self.site).relations.len() == 1 && self.link.sign == Sign::Equal;
        let is_explicit =
            self.states[0].fitted.probed.asked().len() <= 5 && !definition.body.term.mentions(stem);
        if !is_law
            || !is_alone
            || !is_explicit
            || written::lone_name(variable).is_none()
            || !definition.solved.is_empty()
        {
            return;
        }
        let (span, key) = (own.key.span, &own.key.term);
        let (mark, number) =
            (|mark| Term::leaf(Form::Mark(mark), span), |value| Term::number(value, span));
        let infinity = mark(Mark::Infinity);
        let sum = |first| {
            let range = Term::related([variable.clone(), number(first)], Sign::Equal);
            Term::around(
                Form::Series,
                [Term::scripted(mark(Mark::Sum), &range, &infinity), key.clone()],
            )
        };
        let integral = |[low, high]: [Term; 2]| {
            let sign = Term::scripted(mark(Mark::Integral), &low, &high);
            Term::around(Form::Integral, [sign, variable.clone(), key.clone()])
        };
        let lowest = Term::product([Term::sign(Operator::Minus, span), infinity.clone()]);
        let usual =
            [[lowest, infinity.clone()], [number(0), infinity.clone()], [number(0), number(1)]];
        let totals: Vec<Term> = match has_factorial {
            true => vec![sum(0), sum(1)],
            false => survey
                .facts
                .intervals(self.site, variable)
                .into_iter()
                .chain(usual)
                .map(integral)
                .collect(),
        };
        let mut scope = survey.plain_scope(self.site);
        scope.found.push(own.entry.clone());
        let total = |total: Term| {
            let [left, right] = [total, number(1)].map(|it| Side::built(&own.key.snippet, &it));
            let link = Link { head: left.clone(), left, sign: Sign::Equal, right, wrt: Vec::new() };
            Fitted::of(&link, &scope, survey.guesses(self.site), Depth::Quick(1), &mut self.probe)
        };
        let totals: Vec<Fitted> = totals.into_iter().map(total).collect();
        if totals.iter().all(|it| !it.probed.holds()) && totals.iter().any(|it| it.probed.fails()) {
            self.doubt_definition(Feature::DefineUnnormalised);
            for fitted in totals.into_iter().filter(|it| it.probed.fails()).take(2) {
                self.edit_instead(fitted, FlawKind::Unnormalised, "it was meant to add up to one");
            }
        }
    }

    /// Has edits tried on something that must hold if the link is right.
    pub fn edit_instead(&mut self, fitted: Fitted, flaw: FlawKind, words: &str) {
        let story = Story::default().saying(words.into());
        self.push(story.clone(), Move::Edits(self.states.len()));
        self.states.push(State { flaw_if_false: Some(flaw), ..State::new(fitted, story) });
    }
}
