//! Slips of names: one for another, and two in each other's places.

use super::{Planter, Slip};
use crate::bind::atoms_of;
use crate::repair::atoms::{is_letter, parts};
use crate::repair::edit::Edit;
use crate::term::{Form, Term};

/// Names of one side among which exchanges are tried.
const MOST_EXCHANGED: usize = 16;
const LONGEST_LABEL: usize = 24;

fn symbol(letter: &Term) -> Option<char> {
    Some(letter.stem()?.letter()?.symbol)
}

impl Planter<'_> {
    pub(super) fn names(&mut self, atom: &Term) {
        let ((letter, index, _), names) = (parts(atom), &self.model.habits.names);
        let is_size = names.iter().any(|it| it.is_size && it.letter == *letter);
        // The distribution under an expectation is no label.
        let is_label =
            |index: &Term| index.label().len() <= LONGEST_LABEL && !index.label().contains('|');
        for name in names {
            let (same_letter, same_index) = (name.letter == *letter, name.index == *index);
            // The order of the partial derivatives in `u_{xy}` does not matter.
            let is_reversed = || name.index.label().chars().eq(index.label().chars().rev());
            if (same_letter && (same_index || (!self.model.has_matrices && is_reversed())))
                || !(same_index || (is_label(&name.index) && is_label(index)))
            {
                continue;
            }
            let is_variant = symbol(&name.letter) == symbol(letter) && (same_letter || same_index);
            let (slip, extra) = match is_variant {
                true => (Slip::Decoration, i32::from(!name.is_near)),
                false if is_size && name.is_size => (Slip::Index, 0),
                false => (Slip::Symbol, if name.is_near { 0 } else { 7 }),
            };
            let extra = extra + i32::from(!same_letter && !same_index);
            self.add_to_atom(slip, extra, atom, Edit::Rename(atom.clone(), name.phrase.clone()));
        }
    }

    /// `p(e) / p(c)` for `p(c) / p(e)`. Neighbours in a product are a slip of order.
    pub(super) fn exchanges(&mut self, atoms: &[Term]) {
        if !self.wants(Slip::Exchange) {
            return;
        }
        let mut names = Vec::new();
        unraised_names(atoms, &mut names);
        names.sort_by_key(Term::span);
        names.truncate(MOST_EXCHANGED);
        let small = |name: &Term| name.stem()?.light().map(|it| it.to_ascii_lowercase());
        let is_beyond = atoms.iter().any(|atom| atom.has_mark(crate::alphabet::Mark::Integral))
            || !self.model.habits.events.is_empty();
        self.needs_own_reading = is_beyond;
        for (index, first) in names.iter().enumerate() {
            let is_apart = |it: &&Term| it.span().start > first.span().end + 1;
            for second in names[index + 1..].iter().take(3).filter(is_apart) {
                if first != second && (small(first).is_none() || small(first) != small(second)) {
                    self.add(
                        Slip::Exchange,
                        0,
                        &names[index..=index],
                        self.exchange(first, second),
                    );
                }
            }
        }
        self.needs_own_reading = false;
    }
}

fn unraised_names(atoms: &[Term], names: &mut Vec<Term>) {
    for (at, atom) in atoms.iter().enumerate() {
        let (base, _, sup) = parts(atom);
        let is_called = atoms.get(at + 1).is_some_and(|it| matches!(it.form(), Form::Bracket(_)));
        names.extend((is_letter(base) && sup.is_empty() && !is_called).then(|| atom.clone()));
        base.children().iter().for_each(|line| unraised_names(&atoms_of(line), names));
    }
}
