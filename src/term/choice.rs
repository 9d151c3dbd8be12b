//! The other readings of a term, each with the question that decides for it.

use crate::term::{Label, Term};

#[derive(Clone, Debug)]
pub struct Choice {
    pub question: Question,
    /// How many factors of a product stay as they are. At zero the whole term gives way.
    pub kept: usize,
    pub instead: Term,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Question {
    /// Are the bare letters of `word`, such as `tr`, a product? They stand among those of `run`.
    Letters { word: Label, run: Label, is_called: bool },
    /// Is the `e` of `1e-3` Euler's number?
    EulersE,
    /// Do typed spaces set columns apart, as in `[A \; B]`?
    Columns,
    /// Does a sum leave out the later terms that use its index?
    SumStops,
    /// Does a product take in factors that are free of its index?
    ProductGoesOn { where_guessed: bool },
    /// Is every name declared, so that only a written joint ends a product?
    Declared,
    /// Does the function, quoted as it was written, reach so far?
    Function(Label, Reach),
    /// Does a bar of evaluation take this, of so many ways?
    Bar { way: usize, ways: usize, takes: &'static str },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reach {
    /// The bracket without its power (way 1), or with it and the next factors (way 2). Unless it
    /// is `always` in doubt, a step file means the former.
    Power {
        way: usize,
        always: bool,
    },
    Term {
        past_slash: bool,
    },
    BeforeDensity,
    BeforeBracket {
        has_function: bool,
    },
    /// Before a typed space or an exponential.
    BeforePause,
    Factor,
}
