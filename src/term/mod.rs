//! The term: what a formula says, as far as that can be told without knowing any name's kind.
//!
//! Each operator holds its operand, and each binder its body. A term is its usual reading; where
//! authors differ it also carries the others, as [`Choice`]s that `infer` settles.
//!
//! Two things are left open in a [`Form::Product`]: whether a bracket after a name holds arguments or
//! is a factor, and whether bare letters spell one name. Only the scope can tell.

pub mod assumed;
mod binders;
mod call;
mod choice;
pub mod ellipsis;
mod form;
mod function_names;
pub mod independence;
mod label;
pub mod members;
mod name;
mod node;
pub mod notation;
mod pieces;
mod print;
mod queries;
pub mod ranges;
pub mod scripts;
pub mod shorthands;
mod side;
pub mod statistics;
pub mod substitution;
pub mod table;
pub mod units;
pub mod words;
pub mod written;

pub use call::Call;
pub use choice::{Choice, Question, Reach};
pub use form::{Form, Unread};
pub use label::Label;
pub use name::{Head, Name, Stem};
pub use node::Term;
pub use pieces::Pieces;
pub use scripts::Offset;
pub use side::{Link, Side, Stated, Trouble, Unparsed};
