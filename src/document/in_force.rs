//! The definitions that are in force for a link, and those of them that it reaches.

use std::sync::Arc;

use super::definitions::{EARLIER_DEFINITIONS, Found, Site, Strength, is_up_to_constant};
use super::outline::Position;
use crate::meaning::{Entry, Link, Scope, Side};

/// Later definitions that are looked through for one link.
const LATER_DEFINITIONS: usize = 60;

/// Which statement of a name counts, where a chain or the document has several.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// The last side of the latest chain.
    Concluded,
    /// The second side of the latest chain.
    Stated,
    /// The chain before the latest.
    Earlier,
    /// The next definition, as a "where" after the link gives it.
    Later,
    /// The latest chain, with what follows from it for other names.
    Derived,
}

/// The definitions that a link may use, one for each name.
pub fn definitions(
    found: &[Found],
    site: Site,
    at: Position,
    link: &Link,
    version: Version,
) -> Vec<Arc<Entry>> {
    let here = found
        .partition_point(|definition| (definition.site.0, definition.site.1) < (site.0, site.1));
    let own = found[here..]
        .iter()
        .take_while(|definition| (definition.site.0, definition.site.1) == (site.0, site.1))
        .count();
    let defined_here = found[here..here + own].iter().find(|definition| definition.site == site);
    let applies = |definition: &&Found| {
        definition.is_usable
            && match definition.strength {
                Strength::Full => true,
                Strength::UpToConstant => {
                    site.2 == 0
                        && is_up_to_constant(link)
                        && defined_here
                            .is_some_and(|own| own.entry.is_replaced_by(&definition.entry))
                }
                Strength::Local => {
                    definition.at.section == at.section
                        && definition.at.displays.abs_diff(at.displays) <= 1
                }
                Strength::Derived { from } => {
                    // A definition must not be confirmed by its own inverse.
                    version == Version::Derived && from != site
                }
                Strength::Describes => false,
            }
    };
    let earlier = found[..here].iter().rev().take(EARLIER_DEFINITIONS).filter(applies);
    // A link that states a name must not be confirmed by a later copy or rearrangement of itself.
    let is_other = |later: &&Found| {
        defined_here.is_none_or(|own| {
            !own.entry.is_replaced_by(&later.entry) && !later.uses(&own.entry.name)
        })
    };
    let is_near = |definition: &&Found| {
        definition.at.section == at.section || definition.at.displays <= at.displays + 2
    };
    let later = found[here..]
        .iter()
        .take(LATER_DEFINITIONS)
        .filter(|definition| definition.site != site)
        .take_while(is_near)
        .filter(applies)
        .filter(is_other);
    let (just_after, further): (Vec<_>, Vec<_>) = later.partition(|definition| {
        definition.at.displays <= at.displays + 2
            && (version == Version::Later
                || definition.site.0 == site.0 && definition.site.1 == usize::MAX)
    });
    let mut chosen: Vec<(Arc<Entry>, bool)> = Vec::new();
    for definition in just_after.into_iter().chain(earlier).chain(further) {
        let entry = definition
            .concluded
            .as_ref()
            .filter(|_| {
                version != Version::Stated
                    && (definition.site.0, definition.site.1) != (site.0, site.1)
            })
            .unwrap_or(&definition.entry);
        match chosen.iter_mut().find(|(known, _)| known.is_replaced_by(entry)) {
            Some(known) if version == Version::Earlier && !known.1 && definition.site < site => {
                *known = (entry.clone(), true)
            }
            Some(_) => {}
            None => chosen.push((entry.clone(), false)),
        }
    }
    chosen.into_iter().rev().map(|(entry, _)| entry).collect()
}

/// Those of the scope's definitions that the sides reach, the directly named first, with how many
/// those are. A definition that would close a circle is left out.
pub fn reached(scope: &Scope, sides: &[&Side]) -> (Vec<Arc<Entry>>, usize) {
    let is_found = |entry: &Arc<Entry>| scope.found.iter().any(|found| Arc::ptr_eq(found, entry));
    let mut queue: Vec<Arc<Entry>> = Vec::new();
    let enqueue = |queue: &mut Vec<Arc<Entry>>, entries: &[Arc<Entry>]| {
        for entry in entries {
            if queue.len() < EARLIER_DEFINITIONS / 10
                && !queue.iter().any(|known| Arc::ptr_eq(known, entry))
            {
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
