//! Which symbols are random, under expectations that name no distribution.

use std::collections::BTreeSet;

use crate::assumption::{Assumption, Variables};
use crate::calculus::{Provided, Uses};
use crate::expr::{Arena, Id, Op, SymbolId};
use crate::infer::bindings::Bindings;
use crate::infer::whole_link::WholeLink;
use crate::infer::{Inference, Nature, Read};
use crate::lower::context::Lowering;
use crate::lower::probability::random::is_any;
use crate::lower::probability::stated_moments::Hypotheses;
use crate::lower::probability::{Chance, independence, random};
use crate::term::statistics::Moment;
use crate::term::{Name, Term};

pub fn finish_expectations(cx: &mut Lowering, roots: &mut [Id]) -> Read<()> {
    if cx.chance.worlds.is_empty() {
        return Ok(());
    }
    let mut hypotheses = Hypotheses::read(cx, roots);
    let declared = random::random_names(cx)?;
    let random = if random::infers_randomness(cx.scope) {
        let mut uses = cx.chance.worlds.uses(&cx.infer.arena, &roots[..roots.len().min(2)]);
        // What a hypothesis averages is random too.
        if !(cx.scope.assumed.is_empty() && cx.scope.conditions.is_empty()) {
            uses.operands = cx.chance.worlds.uses(&cx.infer.arena, roots).operands;
        }
        // `E_D` leaves alone a variable that it does not name, whatever distribution that has.
        let is_free = |symbol: &SymbolId| !uses.names_all || !uses.outside.contains(symbol);
        let declared = declared.iter().map(|(variable, _)| variable.symbol);
        let declared = declared
            .chain(cx.infer.symbols_called(|it| it == Nature::Random))
            .chain(hypotheses.variables())
            .filter(is_free)
            .collect();
        let random = evidently_random(&mut cx.infer, &cx.chance, uses, declared);
        if !cx.chance.averaged.is_empty()
            && !random.is_empty()
            && !independence::is_stated_of(
                &mut cx.infer,
                &cx.unfolded,
                &(&random | &cx.chance.averaged),
            )
        {
            let both = Variables::Groups(
                cx.infer.names_of(&cx.chance.averaged),
                cx.infer.names_of(&random),
            );
            let proviso = random::independence(&cx.infer, both)?;
            roots[0] = cx.infer.granted(Provided::new(roots[0], [proviso]));
        }
        random
    } else {
        declared
            .iter()
            .filter(|(_, law)| is_any(law))
            .map(|(variable, _)| variable.symbol)
            .collect()
    };
    let differentiated = cx.chance.worlds.differentiate(&mut cx.infer.arena, roots);
    differentiated.map_err(|reason| cx.infer.link_fault(reason))?;
    let independences =
        hypotheses.meet(&mut cx.infer, &mut cx.chance, &cx.unfolded, &random, roots)?;
    if cx.chance.worlds.averagings_in(&cx.infer.arena, roots).is_empty() {
        return Ok(());
    }
    cx.infer.caveats.modelled = true;
    let resolved = cx.chance.worlds.resolve(&mut cx.infer.arena, &random, &independences, roots);
    let model = resolved.map_err(|reason| cx.infer.link_fault(reason))?;
    cx.chance.states = model.states;
    if !model.is_complete {
        cx.infer.doubt(independence::UNMET);
    }
    Ok(())
}

/// All that stands only under expectations is random, and so is what is averaged by itself or
/// said to be. What else is taken out of an expectation is a constant.
fn evidently_random(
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
                || has_moment_of_its_own(&infer.link, &infer.bindings, symbol)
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
        && !(&random - &known)
            .into_iter()
            .any(|it| has_moment_of_its_own(&infer.link, &infer.bindings, it))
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
fn has_moment_of_its_own(link: &WholeLink, bindings: &Bindings, symbol: SymbolId) -> bool {
    let is_own =
        |row: &Term| Name::of(row).and_then(|name| bindings.symbols.get(&name)) == Some(&symbol);
    link.has(|tail| tail.get(..2).and_then(Moment::of_a_name).is_some_and(|(_, name)| is_own(name)))
}

fn is_never_random(infer: &Inference, chance: &Chance, symbol: SymbolId) -> bool {
    let is_own = |id: Id| matches!(infer.arena.op(id), Op::Symbol(own, _) if *own == symbol);
    infer.arena.symbol(symbol).hidden
        || infer.guessed.free_indices.iter().any(|(_, index)| is_own(*index))
        || chance.parameters.contains(&symbol)
}
