//! An edit of a line can change how far its operators reach, so the line is taken apart into its
//! atoms and grouped again. The atoms themselves are shared, and no text is read.

use super::{Binder, atoms, lines};
use crate::alphabet::{Mark, Separator};
use crate::syntax::Span;
use crate::term::{Form, Question, Term, Unread};

/// What stands on a line, in the order in which it was written. An integral is one atom.
pub fn atoms_of(line: &Term) -> Vec<Term> {
    let mut atoms = Vec::new();
    take_apart(line, false, &mut atoms);
    atoms
}

fn take_apart(term: &Term, mut has_open_bars: bool, atoms: &mut Vec<Term>) {
    for choice in term.choices() {
        match choice.question {
            // Inside an integral, letters would not be joined again.
            Question::Letters { .. } | Question::EulersE if !term.has_mark(Mark::Integral) => {
                return take_apart(&choice.instead, has_open_bars, atoms);
            }
            Question::Bar { .. } => has_open_bars = true,
            _ => {}
        }
    }
    let (form, span) = (term.form(), term.span());
    match (form, term.children()) {
        (Form::Empty, _) => {}
        (Form::Sum | Form::Product | Form::Relations, parts) => {
            parts.iter().for_each(|part| take_apart(part, has_open_bars, atoms));
        }
        (Form::List(_) | Form::DoubleDot, items) => {
            let separator = if let Form::List(own) = form { own } else { Separator::Colon };
            let mut end = span.start;
            for (at, item) in items.iter().enumerate() {
                let own = if item.is_empty() { Span::new(end, end) } else { item.span() };
                let between = Span::new(end, own.start.max(end));
                atoms.extend((at > 0).then(|| Term::leaf(Form::Separator(separator), between)));
                take_apart(item, has_open_bars, atoms);
                end = own.end;
            }
        }
        (
            Form::Apply
            | Form::Series
            | Form::Limit
            | Form::Optimum
            | Form::Nabla
            | Form::Opaque(Unread::Binder | Unread::NoDifferential),
            [operator, operand],
        ) => {
            atoms.push(operator.clone());
            take_apart(operand, has_open_bars, atoms);
        }
        (Form::Scripted, [value, sub, sup]) if value.form() == Form::Apply => {
            let [function, bracket] = value.children() else { return };
            let scripted = [bracket, sub, sup].map(Term::clone);
            let span = Span::new(bracket.span().start, span.end);
            atoms.extend([function.clone(), Term::new(form, scripted, span)]);
        }
        (Form::Derivative { follows: true, .. }, [operand, variables @ ..])
            if !operand.is_empty() =>
        {
            let parts = [Term::none()].into_iter().chain(variables).cloned();
            atoms.push(Term::new(form, parts, Span::new(span.start, operand.span().start)));
            take_apart(operand, has_open_bars, atoms);
        }
        (Form::Evaluated, [body, sub, sup]) if has_open_bars => {
            take_apart(body, true, atoms);
            let span = Span::new(body.span().end.min(span.end), span.end);
            let bar = Term::leaf(Form::Separator(Separator::Bar), span);
            atoms.push(Term::new(Form::Scripted, [bar, sub.clone(), sup.clone()], span));
        }
        _ => atoms.push(term.clone()),
    }
}

pub fn grouped(atoms: &[Term], text: &str) -> Term {
    lines::formula(&mut Binder::new(text), atoms)
}

/// The line with the change made to its atoms, of which it may get only those around `near`.
pub fn regrouped(
    line: &Term,
    near: Span,
    text: &str,
    change: impl FnOnce(Vec<Term>) -> Option<Vec<Term>>,
) -> Option<Term> {
    let terms = line.terms();
    let is_near = |term: &Term| term.span().start <= near.end && near.start <= term.span().end;
    let are_apart = terms.len() > 2 && line.choices().is_empty() && !line.has_mark(Mark::Sum);
    let (Some(first), Some(last), true) =
        (terms.iter().position(is_near), terms.iter().rposition(is_near), are_apart)
    else {
        return Some(grouped(&change(atoms_of(line))?, text));
    };
    // A term that loses its sign joins the one before.
    let first = first.saturating_sub(1);
    let changed = grouped(&change(terms[first..=last].iter().flat_map(atoms_of).collect())?, text);
    Some(Term::sum([&terms[..first], &[changed], &terms[last + 1..]].concat()))
}

/// The atom with the change made to the atoms of one of its children.
pub fn with_inner_change(
    atom: &Term,
    at: usize,
    near: Span,
    text: &str,
    change: impl FnOnce(Vec<Term>) -> Option<Vec<Term>>,
) -> Option<Term> {
    let (mut children, span) = (atom.children().to_vec(), atom.span());
    let (old, binder) = (&atom.children()[at], &mut Binder::new(text));
    let has_columns = old.choices().iter().any(|it| it.question == Question::Columns);
    let new = match (atom.form(), at) {
        (Form::Scripted | Form::Integral, 0) => match &change(vec![old.clone()])?[..] {
            [only] => only.clone(),
            several => Term::new(Form::Group, [lines::formula(binder, several)], old.span()),
        },
        (Form::Scripted, 1) => atoms::subscript(binder, &change(atoms_of(old))?),
        (Form::Scripted, _) => atoms::superscript(binder, &children[0], &change(atoms_of(old))?),
        (Form::Bracket(delimiter), _) if has_columns => {
            return Some(atoms::bracket(binder, delimiter, &change(atoms_of(old))?, span, false));
        }
        // It may become a derivative.
        (Form::Fraction, _) if atom.may_have('d') || atom.has_mark(Mark::Partial) => {
            let mut parts = [&children[0], &children[1]].map(atoms_of);
            parts[at] = change(std::mem::take(&mut parts[at]))?;
            let [above, below] = parts;
            return Some(atoms::fraction(binder, above, &below, span));
        }
        _ => regrouped(old, near, text, change)?,
    };
    // The `x` of `dx^2` stands twice.
    let is_twin = |child: &&mut Term| child.span() == old.span() && **child == *old;
    children.iter_mut().skip(at).filter(is_twin).for_each(|child| *child = new.clone());
    Some(Term::new(atom.form(), children, span))
}

/// A base with scripts, of which the upper one is given as atoms.
pub fn scripted(base: &Term, sub: &Term, sup: &[Term], span: Span, text: &str) -> Term {
    if sub.is_empty() && sup.is_empty() {
        return base.moved_to(span);
    }
    let sup = atoms::superscript(&mut Binder::new(text), base, sup);
    Term::new(Form::Scripted, [base.clone(), sub.clone(), sup], span)
}
