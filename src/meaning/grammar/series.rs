//! `\sum` and `\prod`: their indices, their ranges and how far they reach.

use super::extremes::Extreme;
use super::ranges::Index;
use super::terms::Cursor;
use crate::expr::{Domain, Id, Op, Series, Shape, Symbol, VarId};
use crate::meaning::dialect;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name, Stem};
use crate::meaning::written::rows::{self, Call, relation};
use crate::syntax::{Mark, Node, Operator, Span};

/// Sums and products within each other.
const DEEPEST_SERIES: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fold {
    Sum,
    Product,
    Extreme(Extreme),
}

impl Reader<'_> {
    pub fn series(&mut self, rest: Cursor) -> Read {
        let operator = &rest[0];
        let (_, sub, sup) = rows::unscripted(operator);
        let sub = &crate::meaning::written::respelling::conditions(sub)[..];
        let fold = match Extreme::of(operator) {
            Some(extreme) => Fold::Extreme(extreme),
            None if rows::is_mark(operator, Mark::Sum) => Fold::Sum,
            None => Fold::Product,
        };
        *rest = &rest[1..];
        if rest.is_empty() {
            return Err(self.malformed(
                operator.span,
                format!("{} lacks an operand", self.quote(operator.span)),
            ));
        }
        let indices = if sub.is_empty() || rows::whole_number(sub).is_some() {
            let limit = |row| Some((row, 0)).filter(|(row, _): &(&[Node], _)| !row.is_empty());
            self.unwritten_index(rest)
                .map(|name| vec![Index { from: limit(sub), to: limit(sup), ..Index::new(name) }])
        } else {
            self.written_indices(sub, sup)
        };
        let Some(indices) = indices.filter(|indices| !indices.is_empty()) else {
            return Err(self.unsupported(
                operator.span,
                format!("derivcheck cannot tell what {} runs over", self.quote(operator.span)),
            ));
        };
        let length = match fold {
            Fold::Product => self.reach_of_product(&indices, rest),
            _ => self.reach_of_sum(&indices, rest),
        };
        let body = &rest[..length];
        *rest = &rest[length..];
        Ok(self.nest(&indices, fold, body, operator.span)?.id)
    }

    fn nest(&mut self, indices: &[Index], fold: Fold, body: &[Node], span: Span) -> Read<Typed> {
        let Some((index, inner)) = indices.split_first() else { return self.expression(body) };
        if self
            .ranged
            .iter()
            .filter(|ranged| !self.arena.free_vars(ranged.value).is_empty())
            .count()
            >= DEEPEST_SERIES
        {
            return Err(self.unsupported(
                span,
                format!("sums and products are nested past the limit of {DEEPEST_SERIES}"),
            ));
        }
        let from = self.inclusive(index.from)?.unwrap_or_else(|| self.arena.integer(1));
        let to = self.inclusive(index.to)?.unwrap_or_else(|| self.unknown_limit(&index.name));
        // `\prod_{t=T}^1` counts down.
        let falls = self.arena.as_integer(from).is_none()
            && matches!(index.to, Some((last, 0)) if matches!(rows::whole_number(last), Some(0 | 1)));
        let (from, to) = if falls { (to, from) } else { (from, to) };
        let except = index.except.map(|row| self.index(row)).transpose()?;
        let (var, ranged, body) =
            self.bind_ranged(&index.name, from, to, index.to.is_none(), |reader| {
                let bound = reader.locals[reader.locals.len() - 1].value;
                except.inspect(|&other| reader.share_range(bound, other));
                reader.nest(inner, fold, body, span)
            })?;
        let from = if index.from.is_some() { from } else { ranged.from };
        if !self.scope.is_open()
            && self.arena.as_dim(to).is_some_and(|dim| self.is_unknown(dim))
            && self.ranged.iter().all(|outer| !outer.inferred)
        {
            return Err(self.unsupported(
                span,
                format!(
                    "{} has no limits, and its index `{}` indexes nothing",
                    self.quote(span),
                    index.name
                ),
            ));
        }
        let term = match fold {
            Fold::Sum => body.id,
            Fold::Product => self.as_square(body, "a product needs scalars or square matrices")?,
            Fold::Extreme(_) if except.is_some() => return Err(self.unreadable(span)),
            Fold::Extreme(_) => self.as_scalar(body, "only scalars are ordered")?,
        };
        let term = match &index.among {
            Some(set) => self.among(set, fold, Series { var, from, to, body: term }, span)?,
            None => term,
        };
        let term = match (falls && !self.arena.is_scalar(term), except) {
            (false, _) => term,
            (true, None) => self.reversed(Series { var, from, to, body: term }),
            (true, Some(_)) => return Err(self.unreadable(span)),
        };
        let Some(except) = except else {
            return Ok(Typed::new(self.fold(fold, var, from, to, term), body.span));
        };
        // Two ranges, since the term may be undefined at the index that is left out.
        let one = self.arena.integer(1);
        let (below, above) = (self.arena.sub(except, one), self.arena.add(except, one));
        let (before, after) =
            (self.fold(fold, var, from, below, term), self.fold(fold, var, above, to, term));
        if !self.fits_range(except, from, to) {
            return Err(self.unsupported(
                span,
                format!("the index that {} leaves out may lie outside its range", self.quote(span)),
            ));
        }
        Ok(Typed::new(
            if fold == Fold::Sum {
                self.arena.add(before, after)
            } else {
                self.arena.mul(before, after)
            },
            body.span,
        ))
    }

    /// The body that counts only for members of a set, which each trial draws anew.
    fn among(&mut self, set: &Name, fold: Fold, series: Series, span: Span) -> Read {
        let arena = &mut self.arena;
        let (zero, one, index) = (arena.integer(0), arena.integer(1), arena.var(series.var));
        let key = Name { sup: format!("{}∋", set.sup), ..set.clone() };
        let members = *self.symbols.entry(key).or_insert_with(|| {
            let symbol = Symbol::new(set.to_string(), Domain::Integer(zero, one), Shape::SCALAR);
            arena.add_symbol(Symbol { family: vec![(series.from, series.to)], ..symbol })
        });
        let ends = [arena.symbol(members).family[0].1, series.to].map(|end| arena.as_dim(end));
        let is_alike = matches!(ends, [Some(a), Some(b)] if self.unify(a, b));
        if !is_alike
            || !(fold == Fold::Sum || (fold == Fold::Product && self.arena.is_scalar(series.body)))
        {
            return Err(self.unreadable(span));
        }
        self.confirm_only
            .get_or_insert_with(|| format!("the link does not hold for every set `{set}`"));
        let arena = &mut self.arena;
        let is_member = arena.make(Op::Symbol(members, vec![index]));
        let counted = arena.mul(is_member, series.body);
        let neutral = arena.sub(one, is_member);
        Ok(if fold == Fold::Sum { counted } else { arena.add(counted, neutral) })
    }

    /// The body that takes the same values in the opposite order.
    fn reversed(&mut self, Series { var, from, to, body }: Series) -> Id {
        let (ends, index) = (self.arena.add(from, to), self.arena.var(var));
        let mirrored = self.arena.sub(ends, index);
        self.arena.substitute_var(body, var, mirrored)
    }

    fn fold(&mut self, fold: Fold, var: VarId, from: Id, to: Id, term: Id) -> Id {
        match fold {
            Fold::Sum => self.arena.sum(var, from, to, term),
            Fold::Product => self.arena.product(var, from, to, term),
            Fold::Extreme(extreme) => {
                self.extreme_over(extreme, Series { var, from, to, body: term })
            }
        }
    }

    fn inclusive(&mut self, limit: Option<(&[Node], i64)>) -> Read<Option<Id>> {
        let Some((row, step)) = limit else { return Ok(None) };
        let (value, step) = (self.limit(row)?, self.arena.integer(step));
        Ok(Some(self.arena.add(value, step)))
    }

    /// The next term, and later ones up to the last in which an index is free.
    fn reach_of_sum(&mut self, indices: &[Index], rest: &[Node]) -> usize {
        let first = rows::term_length(rest);
        let (mut end, mut reach) = (first, first);
        for term in rows::terms(&rest[first..]) {
            end += term.len();
            if indices.iter().any(|index| self.is_free_in(&index.name.stem, term)) {
                reach = end;
            }
        }
        let means_more =
            self.scope.is_open() || indices.iter().any(|index| self.is_known(&index.name));
        if reach > first && means_more {
            let stops = self.choices.follows(&dialect::SUM_STOPS);
            return if stops { first } else { reach };
        }
        reach
    }

    /// The next term; but factors that follow a dot and are free of the index may be meant outside.
    fn reach_of_product(&mut self, indices: &[Index], rest: &[Node]) -> usize {
        let term = &rest[..rows::term_length(rest)];
        let uses_index =
            |row: &[Node]| indices.iter().any(|index| self.is_free_in(&index.name.stem, row));
        let rebinds = |node: &Node| {
            rows::is_mark(node, Mark::Product)
                && indices.iter().any(|index| binds(node, &index.name.stem))
        };
        let is_cut = |at: usize| {
            let is_marked = matches!(
                rows::operator(&term[at]),
                Some(Operator::Dot | Operator::Times | Operator::Slash)
            ) || rows::is_mark(&term[at], Mark::Product)
                || crate::meaning::calculus::starts_density(&term[at..]);
            let ends_factor = Call::at(&term[at - 1..]).is_some()
                || (Call::at(&term[at..]).is_none() && rows::operator(&term[at - 1]).is_none());
            (is_marked || (self.scope.is_open() && ends_factor))
                && uses_index(&term[..at])
                && !uses_index(&term[at..])
        };
        let Some(cut) = (1..term.len()).find(|&at| is_cut(at)) else { return term.len() };
        if term[cut..].iter().take(2).any(rebinds) {
            return cut;
        }
        let takes_all = self.choices.follows(&dialect::PRODUCT_GOES_ON);
        if takes_all { term.len() } else { cut }
    }

    /// Whether the letter stands in the row, other than as a declared label or under a sum of its own.
    fn is_free_in(&self, index: &Stem, row: &[Node]) -> bool {
        let outside = row.iter().take_while(|node| !binds(node, index));
        outside.into_iter().any(|node| {
            match Head::of(node).and_then(|head| self.scope.resolve(&head, None)) {
                Some((entry, fit)) if !rows::is_stem(node, index) => {
                    rows::mentions(fit.power, index)
                        || fit.indices.iter().any(|(_, row)| rows::mentions(row, index))
                        || entry.name == Name::bare(index.clone())
                }
                _ => {
                    rows::is_stem(node, index)
                        || node.rows().into_iter().any(|inner| self.is_free_in(index, inner))
                }
            }
        })
    }
}

/// Whether the node is a sum or product over this letter.
fn binds(node: &Node, index: &Stem) -> bool {
    let (_, sub, _) = rows::unscripted(node);
    let mut introduced = sub.iter().take_while(|part| relation(part).is_none());
    let is_between = sub.iter().filter_map(relation).count() > 1 && rows::mentions(sub, index);
    (rows::is_mark(node, Mark::Sum) || rows::is_mark(node, Mark::Product))
        && (sub.is_empty() || is_between || introduced.any(|part| rows::is_stem(part, index)))
}
