//! Slips between factors and terms: signs, order, and what is missing or extra.

use std::slice::from_ref;

use super::{Planter, Slip};
use crate::alphabet::{Mark, Operator};
use crate::bind::atoms_of;
use crate::repair::atoms::{
    Lines, is_differential, is_factor, is_operator, is_plus_or_minus, parts, probability_at, terms,
    unsigned,
};
use crate::repair::edit::Edit;
use crate::repair::phrase::{INVERTED, MINUS, PLUS, PLUS_A_CONSTANT, Phrase, SPACE};
use crate::term::{Form, Pieces, Term, statistics};

fn removal(atom: &Term) -> Edit {
    Edit::Remove(atom.clone(), atom.clone())
}

/// The edit that gives the other sign to the term that starts with this atom.
fn turned(first: &Term, opens_line: bool) -> Edit {
    match first.operator() {
        Some(Operator::Plus) => Edit::Replace(first.clone(), MINUS.clone()),
        Some(Operator::Minus) if opens_line => removal(first),
        Some(Operator::Minus) => Edit::Replace(first.clone(), PLUS.clone()),
        _ => Edit::Before(first.clone(), MINUS.clone()),
    }
}

impl Planter<'_> {
    /// The first term of an integrand has its sign and its coefficient before the integral.
    pub(super) fn line(&mut self, atoms: &[Term], is_integrand: bool) {
        let outer = self.term.clone();
        let all: Vec<&[Term]> = terms(atoms).collect();
        for (place, &term) in all.iter().enumerate() {
            self.term = term.into();
            // A macro may repeat or reorder its arguments, and then the term is no stretch of text.
            if !term.is_sorted_by_key(|atom| atom.span().start) {
                term.iter().for_each(|atom| self.inside(atom));
                continue;
            }
            let (factors, continues) = (unsigned(term), is_integrand && place == 0);
            let start = atoms.element_offset(&term[0]).unwrap_or_default();
            let opens = start == 0 || matches!(atoms[start - 1].form(), Form::Separator(_));
            if !continues || factors.len() < term.len() {
                self.sign(term, opens);
            }
            self.coefficients(factors, i32::from(continues));
            self.neighbours(factors);
            self.missing_and_extra(factors);
            self.narrow_power(factors);
            if let Some(last) = factors.last() {
                self.misplaced_closer(last, all.get(place + 1).copied());
            }
            if all.len() > 1 {
                let all_of_it = Edit::Remove(term[0].clone(), term[term.len() - 1].clone());
                self.add_to_term(Slip::Term, 0, all_of_it);
            }
            self.factors(factors);
        }
        self.term = outer;
        self.groupings(&all);
    }

    fn factors(&mut self, factors: &[Term]) {
        let outer = self.needs_own_reading;
        for (index, atom) in factors.iter().enumerate() {
            self.needs_own_reading |= atom.word() == Some("lim");
            let before = index.checked_sub(1);
            // The arguments of a probability are events, which only other events can replace.
            if probability_at(&factors[index..]).is_some() {
                self.beyond_the_sieve(|it| it.conditions(&factors[index..]));
            } else if let Some(call) = before.and_then(|at| probability_at(&factors[at..])) {
                self.beyond_the_sieve(|it| it.events(&call));
                self.scripts(atom);
            } else {
                let is_variable = before.is_some_and(|at| is_differential(&factors[at]));
                self.factor(atom, &factors[index + 1..], is_variable);
                match before.is_some_and(|at| statistics::is_moment(&factors[at])) {
                    true => self.beyond_the_sieve(|it| it.inside(atom)),
                    false => self.inside(atom),
                }
            }
        }
        self.needs_own_reading = outer;
    }

    /// What stands after the `d` of a derivative or an integral.
    pub(super) fn differentiated(&mut self, line: &Term) {
        let atoms = atoms_of(line);
        let Some((first, rest)) = atoms.split_first() else { return };
        self.factor(first, rest, true);
        self.inside(first);
        self.neighbours(&atoms);
        self.factors(rest);
    }

    fn sign(&mut self, term: &[Term], opens_line: bool) {
        let first = &term[0];
        let extra = match term {
            _ if is_plus_or_minus(first) => 0,
            [digits] if digits.is_number() => 6,
            _ => 2,
        };
        self.add_to_term(Slip::Sign, extra, turned(first, opens_line));
        // It may stand between what should be two factors.
        if !opens_line && is_plus_or_minus(first) {
            self.add_to_term(Slip::Operator, 0, removal(first));
        }
    }

    /// A term of a row nearby that this side lacks.
    pub(super) fn missing_terms(&mut self, atoms: &[Term]) {
        let Some(last) = terms(atoms).last().filter(|_| self.wants(Slip::Term)) else { return };
        let own = Lines::among(atoms);
        for term in self.model.habits.terms.iter().filter(|term| !own.has(term.atoms())) {
            for sign in [&*PLUS, &*MINUS] {
                let signed = Phrase::joined([sign, &SPACE, term]);
                self.add(Slip::Term, 0, last, [Edit::After(last[last.len() - 1].clone(), signed)]);
            }
        }
    }

    fn neighbours(&mut self, factors: &[Term]) {
        for pair in factors.windows(2) {
            let [first, second] = pair else { continue };
            if is_operator(first) && first == second {
                self.add_to_term(Slip::Operator, -4, removal(second));
            }
            if !is_factor(first) || first.span().end > second.span().start {
                continue;
            }
            // Nobody writes a number after a factor.
            let slip = if second.is_number() { Slip::Sign } else { Slip::Operator };
            for sign in [&*PLUS, &*MINUS] {
                self.add(slip, 0, pair, [Edit::Before(second.clone(), sign.clone())]);
            }
            if is_factor(second) {
                self.swap(pair);
            }
        }
        for triple in factors.windows(3).filter(|it| matches!(it[1].form(), Form::Operator(_))) {
            self.swap(triple);
        }
        for first in 0..factors.len() {
            (first + 1..factors.len())
                .take(4)
                .for_each(|last| self.move_transpose(&factors[first..=last]));
        }
    }

    /// The first and the last of the atoms in each other's places.
    fn swap(&mut self, atoms: &[Term]) {
        let (first, last) = (&atoms[0], &atoms[atoms.len() - 1]);
        let mut is_slash = |it: &Term| it.operator() == Some(Operator::Slash);
        let matters = self.model.has_matrices || atoms.iter().any(|it| it.any(&mut is_slash));
        if first != last && matters && self.wants(Slip::Order) {
            self.add(Slip::Order, 0, atoms, self.exchange(first, last));
        }
    }

    pub(super) fn exchange(&self, first: &Term, second: &Term) -> [Edit; 2] {
        [(first, second), (second, first)].map(|(old, new)| {
            Edit::Replace(old.clone(), Phrase::quoted(from_ref(new), self.snippet))
        })
    }

    /// `x y^T` for `x^T y`, between the first and the last of the atoms.
    fn move_transpose(&mut self, atoms: &[Term]) {
        let Some(mark) = &self.model.habits.transpose else { return };
        let (first, last) = (&atoms[0], &atoms[atoms.len() - 1]);
        for (from, to) in [(first, last), (last, first)] {
            if is_factor(from)
                && is_factor(to)
                && parts(from).2.is_transpose()
                && parts(to).2.is_empty()
            {
                let edits =
                    [Edit::Superscript(from.clone(), None), Edit::Raise(to.clone(), mark.clone())];
                self.add(Slip::Transpose, 6, atoms, edits);
            }
        }
    }

    fn missing_and_extra(&mut self, factors: &[Term]) {
        let Some(last) = factors.last().filter(|_| self.wants(Slip::Factor)) else { return };
        let (habits, has_matrices) = (self.model.habits, self.model.has_matrices);
        for atom in factors.iter().filter(|_| factors.len() > 1) {
            let (slip, extra) =
                if is_factor(atom) { (Slip::Factor, -1) } else { (Slip::Operator, 4) };
            self.add_to_term(slip, extra, removal(atom));
        }
        for (at, atom) in factors.iter().enumerate() {
            if factors.len() == 1 && parts(atom).0.is_number() {
                continue;
            }
            let is_scalar_place = at == 0 || is_operator(parts(&factors[at - 1]).0);
            // A factor beside itself is a square, which is a slip of its own.
            let beside = &factors[at.saturating_sub(1)..=at];
            let values = habits.factors.iter().filter(|factor| {
                (is_scalar_place || has_matrices)
                    && beside.iter().all(|it| factor.atoms() != from_ref(it))
            });
            let numbers = (habits.numbers.iter())
                .filter(|it| is_scalar_place && !matches!(it.atoms().whole_number(), Some(0 | 1)));
            // A second product sign would only change how far the first one reaches.
            let has_product = |atoms: &[Term]| atoms.iter().any(|it| it.is_mark(Mark::Product));
            let operators = (habits.operators.iter())
                .filter(|it| !(has_product(it.atoms()) && has_product(factors)))
                .map(|it| (Slip::Operator, it));
            for (slip, phrase) in
                values.chain(numbers).map(|it| (Slip::Factor, it)).chain(operators)
            {
                let extra = i32::from(!is_scalar_place);
                self.add_to_term(slip, extra, Edit::Before(atom.clone(), phrase.clone()));
            }
        }
        for factor in habits.factors.iter().filter(|_| has_matrices) {
            self.add_to_term(Slip::Factor, 1, Edit::After(last.clone(), factor.clone()));
        }
    }

    /// Slips of a whole side.
    pub(super) fn whole(&mut self, atoms: &[Term]) {
        let (first, last) = (&atoms[0], &atoms[atoms.len() - 1]);
        let enclosed = |lead: Option<&Phrase>, script: Option<&Phrase>| Edit::Enclose {
            first: first.clone(),
            last: last.clone(),
            lead: lead.cloned(),
            script: script.cloned(),
        };
        let transpose = self.model.habits.transpose.iter().map(|it| (Slip::Transpose, it));
        for (slip, script) in [(Slip::Inverse, &*INVERTED)].into_iter().chain(transpose) {
            if atoms.len() > 1 {
                self.add_to_term(slip, 8, enclosed(None, Some(script)));
            }
        }
        if terms(atoms).count() > 1 {
            let opens = |term: &[Term]| std::ptr::eq(&term[0], first);
            let each: Vec<_> = terms(atoms).map(|term| turned(&term[0], opens(term))).collect();
            self.add(Slip::Sign, 1, &self.term.clone(), each);
        }
        self.add_to_term(Slip::Constant, 0, Edit::After(last.clone(), PLUS_A_CONSTANT.clone()));
    }
}
