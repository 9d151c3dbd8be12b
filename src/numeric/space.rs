//! The sizes and symbols that a claim uses, and the points that give them values.

use std::collections::BTreeSet;

use rand::Rng;
use smallvec::SmallVec;

use super::ball::{Ball, Fast};
use super::point::{Drawn, Point, Ranges};
use super::scalar;
use super::strategy::{Kind, Matrices, Style, below};
use crate::expr::{Arena, Dim, Domain, Id, Op, SizeId, SymbolId};
use crate::obstacle::Obstacle;

/// The most rows, or columns, of any matrix.
pub const MAX_DIMENSION: i64 = 4096;
/// The most entries of any matrix, and of all the members of a family.
pub const MAX_ENTRIES: i64 = 65_536;
/// How often sizes are drawn again because a range came out empty.
const ATTEMPTS: usize = 64;
/// The deepest nesting of operations in a bound.
const MAX_BOUND_DEPTH: usize = 12;

/// How a trial's sizes are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizing {
    Any,
    /// Above 1, and different from each other, as far as the ranges allow.
    Distinct,
    /// Above 1, as far as the ranges allow.
    Roomy,
    /// Each at one end of its range.
    Ends,
    Largest,
    /// Those whose range is open at this size, as far as the limits on matrices allow.
    Beyond(i64),
}

/// Why no point could be drawn.
#[derive(Debug)]
pub enum NoPoint {
    /// This range was empty, which other sizes may mend.
    Empty(Part),
    /// Past a limit, or beyond derivcheck: the reason.
    Refused(Obstacle),
}

#[derive(Clone, Copy, Debug)]
pub enum Part {
    Size(SizeId),
    Dim(Dim),
    Symbol(SymbolId),
}

#[derive(Debug)]
pub struct Space<'a> {
    pub arena: &'a Arena,
    /// Each after those that its range names.
    pub sizes: Vec<SizeId>,
    /// Each after those that its bounds name.
    pub symbols: Vec<SymbolId>,
    shapes: BTreeSet<(Dim, Dim)>,
}

impl<'a> Space<'a> {
    /// What the roots use, with all that its ranges name.
    pub fn new(arena: &'a Arena, roots: &[Id]) -> Self {
        let mut space =
            Self { arena, sizes: Vec::new(), symbols: Vec::new(), shapes: BTreeSet::new() };
        space.add_nodes(roots, &mut BTreeSet::new());
        space
    }

    /// Every size and symbol of the arena.
    pub fn whole(arena: &'a Arena) -> Self {
        let (mut space, mut seen) = (Self::new(arena, &[]), BTreeSet::new());
        arena.sizes().for_each(|(size, _)| space.add_size(size, 0));
        arena.symbols().for_each(|(symbol, _)| space.add_symbol(symbol, &mut seen));
        space
    }

    fn add_nodes(&mut self, roots: &[Id], seen: &mut BTreeSet<SymbolId>) {
        for node in self.arena.reachable(roots) {
            match *self.arena.op(node) {
                Op::Symbol(symbol, _) => self.add_symbol(symbol, seen),
                Op::Size(dim) => self.add_sizes(dim, 0),
                _ => {}
            }
            let shape = self.arena.shape(node);
            self.add_shape(shape.rows, shape.cols);
        }
    }

    fn add_shape(&mut self, rows: Dim, cols: Dim) {
        if (rows, cols) != (Dim::ONE, Dim::ONE) && self.shapes.insert((rows, cols)) {
            self.add_sizes(rows, 0);
            self.add_sizes(cols, 0);
        }
    }

    fn add_symbol(&mut self, id: SymbolId, seen: &mut BTreeSet<SymbolId>) {
        if seen.insert(id) {
            let symbol = self.arena.symbol(id);
            let ranges = symbol.family.iter().copied().chain(symbol.domain.bounds());
            self.add_nodes(&ranges.flat_map(<[Id; 2]>::from).collect::<Vec<_>>(), seen);
            self.add_shape(symbol.shape.rows, symbol.shape.cols);
            self.symbols.push(id);
            // A counterexample shows the whole, which takes all its parts.
            let arena = self.arena;
            let parts =
                arena.symbols().filter(|(_, it)| it.whole.is_some() && it.whole == symbol.whole);
            parts.for_each(|(part, _)| self.add_symbol(part, seen));
        }
    }

    fn add_sizes(&mut self, dim: Dim, depth: usize) {
        self.arena.polynomial(dim).sizes().for_each(|size| self.add_size(size, depth));
    }

    fn add_size(&mut self, id: SizeId, depth: usize) {
        if !self.sizes.contains(&id) && depth <= self.arena.sizes().count() {
            let size = self.arena.size(id);
            self.add_sizes(size.low, depth + 1);
            self.add_sizes(size.high, depth + 1);
            self.sizes.push(id);
        }
    }

    /// The values of a point of another arena, matched by name.
    pub fn import(&self, from: &Arena, source: &Point) -> Result<Point, NoPoint> {
        let mut point = Point::default();
        self.set_sizes(&mut point, |low, _, set| {
            let name = &self.arena.size(self.sizes[set.len()]).name;
            from.sizes().find(|(_, size)| size.name == *name).map_or(low, |(id, _)| source.size(id))
        })?;
        for (_, own) in self.arena.symbols() {
            let twin = from.symbols().find(|(_, symbol)| symbol.name == own.name);
            point.symbols.push(twin.map(|(id, _)| source.drawn(id).clone()).unwrap_or_default());
        }
        Ok(point)
    }

    /// Draws a point. With `alike`, symbols of one kind and shape get the same value.
    pub fn draw<R: Rng + Clone>(
        &self,
        point: &mut Point,
        (sizing, style, alike): (Sizing, Style, bool),
        rng: &mut R,
    ) -> Result<(), NoPoint> {
        let mut attempt = 0;
        loop {
            // Sizes that are chosen narrowly may never fit.
            let sizing = if attempt < ATTEMPTS / 4 { sizing } else { Sizing::Any };
            let beyond = if let Sizing::Beyond(size) = sizing { size } else { 0 };
            // At first they all grow, and then some, since a matrix may be too large for that.
            let grows = |id, rng: &mut R| {
                self.arena.size(id).is_open && beyond > 0 && (attempt == 0 || below(rng, 2) == 0)
            };
            let outcome = self
                .set_sizes_up_to(point, beyond, |low, high, taken| {
                    match grows(self.sizes[taken.len()], rng) {
                        true => beyond.max(low),
                        false => choose_size(sizing, low, high, taken, rng),
                    }
                })
                .and_then(|()| self.draw_symbols(point, &self.symbols, style, alike, rng));
            attempt += 1;
            let may_fit =
                matches!(outcome, Err(NoPoint::Empty(_))) || (outcome.is_err() && beyond > 0);
            if attempt == ATTEMPTS || !may_fit {
                return outcome;
            }
        }
    }

    /// Sets each size to what `choose` makes of its range and the sizes set before it.
    pub fn set_sizes(
        &self,
        point: &mut Point,
        choose: impl FnMut(i64, i64, &[i64]) -> i64,
    ) -> Result<(), NoPoint> {
        self.set_sizes_up_to(point, 0, choose)
    }

    /// The same, where a size whose range is open may be as large as `beyond`.
    fn set_sizes_up_to(
        &self,
        point: &mut Point,
        beyond: i64,
        mut choose: impl FnMut(i64, i64, &[i64]) -> i64,
    ) -> Result<(), NoPoint> {
        if point.sizes.is_empty() {
            point.sizes.resize(self.arena.sizes().count(), 0);
        }
        let mut taken = SmallVec::<[i64; 8]>::new();
        for &id in &self.sizes {
            let (low, high) = self.range(point, id);
            let value = if low <= high { choose(low, high, &taken) } else { low };
            if value > high && !(self.arena.size(id).is_open && value <= beyond) {
                return Err(NoPoint::Empty(Part::Size(id)));
            }
            point.sizes[id.0 as usize] = value;
            taken.push(value);
        }
        self.shapes.iter().try_for_each(|&(rows, cols)| self.check_shape(point, rows, cols))
    }

    fn range(&self, point: &Point, size: SizeId) -> (i64, i64) {
        let size = self.arena.size(size);
        let end = |dim| point.dim(self.arena, dim).clamp(-1 << 52, 1 << 52);
        (end(size.low), end(size.high))
    }

    /// Whether every size is above 1 that could be.
    pub fn is_roomy(&self, point: &Point) -> bool {
        self.sizes.iter().all(|&size| point.size(size) >= self.range(point, size).1.min(2))
    }

    fn check_shape(&self, point: &Point, rows: Dim, cols: Dim) -> Result<(), NoPoint> {
        let (height, width) = (point.dim(self.arena, rows), point.dim(self.arena, cols));
        if height.min(width) < 1 {
            return Err(NoPoint::Empty(Part::Dim(if height < 1 { rows } else { cols })));
        }
        if height.max(width) > MAX_DIMENSION || height * width > MAX_ENTRIES {
            return Err(NoPoint::Refused(Obstacle::limit(format!(
                "a {height}×{width} matrix is past the limit on matrix size \
                 ({MAX_DIMENSION} rows or columns, {MAX_ENTRIES} entries)"
            ))));
        }
        Ok(())
    }

    /// Draws these symbols, in order, at the point's sizes.
    pub fn draw_symbols<R: Rng + Clone>(
        &self,
        point: &mut Point,
        symbols: &[SymbolId],
        style: Style,
        alike: bool,
        rng: &mut R,
    ) -> Result<(), NoPoint> {
        if point.symbols.is_empty() {
            point.symbols.resize_with(self.arena.symbols().count(), Drawn::default);
        }
        let start = alike.then(|| rng.clone());
        for &id in symbols {
            let (matrices, ranges) = self.layout(point, id)?;
            let drawn = point.drawn_mut(id);
            let members: usize = ranges.iter().map(|&(_, count)| count).product();
            (drawn.matrices, drawn.ranges) = (matrices, ranges);
            drawn.free.resize(members * matrices.len(), 0.0);
            // What stands in for an arbitrary function is best left generic. The values and weights
            // of an arbitrary distribution, which are families, must not be bounded.
            let symbol = self.arena.symbol(id);
            let is_hidden = symbol.hidden
                && !symbol.stands_in
                && (symbol.family.is_empty() || style != Style::Extreme);
            for member in 0..members {
                let free = &mut drawn.free[member * matrices.len()..][..matrices.len()];
                match &start {
                    _ if is_hidden => matrices.draw(Style::Moderate, rng, free),
                    Some(start) => {
                        rng.clone_from(start);
                        matrices.draw(style, rng, free);
                    }
                    None => matrices.draw(style, rng, free),
                }
            }
        }
        Ok(())
    }

    /// Whether a point that was changed still meets every range that depends on a symbol.
    pub fn admits(&self, point: &Point) -> bool {
        self.symbols.iter().all(|&id| {
            let (symbol, drawn) = (self.arena.symbol(id), point.drawn(id));
            let is_bounded = symbol.domain.bounds().is_some();
            (!is_bounded && symbol.family.is_empty())
                || self.layout(point, id).is_ok_and(|(matrices, ranges)| {
                    ranges == drawn.ranges && (!is_bounded || matrices.admits(&drawn.free))
                })
        })
    }

    /// Why no point could be drawn, as a sentence.
    pub fn explain(&self, failure: NoPoint) -> Obstacle {
        let name = match failure {
            NoPoint::Refused(reason) => return reason,
            NoPoint::Empty(Part::Dim(dim)) => {
                return format!("the size `{}` is never above zero", self.arena.show_dim(dim))
                    .into();
            }
            NoPoint::Empty(Part::Size(size)) => &self.arena.size(size).name,
            NoPoint::Empty(Part::Symbol(symbol)) => &self.arena.symbol(symbol).name,
        };
        format!("no value could be drawn from the range of `{name}`").into()
    }

    /// A symbol's kind, shape and index ranges at a point.
    fn layout(&self, point: &Point, id: SymbolId) -> Result<(Matrices, Ranges), NoPoint> {
        let symbol = self.arena.symbol(id);
        let (rows, cols) =
            (point.dim(self.arena, symbol.shape.rows), point.dim(self.arena, symbol.shape.cols));
        let (mut ranges, mut entries) = (SmallVec::new(), rows * cols);
        for &(first, last) in &symbol.family {
            let (first, last) = self.whole_bounds(point, id, first, last)?;
            let count = (last - first + 1).max(0);
            entries = entries.max(1).saturating_mul(count);
            if entries > MAX_ENTRIES {
                return Err(NoPoint::Refused(Obstacle::limit(format!(
                    "the family `{}` is past the limit of {MAX_ENTRIES} entries",
                    symbol.name
                ))));
            }
            ranges.push((first, count as usize));
        }
        let kind = self.kind(point, id)?;
        Ok((Matrices { kind, rows: rows as usize, cols: cols as usize }, ranges))
    }

    fn kind(&self, point: &Point, id: SymbolId) -> Result<Kind, NoPoint> {
        let unless_empty = |kind, has_values: bool| {
            has_values.then_some(kind).ok_or(NoPoint::Empty(Part::Symbol(id)))
        };
        Ok(match self.arena.symbol(id).domain {
            Domain::Real => Kind::Real,
            Domain::Positive => Kind::Positive,
            Domain::Interval(low, high) => {
                let low = self.bound(point, id, low)?.ends().1;
                let high = self.bound(point, id, high)?.ends().0;
                let middle = low.midpoint(high);
                unless_empty(Kind::Interval(low, high), low < middle && middle < high)?
            }
            Domain::Integer(low, high) => {
                let (low, high) = self.whole_bounds(point, id, low, high)?;
                unless_empty(Kind::Integer(low, high), low <= high)?
            }
            Domain::Symmetric => Kind::Symmetric,
            Domain::Spd => Kind::Spd,
            Domain::Diagonal => Kind::Diagonal,
            Domain::PositiveDiagonal => Kind::PositiveDiagonal,
            Domain::Lower => Kind::Lower,
            Domain::Orthogonal => Kind::Orthogonal,
            Domain::Simplex => Kind::Simplex,
            Domain::Built(_) => {
                let (name, kind) = (&self.arena.symbol(id).name, self.arena.show_kind(id));
                return Err(NoPoint::Refused(
                    format!("`{name}` is {kind}, which only links can draw").into(),
                ));
            }
        })
    }

    /// The first and last whole number between two bounds, within what an `f64` holds exactly.
    fn whole_bounds(
        &self,
        point: &Point,
        symbol: SymbolId,
        low: Id,
        high: Id,
    ) -> Result<(i64, i64), NoPoint> {
        let (low, high) = (self.bound(point, symbol, low)?, self.bound(point, symbol, high)?);
        let low = low.as_integer().unwrap_or_else(|| low.ends().1.ceil() as i64);
        let high = high.as_integer().unwrap_or_else(|| high.ends().0.floor() as i64);
        Ok((low.clamp(-1 << 52, 1 << 53), high.clamp(-1 << 53, 1 << 52)))
    }

    fn bound(&self, point: &Point, symbol: SymbolId, bound: Id) -> Result<Fast, NoPoint> {
        self.value(point, bound, MAX_BOUND_DEPTH).filter(|value| value.is_finite()).ok_or_else(
            || {
                let (bound, name) = (self.arena.show(bound), &self.arena.symbol(symbol).name);
                NoPoint::Refused(
                    format!("the bound `{bound}` of `{name}` could not be worked out").into(),
                )
            },
        )
    }

    fn value(&self, point: &Point, id: Id, depth: usize) -> Option<Fast> {
        let value = |id| self.value(point, id, depth.checked_sub(1)?);
        if !self.arena.is_scalar(id) {
            return None;
        }
        match *self.arena.op(id) {
            Op::Number(ref number) => Some(
                self.arena.as_integer(id).map_or_else(|| Fast::rational(number), Fast::integer),
            ),
            Op::Pi => Some(Fast::pi()),
            Op::Size(dim) => Some(Fast::integer(point.dim(self.arena, dim))),
            Op::Symbol(symbol, ref indices) if indices.is_empty() => {
                point.drawn(symbol).free.first().map(|&value| Fast::exact(value))
            }
            Op::Add(a, b) => Some(value(a)? + value(b)?),
            Op::Neg(a) => Some(-value(a)?),
            Op::Scale(a, b) => Some(value(a)? * value(b)?),
            Op::Inverse(a) => Some(value(a)?.recip()),
            Op::Power(a, b) => scalar::power(value(a)?, value(b)?).ok(),
            Op::Map(function, a) => scalar::apply(function, value(a)?).ok(),
            _ => None,
        }
    }
}

fn choose_size(sizing: Sizing, low: i64, high: i64, taken: &[i64], rng: &mut impl Rng) -> i64 {
    let mut between = |low: i64, high: i64| low + below(rng, (high - low + 1) as u64) as i64;
    let roomy = low.max(2).min(high);
    match sizing {
        Sizing::Any => between(low, high),
        Sizing::Roomy | Sizing::Beyond(_) => between(roomy, high),
        Sizing::Ends => [low, high][between(0, 1) as usize],
        Sizing::Largest => high,
        Sizing::Distinct => {
            // Small, since these trials are the first of a search and run in long balls.
            let top = high.min(roomy + (taken.len() as i64).max(1));
            let start = between(roomy, top);
            (start..=top).chain(roomy..start).find(|size| !taken.contains(size)).unwrap_or(start)
        }
    }
}
