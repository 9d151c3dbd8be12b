//! Which edits can mend a link: the edited terms are lowered beside it and evaluated at one point,
//! and only those that fit there are tried in earnest. The same values give the missing
//! coefficient, and the two edits that add up to the difference of the sides. An edit of an
//! inequality is dropped if it fails at one of a few points.

use nalgebra::DMatrix;
use rustc_hash::FxHashMap;

use super::Failure;
use super::change::{Change, edited_side, is_same_side};
use super::edit::Edit;
use super::phrase::Phrase;
use super::typos::{Model, Slip, Valued};
use super::values::{agree, all_agree, largest, simple_fraction, vanishes};
use crate::alphabet::{Mark, Operator};
use crate::expr::{Claim, Id, Relation, SymbolId};
use crate::infer::{Class, Fault, FaultKind, Scope};
use crate::judge;
use crate::lower::{self, Reading, Variant, Variants};
use crate::numeric::{Ball, Fast};
use crate::probe;
use crate::term::{Form, Head, Link, Side, Stem, Term};

/// With more readings than this, an edit may hold in one that was not looked at.
const MOST_READINGS: usize = 4;
/// Among guesses, an edit that needs a rare reading too is not worth the work.
const MOST_GUESSED_READINGS: usize = 2;
/// Of one side in a document, the likeliest first. The rest are left to the search and its budget.
const MOST_SIEVED: usize = 600;
/// Edits among which pairs are sought, and how many pairs are offered.
const MOST_PAIRED: usize = 200;
const MOST_PAIRS: usize = 6;
/// Edits are lowered and evaluated so many at a time, and fewer where a side has many nodes.
const EDITS_AT_A_TIME: std::ops::RangeInclusive<usize> = 8..=120;
const NODES_AT_A_TIME: usize = 20_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Chance {
    /// The sides still differ with the edit.
    None,
    /// Only reading the edited link can tell.
    Unknown,
    /// The sides agree at one point.
    Good,
}

pub struct Sieve<'a> {
    link: &'a Link,
    scope: &'a Scope,
    fault: Option<&'a Fault>,
    /// How many readings are looked at. With none, no edit is sieved.
    readings: usize,
    /// It is an inequality among guesses, whose edits are sieved apart.
    is_order: bool,
    /// For the left and the right side, the names that it lacks, if the other's value depends on them.
    lacking: [Vec<Stem>; 2],
    /// The link's other guessed names.
    guessed: Vec<Stem>,
    /// Likely edits that are no repairs, with the difference of the sides before and after each.
    gaps: Vec<(Change, Gap, Gap)>,
    seed: u64,
}

/// The difference of the sides at one point.
type Gap = DMatrix<Fast>;

/// What one reading makes of some edits of a side.
struct Values {
    /// The side as written, the other, and their difference.
    sides: [Gap; 2],
    before: Gap,
    /// The difference with each edit, or else what is known without it.
    after: Vec<Result<Gap, Chance>>,
}

impl<'a> Sieve<'a> {
    pub fn of(failure: &Failure<'a>, seed: u64) -> Self {
        let (link, scope) = (failure.link(), failure.scope());
        let is_written = failure.settled.is_empty() && failure.current.fails();
        let attempt = is_written.then(|| lower::attempt_at_most(link, scope, MOST_READINGS + 1));
        let all = attempt.and_then(|it| it.readings.ok()).unwrap_or_default();
        let lacking = [0, 1].map(|side| {
            let lacked =
                all.iter().filter(|_| scope.is_open()).map(|it| lacked_names(it, link, side, seed));
            lacked.collect::<Option<Vec<_>>>().unwrap_or_default().concat()
        });
        let guessed = all.iter().flat_map(|it| &it.guessed).map(|(name, _)| name.stem).collect();
        let readings = match all.len() {
            _ if is_loose(failure) || all.iter().any(|it| it.claim.relation != Relation::Equal) => {
                0
            }
            // What is random, and what is not, is left to the readings.
            2.. if !(scope.found.is_empty() && scope.random.is_empty())
                && all.iter().any(|it| it.confirm_only.is_some()) =>
            {
                2 * MOST_READINGS
            }
            count if scope.is_open() => count.min(MOST_GUESSED_READINGS),
            count => {
                if count <= MOST_READINGS {
                    count
                } else {
                    0
                }
            }
        };
        let fault = failure.current.fault().filter(|_| scope.is_open());
        let is_order =
            scope.is_open() && all.first().is_some_and(|it| it.claim.relation.is_order());
        Self { link, scope, fault, readings, is_order, lacking, guessed, gaps: Vec::new(), seed }
    }

    fn index_of(&self, side: &Side) -> Option<usize> {
        [&self.link.left, &self.link.right].iter().position(|own| is_same_side(own, side))
    }

    /// What can be said without the edit's value, and so of any number of edits like it.
    pub fn chance_of_any(&self, side: &Side, change: &Change) -> Chance {
        let slip = change.typo.slip;
        let may_mend = match self.fault {
            Some(Fault { kind: FaultKind::Malformed, .. }) => true,
            Some(Fault { kind: FaultKind::Shape | FaultKind::Undeclared, .. }) => {
                !matches!(slip, Slip::Sign | Slip::Two | Slip::Inverse | Slip::Number)
            }
            Some(Fault { place, .. }) => {
                let site = change.place().range;
                !change.in_definition
                    && site.start <= place.range.end
                    && place.range.start <= site.end
            }
            None => match self.index_of(side) {
                Some(side) => self.lacking[side].is_empty() || self.may_supply(side, change),
                None => self.lacking.iter().any(Vec::is_empty),
            },
        };
        if may_mend { Chance::Unknown } else { Chance::None }
    }

    /// Whether the edit brings a name that the side lacks, or one that may be defined by it.
    fn may_supply(&self, side: usize, change: &Change) -> bool {
        let mut is_wanted = |term: &Term| {
            term.stem()
                .is_some_and(|it| self.lacking[side].contains(&it) || !self.guessed.contains(&it))
        };
        let phrases = change.typo.edits.iter().filter_map(Edit::phrase);
        matches!(
            change.typo.slip,
            Slip::Decoration
                | Slip::Index
                | Slip::Symbol
                | Slip::Factor
                | Slip::Term
                | Slip::Constant
        ) && phrases.flat_map(|it| it.atoms()).any(|atom| atom.any(&mut is_wanted))
    }

    /// A scalar in place of a vector or a matrix makes another formula, and is no slip.
    fn changes_a_shape(&self, change: &Change) -> bool {
        let (Slip::Symbol, [Edit::Rename(old, new)]) = (change.typo.slip, &change.typo.edits[..])
        else {
            return false;
        };
        let is_scalar = |atom: &Term| {
            let name = Head::of(atom)?.name(&[]);
            let guessed = || {
                Some(matches!(
                    self.scope.guesser.as_ref()?.guess(&name).class,
                    Class::Scalar | Class::Size
                ))
            };
            self.scope.kind_of(&name).map(|kind| kind.sizes.is_empty()).or_else(guessed)
        };
        is_scalar(old).zip(is_scalar(&new.atoms()[0])).is_some_and(|(old, new)| old != new)
    }

    pub fn chances(
        &mut self,
        side: &Side,
        changes: &[Change],
        cost: fn(Slip, i32) -> f32,
        is_cheap: &dyn Fn(&Change) -> bool,
    ) -> Vec<Chance> {
        let mut chances: Vec<_> = changes.iter().map(|it| self.chance_of_any(side, it)).collect();
        let Some(index) = self.index_of(side).filter(|_| self.readings > 0 || self.is_order) else {
            return chances;
        };
        for (chance, change) in chances.iter_mut().zip(changes).filter(|it| *it.0 != Chance::None) {
            if self.changes_a_shape(change) || !is_cheap(change) {
                *chance = Chance::None;
            }
        }
        let is_open =
            |at: &usize| chances[*at] != Chance::None && !changes[*at].typo.needs_own_reading;
        let mut open: Vec<usize> = (0..changes.len()).filter(is_open).collect();
        if self.scope.is_open() {
            let cost = |at: usize| cost(changes[at].typo.slip, changes[at].typo.oddness);
            open.sort_by(|&a, &b| cost(a).total_cmp(&cost(b)));
            open.truncate(MOST_SIEVED);
        }
        let mut known = FxHashMap::from_iter([(side.term.clone(), Chance::None)]);
        for batch in open.chunks(batch_size(side)) {
            let terms: Vec<_> =
                batch.iter().map(|&at| edited_side(side, &[&changes[at]]).term).collect();
            let mut is_new = |term: &Term| {
                !known.contains_key(term) && known.insert(term.clone(), Chance::Unknown).is_none()
            };
            let (new, new_terms): (Vec<usize>, Vec<Term>) = batch
                .iter()
                .zip(&terms)
                .filter(|it| is_new(it.1))
                .map(|(at, term)| (*at, term.clone()))
                .unzip();
            let found = self.sieved(index, &new_terms, new.iter().map(|&at| &changes[at]));
            known.extend(new_terms.into_iter().zip(found));
            batch.iter().zip(&terms).for_each(|(&at, term)| chances[at] = known[term]);
        }
        chances
    }

    /// The chance of each term, which its change makes of the side.
    fn sieved<'c>(
        &mut self,
        side: usize,
        terms: &[Term],
        changes: impl Iterator<Item = &'c Change>,
    ) -> Vec<Chance> {
        if self.is_order {
            return self.sieved_as_bounds(side, terms);
        }
        let mut readings = self.values(side, terms, self.readings).into_iter();
        let Some(Some(Values { before, after, .. })) = readings.next() else {
            return vec![Chance::Unknown; terms.len()];
        };
        let others: Vec<_> = readings.flatten().collect();
        let fits = |gap: &Result<Gap, Chance>| gap.as_ref().is_ok_and(vanishes);
        let chance = |(at, (gap, change)): (usize, (Result<Gap, Chance>, &Change))| match gap {
            _ if fits(&gap) || others.iter().any(|it| fits(&it.after[at])) => Chance::Good,
            Ok(gap) => {
                let is_likely = change.typo.slip <= Slip::Decoration && change.typo.oddness <= 2;
                if is_likely && gap.shape() == before.shape() && self.gaps.len() < MOST_PAIRED {
                    self.gaps.push((change.clone(), before.clone(), gap));
                }
                Chance::None
            }
            Err(chance) => chance,
        };
        after.into_iter().zip(changes).enumerate().map(chance).collect()
    }

    /// The same for an inequality. That it holds at a point says little, so no chance is good.
    fn sieved_as_bounds(&self, side: usize, terms: &[Term]) -> Vec<Chance> {
        let variants = Variants { side, terms, readings: MOST_GUESSED_READINGS };
        let readings = lower::with_variants(self.link, self.scope, variants);
        let failing: Option<Vec<_>> = readings
            .into_iter()
            .map(|it| still_failing(it, side, terms.len(), self.seed))
            .collect();
        let fails = |at: usize| {
            failing.as_ref().is_some_and(|all| !all.is_empty() && all.iter().all(|it| it[at]))
        };
        (0..terms.len()).map(|at| if fails(at) { Chance::None } else { Chance::Unknown }).collect()
    }

    /// For each of so many readings, the values with these terms for one side.
    fn values(&self, side: usize, terms: &[Term], readings: usize) -> Vec<Option<Values>> {
        let readings =
            lower::with_variants(self.link, self.scope, Variants { side, terms, readings });
        readings.into_iter().map(|it| Values::of(it, side, terms.len(), self.seed)).collect()
    }

    /// The edits that write a missing coefficient, factor or term, as the values give it.
    pub fn worked_out(&self, side: &Side, model: Model) -> Vec<Change> {
        let is_near = |at: &usize| {
            self.readings > 0 && self.lacking[*at].iter().all(|it| *it == self.lacking[*at][0])
        };
        let Some(index) = self.index_of(side).filter(is_near) else { return Vec::new() };
        let may_be_lost = (model.admits)(Slip::Factor, 0);
        let bases = if may_be_lost {
            model.bases(side, [&self.link.right, &self.link.left][index])
        } else {
            Vec::new()
        };
        let (mut typos, mut doublings) = (Vec::new(), Model::doublings(side));
        doublings.truncate(*EDITS_AT_A_TIME.end());
        for (number, batch) in doublings.chunks(batch_size(side)).enumerate() {
            let edits = batch.iter().map(|it| &it.1).chain(bases.iter().map(|it| &it.1));
            let edited = |edit: &Edit| {
                edit.applied(&side.term, &side.snippet).unwrap_or_else(|| side.term.clone())
            };
            let terms: Vec<_> = edits.map(edited).collect();
            let Some(Some(Values { sides: [own, other], before, after })) =
                self.values(index, &terms, 1).pop()
            else {
                break;
            };
            let (at, largest) = (largest(&before), largest(&own));
            let gap =
                |nth: usize| after[nth].as_ref().ok().filter(|it| it.shape() == before.shape());
            let valued = |(nth, (base, _)): (usize, &(Phrase, _))| {
                let multiple = gap(batch.len() + nth)?.zip_map(&other, |a, b| a + b);
                let value = multiple[largest] * own[largest].recip();
                (value.is_finite() && all_agree(&multiple, &own.map(|it| it * value)))
                    .then(|| (base.clone(), value))
            };
            let bases: Vec<Valued> = bases.iter().enumerate().filter_map(valued).collect();
            // A size is a small whole number at this point, so a ratio may be either.
            for (nth, (term, _)) in batch.iter().enumerate() {
                let Some(gap) = gap(nth) else { continue };
                let ratio = Fast::ONE - before[at] * (gap[at] - before[at]).recip();
                let is_new = |by: &(i64, u64)| by.0 > 0 && !matches!(by, (1, 1 | 2) | (2, 1));
                let by = simple_fraction(ratio).filter(is_new);
                typos.extend(
                    by.and_then(|by| model.rescaling(side, term, (by.0, by.1.cast_signed()))),
                );
                typos.extend(model.lost_factor(side, Some(term), ratio, &bases));
            }
            if number == 0 {
                let ratio = other[largest] * own[largest].recip();
                typos.extend(simple_fraction(ratio).and_then(|by| model.scaling_all(side, by)));
                typos.extend(model.lost_factor(side, None, ratio, &bases));
                // The equation before gives the other side a value.
                let is_solved = self.scope.premise.is_some()
                    && self.scope.found.is_empty()
                    && !model.has_matrices;
                typos.extend(is_solved.then(|| model.other_value(side, other[0])).flatten());
                // Between vectors and in sums, a cross term often vanishes for a reason that is not stated.
                let is_plain = !model.has_matrices
                    && [&self.link.left, &self.link.right].iter().all(|it| {
                        !it.term.has_mark(Mark::Sum) && !it.term.has_mark(Mark::Integral)
                    });
                typos.extend(is_plain.then(|| model.lost_term(side, -before[0], &bases)).flatten());
            }
        }
        typos
            .into_iter()
            .map(|typo| Change { side: side.clone(), in_definition: false, typo })
            .collect()
    }

    /// Two edits of one side whose effects add up to the difference of the sides.
    pub fn pairs(&self) -> Vec<Vec<Change>> {
        let gaps = &self.gaps;
        let mut pairs = Vec::new();
        for (index, (first, before, a)) in gaps.iter().enumerate() {
            for (second, _, b) in gaps[index + 1..].iter().filter(|it| it.0.is_in(&first.side)) {
                if a.shape() == b.shape()
                    && a.iter().zip(b).zip(before).all(|((&a, &b), &it)| agree(a + b, it))
                {
                    pairs.push(vec![first.clone(), second.clone()]);
                }
            }
        }
        pairs.truncate(MOST_PAIRS);
        pairs
    }
}

/// Whether the link may hold although its sides differ at a point: its decimals may be rounded,
/// and it may give only one of its premise's solutions.
fn is_loose(failure: &Failure) -> bool {
    let has_premise = failure.scope().premise.is_some();
    let mut is_loose = |term: &Term| match term.form() {
        Form::Number(digits) => digits.contains('.'),
        Form::Root | Form::Operator(Operator::PlusMinus | Operator::MinusPlus) => has_premise,
        _ => false,
    };
    [&failure.link().left, &failure.link().right].iter().any(|side| side.term.any(&mut is_loose))
}

fn batch_size(side: &Side) -> usize {
    let mut nodes = 0;
    side.term.each_tail(|_| nodes += 1);
    (NODES_AT_A_TIME / nodes.max(1)).clamp(*EDITS_AT_A_TIME.start(), *EDITS_AT_A_TIME.end())
}

impl Values {
    fn of(reading: Reading, side: usize, count: usize, seed: u64) -> Option<Self> {
        let Claim { left, right, .. } = reading.claim;
        let is_alike = reading.arena.shape(left) == reading.arena.shape(right);
        (is_alike && reading.variants.len() == count).then_some(())?;
        let Reading { mut arena, claim, variants, .. } =
            probe::on_inputs_that_meet_all(reading, seed)?;
        let (own, other) = ([claim.left, claim.right][side], [claim.right, claim.left][side]);
        let gaps = variants
            .iter()
            .filter_map(|it| if let Variant::Gap(gap) = it { Some(*gap) } else { None });
        let roots: Vec<Id> = [own, other, arena.sub(own, other)].into_iter().chain(gaps).collect();
        let at_a_point = |positive| judge::estimate(&arena, &roots, seed, positive);
        let values = Some(at_a_point(true)).filter(|it| it[..2].iter().all(Option::is_some));
        let mut values = values.unwrap_or_else(|| at_a_point(false)).into_iter();
        let sides = [values.next()??, values.next()??];
        // Where the sides agree as written, this point says nothing.
        let before = values.next()?.filter(|it| !vanishes(it))?;
        let after = variants.iter().map(|variant| match variant {
            Variant::Gap(_) => values.next().flatten().ok_or(Chance::Unknown),
            Variant::Faulty => Err(Chance::None),
            Variant::Open => Err(Chance::Unknown),
        });
        Some(Self { sides, before, after: after.collect() })
    }
}

/// For each variant of one side of an inequality, whether it is faulty or was seen to fail.
fn still_failing(reading: Reading, side: usize, count: usize, seed: u64) -> Option<Vec<bool>> {
    /// An inequality may fail at few points.
    const POINTS: u64 = 12;
    let Reading { arena, claim, variants, .. } = reading;
    (variants.len() == count && claim.relation.is_order()).then_some(())?;
    let is_smaller = matches!(claim.relation, Relation::Less | Relation::AtMost) == (side == 0);
    let breaks = |gap: Gap| {
        gap.len() == 1 && if is_smaller { gap[0].is_positive() } else { gap[0].is_negative() }
    };
    let gap = |(at, it): (usize, &Variant)| {
        if let Variant::Gap(gap) = it { Some((at, *gap)) } else { None }
    };
    let mut open: Vec<_> = variants.iter().enumerate().filter_map(gap).collect();
    let mut fails: Vec<_> = variants.iter().map(|it| matches!(it, Variant::Faulty)).collect();
    for point in 0..POINTS {
        let roots: Vec<_> =
            [claim.left, claim.right].into_iter().chain(open.iter().map(|it| it.1)).collect();
        let values = judge::estimate(&arena, &roots, seed.wrapping_add(point), point % 2 == 0);
        for (&(at, _), value) in open.iter().zip(values.into_iter().skip(2)) {
            fails[at] = value.is_some_and(breaks);
        }
        open.retain(|it| !fails[it.0]);
    }
    Some(fails)
}

/// The names that this side does not so much as mention, if the other side's value depends on them.
fn lacked_names(reading: &Reading, link: &Link, side: usize, seed: u64) -> Option<Vec<Stem>> {
    let Reading { arena, claim, .. } = reading;
    let (own, other) = ([claim.left, claim.right][side], [claim.right, claim.left][side]);
    let (here, there) = (arena.symbols_in(&[own]), arena.symbols_in(&[other]));
    let counts = |symbol: &SymbolId| !claim.relation.needs_wrt() || claim.wrt.contains(symbol);
    let (names, foreign): (Vec<Stem>, Vec<SymbolId>) = (reading.guessed.iter())
        .filter(|(_, symbol)| there.contains(symbol) && !here.contains(symbol) && counts(symbol))
        .filter(|(name, _)| ![&link.left, &link.right][side].term.mentions(&name.stem))
        .map(|(name, symbol)| (name.stem, *symbol))
        .unzip();
    let is_tied = reading.premise.is_some()
        || claim.relation.is_order()
        || !arena.given.is_empty()
        || reading.conditions.iter().any(|it| it.claim.relation == Relation::Equal);
    (!is_tied && !foreign.is_empty() && judge::varies_with(arena, other, foreign, seed))
        .then_some(names)
}
