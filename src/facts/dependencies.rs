//! Which definitions a formula reaches, through any number of others.

use std::sync::Arc;

use super::offers::Offer;
use crate::infer::dependencies::Rivals;
use crate::infer::{Entry, Scope};
use crate::term::Side;

/// Definitions that one link may use.
pub const MOST_REACHED: usize = 30;

/// The offers that the sides reach, the directly named first, with how many those are. A
/// definition that would close a circle is left out.
pub fn reached<'s>(
    offers: &[Offer<'s>],
    plain: &Scope,
    sides: &[&Side],
) -> (Vec<Offer<'s>>, usize) {
    let rivals = Rivals::of(offers.iter().map(|it| &it.entry));
    let mut queue: Vec<Arc<Entry>> = Vec::new();
    let enqueue = |queue: &mut Vec<Arc<Entry>>, entries: &[Arc<Entry>]| {
        for entry in entries {
            if queue.len() < MOST_REACHED && !queue.iter().any(|known| Arc::ptr_eq(known, entry)) {
                queue.push(entry.clone());
            }
        }
    };
    for side in sides {
        enqueue(&mut queue, &rivals.named_in(&side.term, plain));
    }
    let named = queue.len();
    let (mut kept, mut reached, mut direct, mut next) = (Vec::new(), Vec::new(), 0, 0);
    while let Some(entry) = queue.get(next).cloned() {
        let offer = offers.iter().rev().find(|it| Arc::ptr_eq(&it.entry, &entry));
        let dependencies = rivals.named_by(&entry, plain);
        if !leads_to(&entry, &dependencies, &kept) {
            enqueue(&mut queue, &dependencies);
            direct += usize::from(next < named && offer.is_some());
            reached.extend(offer.cloned());
            kept.push((entry, dependencies));
        }
        next += 1;
    }
    (reached, direct)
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
