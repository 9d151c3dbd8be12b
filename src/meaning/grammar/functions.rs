//! Named functions, and how far they reach.

use super::elementary::Composed;
use super::extremes::Extreme;
use super::terms::Cursor;
use crate::expr::{Function, Id};
use crate::meaning::names::entry::CallFit;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Delimiter, Kind, Mark, Node, Operator, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Builtin {
    Entrywise(Function),
    Composed(Composed),
    Sqrt,
    Det,
    LogDet,
    Trace,
    Diag,
    Vec,
    Adjugate,
    Extremum(Extreme),
}

fn builtin(word: &str) -> Option<Builtin> {
    Some(match word.to_ascii_lowercase().as_str() {
        "ln" | "log" => Builtin::Entrywise(Function::Ln),
        "exp" => Builtin::Entrywise(Function::Exp),
        "sin" => Builtin::Entrywise(Function::Sin),
        "cos" => Builtin::Entrywise(Function::Cos),
        "arctan" | "atan" => Builtin::Entrywise(Function::Atan),
        "abs" => Builtin::Entrywise(Function::Abs),
        "sgn" | "sign" => Builtin::Entrywise(Function::Sign),
        "sqrt" => Builtin::Sqrt,
        "det" => Builtin::Det,
        "logdet" => Builtin::LogDet,
        "tr" | "trace" => Builtin::Trace,
        "diag" | "blkdiag" | "blockdiag" => Builtin::Diag,
        "vec" => Builtin::Vec,
        "adj" => Builtin::Adjugate,
        "max" => Builtin::Extremum(Extreme::Largest),
        "min" => Builtin::Extremum(Extreme::Least),
        other => Builtin::Composed(Composed::named(other)?),
    })
}

/// What `f^{-1}` means, where it is no reciprocal.
fn inverse_of(function: Builtin) -> Option<Builtin> {
    Some(Builtin::Composed(match function {
        Builtin::Composed(Composed::Tan) => return Some(Builtin::Entrywise(Function::Atan)),
        Builtin::Entrywise(Function::Sin) => Composed::Asin,
        Builtin::Entrywise(Function::Cos) => Composed::Acos,
        Builtin::Composed(Composed::Sinh) => Composed::Asinh,
        Builtin::Composed(Composed::Cosh) => Composed::Acosh,
        Builtin::Composed(Composed::Tanh) => Composed::Atanh,
        _ => return None,
    }))
}

fn has_function(row: &[Node]) -> bool {
    row.iter()
        .any(|node| matches!(rows::unscripted(node).0, Kind::Word(word) if is_function_name(word)))
}

pub fn is_function_name(word: &str) -> bool {
    // Capitals side by side are matrices: `TR` is a product, and `Exp` a distribution.
    builtin(word).is_some()
        && word != "Exp"
        && (word == "ReLU" || !word.chars().skip(1).any(char::is_uppercase))
}

impl Reader<'_> {
    pub fn function(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let Stem::Word(word) = &head.stem else { return None };
        let function = builtin(word).filter(|_| is_function_name(word))?;
        Some(self.applied(function, head, rest))
    }

    fn applied(&mut self, mut function: Builtin, head: &Head, rest: Cursor) -> Read {
        let is_logarithm = function == Builtin::Entrywise(Function::Ln);
        let (order, marks) = crate::meaning::calculus::marked_order(head.sup);
        if let Some(call) = Call::at(rest).filter(|_| marks > 0 && head.sub.is_empty()) {
            let argument = self.inner(call.inside, call.span)?.id;
            let rate = self.primed(order, argument, call.span, &mut |reader, at| {
                reader.apply_builtin(function, Typed::new(at, call.span))
            })?;
            return self.finish_call(
                Typed::new(rate, head.span),
                &head.sup[marks..],
                Some(call),
                rest,
            );
        }
        let mut power = head.sup;
        if rows::whole_number(power) == Some(-1)
            && !matches!(function, Builtin::Det | Builtin::Trace | Builtin::Diag)
        {
            (function, power) =
                (inverse_of(function).ok_or_else(|| self.unreadable(head.span))?, &[]);
        }
        if (!head.sub.is_empty() && !is_logarithm)
            || power.iter().any(|node| rows::is_mark(node, Mark::Prime))
        {
            return Err(self.unreadable(head.span));
        }
        let (mut value, span, call) = match (function, Call::at(rest)) {
            (Builtin::Extremum(extreme), Some(call)) => {
                *rest = &rest[1..];
                (self.extreme(extreme, &call)?, call.span, Some(call))
            }
            (Builtin::Extremum(_), None) => return Err(self.unreadable(head.span)),
            (Builtin::Diag, Some(call)) if call.arguments().len() > 1 => {
                *rest = &rest[1..];
                let items: Vec<_> = call.arguments().into_iter().map(<[Node]>::to_vec).collect();
                (self.diagonal_of(&items, call.span)?, call.span, Some(call))
            }
            (Builtin::Diag, Some(call)) if let Some(diagonal) = self.diagonal_over(&call) => {
                *rest = &rest[1..];
                (diagonal, call.span, Some(call))
            }
            _ => {
                let (argument, call) = self.operand(function, head, rest)?;
                (self.apply_builtin(function, argument)?, argument.span, call)
            }
        };
        let span = head.span.join(span);
        if !head.sub.is_empty() {
            let base = self.scalar(head.sub)?;
            let scale = self.arena.ln(base);
            value = self.arena.div(value, scale);
        }
        let value = Typed::new(self.superscript(Typed::new(value, span), power)?, span);
        call.map_or(Ok(value.id), |call| self.scripts(value, call.sub, call.sup))
    }

    /// Takes a function's argument, and tells the bracket whose scripts then apply to its result.
    fn operand<'n>(
        &mut self,
        function: Builtin,
        head: &Head,
        rest: Cursor<'_, 'n>,
    ) -> Read<(Typed, Option<Call<'n>>)> {
        let call = Call::at(rest);
        let Some(call) = call else { return Ok((self.unbracketed_operand(head, rest)?, None)) };
        match self.reach_over_power(function, &call, head.span) {
            0 => {
                *rest = &rest[1..];
                // The brackets of `\operatorname{tr}[A, B]` are also those of a commutator.
                let is_pair = call.delimiter == Delimiter::Square && call.arguments().len() == 2;
                let delimiter = if is_pair { Delimiter::Square } else { Delimiter::Round };
                let value = self.bracket(delimiter, call.inside, call.span)?;
                Ok((Typed::new(value, call.span), Some(call)))
            }
            1 => Ok((self.factor(rest)?, None)),
            _ => Ok((self.unbracketed_operand(head, rest)?, None)),
        }
    }

    /// In `\ln (2\pi)^2` the function takes the bracket (0), its power (1), or the product that follows too (2).
    fn reach_over_power(&mut self, function: Builtin, call: &Call, name: Span) -> usize {
        let groups_by_itself = call.inside.len() > 1
            || matches!(call.inside.first().map(|node| &node.kind), Some(Kind::Fraction(..)));
        let is_doubtful = match function {
            Builtin::Entrywise(Function::Ln | Function::Sin | Function::Cos) => true,
            Builtin::Trace => {
                self.scope.is_open()
                    || call
                        .sup
                        .first()
                        .is_some_and(|node| rows::is_sign(node) || rows::is_transpose(node))
            }
            Builtin::Det => self.scope.is_open(),
            _ => false,
        };
        if call.sup.is_empty() || !groups_by_itself || !is_doubtful {
            return 0;
        }
        let name = self.quote(name);
        let reach = [1, 0, 2][self.choices.choose(&format!("power after {name}"), 3)];
        self.choices.say(format!(
            "a power after the bracket of {name} applies to {}",
            if reach == 0 { "the result" } else { "the argument" }
        ));
        reach
    }

    /// A product that ends before the next operator's name, but may begin with one.
    fn unbracketed_operand(&mut self, head: &Head, rest: Cursor) -> Read<Typed> {
        let row = *rest;
        if row.is_empty() {
            return Err(
                self.malformed(head.span, format!("{} lacks an argument", self.quote(head.span)))
            );
        }
        if rows::is_mark(&row[0], Mark::Sum)
            || rows::is_mark(&row[0], Mark::Product)
            || self.starts_with_operator(row)
        {
            return self.factor(rest);
        }
        let term = &row[..rows::term_length(row)];
        let end_after = |reader: &Self, start: usize| {
            (start + 1..term.len())
                .find(|&at| {
                    rows::operator(&term[at]).is_some() || reader.starts_with_operator(&term[at..])
                })
                .unwrap_or(term.len())
        };
        let mut end = end_after(self, 0);
        let name = self.quote(head.span);
        if end < term.len() {
            let past_slash = rows::operator(&term[end]) == Some(Operator::Slash)
                && !self.starts_with_operator(&term[end + 1..]);
            if (past_slash || self.scope.is_open())
                && self.choices.other(&format!("reach of {name}"))
            {
                self.choices.say(format!("{name} takes the whole term"));
                end = if past_slash { end_after(self, end + 1) } else { term.len() };
            }
        }
        if let Some(density) =
            (1..end).find(|&at| crate::meaning::calculus::starts_density(&row[at..]))
            && !self.scope.is_open()
            && self.choices.other(&format!("density after {name}"))
        {
            self.choices.say(format!("{name} ends before the density that follows it"));
            end = density;
        }
        if let Some(bracket) = self.bracket_after_operand(&row[..end])
            && self.choices.other(&format!("bracket after {name}"))
        {
            self.choices.say(format!("{name} ends before the bracket that follows its argument"));
            end = bracket;
        }
        let mut operand = &row[..end];
        if self.scope.is_open()
            && end > 1
            && Call::at(&row[1..]).is_none_or(|_| end > 2)
            && self.choices.other(&format!("first factor of {name}"))
        {
            self.choices.say(format!("{name} takes only the next factor"));
            return self.factor(rest);
        }
        *rest = &row[end..];
        self.term(&mut operand)
    }

    /// Where the bracket of `\sin x (1 + y)` stands, which may be a factor outside the function.
    fn bracket_after_operand(&self, row: &[Node]) -> Option<usize> {
        let brackets = || (1..row.len()).filter_map(|at| Some((at, Call::at(&row[at..])?)));
        let is_factor = |(at, call): &(usize, Call)| {
            !self.scope.is_open()
                && !rows::has_separator(call.inside)
                && Head::spanning(call.inside).is_none()
                && !Head::of(&row[at - 1]).is_some_and(|head| self.may_be_called(&head, *call))
        };
        let with_function = brackets().find(|(_, call)| has_function(call.inside));
        with_function.or_else(|| brackets().find(is_factor)).map(|(at, _)| at)
    }

    fn may_be_called(&self, head: &Head, call: Call) -> bool {
        match self.scope.resolve(head, Some(call)) {
            Some((_, fit)) => fit.call != CallFit::None,
            None => {
                head.sub.is_empty()
                    && head.stem.light() != Some('π')
                    && !self.is_known(&head.name(&[]))
            }
        }
    }

    fn starts_with_operator(&self, row: &[Node]) -> bool {
        let Some(first) = row.first() else { return false };
        let is_name = |(head, length): (Head, usize)| match &head.stem {
            Stem::Word(word) => {
                is_function_name(word)
                    && (length == 1 || self.is_word(&head, &row[..length], &row[length..]))
            }
            Stem::Letter(_) => false,
        };
        [Mark::Sum, Mark::Product, Mark::Integral, Mark::Nabla]
            .into_iter()
            .any(|mark| rows::is_mark(first, mark))
            || crate::meaning::calculus::is_derivative(first)
            || Head::prefixes(row).any(is_name)
    }

    fn apply_builtin(&mut self, function: Builtin, argument: Typed) -> Read {
        match function {
            Builtin::Entrywise(function) => self.entrywise(function, argument),
            Builtin::Sqrt => {
                let half = self.arena.fraction(1, 2);
                self.raise(argument, half)
            }
            Builtin::Det => self.determinant(argument),
            Builtin::LogDet => {
                let determinant = self.determinant(argument)?;
                self.entrywise(Function::Ln, Typed::new(determinant, argument.span))
            }
            Builtin::Trace => {
                let square = self.as_square(argument, "only a square matrix has a trace")?;
                Ok(self.arena.trace(square))
            }
            Builtin::Adjugate => {
                let (determinant, inverse) = (self.determinant(argument)?, self.invert(argument)?);
                Ok(self.arena.mul(determinant, inverse))
            }
            Builtin::Diag => self.diag(argument),
            Builtin::Vec => Ok(self.arena.vec(argument.id)),
            Builtin::Extremum(_) => Err(self.unreadable(argument.span)),
            Builtin::Composed(function) => {
                let value = self.entrywise_argument(argument)?;
                if self.arena.is_scalar(value) {
                    return Ok(self.composed(function, value));
                }
                let (column, var) = (self.arena.vec(value), self.arena.fresh_var());
                let index = self.arena.var(var);
                let entry = self.arena.component(column, index);
                let entry = self.composed(function, entry);
                let mapped = self.arena.column_of(var, self.arena.shape(column).rows, entry);
                Ok(if column == value { mapped } else { self.arena.transpose(mapped) })
            }
        }
    }

    pub fn entrywise(&mut self, function: Function, argument: Typed) -> Read {
        let value = self.entrywise_argument(argument)?;
        if function == Function::Ln {
            self.guess_positive(value);
        }
        Ok(self.arena.map(function, value))
    }

    /// On a declared vector a function acts on each entry; on a matrix, authors differ.
    fn entrywise_argument(&mut self, argument: Typed) -> Read {
        let shape = self.shape(argument.id);
        if self.scope.is_open() || shape.is_scalar() {
            return self.as_scalar(argument, "this function takes a scalar");
        }
        if shape.is_column() || shape.is_row() {
            return Ok(argument.id);
        }
        let message = format!(
            "a function of a matrix may act on its entries or on its eigenvalues, and {}",
            self.describe(argument)
        );
        Err(self.unsupported(argument.span, message))
    }

    /// `\operatorname{diag}(\lambda_i)`, which runs over `i` if that picks scalars.
    fn diagonal_over(&mut self, call: &Call) -> Option<Id> {
        let index =
            self.unwritten_index(call.inside).filter(|index| self.used_index(index).is_none())?;
        let is_vector = |node: &Node| Head::of(node).is_some_and(|head| head.stem.is_heavy());
        (!self.scope.is_open() || !call.inside.iter().any(is_vector)).then_some(())?;
        let (one, last) = (self.arena.integer(1), self.unknown_limit(&index));
        let (var, _, entry) = self
            .bind_ranged(&index, one, last, true, |reader| reader.expression(call.inside))
            .ok()?;
        let count = self.arena.as_dim(last).filter(|_| self.arena.is_scalar(entry.id))?;
        let column = self.arena.column_of(var, count, entry.id);
        Some(self.arena.diag(column))
    }

    /// A vector's diagonal matrix, or a matrix's diagonal as a vector.
    fn diag(&mut self, argument: Typed) -> Read {
        let shape = self.shape(argument.id);
        if shape.is_column() || shape.is_row() {
            let column =
                if shape.is_column() { argument.id } else { self.arena.transpose(argument.id) };
            return Ok(self.arena.diag(column));
        }
        let square = self.as_square(argument, "only a square matrix has a diagonal")?;
        let diagonal =
            self.arena.tabulate(crate::expr::Shape::column(shape.rows), |arena, row, _| {
                arena.entry(square, row, row)
            });
        Ok(if self.choices.fall_back("diag of a matrix") {
            self.arena.diag(diagonal)
        } else {
            diagonal
        })
    }
}
