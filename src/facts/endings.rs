//! Where the text ends a fact: by denying it, by withdrawing a supposition or finding it absurd,
//! or by introducing one of its names anew.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::fact::Fact;
use super::kinds::{Kind, Property};
use super::relations::Relation;
use super::vocabulary::{NEGATIONS, WITHDRAWALS};
use super::voices::Voice;
use crate::alphabet::Sign;
use crate::outline::prose::{self, is_among, words};
use crate::outline::{Formula, Outline, Reach};
use crate::term::{Name, Term};

/// Formulas that are looked through for a supposition that words speak of, or for a fact's end.
const NEAREST_FORMULAS: usize = 60;

const ABSURDITIES: &str = "contradict* absurd impossible 矛盾";
/// After these a contradiction is only announced.
const AIMS: &str = "for by of toward towards";
const POINTERS: &str = "this that these those the";
const SUPPOSITIONS: &str = "assumption* restriction* condition* constraint* hypothes* requirement*";
const DEMANDS: &str = "assum* suppos* need* requir* necessary made imposed";
/// What may stand anywhere in a withdrawal.
const FILLERS: &str = "is are be will can now";
/// Each as a noun, and as an adjective.
const PROPERTIES: [(&str, &str); 5] = [
    ("symmetry", "symmetric"),
    ("orthogonality", "orthogonal"),
    ("positivity", "positive"),
    ("definiteness", "definite"),
    ("independence", "independent"),
];
#[rustfmt::skip]
const UNSPACED_WITHDRAWALS: [(&str, &str); 2] = [
    ("この仮定 この条件 この制約 その仮定 その条件", "外す 外し 外せ 除く 除い なくす 置かない 緩め"),
    ("这个假设 这一假设 该假设 此假设 这个条件 这一条件 该条件 此条件 这个限制 这一限制", "去掉 去除 放弃 取消 放宽 不再"),
];

pub struct Endings {
    outline: Arc<Outline>,
    /// For each formula, the first for which it no longer holds.
    withdrawn: Vec<usize>,
    /// The same for a relation in it, which may rest on a supposition that was withdrawn.
    unfounded: Vec<usize>,
    /// The first formula of each sentence that introduces the name.
    introductions: FxHashMap<Name, Vec<usize>>,
}

impl Endings {
    pub fn of(outline: &Arc<Outline>, voices: &[Voice], described: &[Fact<Kind>]) -> Self {
        let mut withdrawn = vec![usize::MAX; voices.len()];
        let mut unfounded = withdrawn.clone();
        let mut standing: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        for (at, formula) in outline.formulas.iter().enumerate() {
            let mut end = |earlier: usize| withdrawn[earlier] = at.min(withdrawn[earlier]);
            let is_absurd = finds_absurd(&formula.prose);
            if (is_absurd || withdraws(&formula.prose))
                && let Some(last) = last_supposition(outline, voices, at)
            {
                let first = outline.sentence(last).start;
                (first..if is_absurd { at } else { last + 1 }).for_each(&mut end);
                unfounded[first..at].iter_mut().for_each(|end| *end = at.min(*end));
            }
            // "A and B are symmetric" says it of both.
            let joined = |it: &usize| outline.formulas[*it].is_joined().then(|| it - 1);
            std::iter::successors(with_dropped_property(outline, voices, at), joined)
                .for_each(&mut end);
            for statement in statements(formula) {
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
        Self { outline: outline.clone(), withdrawn, unfounded, introductions }
    }

    pub fn cut_relation(&self, fact: &mut Fact<Relation>) {
        fact.extent.withdrawn = self.unfounded[fact.at.formula];
        self.cut(fact, &fact.free_names());
    }

    /// Keeps a fact between the introductions of its names, and before its withdrawal.
    pub fn cut<Content>(&self, fact: &mut Fact<Content>, names: &[Name]) {
        let (at, extent) = (fact.at.formula, &mut fact.extent);
        extent.withdrawn = extent.withdrawn.min(self.withdrawn[at]);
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

fn finds_absurd(prose: &str) -> bool {
    let mut lead = "";
    words(prose).filter(|it| *it != "a").any(|word| {
        is_among(word, ABSURDITIES) && !is_among(lead, AIMS) || {
            lead = word;
            false
        }
    })
}

/// "We now lift this restriction", "this assumption is no longer needed", "we no longer assume this".
/// One that goes on with "that …" names what it takes back.
fn withdraws(prose: &str) -> bool {
    let negates = |word: &str| is_among(word, NEGATIONS);
    let in_clause = |clause: &str| {
        let clause = clause.replace("no longer", "not");
        let all: Vec<_> =
            words(&clause).filter(|it| !is_among(it, FILLERS)).chain(["", ""]).collect();
        all.windows(4).any(|it| {
            let is_pointed =
                |at: usize| is_among(it[at], POINTERS) && is_among(it[at + 1], SUPPOSITIONS);
            let is_active = (is_among(it[0], WITHDRAWALS) || negates(it[0]))
                && is_pointed(1)
                && (it[1] != "the" || !["that", "of", "on", ""].contains(&it[3]));
            let is_passive = is_pointed(0)
                && (is_among(it[2], WITHDRAWALS) || negates(it[2]) && is_among(it[3], DEMANDS));
            let is_pronoun = negates(it[0])
                && is_among(it[1], DEMANDS)
                && is_among(it[2], "this it so")
                && it[3].is_empty();
            is_active || is_passive || is_pronoun
        })
    };
    let has_both = |word: &str| {
        UNSPACED_WITHDRAWALS
            .iter()
            .any(|(what, verbs)| is_among(word, what) && is_among(word, verbs))
    };
    prose.split(['.', ';']).any(in_clause) || words(prose).filter(|it| !it.is_ascii()).any(has_both)
}

/// The last formula that was supposed to have a property which the words before this one drop by its
/// noun, as in "we now drop symmetry".
fn with_dropped_property(outline: &Outline, voices: &[Voice], at: usize) -> Option<usize> {
    let said = words(&outline.formulas[at].prose)
        .filter(|it| !is_among(it, POINTERS) && !is_among(it, SUPPOSITIONS) && *it != "of");
    let said: Vec<_> = said.collect();
    let mut nouns = said.windows(2).filter(|pair| is_among(pair[0], WITHDRAWALS));
    let (_, adjective) = nouns.find_map(|pair| PROPERTIES.iter().find(|it| it.0 == pair[1]))?;
    let has = |it: &usize| {
        voices[*it].supposes() && prose::first_clause(outline.prose_after(*it)).contains(adjective)
    };
    (at.saturating_sub(NEAREST_FORMULAS)..at).rev().find(has)
}

/// The last formula that its own passage supposes before this one.
fn last_supposition(outline: &Outline, voices: &[Voice], at: usize) -> Option<usize> {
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
    };
    (at.saturating_sub(NEAREST_FORMULAS)..at).rev().take_while(is_inside).find(is_supposed)
}
