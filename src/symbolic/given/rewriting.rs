//! Equations as rules: each puts a value in the place of one scalar, or of one product of matrices.

use super::facts::{gap, open_conditions};
use super::instances::Problem;
use crate::expr::{Comparison, Rational};
use crate::symbolic::algebra::poly::{Atom, Letter, Monomial, Poly, Word, as_integer};
use crate::symbolic::algebra::{Algebra, Attempt, Scalar};
use crate::symbolic::translate::Translator;

/// How often the rules are gone through, since one may undo another.
const MOST_ROUNDS: usize = 6;

enum Rule {
    Scalar(Atom, Poly),
    Product(Word, Poly),
}

pub struct Rules(Vec<Rule>);

impl Rules {
    pub fn of(translator: &mut Translator, problem: &Problem) -> Attempt<Self> {
        let mut rules = Self(Vec::new());
        let mut equations: Vec<_> = problem
            .stated
            .iter()
            .chain(&problem.derived)
            .filter(|it| it.comparison == Comparison::Equal)
            .collect();
        equations.sort_by_key(|it| problem.arena.is_scalar(it.low));
        for equation in equations {
            if !open_conditions(translator, problem, equation).is_some_and(|open| open.is_empty()) {
                continue;
            }
            let Ok(value) = gap(translator, equation) else { continue };
            let algebra = &mut translator.algebra;
            let value = rules.apply_to_numerator(algebra, &value)?;
            let rule = match problem.arena.is_scalar(equation.low) {
                true => scalar_rule(algebra, &value)?,
                false => {
                    product_rule(algebra, &value, translator.arena.shape(equation.low).is_square())?
                }
            };
            rules.0.extend(rule);
        }
        Ok(rules)
    }

    /// Whether the rules make the value zero.
    pub fn annul(&self, algebra: &mut Algebra, value: &Poly) -> Attempt<bool> {
        let value = self.apply_to_numerator(algebra, value)?;
        algebra.vanishes(&value)
    }

    /// To the value times its denominators, within which no rule could reach.
    fn apply_to_numerator(&self, algebra: &mut Algebra, value: &Poly) -> Attempt<Poly> {
        let denominator = value.content().meet(&Monomial::default());
        let numerator = algebra.times_monomial(value, &denominator.inverse())?;
        self.apply(algebra, &numerator)
    }

    pub fn apply(&self, algebra: &mut Algebra, value: &Poly) -> Attempt<Poly> {
        let mut value = value.clone();
        for _ in 0..MOST_ROUNDS {
            let next =
                self.0.iter().try_fold(value.clone(), |value, rule| rule.apply(algebra, &value))?;
            if next == value {
                break;
            }
            value = algebra.reduce(&next)?;
        }
        Ok(value)
    }
}

impl Rule {
    fn apply(&self, algebra: &mut Algebra, value: &Poly) -> Attempt<Poly> {
        let mut result = Poly::zero();
        for (coefficient, monomial, word) in value.terms() {
            let (mut kept, mut factors) = (monomial.clone(), Vec::new());
            for (atom, exponent) in monomial.powers() {
                let Some(times) = as_integer(exponent).filter(|&it| it > 0) else { continue };
                if let Some(new) = self.of_atom(algebra, atom)? {
                    kept = kept.over(&Monomial::power_of(atom, exponent.clone()));
                    factors.push(algebra.natural_power(&new, times)?);
                }
            }
            factors.push(self.of_word(algebra, word)?.unwrap_or_else(|| Poly::word(word)));
            let scalar = Poly::term(coefficient.clone(), kept, &[]);
            result
                .add(algebra.product(&[&scalar].into_iter().chain(&factors).collect::<Vec<_>>())?);
        }
        Ok(result)
    }

    fn of_atom(&self, algebra: &mut Algebra, atom: Atom) -> Attempt<Option<Poly>> {
        match (self, &*algebra.scalar(atom)) {
            (Self::Scalar(own, value), _) => Ok((*own == atom).then(|| value.clone())),
            (_, Scalar::Chain(word)) => self.of_word(algebra, word),
            (_, Scalar::Trace(word)) => {
                for start in 0..word.len() {
                    let turned = [&word[start..], &word[..start]].concat();
                    if let Some(new) = self.of_word(algebra, &turned)? {
                        return algebra.trace(&new, algebra.shape(turned[0]).rows).map(Some);
                    }
                }
                Ok(None)
            }
            _ => Ok(None),
        }
    }

    fn of_word(&self, algebra: &mut Algebra, word: &[Letter]) -> Attempt<Option<Poly>> {
        let Self::Product(own, value) = self else { return Ok(None) };
        for is_flipped in [false, true] {
            let own = if is_flipped { algebra.flipped_word(own) } else { own.clone() };
            if let Some(at) = word.windows(own.len()).position(|part| *part == *own) {
                let value = if is_flipped { algebra.transpose(value) } else { value.clone() };
                return algebra.between(&word[..at], &value, &word[at + own.len()..]).map(Some);
            }
        }
        Ok(None)
    }
}

/// Solves for the latest scalar that stands linearly, with a factor that is not zero.
fn scalar_rule(algebra: &mut Algebra, zero: &Poly) -> Attempt<Option<Rule>> {
    let mut atoms: Vec<_> = zero.atoms().collect();
    atoms.sort_by_key(|&atom| (super::steps::rank(algebra, atom), atom));
    atoms.dedup();
    for atom in atoms.into_iter().rev() {
        let Some((slope, rest)) = zero.linear_in(atom) else { continue };
        if algebra.is_unit(&slope)? {
            return Ok(Some(Rule::Scalar(atom, algebra.over(&rest.negated(), &slope)?)));
        }
    }
    Ok(None)
}

/// Solves for the longest product that has a factor which is not zero.
fn product_rule(algebra: &mut Algebra, zero: &Poly, is_square: bool) -> Attempt<Option<Rule>> {
    let mut groups = zero.by_word();
    groups.sort_by_key(|(word, _)| word.len());
    for (mut word, factor) in groups.into_iter().rev().filter(|it| !it.0.is_empty()) {
        if !algebra.is_unit(&factor)? {
            continue;
        }
        let rest = zero.split(|_, other| *other == *word).1;
        let mut value = algebra.over(&rest.scaled(&Rational::NEG_ONE), &factor)?;
        // `A x = b` gives `x`, where `A` is invertible and `x` is in no other term.
        while let [first, _, ..] = word[..]
            && !is_square
            && algebra.is_invertible_letter(first)
            && value.letters().all(|it| it.id != word[word.len() - 1].id)
        {
            let inverse = algebra.inverse_of_letter(word.remove(0))?;
            value = algebra.mul(&inverse, &value)?;
        }
        return Ok(Some(Rule::Product(word, value)));
    }
    Ok(None)
}
