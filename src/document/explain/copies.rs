//! Whether two sides are written nearly alike.

use crate::alphabet::{Delimiter, Operator};
use crate::term::{Form, Side, Term, written};

/// What a reader sees of a term, in order: its leaves, and the signs that build on them.
fn marks(term: &Term, seen: &mut Vec<Form>) {
    match term.form() {
        Form::Scripted => {
            let scripts = term.children()[1..].iter().filter(|it| !it.is_empty());
            seen.extend(scripts.map(|_| Form::Scripted));
        }
        Form::Empty | Form::Group | Form::Sum | Form::Product | Form::Apply | Form::Series => {}
        Form::Operator(Operator::Dot) => {}
        form => seen.push(form),
    }
    term.children().iter().for_each(|it| marks(it, seen));
}

fn marks_of(side: &Side) -> Vec<Form> {
    let mut seen = Vec::new();
    marks(&side.term, &mut seen);
    seen
}

/// How many marks one list has that the other lacks, counted both ways.
fn difference(mut own: Vec<Form>, others: &[Form]) -> usize {
    let mut missing = 0;
    for mark in others {
        match own.iter().position(|it| it == mark) {
            Some(at) => drop(own.swap_remove(at)),
            None => missing += 1,
        }
    }
    own.len() + missing
}

pub fn is_near_copy(row: &Side, other: &Side) -> bool {
    let [own, others] = [row, other].map(|side| {
        let kept = marks_of(side).into_iter().filter(|it| *it != Form::Bracket(Delimiter::Round));
        let slashed = |it| if it == Form::Fraction { Form::Operator(Operator::Slash) } else { it };
        kept.map(slashed).collect::<Vec<_>>()
    });
    let count = own.len();
    written::size(&row.term) >= 6 && count >= 8 && 4 * difference(own, &others) <= count
}

/// Whether two sides have the same marks but for their order or, if `any_signs`, but for their
/// signs. A symmetry changes one of these, and at most the sign of the whole besides.
pub fn are_rearranged(left: &Side, right: &Side, any_signs: bool) -> bool {
    let [plus, minus] = [Operator::Plus, Operator::Minus].map(Form::Operator);
    let [left, right] = [left, right].map(|side| {
        let mut seen = marks_of(side);
        if any_signs && seen.first() == Some(&minus) {
            seen.remove(0);
        }
        seen
    });
    let is_kept = |it: &&Form| ![plus, minus].contains(it);
    (any_signs && left.iter().filter(is_kept).eq(right.iter().filter(is_kept)))
        || difference(left, &right) == 0
}
