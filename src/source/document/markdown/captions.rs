//! The captions of a chunk of R Markdown or Quarto, which are rendered though its code is not.

use super::children::option_at;
use crate::source::mapped::{Container, Mapped};
use crate::source::quoted;

const OPTIONS: [&str; 4] = ["fig-cap", "fig.cap", "tbl-cap", "tab.cap"];

pub fn of(header: &Mapped, body: &Mapped) -> Vec<Mapped> {
    let options = body.slice(0..super::children::option_lines(&body.text).len());
    let caption = |(text, name): (&Mapped, &str)| string_at(text, option_at(name, &text.text)?);
    let pairs = [header, &options].into_iter().flat_map(|text| OPTIONS.map(|name| (text, name)));
    pairs.filter_map(caption).collect()
}

/// The string that starts there and ends in its line: in quotes or, in YAML, bare.
fn string_at(text: &Mapped, start: usize) -> Option<Mapped> {
    let line = text.text[start..].lines().next()?;
    let is_yaml = text.text[..start].trim_end().ends_with(':');
    let quote = match line.chars().next()? {
        quote @ ('"' | '\'') => quote,
        '!' | '[' | '|' | '>' => return None,
        _ => {
            let bare = text.slice(start..start + line.len());
            return is_yaml.then(|| bare.inside(Container::MarkedLines));
        }
    };
    let mut is_escaped = false;
    let length = line[1..].find(|it| {
        let closes = it == quote && !is_escaped;
        is_escaped = it == '\\' && !is_escaped;
        closes
    })?;
    let range = start..start + length + 2;
    // Only YAML leaves the backslashes in single quotes alone.
    Some(if is_yaml { quoted::contents(text, range) } else { quoted::unescaped(text, range) })
}
