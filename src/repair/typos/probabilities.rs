//! Slips in what a probability is conditioned on.

use std::slice::from_ref;

use super::{Planter, Slip};
use crate::bind::atoms_of;
use crate::repair::atoms::{is_letter, parts, probability_at};
use crate::repair::edit::Edit;
use crate::repair::phrase::{COMMA, GIVEN, Phrase};
use crate::term::{Call, Term};

impl Planter<'_> {
    pub(super) fn events(&mut self, call: &Call) {
        for event in call.arguments().into_iter().filter(|it| is_letter(parts(it).0)) {
            self.names(event);
            self.inside(event);
        }
    }

    pub(super) fn conditions(&mut self, factors: &[Term]) {
        let Some(call) = probability_at(factors) else { return };
        let (part, given, atoms) = (&factors[..2], call.conditions().len(), atoms_of(call.inside));
        if self.term.len() > 2 {
            self.add_to_term(Slip::Factor, -1, Edit::Remove(part[0].clone(), part[1].clone()));
        }
        // Each argument is one atom, and a separator stands between each two.
        for at in (0..atoms.len()).step_by(2).skip(call.subjects().len().max(1)) {
            let [first, last] = if at + 1 < atoms.len() { [at, at + 1] } else { [at - 1, at] };
            self.add(
                Slip::Decoration,
                0,
                part,
                [Edit::Remove(atoms[first].clone(), atoms[last].clone())],
            );
        }
        let Some(last) = atoms.last() else { return };
        let (lead, extra) = if given > 0 { (&*COMMA, 0) } else { (&*GIVEN, 5) };
        let is_new = |event: &&Phrase| atoms.iter().all(|own| event.atoms() != from_ref(own));
        for event in self.model.habits.events.iter().filter(is_new) {
            self.add(
                Slip::Decoration,
                extra,
                part,
                [Edit::After(last.clone(), Phrase::joined([lead, event]))],
            );
        }
    }
}
