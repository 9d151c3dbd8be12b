//! The one way from a factor into each family of notation. Each is asked in turn, and answers `None`,
//! having taken nothing, unless the factors start with something of its own.

use crate::infer::{Env, Read};
use crate::lower::algebra::normal;
use crate::lower::analysis::{
    derivative, differential, evaluation, nabla, rates, remainder, transform,
};
use crate::lower::builtin::{bracketed, spectra};
use crate::lower::complex;
use crate::lower::complex::conjugate;
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::{conventions, elements, symbols};
use crate::lower::operators::{dirac, fields, summation};
use crate::lower::probability::{density, events, information, moment, undefined};
use crate::term::Head;

/// Asked for a name, with the factors after it. What is declared wins over all that follows it here.
const NAMES: &[OfName] = &[
    normal::normal,
    complex::imaginary_unit,
    transform::read,
    rates::read,
    symbols::declared,
    density::named_density,
    moment::moment,
    information::information,
    spectra::read,
    bracketed::read,
    events::chance_of_orders,
    undefined::probability,
    spectra::marked_pseudo_inverse,
    elements::element_of_call,
    elements::element,
    conjugate::name,
    summation::levi_civita,
    conventions::conventional,
    fields::guessed,
];

/// Asked first for every factor, since no declaration can give these another meaning.
const OPERATORS: &[OfFactor] = &[
    dirac::read,
    fields::read,
    conjugate::overline,
    remainder::read,
    derivative::derivative,
    nabla::nabla,
    differential::differential,
    evaluation::evaluation,
    information::lettered_divergence,
    density::compound_density,
    undefined::conditional_probability,
];

type OfName = fn(&Env, &mut Draft, &Head, Cursor) -> Option<Read>;

type OfFactor = fn(&Env, &mut Draft, Cursor) -> Option<Read>;

pub fn operator(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    OPERATORS.iter().find_map(|read| read(env, out, rest))
}

pub fn name(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    NAMES.iter().find_map(|read| read(env, out, head, rest))
}
