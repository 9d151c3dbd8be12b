//! Sizes while a link is read: the named ones, and the unknown ones that use settles.

use crate::expr::{Arena, Dim, Id, Polynomial, Shape, Size, SizeId};
use crate::infer::Inference;
use crate::term::Name;

const DEFAULT_LARGEST: i64 = 5;

#[derive(Clone, Debug, Default)]
pub struct Sizes {
    pub named: Vec<(Name, SizeId)>,
    /// In the order of their ids.
    unknown: Vec<Unknown>,
}

#[derive(Clone, Debug)]
struct Unknown {
    id: SizeId,
    origin: Origin,
    value: Option<Polynomial>,
}

/// Where an unknown size comes from. Unification keeps the later of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// `I`, `0` or `1` takes any size, 1 included.
    Filler,
    /// An index runs over what it indexes.
    Range,
    /// A guessed vector or matrix. It never shrinks to 1, which would make everything commute.
    Guess,
}

impl Sizes {
    fn find(&self, id: SizeId) -> Option<&Unknown> {
        self.unknown.binary_search_by_key(&id, |it| it.id).ok().map(|at| &self.unknown[at])
    }

    fn open(&self, id: SizeId) -> Option<&Unknown> {
        self.find(id).filter(|it| it.value.is_none())
    }

    pub fn named(&self) -> impl Iterator<Item = (&Name, SizeId)> {
        self.named.iter().map(|(name, id)| (name, *id))
    }

    pub fn unsettled(&self) -> Vec<(SizeId, Origin)> {
        self.unknown
            .iter()
            .filter(|unknown| unknown.value.is_none())
            .map(|unknown| (unknown.id, unknown.origin))
            .collect()
    }

    /// Whether no size that was unknown earlier has been settled since.
    pub fn only_adds_to(&self, earlier: &Self) -> bool {
        self.unknown.iter().zip(&earlier.unknown).all(|(now, then)| now.value == then.value)
    }

    /// Forgets what was settled since. The sizes that were met since stay, as unknown ones.
    pub fn go_back_to(&mut self, earlier: Self) {
        let new = self.unknown.split_off(earlier.unknown.len());
        *self = Self { named: std::mem::take(&mut self.named), ..earlier };
        self.unknown.extend(new.into_iter().map(|it| Unknown { value: None, ..it }));
    }

    /// Whether the dimension is that of an `I`, a `0` or a `1`, which takes the size of its place.
    pub fn is_filler(&self, arena: &Arena, dim: Dim) -> bool {
        let mut fillers = self.unknown.iter().filter(|it| it.origin == Origin::Filler);
        dim != Dim::ONE && fillers.any(|it| arena.polynomial(dim).sizes().any(|size| size == it.id))
    }

    pub fn has_unknowns(&self) -> bool {
        !self.unknown.is_empty()
    }

    /// The dimension with all that is known so far put in.
    pub fn resolve(&self, arena: &mut Arena, dim: Dim) -> Dim {
        let value = |size| self.find(size)?.value.as_ref();
        if dim == Dim::ONE || arena.polynomial(dim).sizes().all(|size| value(size).is_none()) {
            return dim;
        }
        let known = arena
            .polynomial(dim)
            .substitute(|size| value(size).cloned().unwrap_or_else(|| Polynomial::size(size)));
        arena.dim(known)
    }

    fn settle(&mut self, id: SizeId, value: &Polynomial) {
        let put = |size| if size == id { value.clone() } else { Polynomial::size(size) };
        for unknown in &mut self.unknown {
            match &unknown.value {
                Some(known) if known.sizes().any(|size| size == id) => {
                    unknown.value = Some(known.substitute(put))
                }
                None if unknown.id == id => unknown.value = Some(value.clone()),
                _ => {}
            }
        }
    }
}

/// No size is zero, so `Mn = MN` says `n = N`, and `2n = 2N` does too.
fn without_common_factor(gap: Polynomial) -> Polynomial {
    let common = gap.sizes().find(|size| gap.terms().all(|(sizes, _)| sizes.contains(size)));
    let least = gap.terms().map(|(_, c)| c.saturating_abs()).min().unwrap_or(1);
    let divisor = if gap.terms().all(|(_, c)| c % least == 0) { least } else { 1 };
    if common.is_none() && divisor == 1 {
        return gap;
    }
    let divided = gap.terms().map(|(sizes, c)| {
        let dropped = sizes.iter().position(|&size| Some(size) == common);
        let kept = sizes.iter().enumerate().filter(|(at, _)| Some(*at) != dropped);
        kept.fold(Polynomial::constant(c / divisor), |term, (_, &size)| {
            term.times(&Polynomial::size(size))
        })
    });
    without_common_factor(divided.fold(Polynomial::default(), |sum, term| sum.plus(&term)))
}

/// Tries each size at the end of its range that makes the polynomial least.
fn is_never_negative(arena: &Arena, polynomial: &Polynomial, depth: usize) -> bool {
    if let Some(value) = polynomial.as_constant() {
        return value >= 0;
    }
    let at_worst_end = |id: SizeId| {
        let mut signs =
            polynomial.terms().filter(|(sizes, _)| sizes.contains(&id)).map(|(_, c)| c > 0);
        let grows = signs.next()?;
        let end = if grows { arena.size(id).low } else { arena.size(id).high };
        let put =
            |size| if size == id { arena.polynomial(end).clone() } else { Polynomial::size(size) };
        signs.all(|other| other == grows).then(|| polynomial.substitute(put))
    };
    depth > 0
        && polynomial
            .sizes()
            .take(4)
            .filter_map(at_worst_end)
            .any(|least| is_never_negative(arena, &least, depth - 1))
}

/// How an unnamed size is shown: `n₁`.
pub fn unnamed_size(number: usize) -> String {
    let lowered = |digit: char| char::from_u32('₀' as u32 + digit.to_digit(10)?);
    std::iter::once('n').chain(number.to_string().chars().filter_map(lowered)).collect()
}

impl Inference {
    pub fn new_size(&mut self, name: String) -> SizeId {
        let high = self.arena.fixed_dim(DEFAULT_LARGEST);
        self.arena.add_size(Size { name, low: Dim::ONE, high, is_open: true })
    }

    pub fn unknown_dim(&mut self, origin: Origin) -> Dim {
        let id = self.new_size(unnamed_size(self.sizes.unknown.len() + 1));
        self.sizes.unknown.push(Unknown { id, origin, value: None });
        self.arena.size_dim(id)
    }

    pub fn is_empty_range(&mut self, low: Dim, high: Dim) -> bool {
        let beyond = self.arena.dim_sum([high, Dim::ONE]);
        self.at_most(beyond, low)
    }

    pub fn resolve(&mut self, dim: Dim) -> Dim {
        self.sizes.resolve(&mut self.arena, dim)
    }

    /// A value's shape as far as it is known by now. The arena's own may still hold unknowns.
    pub fn shape(&mut self, id: Id) -> Shape {
        let shape = self.arena.shape(id);
        Shape::new(self.resolve(shape.rows), self.resolve(shape.cols))
    }

    pub fn is_unknown(&mut self, dim: Dim) -> bool {
        let dim = self.resolve(dim);
        self.arena.polynomial(dim).sizes().any(|size| self.sizes.open(size).is_some())
    }

    /// Makes two dimensions equal, if their unknowns allow it.
    pub fn unify(&mut self, a: Dim, b: Dim) -> bool {
        let (a, b) = (self.resolve(a), self.resolve(b));
        if a == b {
            return true;
        }
        let gap = without_common_factor(self.arena.polynomial(a).minus(self.arena.polynomial(b)));
        let solutions = gap.terms().filter_map(|(sizes, coefficient)| {
            let (&[id], 1) = (sizes, coefficient.abs()) else { return None };
            let origin = self.sizes.open(id)?.origin;
            let value = Polynomial::size(id).minus(&gap.times(&Polynomial::constant(coefficient)));
            let least = if origin == Origin::Guess { 2 } else { 1 };
            let is_size = value.terms().all(|(sizes, c)| sizes.is_empty() || c > 0)
                && value.as_constant().is_none_or(|fixed| fixed >= least);
            (is_size && value.sizes().all(|size| size != id)).then_some((origin, id, value))
        });
        let Some((_, id, value)) =
            solutions.min_by_key(|(origin, id, _)| (*origin, std::cmp::Reverse(*id)))
        else {
            return self.unify_crosswise(&gap);
        };
        let least = self.arena.polynomial(self.arena.size(id).low).value(|_| 1);
        self.sizes.settle(id, &value);
        let dim = self.arena.dim(value);
        self.raise_unknown(dim, least);
        true
    }

    /// In `I \otimes A + B \otimes I`, each identity has the size of the other term's matrix.
    fn unify_crosswise(&mut self, gap: &Polynomial) -> bool {
        let split = |sizes: &[SizeId]| {
            let is_filler =
                |id: SizeId| self.sizes.open(id).is_some_and(|it| it.origin == Origin::Filler);
            match *sizes {
                [a, b] if is_filler(a) != is_filler(b) => {
                    Some(if is_filler(a) { (a, b) } else { (b, a) })
                }
                _ => None,
            }
        };
        let [(left, sign @ (1 | -1)), (right, other_sign)] = gap.terms().collect::<Vec<_>>()[..]
        else {
            return false;
        };
        let Some((left, right)) = split(left).zip(split(right)).filter(|_| other_sign == -sign)
        else {
            return false;
        };
        self.sizes.settle(left.0, &Polynomial::size(right.1));
        self.sizes.settle(right.0, &Polynomial::size(left.1));
        true
    }

    /// Lets a size that nobody declared start at `least`, because that entry is used.
    pub fn raise_unknown(&mut self, dim: Dim, least: i64) {
        let dim = self.resolve(dim);
        let Some(id) =
            self.arena.polynomial(dim).as_size().filter(|&id| self.sizes.open(id).is_some())
        else {
            return;
        };
        if self.arena.polynomial(self.arena.size(id).low).value(|_| 1) < least {
            let (low, high) =
                (self.arena.fixed_dim(least), self.arena.fixed_dim(least.max(DEFAULT_LARGEST)));
            let size = self.arena.size_mut(id);
            (size.low, size.high) = (low, high);
        }
    }

    /// Whether `a ≤ b` on every trial, by the sizes' ranges.
    pub fn at_most(&mut self, a: Dim, b: Dim) -> bool {
        let (a, b) = (self.resolve(a), self.resolve(b));
        is_never_negative(&self.arena, &self.arena.polynomial(b).minus(self.arena.polynomial(a)), 4)
    }
}
