//! The letters, marks, signs and brackets that formulas are written with.

mod accents;
pub mod glyphs;
pub mod printable;
pub mod spelling;

use serde::{Deserialize, Serialize};

pub use accents::Accents;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Letter {
    /// Greek is in Unicode. Variant forms (`\varepsilon`, `\varphi`) are letters of their own.
    pub symbol: char,
    pub bold: bool,
    pub font: Font,
    /// Innermost first.
    pub accents: Accents,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Font {
    /// Italic, and also `\mathbf` and `\boldsymbol`, which differ from it only in weight.
    Plain,
    /// `\mathrm`, `\text` or `\operatorname` around one letter.
    Roman,
    Sans,
    Typewriter,
    /// `\mathcal` and `\mathscr`.
    Calligraphic,
    DoubleStruck,
    Fraktur,
    /// No author can write it, so a letter that is renamed to it meets none of theirs.
    Renamed,
}

/// The wide and narrow forms of an accent are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Accent {
    Hat,
    Bar,
    Tilde,
    Arrow,
    Dot,
    DoubleDot,
    Check,
    Breve,
    Ring,
    Underline,
    /// The `\Delta` of `\Delta x`, once that is known to be no factor.
    Increment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mark {
    /// `\top` or `\intercal`. A `T` in any font stays a letter.
    Top,
    Prime,
    /// `*`, `\ast` or `\star`, even between two values.
    Star,
    Dagger,
    Perp,
    Factorial,
    Infinity,
    Partial,
    Nabla,
    /// Any horizontal ellipsis, `...` included.
    Dots,
    VerticalDots,
    DiagonalDots,
    Sum,
    Product,
    Integral,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Plus,
    Minus,
    PlusMinus,
    MinusPlus,
    /// `\cdot` or `\bullet`; also the placeholder in `f(\cdot)`.
    Dot,
    Times,
    /// `/` or `\div`.
    Slash,
    Kronecker,
    /// `\odot`.
    Hadamard,
    /// `\oslash`.
    EntrywiseSlash,
    /// `\circ`.
    Circle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Separator {
    Comma,
    Semicolon,
    Colon,
    /// A bar that has no partner.
    Bar,
    /// A double bar that has no partner, as in a divergence.
    DoubleBar,
    Relation(Sign),
}

/// A relation sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sign {
    /// `=`, also with a remark set over or under it.
    Equal,
    /// `:=`, `\triangleq`, `\equiv`, or `=` under "def".
    Defines,
    /// `=:`.
    DefinedBy,
    /// `=` under `!` or "set": an equation to be solved.
    Required,
    /// `=` under `c` or `+`: equal but for a constant term.
    UpToConstant,
    Proportional,
    Less,
    AtMost,
    Greater,
    AtLeast,
    NotEqual,
    /// `\approx`, `\simeq` and the like.
    Approximate,
    /// `\sim`.
    Distributed,
    In,
    NotIn,
    /// `\prec`.
    Precedes,
    /// `\preceq`.
    PrecedesOrEqual,
    /// `\succ`.
    Succeeds,
    /// `\succeq`.
    SucceedsOrEqual,
    /// `\to` and `\mapsto`.
    To,
    /// `\leftarrow`: an update.
    Gets,
    /// Any other relation, such as `\subset` or `\ll`.
    Other,
}

impl Sign {
    /// Whether it says that both sides are one value.
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Equal | Self::Defines | Self::DefinedBy)
    }

    /// The order that allows equality, the other way round.
    pub fn turned(self) -> Option<Self> {
        match self {
            Self::Less | Self::AtMost => Some(Self::AtLeast),
            Self::Greater | Self::AtLeast => Some(Self::AtMost),
            Self::Precedes | Self::PrecedesOrEqual => Some(Self::SucceedsOrEqual),
            Self::Succeeds | Self::SucceedsOrEqual => Some(Self::PrecedesOrEqual),
            _ => None,
        }
    }

    pub fn is_any_order(self) -> bool {
        self.is_order() || self.is_matrix_order()
    }

    pub fn is_matrix_order(self) -> bool {
        matches!(
            self,
            Self::Precedes | Self::PrecedesOrEqual | Self::Succeeds | Self::SucceedsOrEqual
        )
    }

    pub fn is_order(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::Greater | Self::AtLeast)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Delimiter {
    Round,
    Square,
    Curly,
    Angle,
    Bars,
    DoubleBars,
    Floor,
    Ceiling,
    /// `\langle a|`.
    Bra,
    /// `|a\rangle`.
    Ket,
    /// `[a, b)`.
    ClosedOpen,
    /// `(a, b]`.
    OpenClosed,
    /// The brace of a case distinction, around a matrix of values and conditions.
    Cases,
}
