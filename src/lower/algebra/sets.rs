//! Sets of indices. Each is a column of zeros and ones, which a trial draws anew.

use crate::alphabet::Sign;
use crate::calculus::sum_of_entries;
use crate::expr::{Domain, Id, Series, Shape, Symbol, SymbolId};
use crate::infer::sizes::Origin;
use crate::infer::{Read, meanings};
use crate::lower::context::Lowering;
use crate::lower::names::kinds;
use crate::source::Values;
use crate::syntax::Span;
use crate::term::{Name, Side, Term};

/// `|S|`, if the term is a declared set or one that the link sums over.
pub fn size(cx: &mut Lowering, set: &Term) -> Option<Read> {
    let is_summed_over = |side: &Side| {
        side.term.any(&mut |part| {
            [Sign::In, Sign::NotIn]
                .iter()
                .any(|&sign| part.sides_of(sign).is_some_and(|it| it.1 == set))
        })
    };
    let is_guessed = cx.scope.is_open() && cx.infer.link.sides.iter().any(is_summed_over);
    let name = Name::of(set).filter(|_| is_guessed || meanings::is_subset(&cx.infer, set))?;
    Some(members(cx, &name).map(|members| {
        let members = cx.infer.arena.value_of(members);
        sum_of_entries(&mut cx.infer.arena, members)
    }))
}

fn members(cx: &mut Lowering, set: &Name) -> Read<SymbolId> {
    let scope = cx.scope;
    let entry = scope.entries_of(&set.stem).find(|entry| entry.name == *set);
    if let Some((entry, kind)) = entry.zip(scope.kind_of(set))
        && kind.values == Values::Subset
    {
        return kinds::declared_symbol(cx, entry, kind);
    }
    cx.infer.doubt(format!("the link does not hold for every set `{set}`"));
    let key = set.marked("∋");
    if let Some(&known) = cx.infer.bindings.symbols.get(&key) {
        return Ok(known);
    }
    let shape = Shape::column(cx.infer.unknown_dim(Origin::Range));
    Ok(cx.infer.symbol_for(key, |arena| {
        let domain = Domain::Integer(arena.integer(0), arena.integer(1));
        arena.add_symbol(Symbol::new(set.to_string(), domain, shape))
    }))
}

/// One where the series' index is in the set, and zero elsewhere.
pub fn indicator(cx: &mut Lowering, set: &Name, series: Series, span: Span) -> Read<Id> {
    let members = members(cx, set)?;
    let arena = &mut cx.infer.arena;
    let (count, index) = (arena.symbol(members).shape.rows, arena.var(series.var));
    let is_from_one = arena.as_integer(series.from) == Some(1);
    let last = arena.as_dim(series.to).filter(|_| is_from_one);
    if !last.is_some_and(|last| cx.infer.unify(count, last)) {
        let message =
            format!("the index of {} has another range than `{set}`", cx.infer.quote(span));
        return Err(cx.infer.unsupported(span, message));
    }
    let members = cx.infer.arena.value_of(members);
    Ok(cx.infer.arena.component(members, index))
}
