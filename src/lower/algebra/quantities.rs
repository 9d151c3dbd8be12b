//! Numbers with units. All are converted to the SI's, unless one unit merely labels a result.

use crate::expr::Id;
use crate::infer::{FaultKind, Read};
use crate::lower::context::Lowering;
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

pub fn unit(cx: &mut Lowering, symbols: Label, span: Span) -> Read {
    let measure = Measure::of(&symbols).ok_or_else(|| cx.infer.unreadable(span))?;
    let sides = &cx.infer.link.sides;
    if let [left, right] = &sides[..]
        && sides.iter().all(|side| has_unit(&side.term, false))
    {
        let dimensions = units::dimension(&left.term).zip(units::dimension(&right.term));
        if dimensions.is_some_and(|(left, right)| left != right) {
            return Err(cx.infer.fault(
                FaultKind::Shape,
                span,
                "the sides' units measure different things",
            ));
        }
    } else if !sides.iter().any(|side| has_unit(&side.term, true))
        && cx.infer.choices.other("a unit as a label")
    {
        if *cx.infer.link.unit.get_or_insert(symbols) != symbols {
            return Err(cx.infer.fault(FaultKind::Shape, span, "the link has several units"));
        }
        cx.infer.choices.say(format!("the numbers without a unit are in `{symbols}` too"));
        return Ok(cx.infer.arena.integer(1));
    }
    Ok(in_base_units(cx, measure))
}

fn in_base_units(cx: &mut Lowering, measure: Measure) -> Id {
    let arena = &mut cx.infer.arena;
    let factor = arena.number(measure.factor);
    if measure.turns == 0 {
        return factor;
    }
    let pi = arena.pi();
    let turns = arena.powi(pi, measure.turns);
    arena.mul(factor, turns)
}
