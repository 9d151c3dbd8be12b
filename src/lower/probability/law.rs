//! A distribution where one is expected: under an `E`, after a `\sim`, or in an entropy.

use crate::alphabet::{Operator, Separator, Sign};
use crate::calculus::{Distribution, Variable, mentions};
use crate::expr::{Arena, Id, Op, Shape};
use crate::infer::shapes::Typed;
use crate::infer::whole_link::WholeLink;
use crate::infer::{Entry, Env, Inference, Read};
use crate::lower::algebra::terms;
use crate::lower::analysis::integrals::Range;
use crate::lower::analysis::variable::{Bound, key_of, locals_of};
use crate::lower::analysis::{Functions, integrals, variable};
use crate::lower::draft::Draft;
use crate::lower::probability::density::Density;
use crate::lower::probability::{Chance, density, sequences};
use crate::syntax::Span;
use crate::term::statistics::{Family, Written};
use crate::term::{Call, Form, Head, Label, Name, Pieces, Term};

#[derive(Clone, Debug)]
pub struct Law {
    pub variables: Vec<Bound>,
    pub density: Id,
    /// If the density is a product of named ones, that of each variable in turn.
    pub factors: Option<Vec<Density>>,
}

impl Law {
    /// Its one named density.
    pub fn named(&self) -> Option<&Density> {
        self.factors.as_deref().and_then(|factors| factors.first().filter(|_| factors.len() == 1))
    }

    pub fn is_anonymous(&self) -> bool {
        self.named().is_some_and(|density| density.is_anonymous)
    }
}

/// `x \sim law` as the names before the sign, which may be none, and the law.
fn split_draw(term: &Term) -> (Term, &Term) {
    let draw = term
        .list()
        .split_last()
        .and_then(|(last, before)| Some((before, last.sides_of(Sign::Distributed)?)));
    draw.map_or((Term::none().clone(), term), |(before, (name, law))| {
        (Term::listed(before.iter().chain([name]).cloned()), law)
    })
}

/// Whether the row looks like a distribution, rather than like the names of random variables.
pub fn is_law(env: &Env, row: &Term) -> bool {
    let (names, law) = split_draw(row);
    if !names.is_empty() || Written::spanning(law).is_some() {
        return true;
    }
    if let Some(head) = Head::spanning(law) {
        let is_named = |entry: &std::sync::Arc<Entry>| {
            entry
                .definition()
                .is_some_and(|defined| Written::spanning(&defined.body.term).is_some())
        };
        let is_symbol = env.is_known(&head.name(head.sup));
        return (head.stem.is_probability() && !is_symbol)
            || env.scope.resolve(&head, None).is_some_and(|(entry, _)| is_named(&entry));
    }
    calls_in(law).any(|(name, call)| name.stem.is_probability() || call.is_conditional())
}

/// `default` names the variables of a law that is written without any.
pub fn law(env: &Env, out: &mut Draft, row: &Term, default: &Term) -> Read<Law> {
    let draws: Vec<_> = row.split(Separator::Comma).iter().collect();
    if draws.len() > 1 && draws.iter().all(|draw| !split_draw(draw).0.is_empty()) {
        return joint_law(env, out, &draws);
    }
    let ((names, law), span) = (split_draw(row), row.span());
    let names = &names;
    let usual = respelled(law, names);
    let law = usual.as_ref().unwrap_or(law);
    if let Some(written) = Written::spanning(law) {
        let parameters = density::parameters(env, out, &written)?;
        let like = density::shape_of_draw(&mut out.infer, written.family, &parameters);
        let subject = if names.is_empty() { written.subject } else { Some(names) };
        let bound = subject.map(|name| variable::bound(env, out, name, like)).transpose()?;
        let at = bound
            .as_ref()
            .map(|bound| Typed::new(variable::value_of_bound(&mut out.infer.arena, bound), span));
        let density = density::density(
            env,
            &mut out.infer,
            &mut out.chance,
            written.family,
            parameters,
            at,
            span,
        )?;
        return law_of(env, &mut out.infer, density, bound, span);
    }
    let spelled_out = spell_out(env, law, if names.is_empty() { default } else { names });
    let law = spelled_out.as_ref().unwrap_or(law);
    let subjects = calls_in(law).flat_map(|(_, call)| call.subjects());
    let subjects: Vec<_> =
        subjects.flat_map(|it| sequences::parts(env.scope, env.link, it)).collect();
    let variables = subjects
        .iter()
        .map(|name| variable::bound(env, out, name, Shape::SCALAR))
        .collect::<Read<Vec<_>>>()?;

    let density = terms::scalar(&env.in_law_of(locals_of(&variables)), out, law)?;

    let law = factorised(env, &mut out.infer, &out.chance, variables, density, span)?;
    let is_renamed = names
        .split(Separator::Comma)
        .iter()
        .flat_map(|it| sequences::parts(env.scope, env.link, it))
        .map(|it| key_of(&it))
        .ne(law.variables.iter().map(|bound| bound.key.clone()));
    if names.is_empty() || !is_renamed {
        return Ok(law);
    }
    let like = law.variables[0].variable.shape(&out.infer.arena);
    let bound = variable::bound(env, out, names, like)?;
    moved_to(env, &mut out.infer, &mut out.chance, &law, &[bound], span)
}

fn law_of(
    env: &Env,
    infer: &mut Inference,
    density: Density,
    bound: Option<Bound>,
    span: Span,
) -> Read<Law> {
    let bound =
        bound.or_else(|| bound_of(&infer.arena, &density)).ok_or_else(|| env.unreadable(span))?;
    Ok(Law { variables: vec![bound], density: density.value, factors: Some(vec![density]) })
}

fn bound_of(arena: &Arena, density: &Density) -> Option<Bound> {
    let variable = Variable::of(arena, density.at.id)?;
    let key = arena.symbol(variable.symbol).name.clone();
    Some(Bound { variable, power: None, local: None, key })
}

/// A bare `q` is the `q(…)` that is defined; else it is of the named variables, or as the link
/// uses it.
fn spell_out(env: &Env, law: &Term, names: &Term) -> Option<Term> {
    let name = Name::of(law).filter(|name| name.stem.is_probability() && !env.is_known(name))?;
    let defined = env
        .scope
        .entries_of(&name.stem)
        .filter(|entry| entry.name == name && entry.definition().is_some());
    let defined: Vec<_> = defined.filter_map(|entry| entry.arguments.as_ref()).collect();
    let subjects = |arguments: &Term| -> Vec<String> {
        Call::around(arguments).subjects().iter().map(key_of).collect()
    };
    let is_wanted = |arguments: &Term| names.is_empty() || subjects(arguments) == subjects(names);
    let used = as_the_link_uses(env.link, &name, is_wanted);
    let wanted: Vec<_> = defined.iter().copied().filter(|arguments| is_wanted(arguments)).collect();
    let mut all: Vec<_> = wanted.iter().flat_map(|arguments| subjects(arguments)).collect();
    all.sort();
    let is_factorised = !wanted.is_empty() && all.windows(2).all(|pair| pair[0] != pair[1]);
    match (&defined[..], used) {
        _ if is_factorised && (wanted.len() == 1 || !env.scope.is_open()) => {
            Some(Term::product(wanted.iter().map(|arguments| applied(law, arguments))))
        }
        ([only], _) if !env.scope.is_open() => Some(applied(law, only)),
        (_, Some(used)) => Some(used.placed_at(law.span())),
        _ => (!names.is_empty()).then(|| applied(law, names)),
    }
}

fn factorised(
    env: &Env,
    infer: &mut Inference,
    chance: &Chance,
    mut variables: Vec<Bound>,
    density: Id,
    span: Span,
) -> Read<Law> {
    let factors = named_factors(&infer.arena, chance, density, 0);
    if variables.is_empty() {
        let bounds = factors.iter().flatten().map(|factor| bound_of(&infer.arena, factor));
        variables = bounds.collect::<Option<_>>().unwrap_or_default();
    }
    if variables.is_empty() {
        return Err(env.unsupported(
            span,
            format!("derivcheck cannot tell what {} is the distribution of", env.quote(span)),
        ));
    }
    let values: Vec<_> =
        variables.iter().map(|bound| variable::value_of_bound(&mut infer.arena, bound)).collect();
    let factors = factors.filter(|factors| factors.len() == values.len()).and_then(|factors| {
        values
            .iter()
            .map(|&value| factors.iter().find(|factor| factor.at.id == value).cloned())
            .collect()
    });
    Ok(Law { variables, density, factors })
}

fn named_factors(
    arena: &Arena,
    chance: &Chance,
    density: Id,
    depth: usize,
) -> Option<Vec<Density>> {
    const MOST_FACTORS: usize = 8;
    if let Some(known) = chance.densities.iter().rfind(|known| known.value == density) {
        return Some(vec![known.clone()]);
    }
    let Op::Scale(a, b) = *arena.op(density) else { return None };
    let part =
        |id| if depth < MOST_FACTORS { named_factors(arena, chance, id, depth + 1) } else { None };
    Some([part(a)?, part(b)?].concat())
}

/// The same law, of other variables.
pub fn moved_to(
    env: &Env,
    infer: &mut Inference,
    chance: &mut Chance,
    law: &Law,
    variables: &[Bound],
    span: Span,
) -> Read<Law> {
    if let (Some(named), [bound]) = (law.named(), variables) {
        let at = Typed::new(variable::value_of_bound(&mut infer.arena, bound), span);
        let density = density::density(
            env,
            infer,
            chance,
            named.family,
            named.parameters.clone(),
            Some(at),
            span,
        )?;
        return law_of(env, infer, density, Some(bound.clone()), span);
    }
    let mut density = law.density;
    for old in &law.variables {
        let Some(new) = variables
            .iter()
            .find(|new| new.key == old.key)
            .filter(|_| variables.len() == law.variables.len())
        else {
            return Err(env.unsupported(
                span,
                format!("the distributions in {} are of different variables", env.quote(span)),
            ));
        };
        if old.variable != new.variable {
            let value = new.variable.value(&mut infer.arena);
            density = old.variable.assign(&mut infer.arena, density, value);
        }
    }
    Ok(Law { variables: variables.to_vec(), density, factors: None })
}

pub fn distribution_of(env: &Env, infer: &mut Inference, density: &Density) -> Read<Distribution> {
    Ok(density::distribution(env, infer, density.family, &density.parameters, density.at)?.0)
}

pub fn expectation(
    env: &Env,
    infer: &mut Inference,
    functions: &mut Functions,
    chance: &mut Chance,
    law: &Law,
    body: Id,
    span: Span,
) -> Read {
    let Some(factors) = &law.factors else {
        let weighted = infer.arena.mul(law.density, body);
        return law.variables.iter().try_fold(weighted, |body, bound| {
            integrals::integrate(env, infer, functions, chance, (bound, Range::Whole), body, span)
        });
    };
    // A variable is averaged out before those that its distribution depends on.
    let (mut pending, mut mean): (Vec<_>, _) = (law.variables.iter().zip(factors).collect(), body);
    while !pending.is_empty() {
        let is_needed = |bound: &Bound, other: &(&Bound, &Density)| {
            other.0.variable != bound.variable
                && other
                    .1
                    .parameters
                    .iter()
                    .any(|p| mentions(&infer.arena, p.id, bound.variable.symbol))
        };
        let free = pending
            .iter()
            .position(|(bound, _)| !pending.iter().any(|other| is_needed(bound, other)));
        let (bound, density) = pending
            .remove(env.computed(free.ok_or("its densities depend on each other".into()), span)?);
        mean = under_named(env, infer, chance, bound, density, mean, span)?;
    }
    Ok(mean)
}

fn under_named(
    env: &Env,
    infer: &mut Inference,
    chance: &mut Chance,
    bound: &Bound,
    density: &Density,
    body: Id,
    span: Span,
) -> Read {
    let distribution = distribution_of(env, infer, density)?;
    let (symbol, isolated) = variable::isolate(&mut infer.arena, bound, body);
    match distribution.expectation(&mut infer.arena, symbol, isolated) {
        Err(reason) if env.scope.is_open() => {
            infer.doubt(format!("derivcheck cannot compute {}: {reason}", env.quote(span)));
            let weighted = infer.arena.mul(density.value, body);
            let [above, below] = [weighted, density.value].map(|id| {
                let (symbol, id) = variable::isolate(&mut infer.arena, bound, id);
                integrals::on_points(infer, chance, &bound.key, symbol, id)
            });
            Ok(infer.arena.div(above, below))
        }
        outcome => env.computed(outcome, span),
    }
}

/// `x \sim p, y \sim q`, where `q` may use `x`.
fn joint_law(env: &Env, out: &mut Draft, draws: &[&Term]) -> Read<Law> {
    let mut all = Law {
        variables: Vec::new(),
        density: out.infer.arena.integer(1),
        factors: Some(Vec::new()),
    };
    for draw in draws {
        let law = law(&env.binding(locals_of(&all.variables)), out, draw, Term::none())?;
        // An inner integral is taken first, and may use the variables of the outer ones.
        all.variables.splice(..0, law.variables);
        all.density = out.infer.arena.mul(all.density, law.density);
        all.factors = law.factors.zip(all.factors).map(|(new, old)| [new, old].concat());
    }
    Ok(all)
}

/// A vector of probabilities as a distribution.
pub fn categorical(env: &Env, out: &mut Draft, row: &Term, span: Span) -> Read<Law> {
    let chances = terms::inner(env, out, row, span)?;
    let density = density::density(
        env,
        &mut out.infer,
        &mut out.chance,
        Family::Categorical,
        vec![chances],
        None,
        span,
    )?;
    law_of(env, &mut out.infer, density, None, span)
}

/// The first use of a density in the link, with its subscript if the bare name is never used.
fn as_the_link_uses(
    link: &WholeLink,
    name: &Name,
    is_wanted: impl Fn(&Term) -> bool,
) -> Option<Term> {
    let mut uses = Vec::new();
    link.scan(|tail| {
        if let Some((own, call)) = Name::of(&tail[0]).zip(Call::at(&tail[1..]))
            && is_wanted(call.inside)
            && (own == *name || *name == Name { sub: Label::default(), ..own })
        {
            uses.push((own != *name, applied(&tail[0], call.inside)));
        }
    });
    uses.into_iter().min_by_key(|(is_inexact, _)| *is_inexact).map(|(_, row)| row)
}

fn applied(name: &Term, arguments: &Term) -> Term {
    Term::product([name.clone(), arguments.placed_at(name.span()).bracketed(name.span())])
}

/// `\chi^2(n)` for `\chi^2_n`, and `p(x | y)` for the `p(\cdot | y)` of a draw of `x`.
fn respelled(law: &Term, names: &Term) -> Option<Term> {
    match law.factors() {
        [only] => {
            let head = Head::of(only)
                .filter(|head| head.stem.light() == Some('χ') && !head.sub.is_empty())?;
            Some(applied(
                &Term::scripted(head.stem.term(head.span), Term::none(), &head.sup.joined()),
                head.sub,
            ))
        }
        [name, bracket] if !names.is_empty() => {
            let call = Call::of(bracket)
                .filter(|call| call.subject().operator() == Some(Operator::Dot))?;
            let conditions =
                call.is_conditional().then(|| Term::listed(call.conditions().into_iter().cloned()));
            Some(applied(
                name,
                &Term::gathered(
                    Form::List(Separator::Bar),
                    [names.clone()].into_iter().chain(conditions),
                ),
            ))
        }
        _ => None,
    }
}

/// Each bracket after a name among the term's factors.
fn calls_in(term: &Term) -> impl Iterator<Item = (Head<'_>, Call<'_>)> {
    let items = term.list().iter().flat_map(Term::terms);
    items
        .flat_map(|term| term.factors().windows(2))
        .filter_map(|pair| Head::of(&pair[0]).zip(Call::of(&pair[1])))
}
