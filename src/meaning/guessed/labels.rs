//! Which scripts and brackets belong to an undeclared name, going by how they are written.

use super::{Class, Guesser};
use crate::meaning::builtin::is_function_name;
use crate::meaning::names::entry::{Entry, Fit, raised};
use crate::meaning::rows::{self, Call, Offset};
use crate::meaning::{Head, Stem};
use crate::syntax::{Delimiter, Font, Kind, Mark, Node};

pub fn is_index_letter(stem: &Stem) -> bool {
    stem.light().is_some_and(|letter| {
        "ijklmntdℓ".contains(letter) || !letter.is_alphabetic() && !letter.is_ascii()
    })
}

/// Whether the bracket would make no sense as a factor: a list, or a lone name or number.
pub fn holds_arguments(call: &Call) -> bool {
    let is_argument = |node: &Node| {
        matches!(node.kind, Kind::Number(_) | Kind::Operator(_))
            || Head::of(node).is_some_and(|head| head.sup.is_empty() || raised(head.sup).is_some())
    };
    let is_lone = matches!(call.inside, [only] if is_argument(only));
    let groups_a_name = !call.sup.is_empty()
        && call.inside.first().is_some_and(|node| {
            matches!(node.kind, Kind::Scripted { .. }) && !rows::unscripted(node).2.is_empty()
        });
    call.delimiter != Delimiter::Curly
        && (rows::has_separator(call.inside) || (is_lone && !groups_a_name))
}

/// In a document, `x_0` is not the `x_n` that was defined, and `x^*` is no power of `x`.
pub fn is_plausible_use(entry: &Entry, head: &Head, fit: &Fit) -> bool {
    let is_index = |row: &[Node]| match Offset::of(row) {
        Some(Offset { from: Some(node), .. }) => Head::of(&node).is_some_and(|head| {
            is_index_letter(&head.stem) || head.stem.light().is_some_and(char::is_uppercase)
        }),
        Some(Offset { by, .. }) => by > 0 || entry.definition().is_none(),
        None => false,
    };
    let is_labelled = fit.power.len() == head.sup.len() && marked_label_length(fit.power) > 0;
    !is_labelled
        && fit.indices.iter().all(|(index, row)| is_index(row) || rows::mentions(row, index))
}

/// How much of a superscript can only be a label: a star, a word, `(i)`, a lone sign.
pub fn marked_label_length(sup: &[Node]) -> usize {
    let is_label = |node: &Node| match &node.kind {
        Kind::Mark(Mark::Star | Mark::Dagger | Mark::Perp) | Kind::Text(_) => true,
        Kind::Word(word) => !is_function_name(word),
        Kind::Letter(letter) => letter.font == Font::Roman && !rows::is_transpose(node),
        _ => false,
    };
    let letters = sup
        .iter()
        .take_while(|node| {
            rows::light_letter(node).is_some_and(|letter| letter.is_ascii_alphabetic())
        })
        .count();
    match sup {
        [only] if rows::is_sign(only) => 1,
        _ if raised(sup).is_some_and(|inside| {
            Offset::of(inside).is_some_and(|offset| offset.from.is_some() || offset.by >= 0)
                || inside.iter().all(|node| is_label(node) || rows::light_letter(node).is_some())
        }) && sup.get(1).is_none_or(|next| {
            rows::is_transpose(next)
                || matches!(next.kind, Kind::Number(_))
                || rows::whole_number(&sup[1..]) == Some(-1)
        }) =>
        {
            1
        }
        _ if letters > 2 && letters == sup.len() => letters,
        _ => sup.iter().take_while(|node| is_label(node)).count(),
    }
}

/// How much of an undeclared name's superscript belongs to the name.
pub fn label_length(head: &Head, guesser: &dyn Guesser) -> usize {
    let name = head.name(&[]);
    let primes = rows::leading_primes(head.sup);
    if primes > 0 {
        return if guesser.prime_transposes(&name) { 0 } else { primes };
    }
    // Vectors have no powers, so `x^a` is a name.
    let is_letter = head
        .sup
        .first()
        .is_some_and(|node| rows::light_letter(node).is_some() && !rows::is_transpose(node));
    match marked_label_length(head.sup) {
        0 if is_letter && head.sup[1..].iter().all(rows::is_transpose) => {
            match guesser.guess(&name).class {
                Class::Vector | Class::Row => 1,
                Class::Matrix => usize::from(
                    !Head::of(&head.sup[0]).is_some_and(|letter| is_index_letter(&letter.stem)),
                ),
                Class::Scalar | Class::Size | Class::Identity => 0,
            }
        }
        length => length,
    }
}

/// The row with `^\top` for each `^t`.
pub fn with_t_transposing(row: &[Node]) -> Vec<Node> {
    let respelled = |node: &Node| {
        let inner = node.rows().into_iter().map(with_t_transposing).collect();
        let mut node = rows::with_inner_rows(node, inner);
        if let Kind::Scripted { base, sup, .. } = &mut node.kind
            && let [t] = &mut sup[..]
            && rows::light_letter(t) == Some('t')
            && !matches!(base.kind, Kind::Mark(_) | Kind::Number(_))
            && rows::light_letter(base) != Some('e')
        {
            t.kind = Kind::Mark(Mark::Top);
        }
        node
    };
    row.iter().map(respelled).collect()
}
