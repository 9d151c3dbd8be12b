//! Brackets: groups, bars, norms and inner products.

use super::extremes::Extreme;
use crate::expr::{Dim, Function, Id};
use crate::meaning::builtin::spectra;
use crate::meaning::dialect;
use crate::meaning::operators::{self, dirac};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::Head;
use crate::meaning::written::rows;
use crate::syntax::{Delimiter, Kind, Mark, Node, Separator, Span};

impl Reader<'_> {
    pub(super) fn bracket(&mut self, delimiter: Delimiter, inside: &[Node], span: Span) -> Read {
        if let Some(commutator) = operators::commutator(self, delimiter, inside, &[], span) {
            return commutator;
        }
        if matches!(delimiter, Delimiter::Round | Delimiter::Square)
            && let Some(columns) = self.loose_columns(delimiter, inside)
        {
            return self.matrix(&[columns], span);
        }
        if matches!(inside, [only] if rows::operator(only).is_some()) {
            return Err(self.unreadable(span));
        }
        let is_list = inside
            .iter()
            .any(|node| matches!(node.kind, Kind::Separator(_)) && !self.is_double_dot(node));
        match delimiter {
            Delimiter::Square if inside.iter().any(|node| rows::relation(node).is_some()) => {
                self.condition(inside, span)
            }
            Delimiter::Cases => self.cases(inside, span),
            Delimiter::Round if is_list && self.is_round_inner_product(inside) => {
                self.inner_product(inside, &[], span)
            }
            Delimiter::Round | Delimiter::Square if is_list => self.list(inside, span),
            Delimiter::Round | Delimiter::Square | Delimiter::Curly if !is_list => {
                Ok(self.inner(inside, span)?.id)
            }
            Delimiter::Curly => {
                Err(self.unsupported(span, format!("{} is a set", self.quote(span))))
            }
            Delimiter::Bars => self.bars(inside, span),
            Delimiter::DoubleBars => self.norm(inside, &[], &[], span),
            Delimiter::Angle => self.angled(inside, &[], span),
            _ => Err(self.unreadable(span)),
        }
    }

    fn bars(&mut self, inside: &[Node], span: Span) -> Read {
        let value = self.inner(inside, span)?;
        let shape = self.shape(value.id);
        if shape.is_scalar() {
            self.guess_modulus(value.id);
            return Ok(self.arena.map(Function::Abs, value.id));
        }
        if shape.is_column() || shape.is_row() {
            let squared = self.arena.squared_norm(value.id);
            return Ok(self.arena.sqrt(squared));
        }
        self.determinant(value)
    }

    pub fn determinant(&mut self, value: Typed) -> Read {
        let square = self.as_square(value, "only a square matrix has a determinant")?;
        Ok(self.arena.det(square))
    }

    /// An inner product or a mean.
    pub(super) fn angled(&mut self, inside: &[Node], sub: &[Node], span: Span) -> Read {
        let parts = around_bars(inside)
            .map_or_else(|| rows::split(inside, Separator::Bar).collect(), Vec::from);
        if sub.is_empty()
            && let Some(form) = dirac::bracket(self, &parts, span)
        {
            return form;
        }
        if sub.is_empty()
            && let Some(form) = self.bra_ket(inside, span)
        {
            return form;
        }
        if rows::has_separator(inside) {
            return self.inner_product(inside, sub, span);
        }
        self.angled_mean(inside, sub, span)
    }

    /// `\langle u | A | v \rangle`, whose bars are no determinant if vectors stand around them.
    fn bra_ket(&mut self, inside: &[Node], span: Span) -> Option<Read> {
        let [bra, middle, ket] = around_bars(inside).filter(|_| !self.scope.is_open())?;
        let (bra, ket) = (self.column(bra)?, self.column(ket)?);
        Some(self.inner(middle, span).and_then(|middle| {
            let image = self.multiply(middle, ket)?;
            let (a, b) = self.conform(bra, image, "an inner product needs equal shapes")?;
            Ok(self.arena.hermitian_product(a, b))
        }))
    }

    /// Where the text has operators, `(u, v)` of two vectors is first of all their inner product.
    fn is_round_inner_product(&mut self, inside: &[Node]) -> bool {
        let items: Vec<_> = rows::split(inside, Separator::Comma).collect();
        let is_product = self.dialect().has_operators
            && items.len() == 2
            && items.into_iter().all(|item| self.column(item).is_some())
            && !self.choices.fall_back("round pair as a list");
        if is_product {
            self.choices.say("`(u, v)` is an inner product".into());
        }
        is_product
    }

    fn column(&mut self, row: &[Node]) -> Option<Typed> {
        let value = self.expression(row).ok()?;
        let shape = self.shape(value.id);
        (shape.is_column() && !shape.is_scalar()).then_some(value)
    }

    /// A subscript is `F`, or the matrix between the two.
    fn inner_product(&mut self, inside: &[Node], sub: &[Node], span: Span) -> Read {
        let parts: Vec<_> = inside
            .split(|node| matches!(node.kind, Kind::Separator(Separator::Comma | Separator::Bar)))
            .collect();
        let [a, b] = parts[..] else { return Err(self.unreadable(span)) };
        let (a, mut b) = (self.inner(a, span)?, self.inner(b, span)?);
        if !matches!(crate::meaning::written::name::label(sub).as_str(), "" | "2" | "F") {
            // The subscript may as well name a space.
            let weight = self.expression(sub).ok().filter(|_| !self.scope.is_open());
            let weight = weight.filter(|weight| !self.arena.is_scalar(weight.id));
            b = self.multiply(weight.ok_or_else(|| self.unreadable(span))?, b)?;
        }
        let (a, b) = self.conform(a, b, "an inner product needs equal shapes")?;
        let is_open = (self.arena.is_complex(a) || self.arena.is_complex(b))
            && rows::split(inside, Separator::Comma).count() > 1;
        let (a, b) = if is_open && self.choices.follows(&dialect::CONJUGATES_SECOND) {
            (b, a)
        } else {
            (a, b)
        };
        Ok(self.arena.hermitian_product(a, b))
    }

    pub(super) fn norm(&mut self, inside: &[Node], sub: &[Node], sup: &[Node], span: Span) -> Read {
        let value = self.inner(inside, span)?;
        self.refuse_coefficient(inside, value)?;
        let shape = self.shape(value.id);
        let is_vector = shape.is_column() || shape.is_row();
        let sub = order_of_norm(sub);
        let squared = match crate::meaning::written::name::label(sub).as_str() {
            "F" | "Fro" | "fro" | "Frob" => self.arena.squared_norm(value.id),
            "" | "2" if is_vector => self.arena.squared_norm(value.id),
            order @ ("2" | "op" | "*") if !is_vector && !self.scope.is_open() => {
                let norm =
                    if order == "*" { spectra::nuclear_norm } else { spectra::spectral_norm };
                let norm = norm(&mut self.arena, value.id);
                return self.superscript(Typed::new(norm, span), sup);
            }
            _ if is_vector && sub.iter().any(|node| rows::is_mark(node, Mark::Infinity)) => {
                let sizes = self.arena.map(Function::Abs, value.id);
                let norm = self.extreme_entry(Extreme::Largest, sizes);
                return self.superscript(Typed::new(norm, span), sup);
            }
            _ if is_vector => {
                let weight = self.expression(sub)?;
                if self.shape(weight.id).is_scalar() {
                    let norm = self.p_norm(value.id, weight.id);
                    return self.superscript(Typed::new(norm, span), sup);
                }
                self.weighted_square(value, weight)?
            }
            _ => {
                let message = format!(
                    "{} is a norm that derivcheck does not compute; \
                     it knows those of vectors, and the Frobenius, spectral and nuclear norms",
                    self.quote(span)
                );
                return Err(self.unsupported(span, message));
            }
        };
        match rows::whole_number(sup) {
            Some(power) if power % 2 == 0 => Ok(self.arena.powi(squared, power / 2)),
            _ => {
                let norm = self.arena.sqrt(squared);
                self.superscript(Typed::new(norm, span), sup)
            }
        }
    }

    fn p_norm(&mut self, vector: Id, p: Id) -> Id {
        let column = self.arena.vec(vector);
        let var = self.arena.fresh_var();
        let (index, one, count) = (
            self.arena.var(var),
            self.arena.integer(1),
            self.arena.size_value(self.arena.shape(column).rows),
        );
        let entry = self.arena.component(column, index);
        let size = self.arena.map(Function::Abs, entry);
        let power = self.arena.power(size, p);
        let sum = self.arena.sum(var, one, count, power);
        let root = self.arena.inverse(p);
        self.arena.power(sum, root)
    }

    fn weighted_square(&mut self, vector: Typed, mut weight: Typed) -> Read {
        if self.scope.is_open() && self.choices.follows(&dialect::NORM_BY_INVERSE) {
            weight.id = self.invert(weight)?;
        }
        let weighted = self.multiply(weight, vector)?;
        let (a, b) = self.conform(vector, weighted, "a norm's weight must be square")?;
        Ok(self.arena.hermitian_product(a, b))
    }

    /// A written size, like the subscript of `I_N`.
    pub fn extent(&mut self, row: &[Node], span: Span) -> Read<Dim> {
        let value = self.limit(row)?;
        let dim = self
            .arena
            .as_dim(value)
            .filter(|&dim| self.arena.polynomial(dim).as_constant().is_none_or(|fixed| fixed > 0));
        dim.ok_or_else(|| {
            self.unsupported(span, format!("{} is not a size", self.quote(Span::of(row))))
        })
    }
}

/// What stands before, between and after two bars, whether or not they were paired.
fn around_bars(row: &[Node]) -> Option<[&[Node]; 3]> {
    if rows::has_separator(row) {
        return rows::split(row, Separator::Bar).collect::<Vec<_>>().try_into().ok();
    }
    row.iter().enumerate().find_map(|(at, node)| match (&node.kind, &row[at + 1..]) {
        (Kind::Bracket(Delimiter::Bars, between), after @ [next, ..])
            if rows::operator(next).is_none() || after.len() == 1 =>
        {
            Some([&row[..at], &between[..], after])
        }
        _ => None,
    })
}

/// The `p` of `\ell_p` or `L^p`.
fn order_of_norm(sub: &[Node]) -> &[Node] {
    let head =
        Head::spanning(sub).filter(|head| matches!(head.stem.light(), Some('ℓ' | 'l' | 'L')));
    match head.map(|head| (head.sub, head.sup)) {
        Some((order, []) | ([], order))
            if matches!(
                order,
                [Node { kind: Kind::Number(_) | Kind::Mark(Mark::Infinity), .. }]
            ) =>
        {
            order
        }
        _ => sub,
    }
}
