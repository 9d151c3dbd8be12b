//! Sentences that speak of a property, and from which no fact was read. A link beside one may have
//! a hypothesis that we lack.

use super::fact::{Fact, in_force};
use super::kinds::{Kind, Property};
use super::{Facts, descriptions, properties};
use crate::outline::prose::{is_among, words};
use crate::outline::{Outline, Reach, Site};
use crate::term::{Name, Side};

/// Bytes of prose on each side of a formula that are taken to be about it.
const NEAR: usize = 250;

/// Those that a description can give a name.
const KINDS: &str = "orthogonal* orthonormal* symmetr* 直交 正交";
const INDEPENDENCES: &str = "independen* markov 独立";
const OTHERS: &str = "uncorrelated idempotent eigenvector* periodic* odd \
    perpendicular unbiased 狭義 严格 無相関 不相关";
/// These say more than the trait that is read from them.
const STRICT: [&str; 5] = [
    "strictly convex",
    "strictly concave",
    "strictly increasing",
    "strictly decreasing",
    "strictly monoton",
];
/// Those that a description can give a function.
const TRAITS: &str =
    "convex* concav* lipschitz monoton* 凸 凹 単調 单调 平滑 光滑 リプシッツ 利普希茨";

/// The names that the sentence has. With none it may be about any.
#[derive(Clone, Debug)]
pub struct Unread(Vec<Name>);

pub(super) fn gather(
    outline: &Outline,
    described: &[Fact<Kind>],
    properties: &[Fact<properties::Property>],
    independences: &[Fact<Side>],
) -> Vec<Fact<Unread>> {
    let mut is_read = vec![false; outline.formulas.len() + 1];
    for fact in described {
        is_read[fact.at.formula] |=
            matches!(fact.property, Property::Values(_) | Property::Not(_) | Property::NeedNot(_));
    }
    // That named letters commute is read with their nature.
    let is_named =
        |at: usize| outline.formulas.get(at).is_some_and(|it| !descriptions::names(it).is_empty());
    let mut has_independence = vec![false; outline.formulas.len() + 1];
    for fact in independences {
        has_independence[outline.sentence(fact.at.formula)].fill(true);
    }
    let mut facts = Vec::new();
    for (at, formula) in outline.formulas.iter().enumerate() {
        let (before, after) = (&formula.prose, outline.prose_after(at));
        let has_trait = in_force(properties, outline, formula.at.into())
            .any(|it| matches!(it.0.content, properties::Property::Function(_)));
        let speaks = |text: &str, other: usize| {
            STRICT.iter().any(|it| text.contains(it))
                || words(text).any(|it| {
                    is_among(it, OTHERS)
                        || (it.starts_with("commut") && !is_named(at) && !is_named(other))
                        || (is_among(it, TRAITS) && !has_trait)
                        || (is_among(it, INDEPENDENCES)
                            && !has_independence[at]
                            && !has_independence[other])
                        || (is_among(it, KINDS) && !is_read[at] && !is_read[other])
                })
        };
        if speaks(
            &before[before.floor_char_boundary(before.len().saturating_sub(NEAR))..],
            at.saturating_sub(1),
        ) || speaks(&after[..after.floor_char_boundary(NEAR)], at + 1)
        {
            facts.push(Fact::new(Unread(Vec::new()), formula.at).within(at..at + 1, Reach::Inside));
            let (names, end) =
                (descriptions::names(formula), outline.displays(0..=formula.at.displays + 1).end);
            facts.extend(
                (!names.is_empty())
                    .then(|| Fact::new(Unread(names), formula.at).within(at..end, Reach::Inside)),
            );
        }
    }
    facts
}

impl Facts {
    /// Whether the text says something that was not read, beside the link or of these names. The
    /// latter is weak evidence, which only keeps a link with declared kinds from being refuted.
    pub fn has_unread(&self, site: Site, names: &[Name]) -> bool {
        let names =
            if self.outline.formula(site).declared.has_declarations() { names } else { &[] };
        in_force(&self.unread, &self.outline, site)
            .any(|(fact, _)| fact.0.is_empty() || fact.0.iter().any(|it| names.contains(it)))
    }
}
