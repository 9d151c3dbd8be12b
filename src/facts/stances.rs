//! Where authors differ and the text takes a side: "the Hessian", "in decreasing order", "in two
//! dimensions". A reading that it speaks against is not tried.

use super::fact::Fact;
use crate::infer::{Dimensions, Usage, Usages};
use crate::outline::{Outline, Position, Reach, prose};

/// For so many further displays a word bears on a formula, unless it names a convention.
const NEAR: usize = 2;
const SECTION: usize = usize::MAX;

/// A text takes a side if it has one of its phrases, and none of the other's. Each part of a phrase
/// between `+` signs starts a word of the same sentence.
type Side = (Usage, &'static [&'static str]);

#[rustfmt::skip]
const RIVALS: &[(usize, [Side; 2])] = &[
    (NEAR, [
        (Usage::Hessian, &["hessian", "hesse matrix", "matrix of second", "ヘッセ", "ヘシアン", "海森", "黑塞"]),
        (Usage::Laplacian, &["laplacian", "laplace operator", "laplace s equation", "hessian+trace", "ラプラシアン", "拉普拉斯算"]),
    ]),
    (SECTION, [
        (Usage::FallingEigenvalues, &["eigenvalue+decreasing", "eigenvalue+descending", "eigenvalue+from the largest", "eigenvalue+from largest", "lambda 1 ge"]),
        (Usage::RisingEigenvalues, &["eigenvalue+increasing", "eigenvalue+ascending", "eigenvalue+from the smallest", "eigenvalue+from smallest", "lambda 1 le"]),
    ]),
    (NEAR, [
        (Usage::MatrixExponential, &["matrix exponential", "行列指数", "矩阵指数"]),
        (Usage::EntrywiseExponential, &["exp+elementwise", "exp+element wise", "exp+entrywise", "exp+entry wise", "exp+componentwise", "exp+each entry"]),
    ]),
    (SECTION, [
        (Usage::DenominatorLayout, &["denominator layout", "分母布局", "分母レイアウト"]),
        (Usage::NumeratorLayout, &["numerator layout", "分子布局", "分子レイアウト"]),
    ]),
    (NEAR, [
        (Usage::StarTransposes, &["conjugate transpose", "hermitian transpose", "hermitian conjugate", "adjoint"]),
        (Usage::StarKeepsShape, &["conjugat+entry", "conjugat+element", "complex conjugate", "dagger"]),
    ]),
    (SECTION, [
        (Usage::ConjugatesFirst, &["product+linear in the second", "product+linear in its second", "product+antilinear in the first", "product+antilinear in its first"]),
        (Usage::ConjugatesSecond, &["product+linear in the first", "product+linear in its first", "product+antilinear in the second", "product+antilinear in its second"]),
    ]),
    (NEAR, [
        (Usage::Rate, &["rate parameter", "with rate", "and rate", "the rate", "shape rate", "inverse scale"]),
        (Usage::Scale, &["scale parameter", "with scale", "and scale", "the scale", "shape scale"]),
    ]),
    (NEAR, [
        (Usage::ManyLevels, &["qutrit", "qudit", "three level", "oscillator", "fock", "number states", "three dimensional"]),
        (Usage::Qubits, &["qubit", "two level", "two dimensional", "two state", "spin"]),
    ]),
    (SECTION, [
        (Usage::Independent, &["independent", "independence", "uncorrelated",   "white noise", "random sample", "独立"]),
        (Usage::Dependent, &["dependent", "correlated", "autocorrelated", "have correlation", "with correlation"]),
    ]),
    (SECTION, [
        (Usage::OneSided, &["transform+one sided", "transform+unilateral"]),
        (Usage::TwoSided, &["transform+two sided", "transform+bilateral"]),
    ]),
    (NEAR, [
        (Usage::Invertible, &["invertible", "nonsingular", "full rank", "full column rank", "full row rank"]),
        (Usage::Singular, &["is singular", "be singular", "are singular", "singular matri", "rank deficient"]),
    ]),
];

/// Put in before phrases are looked for, since these say the opposite of their last words.
#[rustfmt::skip]
const PARAPHRASES: &[(&str, &str)] = &[
    (" independent variable", " regressor"), (" dependent variable", " response"), (" time dependent", " varying"),
    (" independent of each other", " independent"), (" independent of one another", " independent"),
    (" not independent", " dependent"), (" not necessarily independent", " dependent"),
    (" not be independent", " dependent"), (" not correlated", " uncorrelated"), (" independent of", " free of"),
    (" not invertible", " rank deficient"), (" non invertible", " rank deficient"), (" not singular", " nonsingular"),
    (" non singular", " nonsingular"), (" singular value", " stretch"), (" singular vector", " axis"),
    (" conjugate linear", " antilinear"), (" anti linear", " antilinear"),
    (" non increasing", " decreasing"), (" non decreasing", " increasing"),
    (" nonincreasing", " decreasing"), (" nondecreasing", " increasing"),
];

const COUNTS: [&str; 9] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
/// What "two-dimensional" must describe to be about the space of the formulas.
const SPACES: &[&str] =
    &["space", "euclidean", "case", "problem", "setting", "flow", "vector", "field", "spacetime"];

#[derive(Clone, Copy, Debug)]
pub enum Stance {
    /// A pair of rivals that the text mentions, and the side that it takes, if any.
    Takes(usize, Option<Usage>),
    Dimensions(Dimensions),
}

pub(super) fn gather(outline: &Outline) -> Vec<Fact<Stance>> {
    // The text that leads up to each display, with the formulas inside its sentences.
    let (mut texts, mut is_open) = (Vec::<(Position, String)>::new(), false);
    for formula in &outline.formulas {
        if !is_open || texts.last().is_some_and(|it| it.0.section != formula.at.section) {
            texts.push((formula.at, String::new()));
        }
        is_open = !formula.math.display;
        if let Some((_, text)) = texts.last_mut() {
            *text += &formula.prose;
            *text += &if is_open { formula.math.latex.text.to_lowercase() } else { " ".into() };
        }
    }
    if let Some((_, text)) = texts.last_mut().filter(|_| is_open) {
        *text += outline.prose_after(outline.formulas.len() - 1);
    }
    let mut facts = Vec::new();
    for (number, (first, text)) in texts.iter().enumerate() {
        let next = texts.get(number + 1);
        let last = next.map_or(outline.formulas.len(), |it| it.0.formula) - 1;
        let following = next.map_or(outline.prose_after(last), |it| &it.1);
        // "…, where this is the Hessian" ends the sentence of the display before it.
        let rest = match following.split('.').next() {
            Some(rest) if !outline.after(last).trim_start().starts_with(char::is_uppercase) => rest,
            _ => "",
        };
        for stance in taken_in(&format!("{text}{rest}")) {
            let reach = if let Stance::Takes(pair, _) = stance { RIVALS[pair].0 } else { SECTION };
            let end =
                texts.get(reach.saturating_add(number + 1)).map_or(usize::MAX, |it| it.0.formula);
            let formulas = first.formula..end.min(outline.section(first.formula).end);
            facts.push(Fact::new(stance, *first).within(formulas, Reach::Closed));
        }
    }
    facts
}

/// Of stances that come the nearest first.
pub fn usages_among(stances: impl Iterator<Item = Stance>) -> Usages {
    let mut sides = [None; RIVALS.len()];
    for stance in stances {
        if let Stance::Takes(pair, side) = stance {
            sides[pair].get_or_insert(side);
        }
    }
    sides.into_iter().flatten().flatten().collect()
}

pub fn dimensions_among(mut stances: impl Iterator<Item = Stance>) -> Option<Dimensions> {
    stances.find_map(|it| if let Stance::Dimensions(it) = it { Some(it) } else { None })
}

fn taken_in(text: &str) -> Vec<Stance> {
    let sentences: Vec<_> = text.split(['.', '。']).map(paraphrased).collect();
    let says = |phrase: &&str| {
        let has = |sentence: &str, part: &str| {
            let starts_word = |at: usize| !part.is_ascii() || sentence[..at].ends_with(' ');
            sentence.match_indices(part).any(|(at, _)| starts_word(at))
        };
        sentences.iter().any(|it| phrase.split('+').all(|part| has(it, part)))
    };
    let side = |(pair, (_, rivals)): (usize, &(usize, [Side; 2]))| match rivals
        .map(|(usage, phrases)| phrases.iter().any(says).then_some(usage))
    {
        [None, None] => None,
        [one, other] => Some(Stance::Takes(pair, one.xor(other))),
    };
    let dimensions = sentences.iter().rev().find_map(|it| dimensions(it));
    RIVALS.iter().enumerate().filter_map(side).chain(dimensions.map(Stance::Dimensions)).collect()
}

/// The words, each after one space.
fn paraphrased(sentence: &str) -> String {
    let text: String = prose::words(sentence).flat_map(|word| [" ", word]).collect();
    PARAPHRASES.iter().fold(text, |text, (old, new)| text.replace(old, new))
}

/// The last thing that the sentence says about the number of axes.
fn dimensions(sentence: &str) -> Option<Dimensions> {
    let words: Vec<_> = sentence.split(' ').collect();
    let number = |word: &str| {
        let spelled = (1..).zip(COUNTS).find(|(_, count)| *count == word).map(|it| it.0);
        spelled.or_else(|| word.parse().ok()).filter(|count| (0..=9).contains(count))
    };
    let count = |word: &str| match number(word) {
        Some(count) => (count > 0).then_some(Dimensions::Exactly(count)),
        None => ["n", "d", "arbitrary", "any", "higher"].contains(&word).then_some(Dimensions::Any),
    };
    let is_of_indices =
        words.iter().any(|it| it.starts_with("indic") || ["index", "summation"].contains(it));
    // "1, 2, 3", but not "1, 2, …".
    let listed = |values: &[&str]| {
        let length = values.iter().take_while(|it| it.parse::<u8>().is_ok()).count();
        let goes_on = values.get(length).is_some_and(|it| it.contains("dots"));
        (length > 1 && !goes_on).then_some(Dimensions::Exactly(length as i64))
    };
    (0..words.len()).rev().find_map(|at| match words[at..] {
        [size, "dimensions", ..] | [size, "spatial" | "space", "dimensions", ..] => count(size),
        [size, "dimensional", noun, ..] if SPACES.iter().any(|it| noun.starts_with(it)) => {
            count(size)
        }
        ["in", "dimension", size, ..] => count(size),
        ["in", "the", "plane", ..] | ["in", "2d", ..] => Some(Dimensions::Exactly(2)),
        ["in", "3d", ..] => Some(Dimensions::Exactly(3)),
        ["in", "spacetime", ..] | ["in", "minkowski", ..] => Some(Dimensions::Exactly(4)),
        ["in", "mathbb", "r", size, ..] if is_of_indices => count(size),
        ["i" | "j" | "k" | "mu" | "nu" | "values" | "over", "0" | "1", "1" | "2", ..]
            if is_of_indices =>
        {
            listed(&words[at + 1..])
        }
        ["from", "1", "to", last, ..] if is_of_indices => count(last),
        ["values" | "over", "1", "and", "2", ..] if is_of_indices => Some(Dimensions::Exactly(2)),
        ["from", "0", "to", last, ..] if is_of_indices => {
            number(last).map(|it| Dimensions::Exactly(it + 1))
        }
        _ => None,
    })
}
