//! Factorials and binomial coefficients.

use crate::calculus::special;
use crate::infer::Read;
use crate::infer::shapes::Typed;
use crate::lower::context::Lowering;

pub fn factorial(cx: &mut Lowering, value: Typed) -> Read {
    let n = cx.infer.as_scalar(value, "only a scalar has a factorial")?;
    cx.infer.guess_positive(n);
    Ok(special::factorial(&mut cx.infer.arena, n))
}

pub fn double_factorial(cx: &mut Lowering, value: Typed) -> Read {
    let n = cx.infer.as_scalar(value, "only a scalar has a factorial")?;
    if !cx.infer.is_whole(n) {
        return cx
            .infer
            .computed(Err("a double factorial is of a whole number".into()), value.span);
    }
    Ok(special::double_factorial(&mut cx.infer.arena, n))
}

pub fn binomial(cx: &mut Lowering, above: Typed, below: Typed) -> Read {
    let need = "a binomial coefficient is of scalars";
    let (n, k) = (cx.infer.as_scalar(above, need)?, cx.infer.as_scalar(below, need)?);
    if cx.infer.is_whole(k) {
        return Ok(special::binomial(&mut cx.infer.arena, n, k));
    }
    [n, k].into_iter().for_each(|id| cx.infer.guess_positive(id));
    Ok(special::real_binomial(&mut cx.infer.arena, n, k))
}
