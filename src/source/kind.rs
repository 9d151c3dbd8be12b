//! The kinds that a symbol may be declared with.

use unicode_normalization::UnicodeNormalization;

use super::log::nearest;
use crate::expr::{Structure, Trait};

/// A kind as it was written. Sizes and bounds are LaTeX: `M`, `3`, `N+1`, `-0.5`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind {
    pub values: Values,
    /// No size for a scalar, one for a column, two for a matrix (`spd(M)` has `M` twice).
    pub sizes: Vec<String>,
    /// `for n = 1..N, k = 1..K`.
    pub family: Vec<IndexRange>,
    /// Of a function: `convex and smooth(L)`.
    pub traits: Vec<Trait<String>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Values {
    Real,
    Positive,
    Interval(String, String),
    Integer(String, String),
    Symmetric,
    Spd,
    Diagonal,
    PositiveDiagonal,
    Lower,
    Orthogonal,
    Simplex,
    /// A set of indices that is not empty.
    Subset,
    Built(Structure),
    /// An arbitrary function of place and time.
    Field,
    /// An index from 1 to this, which is summed where a term repeats it.
    Summed(String),
}

impl Values {
    /// The bounds that it names, in order.
    pub fn bounds(&self) -> Vec<&str> {
        match self {
            Self::Interval(low, high) | Self::Integer(low, high) => vec![low, high],
            Self::Summed(last) => vec![last],
            _ => Vec::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IndexRange {
    pub index: String,
    pub first: String,
    pub last: String,
}

/// Each kind's name, and how it is written.
const FORMS: [(&str, &str); 38] = [
    ("real", "real"),
    ("positive", "positive"),
    ("integer", "integer(a, b)"),
    ("vector", "vector(M)"),
    ("matrix", "matrix(N, M)"),
    ("symmetric", "symmetric(M)"),
    ("spd", "spd(M)"),
    ("diagonal", "diagonal(M)"),
    ("lower", "lower(M)"),
    ("orthogonal", "orthogonal(M)"),
    ("simplex", "simplex(K)"),
    ("positive vector", "positive vector(M)"),
    ("positive diagonal", "positive diagonal(M)"),
    ("complex", "complex"),
    ("complex vector", "complex vector(M)"),
    ("complex matrix", "complex matrix(N, M)"),
    ("hermitian", "hermitian(M)"),
    ("unitary", "unitary(M)"),
    ("orthonormal", "orthonormal(N, M)"),
    ("unit vector", "unit vector(M)"),
    ("upper", "upper(M)"),
    ("skew", "skew(M)"),
    ("projection", "projection(M)"),
    ("operator", "operator"),
    ("hermitian operator", "hermitian operator"),
    ("unitary operator", "unitary operator"),
    ("ket", "ket"),
    ("field", "field"),
    ("vector field", "vector field"),
    ("summed", "summed(N)"),
    ("subset", "subset(N)"),
    ("convex", "convex"),
    ("concave", "concave"),
    ("increasing", "increasing"),
    ("decreasing", "decreasing"),
    ("lipschitz", "lipschitz(G)"),
    ("smooth", "smooth(L)"),
    ("strongly convex", "strongly convex(m)"),
];

/// The size of the one space that operators and kets share.
const SPACE: &str = r"\dim";

/// Other words for the kinds, for suggestions only.
const SYNONYMS: [(&str, &str); 7] = [
    ("scalar", "real"),
    ("float", "real"),
    ("number", "real"),
    ("positive definite", "spd"),
    ("covariance", "spd"),
    ("cholesky", "lower"),
    ("triangular", "lower"),
];

/// A kind as a step file writes it, or why it is none.
pub fn parse_kind(text: &str) -> Result<Kind, String> {
    let text = tidy(text);
    let (member, family) = match text.to_ascii_lowercase().find(" for ") {
        Some(at) => (&text[..at], split_at_commas(&text[at + " for ".len()..])),
        None => (&*text, Vec::new()),
    };
    let parts = member.split(" and ").map(name_and_arguments).collect::<Result<Vec<_>, _>>()?;
    let (values, sizes, traits) = match &parts[..] {
        [(name, arguments)] if function_trait(name, arguments).is_err() => {
            let (values, sizes) = values_and_sizes(name, arguments)?;
            (values, sizes, Vec::new())
        }
        _ => (Values::Real, Vec::new(), traits(&parts)?),
    };
    sizes.iter().try_for_each(|size| check_size(size))?;
    let family = family.into_iter().map(index_range).collect::<Result<_, _>>()?;
    Ok(Kind { values, sizes: sizes.into_iter().map(Into::into).collect(), family, traits })
}

fn name_and_arguments(text: &str) -> Result<(String, Vec<&str>), String> {
    let (name, arguments) = match text.split_once('(') {
        None => (text, Vec::new()),
        Some((name, rest)) => match rest.strip_suffix(')') {
            Some(arguments) => (name.trim_end(), split_at_commas(arguments)),
            None => return Err(format!("the kind `{text}` should end with `)`")),
        },
    };
    Ok((name.to_lowercase().replace(['_', '-'], " "), arguments))
}

fn traits(parts: &[(String, Vec<&str>)]) -> Result<Vec<Trait<String>>, String> {
    let mut traits = Vec::new();
    for (name, arguments) in parts {
        if values_and_sizes(name, arguments).is_ok() {
            return Err(format!("`and` joins kinds of functions, and `{name}` is none"));
        }
        let new = function_trait(name, arguments)?;
        if new.constant().and_then(|it| number(it)).is_some_and(|it| it <= 0.0) {
            return Err(format!("the constant of `{name}` must be positive"));
        }
        traits.push(new);
    }
    if !Trait::are_compatible(&traits) {
        return Err("no function is of all these kinds, unless it is affine or constant".into());
    }
    Ok(traits)
}

fn function_trait(name: &str, arguments: &[&str]) -> Result<Trait<String>, String> {
    Ok(match (name, arguments) {
        (_, [""]) => return Err(misuse(name)),
        ("convex", []) => Trait::Convex,
        ("concave", []) => Trait::Concave,
        ("increasing", []) => Trait::Increasing,
        ("decreasing", []) => Trait::Decreasing,
        ("lipschitz", &[constant]) => Trait::Lipschitz(constant.into()),
        ("smooth", &[constant]) => Trait::Smooth(constant.into()),
        ("strongly convex", &[constant]) => Trait::StronglyConvex(constant.into()),
        _ => return Err(misuse(name)),
    })
}

/// The ends of a size's range: `3`, `2..5` or `M..8`.
pub(super) fn parse_size_range(text: &str) -> Result<(String, String), String> {
    let text = tidy(text);
    let (low, high) = ends(&text).unwrap_or((&text, &text));
    check_size(low)?;
    check_size(high)?;
    if is_above(low, high) {
        return Err(format!("the size range `{text}` is empty"));
    }
    Ok((low.into(), high.into()))
}

/// Full-width letters and odd spaces become plain ones.
fn tidy(text: &str) -> String {
    let plain: String = text.nfkc().map(|c| if c == '−' { '-' } else { c }).collect();
    plain.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn values_and_sizes<'a>(
    name: &str,
    arguments: &[&'a str],
) -> Result<(Values, Vec<&'a str>), String> {
    Ok(match (name, arguments) {
        _ if arguments.contains(&"") => return Err(misuse(name)),
        ("real", []) => (Values::Real, vec![]),
        ("positive", []) => (Values::Positive, vec![]),
        ("real", &[low, high]) if low == high || is_above(low, high) => {
            return Err(format!("the open interval from {low} to {high} is empty"));
        }
        ("real", &[low, high]) => (Values::Interval(low.into(), high.into()), vec![]),
        ("integer", &[low, high]) if is_above(low, high) => {
            return Err(format!("the range of integers from {low} to {high} is empty"));
        }
        ("integer", &[low, high]) => (Values::Integer(low.into(), high.into()), vec![]),
        ("vector", &[size]) => (Values::Real, vec![size]),
        ("positive vector", &[size]) => (Values::Positive, vec![size]),
        ("subset", &[size]) => (Values::Subset, vec![size]),
        ("simplex", &[size]) => (Values::Simplex, vec![size]),
        ("matrix", &[rows, columns]) => (Values::Real, vec![rows, columns]),
        ("symmetric", &[size]) => (Values::Symmetric, vec![size; 2]),
        ("spd", &[size]) => (Values::Spd, vec![size; 2]),
        ("diagonal", &[size]) => (Values::Diagonal, vec![size; 2]),
        ("positive diagonal", &[size]) => (Values::PositiveDiagonal, vec![size; 2]),
        ("lower", &[size]) => (Values::Lower, vec![size; 2]),
        ("orthogonal", &[size]) => (Values::Orthogonal, vec![size; 2]),
        ("complex", []) => (Values::Built(Structure::Complex), vec![]),
        ("complex vector", &[size]) => (Values::Built(Structure::Complex), vec![size]),
        ("complex matrix", &[rows, columns]) => {
            (Values::Built(Structure::Complex), vec![rows, columns])
        }
        ("hermitian", &[size]) => (Values::Built(Structure::Hermitian), vec![size; 2]),
        ("unitary", &[size]) => (Values::Built(Structure::Unitary), vec![size; 2]),
        ("orthonormal", &[rows, columns]) => {
            (Values::Built(Structure::Orthonormal), vec![rows, columns])
        }
        ("unit vector", &[size]) => (Values::Built(Structure::Orthonormal), vec![size]),
        ("upper", &[size]) => (Values::Built(Structure::Upper), vec![size; 2]),
        ("upper", &[rows, columns]) => (Values::Built(Structure::Upper), vec![rows, columns]),
        ("positive diagonal", &[rows, columns]) => {
            (Values::Built(Structure::Singular), vec![rows, columns])
        }
        ("skew", &[size]) => (Values::Built(Structure::Skew), vec![size; 2]),
        ("projection", &[size]) => (Values::Built(Structure::Projection), vec![size; 2]),
        ("operator", []) => (Values::Built(Structure::Complex), vec![SPACE; 2]),
        ("hermitian operator", []) => (Values::Built(Structure::Hermitian), vec![SPACE; 2]),
        ("unitary operator", []) => (Values::Built(Structure::Unitary), vec![SPACE; 2]),
        ("ket", []) => (Values::Built(Structure::Complex), vec![SPACE]),
        ("field", []) => (Values::Field, vec![]),
        ("vector field", []) => (Values::Field, vec!["3"]),
        ("summed", &[last]) => {
            check_size(last)?;
            (Values::Summed(last.into()), vec![])
        }
        _ => return Err(misuse(name)),
    })
}

fn misuse(name: &str) -> String {
    let form = |name: &str| FORMS.iter().find(|form| form.0 == name).map(|form| form.1);
    if name == "real" {
        return "the kind `real` is written `real`, or `real(a, b)` for an interval".into();
    }
    if let Some(form) = form(name) {
        return format!("the kind `{name}` is written `{form}`");
    }
    let meant = nearest(name, FORMS.iter().chain(&SYNONYMS).map(|form| form.0));
    let meant = SYNONYMS.iter().find(|word| Some(word.0) == meant).map(|word| word.1).or(meant);
    match meant.and_then(form) {
        Some(form) => format!("unknown kind `{name}`; did you mean `{form}`?"),
        None => format!("unknown kind `{name}`; the kinds are {}", FORMS.map(|f| f.1).join(", ")),
    }
}

fn index_range(text: &str) -> Result<IndexRange, String> {
    let parts = text.split_once('=').and_then(|(index, range)| Some((index.trim(), ends(range)?)));
    match parts {
        Some((_, (first, last))) if is_above(first, last) => {
            Err(format!("the range `{text}` is empty"))
        }
        Some((index, (first, last))) if ![index, first, last].contains(&"") => {
            Ok(IndexRange { index: index.into(), first: first.into(), last: last.into() })
        }
        _ => Err(format!("cannot read `for {text}`: a family is written `for n = 1..N`")),
    }
}

fn ends(range: &str) -> Option<(&str, &str)> {
    let (low, high) = range.split_once("..")?;
    Some((low.trim(), high.trim_start_matches(['.', '=']).trim()))
}

fn check_size(size: &str) -> Result<(), String> {
    let is_bad = match number(size) {
        Some(number) => number < 1.0 || number.fract() != 0.0,
        // `2-5` and `2, 5` are ranges in another spelling, not sums.
        None => !size.contains(char::is_alphabetic) || size.contains(".."),
    };
    if is_bad {
        return Err(format!(
            "`{size}` is no size: write a name or a whole number from 1 up, and a range as `2..5`"
        ));
    }
    Ok(())
}

fn number(text: &str) -> Option<f64> {
    text.parse().ok().filter(|_| !text.contains(char::is_alphabetic))
}

fn is_above(low: &str, high: &str) -> bool {
    number(low).zip(number(high)).is_some_and(|(low, high)| low > high)
}

/// Commas inside brackets or braces do not count.
fn split_at_commas(text: &str) -> Vec<&str> {
    let mut depth = 0_isize;
    let separates = |c| {
        depth += isize::from("({[".contains(c)) - isize::from(")}]".contains(c));
        c == ',' && depth == 0
    };
    text.split(separates).map(str::trim).collect()
}
