//! What is stated of the variables under a link's expectations, as in `E[u | X] = 0`.

use std::collections::{BTreeMap, BTreeSet};

use crate::assumption::Variables;
use crate::calculus::{
    Described, Independences, Known, Provided, Setting, Source, Variable, mentions,
};
use crate::expr::{Arena, Domain, Id, Shape, SymbolId};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read, Scope};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::lower::names::unfolding::Unfolded;

use crate::lower::probability::{Chance, independence, moment, random};
use crate::term::statistics::Moment;
use crate::term::{Name, Side, assumed, statistics};

const UNMET: &str = "derivcheck cannot draw a distribution with all the stated moments";

#[derive(Default)]
pub struct Hypotheses {
    described: BTreeMap<SymbolId, Described>,
    /// Some are from a document's text, which need not mention that variables are independent.
    may_assume: bool,
}

impl Hypotheses {
    /// Those about the symbols of the roots, and about what those are conditioned on.
    pub fn read(env: &Env, out: &mut Draft, roots: &[Id]) -> Self {
        let mut used = out.infer.arena.symbols_in(roots);
        let mut hypotheses = Self::default();
        let mut pending = in_the_text(env, &mut out.infer, &used);
        hypotheses.may_assume = !pending.is_empty();
        for side in &env.scope.assumed {
            let sides = assumed::stated_moment(&side.term);
            pending.extend(
                sides.map(|(left, right)| (side.with(left.clone()), side.with(right.clone()))),
            );
        }
        while let Some(at) = pending.iter().position(|(left, _)| is_about(&out.infer, left, &used))
        {
            let (left, right) = pending.remove(at);
            if hypotheses.note(&env.top_level(), out, &left, &right).is_none() {
                out.infer.doubt(UNMET);
            }
            used.extend(hypotheses.variables());
        }
        if !pending.is_empty()
            && !env.scope.is_open()
            && pending.iter().any(|(left, _)| is_defined(env.scope, left))
        {
            out.infer.doubt(UNMET);
        }
        for symbol in used {
            let given = independence::members_given(env, &out.infer, &out.unfolded, symbol);
            let is_identical = is_identical(env, &out.infer, &out.unfolded, symbol);
            if given.is_some() || is_identical {
                let own = hypotheses.of(&mut out.infer.arena, symbol);
                (own.independent_given, own.is_identical) = (given, is_identical);
            }
        }
        hypotheses
    }

    /// The symbols that they take to be random.
    pub fn variables(&self) -> impl Iterator<Item = SymbolId> {
        let given = self.described.values().flat_map(Described::moments).flat_map(|it| &it.given);
        self.described.keys().copied().chain(given.filter_map(Source::symbol))
    }

    fn of(&mut self, arena: &mut Arena, symbol: SymbolId) -> &mut Described {
        self.described.entry(symbol).or_insert_with(|| Described::new(arena, symbol))
    }

    /// A later statement overrides an earlier one. None if that or anything else is passed over.
    fn note(&mut self, env: &Env, out: &mut Draft, left: &Side, right: &Side) -> Option<()> {
        let (moment, call) = Moment::of_a_name_given(left.term.factors())?;
        let own = out
            .within(env, left, |env, out, _| terms::expression(env, out, call.subject()))
            .ok()?;
        let variable = Variable::of(&out.infer.arena, own.id).filter(|it| it.entry.is_none())?;
        let is_free = |index: &Id| out.infer.guessed.free_indices.iter().any(|it| it.1 == *index);
        variable.indices.iter().all(is_free).then_some(())?;
        let conditions = call.conditions();
        let given = out.within(env, left, |env, out, _| {
            Ok(conditions.iter().map(|it| moment::source(env, out, it)).collect())
        });
        let given: BTreeSet<Source> = given.ok()?;
        given.iter().all(|it| it.symbol().is_some_and(|it| it != variable.symbol)).then_some(())?;
        let mut value = out
            .within(env, right, |env, out, row| {
                let value = terms::expression(env, out, row)?;
                conformed(env, &mut out.infer, moment, own, value)
            })
            .ok()?;
        (!mentions(&out.infer.arena, value, variable.symbol)).then_some(())?;
        let parameters = out.infer.arena.symbols_in(&[value]).into_iter();
        out.chance.parameters.extend(parameters.filter(|&it| !given.contains(&Source::Symbol(it))));
        let described = self.of(&mut out.infer.arena, variable.symbol);
        for (&index, &(var, ..)) in variable.indices.iter().zip(&described.members) {
            let member = out.infer.arena.var(var);
            value = out.infer.arena.substitute_node(value, index, member);
        }
        let place =
            if moment == Moment::Mean { &mut described.mean } else { &mut described.covariance };
        place.replace(Known { value, given }).is_none().then_some(())
    }

    /// Averages out what they settle, and gives the other symbols their moments. Returns the
    /// independences that are left to the model.
    pub fn meet(
        &mut self,
        env: &Env,
        infer: &mut Inference,
        chance: &mut Chance,
        unfolded: &Unfolded,
        random: &BTreeSet<SymbolId>,
        roots: &mut [Id],
    ) -> Read<Independences<Source>> {
        let named = chance.worlds.uses(&infer.arena, roots).named;
        let variables = random.iter().chain(&named).copied().chain(self.variables()).collect();
        let independences = independence::among_symbols(env, infer, unfolded, &variables);
        for &symbol in random.iter().filter(|&&it| independences.speaks_of(&Source::Symbol(it))) {
            if infer.arena.symbol(symbol).domain == Domain::Real {
                self.of(&mut infer.arena, symbol);
            }
        }
        let mut pending = self.usable(env, infer, random);
        let mut provisos = Vec::new();
        for may_assume in [false].into_iter().chain(self.may_assume.then_some(true)) {
            let mut at = 0;
            while let Some(described) = pending.get(at) {
                let mut setting = setting(&mut infer.arena, chance, random, &independences);
                setting.factor_products(described, roots);
                setting.simplify(roots);
                let is_needed = pending.iter().any(|it| it.rests_on(described.symbol));
                let is_stated = described.moments().next().is_some();
                let granted = (!is_needed)
                    .then(|| setting.average_out(described, may_assume && is_stated, roots));
                let Some(granted) = granted.flatten() else {
                    at += 1;
                    continue;
                };
                setting.simplify(roots);
                let symbol = pending.remove(std::mem::take(&mut at)).symbol;
                chance.averaged.insert(symbol);
                if !granted.others.is_empty() {
                    let others = granted.others.iter().filter_map(Source::symbol);
                    provisos.push(random::independence(
                        env,
                        infer,
                        Variables::Each(infer.names_of(&others.chain([symbol]).collect())),
                    )?);
                }
                if granted.members {
                    let name = infer.names_of(&[symbol].into());
                    provisos.push(random::independence(env, infer, Variables::Members(name))?);
                }
            }
        }
        roots[0] = infer.granted(Provided::new(roots[0], provisos));
        // A symbol is moved before those that its moments are given.
        while let Some(at) =
            pending.iter().position(|own| !pending.iter().any(|it| it.rests_on(own.symbol)))
        {
            let described = pending.remove(at);
            let is_met =
                setting(&mut infer.arena, chance, random, &independences).impose(&described, roots);
            if !is_met {
                infer.doubt(UNMET);
            }
            if described.independent_given.is_some() || described.is_identical {
                infer.doubt(independence::UNMET);
            }
        }
        if !pending.is_empty() {
            infer.doubt(UNMET);
        }
        Ok(independences)
    }

    /// Those of random symbols, without the moments that vary with more than they are given.
    fn usable(
        &mut self,
        env: &Env,
        infer: &mut Inference,
        random: &BTreeSet<SymbolId>,
    ) -> Vec<Described> {
        let mut usable = Vec::new();
        for mut described in std::mem::take(&mut self.described).into_values() {
            let count = described.moments().count();
            for moment in [&mut described.mean, &mut described.covariance] {
                moment.take_if(|known| {
                    let mut used = infer.arena.symbols_in(&[known.value]);
                    used.retain(|&it| !known.given.contains(&Source::Symbol(it)));
                    !used.is_disjoint(random)
                });
            }
            if !described.members.is_empty()
                && env.scope.is_open()
                && random::speaks_of_samples(env, infer)
            {
                described.independent_given.get_or_insert_default();
            }
            // A positive variable's mean is positive too, which nothing here knows.
            let is_free = infer.arena.symbol(described.symbol).domain == Domain::Real;
            if !is_free
                || !random.contains(&described.symbol)
                || described.moments().count() < count
            {
                infer.doubt(UNMET);
            }
            usable.extend(random.contains(&described.symbol).then_some(described));
        }
        let stated = usable.iter().filter(|it| self.may_assume && it.moments().next().is_some());
        let stated: BTreeSet<_> = stated.map(|it| it.symbol).collect();
        if !stated.is_empty() {
            let names = infer.names_of(&stated);
            infer.choices.say(format!("the moments of {names} are as the text gives them"));
        }
        usable
    }
}

fn setting<'a>(
    arena: &'a mut Arena,
    chance: &'a mut Chance,
    random: &'a BTreeSet<SymbolId>,
    independences: &'a Independences<Source>,
) -> Setting<'a> {
    Setting { arena, worlds: &mut chance.worlds, random, independences }
}

/// The statements before the link about its symbols, in the reading that uses them.
fn in_the_text(env: &Env, infer: &mut Inference, used: &BTreeSet<SymbolId>) -> Vec<(Side, Side)> {
    let Some(head) = env.link.head.as_ref().filter(|_| env.scope.is_open()) else {
        return Vec::new();
    };
    let stated = env.scope.random.iter().filter(|(left, right)| {
        Moment::of_a_name_given(left.term.factors()).is_some()
            && !statistics::has_moment(&right.term)
            && !left.is_at(head)
    });
    let stated: Vec<_> = stated.cloned().collect();
    let is_used = stated.iter().any(|(left, _)| is_about(infer, left, used))
        && infer.choices.other("stated moments");
    if is_used { stated } else { Vec::new() }
}

fn subject(moment: &Side) -> Option<Name> {
    Name::of(Moment::of_a_name_given(moment.term.factors())?.1.subject())
}

fn is_about(infer: &Inference, moment: &Side, symbols: &BTreeSet<SymbolId>) -> bool {
    let mut known = infer.symbols().iter();
    subject(moment)
        .is_some_and(|name| known.any(|it| it.0.stem == name.stem && symbols.contains(it.1)))
}

fn is_defined(scope: &Scope, moment: &Side) -> bool {
    subject(moment)
        .is_some_and(|name| scope.entries_of(&name.stem).any(|it| it.definition().is_some()))
}

fn conformed(env: &Env, infer: &mut Inference, moment: Moment, own: Typed, value: Typed) -> Read {
    if moment == Moment::Mean {
        let (_, mean) = infer.conform(env, own, value, "a mean has its variable's shape")?;
        return if infer.shape(mean).is_scalar() {
            infer.as_scalar(env, Typed::new(mean, value.span), "")
        } else {
            Ok(mean)
        };
    }
    let shape = infer.shape(own.id);
    if !shape.is_column()
        || !infer.unify_shapes(infer.arena.shape(value.id), Shape::square(shape.rows))
    {
        return Err(infer.mismatch(env, "a covariance does not fit its variable", own, value));
    }
    let covariance =
        if infer.shape(value.id).is_scalar() { infer.as_scalar(env, value, "")? } else { value.id };
    infer.guess_covariance(env, covariance);
    Ok(covariance)
}

fn is_identical(env: &Env, infer: &Inference, unfolded: &Unfolded, family: SymbolId) -> bool {
    env.scope.assumed.iter().filter_map(|it| assumed::alike_members(&it.term)).any(|runs| {
        let own = independence::as_written(env, infer, unfolded, family).and_then(|it| it.run());
        let [a, b] = runs.map(|run| independence::any_member(env.scope, &run));
        own.is_some_and(|it| it.sequence == runs[0].sequence)
            && a.zip(b).is_some_and(|(a, b)| a != b)
    })
}
