//! A whole link: its readings, its relation, and the sizes that are still unknown at its end.

use std::collections::VecDeque;

use super::calculus::remainder;
use super::choices::{Choices, MOST_READINGS};
use super::grammar::constant::Constant;
use super::grammar::optimum::Optima;
use super::guessed::Hindsight;
use super::names::entry::Binding;
use super::reader::{Read, Reader};
use super::shapes::Typed;
use super::sizes::{Origin, unnamed_size};
use super::written::name::Name;
use super::{Fault, FaultKind, Link, Reading, Scope, Side};
use crate::expr::{Arena, Claim, Dim, Id, Op, Relation, SizeId};
use crate::source::Snippet;
use crate::syntax::{self, Macros, Sign, Span};

/// Passes over one link, each with what the one before learnt about undeclared names.
const MOST_PASSES: usize = 4;

/// The readings of a link, with what a search for better guesses needs to know.
#[derive(Debug)]
pub struct Attempt {
    pub readings: Result<Vec<Reading>, Fault>,
    /// The undeclared names that were met.
    pub asked: Vec<Name>,
    /// How many factors the first reading got through.
    pub progress: usize,
    /// How many all the readings did.
    pub cost: usize,
}

/// So many readings of a link, the most usual first; never none. The link holds if one does.
pub fn attempt_at_most(link: &Link, scope: &Scope, readings: usize) -> Attempt {
    attempt_with(link, scope, readings, false)
}

/// So many of the most usual readings, each with its resolved tree.
pub fn resolve(link: &Link, scope: &Scope, readings: usize) -> Attempt {
    attempt_with(link, scope, readings, true)
}

fn attempt_with(link: &Link, scope: &Scope, readings: usize, wants_tree: bool) -> Attempt {
    let read = |reader: &mut Reader| {
        reader.tree = wants_tree.then(Default::default);
        reader.reading(link)
    };
    let mut plans = VecDeque::from([Vec::new()]);
    let mut hindsight = Hindsight::default();
    let (mut usual, mut last_resorts, mut fault) = (Vec::new(), Vec::new(), None::<Fault>);
    let (mut asked, mut progress, mut cost) = (Vec::new(), None, 0);
    for _ in 0..readings.min(MOST_READINGS) {
        let Some(plan) = plans.pop_front() else { break };
        let (reader, result) = passes(&link.right, scope, &plan, &mut hindsight, read);
        plans.extend(reader.choices.variations());
        progress.get_or_insert(reader.steps);
        cost += reader.steps;
        let new: Vec<_> =
            reader.guessed.asked.iter().filter(|name| !asked.contains(*name)).cloned().collect();
        asked.extend(new);
        match result {
            Ok(reading) if reader.choices.last_resort => last_resorts.push(reading),
            Ok(reading) => usual.push(reading),
            // What cannot be read in the usual way might hold in it, so no other reading may fail the link.
            Err(first) if plan.is_empty() && first.kind != FaultKind::Shape => {
                fault = Some(first);
                break;
            }
            Err(other) => fault = fault.or_else(|| Some(reader.allowing_for_blocks(other))),
        }
    }
    let readings = if usual.is_empty() { last_resorts } else { usual };
    let readings = fault.filter(|_| readings.is_empty()).map_or(Ok(readings), Err);
    Attempt { readings, asked, progress: progress.unwrap_or_default(), cost }
}

fn passes<'s, T>(
    side: &Side,
    scope: &'s Scope,
    plan: &[usize],
    hindsight: &mut Hindsight,
    read: impl Fn(&mut Reader) -> Read<T>,
) -> (Reader<'s>, Read<T>) {
    let mut pass = 0;
    loop {
        let mut reader = Reader::new(scope, &side.snippet);
        reader.choices = Choices::planned(plan.to_vec());
        reader.choices.usages = reader.dialect().usages;
        reader.guessed.hindsight = std::mem::take(hindsight);
        let result = read(&mut reader);
        *hindsight = std::mem::take(&mut reader.guessed.hindsight);
        pass += 1;
        if !reader.guessed.is_stale || pass == MOST_PASSES {
            return (reader, result);
        }
    }
}

/// One formula by itself, in its usual reading, with the symbols that it uses in its arena.
pub fn read_expression(side: &Side, scope: &Scope) -> Result<(Arena, Id), Fault> {
    let read = |reader: &mut Reader| {
        let mut roots = [reader.within(side, Reader::expression)?.id];
        reader.finish_calculus(&mut roots)?;
        Ok((reader.finish(&mut roots), roots[0]))
    };
    passes(side, scope, &[], &mut Hindsight::default(), read).1
}

/// An arena that holds every declared symbol and size.
pub fn declared_symbols(scope: &Scope) -> Result<Arena, Fault> {
    let mut reader = Reader::new(scope, &Snippet::standalone("", ""));
    for size in &scope.declared.sizes {
        reader.named_dim(&size.name)?;
    }
    let mut entries: Vec<_> = scope.entries().filter(|entry| entry.arguments.is_none()).collect();
    entries.sort_by_key(|entry| entry.name.to_string());
    for entry in entries {
        if let Binding::Symbol(kind, place) = &entry.binding {
            reader.declared_symbol(entry, kind, place)?;
        }
    }
    Ok(reader.arena)
}

/// The name that a symbol written as `latex` has in an arena, whatever its spelling.
pub fn canonical_name(latex: &str) -> Option<String> {
    let row = syntax::parse_row(latex, Span::new(0, latex.len()), &Macros::default()).ok()?;
    Name::of(&row).map(|name| name.to_string())
}

impl Reader<'_> {
    fn reading(&mut self, link: &Link) -> Read<Reading> {
        link.left.check_syntax()?;
        link.right.check_syntax()?;
        let optima = Optima::of(link);
        let link = optima.as_ref().map_or(link, |optima| &optima.objectives);
        let series = remainder::as_series(link);
        let link = series.as_ref().unwrap_or(link);
        let written = self.written_relation(link)?;
        let link = &*self.start_calculus(link);
        let [(left, left_terms, left_constant), (right, right_terms, right_constant)] =
            match self.restated(link) {
                Some(values) => {
                    self.tree = None;
                    values?.map(|value| (Typed::new(value, link.right.span), Vec::new(), None))
                }
                None => [self.side(link, 0)?, self.side(link, 1)?],
            };
        let mut tree = self.tree.take().unwrap_or_default();
        tree.connect();
        let constants = [left_constant, right_constant].map(|it| it.filter(|_| optima.is_none()));
        let relation = self.relation(written, constants, link)?;
        let mut sides = self.conform_sides(link, relation, left, right)?;
        let wrt = if relation.needs_wrt() { self.varying(link, &mut sides)? } else { Vec::new() };
        if relation.is_order() {
            sides[0] = self
                .order_on_points(sides[0], left_terms.iter().chain(&right_terms).map(|it| it.id));
        }
        let optimised = optima.as_ref().map(|optima| self.optimised(optima)).transpose()?;
        let (mut premise, mut conditions) = (self.premise(sides[0])?, self.conditions());

        let terms = left_terms.iter().chain(&right_terms).map(|term| term.id);
        let mut roots: Vec<_> = sides
            .into_iter()
            .chain(terms)
            .chain(self.definitions.iter().map(|used| used.value))
            .chain(premise.iter().chain(&conditions).flat_map(|it| [it.claim.left, it.claim.right]))
            .collect();
        self.finish_calculus(&mut roots)?;
        if self.finish_remainders(&mut roots[..2], series.is_some())? {
            if relation != Relation::Equal {
                return Err(
                    self.unsupported(link.right.span, "a remainder is read only beside `=`")
                );
            }
            tree = Default::default();
        }
        roots.extend(tree.values_mut().map(|value| *value));
        if let Some((optima, variables)) = optima.as_ref().zip(optimised) {
            self.compare_objectives(optima, &variables, &mut roots[..2])?;
        }
        if self.scope.is_open() {
            self.grant_counts(&roots[..2]);
        }
        let arena = self.finish(&mut roots);
        let claim =
            Claim { left: roots[0], relation, right: roots[1], wrt, modelled: self.modelled };
        let mut values = roots[2..].iter().copied();
        let terms = [left_terms, right_terms]
            .map(|terms| terms.iter().map(|term| term.span).zip(&mut values).collect());
        let mut definitions = std::mem::take(&mut self.definitions);
        let stated = premise.iter_mut().chain(&mut conditions).map(|it| &mut it.claim);
        let others = (definitions.iter_mut().map(|used| &mut used.value))
            .chain(stated.flat_map(|it| [&mut it.left, &mut it.right]))
            .chain(tree.values_mut());
        others.zip(values).for_each(|(old, value)| *old = value);
        let guessed = std::mem::take(&mut self.guessed.symbols);
        Ok(Reading {
            arena,
            claim,
            choices: std::mem::take(&mut self.choices.taken),
            terms,
            definitions,
            assumptions: std::mem::take(&mut self.assumptions),
            confirm_only: self.confirm_only.take(),
            guessed,
            conditions,
            premise,
            is_shifted: false,
            tree,
        })
    }

    fn side(&mut self, link: &Link, index: usize) -> Read<(Typed, Vec<Typed>, Option<Constant>)> {
        let side = [&link.left, &link.right][index];
        self.tree.iter_mut().for_each(|tree| tree.enter(index, side));
        let (sum, mut terms) = self.within(side, |reader, row| {
            let renamed = reader.with_named_constant(link, row);
            let terms = reader.terms(renamed.as_deref().unwrap_or(row))?;
            Ok((reader.sum_of(&terms)?, terms))
        })?;
        let (value, constant) = self.take_constant(sum.id, side)?;
        if constant.is_some() {
            let stand_in = self.constant();
            terms.retain(|term| !self.arena.reachable(&[term.id]).contains(&stand_in));
        }
        Ok((Typed::new(value, side.span), terms, constant))
    }

    fn written_relation(&mut self, link: &Link) -> Read<Relation> {
        let reason = match link.sign {
            Sign::Equal | Sign::Defines | Sign::DefinedBy | Sign::Required | Sign::Distributed => {
                return Ok(Relation::Equal);
            }
            Sign::UpToConstant => return Ok(Relation::EqualUpToConstant),
            Sign::Proportional => return Ok(Relation::Proportional),
            Sign::Less => return Ok(Relation::Less),
            Sign::AtMost => return Ok(Relation::AtMost),
            Sign::Greater => return Ok(Relation::Greater),
            Sign::AtLeast => return Ok(Relation::AtLeast),
            Sign::Approximate => remainder::INEXACT,
            Sign::Succeeds | Sign::SucceedsOrEqual => {
                "derivcheck does not check the order of matrices"
            }
            _ => "derivcheck checks only `=`, `\\propto` and inequalities",
        };
        Err(self.unsupported(link.right.span, reason))
    }

    fn relation(
        &mut self,
        written: Relation,
        constants: [Option<Constant>; 2],
        link: &Link,
    ) -> Read<Relation> {
        let has = |constant| constants.contains(&Some(constant));
        let first = link.head.row().iter().find(|node| !super::rows::is_sign(node));
        let is_logarithm = first.is_some_and(
            |node| matches!(&node.kind, syntax::Kind::Word(word) if word == "ln" || word == "log"),
        );
        Ok(match (written, has(Constant::Term), has(Constant::Factor)) {
            (Relation::Proportional, term, false)
                if self.scope.is_open()
                    && (term
                        || (is_logarithm && !self.choices.other("proportional logarithms"))) =>
            {
                self.choices
                    .say("`\\propto` between logarithms means equal up to a constant term".into());
                Relation::EqualUpToConstant
            }
            (_, false, false) => written,
            (Relation::Equal, true, false) => Relation::EqualUpToConstant,
            (Relation::Equal | Relation::Proportional, false, true) => Relation::Proportional,
            _ => {
                return Err(self.unsupported(
                    link.right.span,
                    "with this relation, `const` leaves nothing to check",
                ));
            }
        })
    }

    fn conform_sides(
        &mut self,
        link: &Link,
        relation: Relation,
        left: Typed,
        right: Typed,
    ) -> Read<[Id; 2]> {
        let Ok((a, b)) = self.conform(left, right, "") else {
            let left = self.within(&link.left, |reader, _| Ok(reader.describe(left)))?;
            let message = format!("the sides' shapes differ: {left}, {}", self.describe(right));
            return Err(self.fault(FaultKind::Shape, right.span, message));
        };
        if relation.is_order() && !self.shape(a).is_scalar() {
            return Err(
                self.unsupported(right.span, "derivcheck checks inequalities only between scalars")
            );
        }
        Ok([a, b])
    }

    /// Settles the sizes that are still unknown, and gives the arena with `roots` moved into it.
    fn finish(&mut self, roots: &mut [Id]) -> Arena {
        if !self.sizes.has_unknowns() {
            return std::mem::take(&mut self.arena);
        }
        self.tie_named_sizes(roots);
        self.settle_fillers(roots);
        self.stretch_families();
        let (mut arena, moved) =
            self.arena.resized(roots, |arena, dim| self.sizes.resolve(arena, dim));
        roots.copy_from_slice(&moved);
        for (number, (id, _)) in self.sizes.unsettled().into_iter().enumerate() {
            arena.size_mut(id).name = unnamed_size(number + 1);
        }
        arena
    }

    fn sizes_of_symbols(&mut self) -> Vec<SizeId> {
        let dims: Vec<_> = self
            .arena
            .symbols()
            .flat_map(|(_, symbol)| [symbol.shape.rows, symbol.shape.cols])
            .collect();
        let dims: Vec<_> = dims.into_iter().map(|dim| self.resolve(dim)).collect();
        dims.into_iter()
            .flat_map(|dim| self.arena.polynomial(dim).sizes().collect::<Vec<_>>())
            .collect()
    }

    /// The `D` of `D \ln 2\pi` is the size of something in the link, though nothing says of what.
    fn tie_named_sizes(&mut self, roots: &[Id]) {
        let nodes = self.arena.reachable(roots);
        let limits: Vec<_> = nodes
            .iter()
            .filter_map(|&id| match self.arena.op(id) {
                Op::Sum(series) | Op::Product(series) => Some(series.to),
                _ => None,
            })
            .collect();
        let named: Vec<_> = self.sizes.named().map(|(name, id)| (name.clone(), id)).collect();
        for (name, id) in named {
            let candidates: Vec<_> = self
                .sizes
                .unsettled()
                .into_iter()
                .filter(|(_, origin)| *origin != Origin::Filler)
                .collect();
            let dim = self.arena.size_dim(id);
            let is_limit = limits.contains(&self.arena.size_value(dim));
            if candidates.is_empty()
                || !self.scope.is_open()
                || self.sizes_of_symbols().contains(&id)
            {
                continue;
            }
            let options = candidates.len() + 1;
            let option = (self.choices.choose(&format!("size {name}"), options)
                + if is_limit { options - 1 } else { 0 })
                % options;
            if let Some(&(unknown, _)) = candidates.get(option) {
                let unknown = self.arena.size_dim(unknown);
                self.unify(unknown, dim);
            }
        }
    }

    /// An `I` that meets nothing, as in `tr I`, has one of the link's sizes.
    fn settle_fillers(&mut self, roots: &[Id]) {
        let counted = self.arena.reachable(roots).into_iter().filter(|&id| {
            matches!(self.arena.op(id), Op::Identity(_) | Op::Ones(_) | Op::Columns { .. })
        });
        let counted: Vec<_> =
            counted.flat_map(|id| [self.arena.shape(id).rows, self.arena.shape(id).cols]).collect();
        for (id, _) in
            self.sizes.unsettled().into_iter().filter(|(_, origin)| *origin == Origin::Filler)
        {
            let dim = self.arena.size_dim(id);
            let mut sizes = self.sizes_of_symbols();
            sizes.extend(self.sizes.named().map(|(_, id)| id));
            sizes.sort();
            sizes.dedup();
            if !counted.iter().any(|&other| self.resolve(other) == dim) {
                self.unify(dim, Dim::ONE);
            } else if !sizes.is_empty() {
                let size = self
                    .arena
                    .size_dim(sizes[self.choices.choose("unsized identity", sizes.len())]);
                self.choices.say(format!(
                    "an identity or a vector of ones that nothing gives a size has size {}",
                    self.arena.show_dim(size)
                ));
                self.unify(dim, size);
            } else if self.scope.is_open() && self.arena.is_scalar(roots[0]) {
                let reason = "nothing in the link gives the size of its identity or vector of ones";
                self.confirm_only.get_or_insert_with(|| reason.into());
            }
        }
    }
}
