//! Which statement of the earlier revision each one is: first by content, then by likeness and place.

use std::collections::VecDeque;
use std::hash::Hash;
use std::path::Path;

use rayon::prelude::*;
use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

use super::statements::Statement;
use crate::source::fingerprint;

/// The share of their tokens that two statements in the same place must have in common.
const ALIKE_IN_PLACE: f32 = 0.5;
/// The same for two that are far apart, which must also be too long to be alike by chance.
const ALIKE_ANYWHERE: f32 = 0.8;
const SHORTEST_MOVED: usize = 10;
/// Earlier statements that are kept in mind for each.
const CANDIDATES: usize = 8;

pub struct Pairs {
    pub old_of: Vec<Option<usize>>,
    pub new_of: Vec<Option<usize>>,
}

pub fn pair(old: &[Statement], new: &[Statement]) -> Pairs {
    let mut pairs = Pairs { old_of: vec![None; new.len()], new_of: vec![None; old.len()] };
    let as_read = |it: &Statement| fingerprint(it.parts.each_ref().map(|part| &part.read));
    let as_typed = |it: &Statement| fingerprint(it.parts.each_ref().map(|part| &part.typed));
    pairs.in_order(old, new, as_read);
    pairs.in_order(old, new, as_typed);
    pairs.moved(old, new, as_read);
    pairs.moved(old, new, as_typed);
    pairs.edited(old, new);
    pairs
}

fn unpaired(partners: &[Option<usize>]) -> impl Iterator<Item = usize> {
    (0..partners.len()).filter(|&at| partners[at].is_none())
}

impl Pairs {
    fn join(&mut self, old: usize, new: usize) {
        if self.new_of[old].is_none() && self.old_of[new].is_none() {
            (self.new_of[old], self.old_of[new]) = (Some(new), Some(old));
        }
    }

    /// A diff of each file, which tells the copies of a formula apart.
    fn in_order(&mut self, old: &[Statement], new: &[Statement], key: impl Fn(&Statement) -> u128) {
        let mut files = FxHashMap::<_, [Vec<usize>; 2]>::default();
        unpaired(&self.new_of).for_each(|at| files.entry(old[at].path()).or_default()[0].push(at));
        unpaired(&self.old_of).for_each(|at| files.entry(new[at].path()).or_default()[1].push(at));
        for [before, after] in files.into_values() {
            let from: Vec<_> = before.iter().map(|&at| key(&old[at])).collect();
            let to: Vec<_> = after.iter().map(|&at| key(&new[at])).collect();
            let changes = similar::capture_diff_slices(Algorithm::Patience, &from, &to);
            for same in changes.iter().filter(|it| it.tag() == DiffTag::Equal) {
                let both = same.old_range().zip(same.new_range());
                both.for_each(|(old, new)| self.join(before[old], after[new]));
            }
        }
    }

    fn moved(&mut self, old: &[Statement], new: &[Statement], key: impl Fn(&Statement) -> u128) {
        let mut waiting = FxHashMap::<_, VecDeque<_>>::default();
        unpaired(&self.new_of)
            .for_each(|at| waiting.entry(key(&old[at])).or_default().push_back(at));
        for at in Vec::from_iter(unpaired(&self.old_of)) {
            if let Some(earlier) = waiting.get_mut(&key(&new[at])).and_then(VecDeque::pop_front) {
                self.join(earlier, at);
            }
        }
    }

    fn edited(&mut self, old: &[Statement], new: &[Statement]) {
        let before = Loose::all(old, |at| self.new_of[at].map(|_| at));
        let after = Loose::all(new, |at| self.old_of[at]);
        let candidates = |later: &Loose| {
            let scored = |earlier: &Loose| {
                let has_same_side = [0, 2].iter().any(|&side| {
                    old[earlier.at].parts[side].read == new[later.at].parts[side].read
                });
                Some((earlier.likeness(later, has_same_side)?, earlier.at, later.at))
            };
            let mut best: Vec<_> = before.iter().filter_map(scored).collect();
            best.sort_by(|a, b| b.0.total_cmp(&a.0));
            best.truncate(CANDIDATES);
            best
        };
        let mut all: Vec<_> = after.par_iter().flat_map_iter(candidates).collect();
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        all.into_iter().for_each(|(_, old, new)| self.join(old, new));
    }
}

/// A neighbour that is in both revisions, by its earlier number, or else the end of a file.
#[derive(Clone, Copy, PartialEq)]
enum Anchor<'a> {
    Statement(usize),
    EndOf(&'a Path),
}

/// A statement that has no partner yet.
struct Loose<'a> {
    at: usize,
    /// What stands before it and after it, and how far off.
    anchors: [(Anchor<'a>, usize); 2],
    /// Sorted hashes of its tokens, and the same with all names alike.
    tokens: Vec<u128>,
    form: Vec<u128>,
}

impl<'a> Loose<'a> {
    fn all(statements: &'a [Statement], earlier: impl Fn(usize) -> Option<usize>) -> Vec<Self> {
        let numbers = Vec::from_iter(0..statements.len());
        let goes_on = |&a: &usize, &b: &usize| {
            statements[a].path() == statements[b].path() && earlier(a).or(earlier(b)).is_none()
        };
        let mut all = Vec::new();
        for run in numbers.chunk_by(goes_on).filter(|run| earlier(run[0]).is_none()) {
            let (first, last, path) = (run[0], run[run.len() - 1], statements[run[0]].path());
            let [before, after] = [first.wrapping_sub(1), last + 1].map(|at| {
                let neighbour = statements.get(at).filter(|it| it.path() == path);
                neighbour.and_then(|_| earlier(at)).map_or(Anchor::EndOf(path), Anchor::Statement)
            });
            all.extend(run.iter().map(|&at| {
                let tokens = || statements[at].tokens().filter(|it| it.is_visible());
                Self {
                    at,
                    anchors: [(before, at - first), (after, last - at)],
                    tokens: bag(tokens()),
                    form: bag(tokens().map(|it| Some(it).filter(|it| !it.is_name()))),
                }
            }));
        }
        all
    }

    /// `None` if they are not the same statement. Otherwise, the more the likelier.
    fn likeness(&self, other: &Self, has_same_side: bool) -> Option<f32> {
        const FOR_PLACE: f32 = 0.15;
        let shared = self.anchors.iter().zip(&other.anchors).filter(|(a, b)| a.0 == b.0);
        let Some(apart) = shared.map(|(a, b)| a.1.abs_diff(b.1)).min() else {
            let is_long = self.tokens.len().min(other.tokens.len()) >= SHORTEST_MOVED;
            let common = is_long.then(|| common(&self.tokens, &other.tokens));
            return common.filter(|common| *common >= ALIKE_ANYWHERE);
        };
        let common = (common(&self.tokens, &other.tokens) + common(&self.form, &other.form)) / 2.0;
        (common >= ALIKE_IN_PLACE || has_same_side && apart == 0)
            .then_some(common + FOR_PLACE / (1 + apart) as f32)
    }
}

fn bag(items: impl Iterator<Item = impl Hash>) -> Vec<u128> {
    let mut bag: Vec<_> = items.map(fingerprint).collect();
    bag.sort_unstable();
    bag
}

/// The share that two sorted lists have in common.
fn common(a: &[u128], b: &[u128]) -> f32 {
    let (mut left, mut right, mut same) = (0, 0, 0);
    while let (Some(x), Some(y)) = (a.get(left), b.get(right)) {
        same += usize::from(x == y);
        left += usize::from(x <= y);
        right += usize::from(y <= x);
    }
    2.0 * same as f32 / (a.len() + b.len()).max(1) as f32
}
