//! A row becomes a term, once, and whatever its names turn out to be. It never fails: what is not
//! known becomes an opaque node over the parts that are.
//!
//! ```text
//! formula = item { separator item }                        `lines`
//! item    = term { sign term }                             `lines`
//! term    = { sign | joint | factor }                      `products`
//! factor  = atom | operator, with all that it reaches      `products`, `functions`, `integrals`
//! atom    = a node with its inner rows bound               `atoms`, `quotients`
//! ```

mod atoms;
mod binder;
mod cases;
mod functions;
mod integrals;
mod lines;
mod products;
mod quantities;
mod quotients;
mod regrouping;
mod respelling;
mod side;
#[cfg(test)]
mod tests;

use binder::{Binder, MOST_STEPS};

pub use regrouping::{atoms_of, grouped, regrouped, scripted, with_inner_change};
pub use side::{block, step};

use crate::syntax::Node;
use crate::term::Term;

/// `text` is what the row's spans point into. It shows where the author typed a space.
fn term(row: &[Node], text: &str) -> Term {
    let mut binder = Binder::new(text);
    let atoms = atoms::atoms(&mut binder, row);
    atoms::number_or_formula(&mut binder, &atoms)
}
