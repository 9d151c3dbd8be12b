//! Laplace, Fourier, z and discrete Fourier transforms, with the steps and impulses in them.

use super::bracketed;
use super::quotient::starts_derivative;
use crate::calculus::signals::{self, Impulse};
use crate::calculus::{Outcome, Provided, formula, hidden_symbol, integral, mentions};
use crate::expr::{Application, Domain, Id, Op, Shape, SymbolId};
use crate::meaning::dialect::{self, Fourier, Usage};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::meaning::{Link, Side};
use crate::syntax::{Delimiter, Font, Kind, Mark, Node, Sign, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Transform {
    Laplace,
    Fourier,
    Z,
    Discrete,
}

/// The hidden symbols that the signals of one link share.
#[derive(Debug, Default)]
pub struct Signals {
    pub(super) impulse: Option<SymbolId>,
    /// An inverse transform is its operand times this impulse, until the whole side is transformed.
    pub(super) inverted: Option<SymbolId>,
    /// The parameters of what stands in for each arbitrary signal.
    models: Vec<(char, [Id; 4])>,
}

impl Transform {
    fn named(head: &Head) -> Option<Self> {
        match &head.stem {
            _ if !head.sup.is_empty() && rows::whole_number(head.sup) != Some(-1) => None,
            Stem::Word(word) => (word == "DFT").then_some(Self::Discrete),
            Stem::Letter(letter) if letter.font == Font::Calligraphic && head.sub.is_empty() => {
                match letter.symbol {
                    'L' => Some(Self::Laplace),
                    'F' => Some(Self::Fourier),
                    'Z' => Some(Self::Z),
                    _ => None,
                }
            }
            Stem::Letter(_) => None,
        }
    }

    /// The usual letters of its time and of its frequency, the likeliest first.
    fn letters(self) -> (&'static str, &'static str) {
        match self {
            Self::Laplace => ("t", "s"),
            Self::Fourier => ("tx", "ωfξνk"),
            Self::Z => ("kn", "z"),
            Self::Discrete => ("nk", "μkm"),
        }
    }

    fn is_discrete(self) -> bool {
        matches!(self, Self::Z | Self::Discrete)
    }
}

/// Whether the row starts with a transform in curly brackets, which nothing else is written with.
pub fn starts_transform(row: &[Node]) -> bool {
    Head::of(&row[0]).and_then(|head| Transform::named(&head)).is_some()
        && Call::at(&row[1..]).is_some_and(|call| call.delimiter == Delimiter::Curly)
}

pub fn read(reader: &mut Reader, head: &Head, rest: Cursor) -> Option<Read> {
    let call = Call::at(rest)
        .filter(|call| !call.inside.is_empty() && !rows::has_separator(call.inside))?;
    let Some(transform) = reader.transform_named(head, &call) else {
        return reader.signal(head, call, rest);
    };
    *rest = &rest[1..];
    let span = head.span.join(call.span);
    let value = if head.sup.is_empty() {
        reader.forward(transform, head, &call, span)
    } else {
        reader.inverted(transform, &call)
    };
    Some(value.and_then(|value| reader.scripts(Typed::new(value, span), call.sub, call.sup)))
}

impl Reader<'_> {
    fn transform_named(&self, head: &Head, call: &Call) -> Option<Transform> {
        let transform =
            Transform::named(head).filter(|_| !self.scope.is_declared(&head.name(&[])))?;
        (call.delimiter == Delimiter::Curly
            || !self.scope.is_open()
            || self.dialect().has_transforms)
            .then_some(transform)
    }

    /// The link's first transform, and its node if that is an inverse one.
    fn transform_in(&self, sides: [&Side; 2], is_inverse: bool) -> Option<(Transform, Node)> {
        let mut found = None;
        let mut visit = |tail: &[Node]| {
            let head = Head::of(&tail[0])
                .filter(|head| found.is_none() && !(is_inverse && head.sup.is_empty()));
            if let Some((head, call)) = head.zip(Call::at(&tail[1..])) {
                found =
                    self.transform_named(&head, &call).map(|it| (it, head.stem.node(head.span)));
            }
        };
        sides.iter().for_each(|side| super::each_tail(side.row(), &mut visit));
        found
    }

    /// A link with an inverse transform is checked by transforming both its sides.
    pub(super) fn transformed(&self, link: &Link) -> Option<Link> {
        let (_, operator) = self.transform_in([&link.left, &link.right], true)?;
        // Transforms keep no order.
        matches!(link.sign, Sign::Equal | Sign::Defines | Sign::DefinedBy | Sign::Proportional)
            .then_some(())?;
        let [left, right] = [&link.left, &link.right].map(|side| {
            let (kind, span) = (Kind::Bracket(Delimiter::Curly, side.row().to_vec()), side.span);
            side.part(&[Node { span, ..operator.clone() }, Node { kind, span }])
        });
        Some(Link { left, right, ..link.clone() })
    }

    fn own_transform(&self) -> Option<Transform> {
        let [left, right] = self.sides() else { return None };
        self.transform_in([left, right], false).map(|it| it.0)
    }

    fn letter_among(&self, letters: &str, but: Option<char>, has: impl Fn(&Stem) -> bool) -> char {
        let mut letters = letters.chars().filter(|it| Some(*it) != but);
        letters.clone().find(|it| has(&Stem::plain(*it))).or(letters.next()).unwrap_or('t')
    }

    fn inverted(&mut self, transform: Transform, call: &Call) -> Read {
        let (value, time) =
            (self.inner(call.inside, call.span)?.id, self.time_in_force(transform, call.span)?);
        let arena = &mut self.arena;
        let function = *self
            .calculus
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

    fn time_in_force(&mut self, transform: Transform, span: Span) -> Read {
        let local =
            transform.letters().0.chars().find_map(|it| self.local(&Name::bare(Stem::plain(it))));
        local.map(|at| self.locals[at].value).ok_or_else(|| self.unreadable(span))
    }

    fn forward(&mut self, transform: Transform, head: &Head, call: &Call, span: Span) -> Read {
        let (times, frequencies) = transform.letters();
        let time = self.letter_among(times, None, |it| rows::mentions(call.inside, it));
        let is_value = |it: &Stem| {
            self.link_has(|tail| rows::is_stem(&tail[0], it) && Call::at(&tail[1..]).is_none())
        };
        let letter = self.letter_among(frequencies, Some(time), is_value);
        let frequency = self.scalar(&[Stem::plain(letter).node(span)])?;
        let (symbol, local) =
            self.stand_in(Name::bare(Stem::plain(time)), Domain::Real, Shape::SCALAR);
        let body = self.with_locals([local], |reader| reader.inner(call.inside, call.span))?.id;
        if self.scope.is_open()
            && !mentions(&self.arena, body, symbol)
            && !self.arena.symbols_in(&[body]).is_empty()
        {
            return self.computed(
                Err(format!("its operand does not show how it depends on `{time}`")),
                span,
            );
        }
        if transform == Transform::Discrete {
            let count = if head.sub.is_empty() { &[Stem::plain('N').node(span)] } else { head.sub };
            let count = self.limit(count)?;
            return self.discrete_fourier(symbol, body, frequency, count, span);
        }
        let value = self.at_frequency(transform, symbol, body, frequency, letter);
        self.computed(value, span).map(|value| self.granted(value))
    }

    fn discrete_fourier(
        &mut self,
        time: SymbolId,
        body: Id,
        frequency: Id,
        count: Id,
        span: Span,
    ) -> Read {
        self.choices.say(
            "the discrete Fourier transform sums from 0, with `e^{-2\\pi i k n/N}` and no factor"
                .into(),
        );
        if self.calculus.signals.inverted.is_some() {
            return Err(self.unreadable(span));
        }
        let (arena, impulse) = (&mut self.arena, self.calculus.signals.impulse);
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
        &mut self,
        transform: Transform,
        time: SymbolId,
        body: Id,
        frequency: Id,
        letter: char,
    ) -> Outcome<Provided> {
        if transform != Transform::Fourier && self.dialect().usages.has(Usage::TwoSided) {
            return Err("the text speaks of a two-sided transform".into());
        }
        let body = if transform.is_discrete() { body } else { self.with_impulses(time, body) };
        let mut provisos = Vec::new();
        let (mut rest, mut sum) = (body, self.arena.zero(self.arena.shape(body)));
        if let Some(marker) = self.calculus.signals.inverted {
            let (inverses, others) = signals::sift(&mut self.arena, time, rest, marker)?;
            if inverses.iter().any(|it| it.is_modulated) {
                return Err("an inverse transform is multiplied by a function of time".into());
            }
            (rest, sum) =
                (others, inverses.iter().fold(sum, |sum, it| self.arena.add(sum, it.weight)));
        }
        let kernel = self.kernel(transform, time, frequency, letter);
        let arena = &mut self.arena;
        if let Some(impulse) = self.calculus.signals.impulse {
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
            (None, Transform::Laplace) => {
                integral::between(arena, time, Some(zero), None, weighted)?
            }
            (None, Transform::Fourier) => integral::between(arena, time, None, None, weighted)?,
            (None, _) => integral::series(arena, time, zero, weighted)?,
        };
        Ok(Provided::new(arena.add(sum, value), provisos))
    }

    fn kernel(&mut self, transform: Transform, time: SymbolId, frequency: Id, letter: char) -> Id {
        let convention = (transform == Transform::Fourier).then(|| self.fourier_convention(letter));
        if convention.is_none() {
            self.choices
                .say("the transform is one-sided, and continued beyond where it converges".into());
        }
        let arena = &mut self.arena;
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

    fn fourier_convention(&mut self, letter: char) -> Fourier {
        let convention = self.dialect().fourier.unwrap_or_else(|| match letter {
            'f' | 'ξ' | 'ν' => Fourier::Ordinary,
            _ if self.choices.follows(&dialect::FOURIER_IS_UNITARY) => Fourier::Unitary,
            _ => Fourier::Angular,
        });
        self.choices
            .say(format!("the Fourier transform integrates against `{}`", convention.kernel()));
        convention
    }

    /// An impulse, a step or, beside a transform, an arbitrary signal or its transform.
    fn signal(&mut self, head: &Head, call: Call, rest: Cursor) -> Option<Read> {
        let letter = head
            .stem
            .light()
            .filter(|it| "δuHεϵθΘfghxyFGXYU".contains(*it) && head.sub.is_empty())?;
        (call.delimiter != Delimiter::Curly && self.scope.entries_of(&head.stem).next().is_none())
            .then_some(())?;
        let transform = self.own_transform();
        let is_applied = |letter: char| {
            self.link_has(|tail| {
                rows::is_stem(&tail[0], &Stem::plain(letter)) && Call::at(&tail[1..]).is_some()
            })
        };
        let has_partner = is_applied(if letter.is_uppercase() {
            letter.to_ascii_lowercase()
        } else {
            letter.to_ascii_uppercase()
        });
        let may_integrate = transform.is_some()
            || (matches!(letter, 'δ') || self.dialect().has_steps)
                && self.link_has(|tail| rows::is_mark(&tail[0], Mark::Integral));
        let is_step = "uHεϵθΘ".contains(letter)
            && !(letter.is_ascii() && has_partner)
            && (self.dialect().has_steps || !self.scope.is_open());
        // A step file has no words to announce a step with.
        let is_plain_step = letter == 'u'
            && !self.scope.is_open()
            && self.link_has(|tail| {
                rows::is_mark(&tail[0], Mark::Integral) || starts_derivative(&tail[0])
            });
        let is_special =
            (may_integrate || is_plain_step) && head.sup.is_empty() && (letter == 'δ' || is_step);
        let modelled = transform.filter(|it| !it.is_discrete() && letter.is_ascii());
        if self.local(&head.name(&[])).is_some() || (!is_special && modelled.is_none()) {
            return None;
        }
        let (order, marks) = super::marked_order(head.sup);
        Some(self.scalar(&[bracketed(call.inside, call.span)]).and_then(|at| {
            let value = match modelled.filter(|_| !is_special) {
                Some(transform) => self.primed(order, at, call.span, &mut |reader, at| {
                    reader.model(transform, letter, at, call.span)
                })?,
                None if letter == 'δ' => self.impulse(at),
                None => {
                    self.choices.say(format!("`{}` is the unit step", head.name(&[])));
                    if let Op::Add(_, shift) = *self.arena.op(at)
                        && let Op::Neg(delay) = *self.arena.op(shift)
                    {
                        self.guess_positive(delay);
                    }
                    let arena = &mut self.arena;
                    let at = if transform.is_some_and(Transform::is_discrete) {
                        formula!(arena, add(at, inverse(2)))
                    } else {
                        at
                    };
                    signals::step(arena, at)
                }
            };
            self.finish_call(Typed::new(value, head.span), &head.sup[marks..], Some(call), rest)
        }))
    }

    /// A signal with random parameters at a time or, for a capital, its transform at a frequency.
    fn model(&mut self, transform: Transform, letter: char, at: Id, span: Span) -> Read {
        self.modelled = true;
        if self.scope.is_open() {
            self.doubt("the link does not hold for every signal");
        }
        let (own, arena) = (letter.to_ascii_lowercase(), &mut self.arena);
        let known = self.calculus.signals.models.iter().find(|it| it.0 == own).map(|it| it.1);
        let [a, b, p, q] = known.unwrap_or_else(|| {
            let moderate = Domain::Interval(arena.integer(-1), arena.integer(1));
            let symbols = [Domain::Real, Domain::Real, moderate, moderate]
                .map(|it| hidden_symbol(arena, it, Shape::SCALAR));
            symbols.map(|it| arena.value_of(it))
        });
        self.calculus.signals.models.push((own, [a, b, p, q]));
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
        let letter = self.letter_among(transform.letters().1, None, |it| {
            self.link_has(|tail| rows::is_stem(&tail[0], it) && Call::at(&tail[1..]).is_none())
        });
        let value = self.at_frequency(transform, time, signal, frequency, letter);
        self.computed(value, span).map(|value| self.granted(value))
    }
}
