//! What a node of a term is, and which children it has.

use crate::alphabet::{Accent, Delimiter, Mark, Operator, Separator};
use crate::term::{Label, Stem};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A part that was left out, such as a script.
    Empty,
    /// Digits, perhaps with a decimal point.
    Number(Label),
    Name(Stem),
    /// The symbols of a unit that follows a number, such as `km/h`.
    Unit(Label),
    /// Prose inside a formula.
    Text(Label),
    Mark(Mark),
    /// A sign or a joint in a product, or a placeholder as in `f(\cdot)`.
    Operator(Operator),
    /// A sign in [`Self::Relations`], or a placeholder as in `A_{:j}`.
    Separator(Separator),
    /// `[base, subscript, superscript]`.
    Scripted,
    Accented(Accent),
    Bracket(Delimiter),
    /// Invisible braces that carry a script.
    Group,
    Fraction,
    Binomial,
    /// `[degree, radicand]`.
    Root,
    /// Its children are lines.
    Matrix,
    /// Cells side by side.
    Line,
    /// Items. From the loosest: `\|`, a bar, a semicolon, a comma, a colon.
    List(Separator),
    /// Sides, with a sign between each two.
    Relations,
    /// Terms, each a product that starts with its sign.
    Sum,
    /// Factors, with the signs and joints that are written among them.
    Product,
    /// `A : B`.
    DoubleDot,
    Factorial {
        is_double: bool,
    },
    /// `[name with scripts, operand]` of a built-in function such as `\ln`.
    Apply,
    /// `[operator with scripts, body]` of a sum, a product, or a maximum over an index.
    Series,
    /// `[\lim with its script, body]`.
    Limit,
    /// `[argmax or argmin with its script, objective]`.
    Optimum,
    /// `[sign with scripts, variable, integrand]`.
    Integral,
    /// `[operand, variables]` of a quotient, with the outermost variable first. An operand that
    /// follows the quotient is the most that it may reach.
    Derivative {
        is_partial: bool,
        follows: bool,
    },
    /// `[\nabla or \partial with scripts, operand]`. The operand is the most that it may reach.
    Nabla,
    /// `[body, subscript, superscript]` of `f|_a^b`.
    Evaluated,
    /// Notation that is not known, over the parts that are.
    Opaque(Unread),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unread {
    /// A command, over its arguments.
    Command(Label),
    /// Notation of which some text is not in the term, over the parts that could be read. So two that
    /// are the same term may differ.
    Abridged(Label),
    /// `[name with scripts, body]` of a binder such as `\sup_x`.
    Binder,
    /// `[sign with scripts, what follows]`.
    NoDifferential,
    PastLimit,
}
