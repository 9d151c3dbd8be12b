//! What a script may be: a label, some indices, or the order of a derivative.

use crate::alphabet::{Delimiter, Font, Mark, Operator, Separator};
use crate::syntax::Span;
use crate::term::{Form, Head, Pieces, Stem, Term, function_names};

/// Of all the derivatives that one operator takes.
pub const HIGHEST_ORDER: i64 = 8;

/// A script as a label. Fonts do not count there, nor commas between single characters.
pub(super) fn spelled(pieces: &[Term]) -> String {
    let parts: Vec<_> =
        pieces.split(|it| it.is_separator(Separator::Comma)).map(spelled_part).collect();
    let is_short = parts.iter().all(|part| part.chars().count() == 1);
    parts.join(if is_short { "" } else { "," })
}

fn spelled_part(part: &[Term]) -> String {
    if part.len() > 3
        && let Some(offset) = Offset::of(&part.joined())
    {
        return offset.term(Span::default()).label().to_string();
    }
    let mut text = String::new();
    for piece in part {
        match piece.form() {
            Form::Name(Stem::Letter(letter)) if letter.accents.is_empty() => {
                text.push(letter.symbol)
            }
            Form::Number(word) | Form::Name(Stem::Word(word)) | Form::Text(word) => text += &word,
            Form::Mark(Mark::Prime) => text.push('\''),
            Form::Separator(Separator::Bar) => text.push('|'),
            Form::Bracket(Delimiter::Round) => text += &format!("({})", piece.children().label()),
            Form::Apply => text += &piece.children().label(),
            _ => text += &piece.to_string(),
        }
    }
    text
}

/// Whether it can be one index among others that no comma sets apart.
pub fn is_lone_index(term: &Term) -> bool {
    let base = term.unscripted().0;
    matches!(base.form(), Form::Name(Stem::Letter(_)) | Form::Number(_)) || is_whole_range(base)
}

/// The `:`, `\cdot` or `*` of `A_{:j}`.
pub fn is_whole_range(part: &Term) -> bool {
    matches!(
        part.form(),
        Form::Separator(Separator::Colon) | Form::Operator(Operator::Dot) | Form::Mark(Mark::Star)
    )
}

/// A subscript's indices: split at commas, or else `ij` and `12` into single characters.
pub fn index_parts(sub: &Term) -> Vec<Term> {
    if !sub.factors().iter().all(is_lone_index) {
        return sub.split(Separator::Comma).to_vec();
    }
    let characters = sub.factors().iter().flat_map(|part| match part.form() {
        Form::Number(digits) if digits.len() > 1 => digits
            .chars()
            .map(|digit| Term::leaf(Form::Number(digit.to_string().into()), part.span()))
            .collect(),
        _ => vec![part.clone()],
    });
    characters.collect()
}

/// A subscript as exactly `count` parts, if it can be read so.
pub fn split_into(sub: &Term, count: usize) -> Option<Vec<Term>> {
    let is_several =
        || sub.factors().len() > 1 && sub.factors().iter().all(|it| Head::of(it).is_some());
    match count {
        _ if sub.is_empty() => (count == 0).then(Vec::new),
        1 if !sub.has_separator() && !is_several() => Some(vec![sub.clone()]),
        _ => Some(index_parts(sub)).filter(|parts| parts.len() == count),
    }
}

/// Stars and words are labels, never indices.
pub fn may_be_index(part: &Term) -> bool {
    let mut is_label = |term: &Term| {
        term.has_separator()
            || matches!(
                term.form(),
                Form::Name(Stem::Word(_))
                    | Form::Text(_)
                    | Form::Mark(Mark::Star | Mark::Dagger | Mark::Perp)
            )
    };
    let last = part.terms().last().and_then(|term| term.factors().last());
    !last.is_none_or(Term::is_sign) && !part.any(&mut is_label)
}

/// How much of a superscript can only be a label: a star, a word, `(i)`, a lone sign.
pub fn marked_label_length(sup: &[Term]) -> usize {
    let is_label = |piece: &Term| match piece.form() {
        Form::Mark(Mark::Star | Mark::Dagger | Mark::Perp) | Form::Text(_) => true,
        Form::Name(Stem::Word(word)) => function_names::prefix_function(&word).is_none(),
        Form::Name(Stem::Letter(letter)) => letter.font == Font::Roman && !piece.is_transpose(),
        _ => false,
    };
    let is_numbering = |inside: &Term| {
        Offset::of(inside).is_some_and(|offset| offset.from.is_some() || offset.by >= 0)
            || inside.factors().iter().all(|it| is_label(it) || it.light_letter().is_some())
    };
    let is_power = |next: &Term| {
        next.is_transpose() || next.is_number() || sup[1..].whole_number() == Some(-1)
    };
    match sup {
        [only] if only.is_sign() => 1,
        // `x^{(a + 1) - 1}` is a plain exponent.
        [_, next, ..] if next.is_sign() && sup.raised().is_some_and(|it| it.terms().len() > 1) => 0,
        _ if sup.raised().is_some_and(is_numbering) && sup.get(1).is_none_or(is_power) => 1,
        _ if is_bare_word(sup) => sup.len(),
        _ => sup.iter().take_while(|it| is_label(it)).count(),
    }
}

/// The `old` of `x^{old}`.
pub fn is_bare_word(sup: &[Term]) -> bool {
    sup.len() > 2
        && sup.iter().all(|it| it.light_letter().is_some_and(|letter| letter.is_ascii_alphabetic()))
}

/// The order that `f''` or `f^{(3)}` gives, and how many pieces of the superscript say it.
pub fn marked_order(sup: &[Term]) -> (usize, usize) {
    match sup.raised().and_then(Term::whole_number) {
        Some(order @ 0..=HIGHEST_ORDER) => (order as usize, 1),
        _ => (sup.leading_primes(), sup.leading_primes()),
    }
}

/// A whole number, or a name plus one: `3`, `N`, `t-1`.
#[derive(Clone, Debug)]
pub struct Offset {
    pub from: Option<Term>,
    pub by: i64,
}

impl Offset {
    pub fn of(term: &Term) -> Option<Self> {
        if let Some(inside) = term.inside(Delimiter::Round) {
            return Self::of(inside);
        }
        let mut offset = Self { from: None, by: 0 };
        for term in term.terms() {
            let (sign, value) = match term.factors() {
                [value] => (1, value),
                [sign, value] if sign.operator() == Some(Operator::Plus) => (1, value),
                [sign, value] if sign.operator() == Some(Operator::Minus) => (-1, value),
                _ => return None,
            };
            match value.form() {
                Form::Number(digits) => offset.by += sign * i64::from(digits.parse::<u32>().ok()?),
                _ if sign == 1 && offset.from.is_none() && Head::of(value).is_some() => {
                    offset.from = Some(value.clone())
                }
                _ => return None,
            }
        }
        (!term.is_empty()).then_some(offset)
    }

    /// The term with this in place of an index, and with `t - 1 + 1` made `t`.
    pub fn put_for(&self, index: &Stem, term: &Term) -> Term {
        fn added_up(term: &Term) -> Term {
            let is_long = term.form() == Form::Sum && term.pieces().len() > 3;
            let offset = is_long.then(|| Offset::of(&term.pieces().joined())).flatten();
            offset.map_or_else(|| term.map(added_up), |it| it.term(term.span()))
        }
        added_up(&term.substitute(index, &self.term(term.span())))
    }

    pub fn term(&self, span: Span) -> Term {
        let number = Term::number(self.by.abs(), span);
        let signed = |sign| Term::product([Term::sign(sign, span), number.clone()]);
        let shift = match (self.by.signum(), &self.from) {
            (-1, _) => signed(Operator::Minus),
            (_, None) => number,
            (0, Some(from)) => return from.clone(),
            _ => signed(Operator::Plus),
        };
        Term::sum(self.from.iter().cloned().chain([shift]))
    }
}
