//! An edit replaces an atom of a term. Only the line around it is grouped anew, and all the rest
//! is shared.

use std::sync::Arc;

use super::atoms::parts;
use super::phrase::Phrase;
use crate::alphabet::{Delimiter, Mark};
use crate::bind::{self, atoms_of};
use crate::source::Snippet;
use crate::syntax::Span;
use crate::term::{Form, Pieces, Term};

/// Each names its atoms as they stand in the author's own term.
#[derive(Clone, Debug)]
pub enum Edit {
    Before(Term, Phrase),
    After(Term, Phrase),
    Replace(Term, Phrase),
    /// From the first atom to the last.
    Remove(Term, Term),
    /// Brackets go around the atoms, with something before them or a superscript after.
    Enclose {
        first: Term,
        last: Term,
        lead: Option<Phrase>,
        script: Option<Phrase>,
    },
    Unbracket(Term),
    /// Brackets go around the atoms, but the superscript of the last stays outside.
    Spread(Term, Term),
    /// The bracket closes after an atom that is inside it, or further on in its line.
    Close {
        bracket: Term,
        after: Term,
    },
    /// One more superscript.
    Raise(Term, Phrase),
    /// Another superscript, or none.
    Superscript(Term, Option<Phrase>),
    /// The letter and the subscript of the phrase's name.
    Rename(Term, Phrase),
    /// A quotient is turned upside down, or a power's base and exponent change places.
    Flip(Term),
    Halve(Term),
    /// Other text, where there is no term to edit.
    Retype(Span, String),
}

pub fn at(offset: usize) -> Span {
    Span::new(offset, offset)
}

/// Whether a superscript is part of a name, as in `x^*` and `x^{(i)}`.
pub fn is_label(sup: &Term) -> bool {
    let first = sup.factors().first().filter(|it| !it.is_transpose() || sup.factors().len() > 1);
    first.is_some_and(|it| matches!(it.form(), Form::Mark(_) | Form::Bracket(_)))
}

impl Edit {
    /// The first and the last atom that it needs, which stand on one line.
    fn ends(&self) -> Option<(&Term, &Term)> {
        Some(match self {
            Self::Retype(..) => return None,
            Self::Remove(first, last)
            | Self::Spread(first, last)
            | Self::Enclose { first, last, .. } => (first, last),
            Self::Close { bracket, after } if after.span().end > bracket.span().end => {
                (bracket, after)
            }
            Self::Before(atom, _)
            | Self::After(atom, _)
            | Self::Replace(atom, _)
            | Self::Unbracket(atom)
            | Self::Close { bracket: atom, .. }
            | Self::Raise(atom, _)
            | Self::Superscript(atom, _)
            | Self::Rename(atom, _)
            | Self::Flip(atom)
            | Self::Halve(atom) => (atom, atom),
        })
    }

    /// What it puts in.
    pub fn phrase(&self) -> Option<&Phrase> {
        match self {
            Self::Before(_, phrase)
            | Self::After(_, phrase)
            | Self::Replace(_, phrase)
            | Self::Raise(_, phrase)
            | Self::Rename(_, phrase) => Some(phrase),
            Self::Superscript(_, phrase) => phrase.as_ref(),
            _ => None,
        }
    }

    /// Where the author's text would change: at two places, which may be the same.
    pub fn footprint(&self) -> [Span; 2] {
        let (start, end) = (|it: &Term| at(it.span().start), |it: &Term| at(it.span().end));
        match self {
            Self::Retype(span, _) => [*span; 2],
            Self::Before(atom, _) => [start(atom); 2],
            Self::After(atom, _) | Self::Raise(atom, _) => [end(atom); 2],
            Self::Replace(atom, _) | Self::Flip(atom) | Self::Halve(atom) => [atom.span(); 2],
            Self::Remove(first, last) => [first.span().join(last.span()); 2],
            Self::Enclose { first, last, .. } | Self::Spread(first, last) => {
                [start(first), end(last)]
            }
            Self::Unbracket(atom) => [start(atom), closer(parts(atom).0)],
            Self::Close { bracket, after } => [closer(bracket), end(after)],
            Self::Superscript(atom, _) => [parts(atom).2.span(); 2],
            Self::Rename(atom, name) => {
                let ((base, sub, _), (new, new_sub, _)) = (parts(atom), parts(&name.atoms()[0]));
                let index = if sub.is_empty() { end(base) } else { sub.span() };
                let letter = if base == new { index } else { base.span() };
                [letter, if sub == new_sub { letter } else { index }]
            }
        }
    }

    /// The term with the edit, if the term still has its atoms.
    pub fn applied(&self, term: &Term, snippet: &Arc<Snippet>) -> Option<Term> {
        let (first, last) = self.ends()?;
        let near = first.span().join(last.span());
        bind::regrouped(term, near, &snippet.text, |atoms| self.among(atoms, snippet))
    }

    /// The same for some atoms of a line.
    pub fn among(&self, mut atoms: Vec<Term>, snippet: &Arc<Snippet>) -> Option<Vec<Term>> {
        let (first, last) = self.ends()?;
        let near = first.span().join(last.span());
        // An atom that an earlier edit has changed keeps its place.
        let find = |wanted: &Term| {
            let is_there = |atom: &Term| atom.span() == wanted.span();
            let same = atoms.iter().position(|atom| is_there(atom) && atom == wanted);
            same.or_else(|| atoms.iter().position(|it| is_there(it) && !holds(it, wanted)))
        };
        if let (Some(from), Some(to)) = (find(first), find(last))
            && from <= to
        {
            let new = self.replacement(&atoms[from..=to], snippet)?;
            atoms.splice(from..=to, new);
            return Some(atoms);
        }
        let is_around = |term: &Term| !term.is_empty() && term.span().join(near) == term.span();
        let (at, changed) = atoms.iter().enumerate().find_map(|(at, atom)| {
            let children = atom.children().iter().enumerate().filter(|_| is_around(atom));
            let mut changed = children.filter(|it| is_around(it.1)).filter_map(|(child, _)| {
                let change = |inner| self.among(inner, snippet);
                bind::with_inner_change(atom, child, near, &snippet.text, change)
            });
            Some((at, changed.next()?))
        })?;
        atoms[at] = changed;
        Some(atoms)
    }

    /// What takes the place of the atoms from its first to its last.
    fn replacement(&self, old: &[Term], snippet: &Arc<Snippet>) -> Option<Vec<Term>> {
        let (atom, span, text) = (&old[0], old.span(), &snippet.text);
        let ((base, sub, sup), (start, end)) = (parts(atom), (at(span.start), at(span.end)));
        let placed = |phrase: Option<&Phrase>, span| -> Vec<Term> {
            phrase.iter().flat_map(|it| it.placed(span, snippet)).collect()
        };
        let raised =
            |base: &Term, sub: &Term, sup: &[Term]| bind::scripted(base, sub, sup, span, text);
        let enclosed = |form, atoms: &[Term]| Term::new(form, [bind::grouped(atoms, text)], span);
        let round = Form::Bracket(Delimiter::Round);
        Some(match self {
            Self::Before(_, phrase) => [&placed(Some(phrase), start), old].concat(),
            Self::After(_, phrase) => [old, &placed(Some(phrase), end)].concat(),
            Self::Replace(_, phrase) => placed(Some(phrase), span),
            Self::Remove(..) => Vec::new(),
            Self::Enclose { lead, script, .. } => {
                let all =
                    raised(&enclosed(round, old), Term::none(), &placed(script.as_ref(), end));
                [placed(lead.as_ref(), start), vec![all]].concat()
            }
            Self::Unbracket(_) => {
                let mut inside = atoms_of(base.children().first()?);
                let last = inside.pop()?;
                let (own, own_sub, own_sup) = parts(&last);
                let either = |outer: &Term, inner: &Term| match (outer.is_empty(), inner.is_empty())
                {
                    (false, false) => None,
                    (is_inner, _) => Some(if is_inner { inner } else { outer }.clone()),
                };
                let (sub, sup) = (either(sub, own_sub)?, either(sup, own_sup)?);
                inside.push(bind::scripted(own, &sub, &atoms_of(&sup), last.span(), text));
                inside
            }
            Self::Spread(..) => {
                let (last, before) = old.split_last()?;
                let (base, sub, sup) = parts(last);
                let inside = [before, &[Term::scripted(base.clone(), sub, Term::none())]].concat();
                vec![raised(&enclosed(round, &inside), Term::none(), &atoms_of(sup))]
            }
            Self::Close { after, .. } => {
                let all = [&atoms_of(atom.children().first()?), &old[1..]].concat();
                let last = all.iter().position(|it| it.span() == after.span())?;
                [&[enclosed(atom.form(), &all[..=last])], &all[last + 1..]].concat()
            }
            Self::Raise(_, script) => {
                let script = placed(Some(script), end);
                vec![if sup.factors().iter().all(|it| it.is_mark(Mark::Prime)) {
                    raised(base, sub, &[sup.factors(), &script].concat())
                } else if is_label(sup) {
                    raised(atom, Term::none(), &script)
                } else {
                    raised(&enclosed(round, old), Term::none(), &script)
                }]
            }
            Self::Superscript(_, script) => vec![raised(base, sub, &placed(script.as_ref(), end))],
            Self::Rename(_, name) => {
                let (letter, index, _) = parts(&name.atoms()[0]);
                let index = if index == sub { sub.clone() } else { index.placed_at(end) };
                vec![raised(&letter.placed_at(base.span()), &index, &atoms_of(sup))]
            }
            Self::Flip(_) if atom.form() == Form::Scripted => {
                let (letter, index, _) = parts(sup);
                vec![raised(letter, index, &[raised(base, sub, &[])])]
            }
            Self::Flip(_) => vec![atom.with_children(atom.children().iter().rev().cloned())],
            Self::Halve(_) => {
                vec![Term::new(Form::Fraction, [atom.clone(), Term::number(2, end)], span)]
            }
            Self::Retype(..) => return None,
        })
    }
}

/// Whether the wanted atom lies deeper, as it can where a macro gives all its atoms one place.
fn holds(atom: &Term, wanted: &Term) -> bool {
    atom.children().iter().any(|child| child.any(&mut |it| it.is(wanted)))
}

/// Where a bracket's closing half is written.
pub fn closer(bracket: &Term) -> Span {
    let end = bracket.span().end;
    Span::new(bracket.children().span().end.min(end), end)
}
