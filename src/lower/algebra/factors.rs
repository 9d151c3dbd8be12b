//! One factor: a number, a name, a fraction, a bracket, or an operator with its operand.

use crate::assumption::Assumption;
use std::str::FromStr;

use crate::alphabet::{Accent, Delimiter, Operator};
use crate::calculus::formula;
use crate::expr::Rational;
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read, dialect, meanings};
use crate::lower::algebra::quantities;
use crate::lower::algebra::{
    brackets, conditions, counting, functions, matrices, numerals, powers, series, suprema, terms,
};
use crate::lower::analysis::{evaluation, integrals, limits};
use crate::lower::draft::{Cursor, Draft, too_deep};
use crate::lower::names::{conventions, guesses};
use crate::lower::{notations, opaque, operators, variants};
use crate::obstacle::Obstacle;
use crate::syntax::Span;
use crate::term::{Call, Form, Head, Pieces, Stem, Term, Unread, table, words};

const MOST_DIGITS: usize = 300;

/// Takes one factor off the cursor, which is not empty.
pub fn factor(env: &Env, out: &mut Draft, rest: Cursor) -> Read<Typed> {
    variants::factor(env, out, rest, |out, rest| {
        out.nested(env, rest[0].span(), |out| read_or_opaque(env, out, rest))
    })
}

fn read_or_opaque(env: &Env, out: &mut Draft, rest: Cursor) -> Read {
    let start = *rest;
    primary(env, out, rest).or_else(|fault| {
        let (value, length) = opaque::instead(env, out, start, fault)?;
        *rest = &start[length..];
        Ok(value)
    })
}

fn primary(env: &Env, out: &mut Draft, rest: Cursor) -> Read {
    if let Some(value) = notations::operator(env, out, rest) {
        return value;
    }
    let term = &rest[0];
    if Head::of(term).is_some() {
        return before_factorial(env, out, rest).unwrap_or_else(|| named(env, out, rest));
    }
    if let Some(calls) = composition(rest) {
        *rest = &rest[2..];
        return Ok(terms::expression(env, out, &calls)?.id);
    }
    *rest = &rest[1..];
    let (base, sub, sup) = term.unscripted();
    if matches!(base.form(), Form::Number(digit) if digit == "1")
        && let Some(indicator) = conditions::indicator(
            env,
            out,
            &Head { stem: Stem::plain('1'), sub, sup, span: term.span() },
            rest,
        )
    {
        return indicator;
    }
    if let Some(next) = rest.first().filter(|next| term.is_number() && next.is_number()) {
        return Err(env.unreadable(term.span().join(next.span())));
    }
    if let Some(fraction) = rest.first().filter(|next| numerals::is_mixed(term, next)) {
        if out.infer.choices.follows(&dialect::MIXED_NUMBER_MULTIPLIES) {
            out.infer.assume(Assumption::NoMixedNumber);
            return atom(env, out, term);
        }
        *rest = &rest[1..];
        let (whole, part) = (atom(env, out, term)?, atom(env, out, fraction)?);
        return Ok(out.infer.arena.add(whole, part));
    }
    atom(env, out, term)
}

/// A factor that takes nothing from its neighbours.
fn atom(env: &Env, out: &mut Draft, term: &Term) -> Read {
    let span = term.span();
    match (term.form(), term.children()) {
        (Form::Number(digits), _) => decimal(env, &mut out.infer, &digits, span),
        (Form::Unit(symbols), _) => quantities::unit(env, &mut out.infer, symbols, span),
        (Form::Fraction, [above, below]) => {
            let (above, below) =
                (terms::inner(env, out, above, span)?, terms::inner(env, out, below, span)?);
            Ok(out.infer.divide(env, above, below)?.id)
        }
        (Form::Binomial, [above, below]) => {
            let (above, below) =
                (terms::inner(env, out, above, span)?, terms::inner(env, out, below, span)?);
            if out.infer.arena.is_scalar(above.id) && out.infer.arena.is_scalar(below.id) {
                if !out.infer.choices.fall_back("binomial") {
                    return counting::binomial(env, &mut out.infer, above, below);
                }
                out.infer.choices.say("`\\binom` is a column of two".into());
            }
            out.infer.assemble(env, vec![vec![above], vec![below]])
        }
        (Form::Root, [degree, body]) => root(env, out, degree, body, span),
        (Form::Group | Form::Accented(Accent::Underline), [inside]) => {
            Ok(terms::inner(env, out, inside, span)?.id)
        }
        (Form::Sum, _) => Ok(terms::expression(env, out, term)?.id),
        (Form::Bracket(delimiter), [inside]) => {
            brackets::bracket(env, out, delimiter, inside, span)
        }
        (Form::Matrix | Form::Line, _) => matrices::matrix(env, out, &table::cells(term), span),
        (Form::Scripted, [base, sub, sup]) => scripted(env, out, base, sub, sup.factors(), span),
        (Form::Factorial { is_double }, operand) => {
            let value = factor(env, out, &mut &operand[..])?;
            factorial_of(env, &mut out.infer, value, is_double)
        }
        (Form::Apply, [head, operand]) => functions::function(env, out, head, operand),
        (Form::Series, [operator, body]) => series::series(env, out, operator, body),
        (Form::Limit, [operator, body]) => limits::limit(env, out, operator, body),
        (Form::Integral, _) => integrals::integral(env, out, term),
        (Form::Evaluated, [body, sub, sup]) => evaluation::evaluate(env, out, body, sub, sup, span),
        (Form::Opaque(Unread::Command(command)), _) if command == words::PERCENT => {
            Ok(numerals::percent(env, &mut out.infer))
        }
        (Form::Opaque(Unread::Command(command) | Unread::Abridged(command)), _) => {
            Err(env.unsupported(span, format!("derivcheck does not know `{command}`")))
        }
        (Form::Opaque(Unread::NoDifferential), [sign, _]) => {
            Err(integrals::no_differential(env, sign))
        }
        (Form::Opaque(Unread::Binder), [operator, body])
            if let Some(value) = suprema::supremum(env, out, operator, body) =>
        {
            value
        }
        (Form::Opaque(Unread::PastLimit), _) => Err(too_deep(env, span)),
        (Form::Text(_), _) => Err(env
            .unsupported(span, format!("the words {} stand inside the formula", env.quote(span)))),
        _ => Err(env.unreadable(term.operator_head().map_or(span, Term::span))),
    }
}

/// Where a transpose or a norm asks for a vector, `\binom{a}{b}` is no binomial coefficient.
pub fn refuse_coefficient(
    env: &Env,
    infer: &mut Inference,
    written: &Term,
    value: Typed,
) -> Read<()> {
    let is_binomial = written.form() == Form::Binomial;
    if is_binomial && infer.arena.is_scalar(value.id) {
        return Err(infer.wrong_shape(env, "a vector is needed here", value));
    }
    Ok(())
}

fn decimal(env: &Env, infer: &mut Inference, digits: &str, span: Span) -> Read {
    if digits.len() > MOST_DIGITS {
        return Err(env.unsupported(
            span,
            Obstacle::limit(format!("a number is past the limit of {MOST_DIGITS} digits")),
        ));
    }
    let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
    let value = Rational::from_str(&format!("{whole}{decimals}/1{}", "0".repeat(decimals.len())));
    Ok(infer.arena.number(value.map_err(|_| env.unreadable(span))?))
}

/// A factor that starts with a letter or a word. What is declared wins over any other reading.
fn named(env: &Env, out: &mut Draft, rest: Cursor) -> Read {
    let (factors, scope) = (*rest, env.scope);
    let is_known_word = |word: &str| words::is_operator_name(word) || scope.has_word(word);
    for (head, length) in Head::prefixes(factors, is_known_word) {
        let mut after = &factors[length..];
        if (length == 1 || meanings::is_word(env, &head, &factors[..length], after))
            && let Some(value) = notations::name(env, out, &head, &mut after)
        {
            *rest = after;
            return value;
        }
    }
    *rest = &factors[1..];
    match Head::of(&factors[0]) {
        Some(head) if env.scope.is_open() => guesses::guessed_value(env, out, &head, rest),
        Some(head) => Err(env.undeclared(&head)),
        None => Err(env.unreadable(factors[0].span())),
    }
}

/// In `f(x)!` the factorial is of the call, and in `n(n-1)!` of the bracket.
fn before_factorial(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    let (name, next) = (&rest[0], rest.get(1)?);
    let (Form::Factorial { is_double }, [bracket]) = (next.form(), next.children()) else {
        return None;
    };
    let call = Call::of(bracket).map(|_| [name.clone(), bracket.clone()])?;
    let mut left = &call[..];
    let value = named(env, out, &mut left);
    *rest = &rest[2 - left.len()..];
    Some(value.and_then(|id| {
        if left.is_empty() {
            factorial_of(env, &mut out.infer, Typed::new(id, call.span()), is_double)
        } else {
            Ok(id)
        }
    }))
}

fn factorial_of(env: &Env, infer: &mut Inference, value: Typed, is_double: bool) -> Read {
    if is_double {
        counting::double_factorial(env, infer, value)
    } else {
        counting::factorial(env, infer, value)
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

fn root(env: &Env, out: &mut Draft, degree: &Term, body: &Term, span: Span) -> Read {
    let body = terms::inner(env, out, body, span)?;
    let degree = if degree.is_empty() {
        out.infer.arena.integer(2)
    } else {
        terms::scalar(env, out, degree)?
    };
    let exponent = out.infer.arena.inverse(degree);
    let is_real = out.infer.arena.is_scalar(body.id) && !out.infer.arena.is_complex(body.id);
    if is_real && out.infer.arena.as_integer(degree).is_some_and(|it| it % 2 == 1) {
        let (arena, body) = (&mut out.infer.arena, body.id);
        return Ok(formula!(arena, mul(sign(body), power(abs(body), exponent))));
    }
    powers::raise(env, &mut out.infer, body, exponent)
}

fn scripted(env: &Env, out: &mut Draft, base: &Term, sub: &Term, sup: &[Term], span: Span) -> Read {
    let value = match (base.form(), base.children()) {
        // `1_n` and `0_n` are vectors, bold or not.
        (Form::Number(digit), _) if !sub.is_empty() && (digit == "0" || digit == "1") => {
            let stem = Stem::plain(if digit == "0" { '0' } else { '1' });
            return conventions::conventional(
                env,
                out,
                &Head { stem, sub, sup, span },
                &mut &[][..],
            )
            .unwrap_or_else(|| Err(env.unreadable(span)));
        }
        (Form::Bracket(Delimiter::Square), [inside])
            if !sub.is_empty()
                && let Some(value) =
                    operators::commutator(env, out, Delimiter::Square, inside, sub, span) =>
        {
            value?
        }
        (Form::Bracket(Delimiter::DoubleBars), [inside]) => {
            return brackets::norm(env, out, inside, sub, sup, span);
        }
        (Form::Bracket(Delimiter::Angle), [inside]) => {
            brackets::angled(env, out, inside, sub, span)?
        }
        _ => {
            let value = factor(env, out, &mut base.factors())?;
            if matches!(sup, [mark] if mark.is_transpose() && powers::transposes(env, &mut out.infer, value, mark))
            {
                refuse_coefficient(env, &mut out.infer, base, value)?;
            }
            if sub.is_empty()
                && matrices::is_transposed_into_column(&mut out.infer, base, value, sup)
            {
                return Ok(value.id);
            }
            return powers::scripts(env, out, value, sub, sup);
        }
    };
    powers::superscript(env, out, Typed::new(value, span), sup)
}
