//! Where the text ends a fact: by denying it, by withdrawing a supposition or finding it absurd,
//! by turning to the other case, or by introducing one of its names anew.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fact::Fact;
use super::kinds::{Kind, Property};
use super::relations::Relation;
use super::voices::Voice;
use super::withdrawals::{self, Withdrawal};
use super::{descriptions, otherwise, traits, worded};
use crate::alphabet::Sign;
use crate::outline::prose::{self, is_among, words};
use crate::outline::{Formula, Outline, Reach};
use crate::source::Values;
use crate::term::{Name, Stated, Term};

/// Formulas that are looked through for a supposition that words speak of, or for a fact's end.
const NEAREST_FORMULAS: usize = 60;
/// Words that restrict what a "let" introduces, beside those for its values.
const RESTRICTING: &str = "independen* iid convex concave smooth lipschitz increasing decreasing negative nonnegative 独立 凸 凹";

pub struct Endings {
    outline: Arc<Outline>,
    /// For each formula, the first for which it no longer holds.
    withdrawn: Vec<usize>,
    /// The same for a relation in it, which may rest on a supposition that was withdrawn.
    unfounded: Vec<usize>,
    other_cases: Vec<Range<usize>>,
    /// The first formula of each sentence that introduces the name.
    introductions: FxHashMap<Name, Vec<usize>>,
}

impl Endings {
    pub fn of(
        outline: &Arc<Outline>,
        voices: &[Voice],
        described: &[Fact<Kind>],
        worded: &[Option<(Stated, usize)>],
    ) -> Self {
        let mut withdrawn = vec![usize::MAX; voices.len()];
        let mut unfounded = withdrawn.clone();
        let mut is_special: Vec<_> = worded.iter().map(Option::is_some).collect();
        for fact in described {
            is_special[fact.at.formula] |=
                matches!(&fact.property, Property::Values(it) if *it != Values::Real);
        }
        let mut standing: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (at, formula) in outline.formulas.iter().enumerate() {
            let mut end = |earlier: usize| withdrawn[earlier] = at.min(withdrawn[earlier]);
            for withdrawal in withdrawals::in_prose(&formula.prose) {
                // What a "let" merely introduces cannot be dropped, and leads to no contradiction.
                let restricts = |it: usize| {
                    withdrawal == Withdrawal::Supposition
                        && (is_special[it] || is_restriction(outline, it))
                };
                if let Withdrawal::Property(adjective) = withdrawal {
                    supposed_to_be(outline, voices, at, adjective).into_iter().for_each(&mut end);
                } else if let Some(last) = last_supposition(outline, voices, at, restricts) {
                    let (first, is_absurd) =
                        (outline.sentence(last).start, withdrawal == Withdrawal::Absurd);
                    (first..if is_absurd { at } else { last + 1 }).for_each(&mut end);
                    unfounded[first..at].iter_mut().for_each(|end| *end = at.min(*end));
                }
            }
            let key = |it: &Stated| (it.left.term.clone(), it.sign, it.right.term.clone());
            for denied in worded::denials(outline, at) {
                standing.remove(&key(&denied)).into_iter().flatten().for_each(&mut end);
            }
            let written = statements(formula).map(|(a, sign, b)| (a.clone(), sign, b.clone()));
            for statement in written.chain(worded[at].iter().map(|it| key(&it.0))) {
                let earlier = standing.entry(statement).or_default();
                match voices[at] {
                    Voice::Denied => earlier.drain(..).for_each(&mut end),
                    _ => earlier.push(at),
                }
            }
            if voices[at] == Voice::Denied {
                withdrawn[at] = 0;
            }
        }
        let mut introductions: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for fact in described.iter().filter(|it| it.property == Property::Anew) {
            introductions
                .entry(fact.name)
                .or_default()
                .push(outline.sentence(fact.at.formula).start);
        }
        let other_cases = otherwise::other_cases(outline, voices);
        Self { outline: outline.clone(), withdrawn, unfounded, other_cases, introductions }
    }

    pub fn cut_relation(&self, fact: &mut Fact<Relation>) {
        fact.extent.withdrawn = self.unfounded[fact.at.formula];
        self.cut(fact, &fact.free_names());
    }

    /// Keeps a fact between the introductions of its names, and before its withdrawal.
    pub fn cut<Content>(&self, fact: &mut Fact<Content>, names: &[Name]) {
        let (at, extent) = (fact.at.formula, &mut fact.extent);
        extent.withdrawn = extent.withdrawn.min(self.withdrawn[at]);
        extent.other_case = self.other_cases[at].clone();
        // A theorem's hypothesis outlasts the lemmas that stand between it and its proof.
        let (from, outline, is_confined) =
            (fact.at, &self.outline, extent.furthest == Reach::Inside);
        let is_met = |it: &&usize| {
            !is_confined || outline.reach(from, outline.formulas[**it].at) == Reach::Inside
        };
        for all in names.iter().filter_map(|name| self.introductions.get(name)) {
            let (earlier, later) = all.split_at(all.partition_point(|it| *it <= at));
            extent.formulas.start = extent.formulas.start.max(earlier.last().copied().unwrap_or(0));
            let end = extent.formulas.end;
            let mut within = later.iter().take_while(|it| **it < end).take(NEAREST_FORMULAS);
            let beyond = later.get(NEAREST_FORMULAS).map_or(end, |it| end.min(*it));
            extent.formulas.end = within.find(is_met).copied().unwrap_or(beyond);
        }
    }
}

fn statements(formula: &Formula) -> impl Iterator<Item = (&Term, Sign, &Term)> {
    let pairs = formula.chains.iter().flat_map(|chain| chain.pairs());
    pairs.map(|(left, sign, right)| (&left.term, sign, &right.term))
}

/// The last formula that was supposed to have this property, and those that it was said of together
/// with: "A and B are symmetric". A function loses only the one trait, which `properties` sees to.
fn supposed_to_be(
    outline: &Outline,
    voices: &[Voice],
    at: usize,
    adjective: &[&str],
) -> Vec<usize> {
    let has = |it: &usize| {
        let said = prose::first_clause(outline.prose_after(*it));
        // In "an $n \times n$ symmetric matrix" the clause goes on past its size.
        let goes_on = said.len() == outline.prose_after(*it).len()
            && descriptions::sizes(outline, it + 1).is_some();
        let said = said.to_owned()
            + if goes_on { prose::first_clause(outline.prose_after(it + 1)) } else { "" };
        let is_size = descriptions::sizes(outline, *it).is_some();
        voices[*it].affirms() && !is_size && adjective.iter().all(|word| said.contains(word))
    };
    let last = (at.saturating_sub(NEAREST_FORMULAS)..at).rev().find(has);
    last.filter(|_| traits::named(adjective).is_none())
        .map_or(Vec::new(), |it| outline.listed_up_to(it))
}

fn is_restriction(outline: &Outline, at: usize) -> bool {
    statements(&outline.formulas[at]).any(|it| it.1.is_any_order())
        || words(prose::first_clause(outline.prose_after(at))).any(|it| is_among(it, RESTRICTING))
}

/// The last formula that its own passage supposes before this one: with a verb that says so, or with
/// a "let" that `restricts`.
fn last_supposition(
    outline: &Outline,
    voices: &[Voice],
    at: usize,
    restricts: impl Fn(usize) -> bool,
) -> Option<usize> {
    let last = outline.formulas[at.checked_sub(1)?].at;
    let is_inside = |it: &usize| {
        let here = outline.formulas[*it].at;
        here.section == last.section && outline.reach(here, last) == Reach::Inside
    };
    let is_supposed = |it: &usize| {
        let formula = &outline.formulas[*it];
        let has_verb = |it: usize| {
            words(&outline.formulas[it].prose)
                .any(|it| is_among(it, "suppos* assum* if requir* 假设 假定"))
        };
        voices[*it].supposes()
            && (outline.sentence(*it).any(has_verb)
                || outline.prose_after(formula.at.formula).contains("仮定"))
            || voices[*it].affirms() && has_verb(*it)
            || voices[*it] == Voice::Supposed && restricts(*it)
    };
    (at.saturating_sub(NEAREST_FORMULAS)..at).rev().take_while(is_inside).find(is_supposed)
}
