//! Integrals: what they run over, and how each is computed.

use std::collections::BTreeSet;

use super::density::Density;
use super::integrand::integrand;
use super::variable::{Bound, key_of};
use crate::calculus::{Outcome, integral, mentions};
use crate::expr::{Domain, Function, Id, Op, Shape, SymbolId};
use crate::meaning::grammar::terms::{Cursor, taken};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name};
use crate::meaning::written::rows::{self, Call};
use crate::meaning::{Fault, FaultKind};
use crate::syntax::{Delimiter, Font, Kind, Mark, Node, Operator, Separator, Sign, Span};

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

pub(super) fn is_infinite(row: &[Node], sign: Operator) -> bool {
    match row {
        [only] => sign == Operator::Plus && rows::is_mark(only, Mark::Infinity),
        [first, last] => rows::operator(first) == Some(sign) && rows::is_mark(last, Mark::Infinity),
        _ => false,
    }
}

/// What follows `x =` or `x \in`, or else the whole row.
pub(super) fn after_relation(row: &[Node]) -> &[Node] {
    let is_relation = |node: &Node| {
        matches!(node.kind, Kind::Separator(Separator::Relation(Sign::Equal | Sign::In)))
    };
    row.rsplit(is_relation).next().unwrap_or(row)
}

pub(super) fn is_index_in(row: &[Node], name: &Name) -> bool {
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
        self.sifted(&bound, range, value, span)
            .unwrap_or_else(|| self.integrate(&bound, range, value, span))
    }

    fn range(&mut self, sign: &Node, variable: &[Node]) -> Read<Range> {
        let (_, sub, sup) = rows::unscripted(sign);
        let (sub, sup) = (after_relation(sub), after_relation(sup));
        if !sub.is_empty() && !sup.is_empty() {
            return self.limits(sub, sup).map(|(from, to)| Range::Between(from, to));
        }
        if let (Some(interval), 1, []) = (Call::at(sub), sub.len(), sup)
            && let [from, to] = interval.arguments()[..]
            && interval.delimiter != Delimiter::Curly
            && interval.sup.is_empty()
        {
            return self.limits(from, to).map(|(from, to)| Range::Between(from, to));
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
        let range = self.within_support(bound, range, body);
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
            .any(|id| matches!(self.arena.op(id), Op::Map(Function::Exp, _)));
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
            return Err(Fault { kind: FaultKind::Shape, ..fault });
        }
        Ok(())
    }

    /// An infinite limit is none.
    pub(super) fn limits(&mut self, from: &[Node], to: &[Node]) -> Read<(Option<Id>, Option<Id>)> {
        let mut limit = |row, sign| (!is_infinite(row, sign)).then(|| self.scalar(row)).transpose();
        Ok((limit(from, Operator::Minus)?, limit(to, Operator::Plus)?))
    }

    /// A named density is zero outside its support, so as a factor it cuts the whole line down to
    /// that.
    fn within_support(&mut self, bound: &Bound, range: Range, body: Id) -> Range {
        let is_real =
            bound.power.is_none() && bound.variable.domain(&mut self.arena) == Domain::Real;
        let variable = self.value_of_bound(bound);
        let is_line = range == Range::Between(None, None) || (range == Range::Whole && is_real);
        if !is_line || !self.arena.is_scalar(variable) {
            return range;
        }
        let mut factors = BTreeSet::from([body]);
        for id in self.arena.reachable(&[body]).into_iter().rev() {
            if factors.contains(&id) && matches!(self.arena.op(id), Op::Scale(..) | Op::Neg(_)) {
                factors.extend(self.arena.op(id).children());
            }
        }
        let is_own = |known: &&Density| known.at.id == variable && factors.contains(&known.value);
        let densities: Vec<_> = self.calculus.densities.iter().filter(is_own).cloned().collect();
        let mut supports = densities.iter().filter_map(|density| {
            match self.distribution_of(density).ok()?.support(&mut self.arena)? {
                Domain::Positive => Some(Range::Between(Some(self.arena.integer(0)), None)),
                Domain::Interval(low, high) => Some(Range::Between(Some(low), Some(high))),
                _ => None,
            }
        });
        let first = supports.next();
        first.filter(|&first| supports.all(|other| other == first)).unwrap_or(range)
    }
}

fn is_capital_of(capital: char, variable: &[Node]) -> bool {
    let letter =
        Head::spanning(variable).and_then(|head| head.stem.letter().map(|letter| letter.symbol));
    letter.is_some_and(|letter| letter.to_uppercase().eq([capital]))
}
