//! Which symbols are random, under expectations that name no distribution.

use std::collections::BTreeSet;

use crate::assumption::{Assumption, Variables};
use crate::calculus::{Provided, Uses};
use crate::expr::{Arena, Id, Op, SymbolId};
use crate::infer::{Env, Inference, Nature, Read};
use crate::lower::draft::Draft;
use crate::lower::probability::random::is_any;
use crate::lower::probability::stated_moments::Hypotheses;
use crate::lower::probability::{Chance, independence, random};
use crate::term::statistics::Moment;
use crate::term::{Name, Term};

pub fn finish_expectations(env: &Env, out: &mut Draft, roots: &mut [Id]) -> Read<()> {
    if out.chance.worlds.is_empty() {
        return Ok(());
    }
    let mut hypotheses = Hypotheses::read(env, out, roots);
    let declared = random::random_names(env, out)?;
    let random = if random::infers_randomness(env.scope) {
        let mut uses = out.chance.worlds.uses(&out.infer.arena, &roots[..roots.len().min(2)]);
        // What a hypothesis averages is random too.
        if !(env.scope.assumed.is_empty() && env.scope.conditions.is_empty()) {
            uses.operands = out.chance.worlds.uses(&out.infer.arena, roots).operands;
        }
        // `E_D` leaves alone a variable that it does not name, whatever distribution that has.
        let is_free = |symbol: &SymbolId| !uses.names_all || !uses.outside.contains(symbol);
        let declared = declared.iter().map(|(variable, _)| variable.symbol);
        let declared = declared
            .chain(out.infer.symbols_called(env, |it| it == Nature::Random))
            .chain(hypotheses.variables())
            .filter(is_free)
            .collect();
        let random = evidently_random(env, &mut out.infer, &out.chance, uses, declared);
        if !out.chance.averaged.is_empty()
            && !random.is_empty()
            && !independence::is_stated_of(
                env,
                &mut out.infer,
                &out.unfolded,
                &(&random | &out.chance.averaged),
            )
        {
            let both = Variables::Groups(
                out.infer.names_of(&out.chance.averaged),
                out.infer.names_of(&random),
            );
            let proviso = random::independence(env, &out.infer, both)?;
            roots[0] = out.infer.granted(Provided::new(roots[0], [proviso]));
        }
        random
    } else {
        declared
            .iter()
            .filter(|(_, law)| is_any(law))
            .map(|(variable, _)| variable.symbol)
            .collect()
    };
    let differentiated = out.chance.worlds.differentiate(&mut out.infer.arena, roots);
    differentiated.map_err(|reason| env.link_fault(reason))?;
    let independences =
        hypotheses.meet(env, &mut out.infer, &mut out.chance, &out.unfolded, &random, roots)?;
    if out.chance.worlds.averagings_in(&out.infer.arena, roots).is_empty() {
        return Ok(());
    }
    out.infer.caveats.modelled = true;
    let resolved = out.chance.worlds.resolve(&mut out.infer.arena, &random, &independences, roots);
    let model = resolved.map_err(|reason| env.link_fault(reason))?;
    out.chance.states = model.states;
    if !model.is_complete {
        out.infer.doubt(independence::UNMET);
    }
    Ok(())
}

/// All that stands only under expectations is random, and so is what is averaged by itself or
/// said to be. What else is taken out of an expectation is a constant.
fn evidently_random(
    env: &Env,
    infer: &mut Inference,
    chance: &Chance,
    mut uses: Uses,
    declared: BTreeSet<SymbolId>,
) -> BTreeSet<SymbolId> {
    uses.operands
        .iter_mut()
        .for_each(|operand| operand.retain(|&symbol| !is_never_random(infer, chance, symbol)));
    let inside: BTreeSet<_> = uses.operands.iter().flatten().copied().collect();
    let alone = uses.operands.iter().filter(|operand| operand.len() == 1).flatten();
    let is_averaging = chance.averaged.is_empty();
    let known: BTreeSet<_> = alone
        .filter(|_| is_averaging)
        .chain(&uses.named)
        .chain(&declared)
        .filter(|s| inside.contains(s))
        .copied()
        .collect();
    let mut random = &(&inside - &uses.outside) | &known;
    if !known.is_empty() || !is_averaging {
        random.retain(|&symbol| {
            known.contains(&symbol)
                || !looks_constant(&infer.arena, chance, symbol, &known)
                || has_moment_of_its_own(env, infer, symbol)
        });
    }
    // An expectation of nothing random would be no expectation at all.
    let idle: Vec<_> = uses
        .operands
        .iter()
        .filter(|operand| is_averaging && operand.is_disjoint(&random))
        .collect();
    random.extend(idle.into_iter().flatten());
    if random != known
        && !(&random - &known).into_iter().any(|it| has_moment_of_its_own(env, infer, it))
        && !(known.is_empty() && is_averaging)
        && infer.choices.other("constants under expectations")
    {
        let assumed = &random - &known;
        infer.assume(Assumption::NotRandom(infer.names_of(&assumed)));
        random = known;
    }
    let constants = &inside - &random;
    if !constants.is_empty() {
        infer.choices.say(format!(
            "under an expectation, these are constant: {}",
            infer.names_of(&constants)
        ));
    }
    random
}

/// By custom, a matrix that acts on random vectors is constant, and so is the `b` of `aX + b`.
fn looks_constant(
    arena: &Arena,
    chance: &Chance,
    symbol: SymbolId,
    random: &BTreeSet<SymbolId>,
) -> bool {
    let own = arena.symbol(symbol);
    let mut others = random.iter().chain(&chance.averaged).map(|&other| arena.symbol(other));
    if own.shape.is_column() {
        matches!(own.name.as_str(), "a" | "b" | "c" | "d")
            && others.all(|other| other.name.starts_with(['X', 'Y', 'Z']))
    } else {
        others.all(|other| other.shape.is_column())
    }
}

/// Nobody writes the variance of a constant.
fn has_moment_of_its_own(env: &Env, infer: &Inference, symbol: SymbolId) -> bool {
    let is_own =
        |row: &Term| Name::of(row).and_then(|name| infer.symbols().get(&name)) == Some(&symbol);
    env.link
        .has(|tail| tail.get(..2).and_then(Moment::of_a_name).is_some_and(|(_, name)| is_own(name)))
}

fn is_never_random(infer: &Inference, chance: &Chance, symbol: SymbolId) -> bool {
    let is_own = |id: Id| matches!(infer.arena.op(id), Op::Symbol(own, _) if *own == symbol);
    infer.arena.symbol(symbol).hidden
        || infer.guessed.free_indices.iter().any(|(_, index)| is_own(*index))
        || chance.parameters.contains(&symbol)
}
