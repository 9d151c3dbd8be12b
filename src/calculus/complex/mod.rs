//! Complex values become pairs of real ones, and built kinds become their parts. So both judges
//! work on real balls and real normal forms alone, and a real link pays nothing.

mod split;

use split::Splitter;

use super::Rewritten;
use crate::expr::{Arena, Claim, Domain, Id, Op, Relation, Routine, Structure, Symbol, SymbolId};

/// Whether anything under the roots is beyond the judges until it is made real.
pub fn needs_making_real(arena: &Arena, roots: &[Id]) -> bool {
    arena.has_built_values() && arena.ops_under(roots).any(|op| arena.is_built(op))
}

/// The same claim about real values. Complex sides become their two parts, side by side.
pub fn make_real(arena: &mut Arena, claim: &Claim) -> Rewritten<Claim> {
    let mut sides = [claim.left, claim.right].map(|side| with_parts(arena, side));
    if claim.relation.is_order() {
        let if_real =
            |it| if arena.is_complex(it) { arena.of_parts(Routine::RealValue, it) } else { it };
        sides = sides.map(if_real);
    }
    if claim.relation == Relation::Proportional && sides.iter().any(|&id| arena.is_complex(id)) {
        return Err("derivcheck does not check `\\propto` between complex values".into());
    }
    let sides = real_roots(arena, &sides)?;
    let parts =
        arena.symbols().filter(|(id, symbol)| claim.wrt.contains(&symbol.whole.unwrap_or(*id)));
    let wrt = parts.filter(|(_, symbol)| !matches!(symbol.domain, Domain::Built(_)));
    let wrt = wrt.map(|(id, _)| id).collect();
    Ok(Claim { left: sides[0], right: sides[1], wrt, ..claim.clone() })
}

/// If any root is complex, each becomes its two parts side by side, so that they stay comparable.
pub fn real_roots(arena: &mut Arena, roots: &[Id]) -> Rewritten<Vec<Id>> {
    let roots: Vec<_> = roots.iter().map(|&root| with_parts(arena, root)).collect();
    let are_pairs = roots.iter().any(|&root| arena.is_complex(root));
    let mut splitter = Splitter::new(arena);
    let real = |&root: &Id| {
        let [real, imaginary] = splitter.parts(root)?;
        Ok(if are_pairs { splitter.arena.pair(real, imaginary) } else { real })
    };
    roots.iter().map(real).collect()
}

/// `root` with each symbol of a built kind in terms of its parts.
fn with_parts(arena: &mut Arena, root: Id) -> Id {
    arena.rewrite(root, |arena, op| {
        let Op::Symbol(whole, indices) = op else { return None };
        let Symbol { domain: Domain::Built(structure), shape, .. } = *arena.symbol(*whole) else {
            return None;
        };
        let mut count = 0;
        Some(structure.build(arena, shape, &mut |arena, domain, shape| {
            count += 1;
            let known = parts_of(arena, *whole).nth(count - 1);
            let part = known.unwrap_or_else(|| {
                let symbol = arena.symbol(*whole).clone();
                let name = part_name(structure, &symbol.name, count);
                arena.add_symbol(Symbol { name, domain, shape, whole: Some(*whole), ..symbol })
            });
            arena.make(Op::Symbol(part, indices.clone()))
        }))
    })
}

fn parts_of(arena: &Arena, whole: SymbolId) -> impl Iterator<Item = SymbolId> {
    arena.symbols().filter(move |(_, symbol)| symbol.whole == Some(whole)).map(|(id, _)| id)
}

fn part_name(structure: Structure, whole: &str, number: usize) -> String {
    match (structure, number) {
        (Structure::Complex | Structure::Hermitian, 1) => format!("\\Re {whole}"),
        (Structure::Complex, _) => format!("\\Im {whole}"),
        _ => format!("\\text{{part {number} of }}{whole}"),
    }
}
