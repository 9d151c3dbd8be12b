//! The words that mean something without a declaration.

pub use crate::term::function_names::*;
use crate::term::statistics::{Family, Moment};
use crate::term::{Form, Stem, Term};

/// Whether a subscript of the word is a variable that it binds.
pub fn is_binder(word: &str) -> bool {
    matches!(
        word,
        "lim" | "liminf" | "limsup" | "sup" | "inf" | "argmax" | "argmin" | "arg max" | "arg min"
    )
}

/// It binds a variable or is no function of numbers, so no guess can stand for it.
pub fn is_unread(word: &str) -> bool {
    is_binder(word) || matches!(word, "mod" | "span" | "ker" | "dim")
}

pub fn is_constant(word: &str) -> bool {
    const WORDS: [&str; 9] =
        ["const", "constant", "constants", "consts", "cst", "cte", "定数", "定数項", "常数"];
    WORDS.iter().any(|it| it.eq_ignore_ascii_case(word))
}

/// Whether bare letters like `Var` or `const` spell a word, other than a function without a bracket.
pub fn is_operator_name(word: &str) -> bool {
    // Short names in capitals or in small letters are more often products.
    matches!(word, "KL" | "Pr" | "St" | "Ga")
        || word.len() > 2
            && (Moment::worded(word).is_some()
                || bracketed_function(word).is_some()
                || is_constant(word)
                || (word.starts_with(char::is_uppercase) && Family::worded(word).is_some()))
}

/// The `\%` of a percentage.
pub const PERCENT: &str = r"\%";

/// The term's words in small letters, if it may be prose.
pub fn prose(term: &Term) -> Option<String> {
    let (Form::Name(Stem::Word(words)) | Form::Text(words)) = term.form() else { return None };
    prefix_function(&words)
        .is_none()
        .then(|| words.trim_matches(['(', ')', ',', '.', ' ']).to_lowercase())
}
