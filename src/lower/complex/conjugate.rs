//! Bars, stars and daggers, where they conjugate. On a real name they are labels.

use crate::alphabet::{Accent, Letter, Mark};
use crate::expr::Id;
use crate::infer::shapes::Typed;
use crate::infer::{Env, Read, dialect, meanings};
use crate::lower::algebra::{factors, powers, terms};
use crate::lower::complex;
use crate::lower::draft::{Cursor, Draft};
use crate::term::{Call, Form, Head, Name, Stem, Term};

fn is_pseudo_inverse(env: &Env, mark: &Term) -> bool {
    matches!(mark.form(), Form::Mark(Mark::Dagger))
        && env.dialect.has_pseudo_inverses
        && !env.dialect.has_operators
}

fn is_h(mark: &Term) -> bool {
    mark.stem().and_then(|it| it.unaccented()) == Some('H')
}

/// The value under a superscript's mark, if that conjugates it.
pub fn by_mark(env: &Env, out: &mut Draft, value: Id, mark: &Term) -> Option<Id> {
    let is_star = matches!(mark.form(), Form::Mark(Mark::Star));
    (is_star || is_h(mark) || matches!(mark.form(), Form::Mark(Mark::Dagger))).then_some(())?;
    let is_scalar = out.infer.shape(value).is_scalar();
    (!is_pseudo_inverse(env, mark)).then_some(())?;
    let conjugates = match is_h(mark) {
        true if is_scalar => {
            out.infer.arena.is_complex(value) && !meanings::is_number(env, &out.infer, mark)
        }
        true => !powers::is_count_mark(env, out, mark),
        false => out.infer.arena.is_complex(value) || out.infer.expects_complex(env),
    };
    conjugates.then_some(())?;
    out.infer.guess_complex(env, value);
    if is_star && (is_scalar || out.infer.choices.follows(&dialect::STAR_KEEPS_SHAPE)) {
        return Some(out.infer.arena.conjugate(value));
    }
    Some(out.infer.arena.adjoint(value))
}

/// `\bar z`, and in a document also `z^*`, `A^\dagger` and `A^H`, where nothing has that name.
pub fn name(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let letter = *head.stem.letter()?;
    let under_bar = letter.accents.below(Accent::Bar);
    let (has_bar, letter) =
        (under_bar.is_some(), Letter { accents: under_bar.unwrap_or(letter.accents), ..letter });
    let is_mark =
        |node: &Term| is_h(node) || matches!(node.form(), Form::Mark(Mark::Star | Mark::Dagger));
    let has_mark = env.scope.is_open()
        && head.sup.first().is_some_and(|it| is_mark(it) && !is_pseudo_inverse(env, it));
    (has_bar || has_mark).then_some(())?;
    let plain = Head { stem: Stem::Letter(letter), sup: &[], ..*head };
    let is_known = env.is_known(&plain.name(&[]))
        || (!env.scope.is_open() && out.infer.is_unit(env, &plain.stem))
        || env.scope.resolve(&plain, Call::at(rest)).is_some()
        || plain.stem.containers().into_iter().any(|stem| env.is_known(&Name::bare(stem)));
    let is_euler = plain.stem.light() == Some('e') && head.sup.first().is_some_and(is_h);
    let is_likely = env.scope.is_open()
        && !is_euler
        && (out.infer.is_guessed_complex(env, &plain.name(&[])) || out.infer.expects_complex(env));
    (is_known || is_likely).then_some(())?;

    let call = &rest[..usize::from(Call::at(rest).is_some())];
    let row = [&[plain.unraised()], call].concat();
    let mut unread = &row[..];
    let value = factors::factor(env, out, &mut unread).ok()?;
    (is_likely || out.infer.arena.is_complex(value.id)).then_some(())?;
    *rest = &rest[call.len() - unread.len()..];
    let id = if has_bar {
        complex::part(env, &mut out.infer, crate::expr::Part::Conjugate, value.id)
    } else {
        value.id
    };
    if !has_bar {
        out.infer.guess_complex(env, id);
    }
    Some(powers::superscript(env, out, Typed::new(id, value.span), head.sup))
}

/// `\overline{z + w}`. Over real values the bar is a mean.
pub fn overline(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    let node = &rest[0];
    let (base, sub, sup) = node.unscripted();
    let (Form::Accented(Accent::Bar), [inside]) = (base.form(), base.children()) else {
        return None;
    };
    let head = Head::of(node);
    if head.is_some_and(|head| env.scope.resolve(&head, None).is_some()) {
        return None;
    }
    let is_complex_name = |out: &Draft, node: &Term| {
        Head::of(node).is_some_and(|head| out.infer.is_guessed_complex(env, &head.name(&[])))
    };
    let is_likely = env.scope.is_open()
        && (out.infer.expects_complex(env)
            || inside.pieces().iter().any(|node| is_complex_name(out, node)));
    let names_something = inside.any(&mut |node| {
        Head::of(node).is_some_and(|head| env.scope.resolve(&head, None).is_some())
    });
    (is_likely || names_something || !env.scope.is_open()).then_some(())?;
    let value = terms::inner(env, out, inside, node.span()).ok()?;
    (is_likely || out.infer.arena.is_complex(value.id)).then_some(())?;
    *rest = &rest[1..];
    let conjugate = complex::conjugate_of(env, out, value);
    Some(conjugate.and_then(|id| powers::scripts(env, out, Typed::new(id, node.span()), sub, sup)))
}
