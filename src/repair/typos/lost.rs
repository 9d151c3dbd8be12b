//! A factor or a term that was lost altogether. There are too many to try, so the one that is
//! missing is worked out from the values of the sides and of the names around them.

use super::{Model, Planter, Run, Slip, Typo};
use crate::bind::atoms_of;
use crate::numeric::{Ball, Fast};
use crate::repair::atoms::{parts, terms, unsigned};
use crate::repair::edit::Edit;
use crate::repair::phrase::{MINUS, PLUS, Phrase, SPACE};
use crate::repair::values::{agree, simple_fraction};
use crate::term::{Call, Side, Term};

/// Of which a lost factor or term may be made.
const MOST_BASES: usize = 10;

/// Something that stands in or near the link, with its value at the sieve's point.
pub type Valued = (Phrase, Fast);

impl Model<'_> {
    /// The terms of the link's brackets and the names around it, each with an edit that multiplies
    /// the side by it.
    pub fn bases(self, side: &Side, other: &Side) -> Vec<(Phrase, Edit)> {
        let (atoms, mut bases) = (atoms_of(&side.term), Vec::<Phrase>::new());
        let (Some(first), Some(last)) = (atoms.first(), atoms.last()) else { return Vec::new() };
        for name in &self.habits.names {
            let atom = &name.phrase.atoms()[0];
            let plain = Term::scripted(name.letter.clone(), &name.index, Term::none());
            bases.push(if parts(atom).2.is_empty() {
                name.phrase.clone()
            } else {
                Phrase::printed(plain)
            });
        }
        bases.truncate(MOST_BASES);
        for bracket in atoms_of(&other.term).iter().filter_map(Call::of) {
            let inside = atoms_of(bracket.inside);
            let long = terms(&inside).map(unsigned).filter(|it| it.len() > 1 && !it[0].is_number());
            bases.extend(long.map(|term| Phrase::quoted(term, &other.snippet)).take(2));
        }
        let times = |base: Phrase| {
            let lead = Some(Phrase::joined([&base, &crate::repair::phrase::TIMES]));
            (base, Edit::Enclose { first: first.clone(), last: last.clone(), lead, script: None })
        };
        bases.into_iter().take(2 * MOST_BASES).map(times).collect()
    }

    /// The edits that multiply one term, or else the whole side, by a name whose power is `ratio`.
    pub fn lost_factor(
        self,
        side: &Side,
        term: Option<&Run>,
        ratio: Fast,
        bases: &[Valued],
    ) -> Vec<Typo> {
        let is = |value: Fast| ratio.excludes_zero() && agree(value, ratio);
        let factors = bases
            .iter()
            .filter(|it| it.0.atoms().len() == 1 && !agree(it.1, Fast::ONE))
            .filter_map(|(base, value)| match *value {
                value if is(value) => Some(base.clone()),
                value if is(value.recip()) => Some(base.reciprocal()),
                value if is(value * value) => base.raised(2),
                value if is((value * value).recip()) => Some(base.raised(2)?.reciprocal()),
                _ => None,
            });
        let plant = |factor: Phrase, planter: &mut Planter, atoms: &Run| match (term, &atoms[..]) {
            (Some(term), _) => {
                planter.term = term.clone();
                let first = unsigned(term).iter().find(|it| !it.is_number()).or(term.last());
                first.into_iter().for_each(|it| {
                    planter.add_to_term(Slip::Factor, 0, Edit::Before(it.clone(), factor.clone()))
                });
            }
            (None, [first, .., last]) if terms(atoms).count() > 1 => {
                let (first, last) = (first.clone(), last.clone());
                planter.add_to_term(
                    Slip::Factor,
                    1,
                    Edit::Enclose { first, last, lead: Some(factor), script: None },
                );
            }
            _ => {}
        };
        factors
            .flat_map(|factor| self.planted(side, |planter, atoms| plant(factor, planter, atoms)))
            .collect()
    }

    /// The edit that puts this value for a side that is one whole number.
    pub fn other_value(self, side: &Side, value: Fast) -> Option<Typo> {
        let (above, below) = simple_fraction(value).filter(|_| side.term.is_number())?;
        let size = Phrase::fraction(above.abs(), below.cast_signed());
        let value = if above < 0 { Phrase::joined([&*MINUS, &size]) } else { size };
        let edit = Edit::Replace(side.term.clone(), value);
        self.planted(side, |planter, _| planter.add_to_term(Slip::Number, 1, edit)).pop()
    }

    /// The edit that adds a product of up to three of the bases whose value is `missing`.
    pub fn lost_term(self, side: &Side, missing: Fast, bases: &[Valued]) -> Option<Typo> {
        let count = bases.len();
        let is_whole = |value: Fast| agree(value, Fast::exact(value.approximate().round()));
        let pairs = (0..count).flat_map(|a| (a..count).map(move |b| vec![a, b]));
        let triples = pairs
            .clone()
            .flat_map(|pair| (pair[1]..count).map(move |c| [&pair[..], &[c]].concat()));
        let mut products = (0..count).map(|a| vec![a]).chain(pairs).chain(triples);
        let (factors, (above, below)) = products.find_map(|factors| {
            let value = factors.iter().fold(Fast::ONE, |value, &at| value * bases[at].1);
            let is_generic = !factors.iter().any(|&at| is_whole(bases[at].1));
            Some((factors, simple_fraction(missing * value.recip()).filter(|_| is_generic)?))
        })?;
        let mut words = vec![if above < 0 { MINUS.clone() } else { PLUS.clone() }, SPACE.clone()];
        words.extend(
            ((above.abs(), below) != (1, 1))
                .then(|| Phrase::fraction(above.abs(), below.cast_signed())),
        );
        for alike in factors.chunk_by(|a, b| a == b) {
            let base = &bases[alike[0]].0;
            words.push(if alike.len() == 1 {
                base.clone()
            } else {
                base.raised(alike.len() as i64)?
            });
        }
        let lost = Phrase::joined(&words);
        // A term that mixes the others stands between them.
        let plant = |planter: &mut Planter, atoms: &Run| match terms(atoms).collect::<Vec<_>>()[..]
        {
            [_, last] if factors.len() > 1 => {
                planter.add(Slip::Term, 0, last, [Edit::Before(last[0].clone(), lost)])
            }
            [_, .., last] => {
                planter.add(Slip::Term, 0, last, [Edit::After(last[last.len() - 1].clone(), lost)])
            }
            _ => {}
        };
        self.planted(side, plant).pop()
    }
}
