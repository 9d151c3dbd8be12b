//! "Holds if": the mistake may be a declaration that is too general.

use crate::expr::{Arena, Domain, Symbol, SymbolId};
use crate::lower::Reading;
use crate::probe::{Probe, Probed};

/// How many conditions are named for one link.
const MAX_CONDITIONS: usize = 2;
/// How many symbols, and how many sizes, are tried.
const MAX_TRIED: usize = 8;

/// Conditions, as clauses, under each of which a failing link passes a full check.
pub fn conditions(failing: &Probed, probe: &mut Probe) -> Vec<String> {
    let mut conditions = failing
        .reading()
        .filter(|it| !it.is_shifted)
        .map_or_else(Vec::new, |it| on_symbols(it, probe));
    if conditions.is_empty() {
        conditions.extend(on_sizes(failing, probe));
    }
    conditions
}

/// The narrower kinds that a symbol might have been meant to have, the widest first.
fn narrower(symbol: &Symbol) -> &'static [(Domain, &'static str)] {
    const STRUCTURES: [(Domain, &str); 4] = [
        (Domain::Orthogonal, "orthogonal"),
        (Domain::Symmetric, "symmetric"),
        (Domain::Spd, "symmetric positive definite"),
        (Domain::Diagonal, "diagonal"),
    ];
    let is_square = symbol.shape.is_square() && !symbol.shape.is_scalar();
    match symbol.domain {
        _ if symbol.hidden => &[],
        Domain::Real if is_square => &STRUCTURES,
        Domain::Real => &[(Domain::Positive, "positive")],
        Domain::Symmetric => &STRUCTURES[2..],
        Domain::Spd | Domain::Lower => &[(Domain::PositiveDiagonal, "diagonal")],
        _ => &[],
    }
}

fn on_symbols(reading: &Reading, probe: &Probe) -> Vec<String> {
    let Reading { arena, claim, .. } = reading;
    let holds_with = |symbols: &[SymbolId], domain| {
        let mut arena: Arena = arena.clone();
        symbols.iter().for_each(|&symbol| arena.symbol_mut(symbol).domain = domain);
        probe.holds(&arena, claim)
    };
    let clause = |symbols: &[SymbolId]| {
        let kinds = narrower(arena.symbol(symbols[0]));
        let (_, kind) = kinds.iter().find(|(domain, _)| holds_with(symbols, *domain))?;
        let names: Vec<_> =
            symbols.iter().map(|&id| format!("`{}`", arena.symbol(id).name)).collect();
        Some(format!(
            "{} {} {kind}",
            names.join(" and "),
            if names.len() > 1 { "are" } else { "is" }
        ))
    };
    let mut symbols: Vec<_> = arena.symbols_in(&[claim.left, claim.right]).into_iter().collect();
    symbols.retain(|&id| !narrower(arena.symbol(id)).is_empty());
    symbols.truncate(MAX_TRIED);
    let alone: Vec<_> =
        symbols.iter().filter_map(|&id| clause(&[id])).take(MAX_CONDITIONS).collect();
    if !alone.is_empty() {
        return alone;
    }
    symbols.sort_by_key(|&id| narrower(arena.symbol(id)).len());
    let alike = symbols.chunk_by(|&a, &b| narrower(arena.symbol(a)) == narrower(arena.symbol(b)));
    alike.filter(|group| group.len() > 1).find_map(clause).into_iter().collect()
}

fn on_sizes(Probed { link, scope, .. }: &Probed, probe: &mut Probe) -> Option<String> {
    let mut sizes = scope.size_names();
    sizes.truncate(MAX_TRIED);
    let mut pairs = sizes
        .iter()
        .enumerate()
        .flat_map(|(index, a)| sizes[index + 1..].iter().map(move |b| (a, b)));
    pairs.find_map(|(a, b)| {
        let scope = scope.with_equal_sizes(a, b);
        let holds = probe.quick(link, &scope).holds() && probe.verdict(link, &scope).holds();
        holds.then(|| format!("the sizes `{a}` and `{b}` are equal"))
    })
}
