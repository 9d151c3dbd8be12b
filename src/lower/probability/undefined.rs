//! Densities that nothing defines, like the `p(x | y)` of Bayes' rule.

use std::collections::BTreeSet;

use crate::alphabet::{Delimiter, Font, Mark, Operator, Sign};
use crate::assumption::{Assumption, Names};
use crate::calculus::{Provided, Proviso, Slot, Variable, hidden_symbol};
use crate::expr::{Arena, Domain, Id, Op, Relation, Shape, SymbolId};
use crate::infer::shapes::Typed;
use crate::infer::whole_link::WholeLink;
use crate::infer::{Env, FaultKind, Inference, Nature, Read, Scope, meanings};
use crate::lower::algebra::terms;
use crate::lower::analysis::variable::key_of;
use crate::lower::draft::{Cursor, Draft};
use crate::lower::names::symbols;
use crate::lower::probability::density_letters::names_its_variables;

use crate::lower::probability::{Chance, density_letters, events, primes, sequences};
use crate::syntax::Span;
use crate::term::{Call, Head, Name, Pieces, Stem, Term, statistics, written};

/// The variables before and after one density's bar.
#[derive(Debug)]
pub struct Conditional {
    pub law: String,
    pub outcome: BTreeSet<Slot>,
    pub given: BTreeSet<Slot>,
    marginals: Option<[SymbolId; 2]>,
    /// The same variables, as the author has them.
    pub quoted: [Names; 2],
}

impl Conditional {
    /// Whether the node is this density, at any values.
    pub fn is_at(&self, arena: &Arena, node: Id) -> bool {
        self.marginals.is_some() && self.marginals == marginals_of(arena, node)
    }
}

fn marginals_of(arena: &Arena, density: Id) -> Option<[SymbolId; 2]> {
    let Op::Scale(above, divisor) = *arena.op(density) else { return None };
    let Op::Inverse(below) = *arena.op(divisor) else { return None };
    Some([arena.op(above).symbol()?, arena.op(below).symbol()?])
}

/// A bar makes `p(…)` a density even where `p` is a symbol. And beside a density that is not
/// defined, one that is may be meant as a term of the same general rule.
pub fn conditional_probability(env: &Env, out: &mut Draft, rest: Cursor) -> Option<Read> {
    let row = *rest;
    let Some((head, call)) = statistics::probability_at(row) else {
        return density_letters::lettered_density(env, out, rest);
    };
    let is_general = if meanings::takes_arguments(env.scope, &head, call) {
        has_undefined_density(env.scope, env.link, &head.stem)
            && out.infer.choices.other("definitions of densities")
    } else {
        call.is_conditional() && !events::is_of_orders(&head, &call)
    };
    is_general.then(|| {
        *rest = &row[1..];
        general_density(env, out, &head, call, rest)
    })
}

pub fn probability(env: &Env, out: &mut Draft, head: &Head, rest: Cursor) -> Option<Read> {
    let call = Call::at(rest).filter(|_| head.stem.is_probability())?;
    // In a document `p(1 - p)` and `P(A + B)` are products.
    let is_plain = head.stem.letter().is_some_and(|letter| letter.font == Font::Plain);
    let is_list = call.inside.has_separator()
        || Name::of(call.inside).is_some()
        || call.inside.factors().iter().any(statistics::is_intersection);
    let is_factor = is_plain
        && (!is_list
            || call.delimiter != Delimiter::Round
            || head.sup.iter().any(Term::is_transpose));
    (!is_factor).then(|| general_density(env, out, head, call, rest))
}

pub fn general_density(env: &Env, out: &mut Draft, head: &Head, call: Call, rest: Cursor) -> Read {
    let (outcome, mut given) =
        (statistics::events(call.subjects()), statistics::events(call.conditions()));
    let is_power = head.sup.whole_number().is_some_and(|_| head.sup.raised().is_none());
    let (mark, power) = if is_power { (&[][..], head.sup) } else { (head.sup, &[][..]) };
    // `p_\theta(x)` is `p(x | \theta)`, and `q_n(z)` is another density for each `n`.
    let is_greek =
        |name: Name| name.stem.letter().is_some_and(|letter| ('α'..='ϵ').contains(&letter.symbol));
    let is_implied = names_its_variables(head, &call)
        || (Name::of(head.sub).is_some_and(is_greek)
            && density_letters::leaves_parameter_out(env, &mut out.infer, head, call));
    let is_parameter =
        Name::of(head.sub).is_some_and(is_greek) || out.infer.mentions_bound_index(env, head.sub);
    if is_parameter && !is_implied && !given.iter().any(|item| key_of(item) == key_of(head.sub)) {
        given.push(head.sub.clone());
    }
    let law =
        Head { sub: if is_parameter || is_implied { Term::none() } else { head.sub }, ..*head }
            .name(mark);
    let span = head.span.join(call.span);
    let is_own = head.is_bare() && head.stem.light() != Some('q');
    let declared =
        if is_own { events::declared_probability(env, out, &outcome, &given, span)? } else { None };
    let value = declared.map_or_else(
        || undefined_density(env, out, &law.to_string(), &outcome, &given, span),
        Ok,
    )?;
    symbols::finish_call(env, out, Typed::new(value, head.span), power, Some(call), rest)
}

pub fn undefined_density(
    env: &Env,
    out: &mut Draft,
    law: &str,
    outcome: &[Term],
    given: &[Term],
    span: Span,
) -> Read {
    if outcome.is_empty() {
        return Err(env.unreadable(span));
    }
    if env.scope.is_open() {
        out.infer.doubt(format!(
            "{} is not defined, and the link does not hold for every joint distribution",
            env.quote(span)
        ));
    }
    if density_letters::shifts_indices(env, &mut out.infer) {
        return density_letters::by_position(env, out, law, outcome, given, span);
    }
    let quoted = [outcome, given]
        .map(|items| items.iter().map(|it| env.quotes.excerpt(it.span())).collect());
    let [outcome, given] = [outcome, given].map(|items| {
        items.iter().flat_map(|it| sequences::parts(env.scope, env.link, it)).collect::<Vec<_>>()
    });
    let mut read = |items: &[Term], is_outcome: bool| -> Read<Vec<_>> {
        let each = items.iter().map(|item| {
            let (slot, value) = variable_at(env, out, item)?;
            let name = variable_and_value(env, item).0;
            let primes =
                primes::of_variable(env, &mut out.infer, name, is_outcome.then_some(&given[..]));
            let slot = out.chance.joint.primed(slot, primes);
            out.chance.variables.entry(slot).or_insert_with(|| primes::with(name, primes));
            Ok((slot, value))
        });
        each.collect()
    };
    let (outcome, given) = (read(&outcome, true)?, read(&given, false)?);
    out.infer.caveats.modelled = true;
    let density = out.chance.joint.density(&mut out.infer.arena, law, &outcome, &given);
    let density = env.computed(density, span)?;
    let [outcome, given] = [outcome, given].map(|side| side.iter().map(|it| it.0).collect());
    let marginals = marginals_of(&out.infer.arena, density);
    out.chance.terms.push(Conditional { law: law.to_owned(), outcome, given, marginals, quoted });
    Ok(density)
}

/// Those of `X = x`. In `X = z - Y` the value is random too, so the event is a variable of its own.
fn variable_and_value<'t>(env: &Env, event: &'t Term) -> (&'t Term, &'t Term) {
    let (name, value) = statistics::split_event(event);
    let is_set = |other: &Name| {
        env.link.has(|tail| {
            statistics::probability_at(tail).is_some_and(|(_, call)| {
                let mut events =
                    call.arguments().into_iter().filter_map(|it| it.sides_of(Sign::Equal));
                events.any(|it| Name::of(it.0).as_ref() == Some(other))
            })
        })
    };
    let is_random = |it: &Name| {
        written::is_capital(&it.stem) && (env.nature_of(it) == Some(Nature::Random) || is_set(it))
    };
    let ties_two = !name.is(value) && written::names(value).iter().any(is_random);
    if ties_two { (event, event) } else { (name, value) }
}

/// One argument of a density: which variable it is, and at what value.
fn variable_at(env: &Env, out: &mut Draft, item: &Term) -> Read<(Slot, Id)> {
    let (name, written) = variable_and_value(env, item);
    let span = item.span();
    if item.pieces().iter().any(|it| it.operator() == Some(Operator::Dot)) {
        return Err(env.unreadable(span));
    }
    let value = match terms::inner(env, out, written, span) {
        Ok(value) => value.id,
        Err(fault) if meanings::mentions_local(env, written) || fault.kind == FaultKind::Shape => {
            return Err(fault);
        }
        Err(_) => value_for_label(&mut out.infer, written),
    };
    let variable = Variable::of(&out.infer.arena, value);
    let is_plain = Name::of(item).is_some()
        && variable.as_ref().is_some_and(|v| v.indices.is_empty() && v.entry.is_none());
    let declared = Name::of(name)
        .filter(|name| env.scope.has_value(name))
        .and_then(|_| declared_domain(env, out, name));
    if !is_plain && !matches!(declared, Some(Domain::Integer(..))) {
        out.infer
            .doubt(format!("{} is no plain variable of an undefined density", env.quote(span)));
    }
    let own = variable.map_or(Domain::Real, |variable| variable.domain(&mut out.infer.arena));
    let shape = out.infer.shape(value);
    let slot =
        out.chance.joint.slot(&mut out.infer.arena, &key_of(name), declared.unwrap_or(own), shape);
    if declared.is_none()
        && let Some((from, to)) = full_range(&mut out.infer, value)
    {
        out.chance.joint.count_through(slot, from, to);
    }
    Ok((slot, value))
}

fn declared_domain(env: &Env, out: &mut Draft, name: &Term) -> Option<Domain> {
    let value = terms::expression(&env.top_level(), out, name);
    Some(Variable::of(&out.infer.arena, value.ok()?.id)?.domain(&mut out.infer.arena))
}

/// The range of a sum's index that runs from 0 or 1 to a size, and so over all of a variable's
/// values.
fn full_range(infer: &mut Inference, value: Id) -> Option<(Id, Id)> {
    let ranged = infer.range_of(value).filter(|_| matches!(infer.arena.op(value), Op::Var(_)))?;
    let size = infer.arena.as_dim(ranged.to)?;
    let is_size = infer.arena.polynomial(size).as_size().is_some();
    (is_size && matches!(infer.arena.as_integer(ranged.from), Some(0 | 1)))
        .then_some((ranged.from, ranged.to))
}

/// Data sets and events need not be numbers: a hidden one stands for each spelling.
fn value_for_label(infer: &mut Inference, written: &Term) -> Id {
    let key = Name::bare(Stem::Word(format!("value of {written}").into()));
    let symbol = infer.symbol_for(key, |arena| hidden_symbol(arena, Domain::Real, Shape::SCALAR));
    infer.arena.value_of(symbol)
}

/// On a few points of unit length, more inequalities hold than in general: `H(X) ≤ 2` does. So
/// does `Var X > 0`, since no distribution that is drawn is a special one.
pub fn order_on_points(
    env: &Env,
    infer: &mut Inference,
    chance: &mut Chance,
    side: Id,
    relation: Relation,
    terms: impl IntoIterator<Item = Id>,
) -> Id {
    chance.joint.is_continuous = env.link.has_mark(Mark::Integral);
    let is_bound = |term: Id| {
        !infer.arena.is_zero(term)
            && !infer.arena.symbols_in(&[term]).iter().any(|&it| infer.arena.symbol(it).hidden)
    };
    let is_bounded = chance.joint.has_total() && terms.into_iter().any(is_bound);
    let few = is_bounded.then_some(Proviso::Assumed(Assumption::FewValues));
    let is_modelled = !(chance.joint.is_empty() && chance.worlds.is_empty());
    let generic = (is_modelled && matches!(relation, Relation::Less | Relation::Greater))
        .then_some(Proviso::Assumed(Assumption::NoSpecialDistribution));
    infer.granted(Provided::new(side, few.into_iter().chain(generic)))
}

fn has_undefined_density(scope: &Scope, link: &WholeLink, stem: &Stem) -> bool {
    link.has(|tail| {
        statistics::probability_at(tail).is_some_and(|(head, call)| {
            head.stem == *stem && !meanings::takes_arguments(scope, &head, call)
        })
    })
}
