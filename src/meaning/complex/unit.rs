//! When `i` or `j` is the imaginary unit.

use crate::meaning::grammar::terms::Cursor;
use crate::meaning::guessed::holds_arguments;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Font, Kind, Mark, Node, Operator};

pub const UNIT_LETTERS: [char; 2] = ['i', 'j'];

/// What the way in which a letter is used shows. Of several uses, the last of these counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LetterUse {
    /// A factor or a term like any other.
    Plain,
    /// As in `e^{ikx}`, `j\omega` and `i \sin x`.
    Imaginary,
    /// An index, a count, or a function such as a current.
    Real,
}

impl LetterUse {
    /// `None` if the row does not have the italic letter.
    pub fn of(letter: char, row: &[Node]) -> Option<Self> {
        use_in(&Stem::plain(letter), row, false)
    }
}

fn use_in(letter: &Stem, row: &[Node], is_exponent: bool) -> Option<LetterUse> {
    let uses = row.iter().enumerate().map(|(at, node)| {
        let (before, after) = (row[..at].last(), &row[at + 1..]);
        let (base, sub, sup) = rows::unscripted(node);
        let head = Head::of(node);
        if head.as_ref().is_some_and(|head| head.stem == *letter && head.sub.is_empty()) {
            return Some(use_between(before, after, is_exponent));
        }
        let is_euler = head.is_some_and(|head| head.stem.light() == Some('e')) && sub.is_empty();
        let is_series = matches!(base, Kind::Mark(Mark::Sum | Mark::Product));
        // The subscript of `H|_{s = j\omega}` and the limit of an integral are values.
        let is_value = matches!(base, Kind::Mark(Mark::Integral) | Kind::Separator(_))
            || (!is_series && sub.iter().any(|part| rows::relation(part).is_some()));
        let is_lone = |row: &[Node]| matches!(row, [only] if rows::is_stem(only, letter));
        let counts = (!is_value && rows::mentions(sub, letter))
            || ((is_series || matches!(base, Kind::Binomial(..)))
                && rows::mentions(std::slice::from_ref(node), letter))
            || (!is_euler && is_lone(sup) && !node.rows().first().is_some_and(|it| is_lone(it)))
            || Call::at(sup).is_some_and(|call| !is_euler && is_lone(call.inside));
        if counts {
            return Some(LetterUse::Real);
        }
        let follows_exp =
            before.is_some_and(|node| matches!(&node.kind, Kind::Word(word) if word == "exp"));
        let inner = node.rows().into_iter().map(|inner| {
            let is_power = is_euler && std::ptr::eq(inner, sup);
            use_in(letter, inner, is_exponent || follows_exp || is_power)
        });
        inner.max().flatten()
    });
    uses.max().flatten()
}

fn use_between(before: Option<&Node>, after: &[Node], is_exponent: bool) -> LetterUse {
    let is_differential =
        |node: &Node| rows::is_mark(node, Mark::Partial) || rows::light_letter(node) == Some('d');
    if after.first().is_some_and(|next| rows::is_mark(next, Mark::Factorial))
        || Call::at(after).is_some_and(|call| !is_exponent && holds_arguments(&call))
        || (after.is_empty() && before.is_some_and(is_differential) && !is_exponent)
    {
        return LetterUse::Real;
    }
    let next = after.iter().find(|node| rows::operator(node) != Some(Operator::Dot));
    let is_telling = |node: &Node| match rows::unscripted(node).0 {
        Kind::Letter(letter) => is_exponent || "ωΩℏ".contains(letter.symbol),
        Kind::Word(word) => matches!(word.as_str(), "sin" | "Im"),
        Kind::Bracket(..) | Kind::Fraction(..) | Kind::Number(_) => is_exponent,
        _ => false,
    };
    let is_turn = is_exponent && before.and_then(rows::light_letter) == Some('π');
    if is_turn || next.is_some_and(is_telling) { LetterUse::Imaginary } else { LetterUse::Plain }
}

/// How the link, and the definitions that are being unfolded, use the letter.
fn use_in_link(reader: &Reader, letter: char) -> Option<LetterUse> {
    let definitions = reader.unfolding.iter().map(|entry| match entry.definition() {
        _ if entry.name.sub.contains(letter) => Some(LetterUse::Real),
        definition => LetterUse::of(letter, definition?.body.row()),
    });
    // A step file's definitions were not written for this link.
    let sides =
        reader.sides().iter().filter(|_| reader.scope.is_open() || reader.unfolding.is_empty());
    sides.map(|side| LetterUse::of(letter, side.row())).chain(definitions).max().flatten()
}

pub(super) fn is_unit(reader: &Reader, stem: &Stem) -> bool {
    let Some(letter) = stem.light().filter(|letter| UNIT_LETTERS.contains(letter)) else {
        return false;
    };
    let name = Name::bare(stem.clone());
    if reader.local(&name).is_some() || reader.scope.is_declared(&name) || reader.dialect().is_naive
    {
        return false;
    }
    if stem.letter().is_some_and(|letter| letter.font == Font::Roman) {
        return true;
    }
    let is_plain = |letter| use_in_link(reader, letter) == Some(LetterUse::Plain);
    match use_in_link(reader, letter) {
        _ if reader.used_index(&name).is_some() || reader.sizes.preferred => false,
        Some(LetterUse::Real) => false,
        Some(LetterUse::Imaginary) => true,
        // `ij` is a product of two indices or of two quaternions.
        _ if UNIT_LETTERS.into_iter().all(is_plain) => false,
        _ if !reader.scope.is_open() => true,
        _ => !reader.scope.has_value(&name) && reader.dialect().units.contains(&Some(letter)),
    }
}

/// Whether the link writes an imaginary unit.
pub fn is_in_link(reader: &Reader) -> bool {
    let mut is_written = |node: &Node| match &node.kind {
        Kind::Letter(letter) if UNIT_LETTERS.contains(&letter.symbol) => {
            is_unit(reader, &Stem::Letter(letter.clone()))
        }
        _ => false,
    };
    reader.sides().iter().any(|side| rows::any(side.row(), &mut is_written))
}

pub fn read(reader: &mut Reader, head: &Head, _: Cursor) -> Option<Read> {
    (head.sub.is_empty() && is_unit(reader, &head.stem)).then_some(())?;
    if reader.scope.is_open() {
        reader.choices.say(format!("`{}` is the imaginary unit", head.name(&[])));
    }
    let unit = reader.arena.imaginary_unit();
    Some(reader.superscript(Typed::new(unit, head.span), head.sup))
}
