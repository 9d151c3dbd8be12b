//! Derivatives, integrals, special functions and probability, as they are written.

use super::name::Head;
use super::reader::{Read, Reader};
use super::rows;
use super::shapes::Typed;
use super::terms::Cursor;
use crate::expr::Id;
use crate::syntax::{Kind, Mark, Node, Span};

/// What one reading has learnt about its random variables.
#[derive(Debug, Default)]
pub struct Calculus {}

/// Whether bare letters like `Var` spell an operator.
pub fn is_operator_name(_word: &str) -> bool {
    false
}

/// Whether the node is a fraction that differentiates.
pub fn is_derivative(node: &Node) -> bool {
    let starts_differential = |row: &[Node]| {
        row.first().is_some_and(|first| {
            rows::is_mark(first, Mark::Partial)
                || Head::of(first)
                    .is_some_and(|head| head.stem.light() == Some('d') && head.sub.is_empty())
        })
    };
    matches!(&node.kind, Kind::Fraction(above, below) if below.len() > 1 && starts_differential(above) && starts_differential(below))
}

impl Reader<'_> {
    fn not_yet(&self, span: Span) -> Read {
        Err(self.unsupported(span, format!("derivcheck does not compute {}", self.quote(span))))
    }

    /// Asked first for every factor: a derivative, an integral, or a sum over a variable's values.
    pub fn calculus_operator(&mut self, rest: Cursor) -> Option<Read> {
        let node = &rest[0];
        let is_operator = is_derivative(node)
            || [Mark::Integral, Mark::Nabla, Mark::Partial]
                .into_iter()
                .any(|mark| rows::is_mark(node, mark));
        is_operator.then(|| self.not_yet(node.span))
    }

    /// Asked for a name that nothing declares, with the row after it.
    pub fn calculus_name(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let is_operator = head.stem.is_probability()
            || matches!(head.stem.unaccented(), Some('E' | 'Γ' | 'ψ' | 'W'));
        rows::Call::at(rest)
            .filter(|call| {
                is_operator
                    && (head.stem.letter().is_some_and(|l| l.font != crate::syntax::Font::Plain)
                        || super::guessed::holds_arguments(call))
            })
            .map(|_| self.not_yet(head.span))
    }

    /// `⟨inside⟩_sub`.
    pub fn angled_mean(&mut self, _inside: &[Node], _sub: &[Node], span: Span) -> Read {
        self.not_yet(span)
    }

    pub fn factorial(&mut self, value: Typed) -> Read {
        self.not_yet(value.span)
    }

    pub fn binomial(&mut self, above: Typed, _below: Typed) -> Read {
        self.not_yet(above.span)
    }

    /// The derivative of this order, at `argument`, of the function that `apply` computes.
    pub fn primed(
        &mut self,
        _order: usize,
        _argument: Id,
        span: Span,
        _apply: &mut dyn FnMut(&mut Self, Id) -> Read,
    ) -> Read {
        self.not_yet(span)
    }

    /// Called once both sides are read.
    pub fn finish_calculus(&mut self, _roots: &mut [Id]) -> Read<()> {
        Ok(())
    }
}
