//! The all that say why a link is undecided, or what it assumes.

use std::collections::BTreeSet;

use super::session::Session;
use super::tally::Tally;
use crate::assumption::{Assumption, Part, Property};
use crate::calculus;
use crate::expr::{Arena, Function, Id, Op, Routine, SymbolId};
use crate::numeric::{Fault, MAX_INTEGRAND, MAX_STEPS, Trouble};
use crate::obstacle::Obstacle;

/// A part of a formula is cut to this many characters.
const LONGEST_QUOTE: usize = 80;

fn quote(arena: &Arena, id: Id) -> Part {
    if arena.symbols_in(&[id]).iter().any(|&symbol| arena.symbol(symbol).hidden) {
        return Part::Arbitrary;
    }
    // No author wrote a matrix that is built column by column.
    if arena.ops_under(&[id]).any(|op| matches!(op, Op::Columns { .. })) {
        let symbols = arena.symbols_in(&[id]).into_iter();
        return Part::With(symbols.map(|id| &arena.symbol(id).name).collect());
    }
    let text = arena.show(id);
    match text.char_indices().nth(LONGEST_QUOTE) {
        Some((cut, _)) => Part::Written(format!("{}…", &text[..cut])),
        None => Part::Written(text),
    }
}

/// The matrix that must be positive definite for `node` to have a value. It is computed from an
/// exponent, so the smallest part of it that is the same but for a positive factor is named.
fn definite_matrix(arena: &Arena, node: Id) -> Option<Part> {
    let Op::Map(Function::Ln, minor) = *arena.op(node) else { return None };
    let matrix = calculus::required_definite(arena, minor)?;
    let is_alike = |&part: &Id| {
        arena.shape(part) == arena.shape(matrix)
            && (0..3).all(|seed| match &super::plain::sample(arena, &[part, matrix], seed)[..] {
                [Some(a), Some(b)] => (a.normalize() - b.normalize()).norm() < 1e-9,
                _ => false,
            })
    };
    let simplest = arena.reachable(&[matrix]).into_iter().find(is_alike);
    Some(quote(arena, simplest.unwrap_or(matrix)))
}

fn is_limit(arena: &Arena, node: Id) -> bool {
    matches!(arena.op(node), Op::Routine(Routine::Finite, _))
}

pub fn independent(arena: &Arena, wrt: &[SymbolId]) -> String {
    let shown = wrt.iter().map(|&id| arena.symbol(id)).filter(|symbol| !symbol.hidden);
    let names: Vec<_> = shown.map(|symbol| format!("`{}`", symbol.name)).collect();
    if names.is_empty() {
        return "neither side depends on what the constant is relative to".into();
    }
    format!("neither side depends on {}", names.join(" or "))
}

pub fn too_costly() -> Obstacle {
    Obstacle::limit("enough trials would be past the limit on work for one link")
}

pub fn fault(arena: &Arena, fault: Fault) -> Obstacle {
    if let Some(matrix) = definite_matrix(arena, fault.node) {
        return format!("an integral diverges: {matrix} is not positive definite").into();
    }
    let part = quote(arena, fault.node);
    let is_inverse = matches!(arena.op(fault.node), Op::Inverse(_));
    let cause = match fault.trouble {
        Trouble::Singular | Trouble::Unsure if is_inverse && arena.is_scalar(fault.node) => {
            "it divides by zero"
        }
        Trouble::Singular | Trouble::Unsure if is_inverse => "the matrix is singular",
        Trouble::Singular => "its argument is zero or singular",
        Trouble::Unsure => "its argument is at the edge of its domain",
        Trouble::Negative => "its argument is negative",
        Trouble::NotSpd => "the matrix is not symmetric positive definite",
        Trouble::NotSymmetric => {
            "derivcheck computes eigenvalues only of symmetric and Hermitian matrices"
        }
        Trouble::NotReal => "complex numbers are not ordered",
        Trouble::BadIndex => "an index is out of range or not whole",
        Trouble::Diverges if is_limit(arena, fault.node) => return "a limit is not finite".into(),
        Trouble::Diverges => return format!("{part} diverges").into(),
        Trouble::NoConvergence => {
            return format!("{part} may diverge: no bound on its error was found").into();
        }
        Trouble::Unresolved => return format!("no bound on the error of {part} was found").into(),
        Trouble::Overflow => {
            return Obstacle::limit(format!("{part} is past the limit on exponents (2^50)"));
        }
        Trouble::LongIntegrand => {
            return Obstacle::limit(format!(
                "{part} is past the limit of {MAX_INTEGRAND} operations in an integrand"
            ));
        }
        Trouble::TooMuchWork => {
            return Obstacle::limit(format!(
                "{part} is past the limit on terms in sums and matrix operations \
                 ({MAX_STEPS} steps in one trial)"
            ));
        }
    };
    format!("{part} is undefined: {cause}").into()
}

/// The note on trials in which just one side had a value.
pub fn gap(arena: &Arena, cause: Fault) -> String {
    format!("some trials said nothing, since just one side had a value: {}", fault(arena, cause))
}

/// The condition of a link that fails only on degenerate values.
pub fn generic(session: &Session) -> Assumption {
    let arena = session.arena;
    let wholes = session.space.symbols.iter().map(|&id| arena.symbol(id).whole.unwrap_or(id));
    let shown = wholes.collect::<BTreeSet<_>>().into_iter().map(|id| arena.symbol(id));
    Assumption::FullestRank(shown.filter(|it| !it.hidden).map(|it| &it.name).collect())
}

/// Why the trials make no verdict, though none of them failed.
pub fn shortfall(session: &Session, tally: &Tally) -> Obstacle {
    let undefined: usize = tally.faults.iter().map(|(_, count)| count).sum();
    let counts = [undefined, tally.still, tally.swamped, tally.ties, tally.no_ratio];
    let blurred = tally.trials - tally.agreed - counts.iter().sum::<usize>();
    let most = counts.into_iter().fold(blurred, usize::max);
    if tally.plain_ties > 0 || tally.ties == most {
        return "at some points the sides agree to every digit, so the inequality may not be strict"
            .into();
    }
    if tally.still == most {
        return independent(session.arena, &session.claim.wrt).into();
    }
    let tied = tally.tied_sizes.forced().map(|pair| pair.map(|id| &session.arena.size(id).name));
    let cause = match tally.faults.iter().max_by_key(|(_, count)| count) {
        Some(&(commonest, _)) if undefined == most => fault(session.arena, commonest),
        _ if tally.swamped == most => "a term is too small beside another to be seen".into(),
        _ if tally.no_ratio == most => "a side is zero, so there is no ratio".into(),
        _ => "the sides could not be computed precisely enough".into(),
    };
    if let Some([a, b]) = tied.filter(|_| tally.agreed > 0) {
        return format!(
            "no trial was informative unless the sizes `{a}` and `{b}` were equal, because {cause}"
        )
        .into();
    }
    match (tally.agreed, tally.deep) {
        (0, _) => format!("no trial was informative, because {cause}").into(),
        (_, 0) if !session.space.sizes.is_empty() => {
            format!("no trial at sizes above 1 was informative, because {cause}").into()
        }
        (agreed, _) => {
            format!("only {agreed} of {} trials were informative, because {cause}", tally.trials)
                .into()
        }
    }
}

/// What must be so for these logarithms, roots and quotients to be defined.
pub fn assumptions(arena: &Arena, nodes: &BTreeSet<Id>) -> Vec<Assumption> {
    let mut all = Vec::new();
    for &node in nodes {
        let Some(&argument) = arena.op(node).children().first() else { continue };
        let condition = match arena.op(node) {
            Op::Power(..) if !arena.is_scalar(argument) => Property::HasMatrixRoots,
            Op::Power(..) => Property::NotNegative,
            Op::Inverse(_) => Property::NotZero,
            _ if arena.is_scalar(argument) => Property::Positive,
            _ => Property::PositiveEntries,
        };
        let assumption = match arena.op(node) {
            Op::Integral(series) if series.over_integers => Assumption::SumsConverge,
            _ if is_limit(arena, node) => Assumption::LimitsFinite,
            Op::Integral(_) => Assumption::IntegralsConverge,
            _ if let Some(matrix) = definite_matrix(arena, node) => {
                Assumption::Has(matrix, Property::Definite)
            }
            _ => Assumption::Has(quote(arena, argument), condition),
        };
        if !all.contains(&assumption) {
            all.push(assumption);
        }
    }
    all
}
