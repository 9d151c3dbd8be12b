//! Where authors differ and the text takes a side: "the Hessian", "in decreasing order", "in two
//! dimensions". A reading that it speaks against is not tried.

use super::outline::{Outline, Position};
use crate::meaning::{Dimensions, Usage, Usages};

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
        (Usage::Independent, &["independent", "independence", "uncorrelated", "i i d", "iid", "white noise", "random sample", "独立"]),
        (Usage::Dependent, &["dependent", "correlated", "autocorrelated", "have correlation", "with correlation"]),
    ]),
    (SECTION, [
        (Usage::OneSided, &["transform+one sided", "transform+unilateral"]),
        (Usage::TwoSided, &["transform+two sided", "transform+bilateral"]),
    ]),
];

/// Put in before phrases are looked for, since these say the opposite of their last words.
#[rustfmt::skip]
const PARAPHRASES: &[(&str, &str)] = &[
    (" independent variable", " regressor"), (" dependent variable", " response"), (" time dependent", " varying"),
    (" independent of each other", " independent"), (" independent of one another", " independent"),
    (" not independent", " dependent"), (" not necessarily independent", " dependent"),
    (" not be independent", " dependent"), (" not correlated", " uncorrelated"), (" independent of", " free of"),
    (" conjugate linear", " antilinear"), (" anti linear", " antilinear"),
    (" non increasing", " decreasing"), (" non decreasing", " increasing"),
    (" nonincreasing", " decreasing"), (" nondecreasing", " increasing"),
];

const COUNTS: [&str; 9] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];
/// What "two-dimensional" must describe to be about the space of the formulas.
const SPACES: &[&str] =
    &["space", "euclidean", "case", "problem", "setting", "flow", "vector", "field", "spacetime"];

/// The text that leads up to one display, with the formulas inside its sentences.
#[derive(Clone, Debug)]
struct Stretch {
    first: Position,
    /// For each pair of rivals that it mentions, the side that it takes, if any.
    sides: Vec<(usize, Option<Usage>)>,
    dimensions: Option<Dimensions>,
}

#[derive(Clone, Debug, Default)]
pub struct Stances(Vec<Stretch>);

impl Stances {
    pub fn of(outline: &Outline) -> Self {
        let mut texts: Vec<(Position, String)> = Vec::new();
        let mut is_open = false;
        for formula in &outline.formulas {
            if !is_open || texts.last().is_some_and(|it| it.0.section != formula.at.section) {
                texts.push((formula.at, String::new()));
            }
            is_open = !formula.math.display;
            if let Some((_, text)) = texts.last_mut() {
                *text += &formula.before;
                *text += if is_open { &formula.math.latex.text } else { " " };
            }
        }
        if let Some((_, text)) = texts.last_mut().filter(|_| is_open) {
            *text += &outline.closing;
        }
        let following = texts.iter().skip(1).map(|it| it.1.as_str());
        let following = following.chain([outline.closing.as_str()]);
        let stretch = |((first, text), next): (&(Position, String), &str)| {
            // "…, where this is the Hessian" ends the sentence of the display before it.
            let goes_on = !next.trim_start().starts_with(char::is_uppercase);
            let rest = next.split('.').next().filter(|_| goes_on).unwrap_or_default();
            Stretch::new(*first, &format!("{text}{rest}"))
        };
        Self(texts.iter().zip(following).map(stretch).collect())
    }

    /// The nearest first.
    fn before(&self, here: Position) -> impl Iterator<Item = &Stretch> {
        let end = self.0.partition_point(|it| it.first.formula <= here.formula);
        self.0[..end].iter().rev()
    }

    pub fn usages(&self, here: Position) -> Usages {
        let taken = |(pair, (reach, _)): (usize, &(usize, _))| {
            let near = self.before(here).take(reach.saturating_add(1));
            let mut sides =
                near.take_while(|it| it.first.section == here.section).flat_map(|it| &it.sides);
            sides.find(|(mentioned, _)| *mentioned == pair)?.1
        };
        RIVALS.iter().enumerate().filter_map(taken).collect()
    }

    pub fn dimensions(&self, here: Position) -> Option<Dimensions> {
        let section = self.before(here).take_while(|it| it.first.section == here.section);
        section.filter_map(|it| it.dimensions).next()
    }
}

impl Stretch {
    fn new(first: Position, text: &str) -> Self {
        let text = text.to_lowercase().replace("i.i.d.", "iid");
        let sentences: Vec<_> = text.split(['.', '。']).map(spaced).collect();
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
            [one, other] => Some((pair, one.xor(other))),
        };
        let dimensions = sentences.iter().rev().find_map(|it| dimensions(it));
        Self { first, sides: RIVALS.iter().enumerate().filter_map(side).collect(), dimensions }
    }
}

/// The words, each after one space.
fn spaced(sentence: &str) -> String {
    let words = sentence.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
    let text: String = words.flat_map(|word| [" ", word]).collect();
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
