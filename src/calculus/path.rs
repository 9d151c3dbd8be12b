//! How the symbols of a series move as their common factor tends to zero.

use crate::assumption::Tendency;
use crate::calculus::limit::Target;
use crate::calculus::taylor::Expansion;
use crate::calculus::{formula, hidden_symbol};
use crate::expr::{Arena, Domain, Id, Op, Shape};

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub values: Vec<Id>,
    pub target: Target,
}

impl Path {
    pub fn to(values: Vec<Id>, point: Id) -> Self {
        Self { values, target: Target { point: Some(point), sign: None } }
    }

    pub fn to_infinity(values: Vec<Id>) -> Self {
        Self { values, target: Target::INFINITY }
    }

    /// Each value stays in its offset, so that the orders of a series can be told apart in their sum.
    pub fn apply(&self, arena: &mut Arena, root: Id, factor: Id) -> Id {
        arena.rewrite(root, |arena, op| {
            let id = matches!(op, Op::Symbol(..) | Op::Size(_)).then(|| arena.make(op.clone()));
            let id = id.filter(|id| self.values.contains(id))?;
            let shape = arena.shape(id);
            let point =
                self.target.point.map(|it| if arena.is_zero(it) { arena.zero(shape) } else { it });
            let offset = point.map_or(id, |point| arena.sub(id, point));
            let is_positive = offset == id
                && !matches!(*op, Op::Symbol(it, _) if arena.symbol(it).domain != Domain::Positive);
            let has_sides = arena.is_scalar(offset) && !arena.is_complex(offset);
            let offset = match self.target.sign {
                Some(_) if has_sides && !is_positive => formula!(arena, abs(offset)),
                _ => offset,
            };
            Some(Target { point, ..self.target }.approach(arena, offset, factor))
        })
    }

    /// The power of the common factor that a value starts with.
    pub fn order_of(&self, arena: &mut Arena, value: Id) -> Option<i64> {
        let small = hidden_symbol(arena, Domain::Positive, Shape::SCALAR);
        let factor = arena.value_of(small);
        let moved = self.apply(arena, value, factor);
        let series = Expansion::new(small, true, 3).of(arena, moved).ok()?;
        (!series.coefficients.is_empty()).then_some(series.low)
    }

    /// Whether the last term is of the highest order, and no other is.
    pub fn rises(&self, arena: &mut Arena, terms: &[Id]) -> bool {
        let orders: Option<Vec<_>> = terms.iter().map(|&term| self.order_of(arena, term)).collect();
        match orders.as_deref() {
            Some([only]) => *only > 0,
            Some([earlier @ .., last]) => earlier.iter().all(|it| it < last),
            _ => false,
        }
    }

    /// Whether the value has its order however the symbols compare, as `h² + k²` has and `hk` has not.
    pub fn is_even_in(&self, arena: &mut Arena, value: Id) -> bool {
        let order = self.order_of(arena, value);
        let alone = |&own: &Id| {
            let others = self.values.iter().copied().filter(|&it| it != own).collect();
            let others = Self { values: others, target: self.target };
            let own = Self { values: vec![own], target: self.target };
            // The others are put out of the way by making them far smaller.
            let tiny = hidden_symbol(arena, Domain::Positive, Shape::SCALAR);
            let factor = arena.value_of(tiny);
            let moved = others.apply(arena, value, factor);
            let series = Expansion::new(tiny, true, 3).of(arena, moved).ok();
            let leading =
                series.filter(|it| it.low == 0).and_then(|it| it.coefficients.first().copied());
            leading.is_some_and(|leading| own.order_of(arena, leading) == order)
        };
        self.values.len() < 2 || self.values.iter().all(alone)
    }

    pub fn tendency(&self, arena: &Arena) -> Tendency {
        let shown = |it: Id| if arena.is_zero(it) { "0".into() } else { arena.show(it) };
        let values = self.values.iter().map(|&it| arena.show(it)).collect();
        Tendency { values, point: self.target.point.map(shown), sign: self.target.sign }
    }
}

/// The symbols and sizes in the values, the scalars first.
pub fn variables(arena: &Arena, values: &[Id]) -> Vec<Id> {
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
    shifts.into_iter().map(|(own, shift)| Path::to(vec![own], arena.neg(shift))).collect()
}

pub const MOST_PATHS: usize = 3;

/// The path on which the argument of an `O(…)` is small. Counts only grow.
pub fn shrinking(arena: &mut Arena, of: Id) -> Option<Path> {
    let all = variables(arena, &[of]);
    let is_count =
        |&it: &Id| matches!(arena.op(it), Op::Size(_)) || ["n", "N"].contains(&&*arena.show(it));
    if !all.is_empty() && all.iter().all(is_count) {
        return Some(Path::to_infinity(all));
    }
    let mut paths = centres(arena, of);
    paths.extend([Path::to(all.clone(), arena.integer(0)), Path::to_infinity(all)]);
    paths.into_iter().find(|it| it.order_of(arena, of) > Some(0))
}

/// The paths on which what follows these terms is smaller than they are, the likeliest first.
pub fn continuing(arena: &mut Arena, terms: &[Id]) -> Vec<Path> {
    let (first, last, zero) = (terms[0], terms[terms.len() - 1], arena.integer(0));
    let each = variables(arena, &[last]).into_iter();
    let mut paths = centres(arena, last);
    paths.extend(each.clone().map(|it| Path::to(vec![it], zero)));
    paths.extend(each.filter(|&it| arena.is_scalar(it)).map(|it| Path::to_infinity(vec![it])));
    let mut small = variables(arena, terms);
    small.retain(|&it| {
        let alone = Path::to(vec![it], zero);
        let orders: Vec<_> = terms.iter().map(|&term| alone.order_of(arena, term)).collect();
        orders[0] == Some(0) && orders.iter().any(|it| *it > Some(0))
    });
    paths.retain(|path| path.rises(arena, terms));
    let together = Path::to(small, zero);
    let is_new = together.values.len() > 1
        && together.order_of(arena, last) > together.order_of(arena, first);
    paths.truncate(MOST_PATHS - usize::from(is_new));
    paths.extend(is_new.then_some(together));
    paths
}
