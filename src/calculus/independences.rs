//! What follows from stated independences, and a factorisation that has those and no others.
//!
//! Statements are closed under the semi-graphoid axioms: symmetry, decomposition, weak union and
//! contraction. Those hold of every distribution, so all that is derived here is true.

use std::collections::{BTreeMap, BTreeSet};

/// The closure has a place for each pair of atoms and each set of the others.
pub const MAX_ATOMS: usize = 11;

/// A set of atoms, which are the least parts of variables that the statements tell apart.
pub type Atoms = u32;

fn each(set: Atoms) -> impl Iterator<Item = usize> {
    (0..Atoms::BITS - set.leading_zeros())
        .map(|at| at as usize)
        .filter(move |at| set >> at & 1 == 1)
}

fn subsets(set: Atoms) -> impl Iterator<Item = Atoms> {
    std::iter::successors(Some(set), move |&part| (part != 0).then(|| (part - 1) & set))
}

/// Which two atoms are independent, given which others.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graphoid {
    count: usize,
    pairs: Vec<bool>,
}

impl Graphoid {
    pub fn new(count: usize) -> Self {
        Self { count, pairs: vec![false; (count * count) << count] }
    }

    fn place(&self, a: usize, b: usize, given: Atoms) -> usize {
        (a.min(b) * self.count + a.max(b)) << self.count | given as usize
    }

    fn has(&self, a: usize, b: usize, given: Atoms) -> bool {
        self.pairs[self.place(a, b, given)]
    }

    /// Adds that two sets are independent given a third, with all that follows.
    pub fn state(&mut self, first: Atoms, second: Atoms, given: Atoms) {
        let (first, second) = (first & !given & !second, second & !given & !first);
        let mut pending = Vec::new();
        for (a, b) in each(first).flat_map(|a| each(second).map(move |b| (a, b))) {
            let rest = (first | second) & !(1 << a | 1 << b);
            pending.extend(subsets(rest).map(|more| (a, b, given | more)));
        }
        while let Some((a, b, given)) = pending.pop() {
            let place = self.place(a, b, given);
            if std::mem::replace(&mut self.pairs[place], true) {
                continue;
            }
            // Both ways to say that `a` is independent of `b` and `c` together are the same.
            for (a, b) in [(a, b), (b, a)] {
                for c in (0..self.count).filter(|&c| c != a && c != b) {
                    let rest = given & !(1 << c);
                    let [without, with] = [rest, rest | 1 << b];
                    let (known, new) =
                        if rest == given { (with, without) } else { (without, with) };
                    if self.has(a, c, known) {
                        pending.extend([(a, c, new), (a, b, given ^ 1 << c)]);
                    }
                }
            }
        }
    }

    fn implies(&self, first: Atoms, second: Atoms, given: Atoms) -> bool {
        let (first, second) = (first & !given, second & !given);
        let before = |set: Atoms, at: usize| set & ((1 << at) - 1);
        first & second == 0
            && each(first).all(|a| {
                each(second).all(|b| self.has(a, b, given | before(first, a) | before(second, b)))
            })
    }
}

/// The distribution of some variables, given those that they depend on.
#[derive(Clone, Debug, PartialEq)]
pub struct Factor<K> {
    pub own: Vec<K>,
    pub parents: Vec<K>,
}

#[derive(Clone, Debug)]
pub struct Factorisation<K> {
    /// Parents come first.
    pub factors: Vec<Factor<K>>,
    /// It has no independence that does not follow, but may lack some that do.
    pub is_complete: bool,
}

/// The independences among a link's variables.
#[derive(Clone, Debug)]
pub struct Independences<K> {
    graphoid: Graphoid,
    /// A variable of which nothing is stated has no entry.
    atoms: BTreeMap<K, Atoms>,
}

impl<K> Default for Independences<K> {
    fn default() -> Self {
        Self { graphoid: Graphoid::default(), atoms: BTreeMap::new() }
    }
}

impl<K: Clone + Ord> Independences<K> {
    pub fn new(graphoid: Graphoid, atoms: BTreeMap<K, Atoms>) -> Self {
        Self { graphoid, atoms }
    }

    pub fn speaks_of(&self, variable: &K) -> bool {
        self.atoms.contains_key(variable)
    }

    pub fn imply(&self, first: &BTreeSet<K>, second: &BTreeSet<K>, given: &BTreeSet<K>) -> bool {
        let atoms = |set: &BTreeSet<K>| {
            set.iter().try_fold(0, |all, variable| Some(all | self.atoms.get(variable)?))
        };
        match [first, second, given].map(atoms) {
            _ if first.is_subset(given) || second.is_subset(given) => true,
            [Some(first), Some(second), Some(given)] => self.graphoid.implies(first, second, given),
            _ => false,
        }
    }

    /// The factorisation with the fewest dependences. What nothing is stated of depends on all.
    pub fn factorise(&self, variables: &BTreeSet<K>) -> Factorisation<K> {
        let (mut known, mut rest): (Vec<_>, Vec<_>) =
            variables.iter().cloned().partition(|it| self.speaks_of(it));
        let has_all = known.len() <= MAX_ATOMS;
        rest.extend(known.drain(known.len().min(MAX_ATOMS)..));
        let atoms = |set: Atoms| each(set).fold(0, |all, at| all | self.atoms[&known[at]]);
        let implies = |a, b, given| self.graphoid.implies(atoms(a), atoms(b), atoms(given));
        let order = sparsest_order(known.len(), implies);
        let is_complete = has_all && has_every_independence(&order, implies);
        let dependences: u32 = order.iter().map(|(_, parents)| parents.count_ones()).sum();
        if 2 * dependences as usize == known.len() * known.len().saturating_sub(1) {
            let all = Factor { own: variables.iter().cloned().collect(), parents: Vec::new() };
            return Factorisation { factors: vec![all], is_complete };
        }
        let factor = |&(at, parents): &(usize, Atoms)| Factor {
            own: vec![known[at].clone()],
            parents: each(parents).map(|at| known[at].clone()).collect(),
        };
        let mut factors: Vec<_> = order.iter().map(factor).collect();
        factors.extend((!rest.is_empty()).then_some(Factor { own: rest, parents: known }));
        Factorisation { factors, is_complete }
    }
}

/// Each variable with those before it that it depends on.
fn sparsest_order(
    count: usize,
    implies: impl Fn(Atoms, Atoms, Atoms) -> bool,
) -> Vec<(usize, Atoms)> {
    // For each set: the fewest dependences within it, its last variable, and that one's parents.
    let mut best = vec![(0, 0, 0)];
    for set in 1..1 << count {
        let ending_with = |last: usize| {
            let before: Atoms = set & !(1 << last);
            let parents = each(before).fold(before, |parents, at| {
                let fewer = parents & !(1 << at);
                if implies(1 << last, before & !fewer, fewer) { fewer } else { parents }
            });
            (best[before as usize].0 + parents.count_ones(), last, parents)
        };
        best.push(each(set).map(ending_with).min().unwrap_or_default());
    }
    let (mut order, mut set) = (Vec::new(), best.len() - 1);
    while set != 0 {
        let (_, last, parents) = best[set];
        order.insert(0, (last, parents));
        set &= !(1 << last);
    }
    order
}

fn has_every_independence(
    order: &[(usize, Atoms)],
    implies: impl Fn(Atoms, Atoms, Atoms) -> bool,
) -> bool {
    let (mut own, mut all) = (Graphoid::new(order.len()), 0);
    for &(at, parents) in order {
        own.state(1 << at, all, parents);
        all |= 1 << at;
    }
    each(all).flat_map(|a| (0..a).map(move |b| (a, b))).all(|(a, b)| {
        subsets(all & !(1 << a | 1 << b))
            .all(|given| own.has(a, b, given) || !implies(1 << a, 1 << b, given))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stated(statements: &[[&str; 3]]) -> Independences<char> {
        let atom = |letter: char| 1 << (letter as u32 - 'a' as u32);
        let mut graphoid = Graphoid::new(4);
        for statement in statements {
            let [first, second, given] = statement.map(|it| it.chars().map(atom).sum());
            graphoid.state(first, second, given);
        }
        Independences::new(graphoid, ('a'..='d').map(|it| (it, atom(it))).collect())
    }

    fn follows(statements: &[[&str; 3]], claim: [&str; 3]) -> bool {
        let [first, second, given] = claim.map(|it| it.chars().collect());
        stated(statements).imply(&first, &second, &given)
    }

    #[test]
    fn the_axioms_hold_and_their_converses_do_not() {
        assert!(follows(&[["a", "bc", "d"]], ["b", "a", "cd"]));
        assert!(follows(&[["a", "b", "c"], ["a", "c", ""]], ["a", "bc", ""]));
        assert!(!follows(&[["a", "b", ""], ["a", "c", ""]], ["a", "bc", ""]));
        assert!(!follows(&[["a", "b", ""]], ["a", "b", "c"]));
        assert!(!follows(&[["a", "b", "c"]], ["a", "b", ""]));
    }

    #[test]
    fn a_chain_factorises_but_independence_in_pairs_does_not() {
        let factorised =
            |statements: &[[&str; 3]]| stated(statements).factorise(&('a'..='d').collect());
        let chain = factorised(&[["c", "a", "b"], ["d", "ab", "c"]]);
        assert!(chain.is_complete);
        assert_eq!(chain.factors.iter().map(|it| it.parents.len()).sum::<usize>(), 3);
        assert!(!factorised(&[["a", "b", ""], ["a", "c", ""], ["b", "c", ""]]).is_complete);
    }
}
