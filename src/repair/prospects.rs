//! Which edits cannot mend a link, and so need no trial.
//!
//! Most failing links of a document were never identities. Reading each of their hundreds of
//! variants would cost far more than all else that derivcheck does.

use rustc_hash::FxHashMap;

use super::Patient;
use super::change::{self, Change, is_same_side};
use super::spelling::squeezed;
use super::typos::{Slip, terms};
use crate::expr::{Domain, Id, SymbolId};
use crate::judge;
use crate::meaning::{self, Fault, FaultKind, Head, Link, Reading, Side, rows};
use crate::syntax::{Node, Span};

/// A shorter term may stand on both sides by chance.
const SHORTEST_COPY: usize = 12;

pub enum Prospects<'a> {
    /// Nothing is ruled out.
    Open,
    /// The link has no reading.
    Faulty(Fault),
    Failing {
        link: &'a Link,
        /// The left side's and the right side's.
        sides: [SideProspects; 2],
    },
}

pub struct SideProspects {
    /// It has every name that the other side's value depends on.
    is_complete: bool,
    /// Its terms, at any depth, that the other side has too.
    copied: Vec<Span>,
    /// Factors, each with a slip that their kind rules out.
    immune: Vec<(Span, Slip)>,
}

impl<'a> Prospects<'a> {
    pub fn of(patient: &Patient<'a>) -> Self {
        if patient.case().effort.is_thorough() || patient.scope.premise.is_some() {
            return Self::Open;
        }
        let link = patient.case().link;
        let settled: Vec<&Change> = patient.settled.iter().collect();
        let (mended, scope) = change::changed(link, patient.scope, &settled);
        let readings = match meaning::read(&mended, &scope) {
            Ok(readings) => readings,
            Err(fault) => return Self::Faulty(fault),
        };
        let side = |own: &Side, other: &Side, nodes: fn(&Reading) -> [Id; 2]| {
            let lacks = |it| lacks_a_name(it, own, nodes(it), patient.trials.seed);
            SideProspects {
                is_complete: !readings.iter().all(lacks),
                copied: copied_terms(own, restated(other, &readings[0])),
                immune: immunities(own, &readings[0]),
            }
        };
        let left = side(&link.left, &mended.right, |it| [it.claim.left, it.claim.right]);
        let right = side(&link.right, &mended.left, |it| [it.claim.right, it.claim.left]);
        Self::Failing { link, sides: [left, right] }
    }

    /// Whether an edit without a hint is unlikely to help: the shapes clash, or a side depends on
    /// a name that the other lacks.
    pub fn are_poor(&self) -> bool {
        match self {
            Self::Open => false,
            Self::Faulty(_) => true,
            Self::Failing { sides, .. } => sides.iter().any(|side| !side.is_complete),
        }
    }

    pub fn may_mend(&self, change: &Change) -> bool {
        let (slip, site) = (change.typo.slip, change.typo.site);
        let renames = matches!(slip, Slip::Decoration | Slip::Index);
        match self {
            Self::Open | Self::Faulty(Fault { kind: FaultKind::Malformed, .. }) => true,
            Self::Faulty(Fault { kind: FaultKind::Unsupported, place, .. }) => {
                let site = change.place().range;
                !change.in_definition
                    && site.start <= place.range.end
                    && place.range.start <= site.end
            }
            Self::Faulty(_) => !matches!(slip, Slip::Sign | Slip::Two | Slip::Inverse),
            Self::Failing { sides, .. } if change.in_definition => {
                sides.iter().any(|side| side.is_complete)
            }
            Self::Failing { link, sides } => {
                let side = &sides[usize::from(is_same_side(&change.side, &link.right))];
                (side.is_complete || renames)
                    && !side.copied.iter().any(|term| term.join(site) == *term)
                    && !side.immune.contains(&(site, slip))
            }
        }
    }
}

/// The side or, if it is just a defined name, what that stands for.
fn restated<'s>(side: &'s Side, reading: &'s Reading) -> &'s Side {
    let is_name = terms(side.row()).count() == 1 && side.row().len() <= 2;
    let is_side = |value| value == reading.claim.left || value == reading.claim.right;
    let definition = reading.definitions.iter().rfind(|it| is_name && is_side(it.value));
    definition.map_or(side, |it| &it.body)
}

/// The terms of `own` that `other` has as often. A typo there would have been made twice.
fn copied_terms(own: &Side, other: &Side) -> Vec<Span> {
    let mut surplus = FxHashMap::<String, i32>::default();
    let (own, other) = (long_terms(own), long_terms(other));
    for (terms, step) in [(&own, 1), (&other, -1)] {
        terms.iter().for_each(|(_, text)| *surplus.entry(text.clone()).or_default() += step);
    }
    own.into_iter().filter(|(_, text)| surplus[text] <= 0).map(|(span, _)| span).collect()
}

/// Each term of a sum, at any depth, with its text.
fn long_terms(side: &Side) -> Vec<(Span, String)> {
    let (mut found, mut rows) = (Vec::new(), vec![side.row()]);
    while let Some(row) = rows.pop() {
        rows.extend(row.iter().flat_map(Node::rows));
        if terms(row).nth(1).is_some() {
            let text = |span: Span| squeezed(side.snippet.text.get(span.range()).unwrap_or(""));
            found.extend(terms(row).map(Span::of).map(|span| (span, text(span))));
        }
    }
    found.retain(|(_, text)| text.len() >= SHORTEST_COPY);
    found
}

/// A symmetric matrix or a scalar has no transpose to miss, and a vector no inverse.
fn immunities(side: &Side, reading: &Reading) -> Vec<(Span, Slip)> {
    let mut immune = Vec::new();
    rows::any(side.row(), &mut |node| {
        let Some(name) = Head::of(node).map(|head| head.name(&[])) else { return false };
        if let Some((_, id)) = reading.guessed.iter().find(|(guessed, _)| *guessed == name) {
            let symbol = reading.arena.symbol(*id);
            if symbol.shape.is_scalar() || matches!(symbol.domain, Domain::Symmetric | Domain::Spd)
            {
                immune.push((node.span, Slip::Transpose));
            } else if symbol.shape.is_column() {
                immune.push((node.span, Slip::Inverse));
            }
        }
        false
    });
    immune
}

/// Whether the other side's value depends on a symbol that this side does not so much as mention.
fn lacks_a_name(reading: &Reading, side: &Side, [own, other]: [Id; 2], seed: u64) -> bool {
    let Reading { arena, claim, .. } = reading;
    let (here, there) = (arena.symbols_in(&[own]), arena.symbols_in(&[other]));
    let counts = |symbol: &SymbolId| !claim.relation.needs_wrt() || claim.wrt.contains(symbol);
    let foreign: Vec<SymbolId> = (reading.guessed.iter())
        .filter(|(_, symbol)| there.contains(symbol) && !here.contains(symbol) && counts(symbol))
        .filter(|(name, _)| !rows::mentions(side.row(), &name.stem))
        .map(|(_, symbol)| *symbol)
        .collect();
    !foreign.is_empty() && judge::varies_with(arena, other, foreign, seed)
}
