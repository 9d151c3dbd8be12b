//! Sums and products in a flat row.
//!
//! ```text
//! expression = term { sign term }
//! term       = product [ : product ]
//! product    = { sign } run { ( · | × | / | ⊗ | ⊙ ) { sign } run }     from left to right
//! run        = factor { factor }                                       juxtaposition binds tightest
//! ```
//!
//! A factor may be an operator such as `\sum` or `\ln`, which takes what it reaches off the row.

use crate::expr::{Domain, Id, Shape, Symbol};
use crate::meaning::dialect;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::{Factors, Typed};
use crate::meaning::written::name::{Name, Stem};
use crate::meaning::written::{respelling, rows};
use crate::syntax::{Kind, Node, Operator, Separator, Span};

/// What is left of a row. Readers take nodes off its front.
pub type Cursor<'c, 'n> = &'c mut &'n [Node];

/// The span of what was taken off a row.
pub fn taken(before: &[Node], after: &[Node]) -> Span {
    Span::of(&before[..before.len() - after.len()])
}

impl Reader<'_> {
    pub fn expression(&mut self, row: &[Node]) -> Read<Typed> {
        let terms = self.terms(row)?;
        self.sum_of(&terms)
    }

    pub fn scalar(&mut self, row: &[Node]) -> Read {
        let value = self.expression(row)?;
        self.as_scalar(value, "a scalar is needed here")
    }

    /// Like [`Self::expression`], for a row inside the node at `span`.
    pub fn inner(&mut self, row: &[Node], span: Span) -> Read<Typed> {
        if row.is_empty() {
            return Err(self.malformed(span, format!("{} has an empty part", self.quote(span))));
        }
        self.expression(row)
    }

    pub fn sum_of(&mut self, terms: &[Typed]) -> Read<Typed> {
        let Some((&first, rest)) = terms.split_first() else {
            return Err(self.malformed(Span::default(), "a formula is empty"));
        };
        rest.iter().try_fold(first, |sum, &term| self.add(sum, term))
    }

    /// The row's terms, each with its sign.
    pub fn terms(&mut self, row: &[Node]) -> Read<Vec<Typed>> {
        if let Some(terms) = self.terms_with_remainder(row) {
            return terms;
        }
        let respelled = respelling::greek_series(row);
        let row = respelled.as_deref().unwrap_or(row);
        let grouped = self.with_calculus_grouped(row);
        let row = grouped.as_deref().unwrap_or(row);
        let spelled_out = self.without_dots(row)?;
        let row = spelled_out.as_deref().unwrap_or(row);
        let summed = crate::meaning::operators::summation::spelled_out(self, row)?;
        let mut rest = summed.as_deref().unwrap_or(row);
        let mut terms = Vec::new();
        while !rest.is_empty() {
            terms.push(self.term(&mut rest)?);
        }
        Ok(terms)
    }

    /// Takes one term, with its sign.
    pub fn term(&mut self, rest: Cursor) -> Read<Typed> {
        let start = *rest;
        let left = self.signed_product(rest)?;
        let [colon, after @ ..] = *rest else { return Ok(left) };
        if !self.is_double_dot(colon) {
            return Ok(left);
        }
        *rest = after;
        let right = if after.is_empty() { None } else { Some(self.signed_product(rest)?) };
        let span = taken(start, rest);
        // Between scalars a colon is a ratio or a range.
        let right = right
            .filter(|right| !self.arena.is_scalar(left.id) && !self.arena.is_scalar(right.id))
            .filter(|_| rest.first().is_none_or(rows::is_sign))
            .ok_or_else(|| self.unreadable(span))?;
        let (a, b) = self.conform(left, right, "an inner product needs equal shapes")?;
        Ok(Typed::new(self.arena.inner_product(a, b), span))
    }

    /// The colon of `A : B`. In a document it has too many other uses.
    pub(super) fn is_double_dot(&self, node: &Node) -> bool {
        rows::is_separator(node, Separator::Colon) && !self.scope.is_open()
    }

    fn starts_with_factor(&self, row: &[Node]) -> bool {
        row.first().is_some_and(|node| rows::operator(node).is_none() && !self.is_double_dot(node))
    }

    fn signed_product(&mut self, rest: Cursor) -> Read<Typed> {
        let start = *rest;
        let sign = self.signs(rest);
        let mut product = self.run(rest, start)?;
        while let Some(operator) =
            rest.first().filter(|node| !rows::is_sign(node)).and_then(rows::operator)
        {
            let written = *rest;
            if rows::is_mark(&written[0], crate::syntax::Mark::Star)
                && self.dialect().has_convolutions
            {
                return Err(self.unsupported(
                    written[0].span,
                    "derivcheck does not compute a convolution that is written with `*`",
                ));
            }
            *rest = &rest[1..];
            let inner_sign = self.signs(rest);
            if self.arena.as_integer(inner_sign) != Some(1) {
                self.push_factor(&mut product, Typed::new(inner_sign, written[0].span))?;
            }
            product = match operator {
                Operator::Slash => self.over(product, rest, written)?,
                _ => {
                    let mut next = self.run(rest, written)?;
                    let following = rest.first().and_then(rows::operator);
                    if operator == Operator::Dot && following == Some(Operator::Dot) {
                        self.open_bilinear_form(&mut product, &mut next);
                    }
                    // `a \cdot b` is a scalar, so in `a \cdot b \times c` the cross comes first.
                    if operator == Operator::Dot
                        && following == Some(Operator::Times)
                        && self.starts_with_factor(&rest[1..])
                        && self.is_one_column(&mut product)
                        && self.is_one_column(&mut next)
                    {
                        let cross = *rest;
                        *rest = &rest[1..];
                        let last = self.run(rest, cross)?;
                        next = self.join(next, Operator::Times, last, cross[0].span)?;
                    }
                    self.join(product, operator, next, written[0].span)?
                }
            };
        }
        let value = self.product_of(product)?.id;
        let is_minus = self.arena.as_integer(sign) == Some(-1);
        let value = if is_minus { self.arena.neg(value) } else { self.arena.mul(sign, value) };
        let term = Typed::new(value, taken(start, rest));
        self.resolve_part(crate::meaning::Role::Term, &start[0], term);
        Ok(term)
    }

    fn is_one_column(&mut self, factors: &mut Factors) -> bool {
        factors.only_matrix().is_some_and(|only| self.shape(only.id).is_column())
    }

    /// Takes leading signs, and gives the factor that they make.
    fn signs(&mut self, rest: Cursor) -> Id {
        let mut product = self.arena.integer(1);
        while let Some(node) = rest.first().filter(|node| rows::is_sign(node)) {
            let sign = rows::operator(node);
            if matches!(sign, Some(Operator::PlusMinus | Operator::MinusPlus)) {
                let either = self.either_sign();
                product = self.arena.mul(product, either);
            }
            if matches!(sign, Some(Operator::Minus | Operator::MinusPlus)) {
                product = self.arena.neg(product);
            }
            *rest = &rest[1..];
        }
        product
    }

    /// One sign for every `\pm` of the link, drawn anew on each trial.
    fn either_sign(&mut self) -> Id {
        let arena = &mut self.arena;
        let (zero, one, two) = (arena.integer(0), arena.integer(1), arena.integer(2));
        let is_upper = *self.symbols.entry(Name::bare(Stem::plain('±'))).or_insert_with(|| {
            let symbol = Symbol::new("±", Domain::Integer(zero, one), Shape::SCALAR);
            arena.add_symbol(Symbol { hidden: true, ..symbol })
        });
        self.confirm_only.get_or_insert_with(|| {
            "the sides differ for one sign of `\\pm`, which may stand for the other alone".into()
        });
        let is_upper = arena.value_of(is_upper);
        let twice = arena.mul(two, is_upper);
        arena.sub(twice, one)
    }

    /// Takes factors that stand side by side. `after` starts with what asks for them.
    fn run(&mut self, rest: Cursor, after: &[Node]) -> Read<Factors> {
        let mut factors = Factors::default();
        while self.starts_with_factor(rest) {
            let factor = self.factor(rest)?;
            self.push_factor(&mut factors, factor)?;
        }
        if let Some(colon) = rest.first().filter(|node| self.is_double_dot(node))
            && factors.is_empty()
        {
            return Err(self.unreadable(colon.span));
        }
        if factors.is_empty() {
            let span = after.first().map(|node| node.span).unwrap_or_default();
            return Err(self.malformed(span, format!("{} lacks an operand", self.quote(span))));
        }
        Ok(factors)
    }

    fn over(&mut self, numerator: Factors, rest: Cursor, written: &[Node]) -> Read<Factors> {
        let numerator = self.product_of(numerator)?;
        if !self.starts_with_factor(rest) {
            return self.run(rest, written);
        }
        let starts_with_number = matches!(rest[0].kind, Kind::Number(_));
        let mut denominator = self.factor(rest)?;
        let mut product = Factors::default();
        if self.starts_with_factor(rest) {
            // `1/2 x` is more often a half of x, and `a/bc` more often a over bc.
            let is_small_fraction =
                starts_with_number && self.arena.as_number(numerator.id).is_some();
            let trailing = self.run(rest, written)?;
            let takes_all = if is_small_fraction {
                self.choices.follows(&dialect::SMALL_SLASH_TAKES_PRODUCT)
            } else {
                !self.choices.follows(&dialect::SLASH_TAKES_FACTOR)
            };
            if takes_all {
                let trailing = self.product_of(trailing)?;
                denominator = self.multiply(denominator, trailing)?;
            } else {
                let quotient = self.divide(numerator, denominator)?;
                std::iter::once(quotient)
                    .chain(trailing.into_values())
                    .try_for_each(|factor| self.push_factor(&mut product, factor))?;
                return Ok(product);
            }
        }
        let quotient = self.divide(numerator, denominator)?;
        self.push_factor(&mut product, quotient)?;
        Ok(product)
    }

    /// In `u \cdot A \cdot v` the first dot transposes the column before it.
    fn open_bilinear_form(&mut self, left: &mut Factors, right: &mut Factors) {
        let (Some(u), Some(matrix)) = (left.only_matrix(), right.only_matrix()) else { return };
        let is_matrix = self.index_count(matrix.id) == 2;
        if is_matrix && self.shape(u.id).is_column() && !self.scope.is_open() {
            u.id = self.arena.transpose(u.id);
        }
    }

    fn join(
        &mut self,
        mut left: Factors,
        operator: Operator,
        mut right: Factors,
        span: Span,
    ) -> Read<Factors> {
        if matches!(operator, Operator::Dot | Operator::Times) {
            if let (Some(a), Some(b)) = (left.only_matrix(), right.only_matrix()) {
                let (first, second) = (self.shape(a.id), self.shape(b.id));
                if first.is_column() && second.is_column() {
                    if operator == Operator::Times {
                        a.id = self.cross_product(*a, *b)?;
                        b.id = self.arena.integer(1);
                    } else {
                        a.id = self.arena.transpose(a.id);
                    }
                } else if first.is_row() && second.is_row() && operator == Operator::Dot {
                    b.id = self.arena.transpose(b.id);
                }
            }
            right.into_values().try_for_each(|factor| self.push_factor(&mut left, factor))?;
            return Ok(left);
        }
        let (a, b) = (self.product_of(left)?, self.product_of(right)?);
        let value = match operator {
            Operator::Kronecker => self.kronecker(a.id, b.id, span)?,
            // Between scalars a ring composes functions.
            Operator::Circle if self.arena.is_scalar(a.id) => return Err(self.unreadable(span)),
            Operator::EntrywiseSlash => {
                let (a, b) = self.conform(a, b, "a division entry by entry needs equal shapes")?;
                let minus_one = self.arena.integer(-1);
                let reciprocals = self.entrywise_power(b, minus_one);
                self.arena.hadamard(a, reciprocals)
            }
            _ => {
                let (a, b) = self.conform(a, b, "a Hadamard product needs equal shapes")?;
                self.arena.hadamard(a, b)
            }
        };
        let mut product = Factors::default();
        self.push_factor(&mut product, Typed::new(value, a.span.join(b.span)))?;
        Ok(product)
    }

    /// Each such product multiplies sizes, so a few definitions could make a shape of any length.
    pub fn kronecker(&mut self, a: Id, b: Id, span: Span) -> Read<Id> {
        const MOST_FACTORS: usize = 12;
        let product = self.arena.kronecker(a, b);
        let shape = self.arena.shape(product);
        let mut terms =
            [shape.rows, shape.cols].into_iter().flat_map(|dim| self.arena.polynomial(dim).terms());
        if terms.any(|(sizes, _)| sizes.len() > MOST_FACTORS) {
            let message =
                format!("a Kronecker product is past the limit of {MOST_FACTORS} factors");
            return Err(self.unsupported(span, message));
        }
        Ok(product)
    }
}
