//! The Unicode characters for what the written tree names.

use super::{Accent, Delimiter, Font, Letter, Mark, Operator, Sign};

/// MathML Core has no attribute for a font: each has its own range of Unicode.
pub fn letter(&Letter { symbol, bold, font, .. }: &Letter) -> char {
    // Where the Latin letters start, the digits, and the letters that Unicode had before.
    let (latin, digits, earlier) = match (font, bold) {
        (Font::Plain | Font::Roman, false) => return symbol,
        (Font::Plain | Font::Roman, true) => (0x1D400, Some(0x1D7CE), ""),
        (Font::Sans, false) => (0x1D5A0, Some(0x1D7E2), ""),
        (Font::Sans, true) => (0x1D5D4, Some(0x1D7EC), ""),
        (Font::Typewriter, _) => (0x1D670, Some(0x1D7F6), ""),
        (Font::Calligraphic, false) => (0x1D49C, None, "BℬEℰFℱHℋIℐLℒMℳRℛeℯgℊoℴ"),
        (Font::Calligraphic, true) => (0x1D4D0, None, ""),
        (Font::DoubleStruck, _) => (0x1D538, Some(0x1D7D8), "CℂHℍNℕPℙQℚRℝZℤ"),
        (Font::Fraktur | Font::Renamed, false) => (0x1D504, None, "CℭHℌIℑRℜZℨ"),
        (Font::Fraktur | Font::Renamed, true) => (0x1D56C, None, ""),
    };
    let after = |first: char| u32::from(symbol) - u32::from(first);
    let code = match symbol {
        'A'..='Z' | 'a'..='z' if earlier.contains(symbol) => {
            earlier.chars().skip_while(|&it| it != symbol).nth(1).map(u32::from)
        }
        'A'..='Z' => Some(latin + after('A')),
        'a'..='z' => Some(latin + 26 + after('a')),
        '0'..='9' => digits.map(|zero| zero + after('0')),
        'Α'..='Ω' if bold => Some(0x1D6A8 + after('Α')),
        'α'..='ω' if bold => Some(0x1D736 + after('α')),
        _ if bold => "ϵϑϰϕϱϖ".chars().zip(0x1D750..).find(|it| it.0 == symbol).map(|it| it.1),
        _ => None,
    };
    code.and_then(char::from_u32).unwrap_or(symbol)
}

pub fn accent(accent: Accent) -> &'static str {
    match accent {
        Accent::Hat => "ˆ",
        Accent::Bar => "¯",
        Accent::Tilde => "˜",
        Accent::Arrow => "→",
        Accent::Dot => "˙",
        Accent::DoubleDot => "¨",
        Accent::Check => "ˇ",
        Accent::Increment => "Δ",
        Accent::Breve => "˘",
        Accent::Ring => "˚",
        Accent::Underline => "_",
    }
}

pub fn mark(mark: Mark) -> &'static str {
    match mark {
        Mark::Top => "⊤",
        Mark::Prime => "′",
        Mark::Star => "∗",
        Mark::Dagger => "†",
        Mark::Perp => "⊥",
        Mark::Factorial => "!",
        Mark::Infinity => "∞",
        Mark::Partial => "𝜕",
        Mark::Nabla => "∇",
        Mark::Dots => "…",
        Mark::VerticalDots => "⋮",
        Mark::DiagonalDots => "⋱",
        Mark::Sum => "∑",
        Mark::Product => "∏",
        Mark::Integral => "∫",
    }
}

pub fn operator(operator: Operator) -> &'static str {
    match operator {
        Operator::Plus => "+",
        Operator::Minus => "−",
        Operator::MinusPlus => "∓",
        Operator::EntrywiseSlash => "⊘",
        Operator::PlusMinus => "±",
        Operator::Dot => "⋅",
        Operator::Times => "×",
        Operator::Slash => "/",
        Operator::Kronecker => "⊗",
        Operator::Hadamard => "⊙",
        Operator::Circle => "∘",
    }
}

pub fn relation(sign: Sign, written: &str) -> &str {
    match sign {
        Sign::Equal => "=",
        Sign::Defines => "≔",
        Sign::DefinedBy => "≕",
        Sign::Required => "≟",
        Sign::UpToConstant => "=ᶜ",
        Sign::Proportional => "∝",
        Sign::Less => "<",
        Sign::AtMost => "≤",
        Sign::Greater => ">",
        Sign::AtLeast => "≥",
        Sign::NotEqual => "≠",
        Sign::Approximate => "≈",
        Sign::Distributed => "∼",
        Sign::In => "∈",
        Sign::NotIn => "∉",
        Sign::Precedes => "≺",
        Sign::PrecedesOrEqual => "⪯",
        Sign::Succeeds => "≻",
        Sign::SucceedsOrEqual => "⪰",
        Sign::To => "→",
        Sign::Gets => "←",
        Sign::Other => written,
    }
}

pub fn delimiters(delimiter: Delimiter) -> [&'static str; 2] {
    match delimiter {
        Delimiter::Round => ["(", ")"],
        Delimiter::Square => ["[", "]"],
        Delimiter::Curly => ["{", "}"],
        Delimiter::Angle => ["⟨", "⟩"],
        Delimiter::Bars => ["|", "|"],
        Delimiter::DoubleBars => ["‖", "‖"],
        Delimiter::Floor => ["⌊", "⌋"],
        Delimiter::Ceiling => ["⌈", "⌉"],
        Delimiter::Bra => ["⟨", "|"],
        Delimiter::Ket => ["|", "⟩"],
        Delimiter::ClosedOpen => ["[", ")"],
        Delimiter::OpenClosed => ["(", "]"],
        Delimiter::Cases => ["{", ""],
    }
}

#[cfg(test)]
mod tests {
    use unicode_normalization::UnicodeNormalization;

    use super::*;

    /// Unicode's compatibility mapping undoes a font, so it can vouch for every offset.
    #[test]
    fn a_letter_in_any_font_is_still_that_letter() {
        use Font::{Calligraphic, DoubleStruck, Fraktur, Plain, Sans, Typewriter};
        let latin = || ('A'..='Z').chain('a'..='z');
        let fonts = [Sans, Typewriter, Calligraphic, DoubleStruck, Fraktur];
        let fonts = fonts.into_iter().flat_map(|font| [(font, false), (font, true)]);
        let styled = fonts.flat_map(|(font, bold)| latin().map(move |it| (it, font, bold)));
        let bold = latin().chain('0'..='9').chain('α'..='ω').chain("ΓΛΣΦΩϵϑϕϖ".chars());
        for (symbol, font, bold) in styled.chain(bold.map(|it| (it, Plain, true))) {
            let glyph =
                letter(&Letter { symbol, bold, font, accents: crate::alphabet::Accents::NONE });
            assert!(glyph != symbol && glyph.nfkc().eq(symbol.nfkc()), "{symbol} in {font:?}");
        }
    }
}
