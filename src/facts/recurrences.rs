//! A relation that holds at every step, taken at the steps of a link: `a_{s+1} \le a_s` for all `s`
//! says `a_t \le a_{t-1}` too.

use super::Facts;
use super::fact::{Fact, NEAREST, Via, in_force};
use super::relations::{Relation, Standing};
use crate::outline::Site;
use crate::term::{Head, Offset, Pieces, Side, Stated, Stem, written};

/// Steps at which one relation is taken.
const MOST_STEPS: usize = 3;

/// `x_{t+1}` or `x^{(t+1)}`.
#[derive(Clone, Copy)]
struct Member {
    family: Stem,
    index: Stem,
    offset: i64,
}

impl Facts {
    /// The nearest such relation of each family and sort, at each step that the sides span.
    pub fn recurrences(&self, site: Site, sides: &[&Side]) -> Vec<Fact<Relation>> {
        let (used, mut families, mut steps) = (members(sides), Vec::new(), Vec::new());
        if used.is_empty() || self.defined_here(site).is_some() {
            return steps;
        }
        for (fact, via) in in_force(&self.relations, &self.outline, site).take(NEAREST) {
            let Some(own) = fact.site.filter(|it| !it.shares_a_chain(site) && *it < site) else {
                continue;
            };
            let is_update = self.defined_here(own).is_some();
            let is_granted = is_update || fact.standing >= Standing::Condition;
            if via > Via::OuterText || !is_granted {
                continue;
            }
            let stated = members(&[&fact.stated.left, &fact.stated.right]);
            let Some(first) = stated.first() else { continue };
            let is_general = fact.for_all.iter().any(|it| it.term.is_stem(&first.index))
                || (is_update
                    && stated
                        .iter()
                        .any(|it| it.family == first.family && it.offset < first.offset));
            let sort = (first.family, fact.is_order());
            if is_general
                && stated.iter().all(|it| it.index == first.index)
                && !families.contains(&sort)
            {
                families.push(sort);
                // By its own letter an update is a definition, from which others are derived.
                let is_defined = is_update && used.iter().any(|it| it.index == first.index);
                steps.extend(if is_defined { Vec::new() } else { at_steps(fact, &stated, &used) });
            }
        }
        steps
    }
}

fn members(sides: &[&Side]) -> Vec<Member> {
    let member = |head: Head| {
        let Offset { from, by } = Offset::of(head.sup.raised().unwrap_or(head.sub))?;
        let index = from?.stem().filter(|it| it.light().is_some_and(char::is_lowercase))?;
        Some(Member { family: head.stem, index, offset: by })
    };
    sides.iter().flat_map(|it| it.term.free_names()).filter_map(member).collect()
}

/// The relation wherever its members fall among those that are `used`, but not as it is written.
fn at_steps(fact: &Fact<Relation>, stated: &[Member], used: &[Member]) -> Vec<Fact<Relation>> {
    let is_stated = |it: &&Member| stated.iter().any(|own| own.family == it.family);
    let Some(index) = used.iter().find(is_stated).map(|it| it.index) else { return Vec::new() };
    let (letter, Stated { left, sign, right }) = (stated[0].index, &fact.stated);
    let [first, last] = ends(used.iter().filter(is_stated).filter(|it| it.index == index));
    let [own_first, own_last] = ends(stated.iter());
    let at = |by: i64| {
        let [left, right] = [left, right].map(|side| {
            let step = Offset { from: Some(index.term(side.span)), by };
            side.with(step.put_for(&letter, &side.term))
        });
        let mut for_all = fact.for_all.clone();
        for_all.retain(|it| written::lone_name(&it.term).is_none_or(|it| it.stem != letter));
        let standing = fact.standing.max(Standing::Condition);
        let content = Relation { stated: Stated { left, sign: *sign, right }, for_all, standing };
        Fact { content, extent: fact.extent.clone(), ..*fact }
    };
    let steps = (first - own_first..=last - own_last).filter(|&by| by != 0 || index != letter);
    steps.take(MOST_STEPS).map(at).collect()
}

fn ends<'m>(members: impl Iterator<Item = &'m Member>) -> [i64; 2] {
    members
        .fold([i64::MAX, i64::MIN], |[first, last], it| [first.min(it.offset), last.max(it.offset)])
}
