//! The built-in functions. Each row has one function's spellings, in small letters, and the first is
//! its name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

type Spellings = &'static [&'static [&'static str]];

/// Functions that need no bracket.
#[rustfmt::skip]
pub const PREFIX: Spellings = &[
    &["ln", "log"], &["exp"], &["abs"], &["sgn", "sign"], &["sqrt"], &["log1p"], &["expm1"],
    &["softplus"], &["relu"], &["max"], &["min"],
    &["sin"], &["cos"], &["tan"], &["cot"], &["sec"], &["csc", "cosec"],
    &["arcsin", "asin"], &["arccos", "acos"], &["arctan", "atan"],
    &["sinh"], &["cosh"], &["tanh"], &["coth"], &["sech"], &["csch"],
    &["arsinh", "arcsinh", "asinh"], &["arcosh", "arccosh", "acosh"], &["artanh", "arctanh", "atanh"],
    &["re"], &["im"], &["conj"], &["arg"],
    &["det"], &["tr", "trace"], &["adj"], &["logdet"], &["expm"], &["pinv"], &["rank", "rk"],
    &["vec"], &["diag", "blkdiag", "blockdiag"],
];

/// Words that are functions only before a bracket.
#[rustfmt::skip]
pub const BRACKETED: Spellings = &[
    &["gamma"], &["lgamma", "lngamma", "gammaln"], &["digamma"], &["trigamma"], &["beta"],
    &["erf"], &["erfc"], &["logit"], &["sigmoid", "sigm", "logistic", "expit"], &["softmax"],
    &["logsumexp", "lse"],
];

type Names = FxHashMap<&'static str, &'static str>;

fn by_spelling(rows: Spellings) -> Names {
    rows.iter().flat_map(|row| row.iter().map(|&word| (word, row[0]))).collect()
}

fn look_up(names: &Names, word: &str) -> Option<&'static str> {
    if word.bytes().any(|it| it.is_ascii_uppercase()) {
        names.get(&*word.to_ascii_lowercase()).copied()
    } else {
        names.get(word).copied()
    }
}

/// The name of the function that needs no bracket.
pub fn prefix_function(word: &str) -> Option<&'static str> {
    static NAMES: LazyLock<Names> = LazyLock::new(|| by_spelling(PREFIX));
    // Capitals side by side are matrices: `TR` is a product, and `Exp` a distribution.
    let is_name =
        word != "Exp" && (word == "ReLU" || !word.chars().skip(1).any(char::is_uppercase));
    is_name.then(|| look_up(&NAMES, word))?
}

pub fn bracketed_function(word: &str) -> Option<&'static str> {
    static NAMES: LazyLock<Names> = LazyLock::new(|| by_spelling(BRACKETED));
    look_up(&NAMES, word)
}
