//! What a superscript does to a value: powers, transposes and inverses.

use crate::calculus::elementary;
use crate::expr::{Id, Op, Routine};
use crate::meaning::FaultKind;
use crate::meaning::complex::{self, conjugate};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::Name;
use crate::meaning::written::rows;
use crate::syntax::{Kind, Mark, Node, Operator, Span};

impl Reader<'_> {
    /// A value with scripts that are no part of any name.
    pub fn scripts(&mut self, value: Typed, sub: &[Node], sup: &[Node]) -> Read {
        if sub.is_empty() {
            return self.superscript(value, sup);
        }
        let span = value.span.join(Span::of(sub));
        let count = self.index_count(value.id);
        if count == 0 && matches!(sub, [only] if rows::operator(only) == Some(Operator::Plus)) {
            let positive_part = elementary::positive_part(&mut self.arena, value.id);
            return self.superscript(Typed::new(positive_part, span), sup);
        }
        let parts = rows::split_into(sub, count).filter(|parts| {
            parts.iter().any(|part| crate::meaning::names::entry::may_be_index(part))
                && parts.iter().all(|part| {
                    crate::meaning::names::entry::may_be_index(part)
                        || crate::meaning::names::index::is_whole_range(part)
                })
        });
        match parts {
            Some(parts) => self.entry_with_power(value, &parts, sup, span),
            None => Err(self.unsupported(
                span,
                format!(
                    "derivcheck does not know what the subscript of {} means",
                    self.quote(span)
                ),
            )),
        }
    }

    pub fn superscript(&mut self, value: Typed, sup: &[Node]) -> Read {
        let Some((last, before)) = sup.split_last() else { return Ok(value.id) };
        let span = value.span.join(Span::of(sup));
        let again = |reader: &mut Self, id: Id, sup: &[Node]| {
            reader.nested(span, |reader| reader.superscript(Typed::new(id, span), sup))
        };
        if let Some(conjugate) = conjugate::by_mark(self, value.id, &sup[0]) {
            return again(self, conjugate, &sup[1..]);
        }
        if let [minus] = before
            && rows::operator(minus) == Some(Operator::Minus)
            && let Some(adjoint) = conjugate::by_mark(self, value.id, last)
        {
            return self.invert(Typed::new(adjoint, span));
        }
        if let Some(power) = self.unusual_power(value, sup, span) {
            return power;
        }
        if self.transposes(value, &sup[0]) {
            let transposed = self.transpose(value, &sup[0])?;
            return again(self, transposed, &sup[1..]);
        }
        if self.transposes(value, last) {
            let transposed = Typed::new(self.transpose(value, last)?, span);
            return match before {
                [sign] if rows::operator(sign) == Some(Operator::Minus) => self.invert(transposed),
                _ => again(self, transposed.id, before),
            };
        }
        match (&sup[0].kind, sup.len()) {
            (Kind::Mark(Mark::Dagger) | Kind::Operator(Operator::Plus), 1) => {
                self.pseudo_inverse(value, span)
            }
            (Kind::Mark(Mark::Prime), 1) => self.primed_bracket(value, span),
            (Kind::Mark(Mark::Star | Mark::Perp) | Kind::Operator(Operator::Minus), 1) => {
                Err(self.unreadable(span))
            }
            _ => {
                let exponent = self.expression(sup)?;
                let exponent = self.as_scalar(exponent, "an exponent must be a scalar")?;
                self.raise(value, exponent)
            }
        }
    }

    /// `A^{T-t}`, where `T` counts; `S^{\top/2}`; and `u^{\odot 2}`, entry by entry.
    fn unusual_power(&mut self, value: Typed, sup: &[Node], span: Span) -> Option<Read> {
        if let Some(Operator::Hadamard | Operator::Circle) = rows::operator(&sup[0]) {
            if sup.len() == 1 {
                return Some(Err(self.unreadable(span)));
            }
            return Some(
                self.scalar(&sup[1..]).map(|exponent| self.entrywise_power(value.id, exponent)),
            );
        }
        if rows::operator(&sup[0]) == Some(Operator::Kronecker) {
            return Some(Err(self.unreadable(span)));
        }
        let at = sup.iter().position(|node| self.transposes(value, node))?;
        let counts = self.is_number(&sup[at]);
        let is_halved = sup.get(at + 1).and_then(rows::operator) == Some(Operator::Slash);
        let is_sum = sup[1..].iter().any(rows::is_sign) && rows::light_letter(&sup[at]).is_some();
        // The `T` of `(2\pi)^{T/2}` and of `A^{T-t}` is a count even where nothing says so.
        let counts = counts
            || self.shape(value.id).is_scalar()
            || is_sum && rows::whole_number(&sup[1..]) != Some(-1);
        if counts && (is_halved || is_sum) {
            return Some(self.scalar(sup).and_then(|exponent| self.raise(value, exponent)));
        }
        is_halved.then(|| {
            let mut exponent = sup.to_vec();
            exponent[at] = rows::number(1, sup[at].span);
            let transposed = Typed::new(self.transpose(value, &sup[at])?, span);
            self.superscript(transposed, &exponent)
        })
    }

    pub(super) fn entrywise_power(&mut self, base: Id, exponent: Id) -> Id {
        self.arena.tabulate(self.arena.shape(base), |arena, row, col| {
            let entry = arena.entry(base, row, col);
            arena.power(entry, exponent)
        })
    }

    pub fn is_number(&self, node: &Node) -> bool {
        Name::of(std::slice::from_ref(node))
            .is_some_and(|name| self.is_known(&name) || self.is_guessed_count(&name))
    }

    /// Whether the letter is a size or a whole number, and so a power even of a matrix.
    pub fn is_count_mark(&mut self, node: &Node) -> bool {
        self.is_number(node)
            && self.scalar(std::slice::from_ref(node)).is_ok_and(|id| self.is_whole(id))
    }

    /// `T` on a scalar is an exponent if it means anything by itself.
    pub fn transposes(&mut self, value: Typed, node: &Node) -> bool {
        let is_scalar = self.shape(value.id).is_scalar();
        match rows::light_letter(node) {
            Some('T') => !is_scalar || !self.is_number(node),
            Some('t') => {
                rows::is_transpose(node)
                    || (!is_scalar && !self.is_number(node) && !self.scope.is_open())
            }
            _ if rows::is_mark(node, Mark::Prime) => {
                (!is_scalar || self.is_matrix_product(value.id)) && !self.varies(value.id)
            }
            _ => rows::is_transpose(node),
        }
    }

    /// Whether the value is a function of `t` or of a scalar `x`, in a document that shows no sign
    /// of writing primes for transposes.
    fn varies(&self, id: Id) -> bool {
        let is_variable = |symbol| {
            let symbol = self.arena.symbol(symbol);
            symbol.name == "t" || (symbol.name == "x" && symbol.shape.is_scalar())
        };
        let name = Name::bare(crate::meaning::Stem::plain('X'));
        self.scope.guesser.as_ref().is_some_and(|it| !it.prime_transposes(&name))
            && self.arena.symbols_in(&[id]).into_iter().any(is_variable)
    }

    /// A prime on `(x'y)` transposes; on any other scalar it may be a derivative.
    fn is_matrix_product(&self, id: Id) -> bool {
        matches!(self.arena.op(id), Op::Mul(..))
    }

    fn transpose(&mut self, value: Typed, mark: &Node) -> Read {
        if self.is_guessed_scalar(value.id) {
            let message =
                format!("{} is transposed, but was taken for a scalar", self.quote(value.span));
            return Err(self.fault(FaultKind::Shape, mark.span, message));
        }
        Ok(self.arena.transpose(value.id))
    }

    pub fn invert(&mut self, value: Typed) -> Read {
        let square = self.as_square(value, "only a square matrix has an inverse")?;
        Ok(self.arena.inverse(square))
    }

    pub fn raise(&mut self, base: Typed, exponent: Id) -> Read {
        if self.arena.as_integer(exponent) == Some(-1) {
            return self.invert(base);
        }
        let mut base = self.as_square(base, "only a scalar or a square matrix has powers")?;
        if !self.is_whole(exponent) {
            if let Some(root) = complex::root_of_negative(&mut self.arena, base, exponent) {
                return Ok(root);
            }
            base = complex::continued(self, base);
            self.guess_positive(base);
        }
        Ok(self.arena.power(base, exponent))
    }

    /// No formula stands in for it, since each would take full rank for granted.
    pub fn pseudo_inverse(&mut self, value: Typed, span: Span) -> Read {
        if self.shape(value.id).is_scalar() {
            return Err(self.unreadable(span));
        }
        Ok(self.arena.routine(Routine::PseudoInverse, value.id))
    }
}
