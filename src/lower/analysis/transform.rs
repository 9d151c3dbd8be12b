//! Laplace, Fourier, z and discrete Fourier transforms, with the steps and impulses in them.

use crate::alphabet::{Delimiter, Mark, Sign};
use crate::calculus::signals::{self, Impulse};
use crate::calculus::{Provided, Rewritten, formula, hidden_symbol, integral, mentions};
use crate::expr::{Application, Domain, Id, Op, Shape, SymbolId};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Fourier, Inference, Read, Usage, dialect};
use crate::lower::algebra::{powers, terms};
use crate::lower::analysis::{Functions, derivative, impulse};
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::{indices, symbols};
use crate::syntax::Span;
use crate::term::notation::Transform;
use crate::term::{Call, Form, Head, Link, Name, Side, Stem, Term, notation, scripts};

/// The hidden symbols that the signals of one link share.
#[derive(Debug, Default)]
pub struct Signals {
    pub impulse: Option<SymbolId>,
    /// An inverse transform is its operand times this impulse, until the whole side is transformed.
    pub inverted: Option<SymbolId>,
    /// The parameters of what stands in for each arbitrary signal.
    models: Vec<(char, [Id; 4])>,
}

pub fn read(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let call =
        Call::at(rest).filter(|call| !call.inside.is_empty() && !call.inside.has_separator())?;
    let Some(transform) = transform_named(env, head, &call) else {
        return signal(env, out, head, call, rest);
    };
    *rest = &rest[1..];
    let span = head.span.join(call.span);
    let value = if head.sup.is_empty() {
        forward(env, out, transform, head, &call, span)
    } else {
        inverted(env, out, transform, &call)
    };
    Some(
        value.and_then(|value| {
            powers::scripts(env, out, Typed::new(value, span), call.sub, call.sup)
        }),
    )
}

fn transform_named(env: &Env, head: &Head, call: &Call) -> Option<Transform> {
    let transform = Transform::named(head).filter(|_| !env.scope.is_declared(&head.name(&[])))?;
    (call.delimiter == Delimiter::Curly || !env.scope.is_open() || env.dialect.has_transforms)
        .then_some(transform)
}

/// The link's first transform, and its node if that is an inverse one.
fn transform_in(env: &Env, sides: [&Side; 2], is_inverse: bool) -> Option<(Transform, Term)> {
    let mut found = None;
    let mut visit = |tail: &[Term]| {
        let head = Head::of(&tail[0])
            .filter(|head| found.is_none() && !(is_inverse && head.sup.is_empty()));
        if let Some((head, call)) = head.zip(Call::at(&tail[1..])) {
            found = transform_named(env, &head, &call).map(|it| (it, head.stem.term(head.span)));
        }
    };
    sides.iter().for_each(|side| side.term.each_tail(&mut visit));
    found
}

/// A link with an inverse transform is checked by transforming both its sides.
pub fn transformed(env: &Env, link: &Link) -> Option<Link> {
    let (_, operator) = transform_in(env, [&link.left, &link.right], true)?;
    // Transforms keep no order.
    matches!(link.sign, Sign::Equal | Sign::Defines | Sign::DefinedBy | Sign::Proportional)
        .then_some(())?;
    let [left, right] = [&link.left, &link.right].map(|side| {
        let bracket = Term::new(Form::Bracket(Delimiter::Curly), [side.term.clone()], side.span);
        side.with(Term::product([operator.placed_at(side.span), bracket]))
    });
    Some(Link { left, right, ..link.clone() })
}

fn own_transform(env: &Env) -> Option<Transform> {
    let [left, right] = &env.link.sides[..] else { return None };
    transform_in(env, [left, right], false).map(|it| it.0)
}

fn letter_among(letters: &str, but: Option<char>, has: impl Fn(&Stem) -> bool) -> char {
    let mut letters = letters.chars().filter(|it| Some(*it) != but);
    letters.clone().find(|it| has(&Stem::plain(*it))).or(letters.next()).unwrap_or('t')
}

fn inverted(env: &Env, out: &mut Draft, transform: Transform, call: &Call) -> Read {
    let (value, time) = (
        terms::inner(env, out, call.inside, call.span)?.id,
        time_in_force(env, transform, call.span)?,
    );
    let arena = &mut out.infer.arena;
    let function = *out
        .functions
        .signals
        .inverted
        .get_or_insert_with(|| hidden_symbol(arena, Domain::Real, Shape::SCALAR));
    let impulse = arena.make(Op::Apply(Application {
        function,
        arguments: vec![time],
        directions: Vec::new(),
    }));
    Ok(arena.mul(impulse, value))
}

fn time_in_force(env: &Env, transform: Transform, span: Span) -> Read {
    let local =
        transform.letters().0.chars().find_map(|it| env.local(&Name::bare(Stem::plain(it))));
    local.map(|at| env.locals[at].value).ok_or_else(|| env.unreadable(span))
}

fn forward(
    env: &Env,
    out: &mut Draft,
    transform: Transform,
    head: &Head,
    call: &Call,
    span: Span,
) -> Read {
    let (times, frequencies) = transform.letters();
    let time = letter_among(times, None, |it| call.inside.mentions(it));
    let is_value =
        |it: &Stem| env.link.has(|tail| tail[0].is_stem(it) && Call::at(&tail[1..]).is_none());
    let letter = letter_among(frequencies, Some(time), is_value);
    let frequency = terms::scalar(env, out, &Stem::plain(letter).term(span))?;
    let (symbol, local) =
        out.infer.stand_in(Name::bare(Stem::plain(time)), Domain::Real, Shape::SCALAR);
    let body = terms::inner(&env.binding([local]), out, call.inside, call.span)?.id;
    if env.scope.is_open()
        && !mentions(&out.infer.arena, body, symbol)
        && !out.infer.arena.symbols_in(&[body]).is_empty()
    {
        return env.computed(
            Err(format!("its operand does not show how it depends on `{time}`").into()),
            span,
        );
    }
    if transform == Transform::Discrete {
        let count = if head.sub.is_empty() { &Stem::plain('N').term(span) } else { head.sub };
        let count = indices::limit(env, out, count)?;
        return discrete_fourier(
            env,
            &mut out.infer,
            &out.functions,
            (symbol, body),
            frequency,
            count,
            span,
        );
    }
    let value = at_frequency(
        env,
        &mut out.infer,
        &mut out.functions,
        transform,
        (symbol, body),
        frequency,
        letter,
    );
    env.computed(value, span).map(|value| out.infer.granted(value))
}

fn discrete_fourier(
    env: &Env,
    infer: &mut Inference,
    functions: &Functions,
    (time, body): (SymbolId, Id),
    frequency: Id,
    count: Id,
    span: Span,
) -> Read {
    infer.choices.say(
        "the discrete Fourier transform sums from 0, with `e^{-2\\pi i k n/N}` and no factor"
            .into(),
    );
    if functions.signals.inverted.is_some() {
        return Err(env.unreadable(span));
    }
    let (arena, impulse) = (&mut infer.arena, functions.signals.impulse);
    let body = arena.rewrite(body, |arena, op| {
        match op {
            Op::Apply(call) if Some(call.function) == impulse => {
                Some((call.arguments[0], arena.integer(0)))
            }
            _ => None,
        }
        .map(|(at, zero)| arena.delta(at, zero))
    });
    let (i, zero, last) =
        (arena.imaginary_unit(), arena.integer(0), formula!(arena, sub(count, 1)));
    let term = formula!(
        arena,
        mul(exp(div(mul(neg(i), 2, pi(), frequency, value_of(time)), count)), body)
    );
    Ok(integral::finite_sum(arena, time, zero, last, term))
}

fn at_frequency(
    env: &Env,
    infer: &mut Inference,
    functions: &mut Functions,
    transform: Transform,
    (time, body): (SymbolId, Id),
    frequency: Id,
    letter: char,
) -> Rewritten<Provided> {
    if transform != Transform::Fourier && env.dialect.usages.has(Usage::TwoSided) {
        return Err("the text speaks of a two-sided transform".into());
    }
    let body = if transform.is_discrete() {
        body
    } else {
        impulse::with_impulses(infer, functions, time, body)
    };
    let mut provisos = Vec::new();
    let (mut rest, mut sum) = (body, infer.arena.zero(infer.arena.shape(body)));
    if let Some(marker) = functions.signals.inverted {
        let (inverses, others) = signals::sift(&mut infer.arena, time, rest, marker)?;
        if inverses.iter().any(|it| it.is_modulated) {
            return Err("an inverse transform is multiplied by a function of time".into());
        }
        (rest, sum) =
            (others, inverses.iter().fold(sum, |sum, it| infer.arena.add(sum, it.weight)));
    }
    let kernel = kernel(env, infer, transform, time, frequency, letter);
    let arena = &mut infer.arena;
    if let Some(impulse) = functions.signals.impulse {
        let (impulses, others) = signals::sift(arena, time, rest, impulse)?;
        for Impulse { time: at, slope, weight, .. } in impulses {
            let one = arena.integer(1);
            if transform != Transform::Fourier {
                provisos.extend(signals::is_met(arena, at, transform.is_discrete()));
            }
            let width = if transform.is_discrete() || slope == one {
                one
            } else {
                formula!(arena, abs(slope))
            };
            let kernel = arena.substitute_symbol(kernel, time, at);
            sum = formula!(arena, add(sum, mul(div(kernel, width), weight)));
        }
        rest = others;
    }
    let is_opaque = |id| matches!(arena.op(id), Op::Apply(_)) && mentions(arena, id, time);
    if arena.reachable(&[rest]).into_iter().any(is_opaque) {
        return Err("it is of an arbitrary function".into());
    }
    let closed = (transform != Transform::Fourier)
        .then(|| signals::transform(arena, time, rest, frequency, transform.is_discrete()));
    let (zero, weighted) = (arena.integer(0), arena.mul(kernel, rest));
    let value = match (closed.flatten(), transform) {
        _ if arena.is_zero(rest) => rest,
        (Some(value), _) => value.within(&mut provisos),
        (None, Transform::Laplace) => integral::between(arena, time, Some(zero), None, weighted)?,
        (None, Transform::Fourier) => integral::between(arena, time, None, None, weighted)?,
        (None, _) => integral::series(arena, time, zero, weighted)?,
    };
    Ok(Provided::new(arena.add(sum, value), provisos))
}

fn kernel(
    env: &Env,
    infer: &mut Inference,
    transform: Transform,
    time: SymbolId,
    frequency: Id,
    letter: char,
) -> Id {
    let convention =
        (transform == Transform::Fourier).then(|| fourier_convention(env, infer, letter));
    if convention.is_none() {
        infer
            .choices
            .say("the transform is one-sided, and continued beyond where it converges".into());
    }
    let arena = &mut infer.arena;
    let (time, i) = (arena.value_of(time), arena.imaginary_unit());
    let phase = formula!(arena, neg(mul(frequency, time)));
    match convention {
        None if transform == Transform::Z => formula!(arena, power(frequency, neg(time))),
        None => arena.exp(phase),
        Some(Fourier::Angular) => formula!(arena, exp(mul(i, phase))),
        Some(Fourier::Unitary) => formula!(arena, div(exp(mul(i, phase)), sqrt(mul(2, pi())))),
        Some(Fourier::Ordinary) => formula!(arena, exp(mul(2, pi(), i, phase))),
    }
}

fn fourier_convention(env: &Env, infer: &mut Inference, letter: char) -> Fourier {
    let convention = env.dialect.fourier.unwrap_or_else(|| match letter {
        'f' | 'ξ' | 'ν' => Fourier::Ordinary,
        _ if infer.choices.follows(&dialect::FOURIER_IS_UNITARY) => Fourier::Unitary,
        _ => Fourier::Angular,
    });
    infer
        .choices
        .say(format!("the Fourier transform integrates against `{}`", convention.kernel()));
    convention
}

/// An impulse, a step or, beside a transform, an arbitrary signal or its transform.
fn signal(env: &Env, out: &mut Draft, head: &Head, call: Call, rest: Cursor) -> Option<Read> {
    let letter =
        head.stem.light().filter(|it| "δuHεϵθΘfghxyFGXYU".contains(*it) && head.sub.is_empty())?;
    (call.delimiter != Delimiter::Curly && env.scope.entries_of(&head.stem).next().is_none())
        .then_some(())?;
    let transform = own_transform(env);
    let is_applied = |letter: char| {
        env.link.has(|tail| tail[0].is_stem(&Stem::plain(letter)) && Call::at(&tail[1..]).is_some())
    };
    let has_partner = || {
        is_applied(if letter.is_uppercase() {
            letter.to_ascii_lowercase()
        } else {
            letter.to_ascii_uppercase()
        })
    };
    let may_integrate = transform.is_some()
        || (matches!(letter, 'δ') || env.dialect.has_steps) && env.link.has_mark(Mark::Integral);
    let is_step = "uHεϵθΘ".contains(letter)
        && !(letter.is_ascii() && has_partner())
        && (env.dialect.has_steps || !env.scope.is_open());
    // A step file has no words to announce a step with.
    let is_plain_step = letter == 'u'
        && !env.scope.is_open()
        && env
            .link
            .has(|tail| tail[0].is_mark(Mark::Integral) || notation::is_derivative(&tail[0]));
    let is_special =
        (may_integrate || is_plain_step) && head.sup.is_empty() && (letter == 'δ' || is_step);
    let modelled = transform.filter(|it| !it.is_discrete() && letter.is_ascii());
    if env.local(&head.name(&[])).is_some() || (!is_special && modelled.is_none()) {
        return None;
    }
    let (order, marks) = scripts::marked_order(head.sup);
    Some(terms::scalar(env, out, &call.inside.bracketed(call.span)).and_then(|at| {
        let value = match modelled.filter(|_| !is_special) {
            Some(transform) => {
                derivative::primed(env, out, order, at, call.span, &mut |out, at| {
                    model(env, &mut out.infer, &mut out.functions, transform, letter, at, call.span)
                })?
            }
            None if letter == 'δ' => {
                impulse::impulse(&mut out.infer.arena, &mut out.functions, at)
            }
            None => {
                out.infer.choices.say(format!("`{}` is the unit step", head.name(&[])));
                if let Op::Add(_, shift) = *out.infer.arena.op(at)
                    && let Op::Neg(delay) = *out.infer.arena.op(shift)
                {
                    out.infer.guess_positive(env, delay);
                }
                let arena = &mut out.infer.arena;
                let at = if transform.is_some_and(Transform::is_discrete) {
                    formula!(arena, add(at, inverse(2)))
                } else {
                    at
                };
                signals::step(arena, at)
            }
        };
        symbols::finish_call(
            env,
            out,
            Typed::new(value, head.span),
            &head.sup[marks..],
            Some(call),
            rest,
        )
    }))
}

/// A signal with random parameters at a time or, for a capital, its transform at a frequency.
fn model(
    env: &Env,
    infer: &mut Inference,
    functions: &mut Functions,
    transform: Transform,
    letter: char,
    at: Id,
    span: Span,
) -> Read {
    infer.caveats.modelled = true;
    if env.scope.is_open() {
        infer.doubt("the link does not hold for every signal");
    }
    let (own, arena) = (letter.to_ascii_lowercase(), &mut infer.arena);
    let known = functions.signals.models.iter().find(|it| it.0 == own).map(|it| it.1);
    let [a, b, p, q] = known.unwrap_or_else(|| {
        let moderate = Domain::Interval(arena.integer(-1), arena.integer(1));
        let symbols = [Domain::Real, Domain::Real, moderate, moderate]
            .map(|it| hidden_symbol(arena, it, Shape::SCALAR));
        symbols.map(|it| arena.value_of(it))
    });
    functions.signals.models.push((own, [a, b, p, q]));
    let time = hidden_symbol(arena, Domain::Real, Shape::SCALAR);
    let t = if letter == own { at } else { arena.value_of(time) };
    let signal = match transform {
        Transform::Laplace => {
            formula!(arena, add(mul(a, exp(mul(p, t))), mul(b, t, exp(mul(q, t)))))
        }
        _ => formula!(arena, mul(add(a, mul(b, t)), exp(sub(mul(p, t), mul(add(2, q), t, t))))),
    };
    if letter == own {
        return Ok(signal);
    }
    // `X(j\omega)` is written as a function of the imaginary frequency.
    let is_turned = transform == Transform::Fourier && arena.is_complex(at);
    let frequency = if is_turned { arena.imaginary_part(at) } else { at };
    let letter = letter_among(transform.letters().1, None, |it| {
        env.link.has(|tail| tail[0].is_stem(it) && Call::at(&tail[1..]).is_none())
    });
    let value = at_frequency(env, infer, functions, transform, (time, signal), frequency, letter);
    env.computed(value, span).map(|value| infer.granted(value))
}
