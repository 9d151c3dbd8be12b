//! Slips of a term's coefficient: a factor of two, and one that is worked out from the sides.

use super::{Model, Planter, Run, Slip, Typo};
use crate::alphabet::Mark;
use crate::bind::atoms_of;
use crate::repair::atoms::{is_differential, is_factor, is_letter, parts, terms, unsigned};
use crate::repair::edit::Edit;
use crate::repair::phrase::{HALF, MINUS, Phrase, TWO, TWO_TIMES};
use crate::term::{Form, Side, Term};

/// The extra cost of a coefficient in the middle of a product, where people write only a fraction.
const AFTER_A_FACTOR: i32 = 4;

impl Model<'_> {
    /// Each term of the side, outside scripts and integrals, with an edit that doubles it.
    pub fn doublings(side: &Side) -> Vec<(Run, Edit)> {
        let (mut lines, mut found) = (vec![atoms_of(&side.term)], Vec::new());
        while let Some(line) = lines.pop() {
            for term in terms(&line) {
                let doubled = |first: &Term| Edit::Before(first.clone(), TWO_TIMES.clone());
                found.extend(unsigned(term).first().map(|first| (term.into(), doubled(first))));
            }
            for (base, _, sup) in line.iter().map(parts) {
                let is_plain = !matches!(base.form(), Form::Integral | Form::Derivative { .. });
                let exponent = matches!(sup.form(), Form::Sum | Form::Product | Form::Fraction);
                let inner = base.children().iter().filter(|_| is_plain);
                lines.extend(inner.chain(exponent.then_some(sup)).map(atoms_of));
            }
        }
        found
    }

    /// The edit that multiplies one term by a positive fraction.
    pub fn rescaling(self, side: &Side, term: &Run, by: (i64, i64)) -> Option<Typo> {
        let rescale = |planter: &mut Planter, _: &Run| {
            planter.term = term.clone();
            planter.rescale(unsigned(term), by);
        };
        self.planted(side, rescale).pop()
    }

    /// The edit that multiplies a whole side of several terms by a fraction.
    pub fn scaling_all(self, side: &Side, (above, below): (i64, u64)) -> Option<Typo> {
        let slip = match (above.abs(), below) {
            (1, 1) => return None,
            (2, 1) | (1, 2) => Slip::Two,
            _ => Slip::Factor,
        };
        let size = Phrase::fraction(above.abs(), below.cast_signed());
        let lead = Some(if above < 0 { Phrase::joined([&MINUS, &size]) } else { size });
        let scale = |planter: &mut Planter, atoms: &Run| {
            if let [first, .., last] = &atoms[..]
                && terms(atoms).count() > 1
            {
                let edit =
                    Edit::Enclose { first: first.clone(), last: last.clone(), lead, script: None };
                planter.add_to_term(slip, 2 + 2 * i32::from(above < 0), edit);
            }
        };
        self.planted(side, scale).pop()
    }
}

/// The atom as a whole number, or as a fraction of two.
fn as_fraction(atom: &Term) -> Option<(i64, i64)> {
    match (atom.form(), atom.children()) {
        (Form::Fraction, [above, below]) => above.whole_number().zip(below.whole_number()),
        (Form::Number(_), _) => atom.whole_number().zip(Some(1)),
        _ => None,
    }
}

impl Planter<'_> {
    fn rescale(&mut self, factors: &[Term], (above, below): (i64, i64)) {
        let Some(first) = factors.first().cloned() else { return };
        let written = as_fraction(&first);
        let (above, below) = written.map_or((above, below), |(a, b)| (above * a, below * b));
        let common =
            (1..=below.min(999)).rev().find(|it| above % it == 0 && below % it == 0).unwrap_or(1);
        let new = Phrase::fraction(above / common, below / common);
        match written {
            Some(_) if above == below && factors.len() > 1 => {
                self.add_to_term(Slip::Number, 2, Edit::Remove(first.clone(), first))
            }
            Some(_) => self.add_to_term(Slip::Number, 2, Edit::Replace(first, new)),
            None => self.add_to_term(Slip::Factor, -2, Edit::Before(first, new)),
        }
    }

    /// `at_the_start` is the extra cost of a coefficient before the first factor.
    pub(super) fn coefficients(&mut self, factors: &[Term], at_the_start: i32) {
        let opens_differential = |it: &Term| is_differential(it) && !it.is_mark(Mark::Nabla);
        if !self.wants(Slip::Two) || factors.first().is_none_or(opens_differential) {
            return;
        }
        for (at, atom) in factors.iter().enumerate() {
            let before = factors[..at].last();
            let extra = match before {
                None => at_the_start,
                Some(before) if is_differential(before) => continue,
                Some(before) if is_factor(before) => AFTER_A_FACTOR,
                Some(_) => 1,
            };
            // Before a plain number, a wrong digit says the same.
            let has_digits = parts(atom).0.is_number();
            if !atom.is_number() && extra < AFTER_A_FACTOR {
                let two = if has_digits { &TWO_TIMES } else { &TWO };
                self.add_to_term(Slip::Two, extra, Edit::Before(atom.clone(), Phrase::clone(two)));
            }
            if !has_digits {
                self.add_to_term(Slip::Two, extra, Edit::Before(atom.clone(), HALF.clone()));
            }
        }
        let is_two = |it: &&Term| [TWO.atoms(), HALF.atoms()].contains(&std::slice::from_ref(it));
        for atom in factors.iter().filter(is_two).filter(|_| factors.len() > 1) {
            self.add_to_term(Slip::Two, 0, Edit::Remove(atom.clone(), atom.clone()));
        }
        if let [only] = factors
            && (is_letter(only) || matches!(only.form(), Form::Bracket(_)))
        {
            self.add_to_term(Slip::Two, 3, Edit::Halve(only.clone()));
        }
    }
}
