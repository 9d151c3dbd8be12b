//! What the factors are, where the text states a decomposition such as "the thin SVD $X = UDV^\top$".

use super::fact::Fact;
use super::kinds::{Kind, Property, weight};
use crate::alphabet::{Mark, Sign};
use crate::expr::Structure::{Orthonormal, Singular, Unitary, Upper};
use crate::infer::Class;
use crate::outline::Outline;
use crate::source::Values::{self, Built};
use crate::term::{Head, Name, Pieces, Term, written};

/// So many formulas may stand between the words and the equation.
const REACH: usize = 3;

const SVD: &[&str] = &["svd", "singular value decomposition", "特異値分解", "奇异值分解"];
const THIN: &[&str] = &["thin", "reduced", "compact", "economy"];
const EIGEN: &[&str] = &[
    "eigendecomposition",
    "eigen-decomposition",
    "eigenvalue decomposition",
    "spectral decomposition",
    "spectral theorem",
    "diagonaliz",
    "diagonalis",
    "固有値分解",
    "対角化",
    "特征分解",
    "对角化",
];
const QR: &[&str] = &["qr "];
const CHOLESKY: &[&str] = &["cholesky", "コレスキー"];

/// What stands on a factor.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Plain,
    Transposed,
    Adjoint,
    Inverted,
}

pub fn gather(outline: &Outline) -> Vec<Fact<Kind>> {
    let mut facts = Vec::new();
    for (at, formula) in outline.formulas.iter().enumerate() {
        let pairs = formula.chains.iter().flat_map(|chain| chain.pairs());
        for (left, _, right) in
            pairs.filter(|(_, sign, _)| matches!(sign, Sign::Equal | Sign::Defines))
        {
            let Some(factors) = right.term.factors().iter().map(factor).collect::<Option<Vec<_>>>()
            else {
                continue;
            };
            if written::on_line(&left.term).len() != 1 || !(2..=3).contains(&factors.len()) {
                continue;
            }
            let earlier =
                outline.formulas[at.saturating_sub(REACH)..=at].iter().map(|it| it.prose.as_str());
            let prose = earlier
                .chain([outline.prose_after(at)])
                .collect::<Vec<_>>()
                .join(" ")
                .replace('-', " ");
            for ((name, _), values) in factors.iter().zip(kinds(&factors, &prose)) {
                let claims = [Property::Is(Class::Matrix), Property::Values(values)];
                let fact = |claim| Fact::kind(*name, formula.at, weight::STATED, claim);
                facts.extend(claims.map(fact));
            }
        }
    }
    facts
}

fn factor(term: &Term) -> Option<(Name, Form)> {
    let is_adjoint = |mark: &Term| {
        mark.is_mark(Mark::Star) || mark.is_mark(Mark::Dagger) || mark.light_letter() == Some('H')
    };
    let head = Head::of(term)?;
    head.stem.letter().filter(|letter| letter.symbol.is_uppercase())?;
    let form = match head.sup {
        [] => Form::Plain,
        [mark] if is_adjoint(mark) => return Some((head.name(&[]), Form::Adjoint)),
        [mark] if mark.is_transpose() || mark.is_mark(Mark::Prime) => Form::Transposed,
        power if power.whole_number() == Some(-1) => Form::Inverted,
        _ => return None,
    };
    Some((head.name(&[]), form))
}

/// The kinds of the first factors, or none if the prose names no decomposition of this form.
fn kinds(factors: &[(Name, Form)], prose: &str) -> Vec<Values> {
    let says = |words: &[&str]| words.iter().any(|word| prose.contains(&word.replace('-', " ")));
    let is_thin = prose.split(|c: char| !c.is_alphabetic()).any(|word| THIN.contains(&word));
    let forms: Vec<_> = factors.iter().map(|(_, form)| *form).collect();
    let is_mirrored = factors.first().map(|it| &it.0) == factors.last().map(|it| &it.0);
    match (&forms[..], is_mirrored) {
        ([Form::Plain, Form::Plain, Form::Transposed], false) if says(SVD) && is_thin => {
            vec![Built(Orthonormal), Values::PositiveDiagonal, Built(Orthonormal)]
        }
        ([Form::Plain, Form::Plain, Form::Transposed], false) if says(SVD) => {
            vec![Values::Orthogonal, Built(Singular), Values::Orthogonal]
        }
        ([Form::Plain, Form::Plain, Form::Adjoint], false) if says(SVD) && !is_thin => {
            vec![Built(Unitary), Built(Singular), Built(Unitary)]
        }
        ([Form::Plain, Form::Plain, last], true) if says(EIGEN) => match last {
            Form::Transposed => vec![Values::Orthogonal, Values::Diagonal],
            Form::Adjoint => vec![Built(Unitary), Values::Diagonal],
            _ => vec![Values::Real, Values::Diagonal],
        },
        ([Form::Plain, Form::Plain], false) if says(QR) && prose.contains("full") => {
            vec![Values::Orthogonal, Built(Upper)]
        }
        ([Form::Plain, Form::Plain], false) if says(QR) => vec![Built(Orthonormal), Built(Upper)],
        ([Form::Plain, Form::Transposed], true) if says(CHOLESKY) => vec![Values::Lower],
        ([Form::Transposed, Form::Plain], true) if says(CHOLESKY) => vec![Built(Upper)],
        _ => Vec::new(),
    }
}
