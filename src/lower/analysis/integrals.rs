//! Integrals: what they run over, and how each is computed.

use std::collections::BTreeSet;

use crate::alphabet::{Delimiter, Font, Operator, Separator, Sign};
use crate::assumption::Assumption;
use crate::calculus::{Provided, Proviso, Rewritten, integral, mentions};
use crate::expr::{Arena, Domain, Function, Id, Op, Shape, SymbolId};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Fault, FaultKind, Inference, Read};
use crate::lower::algebra::terms;
use crate::lower::analysis::variable::{Bound, key_of, locals_of};
use crate::lower::analysis::{Functions, impulse, variable};
use crate::lower::draft::Draft;
use crate::lower::names::indices;
use crate::lower::probability::{Chance, law, sequences};
use crate::syntax::Span;
use crate::term::{Call, Head, Name, Pieces, Term, notation};

/// What a variable runs over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range {
    /// All the values of its kind.
    Whole,
    /// All the values of its kind, which must be finitely many.
    Points,
    /// A missing limit is infinite.
    Between(Option<Id>, Option<Id>),
}

/// What follows `x =` or `x \in`, or else the whole term.
pub fn after_relation(term: &Term) -> &Term {
    let last = term.split(Separator::Comma).last().unwrap_or(term);
    last.sides_of(Sign::Equal).or(last.sides_of(Sign::In)).map_or(term, |(_, value)| value)
}

pub fn integral(env: &Env, out: &mut Draft, integral: &Term) -> Read {
    let ([sign, variable, body], span) = (integral.children(), integral.span()) else {
        return Err(env.unreadable(integral.span()));
    };
    let variable = &match variable.list() {
        [first, _, last] => {
            whole_vector(env, out, first, last).ok_or_else(|| no_differential(env, sign))?
        }
        _ => variable.clone(),
    };
    if env.scope.is_open()
        && Name::of(variable)
            .is_some_and(|name| name.sub.is_empty() && notation::is_index_in(body, &name))
    {
        return env.computed(Err("its variable is also a subscript".into()), span);
    }
    let range = range(env, out, sign, variable)?;
    let parts = sequences::parts(env.scope, env.link, variable);
    let [variable] = &parts[..] else { return over_all(env, out, &parts, range, body, span) };
    let bound = variable::bound(env, out, variable, Shape::SCALAR)?;
    let value = terms::inner(&env.binding(bound.local.clone()), out, body, span)?.id;
    if matches!(range, Range::Between(Some(_), _) | Range::Between(_, Some(_))) {
        let written =
            Typed::new(variable::value_of_bound(&mut out.infer.arena, &bound), variable.span());
        out.infer.as_scalar(env, written, "an integral with limits needs a scalar variable")?;
    }
    let Draft { infer, functions, chance, .. } = out;
    impulse::integral(env, infer, functions, chance, (&bound, range), value, span)
}

/// The integral or the sum over several variables.
pub fn over_all(
    env: &Env,
    out: &mut Draft,
    names: &[Term],
    range: Range,
    body: &Term,
    span: Span,
) -> Read {
    let bounds = names.iter().map(|name| variable::bound(env, out, name, Shape::SCALAR));
    let bounds = bounds.collect::<Read<Vec<_>>>()?;
    let body = terms::expression(&env.binding(locals_of(&bounds)), out, body)?;
    bounds.iter().try_fold(body.id, |body, bound| {
        integrate(
            env,
            &mut out.infer,
            &mut out.functions,
            &mut out.chance,
            (bound, range),
            body,
            span,
        )
    })
}

fn range(env: &Env, out: &mut Draft, sign: &Term, variable: &Term) -> Read<Range> {
    let (_, sub, sup) = sign.unscripted();
    let sup = sup.joined();
    let (sub, sup) = (after_relation(sub), after_relation(&sup));
    if !sub.is_empty() && !sup.is_empty() {
        return limits(env, out, sub, sup).map(|(from, to)| Range::Between(from, to));
    }
    if let Some(interval) = Call::of(sub).filter(|_| sup.is_empty())
        && let [from, to] = interval.arguments()[..]
        && interval.delimiter != Delimiter::Curly
        && interval.sup.is_empty()
    {
        return limits(env, out, from, to).map(|(from, to)| Range::Between(from, to));
    }
    let set = Head::spanning(sub).filter(|_| sup.is_empty());
    let letter = set.as_ref().and_then(|set| set.stem.letter());
    match (letter, &set) {
        _ if sub.is_empty() && sup.is_empty() => Ok(Range::Whole),
        _ if sup.is_empty() && key_of(sub) == key_of(variable) => Ok(Range::Whole),
        (Some(letter), Some(set)) if letter.symbol == 'R' && letter.font == Font::DoubleStruck => {
            match &[set.sub.factors(), set.sup].concat()[..] {
                [only] if only.operator() == Some(Operator::Plus) => {
                    Ok(Range::Between(Some(out.infer.arena.integer(0)), None))
                }
                _ if set.sub.is_empty() => Ok(Range::Between(None, None)),
                _ => Err(env.unreadable(sign.span())),
            }
        }
        // The capital of the variable's own letter names the set of all its values.
        (Some(letter), Some(set)) if set.is_bare() && is_capital_of(letter.symbol, variable) => {
            Ok(Range::Whole)
        }
        _ => Err(env.unsupported(
            sign.span(),
            format!("derivcheck cannot tell what {} runs over", env.quote(sign.span())),
        )),
    }
}

pub fn integrate(
    env: &Env,
    infer: &mut Inference,
    functions: &mut Functions,
    chance: &mut Chance,
    (bound, range): (&Bound, Range),
    body: Id,
    span: Span,
) -> Read {
    let body = if infer.shape(body).is_scalar() {
        infer.as_scalar(env, Typed::new(body, span), "")?
    } else {
        body
    };
    if chance.averages_only(&infer.arena, body, bound.variable.symbol) {
        return env.computed(Err("its variable also stands in an expectation".into()), span);
    }
    let range = within_support(env, infer, chance, bound, range, body);
    let (symbol, body) = variable::isolate(&mut infer.arena, bound, body);
    let is_bounded = matches!(range, Range::Between(Some(_), Some(_)));
    if env.scope.is_open()
        && !mentions(&infer.arena, body, symbol)
        && !infer.arena.symbols_in(&[body]).is_empty()
    {
        return env.computed(
            Err("the integrand does not show how it depends on the variable".into()),
            span,
        );
    }
    if chance.has_density_of(&infer.arena, body, symbol) {
        if is_support(env, infer, range, symbol) {
            functions.needs_points = true;
            return Ok(on_points(infer, chance, &bound.key, symbol, body));
        }
        infer.doubt("an undefined density is integrated over a part of its values");
    }
    let is_opaque = variable::has_function_of(&infer.arena, body, symbol);
    let has = |function| {
        infer.arena.ops_under(&[body]).any(|op| matches!(op, Op::Map(own, _) if *own == function))
    };
    // The chance of passing a level dies away too.
    let is_damped = has(Function::Exp)
        || (has(Function::Sign) && !chance.averagings_in(&infer.arena, body).is_empty());
    let exact = match exactly(&mut infer.arena, symbol, range, body) {
        Ok(_) if is_opaque && !is_bounded && !is_damped && range != Range::Points => {
            Err("it is of an arbitrary function".into())
        }
        outcome => outcome,
    };
    if env.scope.is_open() && infer.choices.other("integrals on points") {
        functions.prefers_points = true;
    }
    // Between finite limits an arbitrary function is integrable by its kind.
    let may_diverge = exact.is_err() && range != Range::Points && !(is_opaque && is_bounded);
    match exact {
        Ok(value) if !functions.prefers_points => return Ok(value),
        Ok(_) => {}
        Err(reason) if env.scope.is_open() || is_opaque => {
            functions.needs_points = true;
            infer.doubt_as_uncomputed(format!(
                "derivcheck cannot compute {}: {reason}",
                env.quote(span)
            ));
        }
        failure => return env.computed(failure, span),
    }
    infer.choices.say("an integral that is not computed is linear in its integrand".into());
    let key = if let Range::Between(from, to) = range {
        format!("{} {from:?} {to:?}", bound.key)
    } else {
        bound.key.clone()
    };
    let converges =
        may_diverge.then_some(Proviso::Assumed(Assumption::UncomputedIntegralsConverge));
    let total = on_points(infer, chance, &key, symbol, body);
    Ok(infer.granted(Provided::new(total, converges)))
}

fn exactly(arena: &mut Arena, symbol: SymbolId, range: Range, body: Id) -> Rewritten<Id> {
    match (range, arena.symbol(symbol).domain) {
        (Range::Points, domain @ Domain::Integer(..)) | (Range::Whole, domain) => {
            integral::over_domain(arena, symbol, domain, body)
        }
        (Range::Points, _) => Err("its variable is not declared as an integer".into()),
        (Range::Between(None, None), _) => integral::over_domain(arena, symbol, Domain::Real, body),
        (Range::Between(from, to), _) => integral::between(arena, symbol, from, to, body),
    }
}

pub fn on_points(
    infer: &mut Inference,
    chance: &mut Chance,
    key: &str,
    symbol: SymbolId,
    body: Id,
) -> Id {
    infer.caveats.modelled = true;
    chance.total(&mut infer.arena, key, symbol, body)
}

/// In a document, the limits of a density's integral tell its support.
fn is_support(env: &Env, infer: &mut Inference, range: Range, symbol: SymbolId) -> bool {
    let Range::Between(from @ Some(_), to) = range else {
        return !matches!(range, Range::Between(None, Some(_)));
    };
    let (zero, one) = (Some(infer.arena.integer(0)), Some(infer.arena.integer(1)));
    match infer.arena.symbol(symbol).domain {
        Domain::Interval(low, high) => (from, to) == (Some(low), Some(high)),
        Domain::Positive if to.is_none() => from == zero,
        _ if env.scope.is_open() && from == zero && (to.is_none() || to == one) => {
            infer.choices.say("the limits of an integral cover all of a density's values".into());
            true
        }
        _ => false,
    }
}

/// Taking every integral on points is a reading only where one of them needs that.
pub fn finish_integrals(env: &Env, functions: &Functions) -> Read<()> {
    if functions.prefers_points && !functions.needs_points {
        let fault = env.link_fault("the integrals have exact values");
        return Err(Fault { kind: FaultKind::Shape, ..fault });
    }
    Ok(())
}

/// An infinite limit is none.
pub fn limits(
    env: &Env,
    out: &mut Draft,
    from: &Term,
    to: &Term,
) -> Read<(Option<Id>, Option<Id>)> {
    let mut limit = |row: &Term, sign| {
        (!notation::is_infinite(row, sign)).then(|| terms::scalar(env, out, row)).transpose()
    };
    Ok((limit(from, Operator::Minus)?, limit(to, Operator::Plus)?))
}

/// A named density is zero outside its support, so as a factor it cuts the whole line down to
/// that.
fn within_support(
    env: &Env,
    infer: &mut Inference,
    chance: &Chance,
    bound: &Bound,
    range: Range,
    body: Id,
) -> Range {
    let is_real = bound.power.is_none() && bound.variable.domain(&mut infer.arena) == Domain::Real;
    let variable = variable::value_of_bound(&mut infer.arena, bound);
    let is_line = range == Range::Between(None, None) || (range == Range::Whole && is_real);
    if !is_line || !infer.arena.is_scalar(variable) {
        return range;
    }
    let mut factors = BTreeSet::from([body]);
    for id in infer.arena.reachable(&[body]).into_iter().rev() {
        if factors.contains(&id) && matches!(infer.arena.op(id), Op::Scale(..) | Op::Neg(_)) {
            factors.extend(infer.arena.op(id).children());
        }
    }
    let densities = chance.densities_of(variable, &factors);
    let mut supports = densities.iter().filter_map(|density| {
        match law::distribution_of(env, infer, density).ok()?.support(&mut infer.arena)? {
            Domain::Positive => Some(Range::Between(Some(infer.arena.integer(0)), None)),
            Domain::Interval(low, high) => Some(Range::Between(Some(low), Some(high))),
            _ => None,
        }
    });
    let first = supports.next();
    first.filter(|&first| supports.all(|other| other == first)).unwrap_or(range)
}

fn is_capital_of(capital: char, variable: &Term) -> bool {
    let letter =
        Head::spanning(variable).and_then(|head| head.stem.letter().map(|letter| letter.symbol));
    letter.is_some_and(|letter| letter.to_uppercase().eq([capital]))
}

pub fn no_differential(env: &Env, sign: &Term) -> Fault {
    env.unsupported(
        sign.span(),
        format!("{} has no differential that derivcheck can find", env.quote(sign.span())),
    )
}

/// The `x` of `dx_1 \cdots dx_n`, if those are all the entries of a declared vector.
fn whole_vector(env: &Env, out: &mut Draft, first: &Term, last: &Term) -> Option<Term> {
    let (first, last) = (Head::of(first)?, Head::of(last)?);
    let vector = first
        .stem
        .containers()
        .into_iter()
        .find(|stem| env.scope.has_value(&Name::bare(*stem)))?
        .term(first.span);
    let (value, count) =
        (terms::expression(env, out, &vector).ok()?, indices::limit(env, out, last.sub).ok()?);
    let is_whole = first.stem == last.stem
        && first.sub.whole_number() == Some(1)
        && out.infer.arena.as_dim(count) == Some(out.infer.shape(value.id).rows);
    is_whole.then_some(vector)
}
