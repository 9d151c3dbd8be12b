//! What a comparison with an earlier revision adds to the findings.

use crate::source::Place;

/// A link that held at the earlier revision, and no longer does.
#[derive(Clone, Debug)]
pub struct Lapse {
    /// The link as it was written then.
    pub was: String,
    /// `None` if no edit can be blamed, so that the link is only no longer checked.
    pub regression: Option<Regression>,
}

#[derive(Clone, Debug)]
pub struct Regression {
    pub harm: Harm,
    /// What the edited definition or macro was, if the edit is not in the link itself.
    pub source_was: Option<String>,
    /// The further links that the same edit broke.
    pub others: Vec<Place>,
    /// A directive before this lets the edit through.
    pub edited: Place,
}

/// What an edit did to a link.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Harm {
    SidesDiffer,
    ShapesClash,
    Malformed,
    NeedsAssumption,
    BecameDefinition,
    BecameEquation,
}

/// What a change did, in links.
#[derive(Clone, Debug, Default)]
pub struct Effect {
    /// As the user named it.
    pub revision: String,
    pub newly_checked: usize,
    pub broken: usize,
    /// Those that were deleted too.
    pub no_longer_checked: usize,
}
