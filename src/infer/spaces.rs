//! The spaces that operators act on. An operator is drawn as a complex matrix, so nothing commutes
//! with it unless the algebra says so.

use crate::alphabet::Accent;
use crate::expr::Dim;
use crate::term::{Head, Label, Name, Stem};

#[derive(Debug, Default)]
pub struct Spaces {
    /// Of the kets that are numbered.
    pub basis: Option<Dim>,
    pub has_kets: bool,
    /// The unit that only labels the link's numbers.
    pub unit: Option<Label>,
}

/// The size of the space of the kinds `operator` and `ket`.
pub fn dimension_name() -> Name {
    Name::bare(Stem::Word("dim".into()))
}

/// Whether a document that speaks of operators marks this name as one.
pub fn wears_a_hat(head: &Head) -> bool {
    head.stem.letter().is_some_and(|letter| *letter.accents == [Accent::Hat])
        && !head.stem.is_heavy()
}
