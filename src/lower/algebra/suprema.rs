//! `\sup`, `\inf`, `\max` and `\min` over a set that no index runs through. The set is a few points
//! that each trial draws. A supremum is a limit of maxima over such subsets, so an equation or a weak
//! inequality that holds for all of them holds for the set.

use crate::alphabet::{Delimiter, Font, Mark, Sign};
use crate::calculus::{elementary, hidden_symbol};
use crate::expr::{Domain, Id, Shape, SymbolId};
use crate::infer::{Env, Inference, Read};
use crate::lower::algebra::extremes::Extreme;
use crate::lower::algebra::terms;
use crate::lower::analysis::variable;
use crate::lower::draft::Draft;
use crate::term::{Form, Head, Name, Side, Stem, Term, notation};

const POINTS: usize = 4;

/// What the variable runs over.
enum Set<'t> {
    /// All the values of its kind.
    Whole,
    Interval(&'t Term, &'t Term),
    /// A name, so that the link is about any set.
    Named,
}

pub fn supremum(env: &Env, out: &mut Draft, operator: &Term, body: &Term) -> Option<Read> {
    let (extreme, (_, sub, sup)) = (Extreme::of(operator)?, operator.unscripted());
    let (variable, written) =
        sub.sides_of(Sign::In).map_or((sub, None), |(name, set)| (name, Some(set)));
    let (name, set) = (Name::of(variable)?, set(written)?);
    written.is_none_or(|set| is_fixed(env, set)).then_some(())?;
    // In `\max_a r + V(a)` it may reach further than it seems to.
    let is_closed = env.link.sides.iter().all(|side| !is_free_beside(&side.term, operator, &name));
    (sup.is_empty() && !body.is_empty() && is_closed && commutes_with_limits(env)).then_some(())?;
    // A bound on the extreme is one on every point, so the model says just what the link does.
    let is_bounded = written.is_some()
        && !matches!(set, Set::Named)
        && bounds_every_point(env, operator, extreme);
    let mut read = || {
        let bound = variable::bound(env, out, variable, Shape::SCALAR)?;
        let value = terms::scalar(&env.binding(bound.local.clone()), out, body)?;
        let (symbol, value) = variable::isolate(&mut out.infer.arena, &bound, value);
        let domain = match set {
            Set::Interval(low, high) => {
                Domain::Interval(terms::scalar(env, out, low)?, terms::scalar(env, out, high)?)
            }
            _ => out.infer.arena.symbol(symbol).domain,
        };
        // Where all is written out, only the one point that is best would show anything.
        let is_any = matches!(set, Set::Named);
        if !is_any && !is_bounded && !variable::has_function_of(&out.infer.arena, value, symbol) {
            return Err(env.unreadable(operator.span()));
        }
        if !is_bounded && (!is_any || env.scope.is_open()) {
            out.infer.doubt(format!(
                "{} is taken over a few points, and the link does not hold for all such",
                env.quote(operator.span())
            ));
        }
        // A text's equations are mostly about its own sets and functions, as is how two sets are related
        // and which points are in one.
        let is_other = |tail: &[Term]| {
            let own = tail[0].operator_head().filter(|it| Extreme::of(it).is_some());
            own.is_some_and(|it| it.unscripted().1.sides_of(Sign::In).map(|it| it.1) != written)
        };
        let has_extreme = |side: &Side| {
            side.term.any(&mut |it| it.operator_head().is_some_and(|it| Extreme::of(it).is_some()))
        };
        let is_general = env.link.sign.is_some_and(Sign::is_order)
            && !env.link.has(is_other)
            && env.link.sides.iter().all(has_extreme);
        if env.scope.is_open() && !is_general && !is_bounded {
            let message = format!(
                "{} is known only by what holds for every set and function",
                env.quote(operator.span())
            );
            out.opaque.reserve(env.unsupported(operator.span(), message));
        }
        out.infer.caveats.modelled = true;
        let label = written.map_or_else(|| bound.key.clone(), Term::to_string);
        let values = at_points(&mut out.infer, &label, domain, symbol, value);
        let arena = &mut out.infer.arena;
        let better = |a, b| match extreme {
            Extreme::Largest => elementary::larger(arena, a, b),
            Extreme::Least => elementary::lesser(arena, a, b),
        };
        values
            .and_then(|it| it.into_iter().reduce(better))
            .ok_or_else(|| env.unreadable(operator.span()))
    };
    Some(read())
}

fn set(written: Option<&Term>) -> Option<Set<'_>> {
    let Some(set) = written else { return Some(Set::Whole) };
    let brackets =
        [Delimiter::Square, Delimiter::Round, Delimiter::ClosedOpen, Delimiter::OpenClosed];
    if let Some([low, high]) = brackets.into_iter().find_map(|it| set.inside(it)).map(Term::list) {
        return (!set.has_mark(Mark::Infinity)).then_some(Set::Interval(low, high));
    }
    let head = Head::of(set)?;
    match head.stem.letter()? {
        letter if letter.font != Font::DoubleStruck => Some(Set::Named),
        letter => (letter.symbol == 'R' && head.sub.is_empty()).then_some(Set::Whole),
    }
}

/// Whether the link is `\sup … \le c` or `\inf … \ge c`, with no other extreme in it.
fn bounds_every_point(env: &Env, operator: &Term, extreme: Extreme) -> bool {
    let own = match (env.link.sign, extreme) {
        (Some(Sign::AtMost), Extreme::Largest) | (Some(Sign::AtLeast), Extreme::Least) => 0,
        (Some(Sign::AtLeast | Sign::AtMost), _) => 1,
        _ => return false,
    };
    let is_other = |tail: &[Term]| {
        tail[0].operator_head().is_some_and(|it| Extreme::of(it).is_some() && !it.is(operator))
    };
    let whole = env.link.sides.get(own).and_then(|it| it.term.operator_head());
    whole.is_some_and(|it| it.is(operator)) && !env.link.has(is_other)
}

/// Whether the set is the same wherever it is written: no name in it is bound anywhere.
fn is_fixed(env: &Env, set: &Term) -> bool {
    let bodies = env.unfolding.iter().filter_map(|entry| Some(&entry.definition()?.body));
    let mut binds = |part: &Term| part.bound_names().iter().any(|it| set.mentions(&it.stem));
    env.locals.iter().all(|it| !set.mentions(&it.name.stem))
        && !env.link.sides.iter().chain(bodies).any(|side| side.term.any(&mut binds))
}

/// Whether the name is free in the side that has this operator.
fn is_free_beside(side: &Term, operator: &Term, name: &Name) -> bool {
    side.any(&mut |it| it.is(operator))
        && side.free_names().iter().any(|it| it.name(it.sup) == *name)
}

/// A limit of maxima keeps neither a strict order nor its derivatives.
fn commutes_with_limits(env: &Env) -> bool {
    let is_rate = |tail: &[Term]| {
        let (base, _, sup) = tail[0].unscripted();
        let is_marked = sup.iter().any(|it| it.is_mark(Mark::Prime))
            || base.stem().is_some_and(|it| it.undotted().1 > 0);
        let is_unfolded =
            |stem: Stem| env.unfolding.iter().any(|it| it.name.stem == stem.undotted().0);
        notation::is_derivative(&tail[0])
            || notation::is_remainder(tail)
            || tail[0].form() == Form::Limit
            || (is_marked && base.stem().is_none_or(is_unfolded))
    };
    !matches!(env.link.sign, Some(Sign::Less | Sign::Greater | Sign::Precedes | Sign::Succeeds))
        && !env.link.has(is_rate)
}

/// The value at each point of the set, unless that has points of another shape.
fn at_points(
    infer: &mut Inference,
    set: &str,
    domain: Domain,
    symbol: SymbolId,
    value: Id,
) -> Option<Vec<Id>> {
    let shape = infer.arena.symbol(symbol).shape;
    let at = |number| {
        let key = Name::bare(Stem::Word(format!("point {number} of {set}").into()));
        let point = infer.symbol_for(key, |arena| hidden_symbol(arena, domain, shape));
        infer.unify_shapes(infer.arena.symbol(point).shape, shape).then_some(())?;
        let point = infer.arena.value_of(point);
        Some(infer.arena.substitute_symbol(value, symbol, point))
    };
    (0..POINTS).map(at).collect()
}
