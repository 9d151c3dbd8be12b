//! Slips that show in a formula's form. A lint reads terms, and needs no value and no guess at what
//! the formula claims, so it also sees definitions and formulas without a relation.
//!
//! A lint is a file and a row of [`LINTS`].

mod alarm;
mod context;
mod tokens;
mod uses;

mod dangling_operator;
mod dimensions;
mod doubled;
mod empty_range;
mod escaped_index;
mod indexed_limit;
mod lost_caret;
mod lost_operator;
mod lost_script;
mod miscopy;
mod miscounted_mean;
mod misplaced_relation;
mod repeated_name;
mod same_operands;
mod shapes;
mod stray_name;
mod unbound_index;
mod uneven_indices;
mod uneven_normaliser;
mod uneven_twins;
mod unused_argument;
mod unused_index;
mod unused_range;
mod wrong_variable;

use rayon::prelude::*;

pub use alarm::Alarm;
pub use context::{Chain, Formula};
use context::{Context, Indexed};

#[derive(Debug)]
pub struct Lint {
    /// Settings and scripts rely on it.
    pub name: &'static str,
    check: fn(&Context) -> Vec<Alarm>,
}

/// Where several see one slip, the first speaks.
#[rustfmt::skip]
pub const LINTS: &[Lint] = &[
    Lint { name: "dangling-operator", check: dangling_operator::check },
    Lint { name: "lost-operator", check: lost_operator::check },
    Lint { name: "lost-caret", check: lost_caret::check },
    Lint { name: "misplaced-relation", check: misplaced_relation::check },
    Lint { name: "empty-range", check: empty_range::check },
    Lint { name: "doubled", check: doubled::check },
    Lint { name: "unused-index", check: unused_index::check },
    Lint { name: "unbound-index", check: unbound_index::check },
    Lint { name: "escaped-index", check: escaped_index::check },
    Lint { name: "uneven-indices", check: uneven_indices::check },
    Lint { name: "indexed-limit", check: indexed_limit::check },
    Lint { name: "miscounted-mean", check: miscounted_mean::check },
    Lint { name: "unused-range", check: unused_range::check },
    Lint { name: "unused-argument", check: unused_argument::check },
    Lint { name: "wrong-variable", check: wrong_variable::check },
    Lint { name: "same-operands", check: same_operands::check },
    Lint { name: "repeated-name", check: repeated_name::check },
    Lint { name: "uneven-twins", check: uneven_twins::check },
    Lint { name: "uneven-normaliser", check: uneven_normaliser::check },
    Lint { name: "miscopy", check: miscopy::check },
    Lint { name: "lost-script", check: lost_script::check },
    Lint { name: "stray-name", check: stray_name::check },
    Lint { name: "shapes", check: shapes::check },
    Lint { name: "dimensions", check: dimensions::check },
];

/// For each formula, what the lints that are on there have found.
pub fn check(formulas: &[Formula]) -> Vec<Vec<(&'static Lint, Alarm)>> {
    let all: Vec<_> = formulas.par_iter().map(Indexed::of).collect();
    let of_formula = |at: usize| {
        let context = Context::new(&all, at);
        let is_on = |lint: &&Lint| !formulas[at].lints_off.iter().any(|name| name == lint.name);
        let lints = LINTS.iter().filter(is_on).filter(|_| !all[at].sides.is_empty());
        lints
            .flat_map(|lint| (lint.check)(&context).into_iter().map(move |it| (lint, it)))
            .collect()
    };
    (0..formulas.len()).into_par_iter().map(of_formula).collect()
}
