//! Trials: points drawn from the kinds, and both sides evaluated there in ball arithmetic.

mod ball;
mod compare;
mod fault;
mod linear;
mod machine;
mod operation;
mod point;
mod program;
mod property;
mod quadrature;
mod routine;
mod scalar;
mod shapes;
mod space;
mod spectral;
mod strategy;
mod tester;
#[cfg(test)]
mod tests;

pub use ball::{Ball, Fast, Long192, Long384, Widest};
pub use compare::Points;
pub use fault::{Fault, Trouble};
pub use machine::{MAX_STEPS, Machine};
pub use point::Point;
pub use program::Program;
pub use property::Draws;
pub use quadrature::MAX_INTEGRAND;
pub use space::{NoPoint, Sizing, Space};
pub use strategy::{Kind, Matrices, Style, below};
pub use tester::{Effort, Tester, TrialResult};
