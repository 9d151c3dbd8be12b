//! Declared kinds become symbols and sizes.

use crate::expr::{Arena, Dim, Domain, Id, Shape, Size, Symbol, SymbolId};
use crate::infer::entry::Kind;
use crate::infer::{Binding, Entry, Fault, FaultKind, Read, Scope};
use crate::lower::algebra::terms;
use crate::lower::context::Lowering;
use crate::source::{Place, Snippet, Values};
use crate::syntax::Span;
use crate::term::{Name, Side};

/// The size of this name, with its declared range if it has one.
pub fn named_dim(cx: &mut Lowering, name: &Name) -> Read<Dim> {
    if let Some(&(_, id)) = cx.infer.sizes.named.iter().find(|(known, _)| known == name) {
        return Ok(cx.infer.arena.size_dim(id));
    }
    let declared = cx.scope.size(name);
    if let Some(other) = declared.and_then(|size| size.same_as.as_ref()) {
        return named_dim(cx, other);
    }
    let mut range = None;
    if let Some(([low, high], place)) = declared.and_then(|size| size.range.as_ref()) {
        range = Some(declaring(cx, name, place, |cx| {
            Ok((kind_dim(cx, low, place)?, kind_dim(cx, high, place)?))
        })?);
    }
    let id = cx.infer.new_size(name.to_string());
    if let Some((low, high)) = range {
        *cx.infer.arena.size_mut(id) = Size { name: name.to_string(), low, high, is_open: false };
    }
    cx.infer.sizes.named.push((*name, id));
    Ok(cx.infer.arena.size_dim(id))
}

/// Reads the declaration of `name`, out of sight of all locals.
pub fn declaring<T>(
    cx: &mut Lowering,
    name: &Name,
    place: &Place,
    read: impl FnOnce(&mut Lowering) -> Read<T>,
) -> Read<T> {
    if cx.infer.sizes.pending.contains(name) {
        return Err(Fault {
            kind: FaultKind::Malformed,
            message: format!("the range of `{name}` depends on `{name}` itself").into(),
            place: place.clone(),
        });
    }
    cx.infer.sizes.pending.push(*name);
    let locals = std::mem::take(&mut cx.infer.bindings.locals);
    let result = cx.nested(Span::default(), read);
    cx.infer.bindings.locals = locals;
    cx.infer.sizes.pending.pop();
    result
}

pub fn preferring_sizes<T>(cx: &mut Lowering, read: impl FnOnce(&mut Lowering) -> T) -> T {
    let outer = std::mem::replace(&mut cx.infer.sizes.preferred, true);
    let result = read(cx);
    cx.infer.sizes.preferred = outer;
    result
}

pub fn check_size(cx: &mut Lowering, name: &Name) -> Read<()> {
    let dim = named_dim(cx, name)?;
    let Some(size) =
        cx.infer.arena.polynomial(dim).as_size().map(|id| cx.infer.arena.size(id).clone())
    else {
        return Ok(());
    };
    if cx.infer.is_empty_range(size.low, size.high) {
        let range = format!(
            "{}..{}",
            cx.infer.arena.show_dim(size.low),
            cx.infer.arena.show_dim(size.high)
        );
        return Err(cx.infer.malformed(
            Span::default(),
            format!("the range {range} of the size `{name}` is empty"),
        ));
    }
    Ok(())
}

pub fn declared_symbol(cx: &mut Lowering, entry: &Entry, kind: &Kind) -> Read<SymbolId> {
    let place = &kind.place;
    let key = if entry.arguments.is_some() { entry.name.as_function() } else { entry.name };
    if let Some(&symbol) = cx.infer.bindings.symbols.get(&key) {
        return Ok(symbol);
    }
    let symbol = declaring(cx, &key, place, |cx| {
        let mut dims = [Dim::ONE; 2];
        for (dim, size) in dims.iter_mut().zip(&kind.sizes) {
            *dim = kind_dim(cx, size, place)?;
        }
        let bounds = kind
            .bounds
            .iter()
            .map(|bound| kind_value(cx, bound, place))
            .collect::<Read<Vec<_>>>()?;
        let mut symbol = Symbol::new(
            entry.name.to_string(),
            domain(&mut cx.infer.arena, &kind.values, &bounds),
            Shape::new(dims[0], dims[1]),
        );
        for at in (0..entry.indices().count()).filter(|_| entry.arguments.is_none()) {
            symbol.family.push(family_range(cx, entry, kind, at)?);
        }
        Ok(cx.infer.arena.add_symbol(symbol))
    })?;
    cx.infer.bindings.symbols.insert(key, symbol);
    Ok(symbol)
}

/// Whether a declared symbol's kind can be read and has any values.
pub fn check_kind(cx: &mut Lowering, entry: &Entry) -> Read<()> {
    let Binding::Symbol(kind) = &entry.binding else { return Ok(()) };
    let symbol = declared_symbol(cx, entry, kind)?;
    let symbol = cx.infer.arena.symbol(symbol).clone();
    let is_open = matches!(symbol.domain, Domain::Interval(..));
    let is_empty = symbol.domain.bounds().is_some_and(|(low, high)| {
        match (cx.infer.arena.as_number(low), cx.infer.arena.as_number(high)) {
            (Some(low), Some(high)) => low > high || (is_open && low == high),
            _ => false,
        }
    });
    let has_no_entries = [symbol.shape.rows, symbol.shape.cols]
        .into_iter()
        .any(|dim| cx.infer.is_empty_range(Dim::ONE, dim));
    if is_empty || has_no_entries {
        return Err(Fault {
            kind: FaultKind::Malformed,
            message: format!("the kind of `{}` is empty: it has no values", entry.spelling).into(),
            place: kind.place.clone(),
        });
    }
    Ok(())
}

/// A size or bound in a kind.
fn kind_value(cx: &mut Lowering, written: &Side, place: &Place) -> Read {
    let at_kind = |message| Fault { kind: FaultKind::Malformed, message, place: place.clone() };
    if written.error().is_some() {
        return Err(at_kind(
            format!("cannot read {} as a size or a bound", written.snippet.quote(written.span))
                .into(),
        ));
    }
    preferring_sizes(cx, |cx| cx.within(written, terms::scalar))
        .map_err(|fault| at_kind(fault.message))
}

fn kind_dim(cx: &mut Lowering, written: &Side, place: &Place) -> Read<Dim> {
    let value = kind_value(cx, written, place)?;
    let dim =
        cx.infer.arena.as_dim(value).filter(|&dim| {
            cx.infer.arena.polynomial(dim).as_constant().is_none_or(|fixed| fixed >= 0)
        });
    dim.ok_or_else(|| Fault {
        kind: FaultKind::Malformed,
        message: format!(
            "{} is not a size: expected whole numbers and names of sizes",
            written.snippet.quote(written.span)
        )
        .into(),
        place: place.clone(),
    })
}

pub fn family_range(cx: &mut Lowering, entry: &Entry, kind: &Kind, at: usize) -> Read<(Id, Id)> {
    let range = kind.family.iter().find(|(index, _)| index.as_ref() == entry.indices().nth(at));
    let (_, [first, last]) = range.ok_or_else(|| cx.infer.unreadable(Span::default()))?;
    Ok((kind_value(cx, first, &kind.place)?, kind_value(cx, last, &kind.place)?))
}

/// `bounds` are those that the values name.
pub fn domain(arena: &mut Arena, values: &Values, bounds: &[Id]) -> Domain {
    match (values, bounds) {
        (Values::Summed(_), &[last]) => Domain::Integer(arena.integer(1), last),
        (Values::Interval(..), &[low, high]) => Domain::Interval(low, high),
        (Values::Integer(..), &[low, high]) => Domain::Integer(low, high),
        (
            Values::Real
            | Values::Field
            | Values::Summed(_)
            | Values::Interval(..)
            | Values::Integer(..),
            _,
        ) => Domain::Real,
        (Values::Built(structure), _) => Domain::Built(*structure),
        (Values::Positive, _) => Domain::Positive,
        (Values::Symmetric, _) => Domain::Symmetric,
        (Values::Spd, _) => Domain::Spd,
        (Values::Diagonal, _) => Domain::Diagonal,
        (Values::PositiveDiagonal, _) => Domain::PositiveDiagonal,
        (Values::Lower, _) => Domain::Lower,
        (Values::Orthogonal, _) => Domain::Orthogonal,
        (Values::Simplex, _) => Domain::Simplex,
        (Values::Subset, _) => Domain::Integer(arena.integer(0), arena.integer(1)),
    }
}

/// Whether a declared symbol's kind can be read and has any values.
pub fn check_declared_kind(scope: &Scope, entry: &Entry) -> Read<()> {
    check_kind(&mut Lowering::new(scope, &Snippet::standalone("", "")), entry)
}

pub fn check_declared_size(scope: &Scope, name: &Name) -> Read<()> {
    check_size(&mut Lowering::new(scope, &Snippet::standalone("", "")), name)
}
