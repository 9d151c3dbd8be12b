//! An inequality that holds the other way round. No unstated fact could mend that, short of making
//! its sides equal.

use super::costs::Feature;
use super::search::Search;
use super::story::End;
use crate::term::Link;

impl Search<'_> {
    pub fn try_turning(&mut self) {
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
        if !failing.fails() || story.cost() >= self.limit() {
            return;
        }
        let (turned, mut probe) = (Link { sign, ..failing.link.clone() }, self.probe.clone());
        if probe.quick(&turned, &failing.scope).holds() {
            let held = probe.verdict(&turned, &failing.scope);
            if held.holds() && held.assumptions().is_empty() && !held.is_reread() {
                self.tell(story, End::Wrong);
            }
        }
    }
}
