//! Factorials and binomial coefficients.

use crate::calculus::special;
use crate::infer::shapes::Typed;
use crate::infer::{Env, Inference, Read};

pub fn factorial(env: &Env, infer: &mut Inference, value: Typed) -> Read {
    let n = infer.as_scalar(env, value, "only a scalar has a factorial")?;
    infer.guess_positive(env, n);
    Ok(special::factorial(&mut infer.arena, n))
}

pub fn double_factorial(env: &Env, infer: &mut Inference, value: Typed) -> Read {
    let n = infer.as_scalar(env, value, "only a scalar has a factorial")?;
    if !infer.is_whole(n) {
        return env.computed(Err("a double factorial is of a whole number".into()), value.span);
    }
    Ok(special::double_factorial(&mut infer.arena, n))
}

pub fn binomial(env: &Env, infer: &mut Inference, above: Typed, below: Typed) -> Read {
    let need = "a binomial coefficient is of scalars";
    let (n, k) = (infer.as_scalar(env, above, need)?, infer.as_scalar(env, below, need)?);
    if infer.is_whole(k) {
        return Ok(special::binomial(&mut infer.arena, n, k));
    }
    [n, k].into_iter().for_each(|id| infer.guess_positive(env, id));
    Ok(special::real_binomial(&mut infer.arena, n, k))
}
