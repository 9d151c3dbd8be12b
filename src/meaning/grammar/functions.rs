//! Named functions, how far they reach, and the normal density.

use super::extremes::Extreme;
use super::terms::Cursor;
use crate::expr::{Function, Id};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Font, Kind, Mark, Node, Operator, Separator, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Builtin {
    Entrywise(Function),
    Sqrt,
    Tan,
    Cot,
    Sec,
    Csc,
    Asin,
    Acos,
    Sinh,
    Cosh,
    Tanh,
    Sech,
    Atanh,
    Softplus,
    Relu,
    Det,
    LogDet,
    Trace,
    Diag,
    Vec,
    Adjugate,
    Extremum(Extreme),
}

fn builtin(word: &str) -> Option<Builtin> {
    use Builtin::*;
    Some(match word.to_ascii_lowercase().as_str() {
        "ln" | "log" => Entrywise(Function::Ln),
        "exp" => Entrywise(Function::Exp),
        "sin" => Entrywise(Function::Sin),
        "cos" => Entrywise(Function::Cos),
        "arctan" | "atan" => Entrywise(Function::Atan),
        "abs" => Entrywise(Function::Abs),
        "sgn" | "sign" => Entrywise(Function::Sign),
        "sqrt" => Sqrt,
        "tan" => Tan,
        "cot" => Cot,
        "sec" => Sec,
        "csc" => Csc,
        "arcsin" | "asin" => Asin,
        "arccos" | "acos" => Acos,
        "sinh" => Sinh,
        "cosh" => Cosh,
        "tanh" => Tanh,
        "sech" => Sech,
        "artanh" | "arctanh" | "atanh" => Atanh,
        "softplus" => Softplus,
        "relu" => Relu,
        "det" => Det,
        "logdet" => LogDet,
        "tr" | "trace" => Trace,
        "diag" | "blkdiag" | "blockdiag" => Diag,
        "vec" => Vec,
        "adj" => Adjugate,
        "max" => Extremum(Extreme::Largest),
        "min" => Extremum(Extreme::Least),
        _ => return None,
    })
}

pub fn is_function_name(word: &str) -> bool {
    // Capitals side by side are matrices: `TR` is a product, and `Exp` a distribution.
    builtin(word).is_some()
        && word != "Exp"
        && (word == "ReLU" || !word.chars().skip(1).any(char::is_uppercase))
}

/// Whether the head names the normal distribution.
pub fn is_normal(head: &Head) -> bool {
    match &head.stem {
        Stem::Letter(letter) => letter.symbol == 'N' && letter.accents.is_empty(),
        Stem::Word(word) => {
            matches!(word.as_str(), "Normal" | "normal" | "Norm" | "Gauss" | "Gaussian" | "MVN")
        }
    }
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
        if rows::whole_number(power) == Some(-1) {
            function = inverse_of(function).unwrap_or(function);
            power = if inverse_of(function).is_some() { &[] } else { power };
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
                let value =
                    self.bracket(crate::syntax::Delimiter::Round, call.inside, call.span)?;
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
            _ => {
                let x = self.as_scalar(argument, "this function takes a scalar")?;
                Ok(self.composed(function, x))
            }
        }
    }

    /// On a declared vector a function acts on each entry; on a matrix, authors differ.
    pub fn entrywise(&mut self, function: Function, argument: Typed) -> Read {
        let shape = self.shape(argument.id);
        let value = if self.scope.is_open() || shape.is_scalar() {
            self.as_scalar(argument, "this function takes a scalar")?
        } else if shape.is_column() || shape.is_row() {
            argument.id
        } else {
            let message = format!(
                "a function of a matrix may act on its entries or on its eigenvalues, and {}",
                self.describe(argument)
            );
            return Err(self.unsupported(argument.span, message));
        };
        if function == Function::Ln {
            self.guess_positive(value);
        }
        Ok(self.arena.map(function, value))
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

    /// The scalar functions that are written with others.
    fn composed(&mut self, function: Builtin, x: Id) -> Id {
        let arena = &mut self.arena;
        let (one, half, minus_x) = (arena.integer(1), arena.fraction(1, 2), arena.neg(x));
        let (sin, cos, up, down) = (
            arena.map(Function::Sin, x),
            arena.map(Function::Cos, x),
            arena.exp(x),
            arena.exp(minus_x),
        );
        let (odd, even, above, below) =
            (arena.sub(up, down), arena.add(up, down), arena.add(one, x), arena.sub(one, x));
        match function {
            Builtin::Tan => arena.div(sin, cos),
            Builtin::Cot => arena.div(cos, sin),
            Builtin::Sec => arena.inverse(cos),
            Builtin::Csc => arena.inverse(sin),
            Builtin::Sinh => arena.mul(half, odd),
            Builtin::Cosh => arena.mul(half, even),
            Builtin::Tanh => arena.div(odd, even),
            Builtin::Sech => {
                let cosh = arena.mul(half, even);
                arena.inverse(cosh)
            }
            Builtin::Atanh => {
                let odds = arena.div(above, below);
                let logit = arena.ln(odds);
                arena.mul(half, logit)
            }
            Builtin::Asin | Builtin::Acos => {
                let squared_cosine = arena.mul(above, below);
                let cosine = arena.sqrt(squared_cosine);
                let tangent = arena.div(x, cosine);
                let (angle, pi) = (arena.map(Function::Atan, tangent), arena.pi());
                let right_angle = arena.mul(half, pi);
                if function == Builtin::Asin { angle } else { arena.sub(right_angle, angle) }
            }
            Builtin::Softplus => {
                let sum = arena.add(one, up);
                arena.ln(sum)
            }
            _ => {
                let zero = arena.integer(0);
                self.extreme_of_two(Extreme::Largest, x, zero)
            }
        }
    }

    /// `N(x | mean, covariance)`. A product has no bar, so this holds even where `N` is a size.
    pub fn normal(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let call = Call::at(rest).filter(|_| is_normal(head))?;
        let is_calligraphic = head.stem.letter().is_none_or(|letter| letter.font != Font::Plain);
        let has_variable = call.conditional().is_some()
            || (is_calligraphic && rows::split(call.inside, Separator::Comma).count() == 3);
        let is_redefined = self.scope.entries_of(&head.stem).any(|entry| entry.arguments.is_some());
        let [x, mean, covariance] = call.arguments()[..] else { return None };
        if !has_variable || is_redefined || call.subjects().count() == 2 {
            return None;
        }
        *rest = &rest[1..];
        let span = head.span.join(call.span);
        let mut read = || {
            let (x, mean, covariance) =
                (self.inner(x, span)?, self.inner(mean, span)?, self.inner(covariance, span)?);
            let density = Typed::new(self.normal_density(x, mean, covariance)?, span);
            let density = Typed::new(self.superscript(density, head.sup)?, span);
            self.scripts(density, call.sub, call.sup)
        };
        Some(read())
    }

    pub fn normal_density(&mut self, x: Typed, mean: Typed, covariance: Typed) -> Read {
        let parameters = [mean, covariance];
        let (value, centre) =
            self.conform(x, mean, "a density's variable and mean differ in shape")?;
        let shape = self.shape(value);
        if !self.unify(shape.cols, crate::expr::Dim::ONE) {
            return Err(self.wrong_shape("the normal density takes a scalar or a column", x));
        }
        if !self
            .unify_shapes(self.arena.shape(covariance.id), crate::expr::Shape::square(shape.rows))
        {
            return Err(self.mismatch(
                "a density's covariance does not fit its variable",
                x,
                covariance,
            ));
        }
        let covariance = if shape.is_scalar() {
            self.as_scalar(covariance, "a variance is a scalar")?
        } else {
            covariance.id
        };
        self.guess_covariance(covariance);
        let arena = &mut self.arena;
        let (residual, precision) = (arena.sub(value, centre), arena.inverse(covariance));
        let scaled = arena.mul(precision, residual);
        let (distance, determinant) =
            (arena.inner_product(residual, scaled), arena.det(covariance));
        let (two, pi, count) = (arena.integer(2), arena.pi(), arena.size_value(shape.rows));
        let two_pi = arena.mul(two, pi);
        let (log_determinant, log_two_pi) = (arena.ln(determinant), arena.ln(two_pi));
        let (sum, constant) = (arena.add(distance, log_determinant), arena.mul(count, log_two_pi));
        let (sum, minus_half) = (arena.add(sum, constant), arena.fraction(-1, 2));
        let exponent = arena.mul(minus_half, sum);
        let density = arena.exp(exponent);
        self.remember_normal(density, x, parameters);
        Ok(density)
    }
}

/// What `f^{-1}` means where it is no reciprocal. An inverse function is its own entry.
fn inverse_of(function: Builtin) -> Option<Builtin> {
    match function {
        Builtin::Tan | Builtin::Entrywise(Function::Atan) => {
            Some(Builtin::Entrywise(Function::Atan))
        }
        Builtin::Entrywise(Function::Sin) | Builtin::Asin => Some(Builtin::Asin),
        Builtin::Entrywise(Function::Cos) | Builtin::Acos => Some(Builtin::Acos),
        Builtin::Tanh | Builtin::Atanh => Some(Builtin::Atanh),
        _ => None,
    }
}
