//! Index notation: the summation convention, and the Levi-Civita symbol.

use crate::alphabet::{Mark, Sign};
use crate::calculus::formula;
use crate::expr::Id;
use crate::infer::shapes::Typed;
use crate::infer::{Dimensions, Env, Inference, Read, dialect};
use crate::lower::algebra::powers;
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::indices;
use crate::term::{Form, Head, Name, Pieces, Stem, Term, scripts};

/// `\varepsilon_{ijk}`, for indices from 1 to 3.
pub fn levi_civita(env: &Env, out: &mut Draft, head: &Head, _: Cursor) -> Option<Read> {
    matches!(head.stem.light(), Some('ε' | 'ϵ')).then_some(())?;
    let parts = scripts::split_into(head.sub, 3)
        .filter(|_| env.has_levi_civita() || !env.scope.is_open())?;
    parts.iter().all(|part| out.infer.is_index_like(env, part)).then_some(())?;
    let (one, three) = (out.infer.arena.integer(1), out.infer.arena.integer(3));
    let value = |out: &mut Draft| {
        let mut index =
            |at: usize| indices::index_within(env, out, &parts[at], one, three, head.span);
        let (i, j, k): (Id, Id, Id) = (index(0)?, index(1)?, index(2)?);
        let arena = &mut out.infer.arena;
        let sign = formula!(arena, half(mul(sub(i, j), sub(j, k), sub(k, i))));
        powers::superscript(env, out, Typed::new(sign, head.span), head.sup)
    };
    Some(value(out))
}

/// The term under a `\sum` for each index that it repeats.
pub fn spelled_out(env: &Env, infer: &mut Inference, term: &Term) -> Read<Option<Term>> {
    if !term.may_have('δ') && !env.sums_indices() && !env.has_summed_kinds() {
        return Ok(None);
    }
    let (letters, mut sums) = (open_indices(term), Vec::new());
    for (at, letter) in letters.iter().enumerate() {
        let count = letters.iter().filter(|other| *other == letter).count();
        if (count > 1 || is_repeated_by_square(env, infer, letter, term))
            && !letters[..at].contains(letter)
        {
            sums.extend(sum_over(env, infer, letter, count, term)?);
        }
    }
    let (signs, body) = term.signed();
    let summed = sums.iter().rfold(body.joined(), |body, sum| {
        Term::new(Form::Series, [sum.clone(), body], term.span())
    });
    Ok((!sums.is_empty())
        .then(|| Term::product([signs, &[summed.bracketed(term.span())]].concat())))
}

/// The factors of a term, with those of each operator's operand after the operator.
fn in_line(term: &Term) -> Vec<&Term> {
    let opened =
        term.factors().iter().flat_map(|factor| match (factor.form(), factor.children()) {
            (
                Form::Apply | Form::Nabla | Form::Limit | Form::DoubleDot | Form::Factorial { .. },
                parts,
            ) => parts.iter().flat_map(in_line).collect(),
            (Form::Integral, [_, parts @ ..]) => parts.iter().flat_map(in_line).collect(),
            (Form::Derivative { follows: true, .. }, [operand, ..]) => {
                [vec![factor], in_line(operand)].concat()
            }
            _ => vec![factor],
        });
    opened.collect()
}

/// `a_i^2` may be short for `a_i a_i`.
fn is_repeated_by_square(env: &Env, infer: &mut Inference, letter: &Stem, term: &Term) -> bool {
    let is_squared = |factor: &Term| {
        factor.unscripted().2.whole_number() == Some(2) && open_indices(factor).contains(letter)
    };
    let is_squared_above = |factor: &Term| {
        factor.form() == Form::Fraction && factor.children()[0].factors().iter().any(is_squared)
    };
    in_line(term).into_iter().any(|it| is_squared(it) || is_squared_above(it))
        && env.is_summed_index(&letter.term(term.span()))
        && env.local(&Name::bare(*letter)).is_none()
        && infer.choices.follows(&dialect::SQUARE_IS_SUMMED)
}

/// The operator of the sum over a letter that stands so often in the term, if it is summed.
fn sum_over(
    env: &Env,
    infer: &mut Inference,
    letter: &Stem,
    count: usize,
    term: &Term,
) -> Read<Option<Term>> {
    let (name, span, factors) = (Name::bare(*letter), term.span(), in_line(term));
    let is_bound = env.local(&name).is_some_and(|at| at >= env.first_visible_local);
    if is_bound || factors.iter().any(|it| it.form() == Form::Series) {
        return Ok(None);
    }
    let is_contracted =
        factors.iter().any(|it| env.is_tensor(it, "δ", 2) && it.unscripted().1.mentions(letter));
    let last = match env.summed_up_to(&name) {
        Some(last) => Some(last.placed_at(span)),
        None if !env.may_be_summed(&name) => return Ok(None),
        None if env.sums_indices() => infer.last_index(env).map(|last| Term::number(last, span)),
        None if count == 2 && is_contracted && infer.choices.follows(&dialect::DELTA_CONTRACTS) => {
            match env.dialect.dimensions {
                Some(Dimensions::Exactly(count)) => Some(Term::number(count, span)),
                _ => None,
            }
        }
        None => return Ok(None),
    };
    if count > 2 {
        return Err(env.unsupported(
            span,
            format!("the index `{name}` stands {count} times in {}", env.quote(span)),
        ));
    }
    if env.scope.is_open() || env.summed_up_to(&name).is_none() {
        infer.choices.say("repeated indices are summed".into());
    }
    let (sum, index) = (Term::leaf(Form::Mark(Mark::Sum), span), letter.term(span));
    Ok(Some(match last {
        Some(last) => {
            Term::scripted(sum, &Term::related([index, Term::number(1, span)], Sign::Equal), &last)
        }
        None => Term::scripted(sum, &index, Term::none()),
    }))
}

/// The letters in a term's subscripts, as often as they stand there. A bracket shows those that
/// stand once in one of its terms; the others are summed inside it.
fn open_indices(term: &Term) -> Vec<Stem> {
    let of_sum = |sum: &Term| {
        let mut open: Vec<Stem> = Vec::new();
        for letters in sum.terms().iter().map(open_indices) {
            let is_single = |letter: &&Stem| letters.iter().filter(|it| it == letter).count() == 1;
            let new: Vec<_> =
                letters.iter().filter(is_single).filter(|it| !open.contains(it)).copied().collect();
            open.extend(new);
        }
        open
    };
    let mut letters = Vec::new();
    for factor in in_line(term) {
        let (base, sub, _) = factor.unscripted();
        let sub = sub.pieces();
        if !sub.iter().any(Term::is_sign) {
            letters.extend(sub.iter().filter_map(Term::stem).filter(|it| it.letter().is_some()));
        }
        match (base.form(), base.children()) {
            (Form::Derivative { follows, .. }, [operand, variables @ ..]) => {
                letters.extend(if follows { Vec::new() } else { of_sum(operand) });
                letters.extend(variables.iter().flat_map(open_indices));
            }
            (Form::Bracket(_) | Form::Group | Form::Fraction, parts) => {
                letters.extend(parts.iter().flat_map(of_sum))
            }
            (Form::List(_), items) => letters.extend(items.iter().flat_map(open_indices)),
            (Form::Sum, _) => letters.extend(of_sum(base)),
            (Form::Apply, _) => letters.extend(open_indices(base)),
            _ => {}
        }
    }
    letters
}
