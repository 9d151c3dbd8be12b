//! Operators and the notation of physics. An operator is drawn as a complex matrix, so nothing
//! commutes with it unless the algebra says so.

pub mod dirac;
pub mod fields;
pub mod summation;

use std::cell::OnceCell;

use super::dialect;
use super::guessed::Nature;
use super::reader::{Read, Reader};
use super::shapes::Typed;
use super::written::name::{Head, Name, Stem};
use super::written::{ellipsis, rows};
use crate::calculus::mentions;
use crate::expr::{Dim, Id, Op, Routine};
use crate::syntax::{Delimiter, Node, Operator, Separator, Span};

/// What one reading has learnt about the spaces that its operators act on.
#[derive(Debug, Default)]
pub struct Spaces {
    /// Of the kets that are numbered.
    basis: Option<Dim>,
    pub has_kets: bool,
    /// What the whole link shows, which is asked for each name.
    has_levi_civita: OnceCell<bool>,
    has_del: OnceCell<bool>,
    coordinates: Option<fields::Coordinates>,
}

/// The size of the space of the kinds `operator` and `ket`.
pub fn dimension_name() -> Name {
    Name::bare(Stem::Word("dim".into()))
}

pub fn is_operator(reader: &mut Reader, value: Id) -> bool {
    let shape = reader.shape(value);
    if shape.is_column() || shape.is_row() {
        return false;
    }
    let space = reader.sizes.named().find(|(name, _)| **name == dimension_name());
    reader.spaces.has_kets
        || reader.dialect().has_operators
        || reader
            .symbols_called(|it| matches!(it, Nature::Operator(_)))
            .any(|it| mentions(&reader.arena, value, it))
        || space
            .is_some_and(|(_, id)| reader.arena.polynomial(shape.rows).sizes().any(|it| it == id))
}

/// A number that is added to an operator, or said to equal one, is a multiple of the identity.
pub fn like_operator(reader: &mut Reader, number: Typed, other: Typed) -> Typed {
    let size = reader.arena.shape(other.id).rows;
    if !reader.arena.is_scalar(number.id) || !is_operator(reader, other.id) {
        return number;
    }
    let identity = reader.arena.identity(size);
    Typed::new(reader.arena.mul(number.id, identity), number.span)
}

/// `[A, B]`, `\{A, B\}`, and `[A, B]_+` or `[A, B]_-`.
pub fn commutator(
    reader: &mut Reader,
    delimiter: Delimiter,
    inside: &[Node],
    sub: &[Node],
    span: Span,
) -> Option<Read> {
    let is_anti = match (delimiter, sub.iter().map(rows::operator).collect::<Vec<_>>().as_slice()) {
        (Delimiter::Square, [] | [Some(Operator::Minus)]) => false,
        (Delimiter::Square, [Some(Operator::Plus)]) | (Delimiter::Curly, []) => true,
        _ => return None,
    };
    let [a, b] = rows::split(inside, Separator::Comma).collect::<Vec<_>>()[..] else { return None };
    let is_operand = |row: &[Node]| !rows::has_separator(row) && !ellipsis::is_dots(row);
    let is_expected = reader.dialect().has_operators;
    let is_set = reader.scope.is_open() && delimiter == Delimiter::Curly && !is_expected;
    (is_operand(a) && is_operand(b) && !is_set).then_some(())?;
    let (a, b) = (reader.inner(a, span).ok()?, reader.inner(b, span).ok()?);
    let counts = [a, b].map(|it| reader.index_count(it.id));
    let are_operators = [a, b].iter().any(|it| is_operator(reader, it.id));
    if counts == [0, 0] && is_expected && !is_anti && reader.is_guessed_scalar(a.id) {
        return Some(Err(reader.wrong_shape("a commutator is of operators", a)));
    }
    let may_be_square =
        |reader: &mut Reader, id| reader.scope.is_open() || reader.shape(id).is_square();
    let are_matrices =
        counts == [2, 2] && may_be_square(reader, a.id) && may_be_square(reader, b.id);
    let is_plain = is_anti || !sub.is_empty();
    if !are_operators
        && !(are_matrices && (is_plain || reader.choices.follows(&dialect::COMMUTATOR)))
    {
        return None;
    }
    let product = |reader: &mut Reader| {
        let (ahead, back) = (reader.multiply(a, b)?, reader.multiply(b, a)?);
        let (ahead, back) = reader.conform(ahead, back, "a commutator needs square matrices")?;
        Ok(if is_anti { reader.arena.add(ahead, back) } else { reader.arena.sub(ahead, back) })
    };
    Some(product(reader))
}

/// `e^A`, or `\exp(A)`, which some take entry by entry. `None` for a scalar or a vector.
pub fn exponential(reader: &mut Reader, argument: Typed, is_power: bool) -> Option<Read> {
    (reader.index_count(argument.id) == 2).then_some(())?;
    let is_operator = is_operator(reader, argument.id);
    // In a document the `X` of `e^{tX}` is no matrix just for being a capital.
    let is_doubtful = |id| match reader.arena.op(id) {
        Op::Symbol(symbol, _) if !reader.arena.is_scalar(id) => {
            reader.guessed.symbols.iter().any(|(name, own)| own == symbol && !name.stem.is_heavy())
        }
        _ => false,
    };
    let is_expected = is_operator || reader.dialect().has_matrix_exponentials;
    if !is_expected && reader.arena.reachable(&[argument.id]).into_iter().any(is_doubtful) {
        return None;
    }
    if !is_power && !is_operator && reader.choices.follows(&dialect::EXP_OF_ENTRIES) {
        return Some(Ok(reader.arena.exp(argument.id)));
    }
    let square = reader.as_square(argument, "only a square matrix has an exponential");
    Some(square.map(|square| reader.arena.routine(Routine::Exp, square)))
}

/// Whether a document that speaks of operators marks this name as one.
pub fn wears_a_hat(head: &Head) -> bool {
    head.stem.letter().is_some_and(|letter| letter.accents == [crate::syntax::Accent::Hat])
        && !head.stem.is_heavy()
}
