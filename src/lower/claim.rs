//! A whole link: its readings and its relation.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::alphabet::Sign;
use crate::expr::{Arena, Claim, Domain, Given, Id, Relation, Shape, Symbol};
use crate::infer::choices::{Choices, MOST_READINGS};
use crate::infer::guesses::Guessed;
use crate::infer::guesses::opinions::Opinion;
use crate::infer::scope::FunctionKind;
use crate::infer::shapes::Typed;
use crate::infer::{Binding, Fault, FaultKind, Inference, Read, Scope};
use crate::lower::algebra::constant::Constant;
use crate::lower::algebra::optimum::Optima;
use crate::lower::algebra::{constant, optimum, terms};
use crate::lower::analysis::{remainder, restated};
use crate::lower::builtin::spectra;
use crate::lower::context::Lowering;
use crate::lower::names::{blocks, kinds};
use crate::lower::opaque;
use crate::lower::probability::undefined;
use crate::lower::reading::Reading;
use crate::lower::variants::{self, Variants};
use crate::lower::{analysis, given, stated};

use crate::source::Snippet;
use crate::term::{Link, Name, Side, statistics};

/// Passes over one link, each with what the one before learnt about undeclared names.
const MOST_PASSES: usize = 4;

/// The readings of a link, with what a search for better guesses needs to know.
#[derive(Debug)]
pub struct Attempt<T = Vec<Reading>> {
    pub readings: Result<T, Fault>,
    /// The undeclared names that were met.
    pub asked: Vec<Name>,
    /// All that the guesser said.
    pub opinions: Vec<Arc<Opinion>>,
    /// The guesses behind the clash of shapes in the first reading, where those are known.
    pub suspects: Option<Vec<Name>>,
    /// How many factors the first reading got through.
    pub progress: usize,
    /// How many all the readings did.
    pub cost: usize,
}

/// So many readings of a link, the most usual first; never none. The link holds if one does.
pub fn attempt_at_most(link: &Link, scope: &Scope, readings: usize) -> Attempt {
    let mut all = Vec::new();
    let take = |reading| {
        all.push(reading);
        ControlFlow::Continue(())
    };
    let Attempt { readings, asked, opinions, suspects, progress, cost } =
        attempt_with(link, scope, readings, None, take);
    Attempt { readings: readings.map(|()| all), asked, opinions, suspects, progress, cost }
}

/// Gives `take` one reading after another, and lowers no more once it has had enough.
pub fn attempt_until(
    link: &Link,
    scope: &Scope,
    readings: usize,
    take: impl FnMut(Reading) -> ControlFlow<()>,
) -> Attempt<()> {
    attempt_with(link, scope, readings, None, take)
}

/// The most usual readings, each with what it makes of the variants.
pub fn with_variants(link: &Link, scope: &Scope, variants: Variants) -> Vec<Reading> {
    let mut all = Vec::new();
    attempt_with(link, scope, usize::MAX, Some(variants), |reading| {
        all.push(reading);
        if all.len() < variants.readings {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    });
    all
}

fn attempt_with(
    link: &Link,
    scope: &Scope,
    readings: usize,
    variants: Option<Variants>,
    mut take: impl FnMut(Reading) -> ControlFlow<()>,
) -> Attempt<()> {
    let read = |cx: &mut Lowering| {
        cx.unchanged = variants.map(|_| Default::default());
        lowered(cx, link, variants)
    };
    let mut plans = VecDeque::from([Vec::new()]);
    let (mut learnt, mut suspects) = (Guessed::default(), None);
    let (mut is_read, mut last_resorts, mut fault) = (false, Vec::new(), None::<Fault>);
    let mut is_unread = None;
    let (mut asked, mut progress, mut cost) = (Vec::new(), None, 0);
    for _ in 0..readings.min(MOST_READINGS) {
        let Some(plan) = plans.pop_front() else { break };
        let (cx, result) = passes(&link.right, scope, &plan, &mut learnt, read);
        plans.extend(cx.infer.choices.variations());
        progress.get_or_insert(cx.steps);
        if plan.is_empty() {
            suspects = cx.infer.guessed.suspects.clone();
        }
        cost += cx.steps;
        let new: Vec<_> =
            cx.infer.guessed.asked.iter().filter(|name| !asked.contains(*name)).cloned().collect();
        asked.extend(new);
        let unread = result.as_ref().err().and_then(|_| opaque::first_fault(&cx.opaque));
        is_unread = is_unread.or(unread);
        match result {
            Ok(reading) if cx.infer.choices.last_resort => last_resorts.push(reading),
            Ok(reading) => {
                is_read = true;
                if take(reading).is_break() {
                    break;
                }
            }
            // What cannot be read in the usual way might hold in it, so no other reading may fail the link.
            Err(first) if plan.is_empty() && first.kind != FaultKind::Shape => {
                fault = Some(first);
                break;
            }
            Err(other) => {
                fault = fault.or_else(|| Some(blocks::allowing_for_blocks(&cx.infer, other)))
            }
        }
    }
    // Whatever else is wrong, a link with an opaque part may be right.
    let readings =
        is_unread.or(fault).filter(|_| !is_read && last_resorts.is_empty()).map_or(Ok(()), Err);
    _ = last_resorts.into_iter().filter(|_| !is_read).try_for_each(take);
    Attempt {
        readings,
        asked,
        suspects,
        opinions: learnt.opinions.into_all(),
        progress: progress.unwrap_or_default(),
        cost,
    }
}

fn passes<'s, T>(
    side: &Side,
    scope: &'s Scope,
    plan: &[usize],
    learnt: &mut Guessed,
    read: impl Fn(&mut Lowering) -> Read<T>,
) -> (Lowering<'s>, Read<T>) {
    let mut pass = 0;
    loop {
        let mut cx = Lowering::new(scope, &side.snippet);
        cx.infer.choices = Choices::planned(plan.to_vec());
        cx.infer.choices.usages = cx.infer.dialect.usages;
        cx.infer.guessed.trade(learnt);
        let result = read(&mut cx);
        cx.infer.guessed.trade(learnt);
        pass += 1;
        if !cx.infer.guessed.is_stale || pass == MOST_PASSES {
            return (cx, result);
        }
    }
}

/// One formula by itself, in its usual reading, with the symbols that it uses in its arena.
pub fn read_expression(side: &Side, scope: &Scope) -> Result<(Arena, Id), Fault> {
    let read = |cx: &mut Lowering| {
        let mut roots = [cx.within(side, terms::expression)?.id];
        analysis::finish_calculus(cx, &mut roots)?;
        Ok((cx.infer.finish(&mut roots), roots[0]))
    };
    passes(side, scope, &[], &mut Guessed::default(), read).1
}

/// An arena that is given this hypothesis first, and then those that bear on it.
pub fn read_hypothesis(scope: &Scope, side: &Side) -> Result<Arena, Fault> {
    let read = |cx: &mut Lowering| {
        let given = given::bearing_on(cx, side)?.given;
        Ok(finish(&mut cx.infer, &mut Vec::new(), given))
    };
    passes(side, scope, &[], &mut Guessed::default(), read).1
}

pub fn check_function_kind(scope: &Scope, kind: &FunctionKind) -> Read<()> {
    given::traits(&mut Lowering::new(scope, &Snippet::standalone("", "")), kind).map(drop)
}

/// The arena with its sizes settled, and the roots as they are in it.
fn finish(infer: &mut Inference, roots: &mut Vec<Id>, mut given: Given) -> Arena {
    let mut arena = with_given(roots, &mut given, |roots| infer.finish(roots));
    arena.given = given;
    arena
}

/// Rewrites the nodes of the hypotheses along with the roots.
fn with_given<T>(
    roots: &mut Vec<Id>,
    given: &mut Given,
    rewrite: impl FnOnce(&mut [Id]) -> T,
) -> T {
    let count = roots.len();
    roots.extend(given.nodes());
    let result = rewrite(roots);
    let mut moved = roots.drain(count..);
    given.map_nodes(|node| moved.next().unwrap_or(node));
    result
}

/// An arena that holds every declared symbol and size.
pub fn declared_symbols(scope: &Scope) -> Result<Arena, Fault> {
    let mut cx = Lowering::new(scope, &Snippet::standalone("", ""));
    for size in &scope.declared.sizes {
        kinds::named_dim(&mut cx, &size.name)?;
    }
    let mut entries: Vec<_> = scope.entries().filter(|entry| entry.arguments.is_none()).collect();
    entries.sort_by_key(|entry| entry.name.to_string());
    for entry in entries {
        if let Binding::Symbol(kind) = &entry.binding {
            kinds::declared_symbol(&mut cx, entry, kind)?;
        }
    }
    let given = given::bearing_on_link(&mut cx).given;
    Ok(finish(&mut cx.infer, &mut Vec::new(), given))
}

fn lowered(cx: &mut Lowering, link: &Link, variants: Option<Variants>) -> Read<Reading> {
    Fault::check_syntax(&link.left)?;
    Fault::check_syntax(&link.right)?;
    let settled = cx.infer.settled_link(link);
    let link = &settled;
    let optima = Optima::of(link);
    let link = optima.as_ref().map_or(link, |optima| &optima.objectives);
    let series = remainder::as_series(link);
    let link = series.as_ref().unwrap_or(link);
    let written = written_relation(&mut cx.infer, link)?;
    let link = &*analysis::start_calculus(&mut cx.infer, &mut cx.chance, link);
    let [(left, mut left_terms, left_constant), (right, mut right_terms, right_constant)] =
        match restated::restated(cx, link) {
            Some(values) => {
                cx.unchanged = None;
                values?.map(|value| (Typed::new(value, link.right.span), Vec::new(), None))
            }
            None => [side(cx, link, 0)?, side(cx, link, 1)?],
        };
    opaque::check_both_sides(&mut cx.infer.arena, &mut cx.opaque, [left.id, right.id])?;
    let unchanged = cx.unchanged.take();
    let constants = [left_constant, right_constant].map(|it| it.filter(|_| optima.is_none()));
    let relation = relation(&mut cx.infer, written, constants, link)?;
    let mut sides = conform_sides(cx, link, relation, left, right)?;
    let mut direction = None;
    if link.sign.is_matrix_order() && !cx.infer.arena.is_scalar(sides[0]) {
        direction = Some(quadratic_forms(&mut cx.infer.arena, &mut sides));
        (left_terms, right_terms) = Default::default();
    }
    let wrt =
        if relation.needs_wrt() { constant::varying(cx, link, &mut sides)? } else { Vec::new() };
    if relation.is_order() {
        sides[0] = undefined::order_on_points(
            &mut cx.infer,
            &mut cx.chance,
            sides[0],
            relation,
            left_terms.iter().chain(&right_terms).map(|it| it.id),
        );
    }
    sides[0] = spectra::if_inverses_exist(&mut cx.infer, sides);
    let optimised = optima.as_ref().map(|optima| optimum::optimised(cx, optima)).transpose()?;
    let mut premise = stated::premise(cx, sides[0])?;
    // An inequality needs its conditions at their boundaries, and by name in its proof.
    let (mut conditions, mut statements) = match relation.is_order() {
        true => (Vec::new(), given::with_conditions(cx)),
        false => (stated::conditions(cx), given::bearing_on_link(cx)),
    };
    statements.confine_indices(&mut cx.infer, &sides);
    if let Some(direction) =
        direction.filter(|_| matches!(relation, Relation::Less | Relation::Greater))
    {
        statements.add_not_zero(&mut cx.infer.arena, direction);
    }

    // Where the link was rewritten, or its sides are not simply compared, no edit can stand in.
    let is_as_written = std::ptr::eq(link, &settled)
        && (relation == Relation::Equal || (relation.is_order() && direction.is_none()))
        && !cx.functions.has_remainders()
        && !cx.infer.guessed.is_stale;
    let mut variants = match (variants, unchanged) {
        (Some(Variants { side, terms, .. }), Some(unchanged)) if is_as_written => {
            cx.unchanged = Some(unchanged);
            variants::lowered(cx, [&link.left, &link.right][side], terms, [right, left][side])
        }
        _ => Vec::new(),
    };

    let terms = left_terms.iter().chain(&right_terms).map(|term| term.id);
    let mut roots: Vec<_> = sides
        .into_iter()
        .chain(terms)
        .chain(cx.unfolded.definitions().iter().map(|used| used.value))
        .chain(premise.iter().chain(&conditions).flat_map(|it| [it.claim.left, it.claim.right]))
        .chain(variants::gaps(&mut variants).map(|gap| *gap))
        .collect();
    let written = (!statements.given.is_empty()).then(|| cx.infer.arena.symbols_in(&sides));
    with_given(&mut roots, &mut statements.given, |roots| analysis::finish_calculus(cx, roots))?;
    statements.extend_to_all_outcomes(&mut cx.infer.arena, &cx.chance);
    written.inspect(|written| {
        statements.doubt_what_vanished(&mut cx.infer, &cx.chance, written, &roots[..2])
    });
    if remainder::finish_remainders(cx, &mut roots[..2], series.is_some())?
        && relation != Relation::Equal
    {
        return Err(cx.infer.unsupported(link.right.span, "a remainder is read only beside `=`"));
    }
    if let Some((optima, variables)) = optima.as_ref().zip(optimised) {
        optimum::compare_objectives(&mut cx.infer, optima, &variables, &mut roots[..2])?;
    }
    if cx.scope.is_open() {
        cx.infer.grant_counts(&roots[..2]);
    }
    let arena = finish(&mut cx.infer, &mut roots, statements.given);
    let claim = Claim {
        left: roots[0],
        relation,
        right: roots[1],
        wrt,
        modelled: cx.infer.caveats.modelled,
    };
    let mut values = roots[2..].iter().copied();
    let terms = [left_terms, right_terms]
        .map(|terms| terms.iter().map(|term| term.span).zip(&mut values).collect());
    let mut definitions = cx.unfolded.take_definitions();
    let stated = premise.iter_mut().chain(&mut conditions).map(|it| &mut it.claim);
    let others = (definitions.iter_mut().map(|used| &mut used.value))
        .chain(stated.flat_map(|it| [&mut it.left, &mut it.right]))
        .chain(variants::gaps(&mut variants));
    others.zip(values).for_each(|(old, value)| *old = value);
    let guessed = std::mem::take(&mut cx.infer.guessed.symbols);
    let (assumptions, confirm_only) = cx.infer.caveats.take();
    Ok(Reading {
        arena,
        claim,
        choices: std::mem::take(&mut cx.infer.choices.taken),
        terms,
        definitions,
        assumptions,
        confirm_only,
        has_uncomputed: cx.infer.caveats.has_uncomputed,
        guessed,
        conditions,
        premise,
        given_places: statements.places,
        is_shifted: false,
        unless_it_holds: cx.opaque.take_reservation(),
        has_chance: cx.chance.is_used(),
        variants,
    })
}

fn side(
    cx: &mut Lowering,
    link: &Link,
    index: usize,
) -> Read<(Typed, Vec<Typed>, Option<Constant>)> {
    let side = [&link.left, &link.right][index];

    let (sum, mut terms) = cx.within(side, |cx, row| {
        let renamed = constant::with_named_constant(&mut cx.infer, link, row);
        let terms = terms::terms(cx, renamed.as_ref().unwrap_or(row))?;
        Ok((terms::sum_of(&mut cx.infer, &terms)?, terms))
    })?;
    let (value, constant) = constant::take_constant(cx, sum.id, side)?;
    if constant.is_some() {
        let stand_in = constant::constant(&mut cx.infer.arena, &mut cx.infer.bindings);
        terms.retain(|term| !cx.infer.arena.reachable(&[term.id]).contains(&stand_in));
    }
    Ok((Typed::new(value, side.span), terms, constant))
}

fn written_relation(infer: &mut Inference, link: &Link) -> Read<Relation> {
    let reason = match link.sign {
        Sign::Equal | Sign::Defines | Sign::DefinedBy | Sign::Required | Sign::Distributed => {
            return Ok(Relation::Equal);
        }
        Sign::UpToConstant => return Ok(Relation::EqualUpToConstant),
        Sign::Proportional => return Ok(Relation::Proportional),
        Sign::Less | Sign::Precedes => return Ok(Relation::Less),
        Sign::AtMost | Sign::PrecedesOrEqual => return Ok(Relation::AtMost),
        Sign::Greater | Sign::Succeeds => return Ok(Relation::Greater),
        Sign::AtLeast | Sign::SucceedsOrEqual => return Ok(Relation::AtLeast),
        Sign::Approximate => remainder::INEXACT,

        _ => "derivcheck checks only `=`, `\\propto` and inequalities",
    };
    Err(infer.unsupported(link.right.span, reason))
}

fn relation(
    infer: &mut Inference,
    written: Relation,
    constants: [Option<Constant>; 2],
    link: &Link,
) -> Read<Relation> {
    let has = |constant| constants.contains(&Some(constant));
    let first = link.head.term.terms().first().and_then(|term| term.signed().1.first());
    let is_logarithm = first.is_some_and(statistics::is_logarithm);
    Ok(match (written, has(Constant::Term), has(Constant::Factor)) {
        (Relation::Proportional, term, false)
            if infer.scope.is_open()
                && (term || (is_logarithm && !infer.choices.other("proportional logarithms"))) =>
        {
            infer
                .choices
                .say("`\\propto` between logarithms means equal up to a constant term".into());
            Relation::EqualUpToConstant
        }
        (_, false, false) => written,
        (Relation::Equal, true, false) => Relation::EqualUpToConstant,
        (Relation::Equal | Relation::Proportional, false, true) => Relation::Proportional,
        _ => {
            return Err(infer.unsupported(
                link.right.span,
                "with this relation, `const` leaves nothing to check",
            ));
        }
    })
}

/// Puts `z^\top A z` in the place of each side `A`, and gives the new vector `z`.
fn quadratic_forms(arena: &mut Arena, sides: &mut [Id; 2]) -> Id {
    let shape = Shape::column(arena.shape(sides[0]).rows);
    let direction = arena.add_symbol(Symbol::new(r"\text{direction}", Domain::Real, shape));
    let direction = arena.value_of(direction);
    for side in sides {
        let image = arena.mul(*side, direction);
        *side = arena.inner_product(direction, image);
    }
    direction
}

fn conform_sides(
    cx: &mut Lowering,
    link: &Link,
    relation: Relation,
    left: Typed,
    right: Typed,
) -> Read<[Id; 2]> {
    let Ok((a, b)) = cx.infer.conform(left, right, "") else {
        let left = cx.within(&link.left, |cx, _| Ok(cx.infer.describe(left)))?;
        let message = format!("the sides' shapes differ: {left}, {}", cx.infer.describe(right));
        return Err(cx.infer.fault(FaultKind::Shape, right.span, message));
    };
    let shape = cx.infer.shape(a);
    if link.sign.is_matrix_order() {
        // Between other things a document may mean any order at all.
        let is_matrix =
            !shape.is_column() && !shape.is_row() && cx.infer.unify(shape.rows, shape.cols);
        if !is_matrix && (cx.scope.is_open() || !shape.is_scalar()) {
            return Err(cx.infer.unsupported(
                right.span,
                "derivcheck checks this order only between square matrices",
            ));
        }
    } else if relation.is_order() && !shape.is_scalar() {
        return Err(cx
            .infer
            .unsupported(right.span, "derivcheck checks inequalities only between scalars"));
    }
    Ok([a, b])
}
