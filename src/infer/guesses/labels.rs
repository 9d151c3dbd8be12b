//! Which scripts belong to an undeclared name, going by how they are written.

use crate::infer::entry::Fit;
use crate::infer::{Class, Entry};
use crate::term::{Head, Offset, Pieces, Term, scripts};

/// In a document, `x_0` is not the `x_n` that was defined, and `x^*` is no power of `x`.
pub fn is_plausible_use(entry: &Entry, head: &Head, fit: &Fit) -> bool {
    let is_index = |row: &Term| match Offset::of(row) {
        Some(Offset { from: Some(node), .. }) => Head::of(&node).is_some_and(|head| {
            head.stem.is_index_letter() || head.stem.light().is_some_and(char::is_uppercase)
        }),
        Some(Offset { by, .. }) => by > 0 || entry.definition().is_none(),
        None => false,
    };
    let is_labelled =
        fit.power.len() == head.sup.len() && scripts::marked_label_length(fit.power) > 0;
    !is_labelled && fit.indices.iter().all(|(index, row)| is_index(row) || row.mentions(index))
}

/// How much of an undeclared name's superscript belongs to the name.
pub fn guessed_label_length(head: &Head, opinion: &super::opinions::Opinion) -> usize {
    let primes = head.sup.leading_primes();
    if primes > 0 {
        return if opinion.prime_transposes { 0 } else { primes };
    }
    // Vectors have no powers, so `x^a` is a name.
    let is_letter =
        head.sup.first().is_some_and(|node| node.light_letter().is_some() && !node.is_transpose());
    match scripts::marked_label_length(head.sup) {
        0 if is_letter && head.sup[1..].iter().all(Term::is_transpose) => {
            match opinion.guess.class {
                Class::Vector | Class::Row => 1,
                Class::Matrix => usize::from(
                    !Head::of(&head.sup[0]).is_some_and(|letter| letter.stem.is_index_letter()),
                ),
                Class::Scalar | Class::Size | Class::Identity => 0,
            }
        }
        length => length,
    }
}
