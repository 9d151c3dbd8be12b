//! A document's formulas, as the lints see them.

use super::survey::Survey;
use crate::facts::voices::Voice;
use crate::lint::{self, Alarm, Lint};
use crate::outline::{Chain, Cue, Formula};

/// For each formula. One that the text calls wrong has none.
pub fn alarms(Survey { outline, facts, .. }: &Survey) -> Vec<Vec<(&'static Lint, Alarm)>> {
    let formulas: Vec<_> = outline.formulas.iter().map(formula).collect();
    let mut alarms = lint::check(&formulas);
    for (at, formula) in outline.formulas.iter().enumerate() {
        if formula.cues.has(Cue::Denies) || facts.voices[at] == Voice::Denied {
            alarms[at].clear();
        }
    }
    alarms
}

fn formula(formula: &Formula) -> lint::Formula {
    let chain = |chain: &Chain| lint::Chain {
        sides: chain.sides.clone(),
        signs: chain.relations.iter().map(|it| it.sign).collect(),
        resumes: chain.resumes,
        is_aside: chain.is_aside,
        is_led: chain.implied || !chain.lead.is_empty(),
    };
    lint::Formula {
        snippet: formula.math.latex.clone(),
        is_display: formula.math.display,
        section: formula.at.section,
        chains: formula.chains.iter().map(chain).collect(),
        lints_off: formula.declared.declared.lints_off.clone(),
    }
}
