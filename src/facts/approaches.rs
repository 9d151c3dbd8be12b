//! Which of the text's "as x → ∞" is said of which formula.

use std::sync::Arc;

use crate::alphabet::Sign;
use crate::infer::Approach;
use crate::outline::{Formula, Outline};
use crate::term::notation;

/// What an earlier sentence of the section says is remembered for so many formulas.
const REACH: usize = 8;

/// Puts into the scope of each formula with a remainder the approaches near it, the nearest first.
pub fn declare(outline: &mut Outline) {
    for at in 0..outline.formulas.len() {
        let approaches =
            if has_remainder(&outline.formulas[at]) { near(outline, at) } else { Vec::new() };
        if !approaches.is_empty() {
            Arc::make_mut(&mut outline.formulas[at].declared).approaches = approaches;
        }
    }
}

fn has_remainder(formula: &Formula) -> bool {
    let mut pairs = formula.chains.iter().flat_map(|chain| chain.pairs());
    pairs.any(|(left, sign, right)| {
        sign == Sign::Approximate
            || [left, right].iter().any(|it| notation::is_worked_series(&it.term))
    })
}

fn near(outline: &Outline, at: usize) -> Vec<Approach> {
    let (all, own) = (&outline.formulas, &outline.formulas[at]);
    let count = |formulas: &mut dyn Iterator<Item = &Formula>,
                 is_near: &dyn Fn(&Formula) -> bool| {
        formulas.take(REACH).take_while(|it| is_near(it)).count()
    };
    let in_sentence = |it: &Formula| it.sentence == own.sentence;
    let earliest = at - count(&mut all[..at].iter().rev(), &|it| it.at.section == own.at.section);
    let first = (at - count(&mut all[..at].iter().rev(), &in_sentence)).max(earliest);
    let last = at + count(&mut all[at + 1..].iter(), &in_sentence);
    let said = |pieces: &[&str]| Approach::all_in(pieces, &own.math.latex);

    let (earlier, opening) = all[first].before.split_at(last_sentence(&all[first].before));
    let lead_up_to = |end: usize| {
        let mut pieces = written(&all[first..end], &all[end].before);
        pieces[0] = opening;
        said(&pieces)
    };
    let mut before = lead_up_to(at);
    before.reverse();
    let after = said(&written(&all[at + 1..=last], first_clause(outline.after(last))));
    // In "as x → 0, A, and as x → ∞, B" the statements lead, and in "A as x → 0, and B as x → ∞" they trail.
    let leads = (first..=at)
        .find(|&it| has_remainder(&all[it]))
        .is_some_and(|it| !lead_up_to(it).is_empty());
    let sentence = if leads { [before, after] } else { [after, before] };
    let comment = said(&comment_on(outline, last));
    let remembered = said(&written(&all[earliest..first], earlier)).into_iter().rev();
    let remembered = remembered.filter_map(Approach::remembered);
    said(&[&own.math.latex.text])
        .into_iter()
        .chain(sentence.concat())
        .chain(comment)
        .chain(remembered)
        .collect()
}

/// The next sentence, if it speaks of this one, as "This holds as x → ∞" does.
fn comment_on(outline: &Outline, last: usize) -> Vec<&str> {
    let next = &outline.formulas[last + 1..];
    let next = &next[..next.iter().take(REACH).take_while(|it| !it.math.display).count()];
    let mut pieces = written(next, outline.after(last + next.len()));
    pieces[0] = pieces[0].trim_start_matches(|it: char| it == '.' || it.is_whitespace());
    let points_back = ["This holds", "This is valid", "This is true", "Here"]
        .iter()
        .any(|it| pieces[0].starts_with(it));
    if let Some((at, end)) =
        pieces.iter().enumerate().find_map(|(at, it)| Some((at, it.find(". ")?)))
    {
        pieces[at] = &pieces[at][..end];
        pieces.truncate(at + 1);
    }
    if points_back { pieces } else { Vec::new() }
}

/// Each formula after its prose, and then the closing words.
fn written<'t>(formulas: &'t [Formula], closing: &'t str) -> Vec<&'t str> {
    formulas.iter().flat_map(|it| [&*it.before, &*it.math.latex.text]).chain([closing]).collect()
}

fn last_sentence(prose: &str) -> usize {
    [". ", ".\n"].iter().filter_map(|end| prose.rfind(end)).max().map_or(0, |at| at + 1)
}

/// What of the prose after a formula still belongs to its sentence.
fn first_clause(prose: &str) -> &str {
    let is_new = prose.trim_start().starts_with(char::is_uppercase);
    if is_new { "" } else { prose.split('.').next().unwrap_or_default() }
}
