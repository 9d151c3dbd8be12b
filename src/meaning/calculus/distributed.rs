//! `aX + bY \sim \mathcal{N}(m, v)`: a law is checked through its first moments.

use std::collections::BTreeSet;

use super::family::Family;
use super::random::Table;
use crate::calculus::{Averaging, Provided, Proviso, degree, formula};
use crate::expr::{Id, SymbolId};
use crate::meaning::Link;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;

/// The families that have every moment, each in a closed form.
const LIGHT: [Family; 7] = [
    Family::Normal,
    Family::Gamma,
    Family::Exponential,
    Family::ChiSquared,
    Family::Poisson,
    Family::Binomial,
    Family::Bernoulli,
];
/// Higher moments are compared only for a polynomial whose degrees add up to no more.
const MOST_DEGREE: u32 = 2;

impl Reader<'_> {
    /// The moments of the left side and those of the law, each side by side.
    pub(super) fn moments(&mut self, link: &Link) -> Read<[Id; 2]> {
        let (value, span) = (self.within(&link.left, Self::expression)?, link.right.span);
        let law = self.within(&link.right, |reader, row| reader.law(row, &[]))?;
        let table = self.table(self.arena.symbols_in(&[value.id]))?;
        let families =
            table.values().map(|it| Some(it.density.as_ref()?.family)).collect::<Option<Vec<_>>>();
        let (Some(families @ [_, ..]), Some(named)) = (families.as_deref(), law.named()) else {
            return Err(self.link_fault(
                "a law is checked only for a function of variables whose named laws are stated"
                    .into(),
            ));
        };
        let drawn = Typed::new(self.value_of_bound(&law.variables[0]), span);
        let (value, drawn) = self.within(&link.right, |reader, _| {
            reader.conform(value, drawn, "a law has its variable's shape")
        })?;
        if !self.shape(value).is_column() {
            return Err(self.unreadable(span));
        }
        let is_normal = named.family == Family::Normal && self.is_normal_in(&table, value);
        let degrees = table.keys().map(|&it| degree(&mut self.arena, it, value));
        let goes_higher = degrees.sum::<Option<u32>>().is_some_and(|it| it <= MOST_DEGREE)
            && !is_normal
            && self.arena.is_scalar(value)
            && table.keys().all(|&it| self.arena.symbol(it).shape.is_scalar())
            && families.iter().chain([&named.family]).all(|it| LIGHT.contains(it));
        let compared = if goes_higher { "first four moments" } else { "mean and variance" };
        self.choices.say(format!("the sides are each law's {compared}, side by side"));
        let unshown = (!is_normal).then(|| {
            Proviso::Assumed(format!(
                "the law is of that family, since only its {compared} are compared"
            ))
        });
        self.modelled = true;
        self.within(&link.right, |reader, _| {
            let own = reader.first_moments(value, goes_higher, |reader, body| {
                let mean = reader.under_declared(&mut Averaging::default(), body, span)?;
                Ok(reader.granted(mean))
            })?;
            let claimed = reader.first_moments(drawn, goes_higher, |reader, body| {
                reader.expectation(&law, body, span)
            })?;
            Ok([reader.granted(Provided::new(own, unshown)), claimed])
        })
    }

    /// Whether the value is affine in variables that are normal together, and so is normal itself.
    fn is_normal_in(&mut self, table: &Table, value: Id) -> bool {
        let random: BTreeSet<_> = table.keys().copied().collect();
        self.is_affine(value, &random)
            && table.values().all(|declared| match &declared.density {
                Some(density) if let [mean, variance] = density.parameters[..] => {
                    density.family == Family::Normal
                        && self.is_affine(mean.id, &random)
                        && self.arena.symbols_in(&[variance.id]).is_disjoint(&random)
                }
                _ => false,
            })
    }

    fn is_affine(&mut self, value: Id, symbols: &BTreeSet<SymbolId>) -> bool {
        symbols.iter().all(|&symbol| {
            degree(&mut self.arena, symbol, value).is_some_and(|it| it <= 1)
                && !self.interacts(value, symbol, symbols)
        })
    }

    fn first_moments(
        &mut self,
        value: Id,
        goes_higher: bool,
        mean: impl Fn(&mut Self, Id) -> Read,
    ) -> Read {
        let arena = &mut self.arena;
        let square = formula!(arena, mul(value, transpose(value)));
        let (first, second) = (mean(self, value)?, mean(self, square)?);
        let arena = &mut self.arena;
        let mut moments = vec![first, formula!(arena, sub(second, mul(first, transpose(first))))];
        for order in (3..=4).filter(|_| goes_higher) {
            let power = self.arena.powi(value, order);
            moments.push(mean(self, power)?);
        }
        Ok(self.arena.blocks(vec![moments]))
    }
}
