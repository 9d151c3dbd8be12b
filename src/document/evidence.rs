//! What a document says about its names, and the guess that this makes at each place.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::alphabet::{Accents, Font, Letter};
use crate::facts::kinds::weight;
use crate::facts::{Conventions, Fact, Kind, Property};
use crate::infer::{Class, Dialect, Guess, Nature};
use crate::outline::{Outline, Position};
use crate::source::Values;
use crate::term::{Name, Stem};

/// For this many displays, what the text states of a name cannot be overruled by its use.
const FIRM_DISPLAYS: usize = 2;

/// Facts about one letter that are weighed on each side of a place.
const NEAREST_FACTS: usize = 48;

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// By stem without accents, in the document's order.
    facts: FxHashMap<Stem, Vec<Fact<Kind>>>,
    /// How often a name stands before arguments, and how often in a formula without any.
    pub calls: FxHashMap<Name, (usize, usize)>,
    pub primes_transpose: bool,
    pub t_transposes: bool,
    pub conventions: Conventions,
    pub outline: Arc<Outline>,
}

impl Evidence {
    pub fn extend(&mut self, facts: impl IntoIterator<Item = Fact<Kind>>) {
        for fact in facts {
            self.facts.entry(without_accents(&fact.name.stem)).or_default().push(fact);
        }
        for facts in self.facts.values_mut() {
            facts.sort_by_key(|fact| fact.at);
            facts.dedup_by(|a, b| {
                a.at == b.at && a.name == b.name && a.property == b.property && a.weight <= b.weight
            });
        }
    }

    /// The facts that bear on a name, each with its weight at this place.
    fn bearing<'e>(
        &'e self,
        name: &'e Name,
        at: Position,
    ) -> impl Iterator<Item = (&'e Fact<Kind>, f32)> {
        let facts = self.facts.get(&without_accents(&name.stem)).map_or(&[][..], Vec::as_slice);
        let here = facts.partition_point(|fact| fact.at < at);
        let is_near = move |index: usize| index.abs_diff(here) <= NEAREST_FACTS;
        let window = here.saturating_sub(8 * NEAREST_FACTS)..facts.len().min(here + NEAREST_FACTS);
        let kept =
            window.filter(move |&index| is_near(index) || facts[index].weight >= weight::STATED);
        kept.map(move |index| {
            (
                &facts[index],
                facts[index].weight
                    * kinship(&facts[index].name, name)
                    * nearness(facts[index].at, at),
            )
        })
        .filter(|(_, weight)| *weight > 0.0)
    }

    pub fn dialect(&self, at: Position) -> Dialect {
        self.conventions.dialect(&self.outline, at)
    }

    pub fn nature(&self, name: &Name, at: Position) -> Option<Nature> {
        self.conventions.nature(&self.outline, &name.stem, at)
    }

    pub fn variables(&self, name: &Name, at: Position) -> Vec<Stem> {
        self.conventions.variables(&self.outline, &name.stem, at)
    }

    pub fn belief(&self, name: &Name, at: Position) -> Belief {
        let mut belief = Belief::from_type(name);
        let (mut values, mut sizes, mut firm) = (0.0, 0.0, None);
        let (mut is_gram, mut has_firm_values, mut closed_at) = (false, false, Vec::new());
        for (fact, weight) in self.bearing(name, at) {
            let is_own = fact.name == *name;
            let is_firm = is_own
                && fact.weight >= weight::STATED
                && fact.at.section == at.section
                && (fact.at.displays..=fact.at.displays + FIRM_DISPLAYS).contains(&at.displays);
            match &fact.property {
                Property::Values(_) | Property::Negative
                    if fact.via(&self.outline, at.into()).is_none() => {}
                Property::Not(denied) | Property::NeedNot(denied) if is_own && fact.at < at => {
                    if entails(&belief.values, denied) {
                        (values, belief.values, has_firm_values) = (0.0, Values::Real, false);
                        belief.values_stated_at = None;
                    }
                    let is_denied = is_firm && matches!(fact.property, Property::Not(_));
                    belief.denied.extend(is_denied.then(|| denied.clone()));
                }
                Property::General if is_firm && fact.at < at => {
                    belief.denied = vec![Values::Symmetric, Values::Orthogonal]
                }
                Property::Anew if is_own && fact.at < at => belief.denied.clear(),
                Property::Is(class) if is_firm => {
                    firm = Some(*class);
                    belief.raise(*class, weight);
                }
                Property::Complex => belief.complex |= is_own && fact.at.section == at.section,
                Property::Negative => belief.negative |= is_firm,
                Property::MayVanish => closed_at.push(fact.at.formula),
                Property::Gram => is_gram |= is_own,
                Property::Is(Class::Identity) if !is_own => {}
                Property::Is(Class::Size) if !is_own => {}
                Property::Is(class) => belief.raise(*class, weight),
                Property::NoScalar => belief.raise(by_case(name), weight),
                Property::Transposed => {
                    belief.transposed |= is_own;
                    belief.raise(by_case(name), weight);
                }
                Property::Square => belief.square |= is_own,
                // `A = A^\top` must not confirm itself.
                Property::Values(Values::Symmetric | Values::Orthogonal) if fact.at == at => {}
                // "A general matrix `A`" takes back what was just said of it.
                Property::Values(Values::Real) if is_firm && fact.at < at && weight >= values => {
                    (values, belief.values, has_firm_values) = (weight, Values::Real, true);
                    belief.values_stated_at = None;
                }
                // `\Sigma_{12}` is a block of a covariance, and not one itself.
                Property::Values(known)
                    if weight > values && (is_own || name.sub.chars().count() <= 1) =>
                {
                    (values, belief.values, has_firm_values) = (weight, known.clone(), is_firm);
                    belief.values_stated_at =
                        (fact.weight >= weight::STATED).then_some(fact.at.formula);
                }
                Property::Sizes(known)
                    if weight > sizes && is_own && weight >= weight::HINTED * 2.0 =>
                {
                    (sizes, belief.sizes, belief.has_firm_sizes) = (weight, *known, is_firm);
                    belief.has_both_sizes = known.iter().all(Option::is_some)
                        && fact.at.section == at.section
                        && fact.at <= at;
                }
                Property::Values(_)
                | Property::Not(_)
                | Property::NeedNot(_)
                | Property::General
                | Property::Anew
                | Property::Sizes(_) => {}
            }
        }
        let is_symmetric =
            matches!(belief.values, Values::Positive | Values::Symmetric | Values::Spd);
        if is_gram && is_symmetric && !has_firm_values {
            belief.values = Values::Real;
        }
        belief.may_vanish = belief.values_stated_at.is_some_and(|it| closed_at.contains(&it));
        belief.is_stated = firm.is_some();
        if matches!(firm, Some(Class::Vector | Class::Row | Class::Matrix)) {
            belief.weights.retain(|(class, _)| !matches!(class, Class::Scalar | Class::Size));
        }
        belief
    }
}

fn entails(values: &Values, other: &Values) -> bool {
    let is_definite = matches!(values, Values::Positive | Values::Spd);
    values == other || is_definite && matches!(other, Values::Positive | Values::Symmetric)
}

fn without_accents(stem: &Stem) -> Stem {
    match stem {
        Stem::Letter(letter) => {
            Stem::Letter(Letter { accents: Accents::NONE, bold: stem.is_heavy(), ..*letter })
        }
        word => *word,
    }
}

fn is_capital(name: &Name) -> bool {
    name.stem.letter().is_some_and(|letter| letter.symbol.is_uppercase())
}

fn by_case(name: &Name) -> Class {
    if is_capital(name) { Class::Matrix } else { Class::Vector }
}

/// How many of the subscript's characters look like indices.
fn index_count(name: &Name) -> usize {
    name.sub
        .split(['+', '-', '|'])
        .next()
        .unwrap_or_default()
        .chars()
        .filter(|&c| "ijklmntd123456789".contains(c) || c.is_ascii_uppercase())
        .count()
}

/// How far what is known of one name holds for another with the same letter.
fn kinship(known: &Name, asked: &Name) -> f32 {
    let accents = if known.stem == asked.stem { 1.0 } else { 0.7 };
    let superscripts = if known.sup == asked.sup { 1.0 } else { 0.7 };
    let subscripts = match (index_count(known), index_count(asked)) {
        _ if known.sub == asked.sub => 1.0,
        (a, b) if a == b => 0.7,
        _ if asked.stem.is_heavy() => 0.6,
        // `x_i` is as often an entry of `x` as one of several like it.
        (0, 1) | (1, 0)
            if is_capital(asked) || (!known.sub.is_empty() && !asked.sub.is_empty()) =>
        {
            0.3
        }
        _ => 0.0,
    };
    accents * superscripts * subscripts
}

/// Authors reuse letters, above all from one section to the next.
fn nearness(fact: Position, here: Position) -> f32 {
    let distance = fact.displays.abs_diff(here.displays) as f32;
    let fading = 1.0 - 0.2 * distance / (distance + 8.0);
    match fact.section.cmp(&here.section) {
        _ if fact.formula == here.formula => 1.5,
        std::cmp::Ordering::Equal => fading,
        std::cmp::Ordering::Less => 0.6 * fading,
        std::cmp::Ordering::Greater => 0.4 * fading,
    }
}

/// The weight of evidence for each thing that a name may be.
#[derive(Clone, Debug)]
pub struct Belief {
    weights: Vec<(Class, f32)>,
    values: Values,
    sizes: [Option<Name>; 2],
    pub transposed: bool,
    pub square: bool,
    pub has_firm_sizes: bool,
    /// Its section has named the sizes of its rows and of its columns.
    has_both_sizes: bool,
    /// The text has just said what it is.
    pub is_stated: bool,
    pub complex: bool,
    pub negative: bool,
    /// The formula beside which the text states its values.
    pub values_stated_at: Option<usize>,
    /// That statement allows it to be zero, or singular.
    pub may_vanish: bool,
    /// What the text has just said that it is not.
    denied: Vec<Values>,
}

impl Belief {
    fn from_type(name: &Name) -> Self {
        let mut belief = Self {
            weights: vec![(Class::Scalar, 0.5 * weight::DEFAULT)],
            values: Values::Real,
            sizes: [None, None],
            transposed: false,
            square: false,
            has_firm_sizes: false,
            has_both_sizes: false,
            is_stated: false,
            complex: false,
            negative: false,
            values_stated_at: None,
            may_vanish: false,
            denied: Vec::new(),
        };
        let letter = name.stem.letter();
        let is_entry = index_count(name) == 2
            && name.sub.chars().any(|c| "ijklmnd".contains(c))
            && !name.sub.contains('|');
        if name.stem.is_heavy() && !is_entry {
            belief.raise(by_case(name), weight::SHOWN * 1.5);
        } else if is_entry {
            belief.raise(Class::Scalar, weight::LIKELY);
        } else if is_capital(name)
            && letter
                .is_some_and(|letter| letter.font != Font::Calligraphic && letter.symbol != 'N')
        {
            belief.raise(Class::Matrix, weight::DEFAULT);
        }
        if name.stem.light() == Some('σ') && index_count(name) < 2 {
            belief.values = Values::Positive;
        }
        belief
    }

    /// Whether the text has just ruled these values out.
    pub fn denies(&self, values: &Values) -> bool {
        self.denied.iter().any(|it| entails(values, it))
    }

    fn raise(&mut self, class: Class, weight: f32) {
        match self.weights.iter_mut().find(|(known, _)| *known == class) {
            Some((_, known)) => *known = known.max(weight),
            None => self.weights.push((class, weight)),
        }
    }

    fn weight(&self, class: Class) -> f32 {
        self.weights.iter().find(|(known, _)| *known == class).map_or(0.0, |(_, weight)| *weight)
    }

    pub fn class(&self) -> Class {
        let best = self
            .weights
            .iter()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(Class::Scalar, |(class, _)| *class);
        // A size is used as a scalar too, and what is transposed may be stated to be a row or a column.
        let finer = match best {
            Class::Scalar => [Class::Size, Class::Size],
            Class::Matrix | Class::Vector => [Class::Identity, Class::Row],
            _ => return best,
        };
        finer
            .into_iter()
            .find(|&class| self.weight(class) >= weight::LIKELY.max(0.6 * self.weight(best)))
            .unwrap_or(best)
    }

    /// The guess if the name is of this class.
    pub fn guess(&self, class: Class) -> Guess {
        let is_likeliest = class == self.class();
        let values = match (&self.values, class) {
            (Values::Real, _) if self.complex => Values::Built(crate::expr::Structure::Complex),
            (Values::Positive, Class::Matrix) => Values::Spd,
            (Values::Positive, Class::Vector | Class::Row) if !is_likeliest => Values::Real,
            (values, _) => values.clone(),
        };
        Guess { class, values, sizes: if is_likeliest { self.sizes } else { [None, None] } }
    }

    /// The other classes that the evidence allows, each with how much it speaks against them.
    /// What is shown to be no scalar never becomes one: everything would commute.
    pub fn alternatives(&self, name: &Name) -> Vec<(Class, f32)> {
        let best = self.class();
        let is_scalar = matches!(best, Class::Scalar | Class::Size);
        let against = |class| (self.weight(best) - self.weight(class)).max(0.0);
        let other_case = if by_case(name) == Class::Matrix { Class::Vector } else { Class::Matrix };
        let mut alternatives = vec![(
            by_case(name),
            against(by_case(name)).min(if is_scalar { f32::MAX } else { weight::HINTED }),
        )];
        // As a vector, what is said to be `n × m` would be checked in a special case.
        let narrows = self.has_both_sizes && best == Class::Matrix;
        if !is_scalar || self.weight(best) < weight::SHOWN {
            alternatives.push((
                other_case,
                if other_case == Class::Vector { weight::HINTED } else { weight::STATED }
                    + if is_scalar { against(other_case) } else { 0.0 },
            ));
        }
        if against(Class::Scalar) < weight::LIKELY - 0.5 {
            alternatives.push((Class::Scalar, against(Class::Scalar)));
        }
        alternatives.retain(|(class, _)| !(narrows && *class == Class::Vector));
        alternatives.retain(|(class, _)| *class != best && !(is_scalar && *class == Class::Scalar));
        alternatives
    }
}
