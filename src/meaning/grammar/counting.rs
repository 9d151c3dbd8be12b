//! Factorials and binomial coefficients.

use crate::calculus::special;
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;

pub fn factorial(reader: &mut Reader, value: Typed) -> Read {
    let n = reader.as_scalar(value, "only a scalar has a factorial")?;
    reader.guess_positive(n);
    Ok(special::factorial(&mut reader.arena, n))
}

pub fn double_factorial(reader: &mut Reader, value: Typed) -> Read {
    let n = reader.as_scalar(value, "only a scalar has a factorial")?;
    if !reader.is_whole(n) {
        return reader.computed(Err("a double factorial is of a whole number".into()), value.span);
    }
    Ok(special::double_factorial(&mut reader.arena, n))
}

pub fn binomial(reader: &mut Reader, above: Typed, below: Typed) -> Read {
    let need = "a binomial coefficient is of scalars";
    let (n, k) = (reader.as_scalar(above, need)?, reader.as_scalar(below, need)?);
    if reader.is_whole(k) {
        return Ok(special::binomial(&mut reader.arena, n, k));
    }
    [n, k].into_iter().for_each(|id| reader.guess_positive(id));
    Ok(special::real_binomial(&mut reader.arena, n, k))
}
