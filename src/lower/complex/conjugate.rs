//! Bars, stars and daggers, where they conjugate. On a real name they are labels.

use crate::alphabet::{Accent, Letter, Mark};
use crate::expr::Id;
use crate::infer::shapes::Typed;
use crate::infer::{Inference, Read, dialect, meanings};
use crate::lower::algebra::{factors, powers, terms};
use crate::lower::complex;
use crate::lower::context::{Cursor, Lowering};
use crate::term::{Call, Form, Head, Name, Stem, Term};

fn is_pseudo_inverse(infer: &Inference, mark: &Term) -> bool {
    matches!(mark.form(), Form::Mark(Mark::Dagger))
        && infer.dialect.has_pseudo_inverses
        && !infer.dialect.has_operators
}

fn is_h(mark: &Term) -> bool {
    mark.stem().and_then(|it| it.unaccented()) == Some('H')
}

/// The value under a superscript's mark, if that conjugates it.
pub fn by_mark(cx: &mut Lowering, value: Id, mark: &Term) -> Option<Id> {
    let is_star = matches!(mark.form(), Form::Mark(Mark::Star));
    (is_star || is_h(mark) || matches!(mark.form(), Form::Mark(Mark::Dagger))).then_some(())?;
    let is_scalar = cx.infer.shape(value).is_scalar();
    (!is_pseudo_inverse(&cx.infer, mark)).then_some(())?;
    let conjugates = match is_h(mark) {
        true if is_scalar => {
            cx.infer.arena.is_complex(value) && !meanings::is_number(&cx.infer, mark)
        }
        true => !powers::is_count_mark(cx, mark),
        false => cx.infer.arena.is_complex(value) || cx.infer.expects_complex(),
    };
    conjugates.then_some(())?;
    cx.infer.guess_complex(value);
    if is_star && (is_scalar || cx.infer.choices.follows(&dialect::STAR_KEEPS_SHAPE)) {
        return Some(cx.infer.arena.conjugate(value));
    }
    Some(cx.infer.arena.adjoint(value))
}

/// `\bar z`, and in a document also `z^*`, `A^\dagger` and `A^H`, where nothing has that name.
pub fn name(cx: &mut Lowering, head: &Head, rest: Cursor) -> Option<Read> {
    let letter = *head.stem.letter()?;
    let under_bar = letter.accents.below(Accent::Bar);
    let (has_bar, letter) =
        (under_bar.is_some(), Letter { accents: under_bar.unwrap_or(letter.accents), ..letter });
    let is_mark =
        |node: &Term| is_h(node) || matches!(node.form(), Form::Mark(Mark::Star | Mark::Dagger));
    let has_mark = cx.scope.is_open()
        && head.sup.first().is_some_and(|it| is_mark(it) && !is_pseudo_inverse(&cx.infer, it));
    (has_bar || has_mark).then_some(())?;
    let plain = Head { stem: Stem::Letter(letter), sup: &[], ..*head };
    let is_known = cx.infer.is_known(&plain.name(&[]))
        || (!cx.scope.is_open() && cx.infer.is_unit(&plain.stem))
        || cx.scope.resolve(&plain, Call::at(rest)).is_some()
        || plain.stem.containers().into_iter().any(|stem| cx.infer.is_known(&Name::bare(stem)));
    let is_euler = plain.stem.light() == Some('e') && head.sup.first().is_some_and(is_h);
    let is_likely = cx.scope.is_open()
        && !is_euler
        && (cx.infer.is_guessed_complex(&plain.name(&[])) || cx.infer.expects_complex());
    (is_known || is_likely).then_some(())?;

    let call = &rest[..usize::from(Call::at(rest).is_some())];
    let row = [&[plain.unraised()], call].concat();
    let mut unread = &row[..];
    let value = factors::factor(cx, &mut unread).ok()?;
    (is_likely || cx.infer.arena.is_complex(value.id)).then_some(())?;
    *rest = &rest[call.len() - unread.len()..];
    let id = if has_bar {
        complex::part(&mut cx.infer, crate::expr::Part::Conjugate, value.id)
    } else {
        value.id
    };
    if !has_bar {
        cx.infer.guess_complex(id);
    }
    Some(powers::superscript(cx, Typed::new(id, value.span), head.sup))
}

/// `\overline{z + w}`. Over real values the bar is a mean.
pub fn overline(cx: &mut Lowering, rest: Cursor) -> Option<Read> {
    let node = &rest[0];
    let (base, sub, sup) = node.unscripted();
    let (Form::Accented(Accent::Bar), [inside]) = (base.form(), base.children()) else {
        return None;
    };
    let head = Head::of(node);
    if head.is_some_and(|head| cx.scope.resolve(&head, None).is_some()) {
        return None;
    }
    let is_complex_name = |cx: &Lowering, node: &Term| {
        Head::of(node).is_some_and(|head| cx.infer.is_guessed_complex(&head.name(&[])))
    };
    let is_likely = cx.scope.is_open()
        && (cx.infer.expects_complex()
            || inside.pieces().iter().any(|node| is_complex_name(cx, node)));
    let names_something = inside.any(&mut |node| {
        Head::of(node).is_some_and(|head| cx.scope.resolve(&head, None).is_some())
    });
    (is_likely || names_something || !cx.scope.is_open()).then_some(())?;
    let value = terms::inner(cx, inside, node.span()).ok()?;
    (is_likely || cx.infer.arena.is_complex(value.id)).then_some(())?;
    *rest = &rest[1..];
    let conjugate = complex::conjugate_of(cx, value);
    Some(conjugate.and_then(|id| powers::scripts(cx, Typed::new(id, node.span()), sub, sup)))
}
