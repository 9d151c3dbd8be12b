//! How the nodes of a row combine: terms, factors, scripts, brackets and operators.

mod brackets;
mod conditions;
pub mod constant;
pub mod counting;
mod dots;
mod dotted_matrices;
pub mod extremes;
pub mod factor;
pub mod functions;
mod matrices;
pub mod normal;
pub mod numerals;
pub mod optimum;
mod ranges;
mod scripts;
mod series;
pub mod terms;
