//! Characters beyond ASCII become the tokens that LaTeX would have had.

use unicode_normalization::char::{decompose_canonical, decompose_compatible};

use super::Span;
use super::lexer::{Lexeme, Token};

/// Appends the tokens for the start of `text`, which lies at `at`. Returns the bytes used.
pub fn push(text: &str, at: usize, tokens: &mut Vec<Token<'_>>) -> usize {
    let Some(first) = text.chars().next() else { return 0 };
    if let Some(mark) = script_mark(first) {
        return push_script(mark, text, at, tokens);
    }
    let span = Span::new(at, at + first.len_utf8());
    let mut add = |lexeme| tokens.push(Token { lexeme, span });
    if let Some(name) = command_for(first) {
        add(Lexeme::Command(name));
    } else if let Some(fonts) = fonts_of(first) {
        fonts.iter().for_each(|font| add(Lexeme::Command(font)));
        decompose_compatible(first, |plain| add(Lexeme::Char(plain)));
    } else if let Some(plain) = ascii_for(first) {
        add(Lexeme::Char(plain));
    } else if first < '\u{400}' || ('\u{1E00}'..'\u{1F00}').contains(&first) || first == '\u{20D7}'
    {
        decompose_canonical(first, |part| push_part(part, span, tokens));
    } else if !matches!(first, '\u{200B}'..='\u{200F}' | '\u{2060}'..='\u{2064}' | '\u{FEFF}') {
        add(Lexeme::Char(first));
    }
    first.len_utf8()
}

/// A combining accent goes before its letter, as a command.
fn push_part(part: char, span: Span, tokens: &mut Vec<Token<'_>>) {
    let base = tokens.last().copied().filter(|token| matches!(token.lexeme, Lexeme::Char(_)));
    match (accent_for(part), base) {
        (Some(accent), Some(base)) => {
            let span = base.span.join(span);
            tokens.pop();
            tokens.push(Token { lexeme: Lexeme::Command(accent), span });
            tokens.push(Token { span, ..base });
        }
        _ => tokens.push(Token { lexeme: Lexeme::Char(part), span }),
    }
}

fn push_script(mark: char, text: &str, at: usize, tokens: &mut Vec<Token<'_>>) -> usize {
    let length = text.find(|next| script_mark(next) != Some(mark)).unwrap_or(text.len());
    let span = Span::new(at, at + length);
    let mut add = |lexeme| tokens.push(Token { lexeme, span });
    add(Lexeme::Char(mark));
    add(Lexeme::Open);
    for small in text[..length].chars() {
        decompose_compatible(small, |plain| add(Lexeme::Char(ascii_for(plain).unwrap_or(plain))));
    }
    add(Lexeme::Close);
    length
}

fn script_mark(symbol: char) -> Option<char> {
    match symbol {
        '²' | '³' | '¹' | '⁰'..='ⁿ' | 'ᴬ'..='ᵡ' | 'ʰ'..='ʸ' | 'ˡ'..='ˣ' | 'ᶜ' | 'ᶠ' | 'ᶻ' => {
            Some('^')
        }
        '₀'..='ₜ' | 'ᵢ'..='ᵪ' | 'ⱼ' => Some('_'),
        _ => None,
    }
}

fn accent_for(symbol: char) -> Option<&'static str> {
    Some(match symbol {
        '\u{302}' => "hat",
        '\u{303}' => "tilde",
        '\u{304}' | '\u{305}' => "bar",
        '\u{306}' => "breve",
        '\u{307}' => "dot",
        '\u{308}' => "ddot",
        '\u{30A}' => "mathring",
        '\u{30C}' => "check",
        '\u{332}' => "underline",
        '\u{20D7}' => "vec",
        _ => return None,
    })
}

/// The font commands that a mathematical letter stands for.
fn fonts_of(symbol: char) -> Option<&'static [&'static str]> {
    Some(match u32::from(symbol) {
        0x1D400..=0x1D433 | 0x1D468..=0x1D49B | 0x1D6A8..=0x1D6E1 => &["bm"],
        0x1D71C..=0x1D7D7 => &["bm"],
        0x1D434..=0x1D467 | 0x1D6E2..=0x1D71B | 0x210E => &[],
        0x1D49C..=0x1D4CF => &["mathcal"],
        0x1D4D0..=0x1D503 => &["bm", "mathcal"],
        0x1D504..=0x1D537 => &["mathfrak"],
        0x1D538..=0x1D56B | 0x1D7D8..=0x1D7E1 => &["mathbb"],
        0x1D5A0..=0x1D5D3 | 0x1D608..=0x1D63B => &["mathsf"],
        0x1D5D4..=0x1D607 | 0x1D63C..=0x1D66F => &["bm", "mathsf"],
        0x1D670..=0x1D6A3 => &["mathtt"],
        _ if "ℂℍℕℙℚℝℤ".contains(symbol) => &["mathbb"],
        _ if "ℬℰℱℋℐℒℳℛ".contains(symbol) => &["mathcal"],
        _ => return None,
    })
}

fn ascii_for(symbol: char) -> Option<char> {
    Some(match symbol {
        '−' | '–' | '‐' | '‑' => '-',
        '′' | '’' => '\'',
        '∗' => '*',
        '∕' | '⁄' => '/',
        '、' => ',',
        '。' => '.',
        '！'..='～' => char::from_u32(u32::from(symbol) - 0xFEE0)?,
        _ => return None,
    })
}

#[rustfmt::skip]
fn command_for(symbol: char) -> Option<&'static str> {
    Some(match symbol {
        '×' => "times", '·' | '⋅' | '∙' | '•' | '・' => "cdot", '÷' => "div", '±' => "pm", '∓' => "mp",
        '⊗' => "otimes", '⊙' => "odot", '⊘' => "oslash", '∘' => "circ",
        '⊤' | '⊺' => "top", '⊥' => "perp",
        '†' => "dagger", '⋆' => "star", '∞' => "infty", '∂' => "partial", '∇' => "nabla",
        '∑' => "sum", '∏' => "prod", '∫' => "int", '∬' => "iint", '√' => "sqrt",
        '…' | '⋯' => "dots", '⋮' => "vdots", '⋱' => "ddots",
        '≤' | '≦' | '⩽' => "le", '≥' | '≧' | '⩾' => "ge", '≠' => "ne", '≈' | '≃' | '≒' => "approx",
        '≡' | '≜' | '≔' | '≝' => "equiv", '∝' => "propto", '∼' => "sim", '∈' => "in",
        '≻' => "succ", '⪰' | '≽' => "succeq", '⊂' | '⊆' => "subset", '≪' => "ll", '≫' => "gg",
        '→' | '↦' => "to", '←' => "gets", '⇒' | '⟹' => "implies", '⇔' | '⟺' => "iff",
        '∴' => "therefore", '∵' => "because", '∀' => "forall",
        '‖' | '∥' => "|", '∣' => "mid", '⟨' | '〈' => "langle", '⟩' | '〉' => "rangle",
        '⌊' => "lfloor", '⌋' => "rfloor", '⌈' => "lceil", '⌉' => "rceil", '｛' => "{", '｝' => "}",
        'µ' => "mu", '∆' => "Delta", '\u{2126}' => "Omega",
        _ => return None,
    })
}
