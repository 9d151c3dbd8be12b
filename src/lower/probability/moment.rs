//! Expectations, variances and covariances, and what each averages over.

use crate::alphabet::{Delimiter, Font, Separator, Sign};
use crate::calculus::{Averaging, Source, Variable, formula, hidden_symbol, mentions};
use crate::expr::{Domain, Id, Op, SymbolId};
use crate::infer::choices::Choices;
use crate::infer::shapes::Typed;
use crate::infer::{Env, FaultKind, Inference, Read};
use crate::lower::algebra::{powers, terms};
use crate::lower::analysis::variable::{Bound, key_of, locals_of};
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::symbols;
use crate::lower::probability::Chance;
use crate::lower::probability::law::Law;
use crate::lower::probability::{density_letters, law, random};
use crate::syntax::Span;
use crate::term::statistics::Moment;
use crate::term::{Call, Head, Name, Pieces, Stem, Term, statistics};

/// What one operator averages over.
enum Over {
    Law(Law),
    /// The random variables of the scope, with the values that some are given.
    Random(Averaging, Vec<(SymbolId, Id)>),
}

/// What stands before a bar or a semicolon, and the items after it.
fn split_condition(term: &Term) -> (&Term, Term) {
    let call = Call::around(term);
    (call.subject(), Term::listed(call.conditions().into_iter().cloned()))
}

pub fn moment(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let moment = Moment::named(&head.stem)?;
    let call = Call::at(rest);
    if call.is_none() && matches!(moment, Moment::Correlation | Moment::Deviation) {
        return None;
    }
    if !statistics::is_unmistakable(head)
        && !is_meant_as_moment(env, &mut out.infer, moment, head, call)
    {
        return None;
    }
    if rest.first().is_none_or(|next| next.operator().is_some()) {
        return Some(Err(env.unreadable(head.span)));
    }
    Some(match call.filter(|call| !reaches_past(&mut out.infer.choices, call, &rest[1..])) {
        Some(call) => averaged(env, out, moment, head.sub, call.inside, head.span.join(call.span))
            .and_then(|value| {
                symbols::finish_call(
                    env,
                    out,
                    Typed::new(value, head.span),
                    head.sup,
                    Some(call),
                    rest,
                )
            }),
        None => {
            let row = *rest;
            let is_next = |&at: &usize| {
                statistics::is_moment(&row[at]) && !statistics::is_moment(&row[at - 1])
            };
            let end = (1..row.len()).find(is_next).unwrap_or(row.len());
            let end = end - usize::from(row[end - 1].operator().is_some());
            *rest = &row[end..];
            let span = head.span.join(row[..end].span());
            averaged(env, out, moment, head.sub, &row[..end].joined(), span)
                .and_then(|value| powers::superscript(env, out, Typed::new(value, span), head.sup))
        }
    })
}

/// A plain `E` or `V` may also be a matrix, or a function like an energy.
fn is_meant_as_moment(
    env: &Env,
    infer: &mut Inference,
    moment: Moment,
    head: &Head,
    call: Option<Call>,
) -> bool {
    let Some(call) = call else {
        return moment == Moment::Mean && law::is_law(env, head.sub) && !head.sub.is_empty();
    };
    let is_double_struck =
        head.stem.letter().is_some_and(|letter| letter.font == Font::DoubleStruck);
    if head.sup.iter().any(Term::is_transpose)
        || (moment == Moment::Mean && call.subjects().len() > 1)
    {
        return false;
    }
    let is_usual =
        moment == Moment::Mean && call.delimiter == Delimiter::Square && !head.stem.is_heavy();
    if !env.scope.is_open() || is_double_struck || is_usual {
        return true;
    }
    let is_likely =
        call.delimiter != Delimiter::Round || (moment == Moment::Mean && !head.stem.is_heavy());
    infer.choices.other(&format!("operator {}", Name::bare(head.stem))) != is_likely
}

/// `E(x - m)^2` and `E(x - m)(x - m)^T` often mean the mean of the whole product.
fn reaches_past(choices: &mut Choices, call: &Call, after: &[Term]) -> bool {
    let goes_on = !call.sup.is_empty()
        || Call::at(after).is_some_and(|next| next.delimiter == Delimiter::Round);
    let groups = call.delimiter == Delimiter::Round
        && call.inside.terms().iter().count() > 1
        && !call.inside.has_separator();
    let reaches = goes_on && groups && choices.other("reach of an expectation");
    if reaches {
        choices.say("an expectation takes the whole product that its bracket starts".into());
    }
    reaches
}

pub fn averaged(
    env: &Env,
    out: &mut Draft,
    moment: Moment,
    sub: &Term,
    inside: &Term,
    span: Span,
) -> Read {
    let is_unsaid = sub.is_empty() && random::infers_randomness(env.scope);
    let implied = is_unsaid
        .then(|| density_letters::implied_density(env, &mut out.infer, inside, span))
        .flatten();
    let (sub, inside) = implied.as_ref().map_or((sub, inside), |(law, operand)| (law, operand));
    if implied.is_some() {
        out.infer.doubt(format!("{} does not name its distribution", env.quote(span)));
    }
    let (operands, condition) = split_condition(inside);
    let operands: Vec<_> = operands.split(Separator::Comma).iter().collect();
    if operands.len() > 1 + usize::from(matches!(moment, Moment::Covariance | Moment::Correlation))
    {
        return Err(env.unreadable(span));
    }
    let (over, values) = averaged_over(env, out, sub, &condition, &operands, span)?;
    let (first, second) = (values[0], values[values.len() - 1]);
    if moment == Moment::Mean {
        return average(env, out, &over, first.id, span);
    }
    let covariance = covariance_of(env, out, &over, [first, second], span)?;
    if moment == Moment::Covariance {
        return Ok(covariance);
    }
    if !out.infer.arena.is_scalar(covariance) {
        return env.computed(Err("it is read only of scalars".into()), span);
    }
    if moment == Moment::Deviation {
        return Ok(out.infer.arena.sqrt(covariance));
    }
    let own = covariance_of(env, out, &over, [first; 2], span)?;
    let other = covariance_of(env, out, &over, [second; 2], span)?;
    let arena = &mut out.infer.arena;
    Ok(formula!(arena, div(covariance, sqrt(mul(own, other)))))
}

fn covariance_of(env: &Env, out: &mut Draft, over: &Over, values: [Typed; 2], span: Span) -> Read {
    let [first, second] = values;
    if let Some(&wide) = values.iter().find(|value| !out.infer.shape(value.id).is_column()) {
        let reason =
            format!("a covariance is of scalars or columns, but {}", out.infer.describe(env, wide));
        return Err(env.fault(
            if env.scope.is_open() { FaultKind::Shape } else { FaultKind::Unsupported },
            wide.span,
            reason,
        ));
    }
    let mean = average(env, out, over, first.id, span)?;
    let other_mean = average(env, out, over, second.id, span)?;
    let [product, of_means] = [(first.id, second.id), (mean, other_mean)].map(|(a, b)| {
        let transposed = out.infer.arena.transpose(b);
        out.infer.arena.mul(a, transposed)
    });
    let mean_product = average(env, out, over, product, span)?;
    Ok(out.infer.arena.sub(mean_product, of_means))
}

/// In a document a distribution that cannot be read, or that the operands do not show a
/// dependence on, is just a name for some distribution.
fn averaged_over(
    env: &Env,
    out: &mut Draft,
    sub: &Term,
    condition: &Term,
    operands: &[&Term],
    span: Span,
) -> Read<(Over, Vec<Typed>)> {
    let is_law = !sub.is_empty() && law::is_law(env, sub);
    // A bare `E_q` may be over more variables than any one `q(…)` of the link shows.
    let is_vague = is_law
        && env.scope.is_open()
        && Name::of(sub).is_some()
        && out.infer.choices.other("bare distributions");
    if is_law && !is_vague && (condition.is_empty() || !env.scope.is_open()) {
        match law::law(env, out, sub, Term::none()) {
            Ok(law) if law.variables.iter().any(|it| is_named_in(condition, it)) => {
                return env.computed(Err("its condition changes the distribution".into()), span);
            }
            Ok(law) => {
                let values =
                    values_of(&env.binding(locals_of(&law.variables)), out, operands, span)?;
                let is_used = |symbol| {
                    values.iter().any(|value| mentions(&out.infer.arena, value.id, symbol))
                };
                if law.variables.iter().any(|bound| is_used(bound.variable.symbol))
                    || !(env.scope.is_open() || law.is_anonymous())
                {
                    return Ok((Over::Law(law), values));
                }
                if !env.scope.is_open() {
                    return over_evident_variable(
                        env,
                        &mut out.infer,
                        &mut out.chance,
                        &law,
                        values,
                        span,
                    );
                }
            }
            Err(fault)
                if fault.kind == FaultKind::Shape
                    || !(env.scope.is_open() || Name::of(sub).is_some()) =>
            {
                return Err(fault);
            }
            Err(_) => {}
        }
    }
    let values = values_of(env, out, operands, span)?;
    let (names, given) =
        if is_law { (Term::none(), Term::none().clone()) } else { split_condition(sub) };
    let mut averaging = Averaging {
        law: if is_law { sub.to_string() } else { String::new() },
        ..Averaging::default()
    };
    averaging.over.extend(names.list().iter().map(|it| source(env, out, it)));
    let mut pins = Vec::new();
    for item in given.list().iter().chain(condition.list()) {
        pins.extend(condition_on(env, out, item, &mut averaging)?);
    }
    out.chance.subscripts.push((averaging.clone(), sub.clone()));
    Ok((Over::Random(averaging, pins), values))
}

/// The variable of `E_{N(m, S)}[…]` is the one symbol of its shape that is no parameter.
fn over_evident_variable(
    env: &Env,
    infer: &mut Inference,
    chance: &mut Chance,
    law: &Law,
    values: Vec<Typed>,
    span: Span,
) -> Read<(Over, Vec<Typed>)> {
    let own = law.variables[0].variable.value(&mut infer.arena);
    let (shape, parameters) = (infer.shape(own), infer.arena.symbols_in(&[law.density]));
    let used = infer.arena.symbols_in(&values.iter().map(|value| value.id).collect::<Vec<_>>());
    let mut candidates = used.difference(&parameters).filter(|&&symbol| {
        let symbol = infer.arena.symbol(symbol);
        symbol.family.is_empty()
            && (symbol.shape == shape
                || (symbol.shape.is_column() && !symbol.shape.is_scalar() && !shape.is_scalar()))
    });
    let (Some(&symbol), None) = (candidates.next(), candidates.next()) else {
        return env.computed(Err("it does not say which symbol has the distribution".into()), span);
    };
    let key = infer.arena.symbol(symbol).name.clone();
    infer.choices.say(format!("the distribution under an expectation is that of `{key}`"));
    let bound = Bound { variable: Variable::whole(symbol), power: None, local: None, key };
    Ok((Over::Law(law::moved_to(env, infer, chance, law, &[bound], span)?), values))
}

fn values_of(env: &Env, out: &mut Draft, operands: &[&Term], span: Span) -> Read<Vec<Typed>> {
    let read = |row: &&Term| {
        let value = terms::inner(env, out, row, span)?;
        let id = if out.infer.shape(value.id).is_scalar() {
            out.infer.as_scalar(env, value, "")?
        } else {
            value.id
        };
        Ok(Typed::new(id, value.span))
    };
    operands.iter().map(read).collect()
}

/// What one item of a subscript or a condition names.
pub fn source(env: &Env, out: &mut Draft, item: &Term) -> Source {
    let value = Name::of(item).and_then(|_| terms::expression(env, out, item).ok());
    match value.map(|value| out.infer.arena.op(value.id)) {
        Some(Op::Symbol(symbol, indices)) if indices.is_empty() => Source::Symbol(*symbol),
        _ => label(&mut out.chance, item),
    }
}

fn label(chance: &mut Chance, item: &Term) -> Source {
    let key = key_of(item);
    chance.labels.insert(key.clone(), item.clone());
    Source::Label(key)
}

fn is_named_in(term: &Term, variable: &Bound) -> bool {
    term.any(&mut |it| Name::of(it).is_some() && key_of(it) == variable.key)
}

/// Adds one item of a condition. For `X = x`, returns the symbol and its value.
fn condition_on(
    env: &Env,
    out: &mut Draft,
    item: &Term,
    averaging: &mut Averaging,
) -> Read<Option<(SymbolId, Id)>> {
    let event = item.sides_of(Sign::Equal);
    let event =
        event.and_then(|(name, value)| Some((name, terms::expression(env, out, value).ok()?)));
    let Some((name, value)) = event else {
        // A label is the same at every value of the names in it.
        let is_bound = |head: &Head| env.local(&head.name(head.sup)).is_some();
        if item.has_relation() && item.free_names().iter().any(is_bound) {
            return env.computed(Err("its condition moves with a variable".into()), item.span());
        }
        averaging.given.insert(source(env, out, item));
        return Ok(None);
    };
    if let Source::Symbol(symbol) = source(env, out, name)
        && random::may_be_random(env, out, symbol)
        && !mentions(&out.infer.arena, value.id, symbol)
        && let own = Typed::new(out.infer.arena.value_of(symbol), name.span())
        && let Ok((_, value)) = out.infer.conform(env, own, value, "")
    {
        averaging.given.insert(Source::Symbol(symbol));
        return Ok(Some((symbol, value)));
    }
    // A hidden symbol stands for what is no plain variable.
    let (written, shape) = (key_of(name), out.infer.shape(value.id));
    let key = Name::bare(Stem::Word(format!("{written} as {shape:?}").into()));
    let symbol = out.infer.symbol_for(key, |arena| hidden_symbol(arena, Domain::Real, shape));
    averaging.given.extend([label(&mut out.chance, name), Source::Symbol(symbol)]);
    Ok(Some((symbol, value.id)))
}

fn average(env: &Env, out: &mut Draft, over: &Over, body: Id, span: Span) -> Read {
    match over {
        Over::Law(law) => law::expectation(
            env,
            &mut out.infer,
            &mut out.functions,
            &mut out.chance,
            law,
            body,
            span,
        ),
        Over::Random(averaging, pins) => {
            let mean = random::over_random(env, out, averaging, body, span)?;
            let (worlds, arena) = (&mut out.chance.worlds, &mut out.infer.arena);
            Ok(pins
                .iter()
                .fold(mean, |mean, &(symbol, value)| worlds.pin(arena, mean, symbol, value)))
        }
    }
}
