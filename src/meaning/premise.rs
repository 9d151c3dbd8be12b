//! An equation that follows from the one before it, as an identity that the judges can test.

use super::reader::{Read, Reader};
use super::shapes::Typed;
use crate::expr::{Arena, Domain, Id, Shape, SymbolId};

/// Symbols that an equation is solved for, one after another.
const MOST_UNKNOWNS: usize = 4;

/// How one equation may come from another.
#[derive(Clone, Copy, Debug)]
enum Move {
    Rearrange,
    RearrangeAndNegate,
    Scale,
    TakeLogarithms,
    /// The link holds where the premise does, solved for this symbol.
    SolvePremise(SymbolId),
    /// The link's own solution satisfies the premise.
    SolveLink(SymbolId),
}

impl Reader<'_> {
    /// Replaces the sides by ones that are equal if the link follows from the scope's premise.
    pub fn apply_premise(&mut self, sides: &mut [Id; 2]) -> Read<()> {
        let Some((left, right)) = &self.scope.premise else { return Ok(()) };
        let (a, b) = (self.within(left, Self::expression)?, self.within(right, Self::expression)?);
        let before = self
            .within(right, |reader, _| reader.conform(a, b, "the sides' shapes differ"))?
            .into();
        let moves = self.possible_moves(before, *sides);
        if moves.is_empty() {
            return self.within(right, |reader, _| {
                Err(reader
                    .wrong_shape("the equation before has another shape", Typed::new(b.id, b.span)))
            });
        }
        let chosen = moves[self.choices.choose("move", moves.len())];
        self.choices.say("it is no identity, but follows from the equation before".into());
        self.confirm_only = Some(
            "it does not follow from the equation before by doing the same to both sides".into(),
        );
        let arena = &mut self.arena;
        let ([l, r], [lp, rp]) = (*sides, before);
        *sides = match chosen {
            Move::Rearrange => [arena.sub(l, r), arena.sub(lp, rp)],
            Move::RearrangeAndNegate => [arena.sub(l, r), arena.sub(rp, lp)],
            Move::Scale => [arena.mul(l, rp), arena.mul(r, lp)],
            Move::TakeLogarithms => {
                let (gap, ratio) = (arena.sub(l, r), arena.div(lp, rp));
                [arena.exp(gap), ratio]
            }
            Move::SolvePremise(unknown) => at_solution(arena, before, unknown, *sides),
            Move::SolveLink(unknown) => at_solution(arena, *sides, unknown, before),
        };
        Ok(())
    }

    fn possible_moves(&mut self, before: [Id; 2], now: [Id; 2]) -> Vec<Move> {
        let (old, new) = (self.shape(before[0]), self.shape(now[0]));
        let mut moves = Vec::new();
        if self.unify_shapes(old, new) {
            moves.extend([Move::Rearrange, Move::RearrangeAndNegate]);
            if old.is_scalar() && !before.iter().chain(&now).any(|&side| self.arena.is_zero(side)) {
                moves.extend([Move::Scale, Move::TakeLogarithms]);
            }
        }
        let shared: Vec<_> = self
            .arena
            .symbols_in(&before)
            .intersection(&self.arena.symbols_in(&now))
            .copied()
            .collect();
        let mut unknowns = Vec::new();
        for symbol in shared {
            let known = self.arena.symbol(symbol);
            if known.family.is_empty()
                && !known.hidden
                && known.shape.is_column()
                && !matches!(known.domain, Domain::Integer(..) | Domain::Simplex)
            {
                let value = self.arena.value_of(symbol);
                unknowns.push((!now.contains(&value), symbol, self.shape(value)));
            }
        }
        unknowns.sort();
        let (old, new) = (self.shape(before[0]), self.shape(now[0]));
        for (_, symbol, shape) in unknowns
            .into_iter()
            .filter(|(_, _, shape)| [old, new].contains(shape))
            .take(MOST_UNKNOWNS)
        {
            moves.extend((shape == new).then_some(Move::SolveLink(symbol)));
            moves.extend((shape == old).then_some(Move::SolvePremise(symbol)));
        }
        moves
    }
}

/// `sides` where `equation` holds, if that is affine in the unknown; else at a point of no meaning.
fn at_solution(arena: &mut Arena, equation: [Id; 2], unknown: SymbolId, sides: [Id; 2]) -> [Id; 2] {
    let (residual, here) = (arena.sub(equation[0], equation[1]), arena.value_of(unknown));
    let Shape { rows, .. } = arena.shape(here);
    let var = arena.fresh_var();
    let index = arena.var(var);
    let step = arena.unit_vector(rows, index);
    let moved = arena.add(here, step);
    let moved = arena.substitute_symbol(residual, unknown, moved);
    let slope = arena.sub(moved, residual);
    let slopes = arena.columns(var, rows, slope);
    let inverse = arena.inverse(slopes);
    let correction = arena.mul(inverse, residual);
    let solution = arena.sub(here, correction);
    // Zero solves every homogeneous equation and so shows nothing: there this is undefined.
    let length = arena.inner_product(solution, solution);
    let one = arena.div(length, length);
    let solution = arena.mul(one, solution);
    sides.map(|side| arena.substitute_symbol(side, unknown, solution))
}
