//! The definitions that are in force for a link, and the sets of them that it is tried with.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::definitions::{Definition, EARLIER_DEFINITIONS, Strength, is_up_to_constant};
use super::fact::{Fact, Via, in_force};
use super::{Facts, dependencies};
use crate::alphabet::Sign;
use crate::infer::{Entry, Scope};
use crate::outline::{Cue, Cues, Reach, Site};
use crate::term::{Link, Name, Side, written};

/// Sets of definitions that one link is tried with.
const MOST_SETS: usize = 10;

#[derive(Clone)]
pub struct Offer<'s> {
    pub found: &'s Fact<Definition>,
    pub entry: Arc<Entry>,
    pub via: Via,
    /// It is given for one of several cases, and nothing tells which the link is in.
    pub is_piece: bool,
}

/// Which statement of a name counts, where a chain or the document has several.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Version {
    /// The last side of the latest chain.
    Concluded,
    /// The second side of the latest chain.
    Stated,
    /// The chain before the latest.
    Earlier,
    /// The latest chain, with what follows from it for other names.
    Derived,
}

impl Facts {
    /// Every definition that may bear on the link, the nearest first. Facts flow forward, and only
    /// a "where" reaches back.
    pub fn offers(&self, site: Site, link: &Link) -> Vec<Offer<'_>> {
        let here = self.definitions_before(site.in_chain(site.chain)).len();
        let own = self.defined_here(site);
        // A link that states a name must not be confirmed by a later copy or rearrangement of itself.
        let is_other = |later: &&Fact<Definition>| {
            later.site != Some(site)
                && own.is_none_or(|own| {
                    !own.entry.is_replaced_by(&later.entry) && !later.uses(&own.entry.name)
                })
        };
        in_force(&self.definitions, &self.outline, site)
            .take(EARLIER_DEFINITIONS)
            .filter_map(|(found, via)| match via {
                Via::Where => {
                    Some((found, self.reaches_back(Some(found).filter(is_other)?, site)?))
                }
                via => Some((found, self.reaches_on(found, via, site, link)?))
                    .filter(|_| !self.is_revalued(found, here)),
            })
            .map(|(found, via)| Offer {
                found,
                entry: found.entry.clone(),
                via,
                is_piece: found.at.formula != site.formula
                    && found.site.is_some_and(|it| self.outline.is_one_case_of_several(it)),
            })
            .collect()
    }

    /// Whether it is a value of `a` or `a^2`, and `a` has another now.
    fn is_revalued(&self, found: &Fact<Definition>, here: usize) -> bool {
        let replaces = |other: &Fact<Definition>| found.entry.is_replaced_by(&other.entry);
        let name = &found.entry.name;
        let is_base = |other: &Name| {
            name.sup.parse::<i64>().is_ok()
                && (&other.stem, &other.sub, &other.sup[..]) == (&name.stem, &name.sub, "")
        };
        let ends_it = |later: &Fact<Definition>| {
            later.strength == Strength::Local && (replaces(later) || is_base(&later.entry.name))
        };
        let mut since =
            self.definitions[..here].iter().rev().take_while(|it| it.site != found.site);
        found.strength == Strength::Local && since.any(ends_it)
    }

    fn reaches_back(&self, found: &Fact<Definition>, site: Site) -> Option<Via> {
        let (own, later) = (self.outline.formula(site), &self.outline.formulas[found.at.formula]);
        let is_same_formula = found.at.formula == site.formula;
        match found.strength {
            Strength::Derived { from } if from != Some(site) && is_same_formula => {
                return Some(Via::Derivation);
            }
            Strength::Full | Strength::Local => {}
            _ => return None,
        }
        if is_same_formula && found.site.is_none_or(|it| it.chain == site.chain) {
            return (found.strength == Strength::Full).then_some(Via::SamePassage);
        }
        // The rows of one display share their "where".
        let lead = later
            .chains
            .iter()
            .take(found.site.map_or(later.chains.len(), |it| it.chain + 1))
            .skip(if is_same_formula { site.chain + 1 } else { 0 });
        let leads: Vec<Cues> = lead.map(|chain| Cues::of(&chain.lead)).collect();

        let is_introduced = leads.iter().any(|it| it.has(Cue::Where))
            || (!is_same_formula && later.cues.has(Cue::Where))
            || (is_same_formula
                && found.site.is_some_and(|it| self.outline.share_a_row(site, it))
                && found.strength == Strength::Full)
            || found
                .site
                .is_some_and(|it| self.outline.chain(it).relations[it.link].sign != Sign::Equal);
        let is_solution = found.site.is_some_and(|it| self.outline.chain(it).implied)
            || (!is_same_formula && later.cues.has(Cue::Concludes));
        (is_introduced && !is_solution && self.outline.reach(own.at, later.at) <= Reach::Outer)
            .then_some(Via::Where)
    }

    fn reaches_on(
        &self,
        found: &Fact<Definition>,
        via: Via,
        site: Site,
        link: &Link,
    ) -> Option<Via> {
        let (earlier, own) = (&self.outline.formulas[found.at.formula], self.outline.formula(site));
        match found.strength {
            Strength::Full => Some(via),
            Strength::Unknown => Some(Via::Value),
            Strength::UpToConstant => {
                let restates = self
                    .defined_here(site)
                    .is_some_and(|own| own.entry.is_replaced_by(&found.entry));
                (site.link == 0 && restates && is_up_to_constant(link)).then_some(via)
            }
            Strength::Local => {
                // An identity in `x` is checked for all `x`, whatever value `x` had before.
                let is_evaluated = [&link.left, &link.right]
                    .iter()
                    .any(|side| !written::names(&side.term).contains(&found.entry.name));
                let is_its_case =
                    earlier.sentence == own.sentence && earlier.cues.has(Cue::Restricts);
                (is_evaluated || is_its_case).then_some(Via::Value)
            }
            Strength::Derived { .. } => Some(Via::Derivation),
            Strength::Describes => None,
        }
    }
}

/// The sets of definitions to try, without the empty one: all that the sides reach, then fewer.
pub fn sets<'s>(
    offers: &[Offer<'s>],
    site: Site,
    plain: &Scope,
    sides: &[&Side],
    own: Option<&Fact<Definition>>,
) -> Vec<Vec<Offer<'s>>> {
    let mut known: Vec<(Vec<Offer>, _)> = Vec::new();
    let mut reached = |version, furthest| {
        let chosen = one_a_name(offers, site, version, furthest);
        let at = known.iter().position(|it| is_same_set(&it.0, &chosen)).unwrap_or_else(|| {
            let reached = dependencies::reached(&chosen, plain, sides);
            known.push((chosen, reached));
            known.len() - 1
        });
        known[at].1.clone()
    };
    let (all, direct) = reached(Version::Concluded, Via::ClosedPassage);
    let mut sets = Vec::new();
    for furthest in [Via::Citation, Via::Value, Via::EarlierSection] {
        sets.extend(
            all.iter().any(|it| it.via > furthest).then(|| reached(Version::Concluded, furthest).0),
        );
    }
    sets.extend([all.clone(), all[..direct].to_vec()]);
    let is_own = |offer: &&Offer| own.is_some_and(|own| own.entry.is_replaced_by(&offer.entry));
    sets.push(all.iter().filter(is_own).cloned().collect());
    sets.extend(
        offers
            .iter()
            .any(|it| it.via == Via::Derivation)
            .then(|| reached(Version::Derived, Via::EarlierSection).0),
    );
    if !all.is_empty() {
        sets.extend(
            [Version::Stated, Version::Earlier].map(|it| reached(it, Via::EarlierSection).0),
        );
        sets.extend(
            (0..all.len())
                .rev()
                .take(3)
                .map(|left_out| [&all[..left_out], &all[left_out + 1..]].concat()),
        );
        sets.extend(all[..direct].iter().map(|offer| vec![offer.clone()]));
    }
    let mut distinct: Vec<Vec<Offer>> = Vec::new();
    for set in sets.into_iter().filter(|set| !set.is_empty()) {
        if distinct.len() < MOST_SETS && !distinct.iter().any(|it| is_same_set(it, &set)) {
            distinct.push(set);
        }
    }
    distinct
}

fn is_same_set(a: &[Offer], b: &[Offer]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| Arc::ptr_eq(&a.entry, &b.entry))
}

fn one_a_name<'s>(
    offers: &[Offer<'s>],
    site: Site,
    version: Version,
    furthest: Via,
) -> Vec<Offer<'s>> {
    let mut chosen: Vec<Offer> = Vec::new();
    // A definition gives way only to its own name. What has no body is filed under none.
    let mut places: FxHashMap<Option<&Name>, Vec<usize>> = FxHashMap::default();
    let is_wanted = |it: &&Offer| {
        it.found.is_usable
            && it.via <= furthest
            && (it.via != Via::Derivation || version == Version::Derived)
    };
    for offer in offers.iter().filter(is_wanted) {
        let is_elsewhere = offer.found.site.is_none_or(|it| !it.shares_a_chain(site));
        let concluded =
            offer.found.concluded.as_ref().filter(|_| is_elsewhere && version != Version::Stated);
        let name = &offer.found.entry.name;
        let offer = Offer { entry: concluded.unwrap_or(&offer.entry).clone(), ..*offer };
        let rivals = [Some(name), None].into_iter().filter_map(|key| places.get(&key)).flatten();
        let first = rivals.filter(|&&at| chosen[at].entry.is_replaced_by(&offer.entry)).min();
        match first.map(|&at| &mut chosen[at]) {
            Some(known) if version == Version::Earlier && known.via != Via::Superseded => {
                *known = Offer { via: Via::Superseded, ..offer }
            }
            Some(_) => {}
            None => {
                places
                    .entry(offer.entry.definition().map(|_| name))
                    .or_default()
                    .push(chosen.len());
                chosen.push(offer);
            }
        }
    }
    chosen.reverse();
    chosen
}
