//! The two settings in which a formula is read.

/// Where a formula stands. A step has no labels or reasons in symbols, as a document may.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Context {
    #[default]
    Document,
    Step,
}
