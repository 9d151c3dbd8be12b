//! A piece of a formula, fit to stand in a message.

/// The longest excerpt, in characters.
const LONGEST: usize = 60;

/// The text on one line, cut short, and with balanced braces.
pub fn excerpt(text: &str) -> String {
    let mut line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    if let Some((cut, _)) = line.char_indices().nth(LONGEST) {
        line.replace_range(cut.., "…");
    }
    balanced(&line)
}

/// A span runs from one node to another, so it may start or end inside their groups.
fn balanced(mut text: &str) -> String {
    let (mut unclosed, mut unopened, mut is_escaped) = (0, Vec::new(), false);
    for (at, symbol) in text.char_indices() {
        match symbol {
            _ if is_escaped => {}
            '{' => unclosed += 1,
            '}' if unclosed > 0 => unclosed -= 1,
            '}' => unopened.push(at),
            _ => {}
        }
        is_escaped = !is_escaped && symbol == '\\';
    }
    while let Some(last) = unopened.pop_if(|at| *at > 0 && *at + 1 == text.len()) {
        text = text[..last].trim_end();
    }
    format!("{}{text}{}", "{".repeat(unopened.len()), "}".repeat(unclosed))
}
