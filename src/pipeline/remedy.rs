//! The hypothesis under which an unchecked link would hold. Each is tried before it is offered.

use crate::expr::{Claim, Domain, Id, Op, Relation, SymbolId};
use crate::infer::Scope;
use crate::lower::Reading;
use crate::probe::{Probe, Probed};
use crate::source::{Declarations, Snippet, SymbolEntry, list_entry, parse_kind, table_entry};
use crate::term::Term;

/// A link with more scalars than this has too many orders between them to try.
const MOST_SCALARS: usize = 3;

enum Remedy {
    Assume(String),
    /// A function's name, and its kind.
    Function(String, &'static str),
}

/// The body of a directive that makes the failing link hold.
pub fn of(probed: &Probed, probe: &Probe) -> Option<String> {
    let reading =
        probed.reading().filter(|it| probed.fails() && it.premise.is_none() && !it.is_shifted)?;
    let remedies = match reading.claim.relation {
        Relation::Equal => vanishing_terms(probed, reading, probe),
        relation if relation.is_order() => {
            [function_kinds(reading), ranges(reading)].into_iter().flatten().collect()
        }
        _ => Vec::new(),
    };
    let mut probe = probe.clone();
    let settles = |remedy: &Remedy| {
        let (link, Some(scope)) = (&probed.link, remedy.added_to(&probed.scope)) else {
            return false;
        };
        probe.quick(link, &scope).holds() && {
            let held = probe.verdict(link, &scope);
            held.holds() && held.assumptions().is_empty() && !probe.vanishes(&held)
        }
    };
    Some(match remedies.into_iter().find(settles)? {
        Remedy::Assume(text) => list_entry("assume", &text),
        Remedy::Function(name, kind) => format!("symbols = {{ {} }}", table_entry(&name, kind)),
    })
}

impl Remedy {
    fn added_to(&self, scope: &Scope) -> Option<Scope> {
        let (mut scope, snippet) = (scope.clone(), |text| Snippet::standalone("", text));
        let tables = match self {
            Self::Assume(text) => {
                Declarations { assumed: vec![snippet(text)], ..Declarations::default() }
            }
            Self::Function(name, kind) => {
                let names = snippet(name);
                let (kind, kind_place) = (parse_kind(kind).ok()?, names.place(names.whole()));
                Declarations {
                    symbols: vec![SymbolEntry { names, kind, kind_place }],
                    ..Declarations::default()
                }
            }
        };
        scope.declare(&tables).is_empty().then_some(scope)
    }
}

/// That a term is zero, where it is all that parts the sides.
fn vanishing_terms(probed: &Probed, reading: &Reading, probe: &Probe) -> Vec<Remedy> {
    let (mut arena, sides) = (reading.arena.clone(), [reading.claim.left, reading.claim.right]);
    let mut remedies = Vec::new();
    for (at, written) in [&probed.link.left, &probed.link.right].into_iter().enumerate() {
        let terms = Some(&reading.terms[at]).filter(|it| it.len() > 1).into_iter().flatten();
        for (&(_, value), term) in
            terms.zip(written.term.terms()).filter(|it| it.0.0 == it.1.span())
        {
            let is_alike = arena.shape(value) == arena.shape(sides[at]);
            let rest = if is_alike { arena.sub(sides[at], value) } else { continue };
            // A single symbol that vanishes is a term that was lost.
            if arena.symbols_in(&[value]).len() > 1
                && probe.is_plausible(&arena, &Claim::new(rest, Relation::Equal, sides[1 - at]))
            {
                remedies.push(Remedy::Assume(format!("{} = 0", without_numbers(term))));
            }
        }
    }
    remedies
}

fn without_numbers(term: &Term) -> Term {
    let factors = term.signed().1.iter().skip_while(|it| it.is_number());
    Term::product(factors.cloned())
}

fn function_kinds(reading: &Reading) -> Vec<Remedy> {
    let (arena, mut remedies) = (&reading.arena, Vec::new());
    let nodes = arena.reachable(&[reading.claim.left, reading.claim.right]);
    let is_called = |symbol: SymbolId| {
        nodes.iter().any(|&id| matches!(arena.op(id), Op::Apply(call) if call.function == symbol && call.arguments.len() == 1))
    };
    let is_plain = |symbol| {
        arena.symbol(symbol).shape.is_scalar()
            && arena.given.classes.iter().all(|it| it.function != symbol)
    };
    for (name, _) in reading.guessed.iter().filter(|it| is_called(it.1) && is_plain(it.1)).take(2) {
        let kinds = ["convex", "concave", "increasing", "decreasing"];
        remedies.extend(kinds.map(|kind| Remedy::Function(format!(r"{name}(\cdot)"), kind)));
    }
    remedies
}

/// The mildest first: signs, the unit interval, and an order between two scalars.
fn ranges(reading: &Reading) -> Vec<Remedy> {
    let arena = &reading.arena;
    let sides = [reading.claim.left, reading.claim.right];
    let scalar = |id: Id| match arena.op(id) {
        Op::Symbol(symbol, indices) if indices.is_empty() && arena.is_scalar(id) => {
            Some(arena.symbol(*symbol))
                .filter(|it| !it.hidden && matches!(it.domain, Domain::Real | Domain::Positive))
        }
        _ => None,
    };
    let scalars: Vec<_> = arena.reachable(&sides).into_iter().filter_map(scalar).collect();
    let signed: Vec<_> =
        scalars.iter().filter(|it| it.domain == Domain::Real).map(|it| it.name.as_str()).collect();
    let mut texts: Vec<_> =
        signed.iter().take(MOST_SCALARS).map(|name| format!("{name} > 0")).collect();
    texts.extend((signed.len() > 1).then(|| format!("{} > 0", signed.join(", "))));
    // Between two symbols alone, an order would only restate the link.
    if scalars.len() <= MOST_SCALARS && arena.reachable(&sides).len() > scalars.len() + 1 {
        for name in scalars.iter().map(|it| &it.name) {
            texts.extend([format!(r"0 \le {name} \le 1"), format!(r"{name} \ge 1")]);
        }
        for (low, high) in
            scalars.iter().flat_map(|a| scalars.iter().map(move |b| (&a.name, &b.name)))
        {
            texts.extend((low != high).then(|| format!(r"{low} \le {high}")));
        }
    }
    texts.into_iter().map(Remedy::Assume).collect()
}
