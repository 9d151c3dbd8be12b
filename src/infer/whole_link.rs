//! What only the whole link tells of one of its parts.

use crate::alphabet::Sign;
use crate::alphabet::{Font, Mark};
use crate::infer::{Entry, Inference};
use crate::source::Values;
use crate::term::notation::{Del, LetterUse, UNIT_LETTERS};
use crate::term::{Head, Label, Link, Name, Offset, Side, Stem, Term, notation, shorthands};
use std::sync::Arc;

#[derive(Debug, Default)]
pub struct WholeLink {
    /// None while a formula is read by itself.
    pub sides: Vec<Side>,
    /// The first side of its chain.
    pub head: Option<Side>,
    /// The unknown macros that stand for symbols.
    pub macros: Vec<Label>,
    pub has_lone_delta: bool,
    /// The unit that only labels its numbers.
    pub unit: Option<Label>,
    pub has_levi_civita: std::cell::OnceCell<bool>,
    pub has_summed_kinds: std::cell::OnceCell<bool>,
    has_del: std::cell::OnceCell<bool>,
}

impl WholeLink {
    /// The test gets each node of the link with the factors that follow it.
    pub fn has(&self, mut test: impl FnMut(&[Term]) -> bool) -> bool {
        self.sides.iter().any(|side| side.term.any_tail(&mut test))
    }

    pub fn scan(&self, mut visit: impl FnMut(&[Term])) {
        self.sides.iter().for_each(|side| side.term.each_tail(&mut visit));
    }

    pub fn has_mark(&self, mark: Mark) -> bool {
        self.sides.iter().any(|side| side.term.has_mark(mark))
    }

    pub fn may_have(&self, letters: &str) -> bool {
        self.sides.iter().any(|side| letters.chars().any(|it| side.term.may_have(it)))
    }

    pub fn has_del(&self) -> bool {
        *self.has_del.get_or_init(|| self.has(|tail| Del::at(tail).is_some()))
    }
}

impl Inference<'_> {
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

    /// The link with the choices of its sides made.
    pub fn settled_link(&mut self, link: &Link) -> Link {
        for side in [&link.left, &link.right].into_iter().filter(|_| self.scope.is_open()) {
            shorthands::macros_as_values(&side.term, &mut self.link.macros);
            self.link.has_lone_delta |= shorthands::has_lone_delta(&side.term);
        }
        let [left, right] = [&link.left, &link.right]
            .map(|side| Side { term: self.settled(&side.term), ..side.clone() });
        Link { left, right, sign: link.sign, head: link.head.clone(), wrt: link.wrt.clone() }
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

    /// Whether the text around the link, or the link itself, is about complex numbers.
    pub fn expects_complex(&self) -> bool {
        self.dialect.is_complex || self.has_unit()
    }

    /// Whether the link writes an imaginary unit.
    pub fn has_unit(&self) -> bool {
        self.link.may_have("ij")
            && self.link.has(|tail| tail[0].stem().is_some_and(|stem| self.is_unit(&stem)))
    }

    /// How the link, and the definitions that are being unfolded, use the letter.
    fn use_of(&self, letter: char) -> Option<LetterUse> {
        let definitions = self.bindings.unfolding.iter().map(|entry| match entry.definition() {
            _ if entry.name.sub.contains(letter) => Some(LetterUse::Real),
            definition => LetterUse::of(letter, &definition?.body.term),
        });
        // A step file's definitions were not written for this link.
        let sides = self
            .link
            .sides
            .iter()
            .filter(|_| self.scope.is_open() || self.bindings.unfolding.is_empty());
        sides.map(|side| LetterUse::of(letter, &side.term)).chain(definitions).max().flatten()
    }

    pub fn is_unit(&self, stem: &Stem) -> bool {
        let Some(letter) = stem.light().filter(|letter| UNIT_LETTERS.contains(letter)) else {
            return false;
        };
        let name = Name::bare(*stem);
        if self.bindings.local(&name).is_some()
            || self.scope.is_declared(&name)
            || self.dialect.is_naive
        {
            return false;
        }
        if stem.letter().is_some_and(|letter| letter.font == Font::Roman) {
            return true;
        }
        if self.used_index(&name).is_some() || self.sizes.preferred {
            return false;
        }
        match self.use_of(letter) {
            Some(LetterUse::Real) => false,
            Some(LetterUse::Imaginary) => true,
            // `ij` is a product of two indices or of two quaternions.
            _ if UNIT_LETTERS.into_iter().all(|it| self.use_of(it) == Some(LetterUse::Plain)) => {
                false
            }
            _ => {
                !self.scope.is_open()
                    || (!self.scope.has_value(&name) && self.dialect.units.contains(&Some(letter)))
            }
        }
    }
}
