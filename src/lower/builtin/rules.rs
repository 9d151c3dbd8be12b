//! The built-in functions, one a row.

use super::Rule::{Bracketed, Diagonal, Entrywise, Extremum, Scalar, Square, Whole};
use crate::calculus::{elementary, formula, special};
use crate::expr::{Arena, Function, Routine};
use crate::lower::algebra::extremes::Extreme;
use crate::lower::algebra::powers;
use crate::lower::builtin::bracketed::Signature;
use crate::lower::builtin::{Builtin, Rule, bracketed, shaped, spectra};
use crate::lower::complex;

const fn row(name: &'static str, rule: Rule) -> Builtin {
    Builtin { name, letters: "", meaning: "", inverse: "", rule }
}

impl Builtin {
    const fn inverse(self, inverse: &'static str) -> Self {
        Self { inverse, ..self }
    }

    const fn letters(self, letters: &'static str, meaning: &'static str) -> Self {
        Self { letters, meaning, ..self }
    }
}

#[rustfmt::skip]
pub static BUILTINS: &[Builtin] = &[
    row("ln", Entrywise(Function::Ln)),
    row("exp", Entrywise(Function::Exp)),
    row("abs", Entrywise(Function::Abs)),
    row("sgn", Entrywise(Function::Sign)),
    row("sqrt", Whole(shaped::square_root)),
    row("log1p", Scalar(|a, x| formula!(a, ln(add(1, x))))),
    row("expm1", Scalar(|a, x| formula!(a, sub(exp(x), 1)))),
    row("softplus", Scalar(|a, x| formula!(a, ln(add(1, exp(x)))))),
    row("relu", Scalar(elementary::positive_part)),
    row("max", Extremum(Extreme::Largest)),
    row("min", Extremum(Extreme::Least)),

    row("sin", Entrywise(Function::Sin)).inverse("arcsin"),
    row("cos", Entrywise(Function::Cos)).inverse("arccos"),
    row("tan", Scalar(|a, x| formula!(a, div(sin(x), cos(x))))).inverse("arctan"),
    row("cot", Scalar(|a, x| formula!(a, div(cos(x), sin(x))))),
    row("sec", Scalar(|a, x| formula!(a, inverse(cos(x))))),
    row("csc", Scalar(|a, x| formula!(a, inverse(sin(x))))),
    row("arcsin", Scalar(elementary::arcsine)),
    row("arccos", Scalar(elementary::arccosine)),
    row("arctan", Entrywise(Function::Atan)),

    row("sinh", Scalar(|a, x| formula!(a, div(sub(exp(x), exp(neg(x))), 2)))).inverse("arsinh"),
    row("cosh", Scalar(|a, x| formula!(a, div(add(exp(x), exp(neg(x))), 2)))).inverse("arcosh"),
    row("tanh", Scalar(elementary::tanh)).inverse("artanh"),
    row("coth", Scalar(elementary::coth)),
    row("sech", Scalar(|a, x| formula!(a, div(2, add(exp(x), exp(neg(x))))))),
    row("csch", Scalar(|a, x| formula!(a, div(2, sub(exp(x), exp(neg(x))))))),
    row("arsinh", Scalar(|a, x| formula!(a, ln(add(x, sqrt(add(square(x), 1))))))),
    row("arcosh", Scalar(elementary::arcosh)),
    row("artanh", Scalar(|a, x| formula!(a, half(ln(div(add(1, x), sub(1, x))))))),

    row("re", Whole(complex::real_part)),
    row("im", Whole(complex::imaginary_part)),
    row("conj", Whole(complex::conjugate_of)),
    row("arg", Whole(complex::argument)),

    row("det", Square("a determinant", Arena::det)),
    row("tr", Square("a trace", Arena::trace)),
    row("adj", Square("a determinant", |a, x| formula!(a, mul(det(x), inverse(x))))),
    row("logdet", Whole(shaped::log_determinant)),
    row("expm", Square("an exponential", |a, x| a.routine(Routine::Exp, x))),
    row("pinv", Whole(|env, out, x| powers::pseudo_inverse(env, &mut out.infer, x, x.span))),
    row("rank", Whole(spectra::rank)),
    row("vec", Whole(|_, out, x| Ok(out.infer.arena.vec(x.id)))),
    row("diag", Diagonal),

    row("gamma", Bracketed(Signature::Sized(special::multivariate_gamma))).letters("Γ", "gamma function"),
    row("lgamma", Bracketed(Signature::Positive(|a, x| formula!(a, ln_gamma(x))))),
    row("digamma", Bracketed(Signature::Polygamma(0))).letters("ψΨϝ", "digamma function"),
    row("trigamma", Bracketed(Signature::Polygamma(1))),
    row("beta", Bracketed(Signature::Pair(bracketed::beta))).letters("B", "beta function"),
    row("erf", Bracketed(Signature::Scalar(|a, x| formula!(a, erf(x))))),
    row("erfc", Bracketed(Signature::Scalar(|a, x| formula!(a, sub(1, erf(x)))))),
    row("", Bracketed(Signature::Scalar(special::normal_cdf))).letters("Φ", "standard normal distribution function"),
    row("logit", Bracketed(Signature::Scalar(|a, x| formula!(a, ln(div(x, sub(1, x))))))),
    row("sigmoid", Bracketed(Signature::Entries(special::logistic))).letters("σ", "logistic function"),
    row("softmax", Bracketed(Signature::Indexed(special::softmax))),
    row("logsumexp", Bracketed(Signature::Vector(special::log_sum_exp))),

];
