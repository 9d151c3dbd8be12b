//! One LaTeX spelling for each letter, word, mark and sign.

use super::{Accent, Delimiter, Font, Letter, Mark, Operator, Separator, Sign};

/// Letters that have a command, for reading and for printing.
#[rustfmt::skip]
pub const LETTERS: [(&str, char); 46] = [
    ("alpha", 'α'), ("beta", 'β'), ("gamma", 'γ'), ("delta", 'δ'), ("epsilon", 'ϵ'),
    ("varepsilon", 'ε'), ("zeta", 'ζ'), ("eta", 'η'), ("theta", 'θ'), ("vartheta", 'ϑ'),
    ("iota", 'ι'), ("kappa", 'κ'), ("varkappa", 'ϰ'), ("lambda", 'λ'), ("mu", 'μ'), ("nu", 'ν'),
    ("xi", 'ξ'), ("omicron", 'ο'), ("pi", 'π'), ("varpi", 'ϖ'), ("rho", 'ρ'), ("varrho", 'ϱ'),
    ("sigma", 'σ'), ("varsigma", 'ς'), ("tau", 'τ'), ("upsilon", 'υ'), ("phi", 'ϕ'),
    ("varphi", 'φ'), ("chi", 'χ'), ("psi", 'ψ'), ("omega", 'ω'), ("Gamma", 'Γ'), ("Delta", 'Δ'),
    ("Theta", 'Θ'), ("Lambda", 'Λ'), ("Xi", 'Ξ'), ("Pi", 'Π'), ("Sigma", 'Σ'), ("Upsilon", 'Υ'),
    ("Phi", 'Φ'), ("Psi", 'Ψ'), ("Omega", 'Ω'), ("ell", 'ℓ'), ("hbar", 'ℏ'), ("digamma", 'ϝ'),
    ("aleph", 'ℵ'),
];

/// LaTeX's own operator names.
#[rustfmt::skip]
pub fn is_standard_function(name: &str) -> bool {
    matches!(name,
        "ln" | "log" | "lg" | "exp" | "det" | "sin" | "cos" | "tan" | "cot" | "sec" | "csc"
        | "sinh" | "cosh" | "tanh" | "coth" | "arcsin" | "arccos" | "arctan" | "max" | "min"
        | "sup" | "inf" | "lim" | "limsup" | "liminf" | "arg" | "dim" | "ker" | "deg" | "gcd" | "Pr")
}

/// Operator names that packages define, or that authors take to be defined.
#[rustfmt::skip]
pub fn is_customary_function(name: &str) -> bool {
    matches!(name,
        "tr" | "Tr" | "trace" | "Trace" | "diag" | "Diag" | "rank" | "sgn" | "sign" | "erf" | "erfc"
        | "argmax" | "argmin" | "softmax" | "sigmoid" | "logit" | "Var" | "Cov" | "cov" | "KL"
        | "sech" | "const")
}

pub fn is_function(name: &str) -> bool {
    name != "const" && (is_standard_function(name) || is_customary_function(name))
}

/// Whether these letters, set together in any font, are a name and not a product.
pub fn is_name(letters: &str) -> bool {
    is_function(letters) || matches!(letters, "const" | "Const" | "vec" | "var")
}

pub fn word_text(word: &str) -> String {
    let is_plain = word.bytes().all(|letter| letter.is_ascii_alphabetic());
    match word {
        _ if is_standard_function(word) => format!("\\{word}"),
        _ if is_plain && (word.len() > 2 || is_name(word)) => format!("\\mathrm{{{word}}}"),
        _ => format!("\\text{{{word}}}"),
    }
}

pub fn letter_text(letter: &Letter) -> String {
    let command = LETTERS.iter().find(|(_, symbol)| *symbol == letter.symbol);
    let mut text = command.map_or_else(|| letter.symbol.into(), |(name, _)| format!("\\{name}"));
    let font = match letter.font {
        Font::Plain => None,
        Font::Roman => Some(r"\mathrm"),
        Font::Sans => Some(r"\mathsf"),
        Font::Typewriter => Some(r"\mathtt"),
        Font::Calligraphic => Some(r"\mathcal"),
        Font::DoubleStruck => Some(r"\mathbb"),
        Font::Fraktur | Font::Renamed => Some(r"\mathfrak"),
    };
    let is_upright = command.is_none() && font.is_none();
    let weight = letter.bold.then_some(if is_upright { r"\mathbf" } else { r"\boldsymbol" });
    let accents = letter.accents.iter().map(|accent| accent_text(*accent));
    for wrapper in font.into_iter().chain(weight).chain(accents) {
        text = format!("{wrapper}{{{text}}}");
    }
    text
}

pub fn accent_text(accent: Accent) -> &'static str {
    match accent {
        Accent::Hat => r"\hat",
        Accent::Bar => r"\bar",
        Accent::Tilde => r"\tilde",
        Accent::Arrow => r"\vec",
        Accent::Dot => r"\dot",
        Accent::DoubleDot => r"\ddot",
        Accent::Check => r"\check",
        Accent::Increment => r"\Delta",
        Accent::Breve => r"\breve",
        Accent::Ring => r"\mathring",
        Accent::Underline => r"\underline",
    }
}

pub fn mark_text(mark: Mark) -> &'static str {
    match mark {
        Mark::Top => r"\top",
        Mark::Prime => r"\prime",
        Mark::Star => "*",
        Mark::Dagger => r"\dagger",
        Mark::Perp => r"\perp",
        Mark::Factorial => "!",
        Mark::Infinity => r"\infty",
        Mark::Partial => r"\partial",
        Mark::Nabla => r"\nabla",
        Mark::Dots => r"\dots",
        Mark::VerticalDots => r"\vdots",
        Mark::DiagonalDots => r"\ddots",
        Mark::Sum => r"\sum",
        Mark::Product => r"\prod",
        Mark::Integral => r"\int",
    }
}

pub fn operator_text(operator: Operator) -> &'static str {
    match operator {
        Operator::Plus => "+",
        Operator::Minus => "-",
        Operator::PlusMinus => r"\pm",
        Operator::MinusPlus => r"\mp",
        Operator::EntrywiseSlash => r"\oslash",
        Operator::Dot => r"\cdot",
        Operator::Times => r"\times",
        Operator::Slash => "/",
        Operator::Kronecker => r"\otimes",
        Operator::Hadamard => r"\odot",
        Operator::Circle => r"\circ",
    }
}

pub fn separator_text(separator: Separator) -> &'static str {
    match separator {
        Separator::Comma => ",",
        Separator::Semicolon => ";",
        Separator::Colon => ":",
        Separator::Bar => r"\mid",
        Separator::DoubleBar => r"\|",
        Separator::Relation(sign) => match sign {
            Sign::Equal => "=",
            Sign::Defines => ":=",
            Sign::DefinedBy => "=:",
            Sign::Required => r"\overset{!}{=}",
            Sign::UpToConstant => r"\overset{c}{=}",
            Sign::Proportional => r"\propto",
            Sign::Less => "<",
            Sign::AtMost => r"\le",
            Sign::Greater => ">",
            Sign::AtLeast => r"\ge",
            Sign::NotEqual => r"\ne",
            Sign::Approximate => r"\approx",
            Sign::Distributed => r"\sim",
            Sign::In => r"\in",
            Sign::NotIn => r"\notin",
            Sign::Precedes => r"\prec",
            Sign::PrecedesOrEqual => r"\preceq",
            Sign::Succeeds => r"\succ",
            Sign::SucceedsOrEqual => r"\succeq",
            Sign::To => r"\to",
            Sign::Gets => r"\gets",
            Sign::Other => r"\subset",
        },
    }
}

impl Delimiter {
    /// The opening and the closing bracket, in LaTeX.
    pub fn spellings(self) -> (&'static str, &'static str) {
        match self {
            Self::Round => ("(", ")"),
            Self::Square => ("[", "]"),
            Self::Curly => (r"\{", r"\}"),
            Self::Angle => (r"\langle", r"\rangle"),
            Self::Bars => ("|", "|"),
            Self::DoubleBars => (r"\|", r"\|"),
            Self::Floor => (r"\lfloor", r"\rfloor"),
            Self::Ceiling => (r"\lceil", r"\rceil"),
            Self::Bra => (r"\langle", "|"),
            Self::Ket => ("|", r"\rangle"),
            Self::ClosedOpen => ("[", ")"),
            Self::OpenClosed => ("(", "]"),
            Self::Cases => (r"\left\{", r"\right."),
        }
    }
}
