//! Named functions, and how far they reach.

use super::terms::Cursor;
use crate::expr::{Function, Id};
use crate::meaning::builtin::{Builtin, Rule, is_function_name};
use crate::meaning::complex;
use crate::meaning::dialect;
use crate::meaning::names::entry::{CallFit, raised};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Delimiter, Kind, Mark, Node, Operator, Span, is_spaced};

fn has_function(row: &[Node]) -> bool {
    row.iter()
        .any(|node| matches!(rows::unscripted(node).0, Kind::Word(word) if is_function_name(word)))
}

impl Reader<'_> {
    pub fn function(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let Stem::Word(word) = &head.stem else { return None };
        let function = Builtin::prefix(word)?;
        let is_optimum = rest.first().and_then(super::extremes::Extreme::of).is_some();
        if function.is_one_of(&["arg"]) && is_optimum {
            return Some(Err(self.unreadable(head.span)));
        }
        // A lone `\mathrm{Re}` is Reynolds's number.
        if function.is_one_of(&["re", "im"])
            && rest.first().is_none_or(|next| rows::operator(next).is_some())
        {
            return None;
        }
        Some(self.applied(function, head, rest))
    }

    fn applied(&mut self, mut function: &Builtin, head: &Head, rest: Cursor) -> Read {
        let is_logarithm = function.is_one_of(&["ln"]);
        let (order, marks) = crate::meaning::calculus::marked_order(head.sup);
        if let Some(call) = Call::at(rest).filter(|_| marks > 0 && head.sub.is_empty()) {
            let argument = self.inner(call.inside, call.span)?.id;
            let rate = self.primed(order, argument, call.span, &mut |reader, at| {
                function.apply(reader, Typed::new(at, call.span))
            })?;
            return self.finish_call(
                Typed::new(rate, head.span),
                &head.sup[marks..],
                Some(call),
                rest,
            );
        }
        let is_round = |it: &Node| matches!(it.kind, Kind::Bracket(Delimiter::Round, _));
        if head.sup.first().is_some_and(is_round)
            && raised(head.sup).and_then(rows::whole_number).is_none()
        {
            return self.computed(Err("its order is no small number".into()), head.span);
        }
        let mut power = head.sup;
        if rows::whole_number(power) == Some(-1) && !function.is_one_of(&["det", "tr", "diag"]) {
            (function, power) =
                (function.inverse_function().ok_or_else(|| self.unreadable(head.span))?, &[]);
        }
        if (!head.sub.is_empty() && !is_logarithm)
            || power.iter().any(|node| rows::is_mark(node, Mark::Prime))
        {
            return Err(self.unreadable(head.span));
        }
        let (mut value, span, call) = match (function.rule, Call::at(rest)) {
            (Rule::Extremum(extreme), Some(call)) => {
                *rest = &rest[1..];
                (self.extreme(extreme, &call)?, call.span, Some(call))
            }
            (Rule::Extremum(_), None) => return Err(self.unreadable(head.span)),
            (Rule::Diagonal, Some(call)) if call.arguments().len() > 1 => {
                *rest = &rest[1..];
                let items: Vec<_> = call.arguments().into_iter().map(<[Node]>::to_vec).collect();
                (self.diagonal_of(&items, call.span)?, call.span, Some(call))
            }
            (Rule::Diagonal, Some(call)) if let Some(diagonal) = self.diagonal_over(&call) => {
                *rest = &rest[1..];
                (diagonal, call.span, Some(call))
            }
            _ => {
                let (argument, call) = self.operand(function, head, rest)?;
                (function.apply(self, argument)?, argument.span, call)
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
        function: &Builtin,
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
    fn reach_over_power(&mut self, function: &Builtin, call: &Call, name: Span) -> usize {
        let groups_by_itself = call.inside.len() > 1
            || matches!(call.inside.first().map(|node| &node.kind), Some(Kind::Fraction(..)));
        let is_signed =
            call.sup.first().is_some_and(|node| rows::is_sign(node) || rows::is_transpose(node));
        let is_doubtful = function.is_one_of(&["ln", "sin", "cos"])
            || (self.scope.is_open() && function.is_one_of(&["tr", "det"]))
            || (is_signed && function.is_one_of(&["tr"]));
        if call.sup.is_empty() || !groups_by_itself || !is_doubtful {
            return 0;
        }
        let name = self.quote(name);
        [1, 0, 2][self.choices.way(&dialect::POWER_AFTER_BRACKET, &name)]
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
                && self.choices.way(&dialect::FUNCTION_TAKES_TERM, &name) == 1
            {
                end = if past_slash { end_after(self, end + 1) } else { term.len() };
            }
        }
        if let Some(density) =
            (1..end).find(|&at| crate::meaning::calculus::starts_density(&row[at..]))
            && !self.scope.is_open()
            && self.choices.way(&dialect::FUNCTION_ENDS_AT_DENSITY, &name) == 1
        {
            end = density;
        }
        if let Some(bracket) = self.bracket_after_operand(&row[..end])
            && self.choices.way(&dialect::FUNCTION_ENDS_AT_BRACKET, &name) == 1
        {
            end = bracket;
        }
        if let Some(pause) = self.pause_in_operand(&row[..end])
            && self.choices.way(&dialect::FUNCTION_ENDS_EARLY, &name) == 1
        {
            end = pause;
        }
        let mut operand = &row[..end];
        if self.scope.is_open()
            && end > 1
            && Call::at(&row[1..]).is_none_or(|_| end > 2)
            && self.choices.way(&dialect::FUNCTION_TAKES_FACTOR, &name) == 1
        {
            return self.factor(rest);
        }
        if end > 1 && Call::at(&row[end - 1..]).is_none_or(|_| end > 2) {
            self.choices.say(format!("{name} takes the product that follows it"));
        }
        *rest = &row[end..];
        self.term(&mut operand)
    }

    /// Where a typed space or an exponential stands, which may start a factor outside the function.
    fn pause_in_operand(&self, row: &[Node]) -> Option<usize> {
        let is_exponential = |node: &Node| {
            matches!(&node.kind, Kind::Scripted { base, sub, sup }
                if rows::light_letter(base) == Some('e') && sub.is_empty() && !sup.is_empty())
        };
        let first = row.iter().position(|node| !matches!(node.kind, Kind::Number(_)))?;
        (first + 1..row.len()).find(|&at| {
            is_exponential(&row[at])
                || is_spaced(&self.snippet.text, row[at - 1].span, row[at].span)
        })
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

    pub fn entrywise(&mut self, function: Function, argument: Typed) -> Read {
        let mut value = self.entrywise_argument(argument)?;
        if function == Function::Ln {
            value = complex::continued(self, value);
            self.guess_positive(value);
        }
        Ok(self.arena.map(function, value))
    }

    /// On a declared vector a function acts on each entry; on a matrix, authors differ.
    pub fn entrywise_argument(&mut self, argument: Typed) -> Read {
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
}
