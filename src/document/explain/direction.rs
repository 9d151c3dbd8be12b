//! An inequality that holds the other way round. No unstated fact could mend that, short of making
//! its sides equal.

use super::costs::Feature;
use super::search::Search;
use super::story::{End, Told};
use crate::document::survey::Survey;
use crate::outline::prose::{is_among, words};
use crate::term::Link;

/// After a conclusion, these say that it was meant to be impossible, or to force an equality.
const REFUTING: &str = "contradict* absurd* impossibl* equality 矛盾";
const WORDS_AFTER: usize = 30;

impl Search<'_> {
    pub fn try_turning(&mut self, survey: &Survey) {
        let (Some(sign), Some(&state)) =
            (self.link.sign.turned(), self.likeliest_states(1).first())
        else {
            return;
        };
        let (failing, story) =
            (&self.states[state].fitted.probed, self.states[state].story.clone());
        let story = story
            .with(Feature::SlipDirection, true)
            .saying("the inequality is the wrong way round".into());
        let is_excused =
            |it: &Told| !it.is_slip() && !is_concluded(it) && it.cost() <= story.cost();
        if !failing.fails() || self.told.iter().any(is_excused) {
            return;
        }
        let (turned, mut probe) = (Link { sign, ..failing.link.clone() }, self.probe.clone());
        if probe.quick(&turned, &failing.scope).holds() {
            let held = probe.verdict(&turned, &failing.scope);
            if held.holds() && held.assumptions().is_empty() && !held.is_reread() {
                // Under a supposition, an author may well conclude what cannot be.
                let mut after =
                    words(survey.outline.prose_after(self.site.formula)).take(WORDS_AFTER);
                let is_outright =
                    !story.has(Feature::UseCondition) && !after.any(|it| is_among(it, REFUTING));
                for told in self.told.iter_mut().filter(|it| is_outright && is_concluded(it)) {
                    told.story = std::mem::take(&mut told.story).with(Feature::PositContrary, true);
                }
                self.tell(story, End::Wrong);
            }
        }
    }
}

/// Whether the story takes a displayed conclusion for a condition, only because it is an inequality.
fn is_concluded(told: &Told) -> bool {
    let others =
        [Feature::PositValue, Feature::PositInline, Feature::PositInExercise, Feature::Denied];
    told.story.has(Feature::PositOrder)
        && told.story.has(Feature::PositConcluded)
        && !others.into_iter().any(|it| told.story.has(it))
}
