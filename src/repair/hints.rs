//! What the formulas around a side, and the place of a fault, say for an edit of it and against it.

use super::Failure;
use super::atoms::{Lines, parts};
use super::change::{Change, is_same_side};
use super::edit::Edit;
use super::typos::Slip;
use crate::infer::Fault;
use crate::term::{Form, Pieces, Side, Term};

pub struct Hints<'a> {
    /// The link's other side.
    other: Lines,
    /// Both sides, the rows beside them, and the definitions that they use.
    around: Lines,
    fault: Option<&'a Fault>,
}

/// What is known of one edit.
#[derive(Clone, Copy, Default)]
pub struct Hint {
    /// The term that it edits stands on the other side as it is.
    pub is_copied: bool,
    /// The link has a fault in another place.
    pub is_far_from_fault: bool,
    /// Something in the text speaks for it.
    pub is_suggested: bool,
    /// What it writes stands on the other side too.
    pub is_echoed: bool,
}

impl<'a> Hints<'a> {
    pub fn new(failure: &Failure<'a>, side: &Side) -> Self {
        let link = failure.link();
        let other = if is_same_side(side, &link.left) { &link.right } else { &link.left };
        let around = [&link.left, &link.right].into_iter().chain(failure.surroundings());
        let around = Lines::of(around.map(|side| &side.term));
        Self { other: Lines::of([&other.term]), around, fault: failure.current.fault() }
    }

    pub fn on(&self, change: &Change) -> Hint {
        let typo = &change.typo;
        if typo.slip == Slip::Unbalanced {
            return Hint { is_suggested: !change.in_definition, ..Hint::default() };
        }
        let (old, new) = (&typo.part[..], change.new_part());
        let is_echoed = length(&new) > 2
            && self.other.has(&new)
            && !(self.other.has(old) && Lines::among(old).has(&new));
        let is_near_fault = self.fault.map(|fault| {
            let site =
                if typo.term.is_empty() { typo.site } else { typo.term.span().join(typo.site) };
            let term = change.side.snippet.place(site).range;
            fault.place.range.start <= term.end && term.start <= fault.place.range.end
        });
        // It transposes where shapes clash, turns a written sign, takes away what stands nowhere
        // else, or writes something that does.
        let is_suggested = match (typo.slip, &typo.edits[0]) {
            _ if change.in_definition => is_echoed,
            (Slip::Sign, _) => typo.oddness == 0,
            (Slip::Transpose, _) if is_near_fault == Some(true) => true,
            _ if length(&new) < length(old) => self.around.count(old) == 1,
            (_, Edit::Before(next, phrase)) => {
                self.around.has(&[phrase.atoms(), std::slice::from_ref(next)].concat())
            }
            _ => self.around.has(&new),
        };
        let is_copied = length(&typo.term) > 6 && self.other.has(&typo.term);
        Hint { is_copied, is_far_from_fault: is_near_fault == Some(false), is_suggested, is_echoed }
    }
}

/// About how many keys it takes to type the atoms.
fn length(atoms: &[Term]) -> usize {
    const COMMAND: usize = 5;
    let own = |atom: &Term| match atom.form() {
        Form::Empty | Form::Sum | Form::Product => 0,
        Form::Number(digits) => digits.len(),
        Form::Operator(_) | Form::Separator(_) => 1,
        Form::Scripted => {
            usize::from(!parts(atom).1.is_empty()) + usize::from(!parts(atom).2.is_empty())
        }
        Form::Bracket(_) => 2,
        _ if atom.light_letter().is_some_and(|it| it.is_ascii()) => 1,
        _ => COMMAND,
    };
    atoms.iter().map(|atom| own(atom) + length(atom.children())).sum()
}
