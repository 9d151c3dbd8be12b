//! Which edits can mend a link, told from its resolved tree: all of them are evaluated at one
//! point, and only those that fit there are written out and read. The same values give the missing
//! coefficient, and the two edits that add up to the difference of the sides.

use nalgebra::DMatrix;

use super::Failure;
use super::change::{Change, is_same_side};
use super::gap::simple_fraction;
use super::spelling::{Parts, squeezed};
use super::typos::{Effect, Model, Slip};
use crate::expr::{Arena, Id, Op, Relation, SymbolId};
use crate::judge;
use crate::meaning::{self, Fault, FaultKind, Link, Reading, Role, Side, rows};
use crate::probe;
use crate::syntax::{self, Kind, Node, Operator, Span};

/// With more readings than this, an edit may hold in one that was not looked at.
const MOST_READINGS: usize = 4;
/// Edits among which pairs are sought, and how many pairs are offered.
const MOST_PAIRED: usize = 200;
const MOST_PAIRS: usize = 6;
/// Sides that differ by more than this share of their size do so beyond rounding.
const NOISE: f64 = 1e-8;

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
    fault: Option<&'a Fault>,
    readings: Vec<Reading>,
    /// Whether the left and the right side have each name on which the other's value depends.
    is_complete: [bool; 2],
    /// Likely edits that are no repairs, with the difference of the sides before and after each.
    gaps: Vec<(Change, Gap, Gap)>,
    seed: u64,
}

#[derive(Clone)]
struct Gap {
    value: DMatrix<f64>,
    noise: f64,
}

impl<'a> Sieve<'a> {
    pub fn of(failure: &Failure<'a>, seed: u64) -> Self {
        let (link, scope) = (failure.link(), failure.scope());
        let is_written = failure.settled.is_empty() && failure.current.fails();
        let attempt = is_written.then(|| meaning::resolve(link, scope, MOST_READINGS + 1));
        let readings = attempt.and_then(|it| it.readings.ok()).unwrap_or_default();
        let is_complete = [0, 1].map(|side| {
            let lacks = |it: &Reading| lacks_a_name(it, link, side, seed);
            !scope.is_open() || readings.is_empty() || !readings.iter().all(lacks)
        });
        let is_exact = (readings.len() <= MOST_READINGS || scope.is_open()) && !is_loose(failure);
        let readings = readings.into_iter().take(MOST_READINGS).map(|reading| {
            (is_exact && reading.claim.relation == Relation::Equal)
                .then(|| probe::on_inputs_that_meet_all(reading, seed))?
        });
        let readings = readings.collect::<Option<_>>().unwrap_or_default();
        let fault = failure.current.fault().filter(|_| scope.is_open());
        Self { link, fault, readings, is_complete, gaps: Vec::new(), seed }
    }

    fn index_of(&self, side: &Side) -> Option<usize> {
        [&self.link.left, &self.link.right].iter().position(|own| is_same_side(own, side))
    }

    /// What can be said without the edit's value, and so of any number of edits like it.
    pub fn chance_of_any(&self, side: &Side, change: &Change) -> Chance {
        let slip = change.typo.slip;
        let brings_a_name = matches!(
            slip,
            Slip::Decoration
                | Slip::Index
                | Slip::Symbol
                | Slip::Factor
                | Slip::Term
                | Slip::Constant
        );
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
                Some(side) => self.is_complete[side] || brings_a_name,
                None => self.is_complete.contains(&true),
            },
        };
        if may_mend { Chance::Unknown } else { Chance::None }
    }

    pub fn chances(&mut self, side: &Side, changes: &[Change]) -> Vec<Chance> {
        let mut chances: Vec<_> = changes.iter().map(|it| self.chance_of_any(side, it)).collect();
        let Some(index) = self.index_of(side).filter(|_| !self.readings.is_empty()) else {
            return chances;
        };
        let open: Vec<usize> =
            (0..changes.len()).filter(|&at| chances[at] != Chance::None).collect();
        open.iter().for_each(|&at| chances[at] = Chance::None);
        for (number, reading) in self.readings.iter_mut().enumerate() {
            let names = Names::of(self.link, reading);
            let effects = open.iter().map(|&at| changes[at].typo.effect.as_ref());
            let varied: Vec<_> = effects.map(|it| varied(reading, index, it?, &names)).collect();
            let (before, gaps) = gaps(reading, index, &varied, self.seed);
            for (&at, gap) in open.iter().zip(gaps) {
                let chance = match &gap {
                    Some(gap) if gap.value.amax() <= gap.noise => Chance::Good,
                    Some(_) => Chance::None,
                    None if number > 0 => Chance::None,
                    None => Chance::Unknown,
                };
                chances[at] = chances[at].max(chance);
                let is_likely = number == 0 && changes[at].typo.cost <= Slip::Two.cost() + 1;
                if let (Some(before), Some(gap)) =
                    (&before, gap.filter(|_| is_likely && chance == Chance::None))
                {
                    self.gaps.push((changes[at].clone(), before.clone(), gap));
                }
            }
        }
        chances
    }

    /// For each term that a simple coefficient would mend, the edit that writes it.
    pub fn rescalings(&mut self, side: &Side, model: Model) -> Vec<Change> {
        let (Some(index), Some(reading)) = (self.index_of(side), self.readings.first_mut()) else {
            return Vec::new();
        };
        let parts = reading.tree.parts().iter();
        let terms: Vec<Span> = parts
            .filter(|it| it.side == index && it.role == Role::Term)
            .map(|it| it.span)
            .collect();
        let doubled = |&term| varied(reading, index, &Effect::Scale(term, 2, 1), &Names::default());
        let doubled: Vec<_> = terms.iter().map(doubled).collect();
        let (Some(before), gaps) = gaps(reading, index, &doubled, self.seed) else {
            return Vec::new();
        };
        let rescaling = |(term, gap): (Span, Option<Gap>)| {
            let at = before.value.iamax_full();
            let (above, below) =
                simple_fraction(1.0 - before.value[at] / (gap?.value[at] - before.value[at]))?;
            let is_new = above > 0 && !matches!((above, below), (1, 1 | 2) | (2, 1));
            let typo =
                is_new.then(|| model.rescaling(side, term, (above, below.cast_signed())))??;
            Some(Change { side: side.clone(), in_definition: false, typo })
        };
        let mut changes: Vec<_> = terms.into_iter().zip(gaps).filter_map(rescaling).collect();
        let sides = [reading.claim.left, reading.claim.right];
        let whole = match &judge::estimate(
            &reading.arena,
            &[sides[index], sides[1 - index]],
            self.seed,
            true,
        )[..]
        {
            [Some(own), Some(other)] if own.shape() == other.shape() => {
                simple_fraction(other[own.iamax_full()] / own[own.iamax_full()])
            }
            _ => None,
        };
        let typo = whole.filter(|it| it.0 != 0).and_then(|by| model.scaling_all(side, by));
        changes.extend(typo.map(|typo| Change { side: side.clone(), in_definition: false, typo }));
        changes
    }

    /// Two edits of one side whose effects add up to the difference of the sides.
    pub fn pairs(&self) -> Vec<Vec<Change>> {
        let gaps = &self.gaps[..self.gaps.len().min(MOST_PAIRED)];
        let mut pairs = Vec::new();
        for (index, (first, before, a)) in gaps.iter().enumerate() {
            for (second, _, b) in gaps[index + 1..].iter().filter(|it| it.0.is_in(&first.side)) {
                let rest = a.value.iter().zip(&b.value).zip(&before.value);
                if rest.into_iter().all(|((a, b), gap)| (a + b - gap).abs() <= before.noise) {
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
    let mut is_loose = |node: &Node| match &node.kind {
        Kind::Number(digits) => digits.contains('.'),
        Kind::Root { .. } | Kind::Operator(Operator::PlusMinus | Operator::MinusPlus) => {
            has_premise
        }
        _ => false,
    };
    [&failure.link().left, &failure.link().right]
        .iter()
        .any(|side| rows::any(side.row(), &mut is_loose))
}

/// The values that the link's factors and names have, by how they are written.
#[derive(Default)]
struct Names {
    factors: Vec<(String, Id)>,
    bases: Vec<(syntax::Letter, String, Id)>,
    /// The factors that have a superscript.
    raised: Vec<(usize, Span)>,
}

impl Names {
    fn of(link: &Link, reading: &Reading) -> Self {
        let mut names = Self::default();
        for (index, side) in [&link.left, &link.right].into_iter().enumerate() {
            rows::any(side.row(), &mut |node| {
                let Some(part) = reading.tree.find(index, Role::Factor, node.span) else {
                    return false;
                };
                let (Parts { base, sub, sup }, value) =
                    (Parts::of(node), reading.tree.parts()[part].value);
                let text = side.snippet.text.get(node.span.range()).unwrap_or_default();
                names.factors.push((squeezed(text), value));
                names.raised.extend((!sup.is_empty()).then_some((index, node.span)));
                let bare =
                    if sup.is_empty() { Some(value) } else { base_of(&reading.arena, value) };
                if let (Kind::Letter(letter), Some(bare)) = (&base.kind, bare) {
                    names.bases.push((letter.clone(), syntax::print(sub), bare));
                }
                false
            });
        }
        names
    }
}

fn base_of(arena: &Arena, raised: Id) -> Option<Id> {
    match *arena.op(raised) {
        Op::Power(base, _) | Op::Transpose(base) | Op::Inverse(base) => Some(base),
        _ => None,
    }
}

/// The side's value with the effect.
fn varied(reading: &mut Reading, side: usize, effect: &Effect, names: &Names) -> Option<Id> {
    let Reading { arena, tree, claim, .. } = reading;
    let (role, span) = match effect {
        Effect::Scale(span, ..) | Effect::Times(span, _) => (Role::Term, *span),
        Effect::Raise(span, _)
        | Effect::Transpose(span)
        | Effect::Lower(span)
        | Effect::Number(span, _)
        | Effect::Rename(span, ..) => (Role::Factor, *span),
    };
    let part = tree.find(side, role, span)?;
    let old = tree.parts()[part].value;
    let new = match effect {
        Effect::Scale(_, above, below) => {
            let by = arena.fraction(*above, *below);
            arena.mul(by, old)
        }
        Effect::Times(_, factor) => {
            let factor = squeezed(factor);
            let by = names.factors.iter().find(|(text, _)| *text == factor)?.1;
            arena.is_scalar(by).then(|| arena.mul(by, old))?
        }
        // A vector has no inverse, so the link stays as wrong as it is.
        Effect::Raise(_, -1)
            if !arena.is_scalar(old)
                && (arena.shape(old).is_column() || arena.shape(old).is_row()) =>
        {
            old
        }
        Effect::Raise(_, exponent) => {
            arena.shape(old).is_square().then(|| arena.powi(old, *exponent))?
        }
        Effect::Transpose(_) => arena.transpose(old),
        Effect::Lower(_) => base_of(arena, old)?,
        Effect::Number(_, value) => arena.integer(*value),
        Effect::Rename(_, letter, index) => {
            let other = names.bases.iter().find(|it| it.0 == *letter && it.1 == *index)?.2;
            let is_raised = names.raised.contains(&(side, span));
            let own = if is_raised { base_of(arena, old)? } else { old };
            // A scalar in place of a vector or a matrix makes another formula, and is no slip.
            match (
                arena.is_scalar(own) == arena.is_scalar(other),
                arena.shape(own) == arena.shape(other),
            ) {
                (false, _) => old,
                (_, false) => return None,
                _ if is_raised => {
                    arena.make(arena.op(old).map(|it| if it == own { other } else { it }))
                }
                _ => other,
            }
        }
    };
    let root = [claim.left, claim.right][side];
    if new == old { Some(root) } else { tree.varied(arena, root, part, new) }
}

/// The difference of the sides as written, and with each other value of one side.
fn gaps(
    reading: &Reading,
    side: usize,
    varied: &[Option<Id>],
    seed: u64,
) -> (Option<Gap>, Vec<Option<Gap>>) {
    let sides = [reading.claim.left, reading.claim.right];
    let roots: Vec<Id> = [sides[1 - side], sides[side]]
        .into_iter()
        .chain(varied.iter().flatten().copied())
        .collect();
    let at_a_point = |positive| judge::estimate(&reading.arena, &roots, seed, positive);
    let values = Some(at_a_point(true)).filter(|it| it[..2].iter().all(Option::is_some));
    let values = values.unwrap_or_else(|| at_a_point(false));
    let gap = |own: &Option<DMatrix<f64>>| {
        let (other, own) = (values[0].as_ref()?, own.as_ref()?);
        let noise = NOISE * own.amax().max(other.amax()).max(values[1].as_ref()?.amax());
        (own.shape() == other.shape()).then(|| Gap { value: own - other, noise })
    };
    // Where the sides agree as written, this point says nothing.
    let before = gap(&values[1]).filter(|it| it.value.amax() > it.noise);
    let mut rest = values[2..].iter();
    let after =
        varied.iter().map(|it| it.and_then(|_| gap(rest.next()?)).filter(|_| before.is_some()));
    let after = after.collect();
    (before, after)
}

/// Whether the other side's value depends on a symbol that this side does not so much as mention.
fn lacks_a_name(reading: &Reading, link: &Link, side: usize, seed: u64) -> bool {
    let Reading { arena, claim, .. } = reading;
    let (own, other) = ([claim.left, claim.right][side], [claim.right, claim.left][side]);
    let (here, there) = (arena.symbols_in(&[own]), arena.symbols_in(&[other]));
    let counts = |symbol: &SymbolId| !claim.relation.needs_wrt() || claim.wrt.contains(symbol);
    let foreign: Vec<SymbolId> = (reading.guessed.iter())
        .filter(|(_, symbol)| there.contains(symbol) && !here.contains(symbol) && counts(symbol))
        .filter(|(name, _)| !rows::mentions([&link.left, &link.right][side].row(), &name.stem))
        .map(|(_, symbol)| *symbol)
        .collect();
    let is_tied = reading.premise.is_some()
        || reading.conditions.iter().any(|it| it.claim.relation == Relation::Equal);
    !is_tied && !foreign.is_empty() && judge::varies_with(arena, other, foreign, seed)
}
