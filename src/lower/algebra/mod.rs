//! Sums, products, powers, brackets and matrices.

pub mod brackets;
pub mod conditions;
pub mod constant;
pub mod counting;
pub mod dots;
pub mod dotted_matrices;
pub mod extremes;
pub mod factors;
pub mod functions;
pub mod matrices;
pub mod normal;
pub mod numerals;
pub mod optimum;
pub mod powers;
pub mod quantities;
pub mod series;
pub mod sets;
pub mod suprema;
pub mod terms;
