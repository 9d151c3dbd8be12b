//! One factor: a number, a name, a fraction, a bracket, or an operator with its operand.

use crate::assumption::Assumption;
use std::str::FromStr;

use crate::alphabet::{Accent, Delimiter, Operator};
use crate::calculus::formula;
use crate::expr::Rational;
use crate::infer::shapes::Typed;
use crate::infer::{Inference, Read, dialect, meanings};
use crate::lower::algebra::quantities;
use crate::lower::algebra::{
    brackets, conditions, counting, functions, matrices, numerals, powers, series, terms,
};
use crate::lower::analysis::{evaluation, integrals, limits};
use crate::lower::context::{Cursor, Lowering};
use crate::lower::names::{conventions, guesses};
use crate::lower::{notations, opaque, operators, variants};
use crate::obstacle::Obstacle;
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Pieces, Stem, Term, Unread, table, words};

const MOST_DIGITS: usize = 300;

/// Takes one factor off the cursor, which is not empty.
pub fn factor(cx: &mut Lowering, rest: Cursor) -> Read<Typed> {
    variants::factor(cx, rest, |cx, rest| cx.nested(rest[0].span(), |cx| read_or_opaque(cx, rest)))
}

fn read_or_opaque(cx: &mut Lowering, rest: Cursor) -> Read {
    let start = *rest;
    primary(cx, rest).or_else(|fault| {
        let (value, length) = opaque::instead(cx, start, fault)?;
        *rest = &start[length..];
        Ok(value)
    })
}

fn primary(cx: &mut Lowering, rest: Cursor) -> Read {
    if let Some(value) = notations::operator(cx, rest) {
        return value;
    }
    let term = &rest[0];
    if Head::of(term).is_some() {
        return before_factorial(cx, rest).unwrap_or_else(|| named(cx, rest));
    }
    if let Some(calls) = composition(rest) {
        *rest = &rest[2..];
        return Ok(terms::expression(cx, &calls)?.id);
    }
    *rest = &rest[1..];
    let (base, sub, sup) = term.unscripted();
    if matches!(base.form(), Form::Number(digit) if digit == "1")
        && let Some(indicator) = conditions::indicator(
            cx,
            &Head { stem: Stem::plain('1'), sub, sup, span: term.span() },
            rest,
        )
    {
        return indicator;
    }
    if let Some(next) = rest.first().filter(|next| term.is_number() && next.is_number()) {
        return Err(cx.infer.unreadable(term.span().join(next.span())));
    }
    if let Some(fraction) = rest.first().filter(|next| numerals::is_mixed(term, next)) {
        if cx.infer.choices.follows(&dialect::MIXED_NUMBER_MULTIPLIES) {
            cx.infer.assume(Assumption::NoMixedNumber);
            return atom(cx, term);
        }
        *rest = &rest[1..];
        let (whole, part) = (atom(cx, term)?, atom(cx, fraction)?);
        return Ok(cx.infer.arena.add(whole, part));
    }
    atom(cx, term)
}

/// A factor that takes nothing from its neighbours.
fn atom(cx: &mut Lowering, term: &Term) -> Read {
    let span = term.span();
    match (term.form(), term.children()) {
        (Form::Number(digits), _) => decimal(&mut cx.infer, &digits, span),
        (Form::Unit(symbols), _) => quantities::unit(&mut cx.infer, symbols, span),
        (Form::Fraction, [above, below]) => {
            let (above, below) = (terms::inner(cx, above, span)?, terms::inner(cx, below, span)?);
            Ok(cx.infer.divide(above, below)?.id)
        }
        (Form::Binomial, [above, below]) => {
            let (above, below) = (terms::inner(cx, above, span)?, terms::inner(cx, below, span)?);
            if cx.infer.arena.is_scalar(above.id) && cx.infer.arena.is_scalar(below.id) {
                if !cx.infer.choices.fall_back("binomial") {
                    return counting::binomial(&mut cx.infer, above, below);
                }
                cx.infer.choices.say("`\\binom` is a column of two".into());
            }
            cx.infer.assemble(vec![vec![above], vec![below]])
        }
        (Form::Root, [degree, body]) => root(cx, degree, body, span),
        (Form::Group | Form::Accented(Accent::Underline), [inside]) => {
            Ok(terms::inner(cx, inside, span)?.id)
        }
        (Form::Sum, _) => Ok(terms::expression(cx, term)?.id),
        (Form::Bracket(delimiter), [inside]) => brackets::bracket(cx, delimiter, inside, span),
        (Form::Matrix | Form::Line, _) => matrices::matrix(cx, &table::cells(term), span),
        (Form::Scripted, [base, sub, sup]) => scripted(cx, base, sub, sup.factors(), span),
        (Form::Factorial { is_double }, operand) => {
            let value = factor(cx, &mut &operand[..])?;
            factorial_of(&mut cx.infer, value, is_double)
        }
        (Form::Apply, [head, operand]) => functions::function(cx, head, operand),
        (Form::Series, [operator, body]) => series::series(cx, operator, body),
        (Form::Limit, [operator, body]) => limits::limit(cx, operator, body),
        (Form::Integral, _) => integrals::integral(cx, term),
        (Form::Evaluated, [body, sub, sup]) => evaluation::evaluate(cx, body, sub, sup, span),
        (Form::Opaque(Unread::Command(command)), _) if command == words::PERCENT => {
            Ok(numerals::percent(&mut cx.infer))
        }
        (Form::Opaque(Unread::Command(command)), _) => {
            Err(cx.infer.unsupported(span, format!("derivcheck does not know `{command}`")))
        }
        (Form::Opaque(Unread::NoDifferential), [sign, _]) => {
            Err(integrals::no_differential(&cx.infer, sign))
        }
        (Form::Opaque(Unread::PastLimit), _) => Err(cx.too_deep(span)),
        (Form::Text(_), _) => Err(cx.infer.unsupported(
            span,
            format!("the words {} stand inside the formula", cx.infer.quote(span)),
        )),
        _ => Err(cx.infer.unreadable(term.operator_head().map_or(span, Term::span))),
    }
}

/// Where a transpose or a norm asks for a vector, `\binom{a}{b}` is no binomial coefficient.
pub fn refuse_coefficient(infer: &mut Inference, written: &Term, value: Typed) -> Read<()> {
    let is_binomial = written.form() == Form::Binomial;
    if is_binomial && infer.arena.is_scalar(value.id) {
        return Err(infer.wrong_shape("a vector is needed here", value));
    }
    Ok(())
}

fn decimal(infer: &mut Inference, digits: &str, span: Span) -> Read {
    if digits.len() > MOST_DIGITS {
        return Err(infer.unsupported(
            span,
            Obstacle::limit(format!("a number is past the limit of {MOST_DIGITS} digits")),
        ));
    }
    let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
    let value = Rational::from_str(&format!("{whole}{decimals}/1{}", "0".repeat(decimals.len())));
    Ok(infer.arena.number(value.map_err(|_| infer.unreadable(span))?))
}

/// A factor that starts with a letter or a word. What is declared wins over any other reading.
fn named(cx: &mut Lowering, rest: Cursor) -> Read {
    let (factors, scope) = (*rest, cx.scope);
    let is_known_word = |word: &str| words::is_operator_name(word) || scope.has_word(word);
    for (head, length) in Head::prefixes(factors, is_known_word) {
        let mut after = &factors[length..];
        if (length == 1 || meanings::is_word(&cx.infer, &head, &factors[..length], after))
            && let Some(value) = notations::name(cx, &head, &mut after)
        {
            *rest = after;
            return value;
        }
    }
    *rest = &factors[1..];
    match Head::of(&factors[0]) {
        Some(head) if cx.scope.is_open() => guesses::guessed_value(cx, &head, rest),
        Some(head) => Err(cx.infer.undeclared(&head)),
        None => Err(cx.infer.unreadable(factors[0].span())),
    }
}

/// In `f(x)!` the factorial is of the call, and in `n(n-1)!` of the bracket.
fn before_factorial(cx: &mut Lowering, rest: Cursor) -> Option<Read> {
    let (name, next) = (&rest[0], rest.get(1)?);
    let (Form::Factorial { is_double }, [bracket]) = (next.form(), next.children()) else {
        return None;
    };
    let call = Call::of(bracket).map(|_| [name.clone(), bracket.clone()])?;
    let mut left = &call[..];
    let value = named(cx, &mut left);
    *rest = &rest[2 - left.len()..];
    Some(value.and_then(|id| {
        if left.is_empty() {
            factorial_of(&mut cx.infer, Typed::new(id, call.span()), is_double)
        } else {
            Ok(id)
        }
    }))
}

fn factorial_of(infer: &mut Inference, value: Typed, is_double: bool) -> Read {
    if is_double {
        counting::double_factorial(infer, value)
    } else {
        counting::factorial(infer, value)
    }
}

/// `f(g(x))` for the `(f \circ g)(x)` that the factors start with.
fn composition(factors: &[Term]) -> Option<Term> {
    let [outer, ring, inner] = factors[0].inside(Delimiter::Round)?.factors() else { return None };
    let is_function = |it: &Term| {
        Head::of(it)
            .and_then(|head| head.stem.light())
            .is_some_and(|letter| "fghσφϕψ".contains(letter))
    };
    let call = Call::at(&factors[1..]).filter(|call| call.sub.is_empty() && call.sup.is_empty())?;
    (ring.operator() == Some(Operator::Circle) && is_function(outer) && is_function(inner)).then(
        || {
            Term::product([
                outer.clone(),
                Term::product([inner.clone(), factors[1].clone()]).bracketed(call.span),
            ])
        },
    )
}

fn root(cx: &mut Lowering, degree: &Term, body: &Term, span: Span) -> Read {
    let body = terms::inner(cx, body, span)?;
    let degree =
        if degree.is_empty() { cx.infer.arena.integer(2) } else { terms::scalar(cx, degree)? };
    let exponent = cx.infer.arena.inverse(degree);
    let is_real = cx.infer.arena.is_scalar(body.id) && !cx.infer.arena.is_complex(body.id);
    if is_real && cx.infer.arena.as_integer(degree).is_some_and(|it| it % 2 == 1) {
        let (arena, body) = (&mut cx.infer.arena, body.id);
        return Ok(formula!(arena, mul(sign(body), power(abs(body), exponent))));
    }
    powers::raise(&mut cx.infer, body, exponent)
}

fn scripted(cx: &mut Lowering, base: &Term, sub: &Term, sup: &[Term], span: Span) -> Read {
    let value = match (base.form(), base.children()) {
        // `1_n` and `0_n` are vectors, bold or not.
        (Form::Number(digit), _) if !sub.is_empty() && (digit == "0" || digit == "1") => {
            let stem = Stem::plain(if digit == "0" { '0' } else { '1' });
            return conventions::conventional(cx, &Head { stem, sub, sup, span }, &mut &[][..])
                .unwrap_or_else(|| Err(cx.infer.unreadable(span)));
        }
        (Form::Bracket(Delimiter::Square), [inside])
            if !sub.is_empty()
                && let Some(value) =
                    operators::commutator(cx, Delimiter::Square, inside, sub, span) =>
        {
            value?
        }
        (Form::Bracket(Delimiter::DoubleBars), [inside]) => {
            return brackets::norm(cx, inside, sub, sup, span);
        }
        (Form::Bracket(Delimiter::Angle), [inside]) => brackets::angled(cx, inside, sub, span)?,
        _ => {
            let value = factor(cx, &mut base.factors())?;
            if matches!(sup, [mark] if mark.is_transpose() && powers::transposes(&mut cx.infer, value, mark))
            {
                refuse_coefficient(&mut cx.infer, base, value)?;
            }
            if sub.is_empty()
                && matrices::is_transposed_into_column(&mut cx.infer, base, value, sup)
            {
                return Ok(value.id);
            }
            return powers::scripts(cx, value, sub, sup);
        }
    };
    powers::superscript(cx, Typed::new(value, span), sup)
}
