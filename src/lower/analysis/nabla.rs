//! `\nabla` and `\partial_x`, with or without their variable.

use crate::alphabet::{Delimiter, Mark, Operator};
use crate::calculus::{Variable, hidden_symbol, mentions};
use crate::expr::{Arena, Domain, Id};
use crate::infer::Local;
use crate::infer::choices::Choices;
use crate::infer::shapes::Typed;
use crate::infer::{Env, Read, Scope, Usage};
use crate::lower::algebra::{powers, terms};
use crate::lower::analysis::derivative;
use crate::lower::analysis::derivative::{By, Change};
use crate::lower::draft::{Cursor, Draft, reaching, taken};
use crate::lower::names::symbols;
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Name, Pieces, Stem, Term};

/// Symbols that are tried as the variable of a `\nabla` that names none.
const MOST_CANDIDATES: usize = 4;

/// One or more operators in a row that share their variables.
struct Nabla<'n> {
    /// Empty if no variable is written.
    subscript: &'n Term,
    order: usize,
    transposed: bool,
    /// `\nabla^2` is the Laplacian where the text says so, or says nothing and no Hessian fits.
    is_squared: bool,
}

pub fn nabla(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    let (start, after) = (*rest, &rest[1..]);
    let (Form::Nabla, [operator, operand]) = (start[0].form(), start[0].children()) else {
        return None;
    };
    let (is_nabla, (_, subscript, sup)) = (operator.is_mark(Mark::Nabla), operator.unscripted());
    let transposed = matches!(sup, [only] if only.is_transpose());
    let order = if sup.is_empty() || transposed { Some(1) } else { sup.whole_number() };
    let Some(order @ 1..=4) = order.filter(|_| is_nabla || !subscript.is_empty()) else {
        return Some(Err(env.unreadable(operator.span())));
    };
    *rest = after;
    if is_nabla {
        // Those who lay `∂f/∂x` out as a row still write `∇f` as a column.
        out.infer.choices.usages.remove(Usage::NumeratorLayout);
    }
    let mut nabla =
        Nabla { subscript, order: order as usize, transposed, is_squared: is_nabla && order == 2 };
    let mut operand = operand.factors();
    if let ([second], true) = (operand, subscript.is_empty() && order == 1)
        && second.form() == Form::Nabla
        && second.children()[0].form() == Form::Mark(Mark::Nabla)
    {
        (operand, nabla.order) = (second.children()[1].factors(), 2);
    }
    let is_divergence = operand.first().and_then(Term::operator) == Some(Operator::Dot);
    let value = reaching(env, &operand[usize::from(is_divergence)..], rest, |rest| {
        apply_nabla(env, out, &nabla, rest, operator.span())
    });
    Some(value.and_then(|value| {
        let is_laplacian = nabla.is_squared
            && !out.infer.shape(value).is_scalar()
            && squares_to_laplacian(&mut out.infer.choices);
        if !is_divergence && !is_laplacian {
            return Ok(value);
        }
        let square = out.infer.as_square(
            env,
            Typed::new(value, taken(start, rest)),
            "a divergence needs as many outputs as inputs",
        )?;
        Ok(out.infer.arena.trace(square))
    }))
}

fn squares_to_laplacian(choices: &mut Choices) -> bool {
    let usages = choices.usages;
    let is_laplacian = usages.has(Usage::Laplacian)
        || (!usages.has(Usage::Hessian) && choices.fall_back("Laplacian"));
    if is_laplacian {
        choices.say("`\\nabla^2` is the Laplacian".into());
    }
    is_laplacian
}

fn apply_nabla(env: &Env, out: &mut Draft, nabla: &Nabla, rest: Cursor, operator: Span) -> Read {
    let start = *rest;
    let function = function_at(start);
    if let Some(entries) = function.and_then(|call| by_entries(env.scope, &start[0], &call))
        && let Some(rate) = in_scalar_arguments(env, out, nabla, &mut &entries[..])?
    {
        *rest = &rest[2..];
        return Ok(rate);
    }
    if nabla.subscript.is_empty() {
        return match function {
            Some(call) => in_own_argument(env, out, nabla, &call, rest),
            None => match in_scalar_arguments(env, out, nabla, rest)? {
                Some(rate) => Ok(rate),
                None => by_evident_variable(env, out, nabla, rest, operator),
            },
        };
    }
    let by = written_variables(env, out, nabla, nabla.subscript)?;
    let is_transposed = function.is_some_and(|call| call.sup.iter().any(Term::is_transpose));
    if let Some(call) = function.filter(|_| is_transposed) {
        *rest = &rest[2..];
        return of_function(env, out, &start[0], call.inside, &call, &by);
    }
    let body = {
        let env = &env.binding(derivative::locals_named(&by));
        derivative::derivative_operand(env, out, rest, operator)
    }?;
    // `\nabla_w L(w^*)` is the gradient in the function's argument, at another point.
    if let Some(call) =
        function.filter(|_| !mentions(&out.infer.arena, body.id, by[0].variable.symbol))
        && is_parameter_of(env.scope, nabla.subscript, &start[0], call)
    {
        *rest = start;
        return in_own_argument(env, out, nabla, &call, rest);
    }
    derivative::differentiate(env, out, body, &by, operator.join(body.span))
}

/// `h(w_1, w_2)` for `h(w)`, where `h` is defined by the entries of its argument.
fn by_entries(scope: &Scope, function: &Term, call: &Call) -> Option<[Term; 2]> {
    let (entry, _) = scope.resolve(&Head::of(function)?, None)?;
    let (parameters, whole) = (entry.parameters()?, Name::of(call.inside)?);
    let is_entry = |row: &&Term| {
        Name::of(row)
            .is_some_and(|it| !it.sub.is_empty() && it.stem.containers().contains(&whole.stem))
    };
    let arguments = parameters.arguments();
    (arguments.len() > 1 && arguments.iter().all(is_entry))
        .then(|| [function.clone(), parameters.inside.placed_at(call.span).bracketed(call.span)])
}

fn is_parameter_of(scope: &Scope, variable: &Term, function: &Term, call: Call) -> bool {
    let entry = Head::of(function).and_then(|head| scope.resolve(&head, Some(call)));
    let parameter = entry.and_then(|(entry, _)| Name::of(entry.arguments.as_ref()?));
    match parameter {
        Some(parameter) => Name::of(variable) == Some(parameter),
        None => scope.is_open(),
    }
}

/// `\nabla_{xy}^2` names one variable for each derivative.
fn written_variables(env: &Env, out: &mut Draft, nabla: &Nabla, written: &Term) -> Read<Vec<By>> {
    let parts: Vec<Term> =
        written.pieces().into_iter().filter(|it| Head::of(it).is_some()).collect();
    let is_list = parts.len() == 2 && nabla.order == 2;
    let variables = if is_list { parts } else { vec![written.clone(); nabla.order] };
    let by = derivative::by_all(env, out, &variables)?;
    Ok(oriented(nabla, by))
}

/// The derivative of `f` in its one argument, at what is written there.
fn in_own_argument(env: &Env, out: &mut Draft, nabla: &Nabla, call: &Call, rest: Cursor) -> Read {
    let function = &rest[0];
    *rest = &rest[2..];
    let point = terms::inner(env, out, call.inside, call.span)?;
    if Name::of(call.inside).is_some() && Variable::of(&out.infer.arena, point.id).is_some() {
        let by = written_variables(env, out, nabla, call.inside)?;
        return of_function(env, out, function, call.inside, call, &by);
    }
    let (name, shape) = (Stem::Word("argument of a gradient".into()), out.infer.shape(point.id));
    let (symbol, local) = out.infer.stand_in(Name::bare(name), Domain::Real, shape);
    let by = By {
        variable: Variable::whole(symbol),
        transposed: false,
        change: Change::Named(local, point.id),
    };
    let by = oriented(nabla, vec![by; nabla.order]);
    of_function(env, out, function, &name.term(call.span), call, &by)
}

/// The scripts on the function's bracket apply to the derivative.
fn of_function(
    env: &Env,
    out: &mut Draft,
    function: &Term,
    argument: &Term,
    call: &Call,
    by: &[By],
) -> Read {
    let bracket = argument.bracketed(call.span);
    let body = {
        let env = &env.binding(derivative::locals_named(by));
        terms::expression(env, out, &Term::product([function.clone(), bracket]))
    }?;
    let rate = derivative::differentiate(env, out, body, by, body.span)?;
    powers::scripts(env, out, Typed::new(rate, body.span), call.sub, call.sup)
}

/// The parameter of a defined function; else one of the operand's vectors and matrices.
fn by_evident_variable(
    env: &Env,
    out: &mut Draft,
    nabla: &Nabla,
    rest: Cursor,
    operator: Span,
) -> Read {
    let defined = rest.first().and_then(Head::of).and_then(|head| env.scope.resolve(&head, None));
    let parameter = defined
        .and_then(|(entry, _)| entry.arguments.clone())
        .filter(|row| Name::of(row).is_some());
    if let Some(parameter) = parameter {
        let (by, function) =
            (written_variables(env, out, nabla, &parameter.placed_at(operator))?, &rest[0]);
        let (bare, power) = without_transpose(function);
        *rest = &rest[1..];
        let body = terms::expression(&env.binding(derivative::locals_named(&by)), out, &bare)?;
        let rate = derivative::differentiate(env, out, body, &by, operator.join(body.span))?;
        return powers::superscript(env, out, Typed::new(rate, body.span), power);
    }
    let body = derivative::derivative_operand(env, out, rest, operator)?;
    let candidates = candidates(env.scope, &out.infer.arena, body.id);
    if candidates.is_empty() || candidates.len() > MOST_CANDIDATES {
        return Err(env.unsupported(
            operator,
            format!("{} does not say by what it differentiates", env.quote(operator)),
        ));
    }
    let variable =
        candidates[out.infer.choices.choose("variable of nabla", candidates.len())].clone();
    out.infer.choices.say(format!(
        "`\\nabla` differentiates by `{}`",
        out.infer.arena.symbol(variable.symbol).name
    ));
    if candidates.len() > 1 || env.scope.is_open() {
        out.infer.doubt("`\\nabla` does not say by what it differentiates");
    }
    let by = By { variable, transposed: false, change: Change::None };
    derivative::differentiate(
        env,
        out,
        body,
        &oriented(nabla, vec![by; nabla.order]),
        operator.join(body.span),
    )
}

/// The whole symbols of an expression that the author can see.
pub fn plain_variables(arena: &Arena, body: Id) -> Vec<Variable> {
    let plain = arena.reachable(&[body]).into_iter().filter_map(|id| Variable::of(arena, id));
    let is_shown =
        |v: &Variable| v.indices.is_empty() && v.entry.is_none() && !arena.symbol(v.symbol).hidden;
    plain.filter(is_shown).collect()
}

fn candidates(scope: &Scope, arena: &Arena, body: Id) -> Vec<Variable> {
    let (scalars, others): (Vec<_>, Vec<_>) =
        plain_variables(arena, body).into_iter().partition(|v| v.shape(arena).is_scalar());
    if others.is_empty() && scalars.len() == 1 && !scope.is_open() { scalars } else { others }
}

/// `\nabla f(x, y)`, as a derivative by the column of the function's arguments.
fn in_scalar_arguments(
    env: &Env,
    out: &mut Draft,
    nabla: &Nabla,
    rest: Cursor,
) -> Read<Option<Id>> {
    let row = *rest;
    let is_function =
        row.first().and_then(Head::of).is_some_and(|head| !head.stem.is_probability());
    let call = row
        .get(1..)
        .and_then(Call::at)
        .filter(|call| is_function && !call.is_conditional() && call.arguments().len() > 1);
    let Some(call) = call else { return Ok(None) };
    let arguments = symbols::arguments(env, out, &call)?;
    if !arguments.iter().all(|&argument| out.infer.arena.is_scalar(argument)) {
        return Ok(None);
    }
    *rest = &rest[2..];
    let point = out.infer.arena.blocks(arguments.iter().map(|&argument| vec![argument]).collect());
    let shape = out.infer.shape(point);
    let symbol = hidden_symbol(&mut out.infer.arena, Domain::Real, shape);
    let local = |number| {
        let (column, index) = (out.infer.arena.value_of(symbol), out.infer.arena.integer(number));
        let name = Name::bare(Stem::Word(format!("argument {number} of a gradient").into()));
        Local { name, value: out.infer.arena.component(column, index), overrides: false }
    };
    let locals: Vec<_> = (1..=arguments.len() as i64).map(local).collect();
    let names = Term::listed(locals.iter().map(|local| local.name.stem.term(call.span)));
    let by = By { variable: Variable::whole(symbol), transposed: false, change: Change::None };
    let by = oriented(nabla, vec![by; nabla.order]);
    let rate = of_function(&env.binding(locals), out, &row[0], &names, &call, &by)?;
    Ok(Some(out.infer.arena.substitute_symbol(rate, symbol, point)))
}

/// A second derivative is a Hessian in either layout.
fn oriented(nabla: &Nabla, mut by: Vec<By>) -> Vec<By> {
    if let Some(inner) = by.last_mut().filter(|_| nabla.transposed || nabla.order == 2) {
        inner.transposed = !inner.transposed;
    }
    by
}

/// The bracket of a named function of one argument that the factors start with.
fn function_at(factors: &[Term]) -> Option<Call<'_>> {
    Head::of(factors.first()?)?;
    Call::at(&factors[1..]).filter(|call| {
        call.delimiter == Delimiter::Round
            && !call.inside.is_empty()
            && !call.inside.has_separator()
    })
}

fn without_transpose(term: &Term) -> (Term, &[Term]) {
    match term.unscripted() {
        (base, sub, sup) if sup.iter().any(Term::is_transpose) => {
            (Term::scripted(base.clone(), sub, Term::none()), sup)
        }
        _ => (term.clone(), &[]),
    }
}
