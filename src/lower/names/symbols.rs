//! Names that the scope or a local explains: symbols, sizes and definitions.

use std::sync::Arc;

use crate::alphabet::{Delimiter, Mark};
use crate::expr::{Application, Id, Op};
use crate::infer::entry::{CallFit, Fit};
use crate::infer::shapes::Typed;
use crate::infer::{Binding, Entry, Inference, Read, Scope};
use crate::lower::algebra::{powers, terms};
use crate::lower::analysis::applied;
use crate::lower::analysis::derivative;
use crate::lower::context::{Cursor, Lowering};
use crate::lower::names::{indices, kinds, unfolding};
use crate::lower::operators::fields;
use crate::source::Values;
use crate::term::{Call, Head, Name, Offset, Pieces, Term, scripts};

/// The head's value with its scripts and arguments applied, if anything explains it.
pub fn declared(cx: &mut Lowering, head: &Head, rest: Cursor) -> Option<Read> {
    let is_own = |name: &Name| name.stem == head.stem;
    let is_bound = cx.infer.bindings.locals.iter().any(|it| is_own(&it.name))
        || cx.infer.guessed.free_indices.iter().any(|it| is_own(&it.0));
    (is_bound
        || cx.scope.entries_of(&head.stem).next().is_some()
        || cx.scope.size(&head.name(&[])).is_some())
    .then_some(())?;
    let call = Call::at(rest);
    let resolved =
        cx.scope.resolve(head, call).or_else(|| density_elsewhere(cx.scope, head, call?));
    let is_call = resolved.as_ref().is_some_and(|(_, fit)| fit.call != CallFit::None);
    let longest_label = resolved.as_ref().map_or(0, |(_, fit)| head.sup.len() - fit.power.len());
    let local = (longest_label..=head.sup.len()).rev().find_map(|length| {
        Some((cx.infer.bindings.local(&head.name(&head.sup[..length]))?, length))
    });
    if let Some((at, length)) = local.filter(|_| !is_call) {
        cx.infer.bindings.locals[at].used = true;
        return Some(powers::superscript(
            cx,
            Typed::new(cx.infer.bindings.locals[at].value, head.span),
            &head.sup[length..],
        ));
    }
    let name = head.name(&[]);
    if cx.scope.size(&name).is_some() && (resolved.is_none() || cx.infer.sizes.preferred) {
        let size = kinds::named_dim(cx, &name).map(|dim| cx.infer.arena.size_value(dim));
        return Some(
            size.and_then(|size| powers::superscript(cx, Typed::new(size, head.span), head.sup)),
        );
    }
    if let Some((entry, fit)) = resolved {
        if entry.name.sup == "-"
            && !fit.power.is_empty()
            && let Some(value) = inverse_transpose(cx, head)
        {
            return Some(value);
        }
        return Some(use_entry(cx, &entry, head, &fit, rest));
    }
    let index = (0..=head.sup.len())
        .rev()
        .find_map(|length| Some((cx.infer.used_index(&head.name(&head.sup[..length]))?, length)));
    match index {
        Some((value, length)) => {
            Some(powers::superscript(cx, Typed::new(value, head.span), &head.sup[length..]))
        }
        None => root_of_square(cx, head).or_else(|| inverse_of_inverse(cx, head)),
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
fn inverse_transpose(cx: &mut Lowering, head: &Head) -> Option<Read> {
    let plain = Head { sup: &[], ..*head };
    cx.scope.resolve(&plain, None).filter(|(entry, _)| !cx.infer.bindings.is_unfolding(entry))?;
    let written = cx.infer.quote(head.span);
    if cx.infer.choices.other("minus before a transpose") {
        cx.infer.choices.say(format!("the minus of {written} belongs to the name"));
        return None;
    }
    cx.infer.choices.say(format!("{written} is the transpose of an inverse"));
    let value = declared(cx, &plain, &mut &[][..])?;
    Some(value.and_then(|value| powers::superscript(cx, Typed::new(value, head.span), head.sup)))
}

/// `\sigma` and `\sigma^4`, where only `\sigma^2` is known.
fn root_of_square(cx: &mut Lowering, head: &Head) -> Option<Read> {
    let two = [Term::number(2, head.span)];
    let squared = Head { sup: &two, ..*head };
    let is_known = cx.infer.bindings.local(&squared.name(&two)).is_some()
        || cx
            .scope
            .resolve(&squared, None)
            .is_some_and(|(entry, _)| !cx.infer.bindings.is_unfolding(&entry));
    if !is_known || (cx.scope.is_open() && cx.infer.label_length(head) > 0) {
        return None;
    }
    let square = declared(cx, &squared, &mut &[][..])?;
    Some(square.and_then(|square| {
        let square = cx
            .infer
            .as_scalar(Typed::new(square, head.span), "only a scalar is known by its square")?;
        let exponent = if head.sup.is_empty() {
            cx.infer.arena.integer(1)
        } else {
            terms::scalar(cx, &head.sup.joined())?
        };
        let half = cx.infer.arena.fraction(1, 2);
        let exponent = cx.infer.arena.mul(half, exponent);
        powers::raise(&mut cx.infer, Typed::new(square, head.span), exponent)
    }))
}

/// `S`, where only `S^{-1}` is known.
fn inverse_of_inverse(cx: &mut Lowering, head: &Head) -> Option<Read> {
    let minus_one = Offset { from: None, by: -1 }.term(head.span);
    let inverted = Head { sup: minus_one.factors(), ..*head };
    let (entry, _) = cx.scope.resolve(&inverted, None)?;
    (!cx.scope.is_open() && !cx.infer.bindings.is_unfolding(&entry)).then_some(())?;
    let inverse = declared(cx, &inverted, &mut &[][..])?;
    let value =
        inverse.and_then(|inverse| powers::invert(&mut cx.infer, Typed::new(inverse, head.span)));
    Some(value.and_then(|value| powers::superscript(cx, Typed::new(value, head.span), head.sup)))
}

fn use_entry(cx: &mut Lowering, entry: &Arc<Entry>, head: &Head, fit: &Fit, rest: Cursor) -> Read {
    let mut call = Call::at(rest).filter(|_| fit.call != CallFit::None);
    if let Some(value) = call.and_then(|call| applied::operator(cx, entry, fit, &call)) {
        *rest = &rest[1..];
        return value;
    }
    let (order, marks) = scripts::marked_order(fit.power);
    if call.is_some() && marks == 0 && fit.power.raised().is_some() {
        return Err(cx.infer.unreadable(head.span));
    }
    if call.is_some() && marks > 0 && entry.verbatim {
        let message = format!("`{}` is one value, and gives no derivative", entry.spelling);
        return Err(cx.infer.unsupported(head.span, message));
    }
    let arguments = match call {
        Some(call) if fit.call == CallFit::ByPosition || marks > 0 => Some(arguments(cx, &call)?),
        _ => None,
    };
    let mut power = fit.power;
    let value = match arguments.as_deref() {
        Some(&[argument]) if marks > 0 && cx.infer.arena.is_scalar(argument) => {
            power = &power[marks..];
            derivative::primed(cx, order, argument, head.span, &mut |cx, at| {
                instance(cx, entry, fit, Some(&[at]), head)
            })?
        }
        arguments => instance(cx, entry, fit, arguments, head)?,
    };
    // A defined `L` may be written `L(w)`, to show what it depends on.
    if call.is_none()
        && entry.definition().is_some()
        && Call::at(rest).is_some_and(|call| shows_dependence(&cx.infer, value, &call))
    {
        call = Call::at(rest);
    }
    if !cx.scope.is_open() && is_undeclared_label(&mut cx.infer, value, power) {
        return Err(cx.infer.undeclared(head));
    }
    cx.infer.remember_container(&entry.name, value);
    finish_call(cx, Typed::new(value, head.span), power, call, rest)
}

/// Applies the power on a name, then takes its bracket and applies the scripts on that.
pub fn finish_call(
    cx: &mut Lowering,
    value: Typed,
    power: &[Term],
    call: Option<Call>,
    rest: Cursor,
) -> Read {
    let Some(call) = call else { return powers::superscript(cx, value, power) };
    *rest = &rest[1..];
    let span = value.span.join(call.span);
    if power.whole_number() == Some(-1) && cx.infer.arena.is_scalar(value.id) {
        return Err(cx
            .infer
            .unsupported(span, format!("{} may be an inverse function", cx.infer.quote(span))));
    }
    let value = powers::superscript(cx, Typed::new(value.id, span), power)?;
    powers::scripts(cx, Typed::new(value, span), call.sub, call.sup)
}

fn is_undeclared_label(infer: &mut Inference, value: Id, power: &[Term]) -> bool {
    let is_unknown_word = matches!(power, [only] if only.stem().is_some_and(|stem| stem.word().is_some() && !infer.is_known(&Name::bare(stem))));
    is_unknown_word
        || power.first().is_some_and(|node| {
            (node.is_mark(Mark::Star) && !infer.arena.is_complex(value) && !infer.expects_complex())
                || (node.is_mark(Mark::Prime) && infer.shape(value).is_scalar())
        })
}

fn shows_dependence(infer: &Inference, value: Id, call: &Call) -> bool {
    let used = infer.arena.symbols_in(&[value]);
    let is_used = |argument: &Term| {
        Name::of(argument)
            .and_then(|name| infer.bindings.symbols.get(&name))
            .is_some_and(|symbol| used.contains(symbol))
    };
    let arguments = call.arguments();
    call.delimiter == Delimiter::Round
        && call.sup.is_empty()
        && (arguments.iter().all(|argument| is_used(argument))
            || (arguments.len() > 1 && infer.scope.is_open()))
}

pub fn arguments(cx: &mut Lowering, call: &Call) -> Read<Vec<Id>> {
    call.arguments()
        .into_iter()
        .map(|argument| Ok(terms::inner(cx, argument, call.span)?.id))
        .collect()
}

/// The entry at a use's indices and, if they are to be substituted, its arguments.
fn instance(
    cx: &mut Lowering,
    entry: &Arc<Entry>,
    fit: &Fit,
    arguments: Option<&[Id]>,
    head: &Head,
) -> Read {
    let span = head.span;
    let kind = match &entry.binding {
        Binding::Definition(definition) => {
            return unfolding::unfold(cx, entry, definition, fit, arguments, head);
        }
        Binding::Symbol(kind) => kind,
    };
    if kind.values == Values::Subset {
        let message = format!(
            "the set `{}` is read only under a sum or a maximum, or between bars",
            entry.spelling
        );
        return Err(cx.infer.unsupported(span, message));
    }
    let symbol = kinds::declared_symbol(cx, entry, kind)?;
    let mut indices = Vec::new();
    for (at, (_, written)) in fit.indices.iter().enumerate() {
        let (first, last) = cx
            .infer
            .arena
            .symbol(symbol)
            .family
            .get(at)
            .copied()
            .map_or_else(|| kinds::family_range(cx, entry, kind, at), Ok)?;
        indices.push(indices::index_within(cx, written, first, last, span)?);
    }
    if kind.values == Values::Field && arguments.is_none() {
        return fields::value(cx, symbol, &indices, span);
    }
    Ok(cx.infer.arena.make(match arguments {
        Some(arguments) => Op::Apply(Application {
            function: symbol,
            arguments: [arguments, &indices].concat(),
            directions: Vec::new(),
        }),
        None => Op::Symbol(symbol, indices),
    }))
}
