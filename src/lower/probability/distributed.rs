//! `aX + bY \sim \mathcal{N}(m, v)`: a law is checked through its first moments.

use std::collections::BTreeSet;

use crate::assumption::Assumption;
use crate::calculus::{Averaging, Provided, Proviso, degree, formula};
use crate::expr::{Arena, Id, SymbolId};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Read};
use crate::lower::algebra::terms;
use crate::lower::analysis::variable;
use crate::lower::draft::Draft;
use crate::lower::probability::random::Laws;
use crate::lower::probability::{law, random};
use crate::term::statistics::Family;
use crate::term::{Link, Term};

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

/// The moments of the left side and those of the law, each side by side.
pub fn moments(env: &Env, out: &mut Draft, link: &Link) -> Read<[Id; 2]> {
    let (value, span) = (out.within(env, &link.left, terms::expression)?, link.right.span);
    let law =
        out.within(env, &link.right, |env, out, row| law::law(env, out, row, Term::none()))?;
    let table = random::table(env, out, out.infer.arena.symbols_in(&[value.id]))?;
    let families =
        table.values().map(|it| Some(it.density.as_ref()?.family)).collect::<Option<Vec<_>>>();
    let (Some(families @ [_, ..]), Some(named)) = (families.as_deref(), law.named()) else {
        return Err(env.link_fault(
            "a law is checked only for a function of variables whose named laws are stated",
        ));
    };
    let drawn = Typed::new(variable::value_of_bound(&mut out.infer.arena, &law.variables[0]), span);
    let (value, drawn) = out.within(env, &link.right, |env, out, _| {
        out.infer.conform(env, value, drawn, "a law has its variable's shape")
    })?;
    if !out.infer.shape(value).is_column() {
        return Err(env.unreadable(span));
    }
    let is_normal =
        named.family == Family::Normal && is_normal_in(&mut out.infer.arena, &table, value);
    let degrees = table.keys().map(|&it| degree(&mut out.infer.arena, it, value));
    let goes_higher = degrees.sum::<Option<u32>>().is_some_and(|it| it <= MOST_DEGREE)
        && !is_normal
        && out.infer.arena.is_scalar(value)
        && table.keys().all(|&it| out.infer.arena.symbol(it).shape.is_scalar())
        && families.iter().chain([&named.family]).all(|it| LIGHT.contains(it));
    let compared = if goes_higher { "first four moments" } else { "mean and variance" };
    out.infer.choices.say(format!("the sides are each law's {compared}, side by side"));
    let unshown = (!is_normal)
        .then_some(Proviso::Assumed(Assumption::OfThatFamily { has_four_moments: goes_higher }));
    out.infer.caveats.modelled = true;
    out.within(env, &link.right, |env, out, _| {
        let own = first_moments(out, value, goes_higher, |out, body| {
            let mean = random::under_declared(env, out, &mut Averaging::default(), body, span)?;
            Ok(out.infer.granted(mean))
        })?;
        let claimed = first_moments(out, drawn, goes_higher, |out, body| {
            law::expectation(
                env,
                &mut out.infer,
                &mut out.functions,
                &mut out.chance,
                &law,
                body,
                span,
            )
        })?;
        Ok([out.infer.granted(Provided::new(own, unshown)), claimed])
    })
}

/// Whether the value is affine in variables that are normal together, and so is normal itself.
fn is_normal_in(arena: &mut Arena, table: &Laws, value: Id) -> bool {
    let random: BTreeSet<_> = table.keys().copied().collect();
    is_affine(arena, value, &random)
        && table.values().all(|declared| match &declared.density {
            Some(density) if let [mean, variance] = density.parameters[..] => {
                density.family == Family::Normal
                    && is_affine(arena, mean.id, &random)
                    && arena.symbols_in(&[variance.id]).is_disjoint(&random)
            }
            _ => false,
        })
}

fn is_affine(arena: &mut Arena, value: Id, symbols: &BTreeSet<SymbolId>) -> bool {
    symbols.iter().all(|&symbol| {
        degree(arena, symbol, value).is_some_and(|it| it <= 1)
            && !random::interacts(arena, value, symbol, symbols)
    })
}

fn first_moments(
    out: &mut Draft,
    value: Id,
    goes_higher: bool,
    mean: impl Fn(&mut Draft, Id) -> Read,
) -> Read {
    let arena = &mut out.infer.arena;
    let square = formula!(arena, mul(value, transpose(value)));
    let (first, second) = (mean(out, value)?, mean(out, square)?);
    let arena = &mut out.infer.arena;
    let mut moments = vec![first, formula!(arena, sub(second, mul(first, transpose(first))))];
    for order in (3..=4).filter(|_| goes_higher) {
        let power = out.infer.arena.powi(value, order);
        moments.push(mean(out, power)?);
    }
    Ok(out.infer.arena.blocks(vec![moments]))
}
