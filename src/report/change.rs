//! The words for what a change did.

use std::fmt;

use super::wording::start;
use super::{Entry, Rule, count, printable};
use crate::finding::{Effect, Harm, Lapse, Regression};
use crate::source::{Place, waiver_for};

/// How many of the links that one edit broke are named.
const LISTED: usize = 12;

impl fmt::Display for Effect {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "since {}: {} newly checked, {} broken, {} no longer checked",
            printable(&self.revision),
            count(self.newly_checked, "link"),
            self.broken,
            self.no_longer_checked,
        )
    }
}

impl Entry<'_> {
    pub(super) fn lapse_headline(&self) -> Option<String> {
        let finding = self.finding;
        let now = match finding.regression().map(|it| it.harm) {
            None if self.rule == Some(Rule::NoLongerChecked) => {
                format!("is no longer checked: {}", finding.message)
            }
            Some(harm) if self.rule == Some(Rule::Regressed) => match harm {
                Harm::SidesDiffer if finding.counterexample.is_some() => "its sides differ".into(),
                Harm::SidesDiffer => "does not".into(),
                Harm::ShapesClash => "its shapes clash".into(),
                Harm::Malformed => format!("is invalid: {}", finding.message),
                Harm::NeedsAssumption => "needs a further assumption".into(),
                Harm::BecameDefinition => format!("only {}", finding.message),
                Harm::BecameEquation => "is only an equation, true for some values at most".into(),
            },
            _ => return None,
        };
        Some(format!("this link held, and now {now}"))
    }

    pub(super) fn lapse_remarks(&self) -> Vec<(&'static str, Vec<String>)> {
        let Some(Lapse { was, regression }) = self.finding.lapse.as_deref() else {
            return Vec::new();
        };
        let Some(Regression { source_was, others, harm, .. }) = regression else {
            return vec![("was", vec![was.clone()])];
        };
        let mut remarks = vec![("was", vec![source_was.as_ref().unwrap_or(was).clone()])];
        if !self.finding.repeats && (source_was.is_some() || !others.is_empty()) {
            let links = [&self.finding.place].into_iter().chain(others);
            let mut places: Vec<_> = links.take(LISTED).map(line).collect();
            places.dedup();
            let more = (others.len() + 1).saturating_sub(LISTED);
            places.extend((more > 0).then(|| format!("and {more} more")));
            let broken = format!("{}: {}", count(others.len() + 1, "link"), places.join(", "));
            remarks.push(("the edit broke", vec![broken]));
        }
        if *harm == Harm::ShapesClash {
            remarks.push(("note", vec![self.finding.message.clone()]));
        }
        remarks
    }

    /// How to let a deliberate edit through.
    pub(super) fn waiver(&self) -> Option<String> {
        let edited = &self.finding.regression()?.edited;
        let what = match self.finding.regression()?.source_was {
            _ if !self.checked.is_document && edited.overlaps(&self.finding.place) => "step",
            Some(_) => "definition",
            None => "formula",
        };
        let directive = waiver_for(&edited.file);
        Some(format!("put `{directive}` on a line before the {what} at {}", line(edited)))
    }
}

fn line(place: &Place) -> String {
    format!("{}:{}", place.file.path.display(), start(place).0)
}
