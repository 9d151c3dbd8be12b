//! Undefined densities, modelled by random joint distributions on finitely many points.
//!
//! A law such as `p` is a generic positive weight of all its variables. A marginal sums the weight
//! over the points of the variables that it leaves out, and so does an integral. The weight is a
//! smooth function, so a density can be differentiated, and taken at any value. Where variables are
//! independent, it is a product of such weights, each normalised given its parents.

use std::collections::{BTreeMap, BTreeSet};

use super::Rewritten;
use super::formula::{formula, hidden_symbol, hidden_value};
use super::functions::{Lambda, affine, replace_calls};
use super::independences::Factor;
use super::integral::finite_sum;
use crate::expr::{Application, Arena, Domain, Id, Op, Shape, SymbolId};

/// A law's table has at least two to this power entries.
pub const MAX_VARIABLES: usize = 8;
/// With more variables than this, each has two points, and never three.
const FEW_VARIABLES: usize = 4;

/// A random variable of the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(usize);

#[derive(Clone, Debug)]
struct Axis {
    name: String,
    shape: Shape,
    points: Points,
    is_summed: bool,
    /// The variable whose values it takes, as `x'` takes those of `x`.
    ranges_over: Slot,
}

#[derive(Clone, Copy, Debug)]
enum Points {
    Whole(Id, Id),
    /// The members of a hidden family.
    Drawn(SymbolId),
}

/// The variables of one link, and the marginals that stand in its sides until all are known.
#[derive(Clone, Debug, Default)]
pub struct Joint {
    axes: Vec<Axis>,
    marginals: BTreeMap<(String, Vec<Slot>), SymbolId>,
    /// Stands for the number of drawn points.
    count: Option<SymbolId>,
    /// Stands for the length that each drawn point has in an integral.
    width: Option<SymbolId>,
    /// That length is not one, so a density may be above one.
    pub is_continuous: bool,
}

impl Joint {
    pub fn is_empty(&self) -> bool {
        self.axes.is_empty()
    }

    /// The variable of this name and shape. Its domain is that of its first mention.
    pub fn slot(&mut self, arena: &mut Arena, name: &str, domain: Domain, shape: Shape) -> Slot {
        if let Some(known) = self.axes.iter().position(|a| a.name == name && a.shape == shape) {
            return Slot(known);
        }
        let points = match domain {
            Domain::Integer(low, high) if shape.is_scalar() => Points::Whole(low, high),
            _ => Points::Drawn(hidden_symbol(arena, domain, shape)),
        };
        let slot = Slot(self.axes.len());
        self.axes.push(Axis {
            name: name.to_owned(),
            shape,
            points,
            is_summed: false,
            ranges_over: slot,
        });
        slot
    }

    /// Another variable with the same values, which has so many primes.
    pub fn primed(&mut self, slot: Slot, primes: usize) -> Slot {
        let name = format!("{}{}", self.name(slot), "'".repeat(primes));
        let known = self.axes.iter().position(|it| it.ranges_over == slot && it.name == name);
        Slot(known.unwrap_or_else(|| {
            self.axes.push(Axis { name, ..self.axes[slot.0].clone() });
            self.axes.len() - 1
        }))
    }

    /// Says that a scalar takes these whole values, unless it has been summed over others.
    pub fn count_through(&mut self, slot: Slot, from: Id, to: Id) {
        let axis = &mut self.axes[slot.0];
        if !axis.is_summed {
            (axis.points, axis.is_summed) = (Points::Whole(from, to), true);
        }
    }

    pub fn name(&self, slot: Slot) -> &str {
        &self.axes[slot.0].name
    }

    /// The density of `outcome` given `given`, each a list of variables with their values. It is the
    /// quotient of two marginals.
    pub fn density(
        &mut self,
        arena: &mut Arena,
        law: &str,
        outcome: &[(Slot, Id)],
        given: &[(Slot, Id)],
    ) -> Rewritten<Id> {
        let above = self.marginal(arena, law, [outcome, given].concat())?;
        let below = self.marginal(arena, law, given.to_vec())?;
        Ok(arena.div(above, below))
    }

    fn marginal(&mut self, arena: &mut Arena, law: &str, mut at: Vec<(Slot, Id)>) -> Rewritten<Id> {
        at.sort_unstable();
        if let Some(pair) = at.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(format!("`{}` stands twice in one density", self.name(pair[0].0)).into());
        }
        let (slots, arguments) = at.into_iter().unzip();
        let known = self.marginals.entry((law.to_owned(), slots));
        let function =
            *known.or_insert_with(|| hidden_symbol(arena, Domain::Positive, Shape::SCALAR));
        Ok(arena.make(Op::Apply(Application { function, arguments, directions: Vec::new() })))
    }

    /// Whether an undefined density under `body` depends on the symbol.
    pub fn has_density_of(&self, arena: &Arena, body: Id, symbol: SymbolId) -> bool {
        arena.ops_under(&[body]).any(|op| match op {
            Op::Apply(call) if self.marginals.values().any(|&f| f == call.function) => {
                arena.symbols_in(&call.arguments).contains(&symbol)
            }
            _ => false,
        })
    }

    /// Whether something has been summed over a few points that stand for any number of them.
    pub fn has_total(&self) -> bool {
        self.count.is_some()
    }

    /// The sum of `body` as `symbol` runs over the variable's points.
    pub fn total(&mut self, arena: &mut Arena, slot: Slot, symbol: SymbolId, body: Id) -> Id {
        let slot = self.axes[slot.0].ranges_over;
        let is_first = !std::mem::replace(&mut self.axes[slot.0].is_summed, true);
        match self.axes[slot.0].points {
            Points::Whole(low, high) => finite_sum(arena, symbol, low, high, body),
            Points::Drawn(points) => {
                // The body may have shown more of the variable's kind than its first mention did.
                if is_first && arena.symbol(points).domain == Domain::Real {
                    arena.symbol_mut(points).domain = arena.symbol(symbol).domain;
                }
                let count = *self
                    .count
                    .get_or_insert_with(|| hidden_symbol(arena, Domain::Real, Shape::SCALAR));
                let var = arena.fresh_var();
                let (index, first, last) =
                    (arena.var(var), arena.integer(1), arena.value_of(count));
                let point = arena.make(Op::Symbol(points, vec![index]));
                let term = arena.substitute_symbol(body, symbol, point);
                let width = *self
                    .width
                    .get_or_insert_with(|| hidden_symbol(arena, Domain::Positive, Shape::SCALAR));
                let sum = arena.sum(var, first, last, term);
                formula!(arena, mul(value_of(width), sum))
            }
        }
    }

    /// The variables of each law.
    pub fn laws(&self) -> BTreeMap<String, BTreeSet<Slot>> {
        let mut laws = BTreeMap::<String, BTreeSet<Slot>>::new();
        for (law, slots) in self.marginals.keys() {
            laws.entry(law.clone()).or_default().extend(slots);
        }
        laws
    }

    /// Puts the model in place of the marginals, with the factors that `factors_of` gives each law.
    pub fn resolve(
        mut self,
        arena: &mut Arena,
        roots: &mut [Id],
        factors_of: &BTreeMap<String, Vec<Factor<Slot>>>,
    ) -> Rewritten<()> {
        let laws = self.laws();
        let most = laws.values().map(BTreeSet::len).max().unwrap_or(0);
        if most > MAX_VARIABLES {
            return Err(
                format!("an undefined density has more than {MAX_VARIABLES} variables").into()
            );
        }
        for (law, factors) in factors_of {
            self.resolve_law(arena, law, factors, roots)?;
        }
        let (first, two) = (arena.integer(1), arena.integer(2));
        let last = if most > FEW_VARIABLES { two } else { arena.integer(3) };
        for axis in &self.axes {
            if let Points::Drawn(points) = axis.points {
                arena.symbol_mut(points).family = vec![(first, last)];
            }
        }
        if let Some(count) = self.count {
            // It varies, or a sum of ones would come to a number.
            arena.symbol_mut(count).domain = Domain::Integer(two, last);
        }
        if let Some(width) = self.width.filter(|_| !self.is_continuous) {
            arena.rewrite_uses(roots, width, |_, _| Some(first));
        }
        Ok(())
    }

    fn resolve_law(
        &mut self,
        arena: &mut Arena,
        law: &str,
        factors: &[Factor<Slot>],
        roots: &mut [Id],
    ) -> Rewritten<()> {
        let parameter =
            |&slot: &Slot| (slot, hidden_symbol(arena, Domain::Real, self.axes[slot.0].shape));
        let parameters: BTreeMap<_, _> =
            factors.iter().flat_map(|it| &it.own).map(parameter).collect();
        let weights: Vec<_> = factors
            .iter()
            .map(|it| self.weight(arena, &parameters, it, factors.len() > 1))
            .collect();
        for ((_, kept), function) in
            self.marginals.clone().into_iter().filter(|(key, _)| key.0 == law)
        {
            // A factor that nothing kept depends on sums to one.
            let (mut needed, mut body) = (BTreeSet::from_iter(&kept), arena.integer(1));
            for (factor, &weight) in factors.iter().zip(&weights).rev() {
                if factors.len() == 1 || factor.own.iter().any(|it| needed.contains(it)) {
                    needed.extend(&factor.parents);
                    let is_summed = |slot: &Slot| factor.own.contains(slot) && !kept.contains(slot);
                    let product = arena.mul(weight, body);
                    body = self.sum_out(arena, &parameters, product, is_summed);
                }
            }
            let marginal =
                Lambda { parameters: kept.iter().map(|slot| parameters[slot]).collect(), body };
            replace_calls(arena, roots, function, |arena, call| marginal.apply(arena, call))?;
        }
        Ok(())
    }

    fn sum_out(
        &mut self,
        arena: &mut Arena,
        parameters: &BTreeMap<Slot, SymbolId>,
        body: Id,
        is_summed: impl Fn(&Slot) -> bool,
    ) -> Id {
        let summed = parameters.iter().filter(|(slot, _)| is_summed(slot));
        summed.fold(body, |body, (&slot, &symbol)| self.total(arena, slot, symbol, body))
    }

    fn weight(
        &mut self,
        arena: &mut Arena,
        parameters: &BTreeMap<Slot, SymbolId>,
        factor: &Factor<Slot>,
        is_normalised: bool,
    ) -> Id {
        let symbols: Vec<_> =
            factor.own.iter().chain(&factor.parents).map(|it| parameters[it]).collect();
        let weight = generic_weight(arena, &symbols);
        if !is_normalised {
            return weight;
        }
        let total = self.sum_out(arena, parameters, weight, |slot| factor.own.contains(slot));
        arena.div(weight, total)
    }
}

/// A positive function that does not factorise, and costs only arithmetic.
fn generic_weight(arena: &mut Arena, symbols: &[SymbolId]) -> Id {
    let count = arena.fixed_dim(3);
    let forms = affine(arena, symbols, count);
    let scale = hidden_value(arena, Domain::Positive, Shape::SCALAR);
    let [a, b, c] = [1, 2, 3].map(|row| {
        let row = arena.integer(row);
        formula!(arena, square(component(forms, row)))
    });
    formula!(arena, div(add(scale, a, b), add(1, c)))
}
