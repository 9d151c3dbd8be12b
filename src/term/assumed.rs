//! What an entry of `assume` says: relations, perhaps for all values of some names.

use crate::alphabet::{Delimiter, Separator, Sign};
use crate::term::independence::Independence;
use crate::term::members::Run;
use crate::term::statistics::Moment;
use crate::term::{Form, Head, Name, Side, Stated, Stem, Term, statistics};

#[derive(Debug, Default)]
pub struct Assumed {
    /// The names after `\forall`.
    pub bound: Vec<Side>,
    pub relations: Vec<Stated>,
}

/// Whether it states an independence, a likeness of members, or a moment of one name. Distributions
/// are drawn to have those; any other hypothesis is met by moving the inputs.
pub fn is_about_chance(term: &Term) -> bool {
    Independence::of(term).is_some()
        || alike_members(term).is_some()
        || stated_moment(term).is_some()
}

/// The two members of `x_i \sim x_j`.
pub fn alike_members(term: &Term) -> Option<[Run; 2]> {
    let (a, b) = term.sides_of(Sign::Distributed)?;
    Some([Run::of(a, 1)?, Run::of(b, 1)?]).filter(|[a, b]| a.sequence == b.sequence)
}

/// The sides of `\mathbb{E}[u \mid X] = 0`.
pub fn stated_moment(term: &Term) -> Option<(&Term, &Term)> {
    let (left, right) = term.sides_of(Sign::Equal)?;
    let (_, call) = Moment::of_a_name_given(left.factors())?;
    let (_, name) = left.factors().split_last()?;
    // A plain `V(x)` is as often some function.
    let is_meant = call.delimiter == Delimiter::Square
        || call.has_bar()
        || statistics::is_unmistakable(&Head::spelled(name)?);
    (is_meant && !statistics::has_moment(right)).then_some((left, right))
}

impl Assumed {
    /// Its relations at each name for which one of their sides stands in these.
    pub fn instances_in(&self, sides: &[Side]) -> Self {
        let mut instances = Self::default();
        let [bound] = &self.bound[..] else { return instances };
        let Some(letter) = bound.term.stem().filter(|it| bound.term.is_stem(it)) else {
            return instances;
        };
        for stated in &self.relations {
            let mut values = Vec::new();
            for (pattern, side) in [&stated.left, &stated.right]
                .into_iter()
                .flat_map(|it| sides.iter().map(move |side| (it.term.factors(), side)))
            {
                side.term.each_tail(|tail| {
                    let mut value = None;
                    let fits = tail.len() >= pattern.len()
                        && pattern
                            .iter()
                            .zip(tail)
                            .all(|(a, b)| matches(a, b, &letter, &mut value));
                    values.extend(value.filter(|it| fits && !values.contains(it)));
                });
            }
            instances.relations.extend(values.iter().filter(|it| is_free_in(it, sides)).map(
                |value| {
                    let [left, right] = [&stated.left, &stated.right]
                        .map(|it| it.with(it.term.substitute(&letter, value)));
                    Stated { left, sign: stated.sign, right }
                },
            ));
        }
        instances
    }
}

fn is_free_in(value: &Term, sides: &[Side]) -> bool {
    value.stem().is_some_and(|letter| sides.iter().any(|it| it.term.has_free(&letter)))
}

/// Whether the term is the pattern with one name in each place of the letter.
fn matches(pattern: &Term, term: &Term, letter: &Stem, value: &mut Option<Term>) -> bool {
    if pattern.is_stem(letter) {
        return Name::of(term).is_some() && value.get_or_insert_with(|| term.clone()) == term;
    }
    let (own, others) = (pattern.children(), term.children());
    (pattern.form(), own.len()) == (term.form(), others.len())
        && own.iter().zip(others).all(|(a, b)| matches(a, b, letter, value))
}

impl Stated {
    /// As an entry of `assume` that holds for all values of the names.
    pub fn for_all(&self, names: &[Side]) -> Side {
        let relation = Term::related([self.left.term.clone(), self.right.term.clone()], self.sign);
        let quantifier = Term::leaf(Form::Text("for all".into()), self.left.span);
        let bound = names.iter().map(|name| Term::product([quantifier.clone(), name.term.clone()]));
        let term = Term::listed(bound.chain([relation.clone()]));
        let names = Term::listed(names.iter().map(|name| name.term.clone()));
        let snippet = self.right.snippet.variant(format!(r"\forall {names}: {relation}"));
        let span = snippet.whole();
        Side { snippet, span, term: term.placed_at(span), ..self.right.clone() }
    }
}

impl Assumed {
    /// What the side says, or why it is no hypothesis.
    pub fn of(side: &Side) -> Result<Self, String> {
        if let Some(error) = side.error() {
            return Err(error.message.clone());
        }
        let (mut assumed, mut subjects, mut is_binding) = (Self::default(), Vec::new(), false);
        for item in side.term.list() {
            let parts = item.split(Separator::Colon);
            for (at, part) in parts.iter().enumerate() {
                let (sides, signs) = part.chain();
                let quantified = sides.first().and_then(|first| after_for_all(first));
                let has_started = quantified.is_some();
                let is_name = signs.is_empty() || at + 1 < parts.len();
                is_binding = has_started || (is_binding && is_name);
                if is_binding {
                    let name = quantified.as_ref().or(sides.first().copied());
                    assumed.bind(side, name, &sides, &signs)?;
                    is_binding = at + 1 == parts.len();
                } else if parts.len() > 1 && at + 1 < parts.len() {
                    return Err("a colon may only follow the names of a `\\forall`".into());
                } else if signs.is_empty() {
                    subjects.push(part.clone());
                } else {
                    // `a, b > 0` says it of both.
                    for subject in subjects.drain(..) {
                        assumed.relate(side, &subject, signs[0], sides[1])?;
                    }
                    for (pair, &sign) in sides.windows(2).zip(&signs) {
                        assumed.relate(side, pair[0], sign, pair[1])?;
                    }
                }
            }
        }
        if assumed.relations.is_empty() || !subjects.is_empty() {
            return Err("it needs a relation, such as `=`, `\\le` or `\\preceq`".into());
        }
        Ok(assumed)
    }

    fn bind(
        &mut self,
        whole: &Side,
        name: Option<&Term>,
        sides: &[&Term],
        signs: &[Sign],
    ) -> Result<(), String> {
        let is_everything = match (sides, signs) {
            (_, []) => true,
            ([_, set], [Sign::In]) => set.unscripted().0.to_string() == r"\mathbb{R}",
            _ => false,
        };
        let name = name.filter(|name| is_everything && Name::of(name).is_some());
        let name =
            name.ok_or("`\\forall` takes names and then a colon, as in `\\forall u, v: …`")?;
        self.bound.push(whole.with(name.clone()));
        Ok(())
    }

    fn relate(
        &mut self,
        whole: &Side,
        left: &Term,
        sign: Sign,
        right: &Term,
    ) -> Result<(), String> {
        if left.is_empty() || right.is_empty() {
            return Err("a side of its relation is missing".into());
        }
        if sign == Sign::In {
            let closed = right.inside(Delimiter::Square).map(|ends| (ends, Sign::AtMost));
            let interval = closed.or(right.inside(Delimiter::Round).map(|ends| (ends, Sign::Less)));
            if let Some(([low, high], sign)) = interval.map(|(ends, sign)| (ends.list(), sign)) {
                self.relate(whole, low, sign, left)?;
                return self.relate(whole, left, sign, high);
            }
        }
        let is_read =
            sign.is_any_order() || matches!(sign, Sign::Equal | Sign::Defines | Sign::NotEqual);
        if !is_read {
            return Err("its relation must be an equation, an inequality or an interval".into());
        }
        let [left, right] = [left, right].map(|part| whole.with(part.clone()));
        self.relations.push(Stated { left, sign, right });
        Ok(())
    }
}

pub(super) fn after_for_all(term: &Term) -> Option<Term> {
    let (first, rest) = term.factors().split_first()?;
    matches!(first.form(), Form::Text(words) if words.trim() == "for all")
        .then(|| Term::product(rest.iter().cloned()))
}
