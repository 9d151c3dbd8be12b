//! A whole link: its readings and its relation.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::alphabet::Sign;
use crate::expr::{Arena, Claim, Domain, Given, Id, Relation, Shape, Symbol};
use crate::infer::choices::MOST_READINGS;
use crate::infer::guesses::opinions::Opinion;
use crate::infer::scope::FunctionKind;
use crate::infer::shapes::Typed;
use crate::infer::whole_link::WholeLink;
use crate::infer::{Binding, Entry, Env, Fault, FaultKind, Ground, Inference, Read, Roles, Scope};
use crate::lower::algebra::constant::Constant;
use crate::lower::algebra::optimum::Optima;
use crate::lower::algebra::{constant, optimum, terms};
use crate::lower::analysis::{remainder, restated};
use crate::lower::builtin::spectra;
use crate::lower::draft::Draft;
use crate::lower::names::{blocks, kinds};
use crate::lower::opaque;
use crate::lower::probability::undefined;
use crate::lower::reading::Reading;
use crate::lower::variants::{self, Variants};
use crate::lower::{analysis, given, stated};

use crate::source::Quotes;
use crate::term::{Link, Name, Side, statistics};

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
    let (ground, unsided) = (Ground::default(), WholeLink::unsided(link, scope));
    let outermost = ground.env(scope, link.right.quotes());
    let env = &outermost.of_link(&unsided);
    let read = |out: &mut Draft| {
        out.unchanged = variants.map(|_| Default::default());
        lowered(env, out, link, variants)
    };
    let mut plans = VecDeque::from([Vec::new()]);
    let (mut roles, mut suspects) = (Roles::default(), None);
    let (mut is_read, mut last_resorts, mut fault) = (false, Vec::new(), None::<Fault>);
    let mut is_unread = None;
    let (mut asked, mut progress, mut cost) = (Vec::new(), None, 0);
    for _ in 0..readings.min(MOST_READINGS) {
        let Some(plan) = plans.pop_front() else { break };
        let (out, result) = in_settled_roles(env, &plan, &mut roles, read);
        plans.extend(out.infer.choices.variations());
        progress.get_or_insert(out.steps);
        if plan.is_empty() {
            suspects = out.infer.guessed.suspects.clone();
        }
        cost += out.steps;
        let new: Vec<_> =
            out.infer.guessed.asked.iter().filter(|name| !asked.contains(*name)).cloned().collect();
        asked.extend(new);
        let unread = result.as_ref().err().and_then(|_| opaque::first_fault(&out.opaque));
        is_unread = is_unread.or(unread);
        match result {
            Ok(reading) if out.infer.choices.last_resort => last_resorts.push(reading),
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
                fault = fault.or_else(|| Some(blocks::allowing_for_blocks(&out.infer, other)))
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
        opinions: ground.opinions.take(),
        progress: progress.unwrap_or_default(),
        cost,
    }
}

fn in_settled_roles<T>(
    env: &Env,
    plan: &[usize],
    roles: &mut Roles,
    read: impl Fn(&mut Draft) -> Read<T>,
) -> (Draft, Read<T>) {
    let pass = |infer| {
        let mut out = Draft::new(infer);
        let result = read(&mut out);
        (out, result)
    };
    roles.settle(env, plan, pass, |(out, _)| &mut out.infer)
}

/// Reads what is no link, in its usual reading.
fn by_itself<T>(
    scope: &Scope,
    quotes: Quotes,
    read: impl Fn(&Env, &mut Draft) -> Read<T>,
) -> Read<T> {
    let ground = Ground::default();
    let env = &ground.env(scope, quotes);
    in_settled_roles(env, &[], &mut Roles::default(), |out| read(env, out)).1
}

/// One formula, with the symbols that it uses in its arena.
pub fn read_expression(side: &Side, scope: &Scope) -> Read<(Arena, Id)> {
    by_itself(scope, side.quotes(), |env, out| {
        let mut roots = [out.within(env, side, terms::expression)?.id];
        analysis::finish_calculus(env, out, &mut roots)?;
        Ok((out.infer.finish(env, &mut roots), roots[0]))
    })
}

/// An arena that is given this hypothesis first, and then those that bear on it.
pub fn read_hypothesis(scope: &Scope, side: &Side) -> Read<Arena> {
    by_itself(scope, side.quotes(), |env, out| {
        let given = given::bearing_on(env, out, side)?.given;
        Ok(finish(env, &mut out.infer, &mut Vec::new(), given))
    })
}

pub fn check_function_kind(scope: &Scope, kind: &FunctionKind) -> Read<()> {
    by_itself(scope, Quotes::none(), |env, out| given::traits(env, out, kind).map(drop))
}

/// Whether a declared symbol's kind can be read and has any values.
pub fn check_declared_kind(scope: &Scope, entry: &Entry) -> Read<()> {
    by_itself(scope, Quotes::none(), |env, out| kinds::check_kind(env, out, entry))
}

pub fn check_declared_size(scope: &Scope, name: &Name) -> Read<()> {
    by_itself(scope, Quotes::none(), |env, out| kinds::check_size(env, out, name))
}

/// The arena with its sizes settled, and the roots as they are in it.
fn finish(env: &Env, infer: &mut Inference, roots: &mut Vec<Id>, mut given: Given) -> Arena {
    let mut arena = with_given(roots, &mut given, |roots| infer.finish(env, roots));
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
    by_itself(scope, Quotes::none(), |env, out| {
        for size in &scope.declared.sizes {
            kinds::named_dim(env, out, &size.name)?;
        }
        let mut entries: Vec<_> =
            scope.entries().filter(|entry| entry.arguments.is_none()).collect();
        entries.sort_by_key(|entry| entry.name.to_string());
        for entry in entries {
            if let Binding::Symbol(kind) = &entry.binding {
                kinds::declared_symbol(env, out, entry, kind)?;
            }
        }
        let given = given::bearing_on_link(env, out).given;
        Ok(finish(env, &mut out.infer, &mut Vec::new(), given))
    })
}

fn lowered(env: &Env, out: &mut Draft, link: &Link, variants: Option<Variants>) -> Read<Reading> {
    Fault::check_syntax(&link.left)?;
    Fault::check_syntax(&link.right)?;
    let settled = out.infer.settled_link(env, link);
    let link = &settled;
    let optima = Optima::of(link);
    let link = optima.as_ref().map_or(link, |optima| &optima.objectives);
    let series = remainder::as_series(link);
    let link = series.as_ref().unwrap_or(link);
    let written = written_relation(env, link)?;
    let link = &*analysis::rewritten(env, &mut out.infer, &mut out.chance, link);
    let whole = env.link.with_sides(link);
    let env = &env.of_link(&whole);
    let [(left, mut left_terms, left_constant), (right, mut right_terms, right_constant)] =
        match restated::restated(env, out, link) {
            Some(values) => {
                out.unchanged = None;
                values?.map(|value| (Typed::new(value, link.right.span), Vec::new(), None))
            }
            None => [side(env, out, link, 0)?, side(env, out, link, 1)?],
        };
    opaque::check_both_sides(&mut out.infer.arena, &mut out.opaque, [left.id, right.id])?;
    let unchanged = out.unchanged.take();
    let constants = [left_constant, right_constant].map(|it| it.filter(|_| optima.is_none()));
    let relation = relation(env, &mut out.infer, written, constants, link)?;
    let mut sides = conform_sides(env, &mut out.infer, link, relation, left, right)?;
    let mut direction = None;
    if link.sign.is_matrix_order() && !out.infer.arena.is_scalar(sides[0]) {
        direction = Some(quadratic_forms(&mut out.infer.arena, &mut sides));
        (left_terms, right_terms) = Default::default();
    }
    let wrt = if relation.needs_wrt() {
        constant::varying(env, out, link, &mut sides)?
    } else {
        Vec::new()
    };
    if relation.is_order() {
        sides[0] = undefined::order_on_points(
            env,
            &mut out.infer,
            &mut out.chance,
            sides[0],
            relation,
            left_terms.iter().chain(&right_terms).map(|it| it.id),
        );
    }
    sides[0] = spectra::if_inverses_exist(&mut out.infer, sides);
    let optimised =
        optima.as_ref().map(|optima| optimum::optimised(env, out, optima)).transpose()?;
    let mut premise = stated::premise(env, out, sides[0])?;
    // An inequality needs its conditions at their boundaries, and by name in its proof.
    let (mut conditions, mut statements) = match relation.is_order() {
        true => (Vec::new(), given::with_conditions(env, out)),
        false => (stated::conditions(env, out), given::bearing_on_link(env, out)),
    };
    statements.confine_indices(&mut out.infer, &sides);
    if let Some(direction) =
        direction.filter(|_| matches!(relation, Relation::Less | Relation::Greater))
    {
        statements.add_not_zero(&mut out.infer.arena, direction);
    }

    // Where the link was rewritten, or its sides are not simply compared, no edit can stand in.
    let is_as_written = std::ptr::eq(link, &settled)
        && (relation == Relation::Equal || (relation.is_order() && direction.is_none()))
        && !out.functions.has_remainders()
        && out.infer.guessed.are_roles_settled();
    let mut variants = match (variants, unchanged) {
        (Some(Variants { side, terms, .. }), Some(unchanged)) if is_as_written => {
            out.unchanged = Some(unchanged);
            variants::lowered(env, out, [&link.left, &link.right][side], terms, [right, left][side])
        }
        _ => Vec::new(),
    };

    let terms = left_terms.iter().chain(&right_terms).map(|term| term.id);
    let mut roots: Vec<_> = sides
        .into_iter()
        .chain(terms)
        .chain(out.unfolded.definitions().iter().map(|used| used.value))
        .chain(premise.iter().chain(&conditions).flat_map(|it| [it.claim.left, it.claim.right]))
        .chain(variants::gaps(&mut variants).map(|gap| *gap))
        .collect();
    let written = (!statements.given.is_empty()).then(|| out.infer.arena.symbols_in(&sides));
    with_given(&mut roots, &mut statements.given, |roots| {
        analysis::finish_calculus(env, out, roots)
    })?;
    for hypothesis in &mut statements.given.hypotheses {
        given::extend_to_all_outcomes(hypothesis, &mut out.infer.arena, out.chance.states());
    }
    written.inspect(|written| {
        statements.doubt_what_vanished(&mut out.infer, &out.chance, written, &roots[..2])
    });
    if remainder::finish_remainders(env, out, &mut roots[..2], series.is_some())?
        && relation != Relation::Equal
    {
        return Err(env.unsupported(link.right.span, "a remainder is read only beside `=`"));
    }
    if let Some((optima, variables)) = optima.as_ref().zip(optimised) {
        optimum::compare_objectives(env, &mut out.infer, optima, &variables, &mut roots[..2])?;
    }
    if env.scope.is_open() {
        out.infer.grant_counts(&roots[..2]);
    }
    let arena = finish(env, &mut out.infer, &mut roots, statements.given);
    let claim = Claim {
        left: roots[0],
        relation,
        right: roots[1],
        wrt,
        modelled: out.infer.caveats.modelled,
    };
    let mut values = roots[2..].iter().copied();
    let terms = [left_terms, right_terms]
        .map(|terms| terms.iter().map(|term| term.span).zip(&mut values).collect());
    let mut definitions = out.unfolded.take_definitions();
    let stated = premise.iter_mut().chain(&mut conditions).map(|it| &mut it.claim);
    let others = (definitions.iter_mut().map(|used| &mut used.value))
        .chain(stated.flat_map(|it| [&mut it.left, &mut it.right]))
        .chain(variants::gaps(&mut variants));
    others.zip(values).for_each(|(old, value)| *old = value);
    let guessed = std::mem::take(&mut out.infer.guessed.symbols);
    let (assumptions, confirm_only) = out.infer.caveats.take();
    Ok(Reading {
        arena,
        claim,
        choices: std::mem::take(&mut out.infer.choices.taken),
        terms,
        definitions,
        assumptions,
        confirm_only,
        has_uncomputed: out.infer.caveats.has_uncomputed,
        guessed,
        conditions,
        premise,
        given_places: statements.places,
        is_shifted: false,
        unless_it_holds: out.opaque.take_reservation(),
        has_chance: out.chance.is_used(),
        states: out.chance.states().to_vec(),
        variants,
    })
}

fn side(
    env: &Env,
    out: &mut Draft,
    link: &Link,
    index: usize,
) -> Read<(Typed, Vec<Typed>, Option<Constant>)> {
    let side = [&link.left, &link.right][index];

    let (sum, mut terms) = out.within(env, side, |env, out, row| {
        let renamed = constant::with_named_constant(env, &mut out.infer, link, row);
        let terms = terms::terms(env, out, renamed.as_ref().unwrap_or(row))?;
        Ok((terms::sum_of(env, &mut out.infer, &terms)?, terms))
    })?;
    let (value, constant) = constant::take_constant(env, &mut out.infer, sum.id, side)?;
    if constant.is_some() {
        let stand_in = constant::constant(&mut out.infer);
        terms.retain(|term| !out.infer.arena.reachable(&[term.id]).contains(&stand_in));
    }
    Ok((Typed::new(value, side.span), terms, constant))
}

fn written_relation(env: &Env, link: &Link) -> Read<Relation> {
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
    Err(env.unsupported(link.right.span, reason))
}

fn relation(
    env: &Env,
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
            if env.scope.is_open()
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
            return Err(env.unsupported(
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
    env: &Env,
    infer: &mut Inference,
    link: &Link,
    relation: Relation,
    left: Typed,
    right: Typed,
) -> Read<[Id; 2]> {
    let Ok((a, b)) = infer.conform(env, left, right, "") else {
        let left = infer.describe(&env.quoting(link.left.quotes()), left);
        let message = format!("the sides' shapes differ: {left}, {}", infer.describe(env, right));
        return Err(env.fault(FaultKind::Shape, right.span, message));
    };
    let shape = infer.shape(a);
    if link.sign.is_matrix_order() {
        // Between other things a document may mean any order at all.
        let is_matrix =
            !shape.is_column() && !shape.is_row() && infer.unify(shape.rows, shape.cols);
        if !is_matrix && (env.scope.is_open() || !shape.is_scalar()) {
            return Err(env.unsupported(
                right.span,
                "derivcheck checks this order only between square matrices",
            ));
        }
    } else if relation.is_order() && !shape.is_scalar() {
        return Err(
            env.unsupported(right.span, "derivcheck checks inequalities only between scalars")
        );
    }
    Ok([a, b])
}
