//! Expectations, variances and covariances, and what each averages over.

use super::law::Law;
use super::variable::{key_of, locals_of};
use crate::calculus::{Averaging, Source, Variable, formula, mentions};
use crate::expr::Id;
use crate::meaning::FaultKind;
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{self, Delimiter, Font, Kind, Node, Separator, Sign, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    Mean,
    /// A variance too, which is the covariance of a thing with itself.
    Covariance,
    Correlation,
    /// The standard deviation.
    Deviation,
}

impl Moment {
    pub fn named(stem: &Stem) -> Option<Self> {
        match stem {
            Stem::Word(word) => match word.as_str() {
                "Var" | "var" | "VAR" | "Cov" | "cov" | "COV" => Some(Self::Covariance),
                "Corr" | "corr" | "Cor" => Some(Self::Correlation),
                "SD" | "sd" | "Std" => Some(Self::Deviation),
                _ => None,
            },
            Stem::Letter(letter) => match (stem.unaccented()?, letter.font) {
                ('E', font) if font != Font::Calligraphic => Some(Self::Mean),
                ('V', Font::DoubleStruck | Font::Roman | Font::Plain)
                | ('C', Font::DoubleStruck) => Some(Self::Covariance),
                _ => None,
            },
        }
    }
}

/// What one operator averages over.
enum Over {
    Law(Law),
    /// The random variables of the scope.
    Random(Averaging),
}

/// Whether the name can be nothing but an operator, so that it needs no bracket.
fn is_unmistakable(head: &Head) -> bool {
    match head.stem.letter() {
        Some(letter) => {
            letter.symbol == 'E'
                && matches!(letter.font, Font::DoubleStruck | Font::Roman | Font::Sans)
        }
        None => true,
    }
}

pub(super) fn starts_moment(row: &[Node]) -> bool {
    row.first()
        .and_then(Head::of)
        .is_some_and(|head| Moment::named(&head.stem).is_some() && is_unmistakable(&head))
}

fn split_condition(row: &[Node]) -> (&[Node], &[Node]) {
    match row.iter().position(|node| {
        rows::is_separator(node, Separator::Bar) || rows::is_separator(node, Separator::Semicolon)
    }) {
        Some(bar) => (&row[..bar], &row[bar + 1..]),
        None => (row, &[]),
    }
}

impl Reader<'_> {
    pub(super) fn moment(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let moment = Moment::named(&head.stem)?;
        let call = Call::at(rest);
        if call.is_none() && matches!(moment, Moment::Correlation | Moment::Deviation) {
            return None;
        }
        if !is_unmistakable(head) && !self.is_meant_as_moment(moment, head, call) {
            return None;
        }
        if rest.first().is_none_or(|next| rows::operator(next).is_some()) {
            return Some(Err(self.unreadable(head.span)));
        }
        Some(match call.filter(|call| !self.reaches_past(call, &rest[1..])) {
            Some(call) => self
                .averaged(moment, head.sub, call.inside, head.span.join(call.span))
                .and_then(|value| {
                    self.finish_call(Typed::new(value, head.span), head.sup, Some(call), rest)
                }),
            None => {
                let row = *rest;
                let term = rows::term_length(row);
                let end = (1..term)
                    .find(|&at| starts_moment(&row[at..]) && !starts_moment(&row[at - 1..]))
                    .unwrap_or(term);
                let end = end - usize::from(rows::operator(&row[end - 1]).is_some());
                *rest = &row[end..];
                let span = head.span.join(Span::of(&row[..end]));
                self.averaged(moment, head.sub, &row[..end], span)
                    .and_then(|value| self.superscript(Typed::new(value, span), head.sup))
            }
        })
    }

    /// A plain `E` or `V` may also be a matrix, or a function like an energy.
    fn is_meant_as_moment(&mut self, moment: Moment, head: &Head, call: Option<Call>) -> bool {
        let Some(call) = call else {
            return moment == Moment::Mean && self.is_law(head.sub) && !head.sub.is_empty();
        };
        let is_double_struck =
            head.stem.letter().is_some_and(|letter| letter.font == Font::DoubleStruck);
        if head.sup.iter().any(rows::is_transpose)
            || (moment == Moment::Mean && has_comma(split_condition(call.inside).0))
        {
            return false;
        }
        let is_usual =
            moment == Moment::Mean && call.delimiter == Delimiter::Square && !head.stem.is_heavy();
        if !self.scope.is_open() || is_double_struck || is_usual {
            return true;
        }
        let is_likely =
            call.delimiter != Delimiter::Round || (moment == Moment::Mean && !head.stem.is_heavy());
        self.choices.other(&format!("operator {}", Name::bare(head.stem.clone()))) != is_likely
    }

    /// `E(x - m)^2` and `E(x - m)(x - m)^T` often mean the mean of the whole product.
    fn reaches_past(&mut self, call: &Call, after: &[Node]) -> bool {
        let goes_on = !call.sup.is_empty()
            || Call::at(after).is_some_and(|next| next.delimiter == Delimiter::Round);
        let groups = call.delimiter == Delimiter::Round
            && rows::terms(call.inside).count() > 1
            && !rows::has_separator(call.inside);
        let reaches = goes_on && groups && self.choices.other("reach of an expectation");
        if reaches {
            self.choices
                .say("an expectation takes the whole product that its bracket starts".into());
        }
        reaches
    }

    /// `⟨inside⟩_sub`.
    pub fn angled_mean(&mut self, inside: &[Node], sub: &[Node], span: Span) -> Read {
        self.averaged(Moment::Mean, sub, inside, span)
    }

    fn averaged(&mut self, moment: Moment, sub: &[Node], inside: &[Node], span: Span) -> Read {
        let is_unsaid = sub.is_empty() && self.infers_randomness();
        let implied = is_unsaid.then(|| self.implied_density(inside, span)).flatten();
        let (sub, inside) = implied.as_ref().map_or((sub, inside), |(law, operand)| (law, operand));
        if implied.is_some() {
            self.doubt(format!("{} does not name its distribution", self.quote(span)));
        }
        let (operands, condition) = split_condition(inside);
        let operands: Vec<_> = rows::split(operands, Separator::Comma).collect();
        if operands.len()
            > 1 + usize::from(matches!(moment, Moment::Covariance | Moment::Correlation))
        {
            return Err(self.unreadable(span));
        }
        let (over, values) = self.averaged_over(sub, condition, &operands, span)?;
        let (first, second) = (values[0], values[values.len() - 1]);
        if moment == Moment::Mean {
            return self.average(&over, first.id, span);
        }
        let covariance = self.covariance(&over, [first, second], span)?;
        if moment == Moment::Covariance {
            return Ok(covariance);
        }
        if !self.arena.is_scalar(covariance) {
            return self.computed(Err("it is read only of scalars".into()), span);
        }
        if moment == Moment::Deviation {
            return Ok(self.arena.sqrt(covariance));
        }
        let own = self.covariance(&over, [first; 2], span)?;
        let other = self.covariance(&over, [second; 2], span)?;
        let arena = &mut self.arena;
        Ok(formula!(arena, div(covariance, sqrt(mul(own, other)))))
    }

    fn covariance(&mut self, over: &Over, values: [Typed; 2], span: Span) -> Read {
        let [first, second] = values;
        if let Some(&wide) = values.iter().find(|value| !self.shape(value.id).is_column()) {
            let reason =
                format!("a covariance is of scalars or columns, but {}", self.describe(wide));
            return Err(self.fault(
                if self.scope.is_open() { FaultKind::Shape } else { FaultKind::Unsupported },
                wide.span,
                reason,
            ));
        }
        let mean = self.average(over, first.id, span)?;
        let other_mean = self.average(over, second.id, span)?;
        let [product, of_means] = [(first.id, second.id), (mean, other_mean)].map(|(a, b)| {
            let transposed = self.arena.transpose(b);
            self.arena.mul(a, transposed)
        });
        let mean_product = self.average(over, product, span)?;
        Ok(self.arena.sub(mean_product, of_means))
    }

    /// In a document a distribution that cannot be read, or that the operands do not show a
    /// dependence on, is just a name for some distribution.
    fn averaged_over(
        &mut self,
        sub: &[Node],
        condition: &[Node],
        operands: &[&[Node]],
        span: Span,
    ) -> Read<(Over, Vec<Typed>)> {
        let is_law = !sub.is_empty() && self.is_law(sub);
        // A bare `E_q` may be over more variables than any one `q(…)` of the link shows.
        let is_vague = is_law
            && self.scope.is_open()
            && Name::of(sub).is_some()
            && self.choices.other("bare distributions");
        if is_law && !is_vague && (condition.is_empty() || !self.scope.is_open()) {
            match self.law(sub, &[]) {
                Ok(law) if law.variables.iter().any(|it| key_of(condition).contains(&it.key)) => {
                    return self
                        .computed(Err("its condition changes the distribution".into()), span);
                }
                Ok(law) => {
                    let values = self.with_locals(locals_of(&law.variables), |reader| {
                        reader.operands(operands, span)
                    })?;
                    let is_used =
                        |symbol| values.iter().any(|value| mentions(&self.arena, value.id, symbol));
                    if law.variables.iter().any(|bound| is_used(bound.variable.symbol))
                        || !(self.scope.is_open() || law.is_anonymous())
                    {
                        return Ok((Over::Law(law), values));
                    }
                    if !self.scope.is_open() {
                        return self.over_evident_variable(&law, values, span);
                    }
                }
                Err(fault)
                    if fault.kind == FaultKind::Shape
                        || !(self.scope.is_open() || Name::of(sub).is_some()) =>
                {
                    return Err(fault);
                }
                Err(_) => {}
            }
        }
        let values = self.operands(operands, span)?;
        let (names, given) = if is_law { (&[][..], &[][..]) } else { split_condition(sub) };
        let mut averaging = Averaging {
            law: if is_law { syntax::print(sub) } else { String::new() },
            ..Averaging::default()
        };
        averaging.over.extend(self.sources(names));
        averaging.given.extend(self.sources(given).into_iter().chain(self.sources(condition)));
        self.calculus.subscripts.push((averaging.clone(), sub.to_vec()));
        Ok((Over::Random(averaging), values))
    }

    /// The variable of `E_{N(m, S)}[…]` is the one symbol of its shape that is no parameter.
    fn over_evident_variable(
        &mut self,
        law: &Law,
        values: Vec<Typed>,
        span: Span,
    ) -> Read<(Over, Vec<Typed>)> {
        let own = law.variables[0].variable.value(&mut self.arena);
        let (shape, parameters) = (self.shape(own), self.arena.symbols_in(&[law.density]));
        let used = self.arena.symbols_in(&values.iter().map(|value| value.id).collect::<Vec<_>>());
        let mut candidates = used.difference(&parameters).filter(|&&symbol| {
            let symbol = self.arena.symbol(symbol);
            symbol.family.is_empty()
                && (symbol.shape == shape
                    || (symbol.shape.is_column()
                        && !symbol.shape.is_scalar()
                        && !shape.is_scalar()))
        });
        let (Some(&symbol), None) = (candidates.next(), candidates.next()) else {
            return self
                .computed(Err("it does not say which symbol has the distribution".into()), span);
        };
        let key = self.arena.symbol(symbol).name.clone();
        self.choices.say(format!("the distribution under an expectation is that of `{key}`"));
        let bound = super::variable::Bound {
            variable: Variable::whole(symbol),
            power: None,
            local: None,
            key,
        };
        Ok((Over::Law(self.moved_to(law, &[bound], span)?), values))
    }

    fn operands(&mut self, operands: &[&[Node]], span: Span) -> Read<Vec<Typed>> {
        let read = |row: &&[Node]| {
            let value = self.inner(row, span)?;
            let id = if self.shape(value.id).is_scalar() {
                self.as_scalar(value, "")?
            } else {
                value.id
            };
            Ok(Typed::new(id, value.span))
        };
        operands.iter().map(read).collect()
    }

    /// What a subscript or a condition names. A value that is given, as in `X = x`, is part of the
    /// name.
    fn sources(&mut self, row: &[Node]) -> Vec<Source> {
        let source = |item: &[Node]| {
            let is_name = Name::of(item).is_some()
                && !item.iter().any(|node| {
                    matches!(node.kind, Kind::Separator(Separator::Relation(Sign::Equal)))
                });
            let value = is_name.then(|| self.expression(item).ok()).flatten();
            match value.and_then(|value| Variable::of(&self.arena, value.id)) {
                Some(Variable { symbol, indices, entry: None }) if indices.is_empty() => {
                    Source::Symbol(symbol)
                }
                _ => Source::Label(key_of(item)),
            }
        };
        rows::split(row, Separator::Comma).filter(|item| !item.is_empty()).map(source).collect()
    }

    fn average(&mut self, over: &Over, body: Id, span: Span) -> Read {
        match over {
            Over::Law(law) => self.expectation(law, body, span),
            Over::Random(averaging) => self.over_random(averaging, body, span),
        }
    }
}

fn has_comma(row: &[Node]) -> bool {
    row.iter().any(|node| rows::is_separator(node, Separator::Comma))
}
