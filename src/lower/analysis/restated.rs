//! Links that are checked through a consequence: an optimum by its stationarity, and a law by its
//! moments.

use crate::alphabet::Sign;
use crate::assumption::Assumption;
use crate::calculus::{Provided, Proviso, Variable, gradient, mentions};
use crate::expr::{Function, Id, Op};
use crate::infer::Read;
use crate::lower::algebra::optimum::optimum;
use crate::lower::algebra::terms;
use crate::lower::context::Lowering;
use crate::lower::probability::distributed;
use crate::term::{Link, Name, Side};

/// The two values that are equal if the link is right, where those are not its sides.
pub fn restated(cx: &mut Lowering, link: &Link) -> Option<Read<[Id; 2]>> {
    if link.sign == Sign::Distributed {
        return Some(distributed::moments(cx, link));
    }
    let sides = [(&link.left, &link.right), (&link.right, &link.left)];
    let (side, point, (_, over, objective)) =
        sides.into_iter().find_map(|(own, other)| Some((own, other, optimum(&own.term)?)))?;
    let is_new_name =
        Name::of(&point.term).is_some_and(|name| cx.scope.is_open() && !cx.scope.has_value(&name));
    (link.sign == Sign::Equal && Name::of(over).is_some() && !is_new_name)
        .then(|| stationarity(cx, &side.with(over.clone()), &side.with(objective.clone()), point))
}

fn stationarity(
    cx: &mut Lowering,
    variable: &Side,
    objective: &Side,
    point: &Side,
) -> Read<[Id; 2]> {
    let (body, own) =
        (cx.within(objective, terms::scalar)?, cx.within(variable, terms::expression)?);
    let at = cx.within(point, terms::expression)?;
    let (_, at) =
        cx.within(point, |cx, _| cx.infer.conform(own, at, "an optimum has its variable's shape"))?;
    let variable = Variable::of(&cx.infer.arena, own.id).filter(|it| {
        mentions(&cx.infer.arena, body, it.symbol) && !mentions(&cx.infer.arena, at, it.symbol)
    });
    let has_corner =
        |id| matches!(cx.infer.arena.op(id), Op::Map(Function::Abs | Function::Sign, _));
    let variable =
        variable.filter(|_| !cx.infer.arena.reachable(&[body]).into_iter().any(has_corner));
    let variable = variable.ok_or_else(|| {
        cx.infer.link_fault("the objective is no smooth function of its variable")
    })?;
    let slope = gradient(&mut cx.infer.arena, body, &variable)
        .map_err(|reason| cx.infer.link_fault(reason))?;
    cx.infer.choices.say("the sides are the objective's gradient at the point, and zero".into());
    let mut provisos = vec![Proviso::Assumed(Assumption::StationaryIsOptimum)];
    provisos.extend(cx.scope.is_open().then(|| {
        Proviso::Doubted(
            "the gradient is not zero there, but the optimum may be constrained".into(),
        )
    }));
    let there = Provided::new(variable.assign(&mut cx.infer.arena, slope, at), provisos);
    Ok([cx.infer.granted(there), cx.infer.arena.zero(cx.infer.arena.shape(slope))])
}
