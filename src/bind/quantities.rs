//! The units that follow a number: `9.8\,\mathrm{m/s^2}`, `3 \text{ km}`, `30^\circ`.

use crate::alphabet::{Font, Operator};
use crate::syntax::is_spaced;
use crate::term::units::{DEGREE, Measure};
use crate::term::{Form, Pieces, Stem, Term, Unread};

/// The atoms, with each run of units after a number as one.
pub fn with_units(atoms: Vec<Term>, text: &str) -> Vec<Term> {
    let (mut result, mut rest) = (Vec::<Term>::with_capacity(atoms.len()), &atoms[..]);
    while let [first, after @ ..] = rest {
        let unit =
            result.last().filter(|it| is_amount(it)).and_then(|amount| unit_at(amount, rest, text));
        if let Some((unit, length)) = unit {
            result.push(unit);
            rest = &rest[length..];
            continue;
        }
        match first.unscripted() {
            (base, sub, [ring])
                if base.is_number()
                    && sub.is_empty()
                    && ring.operator() == Some(Operator::Circle)
                    && !is_scale(after) =>
            {
                result.push(Term::new(
                    Form::Group,
                    [Term::product([
                        base.clone(),
                        Term::leaf(Form::Unit(DEGREE.into()), ring.span()),
                    ])],
                    first.span(),
                ));
            }
            _ => result.push(first.clone()),
        }
        rest = after;
    }
    result
}

/// Degrees of temperature are no multiples of anything.
fn is_scale(after: &[Term]) -> bool {
    after.first().is_some_and(|it| matches!(&*it.label(), "C" | "F" | "K"))
}

fn is_amount(atom: &Term) -> bool {
    let is_literal = |it: &Term| it.stem().is_none_or(|stem| stem.light() == Some('π'));
    matches!(
        atom.unscripted().0.form(),
        Form::Number(_) | Form::Fraction | Form::Root | Form::Bracket(_)
    ) && !atom.any(&mut |it| !is_literal(it))
}

/// The unit that the atoms start with, and how many they are.
fn unit_at(amount: &Term, atoms: &[Term], text: &str) -> Option<(Term, usize)> {
    if matches!(atoms[0].form(), Form::Opaque(Unread::Command(it)) if it == DEGREE || it == r"\degree")
    {
        return (!is_scale(&atoms[1..]))
            .then(|| (Term::leaf(Form::Unit(DEGREE.into()), atoms[0].span()), 1));
    }
    let length = atoms.iter().take_while(|it| spelled(it).is_some()).count();
    let run = &atoms[..atoms[..length].iter().rposition(|it| it.operator().is_none())? + 1];
    let written = text.get(run.span().range())?;
    // Some authors set their symbols upright, and an operator is followed by its operand.
    let is_apart = run[0].unscripted().0.light_letter().is_none()
        || run.len() > 1
        || written.starts_with(r"\text")
        || is_spaced(text, amount.span(), run[0].span());
    let is_last =
        atoms.get(run.len()).is_none_or(|next| next.operator().is_some() || next.has_separator());
    let symbols = symbols(run, text).filter(|it| {
        is_apart
            && is_last
            && Measure::of(it).is_some()
            && (it != "Ω" || is_spaced(text, amount.span(), run[0].span()))
    })?;
    Some((Term::leaf(Form::Unit(symbols.into()), run.span()), run.len()))
}

/// Letters that touch make one symbol.
fn symbols(run: &[Term], text: &str) -> Option<String> {
    let mut symbols = String::new();
    for (at, atom) in run.iter().enumerate() {
        let before = at.checked_sub(1).map(|at| &run[at]);
        let touches = before.is_none_or(|it| {
            it.light_letter().is_some()
                && (it.light_letter() == Some('μ') || !is_spaced(text, it.span(), atom.span()))
        });
        symbols += if touches { "" } else { " " };
        symbols += &spelled(atom)?;
    }
    Some(symbols)
}

fn spelled(atom: &Term) -> Option<String> {
    let all = |part: &Term| {
        Some(part.factors().iter().map(spelled).collect::<Option<Vec<_>>>()?.join(" "))
    };
    match (atom.form(), atom.children()) {
        (Form::Name(Stem::Letter(letter)), _) => atom
            .light_letter()
            .filter(|it| letter.font == Font::Roman || "μΩ".contains(*it))
            .map(String::from),
        (Form::Name(Stem::Word(words)) | Form::Text(words), _) => Some(words.trim().to_owned()),
        (Form::Operator(Operator::Slash), _) => Some("/".into()),
        (Form::Operator(Operator::Dot), _) => Some(" ".into()),
        (Form::Scripted, [base, sub, power]) if sub.is_empty() => {
            Some(format!("{}^{}", spelled(base)?, power.whole_number()?))
        }
        (Form::Fraction, [above, below]) => Some(format!("{}/{}", all(above)?, all(below)?)),
        _ => None,
    }
}
