//! The steps that lead from "this scalar is not negative" to simpler claims of that sort.
//!
//! In each, the value is the rest, times something positive, plus something that is not negative
//! if the step's conditions hold. So no step depends on a guess being right.

use std::collections::BTreeSet;

use super::facts::{Bound, Fact};
use crate::expr::{Comparison, Rational};
use crate::symbolic::algebra::poly::{Atom, Letter, Monomial, Poly, half, is_negative, is_odd};
use crate::symbolic::algebra::{Algebra, Attempt, Definiteness, Head, Scalar, Signs};
use crate::symbolic::proof::Law;

/// The most terms of a value that is squared to be rid of a root.
const LONGEST_SQUARED: usize = 12;

pub struct Step {
    pub rest: Bound,
    pub conditions: Vec<Bound>,
    pub law: Option<Law>,
}

/// What is cancelled first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// A scalar symbol or a size, of which multipliers are made.
    Parameter,
    Compound,
    /// The value of an arbitrary function.
    Value,
}

pub fn rank(algebra: &Algebra, atom: Atom) -> Rank {
    match &*algebra.scalar(atom) {
        Scalar::Pi | Scalar::Prime(_) | Scalar::Size(_) => Rank::Parameter,
        Scalar::Call(call) => match call.head {
            Head::Symbol(_) => Rank::Parameter,
            Head::Apply(function, _) if !algebra.arena.symbol(function).hidden => Rank::Value,
            _ => Rank::Compound,
        },
        _ => Rank::Compound,
    }
}

/// A value with the same signs, or the same but for zero unless `is_strict`, from which what all
/// terms share is divided out where its sign is known.
pub fn without_content(algebra: &mut Algebra, value: &Poly, is_strict: bool) -> Attempt<Poly> {
    let (mut divisor, mut is_flipped) = (Monomial::default(), false);
    for (atom, exponent) in value.content().powers() {
        let signs = algebra.facts(atom).signs;
        if is_strict && !is_negative(exponent) && !signs.within(Signs::NOT_ZERO) {
            continue;
        }
        let taken = if signs.within(Signs::NOT_NEGATIVE) || !exponent.is_int() {
            exponent.clone()
        } else if signs.negated().within(Signs::NOT_NEGATIVE) {
            is_flipped ^= is_odd(exponent);
            exponent.clone()
        } else {
            Rational::from((exponent * half()).trunc()) * Rational::from(2)
        };
        divisor = divisor.times(&Monomial::power_of(atom, taken));
    }
    let value = algebra.times_monomial(value, &divisor.inverse())?;
    let Some((leading, ..)) = value.terms().next_back() else { return Ok(value) };
    let scale = Rational::ONE / leading;
    Ok(value.scaled(&if is_negative(leading) == is_flipped { scale } else { -scale }))
}

/// The factor of one power of an atom.
fn coefficient(value: &Poly, atom: Atom, exponent: &Rational) -> Poly {
    let terms = value.split(|monomial, _| monomial.exponent(atom) == *exponent).0;
    terms.shifted(&Rational::ONE, &Monomial::power_of(atom, -exponent))
}

fn top_exponent(value: &Poly, atom: Atom) -> Rational {
    value.terms().map(|(_, monomial, _)| monomial.exponent(atom)).max().unwrap_or_default()
}

pub fn distinct_atoms(value: &Poly) -> BTreeSet<Atom> {
    value.atoms().collect()
}

fn is_surely_negative(algebra: &Algebra, value: &Poly) -> bool {
    algebra.signs(value).negated().within(Signs::NOT_NEGATIVE)
}

/// Subtracts the multiples of a fact that cancel a power of one of the `keys`, or the constant term.
pub fn subtractions(
    algebra: &mut Algebra,
    (value, is_strict): &Bound,
    fact: &Fact,
    keys: &[Atom],
) -> Attempt<Vec<Step>> {
    let mut factors = Vec::new();
    for &key in keys {
        let (top, own) = (top_exponent(value, key), top_exponent(&fact.value, key));
        let lift = &top - &own;
        let may_lift = !is_negative(&lift)
            && (lift.is_int() || algebra.facts(key).signs.within(Signs::NOT_NEGATIVE));
        if own <= Rational::ZERO {
            continue;
        }
        let theirs = coefficient(&fact.value, key, &own);
        factors.push((coefficient(value, key, &own), theirs.clone()));
        if may_lift && !lift.is_zero() {
            let lifted = algebra
                .times_monomial(&coefficient(value, key, &top), &Monomial::power_of(key, lift))?;
            factors.push((lifted, theirs));
        }
    }
    let constant = |it: &Poly| it.split(|monomial, _| monomial.is_one()).0;
    factors.extend((!keys.is_empty()).then(|| (constant(value), constant(&fact.value))));
    let mut steps = Vec::new();
    for (ours, theirs) in factors.into_iter().filter(|it| !it.0.is_zero() && !it.1.is_zero()) {
        for (ours, theirs) in [(ours.negated(), theirs.negated()), (ours, theirs)] {
            let needs_sign = fact.comparison != Comparison::Equal;
            if (needs_sign && is_surely_negative(algebra, &ours))
                || is_surely_negative(algebra, &theirs)
            {
                continue;
            }
            let rest = algebra.mul(&theirs, value)?.minus(&algebra.mul(&ours, &fact.value)?);
            let gains =
                *is_strict && fact.comparison == Comparison::Less && algebra.is_positive(&ours);
            let conditions = [(theirs, true)]
                .into_iter()
                .chain(needs_sign.then_some((ours, false)))
                .chain(fact.conditions.clone())
                .collect();
            steps.push(Step { rest: (rest, *is_strict && !gains), conditions, law: fact.law });
        }
    }
    Ok(steps)
}

/// Completes a square, in each scalar and each vector that the value is quadratic in.
pub fn squares(algebra: &mut Algebra, bound: &Bound) -> Attempt<Vec<Step>> {
    let (value, mut steps, mut vectors) = (&bound.0, Vec::new(), BTreeSet::new());
    for atom in distinct_atoms(value) {
        if let Scalar::Chain(word) = &*algebra.scalar(atom)
            && algebra.flipped_word(word) == *word
        {
            vectors.insert(word[word.len().div_ceil(2)..].to_vec());
        }
        let top = top_exponent(value, atom);
        let middle = &top * half();
        if top > Rational::ZERO
            && (middle.is_int() || algebra.facts(atom).signs.within(Signs::NOT_NEGATIVE))
        {
            let variable = Poly::monomial(Monomial::power_of(atom, middle.clone()));
            let (weight, slope) =
                (coefficient(value, atom, &top), coefficient(value, atom, &middle));
            steps.extend(completed(algebra, bound, &variable, &weight, &slope)?);
        }
    }
    for vector in vectors {
        let (weight, slope) = quadratic_parts(algebra, value, &vector);
        steps.extend(completed(algebra, bound, &Poly::word(&vector), &weight, &slope)?);
    }
    Ok(steps)
}

/// The `M` and `w` of the terms `zᵀMz + wᵀz` of a value.
fn quadratic_parts(algebra: &Algebra, value: &Poly, vector: &[Letter]) -> (Poly, Poly) {
    let (mut weight, mut slope, row) = (Poly::zero(), Poly::zero(), algebra.flipped_word(vector));
    let ends_in_it = |atom| match &*algebra.scalar(atom) {
        Scalar::Chain(word) => [word.clone(), algebra.flipped_word(word)]
            .into_iter()
            .find(|it| it.ends_with(vector) && it.len() > vector.len()),
        _ => None,
    };
    for (coefficient, monomial, _) in value.terms() {
        let (own, others) = monomial.split(|atom| ends_in_it(atom).is_some());
        let Some(word) = own.as_atom().and_then(ends_in_it) else { continue };
        let before = &word[..word.len() - vector.len()];
        match before.strip_prefix(&row[..]) {
            Some(middle) => weight.add(Poly::term(coefficient.clone(), others, middle)),
            None => {
                slope.add(Poly::term(coefficient.clone(), others, &algebra.flipped_word(before)))
            }
        }
    }
    (weight, slope)
}

/// Subtracts `(z + q)ᵀ M (z + q)`, where `2 M q` is the slope.
fn completed(
    algebra: &mut Algebra,
    (value, is_strict): &Bound,
    variable: &Poly,
    weight: &Poly,
    slope: &Poly,
) -> Attempt<Option<Step>> {
    let is_scalar = weight.letters().next().is_none();
    if weight.is_zero() || (is_scalar && is_surely_negative(algebra, weight)) {
        return Ok(None);
    }
    let step = |algebra: &mut Algebra, value: &Poly, root: &Poly, weight: &Poly, conditions| {
        let square = algebra.product(&[&algebra.transpose(root), weight, root])?;
        let rest = (algebra.reduce(&value.minus(&square))?, *is_strict);
        Ok(Some(Step { rest, conditions, law: (!slope.is_zero()).then_some(Law::Squares) }))
    };
    let slope = slope.scaled(&half());
    if !is_scalar {
        let Some(first) = variable.letters().next() else { return Ok(None) };
        let offset = match algebra.definiteness(weight) {
            Definiteness::Definite => algebra.inverse(weight, algebra.shape(first).rows)?,
            Definiteness::Semidefinite if slope.is_zero() => Poly::zero(),
            _ => return Ok(None),
        };
        let root = variable.plus(&algebra.mul(&offset, &slope)?);
        return step(algebra, value, &root, weight, Vec::new());
    }
    let mut offset = Some(Poly::zero());
    for (word, scalar) in slope.by_word() {
        let ratio = if weight.len() > 1 { algebra.ratio(&scalar, weight)? } else { None };
        offset = offset.zip(ratio).map(|(sum, ratio)| sum.plus(&ratio.with_word(&word)));
    }
    if let Some(offset) = offset {
        return step(
            algebra,
            value,
            &variable.plus(&offset),
            weight,
            vec![(weight.clone(), false)],
        );
    }
    let (scaled, root) = (algebra.mul(weight, value)?, algebra.mul(weight, variable)?.plus(&slope));
    step(algebra, &scaled, &root, &Poly::one(), vec![(weight.clone(), true)])
}

/// A value as `factor × root + rest`.
pub struct Root {
    pub factor: Poly,
    rest: Poly,
    /// `factor² × root² - rest²`.
    pub squares: Poly,
}

/// The value in terms of each square root and each absolute value in it.
pub fn roots(algebra: &mut Algebra, value: &Poly) -> Attempt<Vec<Root>> {
    let mut roots = Vec::new();
    for atom in distinct_atoms(value).into_iter().filter(|_| value.len() <= LONGEST_SQUARED) {
        let is_absolute = matches!(*algebra.scalar(atom), Scalar::Abs(_));
        let exponent = if is_absolute { Rational::ONE } else { half() };
        let has_root = |monomial: &Monomial, _: &[Letter]| {
            let own = monomial.exponent(atom);
            if is_absolute { own.is_one() } else { own > Rational::ZERO && (own - half()).is_int() }
        };
        let (with, rest) = value.split(has_root);
        if !with.is_zero() {
            let factor = with.shifted(&Rational::ONE, &Monomial::power_of(atom, -exponent));
            let squares = algebra.mul(&with, &with)?.minus(&algebra.mul(&rest, &rest)?);
            roots.push(Root { factor, rest, squares });
        }
    }
    Ok(roots)
}

/// Compares squares in place of roots.
pub fn squarings(algebra: &mut Algebra, (value, is_strict): &Bound) -> Attempt<Vec<Step>> {
    let mut steps = Vec::new();
    for Root { factor, rest, squares } in roots(algebra, value)? {
        let mut step = |squares, conditions| {
            steps.push(Step { rest: (squares, *is_strict), conditions, law: Some(Law::Squaring) })
        };
        if !is_surely_negative(algebra, &factor.negated()) {
            step(squares.negated(), vec![(rest, false)]);
        }
        if !is_surely_negative(algebra, &factor) {
            step(squares, vec![(factor, false)]);
        }
    }
    Ok(steps)
}

/// `|t|` is one of `t` and `-t`, and is no less than either.
pub fn cases(algebra: &mut Algebra, (value, is_strict): &Bound) -> Attempt<Vec<Step>> {
    let mut steps = Vec::new();
    for atom in distinct_atoms(value) {
        let Scalar::Abs(inner) = *algebra.scalar(atom) else { continue };
        let Some((factor, rest)) = value.linear_in(atom) else { continue };
        let term = algebra.times_monomial(&factor, &Monomial::of(inner))?;
        let [plus, minus] = [rest.plus(&term), rest.minus(&term)].map(|it| (it, *is_strict));
        let step =
            |rest, condition| Step { rest, conditions: vec![condition], law: Some(Law::Cases) };
        if is_surely_negative(algebra, &factor.negated()) {
            steps.extend([plus, minus].map(|rest| step(rest, (factor.clone(), false))));
        } else {
            steps.push(step(plus, minus));
        }
    }
    Ok(steps)
}

/// Takes out a factor or a denominator whose sign is not evident, but may be shown.
pub fn clearings(algebra: &mut Algebra, (value, is_strict): &Bound) -> Attempt<Vec<Step>> {
    let content = value.content();
    let Some((atom, exponent)) = content
        .powers()
        .find(|it| is_odd(it.1) && !algebra.facts(it.0).signs.within(Signs::NOT_NEGATIVE))
    else {
        return Ok(Vec::new());
    };
    let factor = algebra.times_monomial(&Poly::one(), &Monomial::of(atom))?;
    let power =
        if is_negative(exponent) { Monomial::of(atom) } else { Monomial::of(atom).inverse() };
    let rest = algebra.times_monomial(value, &power)?;
    let step = |rest, factor| Step {
        rest: (rest, *is_strict),
        conditions: vec![(factor, *is_strict)],
        law: None,
    };
    Ok(vec![step(rest.negated(), factor.negated()), step(rest, factor)])
}
