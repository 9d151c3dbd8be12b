//! Why a part of a formula has no value.

use crate::expr::Id;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// A division by zero, a singular matrix, the logarithm of zero.
    Singular,
    /// The logarithm or a root of a negative number.
    Negative,
    /// A root of a matrix that is not symmetric positive definite.
    NotSpd,
    /// The eigenvalues of a matrix that is not symmetric.
    NotSymmetric,
    /// A side of an order has an imaginary part.
    NotReal,
    /// An index that is out of range, or an index or limit that is not whole.
    BadIndex,
    /// The balls are too wide to tell whether it has a value.
    Unsure,
    /// Beyond the exponents that the balls have.
    Overflow,
    /// No bound was found for an integral or an infinite sum, which may diverge.
    NoConvergence,
    /// The same for one that has no pole and fades toward its infinite ends, so is merely hard.
    Unresolved,
    /// An integral or an infinite sum certainly diverges.
    Diverges,
    /// An integrand has too many operations to be bounded.
    LongIntegrand,
    /// The trial ran out of steps.
    TooMuchWork,
}

impl Trouble {
    /// Whether there is certainly no value, so that more precision would not help.
    pub fn is_certain(self) -> bool {
        matches!(
            self,
            Self::Singular
                | Self::Negative
                | Self::NotSpd
                | Self::NotSymmetric
                | Self::NotReal
                | Self::BadIndex
                | Self::Diverges
        )
    }

    /// Whether more precision would meet it again.
    pub fn is_final(self) -> bool {
        self.is_certain()
            || matches!(
                self,
                Self::TooMuchWork | Self::NoConvergence | Self::Unresolved | Self::LongIntegrand
            )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault {
    pub trouble: Trouble,
    /// The innermost node that has no value.
    pub node: Id,
}

impl Fault {
    /// The one that says more.
    pub fn worse(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        match (a, b) {
            (Some(a), Some(b)) if b.trouble.is_certain() && !a.trouble.is_certain() => Some(b),
            _ => a.or(b),
        }
    }
}
