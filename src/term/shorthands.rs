//! What a document may write as one thing and mean as another: `\Delta x`, `A^t`, and a macro of its
//! own that stands for a symbol.

use crate::alphabet::{Accent, Letter, Mark};
use crate::term::{Form, Head, Label, Stem, Term, Unread};

/// Whether a `\Delta` stands before no name, and so is one itself.
pub fn has_lone_delta(term: &Term) -> bool {
    term.may_have('Δ')
        && term.any_tail(&mut |tail| {
            tail[0].light_letter() == Some('Δ') && tail.get(1).and_then(Head::of).is_none()
        })
}

/// With each `\Delta x` as one name.
pub fn with_increments(term: &Term) -> Term {
    if !term.may_have('Δ') {
        return term.clone();
    }
    let term = term.map(with_increments);
    let (mut factors, mut rest) = (Vec::new(), term.factors());
    while let [first, after @ ..] = rest {
        let joined = after.first().and_then(|next| increment(first, next));
        rest = &after[usize::from(joined.is_some())..];
        factors.push(joined.unwrap_or_else(|| first.clone()));
    }
    if factors.len() == term.factors().len() { term } else { Term::product(factors) }
}

fn increment(delta: &Term, name: &Term) -> Option<Term> {
    let (base, sub, sup) = name.unscripted();
    match (delta.light_letter()?, base.form()) {
        ('Δ', Form::Name(Stem::Letter(letter))) => {
            let stem = Stem::Letter(Letter {
                accents: letter.accents.under(Accent::Increment)?,
                ..letter
            });
            Some(Term::scripted(
                stem.term(delta.span().join(name.span())),
                sub,
                &Term::product(sup.to_vec()),
            ))
        }
        ('Δ', Form::Factorial { .. }) => {
            Some(name.with_children([increment(delta, &name.children()[0])?]))
        }
        _ => None,
    }
}

/// With `^\top` for each `^t`.
pub fn with_t_transposing(term: &Term) -> Term {
    if !term.may_have('t') {
        return term.clone();
    }
    let term = term.map(with_t_transposing);
    match term.unscripted() {
        (base, sub, [t])
            if t.light_letter() == Some('t')
                && !matches!(base.form(), Form::Mark(_) | Form::Number(_))
                && base.light_letter() != Some('e') =>
        {
            term.with_children([
                base.clone(),
                sub.clone(),
                Term::leaf(Form::Mark(Mark::Top), t.span()),
            ])
        }
        _ => term,
    }
}

/// A command without arguments that nothing defines.
fn bare_macro(term: &Term) -> Option<Label> {
    let Form::Opaque(Unread::Command(name)) = term.form() else { return None };
    let is_word = name
        .strip_prefix('\\')
        .is_some_and(|it| it.len() > 1 && it.chars().all(|c| c.is_ascii_alphabetic()));
    (is_word && term.children().is_empty() && term.span().range().len() <= name.len() + 1)
        .then_some(name)
}

/// The unknown macros that somewhere stand where only a value can, as no `\cup` or `^\T` does.
pub fn macros_as_values(term: &Term, found: &mut Vec<Label>) {
    if !term.has_opaque() {
        return;
    }
    match (term.form(), term.signed().1) {
        (_, [only]) if let Some(name) = bare_macro(only.unscripted().0) => found.push(name),
        (Form::Scripted, _) => macros_as_values(term.unscripted().0, found),
        // Beside something else it may be an operator such as `\argmin_w`.
        (Form::Product | Form::Apply | Form::List(_) | Form::Relations, _) => {
            let others =
                term.children().iter().filter(|it| bare_macro(it.unscripted().0).is_none());
            others.for_each(|child| macros_as_values(child, found));
        }
        _ => term.children().iter().for_each(|child| macros_as_values(child, found)),
    }
}

/// With a name for each of these macros.
pub fn with_macros_as_names(term: &Term, macros: &[Label]) -> Term {
    match term.form() {
        _ if !term.has_opaque() => term.clone(),
        Form::Opaque(Unread::Command(name))
            if macros.contains(&name) && term.children().is_empty() =>
        {
            Stem::Word(name[1..].into()).term(term.span())
        }
        _ => term.map(|child| with_macros_as_names(child, macros)),
    }
}
