//! "Otherwise" suspends what was supposed before it, and puts the opposite of a range in force.

use std::ops::Range;

use super::fact::Fact;
use super::relations::{Relation, Standing, beside};
use super::voices::{CONDITIONING, Voice};
use crate::outline::prose::{self, is_among, words};
use crate::outline::{Formula, Outline, Reach};

/// Formulas before an "otherwise" among which its supposition may stand.
const FURTHEST: usize = 60;
/// Unlike "for" and "where", these set one case against another.
const BRANCHING: &str = "if when whenever provided case 若 如果 当";
const UNSPACED_BRANCHING: [&str; 6] = ["のとき", "の時", "の場合", "なら", "であれば", "时"];
const UNSPACED_TURNS: &str =
    "そうでな さもな それ以外 その他の場合 他の場合 否则 反之 不然 其他情况 其余情况";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Turn {
    OtherCase,
    /// "Since otherwise": the opposite is entertained until the sentence ends.
    Reason,
}

/// For each formula, those that are about the case in which it fails.
pub fn other_cases(outline: &Outline, voices: &[Voice]) -> Vec<Range<usize>> {
    let mut cases = vec![0..0; voices.len()];
    for (at, formula) in outline.formulas.iter().enumerate().skip(1) {
        let (denied, end) = match prose::clauses(&formula.prose).find_map(turn) {
            Some(Turn::Reason) if outline.sentence(at).start < at => {
                (outline.listed_up_to(at - 1), outline.sentence(at).end)
            }
            Some(Turn::OtherCase) => (denied_at(outline, voices, at), usize::MAX),
            _ => continue,
        };
        for earlier in denied {
            if cases[earlier].is_empty() {
                cases[earlier] = at..end;
            }
        }
    }
    cases
}

/// The opposite of a range, for its other case.
pub fn opposite(fact: &Fact<Relation>) -> Option<Fact<Relation>> {
    let (own, other) = (&fact.extent.formulas, &fact.extent.other_case);
    let formulas = other.start..other.end.min(own.end);
    let has_one = fact.stated.sign.is_order() && fact.standing != Standing::Excepted;
    (has_one && !formulas.is_empty()).then(|| {
        let mut opposite = fact.clone();
        (opposite.extent.formulas, opposite.extent.other_case) = (formulas, 0..0);
        opposite.content.standing = Standing::Excepted;
        opposite
    })
}

fn turn(clause: &str) -> Option<Turn> {
    let said: Vec<_> = words(clause).skip_while(|it| is_among(it, "and but")).take(4).collect();
    match said[..] {
        ["otherwise", ..] | ["if", "not"] => Some(Turn::OtherCase),
        ["in", "the", "other" | "remaining" | "opposite" | "contrary", "case"] => {
            Some(Turn::OtherCase)
        }
        [first, ..] if UNSPACED_TURNS.split(' ').any(|it| first.starts_with(it)) => {
            Some(Turn::OtherCase)
        }
        _ => ["since otherwise", "because otherwise", "as otherwise", "for otherwise", "因为否则"]
            .iter()
            .any(|it| clause.contains(it))
            .then_some(Turn::Reason),
    }
}

/// The formulas that an "otherwise" before this one speaks against.
fn denied_at(outline: &Outline, voices: &[Voice], at: usize) -> Vec<usize> {
    let near = (0..at).rev().take_while(|it| beside(outline, *it) > at);
    let branches: Vec<_> = near.clone().filter(|it| is_branch(outline, voices, *it)).collect();
    if !branches.is_empty() {
        return branches;
    }
    let is_range =
        |it: &usize| voices[*it] == Voice::Conditional && last_lead(outline, *it) == "for";
    let last = near.into_iter().find(is_range).or_else(|| last_supposed(outline, voices, at));
    last.map_or(Vec::new(), |it| outline.listed_up_to(it))
}

fn is_branch(outline: &Outline, voices: &[Voice], at: usize) -> bool {
    let (lead, after) = (last_lead(outline, at), outline.prose_after(at).trim_start());
    match voices[at] {
        Voice::Conditional => {
            is_among(lead, BRANCHING) || UNSPACED_BRANCHING.iter().any(|it| after.starts_with(it))
        }
        Voice::Affirmed => {
            words(prose::last_clause(&outline.formulas[at].prose)).any(|it| it == "case")
        }
        _ => false,
    }
}

/// The last word such as "if" or "for" in the formula's sentence before it.
fn last_lead(outline: &Outline, at: usize) -> &str {
    let own = outline.formulas[outline.sentence(at).start..=at].iter().rev();
    let mut said = own.flat_map(|it| words(prose::last_sentence(&it.prose)).rev());
    said.find(|it| is_among(it, CONDITIONING)).unwrap_or_default()
}

/// From further off, the "otherwise" must start a sentence that goes on to a statement, with nothing
/// between that it could deny. "Otherwise there is nothing to prove" opens no case.
fn last_supposed(outline: &Outline, voices: &[Voice], at: usize) -> Option<usize> {
    let formula = &outline.formulas[at];
    // A paragraph break before a display ends no sentence.
    let lead = prose::last_sentence(formula.prose.strip_suffix(" . ").unwrap_or(&formula.prose));
    let states = outline.sentence(at).any(|it| outline.formulas[it].has_relation());
    (prose::clauses(lead).next().and_then(turn).is_some() && states).then_some(())?;
    let has = |formula: &Formula, known| words(&formula.prose).any(|it| is_among(it, known));
    let is_rival =
        |it: &usize| voices[*it].supposes() || has(&outline.formulas[*it], "if when unless");
    let last = (at.saturating_sub(FURTHEST)..outline.sentence(at).start).rev().find(is_rival)?;
    let is_supposed = is_branch(outline, voices, last)
        || outline.prose_after(last).contains("仮定")
        || outline.sentence(last).any(|it| has(&outline.formulas[it], "suppos* assum* 假设 假定"));
    let is_near = outline.reach(outline.formulas[last].at, formula.at) <= Reach::Outer;
    (voices[last].supposes() && is_supposed && is_near).then_some(last)
}
