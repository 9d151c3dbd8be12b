//! Expectations that name no distribution: the scope's random variables and their declared laws.

use std::collections::{BTreeMap, BTreeSet};

use crate::alphabet::Separator;
use crate::assumption::{Assumption, Names, Variables};
use crate::calculus::{
    Averaging, Independent, Motion, Provided, Proviso, Source, Variable, directional,
};
use crate::calculus::{mentions, singular_where_zero};
use crate::expr::{Arena, Id, Op, SymbolId};
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read, Scope, Usage};
use crate::lower::algebra::terms;
use crate::lower::analysis::variable;
use crate::lower::draft::Draft;
use crate::lower::names::unfolding::Unfolded;
use crate::lower::probability::density::Density;
use crate::lower::probability::law::Law;
use crate::lower::probability::{Chance, density, independence, law};
use crate::syntax::Span;
use crate::term::statistics::Written;
use crate::term::{Head, Name, Side, Term};

/// A variable of the `[random]` table that the link uses.
#[derive(Clone)]
pub struct Declared {
    pub variable: Variable,
    /// None if it may be any, or cannot be read.
    pub density: Option<Density>,
    pub parents: BTreeSet<SymbolId>,
}

pub type Laws = BTreeMap<SymbolId, Declared>;

pub fn is_any(law: &Side) -> bool {
    law.term.label() == "any"
}

/// The declared variables among the symbols read so far, with the sides that give their laws.
pub fn random_names(env: &Env, out: &mut Draft) -> Read<Vec<(Variable, Side)>> {
    let mut found = Vec::new();
    for (names, law) in &env.scope.random {
        for name in names.term.split(Separator::Comma).iter() {
            let stem = Head::spanning(name).map(|head| head.stem);
            if !out.infer.symbols().keys().any(|known| Some(&known.stem) == stem.as_ref()) {
                continue;
            }
            let value = out
                .within(&env.top_level(), names, |env, out, _| terms::expression(env, out, name));
            match value.map(|value| Variable::of(&out.infer.arena, value.id)) {
                Ok(Some(variable)) => found.push((variable, law.clone())),
                _ if env.scope.is_open() => {}
                Ok(None) => {
                    let message = "only a declared symbol can be given a distribution";
                    return Err(env.quoting(names.quotes()).unsupported(name.span(), message));
                }
                Err(fault) => return Err(fault),
            }
        }
    }
    Ok(found)
}

/// The random variables among `symbols`, and those that their distributions depend on.
pub fn table(env: &Env, out: &mut Draft, mut symbols: BTreeSet<SymbolId>) -> Read<Laws> {
    let mut table = Laws::new();
    loop {
        let is_new = |(variable, _): &(Variable, Side)| {
            symbols.contains(&variable.symbol) && !table.contains_key(&variable.symbol)
        };
        let Some((variable, law)) = random_names(env, out)?.into_iter().rfind(is_new) else {
            return Ok(table);
        };
        let density = match declared_density(&env.top_level(), out, &variable, &law) {
            Err(_) if env.scope.is_open() => None,
            density => density?,
        };
        let parameters: Vec<_> =
            density.iter().flat_map(|density| &density.parameters).map(|p| p.id).collect();
        let parents = out.infer.arena.symbols_in(&parameters);
        symbols.extend(&parents);
        table.insert(variable.symbol, Declared { variable, density, parents });
    }
}

fn declared_density(
    env: &Env,
    out: &mut Draft,
    variable: &Variable,
    law: &Side,
) -> Read<Option<Density>> {
    if is_any(law) {
        return Ok(None);
    }
    out.within(env, law, |env, out, row| {
        let span = row.span();
        let Some(named) = law::law(env, out, row, Term::none())?
            .named()
            .cloned()
            .filter(|_| variable.entry.is_none())
        else {
            return Err(
                env.unsupported(span, "a symbol's distribution must be a named one, or `any`")
            );
        };
        let at = Typed::new(variable.value(&mut out.infer.arena), span);
        density::density(
            env,
            &mut out.infer,
            &mut out.chance,
            named.family,
            named.parameters,
            Some(at),
            span,
        )
        .map(Some)
    })
}

/// The distribution of one declared variable that depends on no other.
pub fn declared_law(env: &Env, out: &mut Draft, name: &Term, span: Span) -> Read<Option<Law>> {
    if Name::of(name).is_none() || env.scope.random.is_empty() {
        return Ok(None);
    }
    let bound = variable::bound(env, out, name, crate::expr::Shape::SCALAR)?;
    let table = table(env, out, [bound.variable.symbol].into())?;
    let Some(density) =
        table.get(&bound.variable.symbol).and_then(|declared| declared.density.clone())
    else {
        return Ok(None);
    };
    if table.len() > 1 || table[&bound.variable.symbol].variable != bound.variable {
        return env.computed(Err("the variable's own distribution is not declared".into()), span);
    }
    if env.scope.is_open() {
        out.infer.doubt("the variable's distribution is taken from the text");
    }
    Ok(Some(Law { variables: vec![bound], density: density.value, factors: Some(vec![density]) }))
}

pub fn infers_randomness(scope: &Scope) -> bool {
    scope.is_open() || scope.random.is_empty()
}

pub fn may_be_random(env: &Env, out: &mut Draft, symbol: SymbolId) -> bool {
    infers_randomness(env.scope)
        || random_names(env, out).is_ok_and(|all| all.iter().any(|it| it.0.symbol == symbol))
}

pub fn over_random(
    env: &Env,
    out: &mut Draft,
    averaging: &Averaging,
    mut body: Id,
    span: Span,
) -> Read {
    let mut averaging = averaging.clone();
    if infers_randomness(env.scope) {
        let part = env.quote(span);
        out.infer.doubt(format!(
            "the distribution under {part} is not declared, \
             and the link does not hold for every one"
        ));
    } else if !averaging.law.is_empty()
        || averaging.over.iter().chain(&averaging.given).any(|s| matches!(s, Source::Label(_)))
    {
        return env
            .computed(Err("its subscript and its condition must name plain symbols".into()), span);
    }
    let used = out.infer.arena.symbols_in(&[body]);
    let is_declared = random_names(env, out)?
        .iter()
        .any(|(variable, law)| used.contains(&variable.symbol) && !is_any(law));
    if is_declared && (!env.scope.is_open() || out.infer.choices.other("declared distributions")) {
        let is_only_named = !averaging.over.is_empty();
        let mean = under_declared(env, out, &mut averaging, body, span)?;
        body = out.infer.granted(mean);
        if is_only_named && averaging.over.is_empty() {
            return Ok(body);
        }
    }

    if !infers_randomness(env.scope) {
        let used = out.infer.arena.symbols_in(&[body]);
        if !random_names(env, out)?
            .iter()
            .any(|(variable, law)| used.contains(&variable.symbol) && is_any(law))
        {
            return Ok(body);
        }
    }
    let exists =
        may_lack_a_mean(env, out, body)?.then_some(Proviso::Assumed(Assumption::ExpectationExists));
    let mean = out.chance.worlds.expectation(&mut out.infer.arena, &averaging, body);
    Ok(out.infer.granted(Provided::new(mean, exists)))
}

/// On finitely many outcomes all has a mean, which a variable's stated law need not give it.
fn may_lack_a_mean(env: &Env, out: &mut Draft, body: Id) -> Read<bool> {
    let (names, arena) = (random_names(env, out)?, &out.infer.arena);
    Ok(names.iter().any(|(variable, law)| {
        let is_light = match Written::spanning(&law.term) {
            Some(written) => written.family.has_all_moments(),
            // A word names a law that is not known here, and a letter any at all.
            None => law
                .term
                .factors()
                .first()
                .and_then(Term::stem)
                .is_none_or(|it| it.letter().is_some()),
        };
        !is_any(law)
            && mentions(arena, body, variable.symbol)
            && (!is_light
                || (Written::spanning(&law.term).is_some()
                    && divides_by(arena, body, variable.symbol)))
    }))
}

fn divides_by(arena: &Arena, root: Id, symbol: SymbolId) -> bool {
    // A moment of the symbol is a constant.
    let varies = |of| {
        mentions(arena, of, symbol) && !arena.ops_under(&[of]).any(|it| matches!(it, Op::Apply(_)))
    };
    arena.ops_under(&[root]).any(|op| match *op {
        Op::Inverse(of) => varies(of),
        Op::Power(of, by) => arena.as_number(by).is_some_and(|it| *it < 0.into()) && varies(of),
        _ => false,
    })
}

fn has_pole(arena: &Arena, root: Id, symbol: SymbolId) -> bool {
    let is_pole = |id| singular_where_zero(arena, id).is_some_and(|it| mentions(arena, it, symbol));
    arena.reachable(&[root]).into_iter().any(is_pole)
}

/// Averages out the variables with named distributions, and takes them off `averaging`.
pub fn under_declared(
    env: &Env,
    out: &mut Draft,
    averaging: &mut Averaging,
    mut body: Id,
    span: Span,
) -> Read<Provided> {
    let symbols = |sources: &BTreeSet<Source>| -> BTreeSet<_> {
        sources.iter().filter_map(Source::symbol).collect()
    };
    let (over, given) = (symbols(&averaging.over), symbols(&averaging.given));
    let used = out.infer.arena.symbols_in(&[body]);
    let table = table(env, out, &used | &given)?;
    let is_averaged = |symbol: &SymbolId| {
        table[symbol].density.is_some() && (averaging.over.is_empty() || over.contains(symbol))
    };
    let mut pending: BTreeSet<_> =
        ancestry(&table, &used, &given).into_iter().filter(is_averaged).collect();
    let is_parent = |symbol| pending.iter().any(|child| table[child].parents.contains(symbol));
    let keeps_a_parent = !over.is_empty()
        && table.keys().any(|s| is_parent(s) && !pending.contains(s) && !given.contains(s));
    if keeps_a_parent || !ancestry(&table, &given, &BTreeSet::new()).is_disjoint(&pending) {
        let reason = "it needs a marginal or a posterior, and neither is declared";
        return env.computed(Err(reason.into()), span);
    }
    let mut provisos = Vec::from_iter(unaffected_by(
        env,
        &out.infer,
        &out.chance.labels,
        &averaging.given,
        &table,
        &pending,
        span,
    )?);
    let roots = note_declared(env, &mut out.infer, &mut out.chance, &table, &pending);
    while let Some(&symbol) =
        pending.iter().find(|s| !pending.iter().any(|child| table[child].parents.contains(s)))
    {
        if env.scope.is_open()
            && roots.len() > 1
            && interacts(&mut out.infer.arena, body, symbol, &pending)
            && !independence::is_stated_of(env, &mut out.infer, &out.unfolded, &roots)
        {
            provisos.push(independence(
                env,
                &out.infer,
                Variables::Each(out.infer.names_of(&roots)),
            )?);
        }
        pending.remove(&symbol);
        averaging.over.remove(&Source::Symbol(symbol));
        body = match &table[&symbol] {
            Declared { variable, density: Some(density), .. } => {
                let mean =
                    average_out(env, &mut out.infer, &out.unfolded, variable, density, body, span)?
                        .within(&mut provisos);
                provisos.extend(lost_pole(&out.infer.arena, body, mean, &pending));
                mean
            }
            _ => body,
        };
    }
    if !pending.is_empty() {
        return env.computed(
            Err("the declared distributions depend on each other in a circle".into()),
            span,
        );
    }
    Ok(Provided::new(body, provisos))
}

/// A step file's table says what is independent. A document gives each law by itself.
fn unaffected_by(
    env: &Env,
    infer: &Inference,
    labels: &BTreeMap<String, Term>,
    given: &BTreeSet<Source>,
    table: &Laws,
    averaged: &BTreeSet<SymbolId>,
    span: Span,
) -> Read<Option<Proviso>> {
    let is_parent = |symbol| averaged.iter().any(|child| table[child].parents.contains(symbol));
    let mut others = Vec::new();
    for source in given.iter().filter(|_| env.scope.is_open() && !averaged.is_empty()) {
        match source {
            Source::Symbol(symbol) if is_parent(symbol) || infer.arena.symbol(*symbol).hidden => {}
            Source::Symbol(symbol) => others.push(infer.arena.symbol(*symbol).name.clone()),
            Source::Label(text) => {
                let mut random = infer.symbols().iter().filter(|it| table.contains_key(it.1));
                if random
                    .any(|(name, _)| labels.get(text).is_some_and(|it| it.mentions(&name.stem)))
                {
                    return env
                        .computed(Err("its condition changes the distribution".into()), span);
                }
                others.push(text.to_string());
            }
        }
    }
    let both = || Variables::Groups(infer.names_of(averaged), Names(others.clone()));
    (!others.is_empty()).then(|| independence(env, infer, both())).transpose()
}

/// A mean of zero wipes out a factor such as `1/Y`, which may have no mean itself.
fn lost_pole(arena: &Arena, body: Id, mean: Id, random: &BTreeSet<SymbolId>) -> Option<Proviso> {
    let has_pole = |root, symbol| has_pole(arena, root, symbol);
    let is_wiped = |id| matches!(*arena.op(id), Op::Scale(a, b) | Op::Mul(a, b) if arena.is_zero(a) || arena.is_zero(b));
    let has_zero = arena.reachable(&[mean]).into_iter().any(is_wiped);
    let is_lost = random.iter().any(|&it| has_pole(body, it) && (has_zero || !has_pole(mean, it)));
    is_lost.then_some(Proviso::Assumed(Assumption::ExpectationExists))
}

/// That these are independent, which no reading may assume where the text says otherwise.
pub fn independence(env: &Env, infer: &Inference, these: Variables) -> Read<Proviso> {
    if infer.choices.usages.has(Usage::Dependent) {
        return Err(env.link_fault(format!("the text says that {these} may be dependent")));
    }
    Ok(Proviso::Assumed(Assumption::Independent(these)))
}

/// Whether the text says that the members of its random families are independent.
pub fn speaks_of_samples(env: &Env, infer: &Inference) -> bool {
    let usages = infer.choices.usages;
    usages.has(Usage::Independent) || (env.dialect.has_samples && !usages.has(Usage::Dependent))
}

fn average_out(
    env: &Env,
    infer: &mut Inference,
    unfolded: &Unfolded,
    variable: &Variable,
    density: &Density,
    body: Id,
    span: Span,
) -> Read<Provided> {
    let mut density = density.clone();
    let is_free = |index: &Id| infer.guessed.free_indices.iter().any(|(_, free)| free == index);
    if !variable.indices.iter().all(is_free) {
        return env.computed(Err("just one member of a family has a distribution".into()), span);
    }
    let mut members = Vec::new();
    for (&index, (from, to)) in
        variable.indices.iter().zip(infer.arena.symbol(variable.symbol).family.clone())
    {
        let var = infer.arena.fresh_var();
        let value = infer.arena.var(var);
        density
            .parameters
            .iter_mut()
            .for_each(|p| p.id = infer.arena.substitute_node(p.id, index, value));
        members.push((var, from, to));
    }
    let distribution = law::distribution_of(env, infer, &density)?;
    let mut proviso = None;
    let mean = if members.is_empty() {
        distribution.expectation(&mut infer.arena, variable.symbol, body)
    } else {
        let family = Independent { symbol: variable.symbol, members, distribution };
        let is_stated = speaks_of_samples(env, infer)
            || independence::members_given(env, infer, unfolded, variable.symbol)
                .is_some_and(|it| it.is_empty());
        if env.scope.is_open() && !is_stated && family.couples_members(&infer.arena, body) {
            let name = infer.names_of(&[variable.symbol].into());
            proviso = Some(independence(env, infer, Variables::Members(name))?);
        }
        family.expectation(&mut infer.arena, body)
    };
    Ok(Provided::new(env.computed(mean, span)?, proviso))
}

/// Whether a symbol meets one of the others in a product, so that their joint distribution
/// matters.
pub fn interacts(
    arena: &mut Arena,
    body: Id,
    symbol: SymbolId,
    others: &BTreeSet<SymbolId>,
) -> bool {
    let ones = arena.ones(arena.symbol(symbol).shape);
    let rate = directional(arena, body, &[Motion::new(symbol, ones)]).unwrap_or(body);
    arena.symbols_in(&[rate]).iter().any(|used| *used != symbol && others.contains(used))
}

/// Returns those of the averaged variables that depend on none of the others.
fn note_declared(
    env: &Env,
    infer: &mut Inference,
    chance: &mut Chance,
    table: &Laws,
    averaged: &BTreeSet<SymbolId>,
) -> BTreeSet<SymbolId> {
    chance.averaged.extend(averaged);
    let parents = averaged.iter().flat_map(|symbol| &table[symbol].parents);
    chance.parameters.extend(parents.filter(|parent| !table.contains_key(parent)));
    if env.scope.is_open() {
        let names = infer.names_of(averaged);
        infer.choices.say(format!("the distribution of {names} is as the text gives it"));
    }
    averaged.iter().filter(|symbol| table[symbol].parents.is_disjoint(averaged)).copied().collect()
}

/// The declared variables among `start` and their ancestors, short of those in `stop`.
fn ancestry(
    table: &Laws,
    start: &BTreeSet<SymbolId>,
    stop: &BTreeSet<SymbolId>,
) -> BTreeSet<SymbolId> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(start));
    while let Some(symbol) = pending.pop() {
        if let Some(declared) = table.get(symbol).filter(|_| !stop.contains(symbol))
            && found.insert(*symbol)
        {
            pending.extend(&declared.parents);
        }
    }
    found
}
