//! `O(h^2)`, `o(h)`, trailing dots and `\approx`: the sides agree up to the order shown.
//!
//! A remainder is read as an unknown. The small symbols are then scaled by a common factor, and the
//! sides are compared in the powers of that factor that no remainder reaches.

use crate::calculus::taylor::{Expansion, LENGTHS, Series};
use crate::calculus::{Outcome, Provided, formula, hidden_symbol, mentions};
use crate::expr::{Arena, Domain, Id, Op, Shape, SymbolId};
use crate::meaning::grammar::terms::Cursor;
use crate::meaning::names::entry::raised;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Name};
use crate::meaning::written::rows::{self, Call};
use crate::meaning::{Link, Side};
use crate::syntax::{Delimiter, Kind, Mark, Node, Operator, Row, Sign, Span};

/// Terms of an infinite sum that are written out, where it is compared by its series.
const WRITTEN_TERMS: i64 = 5;
const MOST_PATHS: usize = 3;
pub const INEXACT: &str = "an approximation has no exact meaning to check";

#[derive(Clone, Debug)]
pub struct Remainder {
    unknown: SymbolId,
    bound: Bound,
}

#[derive(Clone, Debug)]
enum Bound {
    Order {
        of: Id,
        is_little: bool,
    },
    /// The terms before the dots.
    After(Vec<Id>),
}

/// How values move as the common factor tends to zero.
#[derive(Clone, Debug, PartialEq)]
enum Path {
    ToZero(Vec<Id>),
    ToInfinity(Vec<Id>),
    To(Id, Id),
}

/// The argument of the `O(…)` or `o(…)` that the row starts with, and whether it is the latter.
fn order_at(row: &[Node]) -> Option<(Call<'_>, bool)> {
    let letter = Head::of(row.first()?)
        .filter(|it| it.is_bare() && !it.stem.is_heavy())?
        .stem
        .unaccented()?;
    let call =
        Call::at(&row[1..]).filter(|it| it.delimiter != Delimiter::Curly && it.sup.is_empty())?;
    (matches!(letter, 'O' | 'o') && !rows::has_separator(call.inside))
        .then_some((call, letter == 'o'))
}

/// The row without the `+ \cdots` that ends it.
fn before_dots(row: &[Node]) -> Option<&[Node]> {
    let (last, rest) = row.split_last()?;
    let kept = rest.iter().rposition(|node| !rows::is_sign(node))? + 1;
    (rows::is_mark(last, Mark::Dots) && kept < rest.len()).then_some(&rest[..kept])
}

/// Whether the row starts with an order of magnitude, or is the `+ \cdots` that ends a series.
pub fn is_remainder(tail: &[Node]) -> bool {
    order_at(tail).is_some()
        || matches!(tail, [sign, dots] if rows::is_sign(sign) && rows::is_mark(dots, Mark::Dots))
}

fn with_dots(row: &[Node]) -> Row {
    let span = Span::of(&row[row.len().saturating_sub(1)..]);
    [row, &[Kind::Operator(Operator::Plus), Kind::Mark(Mark::Dots)].map(|kind| Node { kind, span })]
        .concat()
}

/// `a \approx b` as `a = b + \cdots`.
pub fn as_series(link: &Link) -> Option<Link> {
    let right: Side = link.right.part(&with_dots(link.right.row()));
    (link.sign == Sign::Approximate && !link.right.row().is_empty()).then(|| Link {
        sign: Sign::Equal,
        right,
        ..link.clone()
    })
}

pub fn read(reader: &mut Reader, rest: Cursor) -> Option<Read> {
    let (call, is_little) = reader.order_at(rest)?;
    *rest = &rest[2..];
    Some(reader.order(&call, is_little, Shape::SCALAR))
}

impl Reader<'_> {
    fn order_at<'n>(&self, row: &'n [Node]) -> Option<(Call<'n>, bool)> {
        let stem = order_at(row).and_then(|_| Head::of(&row[0]))?.stem;
        let is_taken =
            self.scope.entries_of(&stem).next().is_some() || self.is_known(&Name::bare(stem));
        order_at(row).filter(|_| !is_taken && !self.sides().is_empty())
    }

    fn order(&mut self, call: &Call, is_little: bool, shape: Shape) -> Read {
        let of = self.inner(call.inside, call.span)?;
        let of = self.as_scalar(of, "an order of magnitude is of a scalar")?;
        let unknown = self.remainder(Bound::Order { of, is_little }, shape);
        Ok(self.arena.mul(of, unknown))
    }

    fn remainder(&mut self, bound: Bound, shape: Shape) -> Id {
        let unknown = hidden_symbol(&mut self.arena, Domain::Real, shape);
        self.calculus.remainders.push(Remainder { unknown, bound });
        self.arena.value_of(unknown)
    }

    /// The terms of a row that ends in a remainder, which takes the shape of their sum.
    pub fn terms_with_remainder(&mut self, row: &[Node]) -> Option<Read<Vec<Typed>>> {
        let (shown, order) = match row {
            [shown @ .., sign, _, _]
                if rows::is_sign(sign)
                    && !shown.is_empty()
                    && let Some(order) = self.order_at(&row[row.len() - 2..]) =>
            {
                (shown, Some(order))
            }
            _ => (before_dots(row).filter(|_| !self.sides().is_empty())?, None),
        };
        Some(self.terms(shown).and_then(|mut terms| {
            let shape = self.sum_of(&terms).map(|sum| self.shape(sum.id))?;
            let value = match order {
                Some((call, is_little)) => self.order(&call, is_little, shape)?,
                None => self.remainder(Bound::After(terms.iter().map(|it| it.id).collect()), shape),
            };
            terms.push(Typed::new(value, Span::of(&row[shown.len()..])));
            Ok(terms)
        }))
    }

    /// The first terms of an infinite sum that has no value as a whole, or stands beside a series.
    pub(super) fn written_out(
        &mut self,
        index: &Name,
        first: &[Node],
        rest: Cursor,
    ) -> Option<Read> {
        let (term, first) = (&rest[..rows::term_length(rest)], rows::whole_number(first)?);
        let is_alone = |row: &[Node]| matches!(row, [only] if rows::is_stem(only, &index.stem));
        let is_order =
            |node: &Node| Head::of(node).and_then(|it| raised(it.sup)).is_some_and(is_alone);
        let is_shifted = |node: &Node| {
            Head::of(node)
                .is_some_and(|it| rows::mentions(it.sub, &index.stem) && !is_alone(it.sub))
        };
        let is_wanted = rows::any(term, &mut |it| is_order(it)) || self.link_has(is_remainder);
        (is_wanted && !rows::any(term, &mut |it| is_shifted(it))).then_some(())?;
        let span = Span::of(term);
        let nth = |at| {
            let value = rows::Offset { from: None, by: at }.row(span);
            let own = Kind::Bracket(Delimiter::Round, rows::substitute(term, &index.stem, &value));
            [Kind::Operator(Operator::Plus), own].map(|kind| Node { kind, span })
        };
        let row: Row = (first..first + WRITTEN_TERMS).flat_map(nth).collect();
        *rest = &rest[term.len()..];
        self.modelled = true;
        Some(self.expression(&with_dots(&row)).map(|it| it.id))
    }

    /// Cuts both sides off where the first remainder starts, and tells whether there was one.
    pub fn finish_remainders(&mut self, sides: &mut [Id], is_approximate: bool) -> Read<bool> {
        let remainders = std::mem::take(&mut self.calculus.remainders);
        let arena = &mut self.arena;
        let Some(mut paths) = remainders.iter().map(|it| it.paths(arena)).find(|it| !it.is_empty())
        else {
            let reason = match remainders.first().map(|it| &it.bound) {
                None => return Ok(false),
                Some(_) if is_approximate => INEXACT,
                Some(Bound::After(_)) => "the dots follow no evident pattern",
                Some(Bound::Order { .. }) => {
                    "this order of magnitude is no power of something small or large"
                }
            };
            return Err(self.link_fault(reason.into()));
        };
        let is_lone_term = matches!(remainders.last(), Some(Remainder { bound: Bound::After(terms), .. }) if terms.len() == 1);
        if is_approximate && is_lone_term && arena.symbols_in(sides).len() > 2 {
            return Err(self.link_fault(INEXACT.into()));
        }
        let path =
            paths.swap_remove(self.choices.choose("small symbol", paths.len().min(MOST_PATHS)));
        let (cut, end) =
            cut(&mut self.arena, [sides[0], sides[1]], &remainders, &path).map_err(|reason| {
                self.link_fault(format!("derivcheck cannot compare the sides as series: {reason}"))
            })?;
        sides.copy_from_slice(&cut.map(|side| self.granted(side)));
        self.choices.say(format!(
            "the sides are compared below order {end}, as {}",
            path.words(&self.arena)
        ));
        if is_approximate && (is_lone_term || self.scope.is_open()) {
            self.doubt("an approximation need not agree to the order shown");
        }
        // What follows dots is not checked, so agreement is no proof.
        self.modelled |= remainders.iter().any(|it| matches!(it.bound, Bound::After(_)));
        Ok(true)
    }
}

impl Path {
    fn apply(&self, arena: &mut Arena, root: Id, factor: Id) -> Id {
        arena.rewrite(root, |arena, op| {
            let id = matches!(op, Op::Symbol(..) | Op::Size(_)).then(|| arena.make(op.clone()))?;
            match *self {
                Self::ToZero(ref values) if values.contains(&id) => Some(arena.mul(factor, id)),
                Self::ToInfinity(ref values) if values.contains(&id) => Some(arena.div(id, factor)),
                Self::To(value, centre) if value == id => {
                    Some(formula!(arena, add(centre, mul(factor, sub(value, centre)))))
                }
                _ => None,
            }
        })
    }

    /// The power of the common factor that a value starts with.
    fn order_of(&self, arena: &mut Arena, value: Id) -> Option<i64> {
        let small = hidden_symbol(arena, Domain::Positive, Shape::SCALAR);
        let factor = arena.value_of(small);
        let moved = self.apply(arena, value, factor);
        let series = Expansion::new(small, true, 3).of(arena, moved).ok()?;
        (!series.coefficients.is_empty()).then_some(series.low)
    }

    fn words(&self, arena: &Arena) -> String {
        let listed = |values: &[Id]| {
            values.iter().map(|&it| format!("`{}`", arena.show(it))).collect::<Vec<_>>().join(", ")
        };
        match self {
            Self::ToZero(values) => format!("{} → 0", listed(values)),
            Self::ToInfinity(values) => format!("{} → ∞", listed(values)),
            Self::To(value, centre) => format!("{} → {}", listed(&[*value]), listed(&[*centre])),
        }
    }
}

/// The symbols and sizes in the values, the scalars first.
fn variables(arena: &Arena, values: &[Id]) -> Vec<Id> {
    let is_variable = |&id: &Id| match arena.op(id) {
        Op::Symbol(symbol, indices) => indices.is_empty() && !arena.symbol(*symbol).hidden,
        op => matches!(op, Op::Size(_)),
    };
    let mut variables: Vec<Id> = arena.reachable(values).into_iter().filter(is_variable).collect();
    variables.sort_by_key(|&it| !arena.is_scalar(it));
    variables
}

/// For each `x - a` in the value, the path from `x` to `a`.
fn centres(arena: &mut Arena, value: Id) -> Vec<Path> {
    let centre = |id| {
        let Op::Add(own, shift) = *arena.op(id) else { return None };
        (variables(arena, &[own]) == [own] && !variables(arena, &[shift]).contains(&own))
            .then_some((own, shift))
    };
    let shifts: Vec<_> = arena.reachable(&[value]).into_iter().filter_map(centre).collect();
    shifts.into_iter().map(|(own, shift)| Path::To(own, arena.neg(shift))).collect()
}

impl Remainder {
    /// The paths on which it is smaller than what is shown, the likeliest first.
    fn paths(&self, arena: &mut Arena) -> Vec<Path> {
        match &self.bound {
            &Bound::Order { of, .. } => {
                let all = variables(arena, &[of]);
                let is_count = |&it: &Id| {
                    matches!(arena.op(it), Op::Size(_)) || ["n", "N"].contains(&&*arena.show(it))
                };
                let mut paths = vec![Path::ToZero(all.clone()), Path::ToInfinity(all.clone())];
                if !all.is_empty() && all.iter().all(is_count) {
                    return paths.split_off(1);
                }
                paths.splice(..0, centres(arena, of));
                paths.into_iter().find(|it| it.order_of(arena, of) > Some(0)).into_iter().collect()
            }
            Bound::After(terms) => {
                let (first, last) = (terms[0], terms[terms.len() - 1]);
                let each = variables(arena, &[last]).into_iter();
                let mut paths = centres(arena, last);
                paths.extend(each.clone().map(|it| Path::ToZero(vec![it])));
                paths.extend(
                    each.filter(|&it| arena.is_scalar(it)).map(|it| Path::ToInfinity(vec![it])),
                );
                let mut small = variables(arena, terms);
                small.retain(|&it| {
                    let orders: Vec<_> = terms
                        .iter()
                        .map(|&term| Path::ToZero(vec![it]).order_of(arena, term))
                        .collect();
                    orders[0] == Some(0) && orders.iter().any(|it| *it > Some(0))
                });
                paths.retain(|path| rises(arena, path, terms));
                let together = Path::ToZero(small.clone());
                let is_new = small.len() > 1
                    && together.order_of(arena, last) > together.order_of(arena, first);
                paths.truncate(MOST_PATHS - usize::from(is_new));
                paths.extend(is_new.then_some(together));
                paths
            }
        }
    }
}

/// Whether the last term is of the highest order, and no other is.
fn rises(arena: &mut Arena, path: &Path, terms: &[Id]) -> bool {
    let orders = terms.iter().map(|&term| path.order_of(arena, term)).collect::<Option<Vec<_>>>();
    match orders.as_deref() {
        Some([only]) => *only > 0,
        Some([earlier @ .., last]) => earlier.iter().all(|it| it < last),
        _ => false,
    }
}

/// The sides without the orders that a remainder reaches, and the first such order.
fn cut(
    arena: &mut Arena,
    sides: [Id; 2],
    remainders: &[Remainder],
    path: &Path,
) -> Outcome<([Provided; 2], i64)> {
    let small = hidden_symbol(arena, Domain::Positive, Shape::SCALAR);
    let factor = arena.value_of(small);
    let mut sides = sides.map(|side| path.apply(arena, side, factor));
    let last_orders = |it: &Remainder| match &it.bound {
        Bound::After(terms) => {
            terms.iter().rev().take(2).map(|&term| path.order_of(arena, term)).collect()
        }
        Bound::Order { .. } => Some(Vec::new()),
    };
    let shown = remainders
        .iter()
        .map(last_orders)
        .collect::<Option<Vec<Vec<i64>>>>()
        .ok_or("a term has no order")?;
    let highest = shown.iter().flatten().copied().max().unwrap_or(0);
    for (remainder, orders) in remainders.iter().zip(shown) {
        // An odd series goes on at the next odd order, if another one shows the order between.
        let power = match (&remainder.bound, &orders[..]) {
            (Bound::Order { is_little, .. }, _) => i64::from(*is_little),
            (_, [last, before]) => (last + (last - before).max(1)).min(highest + 1),
            (_, orders) => orders[0] + 1,
        };
        let (unknown, scale) = (arena.value_of(remainder.unknown), arena.powi(factor, power));
        let scaled = arena.mul(scale, unknown);
        sides = sides.map(|side| arena.substitute_node(side, unknown, scaled));
    }
    let reached = |arena: &Arena, series: &Series| {
        let is_unknown = |&it: &Id| remainders.iter().any(|own| mentions(arena, it, own.unknown));
        series.coefficients.iter().position(is_unknown).map(|at| series.low + at as i64)
    };
    for length in LENGTHS {
        let mut expansion = Expansion::new(small, true, length);
        let (left, right) = (expansion.of(arena, sides[0])?, expansion.of(arena, sides[1])?);
        let ends = [reached(arena, &left), reached(arena, &right)];
        let Some(end) =
            ends.into_iter().flatten().min().filter(|&end| end <= left.end().min(right.end()))
        else {
            continue;
        };
        let are_orders = remainders.iter().all(|it| matches!(it.bound, Bound::Order { .. }));
        let has_own = remainders.iter().any(|it| mentions(arena, sides[1], it.unknown));
        if are_orders && has_own && ends[1] != Some(end) {
            return Err("the left side's remainder is coarser than the right side's".into());
        }
        let cut = [left, right].map(|series| {
            let head = series.head(arena, end);
            expansion.provide(head)
        });
        return Ok((cut, end));
    }
    Err(format!("the order shown is past the limit of {} terms", LENGTHS[LENGTHS.len() - 1]))
}
