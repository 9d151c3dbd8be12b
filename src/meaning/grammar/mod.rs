//! How the nodes of a row combine: terms, factors, scripts, brackets and operators.

mod brackets;
pub mod constant;
mod extremes;
mod factor;
pub mod functions;
mod matrices;
mod scripts;
mod series;
pub mod terms;
