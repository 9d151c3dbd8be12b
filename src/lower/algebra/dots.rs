//! Dots whose pattern shows only in the values: `1 + 3 + \dots + (2N - 1)`, `a(a+1)\cdots(a+n-1)`.
//! The item after the dots, with a count in it running up, must give the items before them.

use std::collections::BTreeMap;

use crate::expr::{Arena, Id, Op, Rational};
use crate::infer::{Env, Fault, Inference, Read, meanings};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::syntax::Span;
use crate::term::ellipsis::Run;
use crate::term::{Form, Name, Stem, Term, ellipsis, substitution};

/// How far the count may have got at the item before the dots.
const MOST_LEADING: i64 = 5;

/// Shared definitions can double a sum at each level.
const MOST_TERMS: usize = 100;

/// The sum with series in the place of its dots, if it has any.
pub fn without_dots(env: &Env, out: &mut Draft, sum: &Term) -> Read<Option<Term>> {
    let Some(dots) = ellipsis::dots_in(sum) else { return Ok(None) };
    ellipsis::spell_out(sum, &mut |items| run_among(env, out, items))
        .map(Some)
        .ok_or_else(|| no_pattern(env, dots.span()))
}

/// The run around the first dots among the items.
pub fn run_among(env: &Env, out: &mut Draft, items: &[Term]) -> Option<Run> {
    ellipsis::run(items).or_else(|| counted_run(env, out, items))
}

fn counted_run(env: &Env, out: &mut Draft, items: &[Term]) -> Option<Run> {
    let dots = items.iter().position(|item| item.is_dots())?;
    let (leading, last) = (&items[..dots], items.get(dots + 1)?);
    let span = last.span();
    // Lowering is dear, and no number brings in a letter or makes two runs of dots the same.
    let mut is_foreign = |it: &Term| it.stem().is_some_and(|it| !last.mentions(&it));
    let is_run = |it: &Term| it.form() == Form::Matrix && it.any(&mut |it| it.is_dots());
    (!leading.last()?.any(&mut is_foreign) && !is_run(last)).then_some(())?;
    counts_in(env, &out.infer, last).into_iter().find_map(|count| {
        items.get(dots + 2).is_none_or(|next| !next.mentions(&count)).then_some(())?;
        // One item is evidence enough where the count is a whole subscript, as in `a_p x_{t-p}`.
        let numbers_the_items = last.factors().iter().any(|it| it.unscripted().1.is_stem(&count))
            && leading
                .len()
                .checked_sub(2)
                .is_none_or(|before| leading[before].factors().len() != last.factors().len());
        let (matched, reached) = (1..=MOST_LEADING)
            .map(|reached| {
                let pairs = leading.iter().rev().zip((0..=reached).rev());
                (
                    pairs.take_while(|(item, at)| gives(env, out, last, &count, *at, item)).count(),
                    reached,
                )
            })
            .find(|(matched, _)| *matched > 1 || (*matched == 1 && numbers_the_items))?;
        let index = substitution::fresh_letter(items);
        Some(Run {
            items: dots - matched..dots + 2,
            template: last.substitute(&count, &index.term(span)),
            index: Name::bare(index),
            from: Term::number(reached + 1 - matched as i64, span),
            to: count.term(span),
        })
    })
}

/// The letters in the row that are sizes or whole numbers.
fn counts_in(env: &Env, infer: &Inference, row: &Term) -> Vec<Stem> {
    let mut counts = Vec::new();
    row.any(&mut |node| {
        let name = Name::of(node).filter(|name| {
            matches!(node.form(), Form::Name(Stem::Letter(_)))
                && meanings::is_count(env, infer, name)
        });
        counts.extend(name.map(|name| name.stem).filter(|stem| !counts.contains(stem)));
        false
    });
    counts
}

/// Whether `last`, with the number `at` for `count`, is `item`.
fn gives(env: &Env, out: &mut Draft, last: &Term, count: &Stem, at: i64, item: &Term) -> bool {
    let span = last.span();
    let number = Term::new(Form::Group, [Term::number(at, span)], span);
    let [expected, found] = [&last.substitute(count, &number), item].map(|row| {
        terms::expression(env, out, row)
            .ok()
            .map(|value| linear_form(&mut out.infer.arena, value.id))
    });
    expected.is_some() && expected == found
}

/// The value's terms with their coefficients, so that `a + 2 - 1` and `a + 1` compare equal.
fn linear_form(arena: &mut Arena, value: Id) -> BTreeMap<Id, Rational> {
    let one = arena.integer(1);
    let mut steps = 0;
    let mut form = BTreeMap::new();
    let mut pending = vec![(value, Rational::ONE)];
    while let Some((id, factor)) = pending.pop() {
        steps += 1;
        match *arena.op(id) {
            Op::Add(a, b) if steps < MOST_TERMS => {
                pending.extend([(a, factor.clone()), (b, factor)])
            }
            Op::Neg(a) => pending.push((a, -factor)),
            Op::Scale(a, b) if let Some(number) = arena.as_number(a) => {
                pending.push((b, factor * number))
            }
            Op::Power(_, exponent) if arena.as_integer(exponent) == Some(0) => {
                pending.push((one, factor))
            }
            Op::Power(base, exponent)
                if let (Some(base), Some(power @ 1..=MOST_LEADING)) =
                    (arena.as_number(base), arena.as_integer(exponent)) =>
            {
                pending.push((one, (0..power).fold(factor, |product, _| product * base)));
            }
            Op::Number(ref number) => *form.entry(one).or_insert(Rational::ZERO) += factor * number,
            _ => *form.entry(id).or_insert(Rational::ZERO) += factor,
        }
    }
    form.retain(|_, coefficient| !coefficient.is_zero());
    form
}

pub fn no_pattern(env: &Env, span: Span) -> Fault {
    env.unsupported(span, "the dots follow no evident pattern")
}
