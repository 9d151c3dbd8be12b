//! What a derivative by each sort of variable is, and how it is laid out.

use crate::alphabet::Mark;
use crate::assumption::Assumption;
use crate::calculus::{
    Averaging, Provided, Proviso, Source, Variable, gradient, hidden_symbol, jacobian,
    lost_conditions, mentions, rate_at, unstack,
};
use crate::expr::{Arena, Domain, Function, Id, Op, Shape, SymbolId};
use crate::infer::Local;
use crate::infer::choices::Choices;
use crate::infer::shapes::Typed;
use crate::infer::{Env, FaultKind, Inference, Read, Scope, dialect, meanings};
use crate::lower::algebra::{factors, terms};
use crate::lower::analysis::{Functions, dependence, nabla, remainder};
use crate::lower::draft::{Cursor, Draft, reaching, taken};
use crate::lower::names::unfolding::Unfolded;
use crate::lower::probability::Chance;
use crate::source::Layout;
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Name, Pieces, Side, Stem, Term, notation};

/// What a derivative is taken by.
#[derive(Clone, Debug)]
pub struct By {
    pub variable: Variable,
    pub transposed: bool,
    pub change: Change,
}

/// How what is written below differs from the variable itself.
#[derive(Clone, Debug)]
pub enum Change {
    None,
    /// It is this scalar function of the variable.
    Function(Id),
    Inverse,
    /// The variable stands in for this value, under a name.
    Named(Local, Id),
    /// The variable stands in for this part of the operand, like `\operatorname{vec} X`.
    Part(Id),
}

pub fn derivative(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    let (start, after) = (*rest, &rest[1..]);
    if has_unknown_order(&start[0]) && !env.is_known(&Name::bare(Stem::plain('d'))) {
        return Some(env.computed(Err("its order is no small number".into()), start[0].span()));
    }
    let (Form::Derivative { follows, .. }, [operand, variables @ ..]) =
        (start[0].form(), start[0].children())
    else {
        return None;
    };
    *rest = after;
    let span = start[0].span();
    Some(by_all(env, out, variables).and_then(|by| {
        let env = &env.binding(locals_named(&by));
        let body = match follows {
            true => reaching(env, operand.factors(), rest, |rest| {
                derivative_operand(env, out, rest, span)
            })?,
            false => terms::expression(env, out, operand)?,
        };
        differentiate(env, out, body, &by, taken(start, rest))
    }))
}

pub fn by_all(env: &Env, out: &mut Draft, variables: &[Term]) -> Read<Vec<By>> {
    let mut all: Vec<By> = Vec::new();
    for row in variables {
        let mut by = by(env, out, row)?;
        let is_same = |other: &&By| match (&other.change, &by.change) {
            (Change::Named(a, _), Change::Named(b, _)) => a.name == b.name,
            (Change::Part(a), Change::Part(b)) => a == b,
            _ => false,
        };
        if let Some(earlier) = all.iter().find(is_same) {
            by = By { transposed: by.transposed, ..earlier.clone() };
        }
        all.push(by);
    }
    Ok(all)
}

/// The names under which stand-ins are differentiated by.
pub fn locals_named(by: &[By]) -> impl Iterator<Item = Local> {
    by.iter().filter_map(|by| match &by.change {
        Change::Named(local, _) => Some(local.clone()),
        _ => None,
    })
}

fn by(env: &Env, out: &mut Draft, row: &Term) -> Read<By> {
    let span = row.span();
    let written = terms::inner(env, out, row, span)?.id;
    let mut head = Head::spanning(row);
    let is_marked = |node: &Term| node.is_transpose() || node.is_mark(Mark::Prime);
    let transposed =
        row.factors().last().is_some_and(|last| last.unscripted().2.last().is_some_and(is_marked))
            && matches!(out.infer.arena.op(written), Op::Transpose(_));
    let value = if transposed { out.infer.arena.transpose(written) } else { written };
    if let Some(head) = head.as_mut().filter(|_| transposed) {
        head.sup = &head.sup[..head.sup.len().saturating_sub(1)];
    }
    let name = head.as_ref().map(|head| head.name(head.sup));
    let is_defined = head.as_ref().and_then(|head| env.scope.resolve(head, None));
    let is_defined =
        is_defined.is_some_and(|(entry, fit)| entry.definition().is_some() && fit.power.is_empty());
    let is_named = is_defined
        || name.as_ref().is_some_and(|name| env.local(name).is_some())
        || (name.is_some()
            && Variable::of(&out.infer.arena, value)
                .is_some_and(|it| out.infer.is_apart_from_arguments(env, it.symbol)));
    if !is_named && let Some((variable, change)) = variable_under(&mut out.infer.arena, value) {
        return Ok(By { variable, transposed, change });
    }
    if let Some(head) = head.filter(|_| !is_named)
        && let Some(by) = by_entry_of_defined(env, out, &head, row)?
    {
        return Ok(by);
    }
    let name = name.filter(|_| is_named || matches!(out.infer.arena.op(value), Op::Size(_)));
    let shape = out.infer.shape(value);
    let Some(name) = name else {
        let variable = Variable::whole(hidden_symbol(&mut out.infer.arena, Domain::Real, shape));
        return Ok(By { variable, transposed, change: Change::Part(value) });
    };
    let (symbol, local) = out.infer.stand_in(name, Domain::Real, shape);
    Ok(By { variable: Variable::whole(symbol), transposed, change: Change::Named(local, value) })
}

fn variable_under(arena: &mut Arena, value: Id) -> Option<(Variable, Change)> {
    let (inner, change) = match *arena.op(value) {
        Op::Inverse(inner) if !arena.is_scalar(inner) => (inner, Change::Inverse),
        Op::Inverse(inner) | Op::Map(_, inner) | Op::Power(inner, _) if arena.is_scalar(inner) => {
            (inner, Change::Function(value))
        }
        _ => (value, Change::None),
    };
    Some((Variable::of(arena, inner)?, change))
}

/// The rest of the term; or, where authors differ, a part of it.
pub fn derivative_operand(env: &Env, out: &mut Draft, rest: Cursor, operator: Span) -> Read<Typed> {
    let factors = *rest;
    let mut innermost = factors;
    while let [only] = innermost
        && matches!(only.form(), Form::Nabla | Form::Derivative { follows: true, .. })
    {
        innermost = only.children()[usize::from(only.form() == Form::Nabla)].factors();
    }
    match stop_in(env.scope, innermost) {
        _ if factors.is_empty() => Err(env.lacks_operand(operator)),
        Some(stop) if out.infer.choices.follows(&dialect::DERIVATIVE_STOPS) => {
            if factors.len() == 1 {
                return factors::factor(env, out, rest);
            }
            let stop = stop - usize::from(factors[stop - 1].operator().is_some());
            *rest = &factors[stop..];
            terms::inner(env, out, &factors[..stop].joined(), operator)
        }
        _ if factors.iter().any(Term::is_dots) => {
            terms::expression(env, out, &std::mem::take(rest).joined())
        }
        _ => terms::term(env, out, rest),
    }
}

/// `by` has the outermost derivative first.
pub fn differentiate(env: &Env, out: &mut Draft, body: Typed, by: &[By], span: Span) -> Read {
    let mut value = body.id;
    // The `E` of `∂E/∂w` is no identity and the `π` of `∇π` no number, or any rule would hold.
    if env.scope.is_open() && matches!(out.infer.arena.op(value), Op::Identity(_) | Op::Pi) {
        let message = format!("{} differentiates what was taken for a constant", env.quote(span));
        return Err(env.fault(FaultKind::Shape, span, message));
    }
    let is_spelled_out = by.iter().any(|by| by.transposed);
    for by in by.iter().rev() {
        if out.infer.shape(value).is_scalar() {
            value = out.infer.as_scalar(env, Typed::new(value, body.span), "")?;
        }
        if let Change::Part(part) = by.change {
            value = in_terms_of(env, &mut out.infer, value, part, by.variable.symbol, span)?;
        }
        let dependents = dependence::let_depend(env, out, &mut value, by)?;
        check_named(env, &mut out.infer, &out.unfolded, value, by, span)?;
        check_distributions(env, &out.infer, &out.chance, value, by, span)?;
        let provisos = conditions_of(env, &mut out.infer, &out.functions, value, by);
        let rate = differentiate_once(env, &mut out.infer, value, by, is_spelled_out, span)?;
        value = out.infer.granted(Provided::new(rate, provisos));
        value = dependence::release(&mut out.infer.arena, value, &dependents);
    }
    for by in by {
        if let Change::Named(_, named) | Change::Part(named) = by.change {
            value = out.infer.arena.substitute_symbol(value, by.variable.symbol, named);
        }
    }
    Ok(value)
}

/// A defined name is a variable only where it is written, and `y_n` only outside sums over `n`.
fn check_named(
    env: &Env,
    infer: &mut Inference,
    unfolded: &Unfolded,
    body: Id,
    by: &By,
    span: Span,
) -> Read<()> {
    let Change::Named(local, _) = &by.change else { return Ok(()) };
    let uses = |id| mentions(&infer.arena, id, by.variable.symbol);
    let is_summed = |id| infer.arena.op(id).binder().is_some_and(|(_, term)| uses(term));
    let is_captured = meanings::is_indexed(env.scope, &local.name)
        && infer.arena.reachable(&[body]).into_iter().any(is_summed);
    // Only a guess or a definition can hide a dependence.
    let may_depend =
        (env.scope.is_open() || !unfolded.definitions().is_empty() || !env.unfolding.is_empty())
            && !infer.arena.symbols_in(&[body]).is_empty();
    if is_captured || (!uses(body) && may_depend) {
        let reason =
            format!("`{}` is defined, and its operand is no plain function of it", local.name);
        return env.computed(Err(reason.into()), span);
    }
    Ok(())
}

/// What the derivative takes for granted of its operand.
fn conditions_of(
    env: &Env,
    infer: &mut Inference,
    functions: &Functions,
    body: Id,
    by: &By,
) -> Vec<Proviso> {
    let (arena, symbol) = (&infer.arena, by.variable.symbol);
    let is_not_analytic = |id| {
        matches!(arena.op(id), Op::Part(..) | Op::Map(Function::Abs, _))
            && mentions(arena, id, symbol)
    };

    let is_wirtingers = arena.symbol(symbol).domain.is_complex()
        && arena.reachable(&[body]).into_iter().any(is_not_analytic)
        && !env.link.has_mark(Mark::Partial)
        && !env.link.has_mark(Mark::Nabla);
    let assumed = [
        is_wirtingers.then_some(Assumption::WirtingerDerivative),
        remainder::has_remainder(&infer.arena, functions, body)
            .then_some(Assumption::RemainderDifferentiable),
    ];
    let assumed = assumed.into_iter().flatten().map(Proviso::Assumed);
    let tested = lost_conditions(&mut infer.arena, body, symbol).into_iter().map(Proviso::Tested);
    tested.chain(assumed).collect()
}

fn differentiate_once(
    env: &Env,
    infer: &mut Inference,
    body: Id,
    by: &By,
    is_spelled_out: bool,
    span: Span,
) -> Read {
    match by.change {
        Change::Function(function) => {
            let [above, below] =
                [body, function].map(|id| gradient(&mut infer.arena, id, &by.variable));
            let (above, below) = (env.computed(above, span)?, env.computed(below, span)?);
            Ok(infer.arena.div(above, below))
        }
        Change::Inverse => {
            let (arena, variable) = (&mut infer.arena, &by.variable);
            let symbol = hidden_symbol(arena, Domain::Real, variable.shape(arena));
            let [matrix, inverse] =
                [arena.value_of(symbol), variable.value(arena)].map(|id| arena.inverse(id));
            let body = variable.assign(arena, body, matrix);
            let rate = laid_out(
                env,
                infer,
                body,
                &Variable::whole(symbol),
                by.transposed,
                is_spelled_out,
                span,
            )?;
            Ok(infer.arena.substitute_symbol(rate, symbol, inverse))
        }
        _ => laid_out(env, infer, body, &by.variable, by.transposed, is_spelled_out, span),
    }
}

/// A transpose below spells the layout out: the result then has the shape of what is written
/// there.
fn laid_out(
    env: &Env,
    infer: &mut Inference,
    body: Id,
    variable: &Variable,
    transposed: bool,
    is_spelled_out: bool,
    span: Span,
) -> Read {
    let value = variable.value(&mut infer.arena);
    let (above, below) = (infer.shape(body), infer.shape(value));
    let is_vector = |shape: Shape| shape.is_column() || shape.is_row();
    let (rate, flip) = if below.is_scalar() {
        (gradient(&mut infer.arena, body, variable), false)
    } else if above.is_scalar() {
        let flip = if is_spelled_out {
            transposed
        } else {
            gradient_layout(env.scope, &mut infer.choices) == Layout::Numerator
        };
        (gradient(&mut infer.arena, body, variable), flip)
    } else if is_vector(above) && is_vector(below) {
        let by_row = below.is_row() != transposed;
        let flip = if above.is_row() == by_row {
            jacobian_layout(env.scope, &mut infer.choices) == Layout::Denominator
        } else {
            !by_row
        };
        (jacobian(&mut infer.arena, body, variable), flip)
    } else {
        // In a document it is likelier that a scalar was guessed to be a matrix.
        let kind = if env.scope.is_open() { FaultKind::Shape } else { FaultKind::Unsupported };
        return Err(env.fault(kind, span, format!("{} has more than two axes", env.quote(span))));
    };
    let rate = env.computed(rate, span)?;
    Ok(if flip { infer.arena.transpose(rate) } else { rate })
}

fn gradient_layout(scope: &Scope, choices: &mut Choices) -> Layout {
    if scope.layout().is_some() || !scope.is_open() {
        return scope.layout().unwrap_or_default();
    }
    let as_rows = choices.follows(&dialect::GRADIENTS_ARE_ROWS);
    if as_rows { Layout::Numerator } else { Layout::Denominator }
}

/// Many who write gradients as columns still give a Jacobian a row for each output.
fn jacobian_layout(scope: &Scope, choices: &mut Choices) -> Layout {
    scope.layout().unwrap_or_else(|| {
        let by_outputs = choices.follows(&dialect::JACOBIANS_BY_OUTPUTS);
        if by_outputs { Layout::Numerator } else { Layout::Denominator }
    })
}

/// The derivative of this order, at `argument`, of the function that `apply` computes.
pub fn primed(
    env: &Env,
    out: &mut Draft,
    order: usize,
    argument: Id,
    span: Span,
    apply: &mut dyn FnMut(&mut Draft, Id) -> Read,
) -> Read {
    let argument = out.infer.as_scalar(
        env,
        Typed::new(argument, span),
        "a prime differentiates by a scalar",
    )?;
    let symbol = hidden_symbol(&mut out.infer.arena, Domain::Real, Shape::SCALAR);
    let point = out.infer.arena.value_of(symbol);
    let mut value = apply(out, point)?;
    for _ in 0..order {
        let tested = lost_conditions(&mut out.infer.arena, value, symbol);
        let rate = gradient(&mut out.infer.arena, value, &Variable::whole(symbol));
        let rate = env.computed(rate, span)?;
        value = out.infer.granted(Provided::new(rate, tested.into_iter().map(Proviso::Tested)));
    }
    let value = rate_at(&mut out.infer.arena, value, symbol, argument);
    Ok(out.infer.granted(value))
}

/// `(…)'`, by the bracket's only variable, or else by its `x` or `t`.
pub fn primed_bracket(env: &Env, infer: &mut Inference, body: Typed, span: Span) -> Read {
    let mut variables = nabla::plain_variables(&infer.arena, body.id);
    variables.retain(|variable| variable.shape(&infer.arena).is_scalar());
    let named = |letter| variables.iter().find(|v| infer.arena.symbol(v.symbol).name == letter);
    let only = variables.first().filter(|_| variables.len() == 1);
    let variable = only.or_else(|| named("x")).or_else(|| named("t")).cloned();
    let variable = variable.ok_or_else(|| env.unreadable(span))?;
    let name = &infer.arena.symbol(variable.symbol).name;
    infer.choices.say(format!("a prime on a bracket differentiates by `{name}`"));
    if variables.len() > 1 || env.scope.is_open() {
        infer.doubt("a prime does not say by what it differentiates");
    }
    let rate = gradient(&mut infer.arena, body.id, &variable);
    env.computed(rate, span)
}

/// `body` with the symbol for a part, which must be all that it has of that part's symbols.
fn in_terms_of(
    env: &Env,
    infer: &mut Inference,
    body: Id,
    part: Id,
    symbol: SymbolId,
    span: Span,
) -> Read {
    let arena = &mut infer.arena;
    let value = arena.value_of(symbol);
    if let Op::Vec(matrix) = *arena.op(part)
        && let Some(variable) = Variable::of(arena, matrix)
    {
        let shape = arena.shape(matrix);
        let matrix = unstack(arena, value, shape);
        return Ok(variable.assign(arena, body, matrix));
    }
    if let Some(whole) = Variable::sliced_by(arena, part) {
        let moved = whole.assign_slice(arena, body, part, value);
        return env.computed(moved, span);
    }
    let body = arena.substitute_node(body, part, value);
    let (own, left) = (arena.symbols_in(&[part]), arena.symbols_in(&[body]));
    if own.is_empty() || !own.is_disjoint(&left) {
        return env.computed(Err("it is taken by something that is no variable".into()), span);
    }
    Ok(body)
}

/// The model of an unknown distribution does not move, so it cannot stand for `E_{q_\phi}`
/// under `\nabla_\phi`.
fn check_distributions(
    env: &Env,
    infer: &Inference,
    chance: &Chance,
    body: Id,
    by: &By,
    span: Span,
) -> Read<()> {
    let name = match &by.change {
        Change::Named(local, _) => Some(&local.name),
        _ => infer
            .symbols()
            .iter()
            .find(|(_, symbol)| **symbol == by.variable.symbol)
            .map(|(name, _)| name),
    };
    let used = chance.averagings_in(&infer.arena, body);
    let is_given = |it: &&Averaging| it.given.contains(&Source::Symbol(by.variable.symbol));
    let is_parameter = |(names, law): &(Side, Side)| {
        let symbols = infer.arena.symbols_in(&[body]);
        let mut averaged = infer.symbols().iter().filter(|it| symbols.contains(it.1));
        !used.is_empty()
            && name.is_some_and(|name| law.term.mentions(&name.stem))
            && averaged.any(|it| names.term.mentions(&it.0.stem))
    };
    if name.is_some_and(|name| used.iter().any(|it| chance.is_written_with(it, &name.stem)))
        || used.iter().any(is_given)
        || env.scope.random.iter().any(is_parameter)
    {
        return env.computed(Err("an unknown distribution depends on its variable".into()), span);
    }
    Ok(())
}

/// `a_j`, where the vector `a` is defined: its other entries stay as they are.
fn by_entry_of_defined(env: &Env, out: &mut Draft, head: &Head, row: &Term) -> Read<Option<By>> {
    let is_defined = |stem: &Stem| {
        let whole = Head { stem: *stem, sub: Term::none(), sup: &[], span: head.span };
        env.scope.resolve(&whole, None).is_some_and(|(entry, _)| entry.definition().is_some())
    };
    let Some(stem) = head.stem.containers().into_iter().find(is_defined) else {
        return Ok(None);
    };
    let whole = terms::expression(env, out, &stem.term(head.span))?.id;
    let shape = out.infer.shape(whole);
    let (symbol, local) = out.infer.stand_in(Name::bare(stem), Domain::Real, shape);
    let entry = terms::expression(&env.binding([local.clone()]), out, row)?;
    let variable = Variable::of(&out.infer.arena, entry.id).filter(|own| own.symbol == symbol);
    let change = Change::Named(local, whole);
    Ok(variable.map(|variable| By { variable, transposed: false, change }))
}

/// Whether the factor is `d^n/dx^n` with an order that is no number.
fn has_unknown_order(factor: &Term) -> bool {
    let (Form::Fraction, [above, below]) = (factor.form(), factor.children()) else { return false };
    let is_raised = |it: &Term| !it.unscripted().2.is_empty();
    let is_d = |it: &Term| it.unscripted().0.light_letter() == Some('d');
    let group = Some(below.unscripted().0).filter(|it| it.form() == Form::Group);
    let ([sign, ..], [first, .., last]) =
        (above.factors(), group.map_or(below, |it| &it.children()[0]).factors())
    else {
        return false;
    };
    is_d(sign)
        && is_d(first)
        && is_raised(sign)
        && (is_raised(last) || is_raised(below))
        && !is_raised(first)
}

/// Where a derivative may stop: before another one or, in a document, after a bracket.
fn stop_in(scope: &Scope, factors: &[Term]) -> Option<usize> {
    let ends_in_bracket = |it: &Term| {
        let base = it.unscripted().0;
        Call::of(if base.form() == Form::Apply { &base.children()[1] } else { base }).is_some()
    };
    let is_stop = |&at: &usize| {
        (notation::is_derivative(&factors[at])
            || (scope.is_open() && ends_in_bracket(&factors[at - 1])))
            && !factors[..at].iter().all(notation::is_derivative)
    };
    (1..factors.len()).find(is_stop)
}
