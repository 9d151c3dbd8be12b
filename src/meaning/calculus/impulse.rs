//! Impulses, written or left by the derivative of a jump, and the integrals that they sift.

use super::integral::Range;
use super::transform::Signals;
use super::variable::Bound;
use crate::calculus::signals::{self, Impulse};
use crate::calculus::{Provided, Proviso, formula, hidden_symbol, jumps, mentions};
use crate::expr::{Application, Arena, Domain, Id, Op, Shape, SymbolId};
use crate::meaning::reader::{Read, Reader};
use crate::syntax::Span;

impl Reader<'_> {
    fn impulse_symbol(&mut self) -> SymbolId {
        let known = &mut self.calculus.signals.impulse;
        *known.get_or_insert_with(|| hidden_symbol(&mut self.arena, Domain::Real, Shape::SCALAR))
    }

    pub(super) fn impulse(&mut self, at: Id) -> Id {
        let function = self.impulse_symbol();
        applied(&mut self.arena, function, at)
    }

    /// An integrand in which the derivative of each jump in the variable is an impulse.
    pub(super) fn with_impulses(&mut self, variable: SymbolId, body: Id) -> Id {
        if !jumps::has_spike_in(&self.arena, body, variable) {
            return body;
        }
        self.choices.say("the derivative of a jump is an impulse".into());
        let function = self.impulse_symbol();
        self.arena.rewrite(body, |arena, op| {
            let at = jumps::spike_at(arena, op).filter(|&at| mentions(arena, at, variable))?;
            let impulse = applied(arena, function, at);
            Some(formula!(arena, mul(2, impulse)))
        })
    }

    /// An integral whose integrand has impulses in its variable.
    pub(super) fn sifted(
        &mut self,
        bound: &Bound,
        range: Range,
        body: Id,
        span: Span,
    ) -> Option<Read> {
        let body = self.with_impulses(bound.variable.symbol, body);
        let impulse =
            self.calculus.signals.impulse.filter(|&it| mentions(&self.arena, body, it))?;
        let (symbol, isolated) = self.isolate(bound, body);
        let sifted = match self.arena.symbol(symbol).shape.is_scalar() {
            true => signals::sift(&mut self.arena, symbol, isolated, impulse),
            false => Err("an impulse is integrated over more than one dimension".into()),
        };
        Some(self.computed(sifted, span).and_then(|(impulses, rest)| {
            let (own, arena) = (self.value_of_bound(bound), &mut self.arena);
            let rest = arena.substitute_symbol(rest, symbol, own);
            let mut sum =
                if arena.is_zero(rest) { rest } else { self.integrate(bound, range, rest, span)? };
            let ends = match (range, self.arena.symbol(symbol).domain) {
                (Range::Between(from, to), _) => [from, to],
                (_, Domain::Positive) => [Some(self.arena.integer(0)), None],
                (_, Domain::Interval(from, to)) => [Some(from), Some(to)],
                _ => [None, None],
            };
            for Impulse { time, slope, weight, .. } in impulses {
                let share = share_between(&mut self.arena, time, ends);
                let (share, arena) = (self.granted(share), &mut self.arena);
                sum = formula!(arena, add(sum, mul(div(share, abs(slope)), weight)));
            }
            Ok(sum)
        }))
    }

    pub(super) fn finish_signals(&mut self, roots: &[Id]) -> Read<()> {
        let (Signals { impulse, inverted, .. }, sides) =
            (&self.calculus.signals, &roots[..roots.len().min(2)]);
        let symbols = self.arena.symbols_in(sides);
        if [impulse, inverted].into_iter().flatten().any(|it| symbols.contains(it)) {
            return Err(self
                .link_fault("an impulse has no value outside an integral or a transform".into()));
        }
        let spikes = jumps::spikes(&self.arena, sides);
        if !self.arena.symbols_in(&spikes).is_empty() {
            self.assume(jumps::AWAY_FROM_JUMPS.into());
        }
        Ok(())
    }
}

fn applied(arena: &mut Arena, function: SymbolId, at: Id) -> Id {
    arena.make(Op::Apply(Application { function, arguments: vec![at], directions: Vec::new() }))
}

/// One for a time between the ends, minus one if they are reversed, and zero outside. At an end an
/// impulse counts whole, as in the Laplace transform.
fn share_between(arena: &mut Arena, time: Id, [from, to]: [Option<Id>; 2]) -> Provided {
    let mut side_of = |end: Option<Id>, outward| match end.filter(|&end| end != time) {
        Some(end) => {
            let gap = arena.sub(end, time);
            jumps::strict_sign(arena, gap)
        }
        None => arena.integer(outward),
    };
    let (lower, upper) = (side_of(from, -1), side_of(to, 1));
    let doubt = [from, to].contains(&Some(time)).then(|| {
        Proviso::Doubted(
            "authors differ on how much of an impulse at the end of a range counts".into(),
        )
    });
    Provided::new(formula!(arena, half(sub(upper, lower))), doubt)
}
