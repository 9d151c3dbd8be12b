//! One factor: a number, a name, a fraction, a bracket, or an operator with what it reaches.

use std::str::FromStr;

use super::counting;
use super::numerals::{self, PERCENT};
use super::terms::{Cursor, taken};
use crate::calculus::formula;
use crate::expr::Rational;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::respelling;
use crate::meaning::written::rows::{self, Call};
use crate::meaning::{builtin, dialect, notations};
use crate::syntax::{Accent, Delimiter, Kind, Mark, Node, Span};

const MOST_DIGITS: usize = 300;

impl Reader<'_> {
    /// Takes one factor off a row that is not empty.
    pub fn factor(&mut self, rest: Cursor) -> Read<Typed> {
        let start = *rest;
        let id = self.nested(start[0].span, |reader| reader.primary(rest))?;
        let mut value = Typed::new(id, taken(start, rest));
        while let Some(node) = rest.first().filter(|node| rows::is_mark(node, Mark::Factorial)) {
            *rest = &rest[1..];
            let second = rest.first().filter(|next| rows::is_mark(next, Mark::Factorial));
            *rest = &rest[usize::from(second.is_some())..];
            let (_, sub, sup) = rows::unscripted(second.unwrap_or(node));
            let factorial = if second.is_some() {
                counting::double_factorial(self, value)?
            } else {
                counting::factorial(self, value)?
            };
            let factorial = Typed::new(factorial, taken(start, rest));
            value = Typed::new(self.scripts(factorial, sub, sup)?, factorial.span);
        }
        self.resolve_part(crate::meaning::Role::Factor, &start[0], value);
        Ok(value)
    }

    fn primary(&mut self, rest: Cursor) -> Read {
        if let Some(value) = notations::operator(self, rest) {
            return value;
        }
        let node = &rest[0];
        if super::extremes::runs_over_an_index(rest) {
            return self.series(rest);
        }
        if Head::of(node).is_some() {
            return self.named(rest);
        }
        if rows::is_mark(node, Mark::Sum) || rows::is_mark(node, Mark::Product) {
            return self.series(rest);
        }
        if let Some(calls) = respelling::composition(rest) {
            *rest = &rest[2..];
            return Ok(self.expression(&calls)?.id);
        }
        *rest = &rest[1..];
        if let (Kind::Number(digit), sub, sup) = rows::unscripted(node)
            && digit == "1"
            && let Some(indicator) =
                self.indicator(&Head { stem: Stem::plain('1'), sub, sup, span: node.span }, rest)
        {
            return indicator;
        }
        if matches!(node.kind, Kind::Number(_))
            && rest.first().is_some_and(|next| matches!(next.kind, Kind::Number(_)))
        {
            return Err(self.unreadable(node.span.join(rest[0].span)));
        }
        if let Some(fraction) = rest.first().filter(|next| numerals::is_mixed(node, next))
            && !self.choices.follows(&dialect::MIXED_NUMBER_MULTIPLIES)
        {
            *rest = &rest[1..];
            let (whole, part) = (self.atom(node)?, self.atom(fraction)?);
            return Ok(self.arena.add(whole, part));
        }
        self.atom(node)
    }

    fn atom(&mut self, node: &Node) -> Read {
        let span = node.span;
        match &node.kind {
            Kind::Number(digits) => self.decimal(digits, span),
            Kind::Fraction(above, below) => {
                let (above, below) = (self.inner(above, span)?, self.inner(below, span)?);
                Ok(self.divide(above, below)?.id)
            }
            Kind::Binomial(above, below) => {
                let (above, below) = (self.inner(above, span)?, self.inner(below, span)?);
                if self.arena.is_scalar(above.id) && self.arena.is_scalar(below.id) {
                    if !self.choices.fall_back("binomial") {
                        return counting::binomial(self, above, below);
                    }
                    self.choices.say("`\\binom` is a column of two".into());
                }
                self.assemble(vec![vec![above], vec![below]])
            }
            Kind::Root { degree, body } => {
                let body = self.inner(body, span)?;
                let degree =
                    if degree.is_empty() { self.arena.integer(2) } else { self.scalar(degree)? };
                let exponent = self.arena.inverse(degree);
                let is_real = self.arena.is_scalar(body.id) && !self.arena.is_complex(body.id);
                if is_real && self.arena.as_integer(degree).is_some_and(|it| it % 2 == 1) {
                    let (arena, body) = (&mut self.arena, body.id);
                    return Ok(formula!(arena, mul(sign(body), power(abs(body), exponent))));
                }
                self.raise(body, exponent)
            }
            Kind::Group(inside) => Ok(self.inner(inside, span)?.id),
            Kind::Bracket(delimiter, inside) => self.bracket(*delimiter, inside, span),
            Kind::Matrix(cells) => self.matrix(cells, span),
            Kind::Scripted { base, sub, sup } => match &base.kind {
                // `1_n` and `0_n` are vectors, bold or not.
                Kind::Number(digit) if !sub.is_empty() && (digit == "0" || digit == "1") => {
                    let stem = Stem::plain(if digit == "0" { '0' } else { '1' });
                    let filled = self.conventional(&Head { stem, sub, sup, span }, &mut &[][..]);
                    filled.unwrap_or_else(|| Err(self.unreadable(span)))
                }
                Kind::Bracket(Delimiter::Square, inside)
                    if !sub.is_empty()
                        && let Some(value) = crate::meaning::operators::commutator(
                            self,
                            Delimiter::Square,
                            inside,
                            sub,
                            span,
                        ) =>
                {
                    self.superscript(Typed::new(value?, span), sup)
                }
                Kind::Bracket(Delimiter::DoubleBars, inside) => self.norm(inside, sub, sup, span),
                Kind::Bracket(Delimiter::Angle, inside) => {
                    let value = self.angled(inside, sub, span)?;
                    self.superscript(Typed::new(value, span), sup)
                }
                _ => {
                    let value = self.factor(&mut std::slice::from_ref(&**base))?;
                    if matches!(&sup[..], [mark] if rows::is_transpose(mark) && self.transposes(value, mark))
                    {
                        self.refuse_coefficient(std::slice::from_ref(base), value)?;
                    }
                    if sub.is_empty() && self.is_transposed_into_column(base, value, sup) {
                        return Ok(value.id);
                    }
                    self.scripts(value, sub, sup)
                }
            },
            Kind::Unknown(command) if command == PERCENT => Ok(self.percent()),
            Kind::Unknown(command) => {
                Err(self.unsupported(span, format!("derivcheck does not know `{command}`")))
            }
            Kind::Text(_) => Err(self.unsupported(
                span,
                format!("the words {} stand inside the formula", self.quote(span)),
            )),
            Kind::Accented(Accent::Underline, inside) => Ok(self.inner(inside, span)?.id),
            _ => Err(self.unreadable(span)),
        }
    }

    /// Where a transpose or a norm asks for a vector, `\binom{a}{b}` is no binomial coefficient.
    pub(super) fn refuse_coefficient(&mut self, written: &[Node], value: Typed) -> Read<()> {
        let is_binomial = matches!(written, [Node { kind: Kind::Binomial(..), .. }]);
        if is_binomial && self.arena.is_scalar(value.id) {
            return Err(self.wrong_shape("a vector is needed here", value));
        }
        Ok(())
    }

    fn decimal(&mut self, digits: &str, span: Span) -> Read {
        if digits.len() > MOST_DIGITS {
            return Err(self
                .unsupported(span, format!("a number is past the limit of {MOST_DIGITS} digits")));
        }
        let (whole, decimals) = digits.split_once('.').unwrap_or((digits, ""));
        let value =
            Rational::from_str(&format!("{whole}{decimals}/1{}", "0".repeat(decimals.len())));
        Ok(self.arena.number(value.map_err(|_| self.unreadable(span))?))
    }

    /// A factor that starts with a letter or a word. What is declared wins over any other reading.
    fn named(&mut self, rest: Cursor) -> Read {
        let row = *rest;
        for (head, length) in Head::prefixes(row) {
            let mut after = &row[length..];
            let value = if length == 1 || self.is_word(&head, &row[..length], after) {
                notations::name(self, &head, &mut after)
            } else {
                None
            };
            if let Some(value) = value {
                *rest = after;
                return value;
            }
        }
        *rest = &row[1..];
        match Head::of(&row[0]) {
            Some(head) if self.scope.is_open() => self.guessed_value(&head, rest),
            Some(head) => Err(self.undeclared(&head)),
            None => Err(self.unreadable(row[0].span)),
        }
    }

    /// Whether bare letters make one word: a declared one, or an operator's name like `tr`.
    pub(super) fn is_word(&self, head: &Head, letters: &[Node], after: &[Node]) -> bool {
        let Stem::Word(word) = &head.stem else { return false };
        if self.scope.entries_of(&head.stem).next().is_some()
            || self.scope.size(&head.name(&[])).is_some()
        {
            return true;
        }
        let is_declared = |node: &Node| {
            Head::of(node).is_some_and(|letter| self.is_known(&Name::bare(letter.stem)))
        };
        let has_operand =
            Call::at(after).is_some() || word.len() > 2 || word == "ln" || !self.scope.is_open();
        (builtin::is_function_name(word)
            || crate::meaning::calculus::is_operator_name(word)
            || super::constant::is_constant_word(word))
            && has_operand
// Bare `re^{i\theta}`, `im` and `rk` are products.
&& !matches!(word.as_str(), "re" | "im" | "rk") && !letters.iter().all(is_declared)
    }

    pub fn is_known(&self, name: &Name) -> bool {
        self.local(name).is_some() || self.scope.has_value(name) || self.scope.size(name).is_some()
    }
}
