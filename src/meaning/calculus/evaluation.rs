//! Values at a point or between limits, `f|_{x = a}` and `[F]_a^b`, and indefinite integrals.

use super::integral::{after_relation, is_infinite};
use super::integrand::{differential_at, integrand};
use super::moment::Moment;
use super::quotient::{quotient_at, starts_derivative};
use super::variable::{Bound, locals_of};
use super::{bracketed, each_tail};
use crate::calculus::limit::{Target, limit};
use crate::calculus::{Variable, gradient, integral, mentions};
use crate::expr::{Function, Id, Op, Shape};
use crate::meaning::Link;
use crate::meaning::grammar::constant::is_constant_word;
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, placed_at};
use crate::syntax::{Delimiter, Kind, Mark, Node, Operator, Row, Separator, Sign, Span};

fn is_evaluation_bar(node: &Node) -> bool {
    matches!(rows::unscripted(node), (Kind::Separator(Separator::Bar), [_, ..], _))
}

/// The `x` of `x = a`.
fn assigned_name(row: &[Node]) -> Option<&[Node]> {
    let is_equal = |node: &Node| rows::is_separator(node, Separator::Relation(Sign::Equal));
    Some(&row[..row.iter().position(is_equal)?])
}

/// Whether the script can be a limit, and neither an index nor a power.
fn is_plainly_a_limit(sub: &[Node], sup: &[Node]) -> bool {
    rows::whole_number(sub) == Some(0) || rows::is_sign(&sub[0]) || is_infinite(sup, Operator::Plus)
}

/// The variable of the row's first derivative.
fn differentiated_by(row: &[Node]) -> Option<Row> {
    let mut variable = None;
    each_tail(row, &mut |tail| {
        let subscript = Some(rows::unscripted(&tail[0]).1)
            .filter(|sub| starts_derivative(&tail[0]) && !sub.is_empty());
        let written = quotient_at(tail).and_then(|(mut quotient, _)| quotient.variables.pop());
        variable = variable.take().or(written).or(subscript.map(<[Node]>::to_vec));
    });
    variable
}

/// The integrand and variable of a side that is one integral without limits.
fn indefinite(side: &[Node]) -> Option<(Row, Row)> {
    let (sign, mut rest) = side.split_first()?;
    matches!(sign.kind, Kind::Mark(Mark::Integral)).then_some(())?;
    let (body, mut variables) = integrand(&mut rest, 1)?;
    let variable = variables.pop()?;
    (rest.is_empty() && variables.is_empty()).then_some((body, variable))
}

impl Reader<'_> {
    /// The row with each bar of evaluation joined to what it applies to, and `∫ ⋯ ∫` as one sign.
    pub fn with_calculus_grouped(&mut self, row: &[Node]) -> Option<Row> {
        let is_run = |nodes: &[Node]| {
            nodes
                .iter()
                .zip([Mark::Integral, Mark::Dots, Mark::Integral])
                .all(|(node, mark)| rows::is_mark(node, mark))
        };
        if let Some(at) = row.windows(3).position(is_run) {
            let row = [&row[..at], &row[at + 2..]].concat();
            return Some(self.with_one_differential(&row).unwrap_or(row));
        }
        row.iter().skip(1).any(is_evaluation_bar).then_some(())?;
        let mut grouped = Row::new();
        for node in row {
            match &node.kind {
                Kind::Scripted { base, sub, sup }
                    if is_evaluation_bar(node) && !grouped.is_empty() =>
                {
                    let start = self.reach_of_bar(&grouped);
                    let mut inside = grouped.split_off(start);
                    inside.push((**base).clone());
                    let span = Span::of(&inside).join(node.span);
                    let base = Box::new(Node { kind: Kind::Group(inside), span });
                    let kind = Kind::Scripted { base, sub: sub.clone(), sup: sup.clone() };
                    grouped.push(Node { kind, span });
                }
                _ => grouped.push(node.clone()),
            }
        }
        Some(grouped)
    }

    /// Where what stands before a bar starts: at its last derivative, its last term, or its
    /// beginning.
    fn reach_of_bar(&mut self, before: &[Node]) -> usize {
        let term = before.len() - rows::terms(before).last().map_or(0, <[Node]>::len);
        let term = term + usize::from(term > 0);
        let derivative = (term..before.len()).rfind(|&at| starts_derivative(&before[at]));
        let mut starts = Vec::new();
        for start in [(derivative, "derivative"), (Some(term), "term"), (Some(0), "whole sum")] {
            if let (Some(at), what) = start
                && starts.iter().all(|&(known, _)| known != at)
            {
                starts.push((at, what));
            }
        }
        if starts.len() == 1 {
            return 0;
        }
        let (start, what) = starts[self.choices.choose("reach of a bar", 3).min(starts.len() - 1)];
        self.choices.say(format!("a bar evaluates the {what} before it"));
        start
    }

    pub(super) fn evaluation(&mut self, rest: Cursor) -> Option<Read> {
        let (node, (kind, sub, sup)) = (&rest[0], rows::unscripted(&rest[0]));
        let inside = match kind {
            _ if sub.is_empty() => return None,
            Kind::Group(row) if rows::is_separator(row.last()?, Separator::Bar) => {
                &row[..row.len() - 1]
            }
            Kind::Bracket(Delimiter::Square | Delimiter::Round, row)
                if !rows::has_separator(row) =>
            {
                let is_between = !sup.is_empty()
                    && (is_plainly_a_limit(sub, sup)
                        || (matches!(kind, Kind::Bracket(Delimiter::Square, _))
                            && self.integrated_in(row).is_some_and(|name| {
                                Name::of(&name).is_some_and(|name| !name.stem.is_heavy())
                            })));
                (is_between || assigned_name(sub).is_some()).then_some(&row[..])?
            }
            _ => return None,
        };
        *rest = &rest[1..];
        Some(self.evaluate(inside, sub, sup, node.span))
    }

    /// The variable of one of the chain's integrals that the row mentions.
    fn integrated_in(&self, row: &[Node]) -> Option<Row> {
        let mut found = None;
        for side in self.calculus.sides.iter().chain(&self.calculus.head) {
            let has_integral =
                rows::any(side.row(), &mut |node| rows::is_mark(node, Mark::Integral));
            each_tail(side.row(), &mut |tail| {
                let variable = differential_at(tail).map(|(variable, _)| variable).filter(|name| {
                    has_integral
                        && Name::of(name).is_some_and(|name| rows::mentions(row, &name.stem))
                });
                found = found.take().or(variable);
            });
        }
        found
    }

    fn evaluate(&mut self, inside: &[Node], sub: &[Node], sup: &[Node], span: Span) -> Read {
        let places: Vec<_> = rows::split(sub, Separator::Comma).collect();
        let mut bounds = Vec::new();
        for place in &places {
            let written = assigned_name(place).or_else(|| assigned_name(sup)).map(<[Node]>::to_vec);
            let evident = || differentiated_by(inside).or_else(|| self.integrated_in(inside));
            let Some(name) = written.or_else(evident) else {
                return self.computed(Err("it does not say which symbol is set".into()), span);
            };
            bounds.push(self.bound(&name, Shape::SCALAR)?);
        }
        let body = self.with_locals(locals_of(&bounds), |reader| reader.inner(inside, span))?.id;
        let is_transposed =
            matches!(sup, [only] if rows::is_transpose(only)) && !self.arena.is_scalar(body);
        if let ([bound], false) = (&bounds[..], sup.is_empty() || is_transposed) {
            return self.between_limits(bound, body, [sub, sup].map(after_relation), span);
        }
        // All symbols are taken out before any is set, so that `x = y, y = x` swaps them.
        let (mut value, mut points) = (body, Vec::new());
        for (bound, place) in bounds.iter().zip(places) {
            let symbol;
            (symbol, value) = self.isolate(bound, value);
            points.push((symbol, after_relation(place)));
        }
        for (symbol, point) in points {
            let (own, point) =
                (Typed::new(self.arena.value_of(symbol), span), self.inner(point, span)?);
            let (_, point) =
                self.conform(own, point, "a variable and its value differ in shape")?;
            value = self.arena.substitute_symbol(value, symbol, point);
        }
        self.superscript(Typed::new(value, span), sup)
    }

    /// A limit at infinity is reached by integrating the derivative, which also tells if it exists.
    /// That would miss a jump, such as that of `\arctan(1/x)`, so what may have one goes by its series.
    fn between_limits(
        &mut self,
        bound: &Bound,
        body: Id,
        [sub, sup]: [&[Node]; 2],
        span: Span,
    ) -> Read {
        let variable = Typed::new(self.value_of_bound(bound), span);
        self.as_scalar(variable, "limits need a scalar variable")?;
        let (from, to) = self.limits(sub, sup)?;
        let (symbol, body) = self.isolate(bound, body);
        let arena = &mut self.arena;
        if let (Some(from), Some(to)) = (from, to) {
            let [lower, upper] = [from, to].map(|end| arena.substitute_symbol(body, symbol, end));
            return Ok(arena.sub(upper, lower));
        }
        let may_jump = |id| {
            let is_branched = match *arena.op(id) {
                Op::Map(Function::Abs | Function::Sign | Function::Atan, _) | Op::Routine(..) => {
                    true
                }
                Op::Map(Function::Ln, of) => arena.is_complex(of),
                Op::Power(of, exponent) => {
                    arena.as_number(exponent).is_some_and(|it| !it.is_int()) && arena.is_complex(of)
                }
                _ => false,
            };
            is_branched && mentions(arena, id, symbol)
        };
        if arena.reachable(&[body]).into_iter().any(may_jump) {
            let mut at = |end: Option<Id>, sign| match end {
                Some(end) => Ok(self.arena.substitute_symbol(body, symbol, end)),
                None => {
                    let target = Target { point: None, sign: Some(sign) };
                    let value = limit(&mut self.arena, body, symbol, target);
                    self.computed(value, span).map(|value| self.granted(value))
                }
            };
            let (lower, upper) = (at(from, -1)?, at(to, 1)?);
            return Ok(self.arena.sub(upper, lower));
        }
        let change = gradient(arena, body, &Variable::whole(symbol))
            .and_then(|rate| integral::between(arena, symbol, from, to, rate));
        self.computed(change, span)
    }

    /// For `∫ f dx = F + C`, the link `f = dF/dx`.
    pub(super) fn differentiated(&mut self, link: &Link) -> Option<Link> {
        let (body, variable) = indefinite(link.left.row()).filter(|_| link.sign == Sign::Equal)?;
        let [primitive @ .., plus, last] = link.right.row() else { return None };
        let (name, constant) = (Name::of(&variable)?, Name::of(std::slice::from_ref(last))?);
        let is_constant = match &constant.stem {
            Stem::Word(word) => is_constant_word(word),
            stem => {
                stem.light() == Some('C')
                    && !self.is_known(&constant)
                    && !rows::mentions(primitive, stem)
            }
        };
        let binds = |node: &Node| {
            rows::is_mark(node, Mark::Integral)
                || Head::of(node).is_some_and(|head| Moment::named(&head.stem).is_some())
        };
        if !is_constant
            || rows::operator(plus) != Some(Operator::Plus)
            || !rows::mentions(primitive, &name.stem)
            || rows::any(primitive, &mut { binds })
        {
            return None;
        }
        self.choices.say("an indefinite integral is checked by its derivative".into());
        let span = Span::of(primitive);
        let partial = Node { kind: Kind::Mark(Mark::Partial), span };
        let below = [vec![partial.clone()], placed_at(&variable, span)].concat();
        let rate =
            Node { kind: Kind::Fraction(vec![partial, bracketed(primitive, span)], below), span };
        Some(Link { left: link.left.part(&body), right: link.right.part(&[rate]), ..link.clone() })
    }

    /// The row with `dx` for `dx_1 \cdots dx_n`, if those are all the entries of a declared vector.
    fn with_one_differential(&mut self, row: &[Node]) -> Option<Row> {
        let dots = row.iter().position(|node| rows::is_mark(node, Mark::Dots))?;
        let start = dots.checked_sub(2)?;
        let ((first, 2), (last, 2)) =
            (differential_at(&row[start..])?, differential_at(&row[dots + 1..])?)
        else {
            return None;
        };
        let (first, last) = (Head::spanning(&first)?, Head::spanning(&last)?);
        let is_declared = |stem: &Stem| self.scope.has_value(&Name::bare(stem.clone()));
        let vector = [first.stem.containers().into_iter().find(is_declared)?.node(first.span)];
        let (value, count) = (self.expression(&vector).ok()?, self.limit(last.sub).ok()?);
        let is_whole = first.stem == last.stem
            && rows::whole_number(first.sub) == Some(1)
            && self.arena.as_dim(count) == Some(self.shape(value.id).rows);
        is_whole.then(|| [&row[..=start], &vector, &row[dots + 3..]].concat())
    }
}
