//! A spell-checker for mathematics: it reads a derivation in LaTeX and judges every `=`.
//!
//! - [`harness`] runs a folder of step files under `cargo test`, one named test a step.
//! - [`testing`] checks Rust functions against each other, or against a LaTeX formula.

// Only the command shows, mutates and writes sidecars.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]
// A WebAssembly module must name its exports, which counts as unsafe.
#![cfg_attr(not(target_family = "wasm"), forbid(unsafe_code))]

mod alphabet;
mod assumption;
mod bind;
mod calculus;
#[cfg(feature = "cli")]
mod comparison;
mod declare;
mod document;
mod expr;
mod facts;
mod finding;
mod infer;
mod judge;
mod lint;
mod lower;

mod mend;
mod numeric;
mod obstacle;
mod outline;
mod pipeline;
mod probe;
mod repair;
mod report;
#[cfg(feature = "cli")]
mod server;
mod source;
mod symbolic;
mod syntax;
mod term;
#[cfg(any(feature = "web", all(test, feature = "cli")))]
mod web;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod harness;
pub mod testing;

pub use nalgebra;
pub use proptest;
