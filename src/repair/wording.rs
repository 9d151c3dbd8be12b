//! An edit in a few words.

/// A text of at most this many tokens is quoted whole.
const WHOLE: usize = 26;
/// Of a longer one, this many tokens are kept on each side of what changes.
const CONTEXT: usize = 7;

pub fn edit(old: &str, new: &str) -> String {
    let (old, new) = (one_line(old), one_line(new));
    let (old, new) = (tokens(&old), tokens(&new));
    if new.is_empty() {
        return format!("remove `{}`", quoted(&old, 0, 0));
    }
    let same = |(a, b): &(&&str, &&str)| a == b;
    let start = old.iter().zip(&new).take_while(same).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(same).count();
    let (front, back) = match old.len().max(new.len()) {
        ..=WHOLE => (0, 0),
        _ => (start.saturating_sub(CONTEXT), end.saturating_sub(CONTEXT)),
    };
    format!("change `{}` to `{}`", quoted(&old, front, back), quoted(&new, front, back))
}

fn one_line(latex: &str) -> String {
    latex.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Commands and single characters; a short argument in braces stays with what precedes it.
fn tokens(latex: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = latex;
    while !rest.is_empty() {
        let name = rest
            .strip_prefix('\\')
            .map(|name| name.bytes().take_while(u8::is_ascii_alphabetic).count());
        let mut length = rest.ceil_char_boundary(name.map_or(1, |letters| 1 + letters.max(1)));
        let close = rest[length..].strip_prefix('{').and_then(|inside| {
            inside.find(['{', '}', ' ']).filter(|&close| inside[close..].starts_with('}'))
        });
        length += close.map_or(0, |close| close + 2);
        tokens.push(&rest[..length]);
        rest = &rest[length..];
    }
    tokens
}

/// The tokens without so many at the front and the back, and without their middle if still long.
fn quoted(tokens: &[&str], front: usize, back: usize) -> String {
    let kept = &tokens[front..tokens.len() - back];
    let text = match kept.len() {
        ..=WHOLE => kept.concat(),
        length => format!(
            "{} … {}",
            kept[..CONTEXT].concat().trim(),
            kept[length - CONTEXT..].concat().trim()
        ),
    };
    match (front, back) {
        (0, 0) => balanced(text),
        _ => format!(
            "{}{}{}",
            if front > 0 { "…" } else { "" },
            text.trim(),
            if back > 0 { "…" } else { "" }
        ),
    }
}

/// A symbol's span may take in one brace of a group that it shares with others.
fn balanced(text: String) -> String {
    let (opened, closed) = (text.matches('{').count(), text.matches('}').count());
    let is_bracket = text.contains(r"\{") || text.contains(r"\}") || text.len() == 1;
    match (text.strip_prefix('{'), text.strip_suffix('}')) {
        _ if is_bracket => text,
        (Some(rest), _) if opened > closed => rest.into(),
        (_, Some(rest)) if closed > opened => rest.into(),
        _ => text,
    }
}
