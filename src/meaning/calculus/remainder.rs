//! `O(h^2)`, `o(h)`, trailing dots and `\approx`: the sides agree up to the order shown.
//!
//! A remainder is read as an unknown. The small symbols are then scaled by a common factor, and the
//! sides are compared in the powers of that factor that no remainder reaches.

use super::limit;
use super::path::{self, MOST_PATHS, Path, variables};
use crate::calculus::exponentials::with_leaders_factored;
use crate::calculus::taylor::{Expansion, LENGTHS, Series};
use crate::calculus::{Outcome, Provided, Proviso, degree, hidden_symbol, mentions};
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
/// By custom these only tend to zero.
const SMALL_NAMES: [&str; 7] =
    ["h", "k", r"\epsilon", r"\varepsilon", r"\delta", r"\Delta", r"\eta"];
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
        let converges = (!self.link_has(is_remainder))
            .then(|| Proviso::Assumed("the series converges to its function".into()));
        let terms = self.expression(&with_dots(&row));
        Some(terms.map(|it| self.granted(Provided::new(it.id, converges))))
    }

    pub(super) fn has_remainder(&self, value: Id) -> bool {
        self.calculus.remainders.iter().any(|it| mentions(&self.arena, value, it.unknown))
    }

    /// The path that the text gives the remainders' variables, and whether it says so of this link.
    fn stated_path(
        &mut self,
        remainders: &[Remainder],
        sides: [Id; 2],
    ) -> Read<Option<(Path, bool)>> {
        let measures: Vec<_> = remainders.iter().map(Remainder::measure).collect();
        let own = Some(variables(&self.arena, &measures)).filter(|it| !it.is_empty());
        let own = own.unwrap_or_else(|| variables(&self.arena, &sides));
        let (approaches, arena) = (&self.scope.approaches, &self.arena);
        let stated = |id: Id| Some((id, approaches.iter().find(|it| it.is_of(&arena.show(id)))?));
        let stated: Vec<_> = own.into_iter().filter_map(stated).collect();
        let Some(&(_, first)) = stated.iter().min_by_key(|(_, it)| !it.is_binding) else {
            return Ok(None);
        };
        let alike = stated.iter().filter(|(_, it)| it.target.text() == first.target.text());
        let values: Vec<Id> = alike.map(|(id, _)| *id).collect();
        let target = self.within(&first.target, limit::target).ok().filter(|target| {
            let is_scalar = values.iter().all(|&it| self.arena.is_scalar(it));
            is_scalar || target.point.is_none_or(|point| self.arena.is_zero(point))
        });
        match target {
            None if first.is_binding => Err(self
                .link_fault(format!("derivcheck cannot read the limit `{}`", first.target.text()))),
            target => Ok(target.map(|target| (Path { values, target }, first.is_binding))),
        }
    }

    /// Where the link may be meant: as the text says, or else as the form of its remainder suggests.
    fn paths(&mut self, remainders: &[Remainder], sides: [Id; 2]) -> Read<Vec<Provided<Path>>> {
        let Some(last) = remainders.last() else { return Ok(Vec::new()) };
        let (stated, arena) = (self.stated_path(remainders, sides)?, &mut self.arena);
        let usual = remainders.iter().map(|it| it.paths(arena)).find(|it| !it.is_empty());
        let usual = usual.unwrap_or_default();
        // With no terms before it, nothing in the formula shows that the remainder is small.
        let unknown = arena.value_of(last.unknown);
        let is_bare =
            matches!(last.bound, Bound::Order { of, .. } if arena.mul(of, unknown) == sides[1]);
        let plain = |path| Provided::new(path, []);
        let Some((stated, is_binding)) = stated else {
            let growing =
                usual.first().filter(|_| is_bare).and_then(|it| growing(arena, it, sides[0]));
            let growing = growing.map(|path| {
                let assumed = Proviso::Assumed(path.words(arena));
                Provided::new(path, [assumed])
            });
            return Ok(usual.into_iter().map(plain).chain(growing).collect());
        };
        let has_meaning = remainders.iter().all(|it| it.has_meaning_on(arena, &stated));
        let agrees = |path: &Path| path.target.point == stated.target.point;
        if has_meaning && (is_binding || usual.iter().all(agrees)) {
            return Ok(vec![plain(stated)]);
        }
        let words = stated.words(arena);
        if is_binding && !usual.iter().any(agrees) {
            return Err(
                self.link_fault(format!("what the link leaves out is not small as {words}"))
            );
        }
        let is_open = is_bare && has_meaning;
        let offered = usual.into_iter().filter(|path| !is_binding || agrees(path)).map(|path| {
            let assumed = (!agrees(&path)).then(|| Proviso::Assumed(path.words(arena)));
            let doubt = is_open.then(|| Proviso::Doubted(format!("it may be meant as {words}")));
            Provided::new(path, assumed.into_iter().chain(doubt))
        });
        let offered: Vec<_> = offered.collect();
        Ok(offered.into_iter().chain(is_open.then(|| plain(stated))).collect())
    }

    /// Cuts both sides off where the first remainder starts, and tells whether there was one.
    pub fn finish_remainders(&mut self, sides: &mut [Id], is_approximate: bool) -> Read<bool> {
        let remainders = std::mem::take(&mut self.calculus.remainders);
        let mut paths = self.paths(&remainders, [sides[0], sides[1]])?;
        let arena = &mut self.arena;
        if paths.is_empty() {
            let reason = match remainders.first().map(|it| &it.bound) {
                None => return Ok(false),
                Some(_) if is_approximate => INEXACT,
                Some(Bound::After(_)) => "the dots follow no evident pattern",
                Some(Bound::Order { .. }) => {
                    "this order of magnitude is no power of something small or large"
                }
            };
            return Err(self.link_fault(reason.into()));
        }
        let is_lone_term = matches!(remainders.last(), Some(Remainder { bound: Bound::After(terms), .. }) if terms.len() == 1);
        if is_approximate && is_lone_term && arena.symbols_in(sides).len() > 2 {
            return Err(self.link_fault(INEXACT.into()));
        }
        let mut provisos = Vec::new();
        let choice = self.choices.choose("small symbol", paths.len().min(MOST_PATHS));
        let path = paths.swap_remove(choice).within(&mut provisos);
        let (left, right, end) = cut(&mut self.arena, [sides[0], sides[1]], &remainders, &path)
            .map_err(|reason| {
                self.link_fault(format!("derivcheck cannot compare the sides as series: {reason}"))
            })?;
        let is_uneven = |it: &Remainder| matches!(it.bound, Bound::Order { of, .. } if !path.is_even_in(&mut self.arena, of));
        if remainders.iter().any(is_uneven) {
            provisos.push(Proviso::Assumed(format!("{} at one rate", path.words(&self.arena))));
        }
        // The conditions go with one side alone, so that the trials see where they fail.
        let left = left.within(&mut provisos);
        sides.copy_from_slice(&[self.granted(Provided::new(left, provisos)), right]);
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

impl Remainder {
    /// The paths on which it is smaller than what is shown, the likeliest first.
    fn paths(&self, arena: &mut Arena) -> Vec<Path> {
        match &self.bound {
            Bound::Order { of, .. } => path::shrinking(arena, *of).into_iter().collect(),
            Bound::After(terms) => path::continuing(arena, terms),
        }
    }

    /// What tells its size.
    fn measure(&self) -> Id {
        match &self.bound {
            Bound::Order { of, .. } => *of,
            Bound::After(terms) => terms[terms.len() - 1],
        }
    }

    fn has_meaning_on(&self, arena: &mut Arena, path: &Path) -> bool {
        match &self.bound {
            Bound::Order { of, .. } => {
                variables(arena, &[*of]).is_empty()
                    || path.order_of(arena, *of).is_some_and(|it| it != 0)
            }
            Bound::After(terms) => path.rises(arena, terms),
        }
    }
}

/// The order of a polynomial is as often its growth as its vanishing.
fn growing(arena: &mut Arena, usual: &Path, left: Id) -> Option<Path> {
    let [value] = usual.values[..] else { return None };
    let Op::Symbol(symbol, _) = *arena.op(value) else { return None };
    let is_small = SMALL_NAMES.iter().any(|it| arena.symbol(symbol).name.starts_with(it));
    let vanishes = usual.target.point.is_some_and(|point| arena.is_zero(point));
    let is_polynomial = arena.is_scalar(value) && degree(arena, symbol, left).is_some();
    (vanishes && !is_small && is_polynomial).then(|| Path::to_infinity(vec![value]))
}

/// The sides without the orders that a remainder reaches, and the first such order.
fn cut(
    arena: &mut Arena,
    sides: [Id; 2],
    remainders: &[Remainder],
    path: &Path,
) -> Outcome<(Provided, Id, i64)> {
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
    let claimed: Vec<_> =
        remainders.iter().filter(|it| mentions(arena, sides[1], it.unknown)).collect();
    // A remainder that is only known to be `o(h)` need not be `O(h^2)`.
    let is_big_claimed =
        claimed.iter().any(|it| matches!(it.bound, Bound::Order { is_little: false, .. }));
    for (remainder, orders) in remainders.iter().zip(shown) {
        let is_claimed = claimed.iter().any(|it| it.unknown == remainder.unknown);
        // An odd series goes on at the next odd order, if another one shows the order between.
        let power = match (&remainder.bound, &orders[..]) {
            (Bound::Order { is_little, .. }, _) => {
                i64::from(*is_little && (is_claimed || !is_big_claimed))
            }
            (_, [last, before]) => (last + (last - before).max(1)).min(highest + 1),
            (_, orders) => orders[0] + 1,
        };
        let (unknown, scale) = (arena.value_of(remainder.unknown), arena.powi(factor, power));
        let scaled = arena.mul(scale, unknown);
        sides = sides.map(|side| arena.substitute_node(side, unknown, scaled));
    }
    let sides = sides.map(|side| with_leaders_factored(arena, side, small));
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
        if are_orders && !claimed.is_empty() && ends[1] != Some(end) {
            return Err("the left side's remainder is coarser than the right side's".into());
        }
        if are_orders
            && claimed.is_empty()
            && (end..right.end()).all(|it| {
                let coefficient = right.at(arena, it);
                arena.is_zero(coefficient)
            })
        {
            if length < LENGTHS[1] {
                continue;
            }
            return Err("the right side drops the left side's remainder".into());
        }
        let unknowns = arena.symbols_in(expansion.guards());
        if remainders.iter().any(|it| unknowns.contains(&it.unknown)) {
            return Err("a remainder is bounded from above only, and may vanish".into());
        }
        return Ok((expansion.provide(left.head(arena, end)), right.head(arena, end), end));
    }
    Err(format!("the order shown is past the limit of {} terms", LENGTHS[LENGTHS.len() - 1]))
}
