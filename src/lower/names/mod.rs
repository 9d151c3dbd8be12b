//! What a name stands for: a declaration, a definition, an index, a convention or a guess.

pub mod blocks;
pub mod conventions;
pub mod elements;
pub mod guesses;
pub mod indices;
pub mod kinds;
pub mod symbols;
pub mod unfolding;
