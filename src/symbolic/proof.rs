//! A proof as a reader sees it: the laws that it cites, and what it takes from the sides' being
//! defined.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::expr::{Arena, Given, Id, Op, Origin};

/// The most characters of an expression that a reader is shown.
pub(super) const LONGEST_SHOWN: usize = 120;

/// The nodes that the author has defined, with their names.
pub type Names = [(Id, String)];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Proof {
    /// The laws used, a readable line each.
    pub laws: Vec<String>,
    /// What was taken to be invertible or positive because the sides are defined.
    pub conditions: Vec<Condition>,
    /// The statements that it rests on.
    #[serde(skip)]
    pub given: Vec<Origin>,
    #[serde(skip)]
    premises: Vec<Premise>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Condition {
    pub subject: String,
    /// Such as "is invertible".
    pub predicate: String,
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} {}", self.subject, self.predicate)
    }
}

/// A node, and what is said of it.
pub type Premise = (Id, &'static str);

impl Proof {
    pub(super) fn new(arena: &Arena, laws: &BTreeSet<Law>, premises: Vec<Premise>) -> Self {
        let laws = laws.iter().map(|law| law.text().into()).collect();
        Self { laws, premises, ..Self::default() }.naming(arena, &[])
    }

    /// A proof whose conditions keep their words, since they are about nodes that the caller's arena lacks.
    pub(super) fn in_words(arena: &Arena, laws: &BTreeSet<Law>, premises: Vec<Premise>) -> Self {
        Self { premises: Vec::new(), ..Self::new(arena, laws, premises) }
    }

    pub(super) fn resting_on(mut self, given: &Given) -> Self {
        self.given = given.origins().into_iter().collect();
        let named =
            self.given.iter().map(|&origin| format!("by hypothesis, {}", given.texts[origin]));
        self.laws.splice(..0, named);
        self
    }

    /// The proof of a claim that was made real. Its conditions keep their words, since they are
    /// about nodes that the caller's arena lacks.
    pub(super) fn by_parts(mut self, is_complex: bool) -> Self {
        let law = if is_complex {
            "compare real and imaginary parts, by i² = -1 and Euler's formula"
        } else {
            "write each value in terms of its real parts"
        };
        self.laws.insert(0, law.into());
        Self { premises: Vec::new(), ..self }
    }

    pub fn conditions_in_words(&self) -> Vec<String> {
        self.conditions.iter().map(Condition::to_string).collect()
    }

    /// The same proof, with its conditions in the author's own names.
    pub fn naming(mut self, arena: &Arena, names: &Names) -> Self {
        let names = with_inner_names(arena, names);
        let condition = |&(id, predicate): &Premise| {
            let subject = shown(arena, id, &names);
            let cut = subject
                .char_indices()
                .nth(LONGEST_SHOWN)
                .map(|(cut, _)| format!("{}…", &subject[..cut]));
            Condition { subject: cut.unwrap_or(subject), predicate: predicate.into() }
        };
        if !self.premises.is_empty() {
            self.conditions = self.premises.iter().map(condition).collect();
        }
        self
    }
}

/// A node by its name, or else in terms of the names.
pub(super) fn shown(arena: &Arena, id: Id, names: &Names) -> String {
    match names.iter().find(|(named, _)| *named == id) {
        Some((_, name)) => name.clone(),
        None => arena.show_naming(id, names),
    }
}

/// Also names what a named node is the transpose of, since two transposes leave no trace.
pub(super) fn with_inner_names(arena: &Arena, names: &Names) -> Vec<(Id, String)> {
    let inner = names.iter().filter_map(|(id, name)| match *arena.op(*id) {
        Op::Transpose(inner) if !matches!(arena.op(inner), Op::Symbol(..)) => {
            Some((inner, format!("{name}ᵀ")))
        }
        _ => None,
    });
    names.iter().cloned().chain(inner).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Law {
    Folded,
    Ring,
    Fractions,
    Transposes,
    Orthogonal,
    Diagonal,
    Simplex,
    Traces,
    Inverses,
    RankUpdate,
    Completion,
    Roots,
    MatrixPowers,
    Determinants,
    Sylvester,
    Blocks,
    Kronecker,
    Sums,
    Ranges,
    ClosedForms,
    Products,
    Indices,
    Entries,
    Logarithms,
    Powers,
    Trigonometry,
    Gamma,
    Constant,
    Proportional,
    Signs,
    Tangent,
    StrongConvexity,
    Descent,
    Smoothness,
    Cocoercivity,
    Lipschitz,
    Monotone,
    CauchySchwarz,
    Triangle,
    Logarithm,
    Waves,
    InverseOrder,
    CommutingProduct,
    Squares,
    Squaring,
    Cases,
}

impl Law {
    fn text(self) -> &'static str {
        match self {
            Self::Folded => "a part that both sides share, or that is inverted, is kept whole",
            Self::Ring => "expand and collect terms; scalars commute, matrices do not",
            Self::Fractions => "bring scalar fractions to a common denominator",
            Self::Transposes => "(AB)ᵀ = BᵀAᵀ; a symmetric matrix, or a 1×1 one, is its transpose",
            Self::Orthogonal => "QᵀQ = QQᵀ = I for an orthogonal Q",
            Self::Diagonal => "diagonal matrices multiply entry by entry",
            Self::Simplex => "the entries of a simplex sum to one",
            Self::Traces => "the trace is linear and cyclic",
            Self::Inverses => "A⁻¹A = AA⁻¹ = I and (AB)⁻¹ = B⁻¹A⁻¹",
            Self::RankUpdate => "solve X(A + uvᵀ) = I for Xu, and so for X",
            Self::Completion => "combine the equations that define each inverse, root or power",
            Self::Roots => "A^(1/2) A^(1/2) = A for a positive definite A",
            Self::MatrixPowers => "Aⁿ⁺¹ = A Aⁿ and (LAL⁻¹)ⁿ = L Aⁿ L⁻¹",
            Self::Determinants => "|AB| = |A||B|, |Aᵀ| = |A| and |cA| = cⁿ|A|",
            Self::Sylvester => "|I + AB| = |I + BA|",
            Self::Blocks => "multiply and eliminate block by block",
            Self::Kronecker => "(A ⊗ B)(C ⊗ D) = AC ⊗ BD and vec(AXB) = (Bᵀ ⊗ A) vec X",
            Self::Sums => "sums are linear, Σ c = Nc, and a sum over entries is a matrix product",
            Self::Ranges => "split or shift the range of a sum",
            Self::ClosedForms => "sums of powers of the index, and geometric sums",
            Self::Products => "a product over a range is taken factor by factor",
            Self::Indices => "compare entry by entry, renaming and reordering summed indices",
            Self::Entries => "write out the entries where the size is a number",
            Self::Logarithms => "ln |ab| = ln |a| + ln |b| and ln |aᵇ| = b ln |a|",
            Self::Powers => "exp(a + b) = exp a exp b, and aᵇ = exp(b ln a) for a positive a",
            Self::Trigonometry => "the addition formulas, and sin² + cos² = 1",
            Self::Gamma => "Γ(x + 1) = x Γ(x)",
            Self::Constant => "what is left of the difference is constant",
            Self::Proportional => "the ratio of the sides is a constant that is not zero",
            Self::Signs => "the sign of the difference follows from the kinds",
            Self::Tangent => "a convex function lies above its tangents, and a concave one below",
            Self::StrongConvexity => "strong convexity: f(y) ≥ f(x) + ⟨∇f(x), y - x⟩ + m‖y - x‖²/2",
            Self::Descent => "the descent lemma: |f(y) - f(x) - ⟨∇f(x), y - x⟩| ≤ L‖y - x‖²/2",
            Self::Smoothness => "smoothness: ‖∇f(y) - ∇f(x)‖ ≤ L‖y - x‖",
            Self::Cocoercivity => "co-coercivity of the gradient of a smooth convex function",
            Self::Lipschitz => "a Lipschitz function has |f(y) - f(x)| ≤ G‖y - x‖ and ‖∇f‖ ≤ G",
            Self::Monotone => {
                "a monotone function keeps or turns an order, and its slope has one sign"
            }
            Self::CauchySchwarz => "the Cauchy–Schwarz inequality",
            Self::Triangle => "the triangle inequality",
            Self::Logarithm => "1 - 1/x ≤ ln x ≤ x - 1, and 1 + x ≤ exp x",
            Self::Waves => "sines and cosines lie between -1 and 1",
            Self::InverseOrder => "inversion turns the order of positive definite matrices round",
            Self::CommutingProduct => {
                "semidefinite matrices that commute have a semidefinite product"
            }
            Self::Squares => "complete a square, as in Young's inequality",
            Self::Squaring => "compare the squares of values that are not negative",
            Self::Cases => "|t| is the larger of t and -t",
        }
    }
}
