//! The one way from the grammar into each family of notation. Each is asked in turn, and answers
//! `None`, having taken nothing, unless the row starts with something of its own.

use super::builtin::{bracketed, spectra};
use super::calculus::{limit, rates, remainder, transform};
use super::complex::{conjugate, unit};
use super::grammar::terms::Cursor;
use super::operators::{dirac, fields, summation};
use super::reader::{Read, Reader};
use super::written::name::Head;

type Operator = fn(&mut Reader, Cursor) -> Option<Read>;
type Named = fn(&mut Reader, &Head, Cursor) -> Option<Read>;

/// Asked first for every factor, since no declaration can give these another meaning.
const OPERATORS: &[Operator] =
    &[dirac::read, fields::read, conjugate::overline, remainder::read, |reader, rest| {
        reader.calculus_operator(rest)
    }];

/// Asked for a name, with the row after it. What is declared wins over all that follows it here.
const NAMES: &[Named] = &[
    |reader, head, rest| reader.normal(head, rest),
    unit::read,
    limit::read,
    transform::read,
    rates::read,
    |reader, head, rest| reader.declared(head, rest),
    |reader, head, rest| reader.function(head, rest),
    |reader, head, rest| reader.statistic(head, rest),
    spectra::read,
    bracketed::read,
    |reader, head, rest| reader.probability(head, rest),
    spectra::marked_pseudo_inverse,
    |reader, head, rest| reader.element_of_call(head, rest),
    |reader, head, _| reader.element(head),
    conjugate::name,
    summation::levi_civita,
    |reader, head, rest| reader.conventional(head, rest),
    fields::guessed,
];

pub fn operator(reader: &mut Reader, rest: Cursor) -> Option<Read> {
    OPERATORS.iter().find_map(|read| read(reader, rest))
}

pub fn name(reader: &mut Reader, head: &Head, rest: Cursor) -> Option<Read> {
    NAMES.iter().find_map(|read| read(reader, head, rest))
}
