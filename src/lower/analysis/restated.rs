//! Links that are checked through a consequence: an optimum by its stationarity, and a law by its
//! moments.

use crate::alphabet::Sign;
use crate::assumption::Assumption;
use crate::calculus::{Provided, Proviso, Variable, gradient, mentions};
use crate::expr::{Function, Id, Op};
use crate::infer::{Env, Read};
use crate::lower::algebra::optimum::optimum;
use crate::lower::algebra::terms;
use crate::lower::draft::Draft;
use crate::lower::probability::distributed;
use crate::term::{Link, Name, Side};

/// The two values that are equal if the link is right, where those are not its sides.
pub fn restated(env: &Env, out: &mut Draft, link: &Link) -> Option<Read<[Id; 2]>> {
    if link.sign == Sign::Distributed {
        return Some(distributed::moments(env, out, link));
    }
    let sides = [(&link.left, &link.right), (&link.right, &link.left)];
    let (side, point, (_, over, objective)) =
        sides.into_iter().find_map(|(own, other)| Some((own, other, optimum(&own.term)?)))?;
    let is_new_name = Name::of(&point.term)
        .is_some_and(|name| env.scope.is_open() && !env.scope.has_value(&name));
    (link.sign == Sign::Equal && Name::of(over).is_some() && !is_new_name).then(|| {
        stationarity(env, out, &side.with(over.clone()), &side.with(objective.clone()), point)
    })
}

fn stationarity(
    env: &Env,
    out: &mut Draft,
    variable: &Side,
    objective: &Side,
    point: &Side,
) -> Read<[Id; 2]> {
    let (body, own) =
        (out.within(env, objective, terms::scalar)?, out.within(env, variable, terms::expression)?);
    let at = out.within(env, point, terms::expression)?;
    let (_, at) = out.infer.conform(
        &env.quoting(point.quotes()),
        own,
        at,
        "an optimum has its variable's shape",
    )?;
    let variable = Variable::of(&out.infer.arena, own.id).filter(|it| {
        mentions(&out.infer.arena, body, it.symbol) && !mentions(&out.infer.arena, at, it.symbol)
    });
    let has_corner =
        |id| matches!(out.infer.arena.op(id), Op::Map(Function::Abs | Function::Sign, _));
    let variable =
        variable.filter(|_| !out.infer.arena.reachable(&[body]).into_iter().any(has_corner));
    let variable = variable
        .ok_or_else(|| env.link_fault("the objective is no smooth function of its variable"))?;
    let slope =
        gradient(&mut out.infer.arena, body, &variable).map_err(|reason| env.link_fault(reason))?;
    out.infer.choices.say("the sides are the objective's gradient at the point, and zero".into());
    let mut provisos = vec![Proviso::Assumed(Assumption::StationaryIsOptimum)];
    provisos.extend(env.scope.is_open().then(|| {
        Proviso::Doubted(
            "the gradient is not zero there, but the optimum may be constrained".into(),
        )
    }));
    let there = Provided::new(variable.assign(&mut out.infer.arena, slope, at), provisos);
    Ok([out.infer.granted(there), out.infer.arena.zero(out.infer.arena.shape(slope))])
}
