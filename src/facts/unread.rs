//! Sentences that speak of a property or suppose something, and from which no fact was read. A link
//! beside one may have a hypothesis that we lack.

use super::fact::{Fact, in_force};
use super::kinds::{Kind, Property};
use super::voices::Voice;
use super::{Facts, descriptions, properties};
use crate::outline::prose::{self, is_among, words};
use crate::outline::{Formula, Outline, Reach, Site};
use crate::term::{Name, Side, written};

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

/// Words of a supposition that restrict nothing, or that a description reads.
const PLAIN: &str = "be is are and or a an two three some any arbitrary general generic given fixed \
    both all each also then that let suppose assume now real valued complex number* scalar* \
    constant* integer* vector* matri* square row column random variable* function* parameter* size \
    dimension* of positive negative non nonnegative nonpositive strictly definite semi semidefinite \
    symmetric diagonal orthogonal orthonormal hermitian unitary invertible nonsingular by to \
    with mean variance covariance";

#[derive(Clone, Debug)]
pub struct Unread {
    /// Those that the sentence has. With none it may be about any.
    names: Vec<Name>,
    /// It has the word for a property. Otherwise it only supposes something in unknown words.
    has_property: bool,
}

pub(super) fn gather(
    outline: &Outline,
    voices: &[Voice],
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
        let has_property = speaks(
            &before[before.floor_char_boundary(before.len().saturating_sub(NEAR))..],
            at.saturating_sub(1),
        ) || speaks(&after[..after.floor_char_boundary(NEAR)], at + 1);
        let fact = |names, end| {
            Fact::new(Unread { names, has_property }, formula.at).within(at..end, Reach::Inside)
        };
        let is_understood = has_trait || has_independence[at];
        let names = if has_property {
            facts.push(fact(Vec::new(), at + 1));
            descriptions::names(formula)
        } else if voices[at] == Voice::Supposed && !is_understood {
            restricted_in_words(outline, formula)
        } else {
            continue;
        };
        let end = outline.displays(0..=formula.at.displays + 1).end;
        facts.extend((!names.is_empty()).then(|| fact(names, end)));
    }
    facts
}

/// The names of which a supposition says more than their kind: "let `a` and `b` have the same sign".
/// "Let `X` be the …" only gives a name to something.
fn restricted_in_words(outline: &Outline, formula: &Formula) -> Vec<Name> {
    let at = formula.at.formula;
    let said: Vec<_> = words(prose::first_clause(outline.prose_after(at))).collect();
    let is_naming = said.iter().take(2).any(|it| is_among(it, "denote* represent*"))
        || matches!(
            said[..],
            ["be" | "is" | "are", "the" | "our" | "its" | "their", ..] | ["the", ..]
        );
    let mut own = said.iter().take_while(|it| **it != "then");
    let is_plain = own.all(|it| !it.is_ascii() || is_among(it, PLAIN));
    if formula.math.display || formula.has_relation() || is_naming || is_plain {
        return Vec::new();
    }
    let first = (0..=at).rev().find(|it| !outline.formulas[*it].is_joined()).unwrap_or(at);
    let chains = outline.formulas[first..=at].iter().flat_map(|it| &it.chains);
    written::variables(chains.flat_map(|it| &it.sides))
}

impl Facts {
    /// Whether the text speaks of a property that was not read, beside the link or of these names.
    /// The latter is weak evidence, which counts only where kinds are declared.
    pub fn has_unread(&self, site: Site, names: &[Name]) -> bool {
        let names =
            if self.outline.formula(site).declared.has_declarations() { names } else { &[] };
        self.unread_about(site, names).any(|it| it.has_property)
    }

    /// The line of a sentence that may hold a hypothesis of the link, which then is never refuted.
    pub fn unread_sentence(&self, site: Site, names: &[Name]) -> Option<usize> {
        let latex =
            &self.outline.formulas[self.unread_about(site, names).next()?.at.formula].math.latex;
        Some(latex.place(latex.whole()).line())
    }

    fn unread_about<'f>(
        &'f self,
        site: Site,
        names: &'f [Name],
    ) -> impl Iterator<Item = &'f Fact<Unread>> {
        let all = in_force(&self.unread, &self.outline, site).map(|it| it.0);
        all.filter(|it| it.names.is_empty() || it.names.iter().any(|it| names.contains(it)))
    }
}
