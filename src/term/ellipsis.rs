//! Dots with an evident pattern. What stands on their two sides is compared, the places where it
//! differs become an index, and everything else that was written must fit the same template.

use std::ops::Range;

use crate::alphabet::{Mark, Operator, Sign};
use crate::syntax::Span;
use crate::term::{Form, Label, Name, Offset, Pieces, Term, scripts, substitution};

/// Neighbouring items that are `template` for `index` from `from` to `to`.
#[derive(Debug)]
pub struct Run {
    pub items: Range<usize>,
    pub template: Term,
    pub index: Name,
    pub from: Term,
    pub to: Term,
}

/// Finds the run among some items.
type Finder<'f> = &'f mut dyn FnMut(&[Term]) -> Option<Run>;

/// The first dots among the terms or the factors of a sum.
pub fn dots_in(sum: &Term) -> Option<&Term> {
    sum.has_mark(Mark::Dots)
        .then(|| sum.terms().iter().flat_map(Term::factors).find(|it| it.is_mark(Mark::Dots)))?
}

/// The sum with each `a_1 + … + a_N` and `a_1 ⋯ a_N` as a series.
pub fn spell_out(sum: &Term, find: Finder) -> Option<Term> {
    let mut terms = sum.terms().to_vec();
    if terms[0].signed().0.is_empty() {
        let plus = Term::sign(Operator::Plus, Span::new(sum.span().start, sum.span().start));
        terms[0] = Term::product([plus, terms[0].clone()]);
    }
    while let Some(dots) = terms.iter().position(
        |term| matches!(term.factors(), [_, dots] if dots.is_dots() && term.factors()[0].is_sign()),
    ) {
        let [sign, mark] = [0, 1].map(|at| terms[dots].factors()[at].clone());
        terms[dots] = mark;
        let run = find(&terms).filter(|run| run.template.factors().first() == Some(&sign))?;
        let span = terms[run.items.clone()].span();
        let sum = Term::product([Term::sign(Operator::Plus, span), series(Mark::Sum, &run, span)]);
        terms.splice(run.items, [sum]);
    }
    terms
        .iter()
        .map(|term| spell_out_product(term, find))
        .collect::<Option<Vec<_>>>()
        .map(Term::sum)
}

fn spell_out_product(term: &Term, find: Finder) -> Option<Term> {
    let mut factors = term.factors().to_vec();
    factors.retain(|it| !matches!(it.operator(), Some(Operator::Dot | Operator::Times)));
    let Some(dots) = factors.iter().position(|it| it.is_mark(Mark::Dots)) else {
        return Some(term.clone());
    };
    let (before, after) = (&factors[..dots], &factors[dots + 1..]);
    // Single factors come first where a third confirms their step: `n (n-1) ⋯ 2 · 1` has no pairs.
    [(1, 4), (4, 3), (3, 3), (2, 3), (1, 3)].into_iter().find_map(|(width, fewest)| {
        let chunks =
            before.rchunks(width).rev().chain([&factors[dots..=dots]]).chain(after.chunks(width));
        let mut items: Vec<_> = chunks.map(|chunk| Term::product(chunk.to_vec())).collect();
        let run = if width == 1 { find(&items) } else { run(&items) }?;
        let template = run.template.factors();
        (run.items.len() >= fewest
            && template.len() == width
            && template.iter().all(|it| it.operator().is_none()))
        .then_some(())?;
        let uses_index = |at: usize| template[at].mentions(&run.index.stem);
        (uses_index(width - 1)
            && (width == 1 || run.items.len() > 3 || before.len() <= width + 1 || !uses_index(0)))
        .then_some(())?;
        let product = series(Mark::Product, &run, items[run.items.clone()].span());
        items.splice(run.items, [product]);
        Some(Term::product(items))
    })
}

fn series(mark: Mark, run: &Run, span: Span) -> Term {
    let start = Term::related([run.index.stem.term(span), run.from.clone()], Sign::Equal);
    let operator = Term::scripted(Term::leaf(Form::Mark(mark), span), &start, &run.to);
    Term::new(
        Form::Group,
        [Term::new(Form::Series, [operator, run.template.bracketed(span)], span)],
        span,
    )
}

/// The run around the first dots among the items.
pub fn run(items: &[Term]) -> Option<Run> {
    let dots = items.iter().position(Term::is_dots)?;
    let ends = differences(&items[dots.checked_sub(1)?], items.get(dots + 1)?)?;
    let (start, end) = ends.first()?;
    let falls = (start.from.is_some() && end.from.is_none())
        || (same_base(start, end) && end.by < start.by);
    let run_by = |step| {
        let steps = steps_of(&ends, step)?;
        let (range, ends) = widened(items, dots, ends.clone(), &steps)?;
        templated(items, range, &ends, &steps)
    };
    // Between two letters, only a neighbour shows that the indices fall: `F_j F_{j-1} ⋯ F_i`.
    let may_fall = start.from.is_some() && end.from.is_some() && !same_base(start, end);
    run_by(if falls { -1 } else { 1 })
        .or_else(|| run_by(-1).filter(|run| may_fall && run.items.len() > 3))
}

/// An index in the first and in the last item of a run.
type Ends = (Offset, Offset);

/// Each index's step, given the first's. All must go the same distance, up or down.
fn steps_of(ends: &[Ends], first: i64) -> Option<Vec<i64>> {
    let distance = |a: &Offset, b: &Offset| (base(a), base(b), b.by - a.by);
    let expected = distance(&ends[0].0, &ends[0].1);
    let step = |(a, b): &Ends| {
        (distance(a, b) == expected)
            .then_some(first)
            .or((distance(b, a) == expected).then_some(-first))
    };
    ends.iter().map(step).collect()
}

/// Takes in the neighbours that carry the steps on. One of the same form before the dots must:
/// `1 + 3 + … + n` is no such run.
fn widened(
    items: &[Term],
    dots: usize,
    mut ends: Vec<Ends>,
    steps: &[i64],
) -> Option<(Range<usize>, Vec<Ends>)> {
    let (mut first, mut last) = (dots - 1, dots + 1);
    let moved = |old: &[Ends], new: &[Ends], by: (i64, i64)| {
        old.iter().zip(new).zip(steps).all(|(((a, b), (c, d)), step)| {
            same_base(a, c)
                && same_base(b, d)
                && (c.by - a.by, d.by - b.by) == (by.0 * step, by.1 * step)
        })
    };
    let alike = |a: usize, b: usize| {
        differences(items.get(a)?, items.get(b)?).filter(|wider| wider.len() == steps.len())
    };
    while let Some(wider) = first.checked_sub(1).and_then(|before| alike(before, last)) {
        moved(&ends, &wider, (-1, 0)).then_some(())?;
        (first, ends) = (first - 1, wider);
    }
    while let Some(wider) = alike(first, last + 1).filter(|wider| moved(&ends, wider, (0, 1))) {
        (last, ends) = (last + 1, wider);
    }
    Some((first..last + 1, ends))
}

/// The run's own index always rises, so one that falls is written as a difference.
fn templated(items: &[Term], range: Range<usize>, ends: &[Ends], steps: &[i64]) -> Option<Run> {
    let (span, index) = (items[range.start].span(), substitution::fresh_letter(items));
    let (from, to) = match steps.iter().position(|&step| step > 0) {
        Some(rising) => (&ends[rising].0, &ends[rising].1),
        None => (&ends[0].1, &ends[0].0),
    };
    let signed = |operator, term| Term::product([Term::sign(operator, span), term]);
    let mut places = ends.iter().zip(steps);
    let template = generalise(&items[range.start], &items[range.end - 1], &mut |_, _| {
        let ((start, _), &step) = places.next()?;
        if step > 0 {
            return Some(
                Offset { from: Some(index.term(span)), by: start.by - from.by }.term(span),
            );
        }
        let mut terms = vec![Offset { by: start.by + from.by, ..start.clone() }.term(span)];
        terms.extend(from.from.clone().map(|letter| signed(Operator::Plus, letter)));
        terms.push(signed(Operator::Minus, index.term(span)));
        Some(Term::sum(terms))
    })?;
    Some(Run {
        items: range,
        template,
        index: Name::bare(index),
        from: from.term(span),
        to: to.term(span),
    })
}

fn base(offset: &Offset) -> Option<Label> {
    offset.from.as_ref().map(Term::label)
}

fn same_base(a: &Offset, b: &Offset) -> bool {
    base(a) == base(b)
}

/// The pairs of indices at which two items differ, if they differ in nothing else.
fn differences(a: &Term, b: &Term) -> Option<Vec<Ends>> {
    let mut pairs = Vec::new();
    generalise(a, b, &mut |a, b| {
        pairs.push((Offset::of(a)?, Offset::of(b)?));
        Some(a.clone())
    })?;
    Some(pairs)
}

type Hole<'h> = &'h mut dyn FnMut(&Term, &Term) -> Option<Term>;

/// What two terms share, with what `hole` makes of each pair of indices that differ.
pub fn generalise(a: &Term, b: &Term, hole: Hole) -> Option<Term> {
    if a == b {
        return Some(a.clone());
    }
    // The `1` of `1 + r + … + r^N` is no number that counts up to `r^N`.
    let counts = |term: &Term| {
        !matches!(term.form(), Form::Scripted | Form::Sum | Form::Product)
            && Offset::of(term).is_some()
    };
    if (a.is_number() || b.is_number()) && counts(a) && counts(b) {
        return Some(as_one_factor(hole(a, b)?));
    }
    let ((base, sub, sup), (other_base, other_sub, other_sup)) = (a.unscripted(), b.unscripted());
    if a.form() == Form::Scripted || b.form() == Form::Scripted {
        (sub.is_empty() == other_sub.is_empty()).then_some(())?;
        let is_power = !sup.is_empty() || !other_sup.is_empty();
        let [sup, other_sup] = [sup, other_sup].map(|sup| {
            if is_power && sup.is_empty() {
                Term::number(1, a.span())
            } else {
                Term::product(sup.to_vec())
            }
        });
        let parts = [
            generalise(base, other_base, hole)?,
            in_script(sub, other_sub, hole)?,
            in_script(&sup, &other_sup, hole)?,
        ];
        return Some(Term::new(Form::Scripted, parts, a.span()));
    }
    (a.form() == b.form() && a.children().len() == b.children().len()).then_some(())?;
    let is_line =
        matches!(a.form(), Form::Sum | Form::Product | Form::Apply | Form::Factorial { .. });
    let children = a.children().iter().zip(b.children()).map(|(a, b)| {
        if !is_line && a.whole_number().is_some() {
            in_script(a, b, hole)
        } else {
            generalise(a, b, hole)
        }
    });
    Some(a.with_children(children.collect::<Option<Vec<_>>>()?))
}

fn in_script(a: &Term, b: &Term, hole: Hole) -> Option<Term> {
    if a == b {
        return Some(a.clone());
    }
    let (left, right) = (scripts::index_parts(a), scripts::index_parts(b));
    if left.len() > 1 && left.len() == right.len() {
        let parts: Vec<_> =
            left.iter().zip(&right).map(|(a, b)| in_script(a, b, hole)).collect::<Option<_>>()?;
        return Some(if a.has_separator() {
            Term::listed(parts)
        } else {
            Term::product(parts.into_iter().map(as_one_factor))
        });
    }
    match (a.form(), b.form()) {
        (Form::Bracket(_), Form::Bracket(_)) => {
            Some(a.with_children([in_script(&a.children()[0], &b.children()[0], hole)?]))
        }
        _ if Offset::of(a).is_some() && Offset::of(b).is_some() => hole(a, b),
        _ => generalise(a, b, hole),
    }
}

fn as_one_factor(term: Term) -> Term {
    if matches!(term.form(), Form::Sum | Form::Product) {
        term.bracketed(term.span())
    } else {
        term
    }
}
