//! Numbers with units. All are converted to the SI's, unless one unit merely labels a result.

use crate::expr::{Arena, Id};
use crate::infer::{Env, FaultKind, Inference, Read};
use crate::syntax::Span;
use crate::term::units::{self, Measure};
use crate::term::{Form, Label, Term};

/// Whether it has a unit, in the argument of a function or outside all of them.
fn has_unit(term: &Term, in_argument: bool) -> bool {
    match term.form() {
        Form::Unit(_) => !in_argument,
        Form::Apply => in_argument && term.any(&mut |it| matches!(it.form(), Form::Unit(_))),
        _ => term.children().iter().any(|child| has_unit(child, in_argument)),
    }
}

pub fn unit(env: &Env, infer: &mut Inference, symbols: Label, span: Span) -> Read {
    let measure = Measure::of(&symbols).ok_or_else(|| env.unreadable(span))?;
    let sides = &env.link.sides;
    if let [left, right] = &sides[..]
        && sides.iter().all(|side| has_unit(&side.term, false))
    {
        let dimensions = units::dimension(&left.term).zip(units::dimension(&right.term));
        if dimensions.is_some_and(|(left, right)| left != right) {
            return Err(env.fault(
                FaultKind::Shape,
                span,
                "the sides' units measure different things",
            ));
        }
    } else if !sides.iter().any(|side| has_unit(&side.term, true))
        && infer.choices.other("a unit as a label")
    {
        if *infer.spaces.unit.get_or_insert(symbols) != symbols {
            return Err(env.fault(FaultKind::Shape, span, "the link has several units"));
        }
        infer.choices.say(format!("the numbers without a unit are in `{symbols}` too"));
        return Ok(infer.arena.integer(1));
    }
    Ok(in_base_units(&mut infer.arena, measure))
}

fn in_base_units(arena: &mut Arena, measure: Measure) -> Id {
    let factor = arena.number(measure.factor);
    if measure.turns == 0 {
        return factor;
    }
    let pi = arena.pi();
    let turns = arena.powi(pi, measure.turns);
    arena.mul(factor, turns)
}
