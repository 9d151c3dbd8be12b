//! The insides of TOML and JSON strings, character by character.

use std::ops::Range;

use super::mapped::{Container, Mapped};

/// Commands that a `"…"` string would begin with a line break, and that are too short to tell
/// from a line break and a product.
const SHORT_N_COMMANDS: [&str; 6] = ["nu", "ne", "neq", "neg", "not", "ni"];

/// The value of the string at `range`, quotes included. A bare key or a number is its own value.
pub fn contents(source: &Mapped, range: Range<usize>) -> Mapped {
    let raw = &source.text[range.clone()];
    let encloses = |quote: &&str| {
        raw.len() >= 2 * quote.len() && raw.starts_with(quote) && raw.ends_with(quote)
    };
    let Some(quote) = ["'''", "\"\"\"", "'", "\""].into_iter().find(encloses) else {
        return source.slice(range);
    };
    let inside = source.slice(range.start + quote.len()..range.end - quote.len());
    match quote {
        "'''" => inside.inside(Container::LongLiteral),
        "'" => inside.inside(Container::Literal),
        _ => without_escapes(&inside),
    }
}

/// The same for a string whose backslashes escape in either kind of quotes, as R's do.
pub fn unescaped(source: &Mapped, range: Range<usize>) -> Mapped {
    without_escapes(&source.slice(range.start + 1..range.end - 1))
}

fn without_escapes(inside: &Mapped) -> Mapped {
    let edits = escapes(&inside.text).map(|(range, c)| (range, String::from_iter(c)));
    inside.edited(edits).inside(Container::Quoted)
}

/// The first piece of LaTeX in the TOML string `raw` that is taken for an escape.
pub fn eaten_command(raw: &str) -> Option<Range<usize>> {
    if !raw.starts_with('"') {
        return None;
    }
    let mut pairs = 0;
    escapes(raw).find_map(|(range, _)| {
        let rest = &raw[range.start + 1..];
        let word = &rest[..rest.bytes().take_while(u8::is_ascii_alphabetic).count()];
        pairs = if rest.starts_with('\\') { pairs + 1 } else { 0 };
        let eaten = match word.bytes().next() {
            Some(b'b' | b'f' | b'e') => true,
            Some(b't' | b'r') => word.len() > 1,
            Some(b'n') => word.len() > 3 || SHORT_N_COMMANDS.contains(&word),
            Some(b'u' | b'U' | b'x') => range.len() == 2,
            Some(_) => true,
            None if pairs > 0 => {
                // Half of a row break would be left.
                let after = &raw[range.end..];
                let halved = pairs % 2 == 1 && after.trim_start_matches(' ').starts_with('\n');
                pairs = if after.starts_with('\\') { pairs } else { 0 };
                halved
            }
            None => !rest.starts_with(['"', '\n', '/']) && range.len() <= 2,
        };
        eaten.then(|| range.start..range.end.max(range.start + 1 + word.len()))
    })
}

/// Each escape, with the character that it stands for.
fn escapes(text: &str) -> impl Iterator<Item = (Range<usize>, Option<char>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + text[at..].find('\\')?;
        let (length, character) = escape(&text[start + 1..]);
        at = start + 1 + length;
        Some((start..at, character))
    })
}

fn escape(rest: &str) -> (usize, Option<char>) {
    let Some(first) = rest.chars().next() else { return (0, None) };
    let code = |digits: Range<usize>| u32::from_str_radix(rest.get(digits)?, 16).ok();
    let numbered = |length: usize| match code(1..length) {
        Some(code) => (length, char::from_u32(code).or(Some(char::REPLACEMENT_CHARACTER))),
        None => (1, Some(first)),
    };
    match first {
        'b' => (1, Some('\u{8}')),
        'e' => (1, Some('\u{1B}')),
        'f' => (1, Some('\u{C}')),
        'n' => (1, Some('\n')),
        'r' => (1, Some('\r')),
        't' => (1, Some('\t')),
        'x' => numbered(3),
        'U' => numbered(9),
        'u' => match (code(1..5), rest.get(5..7), code(7..11)) {
            (Some(high @ 0xD800..0xDC00), Some("\\u"), Some(low @ 0xDC00..0xE000)) => {
                (11, char::from_u32(0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00)))
            }
            _ => numbered(5),
        },
        _ if rest.trim_start_matches([' ', '\t']).starts_with('\n') => {
            (rest.len() - rest.trim_start_matches([' ', '\t', '\n']).len(), None)
        }
        _ => (first.len_utf8(), Some(first)),
    }
}
