//! `derivcheck server`, driven as an editor drives it.

mod actions;
mod diagnostics;
mod editor;
mod hover;
mod notebooks;
mod property;
mod protocol;
mod typing;
