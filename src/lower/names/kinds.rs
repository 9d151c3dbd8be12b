//! Declared kinds become symbols and sizes.

use crate::expr::{Arena, Dim, Domain, Id, Shape, Size, Symbol, SymbolId};
use crate::infer::entry::Kind;
use crate::infer::{Binding, Entry, Env, Fault, FaultKind, Read};
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::source::{Place, Values};
use crate::syntax::Span;
use crate::term::{Name, Side};

/// The size of this name, with its declared range if it has one.
pub fn named_dim(env: &Env, out: &mut Draft, name: &Name) -> Read<Dim> {
    if let Some(&(_, id)) = out.infer.sizes.named.iter().find(|(known, _)| known == name) {
        return Ok(out.infer.arena.size_dim(id));
    }
    let declared = env.scope.size(name);
    if let Some(other) = declared.and_then(|size| size.same_as.as_ref()) {
        return named_dim(env, out, other);
    }
    let mut range = None;
    if let Some(([low, high], place)) = declared.and_then(|size| size.range.as_ref()) {
        range = Some(declaring(env, out, name, place, |env, out| {
            Ok((kind_dim(env, out, low, place)?, kind_dim(env, out, high, place)?))
        })?);
    }
    let id = out.infer.new_size(name.to_string());
    if let Some((low, high)) = range {
        *out.infer.arena.size_mut(id) = Size { name: name.to_string(), low, high, is_open: false };
    }
    out.infer.sizes.named.push((*name, id));
    Ok(out.infer.arena.size_dim(id))
}

/// Reads the declaration of `name`, out of sight of all locals.
pub fn declaring<T>(
    env: &Env,
    out: &mut Draft,
    name: &Name,
    place: &Place,
    read: impl FnOnce(&Env, &mut Draft) -> Read<T>,
) -> Read<T> {
    if env.declaring.contains(name) {
        return Err(Fault {
            kind: FaultKind::Malformed,
            message: format!("the range of `{name}` depends on `{name}` itself").into(),
            place: place.clone(),
        });
    }
    out.nested(env, Span::default(), |out| read(&env.in_declaration(*name), out))
}

pub fn check_size(env: &Env, out: &mut Draft, name: &Name) -> Read<()> {
    let dim = named_dim(env, out, name)?;
    let Some(size) =
        out.infer.arena.polynomial(dim).as_size().map(|id| out.infer.arena.size(id).clone())
    else {
        return Ok(());
    };
    if out.infer.is_empty_range(size.low, size.high) {
        let range = format!(
            "{}..{}",
            out.infer.arena.show_dim(size.low),
            out.infer.arena.show_dim(size.high)
        );
        return Err(env.malformed(
            Span::default(),
            format!("the range {range} of the size `{name}` is empty"),
        ));
    }
    Ok(())
}

pub fn declared_symbol(env: &Env, out: &mut Draft, entry: &Entry, kind: &Kind) -> Read<SymbolId> {
    let place = &kind.place;
    let key = if entry.arguments.is_some() { entry.name.as_function() } else { entry.name };
    if let Some(&symbol) = out.infer.symbols().get(&key) {
        return Ok(symbol);
    }
    let symbol = declaring(env, out, &key, place, |env, out| {
        let mut dims = [Dim::ONE; 2];
        for (dim, size) in dims.iter_mut().zip(&kind.sizes) {
            *dim = kind_dim(env, out, size, place)?;
        }
        let bounds = kind
            .bounds
            .iter()
            .map(|bound| kind_value(env, out, bound, place))
            .collect::<Read<Vec<_>>>()?;
        let mut symbol = Symbol::new(
            entry.name.to_string(),
            domain(&mut out.infer.arena, &kind.values, &bounds),
            Shape::new(dims[0], dims[1]),
        );
        for at in (0..entry.indices().count()).filter(|_| entry.arguments.is_none()) {
            symbol.family.push(family_range(env, out, entry, kind, at)?);
        }
        Ok(symbol)
    })?;
    Ok(out.infer.symbol_for(key, |arena| arena.add_symbol(symbol)))
}

/// Whether a declared symbol's kind can be read and has any values.
pub fn check_kind(env: &Env, out: &mut Draft, entry: &Entry) -> Read<()> {
    let Binding::Symbol(kind) = &entry.binding else { return Ok(()) };
    let symbol = declared_symbol(env, out, entry, kind)?;
    let symbol = out.infer.arena.symbol(symbol).clone();
    let is_open = matches!(symbol.domain, Domain::Interval(..));
    let is_empty = symbol.domain.bounds().is_some_and(|(low, high)| {
        match (out.infer.arena.as_number(low), out.infer.arena.as_number(high)) {
            (Some(low), Some(high)) => low > high || (is_open && low == high),
            _ => false,
        }
    });
    let has_no_entries = [symbol.shape.rows, symbol.shape.cols]
        .into_iter()
        .any(|dim| out.infer.is_empty_range(Dim::ONE, dim));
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
fn kind_value(env: &Env, out: &mut Draft, written: &Side, place: &Place) -> Read {
    let at_kind = |message| Fault { kind: FaultKind::Malformed, message, place: place.clone() };
    if written.unparsed().is_some() {
        return Err(at_kind(
            format!("cannot read {} as a size or a bound", written.quotes().quote(written.span))
                .into(),
        ));
    }
    out.within(&env.preferring_sizes(), written, terms::scalar)
        .map_err(|fault| at_kind(fault.message))
}

fn kind_dim(env: &Env, out: &mut Draft, written: &Side, place: &Place) -> Read<Dim> {
    let value = kind_value(env, out, written, place)?;
    let dim = out.infer.arena.as_dim(value).filter(|&dim| {
        out.infer.arena.polynomial(dim).as_constant().is_none_or(|fixed| fixed >= 0)
    });
    dim.ok_or_else(|| Fault {
        kind: FaultKind::Malformed,
        message: format!(
            "{} is not a size: expected whole numbers and names of sizes",
            written.quotes().quote(written.span)
        )
        .into(),
        place: place.clone(),
    })
}

pub fn family_range(
    env: &Env,
    out: &mut Draft,
    entry: &Entry,
    kind: &Kind,
    at: usize,
) -> Read<(Id, Id)> {
    let range = kind.family.iter().find(|(index, _)| index.as_ref() == entry.indices().nth(at));
    let (_, [first, last]) = range.ok_or_else(|| env.unreadable(Span::default()))?;
    Ok((kind_value(env, out, first, &kind.place)?, kind_value(env, out, last, &kind.place)?))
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
