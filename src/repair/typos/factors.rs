//! Slips within one factor: its scripts, its name, its number.

use std::slice::from_ref;

use super::{Planter, Slip};
use crate::alphabet::{Font, Mark, Operator};
use crate::bind::atoms_of;
use crate::repair::atoms::{is_differential, is_factor, is_letter, is_operator, parts, terms};
use crate::repair::edit::{Edit, is_label};
use crate::repair::phrase::{INVERTED, MINUS, OVER_TWO, PLUS, Phrase, ROOTED, SQUARED};
use crate::repair::spelling::is_braced;
use crate::term::{Call, Form, Offset, Pieces, Stem, Term};

/// Whether the atom is the `\mathcal{N}` of `\mathcal{N}(x | m, S)`, which takes no exponent.
fn names_a_density(atom: &Term, following: &[Term]) -> bool {
    let is_name = match atom.stem() {
        Some(Stem::Letter(it)) => it.font != Font::Plain || matches!(it.symbol, 'p' | 'q'),
        stem => stem.is_some(),
    };
    is_name && Call::at(following).is_some_and(|call| call.inside.has_separator())
}

impl Planter<'_> {
    pub(super) fn factor(&mut self, atom: &Term, following: &[Term], is_variable: bool) {
        let (base, first) = (parts(atom).0, self.typos.len());
        match (base.form(), base.children()) {
            (Form::Name(Stem::Letter(_)), _) => self.names(atom),
            (Form::Number(_), _) => self.number(base, &self.term.clone(), 1),
            (Form::Fraction, [above, below]) => self.fraction(base, above, below),
            (Form::Derivative { follows: false, .. }, [_, _]) => {
                self.add_to_atom(Slip::Order, 0, base, Edit::Flip(base.clone()));
            }
            (Form::Bracket(_), _) => self.without_brackets(atom),
            (Form::Root, [_, body]) => {
                self.add_to_atom(Slip::Square, 1, atom, self.with(base, body))
            }
            (Form::Factorial { .. }, [operand]) => {
                self.add_to_term(Slip::Operator, 4, self.with(base, operand));
            }
            _ => {}
        }
        let takes_scripts = match base.form() {
            Form::Integral | Form::Evaluated | Form::Line => false,
            Form::Derivative { follows, .. } => !follows,
            Form::Name(_) | Form::Mark(Mark::Partial | Mark::Nabla) => true,
            _ => is_factor(atom),
        };
        if takes_scripts && !names_a_density(atom, following) {
            self.scripts(atom);
        }
        // Nobody differentiates by an inverse, but that can undo a faulty chain rule.
        if is_variable {
            let own = self.typos.split_off(first).into_iter();
            self.typos.extend(own.filter(|typo| typo.slip != Slip::Inverse));
        }
    }

    /// The edit that puts one of its own lines for the atom.
    fn with(&self, atom: &Term, line: &Term) -> Edit {
        Edit::Replace(atom.clone(), Phrase::quoted(&atoms_of(line), self.snippet))
    }

    pub(super) fn scripts(&mut self, atom: &Term) {
        let ((base, _, sup), habits) = (parts(atom), self.model.habits);
        let is_capital =
            base.stem().is_some_and(|it| it.letter().is_some_and(|it| it.symbol.is_uppercase()));
        let square =
            if is_capital && self.model.has_matrices { Slip::MatrixSquare } else { Slip::Square };
        let is_value = is_factor(atom)
            && !is_differential(atom)
            && !matches!(base.form(), Form::Number(_) | Form::Fraction | Form::Derivative { .. });
        let transpose = habits.transpose.iter().map(|it| (Slip::Transpose, it));
        let usual = transpose.chain([(Slip::Inverse, &*INVERTED)]).filter(|_| is_value);
        let usual = usual.chain([(square, &*SQUARED)]);
        let raised = |script: &Phrase| Edit::Raise(atom.clone(), script.clone());
        if sup.is_empty() {
            let extra = match base.form() {
                Form::Number(_) => 6,
                Form::Root => 2,
                Form::Derivative { .. } => 1,
                Form::Matrix => 0,
                _ => i32::from(base.children().iter().any(|line| atoms_of(line).len() > 1)),
            };
            usual.for_each(|(slip, script)| self.add_to_atom(slip, extra, atom, raised(script)));
            if is_value {
                self.add_to_atom(Slip::Square, 6, atom, raised(&ROOTED));
            }
            for (_, label) in habits.labels.iter().filter(|(letter, _)| letter == base) {
                self.add_to_atom(Slip::Decoration, 0, atom, raised(label));
            }
            return;
        }
        let present = match sup.whole_number() {
            _ if sup.is_transpose() => Slip::Transpose,
            _ if is_label(sup) => Slip::Decoration,
            Some(-1) => Slip::Inverse,
            Some(2) => square,
            _ => Slip::Number,
        };
        if present != Slip::Transpose || self.model.has_matrices {
            self.add_to_atom(present, 0, atom, Edit::Superscript(atom.clone(), None));
        }
        let needs_brackets =
            present != Slip::Decoration && !is_braced(atom, self.source(atom.span()));
        for (slip, script) in usual.filter(|(slip, _)| *slip != present) {
            self.add_to_atom(slip, if needs_brackets { 4 } else { 0 }, atom, raised(script));
            if present != Slip::Decoration {
                self.add_to_atom(
                    slip,
                    6,
                    atom,
                    Edit::Superscript(atom.clone(), Some(script.clone())),
                );
            }
        }
    }

    /// An exponent is a line like any other, but a lone token needs braces before it can grow.
    pub(super) fn exponent(&mut self, atom: &Term, sup: &Term) {
        let (atoms, first) = (atoms_of(sup), self.typos.len());
        let before = self.snippet.text.get(..sup.span().start).unwrap_or_default().trim_end();
        let with =
            |parts: [&Phrase; 2]| Edit::Superscript(atom.clone(), Some(Phrase::joined(parts)));
        match (sup.form(), sup.children()) {
            (Form::Empty, _) => return,
            (Form::Bracket(_), [label]) if atoms_of(label).len() == 1 => {
                self.indices(atom, label, 0)
            }
            _ if before.ends_with("^{") && !sup.is_number() && sup.whole_number() != Some(-1) => {
                self.line(&atoms, false);
            }
            _ if atoms.len() == 1 && before.ends_with(['^', '{']) => {
                let token = Phrase::quoted(&atoms, self.snippet);
                self.add_to_atom(Slip::Sign, 2, atom, with([&MINUS, &token]));
                if !sup.is_number() {
                    self.add_to_atom(Slip::Two, 3, atom, with([&token, &OVER_TWO]));
                }
                // An exponent of one is no exponent, which is another edit.
                self.indices(atom, sup, 2);
            }
            _ => {}
        }
        if is_letter(parts(atom).0) && is_letter(parts(sup).0) && parts(sup).2.is_empty() {
            self.add_to_atom(Slip::Order, 1, atom, Edit::Flip(atom.clone()));
        }
        for typo in &mut self.typos[first..] {
            (typo.site, typo.part) = (typo.site.join(atom.span()), from_ref(atom).into());
        }
    }

    /// Slips in a subscript or a limit: another index, size or number, or two indices exchanged.
    pub(super) fn indices(&mut self, atom: &Term, script: &Term, least: u64) {
        let plain = |term: &Term| {
            let letter = *term.stem()?.letter()?;
            (!letter.bold && letter.symbol.is_ascii()).then_some(letter.symbol)
        };
        let atoms = atoms_of(script);
        for index in &atoms {
            let with = |phrase: &Phrase| Edit::Replace(index.clone(), phrase.clone());
            match index.form() {
                Form::Number(_) => self.number(index, from_ref(atom), least),
                Form::Operator(Operator::Plus) => {
                    self.add_to_atom(Slip::Index, 0, atom, with(&MINUS))
                }
                Form::Operator(Operator::Minus) => {
                    self.add_to_atom(Slip::Index, 0, atom, with(&PLUS))
                }
                _ => {}
            }
            let Some(own) = plain(index).filter(|_| self.wants(Slip::Index)) else { continue };
            for name in
                self.model.habits.names.iter().filter(|it| it.is_near && it.index.is_empty())
            {
                if let Some(other) = plain(&name.letter).filter(|_| name.letter != *index) {
                    let extra = if own.is_lowercase() == other.is_lowercase() { 0 } else { 3 };
                    self.add_to_atom(
                        Slip::Index,
                        extra,
                        atom,
                        Edit::Rename(index.clone(), name.phrase.clone()),
                    );
                }
            }
        }
        let letters: Vec<_> = atoms.iter().filter(|it| plain(it).is_some()).collect();
        if let [first, second] = letters[..]
            && !is_operator(parts(atom).0)
            && (self.model.has_matrices || !matches!(plain(first), Some('x' | 'y' | 'z')))
        {
            self.add(Slip::Index, -2, from_ref(atom), self.exchange(first, second));
        }
    }

    /// An upper limit that is off by one.
    pub(super) fn bound(&mut self, atom: &Term, limit: &Term) {
        let Some(Offset { from: Some(name), by }) = Offset::of(limit) else { return };
        let (name, one) = (Phrase::quoted(&[name], self.snippet), Phrase::fraction(1, 1));
        let limits = match by {
            0 => [&*MINUS, &*PLUS].map(|sign| Phrase::joined([&name, sign, &one])).into(),
            _ => vec![name],
        };
        for limit in limits {
            self.add_to_atom(Slip::Index, 1, atom, Edit::Superscript(atom.clone(), Some(limit)));
        }
    }

    /// Another number, not below `least`: a factor of zero would mend a link by emptying it.
    fn number(&mut self, digits: &Term, part: &[Term], least: u64) {
        let Some(value) = digits.whole_number().filter(|_| self.wants(Slip::Number)) else {
            return;
        };
        let near = [value + 1, value - 1, value * 2, value / 2, value + 2];
        let seen = self.model.habits.numbers.iter().filter_map(|it| it.atoms().whole_number());
        // A lone digit in a script is seldom a slip for two.
        let is_lone =
            self.snippet.text.get(..digits.span().start).is_some_and(|it| it.ends_with(['^', '_']));
        let mut tried = vec![value];
        for other in near.into_iter().chain(seen) {
            if (other < 10 || !is_lone) && other >= least.cast_signed() && !tried.contains(&other) {
                self.add(
                    Slip::Number,
                    0,
                    part,
                    [Edit::Replace(digits.clone(), Phrase::fraction(other, 1))],
                );
                tried.push(other);
            }
        }
    }

    fn fraction(&mut self, atom: &Term, above: &Term, below: &Term) {
        if above.is_empty() || below.is_empty() {
            return;
        }
        let is_simple = |line| terms(&atoms_of(line)).count() == 1;
        let is = |line: &Term, value| line.is_number() && line.whole_number() == Some(value);
        if is(above, 1) && is_simple(below) {
            let extra = if is(below, 2) { 5 } else { 0 };
            self.add_to_atom(Slip::Inverse, extra, atom, self.with(atom, below));
        } else {
            self.add_to_atom(Slip::Order, 0, atom, Edit::Flip(atom.clone()));
        }
        if is(below, 2) && !is(above, 1) && is_simple(above) {
            self.add_to_atom(Slip::Two, 1, atom, self.with(atom, above));
        }
    }
}
