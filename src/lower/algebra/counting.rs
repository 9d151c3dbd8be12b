//! Factorials and binomial coefficients.

use crate::calculus::special;
use crate::infer::shapes::Typed;
use crate::infer::{Inference, Read};

pub fn factorial(infer: &mut Inference, value: Typed) -> Read {
    let n = infer.as_scalar(value, "only a scalar has a factorial")?;
    infer.guess_positive(n);
    Ok(special::factorial(&mut infer.arena, n))
}

pub fn double_factorial(infer: &mut Inference, value: Typed) -> Read {
    let n = infer.as_scalar(value, "only a scalar has a factorial")?;
    if !infer.is_whole(n) {
        return infer.computed(Err("a double factorial is of a whole number".into()), value.span);
    }
    Ok(special::double_factorial(&mut infer.arena, n))
}

pub fn binomial(infer: &mut Inference, above: Typed, below: Typed) -> Read {
    let need = "a binomial coefficient is of scalars";
    let (n, k) = (infer.as_scalar(above, need)?, infer.as_scalar(below, need)?);
    if infer.is_whole(k) {
        return Ok(special::binomial(&mut infer.arena, n, k));
    }
    [n, k].into_iter().for_each(|id| infer.guess_positive(id));
    Ok(special::real_binomial(&mut infer.arena, n, k))
}
