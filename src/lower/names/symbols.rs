//! Names that the scope or a local explains: symbols, sizes and definitions.

use std::sync::Arc;

use crate::alphabet::{Delimiter, Mark};
use crate::expr::{Application, Id, Op};
use crate::infer::entry::{CallFit, Fit};
use crate::infer::shapes::Typed;
use crate::infer::{Binding, Entry, Env, Inference, Read, Scope};
use crate::lower::algebra::{powers, terms};
use crate::lower::analysis::applied;
use crate::lower::analysis::derivative;
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::{indices, kinds, unfolding};
use crate::lower::operators::fields;
use crate::source::Values;
use crate::term::{Call, Head, Name, Offset, Pieces, Term, scripts};

/// The head's value with its scripts and arguments applied, if anything explains it.
pub fn declared(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let is_own = |name: &Name| name.stem == head.stem;
    let is_bound = env.locals.iter().any(|it| is_own(&it.name))
        || out.infer.guessed.free_indices.iter().any(|it| is_own(&it.0));
    (is_bound
        || env.scope.entries_of(&head.stem).next().is_some()
        || env.scope.size(&head.name(&[])).is_some())
    .then_some(())?;
    let call = Call::at(rest);
    let resolved =
        env.scope.resolve(head, call).or_else(|| density_elsewhere(env.scope, head, call?));
    let is_call = resolved.as_ref().is_some_and(|(_, fit)| fit.call != CallFit::None);
    let longest_label = resolved.as_ref().map_or(0, |(_, fit)| head.sup.len() - fit.power.len());
    let local = (longest_label..=head.sup.len())
        .rev()
        .find_map(|length| Some((env.local(&head.name(&head.sup[..length]))?, length)));
    if let Some((at, length)) = local.filter(|_| !is_call) {
        out.unfolded.note_read(env, &env.locals[at]);
        return Some(powers::superscript(
            env,
            out,
            Typed::new(env.locals[at].value, head.span),
            &head.sup[length..],
        ));
    }
    let name = head.name(&[]);
    if env.scope.size(&name).is_some() && (resolved.is_none() || env.prefers_sizes) {
        let size = kinds::named_dim(env, out, &name).map(|dim| out.infer.arena.size_value(dim));
        return Some(size.and_then(|size| {
            powers::superscript(env, out, Typed::new(size, head.span), head.sup)
        }));
    }
    if let Some((entry, fit)) = resolved {
        if entry.name.sup == "-"
            && !fit.power.is_empty()
            && let Some(value) = inverse_transpose(env, out, head)
        {
            return Some(value);
        }
        return Some(use_entry(env, out, &entry, head, &fit, rest));
    }
    let index = (0..=head.sup.len())
        .rev()
        .find_map(|length| Some((out.infer.used_index(&head.name(&head.sup[..length]))?, length)));
    match index {
        Some((value, length)) => {
            Some(powers::superscript(env, out, Typed::new(value, head.span), &head.sup[length..]))
        }
        None => root_of_square(env, out, head).or_else(|| inverse_of_inverse(env, out, head)),
    }
}

/// The one defined density that `q(y)` can mean, where `q(x)` is what was defined. An argument
/// that some definition of `q` names in another place makes it another density.
fn density_elsewhere<'n>(
    scope: &Scope,
    head: &Head<'n>,
    call: Call,
) -> Option<(Arc<Entry>, Fit<'n>)> {
    (head.stem.is_probability() && !scope.is_open()).then_some(())?;
    let entries = || scope.entries_of(&head.stem);
    let mut fits =
        entries().filter_map(|entry| Some((entry, entry.fit(head, Some(call), |_| false)?)));
    let (entry, fit) = fits.next().filter(|_| fits.next().is_none())?;
    let named: Vec<_> = entries()
        .filter_map(|entry| entry.parameters())
        .flat_map(|call| call.arguments())
        .filter_map(Name::of)
        .collect();
    let mut pairs = entry.parameters()?.arguments().into_iter().zip(call.arguments());
    let is_moved = |(parameter, argument)| {
        Name::of(argument)
            .is_some_and(|name| named.contains(&name) && Name::of(parameter) != Some(name))
    };
    (!pairs.any(is_moved)).then(|| (entry.clone(), fit))
}

/// `P^{-\top}` where `P` is known as well as `P^-`, unless this reading transposes the latter.
fn inverse_transpose(env: &Env, out: &mut Draft, head: &Head) -> Option<Read> {
    let plain = Head { sup: &[], ..*head };
    env.scope.resolve(&plain, None).filter(|(entry, _)| !env.is_unfolding(entry))?;
    let written = env.quote(head.span);
    if out.infer.choices.other("minus before a transpose") {
        out.infer.choices.say(format!("the minus of {written} belongs to the name"));
        return None;
    }
    out.infer.choices.say(format!("{written} is the transpose of an inverse"));
    let value = declared(env, out, &plain, &mut &[][..])?;
    Some(
        value.and_then(|value| {
            powers::superscript(env, out, Typed::new(value, head.span), head.sup)
        }),
    )
}

/// `\sigma` and `\sigma^4`, where only `\sigma^2` is known.
fn root_of_square(env: &Env, out: &mut Draft, head: &Head) -> Option<Read> {
    let two = [Term::number(2, head.span)];
    let squared = Head { sup: &two, ..*head };
    let is_known = env.local(&squared.name(&two)).is_some()
        || env.scope.resolve(&squared, None).is_some_and(|(entry, _)| !env.is_unfolding(&entry));
    if !is_known || (env.scope.is_open() && env.label_length(head) > 0) {
        return None;
    }
    let square = declared(env, out, &squared, &mut &[][..])?;
    Some(square.and_then(|square| {
        let square = out.infer.as_scalar(
            env,
            Typed::new(square, head.span),
            "only a scalar is known by its square",
        )?;
        let exponent = if head.sup.is_empty() {
            out.infer.arena.integer(1)
        } else {
            terms::scalar(env, out, &head.sup.joined())?
        };
        let half = out.infer.arena.fraction(1, 2);
        let exponent = out.infer.arena.mul(half, exponent);
        powers::raise(env, &mut out.infer, Typed::new(square, head.span), exponent)
    }))
}

/// `S`, where only `S^{-1}` is known.
fn inverse_of_inverse(env: &Env, out: &mut Draft, head: &Head) -> Option<Read> {
    let minus_one = Offset { from: None, by: -1 }.term(head.span);
    let inverted = Head { sup: minus_one.factors(), ..*head };
    let (entry, _) = env.scope.resolve(&inverted, None)?;
    (!env.scope.is_open() && !env.is_unfolding(&entry)).then_some(())?;
    let inverse = declared(env, out, &inverted, &mut &[][..])?;
    let value = inverse
        .and_then(|inverse| powers::invert(env, &mut out.infer, Typed::new(inverse, head.span)));
    Some(
        value.and_then(|value| {
            powers::superscript(env, out, Typed::new(value, head.span), head.sup)
        }),
    )
}

fn use_entry(
    env: &Env,
    out: &mut Draft,
    entry: &Arc<Entry>,
    head: &Head,
    fit: &Fit,
    rest: Cursor,
) -> Read {
    let mut call = Call::at(rest).filter(|_| fit.call != CallFit::None);
    if let Some(value) = call.and_then(|call| applied::operator(env, out, entry, fit, &call)) {
        *rest = &rest[1..];
        return value;
    }
    let (order, marks) = scripts::marked_order(fit.power);
    if call.is_some() && marks == 0 && fit.power.raised().is_some() {
        return Err(env.unreadable(head.span));
    }
    if call.is_some() && marks > 0 && entry.verbatim {
        let message = format!("`{}` is one value, and gives no derivative", entry.spelling);
        return Err(env.unsupported(head.span, message));
    }
    let arguments = match call {
        Some(call) if fit.call == CallFit::ByPosition || marks > 0 => {
            Some(arguments(env, out, &call)?)
        }
        _ => None,
    };
    let mut power = fit.power;
    let value = match arguments.as_deref() {
        Some(&[argument]) if marks > 0 && out.infer.arena.is_scalar(argument) => {
            power = &power[marks..];
            derivative::primed(env, out, order, argument, head.span, &mut |out, at| {
                instance(env, out, entry, fit, Some(&[at]), head)
            })?
        }
        arguments => instance(env, out, entry, fit, arguments, head)?,
    };
    // A defined `L` may be written `L(w)`, to show what it depends on.
    if call.is_none()
        && entry.definition().is_some()
        && let Some(shown) =
            Call::at(rest).filter(|call| shows_dependence(env, &out.infer, value, call))
    {
        // It has no parameters, so it cannot be taken at a number, or at two points.
        let arguments = shown.arguments();
        let is_loose = arguments.len() > 1;
        if is_loose
            && (arguments.iter().any(|it| it.is_number())
                || !out.unfolded.is_shown_alike(entry.name, shown.inside))
        {
            let message = format!("`{}` is defined without these arguments", entry.spelling);
            return Err(env.unsupported(head.span.join(shown.span), message));
        }
        call = Some(shown);
    }
    if !env.scope.is_open() && is_undeclared_label(env, &mut out.infer, value, power) {
        return Err(env.undeclared(head));
    }
    out.infer.remember_container(env, &entry.name, value);
    finish_call(env, out, Typed::new(value, head.span), power, call, rest)
}

/// Applies the power on a name, then takes its bracket and applies the scripts on that.
pub fn finish_call(
    env: &Env,
    out: &mut Draft,
    value: Typed,
    power: &[Term],
    call: Option<Call>,
    rest: Cursor,
) -> Read {
    let Some(call) = call else { return powers::superscript(env, out, value, power) };
    *rest = &rest[1..];
    let span = value.span.join(call.span);
    if power.whole_number() == Some(-1) && out.infer.arena.is_scalar(value.id) {
        return Err(
            env.unsupported(span, format!("{} may be an inverse function", env.quote(span)))
        );
    }
    let value = powers::superscript(env, out, Typed::new(value.id, span), power)?;
    powers::scripts(env, out, Typed::new(value, span), call.sub, call.sup)
}

fn is_undeclared_label(env: &Env, infer: &mut Inference, value: Id, power: &[Term]) -> bool {
    let is_unknown_word = matches!(power, [only] if only.stem().is_some_and(|stem| stem.word().is_some() && !env.is_known(&Name::bare(stem))));
    is_unknown_word
        || power.first().is_some_and(|node| {
            (node.is_mark(Mark::Star)
                && !infer.arena.is_complex(value)
                && !infer.expects_complex(env))
                || (node.is_mark(Mark::Prime) && infer.shape(value).is_scalar())
        })
}

fn shows_dependence(env: &Env, infer: &Inference, value: Id, call: &Call) -> bool {
    let used = infer.arena.symbols_in(&[value]);
    let is_used = |argument: &Term| {
        Name::of(argument)
            .and_then(|name| infer.symbols().get(&name))
            .is_some_and(|symbol| used.contains(symbol))
    };
    let arguments = call.arguments();
    call.delimiter == Delimiter::Round
        && call.sup.is_empty()
        && (arguments.iter().all(|argument| is_used(argument))
            || (arguments.len() > 1 && env.scope.is_open()))
}

pub fn arguments(env: &Env, out: &mut Draft, call: &Call) -> Read<Vec<Id>> {
    call.arguments()
        .into_iter()
        .map(|argument| Ok(terms::inner(env, out, argument, call.span)?.id))
        .collect()
}

/// The entry at a use's indices and, if they are to be substituted, its arguments.
fn instance(
    env: &Env,
    out: &mut Draft,
    entry: &Arc<Entry>,
    fit: &Fit,
    arguments: Option<&[Id]>,
    head: &Head,
) -> Read {
    let span = head.span;
    let kind = match &entry.binding {
        Binding::Definition(definition) => {
            return unfolding::unfold(env, out, entry, definition, fit, arguments, head);
        }
        Binding::Symbol(kind) => kind,
    };
    if kind.values == Values::Subset {
        let message = format!(
            "the set `{}` is read only under a sum or a maximum, or between bars",
            entry.spelling
        );
        return Err(env.unsupported(span, message));
    }
    let symbol = kinds::declared_symbol(env, out, entry, kind)?;
    let mut indices = Vec::new();
    for (at, (_, written)) in fit.indices.iter().enumerate() {
        let (first, last) = out
            .infer
            .arena
            .symbol(symbol)
            .family
            .get(at)
            .copied()
            .map_or_else(|| kinds::family_range(env, out, entry, kind, at), Ok)?;
        indices.push(indices::index_within(env, out, written, first, last, span)?);
    }
    if kind.values == Values::Field && arguments.is_none() {
        return fields::value(env, out, symbol, &indices, span);
    }
    Ok(out.infer.arena.make(match arguments {
        Some(arguments) => Op::Apply(Application {
            function: symbol,
            arguments: [arguments, &indices].concat(),
            directions: Vec::new(),
        }),
        None => Op::Symbol(symbol, indices),
    }))
}
