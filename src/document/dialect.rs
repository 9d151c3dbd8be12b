//! What a passage shows of its notation: that it has complex numbers or operators, or sums over
//! repeated indices.

use super::natures::Natures;
use super::outline::{Chain, Formula, Outline, Position};
use super::stances::Stances;
use crate::meaning::{self, Dialect, Fourier, LetterUse, UNIT_LETTERS, rows};
use crate::syntax::{Delimiter, Font, Kind, Mark, Node};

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
    (&["i.i.d"], Clue::Samples), (&[" iid"], Clue::Samples), (&["independent and identically"], Clue::Samples),
    (&["summation convention"], Clue::Summation), (&["einstein", "notation"], Clue::Summation),
    (&["einstein summation"], Clue::Summation), (&["repeated ind", "summ"], Clue::Summation),
    (&["縮約記法"], Clue::Summation), (&["求和约定"], Clue::Summation),
];

/// Each clue with its place, in the document's order.
#[derive(Clone, Debug, Default)]
pub struct Clues {
    nearby: Vec<(Position, Clue)>,
    summation: Option<Position>,
    fourier: Option<Fourier>,
    stances: Stances,
    pub natures: Natures,
}

impl Clues {
    pub fn of(outline: &Outline) -> Self {
        let (stances, natures) = (Stances::of(outline), Natures::of(outline));
        let mut clues = Self { stances, natures, ..Self::default() };
        for (at, formula) in outline.formulas.iter().enumerate() {
            let is_last = at + 1 == outline.formulas.len();
            let prose = [formula.before.as_str(), if is_last { outline.after(at) } else { "" }];
            for clue in in_prose(&prose.concat()).into_iter().chain(in_formula(formula)) {
                match clue {
                    Clue::Summation => _ = clues.summation.get_or_insert(formula.at),
                    Clue::Fourier(convention) => _ = clues.fourier.get_or_insert(convention),
                    _ => clues.nearby.push((formula.at, clue)),
                }
            }
        }
        clues
    }

    pub fn dialect(&self, here: Position) -> Dialect {
        let is_near = |at: &Position| {
            at.section == here.section || at.formula.abs_diff(here.formula) <= REACH
        };
        let (before, after) =
            self.nearby.split_at(self.nearby.partition_point(|(at, _)| at.formula <= here.formula));
        let before = before.iter().rev().take_while(|(at, _)| is_near(at));
        let near: Vec<_> = before.chain(after.iter().take_while(|(at, _)| is_near(at))).collect();
        let has = |clue| near.iter().any(|(_, known)| *known == clue);
        let is_unit = |letter| has(Clue::Letter(letter, LetterUse::Imaginary));
        let is_complex = has(Clue::Complex) || UNIT_LETTERS.into_iter().any(is_unit);
        // Without a sign of either, `i` is imaginary unless it is an index nearby.
        let may_be_unit = |letter| match UNIT_LETTERS.into_iter().any(is_unit) {
            true => is_unit(letter),
            false => !has(Clue::Letter(letter, LetterUse::Real)) || (is_complex && letter == 'i'),
        };
        let summation = self.summation.filter(|at| at.formula <= here.formula + 1);
        Dialect {
            units: UNIT_LETTERS.map(|letter| may_be_unit(letter).then_some(letter)),
            is_complex: is_complex || has(Clue::Operators),
            has_operators: has(Clue::Operators),
            has_matrix_exponentials: has(Clue::MatrixExponentials),
            has_pseudo_inverses: self.nearby.iter().any(|(at, clue)| {
                *clue == Clue::PseudoInverses && at.formula.abs_diff(here.formula) <= 10 * REACH
            }),
            has_spectra: has(Clue::Spectra),
            is_spatial: has(Clue::Space),
            has_transforms: has(Clue::Transforms),
            has_convolutions: has(Clue::Convolutions),
            has_steps: has(Clue::Steps),
            fourier: self.fourier,
            has_samples: near
                .iter()
                .any(|(at, clue)| *clue == Clue::Samples && at.section == here.section),
            is_naive: false,
            sums_indices: summation.is_some(),
            dimensions: self
                .stances
                .dimensions(here)
                .or_else(|| self.stances.dimensions(summation?)),
            usages: self.stances.usages(here),
        }
    }
}

fn in_prose(prose: &str) -> Vec<Clue> {
    let text = prose.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let found = PHRASES.iter().filter(|(words, _)| words.iter().all(|word| text.contains(word)));
    found.map(|&(_, clue)| clue).collect()
}

/// The convention of a chain that sets `\mathcal{F}` of something equal to an integral.
fn fourier_definition(chain: &Chain) -> Option<Fourier> {
    let is_operator = |node: &Node| matches!(&node.kind, Kind::Letter(it) if it.symbol == 'F' && it.font == Font::Calligraphic);
    chain.sides.iter().any(|side| side.row().first().is_some_and(is_operator)).then_some(())?;
    let mut rows = chain.sides.iter().map(|side| side.row());
    let (row, at) = rows.find_map(|row| {
        Some((row, row.iter().position(|it| rows::is_mark(it, Mark::Integral))?))
    })?;
    let has_pi = |row: &[Node]| rows::any(row, &mut |it| rows::light_letter(it) == Some('π'));
    let has_root = rows::any(&row[..at], &mut |it| matches!(it.kind, Kind::Root { .. }));
    match (at, has_pi(&row[at + 1..])) {
        (0, true) => Some(Fourier::Ordinary),
        (0, false) => Some(Fourier::Angular),
        _ => (has_root && has_pi(&row[..at])).then_some(Fourier::Unitary),
    }
}

fn in_formula(formula: &Formula) -> Vec<Clue> {
    let mut clues: Vec<_> =
        formula.chains.iter().filter_map(fourier_definition).map(Clue::Fourier).collect();
    for side in formula.chains.iter().flat_map(|chain| &chain.sides) {
        let uses = UNIT_LETTERS
            .map(|letter| Some(Clue::Letter(letter, LetterUse::of(letter, side.row())?)));
        clues.extend(uses.into_iter().flatten());
        let is_ket =
            |node: &Node| matches!(node.kind, Kind::Bracket(Delimiter::Ket | Delimiter::Bra, _));
        clues.extend(rows::any(side.row(), &mut { is_ket }).then_some(Clue::Operators));
        let has_curl = (0..side.row().len()).any(|at| meaning::starts_curl(&side.row()[at..]));
        clues.extend(has_curl.then_some(Clue::Space));
    }
    clues
}
