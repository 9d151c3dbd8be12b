//! Named functions, and how far they reach.

use super::Binder;
use super::products::{self, Way, Ways};
use crate::alphabet::{Mark, Operator};
use crate::syntax::{excerpt, is_spaced};
use crate::term::{
    Call, Form, Head, Label, Pieces, Question, Reach, Stem, Term, scripts, statistics, words,
};

/// A lone `\mathrm{Re}` is Reynolds's number.
pub fn may_be_a_name(atom: &Term) -> bool {
    matches!(atom.word().and_then(words::prefix_function), Some("re" | "im"))
}

/// Whether it is a `\sup`, or a `\max` over something that is no index.
pub fn is_unread_binder(atom: &Term) -> bool {
    atom.word().is_some_and(|word| {
        words::is_binder(word) || (matches!(word, "max" | "min") && !atom.unscripted().1.is_empty())
    })
}

/// The `\arg\max_x` that the atoms start with, however it is spelled, and its count of atoms.
pub fn optimum(atoms: &[Term]) -> Option<(Term, usize)> {
    let starts = |stem: Stem| {
        stem.light() == Some('a') || stem.word().is_some_and(|word| word.starts_with("arg"))
    };
    atoms[0].unscripted().0.stem().filter(|&stem| starts(stem))?;
    let (mut name, mut over) = (String::new(), Term::none());
    for (at, atom) in atoms.iter().enumerate().take("argmax".len()) {
        let head = Head::of(atom).filter(|head| head.sup.is_empty())?;
        match head.stem.word() {
            Some(word) => name += &word.replace(' ', ""),
            None => name.push(head.stem.light()?),
        }
        over = if head.sub.is_empty() { over } else { head.sub };
        if name == "argmax" || name == "argmin" {
            return Some((
                Term::scripted(
                    Stem::Word(name.into()).term(atoms[..=at].span()),
                    over,
                    Term::none(),
                ),
                at + 1,
            ));
        }
    }
    None
}

pub fn ways(binder: &mut Binder, atoms: &[Term]) -> Ways {
    let (head, after) = (&atoms[0], &atoms[1..]);
    if may_be_a_name(head) && after.first().is_none_or(|next| next.operator().is_some()) {
        return Ways::only(head.clone(), 1);
    }
    let function = head.word().and_then(words::prefix_function).unwrap_or_default();
    let name = Label::from(format!(
        "`{}`",
        excerpt(binder.text.get(head.span().range()).unwrap_or_default())
    ));
    let apply =
        |(operand, length): Way| (Term::around(Form::Apply, [head.clone(), operand]), length + 1);
    let Some(call) = Call::at(after) else { return unbracketed(binder, name, after).map(apply) };
    let (bracket, sub, sup) = after[0].unscripted();
    let value = Term::scripted(apply((bracket.clone(), 1)).0, sub, &Term::product(sup.to_vec()));
    let of_result = (value.moved_to(atoms[..2].span()), 2);
    let groups = call.inside.pieces().len() > 1
        || !matches!(
            call.inside.form(),
            Form::Name(_)
                | Form::Number(_)
                | Form::Scripted
                | Form::Bracket(_)
                | Form::Matrix
                | Form::Root
        );
    let is_signed = call.sup.first().is_some_and(|it| it.is_sign() || it.is_transpose());
    let always = matches!(function, "ln" | "sin" | "cos") || (is_signed && function == "tr");
    let is_primed = scripts::marked_order(head.unscripted().2).1 > 0;
    if call.sup.is_empty() || !groups || is_primed || !(always || matches!(function, "tr" | "det"))
    {
        return Ways { usual: of_result, others: Vec::new() };
    }
    let others = [(1, of_result), (2, apply(unbracketed(binder, name, after).usual))];
    let others = others
        .map(|(way, reading)| (Question::Function(name, Reach::Power { way, always }), reading));
    Ways { usual: apply((after[0].clone(), 1)), others: others.into() }
}

/// Whether the atoms start with what ends the operand of a function before them.
fn starts_with_operator(atoms: &[Term]) -> bool {
    atoms.first().is_some_and(|it| {
        (products::is_operator(it) && !it.is_mark(Mark::Partial))
            || matches!(it.form(), Form::Derivative { .. })
    })
}

/// A product that ends before the next operator, but may begin with one.
fn unbracketed(binder: &mut Binder, name: Label, atoms: &[Term]) -> Ways {
    match atoms.first() {
        None => return Ways::only(Term::none().clone(), 0),
        Some(first) if starts_with_operator(atoms) && !products::is_operator(first) => {
            return Ways::only(first.clone(), 1);
        }
        Some(_) if starts_with_operator(atoms) => {
            let mut inner = None;
            let past_limit = binder.nested(atoms, |binder| {
                inner.insert(products::ways(binder, atoms)).usual.0.clone()
            });
            return inner.unwrap_or_else(|| Ways::only(past_limit, atoms.len()));
        }
        Some(_) => {}
    }
    let is_end = |at: usize| {
        atoms[at].operator().is_some()
            || starts_with_operator(&atoms[at..])
            || (atoms[at].is_dots() && starts_with_operator(&atoms[at + 1..]))
    };
    let end_after =
        |start: usize| (start + 1..atoms.len()).find(|&at| is_end(at)).unwrap_or(atoms.len());
    let end = end_after(0);
    let (operand, mut ends) = (&atoms[..end], Vec::new());
    if end < atoms.len() {
        let past_slash = atoms[end].operator() == Some(Operator::Slash)
            && !starts_with_operator(&atoms[end + 1..]);
        ends.push((
            Reach::Term { past_slash },
            if past_slash { end_after(end + 1) } else { atoms.len() },
        ));
    }
    ends.extend(
        (1..end)
            .find(|&at| statistics::starts_density(&atoms[at..]))
            .map(|at| (Reach::BeforeDensity, at)),
    );
    // The bracket of `\sin x (1 + y)` may be a factor outside the function.
    let brackets = || (1..end).filter_map(|at| Some((at, Call::of(&atoms[at])?.inside)));
    let has_function = |inside: &Term| {
        inside
            .terms()
            .iter()
            .flat_map(Term::factors)
            .any(|it| it.unscripted().0.form() == Form::Apply)
    };
    match brackets().find(|(_, inside)| has_function(inside)) {
        Some((at, _)) => ends.push((Reach::BeforeBracket { has_function: true }, at)),
        None => {
            let factors = brackets()
                .filter(|(_, inside)| !inside.has_separator() && Head::spanning(inside).is_none());
            ends.extend(
                factors.take(2).map(|(at, _)| (Reach::BeforeBracket { has_function: false }, at)),
            );
        }
    }
    ends.extend(pause_in(binder.text, operand).map(|at| (Reach::BeforePause, at)));
    let is_called = Head::of(&atoms[0]).is_some() && Call::at(&atoms[1..]).is_some();
    if end > 1 && !atoms[0].is_sign() && (end > 2 || Call::at(&atoms[1..]).is_none()) {
        ends.push((Reach::Factor, 1 + usize::from(is_called)));
    }
    let mut way = |end: usize| (products::product(binder, &atoms[..end]), end);
    Ways {
        usual: way(end),
        others: ends
            .into_iter()
            .map(|(reach, end)| (Question::Function(name, reach), way(end)))
            .collect(),
    }
}

/// Where a typed space or an exponential stands, which may start a factor outside the function.
fn pause_in(text: &str, operand: &[Term]) -> Option<usize> {
    let is_exponential = |atom: &Term| matches!(atom.unscripted(), (base, sub, [_, ..]) if base.light_letter() == Some('e') && sub.is_empty());
    let first = operand.iter().position(|atom| !atom.is_number())?;
    (first + 1..operand.len()).find(|&at| {
        is_exponential(&operand[at]) || is_spaced(text, operand[at - 1].span(), operand[at].span())
    })
}
