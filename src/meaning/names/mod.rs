//! What a name stands for: a declaration, a definition, an index or a convention.

mod blocks;
pub mod conventions;
pub mod declare;
mod elements;
pub mod entry;
pub mod index;
mod symbols;
mod undeclared;
mod unfolding;
