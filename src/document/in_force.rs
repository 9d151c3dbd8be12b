//! The definitions that are in force for a link, and those of them that it reaches.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::cues::{Cue, Cues};
use super::definitions::{EARLIER_DEFINITIONS, Found, Site, Strength, is_up_to_constant};
use super::passages::Reach;
use super::survey::Survey;
use super::written;
use crate::meaning::{Entry, Link, Name, Scope, Side};

/// Later definitions that are looked through for one link.
const LATER_DEFINITIONS: usize = 16;
/// Displays for which a passing value such as `m = 2` stays in force.
const LIFE_OF_A_VALUE: usize = 6;
/// Definitions that one link may use.
pub const MOST_REACHED: usize = 30;
/// Sets of definitions that one link is tried with.
const MOST_SETS: usize = 10;

/// How a definition comes to be in force at a link, from the most natural way to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Via {
    SamePassage,
    /// A "where" just after the link gives it.
    Where,
    /// The link's text cites it by its number.
    Citation,
    OuterText,
    Value,
    /// It follows from one that is written.
    Derivation,
    EarlierSection,
    /// The name has been defined again since.
    Superseded,
    ClosedPassage,
}

#[derive(Clone)]
pub struct Offer<'s> {
    pub found: &'s Found,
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

impl Survey {
    /// Every definition that may bear on the link, the nearest first. Facts flow forward, and only
    /// a "where" reaches back.
    pub fn offers(&self, site: Site, link: &Link) -> Vec<Offer<'_>> {
        let here = self.definitions.partition_point(|it| (it.site.0, it.site.1) < (site.0, site.1));
        let own = self.defined_here(site);
        // A link that states a name must not be confirmed by a later copy or rearrangement of itself.
        let is_other = |later: &&Found| {
            later.site != site
                && own.is_none_or(|own| {
                    !own.entry.is_replaced_by(&later.entry) && !later.uses(&own.entry.name)
                })
        };
        let later = self.definitions[here..].iter().take(LATER_DEFINITIONS).filter(is_other);
        let later = later.filter_map(|found| Some((found, self.reaches_back(found, site)?)));
        let earlier = self.definitions[..here].iter().rev().take(EARLIER_DEFINITIONS);
        let earlier = earlier
            .filter_map(|found| Some((found, self.reaches_on(found, site, link)?)))
            .filter(|(found, _)| !self.has_lapsed(found, site, here));
        later
            .chain(earlier)
            .filter(|(found, _)| self.outline.denials.stands(found.site.0, site.0))
            .map(|(found, via)| Offer {
                found,
                entry: found.entry.clone(),
                via,
                is_piece: found.site.0 != site.0 && self.is_one_case_of_several(found.site),
            })
            .collect()
    }

    /// Whether it is for a case that has been left, or is a value of `a` or `a^2` and `a` has another now.
    fn has_lapsed(&self, found: &Found, site: Site, here: usize) -> bool {
        let replaces = |other: &Found| found.entry.is_replaced_by(&other.entry);
        if found.strength != Strength::Local {
            return self.are_other_cases(found.site, site)
                && self.defined_here(site).is_some_and(replaces);
        }
        let name = &found.entry.name;
        let is_base = |other: &Name| {
            name.sup.parse::<i64>().is_ok()
                && (&other.stem, &other.sub, &other.sup[..]) == (&name.stem, &name.sub, "")
        };
        let ends_it = |later: &Found| {
            later.strength == Strength::Local && (replaces(later) || is_base(&later.entry.name))
        };
        let mut since = self.definitions[..here].iter().rev().take_while(|it| it.site > found.site);
        self.are_other_cases(found.site, site) || since.any(ends_it)
    }

    fn reaches_back(&self, found: &Found, site: Site) -> Option<Via> {
        let (own, later) = (self.formula(site), self.formula(found.site));
        match found.strength {
            Strength::Derived { from } if from != site && from.0 == site.0 => {
                return Some(Via::Derivation);
            }
            Strength::Full | Strength::Local => {}
            _ => return None,
        }
        if found.site.0 == site.0 && (found.site.1 == site.1 || found.site.1 == usize::MAX) {
            return (found.strength == Strength::Full).then_some(Via::SamePassage);
        }
        // The rows of one display share their "where".
        let lead = later
            .chains
            .iter()
            .take(found.site.1.saturating_add(1))
            .skip(if found.site.0 == site.0 { site.1 + 1 } else { 0 });
        let leads: Vec<Cues> = lead.map(|chain| Cues::of(&chain.lead)).collect();
        let chain = later.chains.get(found.site.1);
        let is_introduced = leads.iter().any(|it| it.has(Cue::Where))
            || (found.site.0 > site.0 && later.cues.has(Cue::Where))
            || (found.site.0 == site.0
                && self.share_a_row(site, found.site)
                && found.strength == Strength::Full)
            || chain
                .is_some_and(|it| it.relations[found.site.2].sign != crate::syntax::Sign::Equal);
        let is_near = match found.strength {
            Strength::Full => later.at.displays <= own.at.displays + 2,
            _ => later.sentence == own.sentence,
        };
        let is_solution = chain.is_some_and(|it| it.implied)
            || (found.site.0 > site.0 && later.cues.has(Cue::Concludes));
        (is_introduced
            && is_near
            && !is_solution
            && self.outline.reach(own.at, later.at) <= Reach::Outer)
            .then_some(Via::Where)
    }

    /// Whether two chains of one formula stand side by side.
    pub fn share_a_row(&self, first: Site, second: Site) -> bool {
        let end = self.chain(first).sides.last().map_or(0, |side| side.span.end);
        let between =
            self.formula(first).math.latex.text.get(end..self.chain(second).sides[0].span.start);
        between.is_some_and(|text| !text.contains(r"\\") && !text.contains("intertext"))
    }

    fn reaches_on(&self, found: &Found, site: Site, link: &Link) -> Option<Via> {
        let (earlier, own) = (self.formula(found.site), self.formula(site));
        let (reach, gap) =
            (self.outline.reach(found.at, own.at), own.at.displays - found.at.displays);
        let by_place = || match reach {
            Reach::Inside => Via::SamePassage,
            _ if self.cites(site, found.site) => Via::Citation,
            Reach::Outer => Via::OuterText,
            Reach::Earlier => Via::EarlierSection,
            Reach::Closed => Via::ClosedPassage,
        };
        match found.strength {
            Strength::Full => Some(by_place()),
            Strength::Unknown => (reach == Reach::Inside).then_some(Via::Value),
            Strength::UpToConstant => {
                let restates = self
                    .defined_here(site)
                    .is_some_and(|own| own.entry.is_replaced_by(&found.entry));
                (site.2 == 0 && restates && is_up_to_constant(link)).then(by_place)
            }
            Strength::Local => {
                // An identity in `x` is checked for all `x`, whatever value `x` had before.
                let is_evaluated = [&link.left, &link.right]
                    .iter()
                    .any(|side| !written::names(side.row()).contains(&found.entry.name));
                let life = if earlier.cues.has(Cue::Restricts) || !found.used.is_empty() {
                    1
                } else {
                    LIFE_OF_A_VALUE
                };
                (reach == Reach::Inside
                    && gap <= life
                    && (is_evaluated
                        || earlier.sentence == own.sentence && earlier.cues.has(Cue::Restricts)))
                .then_some(Via::Value)
            }
            Strength::Derived { .. } => (reach <= Reach::Earlier).then_some(Via::Derivation),
            Strength::Describes => None,
        }
    }

    /// Whether the link's formula, or the sentence before it, names the other's number or label.
    pub fn cites(&self, site: Site, other: Site) -> bool {
        const SENTENCE: usize = 300;
        let (own, cited) = (&self.formula(site).math.latex, self.formula(other));
        let row = cited.chains.get(other.1).into_iter().flat_map(|it| &it.relations);
        let mut tags =
            row.filter_map(|it| it.tag.as_ref()).chain(&cited.tag).chain(&cited.math.label);
        tags.any(|tag| {
            let range = own.place(own.whole()).range;
            let text = &own.file.text[own
                .file
                .text
                .floor_char_boundary(range.start.saturating_sub(SENTENCE))
                ..range.end];
            text.match_indices(tag.as_str()).any(|(at, _)| {
                let (before, after) = (&text[..at], &text[at + tag.len()..]);
                before.ends_with("ref{") && after.starts_with('}')
                    || before.ends_with('(') && after.starts_with(')')
                    || before.ends_with(['@', '`']) && !after.starts_with(char::is_alphanumeric)
            })
        })
    }
}

/// The sets of definitions to try, without the empty one: all that the sides reach, then fewer.
pub fn sets<'s>(
    offers: &[Offer<'s>],
    site: Site,
    plain: &Scope,
    sides: &[&Side],
    own: Option<&Found>,
) -> Vec<Vec<Offer<'s>>> {
    let reached = |version, furthest| {
        let chosen = one_a_name(offers, site, version, furthest);
        let mut scope = plain.clone();
        scope.found = chosen.iter().map(|offer| offer.entry.clone()).collect();
        let (entries, direct) = reached(&scope, sides);
        let offer = |entry| chosen.iter().find(|offer| Arc::ptr_eq(&offer.entry, entry)).cloned();
        (entries.iter().filter_map(offer).collect::<Vec<_>>(), direct)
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
        let is_same = |known: &Vec<Offer>| {
            known.len() == set.len()
                && known.iter().zip(&set).all(|(a, b)| Arc::ptr_eq(&a.entry, &b.entry))
        };
        if distinct.len() < MOST_SETS && !distinct.iter().any(is_same) {
            distinct.push(set);
        }
    }
    distinct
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
        let is_elsewhere = (offer.found.site.0, offer.found.site.1) != (site.0, site.1);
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

/// Those of the scope's definitions that the sides reach, the directly named first, with how many
/// those are. A definition that would close a circle is left out.
pub fn reached(scope: &Scope, sides: &[&Side]) -> (Vec<Arc<Entry>>, usize) {
    let is_found = |entry: &Arc<Entry>| scope.found.iter().any(|found| Arc::ptr_eq(found, entry));
    let mut queue: Vec<Arc<Entry>> = Vec::new();
    let enqueue = |queue: &mut Vec<Arc<Entry>>, entries: &[Arc<Entry>]| {
        for entry in entries {
            if queue.len() < MOST_REACHED && !queue.iter().any(|known| Arc::ptr_eq(known, entry)) {
                queue.push(entry.clone());
            }
        }
    };
    sides.iter().for_each(|side| enqueue(&mut queue, &scope.definitions_in(side.row(), &[])));
    let direct = queue.len();
    let mut kept: Vec<(Arc<Entry>, Vec<Arc<Entry>>)> = Vec::new();
    let (mut next, mut direct_kept) = (0, 0);
    while let Some(entry) = queue.get(next).cloned() {
        let dependencies = scope.dependencies(&entry);
        if !leads_to(&entry, &dependencies, &kept) {
            enqueue(&mut queue, &dependencies);
            direct_kept += usize::from(next < direct && is_found(&entry));
            kept.push((entry, dependencies));
        }
        next += 1;
    }
    (kept.into_iter().map(|(entry, _)| entry).filter(is_found).collect(), direct_kept)
}

fn leads_to(
    target: &Arc<Entry>,
    from: &[Arc<Entry>],
    kept: &[(Arc<Entry>, Vec<Arc<Entry>>)],
) -> bool {
    let (mut pending, mut seen) = (from.to_vec(), vec![false; kept.len()]);
    while let Some(entry) = pending.pop() {
        if Arc::ptr_eq(&entry, target) {
            return true;
        }
        if let Some(at) =
            kept.iter().position(|(known, _)| Arc::ptr_eq(known, &entry)).filter(|&at| !seen[at])
        {
            seen[at] = true;
            pending.extend(kept[at].1.iter().cloned());
        }
    }
    false
}
