//! Symbols that a document differentiates without ever writing them as functions.

use crate::alphabet::{Font, Letter, Mark, Operator};
use crate::assumption::{Assumption, Property};
use crate::calculus::{Provided, Proviso, Variable, formula, mentions, replace_members};
use crate::expr::{Application, Arena, Domain, Id, Op, Symbol, SymbolId};
use crate::infer::whole_link::WholeLink;
use crate::infer::{Env, Inference, Read};
use crate::lower::algebra::terms;
use crate::lower::analysis;
use crate::lower::analysis::Functions;
use crate::lower::analysis::derivative::{By, Change};
use crate::lower::draft::Draft;
use crate::term::{Form, Head, Name, Pieces, Side, Stem, Term};

/// Steps along a chain of such symbols.
const LONGEST_CHAIN: usize = 8;

/// A symbol that is a function while it is differentiated.
pub struct Dependent {
    symbol: SymbolId,
    function: SymbolId,
    /// The function's first arguments; any others are the symbol's indices.
    arity: usize,
}

/// A first derivative of a lone name.
struct Rate {
    of: Name,
    operand: Term,
    variable: Term,
    /// The sum over the variable's index that it stands in.
    sum: Option<Term>,
}

fn rates_in(side: &Side) -> Vec<Rate> {
    let (mut rates, mut sum) = (Vec::new(), None);
    side.term.each_tail(|tail| match (tail[0].form(), tail[0].children()) {
        (Form::Series, [operator, _])
            if operator.is_mark(Mark::Sum) && index_of(operator).is_some() =>
        {
            sum = Some(operator.clone())
        }
        (Form::Derivative { follows: false, .. }, [operand, variable])
            if let Some(of) = Name::of(operand) =>
        {
            let sum = sum
                .clone()
                .filter(|sum| index_of(sum).is_some_and(|index| variable.mentions(&index)));
            rates.push(Rate { of, operand: operand.clone(), variable: variable.clone(), sum });
        }
        _ => {}
    });
    rates
}

/// Puts functions in place of the symbols that depend on the variable.
pub fn let_depend(env: &Env, out: &mut Draft, body: &mut Id, by: &By) -> Read<Vec<Dependent>> {
    if !env.scope.is_open() {
        return Ok(Vec::new());
    }
    match chain(env, &mut out.infer) {
        Some(rates) => depend_along(env, out, &rates, body, by),
        None => Ok(depend_directly(env, &mut out.infer, &mut out.functions, body, by)),
    }
}

/// A symbol that is differentiated is a function, as is one that the text calls so, and so may be
/// all those of an operand that does not show the variable. A partial derivative holds others fixed.
fn depend_directly(
    env: &Env,
    infer: &mut Inference,
    functions: &mut Functions,
    body: &mut Id,
    by: &By,
) -> Vec<Dependent> {
    let variable = &by.variable;
    let (stems, used) = (differentiated_stems(env.link), infer.arena.symbols_in(&[*body]));
    let is_hidden = !used.contains(&variable.symbol);
    let own = infer.symbols().iter().find(|it| *it.1 == variable.symbol);
    let own = own.map(|it| it.0.stem).filter(|_| !env.link.has_mark(Mark::Partial));
    let is_said = |name: &Name| {
        own.is_some_and(|own| env.opinion(name).is_some_and(|it| it.variables.contains(&own)))
    };
    let depends = |(name, symbol): (&Name, &SymbolId)| {
        let is_index = matches!(infer.arena.symbol(*symbol).domain, Domain::Integer(..));
        let is_value = !name.sup.ends_with("()") && !is_index && *symbol != variable.symbol;
        (is_value
            && used.contains(symbol)
            && (is_hidden || stems.contains(&name.stem) || is_said(name)))
        .then_some(*symbol)
    };
    let mut symbols: Vec<_> = infer.symbols().iter().filter_map(depends).collect();
    symbols.sort();
    if is_hidden || !symbols.is_empty() {
        infer.doubt("what is differentiated is not written out as a function of the variable");
    }
    let point = Variable { entry: None, ..variable.clone() }.value(&mut infer.arena);

    let role = match &by.change {
        Change::Named(local, _) => local.name.to_string(),
        _ => infer.arena.symbol(variable.symbol).name.clone(),
    };
    symbols
        .into_iter()
        .map(|symbol| depend(&mut infer.arena, functions, body, symbol, &role, &[point]))
        .collect()
}

/// The derivatives on the longer side of a chain rule, which say what depends on what.
fn chain(env: &Env, infer: &mut Inference) -> Option<Vec<Rate>> {
    let [left, right] = &env.link.sides[..] else { return None };
    let (left, right) = (rates_in(left), rates_in(right));
    let is_rerouted =
        |a: &Rate, b: &Rate| a.of == b.of && !env.is_known(&a.of) && a.variable != b.variable;
    let is_chain = left.iter().any(|a| right.iter().any(|b| is_rerouted(a, b)));
    (is_chain && !infer.choices.other("chain rule")).then_some(if left.len() > right.len() {
        left
    } else {
        right
    })
}

fn depend_along(
    env: &Env,
    out: &mut Draft,
    rates: &[Rate],
    body: &mut Id,
    by: &By,
) -> Read<Vec<Dependent>> {
    out.infer.doubt("what is differentiated is not written out as a function of the variable");
    let mut dependents = Vec::new();
    for rate in rates.iter().cycle().take(rates.len() * LONGEST_CHAIN) {
        let value = terms::expression(env, out, &rate.operand)?.id;
        let Op::Symbol(symbol, _) = *out.infer.arena.op(value) else { continue };
        let is_stand_in = out.infer.arena.symbol(symbol).hidden;
        if symbol == by.variable.symbol || is_stand_in || !mentions(&out.infer.arena, *body, symbol)
        {
            continue;
        }
        let (mut arguments, mut names) = (Vec::new(), Vec::new());
        for own in rates.iter().filter(|other| other.of == rate.of) {
            let name = format!("`{}`", own.variable);
            if !names.contains(&name) {
                arguments.push(match &own.sum {
                    Some(sum) => all_members(env, out, &own.variable, sum, by)?,
                    None => terms::expression(env, out, &own.variable)?.id,
                });
                names.push(name);
            }
        }
        out.infer.choices.say(format!("`{}` is any function of {}", rate.of, names.join(", ")));
        let is_shown = |stem: &Stem| env.link.sides.iter().any(|it| it.term.mentions(stem));
        let variables = env.opinion(&rate.of).map(|it| it.variables.clone());
        let other = variables.into_iter().flatten().find(|it| !is_shown(it));
        let fixed =
            other.map(|it| Proviso::Assumed(Assumption::has(Name::bare(it), Property::Constant)));
        dependents.push(depend(
            &mut out.infer.arena,
            &mut out.functions,
            body,
            symbol,
            "chain",
            &arguments,
        ));
        *body = out.infer.granted(Provided::new(*body, fixed));
    }
    Ok(dependents)
}

/// The same `role` gives the same function throughout the link.
fn depend(
    arena: &mut Arena,
    functions: &mut Functions,
    body: &mut Id,
    symbol: SymbolId,
    role: &str,
    point: &[Id],
) -> Dependent {
    let Symbol { domain, shape, .. } = *arena.symbol(symbol);
    let function = analysis::companion(arena, functions, symbol, role, domain, shape);
    *body = replace_members(arena, *body, symbol, |arena, indices| {
        let arguments = [point, indices].concat();
        arena.make(Op::Apply(Application { function, arguments, directions: Vec::new() }))
    });
    Dependent { symbol, function, arity: point.len() }
}

/// Puts the symbols back for the functions' own values.
pub fn release(arena: &mut Arena, body: Id, dependents: &[Dependent]) -> Id {
    if dependents.is_empty() {
        return body;
    }
    arena.rewrite(body, |arena, op| {
        let Op::Apply(call) = op else { return None };
        let own = dependents.iter().find(|own| own.function == call.function)?;
        let indices = call.arguments[own.arity..].to_vec();
        call.directions.is_empty().then(|| arena.make(Op::Symbol(own.symbol, indices)))
    })
}

/// The stems of the names that a derivative of the link takes by themselves, and of their
/// wholes.
fn differentiated_stems(link: &WholeLink) -> Vec<Stem> {
    let mut stems = Vec::new();
    link.scan(|tail| {
        let operand = match (tail[0].form(), tail[0].children()) {
            (Form::Derivative { .. }, [operand, ..]) => operand,
            (Form::Nabla, [operator, operand]) if !operator.unscripted().1.is_empty() => operand,
            _ => return,
        };
        stems.extend(Head::of(operand).into_iter().flat_map(|head| head.stem.containers()));
    });
    stems
}

/// `Σₖ sin(zₖ + k)`: one number, on which each `zₖ` has an effect of its own.
fn all_members(env: &Env, out: &mut Draft, member: &Term, sum: &Term, by: &By) -> Read {
    let span = member.span();
    let Some(Stem::Letter(letter)) = index_of(sum) else { return Err(env.unreadable(span)) };
    let index = Stem::Letter(letter).term(span);
    let phase =
        [member.clone(), Term::sign(Operator::Plus, span), index.clone()].joined().bracketed(span);
    let wave = Term::new(Form::Apply, [Stem::Word("sin".into()).term(span), phase], span);
    let total = Term::new(Form::Series, [sum.clone(), wave], span);
    // Under another index no member is the one that a stand-in has replaced.
    let other = Stem::Letter(Letter { font: Font::Renamed, ..letter });
    let total = terms::scalar(env, out, &total.renamed(&Stem::Letter(letter), &other))?;
    let (Change::Named(_, value) | Change::Part(value)) = by.change else { return Ok(total) };
    let (own, written) =
        (by.variable.value(&mut out.infer.arena), terms::scalar(env, out, member)?);
    if ![own, value].contains(&written) || !out.infer.arena.is_scalar(value) {
        return Ok(total);
    }
    let (index, arena) = (terms::scalar(env, out, &index)?, &mut out.infer.arena);
    Ok(formula!(arena, add(total, sub(sin(add(own, index)), sin(add(value, index))))))
}

fn index_of(sum: &Term) -> Option<Stem> {
    Some(Head::of(sum.unscripted().1.pieces().first()?)?.stem)
}
