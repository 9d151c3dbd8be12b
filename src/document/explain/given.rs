//! What a verdict was given: the facts of its reading and, where it holds, only those that it needs.

use std::sync::Arc;

use super::verdict::{Conclusion, Explanation};
use crate::alphabet::{Mark, Sign};
use crate::assumption::{Assumption, Property};
use crate::document::fitting::Fitted;
use crate::expr::{Function, Op, Relation, Routine, Structure};
use crate::finding::{Cause, Given, Statement};
use crate::infer::{Entry, Guesser, Scope};
use crate::lower::Reading;
use crate::outline::prose::{is_among, words};
use crate::outline::{Outline, Site};
use crate::probe::{Depth, Probe, Probed};
use crate::source::{Place, Values};
use crate::term::assumed::Assumed;
use crate::term::statistics::Moment;
use crate::term::{Name, Side, Stated, Term, written};

/// Facts that are tried one by one. Any more are listed untried.
const MOST_TRIED: usize = 8;
/// A definition with a longer body is only named.
const LONGEST_BODY: usize = 80;
/// The words at which a loosely stated independence is cited.
const SAMPLES: &str = "independen* iid uncorrelated white sample 独立";

/// A fact, by its place in a reading's scope or guesses.
#[derive(Clone, Copy, PartialEq)]
enum Used {
    Definition(usize),
    Premise,
    Condition(usize),
    Law(usize),
    Kind(Name),
}

impl Explanation {
    /// Lists the facts under which `fitted` came to this conclusion. Those that are `doubted` are
    /// assumptions instead.
    pub(super) fn list_given(
        &mut self,
        fitted: &Fitted,
        (outline, site): (&Outline, Site),
        doubted: &[Stated],
        probe: &mut Probe,
    ) {
        let strict = self.list_samples(fitted, (outline, site), probe);
        let fitted = strict.as_ref().unwrap_or(fitted);
        let mut used = all_used(fitted, outline.formula(site).declared.random.len());
        let (scope, link) = (&fitted.probed.scope, &fitted.probed.link);
        if matches!(self.conclusion, Conclusion::Holds) {
            used = needed(fitted, used, probe);
        }
        // A range that is listed says all that the kind which it gave would.
        let is_by_range = |name: &Name| {
            let latex = fitted
                .guesses
                .belief(name)
                .values_stated_at
                .map(|at| &outline.formulas[at].math.latex);
            let is_there = |at: usize| {
                latex.is_some_and(|it| Arc::ptr_eq(it, &scope.conditions[at].right.snippet))
            };
            used.iter().any(|it| matches!(it, Used::Condition(at) if is_there(*at)))
        };
        for &fact in used.iter().filter(|it| !matches!(it, Used::Kind(name) if is_by_range(name))) {
            let given = described(fact, fitted, outline);
            let is_doubted =
                |at: usize| doubted.iter().any(|it| it.right.is_at(&scope.conditions[at].right));
            match fact {
                Used::Condition(at) if is_doubted(at) && fitted.probed.holds() => {
                    self.assumptions.push(super::readings::assumed(&scope.conditions[at]))
                }
                Used::Kind(name) if let Some(open) = beyond_the_boundary(name, fitted) => {
                    self.assumptions.push(open)
                }
                _ => self.given.push(given),
            }
        }
        self.given.sort_by_key(|it| it.place.range.start);
        let repeats = |fact: &&Used| {
            sides(**fact, scope).is_some_and(|[left, right]| {
                let own = [&link.left.term, &link.right.term];
                own == [&left, &right] || (own == [&right, &left] && link.sign == Sign::Equal)
            })
        };
        let repeated =
            used.iter().find(repeats).map(|&fact| described(fact, fitted, outline).place);
        self.repeats(repeated);
    }

    /// A link that holds is no check if it only repeats the fact at this place, or a hypothesis.
    pub(super) fn repeats(&mut self, fact: Option<Place>) {
        let Probed { link, scope, .. } = &self.probed;
        let is_link = |it: &Stated| {
            it.sign == link.sign
                && it.left.term == link.left.term
                && it.right.term == link.right.term
        };
        let is_assumed =
            |side: &&Side| Assumed::of(side).is_ok_and(|it| it.relations.iter().any(is_link));
        let repeated = fact.or_else(|| scope.assumed.iter().find(is_assumed).map(Side::place));
        if let (Some(place), Conclusion::Holds) = (repeated, &self.conclusion) {
            let own = link.right.place();
            let name = if Name::of(&link.right.term).is_some() && link.left.term.has_mark(Mark::Sum)
            {
                &link.right
            } else {
                &link.left
            };
            let is_elsewhere = place.file.path != own.file.path;
            let file = place
                .file
                .path
                .file_name()
                .filter(|_| is_elsewhere)
                .map(|it| it.display().to_string());
            self.conclusion = match !is_elsewhere && place.range.contains(&own.range.start) {
                // The fact is the link's own, or the custom that it spells out.
                true => Conclusion::Defines { name: name.term.to_string(), is_anew: false },
                false => Conclusion::Unchecked(Cause::Statement(Statement::Repeats {
                    line: place.line(),
                    file,
                })),
            };
            self.assumptions.clear();
        }
    }

    /// Lists that a family's members are independent, where a link that holds needs a loose word
    /// such as "i.i.d." for that. Where it does not, its reading without the word is returned.
    fn list_samples(
        &mut self,
        fitted: &Fitted,
        (outline, site): (&Outline, Site),
        probe: &mut Probe,
    ) -> Option<Fitted> {
        let Probed { link, scope, .. } = &fitted.probed;
        let guesses = fitted.guesses.without_samples().filter(|_| fitted.probed.holds())?;
        let reading = fitted.probed.reading().filter(|it| it.has_chance)?;
        let mut symbols = reading.arena.symbols();
        symbols.any(|(_, it)| !it.hidden && !it.family.is_empty()).then_some(())?;
        let strict = Fitted::of(link, scope, guesses, Depth::Verdict, probe);
        if strict.probed.holds() && strict.probed.assumptions() == fitted.probed.assumptions() {
            self.probed = strict.probed.clone();
            return Some(strict);
        }
        let says_so = |at: &usize| {
            let prose = [outline.formulas[*at].prose.as_str(), outline.prose_after(*at)];
            prose.into_iter().flat_map(words).any(|it| is_among(it, SAMPLES))
        };
        let at = (outline.section(site.formula).start..site.formula).rfind(says_so);
        let latex = &outline.formulas[at.unwrap_or(site.formula)].math.latex;
        let text = "the members of each random family are independent".into();
        self.given.push(Given { text, place: latex.place(latex.whole()) });
        None
    }
}

/// What `x \ge 0` does not give a link that holds for a positive `x`. One that is continuous, and no
/// strict inequality, holds on the boundary too.
fn beyond_the_boundary(name: Name, fitted: &Fitted) -> Option<Assumption> {
    let Reading { arena, claim, .. } = fitted.probed.reading().filter(|_| fitted.probed.holds())?;
    let jumps = |op: &Op| {
        matches!(
            op,
            Op::Map(Function::Sign, _) | Op::Routine(Routine::Rank | Routine::PseudoInverse, _)
        )
    };
    let is_open = matches!(claim.relation, Relation::Less | Relation::Greater)
        || arena.ops_under(&[claim.left, claim.right]).any(jumps);
    let property = match fitted.guesses.guess(&name).values {
        Values::Spd => Property::SymmetricAndDefinite,
        _ => Property::Positive,
    };
    (is_open && fitted.guesses.belief(&name).may_vanish).then(|| Assumption::has(name, property))
}

fn all_used(fitted: &Fitted, declared_laws: usize) -> Vec<Used> {
    let (scope, reading) = (&fitted.probed.scope, fitted.probed.reading());
    let is_unfolded = |at: &usize| {
        let unfolded = reading.into_iter().flat_map(|it| &it.definitions);
        scope.found[*at]
            .definition()
            .is_some_and(|own| unfolded.into_iter().any(|it| it.body.is_at(&own.body)))
    };
    let is_stated = |name: &&Name| {
        let (belief, guess) = (fitted.guesses.belief(name), fitted.guesses.guess(name));
        // A symbol that was moved into a stated range has left the claim.
        let has_left = |it: &Reading| {
            let drawn = it.arena.symbols_in(&[it.claim.left, it.claim.right]);
            let has_range =
                scope.conditions.iter().any(|it| Name::of(&it.left.term) == Some(**name));
            has_range
                && !it.has_chance
                && it.guessed.iter().any(|own| own.0 == **name && !drawn.contains(&own.1))
        };
        belief.values_stated_at.is_some()
            && !reading.is_some_and(has_left)
            && guess.values != Values::Real
            && guess.values == belief.guess(guess.class).values
    };
    let mut used: Vec<_> =
        (0..scope.found.len()).filter(is_unfolded).map(Used::Definition).collect();
    used.extend(scope.premise.as_ref().map(|_| Used::Premise));
    used.extend((0..scope.conditions.len()).map(Used::Condition));
    let laws = 0..scope.random.len().saturating_sub(declared_laws);
    let has_subject = |at: &usize| {
        let subjects = written::variables([&scope.random[*at].0]);
        let bodies = reading.into_iter().flat_map(|it| &it.definitions).map(|it| &it.body);
        let mut sides = [&fitted.probed.link.left, &fitted.probed.link.right]
            .into_iter()
            .chain(bodies)
            .chain(scope.random.iter().map(|it| &it.1));
        sides.any(|side| subjects.iter().any(|it| side.term.mentions(&it.stem)))
    };
    used.extend(laws.filter(has_subject).map(Used::Law));
    used.extend(fitted.probed.asked().iter().filter(is_stated).map(|it| Used::Kind(*it)));
    used
}

/// Those without which the link no longer holds as it does.
fn needed(fitted: &Fitted, mut used: Vec<Used>, probe: &mut Probe) -> Vec<Used> {
    let mut holds_without = |dropped: &[Used], depth| {
        let is_kept = |fact| !dropped.contains(&fact);
        let (mut scope, mut guesses) = (fitted.probed.scope.clone(), fitted.guesses.clone());
        retain_at(&mut scope.found, |at| is_kept(Used::Definition(at)));
        retain_at(&mut scope.conditions, |at| is_kept(Used::Condition(at)));
        retain_at(&mut scope.random, |at| is_kept(Used::Law(at)));
        for fact in dropped {
            if let Used::Kind(name) = fact {
                guesses = guesses.with_values(name, Values::Real);
            }
        }
        let probed = Fitted::of(&fitted.probed.link, &scope, guesses, depth, probe).probed;
        probed.holds() && probed.assumptions().len() <= fitted.probed.assumptions().len()
    };
    // Quick trials nearly always choose right, so the full ones are run once, on their choice.
    let mut dropped = idle(&used, |it| holds_without(it, Depth::QUICK));
    if !dropped.is_empty() && !holds_without(&dropped, Depth::Verdict) {
        let depths = [Depth::QUICK, Depth::Verdict];
        dropped = idle(&used, |it| depths.into_iter().all(|depth| holds_without(it, depth)));
    }
    used.retain(|it| !dropped.contains(it));
    used
}

/// As many of the facts as can be dropped together.
fn idle(used: &[Used], mut holds_without: impl FnMut(&[Used]) -> bool) -> Vec<Used> {
    // The search takes a definition or a premise only if the link needs one; the rest come unasked.
    let is_unasked = |it: &Used| !matches!(it, Used::Definition(_) | Used::Premise);
    let mut dropped: Vec<_> = used.iter().copied().filter(is_unasked).collect();
    let (unasked, asked) = (dropped.len(), used.len() - dropped.len());
    if unasked > 0 && !holds_without(&dropped) {
        dropped.clear();
    }
    let is_open = |it: &&Used| match it {
        Used::Premise => false,
        Used::Definition(_) => asked > 1,
        _ => unasked > 1,
    };
    let open: Vec<_> = used.iter().filter(is_open).filter(|it| !dropped.contains(it)).collect();
    for &fact in open.into_iter().rev().take(MOST_TRIED) {
        dropped.push(fact);
        if !holds_without(&dropped) {
            dropped.pop();
        }
    }
    dropped
}

fn retain_at<T>(items: &mut Vec<T>, is_kept: impl Fn(usize) -> bool) {
    let mut places = 0..;
    items.retain(|_| places.next().is_some_and(&is_kept));
}

/// The two sides of a fact that a link could repeat.
fn sides(fact: Used, scope: &Scope) -> Option<[Term; 2]> {
    let [left, right] = match fact {
        Used::Definition(at) => {
            let entry = &scope.found[at];
            [&entry.key.term, &entry.definition().filter(|it| it.solved.is_empty())?.body.term]
        }
        Used::Condition(at) => [&scope.conditions[at].left.term, &scope.conditions[at].right.term],
        Used::Law(at) => [&scope.random[at].0.term, &scope.random[at].1.term],
        Used::Premise | Used::Kind(_) => return None,
    };
    Some([left.clone(), right.clone()])
}

fn described(fact: Used, fitted: &Fitted, outline: &Outline) -> Given {
    let scope = &fitted.probed.scope;
    let related = |left: &Side, sign, right: &Side| Given {
        text: format!("`{}`", Term::related([left, right].map(|it| it.term.clone()), sign)),
        place: right.place(),
    };
    let stated = |it: &Stated| related(&it.left, it.sign, &it.right);
    match (fact, &scope.premise) {
        (Used::Definition(at), _) => definition(&scope.found[at]),
        (Used::Condition(at), _) => stated(&scope.conditions[at]),
        (Used::Law(at), _) => {
            let (subject, law) = &scope.random[at];
            let is_moment = Moment::of_a_name_given(subject.term.factors()).is_some();
            related(subject, if is_moment { Sign::Equal } else { Sign::Distributed }, law)
        }
        (Used::Kind(name), _) => kind(name, fitted, outline),
        (Used::Premise, Some(premise)) => stated(premise),
        (Used::Premise, None) => {
            related(&fitted.probed.link.left, fitted.probed.link.sign, &fitted.probed.link.right)
        }
    }
}

fn definition(entry: &Entry) -> Given {
    let whole = entry.definition().filter(|it| it.solved.is_empty());
    let text = match whole.map(|it| it.body.term.to_string()).filter(|it| it.len() <= LONGEST_BODY)
    {
        Some(body) => format!("`{} = {body}`", entry.key.term),
        None => format!("the definition of `{}`", entry.key.term),
    };
    Given {
        text,
        place: entry.definition().map_or_else(|| entry.place.clone(), |it| it.body.place()),
    }
}

fn kind(name: Name, fitted: &Fitted, outline: &Outline) -> Given {
    let words = match fitted.guesses.guess(&name).values {
        Values::Positive => "positive".into(),
        Values::Spd => "symmetric and positive definite".into(),
        Values::PositiveDiagonal => "diagonal and positive".into(),
        Values::Lower => "lower triangular".into(),
        Values::Integer(low, high) => format!("a whole number from {low} to {high}"),
        Values::Built(Structure::Singular) => "positive on its diagonal and zero elsewhere".into(),
        Values::Built(Structure::Orthonormal) => "a matrix with orthonormal columns".into(),
        Values::Built(Structure::Projection) => "an orthogonal projection".into(),
        Values::Built(Structure::Upper) => "upper triangular".into(),
        Values::Built(Structure::Hermitian) => "Hermitian".into(),
        Values::Built(structure) => format!("{structure:?}").to_lowercase(),
        other => format!("{other:?}").to_lowercase(),
    };
    let at = fitted.guesses.belief(&name).values_stated_at.unwrap_or_default();
    let latex = &outline.formulas[at].math.latex;
    Given { text: format!("`{name}` is {words}"), place: latex.place(latex.whole()) }
}
