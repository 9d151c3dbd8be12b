//! The slip of using a fact that the text denies, excepts or has just taken back.

use super::costs::Feature;
use super::flaws::Flaw;
use super::readings::quoted;
use super::search::Search;
use super::story::End;
use crate::document::fitting::Fitted;
use crate::document::survey::Survey;
use crate::finding::FlawKind;
use crate::infer::{Class, Guesser, Scope};
use crate::probe::Depth;
use crate::source::Values;
use crate::term::{Name, written};

impl Search<'_> {
    /// Tells that story, if the link would hold with such a fact.
    pub fn needs_what_is_denied(&mut self, survey: &Survey) -> bool {
        let state = self.likeliest_states(1).first().map(|&it| &self.states[it]);
        let Some(state) = state.filter(|it| it.fitted.probed.fails()) else { return false };
        let (failing, story) = (state.fitted.clone(), state.story.clone());
        let mut needed = self.excepted_range(&failing);
        if needed.is_none() && self.is_long() {
            needed =
                self.denied_kind(&failing).or_else(|| self.withdrawn_equation(survey, &failing));
        }
        let Some(fact) = needed else { return false };
        let story = story
            .with(Feature::SlipDenied, true)
            .saying(format!("the author took for granted {fact}"));
        let flaw = Flaw { kind: FlawKind::Denied(fact), place: self.link.right.place() };
        self.tell(story, End::Flawed(Box::new(flaw)));
        true
    }

    /// A shorter link is rather a condition, such as that two operators commute.
    pub fn is_long(&self) -> bool {
        const LEAST_SIZE: usize = 8;
        written::size(&self.link.left.term) + written::size(&self.link.right.term) >= LEAST_SIZE
    }

    fn excepted_range(&mut self, failing: &Fitted) -> Option<String> {
        let (range, mut scope) = (self.excepted.first()?.clone(), failing.probed.scope.clone());
        *scope.conditions.iter_mut().find(|it| it.right.is_at(&range.right))? = range.clone();
        self.holds_in(&scope, failing).then(|| quoted(&range))
    }

    fn denied_kind(&mut self, failing: &Fitted) -> Option<String> {
        let kinds = [
            (Values::Symmetric, "symmetric"),
            (Values::Spd, "positive definite"),
            (Values::Orthogonal, "orthogonal"),
        ];
        kinds.into_iter().find_map(|(values, words)| {
            let is_denied = |name: &&Name| {
                failing.guesses.guess(name).class == Class::Matrix
                    && failing.guesses.belief(name).denies(&values)
            };
            let names: Vec<_> = failing.probed.asked().iter().filter(is_denied).copied().collect();
            let (_, needed) =
                (!names.is_empty()).then(|| self.holding_if(failing, names, &values))??;
            Some(format!("that `{}` is {words}", needed.first()?))
        })
    }

    fn withdrawn_equation(&mut self, survey: &Survey, failing: &Fitted) -> Option<String> {
        let names = written::variables([&self.link.left, &self.link.right]);
        survey.facts.withdrawn(self.site, &names).into_iter().find_map(|stated| {
            let (mut met, mut followed) =
                (failing.probed.scope.clone(), failing.probed.scope.clone());
            met.conditions.push(stated.clone());
            followed.premise = Some(stated.clone());
            (self.holds_in(&met, failing) || self.holds_in(&followed, failing))
                .then(|| quoted(&stated))
        })
    }

    fn holds_in(&mut self, scope: &Scope, failing: &Fitted) -> bool {
        Fitted::of(&self.link, scope, failing.guesses.clone(), Depth::QUICK, &mut self.probe)
            .probed
            .holds()
    }
}
