//! What a document says or shows of a name: its shape, its sizes and its values.

use super::endings::Endings;
use super::fact::Fact;
use super::voices::Voice;
use crate::infer::Class;
use crate::outline::{Outline, Position, Reach};
use crate::source::Values;
use crate::term::Name;
use crate::term::written::Size;

/// How far each kind of evidence counts.
pub mod weight {
    /// The text says so.
    pub const STATED: f32 = 8.0;
    /// Bold type, or a use that only one sort of thing allows, such as a transpose.
    pub const SHOWN: f32 = 6.0;
    /// A usual use, or the guess with which another link held.
    pub const LIKELY: f32 = 4.0;
    pub const HINTED: f32 = 2.0;
    /// The case of the letter.
    pub const DEFAULT: f32 = 1.0;
}

#[derive(Clone, Debug)]
pub struct Kind {
    pub name: Name,
    pub weight: f32,
    pub property: Property,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Property {
    Is(Class),
    /// A vector or a matrix: the case of the letter says which.
    NoScalar,
    Transposed,
    Square,
    Values(Values),
    /// Those values are stated with their boundary: `x \ge 0`, "semidefinite".
    MayVanish,
    /// "is not symmetric".
    Not(Values),
    /// "need not be symmetric".
    NeedNot(Values),
    /// "any matrix": no special values may be taken for granted.
    General,
    /// "let A be a matrix": what was said of the name before is over.
    Anew,
    Sizes([Option<Name>; 2]),
    Complex,
    Negative,
    /// It stands beside its own transpose, which nobody writes of a symmetric matrix.
    Gram,
}

impl Fact<Kind> {
    pub fn kind(name: Name, at: Position, weight: f32, property: Property) -> Self {
        Self::new(Kind { name, weight, property }, at)
    }
}

/// What stated sizes say of a name, and of themselves.
pub fn sized(name: &Name, sizes: &[Size]) -> Vec<(Name, Property)> {
    let named = |size: &Size| match size {
        Size::Named(name) => Some(*name),
        _ => None,
    };
    let (class, dims) = match sizes {
        [] | [Size::One] | [Size::One, Size::One] => (Class::Scalar, [None, None]),
        [rows] | [rows, Size::One] => (Class::Vector, [named(rows), None]),
        [Size::One, cols] => (Class::Row, [None, named(cols)]),
        [rows, cols] => (Class::Matrix, [named(rows), named(cols)]),
        _ => return Vec::new(),
    };
    let mut properties = vec![(*name, Property::Is(class)), (*name, Property::Sizes(dims))];
    properties.extend(sizes.iter().filter_map(named).map(|size| (size, Property::Is(Class::Size))));
    properties
}

/// Sets how far a name's values hold, and tells whether they are affirmed at all. Its shape is
/// evidence everywhere.
pub(super) fn bound(
    fact: &mut Fact<Kind>,
    outline: &Outline,
    voice: Voice,
    endings: &Endings,
) -> bool {
    let (at, is_stated) = (fact.at.formula, fact.weight >= weight::STATED);
    match fact.property {
        // A letter stays a covariance throughout a book, but is diagonal only where that is said.
        Property::Values(Values::Positive | Values::Spd) | Property::Negative => {}
        Property::Values(_) => {
            (fact.extent.formulas.start, fact.extent.furthest) =
                (outline.section(at).start, Reach::Earlier);
        }
        _ => return true,
    }
    if is_stated && voice.supposes() {
        fact.extent.formulas.start = outline.sentence(at).start;
    }
    endings.cut(fact, &[fact.name]);
    let is_by_formula = is_stated && outline.formulas[at].has_relation();
    voice != Voice::Excepted && (voice.affirms() || !is_by_formula)
}
