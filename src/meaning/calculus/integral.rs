//! Integrals, infinite sums, and sums over all the values of a variable.

use super::probability::has_argument;
use super::variable::{Bound, key_of, locals_of};
use crate::calculus::{Outcome, integral, mentions};
use crate::expr::{Domain, Id, Op, Shape, SymbolId};
use crate::meaning::FaultKind;
use crate::meaning::grammar::terms::{Cursor, taken};
use crate::meaning::reader::{Local, Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows;
use crate::syntax::{Font, Kind, Mark, Node, Operator, Row, Separator, Sign, Span};

/// What a variable runs over.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range {
    /// All the values of its kind.
    Whole,
    /// All the values of its kind, which must be finitely many.
    Points,
    /// A missing limit is infinite.
    Between(Option<Id>, Option<Id>),
}

/// The variable of the differential that the row starts with, and its count of nodes.
fn differential_at(row: &[Node]) -> Option<(Row, usize)> {
    let head = Head::of(row.first()?)?;
    if let Stem::Word(word) = &head.stem
        && let ['d', letter] = word.chars().collect::<Vec<_>>()[..]
    {
        return head.is_bare().then(|| (vec![Stem::plain(letter).node(head.span)], 1));
    }
    let is_name = |node: &&Node| Head::of(node).is_some_and(|name| name.stem.letter().is_some());
    let variable = row.get(1).filter(is_name)?;
    (head.stem.light() == Some('d') && head.sub.is_empty()).then(|| (vec![variable.clone()], 2))
}

/// Takes all the differentials that the row starts with.
fn differentials(rest: Cursor) -> Vec<Row> {
    let mut variables = Vec::new();
    while let Some((variable, length)) = differential_at(rest) {
        variables.push(variable);
        *rest = &rest[length..];
    }
    variables
}

/// Where the differential of the enclosing integral stands. One that ends its term is preferred,
/// since `d` may also be a factor.
fn closing_differential(row: &[Node]) -> Option<usize> {
    let find = |must_end: bool| {
        let mut open = 0_usize;
        (0..row.len()).find(|&at| {
            open += usize::from(rows::is_mark(&row[at], Mark::Integral));
            let Some((_, length)) = differential_at(&row[at..]) else { return false };
            let after = &row[at + length..];
            let ends = after.first().is_none_or(|next| rows::operator(next).is_some());
            let is_upright = Head::of(&row[at]).and_then(|d| d.stem.letter().map(|d| d.font))
                != Some(Font::Plain);
            if must_end && !ends && !is_upright && open == 0 && differential_at(after).is_none() {
                return false;
            }
            open.checked_sub(1).map(|inner| open = inner).is_none()
        })
    };
    let next_integral = (1..row.len()).find(|&at| rows::is_mark(&row[at], Mark::Integral));
    let first = find(false)?;
    find(true)
        .filter(|&at| next_integral.is_none_or(|next| next < first || at < next))
        .or(Some(first))
}

/// Takes an integrand and its differentials, innermost first, off the row after the integral signs.
fn integrand(rest: Cursor, signs: usize) -> Option<(Row, Vec<Row>)> {
    let row = *rest;
    let mut variables = differentials(rest);
    if !variables.is_empty() {
        let is_bare = rest.first().is_none_or(rows::is_sign);
        let body = if is_bare {
            vec![rows::number(1, Span::of(row))]
        } else {
            rest.split_off(..rows::term_length(rest))?.to_vec()
        };
        variables.reverse();
        return Some((body, variables));
    }
    let term = &row[..rows::term_length(row)];
    let end = closing_differential(row);
    if end.is_none_or(|end| end >= term.len())
        && let Some((body, variables)) = in_numerator(term)
    {
        *rest = &row[term.len()..];
        return Some((body, variables));
    }
    let end = end?;
    *rest = &row[end..];
    let variables = differentials(rest);
    // Signs without a differential here close further on, as in `∫∫ f dx g dy`.
    let is_whole = variables.len() >= signs
        && !rest.first().is_some_and(|node| rows::is_mark(node, Mark::Dots));
    is_whole.then(|| (row[..end].to_vec(), variables))
}

/// `\int \frac{x\,dx}{1 + x^2}`.
fn in_numerator(term: &[Node]) -> Option<(Row, Vec<Row>)> {
    term.iter().enumerate().find_map(|(at, node)| {
        let Kind::Fraction(above, below) = &node.kind else { return None };
        let start = closing_differential(above).filter(|_| !super::is_derivative(node))?;
        let mut after = &above[start..];
        let variables = differentials(&mut after);
        let above =
            if start == 0 { vec![rows::number(1, node.span)] } else { above[..start].to_vec() };
        let mut body = term.to_vec();
        body[at].kind = Kind::Fraction(above, below.clone());
        after.is_empty().then_some((body, variables))
    })
}

fn is_infinite(row: &[Node], sign: Operator) -> bool {
    match row {
        [only] => sign == Operator::Plus && rows::is_mark(only, Mark::Infinity),
        [first, last] => rows::operator(first) == Some(sign) && rows::is_mark(last, Mark::Infinity),
        _ => false,
    }
}

/// What follows `x =` or `x \in`, or else the whole row.
fn after_relation(row: &[Node]) -> &[Node] {
    let is_relation = |node: &Node| {
        matches!(node.kind, Kind::Separator(Separator::Relation(Sign::Equal | Sign::In)))
    };
    row.rsplit(is_relation).next().unwrap_or(row)
}

fn is_index_in(row: &[Node], name: &Name) -> bool {
    rows::any(row, &mut |node| {
        Head::of(node)
            .is_some_and(|head| !head.stem.is_probability() && rows::mentions(head.sub, &name.stem))
    })
}

impl Reader<'_> {
    pub(super) fn integral(&mut self, rest: Cursor) -> Read {
        let start = *rest;
        let count = start.iter().take_while(|node| rows::is_mark(node, Mark::Integral)).count();
        let parse = |signs: usize| {
            let mut after = &start[signs..];
            integrand(&mut after, signs).map(|(body, variables)| (signs, body, variables, after))
        };
        let Some((signs, body, variables, after)) = parse(count).or_else(|| parse(1)) else {
            let message = format!(
                "{} has no differential that derivcheck can find",
                self.quote(start[0].span)
            );
            return Err(self.unsupported(start[0].span, message));
        };
        *rest = after;
        let span = taken(start, rest);
        // `\iint_A` and a lone sign give one range for all.
        let sign_of = |at: usize| &start[signs - 1 - at.min(signs - 1)];
        let nested: Vec<_> =
            variables.iter().enumerate().map(|(at, row)| (row.as_slice(), sign_of(at))).collect();
        self.nest_integrals(&nested, &body, span)
    }

    /// The last of `nested` is the outermost, and the others' limits may use it.
    fn nest_integrals(&mut self, nested: &[(&[Node], &Node)], body: &[Node], span: Span) -> Read {
        let Some((&(variable, sign), inner)) = nested.split_last() else {
            return Ok(self.inner(body, span)?.id);
        };
        if self.scope.is_open()
            && Name::of(variable)
                .is_some_and(|name| name.sub.is_empty() && is_index_in(body, &name))
        {
            return self.computed(Err("its variable is also a subscript".into()), span);
        }
        let range = self.range(sign, variable)?;
        let bound = self.bound(variable, Shape::SCALAR)?;
        let value = self.with_locals(bound.local.clone(), |reader| {
            reader.nested(span, |reader| reader.nest_integrals(inner, body, span))
        })?;
        if matches!(range, Range::Between(Some(_), _) | Range::Between(_, Some(_))) {
            let written = Typed::new(self.value_of_bound(&bound), Span::of(variable));
            self.as_scalar(written, "an integral with limits needs a scalar variable")?;
        }
        self.integrate(&bound, range, value, span)
    }

    fn range(&mut self, sign: &Node, variable: &[Node]) -> Read<Range> {
        let (_, sub, sup) = rows::unscripted(sign);
        let (sub, sup) = (after_relation(sub), after_relation(sup));
        if !sub.is_empty() && !sup.is_empty() {
            let from =
                if is_infinite(sub, Operator::Minus) { None } else { Some(self.scalar(sub)?) };
            let to = if is_infinite(sup, Operator::Plus) { None } else { Some(self.scalar(sup)?) };
            return Ok(Range::Between(from, to));
        }
        let set = Head::spanning(sub).filter(|_| sup.is_empty());
        let letter = set.as_ref().and_then(|set| set.stem.letter());
        match (letter, &set) {
            _ if sub.is_empty() && sup.is_empty() => Ok(Range::Whole),
            _ if sup.is_empty() && key_of(sub) == key_of(variable) => Ok(Range::Whole),
            (Some(letter), Some(set))
                if letter.symbol == 'R' && letter.font == Font::DoubleStruck =>
            {
                let is_half = set
                    .sub
                    .iter()
                    .chain(set.sup)
                    .any(|node| rows::operator(node) == Some(Operator::Plus));
                match set.sub {
                    _ if is_half && set.sub.len() + set.sup.len() == 1 => {
                        Ok(Range::Between(Some(self.arena.integer(0)), None))
                    }
                    [] => Ok(Range::Between(None, None)),
                    _ => Err(self.unreadable(sign.span)),
                }
            }
            // The capital of the variable's own letter names the set of all its values.
            (Some(letter), Some(set))
                if set.is_bare() && is_capital_of(letter.symbol, variable) =>
            {
                Ok(Range::Whole)
            }
            _ => Err(self.unsupported(
                sign.span,
                format!("derivcheck cannot tell what {} runs over", self.quote(sign.span)),
            )),
        }
    }

    pub(super) fn integrate(&mut self, bound: &Bound, range: Range, body: Id, span: Span) -> Read {
        let body = if self.shape(body).is_scalar() {
            self.as_scalar(Typed::new(body, span), "")?
        } else {
            body
        };
        if self.calculus.worlds.averages_only(&self.arena, body, bound.variable.symbol) {
            return self.computed(Err("its variable also stands in an expectation".into()), span);
        }
        let (symbol, body) = self.isolate(bound, body);
        let is_bounded = matches!(range, Range::Between(Some(_), Some(_)));
        if self.scope.is_open()
            && !mentions(&self.arena, body, symbol)
            && !self.arena.symbols_in(&[body]).is_empty()
        {
            return self.computed(
                Err("the integrand does not show how it depends on the variable".into()),
                span,
            );
        }
        if self.calculus.joint.has_density_of(&self.arena, body, symbol) {
            if self.is_support(range, symbol) {
                self.calculus.needs_points = true;
                return Ok(self.on_points(&bound.key, symbol, body));
            }
            self.doubt("an undefined density is integrated over a part of its values");
        }
        let is_opaque = self.has_function_of(body, symbol);
        let is_damped = self
            .arena
            .reachable(&[body])
            .into_iter()
            .any(|id| matches!(self.arena.op(id), Op::Map(crate::expr::Function::Exp, _)));
        let exact = match self.exactly(symbol, range, body) {
            Ok(_) if is_opaque && !is_bounded && !is_damped && range != Range::Points => {
                Err("it is of an arbitrary function".into())
            }
            outcome => outcome,
        };
        if self.scope.is_open() && self.choices.other("integrals on points") {
            self.calculus.prefers_points = true;
        }
        match exact {
            Ok(value) if !self.calculus.prefers_points => return Ok(value),
            Ok(_) => {}
            Err(reason) if self.scope.is_open() || is_opaque => {
                self.calculus.needs_points = true;
                self.doubt(format!("derivcheck cannot compute {}: {reason}", self.quote(span)));
            }
            failure => return self.computed(failure, span),
        }
        self.choices.say(
            "an integral that is not computed converges, and is linear in its integrand".into(),
        );
        let key = if let Range::Between(from, to) = range {
            format!("{} {from:?} {to:?}", bound.key)
        } else {
            bound.key.clone()
        };
        Ok(self.on_points(&key, symbol, body))
    }

    fn exactly(&mut self, symbol: SymbolId, range: Range, body: Id) -> Outcome<Id> {
        let arena = &mut self.arena;
        match (range, arena.symbol(symbol).domain) {
            (Range::Points, domain @ Domain::Integer(..)) | (Range::Whole, domain) => {
                integral::over_domain(arena, symbol, domain, body)
            }
            (Range::Points, _) => Err("its variable is not declared as an integer".into()),
            (Range::Between(None, None), _) => {
                integral::over_domain(arena, symbol, Domain::Real, body)
            }
            (Range::Between(from, to), _) => integral::between(arena, symbol, from, to, body),
        }
    }

    pub(super) fn on_points(&mut self, key: &str, symbol: SymbolId, body: Id) -> Id {
        self.modelled = true;
        let (domain, value) = (self.arena.symbol(symbol).domain, self.arena.value_of(symbol));
        let shape = self.shape(value);
        let slot = self.calculus.joint.slot(&mut self.arena, key, domain, shape);
        self.calculus.joint.total(&mut self.arena, slot, symbol, body)
    }

    /// In a document, the limits of a density's integral tell its support.
    fn is_support(&mut self, range: Range, symbol: SymbolId) -> bool {
        let Range::Between(from @ Some(_), to) = range else {
            return !matches!(range, Range::Between(None, Some(_)));
        };
        let (zero, one) = (Some(self.arena.integer(0)), Some(self.arena.integer(1)));
        match self.arena.symbol(symbol).domain {
            Domain::Interval(low, high) => (from, to) == (Some(low), Some(high)),
            Domain::Positive if to.is_none() => from == zero,
            _ if self.scope.is_open() && from == zero && (to.is_none() || to == one) => {
                self.choices
                    .say("the limits of an integral cover all of a density's values".into());
                true
            }
            _ => false,
        }
    }

    fn has_function_of(&self, body: Id, symbol: SymbolId) -> bool {
        let is_call = |&id: &Id| matches!(self.arena.op(id), Op::Apply(_));
        let calls: Vec<_> = self.arena.reachable(&[body]).into_iter().filter(is_call).collect();
        self.arena.symbols_in(&calls).contains(&symbol)
    }

    /// Taking every integral on points is a reading only where one of them needs that.
    pub(super) fn finish_integrals(&mut self) -> Read<()> {
        if self.calculus.prefers_points && !self.calculus.needs_points {
            let fault = self.link_fault("the integrals have exact values".into());
            return Err(crate::meaning::Fault { kind: FaultKind::Shape, ..fault });
        }
        Ok(())
    }

    /// `\sum_{k=0}^\infty`.
    pub(super) fn infinite_sum(&mut self, rest: Cursor) -> Option<Read> {
        let start = *rest;
        let (_, sub, sup) = rows::unscripted(&start[0]);
        let [index, first] =
            rows::split(sub, Separator::Relation(Sign::Equal)).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let name =
            Name::of(index).filter(|_| is_infinite(sup, Operator::Plus) && start.len() > 1)?;
        *rest = &rest[1..];
        Some(self.limit(first).and_then(|from| {
            // The bounds are never drawn from: they only mark the index as whole.
            let (symbol, local) = self.stand_in(name, Domain::Integer(from, from), Shape::SCALAR);
            let overrides = self.scope.has_value(&local.name);
            let body =
                self.with_locals([Local { overrides, ..local }], |reader| reader.term(rest))?;
            let sum = integral::series(&mut self.arena, symbol, from, body.id);
            self.computed(sum, taken(start, rest))
        }))
    }

    /// `\sum_z`, where `z` is the argument of a density and no index.
    pub(super) fn sum_over_values(&mut self, rest: Cursor) -> Option<Read> {
        let start = *rest;
        let (_, sub, sup) = rows::unscripted(&start[0]);
        let names = rows::split(sub, Separator::Relation(Sign::In)).next()?;
        let names: Vec<_> = rows::split(names, Separator::Comma).collect();
        let term = &start[1..][..rows::term_length(&start[1..])];
        let is_value = |row: &&[Node]| {
            let Some(name) = Name::of(row) else { return false };
            let is_indexed = name.sub.is_empty() && is_index_in(term, &name);
            !is_indexed
                && (has_argument(term, row)
                    || name.stem.is_heavy()
                    || self.is_declared_integer(&name))
        };
        if !sup.is_empty() || term.is_empty() || !names.iter().all(is_value) {
            return None;
        }
        *rest = &rest[1..];
        let mut read = || {
            let bounds =
                names.iter().map(|row| self.bound(row, Shape::SCALAR)).collect::<Read<Vec<_>>>()?;
            let body = self.with_locals(locals_of(&bounds), |reader| reader.term(rest))?;
            let span = taken(start, rest);
            bounds
                .iter()
                .try_fold(body.id, |body, bound| self.integrate(bound, Range::Points, body, span))
        };
        Some(read())
    }

    fn is_declared_integer(&self, name: &Name) -> bool {
        use crate::meaning::names::entry::Binding;
        self.scope.entries_of(&name.stem).any(|entry| {
            entry.name == *name && matches!(&entry.binding, Binding::Symbol(kind, _) if matches!(kind.values, crate::source::Values::Integer(..)))
        })
    }
}

fn is_capital_of(capital: char, variable: &[Node]) -> bool {
    let letter =
        Head::spanning(variable).and_then(|head| head.stem.letter().map(|letter| letter.symbol));
    letter.is_some_and(|letter| letter.to_uppercase().eq([capital]))
}
