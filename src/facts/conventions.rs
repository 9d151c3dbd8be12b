//! What a passage shows of its notation: that it has complex numbers or operators, or sums over
//! repeated indices.

use super::fact::{Fact, in_force, in_force_where};
use super::stances::Stance;
use super::voices::Voice;
use super::{natures, stances, variables};
use crate::alphabet::{Delimiter, Font, Mark};
use crate::infer::{Dialect, Fourier, Nature};
use crate::outline::{Chain, Formula, Outline, Position, Reach};
use crate::term::notation::{self, LetterUse, UNIT_LETTERS};
use crate::term::{Form, Stem, Term, written};

/// A clue counts in its section, and for so many formulas before and after it.
const REACH: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Clue {
    Complex,
    Operators,
    MatrixExponentials,
    PseudoInverses,
    Spectra,
    Space,
    Transforms,
    Steps,
    Convolutions,
    Fourier(Fourier),
    Samples,
    /// It holds from there to the end.
    Summation,
    Letter(char, LetterUse),
}

/// Prose gives a clue if it has every one of the words.
#[rustfmt::skip]
const PHRASES: &[(&[&str], Clue)] = &[
    (&["complex number"], Clue::Complex), (&["complex conjugat"], Clue::Complex),
    (&["complex-valued"], Clue::Complex), (&["complex plane"], Clue::Complex),
    (&["conjugate transpose"], Clue::Complex), (&["imaginary"], Clue::Complex),
    (&["hermitian"], Clue::Complex), (&["unitary"], Clue::Complex),
    (&["複素"], Clue::Complex), (&["复数"], Clue::Complex),
    (&["operator", "commut"], Clue::Operators), (&["commutator"], Clue::Operators),
    (&["operator", "hermitian"], Clue::Operators), (&["operator", "hamiltonian"], Clue::Operators),
    (&["operator", "quantum"], Clue::Operators), (&["momentum operator"], Clue::Operators),
    (&[" position operator"], Clue::Operators), (&["spin operator"], Clue::Operators),
    (&["ladder operator"], Clue::Operators), (&["creation operator"], Clue::Operators),
    (&["annihilation operator"], Clue::Operators),
    (&["交換子"], Clue::Operators), (&["对易"], Clue::Operators),
    (&["matrix", "exponential of"], Clue::MatrixExponentials),
    (&["matrix exponential"], Clue::MatrixExponentials), (&["行列指数"], Clue::MatrixExponentials),
    (&["pseudoinverse"], Clue::PseudoInverses), (&["pseudo-inverse"], Clue::PseudoInverses),
    (&["penrose"], Clue::PseudoInverses), (&["擬似逆"], Clue::PseudoInverses), (&["伪逆"], Clue::PseudoInverses),
    (&["eigenvalue"], Clue::Spectra), (&["singular value"], Clue::Spectra),
    (&["固有値"], Clue::Spectra), (&["特征值"], Clue::Spectra),
    (&["cross product"], Clue::Space), (&["vector field"], Clue::Space),
    (&["vector calculus"], Clue::Space), (&["levi-civita"], Clue::Space),
    (&["laplace transform"], Clue::Transforms), (&["fourier transform"], Clue::Transforms),
    (&["z-transform"], Clue::Transforms), (&["-transform of"], Clue::Transforms),
    (&["convol"], Clue::Convolutions), (&["heaviside"], Clue::Steps), (&["unit step"], Clue::Steps), (&["step function"], Clue::Steps),
     (&["iid"], Clue::Samples), (&["independent and identically"], Clue::Samples),
    (&["summation convention"], Clue::Summation), (&["einstein", "notation"], Clue::Summation),
    (&["einstein summation"], Clue::Summation), (&["repeated ind", "summ"], Clue::Summation),
    (&["縮約記法"], Clue::Summation), (&["求和约定"], Clue::Summation),
];

/// The notation in force, and the names that are no plain numbers.
#[derive(Clone, Debug, Default)]
pub struct Conventions {
    clues: Vec<Fact<Clue>>,
    stances: Vec<Fact<Stance>>,
    natures: Vec<Fact<(Stem, Nature)>>,
    variables: Vec<Fact<(Stem, Stem)>>,
}

impl Conventions {
    pub fn of(outline: &Outline, voices: &[Voice]) -> Self {
        let mut clues: Vec<Fact<Clue>> = Vec::new();
        for (at, formula) in outline.formulas.iter().enumerate() {
            let is_last = at + 1 == outline.formulas.len();
            let prose =
                [formula.prose.as_str(), if is_last { outline.prose_after(at) } else { "" }];
            for clue in in_prose(&prose.concat()).into_iter().chain(in_formula(formula)) {
                let section = outline.section(at);
                let formulas = match clue {
                    Clue::Fourier(_) => 0..usize::MAX,
                    Clue::Summation => at.saturating_sub(1)..usize::MAX,
                    Clue::Samples => section,
                    Clue::PseudoInverses => at.saturating_sub(10 * REACH)..at + 10 * REACH + 1,
                    _ => {
                        section.start.min(at.saturating_sub(REACH))..section.end.max(at + REACH + 1)
                    }
                };
                let is_same = |it: &&mut Fact<Clue>| {
                    it.content == clue
                        || matches!((it.content, clue), (Clue::Fourier(_), Clue::Fourier(_)))
                };
                match clues
                    .iter_mut()
                    .rfind(is_same)
                    .filter(|it| it.extent.formulas.end >= formulas.start)
                {
                    Some(known) => known.extent.formulas.end = formulas.end,
                    None => clues.push(
                        Fact::new(clue, outline.formulas[formulas.start].at)
                            .within(formulas, Reach::Closed),
                    ),
                }
            }
        }
        clues.sort_by_key(|it| it.at);
        Self {
            clues,
            stances: stances::gather(outline),
            natures: natures::gather(outline, voices),
            variables: variables::gather(outline, voices),
        }
    }

    /// The last thing that its section has said of a letter.
    pub fn nature(&self, outline: &Outline, stem: &Stem, here: Position) -> Option<Nature> {
        let said = in_force_where(&self.natures, outline, here.into(), |it| it.0 == *stem);
        said.reduce(|last, it| if it.at.formula >= here.formula { it } else { last }).map(|it| it.1)
    }

    /// The letters that its section has said a letter to be a function of.
    pub fn variables(&self, outline: &Outline, stem: &Stem, here: Position) -> Vec<Stem> {
        let said = in_force_where(&self.variables, outline, here.into(), |it| it.0 == *stem);
        said.map(|it| it.1).collect()
    }

    pub fn dialect(&self, outline: &Outline, here: Position) -> Dialect {
        let near: Vec<_> = in_force(&self.clues, outline, here.into()).map(|it| it.0).collect();
        let has = |clue| near.iter().any(|it| it.content == clue);
        let stances =
            |at: Position| in_force(&self.stances, outline, at.into()).map(|it| it.0.content);
        let is_unit = |letter| has(Clue::Letter(letter, LetterUse::Imaginary));
        let is_complex = has(Clue::Complex) || UNIT_LETTERS.into_iter().any(is_unit);
        // Without a sign of either, `i` is imaginary unless it is an index nearby.
        let may_be_unit = |letter| match UNIT_LETTERS.into_iter().any(is_unit) {
            true => is_unit(letter),
            false => !has(Clue::Letter(letter, LetterUse::Real)) || (is_complex && letter == 'i'),
        };
        let summation = near.iter().find(|it| it.content == Clue::Summation);
        Dialect {
            units: UNIT_LETTERS.map(|letter| may_be_unit(letter).then_some(letter)),
            is_complex: is_complex || has(Clue::Operators),
            has_operators: has(Clue::Operators),
            has_matrix_exponentials: has(Clue::MatrixExponentials),
            has_pseudo_inverses: has(Clue::PseudoInverses),
            has_spectra: has(Clue::Spectra),
            is_spatial: has(Clue::Space),
            has_transforms: has(Clue::Transforms),
            has_convolutions: has(Clue::Convolutions),
            has_steps: has(Clue::Steps),
            fourier: near
                .iter()
                .find_map(|it| if let Clue::Fourier(it) = it.content { Some(it) } else { None }),
            has_samples: has(Clue::Samples),
            is_naive: false,
            sums_indices: summation.is_some(),
            dimensions: stances::dimensions_among(stances(here)).or_else(|| {
                stances::dimensions_among(stances(
                    outline.formulas.get(summation?.at.formula + 1)?.at,
                ))
            }),
            usages: stances::usages_among(stances(here)),
        }
    }
}

fn in_prose(text: &str) -> Vec<Clue> {
    let found = PHRASES.iter().filter(|(words, _)| words.iter().all(|word| text.contains(word)));
    found.map(|&(_, clue)| clue).collect()
}

/// The convention of a chain that sets `\mathcal{F}` of something equal to an integral.
fn fourier_definition(chain: &Chain) -> Option<Fourier> {
    let is_operator = |it: &Term| matches!(it.stem(), Some(Stem::Letter(it)) if it.symbol == 'F' && it.font == Font::Calligraphic);
    chain
        .sides
        .iter()
        .any(|side| side.term.pieces().first().is_some_and(is_operator))
        .then_some(())?;
    let (line, at) = chain.sides.iter().find_map(|side| {
        let line = written::on_line(&side.term);
        let at = line.iter().position(|it| it.is_mark(Mark::Integral))?;
        Some((line, at))
    })?;
    let has_pi = |factors: &[&Term]| {
        factors.iter().any(|it| it.any(&mut |it| it.light_letter() == Some('π')))
    };
    let has_root = line[..at].iter().any(|it| it.any(&mut |it| it.form() == Form::Root));
    match (at, has_pi(&line[at + 1..])) {
        (0, true) => Some(Fourier::Ordinary),
        (0, false) => Some(Fourier::Angular),
        _ => (has_root && has_pi(&line[..at])).then_some(Fourier::Unitary),
    }
}

fn in_formula(formula: &Formula) -> Vec<Clue> {
    let mut clues: Vec<_> =
        formula.chains.iter().filter_map(fourier_definition).map(Clue::Fourier).collect();
    for side in formula.chains.iter().flat_map(|chain| &chain.sides) {
        let uses = UNIT_LETTERS
            .map(|letter| Some(Clue::Letter(letter, LetterUse::of(letter, &side.term)?)));
        clues.extend(uses.into_iter().flatten());
        let mut is_ket =
            |it: &Term| matches!(it.form(), Form::Bracket(Delimiter::Ket | Delimiter::Bra));
        clues.extend(side.term.any(&mut is_ket).then_some(Clue::Operators));
        let has_curl = side.term.any_tail(&mut notation::starts_curl);
        clues.extend(has_curl.then_some(Clue::Space));
    }
    clues
}
