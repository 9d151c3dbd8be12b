//! What can be told from the written tree alone, without a scope.

pub mod ellipsis;
pub mod name;
pub mod respelling;
pub mod rows;
pub mod shorthands;
pub mod table;
