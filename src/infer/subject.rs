//! What the whole link shows of its subject: sequences, fields in space, complex numbers.

use crate::alphabet::Sign;
use crate::alphabet::{Font, Mark};
use crate::infer::{Entry, Env, Inference};
use crate::source::Values;
use crate::term::notation::{Del, LetterUse, UNIT_LETTERS};
use crate::term::{Head, Name, Offset, Stem, Term, notation};
use std::sync::Arc;

impl Env<'_> {
    /// Whether the link has a name like `x_{t-1}` or a sum from 0, so that its `x_0` is a member of that family.
    pub fn steps_back(&self, stem: &Stem) -> bool {
        let is_earlier = |head: Head| {
            head.stem == *stem && Offset::of(head.sub).is_some_and(|offset| offset.by < 0)
        };
        let starts_at_zero = |it: &Term| {
            it.is_mark(Mark::Sum)
                && it
                    .unscripted()
                    .1
                    .sides_of(Sign::Equal)
                    .is_some_and(|(_, first)| first.whole_number() == Some(0))
        };
        self.link.has(|tail| starts_at_zero(&tail[0]) || Head::of(&tail[0]).is_some_and(is_earlier))
    }

    /// Whether a `\nabla` without a variable differentiates by place in this link.
    pub fn is_spatial(&self) -> bool {
        let is_in_coordinates = |entry: &Arc<Entry>| {
            let body = entry.definition().map(|it| &it.body.term);
            body.is_some_and(|it| ['x', 'y'].iter().all(|&axis| it.mentions(&Stem::plain(axis))))
        };
        let is_divergence = |tail: &[Term]| matches!(Del::at(tail), Some((Del::Divergence, _)));
        let is_of_a_field =
            || self.link.has(is_divergence) && self.scope.found.iter().any(is_in_coordinates);
        (self.link.has_del()
            && (self.dialect.is_spatial || self.link.has(notation::starts_curl) || is_of_a_field()))
            || self.scope.declares(|values| *values == Values::Field)
    }

    /// How the link, and the definitions that are being unfolded, use the letter.
    fn use_of(&self, letter: char) -> Option<LetterUse> {
        let definitions = self.unfolding.iter().map(|entry| match entry.definition() {
            _ if entry.name.sub.contains(letter) => Some(LetterUse::Real),
            definition => LetterUse::of(letter, &definition?.body.term),
        });
        // A step file's definitions were not written for this link.
        let sides =
            self.link.sides.iter().filter(|_| self.scope.is_open() || self.unfolding.is_empty());
        sides.map(|side| LetterUse::of(letter, &side.term)).chain(definitions).max().flatten()
    }
}

impl Inference {
    /// Whether the text around the link, or the link itself, is about complex numbers.
    pub fn expects_complex(&self, env: &Env) -> bool {
        env.dialect.is_complex || self.has_unit(env)
    }

    /// Whether the link writes an imaginary unit.
    pub fn has_unit(&self, env: &Env) -> bool {
        env.link.may_have("ij")
            && env.link.has(|tail| tail[0].stem().is_some_and(|stem| self.is_unit(env, &stem)))
    }

    pub fn is_unit(&self, env: &Env, stem: &Stem) -> bool {
        let Some(letter) = stem.light().filter(|letter| UNIT_LETTERS.contains(letter)) else {
            return false;
        };
        let name = Name::bare(*stem);
        if env.local(&name).is_some() || env.scope.is_declared(&name) || env.dialect.is_naive {
            return false;
        }
        if stem.letter().is_some_and(|letter| letter.font == Font::Roman) {
            return true;
        }
        if self.used_index(&name).is_some() || env.prefers_sizes {
            return false;
        }
        match env.use_of(letter) {
            Some(LetterUse::Real) => false,
            Some(LetterUse::Imaginary) => true,
            // `ij` is a product of two indices or of two quaternions.
            _ if UNIT_LETTERS.into_iter().all(|it| env.use_of(it) == Some(LetterUse::Plain)) => {
                false
            }
            _ => {
                !env.scope.is_open()
                    || (!env.scope.has_value(&name) && env.dialect.units.contains(&Some(letter)))
            }
        }
    }
}
