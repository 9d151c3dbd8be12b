//! Sets of indices. Each is a column of zeros and ones, which a trial draws anew.

use crate::alphabet::Sign;
use crate::calculus::sum_of_entries;
use crate::expr::{Domain, Id, Series, Shape, Symbol, SymbolId};
use crate::infer::sizes::Origin;
use crate::infer::{Env, Read, meanings};
use crate::lower::draft::Draft;
use crate::lower::names::kinds;
use crate::source::Values;
use crate::syntax::Span;
use crate::term::{Call, Form, Name, Side, Term};

/// `|S|`, if the term is a declared set or one that the link sums over.
pub fn size(env: &Env, out: &mut Draft, set: &Term) -> Option<Read> {
    let is_summed_over = |side: &Side| {
        side.term.any(&mut |part| {
            [Sign::In, Sign::NotIn]
                .iter()
                .any(|&sign| part.sides_of(sign).is_some_and(|it| it.1 == set))
        })
    };
    let is_guessed = env.scope.is_open() && env.link.sides.iter().any(is_summed_over);
    let name = Name::of(set).filter(|_| is_guessed || meanings::is_subset(env, set))?;
    Some(members(env, out, &name).map(|members| {
        let members = out.infer.arena.value_of(members);
        sum_of_entries(&mut out.infer.arena, members)
    }))
}

fn members(env: &Env, out: &mut Draft, set: &Name) -> Read<SymbolId> {
    let scope = env.scope;
    let entry = scope.entries_of(&set.stem).find(|entry| entry.name == *set);
    if let Some((entry, kind)) = entry.zip(scope.kind_of(set))
        && kind.values == Values::Subset
    {
        return kinds::declared_symbol(env, out, entry, kind);
    }
    out.infer.doubt(format!("the link does not hold for every set `{set}`"));
    let key = set.marked("∋");
    if let Some(&known) = out.infer.symbols().get(&key) {
        return Ok(known);
    }
    let shape = Shape::column(out.infer.unknown_dim(Origin::Range));
    Ok(out.infer.symbol_for(key, |arena| {
        let domain = Domain::Integer(arena.integer(0), arena.integer(1));
        arena.add_symbol(Symbol::new(set.to_string(), domain, shape))
    }))
}

/// One where the series' index is in the set, and zero elsewhere.
pub fn indicator(env: &Env, out: &mut Draft, set: &Name, series: Series, span: Span) -> Read<Id> {
    let members = members(env, out, set)?;
    let arena = &mut out.infer.arena;
    let (count, index) = (arena.symbol(members).shape.rows, arena.var(series.var));
    let is_from_one = arena.as_integer(series.from) == Some(1);
    let last = arena.as_dim(series.to).filter(|_| is_from_one);
    if !last.is_some_and(|last| out.infer.unify(count, last)) {
        let message = format!("the index of {} has another range than `{set}`", env.quote(span));
        return Err(env.unsupported(span, message));
    }
    let members = out.infer.arena.value_of(members);
    Ok(out.infer.arena.component(members, index))
}

/// Whether a name stands only as a subscript or as a whole argument, so that its value is not used
/// and a set of indices can stand for the set that it runs over.
pub fn only_labels(term: &Term, name: &Name) -> bool {
    let is_it = |it: &Term| Name::of(it) == Some(*name);
    let elsewhere = |it: &Term| only_labels(it, name);
    match (term.form(), term.children()) {
        _ if is_it(term) => false,
        (Form::Scripted, [base, _, sup]) => elsewhere(base) && elsewhere(sup),
        (Form::Product, factors) => factors.iter().enumerate().all(|(at, factor)| {
            let follows_a_name = factors[..at].last().is_some_and(|it| Name::of(it).is_some());
            match Call::of(factor).filter(|it| follows_a_name && it.sup.is_empty()) {
                Some(call) => call.arguments().into_iter().all(|it| is_it(it) || elsewhere(it)),
                None => elsewhere(factor),
            }
        }),
        (_, children) => children.iter().all(elsewhere),
    }
}
