//! The normal density.

use super::terms::Cursor;
use crate::expr::{Dim, Shape};
use crate::meaning::reader::{Read, Reader};
use crate::meaning::shapes::Typed;
use crate::meaning::written::name::{Head, Stem};
use crate::meaning::written::rows::{self, Call};
use crate::syntax::{Font, Node, Separator, Sign, Span};

/// Whether the head names the normal distribution.
pub fn is_normal(head: &Head) -> bool {
    match &head.stem {
        Stem::Letter(letter) => letter.symbol == 'N' && letter.accents.is_empty(),
        Stem::Word(word) => {
            matches!(word.as_str(), "Normal" | "normal" | "Norm" | "Gauss" | "Gaussian" | "MVN")
        }
    }
}

impl Reader<'_> {
    /// `N(x | mean, covariance)`. A product has no bar, so this holds even where `N` is a size.
    pub fn normal(&mut self, head: &Head, rest: Cursor) -> Option<Read> {
        let call = Call::at(rest).filter(|_| is_normal(head))?;
        let is_calligraphic = head.stem.letter().is_none_or(|letter| letter.font != Font::Plain);
        let has_variable = call.conditional().is_some()
            || (is_calligraphic && rows::split(call.inside, Separator::Comma).count() == 3);
        let is_redefined = self.scope.entries_of(&head.stem).any(|entry| entry.arguments.is_some());
        // `N(x | \mu = 0, \sigma^2 = 1)` names its parameters.
        let values = call.arguments().into_iter().map(|argument| {
            match argument.iter().position(|node| rows::relation(node) == Some(Sign::Equal)) {
                Some(at)
                    if Head::spanning(&argument[..at])
                        .is_some_and(|name| is_usual_parameter(&name)) =>
                {
                    &argument[at + 1..]
                }
                _ => argument,
            }
        });
        let arguments: Vec<_> = values.collect();
        let [ref parts @ .., mean, covariance] = arguments[..] else { return None };
        let is_joint = call.conditional().is_some() && call.subjects().count() == parts.len();
        if !has_variable
            || is_redefined
            || parts.is_empty()
            || !(is_joint || call.conditional().is_none())
        {
            return None;
        }
        *rest = &rest[1..];
        let span = head.span.join(call.span);
        let mut read = || {
            let (x, mean, covariance) = (
                self.stacked(parts, span)?,
                self.inner(mean, span)?,
                self.inner(covariance, span)?,
            );
            let density = Typed::new(self.normal_density(x, mean, covariance)?, span);
            let density = Typed::new(self.superscript(density, head.sup)?, span);
            self.scripts(density, call.sub, call.sup)
        };
        Some(read())
    }

    fn normal_density(&mut self, x: Typed, mean: Typed, covariance: Typed) -> Read {
        let parameters = [mean, covariance];
        let (value, centre) =
            self.conform(x, mean, "a density's variable and mean differ in shape")?;
        let shape = self.shape(value);
        if !self.unify(shape.cols, Dim::ONE) {
            return Err(self.wrong_shape("the normal density takes a scalar or a column", x));
        }
        if !self.unify_shapes(self.arena.shape(covariance.id), Shape::square(shape.rows)) {
            return Err(self.mismatch(
                "a density's covariance does not fit its variable",
                x,
                covariance,
            ));
        }
        let covariance = if shape.is_scalar() {
            self.as_scalar(covariance, "a variance is a scalar")?
        } else {
            covariance.id
        };
        self.guess_covariance(covariance);
        let arena = &mut self.arena;
        let (residual, precision) = (arena.sub(value, centre), arena.inverse(covariance));
        let scaled = arena.mul(precision, residual);
        let (distance, determinant) =
            (arena.inner_product(residual, scaled), arena.det(covariance));
        let (two, pi, count) = (arena.integer(2), arena.pi(), arena.size_value(shape.rows));
        let two_pi = arena.mul(two, pi);
        let (log_determinant, log_two_pi) = (arena.ln(determinant), arena.ln(two_pi));
        let (sum, constant) = (arena.add(distance, log_determinant), arena.mul(count, log_two_pi));
        let (sum, minus_half) = (arena.add(sum, constant), arena.fraction(-1, 2));
        let exponent = arena.mul(minus_half, sum);
        let density = arena.exp(exponent);
        self.remember_normal(density, x, parameters);
        Ok(density)
    }

    /// The variables of a joint density, as one.
    fn stacked(&mut self, parts: &[&[Node]], span: Span) -> Read<Typed> {
        if let [only] = parts {
            return self.inner(only, span);
        }
        let cells: Vec<_> = parts.iter().map(|part| vec![part.to_vec()]).collect();
        Ok(Typed::new(self.matrix(&cells, span)?, Span::of(&parts.concat())))
    }
}

/// Not `\sigma = 2` or `\lambda = 2`, which are no variances.
fn is_usual_parameter(name: &Head) -> bool {
    match name.stem.unaccented() {
        Some('σ') => rows::whole_number(name.sup) == Some(2),
        Some('λ' | 'Λ' | 'β' | 'τ') => rows::whole_number(name.sup) == Some(-1),
        letter => matches!(letter, Some('x' | 'y' | 'μ' | 'm' | 'Σ')) && name.sup.is_empty(),
    }
}
